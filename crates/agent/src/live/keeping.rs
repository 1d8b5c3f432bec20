//! The recordings of a live session: the rolling one that it always has, and one that it was asked to keep.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use clickcast_browser::{Browser, Clock, Progress};
use clickcast_files::recordings::{self, RecordingLock, SavedRecording};
use clickcast_media::{
    footage::Footage,
    store::{Bounds, Meta, Recorder},
};
use clickcast_model::{Error, Result, text::plain, timeline::EventKind};
use clickcast_session::{
    capture::{Capture, WindowOptions},
    event_log::EventLog,
    session::{Session, SessionOptions},
};
use tokio_util::sync::CancellationToken;

use super::{ACTION_TIMEOUT, AgentSession};

pub struct ActiveRecording {
    entry: RecordingLock,
    recorder: Recorder,
    pub began: Instant,
    pub limit: f64,
    subject: Subject,
}

enum Subject {
    OwnPage,
    /// Someone else's.
    Tab(Box<Session>),
    Window(Capture),
}

impl ActiveRecording {
    pub fn id(&self) -> &str {
        &self.entry.id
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
        self.recorder.push_event(&clickcast_model::timeline::Event { time, step: None, kind: EventKind::Tick });
    }
}

impl AgentSession {
    pub fn window(&self) -> Option<&Capture> {
        self.kept.as_ref()?.window()
    }

    /// Where events go, and their clock: those of a window or someone else's tab while one is being recorded, and
    /// otherwise our own page's.
    pub fn event_log(&self) -> Result<(Arc<EventLog>, Clock)> {
        match (self.kept.as_ref().map(|kept| &kept.subject), &self.session) {
            (Some(Subject::Window(capture)), _) => Ok((capture.event_log.clone(), capture.clock)),
            (Some(Subject::Tab(session)), _) => Ok((session.event_log.clone(), session.clock)),
            (_, Some(session)) => Ok((session.event_log.clone(), session.clock)),
            (_, None) => Err(Error::invalid("nothing has been recorded yet").hint("navigate first, or name a source.")),
        }
    }

    /// What is going on now, up to this moment.
    pub fn footage(&self) -> Result<Footage> {
        self.catch_up_logs();
        if let Some(kept) = self.kept.as_ref().filter(|kept| kept.window().is_some()) {
            return kept.footage();
        }
        self.session.iter().for_each(Session::note_filming);
        let (event_log, clock) = self.event_log()?;
        event_log.write(clock.now(), EventKind::Tick);
        let hint = "Nothing has been recorded since. Once that is put right, close and navigate to begin again.";
        Footage::of(event_log.recorder.snapshot().map_err(|error| error.hint(hint))?)
    }

    /// Gives the mark's time.
    pub async fn mark(&self, label: &str, cancel: &CancellationToken) -> Result<f64> {
        recordings::check_label(label)?;
        let (event_log, clock) = self.event_log()?;
        // The film lags, and what the last action did belongs before the mark.
        if let Some(session) = self.running().filter(|session| Arc::ptr_eq(&session.event_log, &event_log)) {
            let asked = clock.now();
            let picture = session.page.screenshot(false, &Progress::new(ACTION_TIMEOUT, cancel)).await;
            if let Some(png) = picture.ok().filter(|_| event_log.latest_frame() < asked) {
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

    fn begin_keeping(&self, label: &str) -> Result<RecordingLock> {
        if let Some(kept) = &self.kept {
            return Err(Error::invalid(format!("{} is being recorded already", kept.id())).hint("Stop it first."));
        }
        RecordingLock::begin(&self.redact(label))
    }

    fn keep(
        &mut self,
        entry: RecordingLock,
        limit: f64,
        started: Result<(Recorder, Subject)>,
    ) -> Result<&ActiveRecording> {
        let (recorder, subject) = match started {
            Ok(started) => started,
            Err(error) => {
                entry.abandon();
                return Err(error);
            }
        };
        let own_clock = match &subject {
            Subject::OwnPage => None,
            Subject::Tab(session) => Some(session.clock),
            Subject::Window(capture) => Some(capture.clock),
        };
        self.replayed_to = self.replayed_to.filter(|_| own_clock.is_none());
        let began = Instant::now() - Duration::from_secs_f64(own_clock.map_or(0.0, |clock| clock.now()));
        Ok(self.kept.insert(ActiveRecording { entry, recorder, began, limit, subject }))
    }

    /// Gives the recording's id too.
    pub async fn start_window(
        &mut self,
        label: &str,
        options: &WindowOptions,
        cancel: &CancellationToken,
    ) -> Result<(&str, &Capture)> {
        let entry = self.begin_keeping(label)?;
        let started = Capture::start(options, &entry.folder(), self.redactor(), cancel).await;
        let limit = started.as_ref().map_or(0.0, |capture| capture.limit);
        let started = started.map(|capture| (capture.event_log.recorder.clone(), Subject::Window(capture)));
        let kept = self.keep(entry, limit, started)?;
        Ok((kept.id(), kept.window().ok_or_else(|| Error::internal("the window was not kept"))?))
    }

    /// What the agent has yet to be told about the window, as `!` lines.
    pub fn take_window_news(&mut self) -> Option<String> {
        self.window_news.extend(self.window().map(Capture::take_news).unwrap_or_default());
        let lines: Vec<_> = self.window_news.drain(..).map(|news| format!("! {}", plain(&news))).collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    pub async fn start_keeping(
        &mut self,
        label: &str,
        tab: &str,
        limit: f64,
        cancel: &CancellationToken,
    ) -> Result<&ActiveRecording> {
        let entry = self.begin_keeping(label)?;
        let bounds = Bounds { until: Some(limit), ..Bounds::default() };
        let started = if tab.is_empty() {
            self.keep_own_page(&entry, bounds, cancel).await
        } else {
            self.watch_tab(&entry, bounds, tab).await
        };
        self.keep(entry, limit, started)
    }

    async fn keep_own_page(
        &mut self,
        entry: &RecordingLock,
        bounds: Bounds,
        cancel: &CancellationToken,
    ) -> Result<(Recorder, Subject)> {
        let session = self.session().await?;
        // A still page sends no frames, so the first one is asked for.
        let first = session.page.screenshot(false, &Progress::new(ACTION_TIMEOUT, cancel)).await?;
        let screen = &session.settings.context.screen;
        let meta = Meta {
            viewport: screen.viewport,
            scale: screen.scale,
            started_at: std::time::SystemTime::now(),
            lossy: false,
            rate: None,
        };
        let recorder = Recorder::bounded(&entry.folder(), meta, bounds)?;
        recorder.push_png(0.0, first);
        session.note_filming();
        session.event_log.copy_to(Some((recorder.clone(), session.clock.now())));
        session.page.film_slowly_when_idle(false);
        Ok((recorder, Subject::OwnPage))
    }

    async fn watch_tab(&self, entry: &RecordingLock, bounds: Bounds, tab: &str) -> Result<(Recorder, Subject)> {
        if self.settings.launch.cdp.is_none() {
            return Err(Error::invalid("another tool's tab can be recorded only in an attached browser")
                .hint("Start the server with --cdp."));
        }
        let browser = Arc::new(Browser::start(&self.settings.launch, &Default::default()).await?);
        let found = browser.find_tab(tab).await?;
        let mut settings = self.settings.clone();
        settings.context = clickcast_model::settings::ContextSettings { screen: found.screen, ..Default::default() };
        let options = SessionOptions {
            folder: Some(entry.folder()),
            bounds,
            foreign_tab: Some(found.id),
            ..SessionOptions::new(settings, self.redactor())
        };
        let session = Session::open(browser, options, None).await?;
        Ok((session.event_log.recorder.clone(), Subject::Tab(Box::new(session))))
    }

    pub async fn stop_keeping(&mut self) -> Result<SavedRecording> {
        self.catch_up_logs();
        let mut kept = self.kept.take().ok_or_else(|| Error::invalid("no recording is running"))?;
        kept.tick();
        match &mut kept.subject {
            Subject::Window(capture) => {
                capture.stop();
                self.window_news.extend(capture.take_news());
                if let (frames, dropped @ 1..) = capture.frames() {
                    self.window_news.push(format!("{dropped} of {frames} frames were dropped"));
                }
                self.replayed_to = None;
            }
            Subject::Tab(session) => {
                session.close().await;
                self.replayed_to = None;
            }
            Subject::OwnPage => {
                if let Some(session) = &self.session {
                    session.note_filming();
                    session.event_log.copy_to(None);
                    session.page.film_slowly_when_idle(true);
                }
            }
        }
        let hint = format!("What reached the disk is kept as {}.", kept.id());
        kept.recorder.finish().and_then(|()| kept.entry.complete()).map_err(|error| error.hint(hint))
    }

    pub(super) async fn stop_keeping_own_page(&mut self) {
        if self.kept.as_ref().is_some_and(|kept| matches!(kept.subject, Subject::OwnPage)) {
            let outcome = self.stop_keeping().await;
            self.note(outcome.map_or_else(
                |error| error.message,
                |kept| format!("recording {} ended with its browser, and is kept", kept.id),
            ));
        }
    }

    /// Keeps what a window's recording holds now, or else the rolling one.
    pub fn keep_rolling(&self, label: &str) -> Result<SavedRecording> {
        let recorder = match (self.kept.as_ref().filter(|kept| kept.window().is_some()), &self.session) {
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
        let entry = RecordingLock::begin(&self.redact(label))?;
        match recorder.snapshot().and_then(|recording| recording.copy_to(&entry.folder())) {
            Ok(()) => entry.complete(),
            Err(error) => {
                entry.abandon();
                Err(error)
            }
        }
    }
}
