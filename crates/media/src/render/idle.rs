//! Tells a wait from something that happens. A spinner or a ticking number keeps changing the same few tiles.

use std::ops::Range;

use clickcast_model::Result;

use crate::{store::Recording, tiles::Tiles};

/// A change of more than one tile in this many is never part of a wait.
const MAX_SHARE: usize = 25;

#[derive(Default)]
pub struct IdleTiles(Option<Tiles>);

impl IdleTiles {
    /// Whether any of these frames changes much, or changes a tile that had not been changing.
    pub fn shows_news(&mut self, recording: &Recording, frames: Range<usize>) -> Result<bool> {
        let mut is_news = false;
        for frame in frames {
            let changed = recording.changes(frame)?;
            if changed.iter().count() * MAX_SHARE > changed.total() {
                (is_news, self.0) = (true, None);
                continue;
            }
            self.0.take_if(|known| known.size() != changed.size());
            let known = self.0.get_or_insert_with(|| Tiles::none(changed.size()));
            is_news |= changed.iter().any(|tile| !known.contains(tile));
            known.add(&changed);
        }
        Ok(is_news)
    }
}
