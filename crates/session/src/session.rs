//! A page that is being recorded, and the one executor that every front end's steps go through.

use std::{
    path::{Path, PathBuf},
    pin::Pin,
    sync::Arc,
    time::Duration,
};

use clickcast_browser::{
    ActionOptions, ActionResult, Browser, Clock, FileRule, Location, LoggedDetails, NetworkOptions, Page, PageOptions,
    Progress, Still, StorageState, TempFolder,
};
use clickcast_files::{
    input,
    store::{real, store_folder},
};
use clickcast_media::{
    output::{StagedFile, write_file},
    store::{Bounds, Meta, Recorder},
};
use clickcast_model::{
    Error, ErrorCode, Result,
    action::{Action, Screenshot},
    check,
    redact::Redactor,
    settings::{PageClock, Screen, Settings},
    sidecar::{PageState, SkipReason, StepRecord, step_args},
    step::{Status, Step},
    timeline::{BlindSpot, CaptureInfo, CaptureMethod, Event, EventKind, ReelHints},
};
use tokio_util::sync::CancellationToken;

use crate::{captions, event_log::EventLog, har, secrets, stills::Stills, typed};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_STATE_MB: u64 = 64;
/// The timeout for the last screenshot, after Ctrl-C.
const LAST_SCREENSHOT_TIMEOUT: Duration = Duration::from_millis(1500);
/// Seconds from a page's settling to the frame that shows it.
const PAINT_LATENCY: f64 = 0.04;

pub struct Session {
    pub browser: Arc<Browser>,
    /// False if other sessions use the browser too.
    pub owns_browser: bool,
    pub page: Page,
    pub event_log: Arc<EventLog>,
    pub clock: Clock,
    pub settings: Settings,
    /// The scenario's name.
    pub(crate) name: Option<String>,
    /// `None` if steps end without a screenshot.
    pub stills: Option<Stills>,
    /// The temporary folder that holds the recording.
    _scratch: TempFolder,
}

pub struct SessionOptions {
    pub settings: Settings,
    pub name: Option<String>,
    pub redactor: Redactor,
    pub film: bool,
    /// Take a screenshot at the end of each step. Otherwise the last recorded frame is used.
    pub stills: bool,
    pub downloads: PathBuf,
    pub files: Option<FileRule>,
    /// Where to keep the recording. Without one it is temporary.
    pub folder: Option<PathBuf>,
    pub bounds: Bounds,
    pub external_tab: Option<String>,
    pub guarded: bool,
    /// Its replay beats the `har` setting.
    pub network: NetworkOptions,
    pub logged: Option<Arc<LoggedDetails>>,
    /// A browser that outlives the session. Without one, `start` launches its own.
    pub shared: Option<Arc<Browser>>,
}

impl SessionOptions {
    pub fn new(settings: Settings, redactor: Redactor) -> Self {
        Self {
            settings,
            name: None,
            redactor,
            film: true,
            stills: true,
            downloads: store_folder().join("downloads"),
            files: None,
            folder: None,
            bounds: Bounds::default(),
            external_tab: None,
            guarded: false,
            network: NetworkOptions::default(),
            logged: None,
            shared: None,
        }
    }
}

/// One execution of a step.
#[derive(Clone)]
pub struct Executed {
    /// Without its frames, and not yet redacted.
    pub record: StepRecord,
    pub error: Option<Error>,
    pub done: ActionResult,
    /// The settled page, as a PNG.
    pub picture: Option<Vec<u8>>,
    /// The same screenshot with videos and the like covered, for `diff`.
    pub steady: Option<Vec<u8>>,
    /// The events since the previous step.
    pub events: Vec<Event>,
    /// Its `zoom` selector matched nothing in view.
    pub is_zoom_missed: bool,
}

impl Executed {
    pub fn or_failure(mut self) -> Result<Self> {
        self.error.take().map_or(Ok(self), Err)
    }
}

pub fn read_state(path: &Path) -> Result<StorageState> {
    let text = input::read_text(path, MAX_STATE_MB)?.ok_or_else(|| input::missing(path))?;
    StorageState::parse(&text, path)
}

/// Only its owner can read the file.
pub fn write_state(path: &Path, state: &StorageState) -> Result<()> {
    let json = serde_json::to_vec_pretty(state).map_err(Error::internal)?;
    StagedFile::private(path)?.holding(&json)?.commit().map(drop)
}

impl Session {
    pub async fn start(options: SessionOptions) -> Result<Self> {
        let browser = match options.shared.clone() {
            Some(shared) => shared,
            None => Arc::new(Browser::start(&options.settings.launch, &options.settings.context).await?),
        };
        let state = options.settings.context.state.as_deref().map(read_state).transpose()?;
        Self::open(browser, options, state).await
    }

    pub async fn open(browser: Arc<Browser>, options: SessionOptions, state: Option<StorageState>) -> Result<Self> {
        let SessionOptions { mut settings, name, mut redactor, film, downloads, files, external_tab, guarded, .. } =
            options;
        let Screen { viewport, scale, .. } = settings.context.screen;
        secrets::learn_from_settings(&mut redactor, &settings.context, state.as_ref());
        let cards = settings.reel.title_card.iter_mut().chain(&mut settings.reel.summary_card);
        for words in cards.flat_map(|card| card.title.iter_mut().chain(&mut card.subtitle)) {
            *words = redactor.text(words);
        }
        let scratch = TempFolder::new()?;
        let clock = settings.context.stepped_fps.map_or_else(Clock::start, Clock::start_stepped);
        let meta = Meta { viewport, scale, started_at: clock.started_at, lossy: false, rate: None };
        let folder = options.folder.unwrap_or_else(|| scratch.path().join("recording"));
        let event_log = Arc::new(EventLog::new(Recorder::bounded(&folder, meta, options.bounds)?, redactor));
        let receiver = event_log.clone();
        let sink = Arc::new(move |output| receiver.receive(output));
        let context = settings.context.clone();
        let mut network = options.network;
        if network.replay.is_none() {
            network.replay = har::replay(&context)?;
        }
        let wanted = PageOptions {
            network,
            logged: options.logged,
            settings: context,
            state,
            clock: clock.clone(),
            sink,
            film,
            downloads,
            files,
            external_tab,
            guarded,
        };
        let page = browser.open_page(wanted).await?;
        page.cover_secrets(event_log.redactor.lock().secrets());
        let progress = Progress::new(DEFAULT_TIMEOUT, &CancellationToken::new());
        if let Err(error) = page.start_covering(&settings.context.mask, &progress).await {
            page.close().await;
            return Err(error);
        }
        let (owns_browser, stills) = (options.shared.is_none(), options.stills.then(Stills::default));
        Ok(Self { browser, owns_browser, page, event_log, clock, settings, name, stills, _scratch: scratch })
    }

    /// Logs the capture method and the frame rate so far.
    pub fn log_capture_info(&self) {
        let engine = self.settings.launch.engine;
        let (clock, method, rate) = match self.settings.context.stepped_fps {
            Some(fps) => (PageClock::Stepped, CaptureMethod::Screenshots, Some(fps.into())),
            None => {
                let rate = self.page.capture_rate().map(|rate| (rate * 10.0).round() / 10.0);
                (PageClock::Real, self.browser.capture_method(), rate)
            }
        };
        self.event_log.write(self.clock.now(), EventKind::CaptureInfo(CaptureInfo { engine, method, rate, clock }));
    }

    /// The warnings for a sidecar's steps. Those about layout shifts are left to the features that use shifts.
    pub fn run_warnings(&self) -> Vec<String> {
        [self.event_log.caveats(|spot| spot != Some(BlindSpot::LayoutShifts)), self.setup_warnings()].concat()
    }

    /// The warnings about the page itself, for commands that keep no timeline.
    pub fn page_warnings(&self) -> Vec<String> {
        [self.event_log.caveats(|spot| spot.is_none()), self.setup_warnings()].concat()
    }

    /// The masks, routes and HAR file that did not do what they were given for.
    fn setup_warnings(&self) -> Vec<String> {
        let warning = |selector| format!("`{selector}` in `mask` matched nothing, so it covered nothing");
        let network = self.page.network_warnings().into_iter().map(|warning| self.event_log.redact(&warning));
        self.page.unmatched_masks().iter().map(warning).chain(network).collect()
    }

    pub async fn save_state(&self, path: &Path, cancel: &CancellationToken) -> Result<()> {
        let state = self.page.storage_state(&Progress::new(DEFAULT_TIMEOUT, cancel)).await;
        state.and_then(|state| write_state(path, &state)).map_err(|error| error.within("the sign-in was not saved"))
    }

    pub async fn close(&self) {
        self.page.close().await;
        if self.owns_browser {
            self.browser.close().await;
        }
    }

    /// A step's caption before it runs, when its typed text may still be a secret.
    pub fn caption(&self, step: &Step) -> String {
        let redactor = self.event_log.redactor.lock();
        let label = step.label.clone().filter(|label| !typed::is_quoted_in(label, step));
        captions::exact(&Step { label, ..step.clone() }, &redactor)
    }

    /// Runs a step once and records it, whether or not it works. `index` is its place in the scenario.
    pub fn execute<'a>(
        &'a self,
        index: usize,
        step: &'a Step,
        action_options: ActionOptions,
        cancel: &'a CancellationToken,
    ) -> Pin<Box<dyn Future<Output = Result<Executed>> + Send + 'a>> {
        // Unboxed, every action would be compiled again in each crate that awaits a step.
        Box::pin(self.run_and_record(index, step, action_options, cancel))
    }

    async fn run_and_record(
        &self,
        index: usize,
        step: &Step,
        action_options: ActionOptions,
        cancel: &CancellationToken,
    ) -> Result<Executed> {
        {
            let mut redactor = self.event_log.redactor.lock();
            secrets::learn_from_step(&mut redactor, step);
            typed::withhold(&mut redactor, step);
            self.page.cover_secrets(redactor.secrets());
        }
        let position = self.event_log.begin_step();
        self.page.note_step(index);
        let at_once = || Progress::new(Duration::ZERO, cancel);
        let zoom_before = self.zoom_area(step, &at_once()).await;
        let began = self.clock.now();
        let outcome = self.perform(step, action_options, cancel).await;
        let duration_ms = ((self.clock.now() - began) * 1e6).round() / 1e3;
        let (done, mut error) =
            outcome.map_or_else(|error| (ActionResult::default(), Some(error)), |done| (done, None));

        let settled = self.clock.now();
        self.log_capture_info();
        let has_hints = action_options.for_reel || step.hidden;
        let hinting = async {
            let is_asked = has_hints && error.is_none();
            if is_asked { self.look_for_reel(step, zoom_before, &at_once()).await } else { ReelHints::default() }
        };
        let (seen, (picture, location)) = tokio::join!(hinting, self.look(position, error.as_ref(), cancel));
        if error.is_none() {
            error = picture.as_ref().err().filter(|error| error.code != ErrorCode::DialogOpen).cloned();
        }
        let mut picture = picture.ok().flatten();
        let steady = picture.as_mut().and_then(|still| still.steady.take());
        let end = self.clock.now() + if self.stills.is_some() { 0.0 } else { PAINT_LATENCY };
        let picture = picture.map(|Still { png, live, .. }| {
            // If a newer frame was recorded meanwhile, adding this older screenshot would show as a flicker.
            if self.event_log.latest_frame() < settled || self.settings.context.stepped_fps.is_some() {
                self.event_log.frame(end, live.unwrap_or_else(|| png.clone()));
            }
            png
        });
        let unanswered = self.page.unanswered();
        let redactor = {
            let mut redactor = self.event_log.redactor.lock();
            redactor.stop_typing(unanswered.into_iter().map(|(_, url)| url));
            typed::confirm(&mut redactor, step, &done.plain);
            typed::redactor_for(&redactor, step)
        };

        let (status, skip_reason) = verdict(step, &done, error.as_ref());
        let events = self.event_log.take_recent();
        let (action, caption) = (step.action.name().to_owned(), captions::exact(step, &redactor));
        let hold = if step.dwell > 0.0 { 0.0 } else { self.settings.reel.dwell };
        let error = error.map(|error| redactor.all(&error)).transpose()?;
        let code = error.as_ref().map(|error| error.code);
        let is_zoom_missed = step.zoom.is_some() && seen.zoom.is_none() && status == Status::Ok;
        if has_hints {
            let hints = redactor.all(&self.reel_hints(step, seen, done.control.clone(), location.as_ref()))?;
            self.event_log.write_for_reel(began, hints);
        }
        self.event_log.write(began, EventKind::Step { action: action.as_str().into(), caption, status, end, hold });

        let step = &typed::conceal(&redactor, step);
        let said =
            error.as_ref().map(ToString::to_string).or_else(|| skip_reason.map(|_| "the click changed nothing".into()));
        let record = StepRecord {
            index,
            args: step_args(step)?,
            status,
            duration_ms,
            frames: Vec::new(),
            label: step.label.clone(),
            cursor_xy: done.cursor.map(|at| [at.x as i32, at.y as i32]),
            page_state: location.map(|Location { url, title }| PageState::new(title, url, &events)),
            error: said.map(|said| format!("step {index} ({}): {said}", step.label.as_ref().unwrap_or(&action))),
            skip_reason,
            error_code: code.map(Into::into),
            action,
        };
        Ok(Executed { record, error, done, picture, steady, events, is_zoom_missed })
    }

    async fn perform(
        &self,
        step: &Step,
        action_options: ActionOptions,
        cancel: &CancellationToken,
    ) -> Result<ActionResult> {
        let timeout = step.timeout_ms.map_or(DEFAULT_TIMEOUT, |ms| Duration::from_millis(ms.into()));
        let progress = Progress::new(timeout, cancel);
        if self.settings.context.slowmo > 0 {
            progress.sleep(Duration::from_millis(self.settings.context.slowmo.into())).await?;
        }
        let done = self.page.perform(step, action_options, &progress.renewed(timeout)).await?;
        if let (Action::Screenshot(Screenshot { path: Some(path), .. }), Some(png)) = (&step.action, &done.screenshot) {
            real(Path::new(path)).as_deref().map(check::screenshot_path).transpose()?;
            write_file(Path::new(path), png)?;
        }
        Ok(done)
    }

    /// Takes the screenshot, and reads the URL and title, at the end of a step.
    async fn look(
        &self,
        position: usize,
        error: Option<&Error>,
        cancel: &CancellationToken,
    ) -> (Result<Option<Still>>, Option<Location>) {
        if let Some(error) = error.filter(|error| error.code == ErrorCode::PageUnresponsive) {
            return (Err(error.clone()), self.page.known_location());
        }
        // A failed step gets no new timeout: it has used its own, and may have left the page stuck.
        let progress =
            Progress::new(if error.is_some() { Duration::ZERO } else { DEFAULT_TIMEOUT }, &CancellationToken::new());
        let still = async {
            let Some(stills) = &self.stills else { return Ok(None) };
            stills.take(&self.page, position, &progress).await.map(Some)
        };
        let looking = async { tokio::join!(still, self.page.location(&progress)) };
        let parting = async {
            cancel.cancelled().await;
            tokio::time::sleep(LAST_SCREENSHOT_TIMEOUT).await;
        };
        tokio::select! {
            seen = looking => seen,
            () = parting => (Err(Error::cancelled()), self.page.known_location()),
        }
    }
}

fn verdict(step: &Step, done: &ActionResult, error: Option<&Error>) -> (Status, Option<SkipReason>) {
    match error.map(|error| error.code) {
        None if done.no_reaction => (Status::Skipped, Some(SkipReason::OptionalNoReaction)),
        None => (Status::Ok, None),
        // No step could run after these errors, so they end the run even in an optional step.
        Some(ErrorCode::Cancelled | ErrorCode::BrowserClosed) => (Status::Failed, None),
        Some(_) if !step.optional => (Status::Failed, None),
        Some(ErrorCode::LocatorMissing) => (Status::Skipped, Some(SkipReason::ElementVanished)),
        Some(_) => (Status::Skipped, Some(SkipReason::PreActionFailed)),
    }
}
