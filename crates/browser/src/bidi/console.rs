//! Console messages and exceptions, as text.

use std::sync::LazyLock;

use clickcast_model::timeline::{ConsoleLevel, EventKind};
use regex::Regex;
use serde_json::Value;

use crate::{
    connection::text,
    source_maps::call_frames,
    tracker::{PageTracker, cut},
};

const NOT_AN_ERROR_OBJECT: &str = "uncaught exception: ";
const ITEMS_SHOWN: usize = 20;

pub fn report(tracker: &PageTracker, entry: &Value) {
    // Firefox sends its own complaints, such as those about a security policy, as it sends exceptions.
    static THROWN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^[\w$]*(:|$)").expect("a fixed pattern"));
    let said = text(&entry["text"]);
    if entry["type"] == "console" {
        return tracker.emit(EventKind::console(level(entry), cut(message(entry)), None));
    }
    let Some(thrown) = said.strip_prefix(NOT_AN_ERROR_OBJECT).or(THROWN.is_match(said).then_some(said)) else {
        return tracker.emit(EventKind::console(level(entry), cut(said.into()), None));
    };
    let place = &entry["stackTrace"]["callFrames"][0];
    let line = place["lineNumber"].as_u64().unwrap_or_default() + 1;
    let source = place["url"].as_str().filter(|url| !url.is_empty()).map(|url| format!("{}:{line}", cut(url.into())));
    tracker.exception(tracker.clock.now(), cut(thrown.into()), source, call_frames(&entry["stackTrace"]));
}

fn level(entry: &Value) -> ConsoleLevel {
    match text(&entry["level"]) {
        "error" => ConsoleLevel::Error,
        "warn" => ConsoleLevel::Warning,
        "debug" => ConsoleLevel::Debug,
        _ if entry["method"] == "info" => ConsoleLevel::Info,
        _ => ConsoleLevel::Log,
    }
}

/// Firefox fills in `%s` and the like. Its own text leaves out what objects hold, but only there is an error's message.
fn message(entry: &Value) -> String {
    let arguments = entry["args"].as_array().map(Vec::as_slice).unwrap_or_default();
    let has = |kind: &str| arguments.iter().any(|argument| argument["type"] == kind);
    if has("error") || !(has("object") || has("array") || has("node")) {
        return text(&entry["text"]).into();
    }
    arguments.iter().map(show).collect::<Vec<_>>().join(" ")
}

fn show(remote: &Value) -> String {
    let listed = |items: &[Value], item: fn(&Value) -> String| {
        let shown = items.iter().take(ITEMS_SHOWN).map(item);
        shown.chain((items.len() > ITEMS_SHOWN).then(|| "…".into())).collect::<Vec<_>>().join(", ")
    };
    match (text(&remote["type"]), &remote["value"]) {
        ("array", Value::Array(items)) => format!("[{}]", listed(items, show)),
        ("object", Value::Array(pairs)) => {
            format!("{{{}}}", listed(pairs, |pair| format!("{}: {}", text(&pair[0]), show(&pair[1]))))
        }
        ("node", node) => node["localName"].as_str().unwrap_or("node").into(),
        (_, Value::String(string)) => string.clone(),
        (_, plain @ (Value::Number(_) | Value::Bool(_))) => plain.to_string(),
        (kind, _) => kind.into(),
    }
}
