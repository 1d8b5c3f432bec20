//! YAML as a tree whose scalars are still text and whose nodes know their line.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use granit_parser::{Event, Parser, ScalarStyle, ScanError, Span, Tag};

use super::Source;
use crate::{Error, Result, spelling};

const MAX_DEPTH: usize = 64;
/// The most that a document may weigh with its aliases written out, roughly in bytes.
const MAX_WEIGHT: usize = 32 << 20;
const NODE_WEIGHT: usize = 32;

#[derive(Debug, Clone)]
pub struct Node {
    pub line: usize,
    pub kind: Kind,
    depth: usize,
}

#[derive(Debug, Clone)]
pub enum Kind {
    Null,
    Scalar(Scalar),
    List(Rc<[Node]>),
    Map(Rc<[Entry]>),
}

#[derive(Debug, Clone)]
pub struct Scalar {
    pub text: Rc<str>,
    /// Written without quotes.
    pub plain: bool,
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub key: Rc<str>,
    pub line: usize,
    pub value: Node,
    /// What follows the value on its line, if that is a comment that looks like part of it: `#save`.
    pub swallowed: Option<Rc<str>>,
}

impl Node {
    pub fn null(line: usize) -> Self {
        Self { line, kind: Kind::Null, depth: 0 }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null)
    }
}

/// Parses one document, with aliases and merges resolved.
pub fn parse(source: &Source) -> Result<Node> {
    let events = Box::new(Parser::new_from_str(source.text));
    let mut builder = Builder { source, events, anchors: HashMap::new(), weight: 0 };
    let mut document = Node::null(1);
    loop {
        match builder.next()? {
            (Event::StreamEnd { .. }, _) => return Ok(document),
            (event, span) if event.is_node() => {
                let node = builder.node(event, span, 0)?;
                if document.is_null() {
                    document = node;
                } else if !node.is_null() {
                    let error = Error::invalid("a second YAML document starts here");
                    return Err(
                        source.at(node.line, error.hint("Remove the `---`, or give each scenario its own file."))
                    );
                }
            }
            _ => {}
        }
    }
}

struct Builder<'a> {
    source: &'a Source<'a>,
    events: Box<dyn Iterator<Item = Result<(Event<'a>, Span), ScanError>> + 'a>,
    /// Each anchored node, with its weight.
    anchors: HashMap<usize, (Node, usize)>,
    weight: usize,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Span)> {
        let event = self.events.next().ok_or_else(|| Error::internal("the YAML parser stopped early"))?;
        event.map_err(|cause| syntax_error(self.source, &cause))
    }

    fn node(&mut self, event: Event<'a>, span: Span, nesting: usize) -> Result<Node> {
        let (line, anchor, weight_before) = (span.start.line(), event.anchor_id(), self.weight);
        let source = self.source;
        let too_deep = || source.at(line, Error::invalid(format!("this is nested more than {MAX_DEPTH} deep")));
        if nesting > MAX_DEPTH {
            return Err(too_deep());
        }
        if event.tag().is_some_and(Tag::is_custom) {
            let error = Error::invalid("YAML tags are not supported").hint("Put text that starts with ! in quotes.");
            return Err(source.at(line, error));
        }
        self.weight += NODE_WEIGHT;
        let (kind, depth) = match event {
            Event::Scalar { value, style, tag, .. } => {
                self.weight += value.len();
                let plain = matches!(style, ScalarStyle::Plain { .. })
                    && !tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                let null = plain && matches!(&*value, "" | "~" | "null" | "Null" | "NULL");
                (if null { Kind::Null } else { Kind::Scalar(Scalar { text: value.into(), plain }) }, 0)
            }
            Event::Alias { anchor_id, .. } => {
                let circular = || source.at(line, Error::invalid("this alias is inside its own anchor"));
                let (node, weight) = self.anchors.get(&anchor_id).ok_or_else(circular)?;
                self.weight += weight;
                (node.kind.clone(), node.depth)
            }
            Event::SequenceStart { .. } => {
                let items = self.items(nesting)?;
                let depth = items.iter().map(|item| item.depth).max().unwrap_or(0);
                (Kind::List(items.into()), depth + 1)
            }
            _ => {
                let entries = self.entries(nesting)?;
                let depth = entries.iter().map(|entry| entry.value.depth).max().unwrap_or(0);
                (Kind::Map(entries.into()), depth + 1)
            }
        };
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        if self.weight > MAX_WEIGHT {
            let error =
                Error::invalid(format!("with its aliases written out, the file is over {} MB", MAX_WEIGHT >> 20));
            return Err(source.at(line, error.hint("Use `repeat`, or fewer aliases inside anchors.")));
        }
        let node = Node { line, kind, depth };
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, (node.clone(), self.weight - weight_before));
        }
        Ok(node)
    }

    fn items(&mut self, nesting: usize) -> Result<Vec<Node>> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, _) => return Ok(items),
                (event, span) => items.push(self.node(event, span, nesting + 1)?),
            }
        }
    }

    fn entries(&mut self, nesting: usize) -> Result<Vec<Entry>> {
        let (mut entries, mut merged, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        loop {
            let (event, key_span) = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                entries.extend(merged.into_iter().filter(|entry: &Entry| seen.insert(entry.key.clone())));
                return Ok(entries);
            }
            let line = key_span.start.line();
            let Kind::Scalar(key) = self.node(event, key_span, nesting + 1)?.kind else {
                return Err(self.source.at(line, Error::invalid("a key here is not text").hint(QUOTE_PLACEHOLDER)));
            };
            // Indented with such spaces, a key lands in another map, where it may mean nothing.
            if let Some(fix) = is_oddly_indented(&key).then(|| spelling::invisible(self.source.text, line)).flatten() {
                return Err(self.source.at(line, Error::invalid("this line is not indented with spaces").hint(fix)));
            }
            let (event, span) = self.next()?;
            let value = self.node(event, span, nesting + 1)?;
            if key.plain && &*key.text == "<<" {
                merged.extend(self.merged(&value)?);
            } else if seen.insert(key.text.clone()) {
                let swallowed = match &value.kind {
                    Kind::Null => self.comment_after(key_span),
                    Kind::Scalar(Scalar { plain: true, .. }) => self.comment_after(span),
                    _ => None,
                };
                entries.push(Entry { key: key.text, line, value, swallowed });
            } else {
                return Err(self.source.at(line, given_twice(&key.text)));
            }
        }
    }

    /// The entries that `<<` brings in. Of two with one key, the first counts.
    fn merged(&self, value: &Node) -> Result<Vec<Entry>> {
        let maps = if let Kind::List(maps) = &value.kind { maps } else { std::slice::from_ref(value) };
        let mut entries = Vec::new();
        for map in maps {
            let Kind::Map(more) = &map.kind else {
                return Err(self.source.at(map.line, Error::invalid("`<<` takes a map, or a list of maps")));
            };
            entries.extend_from_slice(more);
        }
        Ok(entries)
    }

    fn comment_after(&self, span: Span) -> Option<Rc<str>> {
        let rest = self.source.text.get(span.end.byte_offset()?..)?.trim_start_matches([':', ' ', '\t']);
        let word_follows = rest.strip_prefix('#')?.starts_with(|next: char| !next.is_whitespace() && next != '#');
        word_follows.then(|| rest.split(['\r', '\n']).next().unwrap_or_default().trim_end().into())
    }
}

fn is_oddly_indented(key: &Scalar) -> bool {
    key.plain && key.text.starts_with(|first: char| first.is_whitespace() || matches!(first, '\u{200b}' | '\u{feff}'))
}

const QUOTE_PLACEHOLDER: &str = "Put a value that starts with {{ in quotes: \"{{ name }}\".";

crate::patterns! {
    UNQUOTED_LOCATOR = r"[:\[,-]\s*(?:await )?(?:page\.)?(?:getBy|get_by_|locator|frame_?[lL]ocator)\w*\(";
}

pub fn given_twice(key: &str) -> Error {
    Error::invalid(format!("`{key}` is given twice")).hint("Remove one. If it is a new step, start it with `- `.")
}

/// The parser's message, with the fix for the slip that most often causes it.
fn syntax_error(source: &Source, cause: &ScanError) -> Error {
    let line = cause.marker().line().max(1);
    // A comment inside braces swallows the closing one, so the parser notices only later.
    let swallows_brace = |text: &str| {
        let Some((before, after)) = text.split_once(" #") else { return false };
        before.contains(['{', '[']) && before.ends_with([':', ',', '{', '[']) && after.contains(['}', ']'])
    };
    let lines: Vec<&str> = source.text.lines().take(line).collect();
    if let Some(index) = lines.iter().rposition(|text| !text.trim_start().starts_with('#') && swallows_brace(text)) {
        let error = Error::invalid("in YAML, # starts a comment, which here hides the end of the line");
        return source.at(index + 1, error.hint("Put the selector in quotes: \"#save\"."));
    }
    let text = lines.last().copied().unwrap_or_default();
    // The parser may notice a line late.
    let slip = spelling::syntax_hint(source.text, line).or_else(|| spelling::invisible(source.text, line - 1));
    let hint = if text.contains(": {{") {
        QUOTE_PLACEHOLDER
    } else if UNQUOTED_LOCATOR.is_match(text) {
        "Put the whole locator in double quotes: \"getByRole('button', { name: 'Save' })\"."
    } else if text.trim_start_matches(' ').starts_with('\t') {
        "Indent with spaces, not tabs."
    } else if let Some(fix) = &slip {
        fix
    } else {
        "Check the indentation and quotes. Text needs quotes if it holds `: ` or starts with one of [ { * & @ % > |."
    };
    source.at(line, Error::invalid(format!("this is not valid YAML: {}", cause.info())).hint(hint))
}
