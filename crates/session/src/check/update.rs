//! Records a baseline from several runs.

use std::sync::Arc;

use clickcast_browser::Browser;
use clickcast_model::{Error, ErrorCode, Result, text::cut};
use clickcast_report::baseline::{Baseline, Observation, PictureSet, compare, disagreement, learn, record};

use super::observer::{self, Guide, Purpose, leave_out_toasts, observe};
use crate::{CallContext, plan::RunPlan};

/// Two runs can agree by chance on a number of one digit.
const MIN_RUNS: usize = 3;
pub const MAX_RUNS: usize = 8;
const ONE_RUN: &str = "If the flow changes data, reset that before each check, and record one run with --update --runs 1. \
    If the page just varies, do the same and write patterns into the baseline, which updates keep.";

pub struct Recorded {
    pub baseline: Baseline,
    pub pictures: PictureSet,
    pub runs: Vec<Observation>,
    pub warnings: Vec<String>,
}

fn disagree(how: &str) -> Error {
    Error::new(
        ErrorCode::ExpectationFailed,
        format!("the runs disagree, so no baseline was written: {}", cut(how, 400)),
    )
    .hint(ONE_RUN)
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
                &last.map_or("each brings something new".into(), |(step, how)| format!("in step {step}, {how}")),
            ));
        }
        let guide = Guide { baseline, pictures: Some(&*pictures).filter(|_| !is_stale), purpose: Purpose::Repeat };
        let next = observe(plan, browser, guide, call_context).await?;
        if let Some(error) = next.failure {
            return Err(disagree(&format!("run {} failed in {}", done.len() + 1, error.message)));
        }
        done.push(next.observation);
        check_data(&original, done, runs)?;
        let before = baseline.clone();
        if !learn(baseline, done) {
            return Err(disagree("no patterns fit them all"));
        }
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
    Ok(recorded)
}

/// A flow that writes, and then never looks as it first did, has changed its own data. No pattern should hide that.
fn check_data(original: &Baseline, runs: &[Observation], wanted: Option<usize>) -> Result<()> {
    if runs.len() != wanted.map_or(MIN_RUNS, |wanted| wanted.min(MIN_RUNS)) || !runs[0].events.has_written {
        return Ok(());
    }
    match runs[1..].iter().map(|run| disagreement(original, run)).collect::<Option<Vec<_>>>().as_deref() {
        Some([(step, how), ..]) => {
            Err(disagree(&format!("the flow seems to change data. In step {step} of the second run, {how}")))
        }
        _ => Ok(()),
    }
}
