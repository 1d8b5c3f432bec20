//! What a matcher waits for before it can say that something never happened. A scenario's `never` waits for the same.

use clickcast_browser::Outstanding;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Waiting {
    /// The requests that an input started, and that have no answer yet.
    pub unanswered: Vec<String>,
    /// A socket, a stream, a worker or a timer may yet bring something, although it owes no answer.
    pub in_grace: bool,
    /// What to name if the wait ends now.
    pub pending: Vec<String>,
    /// The page has broken the hooks that follow its work.
    pub blind: bool,
}

impl Waiting {
    /// `frames` are the answers of the in-page `outstanding`.
    pub fn of(frames: Vec<Value>) -> Self {
        let all = Outstanding::of_frames(frames);
        Self { unanswered: all.unanswered(), in_grace: all.is_in_grace(), pending: all.named(), blind: all.is_blind() }
    }
}
