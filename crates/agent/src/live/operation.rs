//! The operations of `act`, each as the steps that it stands for.

use std::time::{Duration, Instant};

use clickcast_browser::{Mismatch, Progress};
use clickcast_model::{
    Error, ErrorCode, Result,
    action::{self, Action, Answer, Button, OneOrMany, Target, Wait},
    step::Step,
    text::{cut, quoted},
    timeline::EventKind,
};
use serde_json::Value;
use strum::VariantNames;
use tokio_util::sync::CancellationToken;

use super::{ACTION_TIMEOUT, AgentSession, Extent};

/// How long WAIT waits for any change, and for text or an element that is named.
const CHANGE_TIMEOUT: Duration = Duration::from_secs(3);
const NAMED_TIMEOUT_MS: u32 = 10_000;
const LONGEST_WAIT: f64 = 30.0;
const CHANGE_POLL: Duration = Duration::from_millis(100);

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
    Tab,
}

/// What an agent asked for, as it wrote it.
#[derive(Debug, Clone, Copy)]
pub struct ActRequest<'a> {
    pub operation: &'a str,
    pub target: &'a str,
    pub text: &'a str,
}

fn parse(name: &str) -> Result<Operation> {
    (name.trim().replace([' ', '-'], "_").parse()).map_err(|_| {
        Error::usage(format!("there is no operation {}; use {}", quoted(name), Operation::VARIANTS.join(", ")))
    })
}

/// So that a chain with a misspelling in it is not begun.
pub fn check_operation(name: &str) -> Result<()> {
    parse(name).map(drop)
}

fn click(selector: Target, button: Button) -> Action {
    Action::Click(action::Click { selector, button })
}

/// `N:K` is option K of select N.
fn option_of(target: &str) -> Option<(u32, u32)> {
    let (select, option) = target.trim_matches(['[', ']']).split_once(':')?;
    select.parse().ok().zip(option.parse().ok())
}

impl AgentSession {
    /// Carries out an order. If typing left something else in the field, the result says what.
    pub async fn obey(&mut self, order: ActRequest<'_>, cancel: &CancellationToken) -> Result<Option<Mismatch>> {
        let ActRequest { operation: name, text, .. } = order;
        let given = order.target.trim();
        let operation = parse(name)?;
        let optional = (!given.is_empty()).then(|| Target::from(given.to_owned()));
        let target = || optional.clone().ok_or_else(|| Error::usage(format!("{} needs a target", name.to_uppercase())));
        let needs_text = |what: &str| {
            if text.is_empty() {
                Err(Error::usage(format!("{} needs {what} in text", name.to_uppercase())))
            } else {
                Ok(text.to_owned())
            }
        };

        let action = match (operation, option_of(given)) {
            (Operation::Select | Operation::Click, Some((select, option))) => self.choice(select, option)?,
            (Operation::Select, _) => {
                return self.select(target()?, needs_text("an option's label")?, cancel).await.map(|()| None);
            }
            (Operation::Wait, _) => return self.wait(optional, text, cancel).await.map(|()| None),
            (Operation::Click, _) => click(target()?, Button::Left),
            (Operation::RightClick, _) => click(target()?, Button::Right),
            (Operation::Dblclick, _) => Action::Dblclick(action::Pointed { selector: target()? }),
            (Operation::Hover, _) => Action::Hover(action::Pointed { selector: target()? }),
            (Operation::Type, _) => {
                Action::Type(action::Type { into: target()?, text: text.into(), delay: 0.0, clear: true })
            }
            (Operation::Press, _) => Action::Press(action::Press { key: needs_text("a key")?, selector: optional }),
            (Operation::Drag, _) => {
                Action::Drag(action::Drag { from: target()?, to: needs_text("the destination")?.into() })
            }
            (Operation::Back, _) => Action::Back(action::Back {}),
            (Operation::Tab, _) => {
                let to = [given, text.trim()].iter().find_map(|number| number.parse().ok());
                Action::Tab(action::Tab {
                    to: to.ok_or_else(|| {
                        Error::usage("TAB needs a tab's number as its target. For the key, use PRESS")
                    })?,
                })
            }
            (Operation::Dialog, _) => {
                let answer: Answer = serde_json::from_value(Value::from(given.to_lowercase()))
                    .map_err(|_| Error::usage("DIALOG needs accept or dismiss as its target"))?;
                Action::Dialog(action::Dialog { answer, text: (!text.is_empty()).then(|| text.into()) })
            }
            (Operation::ScrollDown | Operation::ScrollUp, _) => {
                let screen = self
                    .session()
                    .await?
                    .page
                    .screenful(optional.as_ref(), &Progress::new(ACTION_TIMEOUT, cancel))
                    .await?;
                let sign = if operation == Operation::ScrollUp { -1.0 } else { 1.0 };
                let asked = text.trim().trim_end_matches("px").parse::<f64>().ok();
                let distance = |screen: f64| if screen == 0.0 { 0 } else { (sign * asked.unwrap_or(screen)) as i32 };
                Action::Scroll(action::Scroll {
                    to: None,
                    by: Some(distance(screen.y)),
                    dx: distance(screen.x),
                    selector: optional,
                })
            }
        };
        let mismatch = self.act(action, cancel).await?.done.mismatch;
        if let Some(Mismatch { holds, .. }) = &mismatch {
            let holds =
                holds.as_deref().map_or("something else".into(), |holds| quoted(&cut(&self.redact(holds), 120)));
            self.note(format!("the field holds {holds}, not what was typed"));
        }
        Ok(mismatch)
    }

    fn choice(&self, select: u32, number: u32) -> Result<Action> {
        let options = self
            .selects
            .get(&select)
            .ok_or_else(|| Error::new(ErrorCode::Stale, format!("[{select}] is not a select in the list")))?;
        let option = options.iter().find(|option| option.number == number).ok_or_else(|| {
            let known: Vec<_> = options
                .iter()
                .take(20)
                .map(|option| format!("{select}:{} {}", option.number, quoted(&cut(&option.label, 30))))
                .collect();
            Error::new(
                ErrorCode::WrongElement,
                format!("[{select}] has no option {number}; there are {}", known.join(", ")),
            )
        })?;
        // A label reads better in a saved scenario, but a value is looked for first.
        let label_names_it =
            options.iter().all(|other| other == option || (other.label != option.label && other.value != option.label));
        let value = OneOrMany::One(if label_names_it { option.label.clone() } else { option.value.clone() });
        Ok(Action::Select(action::Select { into: Target::Listed(select), value }))
    }

    /// A combobox that is not a `<select>` is opened, and its option clicked.
    async fn select(&mut self, into: Target, label: String, cancel: &CancellationToken) -> Result<()> {
        let is_custom = |control: &&clickcast_browser::Control| {
            into == Target::Listed(control.number) && control.role == "combobox"
        };
        let custom = self
            .shown
            .iter()
            .flat_map(|shown| &shown.controls)
            .filter(|control| control.usage != clickcast_browser::Usage::Select)
            .find(is_custom);
        let Some(combobox) = custom else {
            return self
                .act(Action::Select(action::Select { into, value: OneOrMany::One(label) }), cancel)
                .await
                .map(drop);
        };
        let mut known = Vec::new();
        if !combobox.states.iter().any(|state| state == "expanded") {
            known.extend(self.shown.iter().flat_map(|shown| &shown.controls).map(|control| control.number));
            let earlier = self.news.len();
            self.act(click(into, Button::Left), cancel).await?;
            // The options come and go by our own doing.
            let opening = self.news.split_off(earlier.min(self.news.len()));
            self.news.extend(opening.into_iter().filter(|event| !matches!(event.kind, EventKind::TextShown { .. })));
        }
        // Some libraries give their options no role, so what opening brought up counts too.
        let mut options = self.list(Extent::Viewport, cancel).await?.controls;
        options.retain(|one| one.role == "option" || (one.role == "clickable" && !known.contains(&one.number)));
        let listed = options.iter().rfind(|option| option.name.to_lowercase() == label.to_lowercase());
        let by_role = || Target::Selector(format!("role=option[name={}i]", Value::from(label.as_str())));
        let option = listed.map_or_else(by_role, |option| Target::Listed(option.number));
        match self.act(click(option, Button::Left), cancel).await {
            Err(error) if error.code == ErrorCode::LocatorMissing => {
                let names: Vec<_> =
                    options.iter().rev().take(12).rev().map(|one| quoted(&cut(&one.name, 30))).collect();
                let there = if names.is_empty() { "none".into() } else { names.join(", ") };
                let cause = format!("it shows no option {}; in view are {there}", quoted(&label));
                Err(Error::new(ErrorCode::WrongElement, cause).hint("Scroll its options, or TYPE to narrow them."))
            }
            other => other.map(drop),
        }
    }

    async fn wait(&mut self, target: Option<Target>, text: &str, cancel: &CancellationToken) -> Result<()> {
        let wait = match (target, text.trim().parse::<f64>()) {
            (Some(target), _) => Wait::Visible(target),
            (None, Ok(seconds @ 0.0..=LONGEST_WAIT)) => Wait::Seconds(seconds),
            (None, Ok(_)) => return Err(Error::usage(format!("WAIT takes at most {LONGEST_WAIT} seconds"))),
            (None, Err(_)) if !text.trim().is_empty() => {
                Wait::Visible(format!(":text({})", Value::from(text.trim())).into())
            }
            (None, Err(_)) => {
                let waited = self.wait_for_change(cancel).await?;
                self.perform(Action::Wait(action::Pause { wait: Wait::Seconds(0.0) }).into(), cancel).await?;
                // A replay has no list to watch, so it waits as long.
                if let Some(Step { action: Action::Wait(pause), .. }) = self.script.last_mut() {
                    pause.wait = Wait::Seconds((waited.as_secs_f64() * 10.0).ceil() / 10.0);
                }
                return Ok(());
            }
        };
        let step = Step { timeout_ms: Some(NAMED_TIMEOUT_MS), ..Action::Wait(action::Pause { wait }).into() };
        self.perform(step, cancel).await.map(drop)
    }

    async fn wait_for_change(&mut self, cancel: &CancellationToken) -> Result<Duration> {
        let began = Instant::now();
        while began.elapsed() < CHANGE_TIMEOUT {
            let now = self.list(Extent::Viewport, cancel).await?;
            if self
                .shown
                .as_ref()
                .is_none_or(|shown| (&shown.url, &shown.controls, &shown.text) != (&now.url, &now.controls, &now.text))
            {
                break;
            }
            Progress::new(CHANGE_POLL, cancel).sleep(CHANGE_POLL).await?;
        }
        Ok(began.elapsed())
    }
}
