//! The background, and the window frame around the page.

use clickcast_model::{Result, geometry::Size};
use tiny_skia::PathBuilder;

use super::{
    Rgba, Sprite, Surface,
    sprite::Pad,
    text::{self, Style},
    theme::{Colors, mix},
};
use crate::{Picture, area::Area};

/// Lengths in CSS pixels.
const RADIUS: f32 = 11.0;
const SHADOW_BLUR: f32 = 34.0;
const SHADOW_DROP: f32 = 10.0;
const BUTTONS: [Rgba; 3] = [[255, 95, 87, 255], [254, 188, 46, 255], [40, 200, 64, 255]];

/// A window whose page fills `page`, under a title bar of `bar` pixels.
#[derive(Debug, Clone, Copy)]
pub struct Window {
    pub page: Area,
    pub bar: usize,
}

pub fn background(size: Size, colors: &Colors) -> Result<Picture> {
    let (width, height) = (size.width as usize, size.height as usize);
    let diagonal: Vec<_> =
        (0..width + height).map(|at| colors.background(at as f32 / (width + height) as f32)).collect();
    let rows: Vec<_> = (0..height).map(|y| diagonal[y..y + width].as_flattened()).collect();
    Picture::from_rgb(size, rows.concat())
}

fn rgb([r, g, b, _]: Rgba) -> [u8; 3] {
    [r, g, b]
}

/// How much of a pixel lies inside an outline that is this far away.
fn coverage(distance: f32) -> f32 {
    (0.5 - distance).clamp(0.0, 1.0)
}

impl Window {
    fn outline(self) -> Area {
        Area { top: self.page.top.saturating_sub(self.bar), ..self.page }
    }

    /// How far the middle of a pixel lies outside the window. It is negative inside.
    fn distance(self, surface: Surface, x: usize, y: f32) -> f32 {
        let (outline, radius) = (self.outline(), surface.px(RADIUS));
        let beyond = |at: f32, from: usize, to: usize| (from as f32 + radius - at).max(at + radius - to as f32);
        let (across, down) =
            (beyond(x as f32 + 0.5, outline.left, outline.right), beyond(y + 0.5, outline.top, outline.bottom));
        let (out_across, out_down) = (across.max(0.0), down.max(0.0));
        (out_across * out_across + out_down * out_down).sqrt() + across.max(down).min(0.0) - radius
    }

    /// Draws the shadow, the edge and the title bar on the background.
    pub fn draw(self, picture: &mut Picture, surface: Surface, colors: &Colors, title: &str) {
        let (blur, drop, hairline) = (surface.px(SHADOW_BLUR), surface.px(SHADOW_DROP), surface.px(0.8));
        let area = self.outline().grown((blur + drop) as usize).intersection(Area::whole(picture.size()));
        for y in area.rows() {
            for (x, pixel) in (area.left..).zip(picture.row_mut(area, y)) {
                let fall = (0.5 - self.distance(surface, x, y as f32 - drop) / (2.0 * blur)).clamp(0.0, 1.0);
                let distance = self.distance(surface, x, y as f32);
                let shaded = mix(*pixel, [8, 10, 24], colors.shadow * 2.0 * fall.powi(2));
                let edged = mix(shaded, rgb(colors.edge), coverage(distance - hairline));
                let is_rule = (y as f32 + hairline) as usize >= self.page.top && self.bar > 0;
                *pixel = mix(edged, rgb(if is_rule { colors.edge } else { colors.bar }), coverage(distance));
            }
        }
        if self.bar > 0 {
            self.title_bar(colors, title).draw(picture, area);
        }
    }

    fn title_bar(self, colors: &Colors, title: &str) -> Sprite {
        let (width, height) = (self.page.width() as f32, self.bar as f32);
        let mut pad = Pad::new(width, height);
        for (position, color) in BUTTONS.into_iter().enumerate() {
            let x = height * (0.6 + 0.56 * position as f32);
            pad.fill(PathBuilder::from_circle(x, height / 2.0, height * 0.17).as_ref(), color);
        }
        let style = Style { max_width: width * 0.5, ..Style::line((height * 0.38).max(1.0), colors.bar_text) };
        let words = text::render(title, style);
        pad.stamp(&words, (width - words.width() as f32) / 2.0, (height - words.height() as f32) / 2.0);
        pad.finish().at(self.page.left as f32, self.outline().top as f32)
    }

    /// The parts of `backdrop` that round the page's corners.
    pub fn corners(self, backdrop: &Picture, surface: Surface) -> Vec<Sprite> {
        let Area { left, top, right, bottom } = self.page;
        let side = (surface.px(RADIUS) as usize).min(self.page.width()).min(self.page.height());
        let corner = |(left, top)| {
            let area = Area { left, top, right: left + side, bottom: top + side };
            Sprite::cut_from(backdrop, area, |x, y| 1.0 - coverage(self.distance(surface, x, y as f32)))
        };
        [(left, top), (right - side, top), (left, bottom - side), (right - side, bottom - side)].map(corner).into()
    }
}
