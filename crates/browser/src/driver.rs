//! What a browser engine has to provide. A driver also tells the `PageTracker` what happens.

use std::{path::PathBuf, sync::Arc};

use async_trait::async_trait;
use clickcast_model::{
    Error, Result,
    action::{Button, Dialog},
    geometry::Point,
    settings::Screen,
    timeline::CaptureMethod,
};
use serde_json::Value;

use crate::{
    PageOptions,
    keys::Key,
    rules::Rules,
    storage::{Cookie, Seed},
    tracker::PageTracker,
};

/// A tab goes by the id of its main frame.
pub type FrameId = String;

/// For a driver that uses `page/carry.ts`.
pub const DRAG_CAVEAT: &str = "this engine cannot carry out a native drag, so a script sent its events: they are not trusted, and stay in one frame";

/// Frames past this many in one tab are not looked into.
pub const FRAME_LIMIT: usize = 200;
/// A full-page picture ends here, in device pixels.
const TALLEST_PICTURE: f64 = 30_000.0;
const MAX_PIXELS: f64 = 60e6;

/// The bundles of `page/`.
pub const PAGE_SCRIPT: &str = include_str!("generated/page.js");
pub const HOOKS_SCRIPT: &str = include_str!("generated/hooks.js");

#[derive(Debug, Clone, PartialEq)]
pub struct Frame {
    pub id: FrameId,
    pub parent: Option<FrameId>,
    pub url: String,
}

/// An element that the in-page script of `frame` holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Element {
    pub frame: FrameId,
    pub handle: u64,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Input {
    Move {
        to: Point,
        dragging: bool,
    },
    Button {
        at: Point,
        button: Button,
        down: bool,
        clicks: u8,
    },
    Wheel {
        at: Point,
        dx: f64,
        dy: f64,
    },
    Key {
        key: Key,
        down: bool,
        modifiers: u8,
    },
    /// Text that no key enters.
    Text(String),
}

/// The user's script, and a function of ours that is called with its value and the user's arguments.
pub struct Script {
    pub source: String,
    pub reader: &'static str,
    pub arguments: Value,
}

impl Script {
    /// The whole as one expression, given one for the value of the source.
    pub fn around(&self, value: &str) -> String {
        format!("({})({value}, {})", self.reader, self.arguments)
    }

    /// `eval` gives the value of statements too.
    pub fn by_eval(&self) -> String {
        format!("(0, eval)({})", Value::from(self.source.as_str()))
    }
}

/// The script that calls one of the in-page script's methods.
pub fn call_expression(method: &str, arguments: &Value) -> String {
    format!("__clickcast.call({}, {arguments})", Value::from(method))
}

/// The script that gives a document its covers. They hold the user's selectors, and WebKit's scripts go into HTML of
/// any encoding, so the JSON is escaped.
pub fn cover_script(owner: &str, covers: &Value) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() && byte != b'<' => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    format!("{owner}.cover({})", covers.to_string().encode_utf16().map(escape).collect::<String>())
}

/// For an engine that does not let us look at what a `file:` page loads.
pub fn refuse_unwatched_file(engine: &str, rules: &Rules, url: &str) -> Result<()> {
    if rules.files.is_none() || !url.starts_with("file:") {
        return Ok(());
    }
    Err(Error::unsupported(format!("{engine} cannot keep a file: page to the allowed folders, so it opens none"))
        .hint("Serve the folder over HTTP, or use the engine chromium."))
}

/// Refuses a page, measured in CSS pixels, that is too large for one picture.
pub fn check_full_page(width: f64, height: f64, scale: f64) -> Result<()> {
    let tallest = TALLEST_PICTURE.min(MAX_PIXELS / (width * scale)) / scale;
    if height <= tallest {
        return Ok(());
    }
    Err(Error::invalid(format!("the page is {width}x{height} px; a full-page picture may be {tallest:.0} px tall"))
        .hint("Take the viewport instead, after scrolling to the part that matters."))
}

/// A tab that someone else drives.
#[derive(Debug, Clone)]
pub struct ForeignTab {
    pub id: String,
    pub screen: Screen,
}

/// A running browser.
#[async_trait]
pub trait Backend: Send + Sync {
    /// As `Product/1.2`.
    fn version(&self) -> String;
    fn capture_method(&self) -> CaptureMethod;
    fn is_alive(&self) -> bool;
    /// Opens one blank tab. A setting that the engine cannot honour is an error.
    async fn open_context(
        &self,
        options: &PageOptions,
        tracker: &Arc<PageTracker>,
        rules: &Arc<Rules>,
    ) -> Result<Arc<dyn Driver>>;
    /// The one tab whose address or title holds the words.
    async fn find_tab(&self, _words: &str) -> Result<ForeignTab> {
        Err(Error::unsupported("only a Chromium browser's own tabs can be watched"))
    }
    async fn close(&self);
}

/// One isolated set of tabs, with its own cookies.
#[async_trait]
pub trait Driver: Send + Sync {
    /// The frames of a tab that have a document, each after its parent.
    async fn frames(&self, tab: &str) -> Result<Vec<Frame>>;
    /// The `<iframe>` that shows a frame.
    async fn frame_owner(&self, frame: &Frame) -> Result<Element>;
    /// Calls a method of the in-page script. What that throws is a `ScriptError`.
    async fn call(&self, frame: &str, method: &str, arguments: &Value) -> Result<Value>;
    /// Runs the user's script among the page's own, and awaits its result.
    async fn evaluate(&self, tab: &str, script: &Script) -> Result<Value>;
    /// Returns when the `PageTracker` has heard of all that has happened. A browser that sends events has told it already.
    async fn catch_up(&self) -> Result<()> {
        Ok(())
    }

    /// Returns when the new document has begun, or when it is clear that none will.
    async fn navigate(&self, tab: &str, url: &str) -> Result<()>;
    /// Starts going back. False if there is nowhere to go.
    async fn back(&self, tab: &str) -> Result<bool>;
    /// Abandons a navigation that has had no answer.
    async fn stop_loading(&self, tab: &str) -> Result<()>;

    /// Called before a script moves the focus into a frame.
    async fn allow_focus(&self, _frame: &str) -> Result<()> {
        Ok(())
    }
    async fn input(&self, tab: &str, input: Input) -> Result<()>;
    /// How many input events the pages have reported. None if the driver does not count them.
    fn inputs_received(&self) -> Option<u64> {
        None
    }
    async fn answer_dialog(&self, tab: &str, answer: &Dialog) -> Result<()>;
    async fn set_files(&self, input: &Element, files: &[PathBuf]) -> Result<()>;
    /// With `Some`, the next file picker gets these files instead of opening, and the `PageTracker` is told.
    async fn fill_picker(&self, tab: &str, files: Option<Vec<PathBuf>>) -> Result<()>;

    /// A PNG in device pixels.
    async fn screenshot(&self, tab: &str, full_page: bool) -> Result<Vec<u8>>;
    /// Films nothing until the result is dropped.
    fn break_film(&self) -> Box<dyn Send + '_>;
    async fn cookies(&self) -> Result<Vec<Cookie>>;
    async fn set_cookies(&self, cookies: &[Cookie]) -> Result<()>;
    /// Calls a method of the in-page script at each origin, with its argument. No request leaves the browser.
    async fn call_at_origins(&self, method: &str, visits: Vec<(String, Value)>) -> Result<Vec<Value>>;
    /// Runs a script in the next web page that `tab` opens, before the page's own.
    async fn seed(&self, tab: &str, seed: Seed) -> Result<()>;
    /// Has every document that begins from now on pass this to the in-page `cover`, before it is painted.
    async fn cover_new_documents(&self, covers: &Value) -> Result<()>;
    /// Brings the tab that the `PageTracker` has in use to the front, and films it.
    async fn follow_tab(&self);
    async fn close_tab(&self, tab: &str);
    /// Opens a blank tab in place of one that is stuck, has crashed or has gone.
    async fn replace_tab(&self, tab: Option<&str>) -> Result<()>;
    async fn close(&self);
}
