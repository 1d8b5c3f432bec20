//! Records a baseline from several runs.

use std::sync::Arc;

use clickcast_browser::Browser;
use clickcast_model::{Error, ErrorCode, Result, text::cut};
use clickcast_report::baseline::{
    Baseline, Disagreement, Observation, PictureSet, compare, disagreement, learn, record,
};

use super::observer::{self, Guide, Purpose, leave_out_toasts, observe};
use crate::{CallContext, plan::RunPlan};

/// Two runs can agree by chance on a number of one digit.
const MIN_RUNS: usize = 3;
pub const MAX_RUNS: usize = 8;
const ONE_RUN: &str = "Reset the data before each check, and record one run with --update --runs 1.";
const IGNORE: &str = "If that part of the page just varies, name it under meta.ignore in the scenario.";

pub struct Recorded {
    pub baseline: Baseline,
    pub pictures: PictureSet,
    pub runs: Vec<Observation>,
    pub warnings: Vec<String>,
}

fn disagree(how: &str, first: &Observation) -> Error {
    Error::new(
        ErrorCode::ExpectationFailed,
        format!("the runs disagree, so no baseline was written: {}", cut(how, 400)),
    )
    .hint(if first.events.has_written { format!("{ONE_RUN} {IGNORE}") } else { IGNORE.into() })
}

/// `earlier` lends its patterns. With `runs`, it runs that often, and otherwise until the runs agree.
pub async fn record_runs(
    plan: &RunPlan,
    browser: &Arc<Browser>,
    earlier: &Baseline,
    runs: Option<usize>,
    call_context: &CallContext,
) -> Result<Recorded> {
    let first =
        observe(plan, browser, Guide { baseline: earlier, pictures: None, purpose: Purpose::Record }, call_context)
            .await?;
    if let Some(error) = first.failure {
        return Err(error.within("no baseline was written"));
    }
    let original = record(earlier, &first.observation);
    let (baseline, pictures) = (original.clone(), PictureSet::new(first.shots));
    let mut recorded = Recorded { baseline, pictures, runs: vec![first.observation], warnings: first.warnings };
    let scale = plan.settings.context.screen.scale;
    leave_out_toasts(&mut recorded.pictures.steps, &compare(&original, &recorded.runs[0]).pages, scale);

    // Pictures are stale once a pattern is learnt, since they lack its stand-in.
    let (mut is_stale, mut is_confirmed) = (false, false);
    while runs.map_or(recorded.runs.len() < MIN_RUNS || !is_confirmed, |runs| recorded.runs.len() < runs) {
        let Recorded { baseline, pictures, runs: done, .. } = &mut recorded;
        if done.len() == MAX_RUNS {
            let last = done.last().and_then(|run| disagreement(&original, run));
            return Err(disagree(
                &last.map_or("each brings something new".into(), |last| format!("in step {}, {}", last.step, last.how)),
                &done[0],
            ));
        }
        let purpose = if done.len() == 1 { Purpose::Linger } else { Purpose::Repeat };
        let guide = Guide { baseline, pictures: Some(&*pictures).filter(|_| !is_stale), purpose };
        let next = observe(plan, browser, guide, call_context).await?;
        if let Some(error) = next.failure {
            return Err(disagree(&format!("run {} failed in {}", done.len() + 1, error.message), &done[0]));
        }
        done.push(next.observation);
        check_data(&original, done, runs)?;
        let before = baseline.clone();
        learn(baseline, done)
            .map_err(|Disagreement { step, how, .. }| disagree(&format!("in step {step}, {how}"), &done[0]))?;
        let has_learnt = baseline.varies_more_than(&before);
        is_confirmed = !has_learnt && !is_stale;
        if is_stale || has_learnt {
            *pictures = PictureSet::new(next.shots);
        } else {
            let changes = pictures.steps.iter_mut().zip(&next.pixels);
            changes.for_each(|(shot, change)| change.iter().for_each(|change| shot.leave_out(change)));
        }
        is_stale = has_learnt;
    }

    let mut families: Vec<_> = recorded
        .runs
        .iter()
        .flat_map(|run| run.outlines.iter().flatten())
        .flat_map(|outline| outline.fonts.clone())
        .collect();
    families.sort();
    families.dedup();
    let blank = observer::start(plan, browser, call_context).await?;
    let widths = observer::font_widths(&blank, &families, call_context).await;
    blank.close().await;
    recorded.pictures.fonts = families.into_iter().zip(widths?).collect();
    recorded.pictures.repeatable = recorded.runs.len() > 1;
    Ok(recorded)
}

/// A flow that writes, and then never looks as it first did, has changed its own data. No pattern should hide that.
fn check_data(original: &Baseline, runs: &[Observation], wanted: Option<usize>) -> Result<()> {
    let least = |runs: usize| wanted.map_or(runs, |wanted| wanted.min(runs));
    let Some(later) = runs[1..].iter().map(|run| disagreement(original, run)).collect::<Option<Vec<_>>>() else {
        return Ok(());
    };
    // A line that each run replaces with another is a random one, such as a tip.
    let has_changed = if later.iter().any(|run| run.is_replacement) {
        runs.len() >= least(MIN_RUNS + 1) && later.iter().all(|run| *run == later[0])
    } else {
        runs.len() >= least(MIN_RUNS)
    };
    if !(has_changed && runs[0].events.has_written) {
        return Ok(());
    }
    let Disagreement { step, how, .. } = &later[0];
    Err(disagree(&format!("the flow seems to change data. In step {step} of the second run, {how}"), &runs[0]))
}
