//! Carries out routes, replays, `--allow-origin` and throttling.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_model::{
    action::route::{NetworkSpeed, Throttle},
    traffic::{Exchange, Headers},
};
use futures_util::future::join_all;
use serde_json::Value;
use url::Url;

use super::{
    context::{Context, Role},
    protocol::{
        Request, emulation, fetch,
        network::{self, ErrorReason},
    },
    text,
    traffic::exchange_of,
};
use crate::interception::{Handling, Plan};

/// A busy frame or worker must not hold up a step.
const APPLY_TIMEOUT: Duration = Duration::from_secs(1);

fn entries(headers: Headers) -> Vec<fetch::HeaderEntry> {
    headers.into_iter().map(|(name, value)| fetch::HeaderEntry::new(name, value)).collect()
}

impl Context {
    /// The commands for the routes and the throttle in force.
    pub fn conditions(&self) -> Vec<Request> {
        let Throttle { network, cpu } = *self.rules.throttle.lock();
        let (latency, down, up) = network.limits().unwrap_or((0.0, -1.0, -1.0));
        let speed = serde_json::json!({
            "offline": network == NetworkSpeed::Offline, "latency": latency, "downloadThroughput": down, "uploadThroughput": up,
        });
        vec![
            // What comes from the memory cache is never paused.
            network::SetCacheDisabledParams::new(!self.rules.routes.lock().active().is_empty()).into(),
            Request::untyped("Network.emulateNetworkConditions", speed),
            emulation::SetCpuThrottlingRateParams::new(cpu.unwrap_or(1.0)).into(),
        ]
    }

    pub async fn apply_conditions(&self) {
        let mut sessions = self.state.lock().sessions.clone();
        sessions.retain(|_, role| *role != Role::Blank);
        let mut replies = Vec::new();
        for session in sessions.keys() {
            let commands = self.interception().map(Request::from).into_iter().chain(self.conditions());
            replies.extend(commands.map(|command| self.ask(session, command)));
        }
        tokio::time::timeout(APPLY_TIMEOUT, join_all(replies)).await.ok();
    }

    /// Says once of each origin that it is not allowed. True if this URL's is not.
    pub fn refuses_origin(&self, url: &str) -> bool {
        let Some(url) = Url::parse(url).ok().filter(|url| !self.rules.network.allows(url)) else { return false };
        let origin = url.origin().ascii_serialization();
        self.tracker.caveat(&format!("requests to {origin} are blocked, since --allow-origin does not name it"), None);
        true
    }

    /// Answers, fails or resumes a paused request, at once or when its plan says.
    pub fn handle_request(&self, session: &str, paused: &Value) {
        if !self.rules.intercepts() {
            return self.continue_request(session, paused, None);
        }
        let sent = exchange_of(&paused["request"], &text(&paused["resourceType"]).to_lowercase());
        let Plan { delay, gate, handling, is_mocked } = self.rules.plan(&sent);
        if let Some(traffic) = self.tracker.traffic.as_ref().filter(|_| is_mocked) {
            traffic.mocked(text(&paused["networkId"]));
        }
        if delay.is_zero() && gate.is_none() {
            return self.carry_out(session, paused, handling);
        }
        let (context, session, paused) = (self.this.clone(), session.to_owned(), paused.clone());
        self.runtime.spawn(async move {
            tokio::time::sleep(delay).await;
            join_all(gate).await;
            context.upgrade().inspect(|context| context.carry_out(&session, &paused, handling));
        });
    }

    fn carry_out(&self, session: &str, paused: &Value, handling: Handling) {
        let id = text(&paused["requestId"]).to_owned();
        match handling {
            Handling::Hang => {}
            Handling::Fail => self.send(session, fetch::FailRequestParams::new(id, ErrorReason::ConnectionReset)),
            Handling::Answer(status, answer) => {
                let body = BASE64_STANDARD.encode(answer.bytes());
                // The browser refuses a status that it has no phrase for.
                let known = hyper::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
                let fulfil = fetch::FulfillRequestParams {
                    response_headers: Some(entries(answer.headers)),
                    response_phrase: Some(known.unwrap_or("Unknown").into()),
                    ..fetch::FulfillRequestParams::new(id, status)
                };
                self.send_or_fail(session, paused, Request::from(fulfil).with("body", body));
            }
            Handling::Send(changed) => {
                if self.refuses_origin(changed.as_ref().map_or(text(&paused["request"]["url"]), |own| &own.url)) {
                    return self.send(session, fetch::FailRequestParams::new(id, ErrorReason::BlockedByClient));
                }
                self.continue_request(session, paused, changed);
            }
        }
    }

    /// Lets a request go, with the user's headers and a route's changes.
    fn continue_request(&self, session: &str, paused: &Value, changed: Option<Box<Exchange>>) {
        let mut resumed = fetch::ContinueRequestParams::new(text(&paused["requestId"]).to_owned());
        let extra = self.rules.headers_for(changed.as_ref().map_or(text(&paused["request"]["url"]), |own| &own.url));
        if changed.is_some() || !extra.is_empty() {
            let original = exchange_of(&paused["request"], "");
            let Exchange { url, mut request, .. } = changed.map_or_else(|| original.clone(), |changed| *changed);
            request.headers.retain(|(name, _)| !extra.iter().any(|(replaced, _)| replaced.eq_ignore_ascii_case(name)));
            request.headers.extend_from_slice(extra);
            resumed.url = (url != original.url).then_some(url);
            resumed.post_data =
                (request.body != original.request.body).then(|| BASE64_STANDARD.encode(request.bytes()).into());
            resumed.headers = (request.headers != original.request.headers).then(|| entries(request.headers));
        }
        resumed.intercept_response = self.examines_response(paused).then_some(true);
        self.send_or_fail(session, paused, resumed.into());
    }

    /// A request whose answer or change the browser refuses would stay paused for ever, so it is failed.
    fn send_or_fail(&self, session: &str, paused: &Value, command: Request) {
        let fail = fetch::FailRequestParams::new(text(&paused["requestId"]).to_owned(), ErrorReason::Failed);
        let (reply, context, session) = (self.ask(session, command), self.this.clone(), session.to_owned());
        self.runtime.spawn(async move {
            let Err(refusal) = reply.await else { return };
            let Some(context) = context.upgrade() else { return };
            // This is refused too if the page has given the request up.
            if context.ask(&session, fail).await.is_ok() {
                let message = format!("a request failed, since the browser refused it as changed: {}", refusal.message);
                context.tracker.caveat(&message, None);
            }
        });
    }
}
