//! Reading a tool's arguments. Models and clients are loose with types, and this is the one place that allows for it.

use clickcast_model::{Error, Result};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub fn parse<T: DeserializeOwned>(given: Value) -> Result<T> {
    serde_path_to_error::deserialize(given).map_err(|cause| Error::usage(format!("bad arguments: {cause}")))
}

/// Converts a value to the type that its compact schema declares, where the meaning is clear. `parse` refuses the rest.
pub fn coerce(given: Value, schema: &Map<String, Value>) -> Value {
    let inner = |value, schema: Option<&Value>| match schema.and_then(Value::as_object) {
        Some(schema) => coerce(value, schema),
        None => value,
    };
    match (schema.get("type").and_then(Value::as_str), given) {
        (Some("string"), scalar @ (Value::Number(_) | Value::Bool(_))) => scalar.to_string().into(),
        (Some("array"), given) => items_of(given).into_iter().map(|item| inner(item, schema.get("items"))).collect(),
        (Some("object"), Value::Null) => Map::new().into(),
        (Some("object"), Value::Object(fields)) => {
            let Some(properties) = schema.get("properties") else { return fields.into() };
            let required = schema.get("required").and_then(Value::as_array);
            let is_required = |name: &str| required.is_some_and(|names| names.iter().any(|other| other == name));
            // Some clients send null or an empty text for every argument that was left out.
            let given = fields.into_iter().filter(|(name, value)| {
                !(value.is_null() || value == "" && properties.get(name).is_some() && !is_required(name))
            });
            given.map(|(name, value)| (name.clone(), inner(value, properties.get(name)))).collect()
        }
        (_, given) => given,
    }
}

/// Models often send one item without its list, and some clients send a list as JSON text.
fn items_of(given: Value) -> Vec<Value> {
    let decoded = given.as_str().and_then(|text| serde_json::from_str(text).ok());
    match decoded.filter(|value: &Value| value.is_array() || value.is_object()).unwrap_or(given) {
        Value::Array(items) => items,
        one => vec![one],
    }
}
