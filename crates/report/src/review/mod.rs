//! Reviews of a recording against a checklist. `docs/review.md` gives the rules.

mod checklist;
mod findings;
mod measure;
mod page;
mod report;
mod score;
mod source;
mod store;
pub mod words;

use std::{path::PathBuf, time::SystemTime};

use clickcast_media::{
    footage::Footage,
    present::{SheetOptions, sheet},
};
use clickcast_model::{
    Error, Result,
    evidence::{PixelBox, Span, Warning},
    redact::Redactor,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

pub use self::{
    checklist::Checklist,
    findings::{Given, record},
    report::write_report,
    store::{Folder, list},
};
use self::{
    checklist::{Item, Measure},
    measure::Readings,
    source::ReviewedSource,
};
use crate::evidence::Exhibit;

const REQUEST_LIMIT: usize = 4000;
const SHEET: &str = "Sheet, in reading order";

/// A picture, with the short name that stands for it when a reply has no room.
type Named = (String, Exhibit);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Pass,
    Fail,
    Unclear,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    Blocker,
    Major,
    Minor,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Judgement {
    status: Status,
    /// Only a failure has one.
    severity: Option<Severity>,
}

impl Judgement {
    const PASS: Self = Self { status: Status::Pass, severity: None };
    const UNCLEAR: Self = Self { status: Status::Unclear, severity: None };

    fn fail(severity: Severity) -> Self {
        Self { status: Status::Fail, severity: Some(severity) }
    }
}

impl std::fmt::Display for Judgement {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}", self.status)?;
        self.severity.map_or(Ok(()), |severity| write!(out, " ({severity})"))
    }
}

/// A picture that is kept with the review, so that it outlives the source.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Evidence {
    file: String,
    caption: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Measurement {
    measure: Measure,
    /// `None` if it could not be measured on this source.
    result: Option<Judgement>,
    /// What was found, or why nothing could be.
    summary: String,
    /// The worst few, one to a line.
    details: Vec<String>,
    evidence: Option<Evidence>,
}

/// What the reviewer said of one item.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Finding {
    #[serde(flatten)]
    judgement: Judgement,
    note: String,
    time: Option<f64>,
    #[serde(rename = "box")]
    area: Option<PixelBox>,
    evidence: Option<Evidence>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Check {
    item: Item,
    finding: Option<Finding>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Review {
    id: String,
    started_at: String,
    title: String,
    request: String,
    subject: ReviewedSource,
    sheet: Evidence,
    warnings: Vec<String>,
    measurements: Vec<Measurement>,
    checks: Vec<Check>,
}

/// What to review, and against what.
pub struct ReviewRequest {
    /// As the caller gave it: empty for the live session.
    pub source: String,
    /// Where it is, if it is a path.
    pub path: Option<PathBuf>,
    pub span: Span,
    pub region: Option<PixelBox>,
    pub checklist: Checklist,
    pub request: String,
}

impl Review {
    /// Measures the footage and keeps a new review. Also gives the sheet, and then the pictures of what was measured.
    pub fn start(
        footage: &Footage,
        request: ReviewRequest,
        redactor: &Redactor,
        cancel: &CancellationToken,
    ) -> Result<(Self, Vec<Named>)> {
        check_length("request", &request.request, REQUEST_LIMIT)?;
        let readings = Readings::take(footage, request.span, request.region, cancel)?;
        let caption = format!("{SHEET}. Magenta boxes are ours, and mark what changed");
        let overview =
            Exhibit { caption, picture: sheet(footage, &readings.analysis, SheetOptions::of(request.region))? };
        let judged = Measure::ALL.into_iter().map(|measure| readings.judge(measure)).collect::<Result<Vec<_>>>()?;

        let folder = Folder::create()?;
        let sheet = folder.keep("sheet", &overview)?;
        let (mut exhibits, mut measurements) = (vec![(SHEET.to_owned(), overview)], Vec::new());
        for (mut measurement, exhibit) in judged {
            let name = measurement.measure.into();
            measurement.evidence = exhibit.as_ref().map(|exhibit| folder.keep(name, exhibit)).transpose()?;
            exhibits.extend(exhibit.map(|exhibit| (measurement.measure.name().to_owned(), exhibit)));
            measurements.push(measurement);
        }
        let mut review = Self {
            id: folder.id().into(),
            started_at: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            subject: ReviewedSource::of(footage, &request, &readings.analysis),
            title: request.checklist.title,
            request: request.request.trim().into(),
            sheet,
            warnings: Warning::messages(readings.motion.warnings),
            measurements,
            checks: request.checklist.items.into_iter().map(|item| Check { item, finding: None }).collect(),
        };
        folder.save(&mut review, redactor)?;
        Ok((review, exhibits))
    }

    /// The source, as a tool's `source` argument would name it.
    pub fn source(&self) -> &str {
        &self.subject.locator
    }

    fn measurement_of(&self, check: &Check) -> Option<&Measurement> {
        self.measurements.iter().find(|measurement| Some(measurement.measure) == check.item.measure)
    }

    /// The measurements that no item of the checklist asks for.
    fn unscored(&self) -> impl Iterator<Item = &Measurement> {
        let is_scored = |measure| self.checks.iter().any(|check| check.item.measure == Some(measure));
        self.measurements.iter().filter(move |measurement| !is_scored(measurement.measure))
    }

    /// The result that is scored: the reviewer's, or else the measured one.
    fn judgement_of(&self, check: &Check) -> Option<Judgement> {
        check.finding.as_ref().map(|finding| finding.judgement).or_else(|| self.measurement_of(check)?.result)
    }

    /// The measured result, if the reviewer said otherwise.
    fn overridden(&self, check: &Check) -> Option<Judgement> {
        self.measurement_of(check)?.result.filter(|&measured| Some(measured) != self.judgement_of(check))
    }

    /// Redacts the review's texts. It runs at every save, since a secret may be learnt after a text was written.
    fn redact(&mut self, redactor: &Redactor) {
        let mut texts = vec![&mut self.title, &mut self.request, &mut self.subject.name];
        texts.extend(&mut self.warnings);
        texts.extend(self.measurements.iter_mut().flat_map(|measurement| &mut measurement.details));
        for Check { item, finding } in &mut self.checks {
            texts.push(&mut item.asks);
            texts.extend(finding.as_mut().map(|finding| &mut finding.note));
        }
        for text in texts {
            *text = redactor.text(text);
        }
    }
}

fn check_length(name: &str, text: &str, limit: usize) -> Result<()> {
    if text.chars().count() > limit {
        return Err(Error::invalid(format!("{name} is over the limit of {limit} characters")).hint("Shorten it."));
    }
    Ok(())
}
