//! Records another program's window, in the same recording format as a page.

mod command;
mod pump;

use std::{
    path::Path,
    sync::{Arc, mpsc},
    thread::{self, JoinHandle},
    time::Duration,
};

use clickcast_browser::{Clock, Progress};
use clickcast_desktop::{Backend, Choice, Running, Source, SourceKind};
use clickcast_media::store::{Bounds, Rolling};
use clickcast_model::{Error, ErrorCode, Result, geometry::Size, redact::Redactor};
use clickcast_report::evidence::Region;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use self::pump::{CapturePlan, FrameCounts, Pump};
use crate::event_log::EventLog;

pub use command::{CaptureOutcome, CaptureRequest, capture};
const DEFAULT_FPS: u32 = 30;
const DEFAULT_SECONDS: f64 = 300.0;
pub const MAX_CAPTURE_SECONDS: f64 = 3600.0;
/// The maximum length with a rolling buffer, whose size does not grow with time.
const MAX_ROLLING_SECONDS: f64 = 86_400.0;
const FIRST_FRAME_TIMEOUT: Duration = Duration::from_secs(15);
const POLL: Duration = Duration::from_millis(10);

/// Which window to record, and how.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct WindowOptions {
    /// The window's whole title, or a part of it that no other has.
    pub title: Option<String>,
    /// The window's handle, from the list.
    pub handle: Option<String>,
    /// Record only x,y,w,h, in pixels or in fractions of the window.
    pub crop: Option<Region>,
    /// Frames a second, from 1 to 60. Default: 30.
    pub fps: Option<u32>,
    /// Shrink wider pictures to this many pixels.
    pub max_width: Option<u32>,
    /// Stop after this many seconds. Default: 300, or 3600 with a buffer.
    pub max_seconds: Option<f64>,
    /// Keep only the last so many seconds, from 1 to 600.
    pub buffer_seconds: Option<f64>,
}

impl WindowOptions {
    fn choice(&self) -> Result<Choice> {
        let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
        match (given(&self.title), given(&self.handle)) {
            (Some(title), None) => Ok(Choice::Title(title)),
            (None, Some(handle)) => Ok(Choice::Handle(handle)),
            _ => Err(Error::usage("name one window, by either its title or its handle")),
        }
    }

    fn limit(&self) -> Result<f64> {
        let (default, most) = match self.buffer_seconds {
            Some(_) => (MAX_CAPTURE_SECONDS, MAX_ROLLING_SECONDS),
            None => (DEFAULT_SECONDS, MAX_CAPTURE_SECONDS),
        };
        Some(self.max_seconds.unwrap_or(default))
            .filter(|seconds| *seconds > 0.0 && *seconds <= most)
            .ok_or_else(|| Error::usage(format!("the time limit must be above 0 and at most {most} seconds")))
    }

    fn plan(&self, folder: &Path, redactor: Redactor) -> Result<CapturePlan> {
        let fps = self.fps.unwrap_or(DEFAULT_FPS);
        let faults = [
            (!(1..=60).contains(&fps), "the frame rate must be from 1 to 60"),
            (self.max_width.is_some_and(|width| width < 16), "the maximum width must be 16 or more"),
            (self.crop == Some(Region::Auto), "the crop must be x,y,w,h"),
            (
                self.buffer_seconds.is_some_and(|seconds| !(1.0..=600.0).contains(&seconds)),
                "the buffer must be from 1 to 600 seconds",
            ),
        ];
        if let Some((_, message)) = faults.into_iter().find(|(is_wrong, _)| *is_wrong) {
            return Err(Error::usage(message));
        }
        let rolling = self.buffer_seconds.map(|seconds| Rolling { seconds, bytes: u64::MAX });
        let bounds = Bounds { until: Some(self.limit()?), rolling };
        Ok(CapturePlan { folder: folder.into(), redactor, crop: self.crop, fps, max_width: self.max_width, bounds })
    }
}

/// Something that can be captured.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct CaptureSource {
    pub handle: String,
    /// `window` or `display`.
    pub kind: &'static str,
    pub title: String,
    pub app: String,
    pub size: Size,
    pub minimised: bool,
    /// All of that on one line, with the other program's text quoted.
    pub line: String,
}

impl From<&Source> for CaptureSource {
    fn from(source: &Source) -> Self {
        let Source { handle, kind, title, app, size, minimised } = source.clone();
        let kind = if kind == SourceKind::Window { "window" } else { "display" };
        Self { handle, kind, title, app, size, minimised, line: source.to_string() }
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct CaptureSources {
    pub sources: Vec<CaptureSource>,
    /// What cannot be seen on this desktop.
    pub note: Option<&'static str>,
}

/// A status line for each capture back end, the best first.
pub fn status() -> Vec<String> {
    let describe = |backend: Box<dyn Backend>| match backend.status() {
        Ok(how) => format!("{}: ready; {how}. {}", backend.name(), backend.blind_spot().unwrap_or_default()),
        Err(why) => format!("{}: not available; {}. {}", backend.name(), why.message, why.hint.unwrap_or_default()),
    };
    clickcast_desktop::backends().into_iter().map(|backend| describe(backend).trim_end().into()).collect()
}

pub fn sources() -> Result<CaptureSources> {
    let backend = clickcast_desktop::backend()?;
    Ok(CaptureSources { sources: backend.sources()?.iter().map(Into::into).collect(), note: backend.blind_spot() })
}

fn choose(backend: &dyn Backend, choice: &Choice) -> Result<Source> {
    let source = choice.among(&backend.sources()?).cloned().map_err(|error| match backend.blind_spot() {
        Some(note) if error.code == ErrorCode::LocatorMissing => {
            Error { message: format!("{}. {note}", error.message), ..error }
        }
        _ => error,
    })?;
    if source.minimised {
        return Err(Error::new(ErrorCode::NotVisible, format!("{source} has no picture to record"))
            .hint("Show the window first. clickcast does not touch it."));
    }
    Ok(source)
}

/// The state that the pump thread shares with its owner.
struct Shared {
    running: Mutex<Option<Running>>,
    counts: Mutex<FrameCounts>,
}

/// The pump thread's handle. Dropping it ends the capture, and waits for pending writes.
struct Pumping {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Pumping {
    fn stop(&mut self) {
        let running = self.shared.running.lock().take();
        drop(running);
        self.thread.take().map(JoinHandle::join);
    }
}

impl Drop for Pumping {
    fn drop(&mut self) {
        self.stop();
    }
}

/// A window that is being recorded.
pub struct Capture {
    pub source: Source,
    pub event_log: Arc<EventLog>,
    /// Counts from the first frame.
    pub clock: Clock,
    pub fps: u32,
    pub limit: f64,
    pumping: Pumping,
}

impl Capture {
    /// Starts the capture, and returns once the first frame is in `folder`.
    pub async fn start(
        options: &WindowOptions,
        folder: &Path,
        redactor: Redactor,
        cancel: &CancellationToken,
    ) -> Result<Self> {
        let (choice, plan) = (options.choice()?, options.plan(folder, redactor)?);
        let (fps, limit) = (plan.fps, options.limit()?);
        let backend = clickcast_desktop::backend()?;
        let source = choose(&*backend, &choice)?;
        let (sink, feed) = clickcast_desktop::feed();
        let running = Mutex::new(Some(backend.start(&source, fps, sink)?));
        let shared = Arc::new(Shared { running, counts: Mutex::default() });
        let (began, beginning) = mpsc::channel();
        let reached = Arc::clone(&shared);
        let thread = thread::Builder::new().name("capture".into());
        let thread = thread.spawn(move || Pump::run(plan, feed, &reached, &began)).map_err(Error::internal)?;
        let pumping = Pumping { shared, thread: Some(thread) };

        let asked = std::time::Instant::now();
        while asked.elapsed() < FIRST_FRAME_TIMEOUT {
            if let Ok(outcome) = beginning.try_recv() {
                return outcome.map(|(event_log, clock)| Self { source, event_log, clock, fps, limit, pumping });
            }
            Progress::new(FIRST_FRAME_TIMEOUT, cancel).sleep(POLL).await?;
        }
        Err(Error::new(ErrorCode::Timeout, format!("no frame of {source} came in {FIRST_FRAME_TIMEOUT:?}"))
            .hint("Check that the window is shown, and that this program may record the screen."))
    }

    pub fn ended_at(&self) -> Option<f64> {
        self.pumping.shared.counts.lock().ended_at
    }

    pub fn failure(&self) -> Option<Error> {
        self.pumping.shared.counts.lock().failure.clone()
    }

    /// Messages about the window (minimised, covered, resized…) since the last call.
    pub fn take_news(&self) -> Vec<String> {
        std::mem::take(&mut self.pumping.shared.counts.lock().unreported)
    }

    /// Why the latest frame may be stale.
    pub fn doubt(&self) -> Option<String> {
        self.pumping.shared.counts.lock().doubt.clone()
    }

    /// How many frames were due, and how many of those were dropped.
    pub fn frames(&self) -> (u64, u64) {
        let counts = self.pumping.shared.counts.lock();
        (counts.beats, counts.dropped)
    }

    /// Stops capturing frames. The recording can still take events.
    pub fn stop(&mut self) {
        self.pumping.stop();
    }
}
