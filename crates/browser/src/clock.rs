//! The one clock that frames and events share.

use std::{
    sync::Arc,
    time::{Instant, SystemTime, UNIX_EPOCH},
};

use crate::stepped_time::SteppedTime;

/// A browser's timestamps further than this from ours come from a machine whose clock is off.
const SKEW_LIMIT: f64 = 30.0;

#[derive(Debug, Clone)]
pub struct Clock {
    origin: Instant,
    pub started_at: SystemTime,
    stepped: Option<Arc<SteppedTime>>,
}

impl Clock {
    pub fn start() -> Self {
        Self { origin: Instant::now(), started_at: SystemTime::now(), stepped: None }
    }

    /// A clock that its page advances a frame at a time, for a reel of this frame rate.
    pub fn start_stepped(fps: u32) -> Self {
        Self { stepped: Some(Arc::new(SteppedTime::new(fps))), ..Self::start() }
    }

    pub(crate) fn stepped(&self) -> Option<&Arc<SteppedTime>> {
        self.stepped.as_ref()
    }

    /// A clock that read zero at an earlier time.
    pub fn since(started_at: SystemTime) -> Self {
        let age = started_at.elapsed().unwrap_or_default();
        Self { origin: Instant::now().checked_sub(age).unwrap_or_else(Instant::now), started_at, stepped: None }
    }

    /// Seconds since the start.
    pub fn now(&self) -> f64 {
        self.stepped().map_or_else(|| self.origin.elapsed().as_secs_f64(), |time| time.state().now)
    }

    /// `timestamp` is in seconds since 1970.
    pub(crate) fn is_before_start(&self, timestamp: f64) -> bool {
        timestamp < self.started_at.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
    }

    /// Places a browser's timestamp, in seconds since 1970, by its age, so that setting the system clock does no harm.
    pub(crate) fn at(&self, timestamp: f64) -> f64 {
        let age = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64() - timestamp;
        let age = if (0.0..SKEW_LIMIT).contains(&age) && self.stepped.is_none() { age } else { 0.0 };
        (self.now() - age).max(0.0)
    }
}
