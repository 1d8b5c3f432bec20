//! `check`: holds scenarios against the baselines beside them, or records those.

mod confirm;
mod observer;
mod update;

use std::{
    path::{Component, Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use clickcast_browser::Browser;
use clickcast_media::output::{StagedFolder, check_writable, write_file};
use clickcast_model::{
    Error, ErrorCode, Result, check,
    request::{CheckResult, Notice, RunRequest},
    settings::Options,
    text::{count, cut, plain},
};
use clickcast_report::baseline::{Baseline, PictureSet, Report, compare, pixels_left_out};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::{
    confirm::confirm_pixels,
    observer::{Guide, Purpose, observe},
    update::{MAX_RUNS, record_runs},
};
use crate::{
    CallContext,
    plan::{RunKind, RunPlan, plan_scenario},
    run::{
        junit::{self, Case},
        pool::{Browsers, MAX_WORKERS, in_parallel},
    },
};

const REPORTS: &str = "clickcast-check";
const MAX_LEARNT_LINES: usize = 6;

/// Hold scenarios against the baselines beside them.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckRequest {
    /// The scenarios' files.
    pub scenarios: Vec<String>,
    /// Record the baselines, or accept what changed.
    #[serde(default)]
    pub update: bool,
    /// How often an update runs each scenario. Default: until the runs agree, and at least 3 times.
    #[schemars(range(min = 1, max = MAX_RUNS))]
    pub runs: Option<usize>,
    /// The folder for the reports. Default: clickcast-check.
    pub out: Option<String>,
    /// Values for the scenarios' {{ name }} placeholders.
    #[serde(default)]
    pub variables: std::collections::BTreeMap<String, String>,
    /// Also watch for flicker, or give layout-shift a tolerance. New errors, failed requests and shifts always count.
    #[serde(default)]
    pub fail_on: Vec<String>,
    /// Let pass the errors, requests, shifts and brief text that hold this text, or match this /pattern/.
    #[serde(default)]
    pub fail_on_ignore: Vec<String>,
    /// Replace matches of a regular expression, in Python's syntax, with «redacted».
    #[serde(default)]
    pub redact_patterns: Vec<String>,
    /// How many scenarios to run at once. Default: 1.
    #[schemars(range(min = 1, max = MAX_WORKERS))]
    pub workers: Option<usize>,
    /// Write the results to this file, as JUnit XML.
    pub junit: Option<String>,
    #[serde(default)]
    pub settings: Options,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct CheckOutcome {
    pub ok: bool,
    /// In the order in which the scenarios were given.
    pub results: Vec<CheckResult>,
    pub wall_s: f64,
}

/// A scenario, and where its baseline and its report are.
struct Job {
    scenario: String,
    plan: RunPlan,
    text: PathBuf,
    pictures: PathBuf,
    report: PathBuf,
    update: bool,
    runs: Option<usize>,
}

pub async fn check(request: CheckRequest, call_context: CallContext) -> Result<CheckOutcome> {
    let began = Instant::now();
    if request.scenarios.is_empty() {
        return Err(Error::usage("check needs a scenario").hint("Give one or more YAML files."));
    }
    if let Some(runs) = request.runs {
        check::range("runs", runs, 1..=MAX_RUNS)?;
        if !request.update {
            return Err(Error::usage("--runs applies only to --update").hint("A check runs each scenario once."));
        }
    }
    let jobs: Vec<_> = request.scenarios.iter().map(|scenario| Job::plan(scenario, &request)).collect::<Result<_>>()?;
    for (position, job) in jobs.iter().enumerate() {
        if let Some(other) = jobs[..position].iter().find(|other| other.text == job.text || other.report == job.report)
        {
            let error =
                Error::invalid(format!("{} and {} would share a baseline or a report", other.scenario, job.scenario));
            return Err(error.hint("Give each scenario once, and a name of its own."));
        }
        call_context.warn(&job.plan.warnings);
    }
    let junit = request.junit.map(PathBuf::from);
    junit.iter().try_for_each(|path| junit::check_target(path))?;

    let browsers = Arc::new(Browsers::default());
    let (pool, context) = (browsers.clone(), call_context.clone());
    let work = move |job: Job| {
        let (browsers, call_context) = (pool.clone(), context.clone());
        async move {
            let result = job.run(&browsers, &call_context).await;
            (call_context.notify)(Notice::Checked { result: Box::new(result.clone()) });
            result
        }
    };
    let results = in_parallel(jobs, request.workers, work).await;
    browsers.close().await;
    let (results, wall_s) = (results?, began.elapsed().as_secs_f64());
    // The caller may be able to install a browser, or to lend one.
    if let Some(error) =
        results.iter().filter_map(|result| result.error.as_ref()).find(|error| error.code == ErrorCode::BrowserMissing)
    {
        return Err(error.clone());
    }
    if let Some(path) = junit {
        write_file(&path, junit::report(results.iter().map(case).collect(), wall_s)?.as_bytes())?;
    }
    Ok(CheckOutcome { ok: results.iter().all(|result| result.ok), results, wall_s })
}

fn case(result: &CheckResult) -> Case {
    let changed =
        || Error::new(ErrorCode::ExpectationFailed, result.summary[0].clone()).hint(result.summary[1..].join("\n"));
    Case {
        scenario: result.scenario.clone(),
        name: result.name.clone(),
        has_run: result.error.is_none(),
        error: result.error.clone().or_else(|| (!result.ok).then(changed)),
        seconds: result.wall_s,
        attachments: result.report.iter().cloned().collect(),
    }
}

impl Job {
    fn plan(scenario: &str, request: &CheckRequest) -> Result<Self> {
        let reports = request.out.as_deref().unwrap_or(REPORTS);
        let mut run = RunRequest {
            scenario: scenario.into(),
            out: Some(format!("{reports}/")),
            variables: request.variables.clone(),
            fail_on: request.fail_on.clone(),
            fail_on_ignore: request.fail_on_ignore.clone(),
            settings: request.settings.clone(),
            ..RunRequest::default()
        };
        run.sidecar.redact_patterns.clone_from(&request.redact_patterns);
        let mut plan = plan_scenario(run, RunKind::Check)?;
        plan.settings.context.use_steady_defaults();
        let file = Path::new(scenario);
        let here = std::env::current_dir().unwrap_or_default();
        let named = file.strip_prefix(&here).unwrap_or(file).with_extension("");
        let parts = named.components().filter(|part| matches!(part, Component::Normal(_)));
        let name: Vec<_> = parts.map(|part| part.as_os_str().to_string_lossy()).collect();
        let platform = format!("{}-{}", std::env::consts::OS, plan.settings.launch.engine);
        Ok(Self {
            scenario: scenario.into(),
            text: file.with_extension("baseline.txt"),
            pictures: file.with_extension("baseline").join(platform),
            report: Path::new(reports).join(name[name.len().saturating_sub(3)..].join("-")),
            update: request.update,
            runs: request.runs,
            plan,
        })
    }

    async fn run(&self, browsers: &Browsers, call_context: &CallContext) -> CheckResult {
        let began = Instant::now();
        let (scenario, name, baseline) =
            (self.scenario.clone(), self.plan.name.clone(), self.text.display().to_string());
        let mut result = CheckResult { scenario, name, baseline, ..CheckResult::default() };
        let outcome = if self.update {
            self.record(browsers, &mut result, call_context).await
        } else {
            self.verify(browsers, &mut result, call_context).await
        };
        CheckResult { error: outcome.err(), wall_s: began.elapsed().as_secs_f64(), ..result }
    }

    async fn browser(&self, browsers: &Browsers, call_context: &CallContext) -> Result<Arc<Browser>> {
        call_context.unless_cancelled(browsers.lend(&self.plan.settings)).await
    }

    async fn verify(&self, browsers: &Browsers, result: &mut CheckResult, call_context: &CallContext) -> Result<()> {
        let baseline = Baseline::read(&self.text, Err)?.ok_or_else(|| {
            Error::invalid(format!("{} has no baseline: {} does not exist", self.scenario, self.text.display()))
                .hint("Record it by running the same command with --update, and commit it.")
        })?;
        let pictures = PictureSet::read(&self.pictures)?;
        let guide = Guide { baseline: &baseline, pictures: pictures.as_ref(), purpose: Purpose::Check };
        let browser = self.browser(browsers, call_context).await?;
        let mut run = observe(&self.plan, &browser, guide, call_context).await?;
        let unsteady = confirm_pixels(&mut run, &self.plan, &browser, guide, call_context).await?;
        let (steps, pictured) = (run.observation.outlines.len(), run.pixels.iter().flatten().count());
        let report = Report::new(&baseline, &compare(&baseline, &run.observation), run.pixels, run.failure.as_ref());
        let unchecked = match pictures {
            None => Some(format!("pixels were not checked: {} has no screenshots", self.pictures.display())),
            Some(_) if run.has_other_fonts => {
                Some("pixels were not checked: the screenshots were taken with other fonts".into())
            }
            Some(_) => {
                (pictured < steps).then(|| format!("pixels were not checked in {}", count(steps - pictured, "step")))
            }
        };
        let headline = match report.changes.len() {
            0 => format!("no change in {}", count(steps, "step")),
            changed => format!("{} changed", count(changed, "step")),
        };
        let remarks: Vec<_> = unchecked.into_iter().chain(unsteady).chain(report.remarks()).collect();
        (result.ok, result.pixels_checked, result.warnings) = (report.changes.is_empty(), pictured > 0, run.warnings);
        (result.summary, result.changes) =
            ([vec![headline.clone()], report.lines(), remarks.clone()].concat(), report.changes.clone());
        // An earlier run's report is removed too, or it would be taken for this one's.
        if !result.ok || self.report.exists() {
            let mut folder = StagedFolder::new(&self.report)?;
            let facts = vec![("Scenario", self.scenario.clone()), ("Baseline", result.baseline.clone())];
            if !result.ok {
                let page =
                    report.page(&format!("{}: {headline}", self.scenario), facts, remarks, result.warnings.clone());
                folder.write("index.html", page.as_bytes())?;
                result.report = Some(self.report.join("index.html").display().to_string());
            }
            folder.commit()?;
        }
        Ok(())
    }

    async fn record(&self, browsers: &Browsers, result: &mut CheckResult, call_context: &CallContext) -> Result<()> {
        check_writable(&self.text, false).and_then(|()| check_writable(&self.pictures, true))?;
        let mut unread = Vec::new();
        let earlier = Baseline::read(&self.text, |error| {
            unread.push(error.message);
            Ok(())
        })?;
        let browser = self.browser(browsers, call_context).await?;
        let recorded =
            record_runs(&self.plan, &browser, &earlier.clone().unwrap_or_default(), self.runs, call_context).await?;
        let earlier_pictures = PictureSet::read(&self.pictures).ok().flatten();
        let (written, left_out) = recorded.pictures.write(&self.pictures, earlier_pictures.as_ref())?;
        write_file(&self.text, recorded.baseline.to_string().as_bytes())?;

        let (steps, runs) = (count(recorded.baseline.steps.len(), "step"), count(recorded.runs.len(), "run"));
        result.summary = vec![format!(
            "recorded {steps} from {runs} in {}, with {}",
            plain(&result.baseline),
            count(written, "new picture")
        )];
        if let Some(earlier) = &earlier {
            let no_pixels = recorded.baseline.steps.iter().map(|_| None).collect();
            let report = Report::new(earlier, &compare(earlier, &recorded.runs[0]), no_pixels, None);
            result.summary.extend(report.lines());
            result.changes = report.changes;
        }
        let learnt = recorded.baseline.learnt();
        result.summary.extend(learnt.iter().take(MAX_LEARNT_LINES).map(|line| format!("varies: {}", cut(line, 160))));
        result.summary.extend(
            (learnt.len() > MAX_LEARNT_LINES)
                .then(|| format!("and {} vary", count(learnt.len() - MAX_LEARNT_LINES, "more line"))),
        );
        let dated = recorded.baseline.dated();
        result.summary.extend((dated > 0).then(|| format!("left out: dates and times in {}", count(dated, "line"))));
        result.summary.extend(pixels_left_out(left_out).map(|pixels| format!("left out: {pixels}")));
        result.warnings = recorded.warnings;
        result.warnings.extend(
            unread
                .first()
                .map(|first| format!("{} could not be read, and were dropped: {first}", count(unread.len(), "line"))),
        );
        result.ok = true;
        Ok(())
    }
}
