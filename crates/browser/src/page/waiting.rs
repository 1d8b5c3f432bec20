//! What `whatif` asks of a page that is waiting for an answer, or has had a bad one.

use std::time::{Duration, Instant};

use clickcast_model::{
    ErrorCode, Result,
    action::{Action, Button, Target},
    whatif::Activity,
};

use super::{Page, api};
use crate::Progress;

impl Page {
    /// Of all its frames together.
    pub async fn activity(&self, progress: &Progress) -> Result<Activity> {
        let context = self.context(progress);
        let mut whole = Activity::default();
        for (_, own) in context.call_each(&context.frames().await?, api::activity()).await? {
            whole.indicators.extend(own.indicators);
            whole.shapes.extend(own.shapes);
            whole.busy_texts.extend(own.busy_texts);
            whole.alerts.extend(own.alerts);
            whole.is_drawn |= own.is_drawn;
            whole.awaits_answer |= own.awaits_answer;
        }
        Ok(whole)
    }

    /// Fires the page's timers now: those that a failed request led to, and with `all` the latest step's others too.
    /// True if there was any, or if the page still has work under way.
    pub async fn skip_timers(&self, all: bool, progress: &Progress) -> Result<bool> {
        let context = self.context(progress);
        Ok(context.call_each(&context.frames().await?, api::skipTimers(all)).await?.iter().any(|(_, any)| *any))
    }

    /// Whether a request that began after `time` has had no answer yet.
    pub fn has_unanswered_since(&self, time: Instant) -> bool {
        self.tracker.read(|state| state.has_unanswered_since(time))
    }

    /// Makes a click or a key press again, as an impatient user would. False if the page does not let it be made.
    pub async fn press_again(&self, action: &Action, progress: &Progress) -> bool {
        let progress = progress.renewed(Duration::ZERO);
        let context = self.context(&progress);
        match action {
            Action::Click(click) => match context.click(&click.selector, Button::Left, 1).await {
                // The control may have another label by now.
                Err(error) if error.code == ErrorCode::LocatorMissing => {
                    let Some(at) = *self.pointer.lock() else { return false };
                    context.click(&Target::Point(at), Button::Left, 1).await.is_ok()
                }
                clicked => clicked.is_ok(),
            },
            Action::Press(press) => context.press(press).await.is_ok(),
            _ => false,
        }
    }
}
