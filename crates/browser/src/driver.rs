//! The traits that each browser engine implements. A driver also reports events to the `PageTracker`.

use std::{path::PathBuf, sync::Arc};

use async_trait::async_trait;
use clickcast_model::{
    Error, Result,
    action::{Dialog, Grant, Permission},
    settings::{ContextSettings, Screen},
    timeline::CaptureMethod,
};
use serde_json::Value;

use crate::{
    Clock,
    covers::CoverList,
    frame::{Element, Frame},
    input::Input,
    logged::LoggedDetails,
    rules::{FileRule, NetworkOptions, Rules},
    source_maps::{LoopbackLoader, SourceLoader},
    storage::{Cookie, Seed, StorageState},
    styles::StyleRule,
    tracker::{PageTracker, Sink},
};

/// The caveat of a driver that uses `page/synthetic-drag.ts`.
pub const DRAG_CAVEAT: &str = "this engine cannot carry out a native drag, so a script sent its events: they are not trusted, and stay in one frame";

/// The maximum number of frames that are searched in one tab.
pub const FRAME_LIMIT: usize = 200;
/// The maximum height of a full-page screenshot, in device pixels.
const MAX_SCREENSHOT_HEIGHT: f64 = 30_000.0;
const MAX_PIXELS: f64 = 60e6;

/// The bundles of `page/`.
pub const PAGE_SCRIPT: &str = include_str!("generated/page.js");
pub const HOOKS_SCRIPT: &str = include_str!("generated/hooks.js");
const READERS_SCRIPT: &str = include_str!("generated/readers.js");
pub const STEPPED_SCRIPT: &str = include_str!("generated/stepped.js");

/// An expression for one of the functions in `page/readers`, which run in the page's own world.
pub fn reader(name: &str) -> String {
    format!("(readers => {{ {READERS_SCRIPT}; return readers.{name} }})({{}})")
}

/// The user's script, and a function of ours that is called with its value and the user's arguments.
pub struct Script {
    pub source: String,
    pub reader: &'static str,
    pub arguments: Value,
}

impl Script {
    /// The expression that calls `reader`, given an expression for the value of the source.
    pub fn around(&self, value: &str) -> String {
        format!("({})({value}, {})", self.reader, self.arguments)
    }

    /// `eval` gives the value of statements too.
    pub fn by_eval(&self) -> String {
        format!("(0, eval)({})", Value::from(self.source.as_str()))
    }
}

/// One of the in-page script's methods with its arguments. `page::api` makes these.
pub struct Invocation {
    pub method: &'static str,
    pub arguments: Value,
}

impl Invocation {
    pub fn expression(&self) -> String {
        format!("__clickcast.call({}, {})", Value::from(self.method), self.arguments)
    }
}

/// The script that gives a document its covers. They hold the user's selectors, and WebKit's scripts go into HTML of
/// any encoding, so the JSON is escaped.
pub fn cover_script(owner: &str, covers: &CoverList) -> String {
    format!("{owner}.cover({})", script_literal(covers))
}

/// JSON in ASCII and without `<`, so that it can stand in a script element of any document.
pub fn script_literal(json: &impl std::fmt::Display) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() && byte != b'<' => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    json.to_string().encode_utf16().map(escape).collect()
}

/// Refuses a `file:` URL under a file rule, for an engine that cannot intercept what such a page loads.
pub fn refuse_unwatched_file(engine: &str, rules: &Rules, url: &str) -> Result<()> {
    if rules.files.is_none() || !url.starts_with("file:") {
        return Ok(());
    }
    Err(Error::unsupported(format!("{engine} cannot keep a file: page to the allowed folders, so it opens none"))
        .hint("Serve the folder over HTTP, or use the engine chromium."))
}

/// Refuses a page, measured in CSS pixels, that is too large for one screenshot.
pub fn check_full_page(width: f64, height: f64, scale: f64) -> Result<()> {
    let tallest = MAX_SCREENSHOT_HEIGHT.min(MAX_PIXELS / (width * scale)) / scale;
    if height <= tallest {
        return Ok(());
    }
    Err(Error::invalid(format!("the page is {width}x{height} px; a full-page picture may be {tallest:.0} px tall"))
        .hint("Take the viewport instead, after scrolling to the part that matters."))
}

pub struct PageOptions {
    pub settings: ContextSettings,
    pub state: Option<StorageState>,
    pub clock: Clock,
    pub sink: Sink,
    /// Send frames to the sink.
    pub film: bool,
    /// Where downloads are kept. It is made when the first one ends.
    pub downloads: PathBuf,
    /// Watch this tab of someone else's, from `find_tab`, rather than open one.
    pub external_tab: Option<String>,
    /// Without one, pages may read any file.
    pub files: Option<FileRule>,
    /// Needed for `Page::guard`.
    pub guarded: bool,
    pub network: NetworkOptions,
    /// Where to keep stacks and logged objects. Only Chromium does.
    pub logged: Option<Arc<LoggedDetails>>,
}

/// What a driver opens a context with.
#[derive(Clone, Copy)]
pub struct ContextParts<'a> {
    pub options: &'a PageOptions,
    pub tracker: &'a Arc<PageTracker>,
    pub rules: &'a Arc<Rules>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Traversal {
    Back,
    Reload,
    Forward,
}

impl Traversal {
    pub fn delta(self) -> i64 {
        match self {
            Self::Back => -1,
            Self::Reload => 0,
            Self::Forward => 1,
        }
    }
}

/// The name in the Permissions API.
pub fn permission_name(permission: Permission) -> &'static str {
    match permission {
        Permission::Geolocation => "geolocation",
        Permission::Notifications => "notifications",
        Permission::Clipboard => "clipboard-read",
        Permission::Camera => "camera",
        Permission::Microphone => "microphone",
    }
}

pub const MAX_PDF_BYTES: u64 = 100 << 20;

pub struct PdfFile {
    /// The name that its server gave it.
    pub name: Option<String>,
    pub bytes: Vec<u8>,
}

pub struct ShownPdf {
    /// Differs for each document.
    pub id: String,
    pub frame: Frame,
    /// Given once, and only if the driver saw it arrive.
    pub file: Option<PdfFile>,
}

/// A tab that someone else drives.
#[derive(Debug, Clone)]
pub struct ExternalTab {
    pub id: String,
    pub screen: Screen,
}

/// A running browser.
#[async_trait]
pub trait Backend: Send + Sync {
    /// As `Product/1.2`.
    fn version(&self) -> String;
    /// The program that was started, if the engine has several to try.
    fn program(&self) -> Option<&std::path::Path> {
        None
    }
    fn capture_method(&self) -> CaptureMethod;
    fn is_alive(&self) -> bool;
    /// Whether it honours `NetworkOptions`.
    fn controls_network(&self) -> bool {
        false
    }
    /// Opens one blank tab. A setting that the engine cannot honour is an error.
    async fn open_context(&self, parts: ContextParts<'_>) -> Result<Arc<dyn Driver>>;
    /// The one tab whose URL or title holds the words.
    async fn find_tab(&self, _words: &str) -> Result<ExternalTab> {
        Err(Error::unsupported("only a Chromium browser's own tabs can be watched"))
    }
    async fn close(&self);
}

/// The cookies of a set of tabs, and each origin's storage.
#[async_trait]
pub trait Storage {
    async fn cookies(&self) -> Result<Vec<Cookie>>;
    async fn set_cookies(&self, cookies: &[Cookie]) -> Result<()>;
    /// Calls a method of the in-page script at each origin. No request leaves the browser.
    async fn call_at_origins(&self, visits: Vec<(String, Invocation)>) -> Result<Vec<Value>>;
}

/// One isolated set of tabs, with its own cookies.
#[async_trait]
pub trait Driver: Storage + Send + Sync {
    /// The frames of a tab that have a document, each after its parent.
    async fn frames(&self, tab: &str) -> Result<Vec<Frame>>;
    /// The `<iframe>` that shows a frame.
    async fn frame_owner(&self, frame: &Frame) -> Result<Element>;
    /// Calls a method of the in-page script. What that throws is a `ScriptError`.
    async fn call(&self, frame: &str, invocation: &Invocation) -> Result<Value>;
    /// Runs the user's script among the page's own, and awaits its result.
    async fn evaluate(&self, tab: &str, script: &Script) -> Result<Value>;
    /// Whether the tab is busy with the browser's own work, and not with a script. Most engines cannot tell.
    async fn is_rendering(&self, _tab: &str) -> bool {
        false
    }
    /// Brings the `PageTracker` up to date. Only a driver that polls has anything to do.
    async fn catch_up(&self) -> Result<()> {
        Ok(())
    }

    /// Returns when the new document has begun, or when it is clear that none will.
    async fn navigate(&self, tab: &str, url: &str) -> Result<()>;
    /// Starts moving through history. False if there is nowhere to go.
    async fn traverse(&self, tab: &str, to: Traversal) -> Result<bool>;
    /// Called when `Rules::logins` has changed. Most drivers always look there.
    async fn use_logins(&self) -> Result<()> {
        Ok(())
    }
    /// Called when the routes or the throttle of `Rules` have changed. Returns when they apply.
    async fn use_conditions(&self) -> Result<()> {
        Err(Error::unsupported("this engine has no routes and no throttling"))
    }
    /// Runs the user's script among the page's own, with an element.
    async fn evaluate_on(&self, _element: &Element, _script: &Script) -> Result<Value> {
        Err(Error::unsupported("this engine cannot give an element to a script"))
    }
    /// The rules that apply to an element and to its ancestors, weakest first. None if the engine does not tell.
    async fn style_rules(&self, _element: &Element) -> Result<Option<Vec<StyleRule>>> {
        Ok(None)
    }
    fn source_loader(&self) -> &dyn SourceLoader {
        &LoopbackLoader
    }
    /// A page that is not on the web has no origin.
    async fn grant(&self, grant: &Grant, origin: Option<&str>) -> Result<()>;
    /// The PDFs that a tab shows. Most engines download them instead.
    fn pdfs(&self, _tab: &str) -> Vec<ShownPdf> {
        Vec::new()
    }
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
    /// Keeps file pickers from opening, so that they can be given the `PageTracker`'s files. Most drivers always do.
    async fn intercept_picker(&self, _tab: &str, _intercept: bool) -> Result<()> {
        Ok(())
    }

    /// A PNG in device pixels.
    async fn screenshot(&self, tab: &str, full_page: bool) -> Result<Vec<u8>>;
    /// Pauses frame capture until the result is dropped.
    fn pause_capture(&self) -> Box<dyn Send + '_>;
    /// Runs a script in the next web page that `tab` opens, before the page's own.
    async fn seed(&self, tab: &str, seed: Seed) -> Result<()>;
    /// Has every document that begins from now on pass this to the in-page `cover`, before it is painted.
    async fn cover_new_documents(&self, covers: &CoverList) -> Result<()>;
    /// Brings the tab that the `PageTracker` has in use to the front, and captures its frames.
    async fn follow_tab(&self) {}
    async fn close_tab(&self, tab: &str);
    /// Opens a blank tab in place of one that is stuck, has crashed or has gone.
    async fn replace_tab(&self, tab: Option<&str>) -> Result<()>;
    async fn close(&self);
}
