//! The steps that an agent ran, which it can save as a scenario that replays them, or as a reel with its sidecar.

use std::time::Duration;

use clickcast_media::{output::beside, render::ReelPlan};
use clickcast_model::{
    Error, Result,
    action::{Action, Wait},
    request::SidecarRequest,
    scenario::{self, MAX_STEPS},
    settings::{Format, ReelSettings},
    sidecar::StepRecord,
    step::Step,
    timeline::{Event, EventKind},
};
use clickcast_session::{
    artifacts::{ArtifactWriter, RunMetadata},
    plan::plan_sidecar,
    session::Executed,
};

use super::{
    browser::BrowserSlot,
    saved_steps::{self, RecordedStep, Test},
    step_effects::History,
};
use crate::access::{Access, OutputFile};

/// Leaves room in a scenario for each step's expectations.
const MAX_RECORDED: usize = MAX_STEPS / 4;

#[derive(Default)]
pub struct ScenarioRecorder {
    pub(super) steps: Vec<RecordedStep>,
    pub(super) history: History,
    /// The position of the current browser's first step.
    pub(super) browser_start: usize,
    /// Each mark's label, and the position of the step after it.
    pub(super) marks: Vec<(String, usize)>,
    /// Every step of the current browser.
    pub records: Vec<StepRecord>,
}

impl ScenarioRecorder {
    pub(super) fn begin_browser(&mut self) {
        self.records.clear();
        self.browser_start = self.steps.len();
    }

    pub(super) fn add_record(&mut self, executed: &Executed) {
        if self.records.len() < MAX_STEPS {
            self.records.push(executed.record.clone());
        }
    }

    pub(super) fn add(&mut self, recorded: RecordedStep) {
        let is_wait = |recorded: &RecordedStep| matches!(recorded.step.action, Action::Wait(_));
        // What a wait saw is the result of the last step with an effect, and of any waits since.
        if is_wait(&recorded) && !recorded.expected_texts.is_empty() {
            let cause = self.steps.iter().rposition(|earlier| earlier.has_effect && !is_wait(earlier));
            self.steps[cause.unwrap_or_default()..].iter_mut().for_each(RecordedStep::forget_interim_texts);
        }
        if self.steps.len() < MAX_RECORDED {
            self.steps.push(recorded);
        }
    }

    pub(super) fn set_last_wait(&mut self, duration: Duration, saw_change: bool) {
        if let Some(RecordedStep { step: Step { action: Action::Wait(pause), .. }, has_effect, .. }) =
            self.steps.last_mut()
        {
            pause.wait = Wait::Seconds((duration.as_secs_f64() * 10.0).ceil() / 10.0);
            *has_effect |= saw_change;
        }
    }

    pub fn mark(&mut self, label: &str) {
        self.marks.retain(|(other, _)| other != label.trim());
        self.marks.push((label.trim().into(), self.steps.len()));
    }

    pub(super) fn clear_steps(&mut self) {
        *self = Self { records: std::mem::take(&mut self.records), ..Self::default() };
    }

    /// Gives the words for the reply. `from` names the first step of a scenario.
    pub fn save(&self, file: &OutputFile, from: &str, browser: &BrowserSlot, access: &Access) -> Result<String> {
        let extension = file.path().extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if self.steps.is_empty() {
            return Err(Error::invalid("nothing has been done yet, so there is nothing to save"));
        }
        match serde_json::from_value(extension.as_str().into()) {
            _ if matches!(extension.as_str(), "yml" | "yaml") => self.save_scenario(file, from, browser),
            Ok(Format::Gif | Format::Mp4 | Format::Webp) if !from.trim().is_empty() => {
                Err(Error::usage("from is for a scenario").hint("For a part of the recording, use clip."))
            }
            Ok(format @ (Format::Gif | Format::Mp4 | Format::Webp)) => self.save_reel(file, format, browser, access),
            _ => Err(Error::invalid("the path must end in .yml for a scenario, or in .gif, .mp4 or .webp for a reel")),
        }
    }

    fn save_scenario(&self, file: &OutputFile, from: &str, browser: &BrowserSlot) -> Result<String> {
        let redactor = browser.redactor();
        let start = saved_steps::start(from, &self.steps, &self.marks, &redactor)?;
        let Test { steps, mut summary } = saved_steps::test_from(&self.steps, start, &redactor);
        if steps.is_empty() {
            return Err(Error::invalid("no step has changed anything, so there is nothing to save"));
        }
        let yaml = scenario::to_yaml(&scenario::meta_of(&browser.settings), &steps, &redactor)?;
        file.write(yaml.text.as_bytes())?;
        if browser.settings.context.state.is_some() || browser.settings.launch.cdp.is_some() {
            summary += " If it needs this browser's sign-in, give the run the server's --state or --cdp.";
        }
        let shown = file.path().to_string_lossy();
        // An agent pastes the command into a shell.
        // Windows' shells take no single quotes or escapes, and its paths hold no double quote.
        let file = if cfg!(windows) {
            format!("\"{shown}\"").into()
        } else {
            shlex::try_quote(&shown).map_err(Error::internal)?
        };
        Ok(format!("{summary} Replay it with: clickcast run {file}{}", yaml.flags))
    }

    fn save_reel(&self, file: &OutputFile, format: Format, browser: &BrowserSlot, access: &Access) -> Result<String> {
        let session = browser
            .session()
            .ok_or_else(|| Error::invalid("the browser has been closed, and its recording with it"))?;
        let sidecar = access.output(beside(file.path(), ".json"))?;
        access.check(beside(file.path(), ".frames"))?;
        let recording = session.event_log.recorder.snapshot()?;
        let events = recording.events().collect::<Result<Vec<_>>>()?;
        let (name, site) = (String::new(), clickcast_report::titles::recorded_site_name(&events));
        let mut ends = Vec::new();
        for event in events {
            if let Event { step: Some(position), kind: EventKind::Step { end, .. }, .. } = event {
                ends.extend(self.records.get(position).map(|record| (record.clone(), end)));
            }
        }
        let settings = ReelSettings { format, ..browser.settings.reel.clone() };
        let plan = ReelPlan { out: file.path().into(), settings, steps: ends.len(), name, site };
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
