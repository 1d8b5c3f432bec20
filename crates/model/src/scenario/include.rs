//! The step `include`, which stands for the steps of another file.

use super::{
    Source,
    reader::Reader,
    vocabulary::{COMMON, text_field},
    yaml::{Entry, Kind, Node},
};
use crate::{Error, Result, field, spelling, step::Step};

pub const KEY: &str = "include";
/// The keys beside `include`. They apply to each of its steps.
pub const KEYS: [&str; 2] = ["hidden", "speed"];
const MAX_DEPTH: usize = 8;

/// Reads the file that a scenario includes, given the scenario's name and the path that it wrote.
pub type ReadFile<'a> = &'a dyn Fn(&str, &str) -> Result<IncludedFile>;

pub struct IncludedFile {
    /// What to call it in messages. Paths in it are relative to this.
    pub name: String,
    pub text: String,
}

pub struct Include {
    pub path: String,
    hidden: bool,
    speed: Option<f64>,
}

impl Include {
    /// `None` if the step is no `include`.
    pub fn read(reader: &mut Reader, node: &Node) -> Result<Option<Self>> {
        let Kind::Map(entries) = &node.kind else { return Ok(None) };
        let is_include = |entry: &Entry| spelling::same(KEY, &entry.key);
        let Some(entry) = entries.iter().find(|entry| is_include(entry)) else { return Ok(None) };
        let source = reader.source;
        let path = reader.value(&text_field(KEY, ""), entry)?;
        let path = path.as_ref().and_then(|path| path.as_str()).map(str::trim).filter(|path| !path.is_empty());
        let missing = || Error::invalid("`include` needs a file").hint("Write it as `- include: sign-in.yml`.");
        let path = path.ok_or_else(|| source.at(entry.line, missing()))?.to_owned();
        let mut include = Self { path, hidden: false, speed: None };
        for other in entries.iter().filter(|other| !is_include(other)) {
            let key = field::find(&COMMON, &other.key).filter(|key| KEYS.contains(&key.name.as_str()));
            let Some(key) = key else {
                let error = Error::invalid(format!("`{}` is not a key of `include`", other.key));
                return Err(source.at(other.line, error.hint("It takes `hidden` and `speed`.")));
            };
            match reader.value(key, other)? {
                Some(value) if key.name == "hidden" => include.hidden = value == true,
                value => include.speed = value.and_then(|value| value.as_f64()).or(include.speed),
            }
        }
        Ok(Some(include))
    }

    pub fn apply(&self, step: &mut Step) {
        step.hidden |= self.hidden;
        step.speed = step.speed.or(self.speed);
    }
}

/// Refuses a file that is being read already. A loop that its names hide runs into the depth limit.
pub fn check_nesting(open: &[String], file: &Source) -> Result<()> {
    let cause = match open.iter().any(|name| name == file.name) {
        true => format!("{} includes itself", file.name),
        false if open.len() > MAX_DEPTH => format!("includes are nested more than {MAX_DEPTH} deep"),
        false => return Ok(()),
    };
    Err(Error::invalid(cause).hint("Check that no file includes one that includes it."))
}
