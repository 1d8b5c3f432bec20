//! Frames of a recording as files.

use std::{ops::Range, path::PathBuf};

use clickcast_files::recordings;
use clickcast_media::{
    footage::Footage,
    present::{each_of, frame_near, seconds},
};
use clickcast_model::{
    Error, Result,
    evidence::{PixelBox, Span, Warning},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::{
    Region,
    analyze::output_folder,
    moment::{Moment, stretch},
    region_analysis::RegionAnalysis,
};

const DEFAULT_COUNT: usize = 8;
const MAX_FRAMES: usize = 1000;

/// Save frames of a recording as PNGs.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FramesRequest {
    /// A recording or its id, a video, a GIF or a folder of stills.
    pub source: String,
    /// The folder to write. Default: the source's name, with .stills for its extension.
    pub out: Option<String>,
    /// A moment to save: seconds, a mark or a step.
    #[serde(default)]
    pub at: Vec<Moment>,
    /// Where to begin: seconds, a mark or a step.
    pub from: Option<Moment>,
    /// Where to end: seconds, a mark or a step.
    pub to: Option<Moment>,
    /// How many frames to spread over the stretch. Default: 8.
    #[schemars(range(min = 1, max = MAX_FRAMES))]
    pub count: Option<usize>,
    /// Crop to x,y,w,h, in pixels or fractions; or auto, to crop to where things happen.
    pub roi: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct FramesOutcome {
    /// What every picture is cropped to.
    pub region: Option<PixelBox>,
    /// In order of time. Moments that share a frame give it once.
    pub frames: Vec<SavedFrame>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SavedFrame {
    /// The frame's index in the source.
    pub frame: usize,
    /// When it came on screen, in seconds.
    pub time: f64,
    pub path: PathBuf,
}

/// Up to `count` of the frames, evenly spaced, with the first and the last.
pub(super) fn spread(frames: Range<usize>, count: usize) -> Vec<usize> {
    let count = count.min(frames.len());
    (0..count).map(|position| frames.start + position * (frames.len() - 1) / (count - 1).max(1)).collect()
}

/// The times of up to `count` frames spread over a stretch, as `at` takes them.
pub fn spread_times(footage: &Footage, span: Span, count: usize) -> Vec<Moment> {
    let time = |frame| Moment::Seconds(footage.time_of(frame).max(span.from.unwrap_or(0.0)));
    spread(footage.frames_in(span), count).into_iter().map(time).collect()
}

pub fn frames(request: &FramesRequest, cancel: &CancellationToken) -> Result<FramesOutcome> {
    let count = request.count.unwrap_or(DEFAULT_COUNT);
    if !(1..=MAX_FRAMES).contains(&count) || request.at.len() > MAX_FRAMES {
        return Err(Error::usage(format!("ask for 1 to {MAX_FRAMES} frames")));
    }
    if !request.at.is_empty() && (request.from.is_some() || request.to.is_some() || request.count.is_some()) {
        return Err(Error::usage("give either `at`, or `from`, `to` and `count`"));
    }
    let roi: Option<Region> = request.roi.as_deref().map(str::parse).transpose()?;
    let footage = recordings::footage(&request.source)?;
    let span = stretch(&footage, request.from.as_ref(), request.to.as_ref())?;
    let named = request.at.iter().map(|at| Ok(frame_near(&footage, at.time_within(&footage)?)));
    let mut wanted: Vec<_> = named.collect::<Result<_>>()?;
    if wanted.is_empty() {
        wanted = spread(footage.frames_in(span), count);
    }
    wanted.sort_unstable();
    wanted.dedup();

    let (mut folder, out) = output_folder(&request.source, request.out.as_deref(), "stills")?;
    let (region, warnings) = match roi {
        Some(Region::Auto) => RegionAnalysis::of(&footage, span, roi, DEFAULT_COUNT, cancel)
            .map(|analysed| (analysed.region, Warning::messages(analysed.analysis.warnings)))?,
        _ => (Region::crop(roi, footage.size())?, Vec::new()),
    };
    let mut frames = Vec::new();
    each_of(&footage, &wanted, cancel, |frame, picture| {
        let time = footage.time_of(frame);
        let (png, suffix) = match region {
            Some(region) => (picture.crop(region.into())?.to_png()?, "-crop"),
            None => (picture.to_png()?, ""),
        };
        let name = format!("frame-{frame:06}-{}s{suffix}.png", seconds(time));
        frames.push(SavedFrame { frame, time, path: out.join(&name) });
        folder.write(&name, &png)
    })?;
    folder.commit()?;
    Ok(FramesOutcome { region, frames, warnings })
}
