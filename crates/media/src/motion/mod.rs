//! Measures how smoothly things move, and how soon the page reacts. `docs/analysis.md` defines each figure.

mod moves;
mod reactions;

use clickcast_model::{
    Result,
    evidence::{Analysis, Finding, FindingKind, PixelBox, Span, Warning},
    timeline::CaptureInfo,
};
pub use reactions::TIMEOUT;
use tokio_util::sync::CancellationToken;

use crate::{
    Picture, analysis,
    compare::{panels, survey::ChangeScan},
    footage::Footage,
    present::seconds,
    scan::{self, Scan},
};

/// One thing that moved for five frames or more. Times are in seconds.
#[derive(Debug, Clone, PartialEq)]
pub struct Move {
    pub start: f64,
    pub end: f64,
    pub area: PixelBox,
    /// The number of frames in which it moved.
    pub frames: usize,
    pub fps: f64,
    /// The deviation of the gaps between those frames, over their mean. Even pacing is 0.
    pub pacing: f64,
    /// The share of gaps over one and a half times the median.
    pub long_frames: f64,
    pub longest_gap: f64,
    /// The share of frames in which it stood still.
    pub repeats: f64,
    /// The deviation of the number of changed pixels, over its mean.
    pub speed_variation: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Reaction {
    /// The step's caption, or the mark's label.
    pub label: String,
    pub time: f64,
    /// Seconds until the first change, if there was one.
    pub delay: Option<f64>,
    /// Seconds until the last change that half a second without changes follows.
    pub settled_after: Option<f64>,
    pub area: Option<PixelBox>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Motion {
    pub start: f64,
    pub end: f64,
    /// The footage's own frame rate. A browser recording has none.
    pub rate: Option<f64>,
    /// Set if the footage is polled screenshots, whose moves have the polling rate and not their own.
    pub sampled: Option<CaptureInfo>,
    pub moves: Vec<Move>,
    pub hitches: Vec<Finding>,
    pub pops: Vec<Finding>,
    /// Flicker and flashes.
    pub flicker: Vec<Finding>,
    pub reactions: Vec<Reaction>,
    /// A score from 0 to 100. `None` if nothing moved, or the footage is polled screenshots.
    pub fluidity: Option<u8>,
    pub warnings: Vec<Warning>,
}

/// The grade of a `fluidity` score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Smoothness {
    #[strum(to_string = "not measured")]
    NotMeasured,
    #[strum(to_string = "no motion")]
    NoMotion,
    #[strum(to_string = "smooth")]
    Smooth,
    #[strum(to_string = "minor issues")]
    MinorIssues,
    #[strum(to_string = "choppy")]
    Choppy,
}

impl Motion {
    pub fn smoothness(&self) -> Smoothness {
        match self.fluidity {
            None if self.sampled.is_some() => Smoothness::NotMeasured,
            None => Smoothness::NoMotion,
            Some(85..) => Smoothness::Smooth,
            Some(60..) => Smoothness::MinorIssues,
            Some(_) => Smoothness::Choppy,
        }
    }

    /// The move that loses the most points; of equals, the longest.
    pub fn worst(&self) -> Option<&Move> {
        self.moves
            .iter()
            .max_by(|a, b| a.penalty().round().total_cmp(&b.penalty().round()).then(a.frames.cmp(&b.frames)))
    }

    /// The earliest hitch or pop.
    pub fn first_fault(&self) -> Option<&Finding> {
        self.hitches.iter().chain(&self.pops).min_by(|a, b| a.start.total_cmp(&b.start))
    }
}

impl Move {
    fn penalty(&self) -> f64 {
        (60.0 * self.repeats).min(20.0) + (10.0 * (self.speed_variation - 1.0)).clamp(0.0, 15.0)
    }
}

pub fn measure(footage: &Footage, span: Span, region: Option<PixelBox>, cancel: &CancellationToken) -> Result<Motion> {
    measure_and_analyze(footage, &analysis::Options { span, region, ..Default::default() }, cancel).map(|both| both.0)
}

/// The motion and the analysis, from one scan.
pub fn measure_and_analyze(
    footage: &Footage,
    options: &analysis::Options,
    cancel: &CancellationToken,
) -> Result<(Motion, Analysis)> {
    let scan = |span| Scan::new(footage, &scan::Options::within(span, options.region), cancel);
    let whole = scan(options.span)?;
    // What was moving just before the span is not a reaction to an action at its start.
    let lead = Span { from: Some((whole.start - reactions::ALREADY).max(footage.start())), to: Some(whole.start) };
    let lead = (whole.start > footage.start()).then(|| scan(lead)).transpose()?;
    let analysis = analysis::conclude(footage, &whole, options.max_keyframes);
    Ok((motion_of(footage, &whole, lead.as_ref(), &analysis, options.span), analysis))
}

fn motion_of(footage: &Footage, scan: &Scan, lead: Option<&Scan>, analysis: &Analysis, span: Span) -> Motion {
    let of = |kinds: &[FindingKind]| -> Vec<_> {
        analysis.findings.iter().filter(|finding| kinds.contains(&finding.kind)).cloned().collect()
    };
    let hitches = of(&[FindingKind::Hitch]);
    let mut survey = ChangeScan::of(scan);
    let mut motion = Motion {
        start: survey.start,
        end: survey.end,
        rate: footage.rate(),
        sampled: footage.sampled(),
        moves: moves::find(scan, &survey, &hitches, footage),
        hitches,
        pops: of(&[FindingKind::Pop]),
        flicker: of(&[FindingKind::Flicker, FindingKind::Flash]),
        reactions: Vec::new(),
        fluidity: None,
        warnings: analysis.warnings.clone(),
    };
    survey.changes.splice(..0, lead.into_iter().flat_map(|lead| ChangeScan::of(lead).changes));
    motion.reactions = reactions::find(&survey, footage.events(), span.from.unwrap_or(0.0));

    if motion.sampled.is_some() {
        return motion;
    }
    let worst = motion.worst().cloned();
    if worst.is_some() || motion.first_fault().is_some() {
        let faults = (6 * motion.hitches.len()).min(40) + (8 * motion.pops.len()).min(40);
        let lost = faults as f64 + worst.as_ref().map_or(0.0, Move::penalty);
        motion.fluidity = Some((100.0 - lost).max(0.0).round() as u8);
    }
    if worst.is_none() && analysis.findings.iter().any(|finding| finding.kind == FindingKind::ContinuousMotion) {
        let doubt = "something keeps changing, but too gently or too briefly to be measured";
        motion.warnings.push(Warning::capture(doubt));
    }
    if let Some(worst) = worst {
        match motion.rate {
            Some(rate) if rate < 29.5 => {
                motion.warnings.push(Warning::capture(format!("at {rate:.0} fps the footage can hide short hitches")))
            }
            None if worst.fps < 29.5 => {
                motion.warnings.push(Warning::capture("under 30 fps were captured: the page or the machine was slow"));
            }
            _ => {}
        }
        if worst.repeats > 0.3 {
            let percent = worst.repeats * 100.0;
            motion
                .warnings
                .push(Warning::capture(format!("{percent:.0}% of the frames in the worst move are repeats")));
        }
    }
    motion
}

/// Four frames around a hitch or a pop, cropped to its surroundings.
pub fn frames_around(footage: &Footage, fault: &Finding) -> Result<Picture> {
    let last = footage.frame_count().saturating_sub(1);
    let (first, resumed) = (footage.frame_at(fault.start), footage.frame_at(fault.end + 1e-6));
    let shown = if fault.kind == FindingKind::Hitch {
        // A video repeats the frozen picture, so the one before it may lie two frames back.
        let lead = first.saturating_sub(if footage.rate().is_some() { 2 } else { 1 });
        let until = (fault.end - 0.011).max(fault.start);
        let at = |frame: usize, name| (frame, footage.time_of(frame), name);
        [
            at(lead, "moving"),
            (first, fault.start, "frozen"),
            (footage.frame_at(until), until, "still frozen"),
            at(resumed, "moving again"),
        ]
    } else {
        let frames = [first.saturating_sub(2), first.saturating_sub(1), first, (first + 1).min(last)];
        std::array::from_fn(|at| (frames[at], footage.time_of(frames[at]), ["before", "before", "jump", "after"][at]))
    };
    let pictures = footage.pictures(&shown.map(|(frame, ..)| frame))?;
    let label = |(_, time, name)| format!("{} s: {name}", seconds(time));
    let named: Vec<_> = shown.map(label).into_iter().zip(&pictures).collect();
    panels::board(&named, panels::view(fault.area, footage.size()), &[fault.area], 2)
}
