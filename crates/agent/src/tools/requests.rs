//! The tool `requests`: the log of requests, and one request's headers and bodies.

use std::time::Duration;

use clickcast_model::{
    Error, Result,
    settings::Engine,
    text::{count, cut, plain},
    timeline::{BlindSpot, Event, EventKind},
    traffic::{Body, Exchange, Gist, Message},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Call, Reply, Tool,
    console::{newest, with_blind_spot},
};
use crate::session::{AgentSession, console_line};

const PART_CHARACTERS: usize = 6000;
const MAX_HEADER_CHARACTERS: usize = 300;
const BODY_TIMEOUT: Duration = Duration::from_secs(2);

/// The latest requests and sockets. filter: a part of the URL. failed: only those that failed. id: one's #number, or a
/// part of its URL, for its headers and bodies or a socket's messages, in parts.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Requests {
    id: String,
    part: usize,
    filter: String,
    failed: bool,
}

impl Requests {
    fn list(&self, agent: &AgentSession) -> String {
        let traffic = &agent.browser.traffic;
        let line = |event: &Event| {
            let EventKind::Request(request) = &event.kind else { return None };
            let kept = traffic.of_event(event.time, Exchange::clone);
            let has_errors =
                || kept.as_ref().is_some_and(|own| matches!(own.gist(&Default::default), Some(Gist::GraphQl(_))));
            let is_wanted = request.url.contains(&self.filter) && (!self.failed || request.failed() || has_errors());
            let number = kept.as_ref().map(|own| format!(" #{}", own.number)).unwrap_or_default();
            Some(console_line(event).filter(|_| is_wanted)? + &number)
        };
        // The filter sees what the agent may see, or it could be used to guess a secret.
        let shown =
            |url: &str| Some(agent.redact(url)).filter(|url| url.contains(&self.filter)).map(|url| cut(&url, 200));
        let waiting = agent.browser.running().filter(|_| !self.failed).map(|session| session.page.unanswered());
        let pending = waiting
            .into_iter()
            .flatten()
            .filter_map(|(method, url)| Some(plain(&format!("pending {method} {}", shown(&url)?))));
        let sockets = traffic.exchanges(|own| own.resource == "websocket" && (!self.failed || own.error.is_some()));
        let sockets = sockets.iter().filter_map(|own| {
            let (result, messages) = (own.result(), count(own.message_count, "message"));
            Some(plain(&format!("{result} GET {} websocket {messages} #{}", shown(&own.url)?, own.number)))
        });
        newest(agent.inbox.requests.iter().filter_map(line).chain(sockets).chain(pending).collect())
    }

    fn one(&self, agent: &AgentSession) -> Result<String> {
        let (id, engine) = (self.id.trim(), agent.browser.settings.launch.engine);
        let all = agent.browser.traffic.exchanges(|_| true);
        let mut redactor = agent.browser.redactor();
        let found = match id.trim_start_matches('#').parse::<u64>() {
            Ok(number) => all.iter().find(|own| own.number == number),
            Err(_) => all.iter().rfind(|own| own.url.contains(id) && redactor.text(&own.url).contains(id)),
        };
        let found = found.ok_or_else(|| match engine {
            Engine::Chromium => {
                Error::invalid("there is no such request").hint("Without id, requests lists them with their numbers.")
            }
            other => Error::unsupported(format!("{other} does not tell of headers and bodies")),
        })?;
        found.teach(&mut redactor);
        let text: Vec<_> = describe(&found.redacted(&redactor)).chars().collect();
        let (parts, part) = (text.len().div_ceil(PART_CHARACTERS), self.part.max(1));
        let chosen = text.chunks(PART_CHARACTERS).nth(part - 1);
        let chosen: String =
            chosen.ok_or_else(|| Error::usage(format!("it has only {}", count(parts, "part"))))?.iter().collect();
        Ok(if parts == 1 { chosen } else { format!("{chosen}\n(part {part} of {parts})") })
    }
}

fn body_lines(title: &str, message: &Message) -> Option<String> {
    let size = count(message.bytes().len(), "byte");
    Some(match (&message.body, message.text()) {
        (Body::Lost, _) => format!("{title}: not kept, since it is large, old or not text"),
        (Body::Unfinished, _) => format!("{title}: it has not arrived to its end"),
        (_, Some("")) => return None,
        // Its lines are indented, so that none can pass for one of ours.
        (_, Some(text)) => {
            let text = message
                .json()
                .filter(|_| text.contains('\n'))
                .map_or_else(|| text.trim_end().into(), |json| json.to_string());
            format!("{title}:\n  {}", text.replace("\r\n", "\n").replace('\n', "\n  "))
        }
        (_, None) => format!("{title}: {size} that are not text"),
    })
}

fn header_lines(title: &str, message: &Message) -> Option<String> {
    // The browser sends these with every request.
    let own = message.headers.iter().filter(|(name, _)| !name.to_lowercase().starts_with("sec-ch-ua"));
    let lines: String = own
        .map(|(name, value)| format!("\n  {}", plain(&format!("{name}: {}", cut(value, MAX_HEADER_CHARACTERS)))))
        .collect();
    (!lines.is_empty()).then(|| format!("{title}:{lines}"))
}

/// The answer's body comes last, since it is what runs to further parts.
fn describe(exchange: &Exchange) -> String {
    let Exchange { number, method, url, request, response, messages, message_count, .. } = exchange;
    let mut parts = vec![
        Some(plain(&format!(
            "#{number} {method} {}: {} in {} ms",
            cut(url, 2000),
            exchange.result(),
            exchange.duration_ms
        ))),
        header_lines("request headers", request),
        body_lines("request body", request),
        header_lines("response headers", response),
        body_lines("response body", response).filter(|_| exchange.status.is_some() && !exchange.is_channel()),
    ];
    if exchange.is_channel() {
        let lines = messages.iter().map(|message| {
            let text = message
                .text
                .as_deref()
                .map_or_else(|| format!("({}, binary or too long)", count(message.bytes, "byte")), plain);
            format!("\n  {:.2} s {} {text}", message.time, if message.is_sent { "sent" } else { "got" })
        });
        let kept =
            if messages.len() < *message_count { format!(", the last {} kept", messages.len()) } else { String::new() };
        parts.push(Some(format!("{}{kept}:{}", count(*message_count, "message"), lines.collect::<String>())));
    }
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

impl Tool for Requests {
    async fn run(self, Call { agent, cancel }: Call<'_>) -> Result<Reply> {
        agent.collect_events();
        if self.id.trim().is_empty() {
            return Ok(Reply::text(with_blind_spot(agent, BlindSpot::Requests, self.list(agent))));
        }
        if let Some(session) = agent.browser.running() {
            session.page.collect_bodies(&clickcast_browser::Progress::new(BODY_TIMEOUT, cancel)).await;
        }
        agent.browser.traffic.wait_for_bodies(BODY_TIMEOUT).await;
        // The usual redaction would spoil a script.
        self.one(agent).map(|text| Reply::text(text).already_redacted())
    }
}
