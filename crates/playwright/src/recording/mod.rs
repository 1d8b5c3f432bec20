//! The recording of one page that Playwright drives. Nothing is stored until the end, when every secret is known.

pub mod events;
mod steps;

use std::path::Path;

use clickcast_browser::TempFolder;
use clickcast_files::config;
use clickcast_media::{
    footage::Footage,
    render::ReelPlan,
    store::{Meta, Recorder},
};
use clickcast_model::{
    Result,
    geometry::Size,
    request::SidecarRequest,
    settings::{Options, Source},
    sidecar::Sidecar,
};
use clickcast_report::titles::recorded_site_name;
use clickcast_session::{
    artifacts::{ArtifactWriter, RunMetadata},
    plan::{plan_output, plan_sidecar},
};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use self::events::PageEvents;
use crate::{
    attempt::steps::Step,
    pictures::{Pictures, frames::HeldFrame},
    secrets::{Concealer, Echoes, TextKind},
};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PageInfo {
    /// In CSS pixels.
    pub viewport: Size,
    /// Pixels of a frame for each CSS pixel.
    pub scale: f64,
    pub started_at: f64,
    pub engine: String,
    /// The browser's name and version.
    pub browser: String,
    /// The frames have been through JPEG or a video codec, whose noise is no finding.
    pub lossy: bool,
}

/// What a reel is to show and where it goes. Its texts are not yet redacted.
pub struct ReelRequest<'a> {
    pub out: &'a Path,
    pub title: &'a str,
    /// One after another, in order of time.
    pub steps: Vec<Step>,
    pub errors: Vec<String>,
    pub settings: &'a Options,
    pub concealer: &'a Concealer,
}

pub struct ExternalRecording {
    pub page: PageInfo,
    pub events: PageEvents,
    pub pictures: Pictures,
}

impl ExternalRecording {
    pub fn new(page: PageInfo) -> Result<Self> {
        Ok(Self { events: PageEvents::new(page.started_at)?, pictures: Pictures::default(), page })
    }

    /// Adds a PNG or JPEG of the whole viewport.
    pub fn add_frame(&mut self, at: f64, image: &[u8]) -> Result<()> {
        self.pictures.frames.add(HeldFrame { at, css_width: self.page.viewport.width.into(), requested: None }, image)
    }

    /// Writes the reel, its frames and sheet, and the sidecar. Returns the sidecar, and warnings.
    pub fn finish(&mut self, reel: ReelRequest, cancel: &CancellationToken) -> Result<(Sidecar, Vec<String>)> {
        let mut warnings = Vec::new();
        let layers = config::layers(reel.settings, &mut warnings)?;
        let mut settings = config::resolve(&layers)?;
        let options = plan_sidecar(SidecarRequest::default())?;
        let out = reel.out.to_string_lossy();
        let out = plan_output(Some((&*out, Source::Flag)), &layers, &mut settings, &options, None, &mut warnings)?;

        let PageInfo { viewport, scale, started_at, engine, browser, lossy } = self.page.clone();
        let scratch = TempFolder::new()?;
        let meta = Meta { viewport, scale, started_at: self.events.started_at, lossy, rate: None };
        let recorder = Recorder::create(&scratch.path().join("recording"), meta)?;
        let events = self.events.timeline();
        let mut pictures = std::mem::take(&mut self.pictures);
        pictures.has_mask = !settings.context.mask.is_empty();
        warnings.extend(pictures.store(&recorder, started_at, &events, cancel)?);
        let stored = recorder.snapshot()?;
        let last_frame = stored.frame_count().checked_sub(1).map(|last| stored.frame(last)).transpose()?;

        let (mut steps, concealer) = (reel.steps, reel.concealer);
        for step in &mut steps {
            (step.start, step.end) = ((step.start - started_at).max(0.0), (step.end - started_at).max(0.0));
        }
        let shown_until = steps::shown_until(&steps, last_frame.map_or(0.0, |frame| frame.time));
        let events = concealer.redactor.all(&events)?;
        let spans = steps.iter().zip(&shown_until).map(|(step, end)| (step.action.as_str(), step.start..=*end));
        let echoes = Echoes::find(&events, spans)?;
        let redact = |text: &str, kind| echoes.hide(&concealer.text(text, kind));
        let codes: Vec<_> = steps.iter().map(|step| step.error.as_deref().map(steps::error_code)).collect();
        for step in &mut steps {
            step.caption = redact(&step.caption, TextKind::Plain);
            step.error = step.error.as_ref().map(|error| redact(error, TextKind::Error));
        }
        let (events, records) =
            steps::interleave(&steps, &shown_until, &codes, echoes.hide_all(events)?, settings.reel.dwell);
        events.iter().for_each(|event| recorder.push_event(event));
        recorder.finish()?;

        let (recording, redactor) = (recorder.follow(), concealer.redactor.clone());
        let duration = Footage::of(recording.clone())?.end();
        let (name, site) = (redactor.text(reel.title), recorded_site_name(&events));
        let plan = ReelPlan { out, settings: settings.reel, steps: steps.len(), name, site };
        let mut writer = ArtifactWriter::start(recording, plan, options)?;
        writer.add_from_recording(records.into_iter().zip(shown_until))?;
        let metadata = RunMetadata { redactor, engine, browser, duration, stills: Vec::new() };
        let artifacts = writer.finish(&metadata, |sidecar, _| {
            sidecar.errors = reel.errors.iter().map(|error| redact(error, TextKind::Error)).collect();
            Ok(())
        })?;
        Ok((artifacts.sidecar, warnings))
    }
}
