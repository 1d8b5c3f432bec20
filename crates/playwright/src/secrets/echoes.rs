//! Hides the first keys of a secret that a page repeats key by key.
//!
//! One or two characters are too short for the redactor to look for, so they are known by their place: `You typed X`,
//! while keys are being pressed, is hidden because `You typed «redacted»` follows.

use std::{collections::BTreeMap, ops::RangeInclusive};

use clickcast_model::{
    Error, Result, patterns,
    redact::REDACTED,
    sidecar::Sidecar,
    timeline::{Event, EventKind},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

/// Seconds after a key for which the page may still be answering it.
const LAG: f64 = 0.5;
/// The fields of a sidecar that hold text from the page or the test.
#[rustfmt::skip]
const TEXT_FIELDS: &[&str] = &[
    "text", "message", "url", "url_after", "title", "caption", "label", "args", "error", "errors", "warnings", "note",
    "source", "element", "console_errors", "page_errors", "network_failed",
];

patterns! {
    /// One or two characters, plain or percent-encoded.
    FIRST_KEYS = r"(?is)^(.{1,2}|.?(%[\da-f]{2}){1,8}.?)$";
}

/// Copies a sidecar or a part of one, with `change` applied to each text from the page or the test.
pub fn change_texts<T: Serialize + DeserializeOwned>(value: &T, mut change: impl FnMut(&str) -> String) -> Result<T> {
    fn walk(value: &mut Value, is_text: bool, change: &mut dyn FnMut(&str) -> String) {
        match value {
            Value::String(text) if is_text => *text = change(text),
            Value::Array(items) => items.iter_mut().for_each(|item| walk(item, is_text, change)),
            Value::Object(fields) => {
                for (key, field) in fields {
                    walk(field, is_text || TEXT_FIELDS.contains(&key.as_str()), change);
                }
            }
            _ => {}
        }
    }
    let mut json = serde_json::to_value(value).map_err(Error::internal)?;
    walk(&mut json, false, &mut change);
    serde_json::from_value(json).map_err(Error::internal)
}

/// Each echo, and the redacted text that replaces it.
pub struct Echoes(BTreeMap<String, String>);

impl Echoes {
    /// `events` are otherwise redacted. `steps` are each step's action, and its span on the clock of the events.
    pub fn find<'a>(events: &[Event], steps: impl IntoIterator<Item = (&'a str, RangeInclusive<f64>)>) -> Result<Self> {
        let typing = steps.into_iter().filter(|(action, _)| matches!(*action, "type" | "press"));
        let typing: Vec<_> = typing.map(|(_, span)| *span.start()..=span.end() + LAG).collect();
        let mut in_order: Vec<_> = events.iter().filter(|_| !typing.is_empty()).collect();
        in_order.sort_by(|a, b| a.time.total_cmp(&b.time));
        let (mut later, mut echoes) = (Vec::<String>::new(), BTreeMap::new());
        for event in in_order.into_iter().rev() {
            let is_typing = typing.iter().any(|span| span.contains(&event.time));
            change_texts(event, |text| {
                if let Some(hidden) = later.iter().find(|hidden| is_typing && is_echo_of(hidden, text)) {
                    echoes.insert(text.to_owned(), hidden.clone());
                } else if text.contains(REDACTED) && !later.iter().any(|known| known == text) {
                    later.push(text.into());
                }
                text.into()
            })?;
        }
        Ok(Self(echoes))
    }

    pub fn hide(&self, text: &str) -> String {
        // A finding's note and a test's error quote the text that was shown.
        let in_quotes = |text: String, (echo, hidden)| text.replace(&format!("\"{echo}\""), &format!("\"{hidden}\""));
        self.0.get(text).cloned().unwrap_or_else(|| self.0.iter().fold(text.into(), in_quotes))
    }

    pub fn hide_all<T: Serialize + DeserializeOwned>(&self, value: T) -> Result<T> {
        if self.0.is_empty() { Ok(value) } else { change_texts(&value, |text| self.hide(text)) }
    }
}

fn is_echo_of(hidden: &str, text: &str) -> bool {
    hidden.match_indices(REDACTED).any(|(at, _)| {
        let keys = text.strip_prefix(&hidden[..at]).and_then(|rest| rest.strip_suffix(&hidden[at + REDACTED.len()..]));
        keys.is_some_and(|keys| FIRST_KEYS.is_match(keys))
    })
}

pub fn hide_echoes_in_sidecar(sidecar: Sidecar) -> Result<Sidecar> {
    let events = sidecar.timeline.as_ref().map_or(&[][..], |timeline| &timeline.events);
    let steps = events.iter().filter_map(|event| match &event.kind {
        EventKind::Step { action, end, .. } => Some((&**action, event.time..=*end)),
        _ => None,
    });
    Echoes::find(events, steps)?.hide_all(sidecar)
}
