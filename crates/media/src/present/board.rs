//! Laying labelled pictures side by side. Labels lie outside the pictures, so they hide nothing.

use clickcast_model::{Result, geometry::Size};

use crate::{
    Picture,
    area::Area,
    overlay::{Sprite, label::label},
};

type Color = [u8; 3];

/// Mid grey, so that both light and dark pages show their edges.
const BACKDROP: Color = [84, 90, 104];
const INK: Color = [17, 20, 28];
const WHITE: Color = [255; 3];
const AMBER: Color = [255, 196, 0];
/// The colour of boxes. Few pages use it, so a box is not mistaken for page content.
const MAGENTA: Color = [224, 0, 200];
const GAP: u32 = 4;
const BAR: u32 = 24;
const TYPE_SIZE: f32 = 15.0;
const TAG_SIZE: f32 = 13.0;
/// Neighbouring pixels within this many levels hold nothing that a tag could hide.
const PLAIN: u8 = 12;
const INSET: u32 = 6;
/// The minimum width of a cropped board, which leaves room for the crop notice.
const MIN_WIDTH: u32 = 392;

pub struct Panel {
    pub label: String,
    pub picture: Picture,
    /// Whether it is cropped further than the board's other panels, which its label then says.
    pub is_crop: bool,
}

impl Panel {
    pub fn new(label: String, picture: Picture) -> Self {
        Self { label, picture, is_crop: false }
    }
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub cell: Size,
    pub count: usize,
    pub columns: usize,
    pub is_crop: bool,
}

impl Layout {
    pub fn size(self) -> Size {
        let (columns, rows) = (self.columns as u32, self.count.div_ceil(self.columns) as u32);
        let width = columns * (self.cell.width + GAP) + GAP;
        Size {
            width: if self.is_crop { width.max(MIN_WIDTH) } else { width },
            height: self.top() + rows * (BAR + self.cell.height + GAP),
        }
    }

    fn top(self) -> u32 {
        if self.is_crop { BAR + GAP } else { GAP }
    }

    /// Draws the panels on a board. `notice` is shown if they are crops.
    pub fn draw(self, notice: &str, panels: impl IntoIterator<Item = Result<Panel>>) -> Result<Picture> {
        let size = self.size();
        let mut board = Picture::filled(size, BACKDROP)?;
        if self.is_crop {
            bar(&mut board, (0, 0), size.width, notice, INK, AMBER);
        }
        let label_width = if self.columns == 1 { size.width - 2 * GAP } else { self.cell.width };
        for (position, panel) in panels.into_iter().enumerate() {
            let Panel { label, picture, is_crop } = panel?;
            let x = GAP + (position % self.columns) as u32 * (self.cell.width + GAP);
            let y = self.top() + (position / self.columns) as u32 * (BAR + self.cell.height + GAP);
            let (ink, paper) = if is_crop { (INK, AMBER) } else { (WHITE, INK) };
            bar(&mut board, (x, y), label_width, &label, ink, paper);
            paste(&mut board, &picture.resize(self.cell)?, x as usize, (y + BAR) as usize);
        }
        Ok(board)
    }
}

fn paste(board: &mut Picture, picture: &Picture, left: usize, top: usize) {
    let source = Area::whole(picture.size());
    let target = Area { left, top, right: left + source.right, bottom: top + source.bottom };
    for y in source.rows() {
        board.row_mut(target, top + y).copy_from_slice(picture.row(source, y));
    }
}

fn fill(picture: &mut Picture, area: Area, color: Color) {
    let area = area.intersection(Area::whole(picture.size()));
    if !area.is_empty() {
        area.rows().for_each(|y| picture.row_mut(area, y).fill(color));
    }
}

fn bar(board: &mut Picture, (x, y): (u32, u32), width: u32, words: &str, ink: Color, paper: Color) {
    let area = crate::area::area_of([x, y, width, BAR]).intersection(Area::whole(board.size()));
    fill(board, area, paper);
    label(words, TYPE_SIZE, ink, width.saturating_sub(2 * INSET))
        .at((x + INSET) as f32, y as f32 + 2.0)
        .draw(board, area);
}

/// Draws a line along the inside of `area`.
pub fn outline(picture: &mut Picture, area: Area, line: usize) {
    let area = area.intersection(Area::whole(picture.size()));
    fill(picture, Area { bottom: area.top + line, ..area }, MAGENTA);
    fill(picture, Area { top: area.bottom.saturating_sub(line), ..area }, MAGENTA);
    fill(picture, Area { right: area.left + line, ..area }, MAGENTA);
    fill(picture, Area { left: area.right.saturating_sub(line), ..area }, MAGENTA);
}

/// A name on a chip.
pub struct Tag(Sprite);

impl Tag {
    pub fn new(name: &str) -> Self {
        Self(label(name, TAG_SIZE, WHITE, MIN_WIDTH))
    }

    fn size(&self) -> (usize, usize) {
        (self.0.width() as usize + 3, self.0.height() as usize - 3)
    }

    pub fn draw(&self, picture: &mut Picture, left: usize, top: usize) {
        let (width, height) = self.size();
        fill(picture, Area { left, top, right: left + width, bottom: top + height }, MAGENTA);
        self.0.at(left as f32 + 2.0, top as f32 - 2.0).draw(picture, Area::whole(picture.size()));
    }

    /// Draws the tag outside `area`, at a corner where the picture is plain. If there is none, it is left out.
    pub fn attach(&self, picture: &mut Picture, area: Area) {
        let ((width, height), frame) = (self.size(), Area::whole(picture.size()));
        let area = area.intersection(frame);
        let (above, far) = (area.top.checked_sub(height), area.right.checked_sub(width));
        let corners = [
            (Some(area.left), above),
            (far, above),
            (Some(area.left), Some(area.bottom)),
            (far, Some(area.bottom)),
            (Some(area.right), Some(area.top)),
            (area.left.checked_sub(width), Some(area.top)),
        ];
        let spots = corners.into_iter().filter_map(|(left, top)| left.zip(top));
        let spots = spots.map(|(left, top)| Area { left, top, right: left + width, bottom: top + height });
        let is_plain = |spot: &Area| {
            let mut pairs = spot.rows().flat_map(|y| picture.row(*spot, y).windows(2));
            pairs.all(|pair| pair[0] != MAGENTA && pair[0][1].abs_diff(pair[1][1]) <= PLAIN)
        };
        if let Some(spot) = spots.filter(|&spot| spot.intersection(frame) == spot).find(is_plain) {
            self.draw(picture, spot.left, spot.top);
        }
    }
}
