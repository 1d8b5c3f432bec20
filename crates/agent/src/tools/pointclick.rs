//! The environment variables that pointclick's users have set. No other module knows them.

use std::env;

use clickcast_files::config;
use clickcast_model::{
    Result,
    field::flag_word,
    settings::{Engine, Options, Source},
};

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// Fills in the flags from the variables, which rank just below `CLICKCAST_*`.
pub fn apply_variables(mut flags: Options) -> Result<Options> {
    let layers = config::layers(&flags, &mut Vec::new())?;
    let unset = |key: &str| layers.source(key) > Source::Environment;
    if unset("headful") {
        flags.headful = variable("HEADED").and_then(|word| match word.trim() {
            "1" => Some(true),
            "0" => Some(false),
            word => flag_word(word),
        });
    }
    for (key, name, flag) in [
        ("browser_path", "BROWSER_PATH", &mut flags.browser_path),
        ("cdp", "POINTCLICK_CDP", &mut flags.cdp),
        ("state", "POINTCLICK_STATE", &mut flags.state),
    ] {
        if unset(key) {
            *flag = variable(name);
        }
    }
    if let Some(channel) = variable("BROWSER_CHANNEL").filter(|_| unset("browser_path") && flags.browser_path.is_none())
    {
        let found = clickcast_browser::find_channel(&channel.to_lowercase())
            .map_err(|error| error.within("BROWSER_CHANNEL"))?;
        flags.browser_path = found.map(|path| path.display().to_string());
    }
    // These variables date from before there was a choice of engine.
    let named = flags.browser_path.as_deref().and_then(Engine::of_program);
    if unset("browser_path") && flags.engine.zip(named).is_some_and(|(asked, named)| asked != named) {
        flags.browser_path = None;
    }
    Ok(flags)
}
