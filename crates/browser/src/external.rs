//! The events of a page that another program drives, such as Playwright.

use clickcast_model::timeline::EventKind;

use crate::{Clock, Sink, tracker::PageTracker};

/// Reads the in-page script's reports, and holds back floods, as for a page of our own.
pub struct ExternalPage(PageTracker);

impl ExternalPage {
    pub fn new(clock: Clock, sink: Sink) -> Self {
        Self(PageTracker::new(clock, sink))
    }

    pub fn event(&self, time: f64, kind: EventKind) {
        self.0.emit_at(time, kind);
    }

    pub fn report(&self, json: &str) {
        self.0.page_reported(json);
    }

    /// When text that holds `text` was first on screen.
    pub fn first_seen(&self, text: &str) -> clickcast_model::Result<Option<f64>> {
        self.0.seen.lock().first_time(text)
    }

    pub fn report_omitted(&self) {
        self.0.report_omitted();
    }
}
