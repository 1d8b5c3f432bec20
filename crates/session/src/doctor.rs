//! Checks that this machine can record, and says how to mend it if not.

use std::{
    path::PathBuf,
    process::{Command, Stdio},
};

use clickcast_browser::{Browser, browsers_folder, find_browser};
use clickcast_files::config::{self, Scope};
use clickcast_media::{footage::ffmpeg, output::check_writable};
use clickcast_model::{
    Error, ErrorCode, Result, VERSION,
    settings::{Engine, LaunchSettings, Options},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{CallContext, plan::plan_settings};

/// Look at the browser that these settings choose.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct DoctorRequest {
    pub settings: Options,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Diagnosis {
    /// Every required check passed.
    pub ok: bool,
    pub checks: Vec<Check>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Check {
    pub name: String,
    pub ok: bool,
    /// What was found, or the cause and its fix.
    pub detail: String,
    /// Whether recording depends on it.
    pub required: bool,
}

/// What an installer needs to know.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct InstallTarget {
    pub engine: Engine,
    /// Where installed browsers go.
    pub folder: PathBuf,
    /// The settings need a browser that can show a window.
    pub headful: bool,
}

pub fn install_target(request: &DoctorRequest) -> Result<InstallTarget> {
    let settings = config::resolve(&config::layers(&request.settings, &mut Vec::new())?)?;
    Ok(InstallTarget { engine: settings.launch.engine, folder: browsers_folder(), headful: settings.launch.headful })
}

pub async fn doctor(request: DoctorRequest, call_context: &CallContext) -> Result<Diagnosis> {
    call_context.unless_cancelled(diagnose(request)).await
}

async fn diagnose(request: DoctorRequest) -> Result<Diagnosis> {
    let mut warnings = Vec::new();
    let settings = match config::layers(&request.settings, &mut warnings).and_then(|layers| plan_settings(&layers)) {
        Err(error) if error.code == ErrorCode::Usage => return Err(error),
        other => other,
    };
    let launch = settings.as_ref().map(|settings| settings.launch.clone()).unwrap_or_default();
    let valid = settings.map(|_| ["valid".to_owned()].into_iter().chain(warnings).collect::<Vec<_>>().join("\n"));

    let mut checks = vec![check("clickcast", true, Ok(VERSION.into())), check("settings", true, valid)];
    for engine in [Engine::Chromium, Engine::Firefox, Engine::Webkit] {
        let required = engine == launch.engine;
        let result = if required { try_browser(&launch).await } else { look_for(engine) };
        checks.push(check(&format!("engine.{engine}"), required, result));
    }
    checks.push(check("ffmpeg", false, ffmpeg_version()));
    checks.push(check("config-dir", false, config_folder()));
    Ok(Diagnosis { ok: checks.iter().all(|check| check.ok || !check.required), checks })
}

fn check(name: &str, required: bool, result: Result<String>) -> Check {
    Check { name: name.into(), ok: result.is_ok(), detail: result.unwrap_or_else(|error| error.to_string()), required }
}

/// Checks the browser by starting it, because an executable that exists may still lack its libraries.
async fn try_browser(launch: &LaunchSettings) -> Result<String> {
    let browser = Browser::start(launch, &Default::default()).await?;
    let tried = if launch.cdp.is_some() { Ok(()) } else { browser.try_page().await };
    let (version, program) = (browser.version(), browser.program().map(PathBuf::from));
    browser.close().await;
    tried?;
    Ok(match launch.cdp {
        Some(_) => format!("{version}, attached"),
        None => format!("{version} at {}", program.map_or_else(|| find_browser(launch), Ok)?.display()),
    })
}

/// Finds an engine's executable without starting it, since starting every engine would take seconds.
fn look_for(engine: Engine) -> Result<String> {
    let flags = Options { engine: Some(engine), ..Options::default() };
    let launch = config::resolve(&config::layers(&flags, &mut Vec::new())?)?.launch;
    Ok(format!("found at {}, and not started", find_browser(&launch)?.display()))
}

fn ffmpeg_version() -> Result<String> {
    let output = Command::new(ffmpeg::program()).arg("-version").stdin(Stdio::null()).output();
    let banner = output.ok().filter(|output| output.status.success()).ok_or_else(|| {
        Error::invalid(format!("not found, and reels do not need it. To install it: {}", ffmpeg::INSTALL))
    })?;
    Ok(String::from_utf8_lossy(&banner.stdout).split_whitespace().nth(2).unwrap_or("found").to_owned())
}

fn config_folder() -> Result<String> {
    let file = config::path(Scope::User)?;
    check_writable(&file, false).map_err(|error| Error { hint: None, ..error })?;
    Ok(file.parent().unwrap_or(&file).display().to_string())
}
