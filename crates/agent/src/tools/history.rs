//! The group `session`: looking back on what was done, and keeping it.

use clickcast_model::{
    Result,
    settings::{Engine, LaunchSettings, Options},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Entry, Reply, Tool, entry, requests::Requests};

const GROUP: &str = "session";

pub(super) fn entries() -> Vec<Entry> {
    vec![
        entry::<Requests>(GROUP, "requests").read_only(),
        entry::<Save>(GROUP, "save").harmless(),
        entry::<Switch>(GROUP, "engine"),
    ]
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
