//! Waits and deadlines on the page's clock, which may be stepped.

use std::time::Duration;

use clickcast_model::Result;
use futures_util::FutureExt;
use tokio::time::Instant;

use super::ActionContext;
use crate::{progress::cancelled, stepped_time::Purpose};

const POLL: Duration = Duration::from_millis(25);
/// A timeout is on the page's clock, but ends after this many times its length of real time.
const MAX_SLOWDOWN: u32 = 5;
/// The most seconds that a step goes on for, while an animation by script that it began runs.
const MAX_ANIMATION: f64 = 2.5;

impl ActionContext<'_> {
    /// Seconds on the page's clock.
    pub fn now(self) -> f64 {
        self.page.tracker.clock.now()
    }

    pub fn deadline(self) -> Instant {
        let lag = self.page.tracker.clock.stepped().map_or(Duration::ZERO, |time| time.lag());
        self.progress.deadline + lag.min(self.progress.timeout * (MAX_SLOWDOWN - 1))
    }

    pub fn expired(self) -> bool {
        Instant::now() >= self.deadline()
    }

    /// Lets the page's time pass, past the deadline if need be.
    pub async fn sleep(self, duration: Duration) -> Result<()> {
        self.sleep_for(duration, Purpose::Watching).await
    }

    /// The pause between two looks at the page.
    pub async fn pause(self) -> Result<()> {
        let state = self.page.tracker.clock.stepped().map(|time| time.state());
        let waited = state.and_then(|state| Some(state.now - state.step_began?.1));
        // A page that has sent a request may be polling a server, which has to be given its real time.
        let is_on_its_own = waited.is_some_and(|waited| waited < self.progress.timeout.as_secs_f64())
            && self.page.tracker.read(|state| state.reactions == 0);
        self.sleep_for(POLL, if is_on_its_own { Purpose::Page } else { Purpose::Server }).await
    }

    /// Tells a stepped clock that typing has begun or ended. The end of the step ends it too.
    pub fn note_typing(self, is_typing: bool) {
        if let Some(time) = self.page.tracker.clock.stepped() {
            time.update(|state| state.is_typing = is_typing);
        }
    }

    /// Whether a script is animating the page. That is known only on a stepped clock.
    pub async fn is_animating(self) -> bool {
        let Some(time) = self.page.tracker.clock.stepped() else { return false };
        self.bounded(time.between_ticks().map(Ok)).await.is_ok() && time.state().is_animating
    }

    /// Lets a chart grow or a number count up, so that the reel does not hold it half way. Settling cannot tell such
    /// an animation from an endless one, and does not wait for it.
    pub async fn wait_for_animation(self) -> Result<()> {
        let until = self.now() + MAX_ANIMATION;
        while self.now() < until && self.is_animating().await {
            self.sleep(Duration::from_millis(1)).await?;
        }
        Ok(())
    }

    async fn sleep_for(self, duration: Duration, purpose: Purpose) -> Result<()> {
        let Some(time) = self.page.tracker.clock.stepped() else { return self.progress.sleep(duration).await };
        let passed = time.reached(time.ask_for(duration, purpose));
        self.progress.cancel.run_until_cancelled(passed).await.ok_or_else(cancelled)
    }
}
