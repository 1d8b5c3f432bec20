//! The napi boundary: JSON and buffers go in, and a stream of JSON messages comes out.

pub mod handles;
mod methods;
mod request;

use std::sync::Arc;

use clickcast_model::{Error, request::Notice};
use clickcast_session::CallContext;
use napi::bindgen_prelude::Buffer;
use napi_derive::napi;
use serde::Serialize;
use serde_json::Value;
use tokio::{
    runtime::Handle,
    sync::{Mutex, mpsc},
    task,
};
use tokio_util::sync::CancellationToken;

/// A call sends any number of notices, and then one result or error.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    Notice(Notice),
    Result(Value),
    Error(Error),
}

/// One call of a method, which starts when it is made.
#[napi]
pub struct Call {
    cancel: CancellationToken,
    messages: Mutex<mpsc::UnboundedReceiver<Message>>,
}

#[napi]
impl Call {
    #[napi(constructor, catch_unwind)]
    pub fn new(method: String, request: String, buffers: Option<Vec<Buffer>>) -> Self {
        // Copied, since JavaScript may change them, or its thread may end, while the method runs.
        let buffers: Vec<_> = buffers.iter().flatten().map(|buffer| buffer.to_vec()).collect();
        let (sender, messages) = mpsc::unbounded_channel();
        let cancel = CancellationToken::new();
        let notices = sender.clone();
        let notify = Arc::new(move |notice| drop(notices.send(Message::Notice(notice))));
        let call_context = CallContext { cancel: cancel.clone(), notify };
        napi::bindgen_prelude::spawn(async move {
            // On a thread of its own, a method can block on files, and its panic ends nothing else.
            let work = task::spawn_blocking(move || {
                Handle::current().block_on(methods::call(&method, &request, &buffers, call_context))
            });
            let result = work.await.unwrap_or_else(|panic| Err(Error::internal(format!("clickcast failed: {panic}"))));
            drop(sender.send(result.map_or_else(Message::Error, Message::Result)));
        });
        Self { cancel, messages: Mutex::new(messages) }
    }

    /// The next message. Pulling keeps them in order, and holds the event loop open only while someone waits.
    #[napi]
    pub async fn next(&self) -> napi::Result<String> {
        let ended = || Message::Error(Error::internal("the call has ended"));
        let message = self.messages.lock().await.recv().await.unwrap_or_else(ended);
        serde_json::to_string(&message).map_err(|cause| napi::Error::from_reason(cause.to_string()))
    }

    #[napi(catch_unwind)]
    pub fn cancel(&self) {
        self.cancel.cancel();
    }
}

/// Nobody is left to hear the result, as when a worker thread is ended.
impl Drop for Call {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

/// The published JSON Schemas, by name.
#[napi(catch_unwind)]
pub fn schemas() -> String {
    methods::schemas().to_string()
}

/// Names the issue tracker, which only the installed package knows.
#[napi(catch_unwind)]
pub fn set_tracker(url: String) {
    clickcast_report::support::set_tracker(&url);
}
