//! A scenario's `meta`: its name, its output and its settings.

use serde_json::Value;

use super::{
    Scenario,
    reader::Reader,
    vocabulary::{EXTRA_HEADERS, MACHINE_KEYS, META, META_GROUPS, META_IGNORED, text_field},
    yaml::Entry,
};
use crate::{Error, Result, field, gates::Ignored, settings, spelling};

pub fn read(reader: &mut Reader, meta: &Entry, scenario: &mut Scenario) -> Result<()> {
    let (groups, flat): (Vec<_>, Vec<_>) =
        reader.entries(meta)?.iter().partition(|entry| is_one_of(entry, &META_GROUPS));
    let mut entries = Vec::new();
    for group in groups {
        entries.extend(reader.entries(group)?);
    }
    // Later entries win, so a flat key beats its nested twin.
    entries.extend(flat);
    entries.into_iter().try_for_each(|entry| read_entry(reader, entry, scenario))
}

fn is_one_of(entry: &Entry, names: &[&str]) -> bool {
    names.iter().any(|name| spelling::same(name, &entry.key))
}

fn read_entry(reader: &mut Reader, entry: &Entry, scenario: &mut Scenario) -> Result<()> {
    let source = reader.source;
    if is_one_of(entry, &META_IGNORED) {
        reader.warn(entry.line, format_args!("`{}` has no effect", entry.key));
        return Ok(());
    }
    if is_one_of(entry, &[EXTRA_HEADERS]) {
        for header in reader.entries(entry)? {
            let value = reader.value(&text_field(&header.key, ""), header)?;
            let line = format!("{}: {}", header.key, value.as_ref().and_then(Value::as_str).unwrap_or_default());
            add_headers(scenario, vec![line]).map_err(|error| source.at(header.line, error))?;
        }
        return Ok(());
    }
    let key = field::find(&META, &entry.key).ok_or_else(|| source.at(entry.line, unknown(entry)))?;
    let Some(value) = reader.value(key, entry)? else { return Ok(()) };
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let texts = || value.as_array().map_or_else(|| vec![text(&value)], |items| items.iter().map(text).collect());
    match (key.name.as_str(), &value) {
        ("name", _) => scenario.name = Some(text(&value)),
        ("out", _) => scenario.out = Some(text(&value)),
        ("header", _) => add_headers(scenario, texts()).map_err(|error| source.at(entry.line, error))?,
        ("mask", _) => drop(scenario.settings.insert(key.name.clone(), settings::read_list(key, texts())?)),
        ("ignore", _) => {
            let regions = texts().iter().map(|text| Ignored::parse(text)).collect::<Result<_>>();
            scenario.ignore = regions.map_err(|error| source.at(entry.line, error))?;
        }
        // A variable that is given empty leaves its setting unset.
        (_, Value::String(text)) if text.trim().is_empty() => {}
        _ => {
            let checked = settings::read_text(key, &text(&value)).map_err(|error| source.at(entry.line, error))?;
            scenario.settings.insert(key.name.clone(), checked);
        }
    }
    Ok(())
}

fn add_headers(scenario: &mut Scenario, lines: Vec<String>) -> Result<()> {
    let checked = settings::read_list(settings::key("header")?, lines)?;
    match (scenario.settings.get_mut("header"), checked) {
        (Some(Value::Array(headers)), Value::Array(more)) => headers.extend(more),
        (_, checked) => drop(scenario.settings.insert("header".into(), checked)),
    }
    Ok(())
}

fn unknown(entry: &Entry) -> Error {
    let hint = if is_one_of(entry, &MACHINE_KEYS) {
        "Set it with a flag, the environment or a config file.".to_owned()
    } else if is_one_of(entry, &["steps"]) {
        "Start `steps:` at the left margin.".to_owned()
    } else {
        spelling::suggestion(&entry.key, &[&field::names(&META)[..], &META_GROUPS, &[EXTRA_HEADERS]].concat())
    };
    Error::invalid(format!("`{}` is not a key of `meta`", entry.key)).hint(hint)
}
