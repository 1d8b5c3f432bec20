//! Animated GIFs, which need no ffmpeg. Work is in proportion to the pixels that each frame changes.

use std::{
    fs::File,
    io::BufReader,
    ops::Range,
    path::{Path, PathBuf},
    sync::mpsc,
    thread,
};

use clickcast_model::{Error, Result, geometry::Size};
use gif::{DisposalMethod, Frame};
use parking_lot::Mutex;

use super::{Index, spool::Spool, yuv::Yuv};
use crate::{Picture, area::Area, picture::checked_len};

/// A frame can cover the whole picture in a few bytes, so a small file can take hours.
const MAX_GIGAPIXELS: usize = 20;
/// What shows through transparent pixels.
const BACKDROP: [u8; 3] = [255; 3];
/// Pixels are tested for transparency this many at a time.
const RUN: usize = 32;

pub struct Gif {
    path: PathBuf,
    size: Size,
    spool: Mutex<Option<Spool>>,
}

/// The picture that the frames so far have drawn.
struct Canvas {
    picture: Picture,
    /// What the last frame's disposal puts back, and where.
    beneath: Option<(Area, Vec<[u8; 3]>)>,
    /// The parts of rows that changed since this was last emptied.
    changed: Vec<Area>,
}

impl Canvas {
    fn draw(&mut self, frame: &Frame, global_palette: &[u8]) {
        if let Some((area, pixels)) = self.beneath.take() {
            for (y, row) in area.rows().zip(pixels.chunks(area.width())) {
                self.picture.row_mut(area, y).copy_from_slice(row);
                self.changed.push(Area { top: y, bottom: y + 1, ..area });
            }
        }
        let [left, top, width, height] = [frame.left, frame.top, frame.width, frame.height].map(usize::from);
        let whole = Area::whole(self.picture.size());
        let area = Area { left, top, right: left + width, bottom: top + height }.intersection(whole);
        if area.is_empty() {
            return;
        }
        self.beneath = match frame.dispose {
            DisposalMethod::Background => Some((area, vec![BACKDROP; area.width() * area.height()])),
            DisposalMethod::Previous => {
                Some((area, area.rows().flat_map(|y| self.picture.row(area, y)).copied().collect()))
            }
            DisposalMethod::Any | DisposalMethod::Keep => None,
        };
        let mut palette = [[0; 3]; 256];
        let colors = frame.palette.as_deref().unwrap_or(global_palette).as_chunks().0;
        palette.iter_mut().zip(colors).for_each(|(entry, color)| *entry = *color);
        for (y, indices) in area.rows().zip(frame.buffer.chunks(width)) {
            let row = self.picture.row_mut(area, y);
            if let Some(span) = draw_row(row, indices, &palette, frame.transparent) {
                self.changed.push(Area { left: left + span.start, right: left + span.end, top: y, bottom: y + 1 });
            }
        }
    }
}

/// Gives the columns that may have changed.
fn draw_row(row: &mut [[u8; 3]], indices: &[u8], palette: &[[u8; 3]; 256], clear: Option<u8>) -> Option<Range<usize>> {
    let mut span: Option<Range<usize>> = None;
    for (position, (pixels, indices)) in row.chunks_mut(RUN).zip(indices.chunks(RUN)).enumerate() {
        if clear.is_some_and(|clear| indices.iter().fold(0, |any, index| any | (index ^ clear)) == 0) {
            continue;
        }
        for (pixel, &index) in pixels.iter_mut().zip(indices) {
            if Some(index) != clear {
                *pixel = palette[usize::from(index)];
            }
        }
        span = Some(span.map_or(position * RUN, |span| span.start)..position * RUN + pixels.len());
    }
    span
}

impl Gif {
    pub fn open(path: &Path) -> Result<(Self, Index)> {
        let mut options = gif::DecodeOptions::new();
        options.skip_frame_decoding(true);
        let mut decoder = options.read_info(file(path)?).map_err(|cause| broken(path, cause))?;
        let size = Size { width: decoder.width().into(), height: decoder.height().into() };
        let pixels_of =
            |size| checked_len(size).map(|len| len / 3).map_err(|error| error.within(&path.display().to_string()));
        let (screen, mut pixels) = (pixels_of(size)?, 0);
        let (mut times, mut hundredths) = (Vec::new(), 0_u64);
        while let Some(frame) = decoder.read_next_frame().map_err(|cause| broken(path, cause))? {
            // A frame can be larger than the picture that it is part of.
            pixels +=
                screen.max(pixels_of(Size { width: frame.width.max(1).into(), height: frame.height.max(1).into() })?);
            if pixels > MAX_GIGAPIXELS * 1_000_000_000 {
                let cause = format!("its frames are over the limit of {MAX_GIGAPIXELS} gigapixels in all");
                return Err(
                    Error::invalid(format!("{}: {cause}", path.display())).hint("Shorten it, or scale it down.")
                );
            }
            times.push(hundredths as f64 / 100.0);
            // Browsers show a frame with a delay under 2 for a tenth of a second.
            hundredths += if frame.delay < 2 { 10 } else { u64::from(frame.delay) };
        }
        if times.is_empty() {
            return Err(broken(path, "it has no frames"));
        }
        let gif = Self { path: path.into(), size, spool: Mutex::default() };
        Ok((gif, Index { size, times, end: hundredths as f64 / 100.0 }))
    }

    /// Visits consecutive frames, and keeps what it can of them for `pictures`.
    pub fn scan(&self, wanted: &[usize], visit: &mut dyn FnMut(usize, &Yuv) -> Result<()>) -> Result<()> {
        let mut spool = wanted.first().and_then(|&first| Spool::new(first).ok());
        let (mut frame, width) = (Yuv::new(self.size), self.size.width as usize);
        self.play(wanted, |index, picture, changed| {
            let bytes = |area: &Area| (area.top * width + area.left) * 3..(area.top * width + area.right) * 3;
            let runs: Vec<_> = changed.iter().map(bytes).collect();
            spool.as_mut().map(|spool| spool.push(index, picture.pixels().as_flattened(), Some(&runs)));
            frame.update(picture, (index != wanted[0]).then_some(changed))?;
            visit(index, &frame)
        })?;
        *self.spool.lock() = spool;
        Ok(())
    }

    /// `wanted` is in rising order.
    pub fn pictures(&self, wanted: &[usize], visit: &mut dyn FnMut(usize, &Picture) -> Result<()>) -> Result<()> {
        let spooled = |index| {
            let mut spool = self.spool.lock();
            let spool = spool.as_mut().filter(|spool| spool.held().contains(&index))?;
            Some(spool.read(index).map_err(Error::internal).and_then(|rgb| Picture::from_rgb(self.size, rgb.to_vec())))
        };
        let mut rest = wanted;
        while let Some(picture) = rest.first().and_then(|&index| spooled(index)) {
            visit(rest[0], &picture?)?;
            rest = &rest[1..];
        }
        self.play(rest, |index, picture, _| visit(index, picture))
    }

    /// Visits each of `wanted` with what changed since the frame before it. Another thread decompresses meanwhile.
    fn play(&self, wanted: &[usize], mut visit: impl FnMut(usize, &Picture, &[Area]) -> Result<()>) -> Result<()> {
        let Some(&last) = wanted.last() else { return Ok(()) };
        let mut options = gif::DecodeOptions::new();
        options.set_memory_limit(gif::MemoryLimit::Unlimited);
        let decoder = options.read_info(file(&self.path)?).map_err(|cause| broken(&self.path, cause))?;
        let palette = decoder.global_palette().unwrap_or_default().to_vec();
        let mut canvas = Canvas { picture: Picture::filled(self.size, BACKDROP)?, beneath: None, changed: Vec::new() };
        thread::scope(|scope| {
            let (queue, frames) = mpsc::sync_channel(4);
            scope.spawn(move || decoder.into_iter().take(last + 1).try_for_each(|frame| queue.send(frame)));
            for index in 0..=last {
                let frame = frames.recv().map_err(|_| broken(&self.path, "it ends early"))?;
                canvas.changed.clear();
                canvas.draw(&frame.map_err(|cause| broken(&self.path, cause))?, &palette);
                if wanted.binary_search(&index).is_ok() {
                    visit(index, &canvas.picture, &canvas.changed)?;
                }
            }
            Ok(())
        })
    }
}

fn file(path: &Path) -> Result<BufReader<File>> {
    File::open(path).map(BufReader::new).map_err(|cause| Error::io("read", path, cause))
}

fn broken(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("cannot read {} as a GIF: {cause}", path.display()))
        .hint("Check that the file is whole and plays.")
}
