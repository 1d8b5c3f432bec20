//! A browser that an agent drives one call at a time. It starts when it is first needed, and again if it dies.

mod caveats;
mod controls;
pub mod device;
mod keeping;
pub mod list;
mod news;
pub mod operation;
mod quote;
mod script;
mod sign_in;

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use clickcast_browser::{ActionOptions, Browser, Choice, ListRequest, Listing, Progress, StorageState};
use clickcast_files::{config, recordings::SavedRecording, store::record_written};
use clickcast_media::{
    output::Retention,
    store::{Bounds, Rolling},
};
use clickcast_model::{
    Error, ErrorCode, Result,
    action::{Action, Goto, LoadState, OneOrMany, Screenshot, Target, Wait},
    check,
    redact::Redactor,
    settings::{Options, Settings, Source, flag_layer},
    sidecar::StepRecord,
    step::Step,
    timeline::{Event, EventClass, EventKind},
};
use clickcast_session::session::{Executed, Session, SessionOptions};
use tokio_util::sync::CancellationToken;

use self::{list::View, sign_in::StateFile};
use crate::access::{Access, OutputFile};

pub use self::{controls::ListedControl, news::console_line, script::Saved};
/// An agent has just seen its target, so there is little point in waiting long for it.
pub const ACTION_TIMEOUT: Duration = Duration::from_secs(2);
const ROLLING: Rolling = Rolling { seconds: 600.0, bytes: 256 << 20 };
const LOG_LIMIT: usize = 300;
const NEWS_LIMIT: usize = 2000;
/// Steps past this many are not kept for saving.
const STEP_LIMIT: usize = 10_000;

pub struct AgentSession {
    /// What the server was started with, and goes back to on `close`.
    defaults: Settings,
    flags: Options,
    pub settings: Settings,
    /// What to go back to if the next browser cannot have `settings`.
    earlier_settings: Option<Settings>,
    pub access: Arc<Access>,
    session: Option<Session>,
    pub kept: Option<keeping::ActiveRecording>,
    /// The logs that are being followed, by path.
    pub logs: Vec<(String, clickcast_session::logs::Following)>,
    /// Where the last replay ended.
    pub replayed_to: Option<f64>,
    /// Outlives each browser, as the secrets that it knows do.
    redactor: Redactor,
    /// The origin that gets the user's headers. The first URL that is opened fixes it for all later browsers.
    header_origin: Option<url::Origin>,
    state_file: StateFile,
    /// The sign-in for the next browser.
    carried: Option<StorageState>,
    /// The list as the agent last saw it.
    shown: Option<Listing>,
    /// Those of the last list of any extent.
    controls: Vec<clickcast_browser::Control>,
    /// The options of each select as the agent last saw them, and the document that they are in.
    selects: HashMap<u32, Vec<Choice>>,
    selects_of: String,
    /// What the agent has yet to be told.
    news: Vec<Event>,
    notes: Vec<String>,
    /// How many of this browser's caveats the agent has been told.
    caveats_told: usize,
    window_news: Vec<String>,
    pub console: VecDeque<Event>,
    pub requests: VecDeque<Event>,
    /// The steps that worked, with selectors in place of numbers.
    script: Vec<Step>,
    /// Every step of the current browser.
    pub records: Vec<StepRecord>,
}

/// How much of the list a reply has.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Extent<'a> {
    /// Only what changed, if most of it did not.
    Changes,
    Viewport,
    Page,
    Mentions(&'a str),
}

impl AgentSession {
    pub fn new(flags: Options, settings: Settings, access: Arc<Access>) -> Self {
        let state_file = StateFile::new(settings.context.state.clone(), settings.launch.cdp.is_none());
        Self {
            defaults: settings.clone(),
            flags,
            settings,
            earlier_settings: None,
            access,
            session: None,
            kept: None,
            logs: Vec::new(),
            replayed_to: None,
            redactor: Redactor::default(),
            header_origin: None,
            state_file,
            carried: None,
            shown: None,
            controls: Vec::new(),
            selects: HashMap::new(),
            selects_of: String::new(),
            news: Vec::new(),
            notes: Vec::new(),
            caveats_told: 0,
            window_news: Vec::new(),
            console: VecDeque::new(),
            requests: VecDeque::new(),
            script: Vec::new(),
            records: Vec::new(),
        }
    }

    /// The server's own flags step down one rank, to make room for what a tool was asked.
    pub fn settings_with(&self, asked: &Options) -> Result<Settings> {
        config::resolve(&config::layers(asked, &mut Vec::new())?.with(Source::Scenario, flag_layer(&self.flags)?))
    }

    pub fn running(&self) -> Option<&Session> {
        self.session.as_ref().filter(|session| !session.page.has_ended())
    }

    pub async fn session(&mut self) -> Result<&Session> {
        if self.session.is_some() && self.running().is_none() {
            self.stop().await;
            self.note("the browser had crashed and was restarted, without its tabs");
        }
        if self.session.is_none() {
            let started = self.start().await;
            if let Some(earlier) = self.earlier_settings.take().filter(|_| started.is_err()) {
                self.settings = earlier;
                self.note("the next browser has the earlier settings and sign-in, without the tabs");
            }
            (self.session, self.carried, self.caveats_told) = (Some(started?), None, 0);
            self.records.clear();
        }
        self.session.as_ref().ok_or_else(|| Error::internal("the session did not start"))
    }

    async fn start(&mut self) -> Result<Session> {
        let state = self.carried.clone().or_else(|| self.state_file.read(&mut self.notes));
        let access = self.access.clone();
        let options = SessionOptions {
            stills: false,
            files: Some(Arc::new(move |path| access.check(path).is_ok())),
            bounds: Bounds { until: None, rolling: Some(ROLLING) },
            ..SessionOptions::new(self.settings.clone(), self.redactor.clone())
        };
        let browser = Arc::new(Browser::start(&self.settings.launch, &self.settings.context).await?);
        let session = Session::open(browser, options, state).await.inspect_err(|error| {
            if error.code != ErrorCode::Unsupported {
                self.state_file.spare();
            }
        })?;
        if let Some(origin) = self.header_origin.clone() {
            session.page.set_header_origin(origin);
        }
        session.page.hold_dialogs(true);
        session.page.film_slowly_when_idle(true);
        Ok(session)
    }

    async fn stop(&mut self) {
        self.absorb_recent();
        self.note_caveats();
        self.stop_keeping_own_page().await;
        (self.shown, self.controls, self.replayed_to) = Default::default();
        if let Some(session) = self.session.take() {
            self.redactor = session.event_log.redactor.lock().clone();
            self.header_origin = session.page.header_origin();
            session.close().await;
        }
    }

    /// Gives the recording that was running, if any. The browser is closed even if that cannot be finished.
    pub async fn close(&mut self) -> Result<Option<SavedRecording>> {
        let signed_in = self.save_sign_in().await;
        // A recording that was asked for is kept, however it ends.
        let kept = if self.kept.is_some() { self.stop_keeping().await.map(Some) } else { Ok(None) };
        self.stop().await;
        (self.settings, self.earlier_settings, self.carried) = (self.defaults.clone(), None, None);
        (self.news, self.notes, self.script, self.console, self.requests) = Default::default();
        self.notes.extend(signed_in.err().map(|error| error.message));
        kept.map_err(|error| error.within("the browser is closed, but the recording was not finished"))
    }

    /// Goes on in a browser with other settings, and the same sign-in.
    pub async fn change(&mut self, settings: Settings, cancel: &CancellationToken) -> Result<()> {
        if settings == self.settings {
            return Ok(());
        }
        let mut state = None;
        // An attached browser keeps its own sign-in.
        if let Some(session) = self.running().filter(|_| settings.launch.cdp.is_none()) {
            match session.page.storage_state(&Progress::new(ACTION_TIMEOUT, cancel)).await {
                Err(error) if error.code == ErrorCode::Unsupported => {
                    self.note(format!("the sign-in is not carried over: {}", error.message));
                }
                other => state = Some(other?),
            }
        }
        // The old browser goes only once it is known that the new one can start.
        if settings.launch != self.settings.launch {
            Browser::start(&settings.launch, &settings.context).await?.close().await;
        }
        self.stop().await;
        self.earlier_settings.get_or_insert(std::mem::replace(&mut self.settings, settings));
        self.carried = state.or(self.carried.take());
        Ok(())
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub fn redactor(&self) -> Redactor {
        self.session.as_ref().map_or_else(|| self.redactor.clone(), |session| session.event_log.redactor.lock().clone())
    }

    pub fn redact(&self, text: &str) -> String {
        self.session.as_ref().map_or_else(|| self.redactor.text(text), |session| session.event_log.redact(text))
    }

    pub fn catch_up_logs(&self) {
        for (_, following) in &self.logs {
            following.catch_up();
        }
    }

    pub fn absorb_recent(&mut self) {
        self.catch_up_logs();
        let events = self.session.as_ref().map(|session| session.event_log.take_recent());
        self.absorb(&events.unwrap_or_default());
    }

    fn absorb(&mut self, events: &[Event]) {
        for event in events {
            let log = match &event.kind {
                EventKind::Omitted {
                    what: EventClass::ConsoleErrors | EventClass::ConsoleMessages | EventClass::Exceptions,
                    ..
                } => &mut self.console,
                EventKind::Console { .. } | EventKind::Exception { .. } => &mut self.console,
                EventKind::Request(_) => &mut self.requests,
                EventKind::Download { path: Some(path), .. } => {
                    record_written(path.as_ref(), Retention::Prunable);
                    continue;
                }
                _ => continue,
            };
            log.push_back(event.clone());
            log.drain(..log.len().saturating_sub(LOG_LIMIT));
        }
        self.news.extend_from_slice(events);
        self.news.drain(..self.news.len().saturating_sub(NEWS_LIMIT));
    }

    /// Checks the files that an action names, and makes their paths absolute. Gives the file that it will write.
    fn resolve_files(&self, action: &mut Action) -> Result<Option<OutputFile>> {
        match action {
            Action::Goto(goto) => {
                let file = url::Url::parse(&goto.url).ok().filter(|url| url.scheme() == "file");
                file.map(|url| self.access.check(url.to_file_path().unwrap_or_else(|()| "/".into()))).transpose()?;
            }
            Action::Upload(upload) => {
                let resolve = |path: &String| Ok(self.access.check_upload(path.as_ref())?.display().to_string());
                upload.files = OneOrMany::Many(upload.files.as_slice().iter().map(resolve).collect::<Result<_>>()?);
            }
            Action::Screenshot(Screenshot { path: Some(path), .. }) => {
                let file = self.access.screenshot_output(path)?;
                *path = file.path().display().to_string();
                return Ok(Some(file));
            }
            _ => {}
        }
        Ok(None)
    }

    /// Runs a step that an agent asked for, within what the agent may touch. A step that fails is not an `Err`.
    pub async fn execute(
        &mut self,
        mut step: Step,
        action_options: ActionOptions,
        cancel: &CancellationToken,
    ) -> Result<Executed> {
        // A saved scenario keeps the paths as they were given.
        let given = step.action.clone();
        let output = self.resolve_files(&mut step.action)?;
        check::step(&step)?;
        if let (None, Some(Target::Listed(number))) = (&step.label, step.action.target()) {
            let control = self.shown.iter().flat_map(|shown| &shown.controls).find(|control| control.number == number);
            let name = control.map(|control| clickcast_model::text::cut(&self.redact(&control.name), 40));
            // A number means nothing in a reel or a replay. Braces would be taken for a variable in a saved scenario.
            step.label = name.filter(|name| !name.is_empty() && !name.contains("{{"));
        }
        let index = self.records.len();
        let session = self.session().await?;
        let mut lasting = Step { timeout_ms: None, action: given, ..step.clone() };
        for target in lasting.action.targets_mut().into_iter().filter(|target| matches!(target, Target::Listed(_))) {
            match session.page.selector_for(target, &Progress::new(ACTION_TIMEOUT, cancel)).await {
                Ok(selector) => *target = Target::Selector(selector),
                Err(error) if error.code == ErrorCode::PageUnresponsive => return Err(error),
                // The step itself will say what is wrong.
                Err(_) => {}
            }
        }
        let mut executed = session.execute(index, &step, action_options, cancel).await?;
        if let Some(file) = output.filter(|_| executed.done.screenshot.is_some()) {
            file.record();
        }
        let asked = step.action.fields()?;
        executed.record.args.extend(lasting.action.fields()?.into_iter().filter(|(key, field)| asked[key] != *field));
        self.absorb(&executed.events);
        if self.records.len() < STEP_LIMIT {
            self.records.push(executed.record.clone());
        }
        if executed.error.is_none() && self.script.len() < STEP_LIMIT {
            self.script.push(lasting);
        }
        Ok(executed)
    }

    /// Like `execute`, for callers to whom a failed step is a failure.
    pub async fn perform(&mut self, step: Step, cancel: &CancellationToken) -> Result<Executed> {
        self.execute(step, ActionOptions::default(), cancel).await?.or_failure()
    }

    /// The same, for an action on something that the agent has just seen, and that is answered with a list.
    pub async fn act(&mut self, action: Action, cancel: &CancellationToken) -> Result<Executed> {
        let step = Step { timeout_ms: Some(ACTION_TIMEOUT.as_millis() as u32), ..action.into() };
        let action_options = ActionOptions { list_only: true, absent_when_idle: true, ..ActionOptions::default() };
        self.execute(step, action_options, cancel).await?.or_failure()
    }

    pub async fn navigate(&mut self, url: &str, cancel: &CancellationToken) -> Result<()> {
        let goto = Action::Goto(Goto { url: with_scheme(url.trim()), retries: 0, status: None });
        let step = Step { wait: Some(Wait::State(LoadState::DomContentLoaded)), ..goto.into() };
        self.perform(step, cancel).await.map(drop).map_err(Error::without_step_hint)
    }

    async fn list(&mut self, extent: Extent<'_>, cancel: &CancellationToken) -> Result<Listing> {
        let find = if let Extent::Mentions(words) = extent { Some(words) } else { None };
        let full = extent == Extent::Page;
        let request = ListRequest { full, find, controls: list::CONTROL_LIMIT, characters: list::text_limit(full) };
        self.session().await?.page.list(request, &Progress::new(ACTION_TIMEOUT, cancel)).await
    }

    /// The news and the list, as an agent reads them. It is an error only if neither can be had.
    pub async fn report(&mut self, extent: Extent<'_>, cancel: &CancellationToken) -> Result<String> {
        let mut listing = match self.list(extent, cancel).await {
            Err(error) if error.code == ErrorCode::DialogOpen => {
                self.absorb_recent();
                let asked = self.news.iter().any(|event| matches!(event.kind, EventKind::Dialog { answer: None, .. }));
                return if asked { Ok(self.take_news(None)) } else { Err(error) };
            }
            other => other?,
        };
        let tabs = self.running().map(|session| session.page.tabs()).unwrap_or_default();
        let redact = |text: &str| self.redact(text);
        let view = View::new(&listing, &tabs, extent, &redact);
        let earlier =
            self.shown.as_ref().filter(|shown| extent == Extent::Changes && shown.document == listing.document);
        let changes = earlier.and_then(|shown| view.changes_since(&View::new(shown, &tabs, extent, &redact)));
        if changes.is_none() {
            // On a new screen, what lies below is no news.
            listing.off_screen.clear();
        }
        let text = [self.take_news(Some(&listing)), changes.unwrap_or_else(|| view.whole())]
            .join("\n")
            .trim_start()
            .to_owned();
        self.selects.retain(|number, _| listing.controls.iter().all(|control| control.number != *number));
        if self.selects_of != listing.document {
            (self.selects, self.selects_of) = (HashMap::new(), listing.document.clone());
        }
        let selects = listing.controls.iter().filter(|control| !control.options.is_empty());
        self.selects.extend(selects.map(|select| (select.number, select.options.clone())));
        self.controls.clone_from(&listing.controls);
        // Changes are told against the last viewport, which a search or the whole page does not replace.
        if matches!(extent, Extent::Changes | Extent::Viewport) {
            self.shown = Some(listing);
        }
        Ok(text)
    }

    pub fn take_news(&mut self, listing: Option<&Listing>) -> String {
        self.absorb_recent();
        self.note_caveats();
        let (events, notes) = (std::mem::take(&mut self.news), std::mem::take(&mut self.notes));
        self.redact(&news::summarize(&events, &notes, listing))
    }
}

/// People and agents leave the scheme out.
fn with_scheme(url: &str) -> String {
    let host = url.split(['/', '?', '#']).next().unwrap_or_default();
    let has_port = host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    match url::Url::parse(url) {
        Ok(_) if !has_port => url.to_owned(),
        _ if has_port || host == "localhost" => format!("http://{url}"),
        _ if host.contains('.') && !host.starts_with('.') => format!("https://{url}"),
        _ => url.to_owned(),
    }
}
