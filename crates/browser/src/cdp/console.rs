//! Console messages and exceptions, as text.

use clickcast_model::timeline::{ConsoleLevel, EventKind};
use serde_json::Value;

use super::text;
use crate::tracker::cut;

pub fn event(name: &str, params: &Value) -> Option<EventKind> {
    match name {
        "consoleAPICalled" if !matches!(text(&params["type"]), "endGroup" | "clear") => {
            let message = format(params["args"].as_array()?);
            Some(EventKind::console(level(text(&params["type"])), cut(message), None))
        }
        "entryAdded" => {
            let entry = &params["entry"];
            let url = entry["url"].as_str().filter(|url| !url.is_empty());
            // A worker's messages also come from its own session. The browser asks for an icon that no page named.
            let counts = entry["source"] != "worker" && !url.is_some_and(|url| url.ends_with("/favicon.ico"));
            let (level, text) = (level(text(&entry["level"])), cut(text(&entry["text"]).into()));
            counts.then(|| EventKind::console(level, text, url.map(|url| cut(url.into()))))
        }
        "exceptionThrown" => {
            let details = &params["exceptionDetails"];
            let place = if details["stackTrace"]["callFrames"][0].is_object() {
                &details["stackTrace"]["callFrames"][0]
            } else {
                details
            };
            let line = place["lineNumber"].as_u64().unwrap_or_default() + 1;
            let source =
                place["url"].as_str().filter(|url| !url.is_empty()).map(|url| format!("{}:{line}", cut(url.into())));
            Some(EventKind::Exception { message: exception(details), source })
        }
        _ => None,
    }
}

/// What was thrown, with its type and without its stack.
pub fn exception(details: &Value) -> String {
    let thrown =
        if details["exception"].is_object() { show(&details["exception"]) } else { text(&details["text"]).into() };
    cut(thrown.split("\n    at ").next().unwrap_or_default().into())
}

fn level(name: &str) -> ConsoleLevel {
    match name {
        "error" | "assert" => ConsoleLevel::Error,
        "warning" => ConsoleLevel::Warning,
        "info" => ConsoleLevel::Info,
        "debug" | "verbose" => ConsoleLevel::Debug,
        _ => ConsoleLevel::Log,
    }
}

fn show(object: &Value) -> String {
    let preview = &object["preview"];
    let is_array = object["subtype"] == "array";
    if let Some(properties) = preview["properties"].as_array().filter(|_| is_array || object["subtype"].is_null()) {
        let item = |property: &Value| match is_array {
            true => text(&property["value"]).to_owned(),
            false => format!("{}: {}", text(&property["name"]), text(&property["value"])),
        };
        let items: Vec<_> =
            properties.iter().map(item).chain((preview["overflow"] == true).then(|| "…".into())).collect();
        return if is_array { format!("[{}]", items.join(", ")) } else { format!("{{{}}}", items.join(", ")) };
    }
    match (object.get("value"), object["description"].as_str()) {
        (Some(Value::String(string)), _) => string.clone(),
        (_, Some(description)) => description.into(),
        (Some(value), None) => value.to_string(),
        (None, None) => text(&object["type"]).into(),
    }
}

/// Fills `%s` and the like, as the browser's own console does.
fn format(arguments: &[Value]) -> String {
    let mut rest = arguments.iter();
    let first = rest.next().map(show).unwrap_or_default();
    let mut pieces = first.split('%');
    let mut message = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.starts_with(['s', 'd', 'i', 'f', 'o', 'O', 'c']).then(|| rest.next()).flatten() {
            Some(_) if piece.starts_with('c') => message += &piece[1..],
            Some(argument) => message += &(show(argument) + &piece[1..]),
            None => message += &format!("%{piece}"),
        }
    }
    rest.fold(message, |message, argument| format!("{message} {}", show(argument)))
}
