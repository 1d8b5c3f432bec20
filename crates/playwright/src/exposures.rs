//! Covers secrets in pictures for which it is known when they were on screen, but not always where.
//!
//! A field's box is covered for as long as the field is known to be there. Otherwise the secret can be anywhere but in
//! what is unchanged since the last safe picture, so all the rest is covered.

use clickcast_media::{Picture, compare::pictures::distance};
use clickcast_model::{
    Result,
    geometry::{Rect, Size},
};

/// A time during which a page showed a secret.
#[derive(Debug, Clone)]
pub struct Exposure {
    /// The page's id in the trace. Without it, any page may have shown the secret.
    pub page: Option<String>,
    pub from: f64,
    pub until: Option<f64>,
    /// Where it was at first.
    pub area: Option<Rect>,
    /// The viewport in which `area` was measured.
    pub viewport: Option<Size>,
    /// Up to this time, nothing in the DOM has moved it from `area`.
    pub fixed_until: f64,
    /// When its text last changed.
    pub changed_at: f64,
}

impl From<f64> for Exposure {
    fn from(from: f64) -> Self {
        Self { page: None, from, until: None, area: None, viewport: None, fixed_until: from, changed_at: from }
    }
}

/// When a picture was on screen.
#[derive(Clone, Copy)]
pub struct Timing {
    pub at: f64,
    /// When the next picture came.
    pub next: f64,
    /// It is from a video, which drops no last frame, but whose clock is less exact.
    pub is_video: bool,
}

const GREY: [u8; 3] = [0xa6; 3];
/// Seconds by which a picture may be dated too early: a video's, and any other.
const LEAD: (f64, f64) = (0.1, 0.02);
/// Seconds for which a browser may go on showing what has left the DOM, as it does during a navigation.
pub const LAG: f64 = 0.5;
/// Seconds within which typed text is painted.
const PAINT_DELAY: f64 = 0.1;
/// CSS pixels by which a cover is larger than its box, for the blur of a codec.
const PADDING: f64 = 4.0;
/// The share of a field's height, at each edge, that holds its border and focus ring and not its text.
const INSET: f64 = 0.22;
const TILE: f64 = 16.0;
/// The difference in a channel that a codec's noise stays under.
const NOISE: u8 = 40;
/// The least difference from the background that counts as text, and the fewest pixels of it.
const INK: u8 = 60;
const MIN_INK_PIXELS: usize = 12;

struct Tracked {
    exposure: Exposure,
    /// The inside of the field when it was last known to be in its box.
    reference: Option<Picture>,
    /// The reference has the field's last text.
    is_complete: bool,
}

pub struct Painter {
    tracked: Vec<Tracked>,
    /// The last picture in which every secret was located, with its covers.
    safe: Option<Picture>,
    /// When the first and the last picture came in which a secret was not located.
    pub unlocated: Option<(f64, f64)>,
}

impl Painter {
    pub fn new(exposures: Vec<Exposure>) -> Self {
        let tracked =
            exposures.into_iter().map(|exposure| Tracked { exposure, reference: None, is_complete: false }).collect();
        Self { tracked, safe: None, unlocated: None }
    }

    pub fn is_empty(&self) -> bool {
        self.tracked.is_empty()
    }

    pub fn is_exposed(&self, at: f64) -> bool {
        self.tracked
            .iter()
            .any(|Tracked { exposure, .. }| at >= exposure.from && exposure.until.is_none_or(|end| at <= end + LAG))
    }

    /// Covers `areas` and the exposures. Pictures come in order of time, with `scale` pixels for each CSS pixel.
    pub fn paint(&mut self, picture: Picture, timing: Timing, scale: f64, mut areas: Vec<Rect>) -> Result<Picture> {
        let mut is_located = true;
        for Tracked { exposure, reference, is_complete } in &mut self.tracked {
            let lead = if timing.is_video { LEAD.0 } else { LEAD.1 };
            let until = exposure.until.unwrap_or(f64::INFINITY);
            if timing.at < exposure.from - lead || timing.at > until + LAG {
                continue;
            }
            let inside = exposure.area.and_then(|area| picture.crop(scaled(area, -INSET * area.height, scale)).ok());
            let is_still_there =
                inside.as_ref().zip(reference.as_ref()).is_some_and(|(now, then)| has_same_text(then, now));
            // The picture that stays on screen after the secret has gone does not show it.
            let is_final = timing.next > until + LAG && (timing.is_video || timing.at >= until);
            if is_final && until.is_finite() && !is_still_there {
                continue;
            }
            areas.extend(exposure.area);
            // An animation or a late image moves a field without a change to the DOM, so pixels take over.
            *is_complete |=
                timing.at > exposure.changed_at + lead + PAINT_DELAY && reference.as_ref().is_some_and(has_text);
            if inside.is_some() && timing.at <= exposure.fixed_until && !*is_complete {
                (*reference, *is_complete) = (inside, timing.at >= exposure.changed_at + lead);
            } else {
                is_located &= is_still_there;
            }
        }
        let mut canvas = Canvas { width: picture.width() as usize, pixels: picture.pixels().to_vec() };
        areas.into_iter().for_each(|area| canvas.fill(scaled(area, PADDING, scale), |_| GREY));
        if !is_located {
            let safe = self.safe.as_ref().filter(|safe| safe.size() == picture.size());
            canvas.cover_changes(safe.map(Picture::pixels), (TILE * scale).ceil().max(8.0));
            self.unlocated = Some((self.unlocated.map_or(timing.at, |(first, _)| first), timing.at));
        }
        let covered = Picture::from_rgb(picture.size(), canvas.pixels.into_flattened())?;
        if is_located && !self.tracked.is_empty() {
            self.safe = Some(covered.clone());
        }
        Ok(covered)
    }
}

fn scaled(area: Rect, margin: f64, scale: f64) -> Rect {
    let (width, height) = ((area.width + 2.0 * margin) * scale, (area.height + 2.0 * margin) * scale);
    Rect { x: (area.x - margin) * scale, y: (area.y - margin) * scale, width, height }
}

/// The positions of the pixels that stand out from the background.
fn ink(picture: &Picture) -> Vec<usize> {
    let all = picture.pixels().len();
    let background = *picture.pixels().to_vec().select_nth_unstable_by_key(all / 2, |pixel| pixel[1]).1;
    (0..all).filter(|&at| distance(picture.pixels()[at], background) >= INK).collect()
}

fn has_text(picture: &Picture) -> bool {
    ink(picture).len() >= MIN_INK_PIXELS
}

/// Whether `now` has the text that `then` has, allowing for a caret and for noise.
fn has_same_text(then: &Picture, now: &Picture) -> bool {
    let is_same = |at: &usize| distance(then.pixels()[*at], now.pixels()[*at]) <= NOISE;
    let (ink, all) = (ink(then), then.pixels().len());
    then.size() == now.size()
        && ink.len() >= MIN_INK_PIXELS
        && ink.iter().copied().filter(is_same).count() * 5 >= ink.len() * 4
        && (0..all).filter(is_same).count() * 10 >= all * 9
}

struct Canvas {
    width: usize,
    pixels: Vec<[u8; 3]>,
}

impl Canvas {
    /// The positions of the pixels that `area` touches.
    fn positions(&self, area: Rect) -> impl Iterator<Item = usize> + Clone + use<> {
        let width = self.width;
        let span =
            |from: f64, length: f64, limit: usize| from.floor() as usize..((from + length).ceil() as usize).min(limit);
        let columns = span(area.x, area.width, width);
        span(area.y, area.height, self.pixels.len() / width)
            .flat_map(move |y| columns.clone().map(move |x| y * width + x))
    }

    fn fill(&mut self, area: Rect, colour: impl Fn(usize) -> [u8; 3]) {
        self.positions(area).for_each(|position| self.pixels[position] = colour(position));
    }

    /// Leaves no pixel of the picture itself: each tile becomes that of `safe`, one flat colour, or grey.
    fn cover_changes(&mut self, safe: Option<&[[u8; 3]]>, side: f64) {
        let tiles = |pixels: usize| (0..pixels).step_by(side as usize).map(|start| start as f64);
        let mut covered = Vec::new();
        for y in tiles(self.pixels.len() / self.width) {
            for x in tiles(self.width) {
                let tile = Rect { x, y, width: side, height: side };
                let positions = self.positions(tile);
                let first = self.pixels[y as usize * self.width + x as usize];
                let is_flat = positions.clone().all(|at| distance(self.pixels[at], first) <= NOISE / 2);
                let is_same =
                    |safe: &&[[u8; 3]]| positions.clone().all(|at| distance(self.pixels[at], safe[at]) <= NOISE);
                match safe.filter(is_same) {
                    Some(safe) => self.fill(tile, |at| safe[at]),
                    None if is_flat => self.fill(tile, |_| first),
                    // Wider than the tile, so that the gaps between large digits do not show.
                    None => covered.push(Rect { x: x - side / 2.0, width: side * 2.0, ..tile }),
                }
            }
        }
        covered.into_iter().for_each(|tile| self.fill(tile, |_| GREY));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECRET: [u8; 3] = [200, 0, 0];

    /// A white picture with stripes of the secret's colour in `field`.
    fn showing(field: Option<Rect>) -> Picture {
        let mut canvas = Canvas { width: 200, pixels: vec![[255; 3]; 200 * 150] };
        let stripes = |at: usize| if at.is_multiple_of(4) { SECRET } else { [255; 3] };
        field.into_iter().for_each(|field| canvas.fill(field, stripes));
        Picture::from_rgb(Size { width: 200, height: 150 }, canvas.pixels.into_flattened()).unwrap()
    }

    #[test]
    fn a_secret_is_covered_wherever_it_moves() {
        let mut random = fastrand::Rng::with_seed(11);
        for round in 0..40 {
            let area = Rect { x: 20.0, y: 40.0, width: 80.0, height: 20.0 };
            let known = (round % 2 == 0).then_some(area);
            let mut painter = Painter::new(vec![Exposure { area: known, fixed_until: 2.0, ..Exposure::from(1.0) }]);
            let moved = Rect { x: random.u8(..120).into(), y: random.u8(70..130).into(), ..area };
            for (at, field) in [(0.0, None), (1.5, Some(area)), (3.0, Some(area)), (4.0, Some(moved))] {
                let timing = Timing { at, next: at + 1.0, is_video: false };
                let covered = painter.paint(showing(field), timing, 1.0, Vec::new()).unwrap();
                assert!(!covered.pixels().contains(&SECRET), "round {round}, at {at}");
                assert_eq!(covered.pixels()[199], [255; 3]);
            }
            assert_eq!(painter.unlocated, Some((if known.is_some() { 4.0 } else { 1.5 }, 4.0)));
        }
    }
}
