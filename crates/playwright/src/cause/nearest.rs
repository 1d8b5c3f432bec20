//! Finds the elements that are most like a locator that matched nothing.

use clickcast_model::{
    patterns,
    spelling::{same, similar},
    text::cut,
};

use super::{aria::AriaNode, markup::Element};

const MAX_LISTED: usize = 5;
/// The least likeness at which an element of another role is listed.
const MIN_LIKENESS: f64 = 0.25;
/// What having the locator's role adds to a likeness, which is at most 1.
const ROLE_BONUS: f64 = 0.3;
/// What a word counts that is only spelt like a wanted one.
const MISSPELT_WEIGHT: f64 = 0.6;
const MAX_NAME: usize = 80;
/// Their names only repeat those of the elements inside them.
const CONTAINERS: [&str; 4] = ["row", "rowgroup", "cell", "gridcell"];
const LABELLED: [&str; 8] = ["textbox", "searchbox", "combobox", "spinbutton", "checkbox", "radio", "switch", "slider"];

patterns! {
    AWAITED = r"(?m)^[\s\d×-]*waiting for ((?:getBy\w+|locator|frameLocator)\(.*)$";
    RESOLVED = r"resolved to (?:[^0]|0\d)";
    /// A string or a regular expression, and the method or the option whose argument it is.
    ARGUMENT = r#"(?:(\w+)\(|(\w+): )('(?:\\.|[^'\\])*'|/(?:\\.|[^/\\])+/)"#;
    /// The parts of a selector that are its syntax: engines, tags, attributes' names and pseudo-classes.
    SELECTOR_SYNTAX = r"[\w-]+\s*[*^$~]?=|:[\w-]+|^\s*[a-z]+[#.\[]";
    ESCAPE = r"\\[a-zA-Z]";
    WORD = r"\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+|\p{Lu}+|\p{N}+";
}

#[derive(Default)]
pub struct Locator {
    pub is_in_frame: bool,
    /// The method of its last part, such as `getByRole`.
    method: String,
    role: Option<String>,
    /// What the element was to be called.
    name: String,
}

fn words(text: &str) -> Vec<&str> {
    WORD.find_iter(text).map(|word| word.as_str()).take(MAX_NAME).collect()
}

/// From 0 to 1: the share of words that both have, allowing for spelling. Two names that are alike as wholes get more.
fn likeness(wanted: &str, name: &str) -> f64 {
    let (own, other) = (words(wanted), words(name));
    let weight = |word: &&str| match similar(word, other.iter().copied()).first() {
        Some(nearest) if same(word, nearest) => 1.0,
        Some(_) => MISSPELT_WEIGHT,
        None => 0.0,
    };
    let shared = own.iter().map(weight).sum::<f64>().min(other.len() as f64);
    let is_alike = !own.is_empty() && !similar(wanted, [name]).is_empty();
    // All the wanted words in a long line are a better match than some of them in a short one.
    let share = |of: &[&str]| shared / of.len().max(1) as f64;
    0.5 * share(&own) + 0.2 * share(&other) + if is_alike { 0.3 } else { 0.0 }
}

impl Locator {
    /// The locator that an error's call log waited for, if it never matched.
    pub fn missing_in(error: &str) -> Option<Self> {
        let awaited = AWAITED.captures(error).filter(|_| !RESOLVED.is_match(error))?;
        let is_in_frame = ["contentFrame()", "frameLocator("].iter().any(|call| awaited[1].contains(call));
        let mut locator = Self::default();
        for found in ARGUMENT.captures_iter(&awaited[1]) {
            let text = ESCAPE.replace_all(&found[3][1..found[3].len() - 1], " ").replace('\\', "");
            let Some(method) = found.get(1).map(|method| method.as_str().to_owned()) else {
                locator.name = text;
                continue;
            };
            let (role, name) = match method.as_str() {
                "getByRole" => (Some(text), String::new()),
                "locator" => (None, SELECTOR_SYNTAX.replace_all(&text, " ").trim().into()),
                _ => (None, text),
            };
            locator = Self { is_in_frame, method, role, name };
        }
        Some(locator)
    }

    fn has_role_of(&self, node: &AriaNode) -> bool {
        let is_for_field = matches!(self.method.as_str(), "getByLabel" | "getByPlaceholder");
        self.role.as_ref() == Some(&node.role) || (is_for_field && LABELLED.contains(&node.role.as_str()))
    }

    /// Each as `button "Save"`, or with the attribute that is alike: `<button id="save"> "Save"`.
    pub fn nearest(&self, nodes: &[AriaNode], elements: &[Element]) -> Vec<String> {
        let quoted = |text: &str| if text.is_empty() { String::new() } else { format!(" \"{}\"", cut(text, MAX_NAME)) };
        let is_listed = |node: &&AriaNode| {
            self.has_role_of(node) || !(node.words().is_empty() || CONTAINERS.contains(&node.role.as_str()))
        };
        let is_leaf_cell = |index: usize| {
            nodes[index].role.ends_with("cell")
                && nodes.get(index + 1).is_none_or(|next| next.depth <= nodes[index].depth)
        };
        let listed = nodes.iter().enumerate().filter(|(index, node)| is_listed(node) || is_leaf_cell(*index));
        let by_name = listed.map(|(_, node)| {
            let score = likeness(&self.name, node.words()) + if self.has_role_of(node) { ROLE_BONUS } else { 0.0 };
            let role = if node.role == "generic" { "text" } else { &node.role };
            (score, format!("{role}{}", quoted(node.words())))
        });
        let is_sought = |element: &&Element| match self.method.as_str() {
            "locator" => true,
            "getByTestId" => element.attribute.starts_with("data-"),
            "getByPlaceholder" => element.attribute == "placeholder",
            _ => false,
        };
        let by_attribute = elements.iter().filter(is_sought).map(|Element { tag, attribute, value, text }| {
            (likeness(&self.name, value), format!("<{tag} {attribute}=\"{value}\">{}", quoted(text)))
        });
        let mut scored: Vec<_> = by_attribute.chain(by_name).filter(|(score, _)| *score >= MIN_LIKENESS).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        // Beside a good match, an element that only has the role is noise.
        let least = scored.first().map_or(0.0, |(best, _)| best * 0.6);
        let mut lines = Vec::new();
        for (_, line) in scored.into_iter().filter(|(score, _)| *score >= least) {
            if lines.len() < MAX_LISTED && !lines.contains(&line) {
                lines.push(line);
            }
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_part_of_a_locator_is_sought_unless_it_matched() {
        let log = |locator: &str| format!("Call log:\n  - waiting for {locator}\n");
        for (locator, role, name) in [
            (r"getByRole('dialog').getByRole('button', { name: 'Don\'t save' }).first()", Some("button"), "Don't save"),
            (r"getByRole('row').filter({ hasText: /ann\slee/i }) to be visible", Some("row"), "ann lee"),
            ("locator('button#save-draft')", None, "save-draft"),
            ("locator('text=Sign in')", None, "Sign in"),
        ] {
            let found = Locator::missing_in(&log(locator)).unwrap();
            assert_eq!((found.role.as_deref(), found.name.as_str()), (role, name));
        }
        assert!(Locator::missing_in(&(log("locator('li')") + "  3 × locator resolved to 0 elements")).is_some());
        assert!(Locator::missing_in(&(log("locator('li')") + "  - locator resolved to <li>A</li>")).is_none());
    }
}
