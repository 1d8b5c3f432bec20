//! Reads YAML values by the type of their field, filling in variables.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;
use serde_json::Value;

use super::{
    Source,
    yaml::{Entry, Kind, Node},
};
use crate::{
    Error, Result,
    field::{Field, Shape, flag_word},
    spelling,
};

/// The most text that variables may add to a scenario, in bytes.
const MAX_FILLED: usize = 32 << 20;

/// As in `{{ name }}`.
pub static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{[ \t]*([A-Za-z_][A-Za-z0-9_]*)[ \t]*\}\}").expect("the pattern is valid"));

/// As in `text=“Save”` and `:has-text(‘Save’)`.
static CURLY_ARGUMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[=(]\s*[“”„‘]").expect("the pattern is valid"));

/// A comma or a comment may have cut off the closing one. Text that goes on after it is a quotation.
fn is_in_curly_quotes(text: &str) -> bool {
    let Some(rest) = text.strip_prefix(['“', '”', '„', '‘']) else { return false };
    rest.ends_with(spelling::CURLY_QUOTES) || !rest.contains(spelling::CURLY_QUOTES)
}

/// Checks that a placeholder could have this name.
pub fn check_variable_name(name: &str) -> Result<()> {
    if PLACEHOLDER.captures(&format!("{{{{{name}}}}}")).is_some_and(|found| &found[1] == name) {
        return Ok(());
    }
    Err(Error::usage("a variable's name is malformed")
        .hint("Write --var name=VALUE, with only letters, digits and _ in the name, and no digit first."))
}

pub struct Reader<'a> {
    pub source: &'a Source<'a>,
    variables: &'a BTreeMap<String, String>,
    filled: usize,
    pub warnings: Vec<String>,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a Source<'a>, variables: &'a BTreeMap<String, String>) -> Self {
        Self { source, variables, filled: 0, warnings: Vec::new() }
    }

    /// What a goto to a path such as `/cart` is under.
    pub fn base_url(&self) -> Option<url::Url> {
        self.variables.get("base_url")?.parse().ok()
    }

    pub fn warn(&mut self, line: usize, message: impl std::fmt::Display) {
        self.warnings.push(format!("{}: {message}", self.source.place(line)));
    }

    /// The entries of a map. A key with no value has none.
    pub fn entries<'n>(&self, entry: &'n Entry) -> Result<&'n [Entry]> {
        match &entry.value.kind {
            Kind::Map(entries) => Ok(entries),
            Kind::Null => Ok(&[]),
            _ => {
                let error = Error::invalid(format!("`{}` must be a map", entry.key));
                Err(self.source.at(entry.line, error.hint("Write `key: value` lines, indented beneath it.")))
            }
        }
    }

    /// An entry's value as `field` expects it, or nothing if it has none.
    pub fn value(&mut self, field: &Field, entry: &Entry) -> Result<Option<Value>> {
        self.check_comment(field, entry)?;
        let source = self.source;
        let value = match (&entry.value.kind, &field.shape) {
            (Kind::Null, _) => return Ok(None),
            (Kind::List(_), Shape::Values) | (Kind::List(_) | Kind::Map(_), Shape::Json) => self.json(&entry.value)?,
            (Kind::List(items), Shape::Texts) => {
                items.iter().map(|item| self.text(field, item).map(Value::from)).collect::<Result<_>>()?
            }
            _ => field.read(&self.text(field, &entry.value)?).map_err(|error| source.at(entry.line, error))?,
        };
        Ok(Some(value))
    }

    fn text(&mut self, field: &Field, node: &Node) -> Result<String> {
        let error = match (&node.kind, &field.shape) {
            (Kind::Scalar(scalar), _) if scalar.plain && is_in_curly_quotes(&scalar.text) => {
                Error::invalid(format!("`{}` is in curly quotes, which YAML does not take for quotes", field.name))
                    .hint("Retype them as straight ones. If they are part of the text, put straight ones around them.")
            }
            (Kind::Scalar(scalar), shape) => {
                if *shape == Shape::Selector && CURLY_ARGUMENT.is_match(&scalar.text) {
                    self.warn(
                        node.line,
                        "this selector has curly quotes, which count as text. Retype them as straight ones.",
                    );
                }
                return self.fill(&scalar.text, node.line);
            }
            (_, Shape::Text) if field.name == "viewport" => field.mismatch().hint("Write it as 1280x800."),
            (_, Shape::Text | Shape::Selector | Shape::Texts) => {
                field.mismatch().hint("Put it in quotes: YAML reads [ as a list, and { or `: ` as a map.")
            }
            _ => field.mismatch(),
        };
        Err(self.source.at(node.line, error))
    }

    /// Explains `click: #save`, and `click: form #save`, which YAML cuts short.
    fn check_comment(&mut self, field: &Field, entry: &Entry) -> Result<()> {
        let Some(comment) = &entry.swallowed else { return Ok(()) };
        // Only a selector is repeated: other text may be a secret.
        let fix = match (&field.shape, &entry.value.kind) {
            (Shape::Selector, Kind::Scalar(start)) => {
                format!("Put it in quotes: {}: {:?}", entry.key, format!("{} {comment}", start.text))
            }
            (Shape::Selector, _) => format!("Put it in quotes: {}: {comment:?}", entry.key),
            (Shape::Text | Shape::Texts, _) => "Put the value in quotes.".to_owned(),
            _ => return Ok(()),
        };
        let effect = if entry.value.is_null() { "has no value" } else { "is cut short" };
        let message = format!("`{}` {effect}, because # starts a comment in YAML", entry.key);
        if entry.value.is_null() && (field.required || field.shape == Shape::Selector) {
            return Err(self.source.at(entry.line, Error::invalid(message).hint(fix)));
        }
        self.warn(entry.line, format_args!("{message}. {fix}"));
        Ok(())
    }

    /// A value for which no type is declared, so that its spelling decides.
    fn json(&mut self, node: &Node) -> Result<Value> {
        match &node.kind {
            Kind::Null => Ok(Value::Null),
            Kind::Scalar(scalar) => {
                let number = || scalar.text.parse::<serde_json::Number>().ok().map(Value::from);
                match flag_word(&scalar.text).map(Value::from).or_else(number) {
                    Some(value) if scalar.plain => Ok(value),
                    _ => self.fill(&scalar.text, node.line).map(Value::from),
                }
            }
            Kind::List(items) => items.iter().map(|item| self.json(item)).collect(),
            Kind::Map(entries) => entries.iter().map(|entry| Ok((&*entry.key, self.json(&entry.value)?))).collect(),
        }
    }

    /// Fills in placeholders in one pass, so that a value is never read as a template.
    fn fill(&mut self, template: &str, line: usize) -> Result<String> {
        let (mut text, mut copied) = (String::new(), 0);
        for found in PLACEHOLDER.captures_iter(template) {
            let (whole, name) = (found.get_match(), &found[1]);
            let value = self.variables.get(name).ok_or_else(|| self.source.at(line, self.undefined(name)))?;
            self.filled += value.len();
            if self.filled > MAX_FILLED {
                let error = Error::invalid(format!("variables add more than {} MB of text", MAX_FILLED >> 20));
                return Err(self.source.at(line, error));
            }
            // People write a site's URL with and without its last slash, and a second one would be another path.
            let is_site =
                template[whole.end()..].starts_with('/') && url::Url::parse(value).is_ok_and(|url| url.has_host());
            let value = value.strip_suffix('/').filter(|_| is_site).unwrap_or(value);
            text.extend([&template[copied..whole.start()], value]);
            copied = whole.end();
        }
        Ok(text + &template[copied..])
    }

    fn undefined(&self, name: &str) -> Error {
        let nearest = spelling::similar(name, self.variables.keys().map(String::as_str));
        let given = nearest.first().map(|given| format!(" You gave `{given}`.")).unwrap_or_default();
        Error::invalid(format!("the variable `{name}` has no value")).hint(format!("Pass --var {name}=VALUE.{given}"))
    }
}
