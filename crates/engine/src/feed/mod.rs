//! A recording that another program's driver feeds, such as Playwright. Its times are in seconds since 1970.

mod steps;

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant, UNIX_EPOCH},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_browser::{Clock, Happening, Scratch, StorageState, Witness};
use clickcast_media::{
    footage::{Footage, decode_still},
    render::ReelPlan,
    store::{Meta, Recorder},
};
use clickcast_model::{
    Error, Result,
    evidence::Span,
    geometry::Size,
    redact::Redactor,
    request::{RunOutcome, SidecarRequest},
    settings::{Options, Source},
    timeline::{Event, EventKind},
};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

pub use self::steps::FedStep;
use crate::{
    config,
    plan::{plan_output, plan_sidecar},
    production::{Credits, Production},
    secrets, story,
    titles::recorded_titles,
};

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
    /// Text to keep out of every file, wherever and whenever it appeared.
    Secret {
        text: String,
    },
    /// What lets the test in, whose secrets are kept out likewise.
    Access {
        /// Their values.
        headers: Vec<String>,
        addresses: Vec<String>,
        /// A saved sign-in, as JSON.
        state: Option<String>,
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

pub struct Feed {
    request: FeedRequest,
    recorder: Recorder,
    witness: Witness,
    /// Held back until the end, when every secret and every step is known.
    events: Arc<Mutex<Vec<Event>>>,
    redactor: Mutex<Redactor>,
    _scratch: Scratch,
}

impl Feed {
    pub fn open(request: FeedRequest) -> Result<Self> {
        let since_1970 = Duration::try_from_secs_f64(request.started_at).map_err(Error::internal)?;
        let clock = Clock::since(UNIX_EPOCH + since_1970);
        let FeedRequest { viewport, scale, lossy, .. } = request;
        let scratch = Scratch::new()?;
        let meta = Meta { viewport, scale, started_at: clock.started_at, lossy, rate: None };
        let recorder = Recorder::create(&scratch.path().join("recording"), meta)?;
        let events = Arc::<Mutex<Vec<Event>>>::default();
        let kept = events.clone();
        let sink = Arc::new(move |happening| {
            if let Happening::Event { time, kind } = happening {
                kept.lock().push(Event { time, step: None, kind });
            }
        });
        let options = plan_sidecar(request.sidecar.clone())?;
        let redactor = Redactor::new(options.redact_patterns, options.strip_query_strings).into();
        Ok(Self { request, recorder, witness: Witness::new(clock, sink), events, redactor, _scratch: scratch })
    }

    fn time(&self, at: f64) -> f64 {
        (at - self.request.started_at).max(0.0)
    }

    pub fn push(&self, item: FeedItem, cancel: &CancellationToken) -> Result<()> {
        match item {
            FeedItem::Frame { at, data } => {
                let bytes = BASE64_STANDARD.decode(data).map_err(Error::internal)?;
                let png = if bytes.starts_with(b"\x89PNG") { bytes } else { decode_still(&bytes)?.to_png()? };
                self.recorder.push_png(self.time(at), png);
            }
            FeedItem::Video { at, path, until } => {
                let until = until.unwrap_or(f64::INFINITY);
                Footage::open(Path::new(&path))?.each_frame(Span::default(), cancel, |_, time, picture| {
                    self.recorder.push_png(self.time(until.min(at + time)), picture.to_png()?);
                    Ok(())
                })?;
            }
            FeedItem::Event { at, event } => self.witness.event(self.time(at), event),
            FeedItem::Report { json } => self.witness.report(&json),
            FeedItem::Secret { text } => self.redactor.lock().learn(&text),
            FeedItem::Access { headers, addresses, state } => {
                let redactor = &mut self.redactor.lock();
                headers.iter().for_each(|value| redactor.learn_from_header(value));
                addresses.iter().for_each(|address| redactor.learn_from_url(address));
                // One that cannot be read has failed the test before any page saw it.
                let state = state.and_then(|json| StorageState::parse(&json, Path::new("")).ok());
                state.iter().for_each(|state| secrets::learn_from_state(redactor, state));
            }
        }
        Ok(())
    }

    /// The timeline so far, on the recording's clock.
    pub fn events(&self) -> Result<Vec<Event>> {
        let events = self.events.lock().clone();
        self.redactor.lock().all(&story::tell(events))
    }

    pub fn first_seen(&self, text: &str) -> Result<Option<f64>> {
        self.witness.first_seen(text)
    }

    pub fn redact(&self, text: &str) -> String {
        self.redactor.lock().text(text)
    }

    /// Writes the reel, its frames and sheet, and the sidecar.
    pub fn finish(&self, ending: FeedEnding) -> Result<RunOutcome> {
        let (began, mut warnings) = (Instant::now(), Vec::new());
        let layers = config::layers(&ending.settings, &mut warnings)?;
        let mut settings = config::resolve(&layers)?;
        let options = plan_sidecar(self.request.sidecar.clone())?;
        let asked = Some((ending.out.as_str(), Source::Flag));
        let out = plan_output(asked, &layers, &mut settings, &options, None, &mut warnings)?;

        self.witness.report_omitted();
        let redactor = self.redactor.lock().clone();
        let mut steps = redactor.all(&ending.steps)?;
        steps.iter_mut().for_each(|step| (step.start, step.end) = (self.time(step.start), self.time(step.end)));
        let events = redactor.all(&std::mem::take(&mut *self.events.lock()))?;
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
        let mut production = Production::start(recording, plan, options)?;
        production.add_filmed(records.into_iter().zip(shown_until))?;
        let FeedRequest { engine, browser, .. } = self.request.clone();
        let credits = Credits { redactor, engine, browser, duration, stills: Vec::new() };
        let produced = production.finish(&credits, |sidecar, redactor| {
            sidecar.errors = redactor.all(&ending.errors)?;
            Ok(())
        })?;
        Ok(RunOutcome { warnings, ..produced.outcome(began) })
    }
}
