//! A recording on disk: timed frames, and events on the same clock. `docs/recordings.md` describes the format.

mod allowance;
mod backlog;
mod marks;
mod playback;
mod record;
mod recorder;
mod recording;
mod writer;

use std::time::SystemTime;

use clickcast_model::geometry::Size;
pub use marks::add_mark;
pub use playback::Playback;
pub use recorder::Recorder;
pub use recording::{FrameInfo, Recording, tidy};

/// A recording's metadata.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Meta {
    /// In CSS pixels.
    pub viewport: Size,
    /// Device pixels per CSS pixel.
    pub scale: f64,
    /// When the recording's clock read zero.
    pub started_at: SystemTime,
    /// The frames had been through a lossy codec before they were recorded.
    pub lossy: bool,
    /// The capture rate in frames a second. `None` for a browser, which sends frames as it paints.
    pub rate: Option<u32>,
}

impl Meta {
    /// The viewport in device pixels.
    pub fn canvas(&self) -> Size {
        crate::picture::scaled(self.viewport, self.scale)
    }
}

/// Limits on how much a recording keeps.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Bounds {
    /// What comes after this many seconds is left out.
    pub until: Option<f64>,
    pub rolling: Option<Rolling>,
}

/// The limits of a rolling buffer. The oldest segments are removed once they are past either.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rolling {
    pub seconds: f64,
    pub bytes: u64,
}
