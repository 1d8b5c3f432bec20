//! The frames that a scan has seen, kept in an unnamed file so that showing one needs no second decoding.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
};

/// Frames are compared, and kept, in pieces of this many bytes.
const PIECE: usize = 64;
/// Most blocks are unchanged, and are passed over in one comparison.
const BLOCK: usize = 16 * PIECE;
/// A frame is kept whole once the changes since the last whole one weigh this many frames.
const WHOLE_AFTER: usize = 8;
const MAX_BYTES: u64 = 512 << 20;
const NUMBER: usize = size_of::<u32>();

/// Consecutive frames. Each is a list of patches to the one before: an offset, a length and that many bytes.
pub struct Spool {
    file: File,
    room: u64,
    first: usize,
    entries: Vec<Entry>,
    /// The last frame pushed or read, and its position in `entries`.
    frame: Vec<u8>,
    position: usize,
    patches: Vec<u8>,
}

struct Entry {
    bytes: Range<u64>,
    /// The position of the latest whole frame.
    base: usize,
}

impl Spool {
    /// For frames from the index `first` on.
    pub fn new(first: usize) -> io::Result<Self> {
        let (file, room) = (tempfile::tempfile()?, MAX_BYTES);
        Ok(Self { file, room, first, entries: Vec::new(), frame: Vec::new(), position: 0, patches: Vec::new() })
    }

    pub fn held(&self) -> Range<usize> {
        self.first..self.first + self.entries.len()
    }

    /// Keeps the frame, unless it or one before it found no room. Every push comes before any read.
    /// Only the bytes `within` are compared, if given. Gives those that may differ from the frame before.
    pub fn push(&mut self, index: usize, frame: &[u8], within: Option<&[Range<usize>]>) -> Option<Vec<Range<usize>>> {
        if index != self.held().end {
            return None;
        }
        let (start, base) = self.entries.last().map_or((0, None), |last| (last.bytes.end, Some(last.base)));
        let base = base.filter(|&base| start - self.entries[base].bytes.end < (WHOLE_AFTER * frame.len()) as u64);
        self.patches.clear();
        self.frame.resize(frame.len(), 0);
        let mut runs = vec![0..frame.len(); 1];
        if base.is_some() {
            runs = within.unwrap_or(&runs).iter().flat_map(|part| changed(&self.frame, frame, part.clone())).collect();
        }
        runs.iter().for_each(|run| self.patch(frame, run.clone()));
        self.position = self.entries.len();
        let end = start + self.patches.len() as u64;
        if end <= self.room && self.file.write_all(&self.patches).is_ok() {
            self.entries.push(Entry { bytes: start..end, base: base.unwrap_or(self.position) });
        }
        Some(runs)
    }

    fn patch(&mut self, frame: &[u8], run: Range<usize>) {
        self.patches.extend([run.start, run.len()].map(|number| (number as u32).to_ne_bytes()).as_flattened());
        self.patches.extend_from_slice(&frame[run.clone()]);
        self.frame[run.clone()].copy_from_slice(&frame[run]);
    }

    /// `index` is one of those held.
    pub fn read(&mut self, index: usize) -> io::Result<&[u8]> {
        let wanted = index - self.first;
        let Entry { ref bytes, base } = self.entries[wanted];
        let from = if (base..=wanted).contains(&self.position) {
            self.entries[self.position].bytes.end
        } else {
            self.entries[base].bytes.start
        };
        self.patches.resize((bytes.end - from) as usize, 0);
        self.file.seek(SeekFrom::Start(from))?;
        self.file.read_exact(&mut self.patches)?;
        let mut rest = &self.patches[..];
        while let ([offset, length, ..], _) = rest.as_chunks::<NUMBER>() {
            let [offset, length] = [offset, length].map(|number| u32::from_ne_bytes(*number) as usize);
            let (patch, after) = rest[2 * NUMBER..].split_at(length);
            self.frame[offset..][..length].copy_from_slice(patch);
            rest = after;
        }
        self.position = wanted;
        Ok(&self.frame)
    }
}

/// The runs of pieces that differ.
fn changed(old: &[u8], new: &[u8], part: Range<usize>) -> Vec<Range<usize>> {
    let (old, new) = (&old[part.clone()], &new[part.clone()]);
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (block, (old, new)) in old.chunks(BLOCK).zip(new.chunks(BLOCK)).enumerate().filter(|(_, (old, new))| old != new)
    {
        for (piece, (old, new)) in old.chunks(PIECE).zip(new.chunks(PIECE)).enumerate() {
            let start = part.start + block * BLOCK + piece * PIECE;
            match runs.last_mut() {
                _ if old == new => {}
                Some(run) if run.end == start => run.end += new.len(),
                _ => runs.push(start..start + new.len()),
            }
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_back_the_frames_that_had_room_in_any_order() {
        for seed in 0..20 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut frame = vec![0; random.usize(1..5000)];
            let room = if seed % 2 == 0 { u64::MAX } else { frame.len() as u64 * 12 };
            let (mut spool, mut frames) = (Spool { room, ..Spool::new(7).unwrap() }, Vec::new());
            for index in 7..207 {
                for _ in 0..random.usize(..12) {
                    let at = random.usize(..frame.len());
                    frame[at] = random.u8(..);
                }
                spool.push(index, &frame, None);
                frames.push(frame.clone());
            }
            assert_eq!(spool.held() == (7..207), room == u64::MAX);
            assert!(spool.file.metadata().unwrap().len() <= room);
            for _ in 0..100 {
                let index = random.usize(spool.held());
                assert_eq!(spool.read(index).unwrap(), frames[index - 7], "seed {seed}, frame {index}");
            }
        }
    }
}
