//! A filmed mouse pointer or touch dot, and the hover effects under it. None of them is a finding.
//!
//! A pointer is a small thing that travels and leaves the picture behind it as it was. Typing leaves its letters.

use clickcast_model::evidence::FindingKind;

use super::{
    episodes::{Episode, Manner},
    scene::Scene,
    tracks::Track,
};
use crate::{
    area::Area,
    scan::change::{Change, Sketch, median, near, pixels},
};

/// A stroke ends when the pointer has rested for this many seconds.
const REST: f64 = 0.35;
/// A hover effect begins within this many seconds of the pointer's last move.
const HOVER_DELAY: f64 = 0.12;
/// How far apart the old and the new place of a pointer can lie in one region, in pixels.
const MAX_GAP: usize = 64;

#[derive(Default)]
pub struct Pointer {
    /// Where it moved, in order of time.
    moves: Vec<(f64, Area)>,
    side: usize,
}

/// Small changes, each of which touches one in the frame before.
struct Stroke {
    /// Their positions in the scan, and the first of them that belongs to the latest frame.
    changes: Vec<usize>,
    latest: usize,
    is_pointer: bool,
}

/// The longest side that a pointer can have in this footage.
pub fn max_side(scene: &Scene) -> usize {
    let (width, height) = (scene.scan.size.width as usize, scene.scan.size.height as usize);
    // A phone shows a finger's dot.
    if height > width * 3 / 2 { width / 7 } else { width.max(height) / 30 }.max(32)
}

impl Pointer {
    /// The pointer, and every change that is not its.
    pub fn separate(scene: &Scene) -> (Self, Vec<Change>) {
        let changes = &scene.scan.changes;
        if !scene.is_imported {
            return (Self::default(), changes.clone());
        }
        let side = max_side(scene);
        let mut strokes = strokes(scene, side);
        strokes.iter_mut().for_each(|stroke| stroke.is_pointer = stroke.travels(changes, side));
        // A nudge is too short to show that, but it begins where one stroke ended, or ends where the next begins.
        for is_forward in [true, false] {
            let mut places: Vec<Area> = Vec::new();
            for turn in 0..strokes.len() {
                let position = if is_forward { turn } else { strokes.len() - 1 - turn };
                let stroke = &mut strokes[position];
                let [from, to] = [!is_forward, is_forward].map(|is_last| stroke.places(changes, is_last));
                let continues = from.iter().any(|&own| places.iter().any(|&place| near(own, place, 4)));
                stroke.is_pointer |= continues && stroke.leaves_no_ink(changes, 0.5);
                if stroke.is_pointer {
                    places = to;
                }
            }
        }
        let mut is_pointer = vec![false; changes.len()];
        let own = strokes.iter().filter(|stroke| stroke.is_pointer).flat_map(|stroke| stroke.moves(changes));
        own.for_each(|position| is_pointer[position] = true);
        let of =
            |wanted: bool| changes.iter().zip(&is_pointer).filter(move |(_, is)| **is == wanted).map(|pair| *pair.0);
        let moves = of(true).map(|change| (scene.time(change.frame), change.area)).collect();
        (Self { moves, side }, of(false).collect())
    }

    /// All its moves as one motion, for footage in which nothing else happens: it may be no pointer after all.
    pub fn episode(&self, scene: &Scene) -> Option<Episode> {
        let area = self.moves.iter().map(|&(_, area)| area).reduce(Area::union)?;
        let [first, last] = [0, self.moves.len() - 1].map(|position| scene.frame_at(self.moves[position].0));
        let episode = Episode::new(scene, FindingKind::ContinuousMotion, area, first..last + 1, Sketch::default());
        Some(Episode { manner: Manner::Pointer, end: episode.end.min(scene.time(last) + scene.pause), ..episode })
    }

    fn moves(&self, from: f64, to: f64) -> &[(f64, Area)] {
        let moves = &self.moves[self.moves.partition_point(|&(time, _)| time < from)..];
        &moves[..moves.partition_point(|&(time, _)| time <= to)]
    }

    pub fn has_moved(&self, from: f64, to: f64) -> bool {
        !self.moves(from, to).is_empty()
    }

    pub fn has_moved_near(&self, area: Area, from: f64, to: f64) -> bool {
        self.moves(from, to).iter().any(|&(_, place)| near(place, area, self.side))
    }

    /// Whether it was at `area` then: it had last been seen there, or was next seen there.
    pub fn was_at(&self, area: Area, time: f64) -> bool {
        let next = self.moves.partition_point(|&(moved, _)| moved <= time);
        let around = &self.moves[next.saturating_sub(2)..(next + 2).min(self.moves.len())];
        around.iter().any(|&(_, place)| near(place, area, self.side / 2))
    }

    /// Whether a track is a hover effect: rows or controls that change their look as the pointer passes.
    pub fn explains(&self, scene: &Scene, track: &Track) -> bool {
        let (start, end) = (scene.time(track.first()), scene.time(track.last()));
        let delay = HOVER_DELAY.max(scene.pause * 0.75);
        let is_look = |change: &Change| {
            let is_thin = change.area.height().min(change.area.width()) <= 2 * self.side + MAX_GAP / 2;
            let is_nudge = change.pixels <= self.side * self.side / 2 && ink([change]).abs() < 0.5;
            change.faint || is_nudge || (is_thin && change.is_tint() && change.moved.is_none())
        };
        let arrives = self.has_moved_near(track.changes[0].area, start - delay, start);
        let leaves = self.has_moved_near(track.area, start, end + delay);
        (arrives || leaves)
            && track.changes.iter().all(is_look)
            && (track.net().size() <= track.strength() * 2.0 || end - start <= REST)
    }
}

/// How one-sided changes are: 1 if they only brighten, -1 if they only darken, and 0 if something merely moves.
fn ink<'a>(changes: impl IntoIterator<Item = &'a Change>) -> f32 {
    let (up, down) =
        changes.into_iter().fold((0.0, 0.0), |(up, down), change| (up + change.brightened, down + change.darkened));
    (up - down) / (up + down).max(1.0)
}

fn strokes(scene: &Scene, side: usize) -> Vec<Stroke> {
    let changes = &scene.scan.changes;
    let longest = |change: &Change| change.area.width().max(change.area.height());
    let is_small = |&position: &usize| {
        let change = &changes[position];
        change.pixels <= side * side * 3 / 2 && longest(change) <= 2 * side + MAX_GAP && !change.apart
    };
    let small: Vec<_> = (0..changes.len()).filter(is_small).collect();
    let (mut strokes, mut open) = (Vec::<Stroke>::new(), Vec::<usize>::new());
    for specks in small.chunk_by(|&a, &b| changes[a].frame == changes[b].frame) {
        let frame = changes[specks[0]].frame;
        let rest = REST.max(scene.pause);
        open.retain(|&at| {
            scene.time(frame) - scene.time(changes[strokes[at].changes[strokes[at].latest]].frame) <= rest
        });
        // Many at once are a crowd, such as stars or the digits of a table.
        if specks.len() > 4 {
            continue;
        }
        let places: Vec<_> = open.iter().map(|&at| (at, strokes[at].places(changes, true))).collect();
        let touched = |speck: usize| {
            let touches = |places: &[Area]| places.iter().any(|&place| near(place, changes[speck].area, 4));
            places.iter().rfind(|(_, places)| touches(places)).map(|&(at, _)| at)
        };
        let mut ordered: Vec<_> = specks.iter().map(|&speck| (touched(speck), speck)).collect();
        ordered.sort_by_key(|(stroke, _)| stroke.is_none());
        for (stroke, speck) in ordered {
            // A pointer that leaps changes two places, by about as many pixels.
            let has_left = |&at: &usize| {
                let [other] = strokes[at].changes[strokes[at].latest..] else { return false };
                let pair = [&changes[other], &changes[speck]];
                let [one, two] = pair.map(|change| change.pixels);
                changes[other].frame == frame
                    && one.max(two) <= one.min(two) * 3
                    && pair.into_iter().all(|change| longest(change) <= side)
            };
            match stroke.or_else(|| open.iter().rev().copied().find(has_left)) {
                Some(at) => strokes[at].push(changes, speck),
                None => {
                    open.push(strokes.len());
                    strokes.push(Stroke { changes: vec![speck], latest: 0, is_pointer: false });
                }
            }
        }
    }
    strokes
}

impl Stroke {
    fn push(&mut self, changes: &[Change], position: usize) {
        if changes[self.changes[self.latest]].frame != changes[position].frame {
            self.latest = self.changes.len();
        }
        self.changes.push(position);
    }

    fn own<'a>(&'a self, changes: &'a [Change]) -> impl Iterator<Item = &'a Change> {
        self.changes.iter().map(|&position| &changes[position])
    }

    /// Its changes, but for those of frames in which something was drawn under the pointer, such as a tick.
    fn moves(&self, changes: &[Change]) -> Vec<usize> {
        let frames: Vec<_> = self.changes.chunk_by(|&a, &b| changes[a].frame == changes[b].frame).collect();
        let own = |frame: &[usize]| frame.iter().map(|&position| &changes[position]).collect::<Vec<_>>();
        let strength =
            |frame: &[usize]| own(frame).iter().map(|change| change.brightened + change.darkened).sum::<f32>();
        let usual = median(frames.iter().map(|frame| strength(frame))).unwrap_or(0.0);
        let is_drawing = |frame: &[usize]| {
            let (ink, strength) = (ink(own(frame)).abs(), strength(frame) / usual.max(1.0));
            // A pointer that moves in the same frame waters the ink down.
            (ink > 0.85 && strength > 0.7) || (ink > 0.5 && strength > 2.0)
        };
        frames.into_iter().filter(|frame| !is_drawing(frame)).flatten().copied().collect()
    }

    /// What changed in its first frame, or in its last.
    fn places(&self, changes: &[Change], is_last: bool) -> Vec<Area> {
        let part = &self.changes[if is_last { self.latest } else { 0 }..];
        let own = part.iter().map(|&position| &changes[position]);
        own.take_while(|change| change.frame == changes[part[0]].frame).map(|change| change.area).collect()
    }

    /// Whether the picture is as bright after it as before, within this share of what one of its frames changes.
    fn leaves_no_ink(&self, changes: &[Change], share: f32) -> bool {
        let ink: f32 = self.own(changes).map(|change| change.brightened - change.darkened).sum();
        let largest = self.own(changes).map(|change| change.brightened + change.darkened).fold(0.0, f32::max);
        ink.abs() <= largest * share
    }

    fn travels(&self, changes: &[Change], side: usize) -> bool {
        let Some(whole) = self.own(changes).map(|change| change.area).reduce(Area::union) else { return false };
        let largest = self.own(changes).map(|change| pixels(change.area)).fold(0, usize::max);
        let has_gone_far = whole.width().max(whole.height()) > side * 3 / 4 && pixels(whole) * 2 >= largest * 3;
        let left_rest: usize = self.own(changes).map(|change| change.left_rest).sum();
        let restored: usize = self.own(changes).map(|change| change.restored).sum();
        let is_restored = restored >= 4 && restored * 2 + 8 >= left_rest;
        // The edges of a larger box that slides are thin too, but always as long as the box.
        let is_small =
            self.own(changes).filter(|change| change.area.width().max(change.area.height()) <= side * 5 / 4).count()
                * 4
                >= self.changes.len();
        self.latest > 0
            && is_small
            && has_gone_far
            && (is_restored || (restored > 0 && self.leaves_no_ink(changes, 0.3)))
    }
}
