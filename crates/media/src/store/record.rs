//! The bytes of a recording: its manifest, and the records in its segments.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use clickcast_model::{
    Error, Result,
    geometry::{Rect, Size},
};
use serde::{Deserialize, Serialize};

use super::Meta;
use crate::{Picture, area::Area, output, picture::checked_len, tiles::Tiles};

const MANIFEST: &str = "recording.json";
const FORMAT_VERSION: u32 = 1;
const SEGMENT_SUFFIX: &str = ".segment";
pub const HEADER_LEN: usize = 30;
const SCALES: std::ops::RangeInclusive<f64> = 0.01..=16.0;

#[derive(Serialize, Deserialize)]
struct Manifest {
    format_version: u32,
    viewport: Size,
    scale: f64,
    started_at_ms: u64,
    #[serde(default)]
    lossy: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rate: Option<u32>,
}

pub fn write_manifest(dir: &Path, meta: Meta) -> Result<()> {
    let started_at_ms = meta.started_at.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
    let Meta { viewport, scale, lossy, rate, .. } = meta;
    let manifest = Manifest { format_version: FORMAT_VERSION, viewport, scale, started_at_ms, lossy, rate };
    output::write_file(&dir.join(MANIFEST), &serde_json::to_vec_pretty(&manifest).map_err(Error::internal)?)
}

pub fn read_manifest(dir: &Path) -> Result<Meta> {
    #[derive(Deserialize)]
    struct Versioned {
        format_version: u32,
    }

    let path = dir.join(MANIFEST);
    let bytes = fs::read(&path)
        .map_err(|cause| Error::io("read", &path, cause).hint("Name the folder of a clickcast recording."))?;
    let damaged = |cause| Error::invalid(format!("{} is damaged: {cause}", path.display()));
    let Versioned { format_version } = serde_json::from_slice(&bytes).map_err(damaged)?;
    if format_version != FORMAT_VERSION {
        let message = format!("{} has format {format_version}; this clickcast reads {FORMAT_VERSION}", dir.display());
        return Err(Error::invalid(message).hint("Open it with the version of clickcast that made it."));
    }
    let Manifest { viewport, scale, started_at_ms, lossy, rate, .. } =
        serde_json::from_slice(&bytes).map_err(damaged)?;
    let started_at = UNIX_EPOCH.checked_add(Duration::from_millis(started_at_ms)).unwrap_or(UNIX_EPOCH);
    let meta = Meta { viewport, scale, started_at, lossy, rate: rate.filter(|&rate| rate > 0) };
    if !SCALES.contains(&scale) {
        let (least, most) = SCALES.into_inner();
        return Err(Error::invalid(format!("{} is damaged: its scale must be from {least} to {most}", path.display())));
    }
    let sizes = checked_len(viewport).and(checked_len(meta.canvas()));
    sizes.map(|_| meta).map_err(|error| Error::invalid(format!("{} is damaged: {}", path.display(), error.message)))
}

pub fn segment_path(dir: &Path, number: u32) -> PathBuf {
    dir.join(format!("{number:06}{SEGMENT_SUFFIX}"))
}

pub fn segment_number(file_name: &str) -> Option<u32> {
    file_name.strip_suffix(SEGMENT_SUFFIX)?.parse().ok()
}

/// What a record's body holds. A frame's body starts with the set of tiles that changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// JSON.
    Event = 0,
    /// A key frame: the whole picture, as PNG.
    Png = 1,
    /// The pixels of the changed tiles, as LZ4.
    Tiles = 2,
    /// The box around the changed tiles, as JPEG. Only those tiles are taken from it.
    Jpeg = 3,
}

#[derive(Debug, Clone, Copy)]
pub struct Header {
    pub kind: Kind,
    pub blank: bool,
    pub time: f64,
    pub size: Size,
    pub body_len: u32,
    pub body_checksum: u32,
}

impl Header {
    pub fn to_bytes(self) -> Vec<u8> {
        let mut bytes = vec![self.kind as u8, self.blank.into()];
        bytes.extend(self.time.to_le_bytes());
        for word in [self.size.width, self.size.height, self.body_len, self.body_checksum] {
            bytes.extend(word.to_le_bytes());
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    pub fn parse(bytes: &[u8; HEADER_LEN]) -> Option<Self> {
        let ([kind, blank], rest) = bytes.split_first_chunk()?;
        let (time, rest) = rest.split_first_chunk()?;
        let words: [[u8; 4]; 5] = rest.as_chunks().0.try_into().ok()?;
        let [width, height, body_len, body_checksum, checksum] = words.map(u32::from_le_bytes);
        let kind = [Kind::Event, Kind::Png, Kind::Tiles, Kind::Jpeg].into_iter().find(|known| *known as u8 == *kind)?;
        let (time, size) = (f64::from_le_bytes(*time), Size { width, height });
        let sound = checksum == crc32fast::hash(&bytes[..HEADER_LEN - 4])
            && (kind == Kind::Event || checked_len(size).is_ok() && Tiles::byte_len(size) <= body_len as usize);
        sound.then_some(Self { kind, blank: *blank != 0, time, size, body_len, body_checksum })
    }
}

/// A record, and where its body is.
#[derive(Debug, Clone, Copy)]
pub struct Entry {
    pub header: Header,
    pub segment: u32,
    pub offset: u64,
}

pub fn pack_tiles(picture: &Picture, tiles: &Tiles) -> Vec<u8> {
    let mut raw = Vec::new();
    for area in tiles.areas() {
        area.rows().for_each(|y| raw.extend_from_slice(picture.row(area, y).as_flattened()));
    }
    lz4_flex::block::compress(&raw)
}

/// Decompresses tiles into `picture`. `None` if `packed` does not hold exactly those tiles.
pub fn unpack_tiles(picture: &mut Picture, tiles: &Tiles, packed: &[u8]) -> Option<()> {
    let areas = tiles.areas();
    let mut raw = vec![0; areas.iter().map(|area| area.width() * area.height() * 3).sum()];
    if picture.size() != tiles.size() || lz4_flex::block::decompress_into(packed, &mut raw).ok()? != raw.len() {
        return None;
    }
    let mut rest = raw.as_chunks().0;
    for area in areas {
        for y in area.rows() {
            picture.row_mut(area, y).copy_from_slice(rest.split_off(..area.width())?);
        }
    }
    Some(())
}

pub fn pack_jpeg(picture: &Picture, tiles: &Tiles, quality: u8) -> Result<Vec<u8>> {
    let Some(part) = tiles.bounds().filter(|part| *part != Area::whole(picture.size())) else {
        return picture.to_jpeg(quality);
    };
    let [x, y, width, height] = [part.left, part.top, part.width(), part.height()].map(|n| n as f64);
    picture.crop(Rect { x, y, width, height })?.to_jpeg(quality)
}

/// Decodes tiles into `picture`. `None` if `jpeg` is not the box around those tiles.
pub fn unpack_jpeg(picture: &mut Picture, tiles: &Tiles, jpeg: &[u8]) -> Option<()> {
    let bounds = tiles.bounds()?;
    let part = image::load_from_memory_with_format(jpeg, image::ImageFormat::Jpeg).ok()?.into_rgb8();
    let part = Picture::from_rgb(Size { width: part.width(), height: part.height() }, part.into_raw()).ok()?;
    if picture.size() != tiles.size()
        || (part.width() as usize, part.height() as usize) != (bounds.width(), bounds.height())
    {
        return None;
    }
    tiles.areas().into_iter().for_each(|area| picture.paste(&part, (bounds.left, bounds.top), area));
    Some(())
}
