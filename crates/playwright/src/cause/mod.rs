//! Why a test failed, as far as its page tells: what the page said, and what it has in place of a missing element.
//!
//! The sources are a trace's DOM snapshots (`markup`), the ARIA snapshot in Playwright's error context (`aria`), and
//! the timeline. Any of them may be absent.

mod aria;
mod markup;
mod messages;
mod nearest;

use std::collections::HashSet;

use clickcast_model::{
    Result,
    redact::{REDACTED, Redactor},
    timeline::{Event, EventKind},
};

pub use self::messages::Message;
use self::{aria::AriaSnapshot, markup::Markup, messages::Kind, nearest::Locator};
use crate::{
    attempt::steps::Step,
    secrets::{Concealer, Echoes, TestSecrets, folded},
    text::strip_controls,
    trace::Trace,
};

/// Seconds after a step's end at which a snapshot or the fixture may still report what the step left on screen.
const LAG: f64 = 0.3;
/// The steps that leave a page as it is, by the first word of their titles.
const READING: [&str; 9] = ["expect", "wait", "screenshot", "query", "get", "is", "count", "bounding", "test"];

/// What is known of the page up to the first failure.
#[derive(Default)]
pub struct PageState {
    aria: AriaSnapshot,
    markup: Markup,
    /// The text on the fixture's timelines, as the fixture redacted it.
    watched: Vec<String>,
    has_one_page: bool,
}

impl PageState {
    /// `context` is the text of Playwright's error context. Nothing is redacted yet.
    pub fn read(trace: Option<&Trace>, context: &str, watched: Vec<String>, failure: &Step) -> Self {
        let mut aria = AriaSnapshot::of_context(&strip_controls(context));
        // An assertion's snapshot is of its element, or of the frame if it found none.
        let missing = failure.error.as_deref().and_then(Locator::missing_in);
        aria.is_whole |= !aria.nodes.is_empty() && missing.is_some_and(|locator| !locator.is_in_frame);
        let markup = trace.map(|trace| Markup::read(trace, failure.end + LAG)).unwrap_or_default();
        Self { aria, markup, watched, has_one_page: trace.is_none_or(|trace| trace.pages.len() < 2) }
    }

    /// Call it once, before any other use. `start` is the time at which the test began.
    pub fn redact(&mut self, concealer: &Concealer, secrets: &TestSecrets, steps: &[Step], start: f64) -> Result<()> {
        // The test typed text that is not known, which the page may repeat anywhere.
        if concealer.hide_errors {
            *self = Self::default();
        }
        // An ARIA snapshot holds passwords, also in the names of the rows around them, and does not say which they are.
        let mut values = Redactor::default();
        let unknown = self.aria.values.iter().filter(|value| !secrets.ordinary.contains(*value));
        unknown.filter(|_| self.markup.is_empty()).for_each(|value| values.learn(value));
        self.texts().for_each(|text| *text = values.text(&concealer.plain(text)));

        let shown = |message: &Message| {
            let kind = EventKind::TextShown { text: message.text.clone(), area: None, duration_ms: None, cause: None };
            Some(Event { time: message.time?, step: None, kind })
        };
        let events: Vec<_> = self.markup.messages.iter().filter_map(shown).collect();
        let echoes = Echoes::find(&events, steps.iter().map(|step| (step.action.as_str(), step.start..=step.end)))?;
        self.texts().for_each(|text| *text = echoes.hide(text));
        self.keep_watched_words();
        self.markup.messages.iter_mut().for_each(|message| message.time = message.time.map(|time| time - start));
        Ok(())
    }

    /// A secret that the fixture redacted may be known to it alone, so only the words that it let through are kept.
    fn keep_watched_words(&mut self) {
        let shown = &self.watched;
        if !shown.iter().any(|text| text.contains(REDACTED)) {
            return;
        }
        let known: HashSet<_> = shown.iter().flat_map(|text| text.split_whitespace()).map(folded).collect();
        let aria = self.aria.nodes.iter_mut().flat_map(|node| [&mut node.name, &mut node.text]);
        let elements = self.markup.elements.iter_mut().map(|element| &mut element.text);
        for text in aria.chain(elements).chain(self.markup.messages.iter_mut().map(|message| &mut message.text)) {
            let words = text.split_whitespace().map(|word| if known.contains(&folded(word)) { word } else { REDACTED });
            let mut words: Vec<_> = words.collect();
            words.dedup_by(|word, before| *word == REDACTED && *before == REDACTED);
            *text = words.join(" ");
        }
    }

    fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let aria = self.aria.nodes.iter_mut().flat_map(|node| [&mut node.name, &mut node.text]);
        let elements = self.markup.elements.iter_mut().flat_map(|element| [&mut element.value, &mut element.text]);
        let messages = self.markup.messages.iter_mut().map(|message| &mut message.text);
        aria.chain(elements).chain(messages).chain([&mut self.markup.text])
    }

    /// The elements most like a locator that `errors` say matched nothing.
    pub fn nearest(&self, errors: &[String]) -> Vec<String> {
        let locator = errors.iter().find_map(|error| Locator::missing_in(error));
        locator.map(|locator| locator.nearest(&self.aria.nodes, &self.markup.elements)).unwrap_or_default()
    }
}

/// A step, on the clock of the events.
pub struct StepSpan<'a> {
    pub action: &'a str,
    pub start: f64,
    pub end: f64,
}

impl StepSpan<'_> {
    pub fn is_action(&self) -> bool {
        !READING.contains(&self.action)
    }
}

/// The kind of message that an element with this role holds.
fn kind_of_role(role: &str) -> Option<Kind> {
    match role {
        "alert" => Some(Kind::Alert),
        "status" => Some(Kind::Status),
        "dialog" | "alertdialog" => Some(Kind::Modal),
        _ => None,
    }
}

/// Whether the text in an element with this role names something to operate, and so is no message.
fn is_control(role: &str) -> bool {
    matches!(role, "button" | "link" | "tab" | "option" | "menuitem" | "menu" | "listbox" | "navigation" | "tooltip")
}
