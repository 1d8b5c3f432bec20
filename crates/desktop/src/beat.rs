//! The frame timer that sets the rate at which every back end captures.

use std::{
    thread,
    time::{Duration, Instant},
};

use crate::{Sink, Update};

pub struct FrameTimer {
    period: Duration,
    due: Instant,
}

impl FrameTimer {
    pub fn new(fps: u32) -> Self {
        Self { period: Duration::from_secs(1) / fps.max(1), due: Instant::now() }
    }

    /// Sleeps until the next frame is due, and reports missed frames as dropped.
    pub fn wait(&mut self, sink: &Sink) {
        self.due += self.period;
        thread::sleep(self.due.saturating_duration_since(Instant::now()));
        let missed = self.due.elapsed().div_duration_f64(self.period) as u32;
        if missed > 0 {
            self.due += self.period * missed;
            sink.send(Update::Dropped(missed.into()));
        }
    }
}
