//! Device presets.

use std::sync::LazyLock;

use super::{Screen, values};
use crate::{Error, Result, spelling};

static PRESETS: LazyLock<Vec<(String, Screen)>> =
    LazyLock::new(|| include_str!("devices.tsv").lines().filter_map(presets_in).flatten().collect());

/// Parses a row into its device's presets: portrait and, if it rotates, landscape.
fn presets_in(row: &str) -> Option<Vec<(String, Screen)>> {
    let [name, upright, landscape, scale, mobile, touch, user_agent] = *row.split('\t').collect::<Vec<_>>() else {
        return None;
    };
    let preset = |name: String, viewport: &str| {
        let screen = Screen {
            viewport: values::viewport(viewport).ok()?,
            scale: scale.parse().ok()?,
            mobile: mobile == "true",
            touch: touch == "true",
            user_agent: Some(user_agent.to_owned()),
        };
        Some((name, screen))
    };
    Some([preset(name.into(), upright), preset(format!("{name} landscape"), landscape)].into_iter().flatten().collect())
}

pub fn device_names() -> impl Iterator<Item = &'static str> {
    PRESETS.iter().map(|(name, _)| name.as_str())
}

/// The screen of a preset, by its name in any letter case.
pub fn device(name: &str) -> Result<Screen> {
    if let Some((_, screen)) = PRESETS.iter().find(|(known, _)| spelling::same(known, name)) {
        return Ok(screen.clone());
    }
    let mut nearest = spelling::similar(name, device_names().filter(|name| !name.ends_with(" landscape")));
    nearest.truncate(3);
    if nearest.is_empty() {
        nearest = vec!["iPhone 15", "Pixel 8", "iPad Mini"];
    }
    Err(Error::invalid("no `device` preset has that name")
        .hint(format!("Try \"{}\". `clickcast config devices` lists them all.", nearest.join("\", \""))))
}
