//! Speculation rules have the browser fetch pages ahead of a click, and `Fetch` never stops those requests. So where
//! each request has to be looked at, a page's rules are kept from taking effect.

use serde_json::Value;

use super::{
    protocol::{Request, fetch},
    text,
};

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
pub fn resume_response(paused: &Value) -> Request {
    let id = text(&paused["requestId"]).to_owned();
    let headers = paused["responseHeaders"].as_array().map(Vec::as_slice).unwrap_or_default();
    let entries = headers.iter().map(|header| fetch::HeaderEntry::new(text(&header["name"]), text(&header["value"])));
    let kept: Vec<_> = entries.filter(|header| !header.name.eq_ignore_ascii_case("speculation-rules")).collect();
    if kept.len() == headers.len() {
        return fetch::ContinueRequestParams::new(id).into();
    }
    let (response_code, response_headers) = (paused["responseStatusCode"].as_i64(), Some(kept));
    fetch::ContinueResponseParams { response_code, response_headers, ..fetch::ContinueResponseParams::new(id) }.into()
}
