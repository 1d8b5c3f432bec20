//! Rendering a reel from a recording that has ended. Unlike a live one, it can be retimed and stopped.

use clickcast_model::{Error, Result};
use tokio_util::sync::CancellationToken;

use super::{ReelPlan, ReelSummary, director::Director, take::Take, tally::Tally};
use crate::{
    encode,
    footage::{Footage, check},
};

/// `hold` replaces the seconds for which each step's last picture was to be held.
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

    let (mut takes, mut rest, mut tally) = (Vec::new(), Take::default(), Tally::default());
    for event in recording.events() {
        let event = event?;
        tally.add(&event);
        takes.extend(rest.add(event, takes.len()));
    }
    takes.retain(|take| take.end >= first_paint);
    if takes.is_empty() {
        takes.push(Take { end: footage.end(), hold: plan.settings.dwell, ..rest });
    }

    let fps = plan.settings.fps;
    let encoder = encode::open(&plan.out, footage.size(), &plan.settings)?;
    let mut director = Director::new(recording.clone(), plan, encoder)?;
    for take in takes {
        check(cancel)?;
        director.play(&Take { hold: hold.unwrap_or(take.hold), ..take }, first_paint)?;
    }
    let (encoder, frame_count) = director.finish(tally)?;
    Ok(ReelSummary {
        size_bytes: encoder.finish()?.commit()?,
        frame_count,
        duration_s: frame_count as f64 / f64::from(fps),
    })
}
