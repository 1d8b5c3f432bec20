//! Tracks the text that steps type, which counts as secret until it is known to have reached an ordinary field.

use clickcast_browser::enters_character;
use clickcast_model::{
    action::{Action, Dialog, Evaluate, Expect, HttpAuth, Press, Type},
    redact::{REDACTED, Redactor},
    secret::script,
    step::Step,
};
use serde_json::Value;

fn strings_in(value: &mut Value) -> Vec<&mut String> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter_mut().flat_map(strings_in).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}

/// The fields of an action whose whole text is typed.
fn typed_fields(action: &mut Action) -> Vec<&mut String> {
    match action {
        Action::Type(Type { text, .. }) | Action::Dialog(Dialog { text: Some(text), .. }) => vec![text],
        Action::HttpAuth(HttpAuth { credentials, .. }) => vec![credentials],
        Action::Press(Press { key, .. }) if enters_character(key) => vec![key],
        Action::Evaluate(Evaluate { expression, args, .. }) if script::fills_field(expression) => {
            args.iter_mut().flat_map(strings_in).collect()
        }
        _ => Vec::new(),
    }
}

fn typed_texts(step: &Step) -> Vec<String> {
    let mut texts: Vec<_> = typed_fields(&mut step.action.clone()).into_iter().map(std::mem::take).collect();
    if let Action::Evaluate(Evaluate { expression, .. }) = &step.action {
        texts.extend(script::typed_literals(expression).into_iter().map(|literal| literal.text));
    }
    texts
}

/// Whether a label repeats what its step types, as `Enter {{ code }}` does.
pub fn is_quoted_in(label: &str, step: &Step) -> bool {
    let mut typed = Redactor::default();
    typed_texts(step).iter().filter(|text| label.contains(text.trim())).for_each(|text| typed.learn(text));
    typed.secrets().next().is_some() && typed.text(label) != label
}

/// Marks a step's typed text as possibly secret, before the step runs.
pub fn withhold(redactor: &mut Redactor, step: &Step) {
    typed_texts(step).iter().for_each(|text| redactor.withhold(text));
}

/// Releases the typed text that reached ordinary fields, after the step has run. `plain` is those fields' values.
pub fn confirm(redactor: &mut Redactor, step: &Step, plain: &[String]) {
    let (reached, unconfirmed): (Vec<_>, Vec<_>) =
        typed_texts(step).into_iter().partition(|text| plain.iter().any(|value| value.contains(text.trim())));
    reached.iter().for_each(|text| redactor.confirm_plain(text));
    // Withhold the whole script, so that a saved scenario takes it as a variable.
    if let (Action::Evaluate(Evaluate { expression, .. }), false) = (&step.action, unconfirmed.is_empty()) {
        redactor.withhold(expression);
    }
}

/// A redactor for this step's caption and error, which also hides its typed text that is still withheld.
pub fn redactor_for(redactor: &Redactor, step: &Step) -> Redactor {
    let mut own = redactor.clone();
    typed_texts(step).iter().filter(|text| redactor.knows(text)).for_each(|text| own.learn(text));
    own
}

/// A copy of the step that is safe to store. Even a secret that is too short to search for elsewhere is replaced.
pub fn conceal(redactor: &Redactor, step: &Step) -> Step {
    let mut step = Step { label: step.label.as_ref().map(|label| redactor.text(label)), ..step.clone() };
    let hide = |text: &mut String| {
        if redactor.knows(text) {
            *text = REDACTED.into();
        }
    };
    typed_fields(&mut step.action).into_iter().for_each(hide);
    match &mut step.action {
        Action::Expect(Expect { text: Some(text), .. }) => hide(text),
        Action::Evaluate(Evaluate { expression, .. }) => {
            let literals = script::typed_literals(expression).into_iter().rev();
            for literal in literals.filter(|literal| redactor.knows(&literal.text)) {
                expression.replace_range(literal.range, REDACTED);
            }
        }
        _ => {}
    }
    step
}
