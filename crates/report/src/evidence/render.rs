//! A reel from a recording that was kept.

use clickcast_files::{config, recordings};
use clickcast_media::render::{ReelPlan, reel_of, vtt_path};
use clickcast_model::{
    Result,
    settings::{self, Format, Options, Source},
    timeline::EventKind,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::titles::recorded_site_name;

/// Make a reel from a kept recording.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RenderRequest {
    /// A recording's folder or id.
    pub source: String,
    /// Where to write the reel. Default: reel.gif.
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
    pub vtt_path: Option<String>,
}

pub fn render(
    request: &RenderRequest,
    warnings: &mut Vec<String>,
    cancel: &CancellationToken,
) -> Result<RenderOutcome> {
    let layers = config::layers(&request.settings, warnings)?;
    let format = config::resolve(&layers)?.reel.format;
    let asked = request.out.as_deref().map(|out| (out, Source::Flag));
    let output = settings::choose_output(asked, (format, layers.source("format")))?;
    let settings = layers.reel(output.format)?;
    warnings.extend(output.warning);

    let footage = recordings::footage(&request.source)?;
    let count = |counts: fn(&EventKind) -> bool| footage.events().iter().filter(|event| counts(&event.kind)).count();
    let hidden = count(|kind| matches!(kind, EventKind::ReelHints(hints) if hints.hidden));
    let steps = count(|kind| matches!(kind, EventKind::Step { .. })).saturating_sub(hidden);
    let (name, site) = (String::new(), recorded_site_name(footage.events()));
    let vtt_path = vtt_path(&output.path, &settings).map(|path| path.display().to_string());
    // Each step keeps the hold that it was recorded with, unless this call says otherwise.
    let hold = (layers.source("dwell") == Source::Flag).then_some(settings.dwell);
    let plan = ReelPlan { out: output.path.clone(), settings, steps, name, site };
    let reel = reel_of(&footage, plan, hold, cancel)?;
    warnings.extend(reel.size_warning(output.format));
    Ok(RenderOutcome {
        vtt_path,
        out: output.path.display().to_string(),
        format: output.format,
        size_bytes: reel.size_bytes,
        frame_count: reel.frame_count,
        duration_s: reel.duration_s,
    })
}
