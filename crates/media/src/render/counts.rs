//! Counting what a reel showed, for its summary card.

use std::collections::HashSet;

use clickcast_model::{step::Status, timeline::Gesture};

use super::segment::StepSegment;
use crate::overlay::slides::Summary;

#[derive(Default)]
pub struct RunCounts {
    /// The URL that hidden steps have left the page at.
    hidden_url: Option<String>,
    pages: HashSet<String>,
    clicks: usize,
    failure: Option<String>,
}

impl RunCounts {
    pub fn add(&mut self, segment: &StepSegment) {
        if segment.is_hidden() {
            self.hidden_url = segment.urls.last().cloned().or(self.hidden_url.take());
            return;
        }
        let start = self.hidden_url.take();
        self.pages.extend(start.iter().chain(&segment.urls).filter_map(|url| page(url)).map(str::to_owned));
        let is_click = |gesture| matches!(gesture, Gesture::Click | Gesture::DoubleClick);
        self.clicks += segment.touches.iter().filter(|touch| is_click(touch.gesture)).count();
        if let Some(label) = segment.label.as_ref().filter(|label| label.status == Status::Failed) {
            self.failure.get_or_insert_with(|| label.caption.clone());
        }
    }

    pub fn summary(&self) -> Summary {
        Summary { pages: self.pages.len(), clicks: self.clicks, failure: self.failure.clone() }
    }
}

/// A URL without its fragment, unless that is a route such as `#/cart`. `None` for the browser's own pages.
fn page(url: &str) -> Option<&str> {
    let page = match url.split_once('#') {
        Some((_, fragment)) if fragment.len() > 1 && fragment.starts_with(['/', '!']) => url,
        Some((page, _)) => page,
        None => url,
    };
    (!page.is_empty() && !page.starts_with("about:") && !page.starts_with("chrome-error:")).then_some(page)
}

#[cfg(test)]
mod tests {
    use clickcast_model::{
        geometry::Point,
        timeline::{Event, EventKind},
    };

    use super::*;

    #[test]
    fn counts_distinct_pages_clicks_and_the_first_failure() {
        let urls = ["about:blank", "http://a/", "http://a/#top", "http://a/#/", "http://a/#/cart", "http://a/b"];
        let pointer = |gesture| EventKind::Pointer { gesture, at: Point::default(), target: None };
        let step = |status, end| EventKind::Step {
            action: "click".into(),
            caption: format!("Until {end}"),
            status,
            end,
            hold: 1.0,
        };
        let (mut counts, mut next) = (RunCounts::default(), StepSegment::default());
        (urls.map(|url| EventKind::Navigation { url: url.into() }).into_iter())
            .chain([Gesture::Move, Gesture::Click, Gesture::DoubleClick, Gesture::Drop].map(pointer))
            .chain([step(Status::Skipped, 2.0), step(Status::Failed, 3.0), step(Status::Failed, 4.5)])
            .filter_map(|kind| next.add(Event { time: 1.0, step: None, kind }, 0))
            .for_each(|segment| counts.add(&segment));
        let Summary { pages, clicks, failure } = counts.summary();
        assert_eq!((pages, clicks, failure.as_deref()), (3, 2, Some("Until 3")));
    }
}
