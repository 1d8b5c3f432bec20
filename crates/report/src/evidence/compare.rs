//! Comparing two recordings, for the command line and for the tool.

use std::{
    fmt::Write,
    path::{Path, PathBuf},
};

use clickcast_files::recordings;
use clickcast_media::{
    Picture,
    compare::{self, Options, panels::Panels},
    footage::Footage,
    output::StagedFolder,
    present::seconds,
};
use clickcast_model::{
    Error, Result, check,
    comparison::{AlignBy, Alignment, Comparison, Pair},
    evidence::{PixelBox, Span},
    geometry::Size,
    text::count,
    timeline::CaptureInfo,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::{Moment, Region, box_text, stretch};
use crate::change_report::{Appendix, ChangeReport, Pictures, Section};

const MAX_SAMPLES: usize = 2000;
const MAX_SLACK: f64 = 10.0;
const PAIRS_LISTED: usize = 8;
const REGIONS_LISTED: usize = 4;
const JPEG_QUALITY: u8 = 90;

/// Compare two recordings or videos.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct CompareRequest {
    pub before: String,
    pub after: String,
    /// The folder for the reports. Default: compare.
    pub out: Option<String>,
    /// What to align by. auto tries shared marks and actions, then motion.
    pub align: AlignBy,
    /// A region to leave out, in pixels or in fractions of the frame. Repeatable.
    pub ignore: Vec<Region>,
    /// Look only at this region.
    pub roi: Option<Region>,
    /// A pixel differs when a colour channel is further off than this. Default: 8 (2 in a flat area), or 32 for video.
    pub threshold: Option<u8>,
    /// Seconds by which something may come early or late. Default: 1.
    #[schemars(range(min = 0, max = MAX_SLACK))]
    pub slack: Option<f64>,
    /// The most moments to take from each side. Default: 100.
    #[schemars(range(min = 1, max = MAX_SAMPLES))]
    pub samples: Option<usize>,
    /// Where to begin in before: seconds or a mark.
    pub before_from: Option<Moment>,
    /// Where to end in before.
    pub before_to: Option<Moment>,
    /// Where to begin in after.
    pub after_from: Option<Moment>,
    /// Where to end in after.
    pub after_to: Option<Moment>,
    /// Exit with 1 if more of a frame than this differs, or a frame is wholly left out. 0 fails on any difference.
    #[schemars(range(min = 0, max = 100))]
    pub fail_above: Option<f64>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct CompareOutcome {
    /// False only with `fail_above`.
    pub ok: bool,
    pub report: CompareReport,
    /// The report in a few lines.
    pub summary: String,
}

/// What `report.json` holds.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct CompareReport {
    pub before: String,
    pub after: String,
    #[serde(flatten)]
    pub comparison: Comparison,
    pub html: PathBuf,
    pub json: PathBuf,
    /// The worst pair, if any differs.
    pub image: Option<PathBuf>,
}

pub fn compare(request: &CompareRequest, cancel: &CancellationToken) -> Result<CompareOutcome> {
    check::option("fail_above", request.fail_above, 0, 100)?;
    let (before, after) = (open(&request.before)?, open(&request.after)?);
    let out = Path::new(request.out.as_deref().unwrap_or("compare"));
    compare_into(out, [&before, &after], request, cancel).map(|(outcome, _)| outcome)
}

/// One side of a comparison, which may be a single picture.
fn open(source: &str) -> Result<Footage> {
    Footage::of_still(Path::new(source)).unwrap_or_else(|| recordings::footage(source))
}

/// A region that was given in numbers.
fn fixed_region(roi: Region, frame: Size) -> Result<PixelBox> {
    roi.pixels(frame)?
        .ok_or_else(|| Error::usage("auto names no region here").hint("Give x,y,w,h, in pixels or in fractions."))
}

fn options(request: &CompareRequest, [before, after]: [&Footage; 2]) -> Result<Options> {
    let (slack, samples) = (request.slack.unwrap_or(1.0), request.samples.unwrap_or(100));
    if !(0.0..=MAX_SLACK).contains(&slack) {
        return Err(Error::usage(format!("slack must be from 0 to {MAX_SLACK} seconds")));
    }
    check::range("samples", samples, 1..=MAX_SAMPLES)?;
    let span =
        |footage, name, from, to| -> Result<Span> { stretch(footage, from, to).map_err(|error| error.within(name)) };
    Ok(Options {
        align: request.align,
        ignore: request.ignore.iter().map(|&roi| fixed_region(roi, before.size())).collect::<Result<_>>()?,
        // The worst pair is shown from close by in any case, which is all that `auto` asks.
        region: Region::crop(request.roi, before.size())?,
        threshold: request.threshold,
        slack,
        samples,
        spans: [
            span(before, "before", request.before_from.as_ref(), request.before_to.as_ref())?,
            span(after, "after", request.after_from.as_ref(), request.after_to.as_ref())?,
        ],
    })
}

/// Writes the reports into `out`. Also gives the picture of the worst pair.
pub fn compare_into(
    out: &Path,
    sides: [&Footage; 2],
    request: &CompareRequest,
    cancel: &CancellationToken,
) -> Result<(CompareOutcome, Option<Picture>)> {
    let options = options(request, sides)?;
    let mut folder = StagedFolder::new(out)?;
    let compare::Outcome { mut comparison, pictures } = compare::compare(sides[0], sides[1], &options, cancel)?;
    if !comparison.alignment.sure {
        let doubt = "the alignment is unsure, so unrelated moments may have been compared: \
            set the same marks in both, or say where each begins";
        comparison.warnings.insert(0, doubt.into());
    }
    comparison.warnings.splice(..0, capture_warnings(sides));
    let name = |source: &str| if source.trim().is_empty() { "the live session".into() } else { source.to_owned() };
    let report = CompareReport {
        before: name(&request.before),
        after: name(&request.after),
        comparison,
        html: out.join("report.html"),
        json: out.join("report.json"),
        image: pictures.first().map(|_| out.join("worst.png")),
    };
    let worst = pictures.first().zip(report.comparison.differences.first());
    let worst = worst.map(|(panels, pair)| panels.board(pair)).transpose()?;
    if let Some(worst) = &worst {
        folder.write("worst.png", &worst.to_png()?)?;
    }
    let is_lossless = sides.iter().all(|side| side.is_lossless());
    folder.write("report.html", change_report(&report, &options, &pictures, is_lossless)?.page().as_bytes())?;
    folder.write("report.json", &serde_json::to_vec_pretty(&report).map_err(Error::internal)?)?;
    folder.commit()?;
    let Comparison { differences, left_out_pct, .. } = &report.comparison;
    let passes = |limit| *left_out_pct < 100.0 && differences.iter().all(|pair| pair.changed_pct <= limit);
    let ok = request.fail_above.is_none_or(passes);
    Ok((CompareOutcome { ok, summary: summary(&report.comparison), report }, worst))
}

/// `panels` belong to the first of the differences.
fn change_report(
    report: &CompareReport,
    options: &Options,
    panels: &[Panels],
    is_lossless: bool,
) -> Result<ChangeReport> {
    let Comparison { size, alignment, differences, warnings, .. } = &report.comparison;
    let mut facts = vec![("Before", report.before.clone()), ("After", report.after.clone())];
    facts.push(("Size", format!("{}x{}", size.width, size.height)));
    facts.extend(options.region.map(|region| ("Only", box_text(region))));
    let ignored: Vec<_> = options.ignore.iter().copied().map(box_text).collect();
    facts.extend((!ignored.is_empty()).then(|| ("Ignored", ignored.join(" "))));
    // A video's noise makes a PNG ten times as large.
    let encode = |frame: &Picture| if is_lossless { frame.to_png() } else { frame.to_jpeg(JPEG_QUALITY) };
    let draw = |panels: &Panels| {
        Pictures::new(panels, [encode(&panels.frames[0])?, encode(&panels.frames[1])?], options.ignore.clone())
    };
    let section = |(position, pair): (usize, &Pair)| {
        let (title, pictures) = (format!("Difference {}", position + 1), panels.get(position).map(draw).transpose()?);
        Ok(Section { title, summary: describe(pair), pictures, ..Section::default() })
    };
    let anchor = |&[before, after]: &[f64; 2]| format!("before {} s, after {} s", seconds(before), seconds(after));
    let anchors = alignment.anchors.iter().map(anchor).collect();
    Ok(ChangeReport {
        title: headline(&report.comparison),
        facts,
        summary: left_out(&report.comparison).into_iter().collect(),
        warnings: warnings.clone(),
        sections: differences.iter().enumerate().map(section).collect::<Result<_>>()?,
        appendices: vec![Appendix { title: how_aligned(alignment), lines: anchors }],
    })
}

/// What may differ between two recordings of a page that has not changed.
fn capture_warnings(sides: [&Footage; 2]) -> Vec<String> {
    let mut warnings = Vec::new();
    if let [Some(before), Some(after)] = sides.map(|side| CaptureInfo::of(side.events()).map(|capture| capture.engine))
        && before != after
    {
        warnings
            .push(format!("before is from {before} and after from {after}, which draw text and controls differently"));
    }
    for (name, side) in ["before", "after"].into_iter().zip(sides) {
        let how = side.sampled().map(|capture| capture.sampling());
        warnings.extend(how.map(|how| format!("in {name}, {how}, so it may lack a brief or moving picture")));
    }
    warnings
}

fn headline(comparison: &Comparison) -> String {
    let found = match comparison.differences.len() {
        0 => "No differences".into(),
        found => count(found, "difference"),
    };
    format!("{found} in {}", count(comparison.sampled, "sampled moment"))
}

fn left_out(comparison: &Comparison) -> Option<String> {
    let share = comparison.left_out_pct;
    (share > 0.0).then(|| format!("Up to {:.2}% of a frame was left out, as ignored or in motion.", share.max(0.01)))
}

fn how_aligned(Alignment { by, confidence, anchors, .. }: &Alignment) -> String {
    let means = match by {
        AlignBy::Events => "shared marks and actions",
        AlignBy::Motion => "motion",
        AlignBy::Auto | AlignBy::Start => return "Aligned at their starts".into(),
    };
    let lags = || anchors.iter().map(|[before, after]| after - before);
    let [least, most] =
        [lags().fold(f64::MAX, f64::min), lags().fold(f64::MIN, f64::max)].map(|lag| format!("{lag:+.2}"));
    let lag = if least == most { least } else { format!("{least} to {most}") };
    let anchors = count(anchors.len(), "anchor");
    format!("Aligned by {means}: {anchors}, {:.0}% matched, after's clock {lag} s", confidence * 100.0)
}

fn describe(pair: &Pair) -> String {
    let mut largest = pair.regions.clone();
    largest.sort_by_key(|[.., width, height]| std::cmp::Reverse(width * height));
    let boxes: Vec<_> = largest.into_iter().take(REGIONS_LISTED).map(box_text).collect();
    let share = if pair.changed_pct < 0.01 { "under 0.01".into() } else { format!("{:.2}", pair.changed_pct) };
    let (before, after) = (seconds(pair.before_time), seconds(pair.after_time));
    let mut line =
        format!("before {before} s, after {after} s: {} px ({share}%) at {}", pair.changed_pixels, boxes.join(" "));
    if pair.regions.len() > REGIONS_LISTED {
        let _ = write!(line, " and {} more", pair.regions.len() - REGIONS_LISTED);
    }
    if pair.seen[1] - pair.seen[0] >= 0.05 {
        let _ = write!(line, "; seen from {} to {} s", seconds(pair.seen[0]), seconds(pair.seen[1]));
    }
    line
}

fn summary(comparison: &Comparison) -> String {
    let mut lines = vec![format!("{}. {}.", headline(comparison), how_aligned(&comparison.alignment))];
    let pairs = comparison.differences.iter().take(PAIRS_LISTED);
    lines.extend((1..).zip(pairs).map(|(number, pair)| format!("{number}. {}", describe(pair))));
    if comparison.differences.len() > PAIRS_LISTED {
        lines.push(format!("{} smaller ones are in the reports.", comparison.differences.len() - PAIRS_LISTED));
    }
    lines.extend(left_out(comparison));
    lines.join("\n")
}
