//! Putting a log beside the pixels.

use clickcast_model::{Error, Result, request::LogOptions, text::plain};
use clickcast_session::logs::{self, MAX_LOGS};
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
    #[serde(default)]
    pattern: String,
}

impl Tool for AttachLog {
    async fn run(self, Call { live, .. }: Call<'_>) -> Result<Reply> {
        let path = live.access.check(&self.path)?.display().to_string();
        let options = LogOptions {
            log: vec![path.clone()],
            log_pattern: Some(self.pattern).filter(|pattern| !pattern.is_empty()),
        };
        logs::check(&options)?;
        if live.event_log().is_err() {
            live.session().await?;
        }
        live.logs.retain(|(followed, following)| following.catch_up() && *followed != path);
        if live.logs.len() >= MAX_LOGS {
            return Err(Error::invalid(format!("{MAX_LOGS} logs are being followed already, which is the limit")));
        }
        let (event_log, clock) = live.event_log()?;
        live.logs.push((path.clone(), logs::follow(&options, event_log, clock)?));
        Ok(Reply::text(format!("Following {} from its end. replay shows its lines.", plain(&path))))
    }
}
