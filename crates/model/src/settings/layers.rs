//! Where settings come from, and how they merge.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{
    ContextSettings, Engine, Format, GridStyle, LaunchSettings, MAX_SIDE, Options, Pace, ReelSettings, Screen, Seed,
    Settings, devices, repeatable, values,
};
use crate::{Error, ErrorCode, Result, header};

/// Where a setting's value came from. An earlier source beats a later one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Flag,
    Scenario,
    Environment,
    Project,
    User,
    Default,
}

/// The checked values that one source gives, by key.
pub type Layer = Map<String, Value>;

/// Every source's values.
#[derive(Debug, Clone)]
pub struct Layers(BTreeMap<Source, Layer>);

impl Default for Layers {
    fn default() -> Self {
        let (reel, screen) = (ReelSettings::default(), Screen::default());
        let defaults = Options {
            engine: Some(Engine::default()),
            sandbox: Some(true),
            headful: Some(false),
            viewport: Some(format!("{}x{}", screen.viewport.width, screen.viewport.height)),
            dark: Some(false),
            slowmo: Some(0),
            insecure: Some(false),
            header: Some(Vec::new()),
            mask: Some(Vec::new()),
            format: Some(reel.format),
            fps: Some(reel.fps),
            dwell: Some(reel.dwell),
            pace: Some(Pace::Natural),
            quality: Some(reel.quality),
            loops: Some(reel.loops),
            overlays: Some(reel.overlays),
            panel: Some(reel.panel),
            for_humans: Some(false),
            zoom_on_click: Some(0.0),
            highlight_target: Some(reel.highlight_target),
            max_idle: Some(0.0),
            captions: Some(reel.captions),
            vtt: Some(reel.vtt),
            theme: Some(reel.theme),
            title_card: Some(false),
            summary_card: Some(false),
            show_keys: Some(reel.show_keys),
            grid: Some(false),
            grid_pitch: Some(100),
            grid_color: Some("#FFFFFF33".into()),
            grid_style: Some(GridStyle::Full),
            ..Options::default()
        };
        Self(BTreeMap::from([(Source::Default, given(&defaults))]))
    }
}

/// The options that are set.
fn given(options: &Options) -> Layer {
    match serde_json::to_value(options) {
        Ok(Value::Object(all)) => all.into_iter().filter(|(_, value)| !value.is_null()).collect(),
        _ => Layer::new(),
    }
}

/// Checks the settings that a caller gave.
pub fn flag_layer(options: &Options) -> Result<Layer> {
    let check = |(name, value): (String, Value)| {
        let key = values::key(&name)?;
        let checked = match value {
            Value::Array(_) => values::read_list(key, serde_json::from_value(value).map_err(Error::internal)?),
            Value::String(text) => values::read_text(key, &text),
            other => values::read_text(key, &other.to_string()),
        };
        // The exit codes count a bad viewport or device as bad input, and the rest as bad usage.
        let code =
            if matches!(name.as_str(), "viewport" | "device") { ErrorCode::InvalidInput } else { ErrorCode::Usage };
        Ok((name, checked.map_err(|error| Error { code, ..error })?))
    };
    given(options).into_iter().map(check).collect()
}

pub fn variable_name(key: &str) -> String {
    format!("CLICKCAST_{}", key.to_uppercase())
}

/// Reads `CLICKCAST_*` through `lookup`. An empty variable counts as unset.
pub fn environment_layer(lookup: impl Fn(&str) -> Option<String>) -> Result<Layer> {
    let mut layer = Layer::new();
    for key in values::keys() {
        let variable = variable_name(&key.name);
        if let Some(text) = lookup(&variable).filter(|text| !text.trim().is_empty()) {
            layer.insert(key.name.clone(), values::read_text(key, &text).map_err(|error| error.within(&variable))?);
        }
    }
    Ok(layer)
}

impl Layers {
    #[must_use]
    pub fn with(mut self, source: Source, layer: Layer) -> Self {
        self.0.insert(source, layer);
        self
    }

    /// Makes the default pace supply the defaults of `fps` and `dwell`, as tours do.
    #[must_use]
    pub fn paced(mut self) -> Self {
        self.0.entry(Source::Default).or_default().extend(given(&Pace::Natural.options()));
        self
    }

    /// The value in force, and its source.
    pub fn get(&self, key: &str) -> Option<(Value, Source)> {
        let deciding = self.deciding_key(key);
        let (value, source) = self.first(deciding)?;
        let value = match (key, deciding) {
            ("header", _) => self.headers().iter().map(|(name, value)| format!("{name}: {value}")).collect(),
            ("mask", _) => self.lists("mask").collect(),
            ("viewport", "device") => {
                let size = devices::device(value.as_str()?).ok()?.viewport;
                format!("{}x{}", size.width, size.height).into()
            }
            ("fps", "pace") | ("dwell", "pace" | "for_humans") => {
                let pace: Pace = serde_json::from_value(self.get("pace")?.0).ok()?;
                given(&pace.options()).remove(key)?
            }
            (_, "for_humans") if key != deciding => self.human_preset().remove(key)?,
            _ => value.clone(),
        };
        Some((value, source))
    }

    fn human_preset(&self) -> Layer {
        let format = self.first("format").and_then(|(format, _)| serde_json::from_value(format.clone()).ok());
        given(&Options::human_preset(format.unwrap_or(Format::Gif), self.is_on("dark")))
    }

    fn is_on(&self, key: &str) -> bool {
        self.first(key).is_some_and(|(value, _)| *value == true)
    }

    /// The key that decides `key`'s value. `device` decides `viewport`, and `pace` decides `fps` and `dwell`, unless
    /// the same or a stronger source sets them. `for_humans` decides those of its settings that no source sets.
    pub fn deciding_key<'a>(&self, key: &'a str) -> &'a str {
        let rank = |key| self.first(key).map_or(Source::Default, |(_, source)| source);
        let for_humans = self.is_on("for_humans");
        let preset = match key {
            "viewport" => "device",
            // A scenario's author has chosen its frame rate for what it shows.
            "fps" if rank(key) <= Source::Scenario => key,
            "fps" if for_humans => "for_humans",
            "dwell" if rank(key) <= Source::Scenario && self.deciding_key("pace") == "for_humans" => key,
            "fps" | "dwell" => self.deciding_key("pace"),
            _ if for_humans && rank(key) == Source::Default && self.human_preset().contains_key(key) => "for_humans",
            _ => key,
        };
        if rank(preset) < rank(key) { preset } else { key }
    }

    pub(super) fn with_format(&self, format: Format) -> Self {
        let mut layers = self.clone();
        layers.0.entry(Source::Flag).or_default().insert("format".into(), format.to_string().into());
        layers
    }

    pub fn source(&self, key: &str) -> Source {
        self.get(key).map_or(Source::Default, |(_, source)| source)
    }

    fn first(&self, key: &str) -> Option<(&Value, Source)> {
        self.0.iter().find_map(|(source, layer)| Some((layer.get(key)?, *source)))
    }

    /// A list setting's items from every source, weakest first, so that no source can remove a mask.
    fn lists(&self, key: &str) -> impl Iterator<Item = &str> {
        self.0.values().rev().filter_map(move |layer| layer.get(key)?.as_array()).flatten().filter_map(Value::as_str)
    }

    /// Merges every source's headers by name, so that a flag adds to a scenario's.
    fn headers(&self) -> Vec<(String, String)> {
        let mut headers: Vec<(String, String)> = Vec::new();
        for header in self.lists("header").filter_map(|line| header::parse(line).ok()) {
            headers.retain(|(name, _)| !name.eq_ignore_ascii_case(&header.0));
            headers.push(header);
        }
        headers
    }

    /// Every value in force, with defaults filled in.
    pub fn merged(&self) -> Result<Options> {
        let merged = values::keys().iter().filter_map(|key| Some((key.name.clone(), self.get(&key.name)?.0)));
        serde_json::from_value(Value::Object(merged.collect())).map_err(Error::internal)
    }

    /// The `browser_path` to use. Another engine's executable is ignored, or is an error if a flag asked for it.
    fn browser_path<'a>(&self, options: &'a Options) -> Result<Option<&'a str>> {
        let (path, engine) = (options.browser_path.as_deref(), options.engine.unwrap_or_default());
        let Some(other) = path.and_then(Engine::of_program).filter(|&named| named != engine) else { return Ok(path) };
        if self.source("browser_path") == Source::Flag
            && matches!(self.source("engine"), Source::Flag | Source::Default)
        {
            return Err(Error::usage(format!("browser_path names {other}, but the engine is {engine}"))
                .hint(format!("Set the engine to {other}, or leave browser_path out.")));
        }
        Ok(None)
    }

    pub fn resolve(&self) -> Result<Settings> {
        let options = self.merged()?;
        let launch = LaunchSettings {
            engine: options.engine.unwrap_or_default(),
            browser_path: self.browser_path(&options)?.map(Into::into),
            cdp: options.cdp.as_deref().map(values::cdp).transpose()?,
            headful: options.headful.unwrap_or_default(),
            no_sandbox: options.sandbox == Some(false),
        };
        if options.har_only.is_some() && options.har.is_none() {
            return Err(Error::usage("har_only needs a HAR file").hint("Give one with --har."));
        }
        let css_file = options.css.as_deref().map(repeatable::css_file).transpose()?.flatten();
        let context = ContextSettings {
            screen: screen(&options)?,
            dark: options.dark.unwrap_or_default(),
            lang: options.lang.as_deref().map(values::lang).transpose()?,
            lang_is_default: false,
            now: options.now.as_deref().map(repeatable::now).transpose()?.unwrap_or_default(),
            timezone: options.timezone.as_deref().map(repeatable::timezone).transpose()?.unwrap_or_default(),
            seed: options.seed.as_ref().map(Seed::resolve).transpose()?.unwrap_or_default(),
            css: options.css.clone().filter(|_| css_file.is_none()),
            css_file: css_file.map(Into::into),
            proxy: options.proxy.as_deref().map(values::proxy).transpose()?,
            insecure: options.insecure.unwrap_or_default(),
            headers: self.headers(),
            header_hosts: options.header_host.as_deref().map(values::hosts).transpose()?.unwrap_or_default(),
            state: options.state.as_ref().map(Into::into),
            har: options.har.as_ref().map(Into::into),
            har_only: options.har_only.clone(),
            slowmo: options.slowmo.unwrap_or_default(),
            mask: options.mask.clone().unwrap_or_default(),
            stepped_fps: None,
        };
        Ok(Settings { launch, context, reel: self.reel_of(&options)? })
    }
}

fn screen(options: &Options) -> Result<Screen> {
    let mut screen = options.device.as_deref().map(devices::device).transpose()?.unwrap_or_default();
    screen.viewport = values::viewport(options.viewport.as_deref().unwrap_or_default())?;
    screen.scale = options.scale.unwrap_or(screen.scale);
    if f64::from(screen.viewport.width.max(screen.viewport.height)) * screen.scale > f64::from(MAX_SIDE) {
        return Err(Error::invalid(format!("the viewport at this scale is over {MAX_SIDE} pixels a side"))
            .hint("Use a smaller viewport or scale, or leave them to the device."));
    }
    Ok(screen)
}
