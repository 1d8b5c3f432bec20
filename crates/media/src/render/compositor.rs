//! Laying overlays on the page, redrawing only what changed, and handing each distinct picture to the encoder.

use clickcast_model::Result;

use super::view::View;
use crate::{
    Picture,
    area::Area,
    encode::{Encoder, Frame, Note},
    overlay::Sprite,
    store::{Playback, Recording},
    tiles::Tiles,
};

/// What shows beside a frame that does not have the shape of the reel.
const BACKDROP: [u8; 3] = [32, 35, 43];

pub struct Compositor {
    playback: Playback,
    encoder: Box<dyn Encoder>,
    frame: Option<usize>,
    page: Picture,
    /// The grid measures the page, so it is zoomed with the page.
    grid: Option<Sprite>,
    /// The zoomed view and its pixels. `None` while the whole page is in view.
    closeup: Option<(View, Picture)>,
    sprites: Vec<Sprite>,
    canvas: Picture,
    /// The frame on the canvas, held back until its duration is known.
    pending: Option<Pending>,
    total_ticks: u64,
}

struct Pending {
    damage: Tiles,
    ticks: u32,
    note: Note,
}

impl Compositor {
    pub fn new(recording: &Recording, grid: Option<Sprite>, encoder: Box<dyn Encoder>) -> Result<Self> {
        let page = Picture::filled(recording.meta().canvas(), [255; 3])?;
        let (playback, canvas) = (recording.playback(), page.clone());
        Ok(Self {
            playback,
            encoder,
            frame: None,
            page,
            grid,
            closeup: None,
            sprites: Vec::new(),
            canvas,
            pending: None,
            total_ticks: 0,
        })
    }

    /// Shows a view of a recorded frame under `sprites`, bottom one first, for a number of ticks.
    pub fn show(
        &mut self,
        frame: Option<usize>,
        view: View,
        sprites: Vec<Sprite>,
        ticks: u32,
        note: Note,
    ) -> Result<()> {
        self.total_ticks += u64::from(ticks);
        let turned = self.load_frame(frame)?;
        let mut damage = self.look(view, turned)?;
        // A frame in motion was encoded at low quality, so redraw everything once the motion ends.
        if !note.passing && self.pending.as_ref().is_some_and(|pending| pending.note.passing) {
            damage = Tiles::all(self.canvas.size());
        }
        let gone = self.sprites.iter().filter(|sprite| !sprites.contains(sprite));
        let come = sprites.iter().filter(|sprite| !self.sprites.contains(sprite));
        gone.chain(come).for_each(|sprite| damage.add_area(sprite.area()));
        self.sprites = sprites;

        match &mut self.pending {
            Some(pending) if damage.is_empty() && pending.note == note => {
                pending.ticks = pending.ticks.saturating_add(ticks);
                return Ok(());
            }
            Some(_) => self.flush(false)?,
            None => damage = Tiles::all(self.canvas.size()),
        }
        let (page, grid) = self.closeup.as_ref().map_or((&self.page, self.grid.as_ref()), |(_, page)| (page, None));
        for area in damage.areas() {
            self.canvas.copy_from(page, area);
            grid.into_iter().chain(&self.sprites).for_each(|sprite| sprite.draw(&mut self.canvas, area));
        }
        self.pending = Some(Pending { damage, ticks, note });
        Ok(())
    }

    /// Returns the encoder, with every picture in it, and the number of ticks shown.
    pub fn finish(mut self) -> Result<(Box<dyn Encoder>, u64)> {
        self.flush(true)?;
        Ok((self.encoder, self.total_ticks))
    }

    fn flush(&mut self, last: bool) -> Result<()> {
        let Some(Pending { damage, ticks, note }) = self.pending.take() else { return Ok(()) };
        self.encoder.add(&Frame { picture: &self.canvas, damage: &damage, ticks, note, last })
    }

    /// Applies the zoom, and returns the reel's changed tiles, given those that `changed` in the page.
    fn look(&mut self, view: View, changed: Tiles) -> Result<Tiles> {
        let all = || Tiles::all(changed.size());
        if view.is_whole() {
            return Ok(if self.closeup.take().is_some() { all() } else { changed });
        }
        let before = self.closeup.as_ref().filter(|(seen, _)| *seen == view);
        if before.is_some() && changed.is_empty() {
            return Ok(changed);
        }
        let gridded = self.grid.as_ref().map(|grid| {
            let mut page = self.page.clone();
            grid.draw(&mut page, Area::whole(self.page.size()));
            page
        });
        let closeup = gridded.as_ref().unwrap_or(&self.page).enlarge(view.shares())?;
        let damage = before.map_or_else(all, |(_, before)| Tiles::changed(before, &closeup));
        self.closeup = Some((view, closeup));
        Ok(damage)
    }

    fn load_frame(&mut self, frame: Option<usize>) -> Result<Tiles> {
        let size = self.page.size();
        let Some(index) = frame.filter(|_| frame != self.frame) else { return Ok(Tiles::none(size)) };
        self.frame = frame;
        let recorded = self.playback.seek(index)?;
        let fitted = (recorded.size() != size).then(|| recorded.fitted(size, BACKDROP)).transpose()?;
        let next = fitted.as_ref().unwrap_or(recorded);
        let changed = Tiles::changed(&self.page, next);
        changed.areas().into_iter().for_each(|area| self.page.copy_from(next, area));
        Ok(changed)
    }
}
