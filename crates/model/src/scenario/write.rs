//! Writing a scenario as YAML. Values are written as JSON, which is YAML and leaves no doubt about what is text.

use serde_json::{Map, Value};

use super::vocabulary::action_named;
use crate::{
    Result,
    action::Action,
    redact::Redactor,
    settings::{self, Screen, Settings},
    step::Step,
    text::printable,
};

pub struct Yaml {
    pub text: String,
    /// A ` --var name=…` for each variable that the scenario needs.
    pub flags: String,
}

/// Writes the `meta` keys that have a value, and the steps. Each secret in an action becomes a variable.
pub fn to_yaml(meta: &[(&str, Option<String>)], steps: &[Step], redactor: &Redactor) -> Result<Yaml> {
    let mut lines = vec!["meta:".to_owned()];
    for (key, value) in meta {
        let is_free_text = matches!(*key, "name" | "out" | "device");
        lines.extend(
            value.iter().map(|value| format!("  {key}: {}", if is_free_text { quoted(value) } else { value.clone() })),
        );
    }
    lines.push("steps:".into());
    let mut variables = Variables::default();
    for step in steps {
        lines.push(action_line(step.action.name(), variables.substitute(&step.action, redactor)?));
        lines.extend(step.wait.iter().map(|wait| format!("    wait: {}", serde_json::json!(wait))));
        lines.extend(step.label.iter().map(|label| format!("    label: {}", quoted(&redactor.text(label)))));
        lines.extend(step.optional.then(|| "    optional: true".into()));
        lines.extend(step.hidden.then(|| "    hidden: true".into()));
        lines.extend(step.timeout_ms.map(|timeout| format!("    timeout_ms: {timeout}")));
        lines.extend((step.dwell > 0.0).then(|| format!("    dwell: {}", step.dwell)));
    }
    let flags: String = variables.0.iter().map(|(name, _)| format!(" --var {name}=…")).collect();
    Ok(Yaml { text: printable(&format!("# clickcast run FILE{flags}\n{}\n", lines.join("\n"))), flags })
}

/// The `meta` that replays a scenario in a browser with these settings.
pub fn meta_of(Settings { context, launch, .. }: &Settings) -> Vec<(&'static str, Option<String>)> {
    let Screen { viewport, mobile, scale, .. } = &context.screen;
    // A scenario gets touch and scale only from a preset, so the nearest one stands in.
    let device = settings::device_names()
        .filter_map(|name| Some((name, settings::device(name).ok()?)))
        .filter(|(_, screen)| screen.mobile == *mobile && (*mobile || *scale != 1.0))
        .min_by_key(|(_, screen)| (*screen != context.screen, ((screen.scale - scale).abs() * 100.0) as u32));
    vec![
        ("engine", (launch.engine != Default::default()).then(|| launch.engine.to_string())),
        ("device", device.map(|(name, _)| name.to_string())),
        ("viewport", Some(format!("{}x{}", viewport.width, viewport.height))),
        ("dark", context.dark.then(|| "true".into())),
        ("lang", context.lang.clone()),
    ]
}

/// Quotes a caption or a name. Double braces are split, or they would be read as a variable.
fn quoted(text: &str) -> String {
    Value::from(text.replace("{{", "{ {").replace("{{", "{ {")).to_string()
}

fn action_line(name: &str, mut fields: Map<String, Value>) -> String {
    fields.retain(|key, value| {
        let is_zero = value.as_f64() == Some(0.0) && !matches!(key.as_str(), "wait" | "by");
        !(value.is_null() || *value == false || value.as_array().is_some_and(Vec::is_empty) || is_zero)
    });
    let main = action_named(name).and_then(|action| fields.get(&action.main.as_ref()?.name));
    match (main, fields.len()) {
        (_, 0) => format!("  - {name}:"),
        (Some(only), 1) => format!("  - {name}: {only}"),
        _ => {
            let entries: Vec<_> = fields.iter().map(|(key, value)| format!("{key}: {value}")).collect();
            format!("  - {name}: {{ {} }}", entries.join(", "))
        }
    }
}

/// Names and values.
#[derive(Default)]
struct Variables(Vec<(String, String)>);

impl Variables {
    /// The action's fields, with a variable for each text that is secret or has double braces of its own.
    fn substitute(&mut self, action: &Action, redactor: &Redactor) -> Result<Map<String, Value>> {
        let mut fields = action.fields()?;
        for (key, field) in &mut fields {
            let stem = match (action, key.as_str()) {
                (Action::Type(typing), "text") => {
                    field_name(&redactor.text(&typing.into.as_ref().map(ToString::to_string).unwrap_or_default()))
                }
                (Action::Dialog(_), "text") => "answer".into(),
                (_, "expression") => "script".into(),
                _ => key.clone(),
            };
            for text in texts_in(field) {
                if redactor.knows(text) || redactor.text(text) != *text || text.contains("{{") {
                    *text = format!("{{{{ {} }}}}", self.name_for(text, &stem));
                }
            }
        }
        Ok(fields)
    }

    fn name_for(&mut self, value: &str, stem: &str) -> String {
        if let Some((name, _)) = self.0.iter().find(|(_, known)| known == value) {
            return name.clone();
        }
        let name = match self.0.iter().filter(|(name, _)| name.starts_with(stem)).count() {
            0 => stem.into(),
            taken => format!("{stem}_{}", taken + 1),
        };
        self.0.push((name.clone(), value.into()));
        name
    }
}

/// A variable name from the words of a field's selector.
fn field_name(selector: &str) -> String {
    let quoted = selector.rsplit(['"', '\'']).nth(1).unwrap_or(selector).to_lowercase();
    let words: Vec<_> =
        quoted.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| !word.is_empty()).take(3).collect();
    if words.is_empty() { "secret".into() } else { words.join("_") }
}

fn texts_in(value: &mut Value) -> Vec<&mut String> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter_mut().flat_map(texts_in).collect(),
        _ => Vec::new(),
    }
}
