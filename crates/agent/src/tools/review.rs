//! The tools of the group `qa` that review a recording against a checklist.

use clickcast_files::recordings;
use clickcast_model::{Error, Result, text::count};
use clickcast_report::{
    evidence::{Roi, stretch},
    review::{self, Checklist, Folder, Given, Review, ReviewRequest, Severity, Status, words},
};
use schemars::JsonSchema;
use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeOwned},
};
use serde_json::Value;

use super::{
    Call, Entry, Reply, Tool, arguments, entry,
    schema::{Text, without_nulls},
};

const GROUP: &str = "qa";
const LISTED: usize = 30;

pub(super) fn entries() -> Vec<Entry> {
    vec![
        entry::<Start>(GROUP, "start_review"),
        entry::<Record>(GROUP, "record_finding"),
        entry::<Report>(GROUP, "review_report"),
        entry::<Reviews>(GROUP, "reviews"),
    ]
}

/// Models often send one thing without its list, and some clients send a list as text.
fn one_or_more<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let given = match Value::deserialize(deserializer)? {
        Value::String(text) if text.trim().is_empty() => return Ok(Vec::new()),
        Value::String(text) => serde_json::from_str(&text).unwrap_or(Value::String(text)),
        other => other,
    };
    let values = if let Value::Array(values) = given { values } else { vec![given] };
    let values = values.into_iter().map(|value| if value.is_object() { without_nulls(value) } else { value });
    serde_path_to_error::deserialize(values.collect::<Value>()).map_err(de::Error::custom)
}

/// An empty text is no region.
fn region(given: Value) -> Result<Option<Roi>> {
    if given.is_null() || given == "" { Ok(None) } else { arguments(given).map(Some) }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}

/// Review a recording against a checklist: gives its items, a sheet, and the measured fluidity, flicker, layout shift
/// and time to react. source: an id or a path; else this session. checklist: ui, character or a .json file.
/// requirements: your own items, added to the checklist or alone; with neither, ui. request: what was asked for.
/// from, to: seconds or marks. roi: x,y,w,h.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Start {
    source: Text,
    checklist: String,
    #[serde(deserialize_with = "one_or_more")]
    requirements: Vec<Text>,
    request: String,
    from: Text,
    to: Text,
    #[schemars(with = "Text")]
    roi: Value,
}

impl Start {
    fn checklist(&self, call: &Call) -> Result<Checklist> {
        let list = match self.checklist.trim() {
            "" => None,
            name if !name.contains(['.', '/', '\\']) => Some(Checklist::named(name)?),
            path => Some(Checklist::read(&call.live.access.check(path)?)?),
        };
        let requirements: Vec<_> = self.requirements.iter().map(|text| text.0.clone()).collect();
        Checklist::compose(list, &requirements)
    }
}

impl Tool for Start {
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        let (checklist, source) = (self.checklist(&call)?, self.source.0.trim());
        let footage = call.footage(source)?;
        // Another server may have another working folder.
        let is_path = !source.is_empty() && recordings::folder_of(source).is_none();
        let brief = ReviewRequest {
            source: source.into(),
            path: is_path.then(|| call.live.access.check(source)).transpose()?,
            span: stretch(&footage, &self.from.0, &self.to.0)?,
            region: region(self.roi)?.map(|roi| roi.pixels(footage.size())).transpose()?.flatten(),
            checklist,
            request: self.request,
        };
        let (redactor, cancel) = (call.live.redactor(), call.cancel.clone());
        blocking(move || {
            let (review, exhibits) = Review::start(&footage, brief, &redactor, &cancel)?;
            words::started(&review, exhibits).and_then(Reply::of)
        })
        .await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Finding {
    item: String,
    status: Status,
    note: String,
    severity: Option<Severity>,
    #[serde(default)]
    at: Text,
    #[serde(default)]
    #[schemars(with = "Text")]
    roi: Value,
}

/// Record what you found for one or more items of a review; the latest for an item counts. note: what you saw.
/// severity, for a fail: major unless given; a blocker is glaring to any user, and fails the review. at (seconds or a
/// mark) and roi (x,y,w,h) keep a zoomed picture as evidence. findings: [{item, status: pass|fail|unclear, note, …}].
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Record {
    review: String,
    #[serde(deserialize_with = "one_or_more")]
    findings: Vec<Finding>,
}

impl Tool for Record {
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        if self.findings.is_empty() {
            return Err(Error::usage("findings is empty").hint("Give an item, a status and a note."));
        }
        let given = self.findings.into_iter().map(|Finding { item, status, note, severity, at, roi }| {
            Ok(Given { item, status, severity, note, at: at.0, roi: region(roi)? })
        });
        let given = given.collect::<Result<Vec<_>>>()?;
        let (folder, mut review) = open(self.review).await?;
        // A review can be finished without its source.
        let footage = given.iter().any(Given::wants_picture).then(|| call.footage(review.source()).ok()).flatten();
        let redactor = call.live.redactor();
        blocking(move || {
            let recorded = review::record(&folder, &mut review, &given, footage.as_ref(), &redactor)?;
            words::recorded(&review, recorded).and_then(Reply::of)
        })
        .await
    }
}

/// It waits while another server is at the same review.
async fn open(id: String) -> Result<(Folder, Review)> {
    blocking(move || {
        let folder = Folder::open(id.trim())?;
        let review = folder.load()?;
        Ok((folder, review))
    })
    .await
}

/// A review's score and verdict, with what failed or is left. Writes it as JSON and HTML, into the folder out if given.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Report {
    review: String,
    #[serde(default)]
    out: String,
}

impl Tool for Report {
    async fn run(self, Call { live, .. }: Call<'_>) -> Result<Reply> {
        let (folder, mut review) = open(self.review).await?;
        let out = if self.out.trim().is_empty() { folder.report_folder() } else { live.access.check(&self.out)? };
        let redactor = live.redactor();
        blocking(move || {
            folder.save(&mut review, &redactor)?;
            Ok(Reply::text(words::reported(&review, &review::write_report(&folder, &review, &out)?)))
        })
        .await
    }
}

/// List the reviews, or delete one by id.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Reviews {
    #[serde(default)]
    delete: String,
}

impl Tool for Reviews {
    async fn run(self, _: Call<'_>) -> Result<Reply> {
        blocking(move || {
            let id = self.delete.trim();
            if !id.is_empty() {
                return Folder::open(id)?.delete().map(|()| Reply::text(format!("Deleted {id}")));
            }
            let reviews = review::list();
            let shown = if reviews.len() > LISTED { format!(", the newest {LISTED} shown") } else { String::new() };
            let mut lines = vec![format!("{}{shown}", count(reviews.len(), "review"))];
            lines.extend(reviews.iter().take(LISTED).map(words::listed));
            Ok(Reply::text(lines.join("\n")))
        })
        .await
    }
}
