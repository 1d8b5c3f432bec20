//! Advances a stepped clock: it ticks every frame of the tab in use, and takes a screenshot if that may have changed.
//!
//! While anything moves, each tick is one frame of the reel, however long it takes. Otherwise the clock jumps to the
//! page's next timer. It never runs ahead of real time while the page may be waiting for a server.

use std::{collections::HashMap, sync::Arc, time::Duration};

use clickcast_model::Result;
use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::api;
use crate::{
    driver::Driver,
    frame::{Frame, FrameId},
    stepped_time::{SteppedTime, TimeState},
    tracker::{PageTracker, State},
};

/// During a step, the clock ticks this often even if nobody asks, since a script may be waiting for a timer.
const UNASKED_GAP: Duration = Duration::from_millis(50);
/// Typing asks for its own ticks, and each further one would slow it in the reel.
const UNASKED_GAP_WHILE_TYPING: Duration = Duration::from_secs(1);
/// After this long a tick is stuck, as behind a synchronous request, and the clock follows real time meanwhile.
const STUCK_AFTER: Duration = Duration::from_secs(3);
const TICK_TIMEOUT: Duration = Duration::from_secs(10);
/// An inner frame that takes this long is left out for a while, or it would slow every tick.
const INNER_FRAME_TIMEOUT: Duration = Duration::from_secs(2);
const INNER_FRAME_BACKOFF: Duration = Duration::from_secs(10);
/// Seconds of a spinner alone that are filmed smoothly. The rest of the wait passes in real time.
const MAX_SMOOTH_WAIT: f64 = 2.5;
/// A script that changes the page with gaps of up to this many seconds is animating it.
const MAX_ANIMATION_GAP: f64 = 0.13;
/// After this many equal screenshots, the page's changes are taken for invisible ones.
const MAX_EQUAL_SCREENSHOTS: u32 = 6;
/// The seconds between screenshots of a page that seems to stand still. They double while it does, up to a limit that
/// depends on whether it reports changes, only runs scripts, or does nothing. A GIF or a worker gives no sign at all.
const FIRST_CHECK_GAP: f64 = 0.4;
const MAX_CHECK_GAP: [f64; 3] = [0.1, 1.0, 4.0];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Motion {
    #[default]
    None,
    /// Only animations that never end.
    Endless,
    Changes,
}

#[derive(Debug, Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TickResult {
    motion: Motion,
    /// A timer or an animation frame of the page's ran.
    called: bool,
    /// The time until the page needs its next tick.
    next_ms: Option<f64>,
    /// A socket, a stream, a worker or the browser is at work for it.
    waiting: bool,
}

impl TickResult {
    fn and(self, other: Self) -> Self {
        Self {
            motion: self.motion.max(other.motion),
            called: self.called || other.called,
            next_ms: self.next_ms.into_iter().chain(other.next_ms).reduce(f64::min),
            waiting: self.waiting || other.waiting,
        }
    }
}

#[derive(Deserialize)]
struct Reply {
    value: TickResult,
}

/// Decides which ticks get a screenshot.
#[derive(Default)]
struct Shutter {
    last: Vec<u8>,
    taken_at: f64,
    equal_in_a_row: u32,
    check_gap: f64,
    /// A change has yet to be in a screenshot.
    is_owed: bool,
    /// The last screenshot showed a change of which the page gave no sign.
    moves_unannounced: bool,
}

impl Shutter {
    fn is_due(&self, now: f64, result: TickResult) -> bool {
        let moved = result.motion != Motion::None;
        let max_gap = MAX_CHECK_GAP[if moved { 0 } else { 2 - usize::from(result.called) }];
        (moved && self.equal_in_a_row < MAX_EQUAL_SCREENSHOTS)
            || self.is_owed
            || self.moves_unannounced
            || now - self.taken_at >= self.check_gap.min(max_gap)
    }

    /// True if the screenshot is new.
    fn took(&mut self, now: f64, png: &[u8], was_announced: bool) -> bool {
        let differs = self.last != png;
        (self.taken_at, self.is_owed, self.moves_unannounced) = (now, false, differs && !was_announced);
        self.equal_in_a_row = if differs { 0 } else { self.equal_in_a_row + u32::from(was_announced) };
        self.check_gap = if differs { FIRST_CHECK_GAP } else { (self.check_gap * 2.0).max(FIRST_CHECK_GAP) };
        png.clone_into(&mut self.last);
        differs
    }
}

pub struct Stepper {
    driver: Arc<dyn Driver>,
    tracker: Arc<PageTracker>,
    time: Arc<SteppedTime>,
    shutter: Shutter,
    last: TickResult,
    last_began: Instant,
    /// When the page last did more than turn a spinner.
    changed_at: f64,
    /// When a request last ended, as of the last tick. An image or a font arrives without a mutation.
    traffic_seen: Option<std::time::Instant>,
    slow_frames: HashMap<FrameId, Instant>,
}

/// The tab in use. `None` while calls into it would be held back.
fn reachable_tab(state: &State) -> Option<FrameId> {
    state.tab().ok().filter(|_| !state.is_leaving() && state.open_dialog().is_none()).map(|tab| tab.id.clone())
}

impl Stepper {
    pub fn new(driver: Arc<dyn Driver>, tracker: Arc<PageTracker>, time: Arc<SteppedTime>) -> Self {
        Self {
            driver,
            tracker,
            time,
            shutter: Shutter::default(),
            last: TickResult::default(),
            last_began: Instant::now(),
            changed_at: 0.0,
            traffic_seen: None,
            slow_frames: HashMap::new(),
        }
    }

    /// Runs until it is dropped.
    pub async fn run(mut self) {
        let (time, tracker) = (self.time.clone(), self.tracker.clone());
        loop {
            self.wait_for_turn().await;
            let _ticking = time.ticking.lock().await;
            let state = time.state();
            if state.step_began.is_none() && !state.is_wanted() {
                continue;
            }
            let seconds = self.tick_length(&state);
            self.last_began = Instant::now();
            time.update(|state| (state.now, state.has_input) = (state.now + seconds, false));
            if state.has_input {
                (self.shutter.is_owed, self.shutter.equal_in_a_row, self.changed_at) = (true, 0, state.now);
            }
            self.last = TickResult { waiting: true, ..TickResult::default() };
            let Some(tab) = tracker.read(reachable_tab) else { continue };
            let follow_real_time = async {
                sleep(STUCK_AFTER).await;
                loop {
                    sleep(UNASKED_GAP).await;
                    time.update(|state| state.now += UNASKED_GAP.as_secs_f64());
                }
            };
            // A screenshot that is under way when its document goes may never come.
            tokio::select! {
                _ = timeout(TICK_TIMEOUT, self.tick(&tab, seconds, state.filming)) => {}
                () = tracker.until(|state| (reachable_tab(state).as_ref() != Some(&tab)).then_some(())) => {}
                () = follow_real_time => {}
            }
            let is_animating = self.is_animating();
            time.update(|state| state.is_animating = is_animating);
        }
    }

    fn is_animating(&self) -> bool {
        self.time.state().now - self.changed_at <= MAX_ANIMATION_GAP
            && self.last.next_ms.is_some_and(|ms| ms / 1000.0 <= MAX_ANIMATION_GAP)
            && self.shutter.equal_in_a_row < MAX_EQUAL_SCREENSHOTS
    }

    fn may_skip(&self, state: &TimeState) -> bool {
        state.skip_until > state.now && !self.last.waiting && !self.tracker.read(State::has_open_requests)
    }

    async fn wait_for_turn(&mut self) {
        let mut changes = self.time.watch();
        loop {
            let state = *changes.borrow_and_update();
            let earliest = match (state.is_wanted(), state.step_began) {
                (true, _) if self.may_skip(&state) => return,
                (true, _) => Some(self.last_began + Duration::from_secs_f64(state.tick)),
                (false, Some((began, _))) => {
                    let gap = if state.is_typing { UNASKED_GAP_WHILE_TYPING } else { UNASKED_GAP };
                    Some(self.last_began.max(began) + gap.max(Duration::from_secs_f64(state.tick)))
                }
                (false, None) => None,
            };
            tokio::select! {
                () = sleep_until(earliest.unwrap_or(self.last_began)), if earliest.is_some() => return,
                _ = changes.changed() => {}
            }
        }
    }

    fn tick_length(&self, state: &TimeState) -> f64 {
        let is_long_wait = state.now - self.changed_at > MAX_SMOOTH_WAIT && state.watched_until <= state.now;
        let moves = match self.last.motion {
            Motion::Changes => true,
            Motion::Endless => !is_long_wait,
            Motion::None => self.shutter.moves_unannounced && !is_long_wait,
        };
        if moves || state.has_input || state.is_typing {
            return state.tick;
        }
        let since = state.step_began.map_or(Instant::now(), |(began, _)| began.max(self.last_began));
        let real_ticks = (since.elapsed().as_secs_f64() / state.tick).round();
        let ticks_in = |seconds: f64| (seconds / state.tick - 1e-6).ceil();
        let skipped_ticks = if self.may_skip(state) { ticks_in(state.skip_until - state.now) } else { 0.0 };
        let idle_ticks = self.last.next_ms.map_or(f64::INFINITY, |ms| ticks_in(ms / 1000.0));
        // A jump is never long, so that motion of which the page gives no sign is found.
        let unchecked_ticks = ticks_in(self.shutter.check_gap.clamp(FIRST_CHECK_GAP, MAX_CHECK_GAP[2]));
        real_ticks.max(skipped_ticks).min(idle_ticks).min(unchecked_ticks).max(1.0) * state.tick
    }

    async fn tick(&mut self, tab: &str, seconds: f64, filming: bool) -> Result<()> {
        let frames = self.driver.frames(tab).await?;
        let mut result = self.tick_frames(&frames, seconds).await;
        let (now, traffic) = (self.time.state().now, Some(self.tracker.read(State::last_traffic)));
        self.shutter.is_owed |= std::mem::replace(&mut self.traffic_seen, traffic) != traffic;
        if result.motion == Motion::Changes {
            self.changed_at = now;
        }
        self.last = result;
        if !filming || !self.shutter.is_due(now, result) {
            return Ok(());
        }
        let was_announced = self.shutter.is_owed || result.motion != Motion::None;
        self.shutter.is_owed = true;
        let png = self.driver.screenshot(tab, false).await?;
        if self.shutter.took(now, &png, was_announced) {
            self.tracker.frame(now, png);
        } else if self.shutter.equal_in_a_row >= MAX_EQUAL_SCREENSHOTS && result.motion == Motion::Endless {
            // An animation that cannot be seen is no reason to go a frame at a time.
            result.motion = Motion::None;
            self.last = result;
        }
        Ok(())
    }

    /// A main frame that fails to answer, as when its document has just gone, counts as changed.
    async fn tick_frames(&mut self, frames: &[Frame], seconds: f64) -> TickResult {
        self.slow_frames.retain(|_, since| since.elapsed() < INNER_FRAME_BACKOFF);
        let (driver, invocation) = (&self.driver, &api::tick(seconds * 1000.0).invocation);
        let calls = frames.iter().filter(|frame| !self.slow_frames.contains_key(&frame.id)).map(|frame| async move {
            let limit = if frame.parent.is_some() { INNER_FRAME_TIMEOUT } else { TICK_TIMEOUT };
            (frame, timeout(limit, driver.call(&frame.id, invocation)).await)
        });
        let mut all = TickResult::default();
        for (frame, answer) in join_all(calls).await {
            match answer.map(|reply| reply.ok().and_then(|reply| serde_json::from_value::<Reply>(reply).ok())) {
                Ok(Some(Reply { value })) => all = all.and(value),
                Ok(None) => self.shutter.is_owed |= frame.parent.is_none(),
                Err(_) => drop(self.slow_frames.insert(frame.id.clone(), Instant::now())),
            }
        }
        all
    }
}
