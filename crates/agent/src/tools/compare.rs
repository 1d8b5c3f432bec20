//! The tools of the group `evidence` that measure and compare.

use clickcast_files::prune::ArtifactKind;
use clickcast_media::motion;
use clickcast_model::{Error, Result, comparison::AlignBy, text::plain};
use clickcast_report::evidence::{
    Roi,
    compare::{CompareRequest, compare_into},
    motion::describe_motion,
    stretch,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Content, Entry, Reply, Tool, entry, schema::Text};

const GROUP: &str = "evidence";

pub(super) fn entries() -> Vec<Entry> {
    vec![entry::<Compare>(GROUP, "compare"), entry::<Motion>(GROUP, "motion")]
}

/// How two recordings or videos differ, timing apart, with the worst pair as a picture. before, after: an id, a path,
/// or empty for the live session. ignore: regions as x,y,w,h. from, to: seconds or marks. out: a folder for the reports.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Compare {
    before: String,
    after: String,
    align: AlignBy,
    ignore: Vec<Roi>,
    roi: Option<Roi>,
    threshold: Option<u8>,
    slack: Option<f64>,
    samples: Option<usize>,
    before_from: Text,
    before_to: Text,
    after_from: Text,
    after_to: Text,
    out: Option<String>,
}

impl Tool for Compare {
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        let request = CompareRequest {
            before: self.before,
            after: self.after,
            out: self.out.filter(|out| !out.trim().is_empty()),
            align: self.align,
            ignore: self.ignore,
            roi: self.roi,
            threshold: self.threshold,
            slack: self.slack,
            samples: self.samples,
            before_from: self.before_from.0,
            before_to: self.before_to.0,
            after_from: self.after_from.0,
            after_to: self.after_to.0,
            fail_above: None,
        };
        let ends = [&request.before_from, &request.before_to, &request.after_from, &request.after_to];
        if [&request.before, &request.after].into_iter().chain(ends).all(|given| given.trim().is_empty()) {
            return Err(Error::invalid("there is nothing to compare the live session with").hint(
                "Give before: a kept recording's id or a path. Or give two stretches, with before_to and after_from.",
            ));
        }
        let (before, after) = (call.footage(&request.before)?, call.footage(&request.after)?);
        let out = match &request.out {
            Some(out) => call.live.access.check(out)?,
            None => ArtifactKind::Comparison.new_path(),
        };
        let cancel = call.cancel.clone();
        let work = tokio::task::spawn_blocking(move || compare_into(&out, [&before, &after], &request, &cancel));
        let (outcome, worst) = work.await.map_err(Error::internal)??;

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
    from: Text,
    to: Text,
    roi: Option<Roi>,
}

impl Tool for Motion {
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        let (footage, cancel) = (call.footage(&self.source)?, call.cancel.clone());
        let span = stretch(&footage, &self.from.0, &self.to.0)?;
        // Each moving thing is measured by itself in any case, which is all that `auto` asks.
        let region = self.roi.map(|roi| roi.pixels(footage.size())).transpose()?.flatten();
        let work = tokio::task::spawn_blocking(move || {
            let measured = motion::measure(&footage, span, region, &cancel)?;
            let mut content = vec![Content::Text { text: describe_motion(&measured, region) }];
            if let Some(fault) = measured.first_fault() {
                content.push(Content::image(&motion::frames_around(&footage, fault)?.to_jpeg(85)?, "jpeg"));
            }
            Ok(Reply::new(content))
        });
        work.await.map_err(Error::internal)?
    }
}
