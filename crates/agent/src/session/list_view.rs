//! The numbered list as text: whole, or as what changed.

use std::collections::HashMap;

use clickcast_browser::{Control, ListRequest, Listing, OpenTab, Usage};
use clickcast_model::text::{cut, plain, quoted};
use similar::{Algorithm, DiffTag, capture_diff_slices};

const MAX_CONTROLS: usize = 200;
/// Characters for the controls and text together. The news and a failure have to fit beside them in 8,000.
const BUDGET: usize = 6000;
const OPTIONS_SHOWN: usize = 12;
const MAX_LINE_LENGTH: usize = 1500;
const MAX_URL_LENGTH: usize = 200;
/// More controls than this that were covered, or that went, are reported by their numbers in one line.
const COVERED_NAMED: usize = 3;
const GONE_NAMED: usize = 8;
pub(super) const UNCHANGED: &str = "No change in the page's controls or text.";
/// How our own lines begin.
#[rustfmt::skip]
const OUR_OPENINGS: &[&str] = &[
    "[", "+", "~", "-", "!", "(", "'", "\"", "url:", "title:", "tabs:", "text:", "failed", "stale", "note:", "error",
    "no change", "the list is the same",
];

/// How much of the list a reply has.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Extent<'a> {
    /// Only what changed, if most of it did not.
    Changes,
    Viewport,
    Page,
    Mentions(&'a str),
}

impl<'a> Extent<'a> {
    pub(super) fn request(self) -> ListRequest<'a> {
        let find = if let Self::Mentions(words) = self { Some(words) } else { None };
        let full = self == Self::Page;
        ListRequest { full, find, controls: MAX_CONTROLS, characters: if full { BUDGET } else { BUDGET / 2 } }
    }
}

struct ControlLines {
    number: u32,
    frame: Option<String>,
    /// The shortest line that identifies the control.
    brief: String,
    line: String,
    /// The line as it would be with nothing over the control.
    bare: String,
    options: Vec<String>,
}

/// A listing in words, within its budget.
pub struct View {
    header: Vec<String>,
    controls: Vec<ControlLines>,
    /// What is covered, below, or left out.
    remarks: Vec<String>,
    text: Vec<String>,
}

/// A page's text is data, so a line of it is quoted if it could be taken for one of ours.
fn text_line(text: &str) -> String {
    let start =
        text.trim_start_matches(|first: char| !first.is_ascii_graphic() && !first.is_alphanumeric()).to_lowercase();
    if OUR_OPENINGS.iter().any(|opening| start.starts_with(opening)) { quoted(text) } else { plain(text) }
}

fn control_lines(control: &Control, find: Option<&str>, redact: &dyn Fn(&str) -> String) -> ControlLines {
    let quote = |text: &str| quoted(&redact(text));
    let (number, role) = (control.number, cut(&redact(&control.role), 40));
    let brief =
        format!("[{number}] {} {}", plain(&role), quote(if control.name.is_empty() { &role } else { &control.name }));
    let usage = match control.usage {
        _ if control.states.iter().any(|state| state == "disabled") => None,
        Usage::Click => None,
        Usage::Type => Some("<TYPE,CLICK>"),
        Usage::Select => Some("<SELECT>"),
        Usage::Upload => Some("<UPLOAD>"),
        Usage::Scroll => Some("<SCROLL>"),
    };
    let parts: Vec<_> = (control.value.iter().map(|value| format!("value={}", quote(value))))
        .chain(control.context.iter().map(|context| format!("in {}", quote(context))))
        .chain(control.states.iter().map(|state| plain(&cut(&redact(state), 40))))
        .collect();
    let ending_in = |cover: Option<&str>| {
        let parts = parts.iter().map(String::as_str).chain(cover).chain(usage);
        parts.fold(brief.clone(), |line, part| format!("{line} {part}"))
    };
    let (line, bare) = (ending_in(control.cover.as_ref().map(|_| "covered")), ending_in(None));

    let mentions = |label: &str| find.is_some_and(|words| label.to_lowercase().contains(&words.to_lowercase()));
    let searched = control.options.iter().any(|option| mentions(&option.label));
    let shown = control.options.iter().filter(|option| !searched || mentions(&option.label)).take(OPTIONS_SHOWN);
    let mut options: Vec<_> = shown
        .map(|option| format!("    [{number}:{}] {}", option.number, plain(&cut(&redact(&option.label), 80))))
        .collect();
    if options.len() < control.options.len() {
        options.push(format!("    ({} more; SELECT takes any label as text)", control.options.len() - options.len()));
    }
    ControlLines {
        number,
        frame: control.frame.as_deref().map(|url| plain(&cut(&redact(url), 80))),
        brief: if control.context.is_some() { bare.clone() } else { brief },
        line,
        bare,
        options,
    }
}

impl ControlLines {
    fn is_covered(&self) -> bool {
        self.line != self.bare
    }
}

/// As in `[1-4, 9]`.
fn ranges(controls: &[&ControlLines]) -> String {
    let mut numbers: Vec<_> = controls.iter().map(|control| control.number).collect();
    numbers.sort_unstable();
    let runs = numbers.chunk_by(|one, next| one + 1 == *next).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    format!("[{}]", runs.collect::<Vec<_>>().join(", "))
}

/// Keeps the items that fit, and says whether any did not.
fn fit<T>(items: &mut Vec<T>, budget: usize, size: impl Fn(&T) -> usize) -> bool {
    let (before, mut used) = (items.len(), 0);
    items.retain(|item| {
        used += size(item) + 1;
        used <= budget
    });
    items.len() < before
}

impl View {
    pub fn new(listing: &Listing, tabs: &[OpenTab], extent: Extent, redact: &dyn Fn(&str) -> String) -> Self {
        let short = |url: &str| plain(&cut(&redact(url), MAX_URL_LENGTH));
        let mut header = vec![format!("url: {}", short(&listing.url)), format!("title: {}", short(&listing.title))];
        if tabs.len() > 1 {
            let name = |tab: &OpenTab| {
                let page = if tab.in_use { "(this one)".into() } else { quoted(&cut(&redact(&tab.url), 50)) };
                format!("{} {page}", tab.number)
            };
            header.push(cut(&format!("tabs: {}", tabs.iter().map(name).collect::<Vec<_>>().join(", ")), 400));
        }
        let find = extent.request().find;
        let mut controls: Vec<_> =
            listing.controls.iter().map(|control| control_lines(control, find, redact)).collect();
        let is_new = |line: &&String| !listing.controls.iter().any(|control| control.context.as_ref() == Some(line));
        let mut text: Vec<_> =
            listing.text.iter().filter(is_new).map(|line| text_line(&cut(&redact(line), MAX_LINE_LENGTH))).collect();

        let control_size = |control: &ControlLines| {
            let frame = control.frame.as_ref().map_or(0, |_| 10);
            control.options.iter().chain([&control.line]).map(|line| line.chars().count() + 1).sum::<usize>() + frame
        };
        let text_size: usize = text.iter().map(|line| line.chars().count() + 1).sum();
        let for_controls = BUDGET - text_size.min(BUDGET * 2 / 5);
        // A dialog comes last, and must not lose its place to what it covers.
        let mut excess =
            controls.iter().map(|control| control_size(control) + 1).sum::<usize>().saturating_sub(for_controls);
        let controls_cut = excess > 0;
        for position in (0..controls.len()).rev() {
            if excess > 0 && controls[position].is_covered() {
                excess = excess.saturating_sub(control_size(&controls.remove(position)) + 1);
            }
        }
        fit(&mut controls, for_controls, control_size);
        let left = BUDGET.saturating_sub(controls.iter().map(control_size).sum());
        let text_cut = fit(&mut text, left, |line| line.chars().count());

        let mut covers: Vec<_> = listing.controls.iter().filter_map(|control| control.cover.as_deref()).collect();
        covers.dedup();
        let mut remarks: Vec<_> = covers.iter().take(2).map(|cover| format!("(covered by {})", short(cover))).collect();
        if listing.cut || controls_cut || text_cut {
            remarks.push("(some controls or text are left out; scroll, or observe with find)".into());
        }
        match extent {
            Extent::Mentions(_) if listing.more_matches > 0 => {
                remarks.push(format!("({} more matches; find something longer)", listing.more_matches))
            }
            Extent::Mentions(_) if controls.is_empty() && text.is_empty() => {
                remarks.push("(nothing on the page matches)".into())
            }
            Extent::Changes | Extent::Viewport if listing.below > 8 => {
                remarks.push(format!("(more below: {}px)", listing.below))
            }
            _ => {}
        }
        Self { header, controls, remarks, text }
    }

    pub fn whole(&self) -> String {
        let (mut lines, mut frame) = (self.header.clone(), &None);
        for control in &self.controls {
            if control.frame != *frame {
                frame = &control.frame;
                lines.extend(frame.iter().map(|url| format!("-- frame {url} --")));
            }
            lines.push(control.line.clone());
            lines.extend_from_slice(&control.options);
        }
        lines.extend_from_slice(&self.remarks);
        if !self.text.is_empty() {
            lines.push("\ntext:".into());
            lines.extend_from_slice(&self.text);
        }
        lines.join("\n")
    }

    fn changed_controls(&self, earlier: &Self) -> Vec<String> {
        let before: HashMap<_, _> = earlier.controls.iter().map(|control| (control.number, control)).collect();
        let is_gone = |old: &&ControlLines| self.controls.iter().all(|control| control.number != old.number);
        let gone: Vec<_> = earlier.controls.iter().filter(is_gone).collect();
        let mut lines: Vec<_> = if gone.len() > GONE_NAMED {
            vec![format!("- {} {} controls", ranges(&gone), gone.len())]
        } else {
            gone.iter().map(|old| format!("- {}", old.brief)).collect()
        };
        let mut summed_up = Vec::new();
        for (covered, words) in [(true, "covered"), (false, "no longer covered")] {
            let changed_only_so = |control: &&ControlLines| {
                let differs = |old: &&ControlLines| old.bare == control.bare && old.line != control.line;
                control.is_covered() == covered && before.get(&control.number).is_some_and(differs)
            };
            let alike: Vec<_> = self.controls.iter().filter(changed_only_so).collect();
            if alike.len() > COVERED_NAMED {
                lines.push(format!("~ {} {words}", ranges(&alike)));
                summed_up.extend(alike.iter().map(|control| control.number));
            }
        }
        for control in &self.controls {
            let old = before.get(&control.number);
            let other_options = old.is_none_or(|old| old.options != control.options);
            if other_options || old.is_some_and(|old| old.line != control.line && !summed_up.contains(&old.number)) {
                lines.push(format!("{} {}", if old.is_some() { '~' } else { '+' }, control.line));
            }
            if other_options {
                lines.extend_from_slice(&control.options);
            }
        }
        lines
    }

    /// None if so much has changed that the whole list reads better.
    pub fn changes_since(&self, earlier: &Self) -> Option<String> {
        let changed_in = |now: &[String], before: &[String]| -> Vec<String> {
            now.iter().filter(|line| !before.contains(line)).map(|line| format!("~ {line}")).collect()
        };
        let mut lines = changed_in(&self.header, &earlier.header);
        lines.extend(self.changed_controls(earlier));
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for change in capture_diff_slices(Algorithm::Myers, &earlier.text, &self.text) {
            if change.tag() != DiffTag::Equal {
                removed.extend(&earlier.text[change.old_range()]);
                added.extend(&self.text[change.new_range()]);
            }
        }
        let numbers = |view: &Self, other: &Self| -> Vec<u32> {
            let shared =
                view.controls.iter().filter(|control| other.controls.iter().any(|same| same.number == control.number));
            shared.map(|control| control.number).collect()
        };
        // Lines or controls that only moved, as after sorting, are shown by the whole list.
        if added.iter().any(|line| removed.contains(line)) || numbers(self, earlier) != numbers(earlier, self) {
            return None;
        }
        lines.extend(removed.iter().map(|line| format!("- {}", cut(line, 60))));
        lines.extend(added.iter().map(|line| format!("+ {line}")));
        lines.extend(changed_in(&self.remarks, &earlier.remarks));
        let changes = lines.join("\n");
        // Removals are reported so briefly that length alone would not show a new page.
        let stayed = numbers(self, earlier).len() + self.text.len() - added.len();
        let mostly_new =
            earlier.controls.len() > GONE_NAMED && stayed * 4 < earlier.controls.len() + earlier.text.len();
        match changes.len() {
            0 if self.remarks == earlier.remarks => Some(UNCHANGED.into()),
            0 => None,
            length => (length < self.whole().len() && !mostly_new).then_some(changes),
        }
    }
}
