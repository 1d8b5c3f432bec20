//! Sprites, which are rendered overlays at a position, and the canvas (`Pad`) on which they are drawn.

use std::rc::Rc;

use tiny_skia::{
    ColorU8, FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, PixmapPaint, Rect, Stroke, Transform,
};

use super::Rgba;
use crate::{Picture, area::Area};

const OPAQUE: u16 = 256;

/// A rendered overlay, cheap to clone and move. Two are equal if they are the same drawing in the same place.
#[derive(Clone)]
pub struct Sprite {
    pixels: Rc<Pixmap>,
    x: i32,
    y: i32,
    /// In 256ths.
    opacity: u16,
}

impl PartialEq for Sprite {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.pixels, &other.pixels) && (self.x, self.y, self.opacity) == (other.x, other.y, other.opacity)
    }
}

impl Sprite {
    /// A part of a picture, in its place. `opacity` gives each pixel's, from 0 to 1.
    pub(super) fn cut_from(picture: &Picture, area: Area, opacity: impl Fn(usize, usize) -> f32) -> Self {
        let mut pixels = Pad::new(area.width() as f32, area.height() as f32).into_pixels();
        for (y, row) in area.rows().zip(pixels.pixels_mut().chunks_mut(area.width().max(1))) {
            for ((x, pixel), &[r, g, b]) in (area.left..).zip(row).zip(picture.row(area, y)) {
                *pixel = ColorU8::from_rgba(r, g, b, (opacity(x, y) * 255.0) as u8).premultiply();
            }
        }
        Self { pixels: Rc::new(pixels), x: area.left as i32, y: area.top as i32, opacity: OPAQUE }
    }

    pub fn width(&self) -> f32 {
        self.pixels.width() as f32
    }

    pub fn height(&self) -> f32 {
        self.pixels.height() as f32
    }

    /// A copy with its top left corner at this device pixel.
    #[must_use]
    pub fn at(&self, x: f32, y: f32) -> Self {
        Self { x: x.round() as i32, y: y.round() as i32, ..self.clone() }
    }

    /// A copy whose position is counted from the corner of `area`.
    #[must_use]
    pub fn inside(&self, area: Area) -> Self {
        Self { x: self.x + area.left as i32, y: self.y + area.top as i32, ..self.clone() }
    }

    /// A copy at this opacity, from 0 to 1.
    #[must_use]
    pub fn faded(&self, opacity: f32) -> Self {
        Self { opacity: (opacity.min(1.0) * f32::from(OPAQUE)) as u16, ..self.clone() }
    }

    /// The sprite's box, which may reach past the frame's right and bottom edges.
    pub fn area(&self) -> Area {
        let edge = |position: i32| position.max(0) as usize;
        Area {
            left: edge(self.x),
            top: edge(self.y),
            right: edge(self.x + self.pixels.width() as i32),
            bottom: edge(self.y + self.pixels.height() as i32),
        }
    }

    /// Blends the part that lies within `clip`, an area of `picture`.
    pub fn draw(&self, picture: &mut Picture, clip: Area) {
        let area = self.area().intersection(clip);
        if area.is_empty() {
            return;
        }
        for y in area.rows() {
            let start = (y as i32 - self.y) * self.pixels.width() as i32 + area.left as i32 - self.x;
            for (under, over) in picture.row_mut(area, y).iter_mut().zip(&self.pixels.pixels()[start as usize..]) {
                if over.alpha() > 0 {
                    let faded = |channel: u8| ((u16::from(channel) * self.opacity) >> 8) as u8;
                    let through = u16::from(255 - faded(over.alpha()));
                    for (channel, over) in under.iter_mut().zip([over.red(), over.green(), over.blue()]) {
                        *channel = faded(over) + ((u16::from(*channel) * through + 127) / 255) as u8;
                    }
                }
            }
        }
    }
}

/// A transparent canvas, in device pixels. Shapes with no extent draw nothing.
pub(super) struct Pad(Pixmap);

impl Pad {
    pub fn new(width: f32, height: f32) -> Self {
        let side = |length: f32| (length.ceil() as u32).max(1);
        Self(Pixmap::new(side(width), side(height)).expect("an overlay is within the limit for pictures"))
    }

    pub fn fill(&mut self, path: Option<&Path>, color: Rgba) {
        if let Some(path) = path {
            self.0.fill_path(path, &paint(color), FillRule::Winding, Transform::identity(), None);
        }
    }

    pub fn stroke(&mut self, path: Option<&Path>, width: f32, color: Rgba) {
        if let Some(path) = path {
            let stroke = Stroke { width, line_join: LineJoin::Round, line_cap: LineCap::Round, ..Stroke::default() };
            self.0.stroke_path(path, &paint(color), &stroke, Transform::identity(), None);
        }
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = (f32, f32)>, width: f32, color: Rgba) {
        let mut path = PathBuilder::new();
        for (x, y) in points {
            if path.is_empty() { path.move_to(x, y) } else { path.line_to(x, y) }
        }
        self.stroke(path.finish().as_ref(), width, color);
    }

    pub fn fill_rect(&mut self, x: f32, y: f32, width: f32, height: f32, color: Rgba) {
        if let Some(rect) = Rect::from_xywh(x, y, width, height) {
            self.0.fill_rect(rect, &Paint { anti_alias: false, ..paint(color) }, Transform::identity(), None);
        }
    }

    pub fn stamp(&mut self, pixels: &Pixmap, x: f32, y: f32) {
        let (x, y) = (x.round() as i32, y.round() as i32);
        self.0.draw_pixmap(x, y, pixels.as_ref(), &PixmapPaint::default(), Transform::identity(), None);
    }

    pub fn into_pixels(self) -> Pixmap {
        self.0
    }

    pub fn finish(self) -> Sprite {
        Sprite { pixels: Rc::new(self.0), x: 0, y: 0, opacity: OPAQUE }
    }
}

fn paint([r, g, b, a]: Rgba) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(r, g, b, a);
    paint
}

pub(super) fn rounded_rect(x: f32, y: f32, width: f32, height: f32, radius: f32) -> Option<Path> {
    let radius = radius.min(width / 2.0).min(height / 2.0);
    // How far from the corner a cubic's handles lie, for it to follow a circle.
    let handle = radius * 0.448;
    let (right, bottom) = (x + width, y + height);
    let mut path = PathBuilder::new();
    path.move_to(x + radius, y);
    path.line_to(right - radius, y);
    path.cubic_to(right - handle, y, right, y + handle, right, y + radius);
    path.line_to(right, bottom - radius);
    path.cubic_to(right, bottom - handle, right - handle, bottom, right - radius, bottom);
    path.line_to(x + radius, bottom);
    path.cubic_to(x + handle, bottom, x, bottom - handle, x, bottom - radius);
    path.line_to(x, y + radius);
    path.cubic_to(x, y + handle, x + handle, y, x + radius, y);
    path.close();
    path.finish()
}
