//! Gives events their causes. One whose stack needs a source map waits for it, for a short time.

use std::time::Duration;

use clickcast_model::timeline::{Cause, CausingRequest, EventKind};
use futures_util::future::join_all;
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::Notify;

use super::{PageTracker, cut};
use crate::source_maps::{Place, SourceLoader, SourceMaps, StackFrame, parse_stack};

const MAX_WAITING: usize = 300;
/// The browser reports an exception within this many seconds of the page.
const SAME_ERROR: f64 = 0.5;

/// The request or timer that led to something, as the hooks tell it.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Initiator {
    request: Option<CausingRequest>,
    timer_ms: Option<f64>,
    /// Where the timer was set, and then where the request was sent.
    stack: String,
}

struct Waiting {
    time: f64,
    kind: EventKind,
    cause: Cause,
    stack: Vec<StackFrame>,
}

#[derive(Default)]
pub struct Causes {
    pub maps: SourceMaps,
    waiting: Mutex<Vec<Waiting>>,
    arrived: Notify,
    /// Held while maps load, so that none is loaded twice.
    loading: tokio::sync::Mutex<()>,
    /// What the page said of the exception that the browser will report next, and when.
    thrown: Mutex<Option<(f64, Initiator)>>,
}

impl PageTracker {
    pub(super) fn note_thrown(&self, initiator: Option<Initiator>) {
        *self.causes.thrown.lock() = initiator.map(|initiator| (self.clock.now(), initiator));
    }

    pub(super) fn emit_caused(&self, time: f64, kind: EventKind, initiator: Option<Initiator>) {
        let initiator = initiator.unwrap_or_default();
        self.emit_placed(time, kind, parse_stack(&initiator.stack), initiator);
    }

    pub fn exception(&self, time: f64, message: String, source: Option<String>, mut stack: Vec<StackFrame>) {
        let thrown = self.causes.thrown.lock().take().filter(|(at, _)| self.clock.now() - at < SAME_ERROR);
        let initiator = thrown.map(|(_, initiator)| initiator).unwrap_or_default();
        if stack.is_empty() {
            stack = parse_stack(&initiator.stack);
        }
        if !self.read(|state| state.interfered) {
            self.emit_placed(time, EventKind::Exception { message, source, cause: None }, stack, initiator);
        }
    }

    fn emit_placed(&self, time: f64, kind: EventKind, stack: Vec<StackFrame>, initiator: Initiator) {
        let request = initiator.request.map(|own| CausingRequest { url: cut(own.url), method: cut(own.method), ..own });
        let event = Waiting { time, kind, stack, cause: Cause { request, timer_ms: initiator.timer_ms, line: None } };
        if self.unknown_scripts(&event.stack).is_empty() || self.causes.waiting.lock().len() >= MAX_WAITING {
            return self.release(event);
        }
        self.causes.waiting.lock().push(event);
        self.causes.arrived.notify_one();
    }

    fn release(&self, Waiting { time, mut kind, cause, stack }: Waiting) {
        let places = self.places(&stack);
        // An exception has a place even in a library.
        let top = places.first().filter(|_| matches!(kind, EventKind::Exception { .. }));
        let line = places.iter().find(|place| !place.is_library).or(top).map(|place| place.line.clone());
        kind.set_cause(Cause { line, ..cause });
        self.emit_at(time, kind);
    }

    fn unknown_scripts(&self, stack: &[StackFrame]) -> Vec<String> {
        if stack.is_empty() {
            return Vec::new();
        }
        self.causes.maps.unknown(stack, &self.read(|state| state.tabs().map(|tab| tab.url.clone()).collect::<Vec<_>>()))
    }

    fn places(&self, stack: &[StackFrame]) -> Vec<Place> {
        let origin = self.read(|state| url::Url::parse(state.last_url()?).ok().map(|url| url.origin()));
        self.causes.maps.places(stack, origin.as_ref())
    }

    /// A stack's places, through the maps that load within `timeout`.
    pub async fn locate(&self, stack: &[StackFrame], loader: &dyn SourceLoader, timeout: Duration) -> Vec<Place> {
        let loading = async {
            let _turn = self.causes.loading.lock().await;
            join_all(self.unknown_scripts(stack).into_iter().map(|url| self.causes.maps.load(url, loader))).await
        };
        tokio::time::timeout(timeout, loading).await.ok();
        self.places(stack)
    }

    /// Emits the events that wait for maps, with those that load within `timeout`.
    pub async fn release_waiting(&self, loader: &dyn SourceLoader, timeout: Duration) {
        let frames: Vec<_> = self.causes.waiting.lock().iter().flat_map(|event| event.stack.clone()).collect();
        if frames.is_empty() {
            return;
        }
        self.locate(&frames, loader, timeout).await;
        // The lock is held to the end, so that nobody finds the list empty before its events are out.
        self.causes.waiting.lock().drain(..).for_each(|event| self.release(event));
    }

    /// Does that whenever an event begins to wait. It never ends.
    pub async fn keep_releasing(&self, loader: &dyn SourceLoader, timeout: Duration) {
        loop {
            self.causes.arrived.notified().await;
            self.release_waiting(loader, timeout).await;
        }
    }
}
