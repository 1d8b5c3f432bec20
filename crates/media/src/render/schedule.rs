//! Which recorded frame each tick of the reel shows.

use std::{collections::BTreeSet, ops::Range};

use clickcast_model::{Result, timeline::Gesture};

use super::{
    brief_states::brief_states,
    idle::IdleTiles,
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
/// The longest that a page may take to follow one move of a drag.
const MAX_DRAG_LAG: f64 = 0.3;
/// A stepped clock's frames lie exactly on the reel's ticks, and must not be missed by a rounding error.
const ROUNDING: f64 = 1e-5;

/// How a step's time becomes the reel's.
#[derive(Debug, Clone, Copy)]
pub struct Timing {
    /// Ticks for each second of the step.
    pub rate: f64,
    pub max_idle: Option<f64>,
}

impl Timing {
    pub fn ticks(self, seconds: f64) -> u32 {
        (seconds * self.rate).round() as u32
    }
}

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
pub fn schedule(recording: &Recording, segment: &StepSegment, first_paint: f64, timing: Timing) -> Result<Vec<Cue>> {
    let from = segment.since.max(first_paint);
    let (mut cues, idle_frames) = sample(recording, segment, from, timing)?;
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
        let brief = brief_states(recording, frames.start + 1..frames.end, MIN_QUIET.max(1.0 / timing.rate))?;
        // Each number of a counter is a brief state too.
        states.extend(brief.into_iter().filter(|state| !idle_frames.contains(&state.start)));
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
    follow_drags(recording, segment, &mut cues);
    cues.push(Cue { time: segment.end, frame: last, kind: CueKind::Hold(timing.ticks(segment.hold).max(1)) });
    if !segment.urls.is_empty() {
        bridge_blanks(recording, &mut cues, recording.frame_at(from))?;
    }
    Ok(cues)
}

/// Gives each move of a drag the frame that shows its result, in place of the footage up to then. The cursor and what
/// it drags then move together.
fn follow_drags(recording: &Recording, segment: &StepSegment, cues: &mut Vec<Cue>) {
    let mut replaced_until = f64::NEG_INFINITY;
    cues.retain_mut(|cue| match cue.kind {
        CueKind::Touch(Touch { gesture: Gesture::Drag, time, .. }) => {
            let next = segment.touches.iter().map(|touch| touch.time).find(|&next| next > time);
            replaced_until = next.unwrap_or(segment.end).min(time + MAX_DRAG_LAG).min(segment.end) + ROUNDING;
            cue.frame = recording.frame_at(replaced_until);
            true
        }
        CueKind::Footage => cue.time > replaced_until,
        _ => true,
    });
}

/// Keeps the old page on screen across the blank frames between two documents.
fn bridge_blanks(recording: &Recording, cues: &mut [Cue], mut before: Option<usize>) -> Result<()> {
    let is_blank = |frame: Option<usize>| frame.map_or(Ok(true), |frame| recording.frame(frame).map(|it| it.blank));
    // A page that stays blank is shown as it is.
    if is_blank(cues.last().and_then(|cue| cue.frame))? {
        return Ok(());
    }
    for cue in cues {
        if is_blank(cue.frame)? { cue.frame = before } else { before = cue.frame }
    }
    Ok(())
}

/// One cue for each tick of the step's time, more inside typing, and none late in a wait. It also gives the frames
/// of those waits.
fn sample(
    recording: &Recording,
    segment: &StepSegment,
    from: f64,
    timing: Timing,
) -> Result<(Vec<Cue>, BTreeSet<usize>)> {
    let tick = 1.0 / timing.rate;
    let stretches: Vec<_> = segment.typing.iter().map(|typing| stretch(recording, typing)).collect();
    let inputs = segment.touches.iter().map(|touch| touch.time).chain(segment.keys.iter().map(|key| key.time));
    let events: Vec<_> = inputs.chain(segment.texts.iter().map(|text| text.shown)).collect();
    let (mut cues, mut idle_frames) = (Vec::new(), BTreeSet::new());
    let (mut on_screen, mut still_since) = (recording.frame_at(from), from);
    let (mut idle_tiles, mut idle_since) = (IdleTiles::default(), from.max(segment.start));
    let (mut time, mut before) = (from, from);
    while time < segment.end - ROUNDING {
        let frame = recording.frame_at(time + ROUNDING);
        let typing = stretches.iter().find(|(during, _)| during.contains(&time));
        let mut is_idle = false;
        if let Some(max_idle) = timing.max_idle {
            let after = |frame: Option<usize>| frame.map_or(0, |frame| frame + 1);
            let passed = after(on_screen)..after(frame);
            let has_news = idle_tiles.shows_news(recording, passed.clone())?;
            if has_news || typing.is_some() || events.iter().any(|event| (before..=time).contains(event)) {
                idle_since = idle_since.max(time);
            }
            is_idle = time - idle_since >= max_idle - ROUNDING && segment.end - time > segment.hints.dwell;
            idle_frames.extend(passed.filter(|_| is_idle));
        }
        let moved = frame != on_screen;
        if moved {
            (on_screen, still_since) = (frame, time);
        }
        let patient = segment.went_well() || time - still_since.max(segment.start) < MAX_FRUITLESS_WAIT;
        if !is_idle && (moved || (time >= segment.start && patient)) {
            cues.push(Cue { time, frame, kind: if typing.is_some() { CueKind::Typing } else { CueKind::Footage } });
        }
        let next = (time + tick / typing.map_or(1.0, |(_, slowdown)| *slowdown)).max(time.next_up());
        before = time;
        time = stretches.iter().map(|(during, _)| during.start).filter(|&start| start > time).fold(next, f64::min);
    }
    Ok((cues, idle_frames))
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
