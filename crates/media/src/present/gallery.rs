//! A sheet of frames that the caller chose and named.

use clickcast_model::{Error, Result, evidence::PixelBox};
use tokio_util::sync::CancellationToken;

use super::{
    board::{Layout, Panel},
    each_of, largest_scale,
    region::{crop_notice, size_of, whole},
};
use crate::{Picture, area::Area, footage::Footage, picture::scaled};

const BUDGET: usize = 1750;
const EMPTY: [u8; 3] = [52, 56, 66];
/// The minimum cell width, which leaves room for a label.
const MIN_WIDTH: u32 = 300;

/// Draws labelled pictures of one size, as large as `budget` tokens allow.
pub fn picture_gallery(cells: Vec<(String, Picture)>, budget: usize) -> Result<Picture> {
    let size = cells.first().ok_or_else(|| Error::internal("a gallery needs a picture"))?.1.size();
    let layout = |columns, scale| Layout { cell: scaled(size, scale), count: cells.len(), columns, is_crop: false };
    let scales =
        (1..=cells.len()).map(|columns| (columns, largest_scale(1.0, budget, |scale| layout(columns, scale).size())));
    let (columns, scale) = scales.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((1, 1.0));
    layout(columns, scale).draw("", cells.into_iter().map(|(label, picture)| Ok(Panel::new(label, picture))))
}

/// Draws the gallery. Each cell is a label and its frame; one with no frame is left empty.
pub fn gallery(
    footage: &Footage,
    cells: &[(String, Option<usize>)],
    columns: usize,
    region: Option<PixelBox>,
    cancel: &CancellationToken,
) -> Result<Picture> {
    let view = region.unwrap_or(whole(footage.size()));
    let layout = |scale| {
        let mut cell = scaled(size_of(view), scale);
        cell.width = cell.width.max(MIN_WIDTH);
        Layout { cell, count: cells.len(), columns, is_crop: region.is_some() }
    };
    let scale = largest_scale(1.0, BUDGET, |scale| layout(scale).size());
    let layout = layout(scale);

    let mut pictures = Vec::new();
    let frames: Vec<_> = cells.iter().filter_map(|cell| cell.1).collect();
    each_of(footage, &frames, cancel, |_, picture| {
        pictures.push(picture.crop(view.into())?.resize(scaled(size_of(view), scale))?);
        Ok(())
    })?;
    let mut pictures = pictures.into_iter();
    let panels = cells.iter().map(|(label, frame)| {
        let mut cell = Picture::filled(layout.cell, EMPTY)?;
        if let Some(picture) = frame.and_then(|_| pictures.next()) {
            cell.copy_from(&picture, Area::whole(picture.size()));
        }
        Ok(Panel::new(label.clone(), cell))
    });
    layout.draw(&crop_notice(view, footage.size()), panels)
}
