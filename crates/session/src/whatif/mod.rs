//! `whatif`: runs a flow once, and then again from the kept answers, with one request going wrong each time.

mod findings;
mod rerun;
mod scenario;
mod targets;

use std::{
    collections::BTreeMap,
    num::NonZero,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use clickcast_browser::{Browser, FileRule, KeptAnswers, NetworkOptions, StorageState, TempFolder, Traffic};
use clickcast_model::{
    Error, ErrorCode, Result,
    action::Action,
    check,
    redact::Redactor,
    request::{Notice, RunRequest},
    settings::{Engine, Options, Override, Settings},
    step::Step,
    traffic::Exchange,
    whatif::WhatifOutcome,
};
use schemars::JsonSchema;
use serde::Deserialize;

use self::rerun::{Control, Runner};
use crate::{
    CallContext,
    har::BODY_TIMEOUT,
    plan::{RunKind, RunPlan, plan_scenario},
    run::{
        player::{Pace, Player, executions},
        pool::{MAX_WORKERS, in_parallel},
    },
    session::{Executed, Session, SessionOptions, read_state},
};

const REPORTS: &str = "clickcast-whatif";
const DEFAULT_BUDGET: f64 = 120.0;
const MAX_BUDGET: u32 = 3600;
/// A rerun of a light page mostly waits, so each core takes several.
const RERUNS_PER_CORE: usize = 3;
const MAX_DEFAULT_WORKERS: usize = 12;
/// A flow whose steps take longer than this on average keeps a core busy.
const HEAVY_STEP: Duration = Duration::from_millis(500);

/// Find what a flow shows when its data requests are slow, fail or come back empty.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhatifRequest {
    /// The scenario file.
    pub scenario: String,
    /// The scenario itself, in place of the file, whose name then serves only in messages.
    pub text: Option<String>,
    /// The folder for the results. Default: one named after the scenario, in clickcast-whatif.
    pub out: Option<String>,
    /// Values for the scenario's {{ name }} placeholders.
    #[serde(default)]
    pub variables: BTreeMap<String, String>,
    /// Seconds for all the reruns. Default: 120.
    #[schemars(range(min = 1, max = MAX_BUDGET))]
    pub budget: Option<f64>,
    /// How many reruns to run at once. Default: up to 3 for each core.
    #[schemars(range(min = 1, max = MAX_WORKERS))]
    pub workers: Option<usize>,
    /// Replace matches of a regular expression, in Python's syntax, with «redacted».
    #[serde(default)]
    pub redact_patterns: Vec<String>,
    #[serde(default)]
    pub settings: Options,
}

/// A flow that has been run once, with all that it needs to run again without its server.
pub struct Flow {
    pub name: String,
    /// Each with the index that it ran under, by which the exchanges know it.
    pub steps: Vec<(usize, Step)>,
    pub exchanges: Vec<Exchange>,
    pub settings: Settings,
    /// The sign-in that it began with.
    pub state: Option<StorageState>,
    pub redactor: Redactor,
    pub files: Option<FileRule>,
    /// A scenario that reproduces a finding takes this as a variable.
    pub base_url: Option<String>,
}

pub struct Limits {
    budget: Duration,
    workers: Option<usize>,
}

impl Limits {
    pub fn new(budget: Option<f64>, workers: Option<usize>) -> Result<Self> {
        check::option("budget", budget, 1, MAX_BUDGET)?;
        workers.map_or(Ok(()), |workers| check::range("workers", workers, 1..=MAX_WORKERS))?;
        Ok(Self { budget: Duration::from_secs_f64(budget.unwrap_or(DEFAULT_BUDGET)), workers })
    }

    /// With a budget that includes the time since `began`.
    pub fn counted_from(&self, began: Instant) -> Self {
        Self { budget: self.budget.saturating_sub(began.elapsed()), ..*self }
    }
}

pub fn check_engine(settings: &Settings) -> Result<()> {
    match settings.launch.engine {
        Engine::Chromium => Ok(()),
        other => Err(Error::unsupported(format!("whatif cannot keep a flow's answers in {other}"))),
    }
}

pub async fn whatif(request: WhatifRequest, call_context: CallContext) -> Result<WhatifOutcome> {
    let (began, limits) = (Instant::now(), Limits::new(request.budget, request.workers)?);
    let stem = Path::new(&request.scenario).file_stem().unwrap_or_default();
    let folder = request.out.map_or_else(|| Path::new(REPORTS).join(stem), PathBuf::from);
    let WhatifRequest { scenario, text, variables, settings, .. } = request;
    let (out, base_url) = (Some(format!("{}/", folder.display())), variables.get("base_url").cloned());
    let mut run = RunRequest { scenario: scenario.clone(), text, out, variables, settings, ..RunRequest::default() };
    run.sidecar.redact_patterns = request.redact_patterns;
    let plan = plan_scenario(run, RunKind::Check)?;
    check_engine(&plan.settings)?;
    call_context.warn(&plan.warnings);

    let Settings { launch, context, .. } = &plan.settings;
    let browser = Arc::new(call_context.unless_cancelled(Browser::start(launch, context)).await?);
    let work = async {
        let flow = Flow { name: scenario, base_url, ..run_for_real(&plan, &browser, &call_context).await? };
        ReplayedFlow::new(flow, browser.clone(), &call_context).await?.try_faults(&limits, &folder, began).await
    };
    let outcome = work.await;
    browser.close().await;
    outcome
}

async fn run_for_real(plan: &RunPlan, browser: &Arc<Browser>, call_context: &CallContext) -> Result<Flow> {
    let traffic = Arc::<Traffic>::default();
    let network = NetworkOptions { traffic: Some(traffic.clone()), no_own_requests: true, ..Default::default() };
    let options = SessionOptions { film: false, stills: false, network, ..plan.session(Some(browser.clone())) };
    let state = plan.settings.context.state.as_deref().map(read_state).transpose()?;
    let session = call_context.unless_cancelled(Session::open(browser.clone(), options, state.clone())).await?;
    let steps = executions(&plan.steps, 0);
    let mut player = Player { pace: Pace::Quick, ..Player::new(&session, call_context) };
    let failure = player.play(&steps, |_: &Executed| Ok(())).await;
    if matches!(failure, Ok(None)) {
        session.page.wait_for_gates(&call_context.cancel).await;
        traffic.wait_for_bodies(BODY_TIMEOUT).await;
    }
    session.close().await;
    if let Some(failure) = failure? {
        return Err(failure.error.within("the flow fails even when no request does"));
    }
    let redactor = session.event_log.redactor.lock().clone();
    Ok(Flow {
        name: String::new(),
        steps: steps.into_iter().map(|(index, step)| (index, step.clone())).collect(),
        exchanges: traffic.exchanges(|_| true),
        settings: plan.settings.clone(),
        state,
        redactor,
        files: None,
        base_url: None,
    })
}

/// A flow that has been replayed once without a fault.
pub struct ReplayedFlow {
    runner: Arc<Runner>,
    control: Arc<Control>,
    call_context: CallContext,
    control_time: Duration,
}

impl ReplayedFlow {
    pub async fn new(mut flow: Flow, browser: Arc<Browser>, call_context: &CallContext) -> Result<Self> {
        // Writing a screenshot again would replace the real run's.
        flow.steps.retain(|(_, step)| !matches!(step.action, Action::Screenshot(_)));
        if flow.steps.is_empty() {
            return Err(Error::invalid("the flow has no step that opens or uses a page"));
        }
        flow.exchanges.iter().for_each(|exchange| exchange.teach(&mut flow.redactor));
        let kept = Arc::new(KeptAnswers::new(std::mem::take(&mut flow.exchanges)));
        let mut settings = flow.settings.clone();
        settings.context.slowmo = 0;
        // Reruns are held against each other, so they get the same random numbers.
        if settings.context.seed == Override::Unset {
            settings.context.seed = Override::To(1);
        }
        let runner = Arc::new(Runner::new(flow, settings, kept, browser, TempFolder::new()?));
        let began = Instant::now();
        let control = Arc::new(runner.run_control(&call_context.cancel).await?);
        Ok(Self { runner, control, call_context: call_context.clone(), control_time: began.elapsed() })
    }

    /// Whether the kept answers took it to its last step.
    pub fn is_complete(&self) -> bool {
        self.control.failure.is_none()
    }

    fn default_workers(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let steps = self.runner.flow.steps.iter();
        let waited = Duration::from_secs_f64(steps.clone().map(|(_, step)| step.dwell).sum());
        let is_heavy = self.control_time.saturating_sub(waited) > HEAVY_STEP * steps.len() as u32;
        (if is_heavy { cores } else { cores * RERUNS_PER_CORE }).min(MAX_DEFAULT_WORKERS)
    }

    /// Runs the reruns, and writes what they found into `folder`. `began` is when the whole call did.
    pub async fn try_faults(self, limits: &Limits, folder: &Path, began: Instant) -> Result<WhatifOutcome> {
        let targets: Arc<[_]> = targets::find(&self.runner, &self.control).into();
        if let Some((_, error)) = self.control.failure.as_ref().filter(|_| targets.is_empty()) {
            let hint = "It may need a socket, or a request that is different each time. No request was tried.";
            return Err(Error::new(ErrorCode::Unsupported, &error.message)
                .within("the flow does not run from its kept answers")
                .hint(hint));
        }
        let mut jobs: Vec<_> =
            (0..targets.len()).flat_map(|at| targets[at].faults.iter().map(move |fault| (at, *fault))).collect();
        // The steps take turns, or a page's many requests at load would use up the budget.
        let turn = |at: usize| targets[..at].iter().filter(|earlier| earlier.step == targets[at].step).count();
        jobs.sort_by_key(|&(at, _)| (targets[at].is_repeat, turn(at)));
        let (total, stop) = (jobs.len(), self.call_context.cancel.child_token());
        let (runner, control, known, notify, cancel) = (
            self.runner.clone(),
            self.control.clone(),
            targets.clone(),
            self.call_context.notify.clone(),
            stop.clone(),
        );
        let work = move |(position, (at, fault)): (usize, (usize, _))| {
            let (runner, control, targets, notify, cancel) =
                (runner.clone(), control.clone(), known.clone(), notify.clone(), cancel.clone());
            async move {
                notify(Notice::Step {
                    position: position + 1,
                    total,
                    caption: format!("{} {fault}", targets[at].name),
                });
                (at, fault, runner.rerun(&control, &targets[at], fault, &cancel).await)
            }
        };
        let running =
            in_parallel(jobs.into_iter().enumerate().collect(), limits.workers.or(Some(self.default_workers())), work);
        let timer = async {
            tokio::time::sleep(limits.budget).await;
            stop.cancel();
            std::future::pending().await
        };
        let trials = tokio::select! {
            trials = running => trials?,
            never = timer => never,
        };
        if self.call_context.cancel.is_cancelled() {
            return Err(Error::cancelled());
        }
        findings::report(&self.runner, &self.control, &targets, trials, folder, began)
    }
}
