//! What routes and replays make of a request, in terms that no protocol has.

use std::time::Duration;

use clickcast_model::traffic::{Exchange, Message};
use futures_util::future::BoxFuture;

pub enum Handling {
    /// It goes to the network, as it is or as this.
    Send(Option<Box<Exchange>>),
    Answer(u16, Message),
    /// As a lost connection does.
    Fail,
    /// It is never answered.
    Hang,
}

pub struct Plan {
    pub delay: Duration,
    /// What the request is held for after the delay.
    pub gate: Option<BoxFuture<'static, ()>>,
    pub handling: Handling,
    /// A route answers it, or makes it fail.
    pub is_mocked: bool,
}

impl From<Handling> for Plan {
    fn from(handling: Handling) -> Self {
        Self { delay: Duration::ZERO, gate: None, handling, is_mocked: false }
    }
}

/// The method that a CORS preflight asks about, if the request is one.
pub fn preflight_method(sent: &Exchange) -> Option<&str> {
    sent.request.header("access-control-request-method").filter(|_| sent.method == "OPTIONS")
}

/// Lets the page that sent a request read our answer to it.
pub fn allow_origin(sent: &Exchange, answer: &mut Message) {
    if let Some(origin) = sent.request.header("origin") {
        answer.set_header("access-control-allow-origin", origin);
        answer.set_header("access-control-allow-credentials", "true");
    }
}

/// Says yes to a preflight, for a request that we will answer ourselves.
pub fn allow_preflight(sent: &Exchange) -> Handling {
    let mut answer = Message::default();
    allow_origin(sent, &mut answer);
    for (asked, allowed) in [("method", "methods"), ("headers", "headers")] {
        let value = sent.request.header(&format!("access-control-request-{asked}")).unwrap_or_default();
        answer.set_header(&format!("access-control-allow-{allowed}"), value);
    }
    // The browser must ask the server again once the route has gone.
    answer.set_header("access-control-max-age", "0");
    Handling::Answer(204, answer)
}
