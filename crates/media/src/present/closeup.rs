//! Close-ups: a small finding before, during and after, pixel for pixel.

use clickcast_model::{
    Result,
    evidence::{Analysis, FindingKind, PixelBox},
    geometry::Size,
};

use super::{
    board::{Layout, Panel, outline},
    frame_near, is_within_limits,
    region::{crop_notice, project, size_of, surround},
    seconds, tokens,
};
use crate::{Picture, footage::Footage};

/// The margin in CSS pixels: enough of the surroundings to show where on the page this is.
const MARGIN: f64 = 24.0;
const MIN_SIZE: (f64, f64) = (224.0, 96.0);
/// The maximum tokens of a close-up. A larger one would cost about as much as a whole still.
const BUDGET: usize = 1000;
/// Seconds after which most transitions have ended.
const SETTLED: f64 = 0.4;

/// The plan for a close-up, whose cost is known before any frame is decoded.
pub struct Closeup {
    pub region: PixelBox,
    /// What each panel is called, and its frame.
    pub moments: Vec<(&'static str, usize)>,
    position: usize,
    area: PixelBox,
    layout: Layout,
}

impl Closeup {
    /// Plans a close-up of the finding at `position`. `None` if the finding is too large for one.
    pub fn of(footage: &Footage, analysis: &Analysis, position: usize) -> Option<Self> {
        let finding = &analysis.findings[position];
        let pixels = |length: f64| (length * footage.scale()) as u32;
        let least = Size { width: pixels(MIN_SIZE.0), height: pixels(MIN_SIZE.1) };
        let region = surround(finding.area, pixels(MARGIN), least, footage.size());

        let (first, during) = (frame_near(footage, finding.start), Self::frame_inside(footage, analysis, position));
        let before = first.min(during).checked_sub(1).map(|frame| ("before", frame));
        let mut moments = Vec::from_iter(before);
        if finding.kind == FindingKind::LastingChange {
            moments.push(("after", during));
        } else {
            let after = frame_near(footage, finding.end).max(during + 1);
            moments.push(("during", during));
            moments.extend((after < footage.frame_count() && finding.end < analysis.end).then_some(("after", after)));
        }

        let count = moments.len();
        let layouts = [count, 1].map(|columns| Layout { cell: size_of(region), count, columns, is_crop: true });
        let layout = layouts.into_iter().find(|layout| is_within_limits(layout.size(), BUDGET))?;
        Some(Self { region, moments, position, area: finding.area, layout })
    }

    /// The frame that best shows the finding at `position`.
    pub fn frame_inside(footage: &Footage, analysis: &Analysis, position: usize) -> usize {
        let finding = &analysis.findings[position];
        let key = analysis.keyframes.iter().find(|key| key.findings.contains(&position));
        // A long-lasting change may be covered by much else before its midpoint.
        let middle = || footage.frame_at(f64::midpoint(finding.start, finding.end).min(finding.start + SETTLED));
        key.map_or_else(|| middle().max(frame_near(footage, finding.start)), |key| key.frame)
    }

    pub fn tokens(&self) -> usize {
        tokens(self.layout.size())
    }

    pub fn draw(&self, footage: &Footage) -> Result<Picture> {
        let frames: Vec<_> = self.moments.iter().map(|&(_, frame)| frame).collect();
        let panels = self.moments.iter().zip(footage.pictures(&frames)?).map(|(&(name, frame), picture)| {
            let mut picture = picture.crop(self.region.into())?;
            // The same box in every panel is a fixed point against which a shift can be seen.
            project(self.area, self.region, 1.0).into_iter().for_each(|area| outline(&mut picture, area.grown(5), 1));
            Ok(Panel::new(format!("{name} · {} s", seconds(footage.time_of(frame))), picture))
        });
        self.layout.draw(&format!("{} · F{}", crop_notice(self.region, footage.size()), self.position + 1), panels)
    }
}
