//! One deadline and one way to cancel, handed to every wait of a call.

use std::time::Duration;

use clickcast_model::{Error, ErrorCode, Result};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

const MIN_LIMIT: Duration = Duration::from_secs(15);

#[derive(Debug, Clone)]
pub struct Progress {
    pub(crate) deadline: Instant,
    pub(crate) timeout: Duration,
    pub(crate) cancel: CancellationToken,
}

impl Progress {
    pub fn new(timeout: Duration, cancel: &CancellationToken) -> Self {
        Self { deadline: Instant::now() + timeout, timeout, cancel: cancel.clone() }
    }

    /// A new deadline with the same cancellation, for a phase that has its own timeout.
    pub fn renewed(&self, timeout: Duration) -> Self {
        Self::new(timeout, &self.cancel)
    }

    /// Sleeps in real time, past the deadline if need be.
    pub async fn sleep(&self, duration: Duration) -> Result<()> {
        self.cancel.run_until_cancelled(tokio::time::sleep(duration)).await.ok_or_else(cancelled)
    }

    /// Runs work within the deadline, even if a dialog is open or the tab has crashed.
    pub(crate) async fn limit<T>(&self, what: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
        let limited = tokio::time::timeout(self.timeout.max(MIN_LIMIT), work);
        self.cancel.run_until_cancelled(limited).await.ok_or_else(cancelled)?.map_err(|_| self.timed_out(what))?
    }

    pub(crate) fn timed_out(&self, waiting_for: impl std::fmt::Display) -> Error {
        let seconds = self.timeout.as_secs_f64();
        Error::new(ErrorCode::Timeout, format!("gave up after {seconds} s of waiting for {waiting_for}"))
    }
}

pub(crate) fn cancelled() -> Error {
    Error::new(ErrorCode::Cancelled, "cancelled")
}
