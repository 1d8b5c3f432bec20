//! The words that say what a step does.

use clickcast_browser::enters_character;
use clickcast_model::{action::Action, redact::Redactor, step::Step, text::cut};

const MAX_DETAIL: usize = 60;

/// The step's label, or else its action and target. A key that types a character may be part of a password.
pub fn exact(step: &Step, redactor: &Redactor) -> String {
    let detail = match &step.action {
        Action::Goto(goto) => Some(goto.url.clone()),
        Action::Route(route) => Some(route.url.clone()),
        Action::Press(press) => (!enters_character(&press.key)).then(|| press.key.clone()),
        action => action.target().as_ref().map(ToString::to_string),
    };
    // Redacted before it is cut, or half of a secret would stay.
    match (step.label.as_ref().or(step.caption.as_ref()), detail.map(|detail| redactor.text(&detail))) {
        (Some(label), _) => redactor.text(label),
        (None, Some(detail)) => format!("{}: {}", step.action.name(), cut(&detail, MAX_DETAIL)),
        (None, None) => step.action.name().into(),
    }
}

/// A caption for viewers, with no selector or URL. It is empty if the picture says it all, and `None` if the step has
/// its own. `control` is the name of the control that it used.
pub fn plain(step: &Step, control: &str, page_title: &str) -> Option<String> {
    if step.label.is_some() || step.caption.is_some() {
        return None;
    }
    let with = |verb: &str, name: &str| if name.is_empty() { String::new() } else { format!("{verb} “{name}”") };
    Some(match &step.action {
        Action::Goto(_) => with("Open", page_title),
        Action::Click(_) => with("Click", control),
        Action::Dblclick(_) => with("Double-click", control),
        Action::Hover(_) => with("Point at", control),
        Action::Drag(_) => with("Drag", control),
        Action::Type(_) => with("Fill in", control),
        Action::Select(_) => with("Choose in", control),
        Action::Press(press) if !enters_character(&press.key) => {
            format!("Press {}", press.key.replace("ControlOrMeta", "Ctrl"))
        }
        Action::Upload(_) => "Upload a file".into(),
        Action::Back(_) => "Go back".into(),
        Action::Forward(_) => "Go forward".into(),
        Action::Reload(_) => "Reload the page".into(),
        _ => String::new(),
    })
}
