//! Requests: watching them, adding headers to them, and answering a proxy.

use clickcast_model::{
    Result,
    timeline::{BlockReason, EventKind},
};
use serde_json::{Value, json};
use url::Url;

use super::context::{Arriving, Context};
use crate::{
    connection::text,
    guard::Outgoing,
    logins::{origin_of, wants_password},
    tracker::{LoadStage, Started, cut},
};

/// A larger body is not read, and so counts as a change.
const BODY_LIMIT: u32 = 1 << 20;

/// Firefox's words for a failure, and the ones that all engines report.
const FAILURES: &[(&str, &str)] = &[
    ("PROXY", "ERR_PROXY_CONNECTION_FAILED"),
    ("CONNECTION_REFUSED", "ERR_CONNECTION_REFUSED"),
    ("UNKNOWN_HOST", "ERR_NAME_NOT_RESOLVED"),
    ("deniedPortAccess", "ERR_UNSAFE_PORT"),
    ("PORT_ACCESS_NOT_ALLOWED", "ERR_UNSAFE_PORT"),
    ("NET_RESET", "ERR_CONNECTION_RESET"),
    ("NET_TIMEOUT", "ERR_TIMED_OUT"),
    ("REDIRECT_LOOP", "ERR_TOO_MANY_REDIRECTS"),
    ("FILE_NOT_FOUND", "ERR_FILE_NOT_FOUND"),
    ("_ABORT", "ERR_ABORTED"),
    ("CERT", "ERR_CERT_INVALID"),
    ("_ISSUER", "ERR_CERT_AUTHORITY_INVALID"),
];

pub fn failure(said: &str) -> String {
    let said = said.trim_start_matches("Error: ");
    FAILURES
        .iter()
        .find(|(sign, _)| said.contains(sign))
        .map_or_else(|| said.into(), |(_, name)| format!("net::{name}"))
}

pub fn proxy_configuration(proxy: &Url) -> Value {
    let place = format!("{}:{}", proxy.host_str().unwrap_or_default(), proxy.port_or_known_default().unwrap_or(1080));
    match proxy.scheme() {
        "http" => json!({ "proxyType": "manual", "httpProxy": place, "sslProxy": place }),
        // Given alone, Firefox speaks TLS to this one and sends it everything.
        "https" => json!({ "proxyType": "manual", "sslProxy": place }),
        socks => {
            json!({ "proxyType": "manual", "socksProxy": place, "socksVersion": if socks == "socks4" { 4 } else { 5 } })
        }
    }
}

pub fn header(name: &str, value: &str) -> Value {
    json!({ "name": name, "value": { "type": "string", "value": value } })
}

fn headers(request: &Value) -> impl Iterator<Item = &Value> {
    request["headers"].as_array().into_iter().flatten()
}

fn header_value<'a>(request: &'a Value, name: &str) -> Option<&'a str> {
    headers(request)
        .find(|header| text(&header["name"]).eq_ignore_ascii_case(name))
        .map(|found| text(&found["value"]["value"]))
}

/// None for a request that is the browser's own, or no traffic.
fn resource(request: &Value) -> Option<&'static str> {
    let has = |name| header_value(request, name).is_some();
    let url = text(&request["url"]);
    if has("access-control-request-method") || has("sec-websocket-key") || url.starts_with("data:") {
        return None;
    }
    Some(match (text(&request["destination"]), text(&request["initiatorType"])) {
        ("document" | "iframe" | "frame", _) => "document",
        ("script" | "worker", _) => "script",
        ("style", _) => "stylesheet",
        ("image", _) => "image",
        ("font", _) => "font",
        ("audio" | "video", _) => "media",
        ("manifest", _) => "manifest",
        (_, "fetch") => "fetch",
        (_, "xmlhttprequest") => "xhr",
        (_, "beacon" | "ping") => "ping",
        _ if header_value(request, "accept") == Some("text/event-stream") => "eventsource",
        _ => "other",
    })
}

impl Context {
    pub async fn prepare_network(&self) -> Result<()> {
        // An unanswered challenge would open a prompt that nobody sees.
        let mut phases = vec!["authRequired"];
        // Headers set for a whole tab would go to every origin, so each request is stopped and looked at.
        if self.rules.examines_requests() {
            phases.push("beforeRequestSent");
        }
        let intercept = self.ask("network.addIntercept", json!({ "phases": phases })).await?;
        self.state.lock().leftovers.push(("network.removeIntercept", intercept));
        if self.rules.guarded {
            let params = json!({ "dataTypes": ["request"], "maxEncodedDataSize": BODY_LIMIT });
            let collector = self.ask_for_all("network.addDataCollector", params).await?;
            self.state.lock().leftovers.push(("network.removeDataCollector", collector));
        }
        Ok(())
    }

    pub fn network_event(&self, name: &str, params: &Value) {
        let (tracker, request, frame) = (&self.tracker, &params["request"], text(&params["context"]));
        let id = text(&request["request"]);
        let status = params["response"]["status"].as_u64().and_then(|status| u16::try_from(status).ok());
        match name {
            "beforeRequestSent" if self.state.lock().blank.as_deref() == Some(frame) => self.serve_blank(id),
            "beforeRequestSent" => {
                self.request_began(frame, params);
                if params["isBlocked"] == true {
                    self.examine_request(params);
                }
            }
            "authRequired" => {
                let (url, from_proxy) = (text(&request["url"]), status == Some(407));
                let login = self.rules.logins.of(url).filter(|_| !from_proxy);
                let answer = match self.credentials.answer(id, from_proxy, login) {
                    Some((username, password)) => json!({
                        "request": id, "action": "provideCredentials",
                        "credentials": { "type": "password", "username": username, "password": password },
                    }),
                    None => {
                        if !from_proxy {
                            tracker.sign_in_refused(&origin_of(url));
                        }
                        json!({ "request": id, "action": "cancel" })
                    }
                };
                self.send("network.continueWithAuth", answer);
            }
            // Firefox reports a challenge as an answer, even though we are about to meet it.
            "responseStarted" if status == Some(401) && self.will_sign_in(params) => {}
            "responseStarted" => {
                // Not when the document begins: its first requests may be announced before that.
                if self.is_arriving(frame, id) == Some(true) {
                    tracker.forget_requests(frame, Some(id));
                }
                tracker.request_answered(id, status.unwrap_or_default());
                if let Some(status @ 400..) = status {
                    let words = text(&params["response"]["statusText"]);
                    self.log_failure(params, &format!("the server responded with a status of {status} ({words})"));
                }
            }
            "responseCompleted" => {
                let refused = status >= Some(400) && matches!(resource(request), Some("script" | "stylesheet"));
                tracker.request_ended(id, refused.then_some("net::ERR_ABORTED"), false);
            }
            "fetchError" => {
                let aborted = text(&params["errorText"]).contains("_ABORT");
                let arriving = self.is_arriving(frame, id);
                // Firefox drops a document's requests as soon as it asks for the next.
                let error = (!aborted || arriving.is_none()).then(|| failure(text(&params["errorText"])));
                tracker.request_ended(id, error.as_deref(), aborted);
                if let Some(error) = error.filter(|_| !aborted && arriving != Some(true)) {
                    self.log_failure(params, &error);
                }
                // After any other failure comes the browser's own error page.
                if aborted && arriving == Some(true) {
                    self.nothing_arrives(frame);
                }
            }
            _ => {}
        }
    }

    fn will_sign_in(&self, params: &Value) -> bool {
        let request = &params["request"];
        header_value(&params["response"], "www-authenticate").is_some_and(wants_password)
            && self.rules.logins.of(text(&request["url"])).is_some()
            && !self.credentials.has_answered_server(text(&request["request"]))
    }

    /// Firefox does not send its own console error for this, and a gate should not depend on the engine.
    fn log_failure(&self, params: &Value, why: &str) {
        if resource(&params["request"]).is_some() {
            self.tracker.emit(EventKind::load_failure(&cut(why.into()), cut(text(&params["request"]["url"]).into())));
        }
    }

    /// Whether this is the request for a frame's next document. None if no document is on its way.
    fn is_arriving(&self, frame: &str, request: &str) -> Option<bool> {
        self.state.lock().arriving.get(frame).map(|arriving| arriving.request == request)
    }

    fn request_began(&self, frame: &str, params: &Value) {
        let request = &params["request"];
        let Some(resource) = resource(request).filter(|_| self.state.lock().tabs.contains_key(frame)) else { return };
        let (id, url) = (text(&request["request"]), text(&request["url"]));
        if resource == "document" {
            self.popup_arrived(frame, url);
            let arriving = Arriving { request: id.into(), navigation: text(&params["navigation"]).into() };
            self.state.lock().arriving.insert(frame.into(), arriving);
            self.tracker.reached(frame, LoadStage::Fetching);
        }
        let (method, url) = (text(&request["method"]).into(), cut(url.into()));
        self.tracker.request_started(id, Started { method, url, resource: resource.into(), frame: Some(frame.into()) });
    }

    fn examine_request(&self, params: &Value) {
        let request = &params["request"];
        if !self.rules.guarded || request["method"] != "POST" {
            return self.resume_request(params, "");
        }
        let Some(context) = self.this.upgrade() else { return };
        let reading = self.ask("network.getData", json!({ "request": request["request"], "dataType": "request" }));
        let params = params.clone();
        tokio::spawn(async move {
            let data = reading.await.unwrap_or_default();
            context.resume_request(&params, text(&data["bytes"]["value"]));
        });
    }

    fn block_reason(&self, params: &Value, body: &str) -> Option<BlockReason> {
        let request = &params["request"];
        let can_act = !matches!(resource(request), Some("script" | "stylesheet" | "image" | "font" | "media"));
        let outgoing = Outgoing {
            method: text(&request["method"]),
            url: text(&request["url"]),
            body,
            navigates_tab: request["destination"] == "document",
        };
        (self.rules.guarded && can_act).then(|| self.rules.guard.lock().block_reason(&outgoing)).flatten()
    }

    fn resume_request(&self, params: &Value, body: &str) {
        let request = &params["request"];
        let url = text(&request["url"]);
        let mut resumed = json!({ "request": request["request"] });
        if let Some(why) = self.block_reason(params, body) {
            self.tracker.blocked(text(&request["method"]), &cut(url.into()), why);
            return self.send("network.failRequest", resumed);
        }
        let extra = self.rules.headers_for(url);
        if !extra.is_empty() {
            let is_replaced = |own: &Value| extra.iter().any(|(name, _)| name.eq_ignore_ascii_case(text(&own["name"])));
            let kept = headers(request).filter(|own| !is_replaced(own)).cloned();
            resumed["headers"] = kept.chain(extra.iter().map(|(name, value)| header(name, value))).collect();
        }
        self.send("network.continueRequest", resumed);
    }
}
