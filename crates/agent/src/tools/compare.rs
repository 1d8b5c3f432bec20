//! The tools of the group `evidence` that measure and compare.

use clickcast_files::prune::ArtifactKind;
use clickcast_media::motion;
use clickcast_model::{Error, Result, text::plain};
use clickcast_report::evidence::{
    Moment, Region,
    compare::{CompareRequest, compare_into},
    motion::describe_motion,
    stretch,
};
use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde_json::Value;

use super::{Call, Content, Entry, Reply, Tool, blocking, entry};

const GROUP: &str = "evidence";

pub(super) fn entries() -> Vec<Entry> {
    vec![entry::<Compare>(GROUP, "compare"), entry::<Motion>(GROUP, "motion")]
}

/// How two recordings or videos differ, timing apart, with the worst pair as a picture. before, after: an id, a path,
/// or empty for the live session. ignore: regions as x,y,w,h. from, to: seconds or marks. out: a folder for the reports.
#[derive(Deserialize, JsonSchema)]
#[schemars(transform = hide_fail_above)]
struct Compare(CompareRequest);

/// `fail_above` sets an exit code, which a tool does not have.
fn hide_fail_above(schema: &mut Schema) {
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.shift_remove("fail_above");
    }
}

impl Tool for Compare {
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        let Self(request) = self;
        if request.fail_above.is_some() {
            return Err(Error::usage("fail_above is an option of the command `clickcast compare`, not of this tool"));
        }
        let ends = [&request.before_from, &request.before_to, &request.after_from, &request.after_to];
        let has_source = [&request.before, &request.after].iter().any(|source| !source.trim().is_empty());
        if !has_source && ends.into_iter().flatten().all(Moment::is_blank) {
            return Err(Error::invalid("there is nothing to compare the live session with").hint(
                "Give before: a kept recording's id or a path. Or give two stretches, with before_to and after_from.",
            ));
        }
        let (before, after) = (call.footage(&request.before)?, call.footage(&request.after)?);
        let out = match request.out.as_ref().filter(|out| !out.trim().is_empty()) {
            Some(out) => call.agent.access.check(out)?,
            None => ArtifactKind::Comparison.new_path(),
        };
        let cancel = call.cancel.clone();
        let (outcome, worst) = blocking(move || compare_into(&out, [&before, &after], &request, &cancel)).await?;

        let mut lines = vec![outcome.summary];
        lines.extend(outcome.report.comparison.warnings.iter().map(|warning| format!("Warning: {warning}")));
        lines.push(format!("Reports: {} and report.json beside it", plain(&outcome.report.html.display().to_string())));
        let mut content = vec![Content::Text { text: lines.join("\n") }];
        if let Some(worst) = worst {
            content.push(Content::image(&worst.to_jpeg(88)?, "jpeg"));
        }
        Ok(Reply::new(content))
    }
}

/// How smoothly things move: fluidity, frame rate, pacing, hitches, pops, flicker, and how soon each action or mark got
/// a reaction. source: an id, a path, or empty for the live session. from, to: seconds or marks. roi: x,y,w,h.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Motion {
    source: String,
    from: Option<Moment>,
    to: Option<Moment>,
    roi: Option<Region>,
}

impl Tool for Motion {
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        let (footage, cancel) = (call.footage(&self.source)?, call.cancel.clone());
        let span = stretch(&footage, self.from.as_ref(), self.to.as_ref())?;
        // Each moving thing is measured by itself in any case, which is all that `auto` asks.
        let region = Region::crop(self.roi, footage.size())?;
        blocking(move || {
            let measured = motion::measure(&footage, span, region, &cancel)?;
            let mut content = vec![Content::Text { text: describe_motion(&measured, region) }];
            if let Some(fault) = measured.first_fault() {
                content.push(Content::image(&motion::frames_around(&footage, fault)?.to_jpeg(85)?, "jpeg"));
            }
            Ok(Reply::new(content))
        })
        .await
    }
}
