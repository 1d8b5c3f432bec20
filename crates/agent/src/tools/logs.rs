//! The tool that puts a log file's lines on the timeline.

use clickcast_model::{Result, request::LogOptions, text::plain};
use clickcast_session::logs;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Entry, Reply, Tool, entry};

pub(super) fn entries() -> Vec<Entry> {
    vec![entry::<AttachLog>("evidence", "attach_log")]
}

/// Put new lines of a log file, or of a folder's newest, on the timeline of what is being recorded. pattern: a regular
/// expression that lines must match.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AttachLog {
    path: String,
    pattern: Option<String>,
}

impl Tool for AttachLog {
    async fn run(self, Call { agent, .. }: Call<'_>) -> Result<Reply> {
        let path = agent.access.check(&self.path)?.display().to_string();
        let options = LogOptions { log: vec![path.clone()], log_pattern: self.pattern };
        logs::check(&options)?;
        if agent.recordings.event_log(&agent.browser).is_err() {
            agent.ensure_browser().await?;
        }
        agent.recordings.follow_log(&path, &options, &agent.browser)?;
        Ok(Reply::text(format!("Following {} from its end. replay shows its lines.", plain(&path))))
    }
}
