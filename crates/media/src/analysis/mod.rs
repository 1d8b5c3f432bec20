//! Finding what happened in footage. `docs/analysis.md` describes the method.

mod brief_text;
mod change;
mod displacement;
mod episodes;
mod feedback;
mod follow;
mod keyframes;
mod merging;
mod motion;
mod notes;
mod regions;
mod scan;
mod tile;
mod tracks;
mod warnings;

use clickcast_model::{
    Error, Result,
    evidence::{Analysis, PixelBox, Span, Warning},
    geometry::Size,
    timeline::{CaptureInfo, Event},
};
use tokio_util::sync::CancellationToken;

use self::scan::{Scanner, Trace};
use crate::{
    area::Area,
    footage::{Footage, Notes, check},
};

pub use change::median;
pub use feedback::is_feedback;
pub use follow::{Following, follow};
pub use notes::LAG;

const MAX_FINDINGS: usize = 500;
/// The longest pause within one animation, in seconds, unless frames come less often than that.
const PAUSE: f64 = 0.15;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Options {
    pub span: Span,
    /// Only changes in this part of the picture count.
    pub region: Option<PixelBox>,
    pub max_keyframes: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { span: Span::default(), region: None, max_keyframes: 8 }
    }
}

pub fn analyze(footage: &Footage, options: &Options, cancel: &CancellationToken) -> Result<Analysis> {
    let bounds = bounds(footage.size(), options.region)?;
    let mut scanner = Scanner::new(footage.size(), bounds, footage.scale(), footage.is_lossless());
    let notes = if let Some(recording) = footage.recording() {
        let mut reader = follow::Reader::new(recording);
        footage
            .frames_in(options.span)
            .try_for_each(|index| check(cancel).and_then(|()| reader.scan(index, &mut scanner)))?;
        reader.notes
    } else {
        footage.each_yuv(options.span, |index, frame| {
            check(cancel).map(|()| scanner.push(footage.time_of(index), frame))
        })?
    };
    Ok(conclude(footage, options, bounds, &scanner.trace, &notes))
}

/// The area to analyse. Chroma is stored for 2x2 blocks, so a region starts on an even row and column.
fn bounds(size: Size, region: Option<PixelBox>) -> Result<Area> {
    let Some([x, y, width, height]) = region.map(|region| region.map(|n| n as usize)) else {
        return Ok(Area::whole(size));
    };
    let area = Area { left: x, top: y, right: x + width, bottom: y + height }.intersection(Area::whole(size));
    if area.is_empty() {
        return Err(Error::invalid(format!(
            "the region of {width}x{height} at {x},{y} holds no part of the {}x{} picture",
            size.width, size.height
        )));
    }
    Ok(Area { left: x & !1, top: y & !1, ..area })
}

fn conclude(footage: &Footage, options: &Options, bounds: Area, trace: &Trace, notes: &Notes) -> Analysis {
    let last = trace.times[trace.times.len() - 1];
    let end = options.span.to.map_or(footage.end(), |to| to.min(footage.end())).max(last);
    let (rate, sampled) = (footage.rate(), footage.sampled());
    // Screenshots come less evenly than a video's frames.
    let longest_gap = rate.map(|rate| 1.5 / rate).or(sampled.map(|filming| 2.5 * filming.gap()));
    let scene = Scene {
        trace,
        first: footage.frames_in(options.span).start,
        start: options.span.from.map_or(footage.start(), |from| from.max(footage.start())).min(end),
        end,
        bounds,
        cropped: bounds != Area::whole(footage.size()),
        scale: footage.scale(),
        lossless: footage.is_lossless(),
        rate,
        sampled,
        logs_dropped_frames: rate.is_some() && footage.recording().is_some(),
        pause: longest_gap.map_or(PAUSE, |gap| gap.clamp(PAUSE, 0.4)),
        events: footage.events(),
    };
    let mut episodes = episodes::find(&scene);
    let mut warnings = warnings::of(&scene, &episodes, notes);
    if episodes.len() > MAX_FINDINGS {
        warnings.push(Warning::capture(format!(
            "{} lesser findings are left out. Analyse a shorter span to see them.",
            episodes.len() - MAX_FINDINGS
        )));
        episodes.sort_by_cached_key(|episode| (keyframes::weight(&scene, episode) * -1e3) as i32);
        episodes.truncate(MAX_FINDINGS);
        episodes.sort_by(|a, b| a.start.total_cmp(&b.start));
    }
    let mut keyframes = keyframes::choose(&scene, &episodes, options.max_keyframes);
    keyframes.iter_mut().for_each(|keyframe| keyframe.frame += scene.first);
    let findings = episodes.iter().map(|episode| notes::finding(&scene, episode)).collect();
    Analysis { start: scene.start, end, frames: scene.frames(), findings, keyframes, warnings }
}

/// The input of the stages after the scan. Frame indices count from the first scanned frame.
struct Scene<'a> {
    trace: &'a Trace,
    /// The index in the footage of the first scanned frame.
    first: usize,
    start: f64,
    end: f64,
    bounds: Area,
    cropped: bool,
    scale: f64,
    lossless: bool,
    rate: Option<f64>,
    sampled: Option<CaptureInfo>,
    /// Whether the recording logs its dropped frames, as a window's does. Any other gap is then a freeze.
    logs_dropped_frames: bool,
    pause: f64,
    events: &'a [Event],
}

impl Scene<'_> {
    fn frames(&self) -> usize {
        self.trace.times.len()
    }

    /// When a frame came on screen, within the span. Past the last frame, it is the end.
    fn time(&self, frame: usize) -> f64 {
        self.trace.times.get(frame).map_or(self.end, |time| time.max(self.start))
    }

    fn frame_at(&self, time: f64) -> usize {
        self.trace.times.partition_point(|&shown| shown <= time).saturating_sub(1)
    }

    /// How much of the analysed part of the picture `area` takes.
    fn share(&self, area: Area) -> f32 {
        change::share_inside(self.bounds, area)
    }
}
