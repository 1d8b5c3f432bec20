//! Layout shift. Only the page knows that a move was not meant, so pixels alone never decide.

use clickcast_media::{analysis::LAG, present::seconds};
use clickcast_model::{
    evidence::FindingKind,
    geometry::Rect,
    text::{count, cut, quoted},
    timeline::{BlindSpot, Event, EventKind},
};

use super::{Found, Reading, Readings, Show, listing};
use crate::review::{Judgement, Severity};

/// The most that Web Vitals call a good score.
const GOOD: f64 = 0.1;
/// A move within so many seconds of an input is expected, as browsers have it.
const AFTER_INPUT: f64 = 0.5;

/// Whether only a browser recording has this kind of event, and never a video or a window.
fn is_from_page(event: &Event) -> bool {
    use EventKind::{LayoutShift, Navigation, Request, Step, TextShown};
    matches!(event.kind, Navigation { .. } | Request(_) | TextShown { .. } | LayoutShift { .. } | Step { .. })
}

impl Readings<'_> {
    pub(super) fn layout_shift(&self) -> Reading {
        let mut moves = self.found(&[FindingKind::Shift]);
        let events = self.footage.events();
        let no_page = (!events.iter().any(is_from_page)).then(|| "this source has no timeline from a page".to_owned());
        if let Some(mut summary) = BlindSpot::LayoutShifts.reason(events).or(no_page) {
            if !moves.is_empty() {
                summary += &format!("; in its pixels, content moves {}", count(moves.len(), "time"));
            }
            return Reading { result: None, ..listing(Judgement::UNCLEAR, summary, &moves) };
        }
        if let Some(reading) = self.reported_shifts(&moves) {
            return reading;
        }
        moves.retain(|(_, finding)| {
            !self.events(finding.start - AFTER_INPUT, finding.start).any(|event| event.kind.is_input())
        });
        if moves.is_empty() {
            return Reading::new(Judgement::PASS, "the page reported none");
        }
        let times = count(moves.len(), "time");
        listing(Judgement::UNCLEAR, format!("the page reported none, but content moves {times} with no input"), &moves)
    }

    fn reported_shifts(&self, moves: &[Found]) -> Option<Reading> {
        let shift = |event: &Event| match &event.kind {
            EventKind::LayoutShift { score, element, dx, dy, area, .. } if self.touches_region(*area) => {
                let (time, element) = (seconds(event.time), quoted(&cut(element, 60)));
                Some((*score, event.time, format!("{element} moved by {dx:.0},{dy:.0} px at {time} s")))
            }
            _ => None,
        };
        let mut shifts: Vec<_> = self.events(self.analysis.start, self.analysis.end).filter_map(shift).collect();
        shifts.sort_by(|a, b| b.0.total_cmp(&a.0));
        let &(_, time, _) = shifts.first()?;
        let total: f64 = shifts.iter().map(|shift| shift.0).sum();
        let seen = moves.iter().find(|(_, finding)| (finding.start - time).abs() <= LAG);
        Some(Reading {
            result: Some(Judgement::fail(if total > GOOD { Severity::Major } else { Severity::Minor })),
            summary: format!("the page reported {}, with a total score of {total:.4}", count(shifts.len(), "shift")),
            details: shifts.into_iter().map(|shift| shift.2).collect(),
            show: Some(seen.map_or(Show::Moment(time + LAG), |&(position, _)| Show::Finding(position))),
        })
    }

    /// A shift whose place is unknown may be anywhere.
    fn touches_region(&self, area: Option<Rect>) -> bool {
        self.region.zip(area).is_none_or(|(region, area)| {
            let ([x, y, width, height], [left, top, right, bottom]) = (region.map(f64::from), self.edges(area, 0.0));
            left < x + width && x < right && top < y + height && y < bottom
        })
    }
}
