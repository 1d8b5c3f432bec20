//! Films a browser that has no screencast, by taking one screenshot after another.

use std::{sync::Arc, time::Duration};

use clickcast_model::Result;
use tokio::{sync::watch::Sender, time::Instant};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    driver::FrameId,
    tracker::{PageTracker, RESTING_FRAME_GAP, State},
};

/// No screen is drawn more often.
const SHORTEST_GAP: Duration = Duration::from_micros(16_667);
const AFTER_FAILURE: Duration = Duration::from_millis(40);
/// A tab that is between documents may never answer.
const TIMEOUT: Duration = Duration::from_secs(3);

/// Filming ends when this is dropped.
pub struct ScreenshotPoller {
    /// How many breaks are under way.
    breaks: Sender<usize>,
    _polling: Option<AbortOnDropHandle<()>>,
}

pub struct Break<'a>(&'a ScreenshotPoller);

impl ScreenshotPoller {
    pub fn off() -> Self {
        Self { breaks: Sender::new(0), _polling: None }
    }

    /// `shoot` gives a PNG of a tab's viewport. It should hold its driver weakly, since the driver holds the film.
    pub fn start<Shot>(tracker: Arc<PageTracker>, shoot: impl Fn(FrameId) -> Shot + Send + Sync + 'static) -> Self
    where
        Shot: Future<Output = Result<Vec<u8>>> + Send,
    {
        let breaks = Sender::new(0);
        let mut breaking = breaks.subscribe();
        let polling = tokio::spawn(async move {
            let mut previous = Vec::new();
            loop {
                let tab = tracker.until(filmable).await;
                if breaking.wait_for(|count| *count == 0).await.is_err() {
                    return;
                }
                let (began, time) = (Instant::now(), tracker.clock.now());
                let Ok(Ok(png)) = tokio::time::timeout(TIMEOUT, shoot(tab.clone())).await else {
                    tokio::time::sleep(AFTER_FAILURE).await;
                    continue;
                };
                let overtaken = breaking.has_changed().unwrap_or(true) || tracker.read(filmable) != Some(tab);
                if !overtaken && png != previous {
                    previous.clone_from(&png);
                    tracker.frame(time, png);
                }
                if tracker.read(State::is_resting) {
                    tokio::time::timeout(RESTING_FRAME_GAP, tracker.until(|state| (!state.is_resting()).then_some(())))
                        .await
                        .ok();
                } else {
                    tokio::time::sleep_until(began + SHORTEST_GAP).await;
                    tracker.pictured_after(began.elapsed().as_secs_f64());
                }
            }
        });
        Self { breaks, _polling: Some(AbortOnDropHandle::new(polling)) }
    }

    /// Films nothing until the result is dropped.
    pub fn pause(&self) -> Break<'_> {
        self.breaks.send_modify(|count| *count += 1);
        Break(self)
    }
}

impl Drop for Break<'_> {
    fn drop(&mut self) {
        self.0.breaks.send_modify(|count| *count -= 1);
    }
}

fn filmable(state: &State) -> Option<FrameId> {
    state.tab().ok().filter(|_| state.open_dialog().is_none()).map(|tab| tab.id.clone())
}
