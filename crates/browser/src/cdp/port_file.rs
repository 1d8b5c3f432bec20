//! Finds a running browser by the file in which it notes its debugging port.

use std::{
    fs,
    path::{Path, PathBuf},
};

use clickcast_model::{Error, ErrorCode, Result};
use url::Url;

const NAME: &str = "DevToolsActivePort";
const MAX_BYTES: u64 = 1024;

pub const HOW_TO_ENABLE: &str = "In Chrome 144 or later, open chrome://inspect/#remote-debugging, turn it on, and pass \
    --cdp auto. Or start Chrome with --remote-debugging-port=9222 and a --user-data-dir of its own, and pass --cdp 9222: \
    since version 136 it ignores that port for your usual profile.";

/// The profile folders of Chrome, Edge and Chromium, inside the system's folder for local settings.
fn profile_folders(system: &str) -> [&'static str; 3] {
    match system {
        "macos" => ["Google/Chrome", "Microsoft Edge", "Chromium"],
        "windows" => [r"Google\Chrome\User Data", r"Microsoft\Edge\User Data", r"Chromium\User Data"],
        _ => ["google-chrome", "microsoft-edge", "chromium"],
    }
}

/// The file has the port on its first line, and the path of the browser's WebSocket on its second.
fn parse(text: &str) -> Option<Url> {
    let mut words = text.trim_start_matches('\u{feff}').split_whitespace();
    let (port, path) = (words.next()?.parse::<u16>().ok()?, words.next().filter(|path| path.starts_with('/'))?);
    Url::parse(&format!("ws://127.0.0.1:{port}{path}")).ok()
}

/// `given` is the file or its folder.
pub fn read(given: &Path) -> Result<Url> {
    let home = given.strip_prefix("~").ok().zip(dirs::home_dir());
    let path = home.map_or_else(|| given.to_owned(), |(rest, home)| home.join(rest));
    let file = if path.is_dir() { path.join(NAME) } else { path };
    let failure =
        |cause| Error::new(ErrorCode::LaunchFailed, format!("{} {cause}", file.display())).hint(HOW_TO_ENABLE);
    let found = file
        .metadata()
        .map_err(|_| failure("does not exist. A browser that was started with a port other than 0 writes none"))?;
    let text = (found.is_file() && found.len() <= MAX_BYTES).then(|| fs::read_to_string(&file).ok()).flatten();
    text.as_deref().and_then(parse).ok_or_else(|| failure("is not a browser's port file"))
}

/// The WebSockets that the usual profiles name. A browser that has ended may have left its file.
pub fn in_usual_profiles() -> Vec<Url> {
    let settings = dirs::config_local_dir().unwrap_or_default();
    let folders =
        profile_folders(std::env::consts::OS).map(|folder| PathBuf::from_iter([&settings, Path::new(folder)]));
    folders.iter().filter_map(|folder| read(folder).ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_file_names_a_socket_on_loopback_and_nothing_else() {
        let url = parse("\u{feff}9222\r\n/devtools/browser/1e\r\n").unwrap();
        assert_eq!(url.as_str(), "ws://127.0.0.1:9222/devtools/browser/1e");
        for text in ["", "9222", "99999\n/a", "9222\n@a.test/b"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
