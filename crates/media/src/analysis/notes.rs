//! A finding's note: the page's event that explains it, and the action that came before it.

use clickcast_model::{
    evidence::{Finding, FindingKind},
    geometry::Rect,
    timeline::{BRIEF_TEXT_MS, Event, EventKind, Gesture, StepAction, StepKind},
};

use super::{
    Scene,
    change::{near, share_inside},
    episodes::Episode,
};
use crate::area::{Area, box_of};

/// Seconds by which an event's time may differ from that of the frame that shows it.
pub const LAG: f64 = 0.15;
/// Seconds before a finding beyond which an action is unlikely to be its cause.
const MAX_DELAY: f64 = 10.0;
const MAX_QUOTE: usize = 80;

/// Text that the page reported as shown.
pub struct Text<'a> {
    pub text: &'a str,
    pub time: f64,
    pub milliseconds: Option<f64>,
    pub brief: bool,
}

pub fn between(events: &[Event], from: f64, to: f64) -> &[Event] {
    let events = &events[events.partition_point(|event| event.time < from)..];
    &events[..events.partition_point(|event| event.time <= to)]
}

pub fn area_of(Rect { x, y, width, height }: Rect, scale: f64) -> Area {
    let [left, top, right, bottom] = [x, y, x + width, y + height].map(|edge| (edge * scale).round() as usize);
    Area { left, top, right, bottom }
}

impl Scene<'_> {
    pub fn between(&self, from: f64, to: f64) -> &[Event] {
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
        let Some((step, action, _)) = self.step_at(time).filter(|(_, action, _)| action.kind != StepKind::Passive)
        else {
            return false;
        };
        let reaching =
            || !self.has_input(step.time, time - LAG) && !self.between(time - LAG, time + LAG).iter().any(shifted);
        action.kind == StepKind::Scroll || reaching() && self.has_input(time - 0.05, time + 1.0)
    }

    pub fn has_input(&self, from: f64, to: f64) -> bool {
        self.between(from, to).iter().any(|event| is_input(event) || matches!(event.kind, EventKind::Pointer { .. }))
    }

    /// The step that was running, with its action and caption.
    fn step_at(&self, time: f64) -> Option<(&Event, &StepAction, &str)> {
        self.steps_before(time).next().filter(|(event, ..)| time <= event.end() + LAG)
    }

    fn steps_before(&self, time: f64) -> impl Iterator<Item = (&Event, &StepAction, &str)> {
        self.between(f64::MIN, time).iter().rev().filter_map(|event| match &event.kind {
            EventKind::Step { action, caption, .. } => Some((event, action, caption.as_str())),
            _ => None,
        })
    }

    pub fn area_of(&self, rect: Rect) -> Area {
        area_of(rect, self.scale)
    }

    pub fn texts(&self, episode: &Episode) -> impl Iterator<Item = Text<'_>> {
        let (area, end) = (episode.area.grown(8), episode.end);
        let states =
            !matches!(episode.kind, FindingKind::Scroll | FindingKind::Hitch | FindingKind::Pop | FindingKind::Blank);
        let until = (self.time(episode.shown.start) + LAG).min(end);
        self.between(episode.start - LAG, until).iter().filter(move |_| states).filter_map(move |event| {
            let EventKind::TextShown { text, area: Some(own), duration_ms } = &event.kind else { return None };
            let own = self.area_of(*own);
            let gone = duration_ms.map(|ms| event.time + ms / 1e3);
            let same_life =
                gone.is_none_or(|gone| (gone - end).abs() <= 2.0 * LAG || end - event.time > 1.0 && gone > until);
            (same_life && share_inside(own, area).max(share_inside(area, own)) > 0.5).then(|| Text {
                text,
                time: event.time,
                milliseconds: *duration_ms,
                brief: duration_ms.is_some_and(|ms| ms < BRIEF_TEXT_MS),
            })
        })
    }
}

/// Whether it is an input. Of a drag, only the start and the end count.
fn is_input(event: &Event) -> bool {
    event.kind.is_input() && !matches!(event.kind, EventKind::Pointer { gesture: Gesture::Drag, .. })
}

pub fn finding(scene: &Scene, episode: &Episode) -> Finding {
    let Episode { kind, start, end, area, .. } = *episode;
    let (explanation, quoted_text) = page_event(scene, episode).unzip();
    let parts: Vec<_> = [explanation, cause(scene, start)].into_iter().flatten().collect();
    Finding {
        kind,
        start,
        end,
        area: box_of(area),
        note: (!parts.is_empty()).then(|| parts.join(", ")),
        quoted_text: quoted_text.flatten(),
        step: scene.steps_before(start).next().and_then(|(event, ..)| event.step),
    }
}

/// The navigation, layout shift or text that explains an episode, in words, and the text if those quote all of it.
fn page_event(scene: &Scene, episode: &Episode) -> Option<(String, Option<String>)> {
    let around = scene.between(episode.start - LAG, episode.start + LAG);
    let shift = around.iter().find_map(|event| match &event.kind {
        EventKind::LayoutShift { element, dx, dy, area, .. } if episode.kind == FindingKind::Shift => {
            let here = area.is_none_or(|area| near(scene.area_of(area), episode.area, 8));
            here.then(|| format!("{} moved by {dx:.0}, {dy:.0} px", one_line(element)))
        }
        _ => None,
    });
    let text = || {
        let lateness = |text: &Text| ((text.time - episode.start).abs() * 50.0).round() as u32;
        let text = scene.texts(episode).min_by_key(lateness)?;
        let stay = text.milliseconds.map(|ms| format!(", {ms:.0} ms")).unwrap_or_default();
        Some((quote(text.text) + &stay, (one_line(text.text) == text.text).then(|| text.text.into())))
    };
    let navigation =
        scene.between(episode.start - 0.5, episode.start).iter().rev().find_map(|event| match &event.kind {
            EventKind::Navigation { url }
                if scene.share(episode.area) >= 0.25 && episode.kind != FindingKind::Scroll =>
            {
                Some(format!("opened {}", quote(url)))
            }
            _ => None,
        });
    navigation.or(shift).map(|words| (words, None)).or_else(text)
}

fn cause(scene: &Scene, start: f64) -> Option<String> {
    let earlier = scene.between(start - MAX_DELAY, start);
    let Some((step, action, caption)) =
        scene.steps_before(start).find(|(_, action, _)| action.kind != StepKind::Passive)
    else {
        return earlier.iter().rev().find_map(|event| match &event.kind {
            EventKind::Mark { label } => Some(format!("{:.1} s after mark {}", start - event.time, quote(label))),
            _ => None,
        });
    };
    let acted = scene.between(step.time, start).iter().find(|event| is_input(event)).unwrap_or(step).time;
    let (what, action): (_, &str) = (action.subject(caption), action);
    let named = if what == action { action.into() } else { format!("{action} '{}'", one_line(what)) };
    (start - acted <= MAX_DELAY).then(|| format!("{:.1} s after {named}", start - acted))
}

/// The page's words, on one line and unable to close their own quotes.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", one_line(text).replace('\\', "\\\\").replace('"', "\\\""))
}

fn one_line(text: &str) -> String {
    let words: Vec<_> =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).collect();
    clickcast_model::text::cut(&words.join(" "), MAX_QUOTE)
}
