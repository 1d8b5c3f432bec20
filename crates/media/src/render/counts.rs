//! Counting what a run did, for its summary card.

use std::collections::HashSet;

use clickcast_model::{
    step::Status,
    timeline::{Event, EventKind, Gesture},
};

use crate::overlay::slides::Summary;

#[derive(Default)]
pub struct RunCounts {
    pages: HashSet<String>,
    clicks: usize,
    began: Option<f64>,
    seconds: f64,
    failure: Option<String>,
}

impl RunCounts {
    pub fn add(&mut self, event: &Event) {
        match &event.kind {
            EventKind::Navigation { url } | EventKind::Popup { url } => self.pages.extend(page(url).map(str::to_owned)),
            EventKind::Pointer { gesture: Gesture::Click | Gesture::DoubleClick, .. } => self.clicks += 1,
            EventKind::Step { caption, status, end, .. } => {
                self.seconds = end - *self.began.get_or_insert(event.time);
                if *status == Status::Failed {
                    self.failure.get_or_insert_with(|| caption.clone());
                }
            }
            _ => {}
        }
    }

    pub fn summary(self) -> Summary {
        Summary { pages: self.pages.len(), clicks: self.clicks, seconds: self.seconds.max(0.0), failure: self.failure }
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
    use clickcast_model::geometry::Point;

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
        let mut counts = RunCounts::default();
        (urls.map(|url| EventKind::Navigation { url: url.into() }).into_iter())
            .chain([Gesture::Move, Gesture::Click, Gesture::DoubleClick, Gesture::Drop].map(pointer))
            .chain([step(Status::Skipped, 2.0), step(Status::Failed, 3.0), step(Status::Failed, 4.5)])
            .for_each(|kind| counts.add(&Event { time: 1.0, step: None, kind }));
        let Summary { pages, clicks, seconds, failure } = counts.summary();
        assert_eq!((pages, clicks, seconds, failure.as_deref()), (3, 2, 3.5, Some("Until 3")));
    }
}
