//! A finding in the making, with the data needed to merge it and to choose its key frame.

use std::ops::Range;

use clickcast_model::evidence::FindingKind;

use super::{scene::Scene, tracks::Track};
use crate::{
    area::Area,
    scan::change::{Change, Sketch, pixels},
};

/// How an episode went, where that is more than its kind says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    Plain,
    Typing,
    /// It may be a pointer, and nothing else happened.
    Pointer,
    /// It changed this many times, with rests between.
    Stages(usize),
}

#[derive(Clone)]
pub struct Episode {
    pub kind: FindingKind,
    pub attention: bool,
    pub manner: Manner,
    pub start: f64,
    /// When it had fully arrived.
    pub settled: f64,
    pub end: f64,
    pub area: Area,
    /// The frames that show it fully.
    pub shown: Range<usize>,
    pub best: usize,
    /// How it differs from what was there before.
    pub sketch: Sketch,
    /// The most pixels that one of its frames changed.
    pub pixels: usize,
    /// Whether it only tints what is there, as a hover effect or a press does.
    pub is_tint: bool,
}

impl Episode {
    pub fn new(scene: &Scene, kind: FindingKind, area: Area, shown: Range<usize>, sketch: Sketch) -> Self {
        let (start, end) = (scene.time(shown.start), scene.time(shown.end));
        // A codec needs a few frames to sharpen what is new.
        let best = scene.frame_at(start + ((end - start) / 2.0).min(0.2)).clamp(shown.start, shown.end - 1);
        let (attention, manner, settled, pixels) = (false, Manner::Plain, start, pixels(area));
        Self { kind, attention, manner, start, settled, end, area, shown, best, sketch, pixels, is_tint: false }
    }

    /// What `track` brought, which stayed until the frame `until`.
    pub fn of_track(scene: &Scene, kind: FindingKind, track: &Track, until: usize) -> Self {
        let episode = Self::new(scene, kind, track.area, track.last()..until, track.net());
        let is_tint = track.changes.iter().all(Change::is_tint);
        Self { start: scene.time(track.first()), pixels: track.pixels(), is_tint, ..episode }
    }

    /// A change that nothing undid.
    pub fn of_step(scene: &Scene, step: &Track) -> Self {
        let kind = match step {
            _ if step.is_scroll(scene) => FindingKind::Scroll,
            _ if step.is_jump() => FindingKind::Shift,
            _ => FindingKind::LastingChange,
        };
        Self::of_track(scene, kind, step, scene.frames())
    }

    #[must_use]
    pub fn flagged(self) -> Self {
        Self { attention: true, ..self }
    }
}
