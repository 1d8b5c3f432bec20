//! The last few frames before a run of steps. The recording has them too, but reading it means waiting for its writer.

use std::collections::VecDeque;

use clickcast_model::timeline::EventKind;

const FRAMES_KEPT: usize = 5;

/// Times and PNGs, oldest first.
pub type Frames = VecDeque<(f64, Vec<u8>)>;

#[derive(Default)]
pub struct RecentFrames {
    latest: Frames,
    before: Option<Before>,
}

struct Before {
    /// When the first input was sent, or without one, when the first step began.
    time: f64,
    frames: Frames,
    is_fixed: bool,
}

fn insert(frames: &mut Frames, time: f64, png: &[u8]) {
    frames.insert(frames.partition_point(|(other, _)| *other <= time), (time, png.to_vec()));
    frames.drain(..frames.len().saturating_sub(FRAMES_KEPT));
}

impl RecentFrames {
    pub fn add(&mut self, time: f64, png: &[u8]) {
        insert(&mut self.latest, time, png);
        // Frames arrive some time after they were drawn.
        if let Some(before) = self.before.as_mut().filter(|before| time <= before.time) {
            insert(&mut before.frames, time, png);
        }
    }

    pub fn is_between_runs(&self) -> bool {
        self.before.is_none()
    }

    /// Begins a run of steps. Without a time, only the frames that have arrived already count as before it.
    pub fn begin(&mut self, time: Option<f64>) {
        let (frames, is_fixed) = (self.latest.clone(), time.is_none());
        self.before = Some(Before { time: time.unwrap_or(f64::NEG_INFINITY), frames, is_fixed });
    }

    pub fn note(&mut self, time: f64, kind: &EventKind) {
        let Some(before) = self.before.as_mut().filter(|before| !before.is_fixed) else { return };
        // Typing is reported when it has ended, and by then earlier frames may have been dropped.
        if kind.is_input() && self.latest.front().is_some_and(|(oldest, _)| *oldest <= time) {
            before.time = time;
            before.frames = self.latest.iter().filter(|(drawn, _)| *drawn <= time).cloned().collect();
        }
        before.is_fixed = kind.is_input() || matches!(kind, EventKind::Step { .. });
    }

    /// Ends the run, and gives the frames before it.
    pub fn end(&mut self) -> Option<Frames> {
        self.before.take().map(|before| before.frames)
    }
}
