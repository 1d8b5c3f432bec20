//! The group `evidence`: looking at any recording.

use clickcast_files::{prune::ArtifactKind, store::record_written};
use clickcast_media::{
    output::Retention,
    present::{self, seconds},
};
use clickcast_model::{Error, Result};
use clickcast_report::evidence::{self, MAX_IMAGES, Question, Roi, Target};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use super::{Call, Entry, Reply, Tool, entry, schema::Text};

const GROUP: &str = "evidence";

pub(super) fn entries() -> Vec<Entry> {
    vec![
        entry::<Analyze>(GROUP, "analyze"),
        entry::<Frames>(GROUP, "frames"),
        entry::<Zoom>(GROUP, "zoom"),
        entry::<Clip>(GROUP, "clip"),
    ]
}

/// Models often send one moment without its list.
fn moments<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let values = match Value::deserialize(deserializer)? {
        Value::Array(values) => values,
        Value::String(text) => serde_json::from_str(&text).unwrap_or_else(|_| vec![text.into()]),
        one => vec![one],
    };
    let texts: Vec<Text> = serde_json::from_value(values.into()).map_err(de::Error::custom)?;
    Ok(texts.into_iter().map(|text| text.0).filter(|text| !text.trim().is_empty()).collect())
}

/// An empty text is no region.
pub(super) fn region<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Roi>, D::Error> {
    let given = Some(Value::deserialize(deserializer)?).filter(|value| value != "");
    given.map(|value| Roi::deserialize(value).map_err(de::Error::custom)).transpose()
}

/// What happened in a recording: findings, a contact sheet, close-ups and a timeline. source: an id, video, GIF or
/// folder of stills; else this session. from, to: seconds, a mark or "step 3". roi: "x,y,w,h" or "auto".
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Analyze {
    source: Text,
    rubric: String,
    from: Text,
    to: Text,
    #[serde(deserialize_with = "moments")]
    at: Vec<String>,
    #[serde(deserialize_with = "region")]
    roi: Option<Roi>,
    max_images: Option<usize>,
}

impl Tool for Analyze {
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        let Self { source, rubric, from, to, at, roi, max_images } = self;
        let footage = call.footage(&source.0)?;
        let span = evidence::stretch(&footage, &from.0, &to.0)?;
        let question = Question { span, at, roi, rubric, max_images: max_images.unwrap_or(MAX_IMAGES) };
        evidence::present(&footage, &question, call.cancel).and_then(Reply::of)
    }
}

/// Stills at given moments (seconds, a mark, "mark 2+0.5"), or max_images (4) spread between from and to.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Frames {
    source: Text,
    #[serde(deserialize_with = "moments")]
    at: Vec<String>,
    from: Text,
    to: Text,
    #[serde(deserialize_with = "region")]
    roi: Option<Roi>,
    max_images: Option<usize>,
}

impl Tool for Frames {
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        let Self { source, mut at, from, to, roi, max_images } = self;
        if !(at.is_empty() || from.0.is_empty() && to.0.is_empty()) {
            return Err(Error::usage("give either at, or from and to"));
        }
        let footage = call.footage(&source.0)?;
        let span = evidence::stretch(&footage, &from.0, &to.0)?;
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
    source: Text,
    at: Text,
    cells: Text,
    #[serde(deserialize_with = "region")]
    roi: Option<Roi>,
    center: Text,
    grid: Option<u32>,
}

impl Tool for Zoom {
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        let target = match (self.cells.0.trim(), self.roi, self.center.0.trim()) {
            ("", None, "") => Target::Grid,
            (cells, None, "") => Target::Cells(cells),
            ("", Some(roi), "") => Target::Region(roi),
            ("", None, point) => Target::Centre(point),
            _ => return Err(Error::usage("give only one of cells, roi and center")),
        };
        let footage = call.footage(&self.source.0)?;
        let time = if self.at.0.is_empty() { footage.end() } else { evidence::moment_within(&footage, &self.at.0)? };
        Reply::of(vec![evidence::Section::Exhibit(evidence::zoom(&footage, time, &target, self.grid.unwrap_or(4))?)])
    }
}

/// Save a stretch as it was, for a person to watch. path: a new .mp4, .gif or .webp. fps: 20. width: at most 1280.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Clip {
    source: Text,
    from: Text,
    to: Text,
    path: String,
    fps: Option<u32>,
    width: Option<u32>,
}

impl Tool for Clip {
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        let (path, retention) = match self.path.as_str() {
            "" => (ArtifactKind::Clip.new_path(), Retention::Prunable),
            given => (call.live.access.check(given)?, Retention::Saved),
        };
        // It may be the source itself, or any other video of the user's.
        if path.exists() {
            return Err(Error::io("write", &path, "it exists already").hint("Choose another path, or leave it out."));
        }
        let footage = call.footage(&self.source.0)?;
        let span = evidence::stretch(&footage, &self.from.0, &self.to.0)?;
        let clip =
            present::clip(&footage, span, &path, self.fps.unwrap_or(20), self.width.unwrap_or(1280), call.cancel)?;
        record_written(&path, retention);
        let (from, kilobytes) = (seconds(span.from.unwrap_or(footage.start())), clip.size_bytes.div_ceil(1024));
        Ok(Reply::text(format!("Saved {} ({:.1} s from {from} s, {kilobytes} KB)", path.display(), clip.duration_s)))
    }
}
