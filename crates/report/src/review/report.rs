//! The report: JSON for programs, a page for people, and the pictures that the JSON names.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use clickcast_media::output::StagedFolder;
use clickcast_model::{Error, Result, evidence::PixelBox, geometry::Size};
use serde::Serialize;

use super::{
    Check, Evidence, Finding, Folder, Measurement, Review, Severity, Status,
    page::page,
    score::{Points, earned},
    words::reason,
};

const PAGE: &str = "report.html";

#[derive(Serialize)]
struct Report<'a> {
    id: &'a str,
    started_at: &'a str,
    checklist: &'a str,
    request: &'a str,
    source: Source<'a>,
    #[serde(flatten)]
    points: Points,
    reason: String,
    items: Vec<Row<'a>>,
    /// The measurements that no item asks for.
    unscored: Vec<&'a Measurement>,
    warnings: &'a [String],
    sheet: &'a Evidence,
}

#[derive(Serialize)]
struct Source<'a> {
    name: &'a str,
    size: Size,
    start: f64,
    end: f64,
    region: Option<PixelBox>,
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    asks: &'a str,
    points: u32,
    earned: f64,
    status: Option<Status>,
    severity: Option<Severity>,
    decided_by: Option<&'static str>,
    overrides_measurement: bool,
    measurement: Option<&'a Measurement>,
    finding: Option<&'a Finding>,
}

fn row<'a>(review: &'a Review, check: &'a Check) -> Row<'a> {
    let judgement = review.judgement_of(check);
    Row {
        id: &check.item.id,
        asks: &check.item.asks,
        points: check.item.points,
        earned: earned(check.item.points, judgement),
        status: judgement.map(|judgement| judgement.status),
        severity: judgement.and_then(|judgement| judgement.severity),
        decided_by: judgement.map(|_| if check.finding.is_some() { "reviewer" } else { "measurement" }),
        overrides_measurement: review.overridden(check).is_some(),
        measurement: review.measurement_of(check),
        finding: check.finding.as_ref(),
    }
}

fn json(review: &Review) -> Result<Vec<u8>> {
    let subject = &review.subject;
    let report = Report {
        id: &review.id,
        started_at: &review.started_at,
        checklist: &review.title,
        request: &review.request,
        source: Source {
            name: &subject.name,
            size: subject.size,
            start: subject.start,
            end: subject.end,
            region: subject.region,
        },
        points: review.points(),
        reason: reason(review),
        items: review.checks.iter().map(|check| row(review, check)).collect(),
        unscored: review.unscored().collect(),
        warnings: &review.warnings,
        sheet: &review.sheet,
    };
    serde_json::to_vec_pretty(&report).map_err(Error::internal)
}

/// Gives the path of the page.
pub fn write_report(folder: &Folder, review: &Review, out: &Path) -> Result<PathBuf> {
    let measured = review.measurements.iter().filter_map(|measurement| measurement.evidence.as_ref());
    let found = review.checks.iter().filter_map(|check| check.finding.as_ref()?.evidence.as_ref());
    let all = measured.chain(found).chain([&review.sheet]);
    let pictures: BTreeMap<_, _> =
        all.filter_map(|evidence| Some((evidence.file.as_str(), folder.picture(evidence)?))).collect();

    let mut staged = StagedFolder::new(out)?;
    pictures.iter().try_for_each(|(name, bytes)| staged.write(name, bytes))?;
    staged.write("report.json", &json(review)?)?;
    staged.write(PAGE, page(review, &pictures).as_bytes())?;
    staged.commit()?;
    Ok(out.join(PAGE))
}
