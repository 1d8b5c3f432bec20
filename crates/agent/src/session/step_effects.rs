//! Looks at the page around each step, for what a saved scenario needs: selectors that last, whether the step changed
//! anything, and what it led to.

use std::collections::HashSet;

use clickcast_browser::{Aspect, NewText, Outcome, Page, Progress, TextKind};
use clickcast_model::{
    ErrorCode, Result,
    action::{Action, Pause, Screenshot, Target, Wait},
    patterns,
    step::Step,
    timeline::EventKind,
};
use clickcast_session::session::Executed;
use tokio_util::sync::CancellationToken;

use super::{ACTION_TIMEOUT, AgentSession, saved_steps::RecordedStep};

const MAX_TYPED: usize = 4;
const MAX_SEEN: usize = 5000;

patterns! {
    /// Other selectors need no call to the page.
    ID_OR_CLASS = r"[#.]|\b(?:id|for|class)\W*=";
    /// Changes that no fingerprint shows. This is only a reason to keep a script, never one to leave it out.
    UNSEEN_WRITE = r"\b(?:window|globalThis|self)(?:\.[\w$]+|\[[^\]]+\])+\s*=[^=>]"
        r"|readwrite|deleteDatabase|addEventListener|writeText|postMessage|\.send\(|\bset(?:Timeout|Interval)\(";
}

/// What earlier steps showed, against which a step's outcome is judged.
#[derive(Default)]
pub struct History {
    url_pattern: Option<String>,
    /// The latest texts that were typed into ordinary fields.
    typed: Vec<String>,
    /// The selectors of all texts so far. A page that loads again shows most of them again.
    seen: HashSet<String>,
}

impl History {
    /// Adds an outcome to what `recorded` is expected to lead to.
    fn expect(&mut self, recorded: &mut RecordedStep, outcome: Outcome) {
        let moved = outcome.url_pattern != self.url_pattern;
        self.url_pattern = outcome.url_pattern;
        if self.seen.len() > MAX_SEEN {
            self.seen.clear();
        }
        let mut texts = outcome.texts;
        texts.retain(|new| self.seen.insert(new.selector.clone()) || !outcome.loaded || is_news(new.kind, moved));
        texts.retain(|new| can_cause(&recorded.step.action, new.kind));
        texts.sort_by_key(|new| new.kind);

        let is_as_asked =
            matches!(&recorded.step.action, Action::Goto(goto) if recorded.url.as_ref() == Some(&goto.url));
        if moved && !is_as_asked && !matches!(recorded.step.action, Action::Scroll(_) | Action::Wheel(_)) {
            recorded.expected_url.clone_from(&self.url_pattern);
        }
        let Some((best, others)) = texts.split_first() else { return };
        let adds_to_best = |new: &&NewText| new.kind == TextKind::Echo && !best.text.contains(&new.text);
        let echo = others.iter().find(adds_to_best).filter(|_| best.kind != TextKind::Echo);
        if moved || texts.iter().any(|new| new.kind == TextKind::Echo) {
            self.typed.clear();
        }
        recorded.forget_interim_texts();
        recorded.expected_texts.extend([best].into_iter().chain(echo).cloned());
    }
}

/// Whether text that an earlier page had too says something about a page that has just loaded.
fn is_news(kind: TextKind, moved: bool) -> bool {
    matches!(kind, TextKind::Status | TextKind::Echo) || (moved && kind == TextKind::Heading)
}

/// Whether such text is a result of the action, and so will be there in another run.
fn can_cause(action: &Action, kind: TextKind) -> bool {
    match action {
        Action::Goto(_) | Action::Back(_) => kind == TextKind::Heading,
        Action::Type(_) => kind == TextKind::Status,
        Action::Hover(_) => kind != TextKind::Echo,
        Action::Scroll(_) | Action::Wheel(_) | Action::Screenshot(_) | Action::Tab(_) => false,
        _ => kind != TextKind::Tooltip,
    }
}

/// What to compare, for an action that may be only a look at the page.
fn watched_aspect(action: &Action) -> Option<Aspect> {
    match action {
        Action::Evaluate(_) => Some(Aspect::State),
        Action::Hover(_) | Action::Scroll(_) | Action::Wait(Pause { wait: Wait::Seconds(_) }) => Some(Aspect::Content),
        _ => None,
    }
}

async fn fingerprint(page: &Page, action: &Action, progress: &Progress) -> Option<Vec<u32>> {
    page.fingerprint(watched_aspect(action)?, progress).await
}

/// Replaces a list number, or a selector with a generated name, by a selector that will work in another run.
async fn make_lasting(page: &Page, target: &mut Target, progress: &Progress) -> Result<()> {
    let is_temporary = match &*target {
        Target::Listed(_) => true,
        Target::Selector(selector) => {
            ID_OR_CLASS.is_match(selector) && page.has_generated_name(selector, progress).await
        }
        Target::Point(_) => false,
    };
    if is_temporary {
        *target = Target::Selector(page.selector_for(target, progress).await?);
    }
    Ok(())
}

impl AgentSession {
    /// Makes `action` one that another run can replay. Gives the fingerprint that `record_step` needs.
    pub(super) async fn prepare_replay(
        &mut self,
        action: &mut Action,
        cancel: &CancellationToken,
    ) -> Result<Option<Vec<u32>>> {
        // A `goto` has to get out of a page that is stuck, without asking it anything.
        if !matches!(action, Action::Goto(_)) {
            self.record_late_outcome(cancel).await;
        }
        let (page, progress) = (&self.browser.started()?.page, Progress::new(ACTION_TIMEOUT, cancel));
        for target in action.targets_mut() {
            match make_lasting(page, target, &progress).await {
                Err(error) if error.code == ErrorCode::PageUnresponsive => return Err(error),
                // The step itself will say what is wrong.
                _ => {}
            }
        }
        Ok(fingerprint(page, action, &progress).await)
    }

    pub(super) async fn record_step(
        &mut self,
        step: Step,
        executed: &Executed,
        before: Option<Vec<u32>>,
        cancel: &CancellationToken,
    ) {
        self.scenario.add_record(executed);
        let Some(session) = self.browser.running().filter(|_| executed.error.is_none()) else { return };
        if let Action::HttpAuth(auth) = &step.action {
            // The page still shows its refusal, which is no result. Credentials just before these were the wrong ones.
            let is_retried = |last: &mut RecordedStep| matches!(&last.step.action, Action::HttpAuth(earlier) if earlier.origin == auth.origin);
            self.scenario.steps.pop_if(is_retried);
        }
        if step.action.is_setup() {
            return self.scenario.add(RecordedStep::new(step, executed.record.index));
        }
        let (history, progress) = (&mut self.scenario.history, Progress::new(ACTION_TIMEOUT, cancel));
        let outcome = session.page.outcome(&history.typed, &progress).await;
        let differs = before.is_none() || before != fingerprint(&session.page, &step.action, &progress).await;
        let requests = || {
            executed.events.iter().filter_map(|event| match &event.kind {
                EventKind::Request(request) => Some(request),
                _ => None,
            })
        };
        let sent_data = requests().any(|request| !matches!(request.method.as_str(), "GET" | "HEAD" | "OPTIONS"));
        let has_effect = match &step.action {
            Action::Evaluate(script) => {
                let reacted = outcome.as_ref().is_none_or(|outcome| outcome.reacted || outcome.loaded);
                differs || reacted || sent_data || UNSEEN_WRITE.is_match(&script.expression)
            }
            Action::Scroll(_) => differs || requests().any(|request| matches!(&*request.resource, "fetch" | "xhr")),
            Action::Screenshot(Screenshot { path, .. }) => path.is_some(),
            _ => differs || sent_data,
        };
        let mut recorded = RecordedStep {
            url: session.page.known_location().map(|location| location.url),
            has_effect,
            sent_data,
            pending: executed.events.iter().any(|event| matches!(event.kind, EventKind::Pending { .. })),
            ..RecordedStep::new(step, executed.record.index)
        };
        if let Some(outcome) = outcome.filter(|_| has_effect || !matches!(recorded.step.action, Action::Evaluate(_))) {
            history.expect(&mut recorded, outcome);
        }
        if let Action::Type(typing) = &recorded.step.action
            && !executed.done.plain.is_empty()
            && !session.event_log.redactor.lock().knows(&typing.text)
        {
            history.typed.push(typing.text.clone());
            history.typed.drain(..history.typed.len().saturating_sub(MAX_TYPED));
        }
        self.scenario.add(recorded);
    }

    /// If the last step ended with work pending, takes what that work has shown since for the step's result.
    pub async fn record_late_outcome(&mut self, cancel: &CancellationToken) {
        let (Some(session), Some(last)) = (self.browser.running(), self.scenario.steps.last_mut()) else { return };
        let history = &mut self.scenario.history;
        if std::mem::take(&mut last.pending)
            && let Some(outcome) = session.page.outcome(&history.typed, &Progress::new(ACTION_TIMEOUT, cancel)).await
        {
            last.url = session.page.known_location().map(|location| location.url);
            history.expect(last, outcome);
        }
    }
}
