//! A reel from a recording that was kept.

use clickcast_files::{config, recordings};
use clickcast_media::render::{ReelPlan, reel_of};
use clickcast_model::{
    Result,
    settings::{self, Format, Options, Source},
    timeline::EventKind,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::titles::recorded_titles;

/// Make a reel from a kept recording.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RenderRequest {
    /// A recording's folder or id.
    pub source: String,
    /// Where to write the reel. Without it: reel.gif.
    pub out: Option<String>,
    #[serde(default)]
    pub settings: Options,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct RenderOutcome {
    pub out: String,
    pub format: Format,
    pub size_bytes: u64,
    pub frame_count: u64,
    /// The reel's length.
    pub duration_s: f64,
}

pub fn render(
    request: &RenderRequest,
    warnings: &mut Vec<String>,
    cancel: &CancellationToken,
) -> Result<RenderOutcome> {
    let layers = config::layers(&request.settings, warnings)?;
    let mut settings = config::resolve(&layers)?.reel;
    let asked = request.out.as_deref().map(|out| (out, Source::Flag));
    let output = settings::choose_output(asked, (settings.format, layers.source("format")))?;
    settings.format = output.format;
    warnings.extend(output.warning);

    let footage = recordings::footage(&request.source)?;
    let steps = footage.events().iter().filter(|event| matches!(event.kind, EventKind::Step { .. })).count();
    let (title, subtitle) = recorded_titles(footage.events());
    // Each step keeps the hold that it was recorded with, unless this call says otherwise.
    let hold = (layers.source("dwell") == Source::Flag).then_some(settings.dwell);
    let plan = ReelPlan { out: output.path.clone(), settings, steps, title, subtitle };
    let reel = reel_of(&footage, plan, hold, cancel)?;
    Ok(RenderOutcome {
        out: output.path.display().to_string(),
        format: output.format,
        size_bytes: reel.size_bytes,
        frame_count: reel.frame_count,
        duration_s: reel.duration_s,
    })
}
