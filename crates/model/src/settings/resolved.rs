//! Settings after merging and validation: what the rest of the product reads.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Override, ReelSettings, StartTime};
use crate::geometry::Size;

#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    pub launch: LaunchSettings,
    pub context: ContextSettings,
    pub reel: ReelSettings,
}

/// Which browser, and how to reach it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LaunchSettings {
    pub engine: Engine,
    pub browser_path: Option<PathBuf>,
    /// Attach to this browser instead of launching one.
    pub cdp: Option<RunningBrowser>,
    pub headful: bool,
    pub no_sandbox: bool,
}

/// How to find a browser that someone else started.
#[derive(Debug, Clone, PartialEq)]
pub enum RunningBrowser {
    /// By the port files in the usual profile folders.
    Auto,
    /// By this port file, or by the one in this folder.
    Path(PathBuf),
    Url(url::Url),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Engine {
    #[default]
    Chromium,
    Firefox,
    Webkit,
}

impl Engine {
    /// The engine that an executable's file name suggests, if any.
    pub fn of_program(path: &str) -> Option<Self> {
        const WORDS: [(Engine, &[&str]); 3] = [
            (Engine::Chromium, &["chrom", "edge", "brave", "headless_shell"]),
            (Engine::Firefox, &["firefox"]),
            (Engine::Webkit, &["webkit", "safari"]),
        ];
        let name = path.rsplit(['/', '\\']).next()?.to_lowercase();
        WORDS.iter().find(|(_, words)| words.iter().any(|word| name.contains(word))).map(|&(engine, _)| engine)
    }
}

/// A browser context's settings: emulation, network, storage state and masks.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ContextSettings {
    pub screen: Screen,
    pub dark: bool,
    pub lang: Option<String>,
    /// The user did not ask for `lang`, so an engine that cannot set it runs without it.
    pub lang_is_default: bool,
    pub now: Override<StartTime>,
    /// An IANA name.
    pub timezone: Override<&'static str>,
    pub seed: Override<u32>,
    /// Style rules for every document and shadow root.
    pub css: Option<String>,
    /// The file that `config::resolve` reads `css` from.
    pub css_file: Option<PathBuf>,
    /// A URL with a scheme and a host, and perhaps credentials.
    pub proxy: Option<url::Url>,
    pub insecure: bool,
    pub headers: Vec<(String, String)>,
    /// Hosts that get the headers. With none, only the start URL's origin does.
    pub header_hosts: Vec<String>,
    /// A saved sign-in, in Playwright's storage-state format.
    pub state: Option<PathBuf>,
    /// The HAR file that answers requests, and the pattern of those that it answers if not all.
    pub har: Option<PathBuf>,
    pub har_only: Option<String>,
    /// Milliseconds to pause before each action.
    pub slowmo: u32,
    /// Selectors of elements to cover in every image.
    pub mask: Vec<String>,
    /// We advance the page's clock ourselves, for a reel of this frame rate.
    pub stepped_fps: Option<u32>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Screen {
    /// In CSS pixels.
    pub viewport: Size,
    /// Device pixels per CSS pixel.
    pub scale: f64,
    pub mobile: bool,
    pub touch: bool,
    pub user_agent: Option<String>,
}

impl Default for Screen {
    fn default() -> Self {
        Self { viewport: Size { width: 1280, height: 800 }, scale: 1.0, mobile: false, touch: false, user_agent: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Format {
    Gif,
    Mp4,
    Webp,
    Frames,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Grid {
    /// CSS pixels between lines.
    pub pitch: u32,
    /// Red, green, blue and alpha.
    pub color: [u8; 4],
    pub style: GridStyle,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GridStyle {
    Full,
    Ruler,
}
