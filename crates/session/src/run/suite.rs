//! Runs several scenarios, each to a reel of its own.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use clickcast_files::{input, store::real};
use clickcast_media::output::{beside, write_file};
use clickcast_model::{
    Error, Result,
    action::{Action, Screenshot},
    request::{Notice, RunRequest, ScenarioResult},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    junit::{self, Case},
    pool::{Browsers, MAX_WORKERS, in_parallel},
    run_in,
};
use crate::{
    CallContext,
    plan::{RunKind, RunPlan, plan_scenario, shared_folder},
};

/// Run scenarios. With several, each one's `out` and `save_recording` name a folder for them all.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SuiteRequest {
    pub runs: Vec<RunRequest>,
    /// How many scenarios to run at once. Default: 1.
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
    // With `workers`, a glob that happens to match one file is treated as if it matched several.
    let is_folder = |run: &RunRequest| shared_folder(run.out.as_deref()).is_ok();
    let as_several = request.runs.len() != 1 || (request.workers.is_some() && request.runs.iter().all(is_folder));

    let kind = if as_several { RunKind::OneOfSeveralReels } else { RunKind::Reel };
    let named = |run: RunRequest| Ok((run.scenario.clone(), plan_scenario(run, kind)?));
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
    let pool = (!alone).then(|| browsers.clone());
    let work = move |(scenario, plan)| {
        let (browsers, call_context) = (pool.clone(), call_context.clone());
        async move {
            let result = run_one(scenario, plan, browsers.as_deref(), &call_context).await;
            (call_context.notify)(Notice::Ran { result: Box::new(result.clone()) });
            result
        }
    };
    let results = in_parallel(plans, request.workers, work).await;
    browsers.close().await;
    let results = results?;
    let wall_s = began.elapsed().as_secs_f64();
    if let Some(path) = junit {
        write_file(&path, junit::report(results.iter().map(case).collect(), wall_s)?.as_bytes())?;
    }
    Ok(SuiteOutcome { ok: results.iter().all(|result| result.error.is_none()), results, wall_s })
}

fn case(ScenarioResult { scenario, name, outcome, error }: &ScenarioResult) -> Case {
    Case {
        scenario: scenario.clone(),
        name: name.clone(),
        error: error.clone(),
        has_run: outcome.is_some(),
        seconds: outcome.as_ref().map_or(0.0, |outcome| outcome.wall_s),
        attachments: outcome
            .iter()
            .flat_map(|outcome| [&outcome.out].into_iter().chain(&outcome.sidecar_path))
            .cloned()
            .collect(),
    }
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

fn written_by(plan: &RunPlan) -> Vec<PathBuf> {
    let pictures = plan.steps.iter().filter_map(|step| match &step.action {
        Action::Screenshot(Screenshot { path, .. }) => path.as_ref().map(PathBuf::from),
        _ => None,
    });
    let sidecar = [".json", ".frames"].iter().filter(|_| plan.sidecar.write).map(|suffix| beside(&plan.out, suffix));
    [plan.out.clone()]
        .into_iter()
        .chain(sidecar)
        .chain(plan.recording.clone())
        .chain(plan.save_state.clone())
        .chain(plan.save_har.clone())
        .chain(pictures)
        .collect()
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
