//! The settings of a reel, and how a run is filmed for one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Engine, Format, Grid, GridStyle, Layers, Options, Settings, Source, values};
use crate::{Error, Result, geometry::Size};

/// The device scale at which a zoom is still sharp, and the most pixels that are filmed at it unasked.
const SHARP_SCALE: f64 = 2.0;
const MAX_SHARP_PIXELS: f64 = 3840.0 * 2400.0;

#[derive(Debug, Clone, PartialEq)]
pub struct ReelSettings {
    pub format: Format,
    pub fps: u32,
    pub size: ReelSize,
    /// Seconds for which each step's last frame is held.
    pub dwell: f64,
    /// The most seconds that are shown of a wait in which nothing happens.
    pub max_idle: Option<f64>,
    /// From 1, the best, to 30.
    pub quality: u8,
    /// How many times a GIF or WebP repeats; 0 is for ever.
    pub loops: u16,
    /// The cursor, click ripple, caption and progress bar.
    pub overlays: bool,
    pub captions: Captions,
    pub vtt: bool,
    /// The list of recent actions.
    pub panel: bool,
    pub grid: Option<Grid>,
    /// The maximum zoom factor towards a control. It is above 1.
    pub zoom: Option<f64>,
    pub highlight_target: bool,
    pub theme: Theme,
    pub title_card: Option<CardText>,
    pub summary_card: Option<CardText>,
    pub show_keys: bool,
    /// The clock that was asked for, if any. `Layers::film_for_reel` chooses one.
    pub clock: Option<PageClock>,
}

impl Default for ReelSettings {
    fn default() -> Self {
        Self {
            format: Format::Gif,
            fps: 12,
            size: ReelSize::Recorded,
            dwell: 1.0,
            max_idle: None,
            quality: 8,
            loops: 0,
            overlays: true,
            captions: Captions::Numbered,
            vtt: false,
            panel: false,
            grid: None,
            zoom: None,
            highlight_target: false,
            theme: Theme::None,
            title_card: None,
            summary_card: None,
            show_keys: false,
            clock: None,
        }
    }
}

/// A reel's size in pixels, with its window frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReelSize {
    /// The page keeps the pixels that were recorded.
    Recorded,
    /// The same, but shrunk until neither side is longer than this.
    Within(u32),
    Width(u32),
    Exact(Size),
}

/// The user's own words for a card.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct CardText {
    pub title: Option<String>,
    pub subtitle: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Captions {
    Numbered,
    Plain,
    Off,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Theme {
    None,
    Light,
    Dark,
    Ocean,
    Sunset,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PageClock {
    #[default]
    Real,
    Stepped,
}

impl Format {
    /// The frame rate and the longest side of a reel for people. Every frame of a GIF or a WebP adds to its size.
    pub(super) fn for_humans(self) -> (u32, u32) {
        match self {
            Self::Mp4 => (60, 1920),
            Self::Webp | Self::Frames => (20, 1280),
            Self::Gif => (12, 1280),
        }
    }
}

impl Layers {
    /// The reel's settings, once its output path has decided its format.
    pub fn reel(&self, format: Format) -> Result<ReelSettings> {
        let layers = self.with_format(format);
        layers.reel_of(&layers.merged()?)
    }

    pub(super) fn reel_of(&self, options: &Options) -> Result<ReelSettings> {
        let default = ReelSettings::default();
        let format = options.format.unwrap_or(default.format);
        let grid = Grid {
            pitch: options.grid_pitch.unwrap_or_default(),
            color: values::color(options.grid_color.as_deref().unwrap_or_default())?,
            style: options.grid_style.unwrap_or(GridStyle::Full),
        };
        let unasked_size =
            if options.for_humans == Some(true) { ReelSize::Within(format.for_humans().1) } else { default.size };
        // Words for a card ask for the card, unless it is turned off.
        let card = |key, is_on: Option<bool>, title: &Option<String>, subtitle: &Option<String>| {
            let is_implied = (title.is_some() || subtitle.is_some()) && self.source(key) == Source::Default;
            (is_on == Some(true) || is_implied).then(|| CardText { title: title.clone(), subtitle: subtitle.clone() })
        };
        Ok(ReelSettings {
            format,
            fps: options.fps.unwrap_or(default.fps),
            size: options.size.as_deref().map(values::reel_size).transpose()?.unwrap_or(unasked_size),
            dwell: options.dwell.unwrap_or(default.dwell),
            max_idle: options.max_idle.filter(|&seconds| seconds > 0.0),
            quality: options.quality.unwrap_or(default.quality),
            loops: options.loops.unwrap_or(default.loops),
            overlays: options.overlays.unwrap_or(default.overlays),
            captions: options.captions.unwrap_or(default.captions),
            vtt: options.vtt.unwrap_or(default.vtt),
            panel: options.panel.unwrap_or(default.panel),
            grid: (options.grid == Some(true)).then_some(grid),
            zoom: options.zoom_on_click.filter(|&factor| factor > 1.0),
            highlight_target: options.highlight_target.unwrap_or(default.highlight_target),
            theme: options.theme.unwrap_or(default.theme),
            title_card: card("title_card", options.title_card, &options.title, &options.subtitle),
            summary_card: card("summary_card", options.summary_card, &options.end_title, &options.end_subtitle),
            show_keys: options.show_keys.unwrap_or(default.show_keys),
            clock: options.clock,
        })
    }

    /// Chooses the page's clock and scale for a run whose reel is `settings.reel`. `timing_gate` names a gate of the
    /// run that judges timing, and so needs the real clock.
    pub fn film_for_reel(&self, settings: &mut Settings, timing_gate: Option<&str>) -> Result<()> {
        let Settings { launch, context, reel } = settings;
        let options = self.merged()?;
        let (for_humans, is_chromium) = (options.for_humans == Some(true), launch.engine == Engine::Chromium);
        let obstacle = match timing_gate {
            _ if !is_chromium => Some(format!("only Chromium's clock can be stepped, and not {}'s", launch.engine)),
            gate => gate.map(|gate| format!("--fail-on {gate} judges timing, which a stepped clock does not show")),
        };
        let is_stepped = match (reel.clock, obstacle) {
            (Some(PageClock::Stepped), Some(why)) => return Err(Error::usage(why).hint("Use --clock real.")),
            (Some(asked), _) => asked == PageClock::Stepped,
            (None, obstacle) => for_humans && obstacle.is_none(),
        };
        context.stepped_fps = is_stepped.then_some(reel.fps);

        let (viewport, screen) = (context.screen.viewport, &mut context.screen);
        let is_enlarged =
            matches!(reel.size, ReelSize::Width(width) | ReelSize::Exact(Size { width, .. }) if width > viewport.width);
        let pixels = f64::from(viewport.width) * f64::from(viewport.height) * SHARP_SCALE * SHARP_SCALE;
        let fits = pixels <= MAX_SHARP_PIXELS
            && f64::from(viewport.width.max(viewport.height)) * SHARP_SCALE <= f64::from(values::MAX_SIDE);
        if (for_humans || is_enlarged) && is_chromium && fits && options.scale.is_none() {
            screen.scale = screen.scale.max(SHARP_SCALE);
        }
        Ok(())
    }
}
