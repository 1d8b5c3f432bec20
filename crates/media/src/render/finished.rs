//! Rendering a reel from a recording that has ended. Unlike a live one, it can be retimed and stopped.

use clickcast_model::{Error, Result};
use tokio_util::sync::CancellationToken;

use super::{ReelPlan, ReelSummary, reel::open_encoder, segment::StepSegment, sequencer::Sequencer};
use crate::footage::{Footage, check};

/// Renders a finished recording's reel. `hold` overrides the seconds for which each step's last frame is held.
pub fn reel_of(
    footage: &Footage,
    plan: ReelPlan,
    hold: Option<f64>,
    cancel: &CancellationToken,
) -> Result<ReelSummary> {
    let recording = footage.recording().ok_or_else(|| {
        Error::invalid("a reel needs a clickcast recording, and this is a video, a GIF or stills")
            .hint("Keep one with `clickcast run --save-recording DIR`, or see `clickcast recordings`.")
    })?;
    let mut frames = (0..recording.frame_count()).filter_map(|index| recording.frame(index).ok());
    let first_paint = frames.find(|frame| !frame.blank).map_or(footage.start(), |frame| frame.time);

    let (mut segments, mut rest) = (Vec::new(), StepSegment::default());
    for event in recording.events() {
        segments.extend(rest.add(event?, segments.len()));
    }
    segments.retain(|segment| segment.end >= first_paint);
    if segments.is_empty() {
        segments.push(StepSegment { end: footage.end(), hold: plan.settings.dwell, ..rest });
    }

    let mut sequencer = Sequencer::new(recording.clone(), plan.clone(), open_encoder(recording, &plan)?)?;
    for segment in segments {
        check(cancel)?;
        sequencer.play(&StepSegment { hold: hold.unwrap_or(segment.hold), ..segment }, first_paint)?;
    }
    let (files, summary) = sequencer.finish()?.stage(&plan)?;
    files.into_iter().try_for_each(|file| file.commit().map(drop))?;
    Ok(summary)
}
