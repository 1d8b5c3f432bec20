//! All that exists for Python clickcast's files: where its frames are, what it drew into them, and its drift lines.

use std::path::Path;

use clickcast_model::{
    evidence::PixelBox,
    geometry::Size,
    sidecar::{Sidecar, StepRecord},
};
use serde_json::Value;

use super::side::{Overlay, Side};

/// The width of each ASCII character from the space on in DejaVu Sans, in hundredths of the font's size.
const ADVANCES: [u8; 95] = [
    32, 40, 46, 84, 64, 95, 78, 27, 39, 39, 50, 84, 32, 36, 32, 34, 64, 64, 64, 64, 64, 64, 64, 64, 64, 64, 34, 34, 84,
    84, 84, 53, 100, 68, 69, 70, 77, 63, 58, 77, 75, 30, 30, 66, 56, 86, 75, 79, 60, 79, 69, 63, 61, 73, 68, 99, 68,
    61, 68, 39, 34, 39, 84, 50, 50, 61, 63, 55, 63, 62, 35, 63, 63, 28, 28, 58, 28, 97, 63, 61, 63, 63, 41, 52, 39, 63,
    59, 82, 59, 59, 52, 64, 34, 64, 84,
];
const OTHER_ADVANCE: u8 = 110;
const PANEL_ROWS: usize = 6;
const PANEL_CHARACTERS: usize = 32;
const CAPTION_CHARACTERS: usize = 60;
/// Arrows join the cursor's places in this many frames.
const TRAIL: usize = 7;

/// Adapts a side that Python clickcast wrote, and leaves ours as it is. Only its sidecars have no timeline.
pub fn convert(mut side: Side) -> Side {
    let Sidecar { timeline: None, media, annotate, .. } = &side.sidecar else { return side };
    if media.format == "frames" {
        let reel = Path::new(&media.path);
        let beside =
            media.path.rsplit(['/', '\\']).find(|part| !part.is_empty()).map(|name| side.path.with_file_name(name));
        // Copies come before the absolute path, where a later run may have put its own frames.
        let folders = [Some(side.path.with_extension("")), beside, reel.is_absolute().then(|| reel.into())];
        side.frame_folders = folders.into_iter().flatten().collect();
    } else {
        side.missing_frames_hint =
            "Python clickcast keeps them only with --format frames. Record that run again with this clickcast.";
    }
    if annotate.as_ref().is_some_and(|annotate| annotate.grid.is_some()) {
        side.caveat = Some("has a grid drawn into its frames, which is compared as part of the page");
    }
    Side { knows_motion: false, overlays, ..side }
}

fn between(left: f64, top: f64, right: f64, bottom: f64) -> PixelBox {
    let [left, top, right, bottom] = [left.floor(), top.floor(), right.ceil(), bottom.ceil()].map(|edge| edge as u32);
    [left, top, right.saturating_sub(left), bottom.saturating_sub(top)]
}

fn around([x, y]: [f64; 2], reach: f64) -> PixelBox {
    between(x - reach, y - reach, x + reach + 1.0, y + reach + 1.0)
}

/// A text's width in pixels, with room for each letter to have been rounded up.
fn text_width(text: impl Iterator<Item = char>, size: f64) -> f64 {
    let advance = |letter: char| ADVANCES.get((letter as usize).wrapping_sub(32)).copied().unwrap_or(OTHER_ADVANCE);
    text.map(|letter| f64::from(advance(letter)) * size / 100.0 + 0.3).sum()
}

fn caption(step: &StepRecord) -> String {
    let detail = ["selector", "into", "url"].iter().find_map(|key| step.args.get(*key)?.as_str());
    match (&step.label, detail) {
        (Some(label), _) => label.clone(),
        (None, Some(detail)) => format!("{}: {}", step.action, detail.chars().take(40).collect::<String>()),
        (None, None) => step.action.clone(),
    }
}

fn wrapped(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < CAPTION_CHARACTERS => line.extend([" ", word]),
            _ => lines.push(word.into()),
        }
    }
    lines
}

/// What was drawn on a step's last frame, worked out from the sidecar so that little else is hidden.
fn overlays(sidecar: &Sidecar, position: usize, frame: Size) -> Vec<Overlay> {
    let (steps, step) = (&sidecar.steps[..=position], &sidecar.steps[position]);
    let (width, height) = (f64::from(frame.width), f64::from(frame.height));
    let one = |content: String, area| Overlay { content, boxes: vec![area] };
    // A tour's captions are not in its sidecar, so they get all the room that they could take.
    let is_tour = sidecar.url.is_some();

    let text = caption(step);
    let lines = wrapped(&text);
    // Where a long caption broke is not certain, as hyphens break too.
    let (half, rows) = match &lines[..] {
        [line] if !is_tour && line.chars().count() <= CAPTION_CHARACTERS => {
            (text_width(line.chars(), 20.0) / 2.0 + 28.0, 1)
        }
        _ => (width / 2.0, lines.len().max(text.chars().count().div_ceil(CAPTION_CHARACTERS)).max(2)),
    };
    let pill = between(width / 2.0 - half, height - 58.0 - 25.0 * rows as f64, width / 2.0 + half, height - 30.0);

    let mut listed: Vec<_> = steps.iter().rev().collect();
    listed.dedup_by_key(|step| step.index);
    let listed: Vec<_> = listed.into_iter().take(PANEL_ROWS).map(caption).collect();
    let row_width = |row: &String| {
        let cut = if row.chars().count() > PANEL_CHARACTERS { 12.0 } else { 0.0 };
        text_width(row.chars().take(PANEL_CHARACTERS), 16.0) + cut
    };
    let widest = if is_tour { 320.0 } else { listed.iter().map(row_width).fold(0.0, f64::max) };
    let panel = between(width - 70.0 - widest, 19.0, width - 18.0, 46.0 + 22.0 * steps.len().min(PANEL_ROWS) as f64);

    let progress = format!("{} of {}", step.index, sidecar.steps.last().map_or(0, |last| last.index));
    vec![
        one(progress, between(0.0, height - 5.0, width, height)),
        one(text, pill),
        one(format!("{listed:?}"), panel),
        pointer(steps, is_tour),
    ]
}

/// The cursor, its arrows, and the ripple of a click if the step was too short for that to fade.
fn pointer(steps: &[StepRecord], is_tour: bool) -> Overlay {
    let points = steps.iter().rev().filter_map(|step| Some((step.cursor_xy?.map(f64::from), step.frames.len().max(1))));
    let trail: Vec<_> = points.flat_map(|(at, frames)| std::iter::repeat_n(at, frames)).take(TRAIL + 1).collect();
    let mut boxes = Vec::new();
    for hop in trail.windows(2).filter(|hop| hop[0] != hop[1]) {
        let ([x, y], [dx, dy]) = (hop[0], [hop[1][0] - hop[0][0], hop[1][1] - hop[0][1]]);
        let length = dx.hypot(dy);
        if length <= 600.0 {
            let along = (0..=(length / 3.0) as u32 + 1).map(|point| (f64::from(point) * 3.0).min(length));
            // The head is wider than the shaft.
            let reach = |distance: f64| if distance < 18.0 { 9.0 } else { 4.0 };
            boxes.extend(
                along.map(|distance| around([x + dx * distance / length, y + dy * distance / length], reach(distance))),
            );
        }
    }
    let last = &steps[steps.len() - 1];
    if let Some(at) = last.cursor_xy.map(|at| at.map(f64::from)) {
        boxes.push(around(at, 10.0));
        if last.action.ends_with("click") && (last.frames.len() <= 3 || is_tour) {
            let radius = 12.0 * (last.frames.len().min(3) + 1) as f64 - 1.0;
            let ring = (0..96).map(|point| (f64::from(point) * std::f64::consts::TAU / 96.0).sin_cos());
            boxes.extend(ring.map(|(sin, cos)| around([at[0] + radius * cos, at[1] + radius * sin], 3.0)));
        }
    }
    Overlay { content: format!("{trail:?}"), boxes }
}

/// A value as Python's `repr` prints it, which is the form that drift lines have.
pub fn repr(value: &Value) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Bool(flag) => if *flag { "True" } else { "False" }.into(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => repr_string(text),
        Value::Array(items) => format!("[{}]", items.iter().map(repr).collect::<Vec<_>>().join(", ")),
        Value::Object(entries) => {
            let entries = entries.iter().map(|(key, value)| format!("{}: {}", repr_string(key), repr(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}

fn repr_string(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    // After a letter, `escape_debug` leaves combining marks alone, and escapes the same classes as Python.
    let is_printable = |character: char| !format!("a{character}").escape_debug().to_string().contains("\\u");
    let escape = |character: char| match (character, u32::from(character)) {
        ('\\' | '\n' | '\r' | '\t', _) => character.escape_default().to_string(),
        _ if character == quote => format!("\\{quote}"),
        (_, 1..) if is_printable(character) => character.to_string(),
        (_, code @ ..0x100) => format!("\\x{code:02x}"),
        (_, code @ ..0x1_0000) => format!("\\u{code:04x}"),
        (_, code) => format!("\\U{code:08x}"),
    };
    format!("{quote}{}{quote}", text.chars().map(escape).collect::<String>())
}
