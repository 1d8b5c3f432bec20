//! The tools of the group `qa` that review a recording against a checklist.

use clickcast_files::recordings;
use clickcast_model::{Error, Result, text::count};
use clickcast_report::{
    evidence::{Moment, Region, stretch},
    review::{self, Checklist, Folder, Given, Review, ReviewRequest, words},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Entry, Reply, Tool, blocking, entry};

const GROUP: &str = "qa";
const LISTED: usize = 30;

pub(super) fn entries() -> Vec<Entry> {
    vec![
        entry::<Start>(GROUP, "start_review").harmless(),
        entry::<Record>(GROUP, "record_finding").harmless(),
        entry::<Report>(GROUP, "review_report").harmless(),
        entry::<Reviews>(GROUP, "reviews"),
    ]
}

/// Review a recording against a checklist: gives its items, a sheet, and the measured fluidity, flicker, layout shift
/// and time to react. source: an id or a path; else this session. checklist: ui, character or a .json file.
/// requirements: your own items, added to the checklist or alone; with neither, ui. request: what was asked for.
/// from, to: seconds or marks. roi: x,y,w,h.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Start {
    source: String,
    checklist: String,
    requirements: Vec<String>,
    request: String,
    from: Option<Moment>,
    to: Option<Moment>,
    roi: Option<Region>,
}

impl Start {
    fn checklist(&self, call: &Call) -> Result<Checklist> {
        let list = match self.checklist.trim() {
            "" => None,
            name if !name.contains(['.', '/', '\\']) => Some(Checklist::named(name)?),
            path => Some(Checklist::read(&call.agent.access.check(path)?)?),
        };
        Checklist::compose(list, &self.requirements)
    }
}

impl Tool for Start {
    async fn run(self, call: Call<'_>) -> Result<Reply> {
        let (checklist, source) = (self.checklist(&call)?, self.source.trim());
        let footage = call.footage(source)?;
        // Another server may have another working folder.
        let is_path = !source.is_empty() && recordings::folder_of(source).is_none();
        let request = ReviewRequest {
            source: source.into(),
            path: is_path.then(|| call.agent.access.check(source)).transpose()?,
            span: stretch(&footage, self.from.as_ref(), self.to.as_ref())?,
            region: Region::crop(self.roi, footage.size())?,
            checklist,
            request: self.request,
        };
        let (redactor, cancel) = (call.agent.browser.redactor(), call.cancel.clone());
        blocking(move || {
            let (review, exhibits) = Review::start(&footage, request, &redactor, &cancel)?;
            words::started(&review, exhibits).and_then(Reply::of)
        })
        .await
    }
}

/// Record what you found for one or more items of a review; the latest for an item counts. note: what you saw.
/// severity, for a fail: major unless given; a blocker is glaring to any user, and fails the review. at (seconds or a
/// mark) and roi (x,y,w,h) keep a zoomed picture as evidence. findings: [{item, status: pass|fail|unclear, note, …}].
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Record {
    review: String,
    findings: Vec<Given>,
}

impl Tool for Record {
    async fn run(self, call: Call<'_>) -> Result<Reply> {
        if self.findings.is_empty() {
            return Err(Error::usage("findings is empty").hint("Give an item, a status and a note."));
        }
        let given = self.findings;
        let (folder, mut review) = open(self.review).await?;
        // A review can be finished without its source.
        let footage = given.iter().any(Given::wants_picture).then(|| call.footage(review.source()).ok()).flatten();
        let redactor = call.agent.browser.redactor();
        blocking(move || {
            let recorded = review::record(&folder, &mut review, &given, footage.as_ref(), &redactor)?;
            words::recorded(&review, recorded).and_then(Reply::of)
        })
        .await
    }
}

/// Opens a review, waiting while another server holds its lock.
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
    async fn run(self, Call { agent, .. }: Call<'_>) -> Result<Reply> {
        let (folder, mut review) = open(self.review).await?;
        let out = if self.out.trim().is_empty() { folder.report_folder() } else { agent.access.check(&self.out)? };
        let redactor = agent.browser.redactor();
        blocking(move || {
            folder.save(&mut review, &redactor)?;
            Ok(Reply::text(words::reported(&review, &review::write_report(&folder, &review, &out)?)))
        })
        .await
    }
}

/// List the reviews, or delete one by id.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Reviews {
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
