//! Scanning a browser recording, finished or still being written.

use std::{
    sync::mpsc::{self, RecvTimeoutError},
    time::Duration,
};

use clickcast_model::{Error, Result, evidence::Analysis};

use super::{Options, conclude, scan::Scanner};
use crate::{
    area::Area,
    footage::{Footage, Notes, fit, yuv::Yuv},
    store::{Playback, Recording},
    worker::Worker,
};

const LOOK_EVERY: Duration = Duration::from_millis(25);

/// Feeds a recording's frames to the scanner, converting only the changed tiles to YUV.
pub struct Reader {
    recording: Recording,
    playback: Playback,
    frame: Yuv,
    /// Whether `frame` holds the previous frame unscaled, so that changed tiles can be patched in.
    current: bool,
    pub notes: Notes,
}

impl Reader {
    pub fn new(recording: &Recording) -> Self {
        let (frame, playback) = (Yuv::new(recording.meta().canvas()), recording.playback());
        Self { playback, recording: recording.clone(), frame, current: false, notes: Notes::default() }
    }

    /// Scans one frame. Calls must take the frames in order, with no gaps.
    pub fn scan(&mut self, index: usize, scanner: &mut Scanner) -> Result<()> {
        let (meta, picture) = (self.recording.meta(), self.playback.seek(index)?);
        let (size, own) = (meta.canvas(), picture.size());
        if own != size {
            self.frame.convert(&fit(picture, size)?, Area::whole(size));
            // A new tab is empty, and has another size until it is set up.
            if !picture.is_blank()
                && own != meta.viewport
                && own.width.abs_diff(size.width).max(own.height.abs_diff(size.height)) > 2
            {
                self.notes.resized.get_or_insert((index, own));
            }
        } else if self.current {
            self.recording.changes(index)?.areas().into_iter().for_each(|area| self.frame.convert(picture, area));
        } else {
            self.frame.convert(picture, Area::whole(size));
        }
        self.current = own == size;
        scanner.push(self.recording.frame(index)?.time, &self.frame);
        Ok(())
    }
}

/// An analysis that keeps up with a recording. Dropping it abandons the work.
pub struct Following {
    ended: mpsc::Sender<()>,
    worker: Result<Worker<(Scanner, Notes)>>,
}

/// Starts analysing the whole of a recording, with the default options.
pub fn follow(recording: Recording) -> Following {
    let (ended, end) = mpsc::channel();
    let worker = Worker::spawn("analysis", move || {
        let meta = recording.meta();
        let mut scanner = Scanner::new(meta.canvas(), Area::whole(meta.canvas()), meta.scale, !meta.lossy);
        let mut reader = Reader::new(&recording);
        loop {
            let signal = end.recv_timeout(LOOK_EVERY);
            if signal == Err(RecvTimeoutError::Disconnected) {
                return Err(Error::internal("the analysis was abandoned"));
            }
            (scanner.trace.times.len()..recording.frame_count())
                .try_for_each(|index| reader.scan(index, &mut scanner))?;
            if signal.is_ok() {
                return Ok((scanner, reader.notes));
            }
        }
    });
    Following { ended, worker }
}

impl Following {
    /// Waits for the analysis to end. `footage` is that of the finished recording.
    pub fn finish(self, footage: &Footage) -> Result<Analysis> {
        self.ended.send(()).ok();
        let (scanner, notes) = self.worker?.join()?;
        Ok(conclude(footage, &Options::default(), Area::whole(footage.size()), &scanner.trace, &notes))
    }
}
