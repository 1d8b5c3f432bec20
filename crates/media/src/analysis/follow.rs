//! Scanning a browser recording while it is being written.

use std::{
    sync::mpsc::{self, RecvTimeoutError},
    time::Duration,
};

use clickcast_model::{Error, Result, evidence::Analysis};

use super::{Options, conclude};
use crate::{
    area::Area,
    footage::{Footage, Notes, recorded::YuvPlayback},
    scan::Scanner,
    store::Recording,
    worker::Worker,
};

const LOOK_EVERY: Duration = Duration::from_millis(25);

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
        let mut playback = YuvPlayback::new(&recording);
        loop {
            let signal = end.recv_timeout(LOOK_EVERY);
            if signal == Err(RecvTimeoutError::Disconnected) {
                return Err(Error::internal("the analysis was abandoned"));
            }
            for index in scanner.frames()..recording.frame_count() {
                scanner.push(recording.frame(index)?.time, playback.read(index)?);
            }
            if signal.is_ok() {
                return Ok((scanner, playback.notes));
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
        let Options { span, max_keyframes, .. } = Options::default();
        Ok(conclude(footage, &scanner.finish(footage, span, notes), max_keyframes))
    }
}
