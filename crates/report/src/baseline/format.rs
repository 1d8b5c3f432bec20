//! A baseline as a text file, which people read in pull requests and edit.

use std::{
    fmt::{self, Display},
    path::Path,
};

use clickcast_files::input;
use clickcast_model::{
    Error, Result,
    text::{cut, plain, quoted},
};

use super::{Baseline, Entry, Kind, Rule, StepEntries};

const HEADER: &str = "# clickcast baseline";
const VERSION: u32 = 1;
const LEGEND: &str = "# {number}, {id}, {word} and {text} stand for what varies. ? may be absent, ~ may be out of order, & stays with the line above.";
const STEP: &str = "## ";
const MAX_MB: u64 = 16;
const CONFLICT_MARKS: [&str; 4] = ["<<<<<<<", "=======", ">>>>>>>", "|||||||"];
const UPDATE: &str = "record it again with --update, which keeps the patterns that it can read.";

impl Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rule = match self.rule {
            Rule::Exact => "",
            Rule::AnyOrder => "~ ",
            Rule::Follows => "& ",
            Rule::Optional => "? ",
        };
        write!(f, "{rule}{}{}{}", self.kind, if self.text().is_empty() { "" } else { " " }, self.text())
    }
}

impl Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{HEADER} {VERSION}\n{LEGEND}")?;
        for StepEntries { title, comments, entries } in &self.steps {
            writeln!(f, "\n{STEP}{title}")?;
            comments.iter().try_for_each(|comment| writeln!(f, "{comment}"))?;
            entries.iter().try_for_each(|entry| writeln!(f, "{entry}"))?;
        }
        Ok(())
    }
}

fn parse_entry(line: &str) -> Result<Entry> {
    let (rule, rest) = match line.split_at_checked(1) {
        Some(("?", rest)) => (Rule::Optional, rest.trim_start()),
        Some(("~", rest)) => (Rule::AnyOrder, rest.trim_start()),
        Some(("&", rest)) => (Rule::Follows, rest.trim_start()),
        _ => (Rule::Exact, line),
    };
    let (word, text) = rest.split_once([' ', '\t']).unwrap_or((rest, ""));
    let kind = word.to_lowercase().parse().map_err(|_| {
        Error::invalid(format!("{} does not begin a line of a baseline", quoted(&cut(word, 30))))
            .hint(format!("Begin it with +, -, page, url, brief, request, error or the like and a space, or {UPDATE}"))
    })?;
    let entry = Entry { rule, ..Entry::new(kind, &plain(text.trim())) };
    if rule == Rule::Optional && matches!(kind, Kind::Added | Kind::Removed) && entry.pattern.matches_anything() {
        return Err(
            Error::invalid("an optional {text} would hide every line of the page").hint("Keep some of its words.")
        );
    }
    Ok(entry)
}

impl Baseline {
    /// `None` if there is no such file. Each line that cannot be read is given to `complain`, which may end the reading.
    pub fn read(path: &Path, complain: impl FnMut(Error) -> Result<()>) -> Result<Option<Self>> {
        let name = plain(&path.display().to_string());
        input::read_text(path, MAX_MB)?.map(|text| Self::parse(&text, &name, complain)).transpose()
    }

    fn parse(text: &str, name: &str, mut complain: impl FnMut(Error) -> Result<()>) -> Result<Self> {
        let lines = || (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
        let at = |number: usize, error: Error| error.within(&format!("{name}:{number}"));
        let is_conflict = |line: &str| CONFLICT_MARKS.iter().any(|mark| line.starts_with(mark));
        let header = lines()
            .find_map(|(number, line)| Some((number, line.to_lowercase().strip_prefix(HEADER)?.trim().to_owned())));
        match header {
            Some((_, version)) if version == VERSION.to_string() => {}
            Some((number, version)) => {
                let error = Error::invalid(format!(
                    "its version is {}, and this clickcast reads {VERSION}",
                    quoted(&cut(&version, 20))
                ));
                return Err(at(number, error.hint("Upgrade clickcast.")));
            }
            None if lines().next().is_none() => {
                complain(at(1, Error::invalid("it is empty").hint(format!("Restore it, or {UPDATE}"))))?
            }
            // It may be some other file of the user's, so not even an update replaces it.
            None => {
                let error = Error::invalid(format!("it does not begin with `{HEADER} {VERSION}`"));
                return Err(at(
                    1,
                    error.hint("Put that line back. If it is no baseline, move it away and run with --update."),
                ));
            }
        }
        let mut steps: Vec<StepEntries> = Vec::new();
        for (number, line) in lines() {
            let outcome = match (line.strip_prefix(STEP), steps.last_mut()) {
                _ if is_conflict(line) => {
                    Err(Error::invalid("it has a merge conflict").hint(format!("Resolve it, or {UPDATE}")))
                }
                (Some(title), _) => {
                    steps.push(StepEntries { title: title.trim().into(), ..StepEntries::default() });
                    Ok(())
                }
                (None, step) if line.starts_with('#') => {
                    step.into_iter().for_each(|step| step.comments.push(plain(line)));
                    Ok(())
                }
                (None, Some(step)) => parse_entry(line).map(|entry| step.entries.push(entry)),
                (None, None) => Err(Error::invalid("this line comes before any step")
                    .hint(format!("Move it below a `{STEP}` line, or {UPDATE}"))),
            };
            outcome.or_else(|error| complain(at(number, error)))?;
        }
        Ok(Self { steps })
    }
}

#[cfg(test)]
mod tests {
    use super::{super::pattern::escape, *};

    #[test]
    fn any_text_comes_back_as_it_was_written_however_the_file_was_saved() {
        let pieces =
            ["a", " ", "{", "}", "{number}", "\\", "#", "## ", "\n", "\r", "?", "~", "+", "=======", "é", "\u{202e}"];
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut entry = |kind| {
                let text: String = (0..random.usize(1..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
                let entry = Entry {
                    rule: [Rule::Exact, Rule::AnyOrder, Rule::Follows, Rule::Optional][random.usize(..4)],
                    ..Entry::new(kind, &escape(&text))
                };
                assert!(!entry.pattern.has_placeholder(), "{text:?}");
                entry
            };
            let entries = [Kind::Page, Kind::Added, Kind::Removed, Kind::Brief].map(&mut entry).into();
            let baseline = Baseline {
                steps: vec![StepEntries { title: "click: #a".into(), comments: vec!["# Why".into()], entries }],
            };
            for saved in [baseline.to_string(), baseline.to_string().replace('\n', " \r\n\r\n")] {
                assert_eq!(Baseline::parse(&saved, "a.txt", Err).unwrap(), baseline, "seed {seed}");
            }
        }
    }

    #[test]
    fn a_bad_line_is_named() {
        for (body, words) in [
            ("## a\n<<<<<<< HEAD", "a.txt:3: it has a merge conflict"),
            ("## a\nTotal 5", "a.txt:3: 'Total' does not begin"),
            ("+ Total", "a.txt:2: this line comes before any step"),
            ("## a\n? + {text}", "a.txt:3: an optional {text}"),
        ] {
            let error = Baseline::parse(&format!("{HEADER} 1\n{body}"), "a.txt", Err).unwrap_err();
            assert!(error.message.starts_with(words), "{error}");
        }
        assert!(Baseline::parse(&format!("{HEADER} 2\n"), "a.txt", |_| Ok(())).is_err());
        assert!(Baseline::parse("My notes", "a.txt", |_| Ok(())).is_err());
    }
}
