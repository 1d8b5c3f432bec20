//! What the DevTools Protocol and WebDriver BiDi share, over any transport: numbered calls out, replies and events in.

use std::{borrow::Cow, collections::HashMap};

use clickcast_model::{Error, ErrorCode, Result};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use tokio::sync::{mpsc, oneshot};

/// The session of the browser itself, and the only one in BiDi.
pub const BROWSER: &str = "";

/// Says what a refused command means, given its name and the whole reply.
pub type Refusal = fn(&str, &Value) -> Error;

pub trait Listener: Send + Sync {
    /// Called in the order in which the browser sent them, and before any later reply is delivered.
    fn event(&self, session: &str, method: &str, params: &RawValue);
    fn disconnected(&self, why: &Error);
}

pub struct Connection(Mutex<State>);

struct State {
    refusal: Refusal,
    outgoing: Result<mpsc::UnboundedSender<String>>,
    last_id: u64,
    calls: HashMap<u64, Call>,
}

struct Call {
    session: String,
    method: String,
    reply: oneshot::Sender<Result<Value>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u64>,
    method: Option<&'a str>,
    session_id: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

impl Connection {
    /// The transport sends whatever comes out of the receiver, and hangs up when that ends.
    pub fn new(refusal: Refusal) -> (Self, mpsc::UnboundedReceiver<String>) {
        let (sender, receiver) = mpsc::unbounded_channel();
        (Self(Mutex::new(State { refusal, outgoing: Ok(sender), last_id: 0, calls: HashMap::new() })), receiver)
    }

    /// Sends at once, so calls keep their order whenever they are awaited.
    pub fn call(&self, session: &str, method: &str, params: Value) -> impl Future<Output = Result<Value>> + use<> {
        let (reply, answer) = oneshot::channel();
        let mut state = self.0.lock();
        match state.write(session, method, params) {
            Ok(id) => {
                drop(state.calls.insert(id, Call { session: session.to_owned(), method: method.to_owned(), reply }))
            }
            Err(why) => drop(reply.send(Err(why))),
        }
        async { answer.await.unwrap_or_else(|_| Err(closed())) }
    }

    /// For commands whose outcome changes nothing for us.
    pub fn send(&self, session: &str, method: &str, params: Value) {
        self.0.lock().write(session, method, params).ok();
    }

    /// Messages that we do not understand are passed over.
    pub fn receive(&self, message: &[u8], listener: &dyn Listener) {
        let text = String::from_utf8_lossy(message);
        let Ok(incoming) = serde_json::from_str::<Incoming>(&text) else { return };
        if let (Some(method), Some(params)) = (incoming.method, incoming.params) {
            return listener.event(incoming.session_id.unwrap_or(BROWSER), method, params);
        }
        let Some(call) = incoming.id.and_then(|id| self.0.lock().calls.remove(&id)) else { return };
        let outcome = match incoming.error {
            None => Ok(incoming.result.map(parse).unwrap_or_default()),
            Some(_) => Err((self.0.lock().refusal)(&call.method, &read(&text))),
        };
        call.reply.send(outcome).ok();
    }

    /// The browser never answers the calls of a tab that has closed or crashed.
    pub fn fail_session(&self, session: &str, why: &Error) {
        for (_, call) in self.0.lock().calls.extract_if(|_, call| call.session == session) {
            call.reply.send(Err(why.clone())).ok();
        }
    }

    pub fn is_open(&self) -> bool {
        self.0.lock().outgoing.is_ok()
    }

    /// Fails every pending and later call.
    pub fn close(&self, why: &Error) {
        let mut state = self.0.lock();
        if state.outgoing.is_ok() {
            state.outgoing = Err(why.clone());
        }
        for (_, call) in state.calls.drain() {
            call.reply.send(Err(why.clone())).ok();
        }
    }

    /// The other end hung up.
    pub fn lost(&self, listener: &dyn Listener) {
        let why = Error::new(ErrorCode::BrowserClosed, "the browser crashed or was closed");
        if self.is_open() {
            listener.disconnected(&why);
        }
        self.close(&why);
    }
}

impl State {
    fn write(&mut self, session: &str, method: &str, params: Value) -> Result<u64> {
        self.last_id += 1;
        let mut message = json!({ "id": self.last_id, "method": method, "params": params });
        if session != BROWSER {
            message["sessionId"] = session.into();
        }
        self.outgoing.as_ref().map_err(Clone::clone)?.send(message.to_string()).map_err(|_| closed())?;
        Ok(self.last_id)
    }
}

pub fn closed() -> Error {
    Error::new(ErrorCode::BrowserClosed, "the browser was closed")
}

pub fn gone() -> Error {
    Error::new(ErrorCode::DocumentGone, "the document went away while it was being used")
}

/// A field that the protocol promises to be a string.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn parse(json: &RawValue) -> Value {
    read(json.get())
}

fn read(json: &str) -> Value {
    let json = mend_surrogates(json);
    // Firefox sends a logged object whole, however deep it is. A field that is too deep to read is left empty.
    let by_field = || {
        let fields: HashMap<String, &RawValue> = serde_json::from_str(&json).unwrap_or_default();
        fields
            .into_iter()
            .map(|(name, field)| (name, serde_json::from_str::<Value>(field.get()).unwrap_or_default()))
            .collect()
    };
    serde_json::from_str(&json).unwrap_or_else(|_| by_field())
}

/// A JavaScript string can hold half of a surrogate pair, which a Rust string cannot.
pub fn mend_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPES: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        regex::Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})")
            .expect("a fixed pattern")
    });
    ESCAPES.replace_all(json, |found: &regex::Captures| found.get(1).map_or(&found[0], |_| r"\ufffd").to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default)]
    struct Heard(Mutex<Vec<String>>);

    impl Listener for Heard {
        fn event(&self, _: &str, method: &str, _: &RawValue) {
            self.0.lock().push(method.into());
        }

        fn disconnected(&self, _: &Error) {
            self.0.lock().push("disconnected".into());
        }
    }

    #[tokio::test]
    async fn strange_messages_do_not_keep_a_reply_from_its_call() {
        let ((connection, _outgoing), heard) = (Connection::new(|_, _| gone()), Heard::default());
        let call = connection.call("tab", "Runtime.evaluate", json!({}));
        for message in ["not JSON", "[]", r#"{"id":99,"result":{}}"#, r#"{"method":"New.thing","params":{"x":1}}"#] {
            connection.receive(message.as_bytes(), &heard);
        }
        connection.receive(br#"{"id":1,"result":{"text":"\ud83d \ud83d\ude00 \\ud83d"}}"#, &heard);
        assert_eq!(call.await.unwrap()["text"], "\u{fffd} 😀 \\ud83d");
        assert_eq!(*heard.0.lock(), ["New.thing"]);
    }

    #[tokio::test]
    async fn a_dead_browser_fails_pending_and_later_calls() {
        let ((connection, _outgoing), heard) = (Connection::new(|_, _| gone()), Heard::default());
        let pending = connection.call("tab", "Page.navigate", json!({}));
        connection.lost(&heard);
        assert_eq!(pending.await.unwrap_err().code, ErrorCode::BrowserClosed);
        assert_eq!(
            connection.call(BROWSER, "Browser.getVersion", json!({})).await.unwrap_err().code,
            ErrorCode::BrowserClosed
        );
        assert_eq!(*heard.0.lock(), ["disconnected"]);
    }
}
