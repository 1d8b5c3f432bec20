//! Masks moving content, such as a video, out of two settled frames, and keeps whatever lies on top of it.

use clickcast_model::{evidence::PixelBox, geometry::Size};

use super::pictures::{FILL_THRESHOLD, distance};
use crate::{
    Picture,
    area::{Area, area_of},
};

/// The maximum boxes of a mask. One with more is noise, and is drawn in part.
const MAX_BOXES: usize = 20_000;

pub struct Frame {
    pub picture: Picture,
    /// The same frame, with the `covered` boxes in one flat colour.
    pub steady: Option<Picture>,
    pub covered: Vec<PixelBox>,
}

/// A set of a picture's pixels.
#[derive(Clone)]
pub struct Mask {
    size: Size,
    pixels: Vec<bool>,
}

impl Mask {
    pub fn of(size: Size, boxes: &[PixelBox]) -> Self {
        let whole = Area::whole(size);
        let mut pixels = vec![false; whole.right * whole.bottom];
        for area in boxes.iter().map(|&place| area_of(place).intersection(whole)).filter(|area| !area.is_empty()) {
            area.rows().for_each(|y| pixels[y * whole.right..][area.left..area.right].fill(true));
        }
        Self { size, pixels }
    }

    fn from_fn(size: Size, holds: impl Fn(usize) -> bool) -> Self {
        Self { size, pixels: (0..size.width as usize * size.height as usize).map(holds).collect() }
    }

    /// The pixels for which `test` holds with themselves or with one of their four neighbours.
    fn near(size: Size, test: impl Fn(usize, usize) -> bool) -> Self {
        let (width, height) = (size.width as usize, size.height as usize);
        Self::from_fn(size, |at| {
            let (x, y) = (at % width, at / width);
            test(at, at)
                || (x > 0 && test(at, at - 1))
                || (x + 1 < width && test(at, at + 1))
                || (y > 0 && test(at, at - width))
                || (y + 1 < height && test(at, at + width))
        })
    }

    pub fn percent(&self) -> f64 {
        100.0 * self.pixels.iter().filter(|&&held| held).count() as f64 / self.pixels.len() as f64
    }

    /// Runs of pixels, joined where one lies exactly below another.
    pub fn boxes(&self) -> Vec<PixelBox> {
        let (mut boxes, mut above) = (Vec::<PixelBox>::new(), Vec::<usize>::new());
        for (y, row) in (0..).zip(self.pixels.chunks(self.size.width as usize)) {
            let (mut x, mut reached) = (0, Vec::new());
            for run in row.chunk_by(|a, b| a == b) {
                let width = run.len() as u32;
                if run[0] && boxes.len() < MAX_BOXES {
                    let same = above.iter().copied().find(|&known| boxes[known][0] == x && boxes[known][2] == width);
                    let position = same.unwrap_or_else(|| {
                        boxes.push([x, y, width, 0]);
                        boxes.len() - 1
                    });
                    boxes[position][3] += 1;
                    reached.push(position);
                }
                x += width;
            }
            above = reached;
        }
        boxes
    }

    fn copy(&self, from: &Picture, to: &mut Picture) {
        let whole = Area::whole(self.size);
        for (y, row) in self.pixels.chunks(whole.right).enumerate() {
            for ((pixel, source), _) in
                to.row_mut(whole, y).iter_mut().zip(from.row(whole, y)).zip(row).filter(|(_, held)| **held)
            {
                *pixel = *source;
            }
        }
    }
}

/// Where a covered element shows in the picture. Neighbours count, since a pixel can have the cover's colour by chance.
fn showing(picture: &Picture, steady: &Picture) -> Mask {
    let (real, flat) = (picture.pixels(), steady.pixels());
    Mask::near(picture.size(), |_, at| real[at] != flat[at])
}

fn edges(picture: &Picture) -> Mask {
    let pixels = picture.pixels();
    Mask::near(picture.size(), |at, beside| distance(pixels[at], pixels[beside]) > FILL_THRESHOLD)
}

/// Before and after as they are to be compared, and the pixels that are left out, those to `ignore` included.
pub fn without_motion(frames: [Frame; 2], moving: &[PixelBox], ignore: &[PixelBox]) -> ([Picture; 2], Mask) {
    let size = frames[1].picture.size();
    let is_comparable = frames[0].picture.size() == size;
    if !is_comparable || moving.is_empty() {
        return (frames.map(|frame| frame.picture), Mask::of(size, if is_comparable { ignore } else { &[] }));
    }
    let (moving, ignored) = (Mask::of(size, moving), Mask::of(size, ignore));
    let covered = Mask::of(size, &[&frames[0].covered[..], &frames[1].covered[..]].concat());
    let [(mut before, old), (after, new)] =
        frames.map(|frame| (frame.picture, frame.steady.filter(|steady| steady.size() == size)));
    let shown: Vec<_> = [(&before, &old), (&after, &new)]
        .into_iter()
        .filter_map(|(picture, steady)| Some(showing(picture, steady.as_ref()?)))
        .collect();
    let in_motion = Mask::from_fn(size, |at| {
        let is_on_top = covered.pixels[at] && !shown.is_empty() && shown.iter().all(|shown| !shown.pixels[at]);
        moving.pixels[at] && !is_on_top
    });
    let (Some(mut old), Some(mut new)) = (old, new) else {
        // Only what is opaque over the moving thing can be compared.
        in_motion.copy(&after, &mut before);
        return ([before, after], Mask::from_fn(size, |at| ignored.pixels[at] || in_motion.pixels[at]));
    };
    // Translucent text and cards are compared too, against the flat colour.
    let drawn = edges(&new);
    let at_rest = Mask::from_fn(size, |at| covered.pixels[at] && !moving.pixels[at]);
    at_rest.copy(&before, &mut old);
    at_rest.copy(&after, &mut new);
    Mask::from_fn(size, |at| moving.pixels[at] && !covered.pixels[at]).copy(&new, &mut old);
    let is_compared = |at: usize| covered.pixels[at] && (drawn.pixels[at] || old.pixels()[at] != new.pixels()[at]);
    let left_out = Mask::from_fn(size, |at| ignored.pixels[at] || (in_motion.pixels[at] && !is_compared(at)));
    ([old, new], left_out)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: Size = Size { width: 60, height: 40 };
    const WHOLE: PixelBox = [0, 0, 60, 40];

    /// A video of noise that fills the frame, under an opaque card if one is given.
    fn frame(rng: &mut fastrand::Rng, card: Option<(PixelBox, u8)>, has_steady: bool) -> Frame {
        let noise = (0..SIZE.width * SIZE.height * 3).map(|_| rng.u8(..)).collect();
        let mut pictures = [Picture::from_rgb(SIZE, noise).unwrap(), Picture::filled(SIZE, [172, 153, 119]).unwrap()];
        if let Some((place, grey)) = card {
            for picture in &mut pictures {
                Mask::of(SIZE, &[place]).copy(&Picture::filled(SIZE, [grey; 3]).unwrap(), picture);
            }
        }
        let [picture, steady] = pictures;
        Frame { picture, steady: has_steady.then_some(steady), covered: if has_steady { vec![WHOLE] } else { vec![] } }
    }

    #[test]
    fn a_card_over_a_video_is_compared_and_the_video_is_not() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..100 {
            let place = [rng.u32(0..30), rng.u32(0..20), rng.u32(3..30), rng.u32(3..20)];
            let (grey, is_changed, has_steady) = (rng.u8(..100), rng.bool(), rng.bool());
            let before = frame(&mut rng, Some((place, grey)), has_steady);
            let after = frame(&mut rng, Some((place, grey + u8::from(is_changed))), true);
            let ([before, after], left_out) = without_motion([before, after], &[WHOLE], &[]);
            assert_eq!(before.pixels() != after.pixels(), is_changed);
            assert!(left_out.percent() < 100.0);
            assert!(Mask::of(SIZE, &left_out.boxes()).pixels == left_out.pixels);

            let bare = [frame(&mut rng, None, has_steady), frame(&mut rng, None, true)];
            assert_eq!(without_motion(bare, &[WHOLE], &[]).1.percent(), 100.0);
        }
    }
}
