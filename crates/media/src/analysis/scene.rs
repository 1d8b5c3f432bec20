//! A scan, with what is known of its footage: the clock, the scale and the timeline.

use clickcast_model::{
    geometry::Rect,
    timeline::{CaptureInfo, Event, EventKind, Gesture, StepAction, StepKind, between},
};

use crate::{
    area::Area,
    footage::Footage,
    scan::{Scan, change::share_inside},
};

/// Seconds by which an event's time may differ from that of the frame that shows it.
pub const LAG: f64 = 0.15;
/// What an input causes at once begins within this many seconds.
pub const PROMPT: f64 = 0.4;
/// The longest pause within one animation, in seconds, unless frames come less often than that.
const PAUSE: f64 = 0.15;

/// Frame indices count from the first scanned frame.
pub struct Scene<'a> {
    pub scan: &'a Scan,
    pub cropped: bool,
    pub scale: f64,
    /// Whether it is a video, a GIF or stills, where a person's pointer and typing are known only from the pixels.
    pub is_imported: bool,
    pub rate: Option<f64>,
    pub sampled: Option<CaptureInfo>,
    pub pause: f64,
    /// The height in pixels of a line of large text. Imported footage does not record its scale, so its size decides.
    pub line: usize,
    pub events: &'a [Event],
}

pub fn area_of(Rect { x, y, width, height }: Rect, scale: f64) -> Area {
    let [left, top, right, bottom] = [x, y, x + width, y + height].map(|edge| (edge * scale).round() as usize);
    Area { left, top, right, bottom }
}

/// Whether it is an input. Of a drag, only the start and the end count.
pub fn is_input(event: &Event) -> bool {
    event.kind.is_input() && !matches!(event.kind, EventKind::Pointer { gesture: Gesture::Drag, .. })
}

impl<'a> Scene<'a> {
    pub fn new(footage: &'a Footage, scan: &'a Scan) -> Self {
        let (rate, sampled, is_imported) = (footage.rate(), footage.sampled(), footage.recording().is_none());
        // Screenshots come less evenly than a video's frames.
        let longest_gap = rate.map(|rate| 1.5 / rate).or(sampled.map(|capture| 2.5 * capture.gap()));
        let line = if is_imported { f64::from(scan.size.height / 16).max(44.0) } else { 56.0 * footage.scale() };
        Self {
            scan,
            cropped: scan.bounds != Area::whole(scan.size),
            scale: footage.scale(),
            is_imported,
            rate,
            sampled,
            pause: longest_gap.map_or(PAUSE, |gap| gap.clamp(PAUSE, 0.4)),
            line: line as usize,
            events: footage.events(),
        }
    }

    pub fn frames(&self) -> usize {
        self.scan.times.len()
    }

    /// When a frame came on screen, within the span. Past the last frame, it is the end.
    pub fn time(&self, frame: usize) -> f64 {
        self.scan.times.get(frame).map_or(self.scan.end, |time| time.max(self.scan.start))
    }

    pub fn frame_at(&self, time: f64) -> usize {
        self.scan.times.partition_point(|&shown| shown <= time).saturating_sub(1)
    }

    /// How much of the analysed part of the picture `area` takes.
    pub fn share(&self, area: Area) -> f32 {
        share_inside(self.scan.bounds, area)
    }

    pub fn area_of(&self, rect: Rect) -> Area {
        area_of(rect, self.scale)
    }

    pub fn between(&self, from: f64, to: f64) -> &'a [Event] {
        between(self.events, from, to)
    }

    pub fn is_typing(&self, from: f64, to: f64) -> bool {
        let covers = |event: &Event| matches!(event.kind, EventKind::Typing { end, .. } if to <= end + 2.0 * LAG);
        self.between(from - 60.0, from + 2.0 * LAG).iter().any(covers)
    }

    /// Whether a pause in the capture explains the gap between two frames. Frames in transit at its start are lost too.
    pub fn has_capture_gap(&self, from: f64, to: f64) -> bool {
        let covers = |event: &Event| matches!(event.kind, EventKind::FilmBreak { end } if to <= end + LAG);
        self.between(from - LAG, to.min(from + LAG)).iter().any(covers) || self.thinned(from, to).next().is_some()
    }

    /// The parts of a stretch in which only a few frames were kept.
    pub fn thinned(&self, from: f64, to: f64) -> impl Iterator<Item = (f64, f64)> {
        self.events.iter().filter_map(move |event| match event.kind {
            EventKind::Thinned { end } if event.time < to && end > from => Some((event.time.max(from), end.min(to))),
            _ => None,
        })
    }

    /// Whether a step was scrolling: a `scroll` step, or any step on the way to its target (with no layout shift).
    pub fn is_scrolling(&self, time: f64) -> bool {
        let shifted = |event: &Event| matches!(event.kind, EventKind::LayoutShift { .. });
        let Some(action) = self.action_at(time) else { return false };
        let reaching =
            || !self.has_input(action.start, time - LAG) && !self.between(time - LAG, time + LAG).iter().any(shifted);
        action.kind == StepKind::Scroll || reaching() && self.has_input(time - 0.05, time + 1.0)
    }

    pub fn has_input(&self, from: f64, to: f64) -> bool {
        self.between(from, to).iter().any(|event| is_input(event) || matches!(event.kind, EventKind::Pointer { .. }))
    }

    /// Whether a step began to act, or pressed something.
    pub fn has_new_action(&self, from: f64, to: f64) -> bool {
        self.between(from, to).iter().any(|event| match &event.kind {
            EventKind::Step { action, .. } => action.kind != StepKind::Passive,
            EventKind::Typing { .. } => false,
            _ => is_input(event),
        })
    }

    pub fn has_navigation(&self, from: f64, to: f64) -> bool {
        self.between(from, to).iter().any(|event| matches!(event.kind, EventKind::Navigation { .. }))
    }

    /// The steps that had begun by then, the latest first, with their actions and captions.
    pub fn steps_before(&self, time: f64) -> impl Iterator<Item = (&'a Event, &'a StepAction, &'a str)> + use<'a> {
        self.between(f64::MIN, time).iter().rev().filter_map(|event| match &event.kind {
            EventKind::Step { action, caption, .. } => Some((event, action, caption.as_str())),
            _ => None,
        })
    }

    /// The step that acts on the page whose result was still being drawn then.
    pub fn action_at(&self, time: f64) -> Option<Action> {
        let (step, action, _) = self.steps_before(time).find(|(_, action, _)| action.kind != StepKind::Passive)?;
        let end = step.end() + self.sampled.map_or(LAG, |capture| capture.lag().max(LAG));
        (time <= end).then_some(Action { start: step.time, end, kind: action.kind })
    }
}

/// A step that acts on the page, from its start until its result was drawn.
#[derive(Clone, Copy, PartialEq)]
pub struct Action {
    pub start: f64,
    pub end: f64,
    pub kind: StepKind,
}
