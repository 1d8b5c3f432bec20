//! H.264 in MP4, with a sample for each distinct picture.

use std::{
    io::BufWriter,
    path::{Path, PathBuf},
};

use clickcast_model::{Error, Result, geometry::Size, settings::ReelSettings};
use mp4::{AvcConfig, Mp4Config, Mp4Sample, Mp4Writer, TrackConfig};
use openh264::formats::YUVSlices;
use yuv::{BufferStoreMut, YuvConversionMode, YuvPlanarImageMut, YuvRange, YuvStandardMatrix};

use super::{
    Encoder, Frame, check_size,
    h264::{H264, Sample},
    roughness,
};
use crate::{
    Picture,
    output::{StagedFile, Whole},
};

const UNITS_PER_TICK: u32 = 1000;
/// Longer holds are split, which keeps a sample's length within its 32 bits.
const MAX_SAMPLE_TICKS: u32 = 100_000;
/// How much coarser a frame in motion (`Note::passing`) is stored, if it shows for less than so many seconds.
const PASSING_QUANTISER: u8 = 13;
const MAX_PASSING_SECONDS: f64 = 0.06;
/// A picture of more pixels than this has finer detail than a screen shows of it, and is stored a little coarser.
const LARGE_PIXELS: u32 = 1_500_000;
const LARGE_QUANTISER: u8 = 2;
const MAX_QUANTISER: u8 = 51;
/// The smallest side that OpenH264 takes.
const MIN_SIDE: usize = 16;
const TRACK: u32 = 1;

pub struct Mp4 {
    out: PathBuf,
    file: Mp4Writer<BufWriter<StagedFile>>,
    codec: H264,
    /// The quantiser of a picture at rest.
    quantiser: u8,
    planes: Planes,
    timescale: u32,
    has_track: bool,
}

impl Mp4 {
    pub fn new(out: &Path, size: Size, settings: &ReelSettings) -> Result<Self> {
        check_size("MP4", size, 3840, 2160)?;
        let timescale = settings.fps.saturating_mul(UNITS_PER_TICK);
        let config = Mp4Config {
            major_brand: (*b"isom").into(),
            minor_version: 512,
            compatible_brands: [*b"isom", *b"iso2", *b"avc1", *b"mp41"].map(Into::into).into(),
            timescale,
        };
        let file = Mp4Writer::write_start(BufWriter::new(StagedFile::new(out)?), &config)
            .map_err(|cause| Error::io("write", out, cause))?;
        let (codec, planes) = (H264::new(settings.fps)?, Planes::new(size));
        let coarser = if size.width * size.height > LARGE_PIXELS { LARGE_QUANTISER } else { 0 };
        let quantiser = (15.0 + 22.0 * roughness(settings)).round() as u8 + coarser;
        Ok(Self { out: out.into(), file, codec, quantiser, planes, timescale, has_track: false })
    }

    fn write_sample(&mut self, ticks: u32, passing: bool) -> Result<()> {
        let failed = |cause| Error::io("write", &self.out, cause);
        let is_brief = f64::from(ticks * UNITS_PER_TICK) / f64::from(self.timescale) < MAX_PASSING_SECONDS;
        let quantiser = (self.quantiser + if passing && is_brief { PASSING_QUANTISER } else { 0 }).min(MAX_QUANTISER);
        let Sample { bytes, is_key_frame: is_sync, sps, pps } = self.codec.encode(&self.planes.slices(), quantiser)?;
        if !std::mem::replace(&mut self.has_track, true) {
            let (width, height) = (self.planes.width as u16, self.planes.height as u16);
            let track = TrackConfig::from(AvcConfig { width, height, seq_param_set: sps, pic_param_set: pps });
            self.file.add_track(&TrackConfig { timescale: self.timescale, ..track }).map_err(failed)?;
        }
        let duration = ticks * UNITS_PER_TICK;
        let sample = Mp4Sample { start_time: 0, duration, rendering_offset: 0, is_sync, bytes: bytes.into() };
        self.file.write_sample(TRACK, &sample).map_err(failed)
    }
}

impl Encoder for Mp4 {
    fn add(&mut self, frame: &Frame) -> Result<()> {
        self.planes.take(frame.picture)?;
        // Some players stop as soon as they reach the last sample, so the last hold closes with a short one.
        let closing = u32::from(frame.last && frame.ticks > 1);
        let mut remaining = frame.ticks - closing;
        while remaining > 0 {
            let ticks = remaining.min(MAX_SAMPLE_TICKS);
            self.write_sample(ticks, frame.note.passing)?;
            remaining -= ticks;
        }
        if closing > 0 { self.write_sample(closing, false) } else { Ok(()) }
    }

    fn finish(mut self: Box<Self>) -> Result<Whole> {
        self.file.write_end().map_err(|cause| Error::io("write", &self.out, cause))?;
        self.file.into_writer().into_inner().map_err(|cause| Error::io("write", &self.out, cause.error()))?.finish()
    }
}

/// The picture as limited-range BT.709 4:2:0, its last row and column repeated up to an even size.
struct Planes {
    width: usize,
    height: usize,
    luma: Vec<u8>,
    blue: Vec<u8>,
    red: Vec<u8>,
}

impl Planes {
    fn new(size: Size) -> Self {
        let [width, height] = [size.width, size.height].map(|side| (side as usize).next_multiple_of(2).max(MIN_SIDE));
        let chroma = vec![128; width * height / 4];
        Self { width, height, luma: vec![16; width * height], blue: chroma.clone(), red: chroma }
    }

    fn slices(&self) -> YUVSlices<'_> {
        let strides = (self.width, self.width / 2, self.width / 2);
        YUVSlices::new((&self.luma, &self.blue, &self.red), (self.width, self.height), strides)
    }

    fn take(&mut self, picture: &Picture) -> Result<()> {
        let (width, height) = (picture.width() as usize, picture.height() as usize);
        let (stride, colours) = (self.width as u32, self.width / 2 * height.div_ceil(2));
        let mut planes = YuvPlanarImageMut {
            y_plane: BufferStoreMut::Borrowed(&mut self.luma[..self.width * height]),
            y_stride: stride,
            u_plane: BufferStoreMut::Borrowed(&mut self.blue[..colours]),
            u_stride: stride / 2,
            v_plane: BufferStoreMut::Borrowed(&mut self.red[..colours]),
            v_stride: stride / 2,
            width: picture.width(),
            height: picture.height(),
        };
        let (rgb, mode) = (picture.pixels().as_flattened(), YuvConversionMode::Balanced);
        yuv::rgb_to_yuv420(&mut planes, rgb, picture.width() * 3, YuvRange::Limited, YuvStandardMatrix::Bt709, mode)
            .map_err(Error::internal)?;
        if width % 2 == 1 {
            self.luma.chunks_mut(self.width).for_each(|row| row[width] = row[width - 1]);
        }
        if height % 2 == 1 {
            self.luma.copy_within((height - 1) * self.width..height * self.width, height * self.width);
        }
        Ok(())
    }
}
