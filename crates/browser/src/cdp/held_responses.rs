//! Holds back the answers to a page's scripts while its clock is stepped. Filming slows that clock, so a slow server
//! would otherwise look like a fast one.

use std::{collections::HashMap, time::Duration};

use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::{context::Context, protocol::fetch, text};

/// A quicker answer is no wait that anyone sees.
const MIN_WAIT: Duration = Duration::from_millis(100);
/// The longest that an answer is held for, on the page's clock and on the real one.
const MAX_WAIT: Duration = Duration::from_secs(2);
const MAX_REAL_WAIT: Duration = Duration::from_secs(10);
/// Requests that were given up never come back, so the list is emptied at this length.
const MAX_OPEN: usize = 1000;

/// When each open request was sent, on both clocks.
pub type SentTimes = HashMap<String, (Instant, f64)>;

impl Context {
    /// Notes a paused request. True if its answer has to be paused too.
    pub fn time_request(&self, paused: &Value) -> bool {
        let is_scripted = matches!(text(&paused["resourceType"]), "XHR" | "Fetch");
        let Some(time) = self.tracker.clock.stepped().filter(|_| is_scripted) else { return false };
        let sent = &mut self.state.lock().sent_times;
        if sent.len() >= MAX_OPEN {
            sent.clear();
        }
        sent.insert(text(&paused["requestId"]).into(), (Instant::now(), time.state().now));
        true
    }

    /// True if the answer is one of those, and will be resumed.
    pub fn hold_response(&self, session: &str, id: &str) -> bool {
        let sent = self.state.lock().sent_times.remove(id);
        let (Some((real, stepped)), Some(time)) = (sent, self.tracker.clock.stepped()) else { return false };
        let (wait, resume) = (real.elapsed(), fetch::ContinueRequestParams::new(id.to_owned()));
        if wait < MIN_WAIT || !time.state().filming {
            self.send(session, resume);
            return true;
        }
        let (time, connection, session) = (time.clone(), self.router.connection.clone(), session.to_owned());
        self.runtime.spawn(async move {
            timeout(MAX_REAL_WAIT, time.reached(stepped + wait.min(MAX_WAIT).as_secs_f64())).await.ok();
            connection.notify(&session, resume);
        });
        true
    }
}
