//! What console messages and exceptions hold besides their text: stacks, and the contents of objects. Not redacted.

use std::{collections::VecDeque, time::Duration};

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::watch;

use crate::source_maps::Place;

const MAX_KEPT: usize = 300;
/// A page that logs faster than it answers gets no more details.
const MAX_READING: usize = 50;

#[derive(Debug, Clone, Default)]
pub struct LoggedDetail {
    pub stack: Vec<Place>,
    /// Each object as the message's text shows it, and its contents.
    pub objects: Vec<(String, Value)>,
}

#[derive(Default)]
pub struct LoggedDetails {
    /// With the time of each one's event.
    kept: Mutex<VecDeque<(f64, LoggedDetail)>>,
    reading: watch::Sender<usize>,
}

impl LoggedDetails {
    pub fn of_event(&self, time: f64) -> Option<LoggedDetail> {
        self.kept.lock().iter().rfind(|(own, _)| *own == time).map(|(_, detail)| detail.clone())
    }

    /// Waits for the details that are being read.
    pub async fn wait(&self, timeout: Duration) {
        tokio::time::timeout(timeout, self.reading.subscribe().wait_for(|count| *count == 0)).await.ok();
    }

    /// True if there is room to read one more. `finish` has to follow.
    pub(crate) fn begin(&self) -> bool {
        self.reading.send_if_modified(|count| *count < MAX_READING && (*count += 1, true).1)
    }

    pub(crate) fn finish(&self, time: f64, detail: LoggedDetail) {
        let mut kept = self.kept.lock();
        kept.push_back((time, detail));
        if kept.len() > MAX_KEPT {
            kept.pop_front();
        }
        self.reading.send_modify(|count| *count -= 1);
    }
}
