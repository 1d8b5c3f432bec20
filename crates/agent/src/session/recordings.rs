//! The recordings of an agent's session: the rolling one, one that it asked to keep, and the logs that they follow.

use std::{
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use clickcast_browser::{Browser, Clock, Progress};
use clickcast_files::recordings::{self, RecordingLock, SavedRecording};
use clickcast_media::{
    footage::Footage,
    store::{Bounds, Meta, Recorder},
};
use clickcast_model::{
    Error, Result,
    request::LogOptions,
    settings::{ContextSettings, Screen},
    text::plain,
    timeline::{Event, EventKind},
};
use clickcast_session::{
    capture::{Capture, WindowOptions},
    event_log::EventLog,
    logs::{self, LogFollower, MAX_LOGS},
    session::{Session, SessionOptions},
};
use tokio_util::sync::CancellationToken;

use super::{ACTION_TIMEOUT, browser::BrowserSlot};

#[derive(Default)]
pub struct Recordings {
    active: Option<ActiveRecording>,
    /// The log files that are being followed, by path.
    logs: Vec<(String, LogFollower)>,
    /// Where the last replay ended.
    pub replayed_to: Option<f64>,
    /// Unreported notes of a window recording that has stopped.
    window_notes: Vec<String>,
}

/// A recording that will be kept, while it runs.
pub struct ActiveRecording {
    lock: RecordingLock,
    recorder: Recorder,
    pub began: Instant,
    pub limit: f64,
    subject: Subject,
}

enum Subject {
    OwnPage,
    /// A tab that another tool drives.
    Tab(Box<Session>),
    Window(Capture),
}

impl ActiveRecording {
    pub fn id(&self) -> &str {
        &self.lock.id
    }

    pub fn footage(&self) -> Result<Footage> {
        self.tick();
        Footage::of(self.recorder.snapshot()?)
    }

    pub fn window(&self) -> Option<&Capture> {
        if let Subject::Window(capture) = &self.subject { Some(capture) } else { None }
    }

    fn tick(&self) {
        let end = self.window().and_then(Capture::ended_at).unwrap_or(self.limit);
        let time = self.began.elapsed().as_secs_f64().min(end);
        self.recorder.push_event(&Event { time, step: None, kind: EventKind::Tick });
    }
}

impl Recordings {
    pub fn active(&self) -> Option<&ActiveRecording> {
        self.active.as_ref()
    }

    pub fn window(&self) -> Option<&Capture> {
        self.active()?.window()
    }

    pub(super) fn is_of_own_page(&self) -> bool {
        self.active().is_some_and(|active| matches!(active.subject, Subject::OwnPage))
    }

    pub(super) fn catch_up_logs(&self) {
        for (_, following) in &self.logs {
            following.catch_up();
        }
    }

    /// Follows the one file or folder of `options`, in place of any earlier follower of `path`.
    pub fn follow_log(&mut self, path: &str, options: &LogOptions, browser: &BrowserSlot) -> Result<()> {
        self.logs.retain(|(followed, following)| following.catch_up() && followed != path);
        if self.logs.len() >= MAX_LOGS {
            return Err(Error::invalid(format!("{MAX_LOGS} logs are being followed already, which is the limit")));
        }
        let (event_log, clock) = self.event_log(browser)?;
        self.logs.push((path.into(), logs::follow(options, event_log, clock)?));
        Ok(())
    }

    /// The event log and its clock: those of a window or another tool's tab while one is being recorded, and
    /// otherwise our own page's.
    pub fn event_log(&self, browser: &BrowserSlot) -> Result<(Arc<EventLog>, Clock)> {
        match (self.active().map(|active| &active.subject), browser.session()) {
            (Some(Subject::Window(capture)), _) => Ok((capture.event_log.clone(), capture.clock.clone())),
            (Some(Subject::Tab(session)), _) => Ok((session.event_log.clone(), session.clock.clone())),
            (_, Some(session)) => Ok((session.event_log.clone(), session.clock.clone())),
            (_, None) => Err(Error::invalid("nothing has been recorded yet").hint("navigate first, or name a source.")),
        }
    }

    /// The footage of what is being recorded, up to now.
    pub fn footage(&self, browser: &BrowserSlot) -> Result<Footage> {
        self.catch_up_logs();
        if let Some(active) = self.active().filter(|active| active.window().is_some()) {
            return active.footage();
        }
        if let Some(session) = browser.session() {
            session.log_capture_info();
        }
        let (event_log, clock) = self.event_log(browser)?;
        event_log.write(clock.now(), EventKind::Tick);
        let hint = "Nothing has been recorded since. Once that is put right, close and navigate to begin again.";
        Footage::of(event_log.recorder.snapshot().map_err(|error| error.hint(hint))?)
    }

    /// Gives the mark's time.
    pub async fn mark(&self, label: &str, browser: &BrowserSlot, cancel: &CancellationToken) -> Result<f64> {
        recordings::check_label(label)?;
        let (event_log, clock) = self.event_log(browser)?;
        // The screencast lags, and what the last action did belongs before the mark.
        if let Some(session) = browser.running().filter(|session| Arc::ptr_eq(&session.event_log, &event_log)) {
            let asked = clock.now();
            let screenshot = session.page.screenshot(false, &Progress::new(ACTION_TIMEOUT, cancel)).await;
            if let Some(png) = screenshot.ok().filter(|_| event_log.latest_frame() < asked) {
                event_log.frame(clock.now(), png);
            }
        }
        let time = clock.now();
        if let Some(end) = self.window().and_then(Capture::ended_at) {
            return Err(Error::invalid(format!("the window's recording ended at {end:.1} s"))
                .hint("Stop it, and then mark it with source and at."));
        }
        event_log.write(time, EventKind::Mark { label: label.into() });
        Ok(time)
    }

    pub fn check_idle(&self) -> Result<()> {
        let Some(active) = self.active() else { return Ok(()) };
        Err(Error::invalid(format!("{} is being recorded already", active.id())).hint("Stop it first."))
    }

    fn lock_new(&self, label: &str, browser: &BrowserSlot) -> Result<RecordingLock> {
        self.check_idle()?;
        RecordingLock::begin(&browser.redact(label))
    }

    fn activate(
        &mut self,
        lock: RecordingLock,
        limit: f64,
        started: Result<(Recorder, Subject)>,
    ) -> Result<&ActiveRecording> {
        let (recorder, subject) = match started {
            Ok(started) => started,
            Err(error) => {
                lock.abandon();
                return Err(error);
            }
        };
        let own_clock = match &subject {
            Subject::OwnPage => None,
            Subject::Tab(session) => Some(session.clock.clone()),
            Subject::Window(capture) => Some(capture.clock.clone()),
        };
        self.replayed_to = self.replayed_to.filter(|_| own_clock.is_none());
        let began = Instant::now() - Duration::from_secs_f64(own_clock.map_or(0.0, |clock| clock.now()));
        Ok(self.active.insert(ActiveRecording { lock, recorder, began, limit, subject }))
    }

    /// Gives the recording's id too.
    pub async fn start_window(
        &mut self,
        label: &str,
        options: &WindowOptions,
        browser: &BrowserSlot,
        cancel: &CancellationToken,
    ) -> Result<(&str, &Capture)> {
        let lock = self.lock_new(label, browser)?;
        let started = Capture::start(options, &lock.folder(), browser.redactor(), cancel).await;
        let limit = started.as_ref().map_or(0.0, |capture| capture.limit);
        let started = started.map(|capture| (capture.event_log.recorder.clone(), Subject::Window(capture)));
        let active = self.activate(lock, limit, started)?;
        Ok((active.id(), active.window().ok_or_else(|| Error::internal("the window was not kept"))?))
    }

    pub(super) fn take_window_notes(&mut self) -> Vec<String> {
        self.window_notes.extend(self.window().map(Capture::take_news).unwrap_or_default());
        self.window_notes.drain(..).map(|note| plain(&note)).collect()
    }

    /// Records the tab whose URL or title holds `tab`, or without it our own page, whose browser must have started.
    pub async fn start(
        &mut self,
        label: &str,
        tab: &str,
        limit: f64,
        browser: &BrowserSlot,
        cancel: &CancellationToken,
    ) -> Result<&ActiveRecording> {
        let lock = self.lock_new(label, browser)?;
        let bounds = Bounds { until: Some(limit), ..Bounds::default() };
        let started = if tab.is_empty() {
            Self::record_own_page(browser, &lock, bounds, cancel).await
        } else {
            Self::record_tab(browser, &lock, bounds, tab).await
        };
        self.activate(lock, limit, started)
    }

    async fn record_own_page(
        browser: &BrowserSlot,
        lock: &RecordingLock,
        bounds: Bounds,
        cancel: &CancellationToken,
    ) -> Result<(Recorder, Subject)> {
        let session = browser.started()?;
        // A still page sends no frames, so the first one is asked for.
        let first = session.page.screenshot(false, &Progress::new(ACTION_TIMEOUT, cancel)).await?;
        let Screen { viewport, scale, .. } = session.settings.context.screen;
        let meta = Meta { viewport, scale, started_at: SystemTime::now(), lossy: false, rate: None };
        let recorder = Recorder::bounded(&lock.folder(), meta, bounds)?;
        recorder.push_png(0.0, first);
        session.log_capture_info();
        session.event_log.copy_to(Some((recorder.clone(), session.clock.now())));
        session.page.throttle_capture_when_idle(false);
        Ok((recorder, Subject::OwnPage))
    }

    async fn record_tab(
        browser: &BrowserSlot,
        lock: &RecordingLock,
        bounds: Bounds,
        tab: &str,
    ) -> Result<(Recorder, Subject)> {
        if browser.settings.launch.cdp.is_none() {
            return Err(Error::invalid("another tool's tab can be recorded only in an attached browser")
                .hint("Start the server with --cdp."));
        }
        let attached = Arc::new(Browser::start(&browser.settings.launch, &Default::default()).await?);
        let found = attached.find_tab(tab).await?;
        let mut settings = browser.settings.clone();
        settings.context = ContextSettings { screen: found.screen, ..Default::default() };
        let options = SessionOptions {
            folder: Some(lock.folder()),
            bounds,
            external_tab: Some(found.id),
            ..SessionOptions::new(settings, browser.redactor())
        };
        let session = Session::open(attached, options, None).await?;
        Ok((session.event_log.recorder.clone(), Subject::Tab(Box::new(session))))
    }

    pub async fn stop(&mut self, browser: &BrowserSlot) -> Result<SavedRecording> {
        self.catch_up_logs();
        let mut active = self.active.take().ok_or_else(|| Error::invalid("no recording is running"))?;
        active.tick();
        match &mut active.subject {
            Subject::Window(capture) => {
                capture.stop();
                self.window_notes.extend(capture.take_news());
                if let (frames, dropped @ 1..) = capture.frames() {
                    self.window_notes.push(format!("{dropped} of {frames} frames were dropped"));
                }
                self.replayed_to = None;
            }
            Subject::Tab(session) => {
                session.close().await;
                self.replayed_to = None;
            }
            Subject::OwnPage => {
                if let Some(session) = browser.session() {
                    session.log_capture_info();
                    session.event_log.copy_to(None);
                    session.page.throttle_capture_when_idle(true);
                }
            }
        }
        let hint = format!("What reached the disk is kept as {}.", active.id());
        active.recorder.finish().and_then(|()| active.lock.complete()).map_err(|error| error.hint(hint))
    }

    /// Keeps what a window's recording holds now, or else the rolling one.
    pub fn keep_rolling(&self, label: &str, browser: &BrowserSlot) -> Result<SavedRecording> {
        let recorder = match (self.active().filter(|active| active.window().is_some()), browser.session()) {
            (Some(window), _) => {
                window.tick();
                &window.recorder
            }
            (None, Some(session)) => {
                session.event_log.write(session.clock.now(), EventKind::Tick);
                &session.event_log.recorder
            }
            (None, None) => return Err(Error::invalid("nothing has been recorded yet")),
        };
        let lock = RecordingLock::begin(&browser.redact(label))?;
        match recorder.snapshot().and_then(|recording| recording.copy_to(&lock.folder())) {
            Ok(()) => lock.complete(),
            Err(error) => {
                lock.abandon();
                Err(error)
            }
        }
    }
}
