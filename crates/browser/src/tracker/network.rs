//! Requests and downloads.

use std::time::{Duration, Instant};

use clickcast_model::timeline::{EventKind, Request};

use super::{PageTracker, State, Trigger, cut};
use crate::frame::FrameId;

/// A request open for longer than this is a stream or a long poll, and not traffic.
const STREAM_AFTER: Duration = Duration::from_secs(5);
/// A script's request that has had no response for this long may be a long poll.
const HELD_AFTER: Duration = Duration::from_millis(1400);
const MAX_HELD: usize = 20;
const IMAGE_TIMEOUT: Duration = Duration::from_millis(1500);

pub struct Started {
    pub method: String,
    pub url: String,
    /// In lower case.
    pub resource: String,
    pub frame: Option<FrameId>,
}

pub struct Open {
    request: Started,
    since: Instant,
    status: Option<u16>,
    reported: bool,
    /// The step's timeout, if it began during an input's step and in the document that got the input.
    input_timeout: Option<Duration>,
}

impl Open {
    fn name(&self) -> String {
        format!("{} {}", self.request.method, self.request.url)
    }

    fn is_code_or_document(&self) -> bool {
        matches!(self.request.resource.as_str(), "document" | "script" | "stylesheet")
    }

    fn is_image_or_font(&self) -> bool {
        matches!(self.request.resource.as_str(), "image" | "font")
    }

    fn is_scripted(&self) -> bool {
        matches!(self.request.resource.as_str(), "fetch" | "xhr" | "eventsource")
    }

    fn event(&self, error: Option<String>) -> EventKind {
        let Started { method, url, resource, .. } = &self.request;
        let duration_ms = (self.since.elapsed().as_secs_f64() * 1000.0).round();
        let (method, url, resource) = (method.clone(), url.clone(), resource.clone());
        EventKind::Request(Request { method, url, resource, status: self.status, error, duration_ms })
    }
}

impl State {
    /// The URLs, less their queries, whose latest GET the server held open. A new document need not wait for them again.
    pub fn held_urls(&self) -> Vec<String> {
        self.held.clone()
    }

    fn note_wait(&mut self, id: &str, is_answered: bool) {
        let is_watched = |open: &&Open| open.is_scripted() && open.request.method == "GET" && open.status.is_none();
        let Some(open) = self.requests.get(id).filter(is_watched) else { return };
        let url = open.request.url.split(['?', '#']).next().unwrap_or_default().to_owned();
        let is_held = open.since.elapsed() > HELD_AFTER;
        if is_held || is_answered {
            self.held.retain(|known| *known != url);
        }
        if is_held {
            self.held.truncate(MAX_HELD - 1);
            self.held.insert(0, url);
        }
    }

    /// What the action set off that the page's own script cannot see.
    pub fn loading(&self) -> Vec<String> {
        let awaited = |open: &&Open| {
            (open.is_code_or_document() && open.since.elapsed() < STREAM_AFTER)
                || (open.is_image_or_font() && open.since.elapsed() < IMAGE_TIMEOUT)
        };
        let requests = self.requests.values().filter(|open| open.since >= self.action_began).filter(awaited);
        (requests.map(Open::name))
            .chain(self.downloads.values().map(|(_, name)| format!("the download of {name}")))
            .collect()
    }

    /// The action's documents, scripts, styles, images and fonts that have had no answer, however long ago they began.
    pub fn unanswered_resources(&self) -> Vec<String> {
        let is_resource = |open: &&Open| open.is_code_or_document() || open.is_image_or_font();
        let open = self.requests.values().filter(|open| open.since >= self.action_began && open.status.is_none());
        open.filter(is_resource).map(Open::name).collect()
    }

    /// The unanswered requests of inputs that the page's script cannot see, each with its step's timeout.
    /// With `scripted`, also those that it should have seen.
    pub fn owed_requests(&self, scripted: bool) -> Vec<(String, Duration)> {
        let counts =
            |open: &&Open| open.status.is_none() && (open.is_code_or_document() || (scripted && open.is_scripted()));
        self.requests.values().filter(counts).filter_map(|open| Some((open.name(), open.input_timeout?))).collect()
    }

    /// The documents, scripts and styles, and the images and fonts of inputs, that began less than `age` ago.
    pub fn recent_resources(&self, age: Duration) -> Vec<String> {
        let counts =
            |open: &&Open| open.is_code_or_document() || (open.is_image_or_font() && open.input_timeout.is_some());
        self.requests.values().filter(counts).filter(|open| open.since.elapsed() < age).map(Open::name).collect()
    }

    /// The method and URL of each request that has had no answer yet, oldest first.
    pub fn unanswered(&self) -> Vec<(String, String)> {
        let mut open: Vec<_> = self.requests.values().filter(|open| open.status.is_none()).collect();
        open.sort_by_key(|open| open.since);
        open.iter().map(|open| (open.request.method.clone(), open.request.url.clone())).collect()
    }

    pub fn has_unanswered_since(&self, time: Instant) -> bool {
        self.requests.values().any(|open| open.status.is_none() && open.since >= time)
    }

    pub fn has_open_requests(&self) -> bool {
        !self.requests.is_empty()
    }

    /// When a request last ended.
    pub fn last_traffic(&self) -> Instant {
        self.last_traffic
    }

    /// How long there has been no traffic.
    pub fn network_quiet_for(&self) -> Duration {
        let is_traffic = |open: &Open| open.request.resource != "eventsource" && open.since.elapsed() < STREAM_AFTER;
        if self.requests.values().any(is_traffic) { Duration::ZERO } else { self.last_traffic.elapsed() }
    }

    /// The URL that the tab in use is waiting for.
    pub fn fetching(&self) -> Option<&str> {
        let tab = self.tab_in_use();
        let open =
            self.requests.values().find(|open| open.request.resource == "document" && open.request.frame == tab)?;
        Some(&open.request.url)
    }
}

impl PageTracker {
    pub fn request_started(&self, id: &str, request: Started) {
        self.causes.maps.forget(&request.url);
        self.update(|state| {
            state.reactions += 1;
            let input_timeout = match state.trigger {
                Trigger::Input(timeout) if state.documents == 0 => Some(timeout),
                _ => None,
            };
            let open = Open { request, since: Instant::now(), status: None, reported: false, input_timeout };
            state.requests.insert(id.to_owned(), open);
        });
    }

    pub fn request_answered(&self, id: &str, status: u16) {
        let event = self.update(|state| {
            state.note_wait(id, true);
            let open = state.requests.get_mut(id)?;
            open.status = Some(status);
            // A body that the page never reads never ends, so the answer is reported now.
            open.reported = open.is_scripted();
            let event = open.reported.then(|| open.event(None));
            let frame = open.request.frame.clone().filter(|_| open.request.resource == "document");
            if let Some(tab) = frame.and_then(|frame| state.tab_mut(&frame)) {
                tab.status = Some(status);
            }
            event
        });
        event.into_iter().for_each(|event| self.emit_request(id, event));
    }

    /// The event's time is what links it to the request's headers and bodies.
    fn emit_request(&self, id: &str, event: EventKind) {
        let time = self.clock.now();
        self.traffic.iter().for_each(|traffic| traffic.note_event(id, time));
        self.emit_at(time, event);
    }

    pub fn request_ended(&self, id: &str, error: Option<&str>, aborted: bool) {
        let ended = self.update(|state| {
            state.note_wait(id, false);
            state.requests.remove(id).inspect(|_| state.last_traffic = Instant::now())
        });
        let Some(open) = ended else { return };
        // A navigation is aborted when it turns into a download or is overtaken, and a fetch when its body is dropped.
        let harmless = aborted && (open.request.resource == "document" || open.reported);
        let error = error.filter(|_| !harmless).map(str::to_owned);
        if error.is_some() || (!open.reported && open.status.is_some()) {
            self.emit_request(id, open.event(error));
        }
    }

    /// The browser says no more about the requests of a document that has gone.
    pub fn forget_requests(&self, frame: &str, except: Option<&str>) {
        let stays = |id: &str, open: &Open| open.request.frame.as_deref() != Some(frame) || Some(id) == except;
        self.update(|state| {
            let gone = state.requests.iter().filter(|(id, open)| !stays(id, open));
            for id in gone.map(|(id, _)| id.clone()).collect::<Vec<_>>() {
                state.note_wait(&id, false);
                state.requests.remove(&id);
            }
        });
    }

    pub fn download_started(&self, id: &str, url: &str, name: &str) {
        // A data: URL is the file itself.
        let url = if url.starts_with("data:") { "data:…".into() } else { cut(url.into()) };
        self.update(|state| {
            state.reactions += 1;
            state.downloads.insert(id.to_owned(), (url, name.to_owned()));
        });
    }

    pub fn download_name(&self, id: &str) -> Option<String> {
        self.read(|state| state.downloads.get(id).map(|(_, name)| name.clone()))
    }

    pub fn download_ended(&self, id: &str, completed: bool, path: Option<String>) {
        // Reported first, so that whoever waits for it finds the event.
        if let Some((url, name)) = self.read(|state| state.downloads.get(id).cloned()) {
            self.emit(EventKind::Download { url, name, completed, path });
            self.update(|state| state.downloads.remove(id));
        }
    }
}
