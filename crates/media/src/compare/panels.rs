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
        Ok(Panel { label: label.clone(), picture })
    });
    let layout = Layout { cell, count: named.len(), columns, is_crop: view != whole(frame) };
    layout.draw(&crop_notice(view, frame), panels)
}

/// A board of before, after and difference: whole frames, with close-ups below them.
pub fn of_pair(before: &Picture, after: &Picture, pair: &Pair, difference: &Difference) -> Result<Picture> {
    let (frame, highlighted) = (after.size(), difference.highlighted(after));
    let whole = whole(frame);
    let named = [
        (format!("before {} s", seconds(pair.before_time)), before),
        (format!("after {} s", seconds(pair.after_time)), after),
        (format!("difference: {} px", pair.changed_pixels), &highlighted),
    ];
    let boxes = if pair.regions.len() <= MAX_BOXES { &pair.regions[..] } else { &[] };
    let overview = board(&named, whole, boxes, 3)?;

    let all = view(union(pair.regions.iter().copied()).unwrap_or(whole), frame);
    let largest = pair.regions.iter().max_by_key(|[.., width, height]| width * height);
    let close = largest.filter(|_| f64::from(all[2]) > WIDTH / 3.0).map_or(all, |&region| view(region, frame));
    if close == whole { Ok(overview) } else { stacked(&overview, &board(&named, close, boxes, 3)?) }
}

fn stacked(top: &Picture, bottom: &Picture) -> Result<Picture> {
    let width = top.width().max(bottom.width());
    let [top, bottom] = [top, bottom].map(|part| part.cut_or_extend(Size { width, height: part.height() }));
    let (top, bottom) = (top?, bottom?);
    let rgb = [top.pixels().as_flattened(), bottom.pixels().as_flattened()].concat();
    Picture::from_rgb(Size { width, height: top.height() + bottom.height() }, rgb)
}
