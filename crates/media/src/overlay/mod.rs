//! What is drawn over the page. Sizes are given in CSS pixels, and drawn in device pixels.

pub mod cards;
pub mod grid;
pub mod keys;
pub mod label;
pub mod option_list;
pub mod placement;
pub mod pointer;
pub mod slides;
mod sprite;
mod text;
pub mod theme;
pub mod window;

use clickcast_model::geometry::{Point, Size};
pub use sprite::Sprite;

type Rgba = [u8; 4];

const WHITE: Rgba = [255, 255, 255, 255];
const INK: Rgba = [17, 20, 28, 255];
const ACCENT: Rgba = [59, 130, 246, 255];
const MUTED: Rgba = [160, 170, 188, 255];
const RED: Rgba = [255, 107, 107, 255];
const AMBER: Rgba = [251, 191, 36, 255];

/// The picture that overlays are made for.
#[derive(Debug, Clone, Copy)]
pub struct Surface {
    /// In device pixels.
    size: Size,
    scale: f32,
}

impl Surface {
    pub fn new(size: Size, scale: f64) -> Self {
        // The bounds keep type from vanishing, and overlays from growing without limit.
        Self { size, scale: if scale.is_nan() { 1.0 } else { scale.clamp(0.1, 16.0) as f32 } }
    }

    /// A length in CSS pixels, as whole device pixels.
    fn px(self, length: f32) -> f32 {
        (length * self.scale).round().max(1.0)
    }

    fn width(self) -> f32 {
        self.size.width as f32
    }

    fn height(self) -> f32 {
        self.size.height as f32
    }

    /// The device pixel at a point of the page, or the nearest one that is in the picture.
    fn locate(self, at: Point) -> (f32, f32) {
        let along = |position: f64, length: f32| (position as f32 * self.scale).round().clamp(0.0, length - 1.0);
        (along(at.x, self.width()), along(at.y, self.height()))
    }
}

fn with_alpha([r, g, b, _]: Rgba, alpha: f32) -> Rgba {
    [r, g, b, (alpha * 255.0) as u8]
}
