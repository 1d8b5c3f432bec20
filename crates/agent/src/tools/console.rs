//! The tool `console`, and what it shares with `requests`.

use std::time::Duration;

use clickcast_browser::{LoggedDetail, Place};
use clickcast_model::{
    Result,
    redact::Redactor,
    secret::named::redact_console_text,
    text::{count, cut, plain},
    timeline::{BlindSpot, Event, EventKind},
    traffic::{Strictness, redact_json},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Reply, Tool, browsing::yes};
use crate::session::{AgentSession, console_line, news_text};

const LOG_LINES: usize = 100;
const LOG_CHARACTERS: usize = 7000;
const MAX_OBJECT_CHARACTERS: usize = 1200;
const MAX_FRAMES: usize = 6;
const DETAIL_TIMEOUT: Duration = Duration::from_secs(2);

/// The app's own frames. A library's are counted, unless there are no others.
fn stack_lines(stack: &[Place]) -> String {
    let has_own = stack.iter().any(|place| !place.is_library);
    let shown: Vec<_> = stack.iter().filter(|place| !(has_own && place.is_library)).take(MAX_FRAMES).collect();
    let more = (shown.len() < stack.len()).then(|| format!("and {}", count(stack.len() - shown.len(), "more frame")));
    shown.iter().map(|place| format!("at {place}")).chain(more).map(|line| format!("\n  {}", plain(&line))).collect()
}

fn detailed_line(event: &Event, LoggedDetail { stack, objects }: LoggedDetail, redactor: &Redactor) -> Option<String> {
    let mut event = event.clone();
    if let (EventKind::Console { text, .. } | EventKind::Exception { message: text, .. }, false) =
        (&mut event.kind, stack.is_empty())
    {
        text.truncate(text.find("\n    at ").unwrap_or(text.len()));
    }
    if let (EventKind::Exception { source, .. }, false) = (&mut event.kind, stack.is_empty()) {
        *source = None;
    }
    let mut line = console_line(&event)?;
    for (preview, mut contents) in objects {
        redact_json(&mut contents, Strictness::KeepsMessages, redactor);
        let preview = plain(&redact_console_text(&redactor.text(&preview)));
        let contents = plain(&cut(&contents.to_string(), MAX_OBJECT_CHARACTERS));
        line =
            if line.contains(&preview) { line.replacen(&preview, &contents, 1) } else { format!("{line} {contents}") };
    }
    Some(line + &stack_lines(&stack))
}

/// The newest lines that fit a reply, oldest first.
pub fn newest(lines: Vec<String>) -> String {
    let mut used = 0;
    let fits = |line: &&String| {
        used += line.len() + 1;
        used <= LOG_CHARACTERS
    };
    let count = lines.iter().rev().take(LOG_LINES).take_while(fits).count();
    match lines.split_at(lines.len() - count) {
        ([], []) => "(empty)".into(),
        ([], kept) => kept.join("\n"),
        (older, kept) => format!("({} older lines left out)\n{}", older.len(), kept.join("\n")),
    }
}

/// Adds the engine's caveats to a log, so that one that it cannot keep does not read as if nothing had happened.
pub fn with_blind_spot(agent: &AgentSession, spot: BlindSpot, log: String) -> String {
    let caveats = agent.browser.session().map(|session| session.event_log.caveats(|own| own == Some(spot)));
    let caveats: Vec<_> = caveats.iter().flatten().map(|caveat| plain(caveat)).collect();
    if caveats.is_empty() { log } else { format!("{}\n{log}", news_text(&caveats)) }
}

/// Console messages and errors, with stacks.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Console {
    #[serde(default = "yes")]
    clear: bool,
}

impl Tool for Console {
    async fn run(self, Call { agent, .. }: Call<'_>) -> Result<Reply> {
        agent.collect_events();
        agent.browser.logged.wait(DETAIL_TIMEOUT).await;
        let redactor = agent.browser.redactor();
        let line = |event: &Event| {
            detailed_line(event, agent.browser.logged.of_event(event.time).unwrap_or_default(), &redactor)
        };
        let text = newest(agent.inbox.console.iter().filter_map(line).collect());
        if self.clear {
            agent.inbox.console.clear();
        }
        Ok(Reply::text(with_blind_spot(agent, BlindSpot::Console, text)))
    }
}
