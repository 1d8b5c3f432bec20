//! Which recorded frame each tick of the reel shows.

use std::{collections::BTreeSet, ops::Range};

use clickcast_model::Result;

use super::{
    brief_states::brief_states,
    segment::{StepSegment, Touch, Typing},
};
use crate::store::Recording;

/// The seconds that a change takes to reach the screen. The constants below are in seconds too.
const PAINT_DELAY: f64 = 0.02;
const PER_CHARACTER: f64 = 0.06;
const MAX_TYPING: f64 = 2.5;
/// The maximum time for one frame of slowed typing, so that the few frames of fast typing do not become long pauses.
const MAX_PER_TYPED_FRAME: f64 = 0.25;
/// The maximum idle time to show of a step that failed or was skipped.
const MAX_FRUITLESS_WAIT: f64 = 1.0;
const MIN_QUIET: f64 = 0.1;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cue {
    /// On the recording's clock.
    pub time: f64,
    /// None if nothing had been captured yet.
    pub frame: Option<usize>,
    pub kind: CueKind,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CueKind {
    /// One tick.
    Footage,
    /// One tick of typing.
    Typing,
    /// A pointer gesture. The footage pauses for the cursor.
    Touch(Touch),
    /// A key press, by its index in the segment's `keys`. The footage pauses for its key caps.
    Key(usize),
    /// The step's last picture, for this many ticks.
    Hold(u32),
}

/// The cues of a step's segment, in order, leaving out footage from before `first_paint`.
pub fn schedule(recording: &Recording, segment: &StepSegment, first_paint: f64, fps: u32) -> Result<Vec<Cue>> {
    let from = segment.since.max(first_paint);
    let mut cues = sample(recording, segment, from, fps)?;
    cues.extend(segment.touches.iter().filter(|touch| touch.time >= first_paint).map(|&touch| {
        let time = touch.time.max(from).min(segment.end);
        Cue { time, frame: recording.frame_at(time), kind: CueKind::Touch(touch) }
    }));
    cues.extend(segment.keys.iter().enumerate().filter(|(_, key)| key.time >= first_paint).map(|(index, key)| {
        let time = key.time.max(from).min(segment.end);
        Cue { time, frame: recording.frame_at(time), kind: CueKind::Key(index) }
    }));

    let last = recording.frame_at(segment.end);
    let frames = recording.frame_at(from).unwrap_or(0)..last.unwrap_or(0) + 1;
    let mut states = text_states(recording, segment);
    if last.is_some() {
        states.extend(brief_states(recording, frames.start + 1..frames.end, MIN_QUIET.max(1.0 / f64::from(fps)))?);
    }
    // A touch or a key does not count as showing its frame: without its overlay, it takes no time.
    let sampled =
        cues.iter().filter(|cue| !matches!(cue.kind, CueKind::Touch(_) | CueKind::Key(_))).filter_map(|cue| cue.frame);
    let mut shown: BTreeSet<usize> = sampled.chain(last).collect();
    states.sort_by_key(|state| (state.end, state.start));
    for state in states {
        let state = state.start.max(frames.start)..state.end.min(frames.end);
        if !state.is_empty() && shown.range(state.clone()).next().is_none() {
            let frame = state.start.midpoint(state.end - 1);
            shown.insert(frame);
            cues.push(Cue { time: recording.frame(frame)?.time.max(from), frame: Some(frame), kind: CueKind::Footage });
        }
    }

    cues.sort_by(|a, b| a.time.total_cmp(&b.time).then(a.frame.cmp(&b.frame)));
    cues.push(Cue { time: segment.end, frame: last, kind: CueKind::Hold(ticks(segment.hold, fps).max(1)) });
    Ok(cues)
}

pub fn ticks(seconds: f64, fps: u32) -> u32 {
    (seconds * f64::from(fps)).round() as u32
}

/// One cue for each tick of real time, and more inside typing.
fn sample(recording: &Recording, segment: &StepSegment, from: f64, fps: u32) -> Result<Vec<Cue>> {
    let tick = 1.0 / f64::from(fps);
    let stretches: Vec<_> = segment.typing.iter().map(|typing| stretch(recording, typing)).collect();
    let mut cues: Vec<Cue> = Vec::new();
    let (mut on_screen, mut still_since) = (recording.frame_at(from), from);
    let mut time = from;
    while time < segment.end {
        let frame = recording.frame_at(time);
        let moved = frame != on_screen;
        if moved {
            (on_screen, still_since) = (frame, time);
        }
        let typing = stretches.iter().find(|(during, _)| during.contains(&time));
        let patient = segment.went_well() || time - still_since.max(segment.start) < MAX_FRUITLESS_WAIT;
        if moved || (time >= segment.start && patient) {
            cues.push(Cue { time, frame, kind: if typing.is_some() { CueKind::Typing } else { CueKind::Footage } });
        }
        let next = (time + tick / typing.map_or(1.0, |(_, slowdown)| *slowdown)).max(time.next_up());
        time = stretches.iter().map(|(during, _)| during.start).filter(|&start| start > time).fold(next, f64::min);
    }
    Ok(cues)
}

/// The footage of some typing, and how many times slower to play it.
fn stretch(recording: &Recording, typing: &Typing) -> (Range<f64>, f64) {
    let during = typing.during.start..typing.during.end.max(typing.during.start) + PAINT_DELAY;
    let count = |time| recording.frame_at(time).map_or(0, |frame| frame + 1);
    let frames = count(during.end) - count(during.start) + 1;
    let readable = (typing.characters as f64 * PER_CHARACTER).min(MAX_TYPING).min(frames as f64 * MAX_PER_TYPED_FRAME);
    let slowdown = (readable / (during.end - during.start)).max(1.0);
    (during, slowdown)
}

/// The frames that surely hold each transient text. Pixels alone cannot separate it from an animation behind it.
fn text_states(recording: &Recording, segment: &StepSegment) -> Vec<Range<usize>> {
    let states = segment.texts.iter().filter_map(|text| {
        let gone = text.gone?;
        let middle = text.shown.midpoint(gone) + PAINT_DELAY;
        let first = recording.frame_at(middle.min(text.shown + 2.0 * PAINT_DELAY))?;
        Some(first..recording.frame_at(middle.max(gone))? + 1)
    });
    states.collect()
}
