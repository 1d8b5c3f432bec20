//! Hides what the redactor cannot find in Playwright's captions, errors and lines of source.

use clickcast_model::{
    patterns,
    redact::{REDACTED, Redactor},
    secret::{is_secret_header, script},
};
use regex::Captures;

use super::typed::TestSecrets;
use crate::attempt::access::Access;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TextKind {
    Plain,
    Error,
    /// A line of the test's source.
    Source,
}

/// The redactor does not look for a shorter secret.
const MIN_SOUGHT: usize = 3;
/// Playwright cuts no text that is longer.
const MAX_CUT_LENGTH: usize = 500;

patterns! {
    SINGLE_KEY = r#"(?s)\b((?:Press|Key down|Key up) |press\()"(?:Shift\+)?(?:Key|Digit|Numpad)?.""#;
    HEADER = r"(?m)^(\s*(?:- +)*([\w-]+): ).+$";
    TYPING_CALL = r"\.(fill|type|pressSequentially|insertText|accept|press)\(";
    /// The last group is there if the literal is a call's last argument, or the last before its options.
    LITERAL = r#"("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*(?:`|$))(\s*(?:\)|\+|,\s*\{|,?\s*$))?"#;
    /// First lines of errors in which Playwright quotes nothing.
    FIXED_HEADLINE = r"^(?:\w*Error: )?(?:\w+\.\w+: )?(?:(?:Test t|T)imeout (?:of )?\d+ms exceeded\."
        r"|(?:Timed out \d+ms waiting for )?expect\(\w+\)[.\w]+\(\w*\)(?: failed)?)";
}

#[derive(Clone, Default)]
pub struct Concealer {
    pub redactor: Redactor,
    /// Some typed text is not known, so nothing that could quote it is shown.
    pub hide_errors: bool,
}

impl Concealer {
    /// `shared` are the secrets of the run's other tests.
    pub fn learn(&mut self, secrets: &TestSecrets, access: &Access, shared: &[String]) {
        for secret in secrets.confirmed.iter().chain(&secrets.unconfirmed).chain(&secrets.fragments).chain(shared) {
            self.redactor.learn(secret);
            // Captions and errors have lost their control characters.
            self.redactor.learn(&secret.replace(|letter: char| letter.is_control() && !"\n\t".contains(letter), ""));
        }
        access.add_to(&mut self.redactor);
        self.hide_errors = secrets.hide_errors;
    }

    pub fn plain(&self, text: &str) -> String {
        self.text(text, TextKind::Plain)
    }

    pub fn text(&self, text: &str, kind: TextKind) -> String {
        let text = match kind {
            TextKind::Error if self.hide_errors => {
                FIXED_HEADLINE.find(text).map_or(REDACTED.into(), |line| format!("{}\n{REDACTED}", line.as_str()))
            }
            TextKind::Error => HEADER.replace_all(text, without_header).into_owned(),
            TextKind::Source => self.source(text),
            TextKind::Plain => text.into(),
        };
        let mut text = SINGLE_KEY.replace_all(&text, format!("${{1}}\"{REDACTED}\"")).into_owned();
        for secret in self.redactor.secrets() {
            if secret.chars().count() < MIN_SOUGHT {
                text = text.replace(&format!("\"{secret}\""), &format!("\"{REDACTED}\""));
            } else if text.contains('…') {
                let ends: Vec<_> = secret.char_indices().take(MAX_CUT_LENGTH).skip(MIN_SOUGHT).collect();
                for (end, _) in ends.into_iter().rev() {
                    text = text.replace(&format!("{}…", &secret[..end]), &format!("{REDACTED}…"));
                }
            }
        }
        self.redactor.text(&text)
    }

    /// A line of source may spell its text with escapes, or hold text that the test never got to type.
    fn source(&self, line: &str) -> String {
        let call = TYPING_CALL.captures(line);
        let typed = script::typed_literals(line);
        let named = script::named_secrets(line);
        let hide = |found: &Captures| {
            let (literal, after) = (&found[1], found.get(2).map(|after| after.as_str()));
            let (start, quote) = (found.get_match().start(), &literal[..1]);
            let text = literal.trim_matches(['"', '\'', '`']);
            let is_argument = call.as_ref().is_some_and(|call| {
                let is_named_key = &call[1] == "press" && text.chars().count() > 1;
                start >= call.get_match().end() && after.is_some() && !is_named_key
            });
            let is_assigned = typed.iter().any(|typed| typed.range.start == start + 1);
            match self.hide_errors || is_argument || is_assigned || named.iter().any(|secret| secret == text) {
                true => format!("{quote}{REDACTED}{quote}{}", after.unwrap_or_default()),
                false => found[0].to_owned(),
            }
        };
        LITERAL.replace_all(line, hide).into_owned()
    }
}

/// The call log of a request lists its headers.
fn without_header(found: &Captures) -> String {
    if is_secret_header(&found[2]) { format!("{}{REDACTED}", &found[1]) } else { found[0].to_owned() }
}
