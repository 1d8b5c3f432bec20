//! Writes a run's artifacts: the reel, each step's settled frame, and the sidecar.

use std::{
    path::{Path, PathBuf},
    time::Instant,
};

use clickcast_media::{
    analysis,
    footage::Footage,
    output::{StagedFile, StagedFolder, beside, sweep},
    present::{SheetOptions, sheet},
    render::{Reel, ReelPlan, ReelSummary, vtt_path},
    store::Recording,
};
use clickcast_model::{
    Error, Result, VERSION,
    evidence::{Analysis, Warning},
    gates::{FailOn, Gates, StillNotes},
    graph::Graph,
    redact::Redactor,
    request::RunOutcome,
    settings::{Format, Grid, ReelSettings},
    sidecar::{self, Annotate, GridRecord, Media, Sidecar, SkipReason, StepRecord, Timeline},
    step::Status,
    text::cut,
    timeline::{CaptureInfo, DialogKind, EventKind, normalize},
};
use clickcast_report::gates::{STEADY_EXTENSION, failed_gates};

use crate::{
    plan::SidecarOptions,
    session::{Executed, Session},
    stills::Stills,
};

const SHEET_QUALITY: u8 = 85;

pub struct ArtifactWriter {
    out: PathBuf,
    settings: ReelSettings,
    options: SidecarOptions,
    recording: Recording,
    reel: Reel,
    /// The folder of step frames. `None` without a sidecar, which is what refers to them.
    frames: Option<StagedFolder>,
    analysis: Option<analysis::Following>,
    gates: Gates,
    warned_dialogs: Vec<DialogKind>,
    pub steps: Vec<StepRecord>,
    pub warnings: Vec<String>,
}

pub struct Artifacts {
    format: Format,
    vtt_path: Option<PathBuf>,
    failed_gates: Vec<String>,
    pub reel: ReelSummary,
    pub sidecar: Sidecar,
    pub sidecar_path: Option<PathBuf>,
}

/// The sidecar's fields that do not come from the recording.
pub struct RunMetadata {
    pub redactor: Redactor,
    pub engine: String,
    pub browser: String,
    pub duration: f64,
    pub stills: Vec<StillNotes>,
}

impl RunMetadata {
    pub fn of(session: &Session) -> Self {
        Self {
            redactor: session.event_log.redactor.lock().clone(),
            engine: session.settings.launch.engine.to_string(),
            browser: session.browser.version(),
            duration: session.clock.now(),
            stills: session.stills.iter().flat_map(Stills::notes).collect(),
        }
    }
}

impl Artifacts {
    /// The run's outcome, assuming that no step failed.
    pub fn outcome(&self, began: Instant) -> RunOutcome {
        let worked =
            |step: &&StepRecord| step.status == Status::Ok || step.skip_reason == Some(SkipReason::OptionalNoReaction);
        let count = |actions: &[&str]| {
            self.sidecar.steps.iter().filter(worked).filter(|step| actions.contains(&&*step.action)).count()
        };
        let gates = self.failed_gates.iter().map(|gate| format!("--fail-on {gate}")).collect::<Vec<_>>();
        RunOutcome {
            ok: gates.is_empty(),
            cancelled: false,
            out: self.sidecar.media.path.clone(),
            format: self.format,
            size_bytes: self.reel.size_bytes,
            frame_count: self.reel.frame_count,
            duration_s: self.reel.duration_s,
            wall_s: began.elapsed().as_secs_f64(),
            pages: count(&["goto"]),
            clicks: count(&["click", "dblclick"]),
            sidecar_path: self.sidecar_path.as_ref().map(|path| path.display().to_string()),
            vtt_path: self.vtt_path.as_ref().map(|path| path.display().to_string()),
            failed_step: None,
            error: (!gates.is_empty())
                .then(|| Error::new(clickcast_model::ErrorCode::ExpectationFailed, gates.join("\n"))),
            warnings: self.reel.size_warning(self.format).into_iter().collect(),
        }
    }
}

/// Removes killed runs' partial files from each `.frames` folder beside `out`: no later run may reuse their names.
fn sweep_frames_beside(out: &Path) {
    let Ok(out) = std::path::absolute(out) else { return };
    for entry in out.parent().into_iter().flat_map(Path::read_dir).flatten().flatten() {
        if entry.file_name().to_string_lossy().ends_with(".frames") && entry.file_type().is_ok_and(|kind| kind.is_dir())
        {
            sweep(&entry.path());
        }
    }
}

impl ArtifactWriter {
    /// Starts rendering the reel in the background, as the recording grows.
    pub fn start(recording: Recording, plan: ReelPlan, options: SidecarOptions) -> Result<Self> {
        let out = plan.out.clone();
        sweep_frames_beside(&out);
        let frames = options.write.then(|| StagedFolder::new(&beside(&out, ".frames"))).transpose()?;
        let reel = Reel::start(recording.clone(), plan.clone())?;
        let analysis = options.write.then(|| analysis::follow(recording.clone()));
        Ok(Self {
            out,
            settings: plan.settings,
            options,
            recording,
            reel,
            frames,
            analysis,
            gates: Gates::default(),
            warned_dialogs: Vec::new(),
            steps: Vec::new(),
            warnings: Vec::new(),
        })
    }

    /// Sets the gates. Each one that trips goes into the sidecar's `errors`, and fails the outcome.
    pub fn fail_on(&mut self, gates: &Gates) {
        if gates.has(FailOn::Flicker) || gates.has(FailOn::LayoutShift) {
            self.analysis.get_or_insert_with(|| analysis::follow(self.recording.clone()));
        }
        self.gates = gates.clone();
    }

    pub fn is_gated(&self) -> bool {
        !self.gates.is_empty()
    }

    pub fn add_executed(&mut self, executed: &Executed) -> Result<()> {
        if let (Some(folder), Some(png)) = (&mut self.frames, &executed.steady) {
            folder.write(&format!("step-{:04}.{STEADY_EXTENSION}", self.steps.len()), png)?;
        }
        for event in &executed.events {
            if let EventKind::PermissionAsked { permission } = event.kind {
                let warning = format!("the page asked for {permission} permission, which `grant: {permission}` gives");
                self.warnings.extend((!self.warnings.contains(&warning)).then_some(warning));
            }
            if let EventKind::Dialog { dialog, message, .. } = &event.kind
                && dialog.is_browsers()
                && !self.warned_dialogs.contains(dialog)
            {
                let about = if message.is_empty() { String::new() } else { format!(" for {:?}", cut(message, 120)) };
                let step = executed.record.index;
                self.warnings.push(format!("the browser's {dialog} dialog was dismissed{about}, first in step {step}"));
                self.warned_dialogs.push(*dialog);
            }
        }
        self.add(executed.record.clone(), executed.picture.as_deref())
    }

    /// Adds a step's record. `picture` is its settled frame, as a PNG.
    pub fn add(&mut self, mut record: StepRecord, picture: Option<&[u8]>) -> Result<()> {
        if let (Some(folder), Some(png)) = (&mut self.frames, picture) {
            let name = format!("step-{:04}.png", self.steps.len());
            folder.write(&name, png)?;
            record
                .frames
                .push(format!("{}/{name}", beside(&self.out, ".frames").file_name().unwrap_or_default().display()));
        }
        self.steps.push(record);
        Ok(())
    }

    /// Adds steps that have no screenshot. Each uses the recorded frame at the time paired with it.
    pub fn add_from_recording(&mut self, steps: impl IntoIterator<Item = (StepRecord, f64)>) -> Result<()> {
        let recording = self.recording.clone();
        let mut playback = recording.playback();
        for (record, end) in steps {
            let frame = recording.frame_at(end).filter(|_| self.frames.is_some());
            let picture = frame.map(|frame| playback.seek(frame)?.to_png()).transpose()?;
            self.add(record, picture.as_deref())?;
        }
        Ok(())
    }

    /// Finishes the visual analysis, and writes its contact sheet.
    fn finish_analysis(&mut self) -> Result<Analysis> {
        let Some(following) = self.analysis.take() else { return Ok(Analysis::default()) };
        let footage = Footage::of(self.recording.clone())?;
        let analysis = following.finish(&footage)?;
        if let Some(folder) = &mut self.frames {
            folder.write("sheet.jpg", &sheet(&footage, &analysis, SheetOptions::of(None))?.to_jpeg(SHEET_QUALITY)?)?;
        }
        Ok(analysis)
    }

    /// Closes the session's page and browser, and writes the artifacts while the browser exits.
    pub async fn wrap_up(
        self,
        session: &Session,
        amend: impl FnOnce(&mut Sidecar, &Redactor) -> Result<()>,
    ) -> Result<Artifacts> {
        session.page.close().await;
        let browser = session.owns_browser.then(|| session.browser.clone());
        let closing = browser.map(|browser| tokio::spawn(async move { browser.close().await }));
        let artifacts =
            session.event_log.recorder.finish().and_then(|()| self.finish(&RunMetadata::of(session), amend));
        if let Some(closing) = closing {
            closing.await.map_err(Error::internal)?;
        }
        artifacts
    }

    /// Writes the artifacts, blocking until the recording and the reel end. `amend` makes the sidecar's last edits.
    pub fn finish(
        mut self,
        metadata: &RunMetadata,
        amend: impl FnOnce(&mut Sidecar, &Redactor) -> Result<()>,
    ) -> Result<Artifacts> {
        // The reel and the steps are worth having even when there is nothing to analyse.
        let analysis = self.finish_analysis();
        let unchecked = analysis.as_ref().err().filter(|_| self.gates.has(FailOn::Flicker));
        let unchecked = unchecked.map(|error| FailOn::Flicker.unchecked_line(&error.message));
        let analysis = analysis.unwrap_or_else(|error| Analysis {
            warnings: vec![Warning::capture(error.message)],
            ..Analysis::default()
        });
        let (reel_files, reel) = self.reel.finish()?;
        let media = Media {
            path: self.out.display().to_string(),
            format: self.settings.format.to_string(),
            size_bytes: reel.size_bytes,
            frame_count: reel.frame_count,
            duration_s: reel.duration_s,
            fps: self.settings.fps,
        };
        let mut sidecar = Sidecar {
            warnings: self.warnings.iter().map(|warning| metadata.redactor.text(warning)).collect(),
            feedback: self.options.with_feedback.then(clickcast_report::support::feedback),
            ..sidecar_of(metadata, &self.recording, &self.steps, media, self.settings.grid)?
        };
        if let Some(timeline) = &mut sidecar.timeline {
            let Analysis { findings, warnings, .. } = metadata.redactor.all(&analysis)?;
            (timeline.findings, timeline.warnings) = (findings, Warning::messages(warnings));
        }
        let failed_gates: Vec<_> = failed_gates(&self.gates, &sidecar).into_iter().chain(unchecked).collect();
        sidecar.errors.clone_from(&failed_gates);
        amend(&mut sidecar, &metadata.redactor)?;
        let sidecar_path = self.options.write.then(|| beside(&self.out, ".json"));
        let frames = self.frames.map(StagedFolder::finish).transpose()?;
        let stage = |path| StagedFile::new(path)?.holding(sidecar::to_ascii_json(&sidecar)?.as_bytes());
        let json = sidecar_path.as_deref().map(stage).transpose()?;
        for whole in frames.into_iter().chain(reel_files).chain(json) {
            whole.commit()?;
        }
        let vtt_path = vtt_path(&self.out, &self.settings);
        Ok(Artifacts { format: self.settings.format, vtt_path, failed_gates, reel, sidecar, sidecar_path })
    }
}

pub fn sidecar_of(
    metadata: &RunMetadata,
    recording: &Recording,
    steps: &[StepRecord],
    media: Media,
    grid: Option<Grid>,
) -> Result<Sidecar> {
    let (meta, redactor) = (recording.meta(), &metadata.redactor);
    let events: Vec<_> = recording.events().collect::<Result<_>>()?;
    let timeline = Timeline {
        version: sidecar::TIMELINE_VERSION,
        browser: metadata.browser.clone(),
        capture: CaptureInfo::of(&events),
        scale: meta.scale,
        tour: None,
        findings: Vec::new(),
        stills: metadata.stills.clone(),
        warnings: Vec::new(),
        events: normalize(events),
    };
    // Redact again, since a later step may have shown that some earlier text was a secret.
    let steps = redactor.all(&steps.to_vec())?;
    Ok(Sidecar {
        schema_version: sidecar::SCHEMA_VERSION,
        clickcast_version: VERSION.into(),
        url: None,
        engine: metadata.engine.clone(),
        viewport: [meta.viewport.width, meta.viewport.height],
        started_at: humantime::format_rfc3339_micros(meta.started_at).to_string().replace('Z', "+00:00"),
        duration_s: (metadata.duration * 1e3).round() / 1e3,
        media,
        discovered_elements: Vec::new(),
        graph: Graph::of(&steps),
        steps,
        warnings: Vec::new(),
        errors: Vec::new(),
        feedback: None,
        annotate: grid.map(|grid| Annotate { grid: Some(grid_record(grid)) }),
        timeline: Some(redactor.all(&timeline)?),
    })
}

pub fn grid_record(Grid { pitch, color, style }: Grid) -> GridRecord {
    GridRecord { pitch, style, color: format!("#{:08X}", u32::from_be_bytes(color)) }
}
