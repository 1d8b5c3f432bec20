//! Speculation rules have the browser fetch pages ahead of a click, and `Fetch` never stops those requests. So where
//! each request has to be looked at, a page's rules are kept from taking effect.

use serde_json::{Value, json};

use super::text;

/// The element stays in its place, where a framework expects to find it. Taking it out and back ends its rules.
pub const DISARM_SCRIPT: &str = "new MutationObserver(records => {
  const RULES = 'script[type=speculationrules i]';
  for (const { addedNodes } of records) for (const node of addedNodes) {
    if (!(node instanceof Element)) continue;
    const found = node instanceof HTMLScriptElement ? [node] : Element.prototype.querySelectorAll.call(node, RULES);
    for (const script of found) if (script.matches(RULES)) {
      script.type = 'text/plain';
      script.replaceWith(script);
    }
  }
}).observe(document, { childList: true, subtree: true })";

/// The command that lets a paused response go on, without the header that names a file of rules.
pub fn resume_response(paused: &Value) -> (&'static str, Value) {
    let headers = paused["responseHeaders"].as_array().map(Vec::as_slice).unwrap_or_default();
    let kept: Vec<_> =
        headers.iter().filter(|header| !text(&header["name"]).eq_ignore_ascii_case("speculation-rules")).collect();
    if kept.len() == headers.len() {
        return ("Fetch.continueRequest", json!({ "requestId": paused["requestId"] }));
    }
    let changed = json!({ "requestId": paused["requestId"], "responseCode": paused["responseStatusCode"], "responseHeaders": kept });
    ("Fetch.continueResponse", changed)
}
