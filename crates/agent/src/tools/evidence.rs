//! The group `evidence`: looking at, measuring and comparing any recording, and putting a log on its timeline.

use clickcast_files::{prune::ArtifactKind, store::record_written};
use clickcast_media::{
    motion,
    output::Retention,
    present::{self, seconds},
};
use clickcast_model::{Error, Result, request::LogOptions, text::plain};
use clickcast_report::evidence::{
    self, MAX_IMAGES, Moment, Question, Region, Target,
    compare::{CompareRequest, compare_into},
    motion::describe_motion,
};
use clickcast_session::logs;
use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde_json::Value;

use super::{Call, Content, Entry, Reply, Tool, blocking, entry};

const GROUP: &str = "evidence";

pub(super) fn entries() -> Vec<Entry> {
    vec![
        entry::<Analyze>(GROUP, "analyze").harmless(),
        entry::<Frames>(GROUP, "frames").read_only(),
        entry::<Zoom>(GROUP, "zoom").read_only(),
        entry::<Clip>(GROUP, "clip").harmless(),
        entry::<Compare>(GROUP, "compare").harmless(),
        entry::<Motion>(GROUP, "motion").read_only(),
        entry::<AttachLog>(GROUP, "attach_log").harmless(),
    ]
}

/// What happened in a recording: findings, a contact sheet, close-ups and a timeline. source: an id, video, GIF or
/// folder of stills; else this session. from, to: seconds, a mark or "step 3". roi: "x,y,w,h" or "auto".
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Analyze {
    source: String,
    rubric: String,
    from: Option<Moment>,
    to: Option<Moment>,
    at: Vec<Moment>,
    roi: Option<Region>,
    max_images: Option<usize>,
}

impl Tool for Analyze {
    async fn run(self, call: Call<'_>) -> Result<Reply> {
        let Self { source, rubric, from, to, at, roi, max_images } = self;
        let footage = call.footage(&source)?;
        let span = evidence::stretch(&footage, from.as_ref(), to.as_ref())?;
        let at = Moment::list(at, &footage);
        let question = Question { span, at, roi, rubric, max_images: max_images.or(Some(MAX_IMAGES)) };
        evidence::present(&footage, &question, call.cancel).and_then(Reply::of)
    }
}

/// Stills at given moments (seconds, a mark, "mark 2+0.5"), or max_images (4) spread between from and to.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Frames {
    source: String,
    at: Vec<Moment>,
    from: Option<Moment>,
    to: Option<Moment>,
    roi: Option<Region>,
    max_images: Option<usize>,
}

impl Tool for Frames {
    async fn run(self, call: Call<'_>) -> Result<Reply> {
        let Self { source, at, from, to, roi, max_images } = self;
        let footage = call.footage(&source)?;
        let mut at = Moment::list(at, &footage);
        if !at.is_empty() && (from.is_some() || to.is_some()) {
            return Err(Error::usage("give either at, or from and to"));
        }
        let span = evidence::stretch(&footage, from.as_ref(), to.as_ref())?;
        let max_images = max_images.unwrap_or(if at.is_empty() { 4 } else { MAX_IMAGES });
        if at.is_empty() {
            at = evidence::spread_times(&footage, span, max_images.min(MAX_IMAGES));
        }
        evidence::present(
            &footage,
            &Question { span, at, roi, max_images: Some(max_images), ..Question::default() },
            call.cancel,
        )
        .and_then(Reply::of)
    }
}

/// Enlarge a part of the frame at a moment (default: the end), by cells ("B2", "A1:B2"), roi or center ("x,y"). With
/// none of them: the frame under a labelled grid (4 cells a side).
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Zoom {
    source: String,
    at: Option<Moment>,
    cells: String,
    roi: Option<Region>,
    center: String,
    grid: Option<u32>,
}

impl Tool for Zoom {
    async fn run(self, call: Call<'_>) -> Result<Reply> {
        let target = match (self.cells.trim(), self.roi, self.center.trim()) {
            ("", None, "") => Target::Grid,
            (cells, None, "") => Target::Cells(cells),
            ("", Some(roi), "") => Target::Region(roi),
            ("", None, point) => Target::Centre(point),
            _ => return Err(Error::usage("give only one of cells, roi and center")),
        };
        let footage = call.footage(&self.source)?;
        let time = self.at.map_or(Ok(footage.end()), |at| at.time_within(&footage))?;
        Reply::of(vec![evidence::Section::Exhibit(evidence::zoom(&footage, time, &target, self.grid.unwrap_or(4))?)])
    }
}

/// Save a stretch as it was, for a person to watch. path: a new .mp4, .gif or .webp. fps: 20. width: at most 1280.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Clip {
    source: String,
    from: Option<Moment>,
    to: Option<Moment>,
    path: String,
    fps: Option<u32>,
    width: Option<u32>,
}

impl Tool for Clip {
    async fn run(self, call: Call<'_>) -> Result<Reply> {
        let (path, retention) = match self.path.as_str() {
            "" => (ArtifactKind::Clip.new_path(), Retention::Prunable),
            given => (call.agent.access.check(given)?, Retention::Saved),
        };
        // It may be the source itself, or any other video of the user's.
        if path.exists() {
            return Err(Error::io("write", &path, "it exists already").hint("Choose another path, or leave it out."));
        }
        let footage = call.footage(&self.source)?;
        let span = evidence::stretch(&footage, self.from.as_ref(), self.to.as_ref())?;
        let clip =
            present::clip(&footage, span, &path, self.fps.unwrap_or(20), self.width.unwrap_or(1280), call.cancel)?;
        record_written(&path, retention);
        let (from, kilobytes) = (seconds(span.from.unwrap_or(footage.start())), clip.size_bytes.div_ceil(1024));
        Ok(Reply::text(format!("Saved {} ({:.1} s from {from} s, {kilobytes} KB)", path.display(), clip.duration_s)))
    }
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
    async fn run(self, call: Call<'_>) -> Result<Reply> {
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
    async fn run(self, call: Call<'_>) -> Result<Reply> {
        let (footage, cancel) = (call.footage(&self.source)?, call.cancel.clone());
        let span = evidence::stretch(&footage, self.from.as_ref(), self.to.as_ref())?;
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
