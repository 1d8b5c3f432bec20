//! The cards that fill the picture: the title before a run, and the summary after it.

use tiny_skia::{PathBuilder, Pixmap};

use super::{
    ACCENT, INK, MUTED, RED, Rgba, Sprite, Surface, WHITE,
    sprite::{Pad, rounded_rect},
    text::{self, Style},
    with_alpha,
};

const GREEN: Rgba = [74, 222, 128, 255];
const TILE: Rgba = [30, 35, 48, 255];

pub struct Summary {
    pub pages: usize,
    pub clicks: usize,
    pub seconds: f64,
    /// The caption of the first step that failed.
    pub failure: Option<String>,
}

/// The body font size in device pixels. All else is measured in it, so a card fits any frame.
fn unit(surface: Surface) -> f32 {
    (surface.width() / 22.0).min(surface.height() / 16.0).min(surface.width().max(surface.height()) / 40.0).max(2.0)
}

pub fn title(surface: Surface, title: &str, subtitle: &str) -> Sprite {
    let unit = unit(surface);
    let mut rule = Pad::new(unit * 2.4, unit * 0.22);
    rule.fill(rounded_rect(0.0, 0.0, unit * 2.4, unit * 0.22, unit).as_ref(), ACCENT);
    let rows = [
        (rule.into_pixels(), unit * 0.9),
        (words(surface, title, unit * 2.1, WHITE, 3), unit * 0.35),
        (words(surface, subtitle, unit * 0.9, MUTED, 2), 0.0),
    ];
    slide(surface, &rows)
}

pub fn summary(surface: Surface, summary: &Summary) -> Sprite {
    let unit = unit(surface);
    let heading = if summary.failure.is_some() { "Failed" } else { "Complete" };
    let mut rows = vec![
        (badge(unit * 2.6, summary.failure.is_none()), unit * 0.5),
        (words(surface, heading, unit * 1.7, WHITE, 1), unit * 0.2),
    ];
    rows.extend(summary.failure.iter().map(|caption| (words(surface, caption, unit * 0.9, RED, 2), unit * 0.2)));
    rows.push((figures(unit, summary), 0.0));
    slide(surface, &rows)
}

fn words(surface: Surface, words: &str, size: f32, color: Rgba, max_lines: usize) -> Pixmap {
    text::render_centred(words, Style { size, color, max_width: surface.width() * 0.86, max_lines })
}

/// Rows in the middle of the picture, each with the gap below it.
fn slide(surface: Surface, rows: &[(Pixmap, f32)]) -> Sprite {
    let mut pad = Pad::new(surface.width(), surface.height());
    pad.fill_rect(0.0, 0.0, surface.width(), surface.height(), INK);
    let mut top = (surface.height() - rows.iter().map(|(row, gap)| row.height() as f32 + gap).sum::<f32>()) / 2.0;
    for (row, gap) in rows {
        pad.stamp(row, (surface.width() - row.width() as f32) / 2.0, top);
        top += row.height() as f32 + gap;
    }
    pad.finish()
}

/// A tick or a cross in a disc.
fn badge(side: f32, passed: bool) -> Pixmap {
    let strokes: &[&[(f32, f32)]] = if passed {
        &[&[(0.3, 0.52), (0.44, 0.66), (0.7, 0.37)]]
    } else {
        &[&[(0.34, 0.34), (0.66, 0.66)], &[(0.66, 0.34), (0.34, 0.66)]]
    };
    let color = if passed { GREEN } else { RED };
    let mut pad = Pad::new(side, side);
    pad.fill(PathBuilder::from_circle(side / 2.0, side / 2.0, side / 2.0).as_ref(), with_alpha(color, 0.16));
    for stroke in strokes {
        pad.line(stroke.iter().map(|(x, y)| (x * side, y * side)), side * 0.075, color);
    }
    pad.into_pixels()
}

fn figures(unit: f32, &Summary { pages, clicks, seconds, .. }: &Summary) -> Pixmap {
    let figures = [
        (pages.to_string(), if pages == 1 { "page" } else { "pages" }),
        (clicks.to_string(), if clicks == 1 { "click" } else { "clicks" }),
        (format!("{seconds:.*}", usize::from(seconds < 100.0)), "seconds"),
    ];
    let (width, height, gap, top) = (unit * 5.8, unit * 4.3, unit * 0.6, unit * 0.9);
    let mut pad = Pad::new(3.0 * width + 2.0 * gap, top + height);
    for (position, (figure, name)) in figures.iter().enumerate() {
        let left = position as f32 * (width + gap);
        pad.fill(rounded_rect(left, top, width, height, unit * 0.55).as_ref(), TILE);
        for (words, size, color, down) in [(figure.as_str(), 1.6, WHITE, 0.45), (*name, 0.8, MUTED, 2.6)] {
            let words = text::render(words, Style { max_width: width, ..Style::line(unit * size, color) });
            pad.stamp(&words, left + (width - words.width() as f32) / 2.0, top + unit * down);
        }
    }
    pad.into_pixels()
}
