//! What happened during a recording, on the clock of its frames.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    action::Answer,
    geometry::{Point, Rect},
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
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum EventKind {
    /// A step ran from `time` to `end`. It is written when the step ends, after the step's other events.
    Step {
        action: String,
        caption: String,
        status: Status,
        end: f64,
        /// Seconds for which a reel holds the step's last picture.
        hold: f64,
    },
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
    /// Someone noted this moment.
    Mark { label: String },
    /// The tab in use shows another URL.
    Navigation { url: String },
    /// The page, or the browser on its behalf, wrote to the console.
    Console { level: ConsoleLevel, text: String, url: Option<String> },
    /// An exception or a rejection that the page did not handle.
    Exception { message: String, source: Option<String> },
    /// A request ended.
    Request(Request),
    /// The page raised a dialog.
    Dialog {
        dialog: DialogKind,
        message: String,
        /// Null if it was left open.
        answer: Option<Answer>,
    },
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
    },
    /// Text came on screen.
    TextShown {
        text: String,
        #[serde(rename = "box")]
        area: Option<Rect>,
        /// How long it stayed, if it went again.
        duration_ms: Option<f64>,
    },
    /// Text left the screen.
    TextGone {
        text: String,
        /// How long it had been there, if it was seen to come.
        duration_ms: Option<f64>,
    },
    /// A tour stopped a request that its click had set off.
    Blocked { method: String, url: String, why: String },
    /// Settling reached its limit with this still going on.
    Pending { what: Vec<String> },
    /// A line of a log file that was being followed.
    Log { file: String, level: ConsoleLevel, text: String },
    /// Something happened to a window that was being captured, or to its capture.
    Window { message: String },
    /// The tab or the browser died.
    Crash { message: String },
    /// Events left out because a page flooded the timeline.
    Omitted { what: String, count: usize },
    /// The engine does something differently, or cannot report it.
    Caveat { message: String, blind_to: Option<BlindSpot> },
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

impl Request {
    pub fn failed(&self) -> bool {
        self.error.is_some() || self.status.is_some_and(|status| status >= 400)
    }
}
