//! A recorded run: of a scenario, or of the steps that a program gives one at a time.

pub(crate) mod junit;
mod pending;
pub(crate) mod player;
pub(crate) mod pool;
mod region;
mod scripted;
mod suite;

use std::{sync::Arc, time::Instant};

use clickcast_browser::{Browser, Traffic};
use clickcast_media::render::ReelPlan;
use clickcast_model::{
    ErrorCode, Result,
    request::{Notice, RunOutcome},
    sidecar::Sidecar,
    step::Step,
};
use clickcast_report::{gates::weak_gate, titles::site_name};

use self::player::{Failure, Player, executions};
use crate::{
    CallContext,
    artifacts::ArtifactWriter,
    har,
    logs::{self, LogFollower},
    plan::RunPlan,
    session::{Executed, Session},
    stills::Stills,
};

pub use self::{
    pending::pending_warnings,
    region::{RegionRequest, RunRegionRequest, region},
    scripted::{Played, Recorded, Scripted},
    suite::{SuiteOutcome, SuiteRequest, suite},
};
pub async fn run(plan: RunPlan, call_context: CallContext) -> Result<RunOutcome> {
    run_in(None, plan, &call_context).await
}

async fn run_in(shared: Option<Arc<Browser>>, plan: RunPlan, call_context: &CallContext) -> Result<RunOutcome> {
    let steps = plan.steps.clone();
    let mut run = Run::open(shared, plan, call_context).await?;
    run.play(&steps, call_context, |_| ()).await?;
    Ok(run.finish(None, call_context).await?.0)
}

struct Run {
    session: Session,
    writer: ArtifactWriter,
    logs: LogFollower,
    /// Kept only for `save_har`.
    traffic: Option<Arc<Traffic>>,
    plan: RunPlan,
    began: Instant,
    /// How many steps have been given so far.
    steps: usize,
    /// The latest failure.
    failure: Option<Failure>,
}

impl Run {
    /// Starts the session and the reel. The plan's steps give the reel its title and length, but are not played yet.
    async fn open(shared: Option<Arc<Browser>>, plan: RunPlan, call_context: &CallContext) -> Result<Self> {
        let began = Instant::now();
        let (mut options, traffic) = (plan.session(shared), plan.save_har.as_ref().map(|_| Arc::default()));
        options.network.traffic.clone_from(&traffic);
        let session = call_context.unless_cancelled(Session::start(options)).await?;
        (call_context.notify)(Notice::Info { message: format!("driving {}", session.browser.version()) });

        let site = plan.first_url().map(|url| site_name(&session.event_log.redact(url))).unwrap_or_default();
        let shown = executions(&plan.steps, 0).iter().filter(|(_, step)| !step.hidden).count();
        let (out, settings) = (plan.out.clone(), session.settings.reel.clone());
        let reel =
            ReelPlan { out, settings, steps: if plan.open_ended { 0 } else { shown }, name: String::new(), site };
        let mut writer = ArtifactWriter::start(session.event_log.recorder.follow(), reel, plan.sidecar.clone())?;
        writer.fail_on(&plan.fail_on);
        session.stills.iter().for_each(|stills| stills.ignore(&plan.ignore));
        let logs = logs::follow(&plan.logs, session.event_log.clone(), session.clock.clone())?;
        Ok(Self { session, writer, logs, traffic, plan, began, steps: 0, failure: None })
    }

    /// Plays the steps, and returns the failure if one of them failed.
    async fn play(
        &mut self,
        steps: &[Step],
        call_context: &CallContext,
        mut each: impl FnMut(&Executed),
    ) -> Result<Option<&Failure>> {
        let Self { session, writer, plan, .. } = self;
        let (dump_elements, gated) = (plan.sidecar.dump_elements, !plan.fail_on.is_empty());
        let mut player = Player { dump_elements, gated, ..Player::new(session, call_context) };
        let record = |executed: &Executed| {
            each(executed);
            writer.add_executed(executed)
        };
        let failure = player.play(&executions(steps, self.steps), record).await?;
        writer.warnings.append(&mut player.warnings);
        self.steps += steps.len();
        Ok(failure.map(|failure| &*self.failure.insert(failure)))
    }

    /// Ends the run and writes its artifacts. `trouble` is the error that stopped it, if that was not a step's.
    async fn finish(self, trouble: Option<String>, call_context: &CallContext) -> Result<(RunOutcome, Sidecar)> {
        let Self { session, mut writer, logs, traffic, plan, began, failure, .. } = self;
        if (!plan.fail_on.is_empty() || traffic.is_some()) && failure.is_none() && trouble.is_none() {
            session.page.wait_for_gates(&call_context.cancel).await;
        }
        let state = plan.save_state.as_deref().filter(|_| failure.is_none() && trouble.is_none());
        let mut save_error = match state {
            Some(path) => session.save_state(path, &call_context.cancel).await.err(),
            None => None,
        };
        if let Some((path, traffic)) = plan.save_har.as_ref().zip(traffic) {
            let redactor = session.event_log.redactor.lock().clone();
            save_error = save_error.or(har::save(path, &traffic, redactor).await.err());
        }
        drop(logs);
        (call_context.notify)(Notice::Rendering);
        writer.warnings.extend(session.stills.iter().filter(|_| failure.is_none()).flat_map(Stills::warnings));
        writer.warnings.extend(session.run_warnings());
        let mut warnings = writer.warnings.clone();
        writer.warnings.splice(..0, plan.warnings);
        writer.warnings.extend(failure.iter().map(|failure| format!("scenario failed at step {}", failure.index)));
        let artifacts = writer
            .wrap_up(&session, |sidecar, redactor| {
                sidecar.errors.extend(trouble.iter().map(|trouble| redactor.text(trouble)));
                Ok(())
            })
            .await?;
        let outcome = artifacts.outcome(began);
        warnings.extend(outcome.warnings.iter().cloned());
        warnings.extend(pending_warnings(&artifacts.sidecar));
        warnings.extend(weak_gate(&plan.fail_on, &artifacts.sidecar));
        // A failed step is the error, and the gates that failed with it are still worth knowing.
        warnings.extend(failure.as_ref().and(outcome.error.as_ref()).map(|gates| gates.message.clone()));
        let outcome = RunOutcome {
            ok: failure.is_none() && trouble.is_none() && save_error.is_none() && outcome.ok,
            cancelled: failure.as_ref().is_some_and(|failure| failure.error.code == ErrorCode::Cancelled),
            failed_step: failure.as_ref().map(|failure| failure.index),
            error: failure.map(|failure| failure.error).or(outcome.error.clone()).or(save_error),
            warnings,
            ..outcome
        };
        Ok((outcome, artifacts.sidecar))
    }
}
