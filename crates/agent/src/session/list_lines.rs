//! The lines of the list's controls. Controls that are alike share a line.

use clickcast_browser::{Control, Usage};
use clickcast_model::text::{cut, plain, quoted};

const OPTIONS_SHOWN: usize = 12;
/// Of a list with more options than can be shown, a few give the idea.
const OPTIONS_SAMPLED: usize = 5;
/// Fewer options or controls than this have a line each.
const MIN_SHARED: usize = 4;
const MAX_SHARED_LENGTH: usize = 400;
/// A longer value that the agent has just typed is not read back to it.
const MAX_ECHO: usize = 60;

#[derive(Debug, Clone, PartialEq)]
pub struct ControlLine {
    pub number: u32,
    pub frame: Option<String>,
    role: String,
    name: String,
    value: Option<String>,
    context: Option<String>,
    states: Vec<String>,
    pub covered: bool,
    usage: Option<&'static str>,
    pub options: Vec<String>,
    /// Its value is the text that was last typed.
    pub echoes: bool,
}

fn option_lines(control: &Control, find: Option<&str>, redact: &dyn Fn(&str) -> String) -> Vec<String> {
    let mentions = |label: &str| find.is_some_and(|words| label.to_lowercase().contains(&words.to_lowercase()));
    let searched = control.options.iter().any(|option| mentions(&option.label));
    let limit = if searched || control.options.len() <= OPTIONS_SHOWN { OPTIONS_SHOWN } else { OPTIONS_SAMPLED };
    let shown = control.options.iter().filter(|option| !searched || mentions(&option.label)).take(limit);
    let mut options: Vec<_> = shown
        .map(|option| {
            let label = cut(&redact(&option.label), 80);
            let label = if label.contains(['[', '\'', '"']) { quoted(&label) } else { plain(&label) };
            format!("[{}:{}] {label}", control.number, option.number)
        })
        .collect();
    if options.len() < control.options.len() {
        options.push(format!("({} more; SELECT takes any label as text)", control.options.len() - options.len()));
    }
    let lines = if options.len() < MIN_SHARED { options } else { vec![options.join(" ")] };
    lines.into_iter().map(|line| format!("    {line}")).collect()
}

impl ControlLine {
    pub fn new(control: &Control, find: Option<&str>, typed: &[String], redact: &dyn Fn(&str) -> String) -> Self {
        let quote = |text: &str| quoted(&redact(text));
        let role = cut(&redact(&control.role), 40);
        let is_echo = |value: &String| {
            // An editor may show only some of the lines, and draws a tab as spaces.
            let shown = value.trim_end_matches('…').replace(char::is_whitespace, "");
            value.len() > MAX_ECHO && typed.iter().any(|text| text.replace(char::is_whitespace, "").contains(&shown))
        };
        Self {
            number: control.number,
            frame: control.frame.as_deref().map(|url| plain(&cut(&redact(url), 80))),
            name: quote(&control.name),
            role: plain(&role),
            value: control.value.as_deref().map(quote),
            context: control.context.as_deref().map(quote),
            states: control.states.iter().map(|state| plain(&cut(&redact(state), 40))).collect(),
            covered: control.cover.is_some(),
            usage: match control.usage {
                _ if control.states.iter().any(|state| state == "disabled") => None,
                Usage::Click => None,
                Usage::Type => Some("<TYPE,CLICK>"),
                Usage::Select => Some("<SELECT>"),
                Usage::Upload => Some("<UPLOAD>"),
                Usage::Scroll => Some("<SCROLL>"),
            },
            options: option_lines(control, find, redact),
            echoes: control.value.as_ref().is_some_and(is_echo),
        }
    }

    fn words(&self, with_role: bool, with_context: bool) -> String {
        let value =
            self.value.as_ref().map(|value| format!("value={}", if self.echoes { "(as typed)" } else { value }));
        let context = self.context.as_ref().filter(|_| with_context).map(|context| format!("in {context}"));
        let parts = [format!("[{}]", self.number)].into_iter().chain(with_role.then(|| self.role.clone()));
        let parts = parts.chain([self.name.clone()]).chain(value).chain(context).chain(self.states.iter().cloned());
        let parts = parts.chain(self.covered.then(|| "covered".into())).chain(self.usage.map(Into::into));
        parts.collect::<Vec<_>>().join(" ")
    }

    pub fn line(&self) -> String {
        self.words(true, true)
    }

    /// The shortest line that identifies the control.
    pub fn brief(&self) -> String {
        let context = self.context.iter().map(|context| format!(" in {context}"));
        format!("[{}] {} {}{}", self.number, self.role, self.name, context.collect::<String>())
    }

    /// The characters that it takes at most.
    pub fn size(&self) -> usize {
        let frame = self.frame.as_ref().map_or(0, |_| 10);
        self.options.iter().chain([&self.line()]).map(|line| line.chars().count() + 1).sum::<usize>() + frame
    }

    /// Whether it says the same as `other`, but perhaps for what lies over it.
    pub fn is_same_but_for_cover(&self, other: &Self) -> bool {
        *self == Self { covered: self.covered, echoes: self.echoes, ..other.clone() }
    }

    fn is_simple(&self) -> bool {
        self.value.is_none() && self.options.is_empty() && self.usage.is_none()
    }
}

/// As in `[1-4, 9]`.
pub fn ranges(controls: &[&ControlLine]) -> String {
    let mut numbers: Vec<_> = controls.iter().map(|control| control.number).collect();
    numbers.sort_unstable();
    let runs = numbers.chunk_by(|one, next| one + 1 == *next).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    format!("[{}]", runs.collect::<Vec<_>>().join(", "))
}

/// Controls on one line, where each that has the role of the one before it leaves that out.
fn shared_line(controls: &[&ControlLine], with_context: bool) -> String {
    let words = |(at, control): (usize, &&ControlLine)| {
        control.words(at == 0 || controls[at - 1].role != control.role, with_context)
    };
    controls.iter().enumerate().map(words).collect::<Vec<_>>().join(" ")
}

/// Whether a row has the controls of the row before it, in the same order of numbers.
fn repeats(row: &[&ControlLine], before: &[&ControlLine]) -> bool {
    let is_like = |(one, other): (&&ControlLine, &&ControlLine)| {
        **one == ControlLine { number: one.number, context: one.context.clone(), ..(*other).clone() }
    };
    let ascends = |row: &[&ControlLine]| row.is_sorted_by_key(|control| control.number);
    row.len() == before.len() && row.iter().zip(before).all(is_like) && ascends(row) && ascends(before)
}

/// The lines of these controls, each after `prefix`.
pub fn lines(controls: &[&ControlLine], prefix: &str) -> Vec<String> {
    let in_one_row = |one: &&ControlLine, next: &&ControlLine| {
        one.context.is_some() && one.context == next.context && one.is_simple() && next.is_simple()
    };
    let groups: Vec<_> = controls.chunk_by(in_one_row).collect();
    let (mut lines, mut singles) = (Vec::new(), Vec::new());
    for (at, group) in groups.iter().enumerate() {
        let [first, _, ..] = group else {
            singles.push(group[0]);
            continue;
        };
        lines.extend(single_lines(&std::mem::take(&mut singles), prefix));
        let members =
            if at > 0 && repeats(group, groups[at - 1]) { "the same".into() } else { shared_line(group, false) };
        lines.push(format!("{prefix}{} in {}: {members}", ranges(group), first.context.as_deref().unwrap_or_default()));
    }
    lines.extend(single_lines(&singles, prefix));
    lines
}

fn single_lines(controls: &[&ControlLine], prefix: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for run in controls.chunk_by(|one, next| one.is_simple() && next.is_simple() && one.role == next.role) {
        if run.len() < MIN_SHARED {
            lines.extend(
                run.iter().flat_map(|one| [vec![format!("{prefix}{}", one.line())], one.options.clone()].concat()),
            );
            continue;
        }
        let count = run.iter().map(|control| control.size()).sum::<usize>().div_ceil(MAX_SHARED_LENGTH);
        lines.extend(run.chunks(run.len().div_ceil(count)).map(|part| format!("{prefix}{}", shared_line(part, true))));
    }
    lines
}
