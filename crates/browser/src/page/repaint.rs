//! What the page knows about why its pixels may have changed. The pixels themselves are compared elsewhere.

use clickcast_model::{Result, geometry::Rect};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Page, api};
use crate::Progress;

/// Boxes in the viewport, about the actions since this was last taken.
#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct Repaint {
    /// What the pointer or the focus came to or left, and so may have changed its style.
    pub hovered: Vec<Rect>,
    /// What the actions changed in the document.
    pub mutated: Vec<Rect>,
    /// Whether they changed anything there, however large, or scrolled, played or animated something.
    pub has_mutations: bool,
    /// Animations and videos that were running already.
    pub moving: Vec<Rect>,
    /// The canvases that have stayed in their place.
    pub canvases: Vec<Rect>,
    /// How much a phone has shrunk the page. The boxes above allow for it.
    pub zoom: f64,
}

impl Page {
    /// None if the document is not the one that the actions began in. With `only_canvases`, a frame without one
    /// gives no boxes, which saves it a search.
    pub async fn take_repaint(&self, only_canvases: bool, progress: &Progress) -> Result<Option<Repaint>> {
        let context = self.context(progress);
        let (frames, mut all) = (context.frames().await?, None);
        for (frame, part) in context.call_each(&frames, api::takeRepaint(only_canvases)).await? {
            if frame.parent.is_none() {
                all = part;
            } else if let Some((all, part)) = all.as_mut().zip(part) {
                all.has_mutations |= part.has_mutations;
                all.hovered.extend(context.in_viewport(&frames, &frame, part.hovered).await);
                all.mutated.extend(context.in_viewport(&frames, &frame, part.mutated).await);
                all.moving.extend(context.in_viewport(&frames, &frame, part.moving).await);
                all.canvases.extend(context.in_viewport(&frames, &frame, part.canvases).await);
            }
        }
        Ok(all)
    }
}
