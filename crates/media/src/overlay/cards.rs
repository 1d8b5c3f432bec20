//! The overlays that say where the run is: caption, actions panel and progress bar.

use clickcast_model::step::Status;
use tiny_skia::Pixmap;

use super::{
    ACCENT, AMBER, INK, MUTED, RED, Rgba, Sprite, Surface, WHITE,
    sprite::{Pad, rounded_rect},
    text::{self, Style},
    with_alpha,
};

/// Room around a card for its shadow. It is also the least distance to the picture's edge.
pub(super) const SHADOW: f32 = 8.0;

/// A step, as the overlays name it.
#[derive(Debug, Clone)]
pub struct Label {
    /// Counted from 1.
    pub number: usize,
    pub caption: String,
    pub status: Status,
}

/// The word and colour for a step that did not go well.
fn flag(status: Status) -> Option<(&'static str, Rgba)> {
    match status {
        Status::Ok => None,
        Status::Failed => Some(("Failed", RED)),
        Status::Skipped => Some(("Skipped", AMBER)),
    }
}

/// The caption's font size in CSS pixels, which grows with the viewport's width.
pub(super) fn type_size(surface: Surface) -> f32 {
    type_size_at(surface.width() / surface.scale)
}

fn type_size_at(viewport_width: f32) -> f32 {
    (11.5 + viewport_width / 200.0).clamp(14.0, 28.0)
}

/// The CSS pixels that a caption of so many lines needs below a window.
pub fn caption_room(viewport_width: f64, lines: usize) -> f64 {
    f64::from(type_size_at(viewport_width as f32) * (3.0 + text::LINE_HEIGHT * lines as f32))
}

pub fn caption(surface: Surface, words: &str) -> Sprite {
    pill(surface, None, words)
}

/// With `steps` it has a counter, out of that many unless they are 0.
pub fn step_caption(surface: Surface, label: &Label, steps: Option<usize>) -> Sprite {
    let counter = steps.map(|steps| match steps {
        0 => label.number.to_string(),
        _ => format!("{}/{}", label.number, steps.max(label.number)),
    });
    pill(surface, flag(label.status).or(counter.as_deref().map(|counter| (counter, MUTED))), &label.caption)
}

fn pill(surface: Surface, lead: Option<(&str, Rgba)>, words: &str) -> Sprite {
    let size = surface.px(type_size(surface));
    let (across, down, shadow) = (size, (size * 0.5).round(), surface.px(SHADOW));
    let lead = lead.map(|(word, color)| text::render(word, Style::line(size, color)));
    let indent = lead.as_ref().map_or(0.0, |lead| width(lead) + (size * 0.6).round());
    let room = surface.width() - 2.0 * (shadow + across) - indent - 2.0;
    let words = text::render(words, Style { size, color: WHITE, max_width: room.min(size * 38.0), max_lines: 2 });

    let mut pad = card(surface, indent + width(&words) + 2.0 * across, height(&words) + 2.0 * down, size * 0.7);
    if let Some(lead) = lead {
        pad.stamp(&lead, shadow + across, shadow + down);
    }
    pad.stamp(&words, shadow + across + indent, shadow + down);
    pad.finish()
}

/// The actions panel: the last few steps of `history`, whose last entry is the current one.
pub fn panel(surface: Surface, history: &[Label]) -> Sprite {
    let size = surface.px(type_size(surface) * 0.78);
    let (inset, shadow, row_height) = ((size * 0.45).round(), surface.px(SHADOW), (size * 1.9).round());
    let panel_width = (size * 17.0).min(surface.width() * 0.55).round();
    let fitting = (surface.height() * 0.25 / row_height) as usize;
    let rows = &history[history.len().saturating_sub(fitting.clamp(1, 6))..];

    let mut pad = card(surface, panel_width, row_height * rows.len() as f32 + 2.0 * inset, size * 0.85);
    for (position, label) in rows.iter().enumerate() {
        let (left, top) = (shadow + inset, shadow + inset + row_height * position as f32);
        let current = position + 1 == rows.len();
        if current {
            let row = rounded_rect(left, top, panel_width - 2.0 * inset, row_height, size * 0.45);
            pad.fill(row.as_ref(), with_alpha(ACCENT, 0.35));
        }
        let (words, color) = match flag(label.status) {
            Some((word, color)) => (format!("{word}: {}", label.caption), color),
            None => (label.caption.clone(), if current { WHITE } else { MUTED }),
        };
        let number = text::render(&label.number.to_string(), Style::line(size, MUTED));
        let indent = (size * 1.8).max(width(&number) + inset);
        let max_width = panel_width - 3.0 * inset - indent - size * 0.6;
        let words = text::render(&words, Style { max_width, ..Style::line(size, color) });
        let top = top + (row_height - height(&number)) / 2.0;
        pad.stamp(&number, left + indent - width(&number), top);
        pad.stamp(&words, left + indent + size * 0.6, top);
    }
    pad.finish()
}

pub fn progress_bar(surface: Surface, label: &Label, steps: usize) -> Sprite {
    let thickness = surface.px(4.0);
    let done = label.number as f32 / steps.max(label.number) as f32;
    let color = flag(label.status).map_or(ACCENT, |(_, color)| color);
    let mut pad = Pad::new(surface.width(), thickness);
    pad.fill_rect(0.0, 0.0, surface.width(), thickness, [128, 134, 148, 90]);
    pad.fill_rect(0.0, 0.0, (surface.width() * done).round(), thickness, color);
    pad.finish().at(0.0, surface.height() - thickness)
}

/// A dark card. Its shadow sets it off from a light page, and its pale edge from a dark one.
pub(super) fn card(surface: Surface, width: f32, height: f32, radius: f32) -> Pad {
    let (shadow, hairline) = (surface.px(SHADOW), surface.px(1.0));
    let grown = |by: f32, lowered: f32| {
        rounded_rect(shadow - by, shadow - by + lowered, width + 2.0 * by, height + 2.0 * by, radius + by)
    };
    let mut pad = Pad::new(width + 2.0 * shadow, height + 2.0 * shadow);
    for ring in 1..=6 {
        let alpha = 0.012 * (7 - ring) as f32 / 2.0 + 0.004;
        pad.fill(grown(ring as f32 * shadow / 8.0, shadow / 4.0).as_ref(), with_alpha(INK, alpha));
    }
    pad.fill(grown(0.0, 0.0).as_ref(), [78, 84, 98, 255]);
    pad.fill(grown(-hairline, 0.0).as_ref(), INK);
    pad
}

fn width(text: &Pixmap) -> f32 {
    text.width() as f32
}

fn height(text: &Pixmap) -> f32 {
    text.height() as f32
}
