//! The numbered list as text, within its budget.

use clickcast_browser::{Control, ListRequest, Listing, OpenTab, Usage};
use clickcast_model::text::{count, cut, plain, quoted};

use super::list_lines::{self, ControlLine};

const MAX_CONTROLS: usize = 200;
/// Characters for the controls and text together. The news and a failure have to fit beside them in 8,000.
const BUDGET: usize = 6000;
pub const MAX_PARTS: usize = 200;
/// With more room than this left, a line that does not fit is broken, and the next part goes on with it.
const MIN_BROKEN: usize = 200;
const MAX_URL_LENGTH: usize = 200;
const MAX_COVER_LENGTH: usize = 50;
/// More covered controls than this lie under a dialog, and are of no use until it has gone.
const MAX_COVERED_LISTED: usize = 8;
/// How our own lines begin.
#[rustfmt::skip]
const OUR_OPENINGS: &[&str] = &[
    "[", "+", "~", "-", "!", "(", "'", "\"", "url:", "title:", "tabs:", "text:", "failed", "stale", "note:", "error",
    "no change", "the list is the same",
];

/// How much of the list a reply has.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Extent<'a> {
    /// Only what the agent has not been told.
    Changes,
    /// The same, but always in the form of a page.
    Arrival,
    Viewport,
    /// One part of the whole page, counted from 1.
    Page(usize),
    Mentions(&'a str),
}

impl<'a> Extent<'a> {
    pub(super) fn request(self) -> ListRequest<'a> {
        let find = if let Self::Mentions(words) = self { Some(words) } else { None };
        match self {
            // More is read than the parts so far can hold, or they would end elsewhere when a later part is asked for.
            Self::Page(part) => {
                ListRequest { full: true, find, controls: MAX_CONTROLS * part + 1, characters: 2 * BUDGET * part }
            }
            _ => ListRequest { full: false, find, controls: MAX_CONTROLS, characters: BUDGET / 2 },
        }
    }

    pub(super) fn is_of_viewport(self) -> bool {
        matches!(self, Self::Changes | Self::Arrival | Self::Viewport)
    }
}

/// A listing in words, within its budget.
#[derive(Clone)]
pub struct View {
    pub header: Vec<String>,
    pub controls: Vec<ControlLine>,
    /// What is covered, below, or left out.
    pub remarks: Vec<String>,
    pub text: Vec<String>,
    /// Lines that something lies over.
    pub covered_text: Vec<String>,
}

/// A page's text is data, so a line of it is quoted if it could be taken for one of ours.
fn text_line(text: &str) -> String {
    let start =
        text.trim_start_matches(|first: char| !first.is_ascii_graphic() && !first.is_alphanumeric()).to_lowercase();
    if OUR_OPENINGS.iter().any(|opening| start.starts_with(opening)) { quoted(text) } else { plain(text) }
}

fn redacted(lines: &[String], controls: &[Control], redact: &dyn Fn(&str) -> String) -> Vec<String> {
    // A row's label and a field's caption are in the controls' lines already.
    let says = |control: &Control, line: &String| {
        let is_field = matches!(control.usage, Usage::Type | Usage::Select) || control.role == "combobox";
        (control.row.is_some() && control.context.as_ref() == Some(line)) || (is_field && control.name == *line)
    };
    let is_new = |line: &&String| line.is_empty() || !controls.iter().any(|control| says(control, line));
    lines.iter().filter(is_new).map(|line| redact(line)).collect()
}

fn text_size(line: &str) -> usize {
    text_line(line).chars().count() + 1
}

/// Takes the first items that fit, and gives what is left of the budget.
fn take_fitting<T>(items: &mut Vec<T>, max: usize, mut budget: usize, size: impl Fn(&T) -> usize) -> (Vec<T>, usize) {
    let fits = |item: &&T| budget.checked_sub(size(item)).map(|left| budget = left).is_some();
    let fitting = items.iter().take(max).take_while(fits).count();
    (items.drain(..fitting).collect(), budget)
}

/// Takes one reply's worth from the start of both.
fn take_part(controls: &mut Vec<ControlLine>, text: &mut Vec<String>) -> (Vec<ControlLine>, Vec<String>) {
    let for_text = text.iter().take(BUDGET).map(|line| line.len() + 1).sum::<usize>().min(BUDGET * 2 / 5);
    let for_controls = BUDGET - for_text;
    let (taken, left) = take_fitting(controls, MAX_CONTROLS, for_controls, |control| control.size().min(for_controls));
    let size = |line: &String| if line.len() > 4 * BUDGET { usize::MAX } else { text_size(line) };
    let (mut lines, left) = take_fitting(text, usize::MAX, for_text + left, size);
    if let Some(long) = text.first_mut().filter(|_| left > MIN_BROKEN) {
        // Escapes make a line longer than its text.
        let boundary = |max: usize| (0..=max.min(long.len())).rfind(|&at| long.is_char_boundary(at)).unwrap_or(0);
        let mut end = boundary(left);
        while text_size(&long[..end]) > left {
            end = boundary(end * 9 / 10);
        }
        lines.push(long.drain(..end).collect());
    }
    (taken, lines.iter().map(|line| text_line(line)).collect())
}

fn header(listing: &Listing, tabs: &[OpenTab], redact: &dyn Fn(&str) -> String) -> Vec<String> {
    let short = |url: &str| plain(&cut(&redact(url), MAX_URL_LENGTH));
    let mut header = vec![format!("url: {}", short(&listing.url)), format!("title: {}", short(&listing.title))];
    if tabs.len() > 1 {
        let name = |tab: &OpenTab| {
            let page = if tab.in_use { "(this one)".into() } else { quoted(&cut(&redact(&tab.url), 50)) };
            format!("{} {page}", tab.number)
        };
        header.push(cut(&format!("tabs: {}", tabs.iter().map(name).collect::<Vec<_>>().join(", ")), 400));
    }
    header
}

fn remarks_on_below(listing: &Listing) -> impl Iterator<Item = String> {
    let in_pane = |pane: &Control| {
        let below = pane.below.as_ref()?;
        let fields = if below.fields > 0 { format!(", with {}", count(below.fields, "field")) } else { String::new() };
        Some(format!("(more below in [{}]: {}px{fields})", pane.number, below.pixels))
    };
    let in_window = (listing.below > 8).then(|| format!("(more below: {}px)", listing.below));
    listing.controls.iter().filter_map(in_pane).take(2).chain(in_window)
}

impl View {
    /// `typed` has the texts that the agent has just typed.
    pub fn new(
        listing: &Listing,
        tabs: &[OpenTab],
        extent: Extent,
        typed: &[String],
        redact: &dyn Fn(&str) -> String,
    ) -> Self {
        let find = extent.request().find;
        let mut controls: Vec<_> =
            listing.controls.iter().map(|control| ControlLine::new(control, find, typed, redact)).collect();
        let mut text = redacted(&listing.text, &listing.controls, redact);
        let mut covered = Vec::new();
        // A dialog comes last, and must not lose its place to what it covers.
        if extent.is_of_viewport() && controls.iter().filter(|control| control.covered).count() > MAX_COVERED_LISTED {
            covered = controls.extract_if(.., |control| control.covered).collect();
        }
        let part = if let Extent::Page(part) = extent { part } else { 1 };
        (1..part).for_each(|_| drop(take_part(&mut controls, &mut text)));
        let (mut shown, shown_text) = take_part(&mut controls, &mut text);
        let is_empty = shown.is_empty() && shown_text.is_empty();

        let mut covers: Vec<_> = listing.controls.iter().filter_map(|control| control.cover.as_deref()).collect();
        covers.dedup();
        let covered_by = |cover: &&str| format!("(covered by {})", plain(&cut(&redact(cover), MAX_COVER_LENGTH)));
        let mut remarks: Vec<_> = covers.iter().take(2).map(covered_by).collect();
        if listing.cut || !controls.is_empty() || !text.is_empty() {
            remarks.push(match extent {
                Extent::Page(_) => format!("(there is more: observe with part={})", part + 1),
                _ => "(some controls or text are left out; observe with find, or with full to read it in parts)".into(),
            });
        }
        match extent {
            Extent::Mentions(_) if listing.more_matches > 0 => {
                remarks.push(format!("({} more matches; find something longer)", listing.more_matches))
            }
            Extent::Mentions(_) if is_empty => remarks.push("(nothing on the page matches)".into()),
            Extent::Mentions(_)
                if shown_text.is_empty() && listing.controls.iter().all(|control| control.usage == Usage::Scroll) =>
            {
                remarks.push("(nothing that is drawn matches; scroll the pane and find again)".into())
            }
            Extent::Page(2..) if is_empty => remarks.push("(the page ends before this part)".into()),
            Extent::Mentions(_) | Extent::Page(_) => {}
            _ => remarks.extend(remarks_on_below(listing)),
        }
        shown.append(&mut covered);
        let covered_text = redacted(&listing.covered_text, &[], redact).iter().map(|line| text_line(line)).collect();
        Self { header: header(listing, tabs, redact), controls: shown, remarks, text: shown_text, covered_text }
    }

    /// Whether the covered controls are too many to name.
    pub fn is_under_dialog(&self) -> bool {
        self.controls.iter().filter(|control| control.covered).count() > MAX_COVERED_LISTED
    }

    /// The list as a page. `controls` and `text` are those of its own that are spelt out, and `repeated` tells of the rest.
    pub fn page(&self, controls: &[&ControlLine], repeated: Option<String>, text: &[String]) -> String {
        let mut lines = self.header.clone();
        lines.extend(repeated);
        for run in controls.chunk_by(|one, next| one.frame == next.frame) {
            lines.extend(run[0].frame.iter().map(|url| format!("-- frame {url} --")));
            lines.extend(list_lines::lines(run, ""));
        }
        lines.extend_from_slice(&self.remarks);
        if self.controls.is_empty() && self.text.is_empty() && self.remarks.is_empty() {
            lines.push("(no controls or text)".into());
        }
        if !text.is_empty() {
            lines.push("\ntext:".into());
            lines.extend_from_slice(text);
        }
        lines.join("\n")
    }

    pub fn whole(&self) -> String {
        self.page(&self.controls.iter().collect::<Vec<_>>(), None, &self.text)
    }
}
