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
    /// Animations and videos that were running already.
    pub moving: Vec<Rect>,
    /// The canvases that have stayed in their place.
    pub canvases: Vec<Rect>,
}

impl Page {
    /// None if the document is not the one that the actions began in.
    pub async fn take_repaint(&self, progress: &Progress) -> Result<Option<Repaint>> {
        let context = self.context(progress);
        let (frames, mut all) = (context.frames().await?, None);
        for (frame, part) in context.call_each(&frames, api::takeRepaint()).await? {
            if frame.parent.is_none() {
                all = part;
            } else if let Some((all, part)) = all.as_mut().zip(part) {
                all.hovered.extend(context.in_viewport(&frames, &frame, part.hovered).await);
                all.mutated.extend(context.in_viewport(&frames, &frame, part.mutated).await);
                all.moving.extend(context.in_viewport(&frames, &frame, part.moving).await);
                all.canvases.extend(context.in_viewport(&frames, &frame, part.canvases).await);
            }
        }
        Ok(all)
    }
}
