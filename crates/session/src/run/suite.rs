//! Runs several scenarios concurrently, each in its own context of a shared browser.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use clickcast_browser::Browser;
use clickcast_files::{input, store::real};
use clickcast_media::output::{beside, write_file};
use clickcast_model::{
    Error, Result,
    action::{Action, Screenshot},
    check,
    request::{Notice, RunRequest, ScenarioResult},
    settings::{LaunchSettings, Settings},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::{
    runtime::Handle,
    sync::{Mutex, Semaphore},
    task,
};

use super::{junit, run_in};
use crate::{
    CallContext,
    plan::{RunPlan, plan_scenario, shared_folder},
};

const MAX_WORKERS: usize = 64;

/// Run scenarios. With several, each one's `out` and `save_recording` name a folder for them all.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SuiteRequest {
    pub runs: Vec<RunRequest>,
    /// How many scenarios to run at once. Without it: 1.
    #[schemars(range(min = 1, max = MAX_WORKERS))]
    pub workers: Option<usize>,
    /// Write the results to this file, as JUnit XML.
    pub junit: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SuiteOutcome {
    pub ok: bool,
    /// In the order in which the scenarios were given.
    pub results: Vec<ScenarioResult>,
    pub wall_s: f64,
}

pub async fn suite(request: SuiteRequest, call_context: CallContext) -> Result<SuiteOutcome> {
    let began = Instant::now();
    let workers = request.workers.unwrap_or(1);
    check::range("workers", workers, 1..=MAX_WORKERS)?;
    // With `workers`, a glob that happens to match one file is treated as if it matched several.
    let is_folder = |run: &RunRequest| shared_folder(run.out.as_deref()).is_ok();
    let as_several = request.runs.len() != 1 || (request.workers.is_some() && request.runs.iter().all(is_folder));

    let named = |run: RunRequest| Ok((run.scenario.clone(), plan_scenario(run, as_several)?));
    let plans: Vec<(String, RunPlan)> = request.runs.into_iter().map(named).collect::<Result<_>>()?;
    let junit = request.junit.map(PathBuf::from);
    junit.iter().try_for_each(|path| junit::check_target(path))?;
    check_apart(&plans, junit.as_deref())?;
    plans.iter().for_each(|(_, plan)| call_context.warn(&plan.warnings));

    let browsers = Arc::new(Browsers::default());
    let alone = plans.len() == 1;
    if let Some((_, first)) = plans.first().filter(|_| !alone)
        && plans.iter().all(|(_, plan)| plan.settings.launch.engine == first.settings.launch.engine)
    {
        // Launch first: without a browser, every scenario would fail with the same error.
        call_context.unless_cancelled(browsers.lend(&first.settings)).await?;
    }
    let (turns, mut running) = (Arc::new(Semaphore::new(workers)), Vec::new());
    for (scenario, plan) in plans {
        let turn = turns.clone().acquire_owned().await.map_err(Error::internal)?;
        let (browsers, call_context) = ((!alone).then(|| browsers.clone()), call_context.clone());
        // Finishing a reel blocks, so each run has a thread.
        running.push(task::spawn_blocking(move || {
            let result = Handle::current().block_on(run_one(scenario, plan, browsers.as_deref(), &call_context));
            (call_context.notify)(Notice::Ran { result: Box::new(result.clone()) });
            drop(turn);
            result
        }));
    }
    let mut results = Vec::new();
    for run in running {
        results.push(run.await.map_err(Error::internal)?);
    }
    browsers.close().await;
    let wall_s = began.elapsed().as_secs_f64();
    if let Some(path) = junit {
        write_file(&path, junit::report(&results, wall_s)?.as_bytes())?;
    }
    Ok(SuiteOutcome { ok: results.iter().all(|result| result.error.is_none()), results, wall_s })
}

async fn run_one(
    scenario: String,
    plan: RunPlan,
    browsers: Option<&Browsers>,
    call_context: &CallContext,
) -> ScenarioResult {
    let name = plan.name.clone();
    let running = async {
        let shared = match browsers {
            Some(browsers) => Some(call_context.unless_cancelled(browsers.lend(&plan.settings)).await?),
            None => None,
        };
        run_in(shared, plan, call_context).await
    };
    match running.await {
        Ok(outcome) => ScenarioResult { scenario, name, error: outcome.error.clone(), outcome: Some(outcome) },
        Err(error) => ScenarioResult { scenario, name, outcome: None, error: Some(error) },
    }
}

/// A pool with one browser for each launch setting and device scale, since the scale is fixed at launch.
#[derive(Default)]
struct Browsers(Mutex<Vec<(Launch, Arc<Browser>)>>);

type Launch = (LaunchSettings, f64);

impl Browsers {
    async fn lend(&self, settings: &Settings) -> Result<Arc<Browser>> {
        let wanted = (settings.launch.clone(), settings.context.screen.scale);
        let mut running = self.0.lock().await;
        if let Some((_, browser)) = running.iter().find(|(launch, browser)| *launch == wanted && browser.is_alive()) {
            return Ok(browser.clone());
        }
        let browser = Arc::new(Browser::start(&wanted.0, &settings.context).await?);
        running.push((wanted, browser.clone()));
        Ok(browser)
    }

    async fn close(&self) {
        for (_, browser) in self.0.lock().await.drain(..) {
            browser.close().await;
        }
    }
}

fn written_by(plan: &RunPlan) -> Vec<PathBuf> {
    let pictures = plan.steps.iter().filter_map(|step| match &step.action {
        Action::Screenshot(Screenshot { path, .. }) => path.as_ref().map(PathBuf::from),
        _ => None,
    });
    let sidecar = [".json", ".frames"].iter().filter(|_| plan.sidecar.write).map(|suffix| beside(&plan.out, suffix));
    [plan.out.clone()].into_iter().chain(sidecar).chain(plan.recording.clone()).chain(pictures).collect()
}

/// Refuses two runs that would write one path. Paths are compared as on a Mac, ignoring case and accent encoding.
fn check_apart(plans: &[(String, RunPlan)], junit: Option<&Path>) -> Result<()> {
    let key = |path: &Path| PathBuf::from(input::folded_path(&real(path).unwrap_or(path.into())));
    let writers = plans.iter().map(|(scenario, plan)| (scenario.as_str(), written_by(plan)));
    let writers = writers.chain(junit.map(|path| ("the JUnit report", vec![path.into()])));
    let mut taken: Vec<(PathBuf, &str)> = Vec::new();
    for (writer, paths) in writers {
        let earlier = taken.len();
        for path in paths {
            let own = key(&path);
            if let Some((_, other)) =
                taken[..earlier].iter().find(|(theirs, _)| own.starts_with(theirs) || theirs.starts_with(&own))
            {
                let error = Error::invalid(format!("{other} and {writer} would both write {}", path.display()));
                return Err(error.hint("Give each a path of its own. A reel is named by `meta.out` or, without that or with --out, by its scenario's file."));
            }
            taken.push((own, writer));
        }
    }
    Ok(())
}
