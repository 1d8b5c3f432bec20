//! Tool definitions are sent with every request to a model, so they hold nothing that it does not need.

use clickcast_model::field::inline_schema;
use schemars::JsonSchema;
use serde_json::{Map, Value, json};

use super::Definition;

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
            // Some clients send an object with no declared fields as `{}`.
            "additionalProperties" if *value == true => value.clone(),
            "items" => compact(value).into(),
            "properties" => {
                let fields = value.as_object().into_iter().flatten();
                fields.map(|(name, field)| (name.clone(), Value::from(compact(field)))).collect()
            }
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
    Definition { name: name.into(), description, input_schema, annotations: Map::new() }
}

/// As in `save(path, format?)`.
pub fn signature(Definition { name, input_schema, .. }: &Definition) -> String {
    let required = input_schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let names = input_schema["properties"].as_object().into_iter().flatten().map(|(name, _)| name);
    let arguments: Vec<_> =
        names.map(|name| if required.contains(&json!(name)) { name.clone() } else { format!("{name}?") }).collect();
    format!("{name}({})", arguments.join(", "))
}
