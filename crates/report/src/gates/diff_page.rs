//! A diff as one page for people: before beside after, for each step that changed.

use clickcast_model::{evidence::PixelBox, geometry::Size, text::count};
use maud::{Markup, PreEscaped, html};

use super::{
    diff::{ChangedRegion, DiffSummary, StepDiff},
    side::Side,
};
use crate::html::{document, image_source};

const STYLE: &str = include_str!("diff_page.css");

/// The pictures of a step that changed.
pub struct StepImages {
    pub step: usize,
    /// Before and after.
    pub pngs: [Vec<u8>; 2],
    pub sizes: [Size; 2],
    pub pixels: u64,
    /// What was not compared.
    pub hidden: Vec<PixelBox>,
    /// Before, after and the changed pixels, or none.
    pub close_ups: Vec<Vec<u8>>,
}

fn image(png: &[u8], name: &str) -> Markup {
    // Base64 holds nothing to escape, and is most of the page.
    html! { img alt=(name) src=(PreEscaped(image_source("png", png))); }
}

fn title(side: &Side, position: usize) -> String {
    let step = &side.sidecar.steps[position];
    let aim = ["selector", "into", "url", "key"].iter().find_map(|key| step.args.get(*key)?.as_str());
    let name = step.label.clone().unwrap_or_else(|| format!("{} {}", step.action, aim.unwrap_or_default()));
    format!("Step {position}: {name}")
}

fn left_out(step: &StepDiff) -> Markup {
    let share = format!("{:.2}", step.left_out_pct.clamp(0.01, 99.99));
    html! {
        @if !step.was_compared() { " · nothing was compared" }
        @else if step.left_out_pct > 0.0 { " · " (share) "% left out" }
    }
}

fn pictures(step: &StepDiff, images: &StepImages) -> Markup {
    let hidden: String =
        images.hidden.iter().map(|[x, y, width, height]| format!("M{x} {y}h{width}v{height}h-{width}z")).collect();
    let ring = |&ChangedRegion { x, y, width, height }: &ChangedRegion| {
        let [size_x, size_y] = [images.sizes[1].width, images.sizes[1].height];
        let (left, top) = (x.saturating_sub(7).max(2), y.saturating_sub(7).max(2));
        let (right, bottom) =
            ((x + width + 7).min(size_x.saturating_sub(2)), (y + height + 7).min(size_y.saturating_sub(2)));
        format!("M{left} {top}H{right}V{bottom}H{left}z")
    };
    let rings: String = step.regions.iter().map(ring).collect();
    html! {
        .pair {
            @for ((name, png), size) in ["Before", "After"].iter().zip(&images.pngs).zip(images.sizes) {
                figure {
                    figcaption.muted { (name) @if images.sizes[0] != images.sizes[1] { ", " (size.width) "x" (size.height) } }
                    .frame {
                        (image(png, name))
                        @if images.sizes[0] == images.sizes[1] {
                            svg viewBox={ "0 0 " (size.width) " " (size.height) } {
                                path.hidden d=(hidden) {}
                                @for class in ["shade", "edge", "ring"] { path class=(class) d=(rings) {} }
                            }
                        }
                    }
                }
            }
        }
        .close {
            @for (name, png) in ["Before, close up", "After, close up", "Changed pixels"].iter().zip(&images.close_ups) {
                figure { figcaption.muted { (name) } .frame { (image(png, name)) } }
            }
        }
    }
}

pub fn page(
    summary: &DiffSummary,
    [run, baseline]: [&Side; 2],
    step_images: &[StepImages],
    warnings: &[String],
) -> String {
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
    let body = html! {
        h1 { (headline) }
        p.muted { "Before: " (baseline.path.display()) " · After: " (run.path.display()) }
        @for warning in warnings { p.warning { "Warning: " (warning) } }
        @for step in &summary.unmatched_steps {
            p.warning { (title(if step.side == "run" { run } else { baseline }, step.index)) " (" (step.side) "): " (step.reason) }
        }
        @for step in unseen { p.warning { (title(run, step.run_index)) (left_out(step)) } }
        @if !changed.is_empty() {
            label { input #marks type="checkbox" checked; " Box the changes, and tint what was not compared" }
        }
        @for step in changed {
            @let images = step_images.iter().find(|images| images.step == step.run_index);
            section.card {
                h2 { (title(run, step.run_index)) }
                p.muted {
                    @if let Some(images) = images { (count(images.pixels as usize, "pixel")) ", " }
                    @if step.changed_pct < 0.01 { "under 0.01" } @else { (format!("{:.2}", step.changed_pct)) }
                    "% of the frame, in " (count(step.regions.len(), "region")) (left_out(step))
                    @if step.baseline_index != step.run_index { " · step " (step.baseline_index) " of the baseline" }
                    " · " a href={ "step-" (format!("{:04}", step.run_index)) ".diff.png" } { "diff image" }
                }
                @if let Some(images) = images { (pictures(step, images)) }
            }
        }
        @if !same.is_empty() {
            details.card {
                summary { (count(same.len(), "step")) " unchanged" }
                @for step in same { p { (title(run, step.run_index)) (left_out(step)) } }
            }
        }
    };
    document(&headline, STYLE, "", &body)
}
