//! What happened during a recording, on the clock of its frames.

mod cause;
mod class;
mod console;
mod describe;
mod messages;
mod normalize;
mod query;
mod reel_hints;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use self::messages::{Message, between, messages};
pub use self::{
    cause::{Cause, CausingRequest, short_place},
    class::{BlockReason, ConsoleSource, EventClass, StepAction, StepKind},
    console::console_text,
    describe::{BRIEF_TEXT_MS, Description, Severity, View},
    normalize::normalize,
    query::{Found, caveats, find},
    reel_hints::{OptionList, ReelHints, ZoomTo},
};
use crate::{
    action::{Answer, Permission},
    geometry::{Point, Rect},
    settings::{Engine, PageClock},
    step::Status,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    /// Seconds since the recording began.
    pub time: f64,
    /// The position in `steps` of the step that was running.
    pub step: Option<usize>,
    #[serde(flatten)]
    pub kind: EventKind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
// `remote` makes the derived code into plain functions, which the trait impls below wrap.
#[serde(remote = "EventKind", tag = "kind", rename_all = "snake_case")]
pub enum EventKind {
    /// A step ran from `time` to `end`. It is written when the step ends, after the step's other events.
    Step {
        #[schemars(with = "String")]
        action: StepAction,
        caption: String,
        status: Status,
        end: f64,
        /// Seconds for which a reel holds the step's last picture.
        hold: f64,
    },
    /// How a reel shows the step whose event comes next.
    ReelHints(Box<ReelHints>),
    /// The pointer acted at a point. `time` is just before the input was sent.
    Pointer {
        gesture: Gesture,
        at: Point,
        /// The control in use.
        target: Option<Rect>,
    },
    /// Text was typed from `time` to `end`.
    Typing { end: f64, characters: usize },
    /// A key or chord was pressed.
    Key { key: String },
    /// The recording was still going on. A still page gives no other sign of that.
    Tick,
    /// Nothing was filmed from `time` to `end`, while endless animations were held for a step's settled frame.
    FilmBreak { end: f64 },
    /// Only a few frames were kept from `time` to `end`, while an agent's session was idle.
    Thinned { end: f64 },
    /// Someone noted this moment.
    Mark { label: String },
    /// The tab in use shows another URL.
    Navigation { url: String },
    /// The page, or the browser on its behalf, wrote to the console.
    Console {
        level: ConsoleLevel,
        text: String,
        url: Option<String>,
        #[serde(skip)]
        source: ConsoleSource,
    },
    /// An exception or a rejection that the page did not handle.
    Exception {
        message: String,
        source: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cause: Option<Box<Cause>>,
    },
    /// A request ended.
    Request(Request),
    /// The page raised a dialog.
    Dialog {
        dialog: DialogKind,
        message: String,
        /// Null if it was left open.
        answer: Option<Answer>,
    },
    /// The page asked for a permission that it has not been granted.
    PermissionAsked { permission: Permission },
    /// The browser showed its message beside a field that failed validation.
    Invalid { field: String, message: String },
    /// The page put something on the clipboard. `types` are the media types of whatever is not text.
    Copied { text: String, types: Vec<String> },
    /// A new tab opened, and became the tab in use.
    Popup { url: String },
    /// A tab closed.
    TabClosed { url: String },
    /// A download ended. It has no path if it failed, or if an attached browser kept the file.
    Download { url: String, name: String, completed: bool, path: Option<String> },
    /// Content moved, more than half a second after any input.
    LayoutShift {
        score: f64,
        /// The largest element that moved.
        element: String,
        dx: f64,
        dy: f64,
        #[serde(rename = "box")]
        area: Option<Rect>,
        /// It was part of a load or of an action's result, or too small to notice.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        routine: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cause: Option<Box<Cause>>,
    },
    /// Text came on screen.
    TextShown {
        text: String,
        #[serde(rename = "box")]
        area: Option<Rect>,
        /// How long it stayed, if it went again.
        duration_ms: Option<f64>,
        /// What led to it, if it was a message that went again.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cause: Option<Box<Cause>>,
    },
    /// Text left the screen.
    TextGone {
        text: String,
        /// How long it had been there, if it was seen to come.
        duration_ms: Option<f64>,
        /// It was no message: a placeholder, a tooltip, or content that an action replaced.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        routine: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cause: Option<Box<Cause>>,
    },
    /// A tour stopped a request that its click had set off.
    Blocked {
        method: String,
        url: String,
        #[schemars(with = "String")]
        why: BlockReason,
    },
    /// Settling reached its limit with this still going on.
    Pending { what: Vec<String> },
    /// The result of an input was never seen, so no gate can pass.
    Unchecked { reason: String },
    /// A line of a log file that was being followed.
    Log { file: String, level: ConsoleLevel, text: String },
    /// Something happened to a window that was being captured, or to its capture.
    Window { message: String },
    /// The tab or the browser died.
    Crash { message: String },
    /// Events left out because a page flooded the timeline.
    Omitted {
        #[schemars(with = "String")]
        what: EventClass,
        count: usize,
    },
    /// The engine does something differently, or cannot report it.
    Caveat { message: String, blind_to: Option<BlindSpot> },
    /// How the browser has been filmed so far. Each replaces the one before.
    #[serde(rename = "filming")]
    CaptureInfo(CaptureInfo),
}

impl Serialize for EventKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for EventKind {
    /// The stored formats do not hold a console message's source, so it is classified here.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Self::deserialize(deserializer)? {
            Self::Console { level, text, url, .. } => Self::console(level, text, url),
            other => other,
        })
    }
}

impl Event {
    /// When it ended. For most kinds that is when it began.
    pub fn end(&self) -> f64 {
        match self.kind {
            EventKind::Step { end, .. }
            | EventKind::Typing { end, .. }
            | EventKind::FilmBreak { end }
            | EventKind::Thinned { end } => end,
            _ => self.time,
        }
    }

    /// Applies `change` to its start and its end, as when it moves to another clock.
    pub fn retime(&mut self, change: impl Fn(f64) -> f64) {
        self.time = change(self.time);
        if let EventKind::Step { end, .. }
        | EventKind::Typing { end, .. }
        | EventKind::FilmBreak { end }
        | EventKind::Thinned { end } = &mut self.kind
        {
            *end = change(*end);
        }
    }
}

impl EventKind {
    pub fn cause(&self) -> Option<&Cause> {
        match self {
            Self::Exception { cause, .. }
            | Self::LayoutShift { cause, .. }
            | Self::TextShown { cause, .. }
            | Self::TextGone { cause, .. } => cause.as_deref(),
            _ => None,
        }
    }

    /// Sets the cause, if the event is of a kind that has one and anything is known of it.
    pub fn set_cause(&mut self, known: Cause) {
        if let Self::Exception { cause, .. } | Self::LayoutShift { cause, .. } | Self::TextGone { cause, .. } = self {
            *cause = (known != Cause::default()).then(|| known.into());
        }
    }

    /// Whether it is a press, a drag or a key, which a page is expected to answer.
    pub fn is_input(&self) -> bool {
        match self {
            Self::Pointer { gesture, .. } => *gesture != Gesture::Move,
            other => matches!(other, Self::Key { .. } | Self::Typing { .. }),
        }
    }

    /// Whether it is the browser's own console line about a request, which has an event of its own.
    pub fn is_load_failure_line(&self) -> bool {
        matches!(self, Self::Console { source: ConsoleSource::ResourceLoad, .. })
    }

    /// Whether the event applies to the whole recording, and so is copied into any part of it.
    pub fn is_standing(&self) -> bool {
        matches!(self, Self::Caveat { .. } | Self::CaptureInfo(_))
    }

    /// Whether `earlier`, a standing event, is superseded by this one.
    pub fn replaces(&self, earlier: &Self) -> bool {
        matches!((self, earlier), (Self::CaptureInfo(_), Self::CaptureInfo(_))) || self == earlier
    }
}

/// What a recording cannot vouch for: that it has no such event does not mean that none happened.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BlindSpot {
    LayoutShifts,
    /// Requests and their statuses.
    Requests,
    /// Console messages and exceptions.
    Console,
}

/// Which engine was filmed, and how.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CaptureInfo {
    pub engine: Engine,
    pub method: CaptureMethod,
    /// Pictures a second, on average. A screencast has a rate only while the page changes.
    pub rate: Option<f64>,
    /// With a stepped clock, all times are the page's own, and say nothing of how fast it really is.
    #[serde(default)]
    pub clock: PageClock,
}

impl CaptureInfo {
    /// The latest one among these events.
    pub fn of(events: &[Event]) -> Option<Self> {
        events
            .iter()
            .rev()
            .find_map(|event| if let EventKind::CaptureInfo(capture) = event.kind { Some(capture) } else { None })
    }

    /// Whether the browser drew frames that were not captured.
    pub fn is_sampled(&self) -> bool {
        self.method == CaptureMethod::Screenshots
    }

    /// The usual seconds between two pictures. One, if too few were taken to tell.
    pub fn gap(&self) -> f64 {
        self.rate.filter(|&rate| rate > 0.0).map_or(1.0, f64::recip)
    }

    /// Seconds by which a reaction may seem slower than it was. Each part of a click can wait behind a screenshot, and
    /// the change then waits for the next.
    pub fn lag(&self) -> f64 {
        4.0 * self.gap()
    }

    /// As in "firefox was filmed by screenshots, 12 a second".
    pub fn sampling(&self) -> String {
        let rate = self.rate.map(|rate| format!(", {rate:.*} a second", usize::from(rate < 3.0)));
        let how = if self.clock == PageClock::Stepped { "on a stepped clock" } else { "by screenshots" };
        format!("{} was filmed {how}{}", self.engine, rate.unwrap_or_default())
    }
}

/// How a browser is filmed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CaptureMethod {
    /// The browser sends each frame that it draws.
    Screencast,
    /// One screenshot is taken after another, and what is drawn between two is not seen.
    Screenshots,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Gesture {
    /// Hovering, or turning to a field.
    Move,
    Click,
    DoubleClick,
    /// A drag began.
    Grab,
    /// The pointer moved with its button held.
    Drag,
    /// A drag ended.
    Drop,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ConsoleLevel {
    Debug,
    Log,
    Info,
    Warning,
    Error,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DialogKind {
    Alert,
    Confirm,
    Prompt,
    BeforeUnload,
    // The rest are the browser's own, which are dismissed before they open.
    #[strum(serialize = "open-another-app")]
    ExternalApp,
    #[strum(serialize = "HTTP sign-in")]
    HttpAuth,
    Passkey,
    Identity,
    #[strum(serialize = "screen-sharing")]
    ScreenShare,
}

impl DialogKind {
    /// Whether the browser raises it, so that no `dialog` step can answer it.
    pub fn is_browsers(self) -> bool {
        !matches!(self, Self::Alert | Self::Confirm | Self::Prompt | Self::BeforeUnload)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Request {
    pub method: String,
    pub url: String,
    /// What was asked for: document, script, fetch, image and so on.
    pub resource: String,
    /// Null if no answer came.
    pub status: Option<u16>,
    /// Why it failed in transport, or that it was aborted.
    pub error: Option<String>,
    pub duration_ms: f64,
}

/// How a request ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RequestOutcome<'a> {
    Ok,
    /// The answer was 400 or above, whatever became of its body.
    HttpError(u16),
    /// The page or the browser gave it up, which is no failure.
    Aborted,
    /// It failed in transport, with this error.
    Transport(&'a str),
}

/// What Chromium, Firefox and WebKit call a request that was given up. `ERR_CONNECTION_ABORTED` is a real failure.
const ABORT_ERRORS: [&str; 5] =
    ["net::ERR_ABORTED", "NS_BINDING_ABORTED", "NS_ERROR_ABORT", "Load request cancelled", "cancelled"];

pub fn is_abort(error: &str) -> bool {
    ABORT_ERRORS.iter().any(|name| error.starts_with(name))
}

impl Request {
    pub fn outcome(&self) -> RequestOutcome<'_> {
        match (self.status, self.error.as_deref()) {
            (Some(status @ 400..), _) => RequestOutcome::HttpError(status),
            (_, None) => RequestOutcome::Ok,
            (_, Some(error)) if is_abort(error) => RequestOutcome::Aborted,
            (_, Some(error)) => RequestOutcome::Transport(error),
        }
    }

    pub fn failed(&self) -> bool {
        matches!(self.outcome(), RequestOutcome::HttpError(_) | RequestOutcome::Transport(_))
    }

    /// The error status or the transport error, if it failed.
    pub fn failure(&self) -> Option<String> {
        match self.outcome() {
            RequestOutcome::HttpError(status) => Some(status.to_string()),
            RequestOutcome::Transport(error) => Some(error.into()),
            RequestOutcome::Ok | RequestOutcome::Aborted => None,
        }
    }

    /// The status and the error, whichever it has.
    pub fn result(&self) -> String {
        self.status.iter().map(u16::to_string).chain(self.error.clone()).collect::<Vec<_>>().join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_error_status_or_a_transport_error_is_a_failure() {
        let cases = [
            (Some(200), None, RequestOutcome::Ok),
            (Some(500), Some("net::ERR_ABORTED"), RequestOutcome::HttpError(500)),
            (Some(200), Some("net::ERR_ABORTED"), RequestOutcome::Aborted),
            (None, Some("NS_BINDING_ABORTED"), RequestOutcome::Aborted),
            (None, Some("net::ERR_CONNECTION_ABORTED"), RequestOutcome::Transport("net::ERR_CONNECTION_ABORTED")),
        ];
        for (status, error, outcome) in cases {
            let (method, url, resource) = Default::default();
            let request = Request { method, url, resource, status, error: error.map(Into::into), duration_ms: 0.0 };
            assert_eq!(request.outcome(), outcome);
        }
    }

    #[test]
    fn console_sources_and_step_kinds_are_classified_on_load_and_not_stored() {
        let failure = EventKind::load_failure("net::ERR_FAILED", "http://a/".into());
        let stored = serde_json::json!({
            "kind": "console", "level": "error", "text": "Failed to load resource: net::ERR_FAILED", "url": "http://a/",
        });
        assert_eq!(serde_json::to_value(&failure).unwrap(), stored);
        assert_eq!(serde_json::from_value::<EventKind>(stored).unwrap(), failure);
        let action: StepAction = serde_json::from_str(r#""waitForURL""#).unwrap();
        assert_eq!(action.kind, StepKind::Passive);
        assert_eq!(serde_json::to_value(&action).unwrap(), "waitForURL");
    }

    #[test]
    fn omitted_events_are_stored_as_words_and_unknown_words_survive() {
        let unknown = EventClass::Unknown("widgets".into());
        for (words, what) in [("failed requests", EventClass::FailedRequests), ("widgets", unknown)] {
            let stored = serde_json::json!({ "kind": "omitted", "what": words, "count": 2 });
            let event = EventKind::Omitted { what, count: 2 };
            assert_eq!(serde_json::to_value(&event).unwrap(), stored);
            assert_eq!(serde_json::from_value::<EventKind>(stored).unwrap(), event);
        }
    }
}
