//! Console messages and exceptions: their text, and for an agent their stacks and objects.

use std::time::Duration;

use clickcast_model::timeline::{ConsoleLevel, EventKind, console_text};
use serde_json::Value;

use super::{
    context::Context,
    protocol::{runtime, script_value},
    text,
};
use crate::{
    driver::reader,
    logged::LoggedDetail,
    source_maps::{StackFrame, call_frames, parse_stack},
    tracker::cut,
};

const MAX_OBJECTS: usize = 4;
const DETAIL_TIMEOUT: Duration = Duration::from_secs(5);

/// Where an error was made, if one was thrown or logged, and otherwise where the call was.
fn stack_of(params: &Value) -> Vec<StackFrame> {
    let details = params.get("exceptionDetails").unwrap_or(params);
    let mut values = [&details["exception"]].into_iter().chain(params["args"].as_array().into_iter().flatten());
    let error = values.find(|value| value["subtype"] == "error").map(|error| parse_stack(text(&error["description"])));
    error.filter(|stack| !stack.is_empty()).unwrap_or_else(|| call_frames(&details["stackTrace"]))
}

/// Whether an object holds more than its preview shows.
fn has_more(object: &Value) -> bool {
    let preview = &object["preview"];
    let is_cut = |property: &Value| {
        (property["type"] == "object" && property["subtype"] != "null") || text(&property["value"]).contains('…')
    };
    match object["subtype"].as_str() {
        None | Some("array") => {
            preview["overflow"] == true || preview["properties"].as_array().is_some_and(|all| all.iter().any(is_cut))
        }
        Some(subtype) => matches!(subtype, "map" | "set" | "proxy"),
    }
}

impl Context {
    pub fn console_event(&self, session: &str, name: &str, params: &Value) {
        let (Some(kind), time) = (event(name, params), self.tracker.clock.now()) else { return };
        let is_error =
            matches!(kind, EventKind::Exception { .. } | EventKind::Console { level: ConsoleLevel::Error, .. });
        let stack = if is_error { stack_of(params) } else { Vec::new() };
        self.read_details(session, time, params, stack.clone());
        self.release_logged(session);
        match kind {
            EventKind::Exception { message, source, .. } => self.tracker.exception(time, message, source, stack),
            other => self.tracker.emit_at(time, other),
        }
    }

    /// Objects are read at once, since the page goes on changing them.
    fn read_details(&self, session: &str, time: f64, params: &Value, stack: Vec<StackFrame>) {
        let (Some(logged), Some(context)) = (self.logged.clone(), self.this.upgrade()) else { return };
        let values = params["args"].as_array().into_iter().flatten().chain([&params["exceptionDetails"]["exception"]]);
        let objects: Vec<_> = values.filter(|value| has_more(value)).take(MAX_OBJECTS).collect();
        if (objects.is_empty() && stack.is_empty()) || !logged.begin() {
            return;
        }
        let read = |object: &Value| {
            let function = format!("function () {{ return {}(this) }}", reader("contents"));
            let object_id = Some(runtime::RemoteObjectId::new(text(&object["objectId"])));
            let call = runtime::CallFunctionOnParams::new(function);
            (show(object), self.ask(session, runtime::CallFunctionOnParams { object_id, silent: Some(true), ..call }))
        };
        let asked: Vec<_> = objects.into_iter().map(read).collect();
        self.runtime.spawn(async move {
            let mut detail = LoggedDetail::default();
            for (shown, reply) in asked {
                let json = tokio::time::timeout(DETAIL_TIMEOUT, reply)
                    .await
                    .ok()
                    .and_then(|reply| script_value(reply.ok()?).ok());
                detail.objects.extend(json.and_then(|json| Some((shown, serde_json::from_str(json.as_str()?).ok()?))));
            }
            detail.stack = context.tracker.locate(&stack, &*context, DETAIL_TIMEOUT).await;
            logged.finish(time, detail);
        });
    }
}

fn event(name: &str, params: &Value) -> Option<EventKind> {
    match name {
        "consoleAPICalled" if !matches!(text(&params["type"]), "endGroup" | "clear") => {
            let message = console_text(params["args"].as_array()?.iter().map(show));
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
            let top = &details["stackTrace"]["callFrames"][0];
            let place = if top.is_object() { top } else { details };
            // A rejection that no script made, as for a body that is not JSON, is put at the start of the document.
            let is_unplaced = !top.is_object()
                && details["lineNumber"] == 0
                && text(&details["text"]).starts_with("Uncaught (in promise)");
            let line = place["lineNumber"].as_u64().unwrap_or_default() + 1;
            let source = place["url"]
                .as_str()
                .filter(|url| !url.is_empty() && !is_unplaced)
                .map(|url| format!("{}:{line}", cut(url.into())));
            Some(EventKind::Exception { message: exception(details), source, cause: None })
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
