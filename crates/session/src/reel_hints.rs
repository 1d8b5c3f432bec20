//! Gathers what a reel needs to know of a step, beyond its frames and its input.

use clickcast_browser::{ControlHints, Location, Progress};
use clickcast_model::{
    action::Action,
    geometry::Rect,
    step::{Step, Zoom},
    timeline::{ReelHints, ZoomTo},
};

use crate::{captions, session::Session};

fn around(boxes: &[Rect]) -> Option<Rect> {
    boxes.iter().copied().reduce(Rect::union)
}

/// A page without a title goes by its URL in some engines.
fn title_of(Location { url, title }: &Location) -> &str {
    if url.contains(title.as_str()) && title.contains(['/', ':']) { "" } else { title.trim() }
}

impl Session {
    /// The box of a step's `zoom` selector, if it has one that matches anything in view.
    pub(crate) async fn zoom_area(&self, step: &Step, progress: &Progress) -> Option<Rect> {
        let Some(Zoom::Selector(selector)) = &step.zoom else { return None };
        around(&self.page.boxes_of(selector, progress).await.ok()?)
    }

    /// The part of a step's hints that the page is asked for. `zoom_before` is the `zoom_area` before the step.
    pub(crate) async fn look_for_reel(&self, step: &Step, zoom_before: Option<Rect>, progress: &Progress) -> ReelHints {
        let (area, controls) = tokio::join!(self.zoom_area(step, progress), self.page.control_boxes(progress));
        let zoom = step.zoom.as_ref().and_then(|zoom| match zoom {
            Zoom::Off => Some(ZoomTo::Nothing),
            Zoom::Factor(factor) => Some(ZoomTo::Control(*factor)),
            Zoom::Selector(_) => area.or(zoom_before).map(ZoomTo::Area),
        });
        let whole = |Rect { x, y, width, height }| [x, y, width, height].map(|length| length.round() as u32);
        ReelHints {
            zoom,
            controls: controls.unwrap_or_default().into_iter().map(whole).collect(),
            ..ReelHints::default()
        }
    }

    pub(crate) fn reel_hints(
        &self,
        step: &Step,
        seen: ReelHints,
        control: Option<ControlHints>,
        location: Option<&Location>,
    ) -> ReelHints {
        let ControlHints { name, label, list } = control.unwrap_or_default();
        // A page's title often repeats a heading, which a mask may be hiding.
        let title = location.filter(|_| self.settings.context.mask.is_empty()).map_or("", title_of);
        ReelHints {
            hidden: step.hidden,
            speed: step.speed,
            dwell: step.dwell,
            caption: captions::plain(step, &name, title),
            name: self.name.clone().filter(|name| !name.trim().is_empty()),
            page_title: title.into(),
            field_label: label,
            list: list.filter(|_| matches!(step.action, Action::Select(_) | Action::Click(_))),
            ..seen
        }
    }
}
