//! What a trace's DOM snapshots tell: which text came and went, and which elements were there at the end.
//!
//! A snapshot has no computed styles, so some of this text may be hidden.

use std::collections::{HashMap, HashSet};

use clickcast_model::patterns;

use super::{
    is_control, kind_of_role,
    messages::{Kind, Message, Source},
};
use crate::{
    text::strip_controls,
    trace::{
        Trace,
        dom::{Node, Trees},
    },
};

#[rustfmt::skip]
const INLINE: [&str; 15] =
    ["SPAN", "A", "B", "I", "U", "S", "EM", "STRONG", "CODE", "MARK", "SMALL", "SUP", "SUB", "TIME", "ABBR"];
const CONTROLS: [&str; 5] = ["A", "BUTTON", "SELECT", "SUMMARY", "NAV"];
/// The attributes by which a locator finds an element, beside those that begin with `data-`.
const IDENTIFYING: [&str; 4] = ["id", "name", "class", "placeholder"];
/// A live region with more lines than this is a part of the page, such as a list of results.
const MAX_LIVE_LINES: usize = 4;
/// A longer value of an attribute is data, and no name.
const MAX_VALUE_LENGTH: usize = 80;

patterns! {
    /// Only a hint. It keeps a line from being passed over among the many of a new page.
    MESSAGE_CLASS = r"(?i)(?:^|\s)(?:[\w-]*[_-])?(?:errors?|invalid|danger|alert|toast|snackbar|flash)[\w-]*(?:\s|$)";
    /// Only a hint. If such an element is shown after all, the ARIA snapshot has its text.
    HIDING_CLASS = r"(?:^|\s)(?:hidden|hide|d-none|invisible)(?:\s|$)";
    NAMING_DATA = r"^data-(?:test|qa|cy|e2e|automation|pw)";
}

/// An element, as known by one of its attributes.
pub struct Element {
    pub tag: String,
    pub attribute: String,
    pub value: String,
    /// Its text, if it has one line.
    pub text: String,
}

#[derive(Default)]
pub struct Markup {
    /// Every line of text that the page had.
    pub messages: Vec<Message>,
    /// Those of the last snapshot of a main frame, as `text` is.
    pub elements: Vec<Element>,
    pub text: String,
}

impl Markup {
    /// Reads the snapshots up to the time `until`.
    pub fn read(trace: &Trace, until: f64) -> Self {
        let clicks = trace.calls.iter().filter(|call| call.method == "click" && !call.failed);
        let clicks: HashSet<_> = clicks.map(|call| &call.id).collect();
        let mut frames = HashMap::<_, (Trees, HashMap<(Kind, String), usize>)>::new();
        let (mut messages, mut last_root, mut last_call_end) = (Vec::<Message>::new(), None, None);
        for snapshot in trace.snapshots.iter().filter(|snapshot| snapshot.time <= until) {
            let (trees, shown) = frames.entry(&snapshot.frame).or_default();
            // The secrets in a damaged trace are not known.
            let Some(root) = trees.read(&snapshot.html) else { return Self::default() };
            // What is new before a call has acted is the late result of an earlier call.
            if snapshot.phase.starts_with("after") {
                last_call_end = Some(snapshot.time);
            }
            let (time, source) = (last_call_end.or(Some(snapshot.time)), Source::Markup { is_main: snapshot.is_main });
            let mut before = std::mem::take(shown);
            for line in Walk::of(&root, false).lines {
                shown.entry(line).or_insert_with_key(|line| {
                    before.remove(line).unwrap_or_else(|| {
                        messages.push(Message::new(line.0, line.1.clone(), time, source));
                        messages.len() - 1
                    })
                });
            }
            before.into_values().for_each(|index| messages[index].is_gone = true);
            if snapshot.is_before_input() && clicks.contains(&snapshot.call) {
                let unfilled = unfilled_field(&root);
                messages.extend(unfilled.map(|name| Message::new(Kind::Unfilled, name, Some(snapshot.time), source)));
            }
            if snapshot.is_main {
                last_root = Some(root);
            }
        }
        let Some(root) = last_root else { return Self::default() };
        let Walk { lines, elements, .. } = Walk::of(&root, true);
        let text = lines.into_iter().map(|(_, line)| line + "\n").collect();
        Self { messages, elements: elements.unwrap_or_default(), text }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }
}

fn tidy(text: &str) -> String {
    strip_controls(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn is_skipped(node: &Node) -> bool {
    (node.is_hidden() && !node.has("__playwright_shadow_root_"))
        || matches!(node.tag.as_str(), "SCRIPT" | "svg" | "SVG")
        || (node.tag == "DIALOG" && !node.has("open") && !node.has("__playwright_dialog_open_"))
        || (node.has("popover") && !node.has("__playwright_popover_open_"))
        || HIDING_CLASS.is_match(node.attribute("class"))
}

fn message_kind(node: &Node) -> Option<Kind> {
    kind_of_role(node.attribute("role")).or(match (node.tag.as_str(), node.attribute("aria-live")) {
        ("DIALOG", _) => Some(Kind::Modal),
        (_, "assertive") => Some(Kind::Alert),
        ("OUTPUT", _) | (_, "polite") => Some(Kind::Status),
        _ => None,
    })
}

/// Cuts a document's text into lines, one for each block.
struct Walk {
    lines: Vec<(Kind, String)>,
    elements: Option<Vec<Element>>,
    line: String,
    /// That of the weightiest text in `line`.
    kind: Kind,
}

impl Walk {
    fn of(root: &Node, lists_elements: bool) -> Self {
        let elements = lists_elements.then(Vec::new);
        let mut walk = Self { lines: Vec::new(), elements, line: String::new(), kind: Kind::Control };
        walk.visit(root, Kind::Text);
        walk
    }

    fn end_line(&mut self) {
        let (line, kind) = (tidy(&std::mem::take(&mut self.line)), std::mem::replace(&mut self.kind, Kind::Control));
        if line.contains(char::is_alphanumeric) {
            self.lines.push((kind, line));
        }
    }

    fn visit(&mut self, node: &Node, around: Kind) {
        if node.tag.is_empty() {
            self.line += &node.text;
            if node.text.contains(char::is_alphanumeric) {
                self.kind = self.kind.min(around);
            }
            return;
        }
        if is_skipped(node) {
            return;
        }
        let (tag, role, live) = (node.tag.as_str(), node.attribute("role"), message_kind(node));
        let kind = match tag {
            _ if around == Kind::Control || CONTROLS.contains(&tag) || is_control(role) => Kind::Control,
            _ if MESSAGE_CLASS.is_match(node.attribute("class")) => Kind::Styled,
            "H1" | "H2" | "H3" => around.min(Kind::Heading),
            _ => around,
        };
        let is_block = live.is_some() || !INLINE.contains(&tag);
        if is_block {
            self.end_line();
        }
        let (first, offset) = (self.lines.len(), self.line.len());
        // What a field holds is the user's, and may be secret.
        if !node.is_input() && !node.is_editor() {
            node.children.iter().for_each(|child| self.visit(child, kind));
        }
        if is_block {
            self.end_line();
        }
        if let Some(live) = live {
            self.join_message(first, live);
        }
        if let Some(elements) = &mut self.elements {
            let text = match &self.lines[first..] {
                [] => self.line.get(offset..).map(tidy).unwrap_or_default(),
                [(_, line)] => line.clone(),
                _ => String::new(),
            };
            let is_identifying = |name: &str| IDENTIFYING.contains(&name) || NAMING_DATA.is_match(name);
            let mut attributes: Vec<_> = node.attributes.iter().filter(|(name, _)| is_identifying(name)).collect();
            attributes.sort();
            elements.extend(attributes.into_iter().filter(|(_, value)| value.len() <= MAX_VALUE_LENGTH).map(
                |(name, value)| Element {
                    tag: tag.to_lowercase(),
                    attribute: name.clone(),
                    value: tidy(value),
                    text: text.clone(),
                },
            ));
        }
    }

    /// Makes one message of the lines from `first` on, unless they hold messages of their own.
    fn join_message(&mut self, first: usize, kind: Kind) {
        let is_plain = |(kind, _): &&(Kind, String)| matches!(kind, Kind::Styled | Kind::Heading | Kind::Text);
        let has_messages = self.lines[first..].iter().any(|(inner, _)| *inner <= kind.max(Kind::Status));
        let parts: Vec<_> = self.lines[first..].iter().filter(is_plain).map(|(_, line)| line.as_str()).collect();
        let is_region = kind == Kind::Status && parts.len() > MAX_LIVE_LINES;
        if !parts.is_empty() && !is_region && !has_messages {
            let text = parts.join(" ");
            let inside = self.lines.split_off(first);
            self.lines.extend(inside.into_iter().filter(|(inner, _)| *inner == Kind::Control));
            self.lines.push((kind, text));
        }
    }
}

fn descendants<'a>(node: &'a Node, all: &mut Vec<&'a Node>) {
    for child in node.children.iter().filter(|child| !child.tag.is_empty() && !is_skipped(child)) {
        all.push(child);
        descendants(child, all);
    }
}

/// If a click is about to submit a form, the name of its first required field that is empty. The browser then shows a
/// message, which is in no snapshot.
fn unfilled_field(root: &Node) -> Option<String> {
    let inside = |node| {
        let mut all = Vec::new();
        descendants(node, &mut all);
        all
    };
    let is_target = |node: &Node| node.has("__playwright_target__");
    let submits = |node: &&Node| {
        let kind = node.attribute("type");
        (kind == "submit" || (node.tag == "BUTTON" && kind.is_empty())) && !node.has("formnovalidate")
    };
    let all = inside(root);
    let mut forms = all.iter().filter(|node| node.tag == "FORM" && !node.has("novalidate")).map(|form| inside(form));
    let parts = forms.find(|parts| parts.iter().copied().filter(submits).any(is_target))?;
    let is_empty = |node: &Node| match node.attribute("type") {
        "checkbox" => node.attribute("__playwright_checked_") == "false",
        _ => node.is_input() && node.attribute("__playwright_value_").is_empty(),
    };
    let field = parts.into_iter().find(|node| node.has("required") && !node.has("disabled") && is_empty(node))?;
    let names_field = |label: &Node| match label.attributes.get("for") {
        Some(id) => id == field.attribute("id"),
        None => label.children.iter().any(|child| std::ptr::eq(&**child, field)),
    };
    let label = all.iter().find(|node| node.tag == "LABEL" && names_field(node)).map(|label| label.text_content());
    let attributes = ["aria-label", "placeholder", "name", "id"].map(|name| field.attribute(name).to_owned());
    label
        .into_iter()
        .chain(attributes)
        .chain([field.tag.to_lowercase()])
        .map(|name| tidy(&name))
        .find(|name| !name.is_empty())
}
