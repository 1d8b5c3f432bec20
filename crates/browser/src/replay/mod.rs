//! Answers a page's requests from kept ones, and gives some of them a fault.

mod kept;

use std::{sync::Arc, time::Duration};

use clickcast_model::{
    timeline::is_abort,
    traffic::{Body, Exchange, Message, without_items},
    url_pattern::UrlPattern,
    whatif::Fault,
};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use url::Url;

pub use self::kept::{KeptAnswers, without_ids};
use crate::interception::{Handling, Plan, allow_origin, allow_preflight, preflight_method};

/// An answer that took longer, and came in a later step, was a long poll's.
const MIN_LONG_POLL_MS: f64 = 1000.0;
/// The pause before an answer is given again, so that a poll does not spin.
const REPEAT_DELAY_MS: std::ops::RangeInclusive<f64> = 10.0..=30_000.0;
const MAX_LOGGED: usize = 10_000;
/// They describe the body as it crossed the network, or would make the browser connect by itself.
const TRANSPORT_HEADERS: [&str; 6] =
    ["content-encoding", "content-length", "transfer-encoding", "alt-svc", "speculation-rules", "connection"];
const ERROR_JSON: &str = r#"{"error":"Internal Server Error","message":"Internal Server Error"}"#;

/// A fault, and the requests that get it.
pub struct Injection {
    pub fault: Fault,
    /// Their positions among the kept ones.
    pub requests: Vec<usize>,
    pub from_step: usize,
}

#[derive(Debug, Clone, Default)]
pub struct ReplayLog {
    /// The position of each answer that was given, and the step that asked.
    pub served: Vec<(usize, usize)>,
    /// The requests that had no kept answer.
    pub missed: Vec<Exchange>,
    /// The `Idempotency-Key` of each request that got the fault.
    pub faulted: Vec<Option<String>>,
}

pub struct Replay {
    kept: Arc<KeptAnswers>,
    /// Requests that do not match it go to the network.
    only: Option<UrlPattern>,
    injection: Option<Injection>,
    log: Mutex<(ReplayLog, Vec<bool>)>,
    /// Cancelled when a request first gets the fault.
    pub injected: CancellationToken,
    /// Cancelling it ends the fault `Slow`.
    pub release: CancellationToken,
}

fn was_given_up(exchange: &Exchange) -> bool {
    exchange.status.is_none() && exchange.error.as_deref().is_none_or(is_abort)
}

pub fn is_long_poll(exchange: &Exchange) -> bool {
    exchange.steps[1] > exchange.steps[0] && exchange.duration_ms > MIN_LONG_POLL_MS
}

/// The kept answer as the browser has to get it.
fn answer(kept: &Exchange, sent: &Exchange) -> Message {
    let mut answer = kept.response.clone();
    answer.headers.retain(|(name, _)| !TRANSPORT_HEADERS.contains(&&*name.to_lowercase()));
    // A body that is text has been decoded, whatever its charset was.
    let media_type = answer.media_type();
    if media_type.starts_with("text/") && answer.text().is_some_and(|text| !text.is_ascii()) {
        answer.set_header("content-type", &format!("{media_type}; charset=utf-8"));
    }
    if answer.header("access-control-allow-origin").is_some() {
        allow_origin(sent, &mut answer);
    }
    answer
}

/// The status and the body that stand in for a kept answer under a fault. None if the request fails.
pub fn faulty_answer(fault: Fault, kept: &Exchange) -> Option<(u16, Vec<u8>)> {
    let status = kept.status.map(|status| if status == 304 { 200 } else { status })?;
    let emptied = || Some(without_items(kept.response.json()?)?.to_string().into_bytes());
    match fault {
        Fault::CutOff => None,
        Fault::ServerError if kept.response.media_type() == "text/html" => Some((500, "Internal Server Error".into())),
        Fault::ServerError => Some((500, ERROR_JSON.into())),
        Fault::Empty => Some((status, emptied().unwrap_or_else(|| kept.response.bytes().into()))),
        Fault::Slow => Some((status, kept.response.bytes().into())),
    }
}

impl Replay {
    pub fn new(kept: Arc<KeptAnswers>, only: Option<UrlPattern>, injection: Option<Injection>) -> Self {
        let log = Mutex::new((ReplayLog::default(), vec![false; kept.exchanges.len()]));
        Self { kept, only, injection, log, injected: CancellationToken::new(), release: CancellationToken::new() }
    }

    /// Whether nothing at all may reach the network.
    pub(crate) fn is_sealed(&self) -> bool {
        self.only.is_none()
    }

    pub fn log(&self) -> ReplayLog {
        self.log.lock().0.clone()
    }

    pub fn faulted(&self) -> Vec<Option<String>> {
        self.log.lock().0.faulted.clone()
    }

    pub(crate) fn text_of(&self, url: &str) -> Option<String> {
        self.kept.exchanges.iter().rfind(|kept| kept.url == url)?.response.text().map(str::to_owned)
    }

    /// None if the request is not ours to answer.
    pub(crate) fn plan(&self, sent: &Exchange, url: &Url, step: &watch::Sender<usize>) -> Option<Plan> {
        if !url.scheme().starts_with("http") || self.only.as_ref().is_some_and(|only| !only.matches(url)) {
            return None;
        }
        if preflight_method(sent).is_some() {
            return Some(allow_preflight(sent).into());
        }
        let ((log, used), now) = (&mut *self.log.lock(), *step.borrow());
        let Some(position) = self.kept.find(sent, url, now, used) else {
            // The browser asks for an icon by itself.
            if sent.resource != "other" && log.missed.len() < MAX_LOGGED {
                log.missed.push(sent.clone());
            }
            return Some(Handling::Fail.into());
        };
        log.served.extend((log.served.len() < MAX_LOGGED).then_some((position, now)));
        let (kept, is_repeat) = (&self.kept.exchanges[position], std::mem::replace(&mut used[position], true));
        let injection = self.injection.as_ref().filter(|own| now >= own.from_step && own.requests.contains(&position));
        if let Some(&Injection { fault, .. }) = injection {
            log.faulted.push(sent.request.header("idempotency-key").map(str::to_owned));
            self.injected.cancel();
            return Some(self.with_fault(fault, kept, sent));
        }
        let mut plan = Plan::from(match kept.status {
            _ if was_given_up(kept) || kept.is_channel() => Handling::Hang,
            None => Handling::Fail,
            Some(status) => Handling::Answer(if status == 304 { 200 } else { status }, answer(kept, sent)),
        });
        if is_repeat && kept.is_scripted() {
            let ms = kept.duration_ms.clamp(*REPEAT_DELAY_MS.start(), *REPEAT_DELAY_MS.end());
            plan.delay = Duration::from_secs_f64(ms / 1e3);
        }
        if is_long_poll(kept) {
            let (mut step, due) = (step.subscribe(), kept.steps[1]);
            plan.gate = Some(Box::pin(async move { drop(step.wait_for(|now| *now >= due).await) }));
        }
        Some(plan)
    }

    fn with_fault(&self, fault: Fault, kept: &Exchange, sent: &Exchange) -> Plan {
        let Some((status, body)) = faulty_answer(fault, kept) else { return Handling::Fail.into() };
        let mut answer = Message { body: Body::Kept(body.into()), ..answer(kept, sent) };
        if fault == Fault::ServerError {
            answer.set_header("set-cookie", "");
            answer.set_header("content-type", if answer.json().is_some() { "application/json" } else { "text/html" });
        }
        let mut plan = Plan::from(Handling::Answer(status, answer));
        if fault == Fault::Slow {
            plan.gate = Some(Box::pin(self.release.clone().cancelled_owned()));
        }
        plan
    }
}
