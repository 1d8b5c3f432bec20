//! Reads the ARIA snapshot in Playwright's error context. It is YAML with one node on each line.

use clickcast_model::patterns;
use serde_json::Value;

const FIELDS: [&str; 4] = ["textbox", "searchbox", "spinbutton", "combobox"];

patterns! {
    PAGE_SNAPSHOT = r"(?ms)^# Page snapshot\n\n```yaml\n(.*?)^```$";
    ASSERTION_SNAPSHOT = r"(?ms)^```\n\n```yaml\n(.*?)^```$";
    /// The indent, a key in single quotes or a plain one, and the value.
    LINE = r#"^( *)- (?:'((?:[^']|'')*)'|((?:"(?:\\.|[^"\\])*"|[^:"])+))(?:: ?(.*))?$"#;
    /// A name between slashes is written without quotes.
    KEY = r#"^([a-z]+)(?: ("(?:\\.|[^"\\])*"|/.*/))?"#;
    HEX_ESCAPE = r"\\\\|\\x([0-9a-f]{2})";
}

pub struct AriaNode {
    pub depth: usize,
    /// `text` for text beside other nodes.
    pub role: String,
    pub name: String,
    /// Its content, if that is only text and is not its name. A field's value is left out.
    pub text: String,
}

impl AriaNode {
    pub fn words(&self) -> &str {
        if self.name.is_empty() { &self.text } else { &self.name }
    }
}

#[derive(Default)]
pub struct AriaSnapshot {
    pub nodes: Vec<AriaNode>,
    /// What the fields hold, passwords included.
    pub values: Vec<String>,
    /// It is of a page, and not of one element.
    pub is_whole: bool,
}

fn unquoted(text: &str) -> String {
    // JSON lacks YAML's `\x1b`, and a control character is not shown in any case.
    let json = HEX_ESCAPE.replace_all(text, |found: &regex::Captures| if found.get(1).is_some() { "" } else { r"\\" });
    serde_json::from_str(&json).unwrap_or_else(|_| text.into())
}

impl AriaSnapshot {
    /// `context` is `error-context.md`, or the JSON that 1.52 attaches in its place.
    pub fn of_context(context: &str) -> Self {
        let json: Value = serde_json::from_str(context).unwrap_or_default();
        let block = |pattern: &regex::Regex| Some(pattern.captures(context)?.get(1)?.as_str());
        let page = json["pageSnapshot"].as_str().or_else(|| block(&PAGE_SNAPSHOT));
        let mut snapshot = Self { is_whole: page.is_some(), ..Self::default() };
        let mut field_depth = None;
        for line in page.or_else(|| block(&ASSERTION_SNAPSHOT)).unwrap_or_default().lines() {
            let Some(mut node) = read_line(line) else { continue };
            field_depth = field_depth.filter(|depth| node.depth > *depth);
            if FIELDS.contains(&node.role.as_str()) {
                field_depth.get_or_insert(node.depth);
            }
            if field_depth.is_some() && !node.text.is_empty() {
                snapshot.values.push(std::mem::take(&mut node.text));
            }
            snapshot.nodes.push(node);
        }
        snapshot
    }

    /// The node at `index`, and all inside it.
    pub fn subtree(&self, index: usize) -> impl Iterator<Item = &AriaNode> {
        let root = &self.nodes[index];
        [root].into_iter().chain(self.nodes[index + 1..].iter().take_while(|node| node.depth > root.depth))
    }
}

/// None for a property, such as `/url`.
fn read_line(line: &str) -> Option<AriaNode> {
    let parts = LINE.captures(line)?;
    let key = parts.get(2).map_or_else(|| parts[3].to_owned(), |quoted| quoted.as_str().replace("''", "'"));
    let key = KEY.captures(&key)?;
    let [name, text] = [key.get(2), parts.get(4)].map(|part| part.map_or(String::new(), |own| unquoted(own.as_str())));
    Some(AriaNode { depth: parts[1].len(), role: key[1].into(), name, text })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_keys_and_values_are_read_and_a_fields_value_is_set_apart() {
        let yaml = r#"- 'button "It''s: \"on\"" [ref=e2]': "a: b"
- textbox "PIN" [active]:
  - /placeholder: Four digits
  - text: "0042"
- alert: At 10:30"#;
        let snapshot = AriaSnapshot::of_context(&format!("# Page snapshot\n\n```yaml\n{yaml}\n```\n"));
        let nodes: Vec<_> = snapshot.nodes.iter().map(|node| [&*node.role, &*node.name, &*node.text]).collect();
        let button = ["button", "It's: \"on\"", "a: b"];
        assert_eq!(nodes, [button, ["textbox", "PIN", ""], ["text", "", ""], ["alert", "", "At 10:30"]]);
        assert_eq!(snapshot.values, ["0042"]);
    }
}
