//! Sends the protocol's commands, as `chromiumoxide_cdp` generates them.
//!
//! Events, and replies that hold more than ids, are read as plain JSON. Each Chrome release adds and drops fields and
//! enum values, and the generated types reject a whole message for one of those.

pub use chromiumoxide_cdp::cdp::{
    browser_protocol::{
        animation, browser, css, dom, emulation, fetch, input, io, log, network, page, performance, security, storage,
        target,
    },
    js_protocol::runtime,
};
use chromiumoxide_types::{Command, MethodId};
use clickcast_model::{Error, ErrorCode, Result};
use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::console;
use crate::connection::Connection;

pub type Reply = BoxFuture<'static, Result<Value>>;

/// Any command, serialised.
pub struct Request {
    method: MethodId,
    params: Value,
}

impl<C: Command> From<C> for Request {
    fn from(command: C) -> Self {
        Self { method: command.identifier(), params: json!(command) }
    }
}

impl Request {
    /// For a command that browsers have, and the generated types do not.
    pub fn untyped(method: &'static str, params: Value) -> Self {
        Self { method: method.into(), params }
    }

    /// Adds an option that the generated type cannot express.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.params[name] = value.into();
        self
    }
}

impl Connection {
    /// Sends a command at once, and gives its reply as JSON.
    pub fn ask(&self, session: &str, command: impl Into<Request>) -> Reply {
        let Request { method, params } = command.into();
        Box::pin(self.call(session, &method, params))
    }

    /// Sends a command, and gives its typed reply.
    pub async fn query<C: Command>(&self, session: &str, command: C) -> Result<C::Response> {
        C::response_from_value(self.ask(session, command).await?).map_err(Error::internal)
    }

    /// Sends a command whose reply does not matter.
    pub fn notify(&self, session: &str, command: impl Into<Request>) {
        let Request { method, params } = command.into();
        self.send(session, &method, params);
    }
}

/// Evaluates an expression, awaits its result and returns it by value.
pub fn evaluate(expression: impl Into<String>) -> runtime::EvaluateParams {
    let plain = runtime::EvaluateParams::new(expression);
    runtime::EvaluateParams { await_promise: Some(true), return_by_value: Some(true), ..plain }
}

/// The value in the reply to an evaluation, or what the script threw.
pub fn script_value(mut reply: Value) -> Result<Value> {
    match reply.get("exceptionDetails") {
        Some(details) => Err(Error::new(ErrorCode::ScriptError, console::exception(details))),
        None => Ok(reply["result"]["value"].take()),
    }
}

/// Runs a script in a session's present and future documents: in an isolated world, or else in the page's own.
pub fn add_script(source: impl Into<String>, world: Option<&str>) -> page::AddScriptToEvaluateOnNewDocumentParams {
    page::AddScriptToEvaluateOnNewDocumentParams {
        world_name: world.map(Into::into),
        run_immediately: Some(true),
        ..page::AddScriptToEvaluateOnNewDocumentParams::new(source)
    }
}

/// Gives files to the input that `target` names. The generated type would leave out an empty list, which clears it.
pub fn set_files(target: dom::SetFileInputFilesParams, files: &[std::path::PathBuf]) -> Request {
    Request::from(target).with("files", files.iter().map(|path| path.to_string_lossy()).collect::<Value>())
}

pub fn close_target(id: &str) -> target::CloseTargetParams {
    target::CloseTargetParams::new(id.to_owned())
}

pub fn detach(session: &str) -> target::DetachFromTargetParams {
    target::DetachFromTargetParams { session_id: Some(session.to_owned().into()) }
}

/// Asks for every new tab, frame and worker, paused until it has been prepared.
pub fn auto_attach() -> target::SetAutoAttachParams {
    target::SetAutoAttachParams { flatten: Some(true), ..target::SetAutoAttachParams::new(true, true) }
}

/// Lets such a paused target run.
pub const RESUME: runtime::RunIfWaitingForDebuggerParams = runtime::RunIfWaitingForDebuggerParams {};
