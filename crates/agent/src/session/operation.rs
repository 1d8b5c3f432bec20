//! Parsing the operations of `act` into steps.

use clickcast_browser::Choice;
use clickcast_model::{
    Error, ErrorCode, Result,
    action::{self, Action, Answer, Button, OneOrMany, Permission, Target, Wait},
    geometry::Point,
    step::Step,
    text::{cut, quoted},
};
use serde_json::Value;
use strum::VariantNames;

use super::list_state::ListState;

pub(super) const MAX_WAIT_SECONDS: f64 = 30.0;
/// How long WAIT waits for text or an element.
const WAIT_TIMEOUT_MS: u32 = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, schemars::JsonSchema, strum::EnumString, strum::VariantNames)]
#[schemars(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", ascii_case_insensitive)]
pub enum Operation {
    Click,
    Dblclick,
    RightClick,
    Hover,
    #[strum(to_string = "TYPE", serialize = "TYPE_TEXT")]
    Type,
    Select,
    Press,
    Drag,
    ScrollDown,
    ScrollUp,
    Wait,
    Dialog,
    Back,
    Forward,
    Reload,
    Grant,
    Tab,
}

impl Operation {
    pub(super) fn is_scroll(self) -> bool {
        matches!(self, Self::ScrollDown | Self::ScrollUp)
    }
}

// One operation, as an agent wrote it.
#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ActRequest {
    pub operation: String,
    #[serde(default)]
    pub target: String,
    #[serde(default)]
    pub text: String,
}

impl ActRequest {
    pub fn operation(&self) -> Result<Operation> {
        self.operation.trim().replace([' ', '-'], "_").parse().map_err(|_| {
            let known = Operation::VARIANTS.join(", ");
            Error::usage(format!("there is no operation {}; use {known}", quoted(&self.operation)))
        })
    }

    pub(super) fn target(&self) -> Option<Target> {
        let given = self.target.trim();
        (!given.is_empty()).then(|| given.to_owned().into())
    }

    /// The numbers in a target `N:K`, which is option K of select N.
    fn listed_option(&self) -> Option<(u32, u32)> {
        let (select, option) = self.target.trim().trim_matches(['[', ']']).split_once(':')?;
        select.parse().ok().zip(option.parse().ok())
    }

    pub(super) fn waits_for_change(&self) -> bool {
        self.target().is_none() && self.text.trim().is_empty()
    }

    /// Whether a WAIT's text is a number that is out of range for seconds, such as 404.
    pub(super) fn waits_for_number(&self) -> bool {
        self.target().is_none() && self.text.trim().parse::<f64>().is_ok() && matches!(self.wait(), Wait::Visible(_))
    }

    fn wait(&self) -> Wait {
        let text = self.text.trim();
        match (self.target(), text.parse()) {
            (Some(target), _) => Wait::Visible(target),
            (None, Ok(seconds @ 0.0..=MAX_WAIT_SECONDS)) => Wait::Seconds(seconds),
            (None, _) if text.is_empty() => Wait::Seconds(0.0),
            (None, _) => Wait::Visible(format!(":text({})", Value::from(text)).into()),
        }
    }

    /// `screenful` is how far a scroll goes on each axis, unless the text gives pixels.
    pub(super) fn to_step(&self, list: &ListState, screenful: Point) -> Result<Step> {
        let (operation, text) = (self.operation()?, self.text.as_str());
        let needs = |what: &str| Error::usage(format!("{} needs {what}", self.operation.to_uppercase()));
        let target = || self.target().ok_or_else(|| needs("a target"));
        let text_as = |what| if text.is_empty() { Err(needs(&format!("{what} in text"))) } else { Ok(text.to_owned()) };

        if let (Operation::Select | Operation::Click, Some((select, option))) = (operation, self.listed_option()) {
            return select_listed(list, select, option).map(Step::from);
        }
        let action = match operation {
            Operation::Click => Action::Click(action::Click { selector: target()?, button: Button::Left }),
            Operation::RightClick => Action::Click(action::Click { selector: target()?, button: Button::Right }),
            Operation::Dblclick => Action::Dblclick(action::Pointed { selector: target()? }),
            Operation::Hover => Action::Hover(action::Pointed { selector: target()? }),
            Operation::Type => {
                let into = self.target();
                Action::Type(action::Type { clear: into.is_some(), into, text: text.into(), delay: 0.0 })
            }
            Operation::Select => {
                Action::Select(action::Select { into: target()?, value: OneOrMany::One(text_as("an option's label")?) })
            }
            Operation::Press => Action::Press(action::Press { key: text_as("a key")?, selector: self.target() }),
            Operation::Drag => Action::Drag(action::Drag { from: target()?, to: text_as("the destination")?.into() }),
            Operation::Back => Action::Back(action::Back {}),
            Operation::Forward => Action::Forward(action::Forward {}),
            Operation::Reload => Action::Reload(action::Reload {}),
            Operation::Grant => {
                let permission = serde_json::from_value(self.target.trim().to_lowercase().into())
                    .map_err(|_| needs(&format!("one of {} as its target", Permission::VARIANTS.join(", "))))?;
                Action::Grant(action::Grant { permission, position: (!text.is_empty()).then(|| text.into()) })
            }
            Operation::Tab => {
                let to = [&self.target, text].iter().find_map(|number| number.trim().parse().ok());
                let to = to.ok_or_else(|| needs("a tab's number as its target. For the key, use PRESS"))?;
                Action::Tab(action::Tab { to })
            }
            Operation::Dialog => {
                let answer: Answer = serde_json::from_value(self.target.trim().to_lowercase().into())
                    .map_err(|_| needs("accept or dismiss as its target"))?;
                Action::Dialog(action::Dialog { answer, text: (!text.is_empty()).then(|| text.into()) })
            }
            Operation::ScrollDown | Operation::ScrollUp => {
                let sign = if operation == Operation::ScrollUp { -1.0 } else { 1.0 };
                let pixels = text.trim().trim_end_matches("px").parse::<f64>().ok();
                let distance = |screen: f64| if screen == 0.0 { 0 } else { (sign * pixels.unwrap_or(screen)) as i32 };
                let (by, dx) = (Some(distance(screenful.y)), distance(screenful.x));
                Action::Scroll(action::Scroll { to: None, by, dx, selector: self.target() })
            }
            Operation::Wait => {
                let action = Action::Wait(action::Pause { wait: self.wait() });
                return Ok(Step { timeout_ms: Some(WAIT_TIMEOUT_MS), ..action.into() });
            }
        };
        Ok(action.into())
    }
}

fn select_listed(list: &ListState, select: u32, number: u32) -> Result<Action> {
    let options = list
        .options_of(select)
        .ok_or_else(|| Error::new(ErrorCode::Stale, format!("[{select}] is not a select in the list")))?;
    let option = options.iter().find(|option| option.number == number).ok_or_else(|| {
        let name = |option: &Choice| format!("{select}:{} {}", option.number, quoted(&cut(&option.label, 30)));
        let known = options.iter().take(20).map(name).collect::<Vec<_>>().join(", ");
        Error::new(ErrorCode::WrongElement, format!("[{select}] has no option {number}; there are {known}"))
    })?;
    // A label reads better in a saved scenario, but `select` matches values first.
    let label_is_unique =
        options.iter().all(|other| other == option || (other.label != option.label && other.value != option.label));
    let value = OneOrMany::One(if label_is_unique { option.label.clone() } else { option.value.clone() });
    Ok(Action::Select(action::Select { into: Target::Listed(select), value }))
}
