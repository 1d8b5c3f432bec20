//! Captures frames from a browser that has no screencast, by taking one screenshot after another while the page changes.

use std::{sync::Arc, time::Duration};

use clickcast_model::Result;
use tokio::{sync::watch::Sender, time::Instant};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    frame::FrameId,
    tracker::{PageTracker, State},
};

/// The minimum time between screenshots, since no screen refreshes faster.
const MIN_GAP: Duration = Duration::from_micros(16_667);
/// Screenshots go on for this long after a sign of change.
const ALERT: Duration = Duration::from_millis(150);
/// The longest pause on a still page. Screenshots keep a core busy, and every command has to queue behind one.
const REST: Duration = Duration::from_millis(400);
const AFTER_FAILURE: Duration = Duration::from_millis(40);
/// A tab that is between documents may never answer.
const TIMEOUT: Duration = Duration::from_secs(3);

/// Takes screenshots until it is dropped.
pub struct ScreenshotPoller {
    /// How many pauses are under way.
    pauses: Sender<usize>,
    _polling: Option<AbortOnDropHandle<()>>,
}

pub struct Pause<'a>(&'a ScreenshotPoller);

impl ScreenshotPoller {
    pub fn off() -> Self {
        Self { pauses: Sender::new(0), _polling: None }
    }

    /// `shoot` gives a PNG of a tab's viewport. It should hold its driver weakly, since the driver holds the poller.
    pub fn start<Shot>(tracker: Arc<PageTracker>, shoot: impl Fn(FrameId) -> Shot + Send + Sync + 'static) -> Self
    where
        Shot: Future<Output = Result<Vec<u8>>> + Send,
    {
        let pauses = Sender::new(0);
        let mut pausing = pauses.subscribe();
        let polling = tokio::spawn(async move {
            let (mut previous, mut known, mut changed_at) = (Vec::new(), None, Instant::now());
            loop {
                let tab = tracker.until(capturable_tab).await;
                if pausing.wait_for(|count| *count == 0).await.is_err() {
                    return;
                }
                let (began, time) = (Instant::now(), tracker.clock.now());
                let Ok(Ok(png)) = tokio::time::timeout(TIMEOUT, shoot(tab.clone())).await else {
                    tokio::time::sleep(AFTER_FAILURE).await;
                    continue;
                };
                let overtaken = pausing.has_changed().unwrap_or(true) || tracker.read(capturable_tab) != Some(tab);
                let pause = tracker.pause_after_frame(if png == previous { 0 } else { png.len() });
                let signs = Some(tracker.read(signs_of_change));
                if overtaken || png != previous || signs != known {
                    (known, changed_at) = (signs, Instant::now());
                }
                if !overtaken && png != previous {
                    previous.clone_from(&png);
                    tracker.frame(time, png);
                }
                if let Some(pause) = pause {
                    tracker.sleep_while_throttled(pause).await;
                } else {
                    tokio::time::sleep_until(began + MIN_GAP).await;
                    tracker.count_frame(began.elapsed().as_secs_f64());
                    if began > changed_at + ALERT {
                        let may_change = |state: &State| {
                            (Some(signs_of_change(state)) != known || state.tab().is_ok_and(|tab| tab.has_media))
                                .then_some(())
                        };
                        tokio::time::timeout(REST, tracker.until(may_change)).await.ok();
                    }
                }
            }
        });
        Self { pauses, _polling: Some(AbortOnDropHandle::new(polling)) }
    }

    /// Pauses frame capture until the result is dropped.
    pub fn pause(&self) -> Pause<'_> {
        self.pauses.send_modify(|count| *count += 1);
        Pause(self)
    }
}

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        self.0.pauses.send_modify(|count| *count -= 1);
    }
}

fn capturable_tab(state: &State) -> Option<FrameId> {
    state.tab().ok().filter(|_| state.open_dialog().is_none()).map(|tab| tab.id.clone())
}

/// Differs whenever something has happened that may show.
fn signs_of_change(state: &State) -> (Option<FrameId>, u64, u64, u32) {
    (capturable_tab(state), state.repaints, state.reactions, state.inputs)
}
