//! Rendering a reel, step by step, while its recording is still being written.

use std::path::{Path, PathBuf};

use clickcast_model::{
    Error, Result,
    settings::{Format, ReelSettings},
};

use super::{layout::Layout, segment::StepSegment, sequencer::Sequencer};
use crate::{
    encode::{self, Encoder},
    output::{StagedFile, Whole, beside},
    store::Recording,
    worker::Worker,
};

/// The largest image that GitHub takes in an issue or a pull request.
const MAX_POSTED_BYTES: u64 = 10_000_000;

#[derive(Debug, Clone)]
pub struct ReelPlan {
    pub out: PathBuf,
    pub settings: ReelSettings,
    /// How many steps the reel means to show, for the progress bar. 0 if that is not known.
    pub steps: usize,
    /// The reel's name, if neither the settings nor the recording give one. It is already redacted, as `site` is.
    pub name: String,
    pub site: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ReelSummary {
    pub size_bytes: u64,
    /// Frames at the reel's rate, so a hold counts for many though it is stored once.
    pub frame_count: u64,
    pub duration_s: f64,
}

impl ReelSummary {
    pub(crate) fn new(size_bytes: u64, frame_count: u64, fps: u32) -> Self {
        Self { size_bytes, frame_count, duration_s: frame_count as f64 / f64::from(fps) }
    }

    /// How to get a smaller file, if this one is too large to be posted as an image.
    pub fn size_warning(&self, format: Format) -> Option<String> {
        let other = match format {
            Format::Gif => ".mp4 or .webp",
            Format::Webp => ".mp4",
            Format::Mp4 | Format::Frames => return None,
        };
        (self.size_bytes > MAX_POSTED_BYTES).then(|| {
            format!(
                "the reel is {:.0} MB, and sites such as GitHub take images of up to {} MB. Write it as {other}, or \
                 use a smaller --size, a lower --fps, or --quality 20",
                self.size_bytes as f64 / 1e6,
                MAX_POSTED_BYTES / 1_000_000
            )
        })
    }
}

/// Where a reel's captions are written, if they are.
pub fn vtt_path(out: &Path, settings: &ReelSettings) -> Option<PathBuf> {
    settings.vtt.then(|| beside(out, ".vtt"))
}

/// Fails at once if the path cannot be written, or the format cannot hold frames of the reel's size.
pub(super) fn open_encoder(recording: &Recording, plan: &ReelPlan) -> Result<Box<dyn Encoder>> {
    if plan.settings.fps == 0 {
        return Err(Error::invalid("a reel needs at least 1 frame a second"));
    }
    encode::open(&plan.out, Layout::new(recording.meta(), &plan.settings).size, &plan.settings)
}

/// A reel whose every picture is in its encoder.
pub(super) struct Rendered {
    pub encoder: Box<dyn Encoder>,
    pub frame_count: u64,
    pub vtt: String,
}

impl Rendered {
    pub fn stage(self, plan: &ReelPlan) -> Result<(Vec<Whole>, ReelSummary)> {
        let reel = self.encoder.finish()?;
        let summary = ReelSummary::new(reel.size, self.frame_count, plan.settings.fps);
        let vtt = vtt_path(&plan.out, &plan.settings).map(|path| StagedFile::new(&path)?.holding(self.vtt.as_bytes()));
        Ok(([reel].into_iter().chain(vtt.transpose()?).collect(), summary))
    }
}

/// A reel being rendered. Nothing appears at its path until it is finished and committed.
pub struct Reel {
    plan: ReelPlan,
    worker: Worker<Rendered>,
}

impl Reel {
    pub fn start(recording: Recording, plan: ReelPlan) -> Result<Self> {
        let encoder = open_encoder(&recording, &plan)?;
        Ok(Self { plan: plan.clone(), worker: Worker::spawn("reel", move || render(&recording, plan, encoder))? })
    }

    /// Waits for the recording to end and for its last step to be rendered. Gives the reel's files.
    pub fn finish(self) -> Result<(Vec<Whole>, ReelSummary)> {
        self.worker.join()?.stage(&self.plan)
    }
}

fn render(recording: &Recording, plan: ReelPlan, encoder: Box<dyn Encoder>) -> Result<Rendered> {
    let dwell = plan.settings.dwell;
    let mut sequencer = Sequencer::new(recording.clone(), plan, encoder)?;
    let mut next = StepSegment::default();
    let mut steps_seen = 0;
    let mut first_paint = None;
    // Steps with nothing to show yet. They are played only if nothing is ever painted.
    let mut unpainted = Vec::new();
    for event in recording.events() {
        let Some(segment) = next.add(event?, steps_seen) else { continue };
        steps_seen += 1;
        if first_paint.is_none() {
            first_paint = find_first_paint(recording, segment.end)?;
        }
        match first_paint {
            Some(first_paint) => sequencer.play(&segment, first_paint)?,
            None => unpainted.push(segment),
        }
    }

    if steps_seen == 0 {
        let last = recording.frame_count().checked_sub(1).map(|last| recording.frame(last)).transpose()?;
        let end = last.map_or(0.0, |frame| frame.time);
        sequencer.play(&StepSegment { end, hold: dwell, ..next }, find_first_paint(recording, end)?.unwrap_or(end))?;
    } else if first_paint.is_none() {
        unpainted.iter().try_for_each(|segment| sequencer.play(segment, 0.0))?;
    }
    sequencer.finish()
}

/// The time of the first frame with anything in it, if that came by `deadline`.
fn find_first_paint(recording: &Recording, deadline: f64) -> Result<Option<f64>> {
    for index in 0..recording.frame_at(deadline).map_or(0, |last| last + 1) {
        let frame = recording.frame(index)?;
        if !frame.blank {
            return Ok(Some(frame.time));
        }
    }
    Ok(None)
}
