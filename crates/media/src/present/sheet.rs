//! The contact sheet: every key frame in one picture, with its findings boxed.

use std::cmp::Reverse;

use clickcast_model::{
    Result,
    evidence::{Analysis, Finding, KeyFrame, PixelBox},
    geometry::Size,
};
use tokio_util::sync::CancellationToken;

use super::{
    board::{Layout, Panel, Tag, outline},
    each_of, largest_scale,
    region::{crop_notice, project, share, size_of, surround, union, whole},
    seconds,
};
use crate::{
    Picture,
    area::{area_of, box_of},
    footage::Footage,
    picture::scaled,
};

const BUDGET: usize = 1750;
/// The maximum boxes in a cell. More would hide it.
const MAX_BOXES: usize = 3;
/// The maximum share of a cell that a box may cover. A larger box points at nothing, and a larger crop gains nothing.
const MAX_SHARE: f64 = 0.6;
/// In CSS pixels: how much of its surroundings a cropped cell shows of a finding.
const MARGIN: f64 = 16.0;

#[derive(Debug, Clone, Copy)]
pub struct SheetOptions {
    /// What every cell is cropped to.
    pub region: Option<PixelBox>,
    /// In tokens.
    pub budget: usize,
    /// Whether a cell is cropped further, to the findings that it stands for, so that a small sheet can be read.
    pub crops_cells: bool,
}

impl SheetOptions {
    pub fn of(region: Option<PixelBox>) -> Self {
        Self { region, budget: BUDGET, crops_cells: false }
    }

    /// The arrangement that shows the cells largest, and their scale.
    fn arrange(self, frame: Size, count: usize) -> (Layout, f64) {
        let (view, is_crop) = (self.region.map_or(frame, size_of), self.region.is_some());
        let with = |columns| {
            let layout = |scale| Layout { cell: scaled(view, scale), count, columns, is_crop };
            let scale = largest_scale(1.0, self.budget, |scale| layout(scale).size());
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
    pub fn scale(self, footage: &Footage, analysis: &Analysis) -> f64 {
        self.arrange(footage.size(), analysis.keyframes.len().max(1)).1
    }
}

/// A key frame's findings with their positions: those that deserve attention, and then the latest to begin.
fn ranked<'a>(analysis: &'a Analysis, key: &KeyFrame) -> Vec<(usize, &'a Finding)> {
    let mut findings: Vec<_> = key.findings.iter().map(|&position| (position, &analysis.findings[position])).collect();
    findings.sort_by_key(|&(position, finding)| Reverse((finding.attention, position)));
    findings
}

/// A cell's time and findings. One with none names the scroll or the motion that led to it.
fn label(analysis: &Analysis, key: &KeyFrame, findings: &[(usize, &Finding)], since: f64) -> String {
    let name = |(position, finding): (usize, &Finding)| format!("F{} {}", position + 1, finding.kind.words());
    let time = format!("{} s", seconds(key.time));
    let [first, ref others @ ..] = findings[..] else {
        let mut findings = analysis.findings.iter().enumerate();
        let last = findings.rfind(|(_, finding)| (since..=key.time).contains(&finding.end));
        return last.map_or(time.clone(), |last| format!("{time} · after {}", name(last)));
    };
    let others: String = others.iter().map(|(position, _)| format!(" · F{}", position + 1)).collect();
    format!("{time} · {}{}{others}", if first.1.attention { "! " } else { "" }, name(first))
}

/// The part of `view` that shows a cell's findings largest, in the cell's shape. `None` if that is most of it.
fn crop_to(findings: &[(usize, &Finding)], view: PixelBox, cell: Size, scale: f64) -> Option<PixelBox> {
    let is_flagged = findings.first()?.1.attention;
    let own = findings.iter().filter(|(_, finding)| finding.attention == is_flagged).map(|(_, finding)| finding.area);
    let area = box_of(project(union(own)?, view, 1.0)?);
    let margin = (MARGIN * scale) as u32;
    let zoom = [(area[2], cell.width), (area[3], cell.height)]
        .map(|(side, room)| f64::from(side + 2 * margin) / f64::from(room));
    let [x, y, width, height] = surround(area, 0, scaled(cell, zoom[0].max(zoom[1]).max(scale)), size_of(view));
    let crop = [x + view[0], y + view[1], width, height];
    (share(crop, size_of(view)) <= MAX_SHARE).then_some(crop)
}

fn box_findings(cell: &mut Picture, findings: &[(usize, &Finding)], view: PixelBox) {
    let scale = f64::from(cell.width()) / f64::from(view[2]);
    let most = MAX_SHARE * f64::from(cell.width() * cell.height());
    let boxes: Vec<_> = findings
        .iter()
        .filter_map(|(position, finding)| Some((position, project(finding.area, view, scale)?)))
        .filter(|(_, area)| (area.width() * area.height()) as f64 <= most)
        .map(|(position, area)| (position, area.grown(4)))
        .take(MAX_BOXES)
        .collect();
    boxes.iter().for_each(|&(_, area)| outline(cell, area, 2));
    // The label is enough to name a finding that is alone.
    for &(position, area) in boxes.iter().filter(|_| findings.len() > 1) {
        Tag::new(&format!("F{}", position + 1)).attach(cell, area);
    }
}

/// Draws the contact sheet. Findings are named F1, F2 and so on, by their position in the analysis.
pub fn sheet(footage: &Footage, analysis: &Analysis, options: SheetOptions) -> Result<Picture> {
    let last = [KeyFrame { frame: footage.frame_at(analysis.end), time: analysis.end, findings: Vec::new() }];
    let keyframes = if analysis.keyframes.is_empty() { &last[..] } else { &analysis.keyframes };
    let view = options.region.unwrap_or(whole(footage.size()));
    let (layout, _) = options.arrange(footage.size(), keyframes.len());

    let mut panels = Vec::new();
    let frames: Vec<_> = keyframes.iter().map(|key| key.frame).collect();
    each_of(footage, &frames, &CancellationToken::new(), |_, picture| {
        let (position, key) = (panels.len(), &keyframes[panels.len()]);
        let mut findings = ranked(analysis, key);
        // The last cell shows where on the screen the others lie.
        let may_crop = position + 1 < keyframes.len() || findings.first().is_some_and(|first| first.1.attention);
        let crop = crop_to(&findings, view, layout.cell, footage.scale()).filter(|_| options.crops_cells && may_crop);
        let picture =
            if crop.or(options.region).is_some() { picture.crop(crop.unwrap_or(view).into())? } else { picture };
        let mut picture = picture.resize(layout.cell)?;
        findings.retain(|(_, finding)| {
            crop.is_none_or(|crop| {
                area_of(crop).intersection(area_of(finding.area)) == area_of(finding.area).intersection(area_of(view))
            })
        });
        box_findings(&mut picture, &findings, crop.unwrap_or(view));
        let mut label = label(
            analysis,
            key,
            &findings,
            position.checked_sub(1).map_or(analysis.start, |before| keyframes[before].time),
        );
        if let Some([x, y, width, height]) = crop {
            label += &format!(" · CROP {x},{y},{width},{height}");
        }
        panels.push(Ok(Panel { label, picture, is_crop: crop.is_some() }));
        Ok(())
    })?;
    layout.draw(&crop_notice(view, footage.size()), panels)
}
