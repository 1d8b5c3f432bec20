//! One step's share of the timeline, reduced to what a reel needs.

use std::ops::Range;

use clickcast_model::{
    geometry::{Point, Rect, Size},
    step::Status,
    timeline::{Event, EventKind, Gesture, ReelHints},
};

use crate::overlay::{cards::Label, option_list};

#[derive(Debug, Clone, Default)]
pub struct StepSegment {
    /// None for footage that belongs to no step.
    pub label: Option<Label>,
    /// When the previous segment ended. From then until `start`, only movement is shown.
    pub since: f64,
    pub start: f64,
    pub end: f64,
    pub hold: f64,
    /// The URLs that the step went to.
    pub urls: Vec<String>,
    pub hints: ReelHints,
    pub touches: Vec<Touch>,
    pub typing: Vec<Typing>,
    pub keys: Vec<Press>,
    pub texts: Vec<Text>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Touch {
    pub time: f64,
    pub gesture: Gesture,
    pub at: Point,
    pub target: Option<Rect>,
}

#[derive(Debug, Clone)]
pub struct Typing {
    pub during: Range<f64>,
    pub characters: usize,
}

#[derive(Debug, Clone)]
pub struct Press {
    pub time: f64,
    pub chord: String,
}

/// Text that came on screen.
#[derive(Debug, Clone)]
pub struct Text {
    pub words: String,
    pub area: Option<Rect>,
    pub shown: f64,
    pub gone: Option<f64>,
}

impl StepSegment {
    /// Adds the next event. If it ends the step, this returns the finished segment and `self` becomes the next.
    pub fn add(&mut self, Event { time, step, kind }: Event, steps_seen: usize) -> Option<Self> {
        match kind {
            EventKind::Step { caption, status, end, hold, .. } => {
                let label = Label { number: step.unwrap_or(steps_seen).saturating_add(1), caption, status };
                let end = end.max(self.since);
                let segment = std::mem::replace(self, Self { since: end, ..Self::default() });
                return Some(Self { label: Some(label), start: time, end, hold, ..segment });
            }
            EventKind::Navigation { url } | EventKind::Popup { url } => self.urls.push(url),
            EventKind::ReelHints(hints) => self.hints = *hints,
            EventKind::Pointer { gesture, at, target } => self.touches.push(Touch { time, gesture, at, target }),
            EventKind::Typing { end, characters } => self.typing.push(Typing { during: time..end, characters }),
            EventKind::Key { key } => self.keys.push(Press { time, chord: key }),
            EventKind::TextShown { text, area, duration_ms, .. } => {
                let gone = duration_ms.map(|ms| time + ms / 1000.0);
                self.texts.push(Text { words: text, area, shown: time, gone });
            }
            EventKind::TextGone { text, .. } => {
                if let Some(shown) = self.texts.iter_mut().rfind(|shown| shown.words == text) {
                    shown.gone.get_or_insert(time);
                }
            }
            _ => {}
        }
        None
    }

    /// A step that fails is shown all the same.
    pub fn is_hidden(&self) -> bool {
        self.hints.hidden && self.label.as_ref().is_none_or(|label| label.status != Status::Failed)
    }

    /// Where the list of the `<select>` that the step used opens.
    pub fn list_area(&self, viewport: Size) -> Option<Rect> {
        Some(option_list::place(self.hints.list.as_ref()?, self.touches.last()?.target?, viewport))
    }

    pub fn went_well(&self) -> bool {
        self.label.as_ref().is_none_or(|label| label.status == Status::Ok)
    }
}
