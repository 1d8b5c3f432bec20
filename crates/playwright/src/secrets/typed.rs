//! Which text of a Playwright test is secret. What it typed is, until that is seen to reach an ordinary field.

use std::collections::{BTreeSet, HashSet};

use clickcast_model::{
    patterns,
    redact::{REDACTED, Redactor},
    secret::{is_secret_name, looks_like_secret, script},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::traced::{Pages, exposures_by_calls};
use crate::{
    attempt::{
        TestResult, TestStep,
        access::Access,
        titles::{self, Input},
    },
    exposures::Exposure,
    trace::{Trace, TracedCall, dom::Node},
};

/// All that is known of one attempt at a test.
#[derive(Default)]
pub struct TestEvidence<'a> {
    pub steps: &'a [TestStep],
    pub errors: Vec<String>,
    pub access: Access,
    /// What the fixture's script saw in the page's fields.
    pub values: Option<Vec<FieldValue>>,
    pub trace: Option<&'a Trace>,
    /// For the reporter, what the fixture wrote of this attempt.
    pub sidecar: Option<RedactedTexts>,
    pub has_video: bool,
}

impl<'a> TestEvidence<'a> {
    pub fn of(result: &'a TestResult) -> Self {
        Self { steps: &result.steps, errors: result.messages(), access: result.access.clone(), ..Self::default() }
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FieldValue {
    pub at: f64,
    pub value: String,
    /// The field is a secret one.
    pub secret: bool,
}

pub struct RedactedTexts {
    pub captions: Vec<String>,
    pub errors: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct TestSecrets {
    /// Known to be secret.
    pub confirmed: BTreeSet<String>,
    /// Typed, and not seen to reach an ordinary field.
    pub unconfirmed: BTreeSet<String>,
    /// Seen to reach an ordinary field.
    pub ordinary: BTreeSet<String>,
    /// Parts and other spellings of the secrets, which are hidden only in this attempt's files.
    pub fragments: BTreeSet<String>,
    /// The secrets to cover wherever a page shows them.
    pub to_cover: BTreeSet<String>,
    /// The test typed text that is not known, so an error could hold it anywhere.
    pub hide_errors: bool,
    /// The fixture's script watched the pages.
    pub has_script: bool,
    pub exposures: Vec<Exposure>,
    /// When each of the test's own screenshots began and ended.
    pub screenshots: Vec<[f64; 2]>,
    /// What was hidden in bulk, or could not be covered.
    pub warnings: Vec<String>,
}

#[derive(Default)]
struct Typed {
    /// The first is the likeliest.
    readings: Vec<String>,
    start: f64,
    end: f64,
    failed: bool,
    key_by_key: bool,
    /// Its selector or its element says that it is secret.
    named_secret: bool,
    /// So does the title of the `test.step` around it, which may hold ordinary fields too.
    in_secret_group: bool,
    /// A log shows that it went into an ordinary field.
    logged_ordinary: bool,
}

/// Seconds by which a field's value may be dated before its step, and after it.
const SLACK: (f64, f64) = (0.05, 0.5);
const PREFIX_LENGTHS: std::ops::Range<usize> = 3..64;
/// This many single characters, each filled into a field of its own, are a code.
const MIN_CODE_LENGTH: usize = 4;

const UNKNOWN_TEXT: &str = "Playwright did not say what this test typed, so its errors are hidden. \
    With a trace they are shown: use: { trace: 'retain-on-failure' }";
const VIDEO_ALONE: &str = "Nothing is covered in these pictures: a video does not say where a secret is. \
    If the page showed one, it is in the reel. Keep a trace too, or use the `test` of clickcast/playwright.";
const NO_SNAPSHOTS: &str = "The trace has no readable snapshots, so only the secret fields that the test typed into \
    are covered. A secret that the page showed elsewhere is in the reel.";

patterns! {
    LOGGED_TEXT = r#"(?ms)^[\s\d×-]*(?:\w+\.)?(?:fill|type)\("(.*?)"\)$"#;
    LOGGED_FIELD = r#"<(?:input|textarea)(?:"[^"\n]*"|[^>\n])*"#;
    COMPARED_VALUE = r#"(?m)(Expected|Received|unexpected value)(?: \w+)?:? +(?:not )?"(.*)"$"#;
}

/// Letters and digits alone, since a field may space out or capitalise what it is given.
pub fn folded(text: &str) -> String {
    let letters: String = text.chars().filter(|letter| letter.is_alphanumeric()).collect();
    if letters.is_empty() { text.trim().into() } else { letters.to_lowercase() }
}

/// Short text and plain words are common on any page.
pub fn is_distinctive(text: &str) -> bool {
    text.chars().count() >= 6 && !text.chars().all(|letter| letter.is_alphabetic() || letter == ' ')
}

pub fn test_secrets(evidence: &TestEvidence) -> TestSecrets {
    let pages = evidence.trace.and_then(Pages::read);
    let values = evidence.values.clone().or(pages.as_ref().map(Pages::values));
    let mut secrets = TestSecrets { has_script: evidence.values.is_some(), ..TestSecrets::default() };
    for typed in all_typed(evidence, pages.is_some()) {
        secrets.judge(&typed, values.as_deref().unwrap_or_default(), evidence);
    }
    secrets.learn_values(values.as_deref().unwrap_or_default());
    evidence.errors.iter().for_each(|error| secrets.learn_from_error(error));
    let mut is_observed = values.is_some();
    // The fixture knew more, such as a password that a script set.
    for (error, redacted) in evidence.errors.iter().zip(evidence.sidecar.iter().flat_map(|sidecar| &sidecar.errors)) {
        let parts = hidden_parts(error, redacted);
        is_observed |= parts.is_some();
        secrets.fragments.extend(parts.into_iter().flatten().map(String::from));
    }

    secrets.hide_errors = evidence.steps.iter().any(|step| match titles::read(step).1 {
        Input::Unstated => !is_observed && evidence.trace.is_none(),
        Input::Unknown => !is_observed || step.error.is_some(),
        _ => false,
    });
    secrets.warnings.extend((secrets.hide_errors && !evidence.errors.is_empty()).then(|| UNKNOWN_TEXT.into()));

    let mut access = Redactor::default();
    evidence.access.add_to(&mut access);
    let has_secrets = secrets.hide_errors || !secrets.confirmed.is_empty() || !secrets.unconfirmed.is_empty();
    match (&pages, &evidence.trace) {
        _ if evidence.sidecar.is_some() || evidence.values.is_some() => {}
        (Some(pages), _) => {
            // A header or a saved sign-in also holds user names, which a page shows all the time.
            let tokens = access.secrets().filter(|secret| secret.contains(|letter: char| letter.is_ascii_digit()));
            let mut shown = Redactor::default();
            let known = secrets.to_cover.iter().map(String::as_str).chain(tokens);
            known.filter(|secret| is_distinctive(secret)).for_each(|secret| shown.learn(secret));
            secrets.exposures = pages.exposures(&Vec::from_iter(secrets.to_cover.clone()), &shown);
        }
        (None, Some(trace)) => {
            secrets.exposures = exposures_by_calls(trace);
            secrets.warnings.extend(has_secrets.then(|| NO_SNAPSHOTS.into()));
        }
        (None, None) => secrets.warnings.extend((has_secrets && evidence.has_video).then(|| VIDEO_ALONE.into())),
    }
    secrets.to_cover.extend(access.secrets().map(String::from));
    let screenshots = evidence.steps.iter().filter(|step| titles::read(step).0.title.contains("Screenshot"));
    secrets.screenshots = screenshots.map(|step| [step.start, step.end]).collect();
    secrets
}

/// What must stay out of the files of every attempt. One test's password can come back in another's console.
pub fn shared_secrets(tests: &[&TestSecrets]) -> Vec<String> {
    let ordinary: HashSet<_> = tests.iter().flat_map(|test| &test.ordinary).collect();
    let unconfirmed = tests.iter().flat_map(|test| &test.unconfirmed);
    let doubtful = unconfirmed.filter(|text| is_distinctive(text) && !ordinary.contains(text));
    let confirmed = tests.iter().flat_map(|test| &test.confirmed).filter(|text| text.chars().count() >= 3);
    confirmed.chain(doubtful).cloned().collect::<BTreeSet<_>>().into_iter().collect()
}

impl TestSecrets {
    fn judge(&mut self, typed: &Typed, values: &[FieldValue], evidence: &TestEvidence) {
        let Some(text) = typed.readings.first().filter(|text| !text.trim().is_empty()).cloned() else { return };
        let during: Vec<_> =
            values.iter().filter(|value| (typed.start - SLACK.0..=typed.end + SLACK.1).contains(&value.at)).collect();
        let wanted = folded(&text);
        let held =
            |secret: bool| during.iter().filter(move |value| value.secret == secret).map(|held| folded(&held.value));
        let in_secret_field = held(true).any(|value| value.contains(&wanted));
        let in_ordinary_field =
            held(false).any(|value| value == wanted || (!in_secret_field && value.contains(&wanted)));
        // The fixture can ask the page, so what it left in its own captions went into an ordinary field.
        let captions = evidence.sidecar.iter().flat_map(|sidecar| &sidecar.captions);
        let shows = |caption: &String| {
            ["Fill", "Type", "Insert"].iter().any(|verb| caption.contains(&format!("{verb} \"{text}\"")))
        };
        let is_vouched_for = captions.clone().any(shows);
        let is_named = typed.named_secret || looks_like_secret(&text);

        if is_named || typed.in_secret_group {
            self.confirmed.insert(text.clone());
        } else if !typed.failed && (in_ordinary_field || typed.logged_ordinary || is_vouched_for) {
            self.ordinary.insert(text);
            return;
        } else {
            self.unconfirmed.insert(text.clone());
        }
        if is_named || held(true).any(|value| value == wanted) {
            self.to_cover.insert(text.clone());
        }
        // The fixture's script covers a secret field by itself, and any other once it holds the whole text.
        if is_named && !typed.failed && !in_secret_field && evidence.values.is_some() {
            let is_navigation = |step: &&TestStep| step.start > typed.start && titles::read(step).0.title == "Navigate";
            let left = evidence.steps.iter().find(is_navigation).map(|step| step.end);
            let until = if during.is_empty() { left } else { Some(typed.end) };
            self.exposures.push(Exposure { until, ..Exposure::from(typed.start) });
        }
        for reading in &typed.readings {
            let prefixes = reading.char_indices().take(PREFIX_LENGTHS.end).skip(PREFIX_LENGTHS.start);
            self.fragments.extend(prefixes.filter(|_| typed.key_by_key).map(|(end, _)| reading[..end].to_owned()));
            self.fragments.insert(reading.clone());
        }
    }

    /// However a value reached a secret field: by keys, by a script, or from the page itself.
    fn learn_values(&mut self, values: &[FieldValue]) {
        let held: BTreeSet<_> = values.iter().filter(|held| held.secret).map(|held| held.value.as_str()).collect();
        // Without a letter or a digit, it is a placeholder such as `••••`.
        for value in held.iter().filter(|value| value.contains(char::is_alphanumeric)) {
            let is_unfinished = held.iter().any(|longer| longer != value && longer.starts_with(value));
            self.fragments.insert((*value).into());
            if !is_unfinished && value.chars().count() >= PREFIX_LENGTHS.start {
                self.confirmed.insert((*value).into());
                self.to_cover.insert((*value).into());
            }
        }
    }

    /// A call log holds the text of a call that failed, and an assertion what its field held.
    fn learn_from_error(&mut self, error: &str) {
        self.unconfirmed.extend(LOGGED_TEXT.captures_iter(error).map(|found| found[1].to_owned()));
        let fields = LOGGED_FIELD.find_iter(error).map(|tag| Node::from_tag(tag.as_str()));
        let secret_fields: Vec<_> = fields.filter(|field| field.is_secret([])).collect();
        self.fragments.extend(secret_fields.iter().map(|field| field.attribute("value").to_owned()));
        if secret_fields.is_empty() || !error.contains("toHaveValue") {
            return;
        }
        let (expected, held): (Vec<_>, Vec<_>) =
            COMPARED_VALUE.captures_iter(error).partition(|found| &found[1] == "Expected");
        let is_other = |text: &str| !held.iter().any(|held| is_distinctive(&held[2]) && text.contains(&held[2]));
        let expected = expected.iter().filter(|found| is_other(&found[2]));
        self.fragments.extend(held.iter().chain(expected).map(|found| found[2].to_owned()));
    }
}

fn all_typed(evidence: &TestEvidence, has_snapshots: bool) -> Vec<Typed> {
    let calls = evidence.trace.iter().flat_map(|trace| &trace.calls);
    let mut all: Vec<_> = calls.flat_map(|call| typed_by_call(call, has_snapshots)).collect();
    let traced = all.len();
    let mut characters = Vec::new();
    for step in evidence.steps.iter().filter(|step| step.category == "pw:api") {
        let (title, input) = titles::read(step);
        let base = Typed {
            start: step.start,
            end: step.end,
            failed: step.error.is_some(),
            named_secret: title.subtitle.as_deref().is_some_and(is_secret_name),
            in_secret_group: step.group.as_deref().is_some_and(is_secret_name),
            ..Typed::default()
        };
        // A parameter is cut short with an ellipsis, and a title has its line breaks escaped.
        let parameter = step.text.iter().map(|text| text.trim_end_matches('…').to_owned());
        let (readings, key_by_key): (Vec<_>, _) = match input {
            Input::Text { readings, key_by_key } => (readings.into_iter().chain(parameter).collect(), key_by_key),
            Input::Key(key) => {
                characters.push(Character::Pressed(key, base));
                continue;
            }
            Input::Unknown => (parameter.collect(), true),
            _ if title.title == "Accept dialog" => (parameter.collect(), false),
            _ => {
                let ends_text = title.title.starts_with("Navigate") || title.title.starts_with("Press \"Enter");
                characters.push(if ends_text { Character::End } else { Character::Pause });
                continue;
            }
        };
        let single = readings.first().and_then(|text| text.parse::<char>().ok());
        characters.push(
            single.map_or(Character::End, |letter| Character::Filled(letter, Typed { readings: Vec::new(), ..base })),
        );
        // The trace has the text exactly, and its element.
        match all[..traced].iter_mut().find(|call| call.end >= step.start && readings.contains(&call.readings[0])) {
            Some(call) => {
                call.in_secret_group |= base.in_secret_group;
                call.readings.extend(readings);
            }
            None => all.push(Typed { readings, key_by_key, ..base }),
        }
    }
    all.extend(spelled_out(&characters));
    all
}

fn typed_by_call(call: &TracedCall, has_snapshots: bool) -> Vec<Typed> {
    let Ok(params) = serde_json::from_str::<Value>(&call.params) else { return Vec::new() };
    let parameter = |name: &str| params[name].as_str().unwrap_or_default();
    let typed = |text: String| Typed {
        readings: vec![text],
        start: call.start,
        end: call.end.unwrap_or(f64::INFINITY),
        failed: call.failed,
        ..Typed::default()
    };
    if let Some(name) = call.text_parameter() {
        let field = call.field();
        let is_whole = call.element.as_ref().is_some_and(|tag| !tag.contains('…'));
        let takes_text = field.as_ref().is_some_and(|field| field.attribute("maxlength") != "1");
        return vec![Typed {
            key_by_key: matches!(call.method.as_str(), "type" | "keyboardType"),
            named_secret: is_secret_name(parameter("selector")) || field.is_some_and(|field| field.is_secret([])),
            logged_ordinary: !has_snapshots && is_whole && takes_text,
            ..typed(parameter(name).into())
        }];
    }
    // An assertion has an `expression` too, which is its matcher.
    let source = if call.method.starts_with("eval") { parameter("expression") } else { "" };
    let mut texts: Vec<_> = script::typed_literals(source).into_iter().map(|literal| literal.text).collect();
    if script::fills_field(source) {
        strings_in(&params["arg"], &mut texts);
    }
    // Most literals are no field's text, and a snapshot gives away a plain word that was set as a password.
    texts.retain(|text| !has_snapshots || is_distinctive(text));
    let named = script::named_secrets(source).into_iter().map(|text| Typed { named_secret: true, ..typed(text) });
    texts.into_iter().map(typed).chain(named).collect()
}

/// Playwright sends a string argument as `{ "s": text }`.
fn strings_in(argument: &Value, strings: &mut Vec<String>) {
    match argument {
        Value::Array(items) => items.iter().for_each(|item| strings_in(item, strings)),
        Value::Object(fields) => {
            strings.extend(fields.get("s").and_then(Value::as_str).map(String::from));
            fields.values().for_each(|field| strings_in(field, strings));
        }
        _ => {}
    }
}

enum Character {
    Pressed(char, Typed),
    Filled(char, Typed),
    /// A step that may come between the keys of one text, such as a click on the next box.
    Pause,
    End,
}

/// Text that was entered one character at a time, read both with and without the pauses as its ends.
fn spelled_out(characters: &[Character]) -> Vec<Typed> {
    let whole = characters.split(|each| matches!(each, Character::End));
    let unbroken = characters.split(|each| matches!(each, Character::End | Character::Pause));
    let mut all = Vec::new();
    for run in whole.chain(unbroken) {
        let entered = run.iter().filter_map(|each| match each {
            Character::Pressed(letter, typed) | Character::Filled(letter, typed) => Some((*letter, typed)),
            _ => None,
        });
        let (text, steps): (String, Vec<_>) = entered.unzip();
        let is_filled = run.iter().any(|each| matches!(each, Character::Filled(..)));
        let (Some(first), Some(last)) = (steps.first(), steps.last()) else { continue };
        if is_filled && steps.len() < MIN_CODE_LENGTH {
            continue;
        }
        let readings = [text.clone()].into_iter().chain(text.chars().filter(|_| is_filled).map(String::from)).collect();
        all.push(Typed { readings, start: first.start, end: last.end, key_by_key: true, ..Typed::default() });
    }
    all
}

/// What `redacted` has replaced in `text`. None if it is not a redaction of that text.
fn hidden_parts<'a>(text: &'a str, redacted: &str) -> Option<Vec<&'a str>> {
    let kept: Vec<_> = redacted.split(REDACTED).collect();
    let [first, between @ .., last] = kept.as_slice() else { return (text == redacted).then(Vec::new) };
    let (mut rest, mut parts) = (text.strip_prefix(first)?.strip_suffix(last)?, Vec::new());
    for separator in between.iter().filter(|separator| !separator.is_empty()) {
        let (part, after) = rest.split_once(separator)?;
        parts.push(part);
        rest = after;
    }
    Some(parts.into_iter().chain([rest]).filter(|part| *part != REDACTED).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(texts: &[&str], values: &[(&str, bool)]) -> TestSecrets {
        let step =
            |text| TestStep { category: "pw:api".into(), title: format!("Fill \"{text}\""), ..TestStep::default() };
        let values = values.iter().map(|&(value, secret)| FieldValue { at: 0.0, value: value.into(), secret });
        let steps: &Vec<_> = &texts.iter().map(step).collect();
        test_secrets(&TestEvidence { steps, values: Some(values.collect()), ..TestEvidence::default() })
    }

    #[test]
    fn text_is_ordinary_only_if_an_ordinary_field_held_it() {
        let secrets =
            filled(&["ann", "5550100", "lost", "ann-2031"], &[("ann", false), ("555-0100", false), ("ann-2031", true)]);
        assert_eq!(Vec::from_iter(secrets.ordinary), ["5550100", "ann"]);
        assert!(secrets.unconfirmed.contains("lost") && secrets.confirmed.contains("ann-2031"));
    }

    #[test]
    fn a_code_in_boxes_that_nothing_marks_is_secret() {
        let digits = ["7", "3", "8", "2"];
        let secrets = filled(&digits, &digits.map(|digit| (digit, false)));
        assert!(secrets.unconfirmed.contains("7382") && digits.iter().all(|digit| secrets.fragments.contains(*digit)));
    }

    #[test]
    fn a_redaction_gives_away_what_it_replaced() {
        assert_eq!(hidden_parts("a tulip b 738 c", "a «redacted» b «redacted» c"), Some(vec!["tulip", "738"]));
        assert_eq!(hidden_parts("same", "same"), Some(vec![]));
        assert_eq!(hidden_parts("another error", "a «redacted»"), None);
    }
}
