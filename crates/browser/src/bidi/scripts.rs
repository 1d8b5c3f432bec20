//! The scripts that each document gets, and calls into them.

use clickcast_model::{Error, ErrorCode, Result};
use serde_json::{Value, json};

use super::context::Context;
use crate::{
    connection::{gone, text},
    covers::CoverList,
    driver::{HOOKS_SCRIPT, PAGE_SCRIPT, cover_script},
    repeatable::Repeatable,
    rules::Rules,
    tracker::cut,
};

/// The realm that the in-page script runs in.
pub const SANDBOX: &str = "clickcast";

/// The channels on which a document speaks to us.
pub const REPORT: &str = "report";
pub const STOPPED: &str = "stopped";
pub const DRAGGED: &str = "dragged";
pub const WORKER_HELD: &str = "worker held";

/// Firefox says nothing when a document's loading is cut short.
const REPORT_STOP: &str = "let loaded = false;
addEventListener('load', () => (loaded = true));
document.addEventListener('readystatechange', () => {
  if (document.readyState === 'complete' && window === top) setTimeout(() => loaded || stopped());
});";

/// What these workers send cannot be stopped or given headers.
const HOLD_WORKERS: &str = "held => {
  if (self.ServiceWorkerContainer) ServiceWorkerContainer.prototype.register = () => new Promise(() => held());
  self.SharedWorker = new Proxy(SharedWorker, { construct: Native => (held(), new Native('data:text/javascript,')) });
}";

/// What a frame sends as it is closed or removed belongs to no frame, so the guard would never see it.
const DROP_LAST_REQUESTS: &str = "() => {
  const drop = (owner, name, instead) => (owner[name] = new Proxy(owner[name], {
    apply: (...call) => (/^(pagehide|unload|visibilitychange)$/.test(window.event?.type) ? instead() : Reflect.apply(...call)),
  }));
  drop(Navigator.prototype, 'sendBeacon', () => false);
  drop(XMLHttpRequest.prototype, 'send', () => {});
  drop(window, 'fetch', () => new Promise(() => {}));
}";

fn channels(names: &[&str]) -> Value {
    names.iter().map(|name| json!({ "type": "channel", "value": { "channel": name } })).collect()
}

fn in_page_script() -> Value {
    let source = format!(
        "(__clickcastReport, stopped, dragged) => {{ {PAGE_SCRIPT}\n__clickcast.synthesizeDrags(dragged);\n\
        __clickcast.keepSelectsShut();\n__clickcast.reportRepaints();\n{REPORT_STOP} }}"
    );
    json!({ "functionDeclaration": source, "arguments": channels(&[REPORT, STOPPED, DRAGGED]), "sandbox": SANDBOX })
}

pub fn for_every_document(rules: &Rules, repeatable: &Repeatable) -> Vec<Value> {
    // The hooks come first: they listen for the other script's greeting.
    let mut scripts = vec![json!({ "functionDeclaration": format!("() => {{ {HOOKS_SCRIPT}\n}}") }), in_page_script()];
    let declared = |script: &String| json!({ "functionDeclaration": format!("() => {script}") });
    scripts.extend(repeatable.script.as_ref().map(declared));
    if let Some(script) = repeatable.style_script("__clickcast") {
        scripts.push(json!({ "functionDeclaration": format!("() => {script}"), "sandbox": SANDBOX }));
    }
    if rules.examines_requests() {
        scripts.push(json!({ "functionDeclaration": HOLD_WORKERS, "arguments": channels(&[WORKER_HELD]) }));
    }
    scripts.extend(rules.guarded.then(|| json!({ "functionDeclaration": DROP_LAST_REQUESTS })));
    scripts
}

pub fn covering(covers: &CoverList) -> Value {
    json!({ "functionDeclaration": format!("() => {}", cover_script("__clickcast", covers)), "sandbox": SANDBOX })
}

/// The value as the protocol spells it, with a `type`.
fn outcome(mut reply: Value) -> Result<Value> {
    match reply.get("exceptionDetails") {
        Some(details) => Err(Error::new(ErrorCode::ScriptError, cut(text(&details["text"]).into()))),
        None => Ok(reply["result"].take()),
    }
}

impl Context {
    pub async fn run_in_page(&self, frame: &str, expression: &str) -> Result<Value> {
        let params = json!({
            "expression": expression, "target": { "context": frame }, "awaitPromise": true, "userActivation": true,
        });
        outcome(self.ask("script.evaluate", params).await?)
    }

    pub async fn run_in_sandbox(&self, frame: &str, expression: &str) -> Result<Value> {
        let params = json!({
            "expression": format!("typeof __clickcast === 'undefined' ? Symbol() : {expression}"),
            "target": { "context": frame, "sandbox": SANDBOX },
            "awaitPromise": true,
        });
        let result = outcome(self.ask("script.evaluate", params.clone()).await?)?;
        if result["type"] != "symbol" {
            return Ok(result);
        }
        // A frame's first, empty document is not given the script.
        let mut script = in_page_script();
        (script["target"], script["awaitPromise"]) = (params["target"].clone(), false.into());
        outcome(self.ask("script.callFunction", script).await?)?;
        let result = outcome(self.ask("script.evaluate", params).await?)?;
        if result["type"] == "symbol" { Err(gone()) } else { Ok(result) }
    }

    /// Has the in-page script of `frame` hold a node that the browser gave us.
    pub async fn hold(&self, frame: &str, node: &Value) -> Result<u64> {
        let params = json!({
            "functionDeclaration": "node => __clickcast.hold(node)",
            "arguments": [{ "sharedId": node["sharedId"] }],
            "target": { "context": frame, "sandbox": SANDBOX },
            "awaitPromise": false,
        });
        let held = outcome(self.ask("script.callFunction", params).await?).map_err(|_| gone())?;
        held["value"].as_f64().map(|handle| handle as u64).ok_or_else(gone)
    }
}
