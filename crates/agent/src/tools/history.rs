//! The group `session`: looking back on what was done, and keeping it.

use clickcast_model::{
    Result,
    settings::{Engine, LaunchSettings, Options},
    text::{cut, plain},
    timeline::{BlindSpot, Event, EventKind},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Call, Entry, Reply, Tool,
    browsing::{newest, with_blind_spot},
    entry,
};
use crate::session::console_line;

const GROUP: &str = "session";

pub(super) fn entries() -> Vec<Entry> {
    vec![entry::<Requests>(GROUP, "requests"), entry::<Save>(GROUP, "save"), entry::<Switch>(GROUP, "engine")]
}

/// The latest requests with their statuses. filter: a part of the URL. failed: only those that failed.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Requests {
    filter: String,
    failed: bool,
}

impl Tool for Requests {
    async fn run(self, Call { agent, .. }: Call<'_>) -> Result<Reply> {
        agent.collect_events();
        let wanted = |event: &&Event| match &event.kind {
            EventKind::Request(request) => request.url.contains(&self.filter) && (request.failed() || !self.failed),
            _ => false,
        };
        let waiting = agent.browser.running().filter(|_| !self.failed).map(|session| session.page.unanswered());
        let pending = (waiting.into_iter().flatten().filter(|(_, url)| url.contains(&self.filter)))
            .map(|(method, url)| plain(&format!("pending {method} {}", cut(&agent.redact(&url), 200))));
        let log = newest(agent.inbox.requests.iter().filter(wanted).filter_map(console_line).chain(pending).collect());
        Ok(Reply::text(with_blind_spot(agent, BlindSpot::Requests, log)))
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
        let mut settings = call.agent.browser.settings.clone();
        settings.launch =
            LaunchSettings { headful: settings.launch.headful, ..call.agent.browser.settings_with(&asked)?.launch };
        call.reopen(settings).await
    }
}

/// Save what was just done. A path ending in .yml gives a test that `clickcast run` replays, with expectations, and
/// secrets as variables; .gif, .mp4 or .webp gives a reel with its sidecar. from: where a test starts: navigate (the
/// last one), a mark, a step's number, or -N for the last N steps.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Save {
    path: String,
    #[serde(default)]
    from: String,
}

impl Tool for Save {
    async fn run(self, Call { agent, cancel }: Call<'_>) -> Result<Reply> {
        let file = agent.access.output(&self.path)?;
        agent.record_late_outcome(cancel).await;
        agent.scenario.save(&file, &self.from, &agent.browser, &agent.access).map(Reply::text)
    }
}
