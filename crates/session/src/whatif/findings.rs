//! Gathers the reruns into findings, and says what was left untried.

use std::{collections::BTreeSet, path::Path, time::Instant};

use clickcast_model::{
    ErrorCode, Result,
    text::{count, cut, plain},
    traffic::Exchange,
    whatif::{Fault, REPORT_VERSION, WhatifFinding, WhatifOutcome},
};
use clickcast_report::whatif::{self, Cell, Judge, Problem, View, Written};

use super::{
    rerun::{Control, Runner, Trial},
    scenario::reproduce,
    targets::{self, Target},
};
use crate::captions;

const MAX_NAMED: usize = 3;

clickcast_model::patterns! {
    /// A development server's channel, which carries none of the app's data. As `page/hooks/channels.ts` has it.
    HOT_RELOAD = r"[-_/]hmr\b";
}

fn name(runner: &Runner, exchange: &Exchange) -> String {
    let name = match url::Url::parse(&exchange.url) {
        Ok(url) if url.scheme().starts_with("ws") => format!("{}{}", url.origin().ascii_serialization(), url.path()),
        Ok(url) => format!("{} {}", exchange.method, url.path()),
        Err(_) => format!("{} {}", exchange.method, exchange.url),
    };
    plain(&cut(&runner.flow.redactor.text(&name), 60))
}

/// The first few of some requests, each once. None if there are none.
fn names<'a>(runner: &Runner, exchanges: impl IntoIterator<Item = &'a Exchange>) -> Option<String> {
    let all: BTreeSet<_> = exchanges.into_iter().map(|exchange| name(runner, exchange)).collect();
    let more = (all.len() > MAX_NAMED).then(|| format!("{} more", all.len() - MAX_NAMED));
    (!all.is_empty()).then(|| all.into_iter().take(MAX_NAMED).chain(more).collect::<Vec<_>>().join(", "))
}

/// A step's number from 0, and its caption.
fn step_at(runner: &Runner, position: usize) -> (usize, String) {
    let (index, step) = &runner.chunks[position][0];
    let caption = captions::exact(step, &runner.flow.redactor);
    let base = runner.flow.base_url.as_deref().unwrap_or_default().trim_end_matches('/');
    (index - runner.flow.steps[0].0, caption.replace(base, ""))
}

/// What the replay itself could not do, whatever the faults.
fn untried_in_flow(runner: &Runner, control: &Control, targets: &[Target]) -> Vec<String> {
    let first_step = runner.flow.steps[0].0;
    let is_hot_reload = |own: &Exchange| {
        [Some(own.url.as_str()), own.request.header("sec-websocket-protocol")]
            .into_iter()
            .flatten()
            .any(|text| HOT_RELOAD.is_match(text))
    };
    let channels = runner
        .kept
        .exchanges
        .iter()
        .filter(|own| own.is_channel() && own.steps[0] >= first_step && !is_hot_reload(own));
    let stopped = control.failure.as_ref().map(|(position, error)| {
        let (step, caption) = step_at(runner, *position);
        let cause = error.message.split_once("): ").map_or(error.message.as_str(), |(_, cause)| cause);
        plain(&format!("the steps from {step} ({caption}) on, which do not follow from the kept answers: {cause}"))
    });
    let lines = [
        stopped,
        names(runner, channels)
            .map(|names| format!("what comes over a socket or a stream, which reruns cannot open: {names}")),
        names(runner, &control.log.missed)
            .map(|names| format!("requests with no kept answer, which fail in every rerun: {names}")),
        names(runner, targets::left_out(runner, targets))
            .map(|names| format!("long polls, and requests that the replay did not send: {names}")),
        targets
            .is_empty()
            .then(|| "the flow sends no data request. Only fetch and XMLHttpRequest count, and no page load".into()),
    ];
    lines.into_iter().flatten().collect()
}

/// The reads that only this rerun missed. What followed may be their doing, and not the page's.
fn newly_missed<'a>(runner: &Runner, control: &Control, trial: &'a Trial) -> Vec<&'a Exchange> {
    let usual: BTreeSet<_> = control.log.missed.iter().map(|exchange| name(runner, exchange)).collect();
    let matters = |own: &&Exchange| {
        let is_made_up =
            ["undefined", "NaN", "null"].iter().any(|value| own.url.split(['/', '=', '&']).any(|part| part == *value));
        (own.is_scripted() || matches!(own.resource.as_str(), "script" | "document")) && !own.is_write() && !is_made_up
    };
    trial.missed.iter().filter(matters).filter(|own| !usual.contains(&name(runner, own))).collect()
}

fn look(View { lines, activity }: &View) -> String {
    format!("{lines:?}{:?}", activity.indicators).replace(|letter: char| letter.is_ascii_digit(), "")
}

#[derive(Default)]
struct Gathered {
    findings: Vec<WhatifFinding>,
    cells: Vec<Cell>,
    scenarios: Vec<(String, String)>,
    untried: Vec<String>,
    reruns: usize,
}

impl Gathered {
    /// Faults that have the same problems share their findings and their scenario.
    fn add_target(
        &mut self,
        runner: &Runner,
        control: &Control,
        target: &Target,
        trials: &[Trial],
        folder: &Path,
    ) -> Result<()> {
        let reruns: Vec<_> = trials.iter().map(|trial| &trial.rerun).collect();
        let redact = |text: &str| runner.flow.redactor.text(text);
        let judge = Judge { control: &control.steps, traits: &target.traits, reruns: &reruns, redact: &redact };
        let mut groups: Vec<(Vec<Problem>, Vec<Fault>, String)> = Vec::new();
        for trial in trials {
            let (rerun, fault, problems) = (&trial.rerun, trial.rerun.fault, judge.problems(&trial.rerun));
            if let Some(names) = names(runner, newly_missed(runner, control, trial)).filter(|_| !problems.is_empty()) {
                self.untried.push(format!(
                    "{} {fault}: the page then asked for {names}, which had no kept answer",
                    target.name
                ));
                continue;
            }
            self.reruns += 1;
            if !problems.is_empty() && groups.iter().all(|(own, ..)| *own != problems) {
                let file = format!("{:02}-{}.yml", self.scenarios.len() + 1, problems[0].kind);
                self.scenarios.push((file.clone(), reproduce(runner, target, fault, &problems)?));
                groups.push((problems.clone(), Vec::new(), file));
            }
            let group = groups.iter_mut().find(|(own, ..)| *own == problems);
            let file = group.map(|(_, faults, file)| (faults.push(fault), file.clone()).1).unwrap_or_default();
            let step = rerun.steps.iter().find(|step| problems.first().is_none_or(|own| own.position == step.position));
            let Some((png, step)) = trial.png.clone().zip(step) else { continue };
            let look = look(rerun.held.as_ref().map_or(&step.view, |held| &held.view));
            if !problems.is_empty() || look != self::look(&control.steps[step.position].view) {
                let problems = problems.into_iter().map(|problem| (problem.message, file.clone())).collect();
                self.cells.push(Cell { title: format!("{fault}: {}", target.name), problems, look, png });
            }
        }
        for (problems, faults, file) in groups {
            for Problem { kind, position, message } in problems {
                let ((step, caption), scenario) = (step_at(runner, position), folder.join(&file).display().to_string());
                let (request, faults) = (target.name.clone(), faults.clone());
                self.findings.push(WhatifFinding { kind, request, faults, step, caption, message, scenario });
            }
        }
        Ok(())
    }
}

/// `trials` has each rerun with the position of its target.
pub fn report(
    runner: &Runner,
    control: &Control,
    targets: &[Target],
    trials: Vec<(usize, Fault, Result<Trial>)>,
    folder: &Path,
    began: Instant,
) -> Result<WhatifOutcome> {
    let mut gathered = Gathered { untried: untried_in_flow(runner, control, targets), ..Gathered::default() };
    let (mut by_target, mut over_budget) = (targets.iter().map(|_| Vec::new()).collect::<Vec<_>>(), Vec::new());
    for (at, fault, trial) in trials {
        match trial {
            Ok(trial) => by_target[at].push(trial),
            Err(error) if error.code == ErrorCode::BrowserClosed && !runner.is_browser_alive() => return Err(error),
            Err(error) if error.code == ErrorCode::Cancelled => over_budget.push(targets[at].name.as_str()),
            Err(error) => gathered.untried.push(plain(&format!(
                "{} {fault}: {}",
                targets[at].name,
                runner.flow.redactor.text(&error.message)
            ))),
        }
    }
    if !over_budget.is_empty() {
        let reruns = count(over_budget.len(), "rerun");
        over_budget.dedup();
        gathered.untried.insert(0, format!("{reruns} past the budget, of {}", over_budget.join(", ")));
    }
    let mut requests = Vec::new();
    for (target, trials) in targets.iter().zip(&by_target).filter(|(_, trials)| !trials.is_empty()) {
        gathered.add_target(runner, control, target, trials, folder)?;
        requests.extend((!requests.contains(&target.name)).then(|| target.name.clone()));
    }
    let Gathered { findings, cells, scenarios, untried, reruns } = gathered;
    let (ok, wall_s, (summary, sheet, report)) =
        (findings.is_empty(), began.elapsed().as_secs_f64(), Default::default());
    let mut outcome = WhatifOutcome {
        version: REPORT_VERSION,
        ok,
        requests,
        reruns,
        findings,
        untried,
        summary,
        sheet,
        report,
        wall_s,
    };
    outcome.summary = whatif::summary(&outcome);
    whatif::write(outcome, Written { folder, name: &runner.flow.name, cells, scenarios })
}
