//! Follows downloads.

use std::path::PathBuf;

use serde_json::Value;

use super::{context::Context, protocol::browser, text};
use crate::{connection::BROWSER, downloads::keep_and_report};

pub struct Folders {
    /// None in an attached browser, which keeps downloads where its user has it keep them.
    pub staging: Option<PathBuf>,
    pub kept: PathBuf,
}

impl Context {
    pub fn allow_downloads(&self) {
        if let Some(staging) = &self.downloads.staging {
            let command = browser::SetDownloadBehaviorParams {
                behavior: browser::SetDownloadBehaviorBehavior::AllowAndName,
                browser_context_id: self.id.clone(),
                download_path: Some(staging.to_string_lossy().into()),
                events_enabled: Some(true),
            };
            self.send(BROWSER, command);
        }
    }

    pub fn download_event(&self, session: &str, name: &str, params: &Value) {
        // Both the browser and the tab announce a download.
        if (session == BROWSER) != self.downloads.staging.is_some() {
            return;
        }
        let id = text(&params["guid"]).to_owned();
        if name == "downloadWillBegin" && self.state.lock().frames.get(text(&params["frameId"])).is_ok() {
            self.tracker.download_started(&id, text(&params["url"]), text(&params["suggestedFilename"]));
            self.close_if_empty(text(&params["frameId"]));
        }
        match (text(&params["state"]), &self.downloads.staging) {
            ("completed", Some(staging)) => {
                keep_and_report(&self.tracker, &id, staging.join(&id), &self.downloads.kept)
            }
            (state @ ("completed" | "canceled"), _) => self.tracker.download_ended(&id, state == "completed", None),
            _ => {}
        }
    }
}
