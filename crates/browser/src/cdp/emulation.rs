//! The screen, the colour scheme, the timezone, and who the browser says that it is.

use std::sync::LazyLock;

use super::protocol::{Request, emulation};
use clickcast_model::settings::{ContextSettings, Screen};
use regex::Regex;

/// Words in a user agent, with the client hint and the `navigator.platform` that go with them. A desktop keeps the
/// real one, by which pages choose between Control and Meta, as `ControlOrMeta` does.
const PLATFORMS: &[(&str, &str, Option<&str>)] = &[
    ("Android", "Android", Some("Linux armv81")),
    ("iPhone", "iOS", Some("iPhone")),
    ("iPad", "iOS", Some("iPad")),
    ("Macintosh", "macOS", None),
    ("Windows", "Windows", None),
];

pub fn for_tab(screen: &Screen) -> Vec<Request> {
    let (width, height) = (screen.viewport.width, screen.viewport.height);
    let (kind, angle) = match width > height {
        true => (emulation::ScreenOrientationType::LandscapePrimary, 90),
        false => (emulation::ScreenOrientationType::PortraitPrimary, 0),
    };
    let metrics = emulation::SetDeviceMetricsOverrideParams {
        screen_width: Some(width.into()),
        screen_height: Some(height.into()),
        screen_orientation: screen.mobile.then(|| emulation::ScreenOrientation::new(kind, angle)),
        ..emulation::SetDeviceMetricsOverrideParams::new(width, height, screen.scale, screen.mobile)
    };
    vec![metrics.into(), emulation::SetFocusEmulationEnabledParams::new(true).into()]
}

/// For each process that shows a document.
pub fn for_documents(ContextSettings { screen, dark, lang, timezone, .. }: &ContextSettings) -> Vec<Request> {
    let scheme = emulation::MediaFeature::new("prefers-color-scheme", if *dark { "dark" } else { "light" });
    let mut commands = vec![emulation::SetEmulatedMediaParams { features: Some(vec![scheme]), media: None }.into()];
    if screen.touch {
        commands.push(emulation::SetTouchEmulationEnabledParams { enabled: true, max_touch_points: Some(5) }.into());
    }
    commands.extend(timezone.value().map(|&name| emulation::SetTimezoneOverrideParams::new(name).into()));
    // An empty one leaves the browser its own, with its client hints.
    let mut identity = identity(screen.user_agent.as_deref().unwrap_or_default());
    if let Some(lang) = lang {
        identity.accept_language = Some(lang.clone());
        commands.push(emulation::SetLocaleOverrideParams { locale: Some(lang.clone()) }.into());
    }
    if lang.is_some() || screen.user_agent.is_some() {
        commands.push(identity.into());
    }
    commands
}

fn identity(user_agent: &str) -> emulation::SetUserAgentOverrideParams {
    static ANDROID: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"Android ([\d.]+); ([^;]+?)(?: Build/|\) )").expect("a fixed pattern"));
    let mut identity = emulation::SetUserAgentOverrideParams::new(user_agent);
    let Some((_, hint, platform)) = PLATFORMS.iter().find(|(sign, ..)| user_agent.contains(sign)) else {
        return identity;
    };
    identity.platform = platform.map(Into::into);
    // Safari and Firefox send no hints.
    if let Some((major, _)) = user_agent.split_once("Chrome/").and_then(|(_, version)| version.split_once('.')) {
        let [version, model] = ANDROID.captures(user_agent).map(|found| found.extract().1).unwrap_or_default();
        let metadata = emulation::UserAgentMetadata::builder()
            .brand(emulation::UserAgentBrandVersion::new("Chromium", major))
            .platform(*hint)
            .platform_version(version)
            .architecture("")
            .model(model)
            .mobile(user_agent.contains("Mobile"));
        identity.user_agent_metadata = Some(metadata.build().expect("every required field is set"));
    }
    identity
}
