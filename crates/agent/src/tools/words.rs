//! Reads a tool's arguments from the words of a command line.

use clickcast_model::{Error, Result, spelling};
use serde_json::{Map, Value};

use super::{Definition, schema::signature};

/// The operations of `act` whose one argument is text, and no target.
const TAKE_TEXT: [&str; 2] = ["press", "wait"];

/// A word as the type that its argument has. One that does not fit stays text, for the tool to refuse.
fn typed(word: &str, schema: &Value) -> Value {
    let json = serde_json::from_str::<Value>(word).ok();
    let fits = |json: &Value| match schema["type"].as_str() {
        Some("string") => false,
        Some("array") => json.is_array() || json.is_object(),
        _ => !json.is_string(),
    };
    json.filter(fits).unwrap_or_else(|| word.into())
}

fn add(given: &mut Map<String, Value>, name: &str, schema: &Value, word: &str) {
    match (schema["type"] == "array", typed(word, schema)) {
        (true, item) if !item.is_array() => {
            given
                .entry(name)
                .or_insert_with(|| Value::Array(Vec::new()))
                .as_array_mut()
                .into_iter()
                .for_each(|items| items.push(item.clone()));
        }
        (_, value) => drop(given.insert(name.into(), value)),
    }
}

/// `--name value` gives an argument by name. Other words fill the rest in order, and one JSON object gives them all.
pub fn arguments(words: &[String], definition: &Definition) -> Result<Value> {
    if let [only] = words
        && let Ok(object @ Value::Object(_)) = serde_json::from_str(only)
    {
        return Ok(object);
    }
    let usage = format!("It is {}. Put -- before text that begins with two dashes.", signature(definition));
    let fields = definition.input_schema["properties"].as_object().cloned().unwrap_or_default();
    let field = |typed: &str| fields.iter().find(|(name, _)| spelling::same(name, typed));
    let (mut given, mut unnamed, mut words) = (Map::new(), Vec::new(), words.iter());
    while let Some(word) = words.next() {
        let Some(flag) = word.strip_prefix("--") else {
            unnamed.push(word);
            continue;
        };
        let (flag, attached) = flag.split_once('=').map_or((flag, None), |(flag, value)| (flag, Some(value)));
        let negated = flag.strip_prefix("no-").and_then(field).filter(|(_, schema)| schema["type"] == "boolean");
        match (field(flag), negated) {
            _ if word == "--" => unnamed.extend(words.by_ref()),
            (Some((name, schema)), _) if schema["type"] == "boolean" => {
                add(&mut given, name, schema, attached.unwrap_or("true"))
            }
            (Some((name, schema)), _) => {
                let value = attached.or_else(|| words.next().map(String::as_str));
                add(&mut given, name, schema, value.ok_or_else(|| Error::usage(format!("--{flag} needs a value")))?);
            }
            (_, Some((name, schema))) => add(&mut given, name, schema, "false"),
            // The word is not repeated, since it may be text that was meant to be typed.
            _ => {
                let hint = format!("{usage} The browser's own flags go before the tool's name.");
                return Err(
                    Error::usage(format!("{} was given a flag that it does not have", definition.name)).hint(hint)
                );
            }
        }
    }
    let skips_target = matches!(&unnamed[..], [operation, _] if definition.name == "act" && TAKE_TEXT.contains(&&*operation.to_lowercase()));
    let is_open = |(name, schema): &(&String, &Value)| {
        !given.contains_key(*name)
            && schema["type"] != "boolean"
            && !(skips_target && *name == "target" && !given.contains_key("text"))
    };
    // A list takes all the words that are left, unless it is one of objects.
    let open: Vec<_> =
        fields.iter().filter(is_open).filter(|(_, schema)| schema["items"]["type"] != "object").collect();
    let mut open = open.into_iter().peekable();
    for word in unnamed {
        let next = open.next_if(|(_, schema)| schema["type"] != "array").or_else(|| open.peek().copied());
        let too_many = || {
            Error::usage(format!("{} was given too many words", definition.name))
                .hint(format!("{usage} Put quotes around text with spaces."))
        };
        let (name, schema) = next.ok_or_else(too_many)?;
        add(&mut given, name, schema, word);
    }
    Ok(given.into())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn words_fill_arguments_by_place_or_by_name() {
        let entries = [super::super::browsing::entries(), super::super::debugging::entries()];
        let read = |line: &str| {
            let words: Vec<_> = line.split(' ').map(str::to_owned).collect();
            let entry = entries.iter().flatten().find(|entry| entry.definition.name == words[0]).unwrap();
            arguments(&words[1..], &entry.definition).ok()
        };
        for (line, expected) in [
            ("act TYPE 3 007", json!({ "operation": "TYPE", "target": "3", "text": "007" })),
            ("act TYPE 3 -- --full", json!({ "operation": "TYPE", "target": "3", "text": "--full" })),
            ("act press Enter", json!({ "operation": "press", "text": "Enter" })),
            ("observe --full --part=2", json!({ "full": true, "part": 2 })),
            ("console --no-clear", json!({ "clear": false })),
            ("upload 3 a.txt b.txt", json!({ "target": "3", "paths": ["a.txt", "b.txt"] })),
            ("route /a --status 500 --body []", json!({ "url": "/a", "status": 500, "body": [] })),
            (r#"navigate {"url":"a"}"#, json!({ "url": "a" })),
        ] {
            assert_eq!(read(line), Some(expected), "{line}");
        }
        for line in ["act TYPE 3 two words", "observe --colour", "observe --find"] {
            assert_eq!(read(line), None, "{line}");
        }
    }
}
