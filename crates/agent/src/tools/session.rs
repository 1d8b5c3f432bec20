//! The group `session`: looking back on what was done, and keeping it.

use clickcast_model::{
    Result,
    settings::{Engine, LaunchSettings, Options},
    text::{cut, plain},
    timeline::{BlindSpot, Event, EventKind},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Entry, Reply, Tool, browsing::newest, entry};
use crate::live::{Saved, console_line};

const GROUP: &str = "session";

pub(super) fn entries() -> Vec<Entry> {
    vec![entry::<Requests>(GROUP, "requests"), entry::<Save>(GROUP, "save"), entry::<Switch>(GROUP, "engine")]
}

/// The latest requests with their statuses. filter: a part of the URL. failed: only those that failed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Requests {
    #[serde(default)]
    filter: String,
    #[serde(default)]
    failed: bool,
}

impl Tool for Requests {
    async fn run(self, Call { live, .. }: Call<'_>) -> Result<Reply> {
        live.absorb_recent();
        let wanted = |event: &&Event| matches!(&event.kind, EventKind::Request(request) if request.url.contains(&self.filter) && (request.failed() || !self.failed));
        let waiting = live.running().filter(|_| !self.failed).map(|session| session.page.unanswered());
        let pending = (waiting.into_iter().flatten().filter(|(_, url)| url.contains(&self.filter)))
            .map(|(method, url)| plain(&format!("pending {method} {}", cut(&live.redact(&url), 200))));
        let log = newest(live.requests.iter().filter(wanted).filter_map(console_line).chain(pending).collect());
        Ok(Reply::text(live.with_blind_spot(BlindSpot::Requests, log)))
    }
}

/// Go on in another browser engine, at the same address and with the same sign-in.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Switch {
    engine: Engine,
}

impl Tool for Switch {
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        let asked = Options { engine: Some(self.engine), ..Options::default() };
        let mut settings = call.live.settings.clone();
        settings.launch =
            LaunchSettings { headful: settings.launch.headful, ..call.live.settings_with(&asked)?.launch };
        call.reopen(settings).await
    }
}

/// Save what was just done. A path ending in .yml gives a scenario that `clickcast run` replays, with secrets as
/// variables; .gif, .mp4 or .webp gives a reel with its sidecar.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Save {
    path: String,
}

/// An agent pastes the command into a shell.
fn shell_word(text: &str) -> String {
    let is_safe = text.chars().all(|letter| letter.is_alphanumeric() || "/._-:".contains(letter));
    if is_safe { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

impl Tool for Save {
    async fn run(self, Call { live, .. }: Call<'_>) -> Result<Reply> {
        let file = live.access.output(&self.path)?;
        let shown = file.path().display();
        Ok(Reply::text(match live.save(&file)? {
            Saved::Scenario { steps, variables } => {
                let flags: String = variables.iter().map(|name| format!(" --var {name}=…")).collect();
                let file = shell_word(&shown.to_string());
                format!("Saved {steps} steps. Replay them with: clickcast run {file}{flags}")
            }
            Saved::Reel { seconds, sidecar } => {
                format!(
                    "Saved {shown} ({seconds:.1} s){}",
                    sidecar.map(|path| format!(" and {}", path.display())).unwrap_or_default()
                )
            }
        }))
    }
}
