//! The tree of nodes in a trace's DOM snapshots.

use std::{collections::HashMap, rc::Rc};

use clickcast_model::patterns;
use serde_json::Value;

const NOT_TEXT: [&str; 8] = ["button", "submit", "reset", "image", "checkbox", "radio", "file", "hidden"];
const NOT_DRAWN: [&str; 4] = ["HEAD", "STYLE", "TEMPLATE", "NOSCRIPT"];

patterns! { ATTRIBUTE = r#"([\w-]+)="([^"]*)""#; }

#[derive(Default)]
pub struct Node {
    /// Empty for text.
    pub tag: String,
    pub text: String,
    pub attributes: HashMap<String, String>,
    pub children: Vec<Rc<Node>>,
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

    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.contains_key(attribute)
    }

    pub fn is_input(&self) -> bool {
        self.tag == "TEXTAREA" || (self.tag == "INPUT" && !NOT_TEXT.contains(&self.attribute("type")))
    }

    pub fn is_editor(&self) -> bool {
        self.attributes.get("contenteditable").is_some_and(|value| value != "false")
    }

    /// By its own markup. A snapshot has no computed styles.
    pub fn is_hidden(&self) -> bool {
        NOT_DRAWN.contains(&self.tag.as_str())
            || self.has("hidden")
            || self.attribute("style").replace(' ', "").contains("display:none")
    }

    pub fn text_content(&self) -> String {
        self.children.iter().fold(self.text.clone(), |text, child| text + &child.text_content())
    }
}

/// The snapshots of one frame so far. A later one refers to the unchanged nodes of earlier ones.
#[derive(Default)]
pub struct Trees {
    /// The new nodes of each snapshot, children before their parent.
    nodes: Vec<Vec<Rc<Node>>>,
}

impl Trees {
    /// The root of the next snapshot. None if it is damaged, or refers to one that is.
    pub fn read(&mut self, html: &str) -> Option<Rc<Node>> {
        let mut new = Vec::new();
        let root = serde_json::from_str::<Value>(html).ok().and_then(|html| self.node(&html, &mut new));
        self.nodes.push(new);
        root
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
