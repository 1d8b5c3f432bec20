//! Expands the shorthand of one step into a `Step`.

use serde_json::{Map, Value, json};

use super::{
    reader::Reader,
    vocabulary::{ACTIONS, ActionKeys, action_named},
    yaml::{self, Entry, Kind, Node},
};
use crate::{
    Error, Result, check,
    field::{Field, flag_word},
    spelling,
    step::Step,
};

/// The entries that a step gives, each with the field that it fills.
type Given<'a> = Vec<(&'static Field, &'a Entry)>;

/// Reads a step. If it is a goto, it takes `url` in place of its own.
pub fn read(reader: &mut Reader, node: &Node, url: &mut Option<&str>) -> Result<Step> {
    let source = reader.source;
    let entries = match &node.kind {
        Kind::Map(entries) => entries.to_vec(),
        Kind::Scalar(name) if action_named(&name.text).is_some() => {
            vec![Entry { key: name.text.clone(), line: node.line, value: Node::null(node.line), swallowed: None }]
        }
        _ => {
            let error = Error::invalid("a step must be an action and its value");
            return Err(
                source.at(node.line, error.hint("Write it as `- click: \"#save\"`, with a space after the colon."))
            );
        }
    };
    let (action, entry) = find_action(&entries).map_err(|(line, error)| source.at(line.unwrap_or(node.line), error))?;
    let inside = inside(reader, action, entry)?;
    let beside = beside(reader, action, entries.iter().filter(|other| other.key != entry.key))?;
    let url = url.take_if(|_| action.name == "goto");

    let (mut fields, mut step) = (Map::new(), Map::new());
    for key in action.keys() {
        // A key inside the action beats its twin beside it, except for `wait`.
        let order = if key.name == "wait" { [&beside, &inside] } else { [&inside, &beside] };
        let mut value = url.filter(|_| key.name == "url").map(Value::from);
        for (_, entry) in order.into_iter().flatten().filter(|(field, _)| field.name == key.name) {
            if value.is_none() {
                value = reader.value(key, entry)?;
            }
        }
        match value {
            Some(value) if action.owns(key) => fields.insert(key.name.clone(), value),
            Some(value) => step.insert(key.name.clone(), value),
            None if key.required => {
                let error = Error::invalid(format!("`{}` needs a value for `{}`", action.name, key.name));
                return Err(source.at(entry.line, error.hint(usage(action))));
            }
            None => None,
        };
    }
    if let (Some(Value::String(path)), Some(base)) = (fields.get_mut("url"), reader.base_url())
        && action.name == "goto"
        && let Some(whole) = path.starts_with('/').then(|| base.join(path).ok()).flatten()
    {
        *path = whole.into();
    }
    step.insert("action".into(), json!({ &action.name: fields }));
    let step = serde_json::from_value(step.into()).map_err(Error::internal)?;
    check::step(&step).map_err(|error| source.at(entry.line, error))?;
    Ok(step)
}

/// The step's one action. `wait` is the action only when there is no other.
fn find_action(entries: &[Entry]) -> Result<(&'static ActionKeys, &Entry), (Option<usize>, Error)> {
    let (waits, others): (Vec<_>, Vec<_>) = entries
        .iter()
        .filter_map(|entry| Some((action_named(&entry.key)?, entry)))
        .partition(|(action, _)| action.name == "wait");
    if let [(first, _), (second, entry), ..] = others[..] {
        let error = Error::invalid(format!("this step has two actions, `{}` and `{}`", first.name, second.name));
        return Err((Some(entry.line), error.hint(format!("Start a new step with `- {}:`.", second.name))));
    }
    if let Some(found) = others.first() {
        return Ok(*found);
    }
    let names: Vec<&str> = ACTIONS.iter().map(|action| action.name.as_str()).collect();
    let is_common = |entry: &&Entry| crate::field::find(&super::vocabulary::COMMON, &entry.key).is_some();
    let mut unknown = entries.iter().filter(|entry| !is_common(entry));
    // Beside a `wait`, a misspelt action would otherwise pass as an unknown key, and never run.
    let misspelt = unknown.clone().find(|entry| names.iter().any(|name| strsim::osa_distance(name, &entry.key) == 1));
    match (waits.first(), misspelt.or_else(|| unknown.next().filter(|_| waits.is_empty()))) {
        (_, Some(entry)) => {
            let error = Error::invalid(format!("`{}` is not an action", entry.key));
            Err((Some(entry.line), error.hint(spelling::suggestion(&entry.key, &names))))
        }
        (Some(found), None) => Ok(*found),
        (None, None) => {
            let hint =
                format!("Add one of: {}. If these keys belong to the step above, remove the `- `.", names.join(", "));
            Err((None, Error::invalid("this step has no action").hint(hint)))
        }
    }
}

fn inside<'a>(reader: &mut Reader, action: &'static ActionKeys, entry: &'a Entry) -> Result<Given<'a>> {
    let source = reader.source;
    let mut given = Given::new();
    match (&entry.value.kind, &action.main) {
        (Kind::Map(entries), _) => {
            for entry in entries.iter() {
                let field = key_of(action, entry).map_err(|hint| {
                    // `{ text: Hello, Ada }` makes a key of the text's second half, which may be a secret.
                    let error = if entry.value.is_null() {
                        Error::invalid(format!("`{}` has a key with no value", action.name))
                            .hint("Put a space after each colon, and quotes around text that holds a comma.")
                    } else {
                        Error::invalid(format!("`{}` is not a key of `{}`", entry.key, action.name)).hint(hint)
                    };
                    source.at(entry.line, error)
                })?;
                add(&mut given, field, entry).map_err(|error| source.at(entry.line, error))?;
            }
        }
        (_, Some(main)) => given.push((main, entry)),
        (Kind::Null, None) if entry.swallowed.is_none() || action.stands_alone() => {}
        (Kind::Scalar(scalar), None)
            if matches!(action.name.as_str(), "screenshot" | "back" | "forward" | "reload") =>
        {
            if flag_word(&scalar.text) != Some(true) {
                reader.warn(entry.line, format_args!("the value of `{}` is ignored. {}", action.name, usage(action)));
            }
        }
        (_, None) => {
            return Err(
                source.at(entry.line, Error::invalid(format!("`{}` takes a map", action.name)).hint(usage(action)))
            );
        }
    }
    Ok(given)
}

fn beside<'a>(
    reader: &mut Reader,
    action: &'static ActionKeys,
    entries: impl Iterator<Item = &'a Entry>,
) -> Result<Given<'a>> {
    let mut given = Given::new();
    for entry in entries {
        match key_of(action, entry) {
            Ok(field) => add(&mut given, field, entry).map_err(|error| reader.source.at(entry.line, error))?,
            Err(hint) => {
                reader.warn(
                    entry.line,
                    format_args!("`{}` is not a key of `{}`, and is ignored. {hint}", entry.key, action.name),
                );
            }
        }
    }
    Ok(given)
}

/// The field that an entry fills, or else a suggestion.
fn key_of(action: &'static ActionKeys, entry: &Entry) -> Result<&'static Field, String> {
    let found = action.keys().find(|field| field.spellings().any(|name| spelling::same(name, &entry.key)));
    found.ok_or_else(|| {
        spelling::suggestion(&entry.key, &action.keys().map(|field| field.name.as_str()).collect::<Vec<_>>())
    })
}

fn add<'a>(given: &mut Given<'a>, field: &'static Field, entry: &'a Entry) -> Result<()> {
    if given.iter().any(|(other, _)| other.name == field.name) {
        return Err(yaml::given_twice(&field.name));
    }
    given.push((field, entry));
    Ok(())
}

fn usage(action: &ActionKeys) -> String {
    let shown = action.fields.iter().filter(|field| field.required || field.name == "into" || action.stands_alone());
    let fields: Vec<String> = shown.map(|field| format!("{}: …", field.name)).collect();
    match (&action.main, fields.is_empty()) {
        (Some(main), _) => format!("Write it as `{}: {}`.", action.name, main.name.to_uppercase()),
        (None, true) => format!("Write it as `- {}`.", action.name),
        (None, false) => format!("Write it as `{}: {{ {} }}`.", action.name, fields.join(", ")),
    }
}
