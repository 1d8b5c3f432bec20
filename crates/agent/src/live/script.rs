//! Saving what an agent did: as a scenario that replays it, or as a reel with its sidecar.

use std::path::PathBuf;

use clickcast_media::{output::beside, render::ReelPlan};
use clickcast_model::{
    Error, Result,
    action::Action,
    request::SidecarRequest,
    scenario,
    settings::{Format, ReelSettings, Screen},
    text::printable,
    timeline::EventKind,
};
use clickcast_session::{
    artifacts::{ArtifactWriter, RunMetadata},
    plan::plan_sidecar,
};
use serde_json::{Map, Value};

use super::AgentSession;
use crate::access::OutputFile;

pub enum Saved {
    Scenario { steps: usize, variables: Vec<String> },
    Reel { seconds: f64, sidecar: Option<PathBuf> },
}

/// A name for the variable that stands in for what was typed into `field`.
fn variable_name(field: &str) -> String {
    let quoted = field.rsplit('"').nth(1).unwrap_or(field).to_lowercase();
    let words: Vec<_> =
        quoted.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| !word.is_empty()).take(3).collect();
    if words.is_empty() { "secret".into() } else { words.join("_") }
}

impl AgentSession {
    pub fn save(&mut self, file: &OutputFile) -> Result<Saved> {
        let extension = file.path().extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if self.script.is_empty() {
            return Err(Error::invalid("nothing has been done yet, so there is nothing to save"));
        }
        match serde_json::from_value(extension.as_str().into()) {
            _ if matches!(extension.as_str(), "yml" | "yaml") => self.save_scenario(file),
            Ok(format @ (Format::Gif | Format::Mp4 | Format::Webp)) => self.save_reel(file, format),
            _ => Err(Error::invalid("the path must end in .yml for a scenario, or in .gif, .mp4 or .webp for a reel")),
        }
    }

    fn save_scenario(&self, file: &OutputFile) -> Result<Saved> {
        let mut variables: Vec<(String, String)> = Vec::new();
        let mut lines = Vec::new();
        for step in &self.script {
            let mut fields = step.action.fields()?;
            for (key, field) in &mut fields {
                let name = match (&step.action, key.as_str()) {
                    (Action::Type(typing), "text") => variable_name(&self.redact(&typing.into.to_string())),
                    (Action::Dialog(_), "text") => "answer".into(),
                    (_, "expression") => "script".into(),
                    _ => key.clone(),
                };
                // Braces of its own would be taken for a variable, so such text has to be one.
                for text in texts_in(field).into_iter().filter(|text| self.is_secret(text) || text.contains("{{")) {
                    let known = variables.iter().position(|(_, value)| value == text).unwrap_or_else(|| {
                        let taken = variables.iter().filter(|(known, _)| known.starts_with(&name)).count();
                        let name = if taken == 0 { name.clone() } else { format!("{name}_{}", taken + 1) };
                        variables.push((name, text.clone()));
                        variables.len() - 1
                    });
                    *text = format!("{{{{ {} }}}}", variables[known].0);
                }
            }
            lines.push(step_line(step.action.name(), fields, step.label.as_deref().map(|label| self.redact(label))));
        }
        let variables: Vec<_> = variables.into_iter().map(|(name, _)| name).collect();
        let flags: String = variables.iter().map(|name| format!(" --var {name}=…")).collect();
        let text = format!("# clickcast run FILE{flags}\nmeta:\n{}steps:\n{}\n", self.meta(), lines.join("\n"));
        file.write(text.as_bytes())?;
        Ok(Saved::Scenario { steps: lines.len(), variables })
    }

    fn is_secret(&self, text: &str) -> bool {
        self.redactor().knows(text) || self.redact(text) != text
    }

    fn meta(&self) -> String {
        let context = &self.settings.context;
        let Screen { viewport, mobile, scale, .. } = &context.screen;
        let preset = clickcast_model::settings::device_names()
            .filter_map(|name| Some((name, clickcast_model::settings::device(name).ok()?)));
        // A scenario gets touch and scale only from a preset, so the nearest one stands in.
        let alike = preset.filter(|(_, screen)| screen.mobile == *mobile && (*mobile || *scale != 1.0));
        let nearest =
            alike.min_by_key(|(_, screen)| (*screen != context.screen, ((screen.scale - scale).abs() * 100.0) as u32));
        let engine = self.settings.launch.engine;
        let lines = ((engine != Default::default()).then(|| format!("engine: {engine}")).into_iter())
            .chain(nearest.map(|(name, _)| format!("device: {}", Value::from(name))))
            .chain([format!("viewport: {}x{}", viewport.width, viewport.height)])
            .chain(context.dark.then(|| "dark: true".into()))
            .chain(context.lang.iter().map(|lang| format!("lang: {lang}")));
        lines.map(|line| format!("  {line}\n")).collect()
    }

    fn save_reel(&self, file: &OutputFile, format: Format) -> Result<Saved> {
        let session = self
            .session
            .as_ref()
            .ok_or_else(|| Error::invalid("the browser has been closed, and its recording with it"))?;
        let sidecar = self.access.output(beside(file.path(), ".json"))?;
        self.access.check(beside(file.path(), ".frames"))?;
        let recording = session.event_log.recorder.snapshot()?;
        let events = recording.events().collect::<Result<Vec<_>>>()?;
        let (title, subtitle) = clickcast_report::titles::recorded_titles(&events);
        let mut ends = Vec::new();
        for event in events {
            if let clickcast_model::timeline::Event {
                step: Some(position), kind: EventKind::Step { end, .. }, ..
            } = event
            {
                ends.extend(self.records.get(position).map(|record| (record.clone(), end)));
            }
        }
        let plan = ReelPlan {
            out: file.path().into(),
            settings: ReelSettings { format, ..self.settings.reel.clone() },
            steps: ends.len(),
            title,
            subtitle,
        };
        let mut writer = ArtifactWriter::start(recording, plan, plan_sidecar(SidecarRequest::default())?)?;
        writer.add_filmed(ends)?;
        // Rendering takes a while, so both paths are checked again just before they are written.
        let artifacts = writer.finish(&RunMetadata::of(session), |_, _| file.check_free().and(sidecar.check_free()))?;
        file.record();
        sidecar.record();
        Ok(Saved::Reel { seconds: artifacts.reel.duration_s, sidecar: artifacts.sidecar_path })
    }
}

fn texts_in(value: &mut Value) -> Vec<&mut String> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter_mut().flat_map(texts_in).collect(),
        _ => Vec::new(),
    }
}

/// JSON is YAML, and leaves no doubt about what is text.
fn step_line(name: &str, mut fields: Map<String, Value>, label: Option<String>) -> String {
    let is_default = |key: &str, value: &Value| {
        value.is_null()
            || *value == false
            || value.as_array().is_some_and(Vec::is_empty)
            || (value.as_f64() == Some(0.0) && !matches!(key, "wait" | "by"))
    };
    fields.retain(|key, value| !is_default(key, value));
    let body = match scenario::main_field(name).and_then(|main| fields.get(main)).filter(|_| fields.len() == 1) {
        Some(only) => only.to_string(),
        None => format!(
            "{{ {} }}",
            fields.iter().map(|(key, value)| format!("{key}: {value}")).collect::<Vec<_>>().join(", ")
        ),
    };
    let label = label.map(|label| format!("\n    label: {}", Value::from(label))).unwrap_or_default();
    printable(&format!("  - {name}: {body}{label}"))
}
