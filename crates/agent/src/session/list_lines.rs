//! The lines of the list's controls. Controls that are alike share a line.

use clickcast_browser::{Control, Usage};
use clickcast_model::text::{cut, plain, quoted};

const OPTIONS_SHOWN: usize = 12;
/// Of a list with more options than can be shown, a few give the idea.
const OPTIONS_SAMPLED: usize = 5;
/// Fewer options or controls than this have a line each.
const MIN_SHARED: usize = 4;
const MAX_ROW: usize = 10;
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
    row: Option<u64>,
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
            row: control.row,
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
        // A context comes and goes with the control's namesakes, which changes nothing about the control.
        let context = self.context.as_ref().and(other.context.clone()).or_else(|| self.context.clone());
        // A pane that has only grown is where it was.
        let position =
            |line: &Self| line.states.first().and_then(|state| state.split_once('/')).map(|(at, _)| at.to_owned());
        let is_in_place = self.role == "pane" && position(self) == position(other);
        let states = if is_in_place { &self.states } else { &other.states }.clone();
        *self == Self { context, states, covered: self.covered, echoes: self.echoes, row: self.row, ..other.clone() }
    }

    /// Whether all that has changed since `told` is the text of the row that it shares with `neighbour`.
    pub fn only_follows(&self, told: &Self, neighbour: &Self) -> bool {
        let in_row = self.row.is_some() && self.row == neighbour.row && self.covered == told.covered;
        in_row && self.is_same_but_for_cover(&Self { context: None, ..told.clone() })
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

/// Controls that stand in one row, and the text that names it.
struct Row<'a> {
    controls: &'a [&'a ControlLine],
    label: &'a str,
}

impl<'a> Row<'a> {
    fn new(controls: &'a [&'a ControlLine]) -> Option<Self> {
        // Without a context, the row goes by a link that another of its controls names too.
        let is_named = |link: &&&ControlLine| {
            let title = &link.name[1..link.name.len() - 1];
            link.role == "link"
                && title.len() > 3
                && controls.iter().filter(|other| other.name.contains(title)).count() > 1
        };
        let title = || controls.iter().find(is_named).map(|link| link.name.as_str());
        let label = controls.iter().find_map(|control| control.context.as_deref()).or_else(title)?;
        // A row's text has a space between its nodes, where the name that spells the same text may have none.
        let mut names = controls.iter().map(|control| control.name.as_str());
        let label = names.find(|name| name.replace(' ', "") == label.replace(' ', "")).unwrap_or(label);
        // Namesakes in a row have only their own contexts to tell them apart.
        let is_twin = |one: &ControlLine, other: &ControlLine| one.name == other.name && one.context != other.context;
        let has_twins = controls.iter().any(|one| controls.iter().any(|other| is_twin(one, other)));
        ((2..=MAX_ROW).contains(&controls.len()) && !has_twins).then_some(Self { controls, label })
    }

    /// The controls that are not as in the row before, with this row's label in their names for that row's.
    /// None if the rows are not alike.
    fn differences(&self, before: &Self) -> Option<Vec<&'a ControlLine>> {
        let ascends = |row: &Self| row.controls.is_sorted_by_key(|control| control.number);
        let inner = |label: &str| label[1..label.len() - 1].to_owned();
        let differs = |(one, other): &(&&ControlLine, &&ControlLine)| {
            let name = other.name.replace(&inner(before.label), &inner(self.label));
            (&one.role, &one.name, &one.states, one.covered) != (&other.role, &name, &other.states, other.covered)
        };
        let differing: Vec<_> =
            self.controls.iter().zip(before.controls).filter(differs).map(|(one, _)| *one).collect();
        let is_alike = self.controls.len() == before.controls.len() && ascends(self) && ascends(before);
        (is_alike && differing.len() * 2 <= self.controls.len()).then_some(differing)
    }
}

/// The lines of these controls, each after `prefix`.
pub fn lines(controls: &[&ControlLine], prefix: &str) -> Vec<String> {
    let in_one_row = |one: &&ControlLine, next: &&ControlLine| {
        one.row.is_some() && one.row == next.row && one.is_simple() && next.is_simple()
    };
    let (mut lines, mut singles, mut before) = (Vec::new(), Vec::new(), None);
    for group in controls.chunk_by(in_one_row) {
        let Some(row) = Row::new(group) else {
            singles.extend(group);
            before = None;
            continue;
        };
        lines.extend(single_lines(&std::mem::take(&mut singles), prefix));
        let members = match before.as_ref().and_then(|before| row.differences(before)).as_deref() {
            Some([]) => "the same".into(),
            Some(differing) => format!("the same, but {}", shared_line(differing, false)),
            None => shared_line(group, false),
        };
        lines.push(format!("{prefix}{} in {}: {members}", ranges(group), row.label));
        before = Some(row);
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
