//! Scenario files. No message repeats a value, other than a selector as the file spells it.

mod include;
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

pub use include::{IncludedFile, ReadFile};
pub use reader::{PLACEHOLDER, check_variable_name};
pub use schema::schema;
pub use write::{Yaml, meta_of, to_yaml};

use self::{
    include::Include,
    reader::Reader,
    yaml::{Entry, Kind, Node},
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
    /// The line on which each step, or the `include` that it came by, starts.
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
    fn without_bom(self) -> Self {
        Self { text: self.text.trim_start_matches('\u{feff}'), ..self }
    }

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
pub fn load(
    source: Source,
    variables: &BTreeMap<String, String>,
    url: Option<&str>,
    read_file: ReadFile,
) -> Result<Scenario> {
    let source = &source.without_bom();
    let mut steps = StepReader { variables, url, read_file, open: vec![source.name.into()], runs: 0 };
    let root = yaml::parse(source)?;
    let entries: &[Entry] = if let Kind::Map(entries) = &root.kind { entries } else { &[] };
    let mut reader = Reader::new(source, variables);
    let mut scenario = Scenario::default();
    let mut hint = EXAMPLE.to_owned();
    for entry in entries {
        match spelling::folded(&entry.key).as_str() {
            "meta" => meta::read(&mut reader, entry, &mut scenario)?,
            "steps" => {
                (scenario.lines, scenario.steps) =
                    steps.read(&mut reader, &entry.value, entry.line)?.into_iter().unzip()
            }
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
    if steps.url.is_some() {
        let error = Error::invalid("--url replaces the URL of the first goto, and there is none");
        return Err(source.at(scenario.lines[0], error.hint("Start the steps with a goto.")));
    }
    Ok(Scenario { warnings: reader.warnings, ..scenario })
}

/// Reads the steps of a scenario, and of the files that it includes.
struct StepReader<'a> {
    variables: &'a BTreeMap<String, String>,
    url: Option<&'a str>,
    read_file: ReadFile<'a>,
    /// The files that are being read, the outermost first.
    open: Vec<String>,
    runs: usize,
}

impl StepReader<'_> {
    /// Each step with its line.
    fn read(&mut self, reader: &mut Reader, list: &Node, line: usize) -> Result<Vec<(usize, Step)>> {
        let source = reader.source;
        let nodes = match &list.kind {
            Kind::List(nodes) => nodes,
            Kind::Null => return Ok(Vec::new()),
            _ => {
                let error = Error::invalid("`steps` must be a list").hint("Start each step with `- `.");
                return Err(source.at(line, error));
            }
        };
        let mut steps = Vec::new();
        for node in nodes.iter().filter(|node| !node.is_null()) {
            if let Some(include) = Include::read(reader, node)? {
                let included = self.include(reader, &include).map_err(|error| source.at(node.line, error))?;
                steps.extend(included.into_iter().map(|step| (node.line, step)));
                continue;
            }
            let step = steps::read(reader, node, &mut self.url)?;
            self.runs += step.repeat as usize;
            if self.runs > MAX_STEPS {
                let error = Error::invalid(format!("there are more than {MAX_STEPS} steps, counting repeats"));
                return Err(source.at(node.line, error.hint("Split the scenario into several.")));
            }
            steps.push((node.line, step));
        }
        Ok(steps)
    }

    /// The file is a list of steps, or a scenario whose `meta` is not used.
    fn include(&mut self, outer: &mut Reader, include: &Include) -> Result<Vec<Step>> {
        let IncludedFile { name, text } = (self.read_file)(outer.source.name, &include.path)?;
        let source = &Source { name: &name, text: &text }.without_bom();
        include::check_nesting(&self.open, source)?;
        let root = yaml::parse(source)?;
        let list = match &root.kind {
            Kind::Map(entries) => entries.iter().find(|it| spelling::same("steps", &it.key)).map(|it| &it.value),
            _ => Some(&root),
        };
        let mut reader = Reader::new(source, self.variables);
        self.open.push(name.clone());
        let steps = list.map_or(Ok(Vec::new()), |list| self.read(&mut reader, list, list.line))?;
        self.open.pop();
        if steps.is_empty() {
            return Err(source.at(root.line, Error::invalid("there are no steps").hint(EXAMPLE)));
        }
        outer.warnings.append(&mut reader.warnings);
        let mut steps: Vec<_> = steps.into_iter().map(|(_, step)| step).collect();
        steps.iter_mut().for_each(|step| include.apply(step));
        Ok(steps)
    }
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
