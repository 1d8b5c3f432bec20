//! The pictures that show a difference.

use clickcast_model::{Result, comparison::Pair, evidence::PixelBox, geometry::Size};

use super::pictures::{Difference, outline};
use crate::{
    Picture,
    picture::scaled,
    present::{
        board::{Layout, Panel},
        region::{crop_notice, project, size_of, whole},
        seconds, share, surround, union,
    },
};

/// The maximum width, with the gaps, that a model reads without scaling.
const WIDTH: f64 = 1536.0;
const CELL_HEIGHT: f64 = 640.0;
/// The maximum boxes to draw. More would hide the image.
const MAX_BOXES: usize = 12;

/// `subject` with some of its surroundings, or the whole frame where that is little more.
pub fn view(subject: PixelBox, frame: Size) -> PixelBox {
    let view = surround(subject, 60, Size { width: 256, height: 160 }, frame);
    if share(view, frame) > 0.5 { whole(frame) } else { view }
}

/// One view of several pictures of one size. Boxes are red edged with white, so that one of the two always shows.
pub fn board(named: &[(String, &Picture)], view: PixelBox, boxes: &[PixelBox], columns: usize) -> Result<Picture> {
    let ([_, _, width, height], frame) = (view.map(f64::from), named[0].1.size());
    let factor = (WIDTH / columns as f64 / width).min(CELL_HEIGHT / height).min(2.0);
    let cell = scaled(size_of(view), factor);
    let boxes = boxes.iter().filter_map(|&place| project(place, view, factor));
    let panels = named.iter().map(|(label, picture)| {
        let mut picture = picture.crop(view.into())?.resize(cell)?;
        for (margin, thickness, color) in [(3, 4, [255; 3]), (4, 2, [0xff, 0x28, 0x28])] {
            for area in boxes.clone() {
                outline(&mut picture, area.grown(margin), thickness, color);
            }
        }
        Ok(Panel::new(label.clone(), picture))
    });
    let layout = Layout { cell, count: named.len(), columns, is_crop: view != whole(frame) };
    layout.draw(&crop_notice(view, frame), panels)
}

/// Two frames and their difference, from which every picture of a change is drawn.
pub struct Panels {
    /// Before and after.
    pub frames: [Picture; 2],
    pub difference: Difference,
}

impl Panels {
    /// The changed pixels in red, on a grey copy of after.
    pub fn highlighted(&self) -> Picture {
        self.difference.highlighted(&self.frames[1])
    }

    /// Around all the regions, or the largest if they lie far apart. `None` if that is most of the frame.
    fn close_view(&self) -> Option<PixelBox> {
        let (frame, regions) = (self.frames[1].size(), self.difference.regions());
        let all = view(union(regions.iter().copied())?, frame);
        let largest = regions.iter().max_by_key(|[.., width, height]| width * height);
        let close = largest.filter(|_| f64::from(all[2]) > WIDTH / 3.0).map_or(all, |&region| view(region, frame));
        (close != whole(frame)).then_some(close)
    }

    /// Crops of before, after and the changed pixels, for frames of one size.
    pub fn close_ups(&self) -> Result<Option<[Picture; 3]>> {
        let Some(place) = self.close_view() else { return Ok(None) };
        let crop = |picture: &Picture| picture.crop(place.into());
        Ok(Some([crop(&self.frames[0])?, crop(&self.frames[1])?, crop(&self.highlighted())?]))
    }

    /// Before, after and the changed pixels in one picture: whole frames, with close-ups below them.
    pub fn board(&self, pair: &Pair) -> Result<Picture> {
        let ([before, after], highlighted) = (&self.frames, self.highlighted());
        let named = [
            (format!("before {} s", seconds(pair.before_time)), before),
            (format!("after {} s", seconds(pair.after_time)), after),
            (format!("difference: {} px", pair.changed_pixels), &highlighted),
        ];
        let boxes = if pair.regions.len() <= MAX_BOXES { &pair.regions[..] } else { &[] };
        let overview = board(&named, whole(after.size()), boxes, 3)?;
        match self.close_view() {
            Some(close) => stacked(&overview, &board(&named, close, boxes, 3)?),
            None => Ok(overview),
        }
    }
}

fn stacked(top: &Picture, bottom: &Picture) -> Result<Picture> {
    let width = top.width().max(bottom.width());
    let [top, bottom] = [top, bottom].map(|part| part.cut_or_extend(Size { width, height: part.height() }));
    let (top, bottom) = (top?, bottom?);
    let rgb = [top.pixels().as_flattened(), bottom.pixels().as_flattened()].concat();
    Picture::from_rgb(Size { width, height: top.height() + bottom.height() }, rgb)
}
