//! Chooses what to quote of all that a page said before a test failed.

use std::collections::{HashMap, HashSet};

use clickcast_model::{
    patterns,
    timeline::{Event, EventKind, View},
};

use super::{LAG, PageState, StepSpan, is_control, kind_of_role};
use crate::secrets::folded;

/// How many of the last actions may have caused a message that is gone again.
const RECENT_ACTIONS: usize = 3;
/// An action that brings more plain lines than this has opened a view, whose lines are no answer to it.
const MAX_ANSWER_LINES: usize = 5;
/// A longer line of plain text is content.
const MAX_ANSWER_LENGTH: usize = 200;
/// The timeline joins with this the lines that came together.
const LINE_SEPARATOR: &str = " | ";
/// The seconds by which a hover or a focus may come before the input that is recorded.
const INPUT_SLACK: f64 = 0.05;
const MAX_HEADINGS: usize = 2;
const MAX_MESSAGES: usize = 8;
const LOADING: [&str; 4] = ["goto", "reload", "go", "set"];

patterns! {
    /// The timeline's own words, at the end of the lines that it kept.
    MORE_LINES = r"^and \d+ more lines?$";
}

/// The weightiest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// The browser's own: a dialog, or the message beside an invalid field.
    Browser,
    /// The name of a required field that was empty when its form was submitted.
    Unfilled,
    Alert,
    Status,
    Modal,
    /// Text whose class suggests a message.
    Styled,
    Heading,
    Text,
    /// The name of a control, which is never quoted.
    Control,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Source {
    /// It was on screen.
    Screen,
    /// It was in a DOM snapshot, where a style sheet may have hidden it.
    Markup { is_main: bool },
}

#[derive(Debug, Clone)]
pub struct Message {
    pub(super) kind: Kind,
    /// Our words for it.
    label: String,
    /// The page's words.
    pub text: String,
    pub(super) time: Option<f64>,
    pub(super) source: Source,
    /// The last action before it came.
    step: Option<usize>,
    pub(super) is_gone: bool,
    may_be_hidden: bool,
}

impl Message {
    pub(super) fn new(kind: Kind, text: String, time: Option<f64>, source: Source) -> Self {
        let label = match kind {
            Kind::Unfilled => "required field left empty",
            Kind::Alert => "alert",
            Kind::Status => "status",
            Kind::Modal => "dialog",
            Kind::Heading => "heading",
            _ => "text",
        };
        Self { kind, label: label.into(), text, time, source, step: None, is_gone: false, may_be_hidden: false }
    }

    /// Our words for it, with when it came and whether it stayed.
    pub fn description(&self) -> String {
        let step = self.step.map(|step| format!(" after step {step}")).unwrap_or_default();
        let doubt = if self.may_be_hidden { ", perhaps hidden" } else { "" };
        format!("{}{step}{}", self.label, if self.is_gone { ", gone again" } else { doubt })
    }
}

/// Whether most of the words of `text` are in `screen`, which is folded. Sources break and join lines differently.
fn is_among(text: &str, screen: &str) -> bool {
    let words = text.split_whitespace().map(folded);
    let (found, missing): (Vec<_>, Vec<_>) = words.partition(|word| screen.contains(word.as_str()));
    found.concat().len() >= 4 * missing.concat().len()
}

fn of_events(events: &[Event]) -> Vec<Message> {
    let mut routine = HashSet::new();
    let mut messages = Vec::new();
    for Event { time, kind, .. } in events.iter().rev() {
        let message = |kind, text: &str| Message::new(kind, text.into(), Some(*time), Source::Screen);
        match kind {
            EventKind::TextGone { text, routine: true, .. } => _ = routine.insert(text),
            EventKind::TextShown { text, duration_ms, .. } if !routine.remove(text) => {
                let line = |line| Message { is_gone: duration_ms.is_some(), ..message(Kind::Text, line) };
                messages.extend(text.rsplit(LINE_SEPARATOR).filter(|own| !MORE_LINES.is_match(own)).map(line));
            }
            EventKind::Dialog { .. } | EventKind::Invalid { .. } => {
                let said = kind.describe(View::Digest);
                messages.extend(said.map(|said| Message { label: said.label, ..message(Kind::Browser, &said.text) }));
            }
            _ => {}
        }
    }
    messages.reverse();
    // A page that is sent again, as a form is with an error, repeats most of its lines.
    let mut standing = HashSet::new();
    messages.retain(|own| own.kind != Kind::Text || own.is_gone || standing.insert(own.text.clone()));
    messages
}

/// When a step reached the page. Until then it waited for its element, and the page went on with the step before.
fn acted_at(step: &StepSpan, events: &[Event]) -> f64 {
    let is_input = |event: &&Event| matches!(event.kind, EventKind::Pointer { .. } | EventKind::Key { .. });
    let first = events.iter().filter(is_input).find(|event| (step.start..=step.end).contains(&event.time));
    first.map_or(step.start, |event| step.start.max(event.time - INPUT_SLACK))
}

impl PageState {
    /// What the page said that may explain why the last of `steps` failed, the weightiest first. `events` are redacted,
    /// and their clock began `delay` seconds after the test.
    pub fn messages(&self, events: &[Event], steps: &[StepSpan], delay: f64) -> Vec<Message> {
        let Some((failure, earlier)) = steps.split_last() else { return Vec::new() };
        let actions: Vec<_> = earlier.iter().enumerate().filter(|(_, step)| step.is_action()).collect();
        let mut all = of_events(events);
        let is_watched = all.iter().any(|message| message.kind == Kind::Text);
        // The fixture saw the plain text itself, and the browser's message for a field.
        let is_needed = |message: &&Message| !is_watched || (Kind::Alert..=Kind::Heading).contains(&message.kind);
        let traced = self.markup.messages.iter().filter(is_needed);
        all.extend(traced.map(|message| Message { time: message.time.map(|time| time - delay), ..message.clone() }));
        all.retain(|message| message.time.is_none_or(|time| time <= failure.end + LAG));
        let acted: Vec<_> = actions.iter().map(|(index, step)| (*index, acted_at(step, events))).collect();
        for message in &mut all {
            message.step = acted.iter().rfind(|(_, time)| Some(*time) <= message.time).map(|(index, _)| *index);
        }
        self.apply_roles(&mut all);
        all.retain(|message| message.kind != Kind::Control);
        drop_minor(&mut all);

        let mut lines = HashMap::<_, usize>::new();
        for message in all.iter().filter(|message| message.kind >= Kind::Heading && !message.is_gone) {
            *lines.entry(message.step).or_default() += 1;
        }
        let opened_view = |step: Option<usize>| {
            step.is_none_or(|step| LOADING.contains(&steps[step].action))
                || lines.get(&step).is_some_and(|count| *count > MAX_ANSWER_LINES)
        };
        self.drop_hidden(&mut all, is_watched, opened_view);
        all.extend(self.final_messages(is_watched));

        let recent = actions.iter().rev().take(RECENT_ACTIONS).map(|(index, _)| *index).min();
        all.retain(|message| match message.kind {
            Kind::Alert | Kind::Status | Kind::Modal | Kind::Styled if !message.is_gone => true,
            Kind::Browser | Kind::Alert | Kind::Status => message.step >= recent,
            Kind::Unfilled => message.step == actions.last().map(|(index, _)| *index),
            Kind::Modal => false,
            _ if message.time.is_none() => true,
            Kind::Heading => message.step >= recent && !message.is_gone,
            _ if message.is_gone => message.step >= recent && !opened_view(message.step),
            _ => message.step >= recent && (!opened_view(message.step) || is_all_of_page(&lines, message, &actions)),
        });
        // Plain text counts only as the answer to the last action that had one.
        let answered = all.iter().map(|message| message.step).max().flatten();
        all.retain(|message| message.kind < Kind::Heading || message.time.is_none() || message.step == answered);
        merged(all)
    }

    /// The fixture reports text without its role, which the ARIA snapshot has.
    fn apply_roles(&self, messages: &mut [Message]) {
        let named = self.aria.nodes.iter().filter(|node| node.role == "heading" || is_control(&node.role));
        let roles: HashMap<_, _> = named.map(|node| (folded(&node.name), node.role.as_str())).collect();
        for message in messages.iter_mut().filter(|own| own.kind == Kind::Text && own.source == Source::Screen) {
            match roles.get(&folded(&message.text)) {
                Some(&"heading") => (message.kind, message.label) = (Kind::Heading, "heading".into()),
                Some(_) => message.kind = Kind::Control,
                None => {}
            }
        }
    }

    /// A view comes with messages that its style sheet hides until they are needed.
    fn drop_hidden(&self, messages: &mut Vec<Message>, is_watched: bool, opened_view: impl Fn(Option<usize>) -> bool) {
        let seen = messages.iter().filter(|message| message.source == Source::Screen).map(|message| &message.text);
        let aria = self.aria.nodes.iter().flat_map(|node| [&node.name, &node.text]);
        let screen: String = seen.chain(aria).map(|text| folded(text)).collect();
        messages.retain_mut(|message| {
            let Source::Markup { is_main } = message.source else { return true };
            if message.kind == Kind::Unfilled || is_among(&message.text, &screen) {
                return true;
            }
            let is_unseen = is_watched || (self.aria.is_whole && self.has_one_page && is_main);
            if !opened_view(message.step) {
                message.is_gone |= is_unseen;
                return !is_watched;
            }
            message.may_be_hidden = message.kind < Kind::Heading;
            !is_unseen && !message.is_gone
        });
    }

    /// The messages in the ARIA snapshot, and its text that came or was unhidden after the last DOM snapshot.
    fn final_messages(&self, is_watched: bool) -> Vec<Message> {
        let (mut messages, mut unknown) = (Vec::new(), Vec::new());
        let known = (!is_watched && self.has_one_page && !self.markup.is_empty()).then(|| folded(&self.markup.text));
        let mut skipped_depth = None;
        for (index, node) in self.aria.nodes.iter().enumerate() {
            skipped_depth = skipped_depth.filter(|depth| node.depth > *depth);
            if node.role == "iframe" || is_control(&node.role) {
                skipped_depth.get_or_insert(node.depth);
            }
            if let Some(kind) = kind_of_role(&node.role) {
                let parts = self.aria.subtree(index).filter(|part| !is_control(&part.role) || part.role == "link");
                let mut parts: Vec<_> = parts.flat_map(|part| [&*part.name, &*part.text]).collect();
                parts.retain(|part| part.contains(char::is_alphanumeric));
                parts.dedup();
                messages.extend((!parts.is_empty()).then(|| Message::new(kind, parts.join(" "), None, Source::Screen)));
            } else if skipped_depth.is_none()
                && node.text.contains(char::is_alphanumeric)
                && known.as_ref().is_some_and(|known| !is_among(&node.text, known))
            {
                unknown.push(Message::new(Kind::Text, node.text.clone(), None, Source::Screen));
            }
        }
        messages.extend(if unknown.len() <= MAX_ANSWER_LINES { unknown } else { Vec::new() });
        messages
    }
}

/// A clock or a progress figure is one text, whatever its digits.
fn shape(text: &str) -> String {
    folded(text).replace(|letter: char| letter.is_ascii_digit(), "")
}

/// Drops long lines, and those in which only a figure changed, if their action brought any other.
fn drop_minor(messages: &mut Vec<Message>) {
    let mut first_step = HashMap::new();
    for message in messages.iter() {
        let first = first_step.entry(shape(&message.text)).or_insert(message.step);
        *first = message.step.min(*first);
    }
    let is_minor = |message: &Message| {
        let is_long = message.text.chars().count() > MAX_ANSWER_LENGTH;
        let is_new_figure = message.kind == Kind::Text && first_step[&shape(&message.text)] < message.step;
        is_new_figure || (is_long && message.kind >= Kind::Styled)
    };
    let answered: HashSet<_> = messages.iter().filter(|own| !is_minor(own)).map(|own| own.step).collect();
    messages.retain(|message| !is_minor(message) || !answered.contains(&message.step));
}

/// Whether the last action loaded a page of very few lines, as a server's error page is.
fn is_all_of_page(lines: &HashMap<Option<usize>, usize>, message: &Message, actions: &[(usize, &StepSpan)]) -> bool {
    message.step == actions.last().map(|(index, _)| *index)
        && lines.get(&message.step).is_some_and(|count| *count <= MAX_ANSWER_LINES)
}

/// Without repeats, and without lines that are part of a weightier message. Of one kind, the latest come first.
fn merged(mut all: Vec<Message>) -> Vec<Message> {
    all.sort_by_key(|message| (message.kind, message.is_gone, std::cmp::Reverse(message.step)));
    let mut kept: Vec<Message> = Vec::new();
    for message in all {
        let repeats = |other: &Message| {
            let (own, whole) = (folded(&message.text), folded(&other.text));
            let is_reworded = other.kind == message.kind && other.source != message.source;
            (other.kind != Kind::Unfilled && whole.contains(&own))
                || (is_reworded && is_among(&other.text, &own))
                || (message.is_gone && shape(&other.text) == shape(&message.text))
        };
        let headings = kept.iter().filter(|other| other.kind == Kind::Heading).count();
        if let Some(other) = kept.iter_mut().find(|other| repeats(other)) {
            other.step = other.step.or(message.step);
        } else if kept.len() < MAX_MESSAGES && (message.kind != Kind::Heading || headings < MAX_HEADINGS) {
            kept.push(message);
        }
    }
    kept
}
