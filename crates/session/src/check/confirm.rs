//! Tells a small change of pixels from a race in the app, whose layout may depend on how its document arrived.

use std::sync::Arc;

use clickcast_browser::Browser;
use clickcast_model::Result;
use clickcast_report::baseline::{PixelChange, compare};

use super::observer::{Guide, Observed, observe};
use crate::{CallContext, plan::RunPlan};

const MAX_RERUNS: usize = 2;
/// The percentage of a picture above which a change is believed at once.
const MAX_CHANGED: f64 = 1.0;

fn differs(pixels: &Option<PixelChange>) -> bool {
    pixels.as_ref().is_some_and(|change| !change.regions.is_empty())
}

/// If only a few pixels differ, runs the flow again, and clears each step that is then as its picture. Says which were.
pub async fn confirm_pixels(
    run: &mut Observed,
    plan: &RunPlan,
    browser: &Arc<Browser>,
    guide: Guide<'_>,
    call_context: &CallContext,
) -> Result<Option<String>> {
    let is_in_doubt = run.pixels.iter().any(differs)
        && guide.pictures.is_some_and(|pictures| pictures.repeatable)
        && run.pixels.iter().flatten().all(|change| change.changed_pct <= MAX_CHANGED)
        && run.failure.is_none()
        && compare(guide.baseline, &run.observation).is_as_expected();
    let mut cleared = Vec::new();
    for _ in 0..if is_in_doubt { MAX_RERUNS } else { 0 } {
        let again = observe(plan, browser, guide, call_context).await?;
        for (step, (own, other)) in run.pixels.iter_mut().zip(again.pixels).enumerate() {
            if differs(own) && other.is_some() && !differs(&other) {
                *own = other;
                cleared.push(step);
            }
        }
        if !run.pixels.iter().any(differs) {
            break;
        }
    }
    cleared.sort_unstable();
    let steps: Vec<_> = cleared.iter().map(usize::to_string).collect();
    Ok((!steps.is_empty())
        .then(|| format!("pixels differed in one run, and not in a later one: step {}", steps.join(", "))))
}
