//! Links successive changes in one place into tracks, so that one animation cannot hide another event.

use super::scene::{LAG, Scene};
use crate::{
    area::Area,
    scan::change::{Change, Sketch, near, pixels, same_place, share_inside},
};

/// With this many frames, a track is an animation and no longer a few separate changes.
pub const ANIMATED: usize = 5;
/// A toast or a sheet slides in within this many seconds, and takes less than this share of the picture.
const MAX_ENTRANCE: f64 = 1.2;
pub const MAX_OVERLAY_SHARE: f32 = 0.6;
const NEAR: usize = 24;
/// The maximum speed of a moving thing, in CSS pixels a second: `NEAR` in each of 60 frames.
const FASTEST: f64 = 1440.0;

/// Successive changes in one place, one for each frame, in order. It is never empty.
#[derive(Clone)]
pub struct Track {
    pub changes: Vec<Change>,
    pub area: Area,
}

impl Track {
    pub fn new(change: Change) -> Self {
        Self { changes: vec![change], area: change.area }
    }

    pub fn first(&self) -> usize {
        self.changes[0].frame
    }

    pub fn last(&self) -> usize {
        self.changes[self.changes.len() - 1].frame
    }

    pub fn is_animated(&self) -> bool {
        self.changes.len() >= ANIMATED
    }

    pub fn is_faint(&self) -> bool {
        self.changes.iter().all(|change| change.faint)
    }

    /// The difference between the pictures before and after it.
    pub fn net(&self) -> Sketch {
        self.changes.iter().fold(Sketch::default(), |sum, change| sum + change.sketch)
    }

    /// How far the picture is from how it began, after each change.
    pub fn distances(&self) -> impl Iterator<Item = f32> {
        self.changes.iter().scan(Sketch::default(), |sum, change| {
            *sum = *sum + change.sketch;
            Some(sum.size())
        })
    }

    /// The position of the greatest of `distances`, and that distance.
    pub fn furthest(&self) -> (usize, f32) {
        self.distances().enumerate().fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best })
    }

    /// Whether its changes mostly move the same content the same way.
    pub fn moves(&self) -> bool {
        self.changes.iter().filter(|change| change.moved.is_some()).count() * 2 > self.changes.len()
    }

    /// Whether content moved to another place at a stroke.
    pub fn is_jump(&self) -> bool {
        self.changes.len() <= 2
            && self.changes.iter().any(|change| change.moved.is_some() && change.pixels == self.pixels())
    }

    /// Whether the content of the page or of a pane moved within its box. A toast that slides in has no such box.
    pub fn is_scroll(&self, scene: &Scene) -> bool {
        if !self.moves() {
            return false;
        }
        let [right, down] =
            [0, 1].map(|axis| self.changes.iter().filter_map(|change| Some(change.moved?[axis])).sum::<isize>());
        let fills = |change: &Change| pixels(change.area) * 2 > pixels(self.area);
        let is_in_place = self.changes.iter().filter(|change| fills(change)).count() * 2 > self.changes.len();
        let is_pane =
            self.is_animated() && is_in_place && self.area.height().min(self.area.width()) >= 120 && down.abs() > 48;
        let is_page = match scene.share(self.area) {
            0.25.. if scene.is_scrolling(scene.time(self.first())) => true,
            share => {
                self.changes.len() >= 3 && (share >= 0.5 || (share >= 0.25 && self.area.height() > 3 * scene.line))
            }
        };
        [right, down] != [0, 0] && (is_page || is_pane)
    }

    /// Whether it is quick and small enough to be a toast or a sheet that slides in or out.
    pub fn may_be_entrance(&self, scene: &Scene) -> bool {
        self.seconds(scene) <= MAX_ENTRANCE
            && scene.share(self.area) < MAX_OVERLAY_SHARE
            && !scene.is_scrolling(scene.time(self.first()))
    }

    pub fn seconds(&self, scene: &Scene) -> f64 {
        scene.time(self.last()) - scene.time(self.first())
    }

    /// The size of its strongest change.
    pub fn strength(&self) -> f32 {
        self.changes.iter().map(|change| change.sketch.size()).fold(0.0, f32::max)
    }

    /// The most pixels that one of its frames changed.
    pub fn pixels(&self) -> usize {
        self.changes.iter().map(|change| change.pixels).fold(0, usize::max)
    }

    pub fn push(&mut self, change: Change) {
        self.area = self.area.union(change.area);
        match self.changes.binary_search_by_key(&change.frame, |own| own.frame) {
            Err(position) => self.changes.insert(position, change),
            Ok(position) => {
                let own = &mut self.changes[position];
                let larger = if pixels(own.area) >= pixels(change.area) { *own } else { change };
                *own = Change {
                    area: own.area.union(change.area),
                    sketch: own.sketch + change.sketch,
                    pixels: own.pixels + change.pixels,
                    faint: own.faint && change.faint,
                    caret_shaped: own.caret_shaped && change.caret_shaped,
                    ..larger
                };
            }
        }
    }

    pub fn absorb(&mut self, other: Self) {
        other.changes.into_iter().for_each(|change| self.push(change));
    }

    /// How well `change` continues this track, if it does.
    fn fit(&self, scene: &Scene, change: &Change) -> Option<f32> {
        let recent = &self.changes[self.changes.len().saturating_sub(8)..];
        let area = recent.iter().map(|change| change.area).reduce(Area::union)?;
        let last = &recent[recent.len() - 1];
        let (own, other) = (pixels(area.grown(8)) as f32, pixels(change.area.grown(8)) as f32);
        let large = scene.share(area) >= 0.25;
        let foreign = change.apart != last.apart && !same_place(area, change.area);
        // A large change does not continue a small animation, nor a small one a change that merely surrounds it.
        let unlike = other > own * 6.0
            || (own > other * if large { 5.0 } else { 12.0 } && (!self.is_animated() || (self.moves() && large)));
        // Nor does a line of text continue the letters that are being typed above it.
        let most = recent.iter().map(|change| change.pixels).fold(0, usize::max);
        let unlike = unlike || (!area.overlaps(change.area) && most.max(change.pixels) > most.min(change.pixels) * 6);
        let is_near = near(area, change.area, NEAR) || has_leapt(scene, last, change);
        // A new action begins a new track, unless an animation simply goes on.
        let goes_on = self.is_animated()
            && (!large || self.seconds(scene) > MAX_ENTRANCE)
            && last.pixels.max(change.pixels) <= last.pixels.min(change.pixels) * 4;
        let is_asked_anew =
            !goes_on && scene.has_new_action(scene.time(last.frame) - LAG / 3.0, scene.time(change.frame));
        (is_near && !foreign && !unlike && !is_asked_anew).then(|| {
            share_inside(change.area, area)
                + share_inside(change.area, last.area.grown(NEAR))
                + own.min(other) / own.max(other)
        })
    }
}

/// Whether `change` is `last` moved on. Between two screenshots a thing travels far, and would seem to blink.
fn has_leapt(scene: &Scene, last: &Change, change: &Change) -> bool {
    let Some(filming) = scene.sampled else { return false };
    let gap = filming.gap().max(scene.time(change.frame) - scene.time(last.frame));
    let alike = |side: fn(Area) -> usize| side(last.area).abs_diff(side(change.area)) <= 4;
    let leap = (gap * FASTEST * scene.scale) as usize;
    (alike(Area::width) || alike(Area::height)) && near(last.area, change.area, leap)
}

/// Links the scan's changes into tracks, in order of their first frames.
pub fn link(scene: &Scene, changes: &[Change]) -> Vec<Track> {
    let mut tracks: Vec<Track> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for change in changes {
        open.retain(|&track| scene.time(change.frame) - scene.time(tracks[track].last()) <= scene.pause);
        let fits = open.iter().filter_map(|&track| Some((track, tracks[track].fit(scene, change)?)));
        if let Some((track, _)) = fits.max_by(|a, b| a.1.total_cmp(&b.1)) {
            tracks[track].push(*change);
        } else {
            open.push(tracks.len());
            tracks.push(Track::new(*change));
        }
    }
    tracks.sort_by_key(Track::first);
    gather(tracks, |a, b| is_same_travel(scene, a, b) || is_same_fade(scene, a, b) || is_same_motion(scene, a, b))
}

/// Adds each track to an earlier one that it `belongs` to.
pub fn gather(tracks: Vec<Track>, belongs: impl Fn(&Track, &Track) -> bool) -> Vec<Track> {
    let mut gathered: Vec<Track> = Vec::new();
    // The tracks that were last added to, the latest last.
    let mut recent: Vec<usize> = Vec::new();
    for track in tracks {
        if let Some(&earlier) = recent.iter().rev().find(|&&earlier| belongs(&gathered[earlier], &track)) {
            gathered[earlier].absorb(track);
        } else {
            recent.push(gathered.len());
            gathered.push(track);
        }
        if recent.len() > 128 {
            recent.sort_by_key(|&track| gathered[track].last());
            recent.drain(..64);
        }
    }
    gathered
}

/// Whether two tracks are one movement in one direction, seen in too few frames to have been linked.
fn is_same_travel(scene: &Scene, earlier: &Track, later: &Track) -> bool {
    let (last, next) = (&earlier.changes[earlier.changes.len() - 1], &later.changes[0]);
    let (from, to) = (scene.time(last.frame), scene.time(next.frame));
    let onwards = last.moved.zip(next.moved).is_some_and(|(a, b)| a.map(isize::signum) == b.map(isize::signum));
    let sizes = [last, next].map(|change| pixels(change.area));
    onwards
        && (0.0..=0.5).contains(&(to - from))
        && near(last.area, next.area, 0)
        && sizes[0].max(sizes[1]) < sizes[0].min(sizes[1]) * 4
        && !scene.has_input(from, to)
}

/// Whether two tracks are one slow fade, which passes the threshold only now and then, and tile by tile.
fn is_same_fade(scene: &Scene, earlier: &Track, later: &Track) -> bool {
    let gap = scene.time(later.first()) - scene.time(earlier.last());
    gap <= if later.is_faint() { 1.5 } else { 0.4 }
        && !scene.has_new_action(scene.time(earlier.first()), scene.time(later.first()))
        && near(earlier.area, later.area, 0)
        && (earlier.net().likeness(&later.net()) > 0.6
            || (gap <= 0.4 && earlier.is_faint() && later.is_faint() && earlier.net().likeness(&later.net()) > -0.3))
}

/// Whether two tracks are the edges of one moving box, or the parts of one animation.
fn is_same_motion(scene: &Scene, earlier: &Track, later: &Track) -> bool {
    let overlaps = scene.time(later.first()) <= scene.time(earlier.last());
    let together = later.first() <= earlier.first() + 2 && later.last().abs_diff(earlier.last()) <= 2;
    let inside = share_inside(later.area, earlier.area.grown(NEAR)) > 0.7;
    let scrolls = earlier.moves() && scene.share(earlier.area) >= 0.25;
    let animates = earlier.is_animated() && later.is_animated() && !scrolls && !later.changes[0].apart;
    let setting_off = earlier.first() == later.first()
        && earlier.is_animated() != later.is_animated()
        && earlier.changes.len().min(later.changes.len()) > 1
        && earlier.changes[0].sketch.likeness(&earlier.changes[1].sketch) > -0.5
        && near(earlier.area, later.area, NEAR);
    setting_off || (overlaps && animates && (inside || (together && near(earlier.area, later.area, 4 * NEAR))))
}

/// Joins the tracks that change one place at one time, and cuts them into steps from one picture to the next.
pub fn steps(tracks: Vec<Track>) -> Vec<Track> {
    let is_one_change = |earlier: &Track, later: &Track| {
        later.first() <= earlier.last()
            && near(earlier.area, later.area, 0)
            && (earlier.is_animated() || later.is_animated() || earlier.first() == later.first())
    };
    let mut steps: Vec<_> = gather(tracks, is_one_change).into_iter().flat_map(split).collect();
    steps.sort_by_key(Track::first);
    steps
}

/// Splits a track wherever its change reverses, since the picture before each reversal may never be seen again.
fn split(track: Track) -> Vec<Track> {
    let (peak, distance) = track.furthest();
    let returns = track.net().size() < distance * 0.5;
    let mut steps: Vec<Track> = Vec::new();
    for (position, change) in track.changes.iter().enumerate() {
        let undoes = |earlier: Sketch, later: Sketch| (earlier + later).size() < earlier.size() * 0.3;
        let is_undone = track.changes.get(position + 1).is_some_and(|next| undoes(change.sketch, next.sketch));
        let turns = |step: &Track| (returns && position == peak + 1) || undoes(step.net(), change.sketch) || is_undone;
        let has_returned =
            position >= 2 && undoes(track.changes[position - 2].sketch, track.changes[position - 1].sketch);
        match steps.last_mut() {
            Some(step) if !turns(step) && !has_returned => step.push(*change),
            _ => steps.push(Track::new(*change)),
        }
    }
    steps
}
