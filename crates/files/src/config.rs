//! Finds the config files and the environment, and serves `clickcast config`.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use clickcast_media::output;
use clickcast_model::{
    Error, Result,
    settings::{self, Layers, Options, Settings, Source},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::input;

const PROJECT_FILE: &str = "clickcast.toml";
const MAX_FILE_MB: u64 = 1;

/// Which config file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    #[default]
    User,
    Project,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConfigPathRequest {
    /// The user's file (the default), or clickcast.toml in the working folder.
    #[serde(default)]
    pub scope: Scope,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConfigGetRequest {
    /// The setting.
    pub key: String,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConfigSetRequest {
    /// The setting.
    pub key: String,
    /// Its new value. Without one, the setting is removed.
    pub value: Option<String>,
    /// The user's file (the default), or clickcast.toml in the working folder.
    #[serde(default)]
    pub scope: Scope,
}

/// A setting's value, and where it comes from.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct ConfigEntry {
    pub key: String,
    /// Null if it is unset.
    pub value: Value,
    pub source: Source,
    /// The file or environment variable that holds it.
    pub origin: Option<String>,
}

/// Reads settings from the flags, the environment and both config files. Non-fatal problems go to `warnings`.
pub fn layers(flags: &Options, warnings: &mut Vec<String>) -> Result<Layers> {
    let variable = |name: &str| env::var_os(name).map(|value| value.to_string_lossy().into_owned());
    let mut layers = Layers::default()
        .with(Source::Flag, settings::flag_layer(flags)?)
        .with(Source::Environment, settings::environment_layer(variable)?);
    for (source, scope) in [(Source::Project, Scope::Project), (Source::User, Scope::User)] {
        // An account without a home folder has no user file.
        let Ok(path) = path(scope) else { continue };
        let text = input::read_text(&path, MAX_FILE_MB)?.unwrap_or_default();
        let (layer, file_warnings) = settings::file_layer(&path.to_string_lossy(), &text)?;
        layers = layers.with(source, layer);
        warnings.extend(file_warnings);
    }
    Ok(layers)
}

/// Resolves the settings, expands `~` in their paths, and reads the file that `css` names.
pub fn resolve(layers: &Layers) -> Result<Settings> {
    let mut settings = layers.resolve()?;
    let context = &mut settings.context;
    for path in [&mut settings.launch.browser_path, &mut context.state, &mut context.css_file, &mut context.har]
        .into_iter()
        .flatten()
    {
        if let (Ok(rest), Some(home)) = (path.strip_prefix("~"), dirs::home_dir()) {
            *path = home.join(rest);
        }
    }
    if let Some(path) = &context.css_file {
        context.css = Some(input::read_text(path, MAX_FILE_MB)?.ok_or_else(|| input::missing(path))?);
    }
    Ok(settings)
}

pub fn path(scope: Scope) -> Result<PathBuf> {
    if scope == Scope::Project {
        return Ok(PROJECT_FILE.into());
    }
    let base = dirs::config_local_dir().ok_or_else(|| {
        Error::invalid("there is no home folder to keep a config file in").hint("Set HOME, or use --scope project.")
    })?;
    Ok(base.join(if cfg!(windows) { r"clickcast\clickcast" } else { "clickcast" }).join("config.toml"))
}

/// Every setting in order of name, without secrets.
pub fn list(warnings: &mut Vec<String>) -> Result<Vec<ConfigEntry>> {
    let layers = layers(&Options::default(), warnings)?;
    let mut entries: Vec<_> =
        settings::keys().iter().map(|key| in_force(&layers, &key.name).without_secrets()).collect();
    entries.sort_by(|one, other| one.key.cmp(&other.key));
    Ok(entries)
}

/// Returns one setting unredacted, since it was asked for by name.
pub fn get(request: &ConfigGetRequest, warnings: &mut Vec<String>) -> Result<ConfigEntry> {
    let key = settings::key(&request.key)?;
    Ok(in_force(&layers(&Options::default(), warnings)?, &key.name))
}

/// Sets or removes a key. A bad value elsewhere does not stop it, so that it can mend a file.
pub fn set(request: &ConfigSetRequest, warnings: &mut Vec<String>) -> Result<ConfigEntry> {
    let key = settings::key(&request.key)?;
    let value = request.value.as_deref().map(|text| settings::read_text(key, text)).transpose()?;
    let path = path(request.scope)?;
    let old = input::read_text(&path, MAX_FILE_MB)?;
    let text = settings::edit_file(&path.to_string_lossy(), old.as_deref().unwrap_or_default(), key, value.as_ref())?;
    if old.is_none() && value.is_some() && request.scope == Scope::User {
        create_private(&path).map_err(|cause| Error::io("write", &path, cause.kind()))?;
    }
    if text != old.unwrap_or_default() {
        output::write_file(&path, text.as_bytes())?;
    }

    let source = if request.scope == Scope::User { Source::User } else { Source::Project };
    if let Ok(layers) = layers(&Options::default(), &mut Vec::new())
        && let ConfigEntry { source: winner, origin: Some(origin), .. } = in_force(&layers, &key.name)
        && winner < source
    {
        warnings.push(format!("{origin} also decides `{}`, and comes first", key.name));
    }
    let origin = origin(&key.name, source);
    Ok(ConfigEntry { key: key.name.clone(), value: value.unwrap_or_default(), source, origin }.without_secrets())
}

/// Creates the user's config file with mode 0600: it may come to hold credentials, and rewrites keep the mode.
fn create_private(path: &Path) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.append(true).create(true).open(path).map(drop)
}

fn in_force(layers: &Layers, key: &str) -> ConfigEntry {
    let (value, source) = layers.get(key).unwrap_or((Value::Null, Source::Default));
    ConfigEntry { key: key.into(), value, source, origin: origin(layers.deciding_key(key), source) }
}

fn origin(key: &str, source: Source) -> Option<String> {
    let file = |scope| path(scope).ok().map(|path| path.to_string_lossy().into_owned());
    match source {
        Source::Environment => Some(settings::variable_name(key)),
        Source::Project => file(Scope::Project),
        Source::User => file(Scope::User),
        Source::Flag | Source::Scenario | Source::Default => None,
    }
}

impl ConfigEntry {
    fn without_secrets(self) -> Self {
        Self { value: settings::without_secrets(&self.key, &self.value), ..self }
    }
}
