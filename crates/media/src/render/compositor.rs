//! Laying overlays on the scene, redrawing only what changed, and handing each distinct picture to the encoder.

use clickcast_model::Result;

use super::{scene::Scene, view::View};
use crate::{
    Picture,
    encode::{Encoder, Frame, Note},
    overlay::Sprite,
    tiles::Tiles,
};

pub struct Compositor {
    pub scene: Scene,
    encoder: Box<dyn Encoder>,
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
    pub fn new(scene: Scene, encoder: Box<dyn Encoder>) -> Self {
        Self { canvas: scene.picture().clone(), scene, encoder, sprites: Vec::new(), pending: None, total_ticks: 0 }
    }

    pub fn ticks_shown(&self) -> u64 {
        self.total_ticks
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
        let mut damage = self.scene.update(frame, view)?;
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
        for area in damage.areas() {
            self.canvas.copy_from(self.scene.picture(), area);
            self.sprites.iter().for_each(|sprite| sprite.draw(&mut self.canvas, area));
        }
        self.pending = Some(Pending { damage, ticks, note });
        Ok(())
    }

    /// Returns the encoder, with every picture in it.
    pub fn finish(mut self) -> Result<Box<dyn Encoder>> {
        self.flush(true)?;
        Ok(self.encoder)
    }

    fn flush(&mut self, last: bool) -> Result<()> {
        let Some(Pending { damage, ticks, note }) = self.pending.take() else { return Ok(()) };
        self.encoder.add(&Frame { picture: &self.canvas, damage: &damage, ticks, note, last })
    }
}
