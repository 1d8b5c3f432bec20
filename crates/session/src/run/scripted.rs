//! A run whose steps come from a program.

use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_browser::{ActionOptions, Progress};
use clickcast_model::{
    Error, ErrorCode, Result,
    action::{Action, Answer, Dialog},
    check,
    request::{RecordRequest, RunOutcome},
    sidecar::Sidecar,
    step::{Status, Step},
};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use tokio::sync::Mutex;

use super::{
    Run,
    region::{RegionRequest, save_region},
};
use crate::{CallContext, plan::plan_record, session::DEFAULT_TIMEOUT};

/// How the last of some steps went.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Played {
    pub status: Option<Status>,
    /// What a script returned.
    pub value: Value,
    /// A screenshot's PNG, in base64.
    pub png: Option<String>,
    pub error: Option<Error>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Recorded {
    pub outcome: RunOutcome,
    pub sidecar: Sidecar,
}

pub struct Scripted(Mutex<Option<Run>>);

fn ended() -> Error {
    Error::new(ErrorCode::BrowserClosed, "the recording has ended")
}

impl Scripted {
    pub async fn open(request: RecordRequest, call_context: &CallContext) -> Result<(Self, Played)> {
        let plan = plan_record(request)?;
        call_context.warn(&plan.warnings);
        let (steps, open_ended) = (plan.steps.clone(), plan.open_ended);
        let mut run = Run::open(None, plan, call_context).await?;
        // Keep dialogs open: their answer is not known until the program gives its next step.
        run.session.page.hold_dialogs(open_ended);
        let played = play(&mut run, &steps, call_context).await?;
        Ok((Self(Mutex::new(Some(run))), played))
    }

    pub async fn play(&self, step: Step, call_context: &CallContext) -> Result<Played> {
        check::step(&step).map_err(|error| error.within(step.action.name()))?;
        let mut guard = self.0.lock().await;
        let run = guard.as_mut().ok_or_else(ended)?;
        if !matches!(step.action, Action::Dialog(_)) {
            dismiss_unanswered(run, call_context).await?;
        }
        play(run, &[step], call_context).await
    }

    pub async fn save_region(&self, request: &RegionRequest, call_context: &CallContext) -> Result<()> {
        let guard = self.0.lock().await;
        let run = guard.as_ref().ok_or_else(ended)?;
        dismiss_unanswered(run, call_context).await?;
        save_region(&run.session, request, call_context).await
    }

    /// Ends the run and writes its artifacts. `trouble` is the error that the program threw, if any.
    pub async fn finish(&self, trouble: Option<String>, call_context: &CallContext) -> Result<Recorded> {
        let run = self.0.lock().await.take().ok_or_else(ended)?;
        if !run.plan.fail_on.is_empty() {
            // If this fails, so does the gates' own wait, which says why.
            dismiss_unanswered(&run, call_context).await.ok();
        }
        let (outcome, sidecar) = run.finish(trouble, call_context).await?;
        Ok(Recorded { outcome, sidecar })
    }
}

async fn play(run: &mut Run, steps: &[Step], call_context: &CallContext) -> Result<Played> {
    let mut played = Played::default();
    let failure = run
        .play(steps, call_context, |executed| {
            played.status = Some(executed.record.status);
            played.value =
                executed.done.json.as_deref().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
            played.png = executed.done.screenshot.as_ref().map(|png| BASE64_STANDARD.encode(png));
        })
        .await?;
    Ok(Played { error: failure.map(|failure| failure.error.clone()), ..played })
}

/// Dismisses an open dialog that the next step does not answer, as a scenario does.
async fn dismiss_unanswered(run: &Run, call_context: &CallContext) -> Result<()> {
    let (page, progress) = (&run.session.page, Progress::new(DEFAULT_TIMEOUT, &call_context.cancel));
    let dismissal = Step::from(Action::Dialog(Dialog { answer: Answer::Dismiss, text: None }));
    page.hold_dialogs(false);
    let dismissed = if page.has_dialog() {
        page.perform(&dismissal, ActionOptions::default(), &progress).await.map(drop)
    } else {
        Ok(())
    };
    page.hold_dialogs(true);
    dismissed
}
