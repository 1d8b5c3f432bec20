//! The steps that an agent ran, which it can save as a scenario that replays them, or as a reel with its sidecar.

use std::time::Duration;

use clickcast_media::{output::beside, render::ReelPlan};
use clickcast_model::{
    Error, Result,
    action::{Action, Wait},
    request::SidecarRequest,
    scenario::{self, MAX_STEPS},
    settings::{self, Format, ReelSettings, Screen, Settings},
    sidecar::StepRecord,
    step::Step,
    timeline::{Event, EventKind},
};
use clickcast_session::{
    artifacts::{ArtifactWriter, RunMetadata},
    plan::plan_sidecar,
    session::Executed,
};

use super::browser::BrowserSlot;
use crate::access::{Access, OutputFile};

#[derive(Default)]
pub struct ScenarioRecorder {
    /// The steps that worked, with selectors in place of numbers.
    steps: Vec<Step>,
    /// Every step of the current browser.
    pub records: Vec<StepRecord>,
}

impl ScenarioRecorder {
    pub(super) fn add(&mut self, step: Step, executed: &Executed) {
        if self.records.len() < MAX_STEPS {
            self.records.push(executed.record.clone());
        }
        if executed.error.is_none() && self.steps.len() < MAX_STEPS {
            self.steps.push(step);
        }
    }

    pub(super) fn set_last_wait(&mut self, duration: Duration) {
        if let Some(Step { action: Action::Wait(pause), .. }) = self.steps.last_mut() {
            pause.wait = Wait::Seconds((duration.as_secs_f64() * 10.0).ceil() / 10.0);
        }
    }

    pub(super) fn clear_steps(&mut self) {
        self.steps.clear();
    }

    /// Gives the words for the reply.
    pub fn save(&self, file: &OutputFile, browser: &BrowserSlot, access: &Access) -> Result<String> {
        let extension = file.path().extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if self.steps.is_empty() {
            return Err(Error::invalid("nothing has been done yet, so there is nothing to save"));
        }
        match serde_json::from_value(extension.as_str().into()) {
            _ if matches!(extension.as_str(), "yml" | "yaml") => {
                let yaml = scenario::to_yaml(&meta(&browser.settings), &self.steps, &browser.redactor())?;
                file.write(yaml.text.as_bytes())?;
                let shown = file.path().to_string_lossy();
                // An agent pastes the command into a shell.
                let file = shlex::try_quote(&shown).map_err(Error::internal)?;
                Ok(format!("Saved {} steps. Replay them with: clickcast run {file}{}", self.steps.len(), yaml.flags))
            }
            Ok(format @ (Format::Gif | Format::Mp4 | Format::Webp)) => self.save_reel(file, format, browser, access),
            _ => Err(Error::invalid("the path must end in .yml for a scenario, or in .gif, .mp4 or .webp for a reel")),
        }
    }

    fn save_reel(&self, file: &OutputFile, format: Format, browser: &BrowserSlot, access: &Access) -> Result<String> {
        let session = browser
            .session()
            .ok_or_else(|| Error::invalid("the browser has been closed, and its recording with it"))?;
        let sidecar = access.output(beside(file.path(), ".json"))?;
        access.check(beside(file.path(), ".frames"))?;
        let recording = session.event_log.recorder.snapshot()?;
        let events = recording.events().collect::<Result<Vec<_>>>()?;
        let (title, subtitle) = clickcast_report::titles::recorded_titles(&events);
        let mut ends = Vec::new();
        for event in events {
            if let Event { step: Some(position), kind: EventKind::Step { end, .. }, .. } = event {
                ends.extend(self.records.get(position).map(|record| (record.clone(), end)));
            }
        }
        let settings = ReelSettings { format, ..browser.settings.reel.clone() };
        let plan = ReelPlan { out: file.path().into(), settings, steps: ends.len(), title, subtitle };
        let mut writer = ArtifactWriter::start(recording, plan, plan_sidecar(SidecarRequest::default())?)?;
        writer.add_from_recording(ends)?;
        // Rendering takes a while, so both paths are checked again just before they are written.
        let artifacts = writer.finish(&RunMetadata::of(session), |_, _| file.check_free().and(sidecar.check_free()))?;
        file.record();
        sidecar.record();
        let beside = artifacts.sidecar_path.map(|path| format!(" and {}", path.display())).unwrap_or_default();
        Ok(format!("Saved {} ({:.1} s){beside}", file.path().display(), artifacts.reel.duration_s))
    }
}

/// The `meta` that replays a scenario in a browser with these settings.
fn meta(Settings { context, launch, .. }: &Settings) -> Vec<(&'static str, Option<String>)> {
    let Screen { viewport, mobile, scale, .. } = &context.screen;
    // A scenario gets touch and scale only from a preset, so the nearest one stands in.
    let device = settings::device_names()
        .filter_map(|name| Some((name, settings::device(name).ok()?)))
        .filter(|(_, screen)| screen.mobile == *mobile && (*mobile || *scale != 1.0))
        .min_by_key(|(_, screen)| (*screen != context.screen, ((screen.scale - scale).abs() * 100.0) as u32));
    vec![
        ("engine", (launch.engine != Default::default()).then(|| launch.engine.to_string())),
        ("device", device.map(|(name, _)| name.to_string())),
        ("viewport", Some(format!("{}x{}", viewport.width, viewport.height))),
        ("dark", context.dark.then(|| "true".into())),
        ("lang", context.lang.clone()),
    ]
}
