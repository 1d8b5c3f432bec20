//! Where two recordings or videos differ, timing apart. `docs/analysis.md` gives the rules.

mod align;
pub mod diff_options;
mod loading;
pub mod moving;
pub mod panels;
pub mod pictures;
mod samples;
pub mod stills;
pub(crate) mod survey;

use clickcast_model::{
    Error, Result,
    comparison::{AlignBy, Comparison, Pair},
    evidence::{PixelBox, Span},
    geometry::Size,
};
use tokio_util::sync::CancellationToken;

use self::{
    align::Warp,
    diff_options::DiffOptions,
    moving::Mask,
    pictures::{Difference, FILL_THRESHOLD, Tolerance, tile_area},
    samples::Sample,
    survey::ChangeScan,
};
use crate::{
    Picture,
    area::{Area, area_of, box_of},
    footage::Footage,
    scan::{self, Scan},
};

/// How many pixels of samples are held at a time, for each side.
const BATCH_PIXELS: usize = 12_000_000;
/// The maximum seconds to search for a matching frame, however far apart the anchors are.
const REACH: f64 = 10.0;
/// How many of the worst pairs can be drawn.
const DRAWN: usize = 6;

#[derive(Debug, Clone)]
pub struct Options {
    pub align: AlignBy,
    /// In the pixels of the first footage, as `region` is.
    pub ignore: Vec<PixelBox>,
    pub region: Option<PixelBox>,
    /// The pixel threshold. The default is 8 (2 in a flat area) if both sides are lossless, and 32 if not.
    pub threshold: Option<u8>,
    /// Seconds by which something may come early or late, beyond the anchors around it.
    pub slack: f64,
    /// The maximum samples from each side.
    pub samples: usize,
    /// The time spans to compare, of the first footage and of the second.
    pub spans: [Span; 2],
}

pub struct Outcome {
    pub comparison: Comparison,
    /// Before, after and difference for the first few of `comparison.differences`.
    pub pictures: Vec<panels::Panels>,
}

struct Side<'a> {
    footage: &'a Footage,
    survey: ChangeScan,
}

/// A sample, and what the other side showed then.
struct Case {
    sample: Sample,
    /// The other side's time that corresponds to the sample's.
    aligned: f64,
    /// The time of the other side's frame that `difference` was computed against.
    other_time: f64,
    /// The other side's times in which the sample's picture may turn up.
    window: [f64; 2],
    /// The time, on the sample's side, until which its picture may still be replaced.
    horizon: f64,
    picture: Picture,
    difference: Difference,
}

pub fn compare(before: &Footage, after: &Footage, options: &Options, cancel: &CancellationToken) -> Result<Outcome> {
    let mut warnings = Vec::new();
    let diff_options = diff_options_for(before, after, options, &mut warnings)?;
    let side = |footage, span| {
        let (ignore, size) = (diff_options.rules.ignore.clone(), Some(diff_options.size));
        let scan = Scan::new(footage, &scan::Options { span, region: None, ignore, size }, cancel);
        scan.map(|scan| Side { footage, survey: ChangeScan::of(&scan) })
    };
    let (first, second) = std::thread::scope(|scope| {
        let second = scope.spawn(|| side(after, options.spans[1]));
        (side(before, options.spans[0]), second.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let sides = [first?, second?];
    let alignment =
        align::align(options.align, [before.events(), after.events()], sides.each_ref().map(|side| &side.survey));
    let forward = Warp::new(&alignment.anchors);

    let (mut found, mut sampled, mut left_out_pct) = (Vec::new(), 0, 0.0_f64);
    for (own, name, warp) in [(0, "before", forward.clone()), (1, "after", forward.reversed())] {
        let (side, other) = (&sides[own], &sides[1 - own]);
        let (mut samples, left_out) = samples::choose(&side.survey, side.footage.events(), options.samples);
        if left_out > 0 {
            warnings.push(format!("{left_out} lasting states of {name} were not compared; raise samples to see them"));
        }
        // Samples from before the other side began have no counterpart.
        let shared = warp.reversed().map(other.survey.start);
        if shared - side.survey.start > options.slack && !side.survey.between(side.survey.start, shared).is_empty() {
            warnings.push(format!("{name} has no counterpart until {shared:.2} s, and was compared from there"));
        }
        samples.retain(|sample| sample.time >= shared - 1e-6 || sample.time >= side.survey.end);
        sampled += samples.len();
        let batch = (BATCH_PIXELS / (diff_options.size.width * diff_options.size.height) as usize).max(1);
        for samples in samples.chunks(batch) {
            let (cases, left_out) = unexplained(samples, [side, other], &warp, &diff_options, options.slack, cancel)?;
            left_out_pct = left_out_pct.max(left_out);
            for case in cases {
                let times =
                    if own == 0 { [case.sample.time, case.other_time] } else { [case.other_time, case.sample.time] };
                found.push((times, case.difference));
            }
        }
    }

    let ranked = rank(found);
    let frames = |side: usize| -> Vec<_> {
        let time = |pair: &Pair| [pair.before_time, pair.after_time][side];
        ranked.iter().take(DRAWN).map(|(pair, _)| sides[side].footage.frame_at(time(pair))).collect()
    };
    let shown = fitted(before, &frames(0), &diff_options)?.into_iter().zip(fitted(after, &frames(1), &diff_options)?);
    let (differences, pixels): (Vec<_>, Vec<_>) = ranked.into_iter().unzip();
    let pictures =
        shown.zip(pixels).map(|(frames, difference)| panels::Panels { frames: frames.into(), difference }).collect();
    let (same, size) = (differences.is_empty(), diff_options.size);
    let comparison = Comparison { same, size, alignment, sampled, left_out_pct, differences, warnings };
    Ok(Outcome { comparison, pictures })
}

fn diff_options_for(
    before: &Footage,
    after: &Footage,
    options: &Options,
    warnings: &mut Vec<String>,
) -> Result<DiffOptions> {
    let (size, other) = (before.size(), after.size());
    if size != other {
        let shape = |size: Size| f64::from(size.width) / f64::from(size.height);
        let sizes = format!("before is {}x{} and after is {}x{}", size.width, size.height, other.width, other.height);
        if (shape(size) / shape(other) - 1.0).abs() > 0.02 {
            return Err(Error::invalid(format!("{sizes}, which is another shape"))
                .hint("Record both with the same viewport, or crop one to match."));
        }
        warnings.push(format!("{sizes}: after was scaled to fit, so fine detail may differ"));
    }
    let mut diff_options =
        DiffOptions::new(size, before.scale(), size == other && before.is_lossless() && after.is_lossless());
    if options.threshold.is_none() && diff_options.rules.tolerance == Tolerance::AntiAliasing {
        diff_options.rules.fill_threshold = Some(FILL_THRESHOLD);
    }
    diff_options.rules.threshold = options.threshold.unwrap_or(diff_options.rules.threshold);
    diff_options.rules.ignore.clone_from(&options.ignore);
    diff_options.look_only_at(options.region);
    Ok(diff_options)
}

fn fitted(footage: &Footage, frames: &[usize], diff_options: &DiffOptions) -> Result<Vec<Picture>> {
    if frames.is_empty() {
        return Ok(Vec::new());
    }
    let fit = |picture: Picture| {
        if picture.size() == diff_options.size { Ok(picture) } else { picture.resize(diff_options.size) }
    };
    footage.pictures(frames)?.into_iter().map(fit).collect()
}

/// The samples that differ from the other side in ways that timing does not explain, and the largest share of a
/// settled sample that was ignored or in motion.
fn unexplained(
    samples: &[Sample],
    [own, other]: [&Side; 2],
    warp: &Warp,
    diff_options: &DiffOptions,
    slack: f64,
    cancel: &CancellationToken,
) -> Result<(Vec<Case>, f64)> {
    let within = |time: f64| time.clamp(other.survey.start, other.survey.end);
    let times: Vec<_> = samples.iter().map(|sample| within(warp.map(sample.time))).collect();
    let own_frames: Vec<_> = samples.iter().map(|sample| own.footage.frame_at(sample.time)).collect();
    let other_frames: Vec<_> = times.iter().map(|&time| other.footage.frame_at(time)).collect();
    let own_pictures = fitted(own.footage, &own_frames, diff_options)?;
    let pictures = own_pictures.into_iter().zip(fitted(other.footage, &other_frames, diff_options)?);

    let (mut cases, mut left_out) = (Vec::new(), 0.0_f64);
    for ((&sample, other_time), (picture, counterpart)) in samples.iter().zip(times).zip(pictures) {
        // A browser is blank until its first page comes, and a capture may or may not catch that.
        let blank_start = sample.time <= own.survey.start && !own.survey.changes.is_empty() && picture.is_blank();
        if blank_start {
            continue;
        }
        // A waiting step absorbs the delay of the one before it, so use the anchors beyond `slack`, not the nearest.
        let (earlier, later) = (warp.around(sample.time - slack)[0], warp.around(sample.time + slack)[1]);
        let window = [(earlier[1] - slack).max(other_time - REACH), (later[1] + slack).min(other_time + REACH)];
        let mut difference = diff_options.compare(&picture, &counterpart);
        excuse_undrawn(&mut difference, own, sample, &picture, diff_options)?;
        let mut skipped = diff_options.rules.ignore.clone();
        difference.retain_tiles(|tile| {
            let both_move =
                other.survey.touches(tile, window[0], window[1]) >= 2 && sample.in_motion(&own.survey, tile);
            skipped.extend(both_move.then(|| box_of(tile_area(diff_options.size, tile))));
            !both_move
        });
        if sample.settled && !skipped.is_empty() {
            left_out = left_out.max(Mask::of(diff_options.size, &skipped).percent());
        }
        if !difference.is_empty() {
            let (window, horizon) = (window.map(within), later[0] + slack);
            cases.push(Case { sample, aligned: other_time, other_time, window, horizon, picture, difference });
        }
    }

    let from = cases.iter().map(|case| case.window[0]).reduce(f64::min);
    let to = cases.iter().map(|case| case.window[1]).reduce(f64::max);
    if let Some((from, to)) = from.zip(to).filter(|(from, to)| !other.survey.between(*from, *to).is_empty()) {
        other.footage.each_frame(Span { from: Some(from), to: Some(to) }, cancel, |frame, time, shown| {
            let shown = diff_options.fit(shown)?;
            for Case { sample, aligned, other_time, window, horizon, picture, difference } in &mut cases {
                if frame < other.footage.frame_at(window[0]) || time > window[1] {
                    continue;
                }
                let (now, is_later) = (difference.again(picture, &shown, &diff_options.rules), time > *aligned);
                // An earlier match on the other side excuses a tile only if this side also changes it later.
                let moves_on = |tile| own.survey.times(tile, sample.time, *horizon).next().is_some();
                let is_closer = now.changed_pixels() * 2 < difference.changed_pixels();
                difference.retain_tiles(|tile| now.holds(tile) || !(is_later || moves_on(tile)));
                // A counterpart that comes a little late shows the real difference better than a frame without it.
                if is_later && time <= *aligned + slack && is_closer {
                    (*difference, *other_time) = (now, time);
                }
            }
            Ok(())
        })?;
    }
    let cases = cases
        .into_iter()
        .map(|case| Case { difference: diff_options.without_carets(case.difference, &case.picture), ..case });
    Ok((cases.filter(|case| !case.difference.is_empty()).collect(), left_out))
}

/// Drops the tiles in which a loading document only lacks what is yet to come. The loaded one is a sample too.
fn excuse_undrawn(
    difference: &mut Difference,
    Side { footage, survey }: &Side,
    sample: Sample,
    picture: &Picture,
    diff_options: &DiffOptions,
) -> Result<()> {
    let load = loading::load_at(footage.events(), sample.time).filter(|[_, end]| *end <= survey.end);
    let Some([navigated, loaded]) = load.filter(|_| !sample.settled && !difference.is_empty()) else { return Ok(()) };
    // What was drawn and then wiped is a flicker.
    let previous = footage.frame_at(sample.time).checked_sub(1).filter(|&frame| footage.time_of(frame) > navigated);
    let frames: Vec<_> = [footage.frame_at(loaded)].into_iter().chain(previous).collect();
    let pictures = fitted(footage, &frames, diff_options)?;
    difference.retain_tiles(|tile| {
        let area = tile_area(diff_options.size, tile);
        let was_wiped = pictures.get(1).is_some_and(|previous| !loading::is_part_of(previous, picture, area));
        was_wiped || !loading::is_part_of(picture, &pictures[0], area)
    });
    Ok(())
}

/// Ranks the differences, worst first. Those that lie inside the regions of a worse one are merged into it.
fn rank(mut found: Vec<([f64; 2], Difference)>) -> Vec<(Pair, Difference)> {
    found.sort_by(|a, b| b.1.changed_pixels().cmp(&a.1.changed_pixels()).then(a.0[1].total_cmp(&b.0[1])));
    let mut ranked: Vec<(Pair, Difference)> = Vec::new();
    for ([before_time, after_time], difference) in found {
        let regions = difference.regions();
        let repeats = |pair: &Pair| {
            let inside = |region: Area| {
                pair.regions.iter().any(|&known| area_of(known).grown(pictures::TILE).intersection(region) == region)
            };
            difference.changed_pixels() * 4 >= pair.changed_pixels && regions.iter().copied().map(area_of).all(inside)
        };
        if let Some((pair, _)) = ranked.iter_mut().find(|(pair, _)| repeats(pair)) {
            pair.seen = [pair.seen[0].min(after_time), pair.seen[1].max(after_time)];
        } else {
            let (changed_pixels, changed_pct) = (difference.changed_pixels(), difference.changed_percent());
            let pair = Pair { before_time, after_time, seen: [after_time; 2], changed_pixels, changed_pct, regions };
            ranked.push((pair, difference));
        }
    }
    ranked
}
