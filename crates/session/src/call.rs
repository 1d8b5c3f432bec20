//! A call's context: the cancellation token and notice callback that a front end supplies.

use std::sync::Arc;

use clickcast_model::{Error, Result, request::Notice};
use tokio_util::sync::CancellationToken;

#[derive(Clone)]
pub struct CallContext {
    pub cancel: CancellationToken,
    pub notify: Arc<dyn Fn(Notice) + Send + Sync>,
}

impl CallContext {
    pub fn warn(&self, warnings: &[String]) {
        warnings.iter().cloned().for_each(|message| (self.notify)(Notice::Warning { message }));
    }

    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.cancel.run_until_cancelled(work).await.unwrap_or_else(|| Err(Error::cancelled()))
    }
}
