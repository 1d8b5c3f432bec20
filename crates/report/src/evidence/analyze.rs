//! An analysis as files: key frames, close-ups, the sheet and a page for people.

use std::{
    path::{Path, PathBuf},
    thread,
};

use clickcast_files::recordings;
use clickcast_media::{
    footage::{self, Footage},
    output::StagedFolder,
    present::{Closeup, SheetOptions, map_frames, sheet},
};
use clickcast_model::{
    Error, Result, check,
    evidence::{Finding, KeyFrame, PixelBox, Warning},
    geometry::Size,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::{
    moment::{Moment, stretch},
    page::page,
    region_analysis::RegionAnalysis,
    timeline::{Row, ranked},
};

const DEFAULT_KEYFRAMES: usize = 8;
const MAX_KEYFRAMES: usize = 48;
const MAX_CLOSEUPS: usize = 8;

/// Find what happened in a recording.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AnalyzeRequest {
    /// A recording or its id, a video, a GIF or a folder of stills.
    pub source: String,
    /// The folder to write. Default: the source's name, with .evidence for its extension.
    pub out: Option<String>,
    /// Where to begin: seconds, a mark or a step.
    pub from: Option<Moment>,
    /// Where to end: seconds, a mark or a step.
    pub to: Option<Moment>,
    /// Look only at x,y,w,h, in pixels or fractions; or auto, to crop the sheet to where things happen.
    pub roi: Option<String>,
    /// The most key frames to pick. Default: 8.
    #[schemars(range(min = 2, max = MAX_KEYFRAMES))]
    pub max_keyframes: Option<usize>,
}

/// Times are in seconds, and boxes in the source's pixels.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct AnalyzeOutcome {
    pub size: Size,
    pub start: f64,
    pub end: f64,
    /// How many frames were compared.
    pub frames: usize,
    /// What the sheet is cropped to.
    pub region: Option<PixelBox>,
    /// The first is F1 in pictures and in the timeline.
    pub findings: Vec<Finding>,
    pub keyframes: Vec<SavedKeyFrame>,
    pub closeups: Vec<SavedCloseup>,
    /// The lines of the timeline that deserve a look: flagged findings, errors and failed steps.
    pub attention: Vec<String>,
    /// Findings, steps, marks and the page's own events, one to a line.
    pub timeline: Vec<String>,
    /// Reasons to doubt the evidence.
    pub warnings: Vec<String>,
    pub sheet: PathBuf,
    /// The HTML page.
    pub page: PathBuf,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SavedKeyFrame {
    #[serde(flatten)]
    pub key: KeyFrame,
    /// The whole frame as a PNG, with nothing drawn on it.
    pub path: PathBuf,
}

/// A small finding before, during and after.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SavedCloseup {
    /// Its position in `findings`.
    pub finding: usize,
    /// The part of the frame that it shows.
    pub region: PixelBox,
    pub path: PathBuf,
}

pub(super) fn name_of(source: &str) -> String {
    let path = Path::new(source).canonicalize().unwrap_or(source.into());
    path.file_name().map_or("recording".into(), |name| name.to_string_lossy().into())
}

/// The folder for what is made from `source`, and its absolute path.
pub(super) fn output_folder(source: &str, out: Option<&str>, extension: &str) -> Result<(StagedFolder, PathBuf)> {
    let named = || Path::new(&name_of(source)).with_extension(extension);
    let out = out.map_or_else(named, PathBuf::from);
    let out = std::path::absolute(&out).map_err(|cause| Error::io("write", &out, cause))?;
    if out.canonicalize().is_ok_and(|out| Path::new(source).canonicalize().is_ok_and(|source| source == out)) {
        return Err(Error::io("write", &out, "it is the input").hint("Choose another output folder with --out."));
    }
    Ok((StagedFolder::new(&out)?, out))
}

fn closeups(footage: &Footage, analysed: &RegionAnalysis) -> Vec<(usize, Closeup)> {
    let ranked = ranked(footage, &analysed.analysis.findings).into_iter();
    let planned = ranked.filter_map(|(at, _)| Some((at, Closeup::of(footage, &analysed.analysis, at)?)));
    let mut chosen: Vec<_> = planned.take(MAX_CLOSEUPS).collect();
    chosen.sort_by_key(|&(at, _)| at);
    chosen
}

pub fn analyze(request: &AnalyzeRequest, cancel: &CancellationToken) -> Result<AnalyzeOutcome> {
    let max_keyframes = request.max_keyframes.unwrap_or(DEFAULT_KEYFRAMES);
    check::range("max_keyframes", max_keyframes, 2..=MAX_KEYFRAMES)?;
    let roi = request.roi.as_deref().map(str::parse).transpose()?;
    let footage = recordings::footage(&request.source)?;
    let span = stretch(&footage, request.from.as_ref(), request.to.as_ref())?;
    let (mut folder, out) = output_folder(&request.source, request.out.as_deref(), "evidence")?;
    let analysed = RegionAnalysis::of(&footage, span, roi, max_keyframes, cancel)?;
    let mut save = |name: &str, bytes: &[u8]| {
        footage::check(cancel)?;
        folder.write(name, bytes).map(|()| out.join(name))
    };

    let mut keyframes = Vec::new();
    let frames: Vec<_> = analysed.analysis.keyframes.iter().map(|key| key.frame).collect();
    for (key, png) in
        analysed.analysis.keyframes.iter().zip(map_frames(&footage, &frames, cancel, |_, picture| picture.to_png())?)
    {
        let path = save(&format!("keyframe-{:02}.png", keyframes.len() + 1), &png)?;
        keyframes.push(SavedKeyFrame { key: key.clone(), path });
    }
    let closeups = closeups(&footage, &analysed).into_iter().map(|(finding, closeup)| {
        let path = save(&format!("closeup-F{}.png", finding + 1), &closeup.draw(&footage)?.to_png()?)?;
        Ok(SavedCloseup { finding, region: closeup.region, path })
    });
    let closeups = closeups.collect::<Result<_>>()?;
    let rows = analysed.rows(&footage);
    let (sheet, page) = thread::scope(|scope| {
        let sheet = scope.spawn(|| sheet(&footage, &analysed.analysis, SheetOptions::of(analysed.region))?.to_jpeg(90));
        let page = page(&name_of(&request.source), &footage, &analysed, &rows, cancel);
        (sheet.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), page)
    });
    let (sheet, page) = (save("sheet.jpg", &sheet?)?, save("index.html", page?.as_bytes())?);

    let RegionAnalysis { analysis, region, .. } = analysed;
    let outcome = AnalyzeOutcome {
        size: footage.size(),
        start: analysis.start,
        end: analysis.end,
        frames: analysis.frames,
        region,
        findings: analysis.findings,
        keyframes,
        closeups,
        attention: rows.iter().filter(|row| row.deserves_a_look()).map(Row::line).collect(),
        timeline: rows.iter().map(Row::line).collect(),
        warnings: Warning::messages(analysis.warnings),
        sheet,
        page,
    };
    save("analysis.json", &serde_json::to_vec_pretty(&outcome).map_err(Error::internal)?)?;
    folder.commit()?;
    Ok(outcome)
}
