//! Plays steps in order, as a scenario has them.

use std::time::Duration;

use clickcast_browser::{ActionOptions, Progress};
use clickcast_model::{
    Error, Result,
    action::{Action, Expect},
    request::Notice,
    step::{Status, Step},
};

use crate::{
    CallContext,
    session::{Executed, Session},
};

const ELEMENTS_DUMPED: usize = 200;

pub struct Failure {
    pub index: usize,
    pub error: Error,
}

/// What is told of each execution of a step. The next waits for it.
pub trait Listener {
    fn executed(&mut self, executed: &Executed) -> impl Future<Output = Result<()>>;
}

impl<F: FnMut(&Executed) -> Result<()>> Listener for F {
    async fn executed(&mut self, executed: &Executed) -> Result<()> {
        self(executed)
    }
}

pub struct Player<'a> {
    pub session: &'a Session,
    pub call_context: &'a CallContext,
    pub dump_elements: bool,
    /// The run has a `--fail-on` gate.
    pub gated: bool,
    pub pace: Pace,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pace {
    /// Scroll and type gradually, for a reel.
    Shown,
    Quick,
    /// Also give up on an element as soon as the page is idle without it.
    Impatient,
}

/// Expands `repeat`: each step once per execution, with its index, counted from `first`.
pub fn executions(steps: &[Step], first: usize) -> Vec<(usize, &Step)> {
    (first..).zip(steps).flat_map(|step| (0..step.1.repeat).map(move |_| step)).collect()
}

fn is_dialog((_, step): &(usize, &Step)) -> bool {
    matches!(step.action, Action::Dialog(_))
}

fn is_never((_, step): &(usize, &Step)) -> bool {
    matches!(step.action, Action::Expect(Expect { never: Some(_), .. }))
}

impl<'a> Player<'a> {
    pub fn new(session: &'a Session, call_context: &'a CallContext) -> Self {
        Self { session, call_context, dump_elements: false, gated: false, pace: Pace::Shown, warnings: Vec::new() }
    }

    /// Plays steps until one fails. `listener` is told of every execution, including the failed one.
    pub async fn play(
        &mut self,
        executions: &[(usize, &Step)],
        mut listener: impl Listener,
    ) -> Result<Option<Failure>> {
        let (page, notify) = (&self.session.page, &self.call_context.notify);
        // A dialog that is already open is answered by its own step, so needs no queued answer.
        let answers_open = usize::from(page.has_dialog());
        self.prepare_answers(&executions[answers_open.min(executions.len())..]);
        let last_never = executions.iter().rposition(is_never);
        for (position, &(index, step)) in executions.iter().enumerate() {
            let rest = &executions[position + 1..];
            let (total, caption) = (executions.len(), self.session.caption(step));
            notify(Notice::Step { position: position + 1, total, caption });
            if self.gated || last_never.is_some_and(|last| position < last) {
                page.wait_before_leaving(&step.action, &self.call_context.cancel).await;
            }
            // A dialog blocks the page, so its answer is queued before the step that opens it. If a `dialog` step finds
            // no dialog, its answer stays queued for the next step.
            let mut kept_answers = 0;
            let mut answer_prepared = true;
            if !is_dialog(&(index, step)) {
                kept_answers = page.prepared_answers();
                self.prepare_answers(rest);
            } else if position < answers_open {
                answer_prepared = false;
            } else if rest.iter().all(is_dialog) && page.prepared_answers() > rest.len() {
                page.drop_answers(page.prepared_answers() - rest.len());
                answer_prepared = false;
            }
            let waiting = page.prepared_answers();
            let action_options = ActionOptions {
                for_reel: !step.hidden && self.pace == Pace::Shown,
                list_only: self.pace != Pace::Shown,
                absent_when_idle: self.pace == Pace::Impatient
                    || (step.optional && step.timeout_ms.is_none() && !matches!(step.action, Action::WaitFor(_))),
                check_reaction: step.optional
                    && self.pace == Pace::Shown
                    && matches!(step.action, Action::Click(_) | Action::Dblclick(_)),
                answer_prepared,
                ..ActionOptions::default()
            };
            let mut executed = self.session.execute(index, step, action_options, &self.call_context.cancel).await?;
            let unused = kept_answers.saturating_sub(waiting.saturating_sub(page.prepared_answers()));
            if unused > 0 {
                page.drop_answers(unused);
                self.warnings.push(format!("the dialog step before step {index} met no dialog"));
            }
            if let Some(mismatch) = &executed.done.mismatch {
                let words = mismatch.describe(|text| self.session.event_log.redact(text));
                self.warnings.push(format!("step {index} (type): {words}"));
            }
            if executed.is_zoom_missed {
                self.warnings
                    .push(format!("step {index}: `zoom` matched nothing in view, so the reel does not zoom to it"));
            }
            self.explain(step, &mut executed).await;
            listener.executed(&executed).await?;
            if let (Status::Failed, Some(error)) = (executed.record.status, executed.error) {
                let message = format!("step {index} ({}): {}", self.session.caption(step), error.message);
                return Ok(Some(Failure { index, error: Error { message, ..error } }));
            }
        }
        Ok(None)
    }

    fn prepare_answers(&self, coming: &[(usize, &Step)]) {
        let answers = coming
            .iter()
            .map_while(|(_, step)| if let Action::Dialog(answer) = &step.action { Some(answer) } else { None });
        answers.for_each(|answer| self.session.page.prepare_answer(answer.clone()));
    }

    async fn explain(&self, step: &Step, Executed { record, error, events, .. }: &mut Executed) {
        let notify = &self.call_context.notify;
        for event in events {
            notify(Notice::Debug { message: serde_json::to_string(event).unwrap_or_default() });
        }
        let status = format!("{:?}", record.status).to_lowercase();
        notify(Notice::Info { message: format!("step {}: {status} in {:.0} ms", record.index, record.duration_ms) });
        let Some(error) = error else { return };
        if let (true, Some(target)) = (self.dump_elements, step.action.target()) {
            let progress = Progress::new(Duration::from_secs(10), &self.call_context.cancel);
            let Ok(list) = self.session.page.list_like(&target.to_string(), ELEMENTS_DUMPED, &progress).await else {
                return;
            };
            let list = self.session.event_log.redact(&list);
            record.error = record.error.take().map(|said| format!("{said}\n{list}"));
            error.hint = Some(error.hint.take().map_or(list.clone(), |hint| format!("{hint}\n{list}")));
        }
    }
}
