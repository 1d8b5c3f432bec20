//! Gives the `Traffic` each request's headers and bodies, and each socket's messages.

use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_model::{
    header,
    traffic::{Body, Exchange, Headers, Message},
};
use serde_json::Value;

use super::{context::Context, protocol::network, text};

fn headers(object: &Value) -> Headers {
    let all = object.as_object().into_iter().flatten();
    all.flat_map(|(name, value)| header::split_joined(name, text(value))).collect()
}

pub fn status(response: &Value) -> u16 {
    response["status"].as_u64().and_then(|status| status.try_into().ok()).unwrap_or_default()
}

/// The protocol's `Request`. A body that it does not hold whole, such as one with a file in it, is `Lost`.
pub fn exchange_of(request: &Value, resource: &str) -> Exchange {
    let parts = request["postDataEntries"].as_array().into_iter().flatten();
    let parts: Option<Vec<_>> = parts.map(|part| BASE64_STANDARD.decode(part["bytes"].as_str()?).ok()).collect();
    let whole = parts.filter(|parts| !parts.is_empty() || request["hasPostData"] != true);
    let body = whole.map_or(Body::Lost, |parts| Body::Kept(parts.concat().into()));
    let message = Message { headers: headers(&request["headers"]), body };
    Exchange::new(text(&request["method"]), text(&request["url"]), resource, message)
}

fn body_in(reply: &Value, field: &str) -> Option<Vec<u8>> {
    let body = reply[field].as_str()?;
    if reply["base64Encoded"] == true { BASE64_STANDARD.decode(body).ok() } else { Some(body.into()) }
}

impl Context {
    pub fn keep_request(&self, session: &str, id: &str, exchange: Exchange) {
        let Some(traffic) = self.tracker.traffic.clone() else { return };
        let is_missing = exchange.request.body == Body::Lost;
        let number = traffic.begin(id, Exchange { steps: [*self.rules.step.borrow(); 2], ..exchange });
        if is_missing {
            let asked = self.ask(session, network::GetRequestPostDataParams::new(id.to_owned()));
            let reading = async { body_in(&asked.await.ok()?, "postData") };
            self.runtime.spawn(traffic.read_body(number, |exchange| &mut exchange.request, reading));
        }
    }

    /// To be called before the `PageTracker` hears of the event, so that whoever it wakes finds the traffic up to date.
    pub fn keep_network_event(&self, session: &str, name: &str, params: &Value) {
        let (Some(traffic), id) = (self.tracker.traffic.clone(), text(&params["requestId"])) else { return };
        let answered = |response: &Value, body| {
            let mut message = Message { headers: headers(&response["headers"]), body };
            message.set_header("set-cookie", "");
            traffic.answered(id, status(response), message, *self.rules.step.borrow());
        };
        match name {
            "requestWillBeSent" if params["redirectResponse"].is_object() => {
                answered(&params["redirectResponse"], Body::default());
            }
            "responseReceived" if status(&params["response"]) == 204 => answered(&params["response"], Body::default()),
            "responseReceived" => answered(&params["response"], Body::Unfinished),
            "requestWillBeSentExtraInfo" => traffic.raw_headers(id, None, headers(&params["headers"])),
            "responseReceivedExtraInfo" => {
                traffic.raw_headers(
                    id,
                    params["statusCode"].as_u64().map(|code| code as u16),
                    headers(&params["headers"]),
                );
            }
            "loadingFailed" => traffic.failed(id, text(&params["errorText"])),
            // The browser drops a document's bodies when the next one begins, so each is asked for at once.
            "loadingFinished" => {
                let Some(number) = traffic.finished(id) else { return };
                let asked = self.ask(session, network::GetResponseBodyParams::new(id.to_owned()));
                let reading = async {
                    match asked.await {
                        Err(error) if error.message.contains("No data found") => Some(Vec::new()),
                        reply => body_in(&reply.ok()?, "body"),
                    }
                };
                self.runtime.spawn(traffic.read_body(number, |exchange| &mut exchange.response, reading));
            }
            "webSocketCreated" => {
                self.keep_request(
                    session,
                    id,
                    Exchange::new("GET", text(&params["url"]), "websocket", Message::default()),
                );
            }
            "webSocketWillSendHandshakeRequest" => {
                traffic.raw_headers(id, None, headers(&params["request"]["headers"]))
            }
            "webSocketHandshakeResponseReceived" => answered(&params["response"], Body::default()),
            "webSocketFrameError" => traffic.failed(id, text(&params["errorMessage"])),
            "webSocketFrameSent" | "webSocketFrameReceived" => {
                let (data, is_text) = (text(&params["response"]["payloadData"]), params["response"]["opcode"] == 1);
                let bytes = if is_text { data.len() } else { data.trim_end_matches('=').len() * 3 / 4 };
                traffic.message(id, name.ends_with("Sent"), is_text.then_some(data), bytes);
            }
            "eventSourceMessageReceived" => {
                traffic.message(id, false, params["data"].as_str(), text(&params["data"]).len())
            }
            _ => {}
        }
    }
}
