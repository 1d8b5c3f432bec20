//! The contact sheet: every key frame in one picture, with its findings boxed.

use clickcast_model::{
    Result,
    evidence::{Analysis, KeyFrame, PixelBox},
    geometry::Size,
};
use tokio_util::sync::CancellationToken;

use super::{
    board::{Layout, Panel, Tag, outline},
    each_of, largest_scale,
    region::{crop_notice, project, size_of, whole},
    seconds,
};
use crate::{Picture, analysis::is_feedback, footage::Footage, picture::scaled};

const BUDGET: usize = 1750;
/// The maximum boxes in a cell. More would hide it.
const MAX_BOXES: usize = 3;
/// The maximum share of a cell that one of several boxes may cover. A larger box points at nothing.
const MAX_BOX_SHARE: f64 = 0.6;

/// The arrangement that shows the cells largest, and their scale.
fn arrange(view: Size, count: usize, is_crop: bool) -> (Layout, f64) {
    let with = |columns| {
        let layout = |scale| Layout { cell: scaled(view, scale), count, columns, is_crop };
        let scale = largest_scale(1.0, BUDGET, |scale| layout(scale).size());
        (layout(scale), scale)
    };
    // An image with about a screen's aspect ratio reads best, so other shapes are penalised.
    let merit = |(layout, scale): &(Layout, f64)| {
        let size = layout.size();
        scale * (1.0 - 0.05 * (f64::from(size.width) / f64::from(size.height) / 1.6).ln().abs())
    };
    (2..=count).map(with).fold(with(1), |best, next| if merit(&next) > merit(&best) { next } else { best })
}

/// How large the sheet shows the footage: 1 is pixel for pixel.
pub fn sheet_scale(footage: &Footage, analysis: &Analysis, region: Option<PixelBox>) -> f64 {
    arrange(region.map_or(footage.size(), size_of), analysis.keyframes.len().max(1), region.is_some()).1
}

/// The positions of a key frame's findings, the latest to begin first. Feedback is named only where it is alone.
fn latest(footage: &Footage, analysis: &Analysis, key: &KeyFrame) -> Vec<usize> {
    let (feedback, own): (Vec<_>, Vec<_>) =
        key.findings.iter().partition(|&&position| is_feedback(footage, &analysis.findings[position]));
    let mut positions: Vec<usize> = if own.is_empty() { feedback } else { own };
    positions.sort_by(|&a, &b| analysis.findings[b].start.total_cmp(&analysis.findings[a].start));
    positions
}

/// A cell's label: its time and findings, with the kind of the latest, for which there is always room.
fn label(analysis: &Analysis, time: f64, positions: &[usize]) -> String {
    let mut label = format!("{} s", seconds(time));
    for (order, &position) in positions.iter().enumerate() {
        label += &format!(" · F{}", position + 1);
        if order == 0 || positions.len() <= 2 {
            label += &format!(" {}", analysis.findings[position].kind.to_string().replace('_', " "));
        }
    }
    label
}

fn box_findings(cell: &mut Picture, analysis: &Analysis, positions: &[usize], view: PixelBox, scale: f64) {
    let most = MAX_BOX_SHARE * f64::from(cell.width() * cell.height());
    let boxes: Vec<_> = positions
        .iter()
        .filter_map(|&position| Some((position, project(analysis.findings[position].area, view, scale)?)))
        .filter(|(_, area)| positions.len() == 1 || (area.width() * area.height()) as f64 <= most)
        .take(MAX_BOXES)
        .collect();
    boxes.iter().for_each(|(_, area)| outline(cell, area.grown(4), 2));
    // The label is enough to name a finding that is alone.
    for (position, area) in boxes.iter().filter(|_| positions.len() > 1) {
        Tag::new(&format!("F{}", position + 1)).attach(cell, area.grown(4));
    }
}

/// Draws the contact sheet. Findings are named F1, F2 and so on, by their position in the analysis.
pub fn sheet(footage: &Footage, analysis: &Analysis, region: Option<PixelBox>) -> Result<Picture> {
    let last = [KeyFrame { frame: footage.frame_at(analysis.end), time: analysis.end, findings: Vec::new() }];
    let keyframes = if analysis.keyframes.is_empty() { &last[..] } else { &analysis.keyframes };
    let view = region.unwrap_or(whole(footage.size()));
    let (layout, scale) = arrange(size_of(view), keyframes.len(), region.is_some());

    let mut panels = Vec::new();
    let frames: Vec<_> = keyframes.iter().map(|key| key.frame).collect();
    each_of(footage, &frames, &CancellationToken::new(), |_, picture| {
        let key = &keyframes[panels.len()];
        let mut picture = picture.crop(view.into())?.resize(layout.cell)?;
        let positions = latest(footage, analysis, key);
        box_findings(&mut picture, analysis, &positions, view, scale);
        let label = label(analysis, key.time, &positions);
        panels.push(Ok(Panel { label, picture }));
        Ok(())
    })?;
    layout.draw(&crop_notice(view, footage.size()), panels)
}
