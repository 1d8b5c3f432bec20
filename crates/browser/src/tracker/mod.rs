//! Turns a driver's reports into timeline events, and keeps the state of tabs, requests and dialogs for waits.

mod causes;
mod dialogs;
mod flood;
mod idle;
mod network;
mod reports;
mod tabs;
mod text_history;

use std::{
    collections::{BTreeSet, HashMap},
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use clickcast_model::{
    Error,
    timeline::{BlindSpot, BlockReason, ConsoleLevel, EventKind},
};
use parking_lot::Mutex;
use tokio::sync::Notify;

pub use self::{network::Started, tabs::LoadStage};
use crate::{
    Clock,
    covers::{CoverList, Covers},
    traffic::Traffic,
};

const CHARACTER_LIMIT: usize = 4000;

/// Truncates a page's text or URL for an event.
pub fn cut(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(CHARACTER_LIMIT) {
        text.replace_range(end.., "…");
    }
    text
}

pub enum PageOutput {
    Frame {
        time: f64,
        png: Vec<u8>,
    },
    Event {
        time: f64,
        kind: EventKind,
    },
    /// Text that is about to be typed into a password, code or card field.
    Secret(String),
    /// What such a field holds, however it got there.
    SecretValue(String),
}

/// Called on the thread that reads from the browser, so it must not block.
pub type Sink = Arc<dyn Fn(PageOutput) + Send + Sync>;

pub struct PageTracker {
    pub clock: Clock,
    sink: Sink,
    state: Mutex<State>,
    flood: Mutex<flood::Flood>,
    pub seen: Mutex<text_history::TextHistory>,
    pub covers: Mutex<Covers>,
    pub causes: causes::Causes,
    /// Where requests are kept whole, if they are.
    pub traffic: Option<Arc<Traffic>>,
    changed: Notify,
}

/// What the step under way does, which decides whose work the page's next scripts are.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Trigger {
    /// It gives input, and has this timeout.
    Input(Duration),
    /// It opens a URL.
    Load,
    /// It only waits or looks.
    Nothing,
}

pub struct State {
    /// The tab in use is the last.
    tabs: Vec<tabs::Tab>,
    /// A page asked for a new tab at this URL, which has yet to appear.
    popup: Option<(Instant, String)>,
    visited_origins: BTreeSet<String>,
    requests: HashMap<String, network::Open>,
    last_traffic: Instant,
    held: Vec<String>,
    /// URL and name, by id.
    downloads: HashMap<String, (String, String)>,
    pub dialogs: dialogs::Dialogs,
    action_began: Instant,
    pub trigger: Trigger,
    /// How many actions have sent input.
    pub inputs: u32,
    /// Why the result of an earlier input was never seen.
    pub unchecked: Option<String>,
    /// The requests that a gate has waited for in vain.
    pub given_up: Vec<String>,
    /// Counts requests, navigations, dialogs and the like since the action began.
    pub reactions: u64,
    /// Counts a page's reports that it may look different. Only a page that is captured by screenshots sends them.
    pub repaints: u64,
    /// How many documents the tab in use has begun since then.
    pub documents: u32,
    /// The next file picker gets these instead of opening.
    pub files_for_picker: Option<Vec<PathBuf>>,
    pub picker_filled: bool,
    /// We stopped a request of this action, so what goes wrong next is our doing and not the page's.
    interfered: bool,
    pub idle: idle::Idle,
    /// From when to when we had changed the page's layout for a screenshot. What it reports of that time is dropped.
    pub restyled: std::ops::Range<f64>,
    /// Keep the bodies of PDFs as they arrive, for `Page::save_pdfs`.
    pub keeps_pdfs: bool,
    /// How many frames were captured, and in how many seconds.
    captured: (u32, f64),
    caveats: Vec<String>,
    /// Why the browser can no longer be used.
    pub ended: Option<Error>,
}

impl State {
    pub fn capture_rate(&self) -> Option<f64> {
        let (frames, seconds) = self.captured;
        (seconds > 0.0).then(|| f64::from(frames) / seconds)
    }
}

impl PageTracker {
    pub fn new(clock: Clock, sink: Sink) -> Self {
        let state = State {
            tabs: Vec::new(),
            popup: None,
            visited_origins: BTreeSet::new(),
            requests: HashMap::new(),
            last_traffic: Instant::now(),
            held: Vec::new(),
            downloads: HashMap::new(),
            dialogs: dialogs::Dialogs::default(),
            action_began: Instant::now(),
            trigger: Trigger::Nothing,
            unchecked: None,
            given_up: Vec::new(),
            inputs: 0,
            reactions: 0,
            repaints: 0,
            documents: 0,
            files_for_picker: None,
            picker_filled: false,
            interfered: false,
            idle: idle::Idle::default(),
            restyled: 0.0..0.0,
            keeps_pdfs: false,
            captured: (0, 0.0),
            caveats: Vec::new(),
            ended: None,
        };
        Self {
            clock,
            sink,
            state: Mutex::new(state),
            flood: Mutex::default(),
            seen: Mutex::default(),
            covers: Mutex::default(),
            causes: Default::default(),
            traffic: None,
            changed: Notify::new(),
        }
    }

    pub fn read<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        look(&self.state.lock())
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state.lock());
        self.changed.notify_waiters();
        result
    }

    pub async fn until<T>(&self, look: impl Fn(&State) -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            if let Some(found) = self.read(&look) {
                return found;
            }
            changed.await;
        }
    }

    pub fn begin_action(&self) {
        self.report_omitted();
        self.update(|state| {
            (state.action_began, state.interfered) = (Instant::now(), false);
            (state.reactions, state.documents) = (0, 0);
        });
    }

    pub fn emit(&self, kind: EventKind) {
        self.emit_at(self.clock.now(), kind);
    }

    pub fn emit_at(&self, time: f64, kind: EventKind) {
        let is_trouble = match &kind {
            EventKind::Request(request) => request.error.is_some(),
            other => {
                matches!(other, EventKind::Exception { .. } | EventKind::Console { level: ConsoleLevel::Error, .. })
            }
        };
        if is_trouble && self.read(|state| state.interfered) {
            return;
        }
        if let EventKind::Dialog { message, .. } = &kind {
            self.seen.lock().add(time, message);
        }
        if self.flood.lock().is_stale(time) {
            self.report_omitted();
        }
        if self.flood.lock().admit(time, &kind) {
            (self.sink)(PageOutput::Event { time, kind });
        }
    }

    pub fn blocked(&self, method: &str, url: &str, why: BlockReason) {
        self.update(|state| (state.interfered, state.reactions) = (true, state.reactions + 1));
        self.emit(EventKind::Blocked { method: method.into(), url: url.into(), why });
    }

    /// Records that a result went unseen, after which no gate and no `never` can pass.
    pub fn leave_unchecked(&self, reason: String) {
        self.state.lock().unchecked.get_or_insert_with(|| reason.clone());
        self.emit(EventKind::Unchecked { reason });
    }

    pub fn report_omitted(&self) {
        let omitted = self.flood.lock().reset();
        for kind in omitted {
            (self.sink)(PageOutput::Event { time: self.clock.now(), kind });
        }
    }

    pub fn frame(&self, time: f64, png: Vec<u8>) {
        (self.sink)(PageOutput::Frame { time, png });
    }

    /// Counts a frame that came this long after the one before.
    pub fn count_frame(&self, seconds: f64) {
        let (frames, total) = &mut self.state.lock().captured;
        (*frames, *total) = (*frames + 1, *total + seconds);
    }

    /// Says, once, what the engine does differently or cannot report.
    pub fn caveat(&self, message: &str, blind_to: Option<BlindSpot>) {
        let said = &mut self.state.lock().caveats;
        if !said.iter().any(|earlier| earlier == message) {
            said.push(message.into());
            let kind = EventKind::Caveat { message: message.into(), blind_to };
            (self.sink)(PageOutput::Event { time: self.clock.now(), kind });
        }
    }

    pub fn secret(&self, text: &str) {
        self.covers.lock().add(text);
        (self.sink)(PageOutput::Secret(text.to_owned()));
    }

    fn secret_value(&self, text: String) {
        self.covers.lock().add(&text);
        (self.sink)(PageOutput::SecretValue(text));
    }

    /// What a new document has to cover, if anything.
    pub fn all_covers(&self) -> Option<CoverList> {
        let covers = self.covers.lock();
        (!covers.is_empty()).then(|| covers.all())
    }

    /// The browser has gone, and not because we closed it.
    pub fn browser_died(&self, why: &Error) {
        if self.update(|state| state.ended.replace(why.clone())).is_none() {
            self.emit(EventKind::Crash { message: why.message.clone() });
        }
    }
}
