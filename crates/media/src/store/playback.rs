//! Turning a recording's frames back into pictures.

use clickcast_model::Result;

use super::{
    Recording,
    record::{self, Kind},
};
use crate::{Picture, tiles::Tiles};

/// A decoder that holds one frame. Seeking forwards costs only what changed; any other seek starts from a key frame.
pub struct Playback {
    recording: Recording,
    current: Option<(usize, Picture)>,
}

impl Playback {
    pub(super) fn new(recording: Recording) -> Self {
        Self { recording, current: None }
    }

    pub fn seek(&mut self, index: usize) -> Result<&Picture> {
        let recording = &self.recording;
        let mut current = self.current.take();
        let size = recording.entry(index)?.header.size;
        // Going back, a frame whose tiles are all painted over later need not be decoded.
        let (mut at, mut needed, mut painted) = (index, Vec::new(), Tiles::none(size));
        let mut picture = loop {
            if let Some((_, picture)) = current.take_if(|(held, picture)| *held == at && picture.size() == size) {
                break picture;
            }
            let entry = recording.entry(at)?;
            if entry.header.size != size {
                return Err(recording.damaged(entry));
            }
            if entry.header.kind == Kind::Png {
                drop(current);
                let picture = Picture::from_png(&recording.body(entry)?[Tiles::byte_len(size)..])?;
                if picture.size() != size {
                    return Err(recording.damaged(entry));
                }
                break picture;
            }
            let later = painted.clone();
            painted.add(&recording.changes(at)?);
            if painted != later || at == index {
                needed.push(entry);
            } else {
                // Still verify the checksum: only it proves the tile set that let this frame be skipped.
                recording.body(entry)?;
            }
            if painted.iter().count() == painted.total() {
                break Picture::filled(size, [0; 3])?;
            }
            at = at.checked_sub(1).ok_or_else(|| recording.damaged(entry))?;
        };
        for entry in needed.into_iter().rev() {
            let body = recording.body(entry)?;
            let (tiles, packed) = body.split_at(Tiles::byte_len(size));
            let unpack = if entry.header.kind == Kind::Jpeg { record::unpack_jpeg } else { record::unpack_tiles };
            unpack(&mut picture, &Tiles::from_bytes(size, tiles), packed).ok_or_else(|| recording.damaged(entry))?;
        }
        Ok(&self.current.insert((index, picture)).1)
    }
}
