//! Limits capture while an agent's session is idle. A short change is captured whole, and an endless one is thinned.

use std::time::{Duration, Instant};

use clickcast_model::timeline::EventKind;

use super::{PageTracker, State};

/// What an action set off may still be moving when its reply is sent.
const IDLE_AFTER: Duration = Duration::from_secs(2);
/// The sustained limits: the time between frames, and bytes a second.
const FRAME_GAP: Duration = Duration::from_secs(2);
const BYTE_RATE: f64 = 400e3;
/// How far ahead of those limits capture may get.
const BURST: Duration = Duration::from_secs(70);
/// Frames this far apart, as from a caret or a clock, are cheap enough to count only by their bytes.
const SPARSE_GAP: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct Idle {
    pub throttles: bool,
    since: Option<Instant>,
    latest_frame: Option<Instant>,
    /// When the frames so far would all have been due, at the sustained limits.
    due: Option<Instant>,
    /// When thinning began, on the recording's clock.
    thinned_from: Option<f64>,
}

impl State {
    pub fn is_throttled(&self) -> bool {
        self.idle.throttles && self.idle.since.is_some_and(|since| since.elapsed() > IDLE_AFTER)
    }
}

impl PageTracker {
    pub fn set_idle(&self, is_idle: bool) {
        self.update(|State { idle, .. }| (idle.since, idle.due) = (is_idle.then(Instant::now), None));
        self.end_thinning();
    }

    /// Accounts for a captured frame, and gives how long capture has to pause after it.
    pub fn pause_after_frame(&self, bytes: usize) -> Option<Duration> {
        let mut state = self.state.lock();
        if !state.is_throttled() {
            return None;
        }
        let (idle, now) = (&mut state.idle, Instant::now());
        let is_sparse = idle.latest_frame.replace(now).is_none_or(|latest| now - latest > SPARSE_GAP);
        let min_cost = if is_sparse && idle.thinned_from.is_none() { Duration::ZERO } else { FRAME_GAP };
        let cost = Duration::from_secs_f64(bytes as f64 / BYTE_RATE).max(min_cost);
        let due = *idle.due.insert(idle.due.map_or(now, |due| due.max(now)) + cost);
        let pause = (due - now).checked_sub(BURST)?;
        idle.thinned_from.get_or_insert(self.clock.now());
        Some(pause)
    }

    /// Records the stretch that was thinned, if there is one.
    pub fn end_thinning(&self) {
        let from = self.state.lock().idle.thinned_from.take();
        if let Some(from) = from {
            self.emit_at(from, EventKind::Thinned { end: self.clock.now() });
        }
    }

    /// Sleeps, but only while the session stays idle.
    pub async fn sleep_while_throttled(&self, duration: Duration) {
        tokio::time::timeout(duration, self.until(|state| (!state.is_throttled()).then_some(()))).await.ok();
    }
}
