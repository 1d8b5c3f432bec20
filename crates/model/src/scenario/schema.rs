//! The JSON Schema of a scenario file as people write it, for editors.

use serde_json::{Map, Value, json};

use super::{
    include,
    vocabulary::{ACTIONS, ActionKeys, COMMON, EXTRA_HEADERS, META, META_GROUPS, META_IGNORED},
};
use crate::field::{Field, Shape};

pub fn schema() -> Value {
    let bare: Vec<&str> = ACTIONS.iter().filter(|action| action.stands_alone()).map(|action| &*action.name).collect();
    let steps: Vec<Value> = ACTIONS.iter().map(step).chain([include_step(), json!({ "enum": bare })]).collect();
    let mut definitions = properties(COMMON.iter());
    definitions.insert("text".into(), value(&Shape::Text));
    definitions.insert("variable".into(), json!({ "type": "string", "pattern": r"\{\{.+\}\}" }));
    definitions.insert("settings".into(), closed(settings(), &[]));
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "clickcast scenario",
        "type": "object",
        "properties": {
            "meta": meta(),
            "steps": { "description": "What to do, in order.", "type": "array", "minItems": 1, "items": { "anyOf": steps } },
        },
        "required": ["steps"],
        "definitions": definitions,
    })
}

fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

fn settings() -> Map<String, Value> {
    let mut keys = properties(META.iter());
    let headers = json!({ "description": "Request headers, by name.", "type": "object", "additionalProperties": reference("text") });
    keys.insert(EXTRA_HEADERS.into(), headers);
    keys
}

fn meta() -> Value {
    let mut keys = settings();
    keys.extend(META_GROUPS.map(|group| (group.into(), reference("settings"))));
    keys.extend(META_IGNORED.map(|key| (key.into(), json!({ "description": "Has no effect." }))));
    closed(keys, &[])
}

fn step(action: &ActionKeys) -> Value {
    let mut keys = properties(action.fields.iter());
    keys.extend(COMMON.iter().filter(|key| !action.owns(key)).map(|key| (key.name.clone(), reference(&key.name))));
    let mut forms = vec![closed(keys.clone(), &[])];
    forms.extend(action.main.as_ref().map(|main| value(&main.shape)));
    forms.extend(action.stands_alone().then(|| json!({ "type": ["null", "boolean"] })));
    keys.insert(action.name.clone(), json!({ "description": action.description, "anyOf": forms }));
    closed(keys, &[&action.name])
}

fn include_step() -> Value {
    let mut keys: Map<_, _> = include::KEYS.iter().map(|&key| (key.to_owned(), reference(key))).collect();
    let description = "Runs the steps of another file. Its path is relative to this one.";
    keys.insert(include::KEY.into(), json!({ "description": description, "type": "string" }));
    closed(keys, &[include::KEY])
}

fn closed(properties: Map<String, Value>, required: &[&str]) -> Value {
    let mut object = json!({ "type": "object", "properties": properties, "additionalProperties": false });
    if !required.is_empty() {
        object["required"] = json!(required);
    }
    object
}

fn properties<'a>(fields: impl Iterator<Item = &'a Field>) -> Map<String, Value> {
    let described = |field: &Field| {
        let mut schema = value(&field.shape);
        if !field.description.is_empty() {
            schema["description"] = json!(field.description);
        }
        schema
    };
    fields.flat_map(|field| field.spellings().map(move |name| (name.to_owned(), described(field)))).collect()
}

fn value(shape: &Shape) -> Value {
    let typed = match shape {
        Shape::Text | Shape::Selector => return json!({ "type": ["string", "number", "boolean"] }),
        Shape::Texts => return json!({ "anyOf": [reference("text"), { "type": "array", "items": reference("text") }] }),
        Shape::Values => return json!({ "type": "array" }),
        Shape::Json => return json!({}),
        Shape::Flag => json!({ "enum": [true, false, "yes", "no", "on", "off"] }),
        Shape::Choice(choices) => json!({ "enum": choices }),
        Shape::Number { whole, min, max } => {
            let limits = [("minimum", min), ("maximum", max)]
                .into_iter()
                .filter_map(|(key, limit)| Some((key, json!((*limit)?))));
            [("type", json!(if *whole { "integer" } else { "number" }))].into_iter().chain(limits).collect()
        }
    };
    json!({ "anyOf": [typed, reference("variable")] })
}
