//! The events of a page that another program drives, such as Playwright.

use std::{sync::Arc, time::Duration};

use clickcast_model::timeline::EventKind;

use crate::{
    Clock, Sink,
    source_maps::{LoopbackLoader, parse_stack},
    tracker::PageTracker,
};

const SOURCE_MAP_TIMEOUT: Duration = Duration::from_secs(1);

/// Reads the in-page script's reports, and holds back floods, as for a page of our own.
#[derive(Clone)]
pub struct ExternalPage(Arc<PageTracker>);

impl ExternalPage {
    pub fn new(clock: Clock, sink: Sink) -> Self {
        Self(Arc::new(PageTracker::new(clock, sink)))
    }

    /// `stack` is an exception's.
    pub fn event(&self, time: f64, kind: EventKind, stack: &str) {
        match kind {
            EventKind::Exception { message, source, .. } => self.0.exception(time, message, source, parse_stack(stack)),
            other => self.0.emit_at(time, other),
        }
    }

    /// Emits the events that wait for source maps. Call it after each batch of events and reports.
    pub async fn catch_up(&self) {
        self.0.release_waiting(&LoopbackLoader, SOURCE_MAP_TIMEOUT).await;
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
