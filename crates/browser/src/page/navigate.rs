//! Opening a URL, moving through history, and answering dialogs.

use std::time::Duration;

use clickcast_model::{
    Error, ErrorCode, Result,
    action::{Answer, Dialog, Goto, LoadState, Wait},
};
use futures_util::FutureExt;
use url::Url;

use super::{ActionContext, Page, api};
use crate::{
    Progress,
    driver::Traversal,
    tracker::{LoadStage, State},
};

const FIRST_RETRY_PAUSE: Duration = Duration::from_millis(500);

/// Before a navigation, a tab that does not answer for this long is replaced.
const STUCK_AFTER: Duration = Duration::from_secs(2);

/// More documents than this during one action suggest a redirect loop.
const MAX_DOCUMENTS_PER_ACTION: u32 = 5;

const FIXES: &[(&str, &str)] = &[
    ("ERR_CONNECTION_REFUSED", "Nothing is listening there. Start the server, or check the port."),
    ("ERR_NAME_NOT_RESOLVED", "Check the spelling of the host, and the network."),
    ("ERR_CERT", "To accept this certificate, pass --insecure."),
    ("ERR_PROXY", "Check the proxy's URL."),
    ("ERR_UNSAFE_PORT", "Browsers refuse this port. Serve the page on another."),
];

pub(super) fn redirect_loop() -> Error {
    Error::new(ErrorCode::NavigationError, "the page keeps redirecting or reloading itself")
}

#[derive(Debug, Clone, PartialEq)]
pub struct OpenTab {
    pub number: u32,
    pub url: String,
    pub in_use: bool,
}

impl Page {
    pub fn tabs(&self) -> Vec<OpenTab> {
        self.tracker.read(|state| {
            let in_use = state.tab_in_use();
            let open = state.tabs().map(|tab| OpenTab {
                number: tab.number,
                url: tab.url.clone(),
                in_use: Some(&tab.id) == in_use.as_ref(),
            });
            let mut tabs: Vec<_> = open.collect();
            tabs.sort_by_key(|tab| tab.number);
            tabs
        })
    }

    pub(super) async fn is_responsive(&self, progress: &Progress) -> bool {
        let context = self.context(progress);
        let asking = async { context.call(&context.tab()?, api::zoom()).await };
        tokio::time::timeout(STUCK_AFTER, asking)
            .await
            .is_ok_and(|answer| answer.err().is_none_or(|error| error.code == ErrorCode::DocumentGone))
    }
}

impl ActionContext<'_> {
    pub async fn switch_tab(self, number: u32) -> Result<()> {
        if !self.page.tracker.update(|state| state.switch_to(number)) {
            let open: Vec<_> = self.page.tabs().iter().map(|tab| tab.number.to_string()).collect();
            return Err(Error::invalid(format!("there is no tab {number}; the open ones are {}", open.join(", "))));
        }
        self.progress.limit("the tab to come forward", self.page.driver.follow_tab().map(Ok)).await?;
        self.begin().await
    }

    /// Makes sure that there is a tab which can navigate.
    async fn ensure_usable_tab(self) -> Result<()> {
        let tracker = &self.page.tracker;
        if self.page.has_dialog() {
            self.answer_open(&Dialog { answer: Answer::Dismiss, text: None }).await?;
        }
        let untouched =
            tracker.read(|state| state.tab().is_ok_and(|tab| tab.navigations == 0 && tab.stage == LoadStage::Loaded));
        if untouched || tracker.read(State::is_leaving) || self.page.is_responsive(self.progress).await {
            return Ok(());
        }
        if self.progress.cancel.is_cancelled() || self.page.has_ended() {
            return self.pause().await.and(self.tab().map(drop));
        }
        self.progress.limit("a new tab", self.page.driver.replace_tab(tracker.read(State::tab_in_use).as_deref())).await
    }

    /// Adds a hint to an element's error if the page kept replacing its document.
    pub fn hint_at_redirects(self, error: Error) -> Error {
        let restless = self.page.tracker.read(|state| state.documents > MAX_DOCUMENTS_PER_ACTION);
        let is_symptom = matches!(error.code, ErrorCode::DocumentGone | ErrorCode::Timeout | ErrorCode::LocatorMissing);
        if restless && is_symptom { error.hint("The page keeps redirecting or reloading itself.") } else { error }
    }

    /// Fails if the tab has ended up on the browser's own error page.
    pub fn check_arrival(self) -> Result<()> {
        match self.page.tracker.read(|state| state.tab().cloned())? {
            tab if tab.unreachable => {
                Err(Error::new(ErrorCode::NavigationError, format!("cannot open {} again", tab.url)))
            }
            _ => Ok(()),
        }
    }

    pub async fn goto(self, goto: &Goto, wait: Option<&Wait>) -> Result<()> {
        let mut url = Url::parse(goto.url.trim()).map_err(|cause| {
            Error::new(ErrorCode::NavigationError, format!("cannot open {}: {cause}", goto.url))
                .hint("Give a whole URL, such as http://localhost:3000/.")
        })?;
        self.check_origin(&url)?;
        self.page.rules.opening(&url);
        self.prepare_access(&mut url).await?;
        // Only this state is reached before `load`.
        let stage =
            if wait == Some(&Wait::State(LoadState::DomContentLoaded)) { LoadStage::Parsed } else { LoadStage::Loaded };
        // The browser closes its own dialog only when the tab leaves the site.
        let blocked_tab = self.page.blocked_tab.lock().take();
        if blocked_tab.is_some() && blocked_tab == self.tab().ok() {
            self.open(&Url::parse("about:blank").map_err(Error::internal)?, LoadStage::Loaded).await?;
        }
        let mut failures = 0;
        loop {
            let progress = self.progress.renewed(self.progress.timeout);
            match (ActionContext { progress: &progress, ..self }).open(&url, stage).await {
                Err(error) if error.code == ErrorCode::Timeout && failures < goto.retries => {
                    self.progress.sleep(FIRST_RETRY_PAUSE * 2_u32.pow(failures.min(6))).await?;
                    failures += 1;
                }
                Err(error) if error.code == ErrorCode::DialogOpen => return Ok(()),
                other => break other?,
            }
        }
        let status = self.page.tracker.read(|state| state.tab().map(|tab| tab.status))?;
        let refused = |said: String| Error::new(ErrorCode::NavigationError, format!("{url} answered {said}"));
        match (status, goto.status) {
            (Some(status), Some(wanted)) if status != wanted => Err(refused(format!("{status}, not {wanted}"))),
            (Some(401), None) => Err(refused("401".into())
                .hint("For HTTP sign-in, put an `http_auth` step first. If 401 is expected, add `status: 401`.")),
            (Some(status @ 400..), None) => {
                Err(refused(status.to_string())
                    .hint(format!("If that is expected, add `status: {status}` to the step.")))
            }
            _ => Ok(()),
        }
    }

    async fn open(self, url: &Url, stage: LoadStage) -> Result<()> {
        self.ensure_usable_tab().await?;
        let (tab, tracker) = (self.tab()?, &self.page.tracker);
        if url.fragment().is_some() {
            // The document may stay, and then has to know that an action began.
            self.begin().await?;
        }
        tracker.begin_action();
        let before = tracker.update(|state| state.tab_mut(&tab).map(|tab| (tab.status = None, tab.navigations).1));
        let what = format!("{url} to load");
        let arrived = match self.within_deadline(&what, self.page.driver.navigate(&tab, url.as_str())).await {
            Err(error) if error.code == ErrorCode::Timeout => return Err(self.abandon_loading(&what).await),
            Err(error) if error.code == ErrorCode::NavigationError => Err(error),
            other => Ok(other?),
        };
        // A failure brings the browser's own error page, which would otherwise overtake the next navigation.
        let reached = |state: &State| {
            let tab = state.tab().ok()?;
            if state.keeps_redirecting(0) {
                return Some(Err(redirect_loop()));
            }
            (tab.stage == LoadStage::Loaded || (tab.stage >= stage && Some(tab.navigations) != before))
                .then_some(Ok(()))
        };
        let loaded = self.unless_stuck(&what, tracker.until(reached)).await;
        let fix = |cause: &str| match FIXES.iter().find(|(sign, _)| cause.contains(sign)) {
            Some((_, fix)) => Some(fix.to_string()),
            None => self.allowed_origins_hint().filter(|_| cause.contains("ERR_BLOCKED_BY_CLIENT")),
        };
        arrived.map_err(|cause| Error {
            hint: fix(&cause.message),
            message: format!("cannot open {url}: {}", cause.message),
            ..cause
        })?;
        loaded.map_err(|error| match tracker.read(State::loading).first() {
            Some(request) if error.code == ErrorCode::Timeout => {
                error.hint(format!("It is still waiting for {request}."))
            }
            _ => error,
        })
    }

    /// Stops waiting for a server, so that the page can be used again.
    pub async fn abandon_loading(self, what: &str) -> Error {
        if let Ok(tab) = self.tab() {
            tokio::time::timeout(Duration::from_secs(2), self.page.driver.stop_loading(&tab)).await.ok();
        }
        self.progress.timed_out(what)
    }

    pub async fn traverse(self, to: Traversal) -> Result<()> {
        let (tab, tracker) = (self.tab()?, &self.page.tracker);
        tracker.navigation_asked(&tab);
        if self.bounded(self.page.driver.traverse(&tab, to)).await? {
            return Ok(());
        }
        let direction = if to == Traversal::Back { "back" } else { "forward" };
        Err(Error::new(ErrorCode::NavigationError, format!("there is no page to go {direction} to")))
    }

    async fn answer_open(self, answer: &Dialog) -> Result<()> {
        let tracker = &self.page.tracker;
        let Some(open) = tracker.read(|state| state.open_dialog().cloned()) else { return Ok(()) };
        tracker.emit(open.event(Some(answer.answer)));
        // Forgotten first, because the answer may raise the next dialog at once.
        tracker.dialog_closed(&open.tab);
        let answer = tracker.complete_answer(&open, answer);
        self.progress.limit("the dialog to close", self.page.driver.answer_dialog(&open.tab, &answer)).await
    }

    /// Answers the dialog that is open, or else the next one to come.
    pub async fn answer(self, answer: &Dialog) -> Result<()> {
        let tracker = &self.page.tracker;
        if self.page.has_dialog() {
            return self.answer_open(answer).await;
        }
        let others = self.page.prepared_answers();
        tracker.update(|state| state.dialogs.prepared.insert(0, answer.clone()));
        let taken = tracker.until(|state| (state.dialogs.prepared.len() <= others).then_some(Ok(())));
        self.within_deadline("a dialog", taken).await.inspect_err(|_| self.page.drop_answers(1))
    }
}
