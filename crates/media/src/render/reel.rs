//! Rendering a reel, step by step, while its recording is still being written.

use std::path::PathBuf;

use clickcast_model::{Error, Result, settings::ReelSettings};

use super::{counts::RunCounts, segment::StepSegment, sequencer::Sequencer};
use crate::{
    encode::{self, Encoder},
    output::Whole,
    store::Recording,
    worker::Worker,
};

#[derive(Debug, Clone)]
pub struct ReelPlan {
    pub out: PathBuf,
    pub settings: ReelSettings,
    /// How many steps the run means to take, for the progress bar. 0 if that is not known.
    pub steps: usize,
    /// For the title card, already redacted, as `subtitle` is. With neither, the reel has no title card.
    pub title: String,
    pub subtitle: String,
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
}

/// A reel being rendered. Nothing appears at its path until it is finished and committed.
pub struct Reel {
    fps: u32,
    worker: Worker<(Box<dyn Encoder>, u64)>,
}

impl Reel {
    /// Starts rendering. Fails at once if the path cannot be written, or the format cannot hold frames of this size.
    pub fn start(recording: Recording, plan: ReelPlan) -> Result<Self> {
        let fps = plan.settings.fps;
        if fps == 0 {
            return Err(Error::invalid("a reel needs at least 1 frame a second"));
        }
        let encoder = encode::open(&plan.out, recording.meta().canvas(), &plan.settings)?;
        Ok(Self { fps, worker: Worker::spawn("reel", move || render(&recording, plan, encoder))? })
    }

    /// Waits for the recording to end and for its last step to be rendered.
    pub fn finish(self) -> Result<(Whole, ReelSummary)> {
        let (encoder, frame_count) = self.worker.join()?;

        let whole = encoder.finish()?;
        let summary = ReelSummary::new(whole.size, frame_count, self.fps);
        Ok((whole, summary))
    }
}

fn render(recording: &Recording, plan: ReelPlan, encoder: Box<dyn Encoder>) -> Result<(Box<dyn Encoder>, u64)> {
    let dwell = plan.settings.dwell;
    let mut sequencer = Sequencer::new(recording.clone(), plan, encoder)?;
    let mut next = StepSegment::default();
    let mut counts = RunCounts::default();
    let mut steps_seen = 0;
    let mut first_paint = None;
    // Steps with nothing to show yet. They are played only if nothing is ever painted.
    let mut unpainted = Vec::new();
    for event in recording.events() {
        let event = event?;
        counts.add(&event);
        let Some(segment) = next.add(event, steps_seen) else { continue };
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
    sequencer.finish(counts)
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
