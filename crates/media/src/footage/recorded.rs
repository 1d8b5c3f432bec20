//! A recording's frames as YUV, of which only the changed parts are converted.

use clickcast_model::Result;

use super::{Notes, fit, yuv::Yuv};
use crate::store::{Playback, Recording};

pub struct YuvPlayback {
    recording: Recording,
    playback: Playback,
    frame: Yuv,
    /// Whether `frame` holds the previous frame unscaled, so that changed tiles can be patched in.
    is_current: bool,
    pub notes: Notes,
}

impl YuvPlayback {
    pub fn new(recording: &Recording) -> Self {
        let (frame, playback) = (Yuv::new(recording.meta().canvas()), recording.playback());
        Self { playback, recording: recording.clone(), frame, is_current: false, notes: Notes::default() }
    }

    /// Calls must take the frames in order, with no gaps.
    pub fn read(&mut self, index: usize) -> Result<&Yuv> {
        let (meta, picture) = (self.recording.meta(), self.playback.seek(index)?);
        let (size, own) = (meta.canvas(), picture.size());
        if own != size {
            self.frame.update(&fit(picture, size)?, None)?;
            // A new tab is empty, and has another size until it is set up.
            if !picture.is_blank()
                && own != meta.viewport
                && own.width.abs_diff(size.width).max(own.height.abs_diff(size.height)) > 2
            {
                self.notes.resized.get_or_insert((index, own));
            }
        } else if self.is_current {
            self.frame.update(picture, Some(&self.recording.changes(index)?.areas()))?;
        } else {
            self.frame.update(picture, None)?;
        }
        self.is_current = own == size;
        Ok(&self.frame)
    }
}
