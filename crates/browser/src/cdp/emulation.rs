//! The screen, the colour scheme, and who the browser says that it is.

use std::sync::LazyLock;

use clickcast_model::settings::{ContextSettings, Screen};
use regex::Regex;
use serde_json::{Value, json};

pub type Command = (&'static str, Value);

/// Words in a user agent, with the client hint and the `navigator.platform` that go with them. A desktop keeps the
/// real one, by which pages choose between Control and Meta, as `ControlOrMeta` does.
const PLATFORMS: &[(&str, &str, Option<&str>)] = &[
    ("Android", "Android", Some("Linux armv81")),
    ("iPhone", "iOS", Some("iPhone")),
    ("iPad", "iOS", Some("iPad")),
    ("Macintosh", "macOS", None),
    ("Windows", "Windows", None),
];

pub fn for_tab(screen: &Screen) -> Vec<Command> {
    let (width, height) = (screen.viewport.width, screen.viewport.height);
    let mut metrics = json!({
        "width": width, "height": height, "screenWidth": width, "screenHeight": height,
        "deviceScaleFactor": screen.scale, "mobile": screen.mobile,
    });
    if screen.mobile {
        let (kind, angle) = if width > height { ("landscapePrimary", 90) } else { ("portraitPrimary", 0) };
        metrics["screenOrientation"] = json!({ "type": kind, "angle": angle });
    }
    vec![
        ("Emulation.setDeviceMetricsOverride", metrics),
        ("Emulation.setFocusEmulationEnabled", json!({ "enabled": true })),
    ]
}

/// For each process that shows a document.
pub fn for_documents(ContextSettings { screen, dark, lang, .. }: &ContextSettings) -> Vec<Command> {
    let scheme = json!({ "name": "prefers-color-scheme", "value": if *dark { "dark" } else { "light" } });
    let mut commands = vec![("Emulation.setEmulatedMedia", json!({ "features": [scheme] }))];
    if screen.touch {
        commands.push(("Emulation.setTouchEmulationEnabled", json!({ "enabled": true, "maxTouchPoints": 5 })));
    }
    // An empty one leaves the browser its own, with its client hints.
    let mut identity = identity(screen.user_agent.as_deref().unwrap_or_default());
    if let Some(lang) = lang {
        identity["acceptLanguage"] = lang.as_str().into();
        commands.push(("Emulation.setLocaleOverride", json!({ "locale": lang })));
    }
    if lang.is_some() || screen.user_agent.is_some() {
        commands.push(("Emulation.setUserAgentOverride", identity));
    }
    commands
}

fn identity(user_agent: &str) -> Value {
    static ANDROID: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"Android ([\d.]+); ([^;]+?)(?: Build/|\) )").expect("a fixed pattern"));
    let mut identity = json!({ "userAgent": user_agent });
    let Some((_, hint, platform)) = PLATFORMS.iter().find(|(sign, ..)| user_agent.contains(sign)) else {
        return identity;
    };
    if let Some(platform) = *platform {
        identity["platform"] = platform.into();
    }
    // Safari and Firefox send no hints.
    if let Some((major, _)) = user_agent.split_once("Chrome/").and_then(|(_, version)| version.split_once('.')) {
        let [version, model] = ANDROID.captures(user_agent).map(|found| found.extract().1).unwrap_or_default();
        identity["userAgentMetadata"] = json!({
            "platform": hint, "platformVersion": version, "architecture": "", "model": model,
            "mobile": user_agent.contains("Mobile"), "brands": [{ "brand": "Chromium", "version": major }],
        });
    }
    identity
}
