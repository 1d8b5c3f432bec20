//! Links successive changes in one place into tracks, so that one animation cannot hide another event.

use super::{
    Scene,
    change::{Change, Sketch, near, pixels, same_place, share_inside},
};
use crate::area::Area;

/// With this many frames, a track is an animation and no longer a few separate changes.
pub const ANIMATED: usize = 5;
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
        let is_near = near(area, change.area, NEAR) || has_leapt(scene, last, change);
        (is_near && !foreign && !unlike).then(|| {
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
pub fn link(scene: &Scene) -> Vec<Track> {
    let mut tracks: Vec<Track> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for change in without_carets(&scene.trace.changes) {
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
    let tracks = gather(tracks, |a, b| {
        is_same_typing(scene, a, b)
            || is_same_travel(scene, a, b)
            || is_same_fade(scene, a, b)
            || is_same_motion(scene, a, b)
    });
    if scene.lossless { tracks } else { without_noise(scene, &tracks) }
}

/// Drops blinking carets. A growing bar or a moving edge has the same shape, but advances to the next column.
fn without_carets(changes: &[Change]) -> impl Iterator<Item = &Change> {
    changes.iter().enumerate().filter_map(move |(position, change)| {
        let around = &changes[position.saturating_sub(24)..(position + 24).min(changes.len())];
        let beside = |side: fn(Area, Area) -> bool| {
            around
                .iter()
                .any(|other| other.caret_shaped && near(change.area, other.area, 3) && side(change.area, other.area))
        };
        let advances = || beside(|own, other| other.left < own.left) && beside(|own, other| other.right > own.right);
        let undone = || {
            around.iter().any(|other| {
                other.caret_shaped && other.sketch.likeness(&change.sketch) < -0.8 && near(change.area, other.area, 0)
            })
        };
        (!change.caret_shaped || (advances() && !undone())).then_some(change)
    })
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

/// Whether two tracks are letters typed on one line of a field, however slowly.
fn is_same_typing(scene: &Scene, earlier: &Track, later: &Track) -> bool {
    let line = (64.0 * scene.scale) as usize;
    earlier.area.union(later.area).height() <= line
        && near(earlier.area, later.area, NEAR)
        && scene.is_typing(scene.time(earlier.first()), scene.time(later.first()))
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

/// Drops specks, and the codec's touching up of what changed a moment before.
fn without_noise(scene: &Scene, tracks: &[Track]) -> Vec<Track> {
    let is_noise = |position: usize, track: &Track| {
        let strength = track.changes.iter().map(|change| change.sketch.size()).fold(0.0, f32::max);
        let touches_up = |other: &Track| {
            let since = scene.time(track.first()) - scene.time(other.last());
            other.first() < track.first()
                && since <= if track.is_faint() { 5.0 } else { scene.pause }
                && share_inside(track.area, other.area.grown(16)) > 0.8
                && other.changes.iter().any(|change| change.sketch.size() > strength * 10.0)
                && (track.is_faint() || (since > 0.0 && !track.is_animated()))
        };
        // Tiles that fall behind a fade or an animation, and catch up later.
        let straggles = |other: &Track| {
            let (from, to) = (scene.time(other.first()), scene.time(other.last()) + 2.0 * scene.pause);
            other.changes.len() >= 3
                && !other.moves()
                && !track.changes[0].apart
                && scene.share(other.area) < 0.25
                && (from..=to).contains(&scene.time(track.first()))
                && share_inside(track.area, other.area.grown(8)) > 0.8
                && pixels(track.area) * 4 < pixels(other.area)
                && track.net().size() * 4.0 < other.furthest().1
        };
        let speck = track.area.width().max(track.area.height()) <= 24 || pixels(track.area) < 300;
        let undone = |other: &Track| near(track.area, other.area, 0) && other.net().likeness(&track.net()) < -0.6;
        let small_and_faint = track.is_faint() && pixels(track.area) < 600;
        let around = &tracks[position.saturating_sub(64)..(position + 64).min(tracks.len())];
        if track.is_faint() && speck {
            return !track.is_animated();
        }
        around.iter().any(straggles)
            || around.iter().filter(|other| touches_up(other)).any(|cause| {
                let blurred = track.is_faint() && scene.time(track.first()) - scene.time(cause.last()) < 0.4;
                blurred || small_and_faint || !around.iter().any(undone)
            })
    };
    let kept = tracks.iter().enumerate().filter(|(position, track)| !is_noise(*position, track));
    kept.map(|(_, track)| track.clone()).collect()
}
