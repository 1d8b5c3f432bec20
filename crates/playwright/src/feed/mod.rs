//! A recording that another program's driver feeds, such as Playwright. Its times are in seconds since 1970.

mod access;
mod conceal;
mod covers;
mod exposures;
mod failures;
mod frames;
mod notes;
mod positions;
mod snapshots;
mod steps;
mod titles;
mod trace;
mod typed;
mod waiting;

use std::{
    sync::Arc,
    time::{Duration, Instant, UNIX_EPOCH},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_browser::{Clock, ExternalPage, PageOutput, Scratch};
use clickcast_files::config;
use clickcast_media::{
    footage::Footage,
    render::ReelPlan,
    store::{Meta, Recorder},
};
use clickcast_model::{
    Error, Result,
    geometry::Size,
    redact::Redactor,
    request::{RunOutcome, SidecarRequest},
    settings::{Options, Source},
    timeline::{Event, EventKind, normalize},
};
use clickcast_report::titles::recorded_titles;
use clickcast_session::{
    artifacts::{ArtifactWriter, RunMetadata},
    plan::{plan_output, plan_sidecar},
};
use parking_lot::Mutex;
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use self::{
    access::Access,
    conceal::Concealer,
    covers::Pictures,
    failures::Failures,
    frames::{HeldFrame, HeldVideo},
    positions::{FrameOwner, Positions},
};

pub use self::{
    conceal::TextKind,
    covers::{CoversRequest, page_covers},
    notes::{DigestNote, NotesRequest, digest_notes},
    steps::FedStep,
    titles::{StepTitle, TestStep, step_titles},
    typed::{TestEvidence, TestSecrets, shared_secrets, test_secrets},
    waiting::Waiting,
};
fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a fixed pattern")
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FeedRequest {
    /// In CSS pixels.
    pub viewport: Size,
    /// Pixels of a frame for each CSS pixel.
    pub scale: f64,
    pub started_at: f64,
    pub engine: String,
    /// The browser's name and version.
    pub browser: String,
    /// The frames have been through JPEG or a video codec, whose noise is no finding.
    #[serde(default)]
    pub lossy: bool,
    #[serde(default)]
    pub sidecar: SidecarRequest,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum FeedItem {
    /// A PNG or JPEG, in base64.
    Frame {
        at: f64,
        data: String,
        /// Its width in CSS pixels, if that may not be the viewport's.
        css_width: Option<f64>,
        /// When it was asked for, if it is a screenshot.
        requested: Option<f64>,
    },
    /// Every frame of a video whose time 0 is `at`.
    Video {
        at: f64,
        path: String,
        /// Later frames count as shown at this time.
        until: Option<f64>,
    },
    Event {
        at: f64,
        event: EventKind,
    },
    /// What the in-page script reported, a moment ago.
    Report {
        json: String,
    },
    /// What to keep out of every file, wherever and whenever it appeared.
    Secrets {
        secrets: Box<TestSecrets>,
        access: Access,
        /// The secrets of the run's other tests.
        #[serde(default)]
        shared: Vec<String>,
        /// This page's id in the trace.
        page: Option<String>,
    },
    Positions {
        positions: Positions,
    },
    FrameOwner {
        owner: FrameOwner,
    },
    /// From this time on, the in-page script may have missed secrets.
    Blind {
        at: f64,
    },
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FeedEnding {
    /// Where to write the reel.
    pub out: String,
    pub title: String,
    /// One after another, in order of time.
    pub steps: Vec<FedStep>,
    #[serde(default)]
    pub errors: Vec<String>,
    #[serde(default)]
    pub settings: Options,
}

pub struct ExternalRecording {
    request: FeedRequest,
    recorder: Recorder,
    page_events: ExternalPage,
    /// Held back until the end, when every secret and every step is known.
    events: Arc<Mutex<Vec<Event>>>,
    failures: Mutex<Failures>,
    concealer: Mutex<Concealer>,
    pictures: Mutex<Pictures>,
    _scratch: Scratch,
}

impl ExternalRecording {
    pub fn open(request: FeedRequest) -> Result<Self> {
        let since_1970 = Duration::try_from_secs_f64(request.started_at).map_err(Error::internal)?;
        let clock = Clock::since(UNIX_EPOCH + since_1970);
        let FeedRequest { viewport, scale, lossy, .. } = request;
        let scratch = Scratch::new()?;
        let meta = Meta { viewport, scale, started_at: clock.started_at, lossy, rate: None };
        let recorder = Recorder::create(&scratch.path().join("recording"), meta)?;
        let events = Arc::<Mutex<Vec<Event>>>::default();
        let kept = events.clone();
        let sink = Arc::new(move |output| {
            if let PageOutput::Event { time, kind } = output {
                kept.lock().push(Event { time, step: None, kind });
            }
        });
        let options = plan_sidecar(request.sidecar.clone())?;
        let redactor = Redactor::new(options.redact_patterns, options.strip_query_strings);
        let concealer = Concealer { redactor, hide_errors: false }.into();
        let (page_events, failures, pictures) = (ExternalPage::new(clock, sink), Mutex::default(), Mutex::default());
        Ok(Self { request, recorder, page_events, events, failures, concealer, pictures, _scratch: scratch })
    }

    fn time(&self, at: f64) -> f64 {
        (at - self.request.started_at).max(0.0)
    }

    pub fn push(&self, item: FeedItem) -> Result<()> {
        let viewport_width = f64::from(self.request.viewport.width);
        let mut pictures = self.pictures.lock();
        match item {
            FeedItem::Frame { at, data, css_width, requested } => {
                let frame = HeldFrame { at, css_width: css_width.unwrap_or(viewport_width), requested };
                pictures.frames.add(frame, &BASE64_STANDARD.decode(data).map_err(Error::internal)?)?;
            }
            FeedItem::Video { at, path, until } => {
                let until = until.unwrap_or(f64::INFINITY);
                pictures.frames.add_video(HeldVideo { at, path, until, css_width: viewport_width });
            }
            FeedItem::Event { at, event } => {
                let event = Event { time: self.time(at), step: None, kind: event };
                match self.failures.lock().add(&event) {
                    true => self.events.lock().push(event),
                    false => self.page_events.event(event.time, event.kind),
                }
            }
            FeedItem::Report { json } => {
                pictures.note_report(&json);
                self.page_events.report(&json);
            }
            FeedItem::Secrets { secrets, access, shared, page } => {
                self.concealer.lock().learn(&secrets, &access, &shared);
                pictures.set_secrets(*secrets, page, self.request.viewport);
            }
            FeedItem::Positions { positions } => pictures.layout.add(positions),
            FeedItem::FrameOwner { owner } => pictures.layout.add_owner(owner),
            FeedItem::Blind { at } => pictures.blind_from = Some(pictures.blind_from.map_or(at, |from| from.min(at))),
        }
        Ok(())
    }

    /// The timeline so far, on the recording's clock.
    pub fn events(&self) -> Result<Vec<Event>> {
        self.page_events.report_omitted();
        let events = self.events.lock().clone();
        self.concealer.lock().redactor.all(&normalize(events))
    }

    /// The console errors, exceptions and failed requests so far, with those that the timeline leaves out of a flood.
    pub fn failures(&self) -> Result<Vec<Event>> {
        self.concealer.lock().redactor.all(&self.failures.lock().all())
    }

    pub fn first_seen(&self, text: &str) -> Result<Option<f64>> {
        self.page_events.first_seen(text)
    }

    pub fn redact(&self, text: &str, kind: TextKind) -> String {
        self.concealer.lock().text(text, kind)
    }

    /// Writes the reel, its frames and sheet, and the sidecar.
    pub fn finish(&self, ending: FeedEnding, cancel: &CancellationToken) -> Result<RunOutcome> {
        let (began, mut warnings) = (Instant::now(), Vec::new());
        let layers = config::layers(&ending.settings, &mut warnings)?;
        let mut settings = config::resolve(&layers)?;
        let options = plan_sidecar(self.request.sidecar.clone())?;
        let asked = Some((ending.out.as_str(), Source::Flag));
        let out = plan_output(asked, &layers, &mut settings, &options, None, &mut warnings)?;

        self.page_events.report_omitted();
        let redactor = self.concealer.lock().redactor.clone();
        let mut steps = ending.steps;
        for step in &mut steps {
            step.caption = self.redact(&step.caption, TextKind::Plain);
            step.error = step.error.as_ref().map(|error| self.redact(error, TextKind::Error));
            (step.start, step.end) = (self.time(step.start), self.time(step.end));
        }
        let steps = redactor.all(&steps)?;
        let events = std::mem::take(&mut *self.events.lock());
        let mut pictures = std::mem::take(&mut *self.pictures.lock());
        pictures.has_mask = !settings.context.mask.is_empty();
        warnings.extend(pictures.store(&self.recorder, self.request.started_at, &events, cancel)?);
        let events = redactor.all(&events)?;
        let film = self.recorder.snapshot()?;
        let last_frame = film.frame_count().checked_sub(1).map(|last| film.frame(last)).transpose()?;
        let shown_until = steps::shown_until(&steps, last_frame.map_or(0.0, |frame| frame.time));
        let (events, records) = steps::interleave(&steps, &shown_until, events, settings.reel.dwell);
        events.iter().for_each(|event| self.recorder.push_event(event));
        self.recorder.finish()?;

        let recording = self.recorder.follow();
        let duration = Footage::of(recording.clone())?.end();
        let (title, subtitle) = (redactor.text(&ending.title), recorded_titles(&events).1);
        let plan = ReelPlan { out, settings: settings.reel, steps: steps.len(), title, subtitle };
        let mut writer = ArtifactWriter::start(recording, plan, options)?;
        writer.add_filmed(records.into_iter().zip(shown_until))?;
        let FeedRequest { engine, browser, .. } = self.request.clone();
        let metadata = RunMetadata { redactor, engine, browser, duration, stills: Vec::new() };
        let artifacts = writer.finish(&metadata, |sidecar, _| {
            sidecar.errors = ending.errors.iter().map(|error| self.redact(error, TextKind::Error)).collect();
            Ok(())
        })?;
        Ok(RunOutcome { warnings, ..artifacts.outcome(began) })
    }
}
