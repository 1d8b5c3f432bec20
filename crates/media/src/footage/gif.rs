//! Animated GIFs, which need no ffmpeg.

use std::{
    fs::File,
    io::BufReader,
    path::{Path, PathBuf},
};

use clickcast_model::{Error, Result, geometry::Size};
use image::{AnimationDecoder, codecs::gif::GifDecoder};

use super::{Index, stills::on_white};
use crate::{Picture, picture::checked_len};

/// Each frame is laid on the whole picture, however little it changes, so a small file can take hours.
const MAX_GIGAPIXELS: usize = 20;

pub struct Gif(PathBuf);

impl Gif {
    pub fn open(path: &Path) -> Result<(Self, Index)> {
        let this = Self(path.into());
        let mut options = gif::DecodeOptions::new();
        options.skip_frame_decoding(true);
        let mut decoder = options.read_info(this.file()?).map_err(|cause| this.broken(cause))?;
        let size = Size { width: decoder.width().into(), height: decoder.height().into() };
        let pixels_of =
            |size| checked_len(size).map(|len| len / 3).map_err(|error| error.within(&path.display().to_string()));
        let (screen, mut pixels) = (pixels_of(size)?, 0);
        let (mut times, mut hundredths) = (Vec::new(), 0_u64);
        while let Some(frame) = decoder.read_next_frame().map_err(|cause| this.broken(cause))? {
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
            return Err(this.broken("it has no frames"));
        }
        Ok((this, Index { size, times, end: hundredths as f64 / 100.0 }))
    }

    pub fn read(&self, wanted: &[usize], visit: &mut dyn FnMut(usize, &Picture) -> Result<()>) -> Result<()> {
        let mut frames = GifDecoder::new(self.file()?).map_err(|cause| self.broken(cause))?.into_frames().enumerate();
        for &index in wanted {
            let (_, frame) = frames
                .find(|(at, frame)| *at == index || frame.is_err())
                .ok_or_else(|| self.broken("it ends early"))?;
            visit(index, &on_white(frame.map_err(|cause| self.broken(cause))?.buffer())?)?;
        }
        Ok(())
    }

    fn file(&self) -> Result<BufReader<File>> {
        File::open(&self.0).map(BufReader::new).map_err(|cause| Error::io("read", &self.0, cause))
    }

    fn broken(&self, cause: impl std::fmt::Display) -> Error {
        Error::invalid(format!("cannot read {} as a GIF: {cause}", self.0.display()))
            .hint("Check that the file is whole and plays.")
    }
}
