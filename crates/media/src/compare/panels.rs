//! The pictures that show a difference.

use clickcast_model::{
    Result,
    comparison::Pair,
    evidence::PixelBox,
    geometry::{Rect, Size},
};

use super::pictures::{Difference, outline};
use crate::{
    Picture,
    area::{Area, area_of, box_of},
    picture::scaled,
    present::{
        board::{Layout, Panel},
        region::crop_notice,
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
    if share(view, frame) > 0.5 { box_of(Area::whole(frame)) } else { view }
}

/// One view of several pictures of one size. Boxes are red edged with white, so that one of the two always shows.
pub fn board(named: &[(String, &Picture)], view: PixelBox, boxes: &[PixelBox], columns: usize) -> Result<Picture> {
    let ([x, y, width, height], frame) = (view.map(f64::from), named[0].1.size());
    let factor = (WIDTH / columns as f64 / width).min(CELL_HEIGHT / height).min(2.0);
    let cell = scaled(Size { width: view[2], height: view[3] }, factor);
    let seen = area_of(view);
    let boxes = boxes.iter().map(|&place| area_of(place).intersection(seen)).filter(|area| !area.is_empty());
    let panels = named.iter().map(|(label, picture)| {
        let mut picture = picture.crop(Rect { x, y, width, height })?.resize(cell)?;
        for (margin, thickness, color) in [(3, 4, [255; 3]), (4, 2, [0xff, 0x28, 0x28])] {
            for area in boxes.clone() {
                let at = |position: usize, origin: usize| ((position - origin) as f64 * factor).round() as usize;
                let (left, right) = (at(area.left, seen.left), at(area.right, seen.left));
                let (top, bottom) = (at(area.top, seen.top), at(area.bottom, seen.top));
                outline(&mut picture, Area { left, top, right, bottom }.grown(margin), thickness, color);
            }
        }
        Ok(Panel { label: label.clone(), picture })
    });
    let layout = Layout { cell, count: named.len(), columns, is_crop: seen != Area::whole(frame) };
    layout.draw(&crop_notice(view, frame), panels)
}

/// A board of before, after and difference: whole frames, with close-ups below them.
pub fn of_pair(before: &Picture, after: &Picture, pair: &Pair, difference: &Difference) -> Result<Picture> {
    let (frame, highlighted) = (after.size(), difference.highlighted(after));
    let whole = box_of(Area::whole(frame));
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
