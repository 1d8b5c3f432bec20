//! Requests: watching them, adding headers to them, and answering authentication challenges.

use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_model::timeline::{BlockReason, DialogKind};
use serde_json::Value;

use super::{
    context::{Context, Role},
    dialogs::{BrowserDialogs, opens_app, redirect_to_app},
    protocol::{
        fetch,
        network::{self, ErrorReason, ResourceType},
        security,
    },
    speculation, text,
    traffic::{exchange_of, status},
};
use crate::{
    guard::Outgoing,
    logins::{origin_of, wants_password},
    tracker::{Started, cut},
    traffic::MAX_BODY_BYTES,
};

/// The kinds of request that can do more than fetch a file.
const GUARDED_TYPES: [ResourceType; 5] =
    [ResourceType::Document, ResourceType::Xhr, ResourceType::Fetch, ResourceType::Ping, ResourceType::Other];

/// A larger request body is asked for by itself.
const MAX_INLINE_POST_BYTES: i64 = 64 << 10;

/// A header of a paused response.
pub fn response_header<'a>(paused: &'a Value, name: &str) -> Option<&'a str> {
    let headers = paused["responseHeaders"].as_array()?;
    headers.iter().find(|header| text(&header["name"]).eq_ignore_ascii_case(name)).map(|header| text(&header["value"]))
}

impl Context {
    pub fn prepare_network(&self, session: &str) {
        // Unless traffic is kept, the browser need not keep or send bodies.
        let body = if self.tracker.traffic.is_some() { MAX_BODY_BYTES as i64 } else { 0 };
        let enable = network::EnableParams::builder().max_total_buffer_size(4 * body).max_resource_buffer_size(body);
        self.send(session, enable.max_post_data_size(body.clamp(1, MAX_INLINE_POST_BYTES)).build());
        if self.rules.intercepts() || *self.rules.throttle.lock() != Default::default() {
            self.conditions().into_iter().for_each(|command| self.send(session, command));
        }
        if self.settings.insecure {
            self.send(session, security::SetIgnoreCertificateErrorsParams::new(true));
        }
        self.interception().into_iter().for_each(|command| self.send(session, command));
    }

    fn answers_challenges(&self) -> bool {
        self.credentials.are_given() || self.rules.logins.any() || self.dialogs == BrowserDialogs::Hidden
    }

    /// The command that says which requests are paused, if any are.
    pub fn interception(&self) -> Option<fetch::EnableParams> {
        // The browser lets us answer a challenge only for a request that we have paused. Of any other it tells nothing.
        let authenticates = self.answers_challenges();
        let (intercept, pattern) = (fetch::EnableParams::builder(), fetch::RequestPattern::builder);
        // Headers set for a whole tab would go to every origin, so each request is stopped and looked at.
        if self.rules.has_headers() || self.rules.intercepts() || authenticates {
            Some(intercept.handle_auth_requests(authenticates).build())
        } else if self.rules.guarded {
            let patterns = GUARDED_TYPES.map(|kind| pattern().resource_type(kind).build());
            Some(intercept.patterns(patterns).build())
        } else if self.tracker.clock.stepped().is_some() {
            let patterns = [ResourceType::Xhr, ResourceType::Fetch].map(|kind| pattern().resource_type(kind).build());
            Some(intercept.patterns(patterns).build())
        } else {
            self.rules.files.as_ref().map(|_| intercept.pattern(pattern().url_pattern("file:*").build()).build())
        }
    }

    pub fn network_event(&self, session: &str, name: &str, params: &Value) {
        let (tracker, id) = (&self.tracker, text(&params["requestId"]));
        self.keep_network_event(session, name, params);
        match name {
            "requestWillBeSent" => {
                if params["redirectResponse"].is_object() {
                    tracker.request_answered(id, status(&params["redirectResponse"]));
                    tracker.request_ended(id, None, false);
                }
                let (url, resource) = (text(&params["request"]["url"]), text(&params["type"]).to_lowercase());
                let browsers_own = resource == "preflight" || (resource == "other" && url.ends_with("/favicon.ico"));
                if opens_app(url) && resource == "document" {
                    // Only the headless shell follows such a redirect. Other navigations have been reported.
                    if params["redirectResponse"].is_object() && self.dismisses_dialogs() {
                        self.dismissed(DialogKind::ExternalApp, url);
                    }
                } else if !browsers_own && !url.starts_with("data:") && !url.starts_with("blob:") {
                    if self.tracker.traffic.is_some() {
                        self.keep_request(session, id, exchange_of(&params["request"], &resource));
                    }
                    let method = text(&params["request"]["method"]).into();
                    // A worker's requests go by its session, and end with it.
                    let is_workers = self.state.lock().sessions.get(session) == Some(&Role::Worker);
                    let frame = if is_workers { Some(session) } else { params["frameId"].as_str() }.map(Into::into);
                    tracker.request_started(id, Started { method, url: cut(url.into()), resource, frame });
                }
            }
            "responseReceived" => {
                self.note_challenge(&params["response"]);
                tracker.request_answered(id, status(&params["response"]));
            }
            "loadingFinished" => tracker.request_ended(id, None, false),
            "loadingFailed" => {
                let reasons = [&params["corsErrorStatus"]["corsError"], &params["blockedReason"]];
                let reason = reasons.iter().find_map(|reason| reason.as_str()).map(|reason| format!(" ({reason})"));
                let error = format!("{}{}", text(&params["errorText"]), reason.unwrap_or_default());
                tracker.request_ended(id, Some(error.trim()), params["canceled"] == true);
            }
            // The dead proxy is what stops it.
            "webSocketCreated" if self.refuses_origin(text(&params["url"])) => {}
            "webSocketCreated"
                if !self.rules.headers_for(&text(&params["url"]).replacen("ws", "http", 1)).is_empty() =>
            {
                tracker.caveat("Chromium cannot add headers to a WebSocket, so it was opened without them", None);
            }
            "requestPaused" if params.get("responseStatusCode").or(params.get("responseErrorReason")).is_some() => {
                self.resume_response(session, params);
            }
            "requestPaused" => self.resume_request(session, params),
            "authRequired" => self.authenticate(session, id, params),
            _ => {}
        }
    }

    /// The headless shell has no dialog, and passes an unanswered challenge on to the page.
    fn note_challenge(&self, response: &Value) {
        if response["status"] == 401 && self.dialogs == BrowserDialogs::Absent && !self.answers_challenges() {
            let mut headers = response["headers"].as_object().into_iter().flatten();
            if headers.any(|(name, value)| name.eq_ignore_ascii_case("www-authenticate") && wants_password(text(value)))
            {
                self.tracker.sign_in_refused(&origin_of(text(&response["url"])));
            }
        }
    }

    fn block_reason(&self, params: &Value) -> Option<BlockReason> {
        let request = &params["request"];
        if !self.rules.guarded || !GUARDED_TYPES.iter().any(|kind| kind.as_ref() == text(&params["resourceType"])) {
            return None;
        }
        let parts = request["postDataEntries"].as_array().into_iter().flatten();
        let body: Vec<u8> =
            parts.flat_map(|part| BASE64_STANDARD.decode(text(&part["bytes"])).unwrap_or_default()).collect();
        let is_tab = self.tracker.read(|state| state.tabs().any(|tab| params["frameId"] == tab.id));
        self.rules.guard.lock().block_reason(&Outgoing {
            method: text(&request["method"]),
            url: text(&request["url"]),
            body: &String::from_utf8_lossy(&body),
            navigates_tab: is_tab && params["resourceType"] == "Document",
        })
    }

    fn resume_request(&self, session: &str, params: &Value) {
        let id = text(&params["requestId"]).to_owned();
        if self.rules.forbids(text(&params["request"]["url"])) {
            return self.send(session, fetch::FailRequestParams::new(id, ErrorReason::AccessDenied));
        }
        if let Some(why) = self.block_reason(params) {
            let request = &params["request"];
            self.tracker.blocked(text(&request["method"]), &cut(text(&request["url"]).into()), why);
            // An aborted navigation leaves the page where it is.
            return self.send(session, fetch::FailRequestParams::new(id, ErrorReason::Aborted));
        }
        self.handle_request(session, params);
    }

    /// Whether the answer to a paused request has to be paused too.
    pub fn examines_response(&self, paused: &Value) -> bool {
        let examines_documents = self.rules.examines_requests() || self.dialogs == BrowserDialogs::Hidden;
        self.time_request(paused) || (examines_documents && paused["resourceType"] == "Document")
    }

    fn resume_response(&self, session: &str, params: &Value) {
        let id = text(&params["requestId"]).to_owned();
        if self.hold_response(session, &id) {
            return;
        }
        match redirect_to_app(params).filter(|_| self.dismisses_dialogs()) {
            Some(url) => {
                self.dismissed(DialogKind::ExternalApp, url);
                self.send(session, fetch::FailRequestParams::new(id, ErrorReason::Aborted));
            }
            None if self.keep_pdf(session, params) => {}
            None if self.rules.examines_requests() => self.send(session, speculation::resume_response(params)),
            None => self.send(session, fetch::ContinueRequestParams::new(id)),
        }
    }

    fn authenticate(&self, session: &str, id: &str, params: &Value) {
        let (origin, from_proxy) =
            (text(&params["authChallenge"]["origin"]), params["authChallenge"]["source"] == "Proxy");
        let response = match self.credentials.answer(id, from_proxy, self.rules.logins.of(origin)) {
            Some((username, password)) => fetch::AuthChallengeResponse {
                response: fetch::AuthChallengeResponseResponse::ProvideCredentials,
                username: Some(username),
                password: Some(password),
            },
            None if !self.dismisses_dialogs() && !from_proxy => {
                fetch::AuthChallengeResponse::new(fetch::AuthChallengeResponseResponse::Default)
            }
            None => {
                self.tracker.sign_in_refused(origin);
                fetch::AuthChallengeResponse::new(fetch::AuthChallengeResponseResponse::CancelAuth)
            }
        };
        self.send(session, fetch::ContinueWithAuthParams::new(id.to_owned(), response));
    }
}
