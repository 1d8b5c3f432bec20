//! Tracks each moving thing separately, so that one that moves cannot hide one that is frozen.

use clickcast_model::{evidence::Finding, timeline::EventKind};

use super::Move;
use crate::{
    area::{Area, area_of, box_of},
    compare::survey::ChangeScan,
    footage::Footage,
    scan::Scan,
};

/// A longer pause in seconds ends a move, unless it is a hitch.
const PAUSE: f64 = 0.25;
const MIN_FRAMES: usize = 5;
/// How far from its last place, in CSS pixels, a thing is still the same thing.
const NEAR: f64 = 48.0;

struct Track {
    bounds: Area,
    /// The time, the place and the number of changed pixels of each frame that moved.
    frames: Vec<(f64, Area, u64)>,
}

impl Track {
    fn times(&self) -> impl Iterator<Item = f64> {
        self.frames.iter().map(|frame| frame.0)
    }
}

fn tracks(survey: &ChangeScan, hitches: &[Finding], scale: f64) -> Vec<Track> {
    let near = (NEAR * scale) as usize;
    let (mut open, mut closed) = (Vec::<Track>::new(), Vec::new());
    for change in &survey.changes {
        let ended = |track: &mut Track| {
            let &(last, place, _) = track.frames.last().expect("a track begins with a frame");
            let frozen = |hitch: &Finding| {
                hitch.start - PAUSE <= last
                    && change.time <= hitch.end + PAUSE
                    && area_of(hitch.area).overlaps(place.grown(near))
            };
            change.time - last > PAUSE && !hitches.iter().any(frozen)
        };
        closed.extend(open.extract_if(.., ended).filter(|track| track.frames.len() >= MIN_FRAMES));
        for &(part, pixels) in &change.parts {
            // Where it was in the last frame that moved, and so far in this one.
            let distance = |track: &Track| {
                let recent = track.frames.last().filter(|frame| frame.0 == change.time).map_or(1, |_| 2);
                let gap = |place: Area| {
                    let across = place.left.saturating_sub(part.right).max(part.left.saturating_sub(place.right));
                    across.max(place.top.saturating_sub(part.bottom)).max(part.top.saturating_sub(place.bottom))
                };
                track.frames.iter().rev().take(recent).map(|frame| gap(frame.1)).min().unwrap_or(usize::MAX)
            };
            let Some(track) =
                open.iter_mut().filter(|track| distance(track) <= near).min_by_key(|track| distance(track))
            else {
                open.push(Track { bounds: part, frames: vec![(change.time, part, pixels)] });
                continue;
            };
            track.bounds = track.bounds.union(part);
            match track.frames.last_mut().filter(|frame| frame.0 == change.time) {
                Some(frame) => *frame = (frame.0, frame.1.union(part), frame.2 + pixels),
                None => track.frames.push((change.time, part, pixels)),
            }
        }
    }
    closed.extend(open.into_iter().filter(|track| track.frames.len() >= MIN_FRAMES));
    closed
}

/// Adds the frames in which a track changed too faintly to count, or a gliding gradient would seem to stand still.
fn add_faint_frames(track: &mut Track, scan: &Scan) {
    let (first, last) = (track.frames[0].0, track.frames[track.frames.len() - 1].0);
    for &(frame, area) in &scan.faint[scan.faint.partition_point(|&(frame, _)| scan.times[frame] <= first)..] {
        let time = scan.times[frame];
        if time >= last {
            break;
        }
        if let Err(position) = track.frames.binary_search_by(|frame| frame.0.total_cmp(&time)) {
            let (_, place, pixels) = track.frames[position - 1];
            if place.overlaps(area) {
                track.frames.insert(position, (time, place, pixels));
            }
        }
    }
}

/// Merges tracks that are one move: the two edges of a sliding box, or the lines of a scrolling page.
fn joined(mut tracks: Vec<Track>, scale: f64) -> Vec<Track> {
    tracks.sort_by_key(|track| std::cmp::Reverse(track.frames.len()));
    let mut kept: Vec<Track> = Vec::new();
    for track in tracks {
        let same = |other: &&mut Track| {
            let shared = |time: f64| other.frames.binary_search_by(|frame| frame.0.total_cmp(&time)).is_ok();
            let (first, last) = (track.frames[0].0, track.frames[track.frames.len() - 1].0);
            let meanwhile = other.times().filter(|time| (first..=last).contains(time)).count();
            other.bounds.grown((NEAR * scale) as usize).overlaps(track.bounds)
                && meanwhile == track.frames.len()
                && track.times().all(shared)
        };
        match kept.iter_mut().find(same) {
            Some(other) => other.bounds = other.bounds.union(track.bounds),
            None => kept.push(track),
        }
    }
    kept
}

/// The coefficient of variation: standard deviation over mean.
fn variation(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64).sqrt() / mean
}

fn measure(track: &Track, rate: Option<f64>) -> Option<Move> {
    let mut gaps: Vec<_> = track.frames.windows(2).map(|pair| pair[1].0 - pair[0].0).collect();
    gaps.sort_by(f64::total_cmp);
    let (start, end, usual) = (track.frames[0].0, track.frames[gaps.len()].0, gaps[gaps.len() / 2]);
    let fps = gaps.len() as f64 / (end - start);
    let speeds: Vec<_> = track.frames.iter().map(|frame| frame.2 as f64).collect();
    (usual > 0.0).then(|| Move {
        start,
        end,
        area: box_of(track.bounds),
        frames: track.frames.len(),
        fps,
        pacing: variation(&gaps),
        long_frames: gaps.iter().filter(|&&gap| gap > 1.5 * usual).count() as f64 / gaps.len() as f64,
        longest_gap: gaps[gaps.len() - 1],
        // A browser recording has no rate of its own, so the move's usual one stands in.
        repeats: (1.0 - fps / rate.unwrap_or(1.0 / usual)).max(0.0),
        speed_variation: variation(&speeds),
    })
}

/// Finds the moves, in order of time.
pub fn find(scan: &Scan, survey: &ChangeScan, hitches: &[Finding], footage: &Footage) -> Vec<Move> {
    let (events, rate, scale) = (footage.events(), footage.rate(), footage.scale());
    let typed = |found: &Move| {
        events.iter().any(|event| {
            matches!(event.kind, EventKind::Typing { end, .. } if event.time <= found.start && found.end <= end + PAUSE)
        })
    };
    let mut tracks = tracks(survey, hitches, scale);
    tracks.iter_mut().for_each(|track| add_faint_frames(track, scan));
    let tracks = joined(tracks, scale);
    let mut moves: Vec<_> =
        tracks.iter().filter_map(|track| measure(track, rate)).filter(|found| !typed(found)).collect();
    moves.sort_by(|a, b| a.start.total_cmp(&b.start));
    moves
}
