//! Polls the browser for what has happened, since WebDriver has no events.

use std::{sync::Weak, time::Duration};

use super::{
    context::{Context, INIT_OBJECT, Turn, tab_of},
    exchange::PollRequest,
    relay::{Navigation, Relay},
    session::{Answer, Refused},
};
use crate::tracker::{LoadStage, State};

const LOADING_INTERVAL: Duration = Duration::from_millis(8);
const LOADED_INTERVAL: Duration = Duration::from_millis(50);
/// Added to those while an agent's session is idle.
const IDLE_INTERVAL: Duration = Duration::from_millis(600);
/// Inner frames are asked in one round of this many.
const FRAMES_EVERY: u32 = 8;
/// A page in an endless loop never answers, and must not keep the turn.
pub const TIMEOUT: Duration = Duration::from_secs(2);

pub async fn poll(context: Weak<Context>) {
    for round in 0_u32.. {
        let Some(context) = context.upgrade().filter(|context| context.tracker.read(|state| state.ended.is_none()))
        else {
            return;
        };
        let looking = async {
            context.catch_up_now().await?;
            match context.tracker.read(State::tab_in_use) {
                Some(tab) if round % FRAMES_EVERY == 0 => context.frame_tree(&tab).await.map(drop),
                _ => Ok(()),
            }
        };
        if tokio::time::timeout(TIMEOUT, looking).await.is_err() {
            context.assume_arrival();
        }
        let tracker = context.tracker.clone();
        drop(context);
        let is_loading =
            |state: &State| state.is_leaving() || state.tab().is_ok_and(|tab| tab.stage < LoadStage::Loaded);
        tokio::time::sleep(if tracker.read(is_loading) { LOADING_INTERVAL } else { LOADED_INTERVAL }).await;
        tracker.sleep_while_throttled(IDLE_INTERVAL).await;
    }
}

impl Context {
    /// A document that is stuck in its first script never says that it has come. True if one has been served.
    pub fn assume_arrival(&self) -> bool {
        let is_served = |relay: &Relay| matches!(relay.traffic().navigation(), Some(Navigation::Answered(_)));
        let tab = self.tracker.read(State::tab_in_use).filter(|_| self.relay.as_ref().is_some_and(is_served));
        tab.inspect(|tab| self.tracker.reached(tab, LoadStage::Parsing)).is_some()
    }

    /// True if the page has just asked for a file.
    pub async fn catch_up_now(&self) -> Answer<bool> {
        let mut turn = self.take_turn().await;
        let asked = match self.tracker.read(State::tab_in_use) {
            Some(tab) => turn.ask_tab(&tab).await,
            None => Ok(false),
        };
        turn.follow_windows().await?;
        turn.serve_picker().await?;
        asked
    }
}

impl Turn<'_> {
    async fn ask_tab(&mut self, tab: &str) -> Answer<bool> {
        let (polled, viewport) = (self.ask(tab, PollRequest::default()).await?, self.context.settings.screen.viewport);
        // A popup may take the size that its opener asked for after we have given it ours.
        if polled.size != viewport && self.context.state.lock().windows.len() > 1 {
            self.fit(tab, viewport).await.ok();
        }
        Ok(polled.fetching)
    }

    async fn follow_windows(&mut self) -> Answer<()> {
        let Context { session, state, tracker, relay, .. } = self.context;
        let open = match session.get("/window/handles").await {
            Err(Refused::Ended) => {
                tracker.browser_died(&Refused::Ended.into());
                return Err(Refused::Ended);
            }
            open => serde_json::from_value::<Vec<String>>(open?).unwrap_or_default(),
        };
        let known = state.lock().windows.clone();
        known.iter().filter(|window| !open.contains(window)).for_each(|window| self.forget_window(window));
        state.lock().windows.retain(|window| open.contains(window));
        for window in open.iter().filter(|window| !known.contains(window)) {
            // It may close itself at any moment.
            self.adopt(window, true).await.ok();
        }
        let has_no_document =
            relay.as_ref().is_some_and(|relay| relay.traffic().navigation() == Some(&Navigation::NoDocument));
        let empty = tracker.read(|state| state.tab_in_use().filter(|tab| state.is_empty_popup(tab)));
        if let Some(tab) = empty.filter(|_| has_no_document) {
            self.close_window(&tab).await?;
            self.forget_window(&tab);
        }
        Ok(())
    }

    pub fn forget_window(&self, window: &str) {
        let mut state = self.context.state.lock();
        state.frames.retain(|id, _| tab_of(id) != window);
        drop(state);
        if self.context.tracker.read(|state| state.tabs().any(|tab| tab.id == window)) {
            self.context.tracker.tab_closed(window);
        }
    }

    async fn serve_picker(&mut self) -> Answer<()> {
        let Some(frame) = self.context.state.lock().picker_asked.take() else { return Ok(()) };
        let Some(files) = self.context.tracker.update(|state| state.files_for_picker.take()) else { return Ok(()) };
        self.give_files(&frame, &format!("{INIT_OBJECT}.lendPicker()"), &files).await?;
        self.context.tracker.update(|state| state.picker_filled = true);
        Ok(())
    }
}
