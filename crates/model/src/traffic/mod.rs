//! Requests with their headers and bodies. Only `redact` and what calls it make them fit to show or to store.

mod gist;
pub mod har;
mod lists;
mod redact;

use std::{borrow::Cow, collections::VecDeque, sync::Arc, time::SystemTime};

use serde_json::Value;

pub use self::{
    gist::Gist,
    lists::without_items,
    redact::{Strictness, redact_json, redact_markup, redact_text},
};

pub type Headers = Vec<(String, String)>;

/// A request and its answer. Each hop of a redirect is one.
#[derive(Debug, Clone)]
pub struct Exchange {
    /// From 1.
    pub number: u64,
    pub method: String,
    pub url: String,
    /// As in a request's event, or `websocket`.
    pub resource: String,
    pub request: Message,
    /// None until the answer begins.
    pub status: Option<u16>,
    pub response: Message,
    pub error: Option<String>,
    /// A route answered it, or made it fail.
    pub is_mocked: bool,
    pub started_at: SystemTime,
    /// Until the answer began, or the request failed.
    pub duration_ms: f64,
    /// The steps in which it was sent and answered.
    pub steps: [usize; 2],
    /// The latest messages of a socket or an event stream, and how many there have been.
    pub messages: VecDeque<SocketMessage>,
    pub message_count: usize,
}

#[derive(Debug, Clone, Default)]
pub struct Message {
    pub headers: Headers,
    pub body: Body,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Body {
    Kept(Arc<[u8]>),
    /// It has not arrived to its end.
    Unfinished,
    /// It was too large, or the browser no longer had it.
    Lost,
}

impl Default for Body {
    fn default() -> Self {
        Self::Kept(Arc::default())
    }
}

#[derive(Debug, Clone)]
pub struct SocketMessage {
    pub is_sent: bool,
    /// Seconds since the socket opened.
    pub time: f64,
    /// None if it is binary, or too long to keep.
    pub text: Option<String>,
    pub bytes: usize,
}

impl Message {
    pub fn new(headers: Headers, body: impl AsRef<[u8]>) -> Self {
        Self { headers, body: Body::Kept(body.as_ref().into()) }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// Replaces a header. An empty value removes it.
    pub fn set_header(&mut self, name: &str, value: &str) {
        self.headers.retain(|(own, _)| !own.eq_ignore_ascii_case(name));
        self.headers.extend((!value.is_empty()).then(|| (name.into(), value.into())));
    }

    /// In lower case, without its parameters.
    pub fn media_type(&self) -> String {
        self.header("content-type").unwrap_or_default().split(';').next().unwrap_or_default().trim().to_lowercase()
    }

    pub fn bytes(&self) -> &[u8] {
        if let Body::Kept(bytes) = &self.body { bytes } else { &[] }
    }

    /// None if the body is not text.
    pub fn text(&self) -> Option<&str> {
        std::str::from_utf8(self.bytes()).ok().filter(|text| !text.contains('\0'))
    }

    /// An object or an array, whatever the headers call it.
    pub fn json(&self) -> Option<Value> {
        json_in(self.text()?)
    }
}

fn json_in(text: &str) -> Option<Value> {
    text.trim_start().starts_with(['{', '[']).then(|| serde_json::from_str(text).ok())?
}

crate::patterns! {
    OPERATION = r"^\s*(?:#.*\s*)*(?:(query|mutation|subscription)\b\s*(\w*)[^{]*)?\{\s*(\w+)";
}

/// What a GraphQL or JSON-RPC request asks for, which its URL does not say.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Operation {
    pub name: String,
    /// It is a GraphQL query.
    pub only_reads: bool,
}

impl Exchange {
    pub fn new(method: &str, url: &str, resource: &str, request: Message) -> Self {
        Self {
            number: 0,
            method: method.into(),
            url: url.into(),
            resource: resource.into(),
            request,
            status: None,
            response: Message { headers: Vec::new(), body: Body::Unfinished },
            error: None,
            is_mocked: false,
            started_at: SystemTime::now(),
            duration_ms: 0.0,
            steps: [0; 2],
            messages: VecDeque::new(),
            message_count: 0,
        }
    }

    /// Whether a script asked for it and can read its answer.
    pub fn is_scripted(&self) -> bool {
        matches!(self.resource.as_str(), "fetch" | "xhr")
    }

    /// Whether it is a socket or an event stream, whose messages come at their own times.
    pub fn is_channel(&self) -> bool {
        let is_open_stream =
            self.response.media_type() == "text/event-stream" && self.response.body == Body::Unfinished;
        matches!(self.resource.as_str(), "websocket" | "eventsource") || is_open_stream
    }

    pub fn operation(&self) -> Option<Operation> {
        let body = self.request.json()?;
        let first = body.get(0).unwrap_or(&body);
        let parts = first["query"].as_str().and_then(|query| OPERATION.captures(query));
        let part = |position| Some(parts.as_ref()?.get(position)?.as_str()).filter(|part| !part.is_empty());
        let called = first["method"].as_str().filter(|_| first.get("jsonrpc").is_some());
        let name = first["operationName"].as_str().or(part(2)).or(part(3)).or(called)?;
        Some(Operation { name: name.into(), only_reads: parts.is_some() && part(1).is_none_or(|kind| kind == "query") })
    }

    /// Whether it may change data on the server.
    pub fn is_write(&self) -> bool {
        !matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS")
            && !self.operation().is_some_and(|operation| operation.only_reads)
    }

    /// The status and the error, or `pending`.
    pub fn result(&self) -> Cow<'static, str> {
        let parts: Vec<_> = self.status.iter().map(u16::to_string).chain(self.error.clone()).collect();
        if parts.is_empty() { "pending".into() } else { parts.join(" ").into() }
    }
}
