//! Turns a request into a plan, making every check that needs no browser.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use clickcast_browser::Browser;
use clickcast_files::{config, input, store::real};
use clickcast_media::{
    output::{beside, check_writable},
    render::vtt_path,
};
use clickcast_model::{
    Error, Result,
    action::{Action, Screenshot},
    check,
    gates::{FailOn, Gates, Ignored},
    pattern::Pattern,
    redact::Redactor,
    request::{LogOptions, RecordRequest, RunRequest, SidecarRequest},
    scenario::{self, IncludedFile, Scenario},
    settings::{self, Engine, Format, Layers, Settings, Source},
    step::Step,
};

use crate::{
    har, logs, secrets,
    session::{SessionOptions, read_state},
};

const MAX_SCENARIO_MB: u64 = 4;

/// A scenario that is ready to run.
#[derive(Debug, Clone)]
pub struct RunPlan {
    pub steps: Vec<Step>,
    /// More steps may follow these.
    pub open_ended: bool,
    pub name: Option<String>,
    pub out: PathBuf,
    pub settings: Settings,
    pub sidecar: SidecarOptions,
    pub ignore: Vec<Ignored>,
    pub fail_on: Gates,
    pub logs: LogOptions,
    /// Where to keep the recording.
    pub recording: Option<PathBuf>,
    /// Where to keep the sign-in.
    pub save_state: Option<PathBuf>,
    pub save_har: Option<PathBuf>,
    /// The variables that were given, by name. They are already filled into the steps.
    pub variables: Vec<(String, String)>,
    /// Warnings to show before the run starts.
    pub warnings: Vec<String>,
}

impl RunPlan {
    pub fn first_url(&self) -> Option<&String> {
        self.steps.iter().find_map(|step| if let Action::Goto(goto) = &step.action { Some(&goto.url) } else { None })
    }

    /// The options of its session, which knows the plan's secrets from the start.
    pub(crate) fn session(&self, shared: Option<Arc<Browser>>) -> SessionOptions {
        let mut redactor = Redactor::new(self.sidecar.redact_patterns.clone(), self.sidecar.strip_query_strings);
        secrets::learn_from_variables(&mut redactor, &self.variables);
        self.steps.iter().for_each(|step| secrets::learn_from_step(&mut redactor, step));
        let (downloads, folder) = (beside(&self.out, ".downloads"), self.recording.clone());
        SessionOptions {
            name: self.name.clone(),
            downloads,
            folder,
            shared,
            ..SessionOptions::new(self.settings.clone(), redactor)
        }
    }
}

#[derive(Debug, Clone)]
pub struct SidecarOptions {
    pub write: bool,
    pub with_feedback: bool,
    pub redact_patterns: Vec<Pattern>,
    pub strip_query_strings: bool,
    pub dump_elements: bool,
}

pub fn plan_run(request: RunRequest) -> Result<RunPlan> {
    plan_scenario(request, RunKind::Reel)
}

/// What a scenario is run for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RunKind {
    Reel,
    /// `out` and `save_recording` are folders, and the scenario's file name names its outputs.
    OneOfSeveralReels,
    /// As one of several, but on the real clock and at its own scale, whatever its reel would need.
    Check,
}

pub fn plan_scenario(request: RunRequest, kind: RunKind) -> Result<RunPlan> {
    let among_others = kind != RunKind::Reel;
    let mut warnings = Vec::new();
    let layers = config::layers(&request.settings, &mut warnings)?;
    let (sidecar, fail_on) = (plan_sidecar(request.sidecar)?, Gates::parse(&request.fail_on, &request.fail_on_ignore)?);
    request.variables.keys().try_for_each(|name| scenario::check_variable_name(name))?;
    if let Some(url) =
        request.url.as_ref().filter(|url| !(url.starts_with('/') && request.variables.contains_key("base_url")))
    {
        check::url(url).map_err(|error| error.within("--url"))?;
    }

    let file = Path::new(&request.scenario);
    let text = request.text.map_or_else(|| read_scenario(file), Ok).map_err(|error| error.within("scenario"))?;
    let source = scenario::Source { name: &request.scenario, text: &text };
    let mut scenario = scenario::load(source, &request.variables, request.url.as_deref(), &read_included)?;
    warnings.append(&mut scenario.warnings);

    let layers = layers.with(Source::Scenario, std::mem::take(&mut scenario.settings));
    let mut settings = plan_settings(&layers)?;
    check::length(&scenario.steps, settings.reel.dwell).map_err(|error| source.at(scenario.lines[0], error))?;
    let asked = [(&request.out, Source::Flag), (&scenario.out, Source::Scenario)];
    let mut asked = asked.into_iter().find_map(|(out, source)| Some((out.as_deref()?, source)));
    let stem = file.file_stem().unwrap_or_default();
    let own_path;
    let is_into_folder = settings.reel.format != Format::Frames && request.out.as_deref().is_some_and(names_folder);
    if is_into_folder || among_others && (request.out.is_some() || scenario.out.is_none()) {
        let named = scenario.out.as_deref().map(|out| (out, Source::Scenario));
        let format = settings::choose_output(named, (settings.reel.format, layers.source("format")))?.format;
        let ending = if format == Format::Frames { "/".into() } else { format!(".{format}") };
        own_path = format!("{}{ending}", shared_folder(request.out.as_deref())?.join(stem).display());
        asked = Some((&own_path, Source::Flag));
    }
    let out = plan_output(asked, &layers, &mut settings, &sidecar, Some(file), &mut warnings)?;
    check_step_files(&scenario, source, &out)?;
    if kind != RunKind::Check {
        plan_filming(&layers, &mut settings, &fail_on)?;
    }
    let save_state = plan_save_state(request.save_state, &out)?;
    let save_har = plan_save_har(request.save_har, &settings)?;

    let recording = request.save_recording.map(PathBuf::from);
    let recording = recording.map(|folder| if among_others { folder.join(stem) } else { folder });
    recording.as_deref().map_or(Ok(()), |folder| check_recording_folder(folder, &out))?;

    logs::check(&request.logs)?;
    let variables = request.variables.into_iter().collect();
    Ok(RunPlan {
        steps: scenario.steps,
        open_ended: false,
        name: scenario.name,
        ignore: scenario.ignore,
        fail_on,
        logs: request.logs,
        out,
        settings,
        sidecar,
        recording,
        save_state,
        save_har,
        variables,
        warnings,
    })
}

fn names_folder(out: &str) -> bool {
    let path = Path::new(out);
    let looks_it = path.extension().is_none() || out.ends_with(std::path::is_separator) || path.is_dir();
    !out.is_empty() && looks_it && shared_folder(Some(out)).is_ok()
}

pub fn shared_folder(out: Option<&str>) -> Result<&Path> {
    let folder = Path::new(out.unwrap_or_default());
    if folder.extension().is_some_and(|own| ["gif", "mp4", "webp"].iter().any(|reel| own.eq_ignore_ascii_case(reel))) {
        let error = Error::usage(format!("several scenarios would all write {}", folder.display()));
        return Err(error.hint("Give --out a folder, and choose the format with --format."));
    }
    Ok(folder)
}

pub fn plan_record(request: RecordRequest) -> Result<RunPlan> {
    let fail_on = Gates::parse(&request.fail_on, &request.fail_on_ignore)?;
    let RecordRequest { steps, open_ended, name, logs, .. } = request;
    logs::check(&logs)?;
    for (index, step) in steps.iter().enumerate() {
        check::step(step).map_err(|error| error.within(&format!("step {index} ({})", step.action.name())))?;
    }
    let mut warnings = Vec::new();
    let layers = config::layers(&request.settings, &mut warnings)?;
    let (sidecar, mut settings) = (plan_sidecar(request.sidecar)?, plan_settings(&layers)?);
    check::length(&steps, settings.reel.dwell)?;
    let asked = request.out.as_deref().map(|out| (out, Source::Flag));
    let out = plan_output(asked, &layers, &mut settings, &sidecar, None, &mut warnings)?;
    let recording = request.save_recording.map(PathBuf::from);
    recording.as_deref().map_or(Ok(()), |folder| check_recording_folder(folder, &out))?;
    plan_filming(&layers, &mut settings, &fail_on)?;
    let save_state = plan_save_state(request.save_state, &out)?;
    let save_har = plan_save_har(request.save_har, &settings)?;
    let (ignore, variables) = Default::default();
    Ok(RunPlan {
        steps,
        open_ended,
        name,
        out,
        settings,
        sidecar,
        ignore,
        fail_on,
        logs,
        recording,
        save_state,
        save_har,
        variables,
        warnings,
    })
}

/// Chooses the reel's path, checks that it and the sidecar can be written, and puts its format into `settings`.
pub fn plan_output(
    asked: Option<(&str, Source)>,
    layers: &Layers,
    settings: &mut Settings,
    sidecar: &SidecarOptions,
    scenario: Option<&Path>,
    warnings: &mut Vec<String>,
) -> Result<PathBuf> {
    let output = settings::choose_output(asked, (settings.reel.format, layers.source("format")))?;
    settings.reel = layers.reel(output.format)?;
    warnings.extend(output.warning);

    check_writable(&output.path, output.format == Format::Frames)?;
    let sidecar_path = sidecar.write.then(|| PathBuf::from(format!("{}.json", output.path.display())));
    let others: Vec<_> = sidecar_path.into_iter().chain(vtt_path(&output.path, &settings.reel)).collect();
    others.iter().try_for_each(|path| check_writable(path, false))?;
    for written in [&output.path].into_iter().chain(&others) {
        check_spares(written, [scenario, settings.context.state.as_deref()])?;
    }
    Ok(output.path)
}

/// Chooses the page's clock and scale. It comes after `plan_output`, since the format decides the frame rate.
pub fn plan_filming(layers: &Layers, settings: &mut Settings, gates: &Gates) -> Result<()> {
    let timing_gate = gates.iter().find(|gate| matches!(gate, FailOn::Flicker | FailOn::LayoutShift));
    layers.film_for_reel(settings, timing_gate.map(|gate| gate.to_string()).as_deref())
}

/// Only a file that is a sign-in already may be replaced.
fn plan_save_state(path: Option<String>, out: &Path) -> Result<Option<PathBuf>> {
    let Some(path) = path.map(PathBuf::from) else { return Ok(None) };
    check_writable(&path, false)?;
    let is_output = ["", ".json", ".vtt"].iter().any(|suffix| real(&beside(out, suffix)) == real(&path));
    let is_other_file = path.metadata().is_ok_and(|file| file.len() > 0) && read_state(&path).is_err();
    let cause = match () {
        () if is_output => "the reel or its sidecar goes there",
        () if is_other_file => "it holds something other than a sign-in",
        () => return Ok(Some(path)),
    };
    Err(Error::io("save the sign-in to", &path, cause).hint("Choose another file for --save-state."))
}

/// Only a file that is a HAR file already may be replaced.
fn plan_save_har(path: Option<String>, settings: &Settings) -> Result<Option<PathBuf>> {
    let Some(path) = path.map(PathBuf::from) else { return Ok(None) };
    if settings.launch.engine != Engine::Chromium {
        return Err(Error::unsupported(format!("{} cannot save a HAR file", settings.launch.engine)));
    }
    check_writable(&path, false)?;
    check_spares(&path, [settings.context.har.as_deref()])?;
    let cause = match () {
        () if !path.extension().is_some_and(|own| own.eq_ignore_ascii_case("har")) => "its name does not end in .har",
        () if path.metadata().is_ok_and(|file| file.len() > 0) && har::read(&path).is_err() => {
            "it holds something else"
        }
        () => return Ok(Some(path)),
    };
    Err(Error::io("save the traffic to", &path, cause).hint("Choose another file for --save-har."))
}

pub fn plan_sidecar(request: SidecarRequest) -> Result<SidecarOptions> {
    Ok(SidecarOptions {
        write: request.write.unwrap_or(true),
        with_feedback: request.with_feedback,
        redact_patterns: request.redact_patterns.iter().map(|source| Pattern::new(source)).collect::<Result<_>>()?,
        strip_query_strings: request.strip_query_strings,
        dump_elements: request.dump_elements,
    })
}

/// The settings for any command that opens pages.
pub fn plan_settings(layers: &Layers) -> Result<Settings> {
    let settings = config::resolve(layers)?;
    settings.context.state.as_deref().map(read_state).transpose()?;
    Ok(settings)
}

fn read_scenario(file: &Path) -> Result<String> {
    let missing = || match file.to_str().is_some_and(|name| name.starts_with("http://") || name.starts_with("https://"))
    {
        true => input::missing(file).hint("`run` takes a scenario's file. To record a bare URL, use `clickcast auto`."),
        false => input::missing(file),
    };
    input::read_text(file, MAX_SCENARIO_MB)?.ok_or_else(missing)
}

fn read_included(scenario: &str, path: &str) -> Result<IncludedFile> {
    let file = Path::new(scenario).with_file_name(path);
    let missing = || input::missing(&file).hint("Check the path. It is relative to the file that includes it.");
    let text = input::read_text(&file, MAX_SCENARIO_MB)?.ok_or_else(missing)?;
    Ok(IncludedFile { name: file.display().to_string(), text })
}

/// Checks that the folder is new or empty, so that an earlier recording is never replaced.
fn check_recording_folder(folder: &Path, out: &Path) -> Result<()> {
    check_writable(folder, true)?;
    let cause = match folder.read_dir().map(|mut files| files.next()) {
        Ok(Some(_)) => "it already holds files",
        _ if folder == out => "the reel goes there",
        _ => return Ok(()),
    };
    Err(Error::io("record into", folder, cause).hint("Choose a new or empty folder."))
}

/// Fails if writing `written` would replace one of the inputs.
pub(crate) fn check_spares<'a>(written: &Path, inputs: impl IntoIterator<Item = Option<&'a Path>>) -> Result<()> {
    let Ok(target) = written.canonicalize() else { return Ok(()) };
    if inputs.into_iter().flatten().any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
        return Err(Error::io("write", written, "it is one of the inputs").hint("Choose another output path."));
    }
    Ok(())
}

/// Checks that required steps can save their pictures and find their uploads.
fn check_step_files(scenario: &Scenario, source: scenario::Source, out: &Path) -> Result<()> {
    // The run may make a file before it uploads it: a screenshot, or a download, which is kept beside the reel.
    let mut made = vec![out.to_string_lossy().into_owned()];
    for (step, line) in scenario.steps.iter().zip(&scenario.lines) {
        match &step.action {
            Action::Screenshot(Screenshot { path: Some(path), .. }) => {
                if !step.optional && check_writable(Path::new(path), false).is_err() {
                    let error = Error::invalid("the screenshot's `path` cannot be written");
                    return Err(source.at(*line, error.hint("Name a file in a folder that you can write to.")));
                }
                made.push(path.clone());
            }
            Action::Upload(upload) if !step.optional => {
                let will_exist = |file: &String| made.iter().any(|made| file.contains(made.trim_start_matches("./")));
                let files = upload.files.as_slice();
                if let Some(index) = files.iter().position(|file| !Path::new(file).exists() && !will_exist(file)) {
                    let which = if files.len() == 1 { "the file".to_owned() } else { format!("file {}", index + 1) };
                    let error = Error::invalid(format!("{which} to upload does not exist"));
                    return Err(source.at(*line, error.hint("Check the path. It is relative to the working folder.")));
                }
            }
            _ => {}
        }
    }
    Ok(())
}
