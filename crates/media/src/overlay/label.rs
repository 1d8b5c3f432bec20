//! A bare line of text, for pictures that are laid out by hand.

use super::{
    Sprite,
    sprite::Pad,
    text::{self, Style},
};

/// Renders one line of text. Sizes are in device pixels, and what does not fit ends in an ellipsis.
pub fn label(words: &str, size: f32, [r, g, b]: [u8; 3], max_width: u32) -> Sprite {
    let pixels = text::render(words, Style { max_width: max_width as f32, ..Style::line(size, [r, g, b, 255]) });
    let mut pad = Pad::new(pixels.width() as f32, pixels.height() as f32);
    pad.stamp(&pixels, 0.0, 0.0);
    pad.finish()
}
