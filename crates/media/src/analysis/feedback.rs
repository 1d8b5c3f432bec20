//! Distinguishes input feedback (hover effects, presses and focus rings) from changes that the page made by itself.

use clickcast_model::{
    evidence::{Finding, FindingKind},
    geometry::{Point, Rect},
    timeline::{Event, EventKind, Gesture, StepKind, between},
};

use super::{
    episodes::Episode,
    scene::{LAG, PROMPT, Scene, area_of},
};
use crate::{
    area::Area,
    footage::Footage,
    scan::change::{near, pixels, share_inside},
};

/// A pressed state is drawn and undone within this many seconds.
const PRESS: f64 = 0.25;
/// How far a ring or a shadow reaches past its control, in CSS pixels.
const RING: f64 = 8.0;
/// The largest card or row that can have a hover effect, in square CSS pixels.
const MAX_CARD_AREA: f64 = 120_000.0;
/// How many earlier pointer targets may still hold the focus.
const REMEMBERED: usize = 3;

/// Whether a finding is only a hover effect, a press or a focus ring, on a control that a step acted on.
pub fn is_feedback(footage: &Footage, finding: &Finding) -> bool {
    let Finding { kind, start, end, area, .. } = *finding;
    let (events, scale, area) = (footage.events(), footage.scale(), crate::area::area_of(area));
    FindingInContext { events, scale, kind, start, end, area }.is_feedback()
}

impl Scene<'_> {
    fn in_context(&self, episode: &Episode) -> FindingInContext<'_> {
        let Episode { kind, start, end, area, .. } = *episode;
        FindingInContext { events: self.events, scale: self.scale, kind, start, end, area }
    }

    pub fn is_feedback(&self, episode: &Episode) -> bool {
        self.in_context(episode).is_feedback()
    }

    pub fn is_press(&self, episode: &Episode) -> bool {
        self.in_context(episode).is_press()
    }
}

struct FindingInContext<'a> {
    events: &'a [Event],
    scale: f64,
    kind: FindingKind,
    start: f64,
    end: f64,
    area: Area,
}

impl FindingInContext<'_> {
    /// Whether this is a control's pressed state, which our click holds for a frame or two.
    fn is_press(&self) -> bool {
        let is_pressed = |event: &Event| match event.kind {
            EventKind::Pointer { gesture: Gesture::Click | Gesture::DoubleClick, target: Some(target), .. } => {
                self.end < event.time + PRESS
                    && self.is_on(&[area_of(target, self.scale)])
                    && !self.page_reported_change(event.time)
            }
            _ => false,
        };
        between(self.events, self.start - PRESS, self.start + LAG).iter().any(is_pressed)
    }

    fn is_feedback(&self) -> bool {
        if self.kind == FindingKind::Transient && self.is_press() {
            return true;
        }
        let is_input = |event: &Event| matches!(event.kind, EventKind::Pointer { .. } | EventKind::Key { .. });
        let stays = match self.kind {
            FindingKind::LastingChange | FindingKind::Shift => true,
            // A transient that ends with no further input was ended by the page.
            FindingKind::Transient => between(self.events, self.start + LAG, self.end).iter().any(is_input),
            _ => false,
        };
        let mut visits = between(self.events, f64::MIN, self.start).iter().rev().filter_map(|event| match event.kind {
            EventKind::Pointer { at, target, .. } => Some((event.time, at, target)),
            _ => None,
        });
        let Some((time, at, target)) = visits.next().filter(|_| stays) else { return false };
        if self.start - time > PROMPT {
            return self.is_scrolled_past(at);
        }
        let mut places = vec![(at, target)];
        for (_, at, target) in visits {
            if places.len() <= REMEMBERED && places[places.len() - 1].0 != at {
                places.push((at, target));
            }
        }
        let controls: Vec<_> = places.iter().filter_map(|&(_, target)| Some(area_of(target?, self.scale))).collect();
        let hovered = places.iter().take(2).any(|&(at, _)| self.is_card_under(at));
        (hovered || self.is_on(&controls)) && !self.page_reported_change(time)
    }

    /// Whether the finding lies on one of `controls`, or spans the first and one that the pointer left for it.
    fn is_on(&self, controls: &[Area]) -> bool {
        let ring = (RING * self.scale) as usize;
        let within = |area: Area| share_inside(self.area, area.grown(ring)) > 0.95;
        controls.iter().any(|&control| {
            let both = control.union(controls[0]);
            within(control) || (within(both) && share_inside(both, self.area.grown(ring)) > 0.95 && self.is_small())
        })
    }

    fn is_card_under(&self, Point { x, y }: Point) -> bool {
        self.is_small() && near(area_of(Rect { x, y, width: 1.0, height: 1.0 }, self.scale), self.area, 0)
    }

    /// Whether a scroll step brought a card under the resting pointer, or has just carried one away.
    fn is_scrolled_past(&self, at: Point) -> bool {
        let began = between(self.events, f64::MIN, self.start).iter().rev().find_map(|event| match &event.kind {
            EventKind::Step { action, end, .. } => {
                Some((action.kind == StepKind::Scroll && self.start <= *end).then_some(event.time))
            }
            _ => None,
        });
        let in_line =
            self.is_card_under(Point { y: self.area.top.midpoint(self.area.bottom) as f64 / self.scale, ..at });
        began.flatten().is_some_and(|began| {
            (self.is_card_under(at) || (in_line && self.start - began <= PROMPT)) && !self.page_reported_change(began)
        })
    }

    fn is_small(&self) -> bool {
        pixels(self.area) as f64 <= MAX_CARD_AREA * self.scale * self.scale
    }

    /// Whether the page reported new text or a layout shift here. Typed text is not the page's.
    fn page_reported_change(&self, since: f64) -> bool {
        let typing = between(self.events, since, self.start + LAG).iter().find_map(|event| match event.kind {
            EventKind::Typing { end, .. } => Some(event.time..end),
            _ => None,
        });
        between(self.events, since, self.start + LAG).iter().any(|event| match event.kind {
            EventKind::TextShown { .. } if typing.as_ref().is_some_and(|typing| typing.contains(&event.time)) => false,
            EventKind::TextShown { area, .. } | EventKind::LayoutShift { area, .. } => {
                area.is_none_or(|area| near(area_of(area, self.scale), self.area, 0))
            }
            _ => false,
        })
    }
}
