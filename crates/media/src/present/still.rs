//! One frame with its label: whole, cropped, enlarged or under a grid.

use clickcast_model::{Result, evidence::PixelBox, geometry::Size};

use super::{
    board::{Layout, Panel, Tag, outline},
    largest_scale,
    region::{crop_notice, project, size_of, whole},
};
use crate::{Picture, area::Area, picture::scaled};

/// The maximum tokens of a still: enough for 1280x800 and its label, pixel for pixel.
const BUDGET: usize = 1450;
const ZOOM_BUDGET: usize = 1000;
const MAX_ZOOM: f64 = 8.0;

fn layout(frame: &Picture, region: Option<PixelBox>, scale: f64) -> Layout {
    let cell = scaled(region.map_or(frame.size(), size_of), scale);
    Layout { cell, count: 1, columns: 1, is_crop: region.is_some() }
}

fn draw(frame: &Picture, region: Option<PixelBox>, label: &str, scale: f64) -> Result<(Picture, f64)> {
    let view = region.unwrap_or(whole(frame.size()));
    let panel = Panel::new(label.into(), frame.crop(view.into())?);
    Ok((layout(frame, region, scale).draw(&crop_notice(view, frame.size()), [Ok(panel)])?, scale))
}

/// The frame, or a region of it, shrunk only as far as `budget` tokens demand. Also gives the scale.
pub fn still(frame: &Picture, region: Option<PixelBox>, label: &str, budget: usize) -> Result<(Picture, f64)> {
    draw(frame, region, label, largest_scale(1.0, budget.min(BUDGET), |scale| layout(frame, region, scale).size()))
}

/// A region, enlarged by a whole factor if there is room. Also gives the scale.
pub fn zoomed(frame: &Picture, region: PixelBox, label: &str) -> Result<(Picture, f64)> {
    let scale = largest_scale(MAX_ZOOM, ZOOM_BUDGET, |scale| layout(frame, Some(region), scale).size());
    if scale < 1.5 {
        return still(frame, Some(region), label, BUDGET);
    }
    // Rounding up may cost a little more, but must not pass the limit on a side.
    let most = largest_scale(scale.round(), 2 * ZOOM_BUDGET, |scale| layout(frame, Some(region), scale).size()).floor();
    draw(frame, Some(region), &format!("{label} · enlarged {most}x"), most)
}

/// The cell in a column and a row, both from 0, of a grid of `divisions` each way.
pub fn cell_box(frame: Size, divisions: u32, (column, row): (u32, u32)) -> PixelBox {
    let (x, y) = (column * frame.width / divisions, row * frame.height / divisions);
    let (right, bottom) = ((column + 1) * frame.width / divisions, (row + 1) * frame.height / divisions);
    [x, y, (right - x).max(1), (bottom - y).max(1)]
}

/// The frame under a grid whose cells are named as in a spreadsheet. `divisions` is at most 26.
pub fn gridded(frame: &Picture, divisions: u32, label: &str) -> Result<Picture> {
    let scale = largest_scale(1.0, BUDGET, |scale| layout(frame, None, scale).size());
    let layout = layout(frame, None, scale);
    let mut picture = frame.resize(layout.cell)?;
    for (column, letter) in (0..divisions).zip('A'..='Z') {
        for row in 0..divisions {
            if let Some(area) = project(cell_box(frame.size(), divisions, (column, row)), whole(frame.size()), scale) {
                // Neighbours share their line.
                outline(&mut picture, Area { right: area.right + 1, bottom: area.bottom + 1, ..area }, 1);
                Tag::new(&format!("{letter}{}", row + 1)).draw(&mut picture, area.left, area.top);
            }
        }
    }
    layout.draw("", [Ok(Panel::new(label.into(), picture))])
}
