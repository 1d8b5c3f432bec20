//! Finds a browser: a set path, else one that we installed, else one on the machine.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use clickcast_model::{
    Error, ErrorCode, Result,
    settings::{Engine, LaunchSettings},
};

/// Where each kind of Chrome for Testing keeps its program, inside its archive's top folder.
const INSTALLED_SHELL: (&str, &[&str]) =
    ("chrome-headless-shell", &["chrome-headless-shell", "chrome-headless-shell.exe"]);
const INSTALLED_CHROME: (&str, &[&str]) =
    ("chrome", &["chrome", "chrome.exe", "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing"]);

const SHELL_COMMANDS: &[&str] = &["chrome-headless-shell", "chromium-headless-shell"];
const COMMANDS: &[&str] = &[
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "microsoft-edge-stable",
    "chromium",
    "chromium-browser",
];
const MACOS_APPS: &[&str] = &[
    "Google Chrome.app/Contents/MacOS/Google Chrome",
    "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "Chromium.app/Contents/MacOS/Chromium",
];
const WINDOWS_PROGRAMS: &[&str] = &[
    r"Google\Chrome\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
    r"Chromium\Application\chrome.exe",
];

const FIREFOX_COMMANDS: &[&str] = &["firefox", "firefox-esr"];
const FIREFOX_APP: &str = "Firefox.app/Contents/MacOS/firefox";
const FIREFOX_PROGRAM: &str = r"Mozilla Firefox\firefox.exe";

/// Where `clickcast install` puts browsers.
pub fn browsers_folder() -> PathBuf {
    env::var_os("CLICKCAST_BROWSERS")
        .filter(|folder| !folder.is_empty())
        .map_or_else(|| dirs::cache_dir().unwrap_or_default().join("clickcast").join("browsers"), PathBuf::from)
}

/// For WebKit, the program is its WebDriver server.
pub fn find_browser(settings: &LaunchSettings) -> Result<PathBuf> {
    let (what, found) = match settings.engine {
        Engine::Chromium => ("a Chrome, Edge or Chromium program", find_chromium as fn(&LaunchSettings) -> _),
        Engine::Firefox => ("a Firefox program", find_firefox as _),
        Engine::Webkit => ("WebKitWebDriver or safaridriver", find_webkit as _),
    };
    if let Some(path) = &settings.browser_path {
        return which::which(path).map_err(|_| {
            Error::new(ErrorCode::LaunchFailed, format!("there is no program at {}", path.display()))
                .hint(format!("Point browser_path at {what}, or unset it."))
        });
    }
    found(settings)
}

/// Every Chrome, Edge or Chromium that may be tried, the best first. There is at least one.
pub fn chromium_candidates(settings: &LaunchSettings) -> Result<Vec<PathBuf>> {
    let first = find_browser(settings)?;
    Ok(if settings.browser_path.is_some() { vec![first] } else { all_chromiums(settings) })
}

fn on_path(commands: &[&str]) -> Option<PathBuf> {
    commands.iter().find_map(|command| which::which(command).ok())
}

fn missing(what: &str, engine: Engine) -> Error {
    Error::new(ErrorCode::BrowserMissing, format!("found no {what}"))
        .hint(format!("Run `clickcast install {engine}`, or set CLICKCAST_BROWSER_PATH to it."))
}

fn find_firefox(_: &LaunchSettings) -> Result<PathBuf> {
    let application = || applications(&[FIREFOX_APP], &[FIREFOX_PROGRAM]).into_iter().find(|path| path.is_file());
    let commands = FIREFOX_COMMANDS.iter().flat_map(which::which_all).flatten();
    let (snaps, others): (Vec<_>, Vec<_>) = commands.partition(|program| snap_name(program).is_some());
    let found = others.into_iter().next().or_else(application).or_else(|| snaps.into_iter().next());
    found.ok_or_else(|| missing("Firefox", Engine::Firefox))
}

/// The snap that a program is, or that it starts: on Ubuntu, /usr/bin/firefox is a short script.
pub fn snap_name(program: &Path) -> Option<String> {
    let is_short = program.metadata().is_ok_and(|file| file.len() < 16 << 10);
    let script = is_short.then(|| fs::read_to_string(program).ok()).flatten().unwrap_or_default();
    snap_in(&format!("{} {script}", program.display())).map(str::to_owned)
}

fn snap_in(text: &str) -> Option<&str> {
    let (_, rest) = text.split_once("/snap/bin/")?;
    rest.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-').next().filter(|name| !name.is_empty())
}

fn find_webkit(_: &LaunchSettings) -> Result<PathBuf> {
    if cfg!(windows) {
        return Err(Error::unsupported("there is no WebKit browser for Windows"));
    }
    on_path(&["safaridriver", "WebKitWebDriver"]).ok_or_else(|| missing("WebKitWebDriver", Engine::Webkit))
}

fn all_chromiums(settings: &LaunchSettings) -> Vec<PathBuf> {
    let commands = |names: &'static [&str]| names.iter().filter_map(|command| which::which(command).ok());
    // The headless shell starts fastest, but has no window.
    let (shell, shells) = if settings.headful { (None, &[][..]) } else { (installed(INSTALLED_SHELL), SHELL_COMMANDS) };
    let applications = applications(MACOS_APPS, WINDOWS_PROGRAMS).into_iter().filter(|path| path.is_file());
    let all = shell.into_iter().chain(installed(INSTALLED_CHROME)).chain(commands(shells)).chain(commands(COMMANDS));
    all.chain(applications).collect()
}

fn find_chromium(settings: &LaunchSettings) -> Result<PathBuf> {
    all_chromiums(settings).into_iter().next().ok_or_else(|| {
        let (what, flag) = if settings.headful { (" that can open a window", " --headful") } else { ("", "") };
        Error::new(ErrorCode::BrowserMissing, format!("found no Chrome, Edge or Chromium{what}"))
            .hint(format!("Run `clickcast install{flag}`, or set CLICKCAST_BROWSER_PATH to a browser."))
    })
}

/// The browser of one make, if the machine has it.
pub fn find_channel(channel: &str) -> Result<Option<PathBuf>> {
    let make = match channel.trim() {
        "chrome" => "google",
        "msedge" => "microsoft",
        "chromium" => "chromium",
        _ => return Err(Error::invalid("the channel must be chrome, msedge or chromium")),
    };
    let commands =
        COMMANDS.iter().filter(|command| command.starts_with(make)).filter_map(|command| which::which(command).ok());
    let is_of_make = |path: &PathBuf| {
        path.is_file() && path.iter().any(|part| part.to_string_lossy().to_lowercase().starts_with(make))
    };
    Ok(commands.chain(applications(MACOS_APPS, WINDOWS_PROGRAMS).into_iter().filter(is_of_make)).next())
}

fn children(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// The newest version of one kind.
fn installed((kind, programs): (&str, &[&str])) -> Option<PathBuf> {
    let number = |folder: &Path| -> Option<Vec<u32>> {
        folder.file_name()?.to_str()?.split('.').map(|part| part.parse().ok()).collect()
    };
    let mut versions = children(&browsers_folder().join(kind));
    versions.retain(|folder| number(folder).is_some());
    versions.sort_by_key(|folder| number(folder));
    let tops = versions.iter().rev().flat_map(|version| children(version));
    tops.flat_map(|top| programs.iter().map(move |program| top.join(program))).find(|path| path.is_file())
}

fn applications(macos: &[&str], windows: &[&str]) -> Vec<PathBuf> {
    if cfg!(target_os = "macos") {
        let folders = [PathBuf::from("/Applications"), dirs::home_dir().unwrap_or_default().join("Applications")];
        let inside = |app: &&str| folders.clone().map(|folder| folder.join(app));
        return macos.iter().flat_map(inside).collect();
    }
    let folders =
        if cfg!(windows) { program_folders(&|name| env::var(name).ok(), dirs::data_local_dir()) } else { Vec::new() };
    windows.iter().flat_map(|program| folders.iter().map(move |folder| folder.join(program))).collect()
}

/// Where Windows keeps programs. An MCP client may have dropped the variables that say so.
fn program_folders(variable: &dyn Fn(&str) -> Option<String>, local: Option<PathBuf>) -> Vec<PathBuf> {
    let drive = variable("SYSTEMDRIVE").unwrap_or("C:".into());
    let usual = [("PROGRAMFILES", "Program Files"), ("PROGRAMFILES(X86)", "Program Files (x86)")];
    let shared = usual.map(|(name, folder)| variable(name).unwrap_or(format!(r"{drive}\{folder}")).into());
    local.into_iter().chain(shared).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_programs_are_found_without_their_variables() {
        let on_d = |name: &str| (name == "SYSTEMDRIVE").then(|| "D:".to_owned());
        assert_eq!(program_folders(&on_d, None), [r"D:\Program Files", r"D:\Program Files (x86)"].map(PathBuf::from));
        assert_eq!(
            program_folders(&|_| None, Some("local".into()))[..2],
            ["local", r"C:\Program Files"].map(PathBuf::from)
        );
    }

    #[test]
    fn a_snap_is_known_by_its_path_or_its_script() {
        assert_eq!(snap_in("/snap/bin/chromium "), Some("chromium"));
        assert_eq!(snap_in("/usr/bin/firefox #!/bin/sh\nexec /snap/bin/firefox \"$@\""), Some("firefox"));
        assert_eq!(snap_in("/usr/bin/chromium #!/bin/sh"), None);
    }
}
