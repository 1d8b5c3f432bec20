//! The style rules of an element, and which of their declarations win.

use std::collections::HashSet;

/// The starts of the names of the inherited properties that are worth showing.
const INHERITED: [&str; 10] = [
    "color",
    "font",
    "line-height",
    "letter-spacing",
    "text-align",
    "text-transform",
    "white-space",
    "visibility",
    "cursor",
    "pointer-events",
];

#[derive(Debug, Clone, PartialEq)]
pub struct StyleRule {
    /// With the conditions around it, such as `@media`.
    pub selector: String,
    /// Its file and line. Empty for a `style` attribute.
    pub place: String,
    /// 0 if it is the element's own, 1 if it is its parent's, and so on.
    pub depth: usize,
    pub declarations: Vec<Declaration>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Declaration {
    pub name: String,
    pub value: String,
    pub important: bool,
    /// The properties that it sets.
    pub longhands: Vec<String>,
    pub is_overridden: bool,
}

fn is_inherited(name: &str) -> bool {
    INHERITED.iter().any(|start| name.starts_with(start)) && name != "color-scheme"
}

/// Takes each element's rules weakest first, and gives them strongest first. Of an ancestor's, only what wins stays.
pub fn cascade(mut rules: Vec<StyleRule>) -> Vec<StyleRule> {
    rules.reverse();
    rules.sort_by_key(|rule| rule.depth);
    let mut set = HashSet::new();
    for level in rules.chunk_by_mut(|a, b| a.depth == b.depth) {
        let mut passed_on = Vec::new();
        for important in [true, false] {
            let declarations = level.iter_mut().flat_map(|rule| rule.declarations.iter_mut().rev());
            for own in declarations.filter(|own| own.important == important) {
                let won: Vec<_> = own.longhands.iter().filter(|name| set.insert((*name).clone())).cloned().collect();
                own.is_overridden = won.is_empty();
                passed_on.extend(won.into_iter().filter(|_| own.value == "inherit"));
            }
        }
        set.retain(|name| !passed_on.contains(name));
    }
    for rule in rules.iter_mut().filter(|rule| rule.depth > 0) {
        rule.declarations.retain(|own| is_inherited(&own.name) && !own.is_overridden && own.value != "inherit");
    }
    rules.retain(|rule| !rule.declarations.is_empty());
    rules
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rule(depth: usize, text: &str) -> StyleRule {
        let declaration = |text: &str| {
            let (name, value) = text.split_once(':').unwrap();
            let (important, longhands) = (value.ends_with('!'), vec![name.into()]);
            Declaration { name: name.into(), value: value.into(), important, longhands, is_overridden: false }
        };
        let declarations = text.split(' ').map(declaration).collect();
        StyleRule { selector: String::new(), place: String::new(), depth, declarations }
    }

    #[test]
    fn importance_beats_order_and_inherit_passes_a_property_on() {
        let rules = vec![rule(0, "top:1! color:a"), rule(0, "top:2 color:inherit"), rule(1, "color:b left:3")];
        let winners = cascade(rules).into_iter().flat_map(|rule| rule.declarations).filter(|own| !own.is_overridden);
        assert_eq!(winners.map(|own| own.value).collect::<Vec<_>>(), ["inherit", "1!", "b"]);
    }
}
