//! Judges `whatif`'s reruns, each against the control: the rerun in which no request had a fault.

mod compare;
mod judge;
mod output;
#[cfg(test)]
mod tests;

use clickcast_model::whatif::{Activity, Fault, ProblemKind};

pub use self::{
    compare::Comparison,
    judge::Judge,
    output::{Cell, Written, summary, write},
};

/// The page at one moment.
#[derive(Debug, Clone, Default)]
pub struct View {
    /// As a baseline has them.
    pub lines: Vec<String>,
    pub activity: Activity,
}

/// What one step led to.
#[derive(Debug, Clone, Default)]
pub struct StepResult {
    /// Its place among the steps that are rerun.
    pub position: usize,
    /// The page once it had stopped changing.
    pub view: View,
    /// In a rerun: the page when it was most like the control's.
    pub nearest: View,
    /// The text that came on screen, however briefly, and the messages of dialogs.
    pub shown: Vec<String>,
    pub exceptions: Vec<String>,
}

/// What is known of a data request, apart from what the page does with it.
#[derive(Debug, Clone, Default)]
pub struct RequestTraits {
    pub is_write: bool,
    /// It is a PUT, a PATCH or a DELETE, or the only request of its step and of no other step.
    pub is_steps_purpose: bool,
    /// Its body holds text that the flow typed.
    pub carries_input: bool,
    /// Its URL reads like that of analytics or a log. This only ever withholds a finding.
    pub may_be_telemetry: bool,
    /// Its step is a click, a key or a choice.
    pub follows_press: bool,
}

/// The page while a request was held.
#[derive(Debug, Clone, Default)]
pub struct Held {
    pub view: View,
    pub was_pressed_again: bool,
    pub was_sent_again: bool,
}

#[derive(Debug, Clone)]
pub struct Rerun {
    pub fault: Fault,
    /// From the step in which the request got its fault. It is never empty.
    pub steps: Vec<StepResult>,
    /// Only for `Fault::Slow`.
    pub held: Option<Held>,
    /// The page was still sending the request again when the rerun ended.
    pub keeps_retrying: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Problem {
    pub kind: ProblemKind,
    pub position: usize,
    pub message: String,
}
