//! Finds the text and secrets that a user's script puts into a page, from its string literals.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{is_secret_name, named};
use crate::fixed_regex::fixed;

static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    // Comments come first, so that an apostrophe in one opens no string.
    fixed(r#"(?s)//[^\n]*|/\*.*?\*/|(?<literal>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`)"#)
});
static FILLS_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    fixed(r#"\.(?:value|defaultValue)\s*\+?=[^=]|["'`]value["'`]|\bvalue\s*:|\.val\([^)]|insertText|setRangeText"#)
});
/// Matches the code just before a literal that is a selector, an event type or a property name.
static BEFORE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    fixed(r"(?:querySelector\w*|getElements?By\w+|closest|matches|Event|execCommand|Attribute|jQuery|\$)\(\s*$")
});
static BEFORE_COOKIE: LazyLock<Regex> = LazyLock::new(|| fixed(r"\.cookie\s*=\s*$"));
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| fixed(r#"\\([\\"'`$/])"#));

#[derive(Debug, Clone, PartialEq)]
pub struct Literal {
    /// The literal's range in the script, without its quotes.
    pub range: Range<usize>,
    pub text: String,
    /// The range of the code between the previous literal and this one.
    lead: Range<usize>,
}

fn literals(script: &str) -> Vec<Literal> {
    let (mut literals, mut end) = (Vec::new(), 0);
    for found in LITERAL.captures_iter(script).filter_map(|found| found.name("literal")) {
        let range = found.start() + 1..found.end() - 1;
        let text = ESCAPE.replace_all(&script[range.clone()], "$1").into_owned();
        literals.push(Literal { range, text, lead: end..found.start() });
        end = found.end();
    }
    literals
}

/// Whether a script writes into a text field, which makes its literals and arguments typed text.
pub fn fills_field(script: &str) -> bool {
    FILLS_FIELD.is_match(script)
}

/// The literals that a script may put into a field: all but its selectors and the names of events and properties.
pub fn typed_literals(script: &str) -> Vec<Literal> {
    let is_text = |literal: &Literal| {
        !matches!(literal.text.trim(), "" | "value") && !BEFORE_NAME.is_match(&script[literal.lead.clone()])
    };
    if fills_field(script) { literals(script).into_iter().filter(is_text).collect() } else { Vec::new() }
}

/// Literals that the script itself calls secret: `password: '…'`, `setItem('token', '…')`, or a cookie's value.
pub fn named_secrets(script: &str) -> Vec<String> {
    let quoted = named::values(script).into_iter().map(|value| &script[value]);
    let quoted = quoted.filter(|value| value.starts_with(['"', '\'', '\\']));
    let mut secrets: Vec<_> = quoted.map(|value| value.trim_matches(['"', '\'', '\\']).to_owned()).collect();
    let literals = literals(script);
    for (position, literal) in literals.iter().enumerate() {
        let lead = &script[literal.lead.clone()];
        let key = position.checked_sub(1).map(|before| &literals[before]);
        let is_stored = |key: &Literal| script[key.lead.clone()].trim_end().ends_with("setItem(");
        if key.is_some_and(|key| lead.trim() == "," && is_stored(key) && is_secret_name(&key.text)) {
            secrets.push(literal.text.clone());
        }
        let cookie = literal.text.split(';').next().and_then(|pair| pair.split_once('='));
        if let Some((name, value)) = cookie.filter(|_| BEFORE_COOKIE.is_match(lead))
            && super::is_secret_parameter(name, value)
        {
            secrets.push(value.to_owned());
        }
    }
    secrets
}

#[cfg(test)]
mod tests {
    use super::*;

    fn typed(script: &str) -> Vec<String> {
        typed_literals(script).into_iter().map(|literal| literal.text).collect()
    }

    #[test]
    fn only_a_script_that_fills_a_field_types_text() {
        let script = "// it's set\nconst x = 'a\\'b', f = document.querySelector(\"#f\"); f.value = x + `c`;
            f.dispatchEvent(new Event('input'))";
        assert_eq!(typed(script), ["a'b", "c"]);
        assert_eq!(typed("Object.getOwnPropertyDescriptor(P, 'value').set.call($('#f')[0], 'tulip')"), ["tulip"]);
        assert!(typed("document.title = 'Shop'; field.value === 'x'").is_empty());
    }

    #[test]
    fn a_script_names_its_secrets() {
        let script = "signIn({ user: 'ann', password: 'one' }); localStorage.setItem('authToken', 'two');
            document.cookie = 'session=three333; path=/'; document.cookie = 'theme=dark'; get('password', 'x')";
        assert_eq!(named_secrets(script), ["one", "two", "three333"]);
    }

    #[test]
    fn fuzz_literals_lie_inside_any_script() {
        let samples = ["a.value = 'b' + \"c\" /* ' */ + `d`; setItem('token', 'é')"];
        crate::fuzz::rounds(1000, |random| {
            let script = crate::fuzz::text(random, &samples, &["'", "\"", "`", "\\", "//", "\n", "雪", "pass="]);
            assert!(typed_literals(&script).iter().all(|literal| script.get(literal.range.clone()).is_some()));
            named_secrets(&script);
        });
    }
}
