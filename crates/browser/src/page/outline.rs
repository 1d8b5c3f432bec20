//! The page as lines, through all its frames, and a still in which the lines that vary look the same in every run.

use std::ops::Range;

use clickcast_model::{
    Result,
    geometry::{Point, Rect},
    outline::{LineCover, Outline},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Page, Still, api};
use crate::{Progress, frame::Frame};

/// An outline, and which of its lines each frame gave.
pub struct PageOutline {
    pub outline: Outline,
    frames: Vec<(Frame, Range<usize>)>,
}

#[derive(Deserialize, JsonSchema)]
pub struct CoveredLines {
    boxes: Vec<Rect>,
    changed: bool,
}

pub struct CoveredStill {
    pub still: Still,
    /// The boxes of the lines that got no stand-in.
    pub boxes: Vec<Rect>,
    /// Whether the page's text was changed for it.
    pub has_stand_ins: bool,
}

impl Page {
    /// `ignore` holds the selectors of what is left out.
    pub async fn outline(&self, ignore: &[String], progress: &Progress) -> Result<PageOutline> {
        let context = self.context(progress);
        let mut whole = PageOutline { outline: Outline::default(), frames: Vec::new() };
        let mut parts = context.call_each(&context.frames().await?, api::outline(ignore)).await?;
        // Frames are listed as they attach, which differs from run to run.
        parts.sort_by_cached_key(|(frame, part)| {
            (frame.parent.is_some(), part.url.split(['?', '#']).next().map(str::to_owned))
        });
        for (frame, mut part) in parts {
            let first = whole.outline.lines.len();
            whole.frames.push((frame.clone(), first..first + part.lines.len()));
            if frame.parent.is_none() {
                whole.outline = part;
            } else {
                whole.outline.lines.append(&mut part.lines);
                whole.outline.fonts.append(&mut part.fonts);
                whole.outline.cut |= part.cut;
            }
        }
        Ok(whole)
    }

    /// `outline` is the latest, and `ignore` what it was made with.
    pub async fn covered_still(
        &self,
        outline: &PageOutline,
        covers: &[LineCover],
        ignore: &[String],
        progress: &Progress,
    ) -> Result<CoveredStill> {
        let context = self.context(progress);
        let frames: Vec<_> = outline.frames.iter().map(|(frame, _)| frame.clone()).collect();
        let (mut boxes, mut changed) = (Vec::new(), Vec::new());
        for (frame, lines) in &outline.frames {
            let own = covers.iter().filter(|cover| lines.contains(&cover.line));
            let own: Vec<_> = own.map(|cover| LineCover { line: cover.line - lines.start, ..cover.clone() }).collect();
            if own.is_empty() && ignore.is_empty() {
                continue;
            }
            // A frame that has gone has nothing to cover.
            let Ok(covered) = context.call(&frame.id, api::coverLines(&own)).await else { continue };
            boxes.extend(context.in_viewport(&frames, frame, covered.boxes).await);
            changed.extend(covered.changed.then(|| frame.clone()));
        }
        let still = self.still(ignore, progress).await;
        context.call_each(&changed, api::uncoverLines()).await.ok();
        Ok(CoveredStill { still: still?, boxes, has_stand_ins: !changed.is_empty() })
    }

    /// The width of a sample in each font family. Web fonts count too, so it is best asked of a blank page.
    pub async fn font_widths(&self, families: &[String], progress: &Progress) -> Result<Vec<u32>> {
        let context = self.context(progress);
        let main: Vec<_> = context.frames().await?.into_iter().filter(|frame| frame.parent.is_none()).collect();
        Ok(context
            .call_each(&main, api::fontWidths(families))
            .await?
            .into_iter()
            .flat_map(|(_, widths)| widths)
            .collect())
    }

    /// Names the element at each point of the viewport.
    pub async fn describe_at(&self, points: &[Point], progress: &Progress) -> Result<Vec<String>> {
        let context = self.context(progress);
        let main: Vec<_> = context.frames().await?.into_iter().filter(|frame| frame.parent.is_none()).collect();
        Ok(context.call_each(&main, api::describeAt(points)).await?.into_iter().flat_map(|(_, names)| names).collect())
    }
}
