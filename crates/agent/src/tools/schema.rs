//! Tool definitions are sent with every request to a model, so they hold nothing that it does not need.

use std::borrow::Cow;

use clickcast_model::field::inline_schema;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};
use serde_json::{Map, Value, json};

use super::Definition;

/// Text, which models often send as a number.
#[derive(Debug, Clone, Default)]
pub struct Text(pub String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(Self(text)),
            Value::Null => Ok(Self::default()),
            Value::Array(_) | Value::Object(_) => Err(de::Error::custom("expected text or a number")),
            other => Ok(Self(other.to_string())),
        }
    }
}

impl JsonSchema for Text {
    fn schema_name() -> Cow<'static, str> {
        "Text".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string" })
    }
}

/// Some clients send null for every argument that was left out.
pub fn without_nulls(arguments: Value) -> Value {
    match arguments {
        Value::Object(fields) => fields.into_iter().filter(|(_, value)| !value.is_null()).collect(),
        Value::Null => json!({}),
        other => other,
    }
}

/// Keeps types, choices and structure. Of several types, the first stands for all.
pub fn compact(schema: &Value) -> Map<String, Value> {
    let forms = ["anyOf", "oneOf", "allOf"].iter().find_map(|key| schema[key].as_array());
    if let Some(forms) = forms.filter(|_| schema.get("properties").is_none()) {
        let forms: Vec<_> = forms.iter().filter(|form| form["type"] != "null").map(compact).collect();
        return if let [only] = &forms[..] { only.clone() } else { Map::from_iter([("anyOf".into(), json!(forms))]) };
    }
    let mut kept = Map::new();
    for (key, value) in schema.as_object().into_iter().flatten() {
        let value = match key.as_str() {
            "type" => value.get(0).unwrap_or(value).clone(),
            "enum" => value.as_array().into_iter().flatten().filter(|choice| !choice.is_null()).cloned().collect(),
            "required" => value.clone(),
            "items" => compact(value).into(),
            "properties" => value
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, field)| (name.clone(), Value::from(compact(field))))
                .collect(),
            _ => continue,
        };
        kept.insert(key.clone(), value);
    }
    kept
}

pub fn definition<T: JsonSchema>(name: &str) -> Definition {
    let schema = inline_schema::<T>();
    let description = schema["description"].as_str().unwrap_or_default().replace('\n', " ");
    let mut input_schema = compact(&schema);
    input_schema.entry("properties").or_insert(json!({}));
    Definition { name: name.into(), description, input_schema }
}

/// As in `save(path, format?)`.
pub fn signature(Definition { name, input_schema, .. }: &Definition) -> String {
    let required = input_schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let names = input_schema["properties"].as_object().into_iter().flatten().map(|(name, _)| name);
    let arguments: Vec<_> =
        names.map(|name| if required.contains(&json!(name)) { name.clone() } else { format!("{name}?") }).collect();
    format!("{name}({})", arguments.join(", "))
}
