//! Follows downloads.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{connection::BROWSER, context::Context, text};
use crate::{downloads::keep, watch::cut};

pub struct Folders {
    /// None in an attached browser, which keeps downloads where its user has it keep them.
    pub staging: Option<PathBuf>,
    pub kept: PathBuf,
}

impl Context {
    pub fn allow_downloads(&self) {
        if let Some(staging) = &self.downloads.staging {
            let params = json!({ "behavior": "allowAndName", "browserContextId": self.id, "downloadPath": staging, "eventsEnabled": true });
            self.send(BROWSER, "Browser.setDownloadBehavior", params);
        }
    }

    pub fn download_event(&self, session: &str, name: &str, params: &Value) {
        // Both the browser and the tab announce a download.
        if (session == BROWSER) != self.downloads.staging.is_some() {
            return;
        }
        let id = text(&params["guid"]).to_owned();
        if name == "downloadWillBegin" && self.state.lock().frames.get(text(&params["frameId"])).is_ok() {
            let url = cut(text(&params["url"]).into());
            // A data: address is the file itself.
            let url = if url.starts_with("data:") { "data:…" } else { &url };
            self.watch.download_started(&id, url, text(&params["suggestedFilename"]));
            self.close_if_empty(text(&params["frameId"]));
        }
        let Some(file_name) = self.watch.download_name(&id) else { return };
        match (text(&params["state"]), &self.downloads.staging) {
            ("completed", Some(staging)) => {
                let (watch, staged, folder) = (self.watch.clone(), staging.join(&id), self.downloads.kept.clone());
                std::thread::spawn(move || {
                    let path = keep(&staged, &folder, &file_name).ok();
                    watch.download_ended(&id, path.is_some(), path.map(|path| path.display().to_string()));
                });
            }
            (state @ ("completed" | "canceled"), _) => self.watch.download_ended(&id, state == "completed", None),
            _ => {}
        }
    }
}
