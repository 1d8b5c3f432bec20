//! The open list of a `<select>`, which the browser draws in a window of its own.

use clickcast_model::{
    geometry::{Point, Rect, Size},
    timeline::OptionList,
};

use super::{
    ACCENT, INK, Sprite, Surface, WHITE,
    sprite::{Pad, rounded_rect},
    text::{self, Style},
    with_alpha,
};

/// Lengths in CSS pixels.
const ROW: f64 = 26.0;
const INSET: f64 = 4.0;
const FONT_SIZE: f64 = 14.0;
const MAX_WIDTH: f64 = 420.0;
const SHADOW: f32 = 6.0;

/// Where a select's list opens: below it if there is room, and otherwise above.
pub fn place(list: &OptionList, select: Rect, viewport: Size) -> Rect {
    let (page_width, page_height) = (f64::from(viewport.width), f64::from(viewport.height));
    let longest = list.options.iter().map(|label| label.chars().count()).max().unwrap_or(0);
    let width = (longest as f64 * FONT_SIZE * 0.6 + 2.0 * FONT_SIZE).min(MAX_WIDTH).max(select.width).min(page_width);
    let height = list.options.len() as f64 * ROW + 2.0 * INSET;
    let below = select.y + select.height + 2.0;
    let y = if below + height <= page_height { below } else { (select.y - 2.0 - height).max(0.0) };
    Rect { x: select.x.min(page_width - width).max(0.0), y, width, height }
}

/// Where a pointer would choose an option.
pub fn option_point(area: Rect, position: usize) -> Point {
    Point { x: area.x + (area.width * 0.6).min(140.0), y: area.y + INSET + ROW * (position as f64 + 0.5) }
}

/// The option under a point, if any.
pub fn option_at(area: Rect, at: Point) -> Option<usize> {
    let down = at.y - area.y - INSET;
    (0.0..area.height - 2.0 * INSET).contains(&down).then_some((down / ROW) as usize)
}

/// Draws the list into `area`, which is its place enlarged by `zoom`.
pub fn draw(surface: Surface, list: &OptionList, highlighted: Option<usize>, area: Rect, zoom: f64) -> Sprite {
    let scale = surface.scale * zoom as f32;
    let (width, height) = (area.width as f32 * surface.scale, area.height as f32 * surface.scale);
    let (shadow, inset, row) = (SHADOW * scale, INSET as f32 * scale, ROW as f32 * scale);
    let outline = |grown: f32, lowered: f32| {
        let (width, height) = (width + 2.0 * grown, height + 2.0 * grown);
        rounded_rect(shadow - grown, shadow - grown + lowered, width, height, 6.0 * scale + grown)
    };
    let mut pad = Pad::new(width + 2.0 * shadow, height + 2.0 * shadow);
    for ring in 1..=4 {
        pad.fill(outline(ring as f32 * scale, 1.5 * scale).as_ref(), with_alpha(INK, 0.035));
    }
    pad.fill(outline(0.0, 0.0).as_ref(), [190, 196, 208, 255]);
    pad.fill(outline(-scale, 0.0).as_ref(), WHITE);
    for (position, label) in list.options.iter().enumerate() {
        let (top, is_highlighted) = (shadow + inset + row * position as f32, highlighted == Some(position));
        if is_highlighted {
            pad.fill(rounded_rect(shadow + inset, top, width - 2.0 * inset, row, inset).as_ref(), ACCENT);
        }
        let style = Style::line(FONT_SIZE as f32 * scale, if is_highlighted { WHITE } else { INK });
        let words = text::render(label, Style { max_width: width - 5.0 * inset, ..style });
        pad.stamp(&words, shadow + 3.0 * inset, top + (row - words.height() as f32) / 2.0);
    }
    pad.finish().at(area.x as f32 * surface.scale - shadow, area.y as f32 * surface.scale - shadow)
}
