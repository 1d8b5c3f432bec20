//! Animated WebP. libwebp compresses each changed rectangle, and the container is written here, because libwebp's
//! animation encoder keeps the whole file in memory and compares whole frames.

use std::{
    io::{self, Seek, SeekFrom, Write},
    mem::MaybeUninit,
    path::{Path, PathBuf},
};

use clickcast_model::{Error, ErrorCode, Result, geometry::Size, settings::ReelSettings};
use libwebp_sys as sys;

use super::{Clock, Encoder, Frame, check_size, roughness};
use crate::{
    Picture,
    area::Area,
    output::{StagedFile, Whole},
};

const MAX_SIDE: u32 = 16383;
const MAX_DURATION_MS: u64 = (1 << 24) - 1;
const RIFF_HEADER: &[u8] = b"RIFF\0\0\0\0WEBP";
const HAS_ANIMATION: u8 = 0x02;
const HAS_ALPHA: u8 = 0x10;
/// A change of up to this many pixels is stored exactly. A lossy patch would show against its surroundings.
const MAX_LOSSLESS_PIXELS: usize = 96 * 1024;
/// The quality factor of a frame in motion (`Note::passing`).
const PASSING_QUALITY: f32 = 0.4;

pub struct Webp {
    out: PathBuf,
    file: StagedFile,
    clock: Clock,
    quality: f32,
}

impl Webp {
    pub fn new(out: &Path, size: Size, settings: &ReelSettings) -> Result<Self> {
        check_size("WebP", size, MAX_SIDE, MAX_SIDE)?;
        let mut file = StagedFile::new(out)?;
        let canvas =
            [&[HAS_ANIMATION | HAS_ALPHA, 0, 0, 0][..], &u24(size.width as usize - 1), &u24(size.height as usize - 1)];
        let animation = [&[255; 4][..], &settings.loops.to_le_bytes()];
        let head = [RIFF_HEADER, &chunk(b"VP8X", &canvas.concat()), &chunk(b"ANIM", &animation.concat())];
        file.write_all(&head.concat()).map_err(|cause| Error::io("write", out, cause))?;
        let quality = 100.0 - 58.0 * roughness(settings);
        Ok(Self { out: out.into(), file, clock: Clock::new(settings.fps, 1000, 11), quality })
    }

    /// Adds an image that is blended over the frame before.
    fn write_frame(&mut self, area: Area, duration_ms: u64, image: &[u8]) -> Result<()> {
        let fields = [area.left / 2, area.top / 2, area.width() - 1, area.height() - 1, duration_ms as usize].map(u24);
        let body = [fields.as_flattened(), &[0], image_chunks(image)].concat();
        self.file.write_all(&chunk(b"ANMF", &body)).map_err(|cause| Error::io("write", &self.out, cause))
    }
}

impl Encoder for Webp {
    fn add(&mut self, frame: &Frame) -> Result<()> {
        let areas = frame.damage.areas();
        let bounds = frame.damage.bounds().unwrap_or(Area { left: 0, top: 0, right: 1, bottom: 1 });
        let mut argb = vec![0; bounds.width() * bounds.height()];
        for &area in &areas {
            for y in area.rows() {
                let row = &mut argb[(y - bounds.top) * bounds.width() + area.left - bounds.left..];
                for (slot, &[r, g, b]) in row.iter_mut().zip(frame.picture.row(area, y)) {
                    *slot = u32::from_be_bytes([255, r, g, b]);
                }
            }
        }
        let changed: usize = areas.iter().map(|area| area.width() * area.height()).sum();
        let exact = changed <= MAX_LOSSLESS_PIXELS;
        let quality = self.quality * if frame.note.passing { PASSING_QUALITY } else { 1.0 };
        let image =
            compress(&mut argb, bounds.width(), if exact { Mode::QuickLossless } else { Mode::Lossy(quality) })?;

        let duration = self.clock.advance(frame.ticks);
        let parts = duration.div_ceil(MAX_DURATION_MS);
        (0..parts).try_for_each(|part| self.write_frame(bounds, (duration + part) / parts, &image))
    }

    fn finish(mut self: Box<Self>) -> Result<Whole> {
        let failed = |cause: io::Error| Error::io("write", &self.out, cause);
        let len = u32::try_from(self.file.stream_position().map_err(failed)? - 8)
            .map_err(|_| Error::new(ErrorCode::Io, "the reel is over WebP's limit of 4 GB").hint("Write it as MP4."))?;
        self.file.seek(SeekFrom::Start(4)).and_then(|_| self.file.write_all(&len.to_le_bytes())).map_err(failed)?;
        self.file.finish()
    }
}

/// A picture as one VP8 key frame.
pub fn key_frame(picture: &Picture, quality: f32) -> Result<Vec<u8>> {
    let file = compress(&mut argb_of(picture), picture.width() as usize, Mode::Lossy(quality))?;
    // An opaque picture has one chunk, whose name and length come first.
    Ok(image_chunks(&file)[8..].to_vec())
}

/// A picture as a small WebP file that has every pixel as it was.
pub fn lossless_webp(picture: &Picture) -> Result<Vec<u8>> {
    check_size("WebP", picture.size(), MAX_SIDE, MAX_SIDE)?;
    compress(&mut argb_of(picture), picture.width() as usize, Mode::SmallLossless)
}

fn argb_of(picture: &Picture) -> Vec<u32> {
    picture.pixels().iter().map(|&[r, g, b]| u32::from_be_bytes([255, r, g, b])).collect()
}

#[derive(Clone, Copy)]
enum Mode {
    Lossy(f32),
    QuickLossless,
    SmallLossless,
}

/// A still WebP file.
fn compress(argb: &mut [u32], width: usize, mode: Mode) -> Result<Vec<u8>> {
    let mismatch = |()| Error::internal("libwebp has the wrong version");
    let mut config = sys::WebPConfig::new().map_err(mismatch)?;
    // For lossless images, `quality` is effort.
    (config.lossless, config.quality, config.method) = match mode {
        Mode::Lossy(quality) => (0, quality, 1),
        Mode::QuickLossless => (1, 10.0, 0),
        Mode::SmallLossless => (1, 60.0, 3),
    };
    config.alpha_filtering = 0;

    let mut picture = sys::WebPPicture::new().map_err(mismatch)?;
    picture.use_argb = 1;
    (picture.width, picture.height) = (width as i32, (argb.len() / width) as i32);
    (picture.argb, picture.argb_stride) = (argb.as_mut_ptr(), width as i32);
    let mut writer = MaybeUninit::<sys::WebPMemoryWriter>::uninit();
    picture.writer = Some(sys::WebPMemoryWrite);
    picture.custom_ptr = writer.as_mut_ptr().cast();
    // SAFETY: `argb` and `writer` outlive the calls, and `argb` has the size that `picture` states. After a success
    // the writer holds `size` bytes, which are copied before it is cleared. libwebp frees only what it allocated.
    let file = unsafe {
        sys::WebPMemoryWriterInit(writer.as_mut_ptr());
        let done = sys::WebPEncode(&config, &mut picture) != 0;
        let writer = writer.assume_init_mut();
        let file = done.then(|| std::slice::from_raw_parts(writer.mem, writer.size).to_vec());
        sys::WebPMemoryWriterClear(writer);
        sys::WebPPictureFree(&mut picture);
        file
    };
    file.ok_or_else(|| Error::internal(format!("libwebp failed: {:?}", picture.error_code)))
}

/// The chunks of a still that hold its pixels: all but the file's header and its canvas description.
fn image_chunks(file: &[u8]) -> &[u8] {
    const VP8X_LEN: usize = 18;
    let chunks = &file[RIFF_HEADER.len()..];
    if chunks.starts_with(b"VP8X") { &chunks[VP8X_LEN..] } else { chunks }
}

fn chunk(name: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [name, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

fn u24(value: usize) -> [u8; 3] {
    let [low, middle, high, _] = (value as u32).to_le_bytes();
    [low, middle, high]
}
