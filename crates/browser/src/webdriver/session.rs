//! WebDriver's commands, over HTTP.

use std::time::Duration;

use clickcast_model::{Error, ErrorCode};
use reqwest::{Client, Method};
use serde_json::{Value, json};

const DIALOG_CHECK_GAP: Duration = Duration::from_millis(150);

#[derive(Clone)]
pub struct Session {
    client: Client,
    url: String,
}

/// Why a command did nothing.
#[derive(Debug, Clone)]
pub enum Refused {
    DialogOpen,
    /// The window, frame, element or document.
    Gone,
    /// The page has replaced something that WebDriver or our script relies on.
    Broken,
    /// The browser, its driver or any of its tabs has died.
    Ended,
    Script(String),
    Other(String),
}

pub type Answer<T = Value> = Result<T, Refused>;

impl From<Refused> for Error {
    fn from(refused: Refused) -> Self {
        match refused {
            Refused::DialogOpen => Self::new(ErrorCode::DialogOpen, "a dialog is waiting for its answer"),
            Refused::Gone => Self::new(ErrorCode::DocumentGone, "the document went away while it was being used"),
            Refused::Broken => {
                Self::unsupported("WebKit cannot drive a page that has broken built-ins such as JSON.stringify")
            }
            Refused::Ended => Self::new(ErrorCode::BrowserClosed, "the browser crashed or was closed"),
            Refused::Script(thrown) => Self::new(ErrorCode::ScriptError, thrown),
            Refused::Other(said) => Self::internal(format!("the browser refused a command: {said}")),
        }
    }
}

impl Refused {
    fn from_reply(value: &Value) -> Self {
        let (code, message) =
            (value["error"].as_str().unwrap_or_default(), value["message"].as_str().unwrap_or_default());
        match code {
            "unexpected alert open" => Self::DialogOpen,
            "no such window" | "no such frame" | "no such element" | "stale element reference" | "no such alert" => {
                Self::Gone
            }
            "javascript error" if message.contains("before the unload event") => Self::Gone,
            "javascript error" => Self::Script(message.into()),
            // So ends a command whose tab closes or crashes under it. The next one finds out which.
            "unknown error" if matches!(message, "" | "Could not parse script result") => Self::Gone,
            "invalid session id" => Self::Ended,
            _ if message.contains("ession deleted") || message.contains("ession terminated") => Self::Ended,
            _ => Self::Other(format!("{code}: {message}")),
        }
    }
}

impl Session {
    /// A server that has no session yet.
    pub fn at(port: u16) -> clickcast_model::Result<Self> {
        let client = crate::http::direct_client().build().map_err(Error::internal)?;
        Ok(Self { client, url: format!("http://127.0.0.1:{port}") })
    }

    /// Starts the browser, and gives what it says that it is.
    pub async fn begin(&mut self, capabilities: Value) -> Answer {
        let mut begun = self.post("/session", json!({ "capabilities": { "alwaysMatch": capabilities } })).await?;
        self.url += &format!("/session/{}", begun["sessionId"].as_str().unwrap_or_default());
        Ok(begun["capabilities"].take())
    }

    pub async fn get(&self, path: &str) -> Answer {
        self.send(Method::GET, path, None).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        self.send(Method::POST, path, Some(body)).await
    }

    pub async fn delete(&self, path: &str) -> Answer {
        self.send(Method::DELETE, path, None).await
    }

    /// Runs the body of a function in the frame that the session is in, and awaits its result.
    pub async fn execute(&self, script: &str, arguments: Value) -> Answer {
        self.post("/execute/sync", json!({ "script": script, "args": arguments })).await
    }

    /// None if a dialog holds the command up, which the server does not always notice.
    pub async fn unless_dialog<T>(&self, command: impl Future<Output = T>) -> Option<T> {
        let dialog = async {
            tokio::time::sleep(DIALOG_CHECK_GAP).await;
            while self.get("/alert/text").await.is_err() {
                tokio::time::sleep(DIALOG_CHECK_GAP).await;
            }
        };
        tokio::select! {
            done = command => Some(done),
            () = dialog => None,
        }
    }

    async fn send(&self, method: Method, path: &str, body: Option<Value>) -> Answer {
        let request = self.client.request(method, format!("{}{path}", self.url));
        let request = body.into_iter().fold(request, |request, body| request.json(&body));
        let response = request.send().await.map_err(|_| Refused::Ended)?;
        let worked = response.status().is_success();
        let mut reply: Value = response.json().await.map_err(|cause| Refused::Other(cause.to_string()))?;
        if worked { Ok(reply["value"].take()) } else { Err(Refused::from_reply(&reply["value"])) }
    }
}
