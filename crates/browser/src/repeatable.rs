//! The scripts that give each document of a context its clock, its random numbers and the user's styles.

use std::time::{SystemTime, UNIX_EPOCH};

use clickcast_model::settings::ContextSettings;
use serde_json::{Value, json};

use crate::driver::script_literal;

/// The bundle of `page/repeatable`.
const SCRIPT: &str = include_str!("generated/repeatable.js");
/// The caret blinks on real time, which would be a flicker on a stepped clock.
const STEADY_CARET: &str = ":root { caret-animation: manual }";

/// Made once for a context, so that its documents share one clock.
#[derive(Clone, Default)]
pub struct Repeatable {
    /// Runs in the page's own world, before its scripts. None if the clock and the random numbers are real.
    pub script: Option<String>,
    css: Option<String>,
}

impl Repeatable {
    pub fn new(settings: &ContextSettings) -> Self {
        let (start, seed) = (settings.now.value(), settings.seed.value());
        let real_start_ms = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
        let wanted = json!({ "start": start, "realStartMs": real_start_ms, "seed": seed });
        let script = format!("(__clickcastWanted=>{{{}}})({wanted})", SCRIPT.trim_end());
        let rules = [settings.stepped_fps.map(|_| STEADY_CARET), settings.css.as_deref()];
        let css = rules.into_iter().flatten().map(str::to_owned).reduce(|ours, users| ours + &users);
        Self { script: (start.is_some() || seed.is_some()).then_some(script), css }
    }

    /// The call that adds the user's styles. `owner` is the expression for the in-page script's object.
    pub fn style_script(&self, owner: &str) -> Option<String> {
        Some(format!("{owner}.addStyles({})", script_literal(&Value::from(self.css.as_deref()?))))
    }
}
