//! Compares the settled frames of two runs, step by step.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use clickcast_media::{
    Picture,
    compare::{
        moving::{self, Frame},
        panels::Panels,
        pictures::{FILL_THRESHOLD, Rules},
        stills,
    },
    footage,
    output::StagedFolder,
};
use clickcast_model::{Error, Result, check, sidecar::to_ascii_json, text::count};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::{
    diff_report::{self, StepImages},
    pairing::{Identity, pair},
    side::{Side, ignored, moving_in_both},
    sidecar::failure,
};
use crate::{change_report::Pictures, evidence::Region};

const SCHEMA_VERSION: u32 = 1;
const DEFAULT_THRESHOLD: f64 = 24.0;
const MAX_THREADS: usize = 8;
/// The page holds the pictures of this many steps, the first that changed. Later ones mostly follow from those.
const MAX_PICTURED_STEPS: usize = 24;

/// Compare the settled frames of two runs.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DiffRequest {
    /// The new run's sidecar.
    pub run: String,
    /// The sidecar to hold it against.
    pub baseline: String,
    /// The folder for the report. Default: reel.diff beside reel.gif.json.
    pub out: Option<String>,
    /// A pixel has changed when a colour channel differs by more than this. Default: 24, or 2 in a flat area.
    #[schemars(range(min = 0, max = 255))]
    pub threshold: Option<f64>,
    /// Leave out the overlays that Python clickcast draws into its frames.
    pub exclude_overlays: Option<bool>,
    /// Leave out a rectangle, in the frame's pixels or in fractions of it.
    #[serde(default)]
    pub ignore: Vec<String>,
    /// Exit with 1 if more of a frame than this has changed, or a step was not compared. 0 fails on any change.
    #[schemars(range(min = 0, max = 100))]
    pub fail_above: Option<f64>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct DiffOutcome {
    /// False if `fail_above` is not met, or if every frame was wholly left out.
    pub ok: bool,
    /// The report's folder.
    pub out: String,
    pub summary: DiffSummary,
    pub warnings: Vec<String>,
}

/// What summary.json holds. Indices are positions in the sidecars' `steps`.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct DiffSummary {
    pub schema_version: u32,
    pub threshold: f64,
    /// The threshold in flat areas, such as a background.
    pub fill_threshold: f64,
    pub exclude_overlays: bool,
    pub steps: Vec<StepDiff>,
    pub unmatched_steps: Vec<UnmatchedStep>,
    /// Only if they differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engines: Option<DiffEngines>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct DiffEngines {
    pub run: String,
    pub baseline: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct StepDiff {
    pub run_index: usize,
    pub baseline_index: usize,
    pub label: Option<String>,
    /// Of all the frame's pixels.
    pub changed_pct: f64,
    /// The share that was ignored, or that shows something moving. At 100, nothing was compared.
    pub left_out_pct: f64,
    pub regions: Vec<ChangedRegion>,
    pub diff_image_path: Option<String>,
    pub run_frame: String,
    pub baseline_frame: String,
}

impl StepDiff {
    pub fn was_compared(&self) -> bool {
        self.left_out_pct < 100.0 || self.changed_pct > 0.0
    }
}

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct ChangedRegion {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct UnmatchedStep {
    /// `run` or `baseline`.
    pub side: &'static str,
    pub index: usize,
    pub label: Option<String>,
    pub reason: &'static str,
}

/// The run's step and frame, then the baseline's.
type Pair = [(usize, PathBuf); 2];

struct Comparer<'a> {
    sides: [&'a Side; 2],
    rules: Rules,
    exclude_overlays: bool,
    ignore: Vec<Region>,
    out: &'a Path,
    folder: Mutex<StagedFolder>,
    step_images: Mutex<Vec<StepImages>>,
}

/// How `diff` compares two settled frames unless it is told otherwise.
pub fn default_rules() -> Rules {
    Rules { threshold: DEFAULT_THRESHOLD as u8, fill_threshold: Some(FILL_THRESHOLD), ..Rules::default() }
}

pub fn diff(request: &DiffRequest, cancel: &CancellationToken) -> Result<DiffOutcome> {
    check::option("threshold", request.threshold, 0, 255)?;
    check::option("fail_above", request.fail_above, 0, 100)?;
    let ignore = request.ignore.iter().map(|text| rectangle(text)).collect::<Result<_>>()?;
    let (run, baseline) = (Side::load(&request.run)?, Side::load(&request.baseline)?);
    let (pairs, unmatched_steps) = match_steps(&run, &baseline);
    check_comparable(&run, &baseline, &pairs)?;

    let out = request.out.as_ref().map_or_else(|| default_folder(&run.path), PathBuf::from);
    let (threshold, exclude_overlays) =
        (request.threshold.unwrap_or(DEFAULT_THRESHOLD), request.exclude_overlays.unwrap_or(true));
    let fill_threshold = request.threshold.unwrap_or(FILL_THRESHOLD.into());
    let given = |level: f64| Rules { threshold: level as u8, fill_threshold: Some(level as u8), ..Rules::default() };
    let rules = request.threshold.map_or_else(default_rules, given);
    check_not_frames_folder(&out, &pairs)?;
    let (folder, step_images) = (Mutex::new(StagedFolder::new(&out)?), Mutex::default());
    let comparer =
        Comparer { sides: [&run, &baseline], rules, exclude_overlays, ignore, out: &out, folder, step_images };
    let steps = comparer.compare_all(&pairs, cancel)?;
    let engines = differing_engines(&run, &baseline);
    let summary = DiffSummary {
        schema_version: SCHEMA_VERSION,
        threshold,
        fill_threshold,
        exclude_overlays,
        steps,
        unmatched_steps,
        engines,
    };

    let mut warnings = Vec::new();
    if let Some(DiffEngines { run, baseline }) = &summary.engines {
        warnings.push(format!(
            "the run is from {run} and the baseline from {baseline}, which draw text and controls differently"
        ));
    }
    for (name, side) in [("run", &run), ("baseline", &baseline)] {
        warnings.extend(failure(&side.sidecar).map(|how| format!("the {name} {how}")));
        warnings.extend(side.caveat.map(|caveat| format!("the {name} {caveat}")));
    }
    let unseen = summary.steps.iter().filter(|step| !step.was_compared()).count();
    if unseen > 0 {
        let steps = count(unseen, "step");
        warnings.push(format!("nothing was compared in {steps}: the whole frame is ignored or in motion"));
    }
    let mut folder = comparer.folder.into_inner();
    let page = diff_report::report(&summary, [&run, &baseline], comparer.step_images.into_inner(), &warnings).page();
    folder.write("summary.json", to_ascii_json(&summary)?.as_bytes())?;
    folder.write("index.html", page.as_bytes())?;
    folder.commit()?;
    let passes = |limit| {
        unseen == 0 && summary.unmatched_steps.is_empty() && summary.steps.iter().all(|step| step.changed_pct <= limit)
    };
    let ok = unseen < summary.steps.len() && request.fail_above.is_none_or(passes);
    Ok(DiffOutcome { ok, out: out.display().to_string(), summary, warnings })
}

fn differing_engines(run: &Side, baseline: &Side) -> Option<DiffEngines> {
    let engine = |side: &Side| Some(side.sidecar.engine.clone()).filter(|name| !matches!(&**name, "" | "unknown"));
    let (run, baseline) = (engine(run)?, engine(baseline)?);
    (run != baseline).then_some(DiffEngines { run, baseline })
}

fn rectangle(text: &str) -> Result<Region> {
    text.parse().ok().filter(|roi| *roi != Region::Auto).ok_or_else(|| {
        Error::usage("--ignore takes a rectangle as x,y,w,h, such as 1100,0,180,40")
            .hint("To ignore an element, put its selector under `meta.ignore` in the scenario.")
    })
}

fn default_folder(sidecar: &Path) -> PathBuf {
    let without = |path: PathBuf, extensions: &[&str]| match path.extension() {
        Some(own) if extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)) => path.with_extension(""),
        _ => path,
    };
    clickcast_media::output::beside(&without(without(sidecar.into(), &["json"]), &["gif", "mp4", "webp"]), ".diff")
}

fn match_steps(run: &Side, baseline: &Side) -> (Vec<Pair>, Vec<UnmatchedStep>) {
    let [own, other] = [run, baseline].map(|side| side.sidecar.steps.iter().map(Identity::of).collect::<Vec<_>>());
    let counterparts = pair(&own, &other);
    let (mut pairs, mut unmatched) = (Vec::new(), Vec::new());
    let mut leave = |side, of: &Side, index: usize, reason| {
        unmatched.push(UnmatchedStep { side, index, label: of.sidecar.steps[index].label.clone(), reason });
    };
    for (position, counterpart) in counterparts.iter().enumerate() {
        match counterpart.map(|other| (other, run.frame(position), baseline.frame(other))) {
            None => leave("run", run, position, "no baseline counterpart"),
            Some((_, None, _)) => leave("run", run, position, "missing frame"),
            Some((other, _, None)) => leave("baseline", baseline, other, "missing frame"),
            Some((other, Some(new), Some(old))) => pairs.push([(position, new), (other, old)]),
        }
    }
    for position in (0..other.len()).filter(|&position| !counterparts.contains(&Some(position))) {
        leave("baseline", baseline, position, "no run counterpart");
    }
    (pairs, unmatched)
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

/// Refuses the cases that would report no change without having looked.
fn check_comparable(run: &Side, baseline: &Side, pairs: &[Pair]) -> Result<()> {
    for side in [run, baseline] {
        if (0..side.sidecar.steps.len()).all(|position| side.frame(position).is_none()) {
            let message = format!("the frames of {} are missing", side.path.display());
            return Err(Error::invalid(message).hint(side.missing_frames_hint));
        }
    }
    let Some([(_, new), (_, old)]) = pairs.first() else {
        return Err(Error::invalid("the two runs have no step in common").hint("Compare two runs of one scenario."));
    };
    if run.sidecar.started_at != baseline.sidecar.started_at && is_same_file(new, old) {
        return Err(Error::invalid(format!(
            "both runs name {}, so one has replaced the other's frames",
            new.display()
        ))
        .hint("Record the baseline again with an --out of its own, such as baseline/reel.gif."));
    }
    Ok(())
}

/// Refuses an output folder that holds a run's frames, since a report replaces all that clickcast wrote there.
fn check_not_frames_folder(out: &Path, pairs: &[Pair]) -> Result<()> {
    if pairs.iter().take(1).flatten().filter_map(|(_, frame)| frame.parent()).any(|folder| is_same_file(folder, out)) {
        return Err(Error::io("write", out, "it holds a run's frames").hint("Choose another output path."));
    }
    Ok(())
}

impl Comparer<'_> {
    fn compare_all(&self, pairs: &[Pair], cancel: &CancellationToken) -> Result<Vec<StepDiff>> {
        let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let work = || {
            while let Some(pair) = pairs.get(next.fetch_add(1, Ordering::Relaxed)).filter(|_| !cancel.is_cancelled()) {
                let step = self.compare(pair);
                done.lock().push(step);
            }
        };
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS).min(pairs.len());
        std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
        footage::check(cancel)?;
        let mut steps = done.into_inner().into_iter().collect::<Result<Vec<_>>>()?;
        steps.sort_by_key(|step| step.run_index);
        Ok(steps)
    }

    fn compare(&self, [(run_index, run_frame), (baseline_index, baseline_frame)]: &Pair) -> Result<StepDiff> {
        let [run, baseline] = self.sides;
        let mut step = StepDiff {
            run_index: *run_index,
            baseline_index: *baseline_index,
            label: run.sidecar.steps[*run_index].label.clone(),
            changed_pct: 0.0,
            left_out_pct: 0.0,
            regions: Vec::new(),
            diff_image_path: None,
            run_frame: run_frame.display().to_string(),
            baseline_frame: baseline_frame.display().to_string(),
        };
        let read = |path: &Path| fs::read(path).map_err(|cause| Error::io("read", path, cause.kind()));
        let decode = |png: &[u8], path: &str| {
            Picture::from_png(png).map_err(|error| {
                error.within(path).hint("Record the run again, or fetch the file if Git LFS holds it.")
            })
        };
        let (new, old) = (read(run_frame)?, read(baseline_frame)?);
        // Even equal files are decoded once, so that two damaged ones cannot pass.
        let shown = decode(&new, &step.run_frame)?;
        let steps = [(run, *run_index), (baseline, *baseline_index)];
        let mut ignore = ignored(steps, shown.size(), self.exclude_overlays);
        for roi in &self.ignore {
            ignore.extend(roi.pixels(shown.size())?);
        }
        let moving = moving_in_both(steps);
        if new == old && ignore.is_empty() && moving.is_empty() {
            return Ok(step);
        }
        let frame = |picture, (side, position): (&Side, usize), path: &Path| -> Result<Frame> {
            let Some((path, covered)) = side.steady(position, path).filter(|_| !moving.is_empty()) else {
                return Ok(Frame { picture, steady: None, covered: Vec::new() });
            };
            Ok(Frame { picture, steady: Some(decode(&read(&path)?, &path.display().to_string())?), covered })
        };
        let before = frame(decode(&old, &step.baseline_frame)?, steps[1], baseline_frame)?;
        let frames = [before, frame(shown.clone(), steps[0], run_frame)?];
        let ([before, after], left_out) = moving::without_motion(frames, &moving, &ignore);
        step.left_out_pct = left_out.percent();
        let difference = stills::changes(&before, &after, Rules { ignore, ..self.rules.clone() });
        if difference.is_empty() {
            return Ok(step);
        }
        let (regions, name) = (difference.regions(), diff_report::image_name(*run_index));
        let image = stills::boxed(&shown, &regions).to_png()?;
        self.folder.lock().write(&name, &image)?;
        step.changed_pct = difference.changed_percent();
        step.regions = regions.iter().map(|&[x, y, width, height]| ChangedRegion { x, y, width, height }).collect();
        step.diff_image_path = Some(self.out.join(name).display().to_string());

        if self.step_images.lock().iter().filter(|images| images.step < *run_index).count() < MAX_PICTURED_STEPS {
            let (pixels, panels) = (difference.changed_pixels(), Panels { frames: [before, after], difference });
            let pictures = Pictures::new(&panels, [old, new], left_out.boxes())?;
            let mut step_images = self.step_images.lock();
            step_images.push(StepImages { step: *run_index, pixels, pictures });
            step_images.sort_by_key(|images| images.step);
            step_images.truncate(MAX_PICTURED_STEPS);
        }
        Ok(step)
    }
}
