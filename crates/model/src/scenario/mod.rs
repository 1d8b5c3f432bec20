//! Scenario files. No message repeats a value, other than a selector as the file spells it.

mod meta;
mod reader;
mod schema;
mod steps;
#[cfg(test)]
mod tests;
mod vocabulary;
mod write;
mod yaml;

use std::collections::BTreeMap;

pub use reader::check_variable_name;
pub use schema::schema;
pub use write::{Yaml, to_yaml};

use self::{
    reader::Reader,
    yaml::{Entry, Kind},
};
use crate::{Error, Result, settings::Layer, spelling, step::Step};

/// The most steps that a scenario may run, counting repeats.
pub const MAX_STEPS: usize = 10_000;

/// A scenario file, with its variables filled in and its values checked.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scenario {
    pub name: Option<String>,
    pub out: Option<String>,
    pub settings: Layer,
    pub ignore: Vec<crate::gates::Ignored>,
    pub steps: Vec<Step>,
    /// The line on which each step starts.
    pub lines: Vec<usize>,
    pub warnings: Vec<String>,
}

/// The text of a scenario, and what to call it in messages.
#[derive(Debug, Clone, Copy)]
pub struct Source<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

impl Source<'_> {
    fn place(&self, line: usize) -> String {
        format!("scenario: {}:{line}", self.name)
    }

    /// The error, with the file and line that caused it.
    pub fn at(&self, line: usize, error: Error) -> Error {
        let unseen = spelling::invisible(self.text, line).filter(|fix| error.hint.as_ref() != Some(fix));
        let hint = [error.hint.clone(), unseen].into_iter().flatten().reduce(|own, fix| format!("{own} {fix}"));
        Error { hint, ..error }.within(&self.place(line))
    }
}

const EXAMPLE: &str = "Write `steps:` and, beneath it, lines such as `- goto: https://example.com`.";

/// Reads a scenario. `url`, if given, replaces that of the first goto.
pub fn load(source: Source, variables: &BTreeMap<String, String>, mut url: Option<&str>) -> Result<Scenario> {
    let source = &Source { text: source.text.trim_start_matches('\u{feff}'), ..source };
    let root = yaml::parse(source)?;
    let entries: &[Entry] = if let Kind::Map(entries) = &root.kind { entries } else { &[] };
    let mut reader = Reader::new(source, variables);
    let mut scenario = Scenario::default();
    let mut hint = EXAMPLE.to_owned();
    for entry in entries {
        match spelling::folded(&entry.key).as_str() {
            "meta" => meta::read(&mut reader, entry, &mut scenario)?,
            "steps" => read_steps(&mut reader, entry, &mut url, &mut scenario)?,
            // Other keys are a place for anchors, so only those that look like a mistake are reported.
            key => {
                if let Some(fix) = fix_for_stray_key(key) {
                    reader.warn(entry.line, format_args!("`{}` is ignored. {fix}", entry.key));
                    hint = format!("`{}` on line {} is ignored. {fix}", entry.key, entry.line);
                }
            }
        }
    }
    if scenario.steps.is_empty() {
        return Err(source.at(root.line, Error::invalid("there are no steps").hint(hint)));
    }
    if url.is_some() {
        let error = Error::invalid("--url replaces the URL of the first goto, and there is none");
        return Err(source.at(scenario.lines[0], error.hint("Start the steps with a goto.")));
    }
    Ok(Scenario { warnings: reader.warnings, ..scenario })
}

fn read_steps(reader: &mut Reader, entry: &Entry, url: &mut Option<&str>, scenario: &mut Scenario) -> Result<()> {
    let nodes = match &entry.value.kind {
        Kind::List(nodes) => nodes,
        Kind::Null => return Ok(()),
        _ => {
            let error = Error::invalid("`steps` must be a list").hint("Start each step with `- `.");
            return Err(reader.source.at(entry.line, error));
        }
    };
    let mut runs = 0;
    for node in nodes.iter().filter(|node| !node.is_null()) {
        let step = steps::read(reader, node, url)?;
        runs += step.repeat as usize;
        if runs > MAX_STEPS {
            let error = Error::invalid(format!("there are more than {MAX_STEPS} steps, counting repeats"));
            return Err(reader.source.at(node.line, error.hint("Split the scenario into several.")));
        }
        scenario.steps.push(step);
        scenario.lines.push(node.line);
    }
    Ok(())
}

fn fix_for_stray_key(key: &str) -> Option<String> {
    if matches!(key, "variables" | "vars") {
        return Some("Pass variables with --var name=VALUE.".into());
    }
    if crate::field::find(&vocabulary::META, key).is_some() {
        return Some("Put it under `meta`.".into());
    }
    let nearest = ["meta", "steps"].into_iter().find(|known| strsim::osa_distance(known, key) == 1)?;
    Some(format!("Did you mean `{nearest}`?"))
}
