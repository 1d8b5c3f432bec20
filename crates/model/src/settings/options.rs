//! Every setting, declared once. Flags, `meta`, environment variables and config keys all come from this.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Captions, Engine, Format, GridStyle, PageClock, Seed, Theme};
use crate::step::{MAX_ZOOM, USUAL_ZOOM};

/// Settings. One that is left out comes from the scenario, the environment, a config file or its default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Options {
    /// The browser engine.
    pub engine: Option<Engine>,
    /// The browser's executable.
    pub browser_path: Option<String>,
    /// Attach to a running Chrome: "auto", or its debugging port, URL, profile folder or DevToolsActivePort file.
    pub cdp: Option<String>,
    /// Start Chrome in its sandbox, which keeps a hostile page away from your files.
    pub sandbox: Option<bool>,
    /// Show the browser's window.
    pub headful: Option<bool>,
    /// The viewport in CSS pixels, such as 1280x800.
    pub viewport: Option<String>,
    /// A device preset, such as "iPhone 15".
    pub device: Option<String>,
    /// Device pixels per CSS pixel. Default: the device's, or 1, or 2 for a reel for people.
    #[schemars(range(min = 0.25, max = 4))]
    pub scale: Option<f64>,
    /// The locale, such as de-DE.
    pub lang: Option<String>,
    /// Prefer the dark colour scheme.
    pub dark: Option<bool>,
    /// The ISO date or time at which the page's clock starts, such as 2025-01-15T12:00:00Z, or "real".
    pub now: Option<String>,
    /// The page's timezone, such as Europe/Berlin, or "real".
    pub timezone: Option<String>,
    /// A whole number that seeds the page's Math.random, or "real".
    pub seed: Option<Seed>,
    /// Style rules to add to every page, or the path of a .css file.
    pub css: Option<String>,
    /// A saved sign-in, in Playwright's storage-state format.
    pub state: Option<String>,
    /// Milliseconds to pause before each action.
    #[schemars(range(max = 60_000))]
    pub slowmo: Option<u32>,
    /// A proxy, such as http://user:password@host:3128.
    pub proxy: Option<String>,
    /// Ignore TLS certificate errors.
    pub insecure: Option<bool>,
    /// Request headers, each as "Name: value".
    pub header: Option<Vec<String>>,
    /// Hosts that get the headers, separated by commas. Without it, only the start URL's origin does.
    pub header_host: Option<String>,
    /// Answer every request from this HAR file. None reaches the network.
    pub har: Option<String>,
    /// Answer from the HAR file only the requests that match this pattern, such as /api/**, and send the rest.
    pub har_only: Option<String>,
    /// Selectors of elements to cover in every image, beside the secrets that always are.
    pub mask: Option<Vec<String>>,
    /// The reel's format. Without it, the extension of the output path decides.
    pub format: Option<Format>,
    /// The reel's frames per second.
    #[schemars(range(min = 1, max = 60))]
    pub fps: Option<u32>,
    /// The reel's width in pixels, or its width and height, such as 1920x1080.
    pub size: Option<String>,
    /// The page's clock in a run. A stepped one advances a frame at a time, so motion is smooth on any machine.
    pub clock: Option<PageClock>,
    /// Shorten each wait in which nothing happens to this many seconds. 0 is off.
    #[schemars(range(min = 0, max = 600))]
    pub max_idle: Option<f64>,
    /// Seconds for which the reel holds each step's last frame.
    #[schemars(range(min = 0, max = 600))]
    pub dwell: Option<f64>,
    /// How quickly the reel moves: a preset for fps and dwell.
    pub pace: Option<Pace>,
    /// From 1, the best, to 30, the smallest.
    #[schemars(range(min = 1, max = 30))]
    pub quality: Option<u8>,
    /// How many times a GIF or WebP repeats; 0 is for ever.
    #[serde(rename = "loop")]
    pub loops: Option<u16>,
    /// Draw the cursor, click ripple, caption and progress bar.
    pub overlays: Option<bool>,
    /// Captions with the step's number and a progress bar, in plain words alone, or none.
    pub captions: Option<Captions>,
    /// Write the captions beside the reel too, as <out>.vtt.
    pub vtt: Option<bool>,
    /// Draw the list of recent actions.
    pub panel: Option<bool>,
    /// Make the reel for people to watch: smooth and sharp, in a window frame, with zoom, keys and cards.
    pub for_humans: Option<bool>,
    /// Zoom towards each control by up to this factor. 1 or less is off.
    #[schemars(range(min = 0, max = MAX_ZOOM))]
    pub zoom_on_click: Option<f64>,
    /// Draw a ring around each control before it is used.
    pub highlight_target: Option<bool>,
    /// Put the page in a window frame, on a background.
    pub theme: Option<Theme>,
    /// Open the reel with a title card.
    pub title_card: Option<bool>,
    /// The title card's title. Default: the scenario's name, or the page's title.
    pub title: Option<String>,
    /// The line under that title.
    pub subtitle: Option<String>,
    /// End the reel with a card that sums up the run.
    pub summary_card: Option<bool>,
    /// Words for the last card, in place of the summary.
    pub end_title: Option<String>,
    /// The line under those words.
    pub end_subtitle: Option<String>,
    /// Draw the keys that are pressed as key caps.
    pub show_keys: Option<bool>,
    /// Draw a pixel grid.
    pub grid: Option<bool>,
    /// CSS pixels between grid lines.
    #[schemars(range(min = 1, max = 10_000))]
    pub grid_pitch: Option<u32>,
    /// The grid's colour, as RRGGBB or RRGGBBAA.
    pub grid_color: Option<String>,
    /// Lines across the page, or rulers at its edges.
    pub grid_style: Option<GridStyle>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pace {
    Fast,
    Natural,
    Slow,
    Onboarding,
}

impl Pace {
    pub(super) fn options(self) -> Options {
        let (fps, dwell) = match self {
            Self::Fast => (15, 0.15),
            Self::Natural => (12, 0.4),
            Self::Slow => (10, 0.7),
            Self::Onboarding => (8, 1.2),
        };
        Options { fps: Some(fps), dwell: Some(dwell), ..Options::default() }
    }
}

impl Options {
    /// The settings that `for_humans` expands to. `dark` is the page's colour scheme.
    pub(super) fn human_preset(format: Format, dark: bool) -> Self {
        Self {
            fps: Some(format.for_humans().0),
            max_idle: Some(1.0),
            captions: Some(Captions::Plain),
            theme: Some(if dark { Theme::Dark } else { Theme::Light }),
            pace: Some(Pace::Onboarding),
            zoom_on_click: Some(USUAL_ZOOM),
            highlight_target: Some(true),
            title_card: Some(true),
            summary_card: Some(true),
            show_keys: Some(true),
            ..Self::default()
        }
    }
}
