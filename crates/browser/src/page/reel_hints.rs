//! What a reel needs to know of the page: the control in use, and where the others are.

use clickcast_model::{Result, geometry::Rect, timeline::OptionList};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{ActionContext, Page, api};
use crate::{Progress, frame::Element};

/// The first control that a step aimed at.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct ControlHints {
    /// Empty if it has none that a caption could show.
    pub name: String,
    /// The box of its label.
    pub label: Option<Rect>,
    /// Its options, if it is a `<select>`.
    pub list: Option<OptionList>,
}

impl Page {
    /// The boxes of the main frame's controls that are in view.
    pub async fn control_boxes(&self, progress: &Progress) -> Result<Vec<Rect>> {
        let context = self.context(progress);
        context.call(&context.tab()?, api::controlBoxes()).await
    }

    /// The boxes on screen of all that a selector matches.
    pub async fn boxes_of(&self, selector: &str, progress: &Progress) -> Result<Vec<Rect>> {
        let context = self.context(progress);
        Ok(context.boxes_matching(&context.frames().await?, selector).await?.unwrap_or_default())
    }
}

impl ActionContext<'_> {
    /// `local` is the control's box in its own frame, and `on_screen` the same box in a screenshot.
    pub async fn note_control(self, Element { frame, handle }: &Element, local: Rect, on_screen: Rect) {
        if !self.options.for_reel || self.page.control.lock().is_some() {
            return;
        }
        let Ok(mut hints) = self.call(frame, api::controlHints(*handle)).await else { return };
        let scale = on_screen.width / local.width.max(1.0);
        hints.label = hints.label.map(|Rect { x, y, width, height }| Rect {
            x: on_screen.x + (x - local.x) * scale,
            y: on_screen.y + (y - local.y) * scale,
            width: width * scale,
            height: height * scale,
        });
        *self.page.control.lock() = Some(hints);
    }
}
