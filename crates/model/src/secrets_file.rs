//! The file of `--secrets`: values that an agent types by name, each with the origins that may get it.

use toml_edit::Item;

use crate::{
    Error, Result,
    origin_pattern::OriginPattern,
    redact::MIN_SECRET_LEN,
    scenario::{PLACEHOLDER, check_variable_name},
    spelling, toml,
};

const VERSION: i64 = 1;
const EXAMPLE: &str =
    "Give each secret three lines: [password], then value = '…', then origins = ['https://example.com']";

/// It has no `Debug`, so that it cannot be printed by mistake.
#[derive(Clone)]
pub struct NamedSecret {
    pub name: String,
    pub value: String,
    pub origins: Vec<OriginPattern>,
}

#[derive(Clone, Default)]
pub struct Secrets(pub Vec<NamedSecret>);

fn read(name: &str, item: &Item) -> Result<NamedSecret> {
    // A line of a .env file has the value where the name of a table should be.
    let table = item.as_table_like().ok_or_else(|| Error::invalid("this secret names no origins").hint(EXAMPLE))?;
    check_variable_name(name)
        .map_err(|_| Error::invalid("a secret's name may have only letters, digits and _, and no digit first"))?;
    let field = |names: &[&str]| table.iter().find(|(key, _)| names.iter().any(|name| spelling::same(key, name)));
    let (value, origins) = (field(&["value"]), field(&["origins", "origin"]));
    if table.len() > usize::from(value.is_some()) + usize::from(origins.is_some()) {
        return Err(Error::invalid(format!("`{name}` has a key other than `value` and `origins`")).hint(EXAMPLE));
    }
    let value = value.and_then(|(_, value)| value.as_str());
    let value = value.ok_or_else(|| Error::invalid(format!("`{name}` needs a `value`, in quotes")).hint(EXAMPLE))?;
    if value.trim().chars().count() < MIN_SECRET_LEN {
        return Err(Error::invalid(format!(
            "`{name}` has under {MIN_SECRET_LEN} characters, and could not be kept hidden"
        )));
    }
    let texts: Option<Vec<_>> = origins.and_then(|(_, origins)| match origins.as_array() {
        Some(list) => list.iter().map(toml_edit::Value::as_str).collect(),
        None => origins.as_str().map(|origin| vec![origin]),
    });
    let texts = texts.filter(|texts| !texts.is_empty());
    let texts = texts.ok_or_else(|| Error::invalid(format!("`{name}` names no `origins`")).hint(EXAMPLE))?;
    let origins = texts.into_iter().map(OriginPattern::new).collect::<Result<_>>()?;
    Ok(NamedSecret { name: name.into(), value: value.into(), origins })
}

impl Secrets {
    /// No error repeats a value.
    pub fn parse(file: &str, text: &str) -> Result<Self> {
        let (document, mut secrets) = (toml::parse(file, text, EXAMPLE)?, Vec::<NamedSecret>::new());
        for (name, item) in document.iter() {
            let place = toml::place(file, text, document.key(name).and_then(|key| key.span()));
            match item.as_integer().filter(|_| spelling::same(name, "version")) {
                Some(VERSION) => {}
                Some(_) => {
                    let error = Error::invalid(format!("only version {VERSION} of a secrets file can be read"));
                    return Err(error.within(&place).hint("Update clickcast."));
                }
                None if spelling::same(name, "version") && item.is_value() => {
                    let error = Error::invalid(format!("`version` has to be the number {VERSION}, without quotes"));
                    return Err(error.within(&place));
                }
                None if secrets.iter().any(|other| other.name.eq_ignore_ascii_case(name)) => {
                    return Err(Error::invalid("two secrets have this name").within(&place));
                }
                None => secrets.push(read(name, item).map_err(|error| error.within(&place))?),
            }
        }
        if secrets.is_empty() {
            return Err(Error::invalid(format!("{file} holds no secret")).hint(EXAMPLE));
        }
        Ok(Self(secrets))
    }

    pub fn placeholders(&self) -> String {
        self.0.iter().map(|secret| format!("{{{{ {} }}}}", secret.name)).collect::<Vec<_>>().join(", ")
    }

    /// The text with its secrets filled in, and those secrets. Other placeholders among text stay, as in a template.
    pub fn fill(&self, text: &str) -> Result<(String, Vec<NamedSecret>)> {
        let mut used = Vec::new();
        let filled = PLACEHOLDER.replace_all(text, |found: &regex::Captures| {
            let secret = self.0.iter().find(|secret| secret.name.eq_ignore_ascii_case(&found[1]));
            used.extend(secret.cloned());
            secret.map_or(&found[0], |secret| &secret.value).to_owned()
        });
        let is_one_name = PLACEHOLDER.find(text).is_some_and(|found| found.as_str() == text.trim());
        if used.is_empty() && is_one_name && !self.0.is_empty() {
            return Err(Error::invalid(format!("there is no secret {}", text.trim()))
                .hint(format!("The secrets are: {}.", self.placeholders())));
        }
        Ok((filled.into_owned(), used))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_never_read_as_a_placeholder() {
        let text = "version = 1\n[a]\nvalue = '{{ b }}'\norigins = 'https://a.test'\n[B]\nValue = 'tulip'\norigin = ['https://b.test']";
        let secrets = Secrets::parse("s.toml", text).unwrap();
        let (filled, used) = secrets.fill("{{a}} {{ title }} {{ b }}").unwrap();
        assert_eq!((filled.as_str(), used.len()), ("{{ b }} {{ title }} tulip", 2));
        assert!(secrets.fill(" {{ c }}").is_err());
    }

    #[test]
    fn a_quoted_version_is_not_taken_for_a_secret() {
        let error = Secrets::parse("s.toml", "version = '1'").err().unwrap();
        assert!(error.message.ends_with("`version` has to be the number 1, without quotes"), "{error}");
    }

    #[test]
    fn no_error_repeats_a_value() {
        let origins = "origins = ['https://a.test']";
        for text in [
            "PASSWORD=tulip9".to_owned(),
            "password = 'tulip9'".into(),
            "[a]\nvalue = 'tulip9'".into(),
            format!("[a]\nvalue = tulip9\n{origins}"),
            format!("[a]\nvalue = 'x1y'\ntulip9 = 1\n{origins}"),
            "[a]\nvalue = 'x1y'\norigins = 'tulip9'".into(),
        ] {
            let error = Secrets::parse("s.toml", &text).err().unwrap().to_string();
            assert!(error.starts_with("s.toml:") && !error.contains("tulip9"), "{error}");
        }
    }
}
