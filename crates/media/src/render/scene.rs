//! What lies under a reel's overlays: a view of a recorded frame, in its window, on the background.

use clickcast_model::{
    Result,
    geometry::Rect,
    settings::{Grid, ReelSettings},
};

use super::{layout::Layout, view::View};
use crate::{
    Picture,
    area::Area,
    overlay::{Sprite, Surface, grid::grid, theme::Colors, window::background},
    store::{Playback, Recording},
    tiles::Tiles,
};

/// What shows beside a frame that does not have the shape of the viewport.
const BACKDROP: [u8; 3] = [32, 35, 43];
/// How far resampling spreads a pixel, in pixels of the larger picture.
const FILTER_REACH: f64 = 3.0;

pub struct Scene {
    playback: Playback,
    layout: Layout,
    colors: Colors,
    frame: Option<usize>,
    /// `None` until the page has been drawn.
    view: Option<View>,
    page: Picture,
    /// The grid measures the page, so it is zoomed with the page.
    grid: Option<Sprite>,
    corners: Vec<Sprite>,
    picture: Picture,
}

impl Scene {
    pub fn new(recording: &Recording, layout: Layout, settings: &ReelSettings) -> Result<Self> {
        let (meta, colors) = (recording.meta(), Colors::of(settings.theme, settings.format));
        let over_page = |settings: Grid| grid(Surface::new(meta.canvas(), meta.scale), settings);
        Ok(Self {
            playback: recording.playback(),
            layout,
            colors,
            frame: None,
            view: None,
            page: Picture::filled(meta.canvas(), [255; 3])?,
            grid: settings.grid.map(over_page),
            corners: Vec::new(),
            picture: background(layout.size, &colors)?,
        })
    }

    /// Draws the window frame, if there is one. It comes before the first `update`.
    pub fn draw_window(&mut self, title: &str) {
        if let Some(window) = self.layout.window {
            window.draw(&mut self.picture, self.layout.surface(), &self.colors, title);
            self.corners = window.corners(&self.picture, self.layout.surface());
        }
    }

    pub fn picture(&self) -> &Picture {
        &self.picture
    }

    /// Shows another frame or view, and returns the tiles that this changed.
    pub fn update(&mut self, frame: Option<usize>, view: View) -> Result<Tiles> {
        let changed = self.load_frame(frame)?.areas();
        let areas: Vec<_> = match self.view.replace(view) == Some(view) {
            true => changed.into_iter().map(|area| self.in_reel(area, view)).filter(|area| !area.is_empty()).collect(),
            false => vec![self.layout.page],
        };
        let mut damage = Tiles::none(self.layout.size);
        let Some(bounds) = areas.iter().copied().reduce(Area::union) else { return Ok(damage) };
        let target = self.layout.page;
        let resampled = match self.is_one_to_one(view) {
            true => None,
            false => Some(self.page.resample_part(self.in_page(bounds, view), bounds.size())?),
        };
        let (source, origin) = resampled.as_ref().map_or((&self.page, target), |resampled| (resampled, bounds));
        for area in areas {
            self.picture.paste(source, (origin.left, origin.top), area);
            self.corners.iter().for_each(|corner| corner.draw(&mut self.picture, area));
            damage.add_area(area);
        }
        Ok(damage)
    }

    fn is_one_to_one(&self, view: View) -> bool {
        view.is_whole() && self.layout.page.size() == self.page.size()
    }

    /// The part of the recorded page that `area` of the reel shows.
    fn in_page(&self, area: Area, view: View) -> Rect {
        let (shown, target) = (view.in_pixels(self.page.size()), self.layout.page);
        let (across, down) = (shown.width / target.width() as f64, shown.height / target.height() as f64);
        Rect {
            x: shown.x + (area.left - target.left) as f64 * across,
            y: shown.y + (area.top - target.top) as f64 * down,
            width: area.width() as f64 * across,
            height: area.height() as f64 * down,
        }
    }

    /// The pixels of the reel that `area` of the recorded page bears on.
    fn in_reel(&self, area: Area, view: View) -> Area {
        let (shown, target) = (view.in_pixels(self.page.size()), self.layout.page);
        let scale = target.width() as f64 / shown.width;
        let reach = if self.is_one_to_one(view) { 0.0 } else { FILTER_REACH * scale.max(1.0) };
        let x = |at: usize, by: f64| (target.left as f64 + (at as f64 - shown.x) * scale + by) as usize;
        let y = |at: usize, by: f64| (target.top as f64 + (at as f64 - shown.y) * scale + by) as usize;
        let (left, top) = (x(area.left, -reach), y(area.top, -reach));
        Area { left, top, right: x(area.right, reach), bottom: y(area.bottom, reach) }.intersection(target)
    }

    fn load_frame(&mut self, frame: Option<usize>) -> Result<Tiles> {
        let size = self.page.size();
        let Some(index) = frame.filter(|_| frame != self.frame) else { return Ok(Tiles::none(size)) };
        self.frame = frame;
        let recorded = self.playback.seek(index)?;
        let mut altered = (recorded.size() != size).then(|| recorded.fitted(size, BACKDROP)).transpose()?;
        if let Some(grid) = &self.grid {
            grid.draw(altered.get_or_insert_with(|| recorded.clone()), Area::whole(size));
        }
        let next = altered.as_ref().unwrap_or(recorded);
        let changed = Tiles::changed(&self.page, next);
        changed.areas().into_iter().for_each(|area| self.page.copy_from(next, area));
        Ok(changed)
    }
}
