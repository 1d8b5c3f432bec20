//! The cards that fill the picture: the title before a run, and the summary after it.

use clickcast_model::Result;
use tiny_skia::{PathBuilder, Pixmap};

use super::{
    ACCENT, RED, Rgba, Sprite, Surface, WHITE,
    sprite::{Pad, rounded_rect},
    text::{self, Style},
    theme::Colors,
    window::background,
};
use crate::area::Area;

const GREEN: Rgba = [34, 176, 96, 255];

pub struct Summary {
    pub pages: usize,
    pub clicks: usize,
    /// The caption of the first step that failed.
    pub failure: Option<String>,
}

/// The body font size in device pixels. All else is measured in it, so a card fits any frame.
fn unit(surface: Surface) -> f32 {
    (surface.width() / 22.0).min(surface.height() / 16.0).min(surface.width().max(surface.height()) / 40.0).max(2.0)
}

pub fn title(surface: Surface, colors: &Colors, title: &str, subtitle: &str) -> Result<Sprite> {
    let unit = unit(surface);
    let mut rule = Pad::new(unit * 2.4, unit * 0.22);
    let color = if colors.subheading == WHITE { WHITE } else { ACCENT };
    rule.fill(rounded_rect(0.0, 0.0, unit * 2.4, unit * 0.22, unit).as_ref(), color);
    let rows = [
        (rule.into_pixels(), unit * 0.9),
        (words(surface, title, unit * 2.1, colors.heading, 3), unit * 0.35),
        (words(surface, subtitle, unit * 0.9, colors.subheading, 2), 0.0),
    ];
    slide(surface, colors, &rows)
}

/// `name` is the heading, if the run passed.
pub fn summary(surface: Surface, colors: &Colors, name: &str, summary: &Summary) -> Result<Sprite> {
    let unit = unit(surface);
    let count = |number: usize, noun| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
    let (heading, detail) = match &summary.failure {
        Some(caption) => ("Failed", caption.clone()),
        None => {
            let counts = format!("{} · {}", count(summary.pages, "page"), count(summary.clicks, "click"));
            (if name.is_empty() { "Complete" } else { name }, counts)
        }
    };
    let rows = [
        (badge(unit * 2.6, summary.failure.is_none()), unit * 0.6),
        (words(surface, heading, unit * 1.7, colors.heading, 2), unit * 0.3),
        (words(surface, &detail, unit * 0.9, colors.subheading, 2), 0.0),
    ];
    slide(surface, colors, &rows)
}

fn words(surface: Surface, words: &str, size: f32, color: Rgba, max_lines: usize) -> Pixmap {
    text::render_centred(words, Style { size, color, max_width: surface.width() * 0.86, max_lines })
}

/// Rows in the middle of the picture, each with the gap below it.
fn slide(surface: Surface, colors: &Colors, rows: &[(Pixmap, f32)]) -> Result<Sprite> {
    let (mut picture, whole) = (background(surface.size, colors)?, Area::whole(surface.size));
    let mut top = (surface.height() - rows.iter().map(|(row, gap)| row.height() as f32 + gap).sum::<f32>()) / 2.0;
    for (row, gap) in rows {
        let mut pad = Pad::new(row.width() as f32, row.height() as f32);
        pad.stamp(row, 0.0, 0.0);
        pad.finish().at((surface.width() - row.width() as f32) / 2.0, top).draw(&mut picture, whole);
        top += row.height() as f32 + gap;
    }
    Ok(Sprite::cut_from(&picture, whole, |_, _| 1.0))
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
    pad.fill(PathBuilder::from_circle(side / 2.0, side / 2.0, side / 2.0).as_ref(), color);
    for stroke in strokes {
        pad.line(stroke.iter().map(|(x, y)| (x * side, y * side)), side * 0.075, WHITE);
    }
    pad.into_pixels()
}
