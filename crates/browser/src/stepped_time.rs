//! The time of a stepped clock, and who is waiting for it to pass. `page::stepper` advances it.

use std::time::Duration;

use tokio::{
    sync::{Mutex, watch},
    time::Instant,
};

/// The page gets at least this many ticks a second, however few frames the reel has.
const MIN_TICK_RATE: f64 = 12.0;
const MAX_TICK_RATE: f64 = 240.0;
/// Times within this many seconds of each other are the same tick.
const ROUNDING: f64 = 1e-6;

#[derive(Debug)]
pub struct SteppedTime {
    pub fps: u32,
    state: watch::Sender<TimeState>,
    /// Held during a tick and its screenshot.
    pub ticking: Mutex<()>,
}

/// Times are in seconds on the stepped clock.
#[derive(Debug, Clone, Copy, Default)]
pub struct TimeState {
    pub now: f64,
    /// The length of a tick.
    pub tick: f64,
    /// Someone is waiting for this time.
    wanted_until: f64,
    /// Up to this time, the clock may run faster than real time.
    pub skip_until: f64,
    /// Up to this time a viewer is meant to watch, so even a spinner gets every frame.
    pub watched_until: f64,
    /// When the step under way began, on both clocks. Between steps, time passes only on request.
    pub step_began: Option<(Instant, f64)>,
    pub filming: bool,
    /// Input has been sent since the last tick.
    pub has_input: bool,
    /// Text is being typed, and the real time that the machine takes over each key is not the page's.
    pub is_typing: bool,
    /// A script is moving something, and will again in a moment.
    pub is_animating: bool,
}

/// Why someone waits for the page's time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The wait is part of what the reel shows.
    Watching,
    /// For something that the page does by itself, such as a timer.
    Page,
    /// For something that may depend on a server, and so on real time.
    Server,
}

impl TimeState {
    pub fn is_wanted(&self) -> bool {
        self.wanted_until > self.now + ROUNDING
    }
}

/// The length of a tick, such that each frame of the reel falls on one.
fn tick_length(fps: f64) -> f64 {
    (fps * (MIN_TICK_RATE / fps).ceil()).min(MAX_TICK_RATE).recip()
}

impl SteppedTime {
    pub fn new(fps: u32) -> Self {
        let state = TimeState { tick: tick_length(fps.into()), ..TimeState::default() };
        Self { fps, state: watch::Sender::new(state), ticking: Mutex::default() }
    }

    pub fn state(&self) -> TimeState {
        *self.state.borrow()
    }

    pub fn watch(&self) -> watch::Receiver<TimeState> {
        self.state.subscribe()
    }

    pub fn update(&self, change: impl FnOnce(&mut TimeState)) {
        self.state.send_modify(change);
    }

    /// `speed` is how much faster the reel plays the step. `None` if it does not show it.
    pub fn begin_step(&self, speed: Option<f64>) {
        self.update(|state| {
            state.tick = speed.map_or(MIN_TICK_RATE.recip(), |speed| tick_length(f64::from(self.fps) / speed));
            (state.step_began, state.filming) = (Some((Instant::now(), state.now)), speed.is_some());
        });
    }

    pub fn end_step(&self) {
        self.update(|state| {
            *state = TimeState {
                now: state.now,
                tick: state.tick,
                is_animating: state.is_animating,
                ..TimeState::default()
            };
        });
    }

    /// How far this step's time has fallen behind real time.
    pub fn lag(&self) -> Duration {
        let TimeState { now, step_began: Some((real, stepped)), .. } = self.state() else { return Duration::ZERO };
        real.elapsed().saturating_sub(Duration::from_secs_f64(now - stepped))
    }

    /// Asks for time to pass, and gives the time at which it will have.
    pub fn ask_for(&self, duration: Duration, purpose: Purpose) -> f64 {
        let mut until = 0.0;
        self.update(|state| {
            until = state.now + duration.as_secs_f64();
            state.wanted_until = state.wanted_until.max(until);
            if purpose != Purpose::Server {
                state.skip_until = state.skip_until.max(until);
            }
            if purpose == Purpose::Watching {
                state.watched_until = state.watched_until.max(until);
            }
        });
        until
    }

    pub async fn reached(&self, time: f64) {
        // The sender is ours, so the channel cannot close.
        self.watch().wait_for(|state| state.now + ROUNDING >= time).await.ok();
    }

    /// Waits for the tick under way, so that its screenshot does not hold what the caller does next.
    pub async fn between_ticks(&self) {
        drop(self.ticking.lock().await);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_frame_falls_on_a_tick() {
        for fps in 1..=60 {
            let ticks = 1.0 / f64::from(fps) / tick_length(fps.into());
            assert!((ticks - ticks.round()).abs() < 1e-9 && tick_length(fps.into()) <= 1.0 / MIN_TICK_RATE, "{fps}");
        }
    }
}
