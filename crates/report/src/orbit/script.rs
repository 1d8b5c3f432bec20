//! The script that flies a plan in an app.

use std::{fmt::Write, path::PathBuf};

use clickcast_model::{Error, Result, check};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Plan, lines::TAG, plan::View};

const MAX_NAME: usize = 500;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum App {
    Roblox,
    Blender,
    #[serde(alias = "three.js", alias = "threejs")]
    Three,
    #[default]
    List,
}

pub struct Flight {
    pub plan: Plan,
    pub app: App,
    /// Empty for the selection, or the whole scene.
    pub target: String,
    /// Seconds before the first view.
    pub lead: f64,
    pub distance_scale: f64,
    /// A file to which Blender adds the lines that it prints.
    pub log: Option<PathBuf>,
}

/// A string literal. All but letters and digits is escaped, so that no name can end it, or a block around the script.
fn literal(app: App, text: &str) -> String {
    let mut written = String::from('"');
    for character in text.chars() {
        let code = u32::from(character);
        let _ = match app {
            _ if character.is_ascii_alphanumeric() || " ._-/,:".contains(character) => written.write_char(character),
            App::Blender => write!(written, "\\U{code:08x}"),
            _ => write!(written, "\\u{{{code:x}}}"),
        };
    }
    written + "\""
}

pub fn script(flight: &Flight) -> Result<String> {
    let Flight { plan, app, target, lead, distance_scale, log } = flight;
    check::range("lead_seconds", *lead, 0.0..=5.0)?;
    check::range("distance_scale", *distance_scale, 0.5..=4.0)?;
    if target.chars().count() > MAX_NAME {
        return Err(Error::usage(format!("target is longer than {MAX_NAME} characters")));
    }
    if log.is_some() && *app != App::Blender {
        return Err(Error::usage("log is only for Blender")
            .hint("The browser's console is recorded already, and Roblox Studio writes a log of its own."));
    }
    let (template, (open, close)) = match app {
        App::Roblox => (include_str!("scripts/roblox.luau"), ('{', '}')),
        App::Blender => (include_str!("scripts/blender.py"), ('[', ']')),
        App::Three => (include_str!("scripts/three.js"), ('[', ']')),
        App::List => return Ok(list(flight)),
    };
    let numbers =
        |values: &[f64]| format!("{open}{}{close}", values.iter().map(f64::to_string).collect::<Vec<_>>().join(", "));
    let log = log.as_ref().map(|path| path.to_string_lossy()).unwrap_or_default();
    let values = json!({
        "TARGET": literal(*app, target),
        "LOG": literal(*app, &log),
        "PLAN": literal(*app, &plan.to_string()),
        "STEPS": plan.azimuth_steps.to_string(),
        "ELEVATIONS": numbers(&plan.elevations),
        "ZOOMS": numbers(&plan.zoom_levels),
        "HOLD": plan.hold.to_string(),
        "LEAD": lead.to_string(),
        "SCALE": distance_scale.to_string(),
    });
    // In one pass, so that a name which looks like a placeholder stays a name.
    let mut parts = template.split("$$");
    let mut filled = String::new();
    while let Some(text) = parts.next() {
        filled += text;
        filled += parts.next().and_then(|name| values[name].as_str()).unwrap_or_default();
    }
    Ok(filled)
}

fn list(Flight { plan, lead, distance_scale, .. }: &Flight) -> String {
    let mut lines = vec![
        format!(
            "Wait {lead} s. To signal the start, show view 1 for {} s and go back for {} s.",
            plan.hold / 2.0,
            plan.hold * 2.0
        ),
        format!("Cut to each view with no glide, and keep it for {} s once it is drawn.", plan.hold),
        "Then put the camera back. Look at the centre of the target's bounding box, upright.".into(),
        format!("Distance = half the box's diagonal / tan(half the field of view) x {distance_scale} / zoom."),
        "Azimuth turns from the target's front to its own right. Elevation is above the horizon.".into(),
        format!("If you can, log or mark each view once it is drawn: {TAG} view=1 plan={plan}"),
    ];
    let views = plan.views();
    let azimuths: Vec<_> = views[..plan.azimuth_steps].iter().map(|view| view.azimuth.to_string()).collect();
    lines.push(format!("Each row goes through the azimuths {}:", azimuths.join(", ")));
    for (row, View { elevation, zoom, .. }) in views.iter().step_by(plan.azimuth_steps).enumerate() {
        let before = row * plan.azimuth_steps;
        lines.push(format!("views {}-{}: elevation {elevation}, zoom {zoom}", before + 1, before + plan.azimuth_steps));
    }
    lines.join("\n")
}
