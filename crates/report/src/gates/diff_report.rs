//! Words a diff as a report, with a section for each step that changed.

use clickcast_model::text::count;

use super::{
    diff::{DiffSummary, StepDiff},
    side::Side,
};
use crate::change_report::{Appendix, ChangeReport, Pictures, Section};

/// The pictures of a step that changed.
pub struct StepImages {
    pub step: usize,
    pub pixels: u64,
    pub pictures: Pictures,
}

pub fn image_name(step: usize) -> String {
    format!("step-{step:04}.diff.png")
}

fn title(side: &Side, position: usize) -> String {
    let step = &side.sidecar.steps[position];
    let aim = ["selector", "into", "url", "key"].iter().find_map(|key| step.args.get(*key)?.as_str());
    let name = step.label.clone().unwrap_or_else(|| format!("{} {}", step.action, aim.unwrap_or_default()));
    format!("Step {position}: {name}")
}

fn left_out(step: &StepDiff) -> String {
    match step.left_out_pct {
        _ if !step.was_compared() => " · nothing was compared".into(),
        share if share > 0.0 => format!(" · {:.2}% left out", share.clamp(0.01, 99.99)),
        _ => String::new(),
    }
}

fn section(run: &Side, step: &StepDiff, images: Option<StepImages>) -> Section {
    let pixels = images.as_ref().map(|images| count(images.pixels as usize, "pixel") + ", ").unwrap_or_default();
    let share = if step.changed_pct < 0.01 { "under 0.01".into() } else { format!("{:.2}", step.changed_pct) };
    let regions = count(step.regions.len(), "region");
    let mut summary = format!("{pixels}{share}% of the frame, in {regions}{}", left_out(step));
    if step.baseline_index != step.run_index {
        summary += &format!(" · step {} of the baseline", step.baseline_index);
    }
    Section {
        title: title(run, step.run_index),
        summary,
        link: Some(("diff image", image_name(step.run_index))),
        text: Vec::new(),
        pictures: images.map(|images| images.pictures),
    }
}

/// `step_images` are in the order of their steps.
pub fn report(
    summary: &DiffSummary,
    [run, baseline]: [&Side; 2],
    step_images: Vec<StepImages>,
    warnings: &[String],
) -> ChangeReport {
    let (compared, unseen): (Vec<_>, Vec<_>) = summary.steps.iter().partition(|step| step.was_compared());
    let (changed, same): (Vec<_>, Vec<_>) = compared.into_iter().partition(|step| !step.regions.is_empty());
    let max_left_out = changed.iter().chain(&same).map(|step| step.left_out_pct).fold(0.0, f64::max);
    let mut headline = match changed.len() {
        0 if same.is_empty() => "Nothing was compared".into(),
        0 => format!("No change in {}", count(same.len(), "step")),
        some => format!("{some} of {} changed", count(summary.steps.len(), "step")),
    };
    if !summary.unmatched_steps.is_empty() {
        headline += &format!(", {} unmatched", summary.unmatched_steps.len());
    }
    if !unseen.is_empty() && unseen.len() < summary.steps.len() {
        headline += &format!(", {} not compared", unseen.len());
    }
    if max_left_out > 0.0 {
        headline += &format!(", up to {:.2}% of a frame left out", max_left_out.clamp(0.01, 99.99));
    }
    let line = |step: &StepDiff| title(run, step.run_index) + &left_out(step);
    let unmatched = summary.unmatched_steps.iter().map(|step| {
        let side = if step.side == "run" { run } else { baseline };
        format!("{} ({}): {}", title(side, step.index), step.side, step.reason)
    });
    let mut step_images = step_images.into_iter().peekable();
    let sections =
        changed.into_iter().map(|step| section(run, step, step_images.next_if(|next| next.step == step.run_index)));
    let unchanged = (!same.is_empty()).then(|| Appendix {
        title: format!("{} unchanged", count(same.len(), "step")),
        lines: same.into_iter().map(line).collect(),
    });
    ChangeReport {
        title: headline,
        facts: vec![("Before", baseline.path.display().to_string()), ("After", run.path.display().to_string())],
        summary: Vec::new(),
        warnings: warnings.iter().cloned().chain(unmatched).chain(unseen.into_iter().map(line)).collect(),
        sections: sections.collect(),
        appendices: unchanged.into_iter().collect(),
    }
}
