//! Text that a step types. It is secret until it has been seen to reach an ordinary field.

use clickcast_browser::enters_character;
use clickcast_model::{
    action::{Action, Dialog, Evaluate, Expect, Press, Type},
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
        Action::Press(Press { key, .. }) if enters_character(key) => vec![key],
        Action::Evaluate(Evaluate { expression, args }) if script::fills_field(expression) => {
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

/// Before the step runs.
pub fn withhold(redactor: &mut Redactor, step: &Step) {
    typed_texts(step).iter().for_each(|text| redactor.withhold(text));
}

/// After the step has run. `plain` is what it left in ordinary fields.
pub fn confirm(redactor: &mut Redactor, step: &Step, plain: &[String]) {
    let (reached, unconfirmed): (Vec<_>, Vec<_>) =
        typed_texts(step).into_iter().partition(|text| plain.iter().any(|value| value.contains(text.trim())));
    reached.iter().for_each(|text| redactor.confirm_plain(text));
    // A saved scenario then takes the whole script as a variable.
    if let (Action::Evaluate(Evaluate { expression, .. }), false) = (&step.action, unconfirmed.is_empty()) {
        redactor.withhold(expression);
    }
}

/// A redactor for what is said about this step, which also hides the text that it typed and that is still withheld.
pub fn redactor_for(redactor: &Redactor, step: &Step) -> Redactor {
    let mut own = redactor.clone();
    typed_texts(step).iter().filter(|text| redactor.knows(text)).for_each(|text| own.learn(text));
    own
}

/// The step as it may be stored. Here even a secret that is too short to look for elsewhere is replaced.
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
