//! Encoders. Each writes as it goes, and holds no more than a few pictures.

mod frames;
mod gif;
mod h264;
mod mp4;
mod palette;
mod webm;
mod webp;

use std::path::Path;

use clickcast_model::{
    Error, Result,
    geometry::{Point, Size},
    settings::{Format, ReelSettings},
};

pub use self::{webm::copy_as_webm, webp::lossless_webp};
use crate::{Picture, output::Whole, tiles::Tiles};

/// A picture of the reel, and how long it stays.
pub struct Frame<'a> {
    pub picture: &'a Picture,
    /// Outside these tiles it is the same as the frame before. The first frame has them all.
    pub damage: &'a Tiles,
    pub ticks: u32,
    pub note: Note,
    pub last: bool,
}

/// What is known of a frame beside its pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Note {
    pub step: usize,
    pub cursor: Option<Point>,
    /// Whether the whole frame is in motion, as in a zoom, so can lose detail. The next static frame is stored whole.
    pub passing: bool,
}

pub trait Encoder: Send {
    fn add(&mut self, frame: &Frame) -> Result<()>;

    fn finish(self: Box<Self>) -> Result<Whole>;
}

pub fn open(out: &Path, size: Size, settings: &ReelSettings) -> Result<Box<dyn Encoder>> {
    crate::picture::checked_len(size)?;
    Ok(match settings.format {
        Format::Gif => Box::new(gif::Gif::new(out, size, settings)?),
        Format::Mp4 => Box::new(mp4::Mp4::new(out, size, settings)?),
        Format::Webp => Box::new(webp::Webp::new(out, size, settings)?),
        Format::Frames => Box::new(frames::Frames::new(out, settings)?),
    })
}

/// Refuses a size whose long or short side is past the format's limit.
fn check_size(format: &str, Size { width, height }: Size, long: u32, short: u32) -> Result<()> {
    if width.max(height) <= long && width.min(height) <= short {
        return Ok(());
    }
    Err(Error::invalid(format!("a reel of {width}x{height} pixels is over the limit of {long}x{short} for {format}"))
        .hint("Use a smaller size, viewport or scale, or another format."))
}

/// How far `quality` lies from the best, at 0, to the worst, at 1.
fn roughness(settings: &ReelSettings) -> f32 {
    f32::from(settings.quality.clamp(1, 30) - 1) / 29.0
}

/// Turns ticks into a format's own unit of time, without letting rounding add up.
struct Clock {
    fps: u64,
    units_per_second: u64,
    /// The minimum frame length. Browsers play any shorter frame for a tenth of a second.
    shortest: u64,
    ticks: u64,
    units: u64,
}

impl Clock {
    fn new(fps: u32, units_per_second: u64, shortest: u64) -> Self {
        Self { fps: fps.into(), units_per_second, shortest, ticks: 0, units: 0 }
    }

    /// The length of the next frame. Time borrowed to reach the shortest length is paid back by a later hold.
    fn advance(&mut self, ticks: u32) -> u64 {
        self.ticks += u64::from(ticks);
        let due = (self.ticks * self.units_per_second + self.fps / 2) / self.fps;
        let length = due.saturating_sub(self.units).max(self.shortest);
        self.units += length;
        length
    }
}
