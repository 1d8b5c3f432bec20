//! Geometry helpers for pixel boxes.

use clickcast_model::{evidence::PixelBox, geometry::Size};

use crate::area::{Area, area_of, box_of};

pub(crate) fn whole(size: Size) -> PixelBox {
    [0, 0, size.width, size.height]
}

pub(crate) fn size_of([_, _, width, height]: PixelBox) -> Size {
    Size { width, height }
}

/// How much of a frame a box covers, from 0 to 1.
pub fn share([_, _, width, height]: PixelBox, frame: Size) -> f64 {
    f64::from(width) * f64::from(height) / (f64::from(frame.width) * f64::from(frame.height))
}

pub fn union(boxes: impl IntoIterator<Item = PixelBox>) -> Option<PixelBox> {
    boxes.into_iter().map(area_of).reduce(Area::union).map(box_of)
}

/// The box with a margin, at least of size `least`, and slid into the frame.
pub fn surround([x, y, width, height]: PixelBox, margin: u32, least: Size, frame: Size) -> PixelBox {
    let along = |start: u32, length: u32, least: u32, side: u32| {
        let wanted = (length + 2 * margin).max(least).min(side);
        ((start + length / 2).saturating_sub(wanted / 2).min(side - wanted), wanted)
    };
    let ((x, width), (y, height)) =
        (along(x, width, least.width, frame.width), along(y, height, least.height, frame.height));
    [x, y, width, height]
}

/// Where `area` falls in a picture of `region` at `scale`, if it does.
pub(crate) fn project(area: PixelBox, region: PixelBox, scale: f64) -> Option<Area> {
    let origin = area_of(region);
    let inside = Some(area_of(area).intersection(origin)).filter(|inside| !inside.is_empty())?;
    let place = |value: usize, start: usize| ((value - start) as f64 * scale).round() as usize;
    Some(Area {
        left: place(inside.left, origin.left),
        top: place(inside.top, origin.top),
        right: place(inside.right, origin.left),
        bottom: place(inside.bottom, origin.top),
    })
}

/// The words that announce a crop.
pub(crate) fn crop_notice([x, y, width, height]: PixelBox, frame: Size) -> String {
    format!("CROP {x},{y},{width},{height} of {}x{}", frame.width, frame.height)
}
