//! Reads the DOM snapshots of a Playwright trace: the fields, the text, and whether anything may have moved.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    rc::Rc,
};

use clickcast_model::{
    geometry::Rect,
    secret::{Field, is_secret_field},
};

use crate::trace::dom::{Node, Trees};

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
const INLINE: [&str; 7] = ["SPAN", "B", "I", "EM", "STRONG", "CODE", "MARK"];
#[rustfmt::skip]
const GEOMETRY: [&str; 8] = [
    "style", "hidden", "open", "src", "__playwright_scroll_top_", "__playwright_scroll_left_",
    "__playwright_popover_open_", "__playwright_bounding_rect__",
];
const CODE_BOXES: std::ops::RangeInclusive<usize> = 4..=12;

impl Node {
    pub fn draws_dots(&self) -> bool {
        self.attribute("type").eq_ignore_ascii_case("password") || self.attribute("style").contains("text-security")
    }

    pub fn is_secret(&self, labels: impl IntoIterator<Item = String>) -> bool {
        let names = NAMING.iter().map(|name| self.attribute(name).to_owned()).chain(labels).collect();
        let (kind, autocomplete) = (self.attribute("type").into(), self.attribute("autocomplete").into());
        self.draws_dots() || is_secret_field(&Field { kind, autocomplete, names })
    }
}

/// The snapshots of one frame so far.
#[derive(Default)]
pub struct History {
    trees: Trees,
    text: Rc<str>,
}

impl History {
    /// None if the snapshot is damaged, or refers to one that is.
    pub fn read(&mut self, html: &str) -> Option<Document> {
        let root = self.trees.read(html)?;
        let mut walk = Walk::default();
        walk.visit(&root, true, None);
        if *self.text != walk.text {
            self.text = walk.text.as_str().into();
        }
        Some(walk.finish(self.text.clone()))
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
