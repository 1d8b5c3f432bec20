//! The cursor, the click ripple and the target ring. Each has a dark and a light edge, so that it shows on any page.

use clickcast_model::geometry::{Point, Rect};
use tiny_skia::{PathBuilder, Transform};

use super::{
    ACCENT, AMBER, INK, Sprite, Surface, WHITE,
    sprite::{Pad, rounded_rect},
    with_alpha,
};

/// The arrow's outline, from its tip.
const ARROW: [(f32, f32); 7] =
    [(0.0, 0.0), (0.0, 19.5), (4.7, 15.2), (7.9, 22.4), (11.1, 21.0), (8.0, 14.0), (14.2, 14.0)];
/// Room around the arrow for its edge and shadow.
const ARROW_MARGIN: f32 = 5.0;
const RIPPLE_RADIUS: f32 = 30.0;

pub struct Cursor {
    surface: Surface,
    arrow: Sprite,
    margin: f32,
}

impl Cursor {
    /// Draws the cursor. `size` is a scale factor, 1 being its size on a desktop.
    pub fn new(surface: Surface, size: f32) -> Self {
        let (scale, margin) = (surface.scale * size, surface.px(ARROW_MARGIN * size));
        let mut outline = PathBuilder::new();
        outline.move_to(0.0, 0.0);
        ARROW[1..].iter().for_each(|&(x, y)| outline.line_to(x, y));
        outline.close();
        let outline = outline.finish();
        let lowered = |by: f32| {
            outline.clone()?.transform(Transform::from_scale(scale, scale).post_translate(margin, margin + by * scale))
        };

        let mut pad = Pad::new(15.0 * scale + 2.0 * margin, 24.0 * scale + 2.0 * margin);
        for width in [7.0, 5.5, 4.0] {
            pad.stroke(lowered(1.0).as_ref(), width * scale, with_alpha(INK, 0.09));
        }
        let arrow = lowered(0.0);
        pad.stroke(arrow.as_ref(), 3.2 * scale, WHITE);
        pad.fill(arrow.as_ref(), INK);
        Self { surface, arrow: pad.finish(), margin }
    }

    pub fn at(&self, tip: Point) -> Sprite {
        let (x, y) = self.surface.locate(tip);
        self.arrow.at(x - self.margin, y - self.margin)
    }
}

/// The target ring, which closes in on `target` as `strength` goes from 0 to 1. It stays within the frame.
pub fn ring(surface: Surface, target: Rect, strength: f32) -> Sprite {
    let scale = surface.scale;
    let (gap, glow, edge) = ((7.0 + 10.0 * (1.0 - strength)) * scale, surface.px(8.0), 2.0 * scale);
    let span = |start: f64, length: f64, side: f32| {
        let (from, to) = (start as f32 * scale - gap, (start + length) as f32 * scale + gap);
        let from = from.max(edge).min(side);
        (from, (to.min(side - edge) - from).max(0.0))
    };
    let (x, width) = span(target.x, target.width, surface.width());
    let (y, height) = span(target.y, target.height, surface.height());
    let outline = rounded_rect(glow + x.fract(), glow + y.fract(), width, height, 7.0 * scale + gap);
    let mut pad = Pad::new(width + 2.0 * glow + 1.0, height + 2.0 * glow + 1.0);
    pad.stroke(outline.as_ref(), 13.0 * scale, with_alpha(AMBER, 0.22 * strength));
    pad.stroke(outline.as_ref(), 5.5 * scale, with_alpha(INK, 0.4 * strength));
    pad.stroke(outline.as_ref(), 3.8 * scale, with_alpha(AMBER, strength));
    pad.finish().at(x.floor() - glow, y.floor() - glow)
}

/// The click ripple. `age` runs from 0, at the click, to 1, when it has faded.
pub fn ripple(surface: Surface, centre: Point, age: f32) -> Sprite {
    let half = surface.px(RIPPLE_RADIUS + 4.0);
    let spread = 1.0 - (1.0 - age).powi(2);
    let ring = PathBuilder::from_circle(half, half, RIPPLE_RADIUS * (0.4 + 0.6 * spread) * surface.scale);
    let strength = 1.0 - age * age;
    let mut pad = Pad::new(2.0 * half, 2.0 * half);
    pad.fill(ring.as_ref(), with_alpha(ACCENT, 0.25 * (1.0 - age)));
    pad.stroke(ring.as_ref(), 5.5 * surface.scale, with_alpha(WHITE, 0.85 * strength));
    pad.stroke(ring.as_ref(), 3.0 * surface.scale, with_alpha(ACCENT, strength));
    let (x, y) = surface.locate(centre);
    pad.finish().at(x - half, y - half)
}
