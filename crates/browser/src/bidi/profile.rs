//! A fresh profile, which holds the settings that Firefox takes only as it starts.

use std::{fs, io, path::Path};

use clickcast_model::settings::ContextSettings;
use serde_json::{Value, json};

const SETTINGS: &str = include_str!("settings.js");
const NO_SCROLLBARS: &str = "* { scrollbar-width: none !important }";
/// A fine pointer that can hover.
const MOUSE: u8 = 6;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Profile {
    pub headful: bool,
    dark: bool,
    proxied: bool,
}

impl Profile {
    pub fn new(headful: bool, settings: &ContextSettings) -> Self {
        Self { headful, dark: settings.dark, proxied: settings.proxy.is_some() }
    }

    pub fn write(self, folder: &Path, downloads: &Path) -> io::Result<()> {
        let mut chosen: Vec<(&str, Value)> = vec![
            ("layout.css.prefers-color-scheme.content-override", json!(if self.dark { 0 } else { 1 })),
            ("network.proxy.allow_hijacking_localhost", json!(self.proxied)),
            // Without a window no picker can open, and the page is spared a `cancel` event.
            ("remote.bidi.dismiss_file_pickers.enabled", json!(self.headful)),
            // Otherwise Firefox makes a folder for them in the user's home.
            ("browser.download.folderList", json!(2)),
            ("browser.download.dir", json!(downloads)),
        ];
        fs::create_dir_all(downloads)?;
        fs::create_dir_all(folder.join("chrome"))?;
        if !self.headful {
            fs::write(folder.join("chrome/userContent.css"), NO_SCROLLBARS)?;
            chosen.extend([
                ("toolkit.legacyUserProfileCustomizations.stylesheets", json!(true)),
                ("media.volume_scale", json!("0.0")),
                ("ui.primaryPointerCapabilities", json!(MOUSE)),
                ("ui.allPointerCapabilities", json!(MOUSE)),
            ]);
        }
        let lines: Vec<_> = chosen.iter().map(|(name, value)| format!("user_pref({name:?}, {value});\n")).collect();
        fs::write(folder.join("user.js"), format!("{SETTINGS}{}", lines.concat()))
    }
}
