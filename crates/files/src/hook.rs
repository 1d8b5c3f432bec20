//! Marks another tool's browser action on the running recordings, from the event that Claude Code gives a hook.

use std::time::{Duration, UNIX_EPOCH};

use clickcast_media::store::{Recording, add_mark};
use clickcast_model::{redact::Redactor, text::cut};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::recordings::{folder_of, running};

/// The words in the names of tools that only look. Any other tool is taken to act.
const LOOKING_WORDS: [&str; 14] = [
    "screenshot",
    "snapshot",
    "read",
    "get",
    "list",
    "find",
    "console",
    "network",
    "context",
    "zoom",
    "wait",
    "verify",
    "plan",
    "performance",
];
const MAX_DETAIL: usize = 100;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HookRequest {
    /// The JSON of a `PostToolUse` event.
    pub event: String,
    /// When the hook began, in seconds since 1970.
    pub began: f64,
}

/// A key's name, unless the key or one in its chord could be part of what is typed.
fn key_name(key: &str) -> Option<&str> {
    const NAMES: [&str; 16] = [
        "enter",
        "return",
        "tab",
        "escape",
        "backspace",
        "delete",
        "home",
        "end",
        "pageup",
        "pagedown",
        "arrowup",
        "arrowdown",
        "arrowleft",
        "arrowright",
        "up",
        "down",
    ];
    NAMES.contains(&key.to_lowercase().as_str()).then_some(key)
}

/// It is made only of arguments that are known to hold no typed text. None for a tool that only looks.
fn label(event: &Value) -> Option<String> {
    let (tool, input) = (event["tool_name"].as_str()?.rsplit("__").next()?, &event["tool_input"]);
    let is_word = |text: &&str| {
        text.len() <= 40 && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter))
    };
    let action = input["action"].as_str().filter(is_word).filter(|_| tool == "computer");
    let name = action.unwrap_or(tool).trim_start_matches("browser_");
    if name.split('_').any(|word| LOOKING_WORDS.contains(&word)) {
        return None;
    }
    let page = input["url"].as_str().and_then(|url| url::Url::parse(url).ok()).filter(url::Url::has_host);
    let page = page.map(|url| format!("{}{}", &url[url::Position::BeforeHost..url::Position::AfterPort], url.path()));
    let point =
        input["coordinate"][0].as_f64().zip(input["coordinate"][1].as_f64()).map(|(x, y)| format!("at {x},{y}"));
    let pressed = input["key"].as_str().or(input["text"].as_str().filter(|_| name == "key")).and_then(key_name);
    // A model may quote the text in its description of the field.
    let types = ["text", "value", "values", "fields", "promptText"].iter().any(|key| input.get(key).is_some());
    let element = input["element"].as_str().filter(|_| !types).or(input["ref"].as_str().filter(is_word));
    let detail = page.or(point).or(pressed.or(element).map(str::to_owned)).map(|text| Redactor::default().text(&text));
    Some(cut(format!("{name} {}", detail.unwrap_or_default()).trim_end(), MAX_DETAIL))
}

/// Gives how many recordings were marked. It never fails, since a hook must not disturb the tool that it follows.
pub fn mark_action(HookRequest { event, began }: &HookRequest) -> usize {
    let event: Value = serde_json::from_str(event.trim_start_matches('\u{feff}')).unwrap_or_default();
    // The hook runs once the tool has returned.
    let happened = Duration::try_from_secs_f64(began - event["duration_ms"].as_f64().unwrap_or_default() / 1e3);
    let Some((label, happened)) = label(&event).zip(happened.ok()) else { return 0 };
    let mark = |source: &String| {
        let folder = folder_of(source).unwrap_or(source.into());
        let time = (UNIX_EPOCH + happened)
            .duration_since(Recording::open(&folder).ok()?.meta().started_at)
            .unwrap_or_default();
        add_mark(&folder, &label, Some(time.as_secs_f64())).ok()
    };
    running().iter().filter_map(mark).count()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_label_names_the_action_and_never_what_was_typed() {
        for (tool, input, expected) in [
            ("computer", json!({ "action": "left_click", "coordinate": [4, 9] }), Some("left_click at 4,9")),
            ("computer", json!({ "action": "type", "text": "tulip" }), Some("type")),
            ("computer", json!({ "action": "key", "text": "t u l i p" }), Some("key")),
            ("computer", json!({ "action": "key", "text": "Enter" }), Some("key Enter")),
            ("computer", json!({ "action": "screenshot" }), None),
            ("form_input", json!({ "ref": "ref_3", "value": "tulip" }), Some("form_input ref_3")),
            ("browser_type", json!({ "element": "Field for tulip", "ref": "e5", "text": "tulip" }), Some("type e5")),
            ("browser_click", json!({ "element": "Pay button", "ref": "e5" }), Some("click Pay button")),
            ("browser_navigate", json!({ "url": "http://ann:tulip@a.test/b?q=tulip" }), Some("navigate a.test/b")),
            ("browser_evaluate", json!({ "function": "() => pin.value = 'tulip'" }), Some("evaluate")),
            ("browser_snapshot", json!({}), None),
        ] {
            let event = json!({ "tool_name": format!("mcp__browser__{tool}"), "tool_input": input });
            assert_eq!(label(&event).as_deref(), expected);
        }
    }
}
