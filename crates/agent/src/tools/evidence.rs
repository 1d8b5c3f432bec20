//! The group `evidence`: looking at any recording.

use clickcast_files::{prune::ArtifactKind, store::record_written};
use clickcast_media::{
    output::Retention,
    present::{self, seconds},
};
use clickcast_model::{Error, Result};
use clickcast_report::evidence::{self, MAX_IMAGES, Moment, Question, Region, Target};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Entry, Reply, Tool, entry};

const GROUP: &str = "evidence";

pub(super) fn entries() -> Vec<Entry> {
    vec![
        entry::<Analyze>(GROUP, "analyze"),
        entry::<Frames>(GROUP, "frames"),
        entry::<Zoom>(GROUP, "zoom"),
        entry::<Clip>(GROUP, "clip"),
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
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        let Self { source, rubric, from, to, at, roi, max_images } = self;
        let footage = call.footage(&source)?;
        let span = evidence::stretch(&footage, from.as_ref(), to.as_ref())?;
        let at = Moment::list(at, &footage);
        let question = Question { span, at, roi, rubric, max_images: max_images.unwrap_or(MAX_IMAGES) };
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
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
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
        evidence::present(&footage, &Question { span, at, roi, max_images, ..Question::default() }, call.cancel)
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
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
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
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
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
