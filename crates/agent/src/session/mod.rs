//! The session that an agent drives one call at a time. Each part has its own file; this one coordinates them.

mod browser;
pub mod device;
mod execute;
mod http_auth;
mod inbox;
mod list_changes;
mod list_lines;
mod list_state;
mod list_view;
mod news;
pub mod operation;
mod pixel_diff;
mod pixels;
mod recordings;
mod saved_steps;
mod scenario_recorder;
mod state_file;
mod step_effects;
mod unlisted;
mod whatif;

use std::{sync::Arc, time::Duration};

use clickcast_browser::{Listing, Progress};
use clickcast_files::recordings::SavedRecording;
use clickcast_model::{
    ErrorCode, Result,
    settings::{Options, Settings},
};
use clickcast_session::session::Session;
use tokio_util::sync::CancellationToken;

use self::{
    browser::BrowserSlot, inbox::Inbox, list_state::ListState, recordings::Recordings,
    scenario_recorder::ScenarioRecorder,
};
pub use self::{
    browser::Grants,
    inbox::news_text,
    list_state::ListedControl,
    list_view::{Extent, MAX_PARTS},
    news::console_line,
};
use crate::access::Access;

/// An agent has just seen its target, so there is little point in waiting long for it.
pub const ACTION_TIMEOUT: Duration = Duration::from_secs(2);

const GIST_TIMEOUT: Duration = Duration::from_millis(200);

pub struct AgentSession {
    pub access: Arc<Access>,
    pub browser: BrowserSlot,
    pub list: ListState,
    pub inbox: Inbox,
    pub scenario: ScenarioRecorder,
    pub recordings: Recordings,
    pixels: pixels::PixelWatch,
}

impl AgentSession {
    pub fn new(flags: Options, settings: Settings, access: Arc<Access>, grants: Grants) -> Self {
        Self {
            access,
            browser: BrowserSlot::new(flags, settings, grants),
            list: ListState::default(),
            inbox: Inbox::default(),
            scenario: ScenarioRecorder::default(),
            recordings: Recordings::default(),
            pixels: Default::default(),
        }
    }

    /// The browser's session. The browser starts when it is first needed, and again after a crash.
    pub async fn ensure_browser(&mut self) -> Result<&Session> {
        if self.browser.session().is_some() && self.browser.running().is_none() {
            self.stop_browser().await;
            self.inbox.note("the browser had crashed and was restarted, without its tabs");
        }
        if self.browser.session().is_none() {
            self.browser.start(self.access.clone(), &mut self.inbox).await?;
            self.scenario.begin_browser();
        }
        self.browser.started()
    }

    async fn stop_browser(&mut self) {
        self.collect_events();
        self.inbox.end_browser(self.browser.session());
        if self.recordings.is_of_own_page() {
            self.inbox.note(match self.recordings.stop(&self.browser).await {
                Ok(saved) => format!("recording {} ended with its browser, and is kept", saved.id),
                Err(error) => error.message,
            });
        }
        self.recordings.replayed_to = None;
        self.list.forget_page();
        self.pixels = Default::default();
        self.browser.stop().await;
    }

    /// Gives the recording that was running, if any. The browser is closed even if that cannot be finished.
    pub async fn close(&mut self) -> Result<Option<SavedRecording>> {
        let signed_in = self.browser.save_sign_in().await;
        // A recording that was asked for is kept, however it ends.
        let saved = match self.recordings.active() {
            Some(_) => self.recordings.stop(&self.browser).await.map(Some),
            None => Ok(None),
        };
        self.stop_browser().await;
        self.browser.restore_defaults();
        self.scenario.clear_steps();
        self.inbox = Inbox::default();
        if let Err(error) = signed_in {
            self.inbox.note(error.message);
        }
        saved.map_err(|error| error.within("the browser is closed, but the recording was not finished"))
    }

    /// Goes on in a browser with other settings, and the same sign-in.
    pub async fn change_settings(&mut self, settings: Settings, cancel: &CancellationToken) -> Result<()> {
        if settings != self.browser.settings {
            let sign_in = self.browser.prepare_switch(&settings, &mut self.inbox, cancel).await?;
            self.stop_browser().await;
            self.browser.switch(settings, sign_in);
        }
        Ok(())
    }

    pub fn redact(&self, text: &str) -> String {
        self.browser.redact(text)
    }

    /// Moves the latest events of the page and of followed logs into the inbox.
    pub fn collect_events(&mut self) {
        self.recordings.catch_up_logs();
        if let Some(session) = self.browser.session() {
            self.inbox.add(&session.event_log.take_recent());
        }
    }

    /// Empties the inbox into redacted `!` lines.
    pub fn take_news(&mut self, listing: Option<&Listing>) -> String {
        news_text(&self.take_news_lines(listing))
    }

    /// The same lines, without their `!`.
    pub fn take_news_lines(&mut self, listing: Option<&Listing>) -> Vec<String> {
        self.collect_events();
        self.inbox.take_news(&self.browser, listing).iter().map(|line| self.redact(line)).collect()
    }

    /// The caveats and window notes that are due after any reply, as one text of `!` lines for each kind.
    pub fn take_footnotes(&mut self) -> impl Iterator<Item = String> + use<> {
        let kinds = [self.inbox.take_caveats(self.browser.session()), self.recordings.take_window_notes()];
        kinds.into_iter().filter(|lines| !lines.is_empty()).map(|lines| news_text(&lines))
    }

    async fn read_list(&mut self, extent: Extent<'_>, cancel: &CancellationToken) -> Result<Listing> {
        self.ensure_browser().await?.page.list(extent.request(), &Progress::new(ACTION_TIMEOUT, cancel)).await
    }

    /// The news and the list, as an agent reads them. It is an error only if neither can be had.
    pub async fn report(&mut self, extent: Extent<'_>, cancel: &CancellationToken) -> Result<String> {
        let mut listing = match self.read_list(extent, cancel).await {
            Err(error) if error.code == ErrorCode::DialogOpen => {
                self.collect_events();
                return if self.inbox.has_open_dialog() { Ok(self.take_news(None)) } else { Err(error) };
            }
            other => other?,
        };
        // A late failure's line has the gist of its answer too.
        self.browser.traffic.wait_for_answers(GIST_TIMEOUT).await;
        let tabs = self.browser.running().map(|session| session.page.tabs()).unwrap_or_default();
        let list = self.list.show(&mut listing, &tabs, extent, &|text| self.browser.redact(text));
        let list = self.add_unlisted(list, &listing, extent, cancel).await;
        Ok([self.take_news(Some(&listing)), list].join("\n").trim_start().to_owned())
    }
}
