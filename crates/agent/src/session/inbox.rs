//! What the agent has yet to be told: events, notes and the engine's caveats, and the console and request logs.

use std::collections::VecDeque;

use clickcast_browser::Listing;
use clickcast_files::store::record_written;
use clickcast_media::output::Retention;
use clickcast_model::{
    text::plain,
    timeline::{DialogKind, Event, EventClass, EventKind},
};
use clickcast_session::session::Session;

use super::{browser::BrowserSlot, news};

const MAX_LOG_EVENTS: usize = 300;
const MAX_UNREPORTED_EVENTS: usize = 2000;

#[derive(Default)]
pub struct Inbox {
    events: Vec<Event>,
    notes: Vec<String>,
    /// How many of this browser's caveats have been reported. Each is reported once.
    caveats_reported: usize,
    /// The origin that a reply last said asks for HTTP sign-in.
    pub(super) challenger: Option<String>,
    pub console: VecDeque<Event>,
    pub requests: VecDeque<Event>,
}

/// The `!` lines of a reply.
pub fn news_text(lines: &[String]) -> String {
    lines.iter().map(|line| format!("! {line}")).collect::<Vec<_>>().join("\n")
}

fn challenger_in(event: &Event) -> Option<&String> {
    match &event.kind {
        EventKind::Dialog { dialog: DialogKind::HttpAuth, message, .. } => Some(message),
        _ => None,
    }
}

impl Inbox {
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub(super) fn add(&mut self, events: &[Event]) {
        for event in events {
            let log = match &event.kind {
                EventKind::Omitted {
                    what: EventClass::ConsoleErrors | EventClass::ConsoleMessages | EventClass::Exceptions,
                    ..
                } => &mut self.console,
                EventKind::Console { .. } | EventKind::Exception { .. } => &mut self.console,
                EventKind::Request(_) => &mut self.requests,
                EventKind::Download { path: Some(path), .. } => {
                    record_written(path.as_ref(), Retention::Prunable);
                    continue;
                }
                _ => continue,
            };
            log.push_back(event.clone());
            log.drain(..log.len().saturating_sub(MAX_LOG_EVENTS));
        }
        self.events.extend_from_slice(events);
        self.events.drain(..self.events.len().saturating_sub(MAX_UNREPORTED_EVENTS));
    }

    pub(super) fn has_open_dialog(&self) -> bool {
        self.events.iter().any(|event| matches!(event.kind, EventKind::Dialog { answer: None, .. }))
    }

    /// The caveats of `session` that have not been reported yet.
    pub(super) fn take_caveats(&mut self, session: Option<&Session>) -> Vec<String> {
        let Some(session) = session else { return Vec::new() };
        let all = session.event_log.caveats(|_| true);
        let reported = std::mem::replace(&mut self.caveats_reported, all.len());
        all.iter().skip(reported).map(|message| plain(message)).collect()
    }

    /// Keeps a closing browser's last caveats as notes.
    pub(super) fn end_browser(&mut self, session: Option<&Session>) {
        let caveats = self.take_caveats(session);
        self.notes.extend(caveats);
        self.caveats_reported = 0;
    }

    pub(super) fn take_news(&mut self, browser: &BrowserSlot, listing: Option<&Listing>) -> Vec<String> {
        // Only the last to ask is reported, so that it is plain which origin an answer goes to.
        if let Some(origin) = self.events.iter().rev().find_map(challenger_in).cloned() {
            self.events.retain(|event| challenger_in(event).is_none_or(|other| *other == origin));
            self.challenger = Some(origin);
        }
        let notes = [std::mem::take(&mut self.notes), self.take_caveats(browser.session())].concat();
        let gist = |event: &Event| {
            let exchange = browser.traffic.of_event(event.time, |own| own.is_scripted().then(|| own.clone()))??;
            exchange.gist(&|| browser.redactor())
        };
        news::lines(&std::mem::take(&mut self.events), &notes, listing, &gist)
    }
}
