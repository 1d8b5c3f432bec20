//! What can be measured. A source that could not have shown a fault gives no result, and never a pass.

mod reaction;
mod shift;

use clickcast_media::{
    analysis::Options,
    footage::Footage,
    motion::{self, Motion, Smoothness, frames_around},
    present::{Closeup, seconds},
};
use clickcast_model::{
    Result,
    evidence::{Analysis, Finding, FindingKind, PixelBox, Span, Warning, WarningKind},
    geometry::Rect,
    text::count,
    timeline::{Event, EventKind, Gesture},
};
use tokio_util::sync::CancellationToken;

use super::{Judgement, Measurement, Severity, checklist::Measure, findings::whole_frame};
use crate::evidence::{Exhibit, motion::finding_row};

const KEYFRAMES: usize = 12;
const MAX_DETAILS: usize = 4;
/// Slower footage can miss a flicker altogether.
const FLICKER_RATE: f64 = 20.0;
/// Seconds for which a control may look pressed.
const PRESSED: f64 = 0.4;
/// How far a ring or a shadow reaches past its control, in CSS pixels.
const RING: f64 = 8.0;

pub(super) struct Readings<'a> {
    footage: &'a Footage,
    region: Option<PixelBox>,
    pub analysis: Analysis,
    pub motion: Motion,
}

/// A measurement before it has a picture.
struct Reading {
    result: Option<Judgement>,
    summary: String,
    details: Vec<String>,
    show: Option<Show>,
}

enum Show {
    /// By its position in the analysis.
    Finding(usize),
    Moment(f64),
}

impl Reading {
    fn new(result: Judgement, summary: impl Into<String>) -> Self {
        Self { result: Some(result), ..Self::impossible(summary) }
    }

    fn impossible(reason: impl Into<String>) -> Self {
        Self { result: None, summary: reason.into(), details: Vec::new(), show: None }
    }
}

/// The position of the finding, and the finding.
type Found<'a> = (usize, &'a Finding);

impl<'a> Readings<'a> {
    pub fn take(
        footage: &'a Footage,
        span: Span,
        region: Option<PixelBox>,
        cancel: &CancellationToken,
    ) -> Result<Self> {
        let options = Options { span, region, max_keyframes: KEYFRAMES };
        let (motion, analysis) = motion::measure_and_analyze(footage, &options, cancel)?;
        Ok(Self { footage, region, analysis, motion })
    }

    pub fn judge(&self, measure: Measure) -> Result<(Measurement, Option<Exhibit>)> {
        let Reading { result, summary, mut details, show } = match measure {
            Measure::Flicker => self.flicker(),
            Measure::LayoutShift => self.layout_shift(),
            Measure::Fluidity => self.fluidity(),
            Measure::Reaction => self.reaction(),
        };
        if details.len() > MAX_DETAILS {
            let more = details.split_off(MAX_DETAILS).len();
            details.push(format!("and {more} more"));
        }
        let exhibit = show.map(|show| self.picture(show)).transpose()?;
        let named =
            |exhibit: Exhibit| Exhibit { caption: format!("{}. {}", measure.name(), exhibit.caption), ..exhibit };
        Ok((Measurement { measure, result, summary, details, evidence: None }, exhibit.map(named)))
    }

    fn picture(&self, show: Show) -> Result<Exhibit> {
        let position = match show {
            Show::Finding(position) => position,
            Show::Moment(time) => return whole_frame(self.footage, time.min(self.analysis.end)),
        };
        let finding = &self.analysis.findings[position];
        let closeup = Closeup::of(self.footage, &self.analysis, position);
        let picture = match (finding.kind, closeup) {
            (FindingKind::Hitch | FindingKind::Pop, _) | (FindingKind::Shift, None) => {
                frames_around(self.footage, finding)?
            }
            (_, Some(closeup)) => closeup.draw(self.footage)?,
            (_, None) => {
                let inside = Closeup::frame_inside(self.footage, &self.analysis, position);
                return whole_frame(self.footage, self.footage.time_of(inside));
            }
        };
        Ok(Exhibit { caption: format!("CROP of F{}, around {} s", position + 1, seconds(finding.start)), picture })
    }

    fn found(&self, kinds: &[FindingKind]) -> Vec<Found<'_>> {
        self.analysis.findings.iter().enumerate().filter(|(_, finding)| kinds.contains(&finding.kind)).collect()
    }

    fn events(&self, from: f64, to: f64) -> impl Iterator<Item = &Event> {
        self.footage.events().iter().filter(move |event| (from..=to).contains(&event.time))
    }

    /// A box of the page's, in the footage's pixels, as left, top, right and bottom.
    fn edges(&self, Rect { x, y, width, height }: Rect, margin: f64) -> [f64; 4] {
        [x - margin, y - margin, x + width + margin, y + height + margin].map(|edge| edge * self.footage.scale())
    }

    fn is_on_pressed_control(&self, finding: &Finding) -> bool {
        let [x, y, width, height] = finding.area.map(f64::from);
        self.events(finding.end - PRESSED, finding.start).any(|event| match event.kind {
            EventKind::Pointer { gesture: Gesture::Click | Gesture::DoubleClick, target: Some(control), .. } => {
                let [left, top, right, bottom] = self.edges(control, RING);
                left <= x && top <= y && x + width <= right && y + height <= bottom
            }
            _ => false,
        })
    }

    fn flicker(&self) -> Reading {
        let found = self.found(&[FindingKind::Flicker, FindingKind::Flash]);
        let (presses, faults): (Vec<Found>, Vec<Found>) =
            found.into_iter().partition(|(_, finding)| self.is_on_pressed_control(finding));
        let frames = count(self.analysis.frames, "frame");
        if !faults.is_empty() {
            let summary = format!("the picture flickers or flashes {}", count(faults.len(), "time"));
            return listing(Judgement::fail(Severity::Major), summary, &faults);
        }
        if !presses.is_empty() {
            return listing(
                Judgement::UNCLEAR,
                "a control blinks as it is clicked, which may be its pressed look",
                &presses,
            );
        }
        if let Some(capture) = self.footage.sampled().filter(|capture| capture.gap() * FLICKER_RATE > 1.0) {
            return Reading::impossible(format!("{}, so a flicker could fall between two", capture.sampling()));
        }
        if let Some(rate) = self.footage.rate().filter(|&rate| rate < FLICKER_RATE - 0.5) {
            return Reading::impossible(format!("at {rate:.0} fps, a flicker could fall between frames"));
        }
        if self.analysis.findings.iter().all(|finding| finding.kind == FindingKind::Blank) {
            return Reading::impossible("the picture never changes, as it would not if the capture were frozen");
        }
        match doubts_capture(&self.analysis.warnings) {
            true => Reading::new(Judgement::UNCLEAR, format!("none in {frames}, but see the warnings")),
            false => Reading::new(Judgement::PASS, format!("none in {frames}")),
        }
    }

    fn fluidity(&self) -> Reading {
        if let Some(capture) = self.motion.sampled {
            return Reading::impossible(format!("{}, which do not show each frame that it drew", capture.sampling()));
        }
        let Some(score) = self.motion.fluidity else { return Reading::impossible("nothing moves") };
        let faults = self.found(&[FindingKind::Hitch, FindingKind::Pop]);
        let is_doubted = doubts_capture(&self.motion.warnings);
        let result = match self.motion.smoothness() {
            Smoothness::Choppy => Judgement::fail(Severity::Major),
            Smoothness::Smooth if faults.is_empty() && !is_doubted => Judgement::PASS,
            _ => Judgement::UNCLEAR,
        };
        let mut summary = format!("{score}/100, {}", self.motion.smoothness());
        if !faults.is_empty() {
            summary += &format!("; motion freezes or jumps {}", count(faults.len(), "time"));
        }
        summary.extend(self.motion.worst().map(|worst| format!("; the worst move runs at {:.0} fps", worst.fps)));
        if is_doubted {
            summary += "; see the warnings";
        }
        listing(result, summary, &faults)
    }
}

fn doubts_capture(warnings: &[Warning]) -> bool {
    warnings.iter().any(|warning| warning.kind == WarningKind::Capture)
}

/// A reading that lists these findings, and shows the first.
fn listing(result: Judgement, summary: impl Into<String>, found: &[Found]) -> Reading {
    Reading {
        details: found
            .iter()
            .map(|(position, finding)| format!("F{} {}", position + 1, finding_row(finding)))
            .collect(),
        show: found.first().map(|&(position, _)| Show::Finding(position)),
        ..Reading::new(result, summary)
    }
}
