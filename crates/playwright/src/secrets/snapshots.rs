//! Reads the DOM snapshots of a Playwright trace: the fields, the text, and whether anything may have moved.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    rc::Rc,
};

use clickcast_model::{
    geometry::Rect,
    patterns,
    secret::{Field, is_secret_field},
};
use serde_json::Value;

pub struct FieldState {
    /// The same in each snapshot of the document.
    pub key: String,
    pub value: String,
    pub is_secret: bool,
    /// False for a password's dots, and for a field that its markup hides.
    pub is_legible: bool,
    /// The call acts on it.
    pub is_target: bool,
}

pub struct Document {
    pub fields: Vec<FieldState>,
    /// What the boxes of a code hold together.
    pub code: String,
    pub text: Rc<str>,
    /// The box of each child frame, by its id.
    pub frames: HashMap<String, Rect>,
    /// A hash of all that can move a field.
    pub layout: u64,
    /// The same without the classes around fields, which frameworks change at each focus and key.
    pub structure: u64,
}

const NAMING: [&str; 8] =
    ["id", "name", "placeholder", "aria-label", "title", "data-testid", "data-test", "formcontrolname"];
const NOT_TEXT: [&str; 8] = ["button", "submit", "reset", "image", "checkbox", "radio", "file", "hidden"];
const NOT_DRAWN: [&str; 4] = ["HEAD", "STYLE", "TEMPLATE", "NOSCRIPT"];
const INLINE: [&str; 7] = ["SPAN", "B", "I", "EM", "STRONG", "CODE", "MARK"];
#[rustfmt::skip]
const GEOMETRY: [&str; 8] = [
    "style", "hidden", "open", "src", "__playwright_scroll_top_", "__playwright_scroll_left_",
    "__playwright_popover_open_", "__playwright_bounding_rect__",
];
const CODE_BOXES: std::ops::RangeInclusive<usize> = 4..=12;

patterns! { ATTRIBUTE = r#"([\w-]+)="([^"]*)""#; }

#[derive(Default)]
pub struct Node {
    /// Empty for text.
    tag: String,
    text: String,
    attributes: HashMap<String, String>,
    children: Vec<Rc<Node>>,
}

impl Node {
    /// An opening tag, as a call log gives it.
    pub fn from_tag(tag: &str) -> Self {
        let attributes = ATTRIBUTE.captures_iter(tag).map(|found| (found[1].into(), found[2].into())).collect();
        let name = tag.trim_start_matches('<').split([' ', '/', '>']).next().unwrap_or_default();
        Self { tag: name.to_uppercase(), attributes, ..Self::default() }
    }

    pub fn attribute(&self, name: &str) -> &str {
        self.attributes.get(name).map_or("", String::as_str)
    }

    pub fn is_input(&self) -> bool {
        self.tag == "TEXTAREA" || (self.tag == "INPUT" && !NOT_TEXT.contains(&self.attribute("type")))
    }

    fn is_editor(&self) -> bool {
        self.attributes.get("contenteditable").is_some_and(|value| value != "false")
    }

    pub fn draws_dots(&self) -> bool {
        self.attribute("type").eq_ignore_ascii_case("password") || self.attribute("style").contains("text-security")
    }

    pub fn is_secret(&self, labels: impl IntoIterator<Item = String>) -> bool {
        let names = NAMING.iter().map(|name| self.attribute(name).to_owned()).chain(labels).collect();
        let (kind, autocomplete) = (self.attribute("type").into(), self.attribute("autocomplete").into());
        self.draws_dots() || is_secret_field(&Field { kind, autocomplete, names })
    }

    fn is_hidden(&self) -> bool {
        NOT_DRAWN.contains(&self.tag.as_str())
            || self.attributes.contains_key("hidden")
            || self.attribute("style").replace(' ', "").contains("display:none")
    }

    fn text_content(&self) -> String {
        self.children.iter().fold(self.text.clone(), |text, child| text + &child.text_content())
    }
}

/// The snapshots of one frame so far. A later one refers to the unchanged nodes of earlier ones.
#[derive(Default)]
pub struct History {
    /// The new nodes of each snapshot, children before their parent.
    nodes: Vec<Vec<Rc<Node>>>,
    text: Rc<str>,
}

impl History {
    /// None if the snapshot is damaged, or refers to one that is.
    pub fn read(&mut self, html: &str) -> Option<Document> {
        let mut new = Vec::new();
        let root = serde_json::from_str::<Value>(html).ok().and_then(|html| self.node(&html, &mut new));
        self.nodes.push(new);
        let root = root?;
        let mut walk = Walk::default();
        walk.visit(&root, true, None);
        if *self.text != walk.text {
            self.text = walk.text.as_str().into();
        }
        Some(walk.finish(self.text.clone()))
    }

    fn node(&self, json: &Value, new: &mut Vec<Rc<Node>>) -> Option<Rc<Node>> {
        let node = match json {
            Value::String(text) => Node { text: text.clone(), ..Node::default() },
            _ => match json.as_array()?.as_slice() {
                [Value::Array(reference)] => {
                    let number = |position: usize| usize::try_from(reference.get(position)?.as_u64()?).ok();
                    return self.nodes.get(self.nodes.len().checked_sub(number(0)?)?)?.get(number(1)?).cloned();
                }
                [Value::String(tag), rest @ ..] => {
                    let attributes = rest.first().and_then(Value::as_object).into_iter().flatten();
                    let attributes =
                        attributes.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.into())));
                    let children = rest.iter().skip(1).map(|child| self.node(child, new)).collect::<Option<_>>()?;
                    Node { tag: tag.clone(), text: String::new(), attributes: attributes.collect(), children }
                }
                _ => return None,
            },
        };
        new.push(Rc::new(node));
        new.last().cloned()
    }
}

struct FoundField<'a> {
    node: &'a Node,
    is_drawn: bool,
    label: Option<&'a Node>,
}

#[derive(Default)]
struct Walk<'a> {
    fields: Vec<FoundField<'a>>,
    by_id: HashMap<&'a str, &'a Node>,
    labels: Vec<&'a Node>,
    text: String,
    frames: HashMap<String, Rect>,
    structure: DefaultHasher,
    field_classes: DefaultHasher,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, node: &'a Node, is_drawn: bool, label: Option<&'a Node>) {
        let is_drawn = is_drawn && !node.is_hidden();
        (&node.tag, &node.text).hash(&mut self.structure);
        if node.is_input() || node.is_editor() {
            return self.fields.push(FoundField { node, is_drawn, label });
        }
        if is_drawn {
            self.text += if node.tag.is_empty() || INLINE.contains(&node.tag.as_str()) { &node.text } else { "\n" };
        }
        if node.tag.is_empty() {
            return;
        }
        self.by_id.extend(node.attributes.get("id").map(|id| (id.as_str(), node)));
        self.frames.extend(child_frame(node));
        let own_label = (node.tag == "LABEL").then_some(node);
        self.labels.extend(own_label);
        GEOMETRY.map(|name| node.attributes.get(name)).hash(&mut self.structure);
        let fields_before = self.fields.len();
        node.children.iter().for_each(|child| self.visit(child, is_drawn, own_label.or(label)));
        let is_of_field = own_label.is_some() || self.fields.len() > fields_before;
        node.attribute("class").hash(if is_of_field { &mut self.field_classes } else { &mut self.structure });
    }

    fn labels_of(&self, field: &FoundField) -> Vec<String> {
        let id = field.node.attribute("id");
        let pointing = self.labels.iter().copied().filter(|label| !id.is_empty() && label.attribute("for") == id);
        let named = field.node.attribute("aria-labelledby").split(' ').filter_map(|id| self.by_id.get(id).copied());
        pointing.chain(named).map(Node::text_content).chain(field.label.map(Node::text_content)).collect()
    }

    fn finish(self, text: Rc<str>) -> Document {
        let with_length =
            |length| self.fields.iter().filter(|field| field.node.attribute("maxlength") == length).count();
        // The boxes of a code take one character each, and the four boxes of a card number take four.
        let box_length = if CODE_BOXES.contains(&with_length("1")) { "1" } else { "4" };
        let has_boxes = box_length == "1" || with_length("4") == 4;
        let (mut fields, mut code, mut counts) = (Vec::new(), String::new(), HashMap::<String, usize>::new());
        for field in &self.fields {
            let node = field.node;
            let value =
                if node.is_input() { node.attribute("__playwright_value_").into() } else { node.text_content() };
            let is_box = has_boxes && node.attribute("maxlength") == box_length;
            code += if is_box { &value } else { "" };
            let name = [node.attribute("id"), node.attribute("name")].join(" ");
            let count = counts.entry(name.clone()).or_default();
            *count += 1;
            fields.push(FieldState {
                key: format!("{name} {count}"),
                value,
                is_secret: is_box || node.is_secret(self.labels_of(field)),
                is_legible: field.is_drawn && !node.draws_dots(),
                is_target: node.attributes.contains_key("__playwright_target__"),
            });
        }
        let structure = self.structure.finish();
        Document { fields, code, text, frames: self.frames, layout: structure ^ self.field_classes.finish(), structure }
    }
}

fn child_frame(node: &Node) -> Option<(String, Rect)> {
    let id = node.attribute("src").strip_prefix("/snapshot/")?;
    let sides: HashMap<String, f64> = serde_json::from_str(node.attribute("__playwright_bounding_rect__")).ok()?;
    let (x, y) = (*sides.get("left")?, *sides.get("top")?);
    Some((id.into(), Rect { x, y, width: sides.get("right")? - x, height: sides.get("bottom")? - y }))
}
