//! One Firefox process. It listens on a loopback port, and accepts a single session, which is ours.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
};

use clickcast_model::{Error, ErrorCode, Result};
use parking_lot::Mutex;
use serde_json::{Value, json, value::RawValue};

use super::{context::Context, profile::Profile};
use crate::{
    connection::{self, BROWSER, Connection, Listener, parse, text},
    process::{Fixes, Processes, START_TIMEOUT},
    socket,
    tracker::cut,
};

const LIBRARY_FIX: &str =
    "Install the missing library. `clickcast install firefox --with-deps` installs a Firefox with all that it needs.";
const FIXES: Fixes = Fixes {
    known: &[
        ("DISPLAY", "A window needs a display. Leave out --headful, or run under xvfb-run."),
        ("shared object", LIBRARY_FIX),
        ("shared libraries", LIBRARY_FIX),
    ],
    otherwise: "Check that it is a recent Firefox.",
};

const ENVIRONMENT: &[(&str, &str)] = &[
    ("MOZ_CRASHREPORTER_DISABLE", "1"),
    ("MOZ_DISABLE_AUTO_SAFE_MODE", "1"),
    // Without this, Firefox ignores the setting that keeps it from its settings server.
    ("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1"),
];

const EVENTS: &[&str] = &[
    "browsingContext",
    "network",
    "log.entryAdded",
    "input.fileDialogOpened",
    "script.message",
    "script.realmCreated",
];

/// What Firefox says in place of the result, when a promise is rejected and it has no stack for that.
const REJECTION: &str = "unable to build exceptionDetails for exception: ";

pub struct Instance {
    pub connection: Arc<Connection>,
    pub profile: Profile,
    pub version: String,
    /// Where downloads arrive.
    pub downloads: PathBuf,
    router: Arc<Router>,
    processes: Mutex<Option<Processes>>,
}

/// Hands events to the one context that is open.
#[derive(Default)]
struct Router(Mutex<Weak<Context>>);

impl Router {
    fn context(&self) -> Option<Arc<Context>> {
        self.0.lock().upgrade()
    }
}

impl Listener for Router {
    fn event(&self, _: &str, method: &str, params: &RawValue) {
        self.context().inspect(|context| context.event(method, &parse(params)));
    }

    fn disconnected(&self, why: &Error) {
        self.context().inspect(|context| context.tracker.browser_died(why));
    }
}

fn refusal(method: &str, reply: &Value) -> Error {
    let message = text(&reply["message"]);
    if let Some((_, thrown)) = message.split_once(REJECTION) {
        return Error::new(ErrorCode::ScriptError, cut(thrown.into()));
    }
    match text(&reply["error"]) {
        "no such frame" | "no such node" => connection::gone(),
        _ if ["AbortError", "InactiveActor", "Discarded"].iter().any(|sign| message.contains(sign)) => {
            connection::gone()
        }
        // That is where the page about a crash is shown.
        _ if message.contains("parent process browsing context") => {
            Error::new(ErrorCode::BrowserClosed, "the tab crashed")
        }
        "no such history entry" => Error::new(ErrorCode::NavigationError, message),
        "unknown command" => Error::unsupported(format!("this Firefox is too old: it does not know {method}"))
            .hint("Update Firefox, or use the engine chromium."),
        _ if method == "browsingContext.navigate" => {
            Error::new(ErrorCode::NavigationError, super::network::failure(message))
        }
        _ => Error::internal(format!("the browser refused {method}: {message}")),
    }
}

/// Firefox writes its port into the profile, once it listens.
fn socket_url(profile: &Path) -> Option<String> {
    let server: Value = serde_json::from_slice(&fs::read(profile.join("WebDriverBiDiServer.json")).ok()?).ok()?;
    let host = server["ws_host"].as_str()?;
    let host = if host.contains(':') && !host.starts_with('[') { format!("[{host}]") } else { host.into() };
    Some(format!("ws://{host}:{}/session", server["ws_port"].as_u64()?))
}

impl Instance {
    pub async fn launch(program: &Path, profile: Profile) -> Result<Self> {
        let mut processes = Processes::for_program(program, &FIXES)?;
        let (folder, downloads) =
            (processes.scratch.path().join("profile"), processes.scratch.path().join("downloads"));
        profile.write(&folder, &downloads).map_err(|cause| Error::io("write a profile in", &folder, cause))?;
        let mut command = processes.command(program);
        command.args(["--no-remote", "--remote-debugging-port", "0", "--profile"]).arg(&folder);
        command.args((!profile.headful).then_some("--headless")).envs(ENVIRONMENT.iter().copied());
        processes.spawn(command)?;
        let (processes, url) = processes.until_ready(move || std::future::ready(socket_url(&folder))).await?;

        let (connection, outgoing) = Connection::new(refusal);
        let (connection, router) = (Arc::new(connection), Arc::<Router>::default());
        let connected = socket::connect(&url, START_TIMEOUT, connection.clone(), outgoing, router.clone()).await;
        connected.map_err(|cause| processes.failure(program, &cause))?;
        let prompts = json!({ "default": "ignore", "beforeUnload": "ignore", "file": "ignore" });
        let capabilities = json!({ "capabilities": { "alwaysMatch": { "unhandledPromptBehavior": prompts } } });
        let greeting = async {
            let session = connection.call(BROWSER, "session.new", capabilities).await?;
            connection.call(BROWSER, "session.subscribe", json!({ "events": EVENTS })).await.map(|_| session)
        };
        let session = match tokio::time::timeout(START_TIMEOUT, greeting).await {
            Ok(Ok(session)) => session,
            Ok(Err(refused)) if connection.is_open() => return Err(processes.failure(program, &refused.message)),
            _ => return Err(processes.explain().await),
        };
        let version = format!("Firefox/{}", text(&session["capabilities"]["browserVersion"]));
        Ok(Self { connection, profile, version, downloads, router, processes: Mutex::new(Some(processes)) })
    }

    pub fn report_to(&self, context: &Arc<Context>) {
        *self.router.0.lock() = Arc::downgrade(context);
    }

    /// The profile is thrown away, so there is nothing to wait for Firefox to write.
    pub async fn close(&self) {
        self.connection.close(&connection::closed());
        let processes = self.processes.lock().take();
        if let Some(processes) = processes {
            processes.kill().await;
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        self.connection.close(&connection::closed());
    }
}
