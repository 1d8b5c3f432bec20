//! A finding's note: the page's event that explains it, and the action that came before it.

use std::cmp::Reverse;

use clickcast_model::{
    evidence::{Finding, FindingKind},
    text::duration,
    timeline::{EventKind, StepKind},
};

use super::{
    brief_text::messages,
    episodes::{Episode, Manner},
    scene::{LAG, Scene, is_input},
};
use crate::{
    area::box_of,
    scan::change::{near, share_inside},
};

/// Seconds before a finding beyond which an action is unlikely to be its cause.
const MAX_DELAY: f64 = 10.0;
const MAX_QUOTE: usize = 80;

/// Text that the page reported as shown.
pub struct Text<'a> {
    pub text: &'a str,
    pub time: f64,
    pub milliseconds: Option<f64>,
}

impl<'a> Scene<'a> {
    fn texts(&self, episode: &Episode) -> impl Iterator<Item = Text<'a>> {
        let (area, end) = (episode.area.grown(8), episode.end);
        let states =
            !matches!(episode.kind, FindingKind::Scroll | FindingKind::Hitch | FindingKind::Pop | FindingKind::Blank);
        let until = (self.time(episode.shown.start) + LAG).min(end);
        self.between(episode.start - LAG, until).iter().filter(move |_| states).filter_map(move |event| {
            let EventKind::TextShown { text, area: Some(own), duration_ms, .. } = &event.kind else { return None };
            let own = self.area_of(*own);
            let gone = duration_ms.map(|ms| event.time + ms / 1e3);
            let same_life =
                gone.is_none_or(|gone| (gone - end).abs() <= 2.0 * LAG || end - event.time > 1.0 && gone > until);
            (same_life && share_inside(own, area).max(share_inside(area, own)) > 0.5).then(|| Text {
                text,
                time: event.time,
                milliseconds: *duration_ms,
            })
        })
    }
}

pub fn finding(scene: &Scene, episode: &Episode) -> Finding {
    let Episode { kind, attention, start, end, area, .. } = *episode;
    let (explanation, text) = page_event(scene, episode).unzip();
    let text = text.flatten();
    // Text that comes at the end of a busy spell has its own delay.
    let since = text.as_ref().map_or(start, |text| if text.time > start + LAG { text.time } else { start });
    let parts: Vec<_> = [explanation.or_else(|| manner(episode)), cause(scene, since)].into_iter().flatten().collect();
    Finding {
        kind,
        start,
        end,
        area: box_of(area),
        attention,
        note: (!parts.is_empty()).then(|| parts.join(", ")),
        quoted_text: text.filter(|text| one_line(text.text) == text.text).map(|text| text.text.into()),
        step: scene.steps_before(start).next().and_then(|(event, ..)| event.step),
    }
}

fn manner(episode: &Episode) -> Option<String> {
    let seconds = duration(episode.settled - episode.start);
    match episode.manner {
        Manner::Plain => None,
        Manner::Pointer => Some("only something as small as a pointer moves".into()),
        Manner::Typing => Some(format!("typing for {seconds}")),
        Manner::Stages(count) => Some(format!("{count} changes in {seconds}")),
    }
}

/// The navigation, layout shift or text that explains an episode, in words, and the text if it is that.
fn page_event<'a>(scene: &'a Scene, episode: &Episode) -> Option<(String, Option<Text<'a>>)> {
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
        // A message has a finding of its own.
        let is_own = |text: &Text| episode.attention || messages(scene, text.time, text.time).next().is_none();
        let text = scene
            .texts(episode)
            .filter(is_own)
            .min_by_key(|text| (lateness(text) / 10, Reverse(text.text.len().min(MAX_QUOTE / 2))))?;
        let stay = text.milliseconds.map(|ms| format!(", {ms:.0} ms")).unwrap_or_default();
        Some((quote(text.text) + &stay, Some(text)))
    };
    let navigation =
        scene.between(episode.start - 0.5, episode.settled).iter().rev().find_map(|event| match &event.kind {
            EventKind::Navigation { url }
                if scene.share(episode.area) >= 0.25
                    && matches!(episode.kind, FindingKind::LastingChange | FindingKind::Blank) =>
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
