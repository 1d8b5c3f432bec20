//! The text of a config file: reading it, and changing one key while keeping the rest.

use serde_json::Value;
use toml_edit::{Document, DocumentMut, Item, TableLike};

use super::{Layer, values};
use crate::{Result, field::Field, spelling, toml};

const TABLE: &str = "defaults";

/// Reads a config file called `name`, and returns its values and any warnings.
pub fn file_layer(name: &str, text: &str) -> Result<(Layer, Vec<String>)> {
    let document = parse(name, text)?;
    let root: &dyn TableLike = document.as_table();
    let nested = root.iter().filter(|(key, _)| spelling::same(key, TABLE)).filter_map(|(_, item)| item.as_table_like());
    let (mut layer, mut warnings) = (Layer::new(), Vec::new());
    for table in std::iter::once(root).chain(nested) {
        for (typed, item) in table.iter().filter(|(key, item)| !(spelling::same(key, TABLE) && item.is_table_like())) {
            let place = toml::place(&format!("config: {name}"), text, table.key(typed).and_then(|key| key.span()));
            match values::key(typed) {
                Ok(key) => layer.extend(
                    read(key, item).map_err(|error| error.within(&place))?.map(|value| (key.name.clone(), value)),
                ),
                Err(_) if item.is_table_like() => {
                    warnings.push(format!(
                        "{place}: the table `{typed}` is ignored. Put settings at the top, or under [{TABLE}]."
                    ));
                }
                Err(error) => warnings.push(format!("{place}: {}. {}", error.message, error.hint.unwrap_or_default())),
            }
        }
    }
    Ok((layer, warnings))
}

/// Reads one setting's TOML value. An empty string counts as unset.
fn read(key: &Field, item: &Item) -> Result<Option<Value>> {
    use toml_edit::Value::{Array, Boolean, Datetime, Float, Integer, String};
    match item.as_value() {
        Some(String(text)) if text.value().trim().is_empty() => return Ok(None),
        Some(String(text)) => values::read_text(key, text.value()),
        Some(Integer(number)) => values::read_text(key, &number.value().to_string()),
        Some(Float(number)) => values::read_text(key, &number.value().to_string()),
        Some(Boolean(flag)) => values::read_text(key, &flag.value().to_string()),
        Some(Datetime(time)) if key.name == "now" => values::read_text(key, &time.value().to_string()),
        Some(Array(items)) => {
            let items: Option<_> = items.iter().map(|item| item.as_str().map(str::to_owned)).collect();
            values::read_list(key, items.ok_or_else(|| key.mismatch())?)
        }
        _ => Err(key.mismatch()),
    }
    .map(Some)
}

/// The file's text with `key` set to `value`, or removed. Comments and the other keys stay.
pub fn edit_file(name: &str, text: &str, key: &Field, value: Option<&Value>) -> Result<String> {
    let mut document: DocumentMut = parse(name, text)?.into_mut();
    let is_key = |typed: &str| spelling::same(typed, &key.name);
    let nested = document.iter().find(|(typed, item)| spelling::same(typed, TABLE) && item.is_table_like());
    let nested = nested.map(|(typed, _)| typed.to_owned());
    let mut value = value.map(to_toml);
    let mut change = |table: &mut dyn TableLike| {
        let spellings: Vec<String> =
            table.iter().map(|(typed, _)| typed.to_owned()).filter(|typed| is_key(typed)).collect();
        for typed in spellings {
            match (table.get_mut(&typed).and_then(Item::as_value_mut), value.clone()) {
                (Some(old), Some(mut new)) => {
                    *new.decor_mut() = old.decor().clone();
                    *old = new;
                    value = None;
                }
                _ => drop(table.remove(&typed)),
            }
        }
    };
    if let Some(table) = nested.as_ref().and_then(|typed| document[typed].as_table_like_mut()) {
        change(table);
    }
    change(document.as_table_mut());
    if let Some(value) = value {
        match &nested {
            Some(table) => document[table][&key.name] = value.into(),
            None => document[&key.name] = value.into(),
        }
    }
    let edited = document.to_string();
    Ok(if text.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
}

fn to_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Into::into),
        Value::Array(items) => items.iter().map(to_toml).collect(),
        other => other.as_str().unwrap_or_default().into(),
    }
}

fn parse<'a>(name: &str, text: &'a str) -> Result<Document<&'a str>> {
    let example = "Write one setting a line, with text in quotes, such as: viewport = \"1280x800\"";
    toml::parse(&format!("config: {name}"), text, example)
}
