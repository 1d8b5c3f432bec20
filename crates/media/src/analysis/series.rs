//! Many small changes that are one thing: a phrase that is typed, a number that ticks, a cursor that blinks.

use clickcast_model::evidence::FindingKind::{ContinuousMotion, LastingChange};

use super::{
    brief::UNDONE,
    episodes::{Episode, Manner},
    scene::{PROMPT, Scene},
    tracks::{ANIMATED, Track},
};
use crate::scan::{
    change::{near, pixels, same_place},
    median,
};

/// The longest pause, in seconds, within a phrase or between two ticks.
const MAX_PAUSE: f64 = 2.6;
const MIN_CHANGES: usize = 4;
/// A key's pop-up on a phone shows for at most this many seconds.
const KEY_PRESS: f64 = 0.6;

#[derive(Default)]
pub struct Series {
    /// What a person did: typing, or pressing one key or button again and again.
    pub runs: Vec<Episode>,
    /// What changes by itself.
    pub tickers: Vec<Episode>,
}

/// Whether `next` goes on from `last`: on the same line of text, or in the same place.
fn follows(scene: &Scene, last: &Track, next: &Track) -> bool {
    let (from, to) = (last.changes[last.changes.len() - 1].area, next.changes[0].area);
    let shared = from.intersection(crate::area::Area { left: 0, right: usize::MAX, ..to }).height();
    let is_on_line = last.area.height().max(next.area.height()) <= scene.line
        && shared * 2 >= from.height().min(to.height())
        && near(from, to, scene.line);
    next.first() > last.last() && (is_on_line || same_place(last.area, next.area))
}

/// The series, and the tracks that are in none.
pub fn separate(scene: &Scene, tracks: Vec<Track>) -> (Series, Vec<Track>) {
    let (mut runs, mut open) = (Vec::<Vec<usize>>::new(), Vec::<usize>::new());
    for (position, track) in tracks.iter().enumerate() {
        let is_short = scene.time(track.last()) - scene.time(track.first()) <= KEY_PRESS;
        if track.area.height() > scene.line && (scene.share(track.area) > 0.3 || !is_short || track.moves()) {
            continue;
        }
        // What blinks is told by its pairs of changes.
        if track.net().size() < track.furthest().1 * UNDONE && track.changes.len() < ANIMATED {
            continue;
        }
        let last = |runs: &[Vec<usize>], run: usize| &tracks[runs[run][runs[run].len() - 1]];
        open.retain(|&run| scene.time(track.first()) - scene.time(last(&runs, run).last()) <= MAX_PAUSE);
        match open.iter().rev().take(32).find(|&&run| follows(scene, last(&runs, run), track)) {
            Some(&run) => runs[run].push(position),
            None => {
                open.push(runs.len());
                runs.push(vec![position]);
            }
        }
    }

    let (mut series, mut is_taken) = (Series::default(), vec![false; tracks.len()]);
    for run in runs {
        let own: Vec<_> = run.iter().map(|&position| &tracks[position]).collect();
        let mut whole = own[0].clone();
        own[1..].iter().for_each(|&track| whole.absorb(track.clone()));
        if whole.changes.len() < MIN_CHANGES {
            continue;
        }
        let pixels = whole.changes.iter().map(|change| change.pixels).sum::<usize>().min(pixels(whole.area));
        let episode =
            |kind, manner| Episode { manner, pixels, ..Episode::of_track(scene, kind, &whole, scene.frames()) };
        if is_typing(scene, &whole) {
            series.runs.push(episode(LastingChange, Manner::Typing));
        } else if own.len() < MIN_CHANGES || !is_unprompted(scene, &own) {
            continue;
        } else if own.windows(2).all(|pair| pair[0].net().likeness(&pair[1].net()) < -0.8) {
            // A block cursor blinks slowly, and is no larger than a letter. Anything else that alternates is a flicker.
            let (width, height) = (whole.area.width(), whole.area.height());
            if width > height || height > scene.line || usual_gap(scene, &own) < 0.3 {
                continue;
            }
        } else if is_regular(scene, &own)
            || (whole.area.height() <= scene.line && whole.seconds(scene) > 2.0 * MAX_PAUSE)
        {
            let mut ticker = episode(ContinuousMotion, Manner::Stages(own.len()));
            ticker.end = (ticker.settled + usual_gap(scene, &own)).min(scene.scan.end);
            ticker.shown = whole.first()..scene.frame_at(ticker.end).max(whole.last()) + 1;
            add_ticker(scene, &mut series.tickers, Episode { best: whole.last(), ..ticker });
        } else if whole.area.height() <= scene.line {
            series.runs.push(episode(LastingChange, Manner::Stages(own.len())));
        } else {
            continue;
        }
        run.iter().for_each(|&position| is_taken[position] = true);
    }
    let rest = tracks.into_iter().zip(is_taken).filter(|(_, is_taken)| !is_taken).map(|(track, _)| track);
    // Typed letters show their keys, and a status line may also change once in a while.
    let is_tick = |track: &Track| {
        series.tickers.iter().any(|ticker| ticker.area.height() <= scene.line && same_place(ticker.area, track.area))
    };
    let rest = rest.filter(|track| !is_tick(track) && !series.runs.iter().any(|run| is_key_press(scene, run, track)));
    let rest = rest.collect();
    (series, rest)
}

/// The fields of one status line, and the same field after a long pause, are one ticker.
fn add_ticker(scene: &Scene, tickers: &mut Vec<Episode>, next: Episode) {
    let is_same = |ticker: &&mut Episode| {
        ticker.area.union(next.area).height() <= scene.line
            && (next.start <= ticker.end || ticker.area.overlaps(next.area))
    };
    let Some(ticker) = tickers.iter_mut().rfind(is_same) else { return tickers.push(next) };
    if let (Manner::Stages(count), Manner::Stages(more)) = (&mut ticker.manner, next.manner) {
        *count += more;
    }
    (ticker.area, ticker.shown.end) = (ticker.area.union(next.area), ticker.shown.end.max(next.shown.end));
    (ticker.settled, ticker.end) = (ticker.settled.max(next.settled), ticker.end.max(next.end));
}

/// Whether its changes advance along a line and stay, at the uneven pace of keys. A progress bar grows in every frame.
pub fn is_typing(scene: &Scene, whole: &Track) -> bool {
    let (start, end) = (scene.time(whole.first()), scene.time(whole.last()));
    if !scene.is_imported && scene.rate.is_none() {
        return whole.area.height() <= 2 * scene.line && scene.is_typing(start, end);
    }
    let changes = &whole.changes;
    let moves = changes.windows(2).map(|pair| pair[1].area.right.cmp(&pair[0].area.right) as isize);
    let letter = median(changes.iter().map(|change| change.area.width())).unwrap_or(0);
    let restored: usize = changes.iter().map(|change| change.restored).sum();
    let left_rest: usize = changes.iter().map(|change| change.left_rest).sum();
    let pace = (end - start) / (changes.len() - 1) as f64;
    whole.area.height() <= 2 * scene.line
        && moves.sum::<isize>().unsigned_abs() * 5 >= changes.len() * 2
        && whole.area.width() >= letter * 2
        && restored * 2 <= left_rest
        && pace > 0.045
}

/// Whether a track is part of typing on a phone: a key's pop-up, or the suggestions above the keyboard.
fn is_key_press(scene: &Scene, typing: &Episode, track: &Track) -> bool {
    let during = typing.start - KEY_PRESS / 2.0..=typing.settled + KEY_PRESS / 2.0;
    let is_below = track.area.top > typing.area.bottom && scene.scan.size.height > scene.scan.size.width;
    scene.is_imported
        && is_below
        && track.pixels() <= 4 * scene.line.pow(2)
        && [track.first(), track.last()].iter().all(|&frame| during.contains(&scene.time(frame)))
}

fn gaps(scene: &Scene, tracks: &[&Track]) -> Vec<f64> {
    tracks.windows(2).map(|pair| scene.time(pair[1].first()) - scene.time(pair[0].first())).collect()
}

fn usual_gap(scene: &Scene, tracks: &[&Track]) -> f64 {
    median(gaps(scene, tracks).into_iter()).unwrap_or(0.0)
}

/// Whether a clock times them, and not a person.
fn is_regular(scene: &Scene, tracks: &[&Track]) -> bool {
    let usual = usual_gap(scene, tracks);
    let on_time = gaps(scene, tracks).into_iter().filter(|gap| (gap - usual).abs() <= usual * 0.15).count();
    tracks.len() > MIN_CHANGES && on_time * 4 >= (tracks.len() - 1) * 3
}

fn is_unprompted(scene: &Scene, tracks: &[&Track]) -> bool {
    let is_prompted = |track: &&&Track| scene.has_input(scene.time(track.first()) - PROMPT, scene.time(track.first()));
    tracks.iter().filter(is_prompted).count() * 2 < tracks.len()
}
