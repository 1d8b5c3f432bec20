//! From a back end, which never waits, to whoever keeps its frames. Memory stays flat, and silence is noticed.

use std::{
    fmt::{self, Display},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    time::{Duration, Instant},
};

use clickcast_model::{Error, geometry::Size};

/// Frames past this many bytes are dropped, until the reader has caught up.
const QUEUED_BYTES: usize = 48 << 20;
/// A back end that is silent for this long has stalled.
const STALL: Duration = Duration::from_secs(2);

pub struct Frame {
    /// When the picture was on screen.
    pub at: Instant,
    pub size: Size,
    /// Three bytes for each pixel, with nothing between the rows.
    pub rgb: Vec<u8>,
}

pub enum Update {
    Frame(Frame),
    /// The source was looked at, and has no new picture. A back end sends this or a frame at every beat.
    Unchanged(Instant),
    /// This many beats went by without a look.
    Dropped(u64),
    News(News),
}

#[derive(Debug, Clone, PartialEq)]
pub enum News {
    Minimised,
    Restored,
    /// `seen` tells whether the window's own pixels are still captured.
    Covered {
        seen: bool,
    },
    Uncovered,
    Resized(Size),
    /// The feed tells this and `Resumed` by itself.
    Stalled,
    Resumed,
    /// The capture has ended.
    Closed,
    /// The capture has ended: for lack of permission, say, or because the desktop has gone.
    Failed(Error),
}

pub fn feed() -> (Sink, FrameReceiver) {
    let (sender, updates) = mpsc::channel();
    let queued = Arc::new(AtomicUsize::new(0));
    let feed = FrameReceiver { updates, queued: Arc::clone(&queued), stalled: false, held: None };
    (Sink { sender, queued }, feed)
}

#[derive(Clone)]
pub struct Sink {
    sender: mpsc::Sender<Update>,
    queued: Arc<AtomicUsize>,
}

impl Sink {
    /// Never blocks. False if the update was not taken: nobody reads any more, or a frame was dropped and counted.
    pub fn send(&self, update: Update) -> bool {
        if let Update::Frame(frame) = &update {
            if self.queued.load(Ordering::Relaxed) >= QUEUED_BYTES {
                self.send(Update::Dropped(1));
                return false;
            }
            self.queued.fetch_add(frame.rgb.len(), Ordering::Relaxed);
        }
        self.sender.send(update).is_ok()
    }

    pub fn tell(&self, news: News) {
        self.send(Update::News(news));
    }
}

/// Ends once every sink has been dropped.
pub struct FrameReceiver {
    updates: mpsc::Receiver<Update>,
    queued: Arc<AtomicUsize>,
    stalled: bool,
    held: Option<Update>,
}

impl Iterator for FrameReceiver {
    type Item = Update;

    fn next(&mut self) -> Option<Update> {
        let update = match self.held.take() {
            Some(update) => update,
            None if self.stalled => self.updates.recv().ok()?,
            None => match self.updates.recv_timeout(STALL) {
                Ok(update) => update,
                Err(RecvTimeoutError::Disconnected) => return None,
                Err(RecvTimeoutError::Timeout) => {
                    self.stalled = true;
                    return Some(Update::News(News::Stalled));
                }
            },
        };
        if self.stalled && matches!(update, Update::Frame(_) | Update::Unchanged(_)) {
            (self.stalled, self.held) = (false, Some(update));
            return Some(Update::News(News::Resumed));
        }
        if let Update::Frame(frame) = &update {
            self.queued.fetch_sub(frame.rgb.len(), Ordering::Relaxed);
        }
        Some(update)
    }
}

impl Display for News {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Minimised => write!(out, "the window is minimised or hidden, so its last picture stands"),
            Self::Restored => write!(out, "the window is shown again"),
            Self::Covered { seen: true } => {
                write!(out, "the window is covered; its own pixels are recorded, but some programs stop drawing")
            }
            Self::Covered { seen: false } => write!(out, "the window is covered, so its last picture stands"),
            Self::Uncovered => write!(out, "the window is no longer covered"),
            Self::Resized(size) => write!(out, "the window is now {}x{}", size.width, size.height),
            Self::Stalled => write!(out, "the capture has stalled: the desktop has sent nothing for {STALL:?}"),
            Self::Resumed => write!(out, "the capture goes on"),
            Self::Closed => write!(out, "the window closed"),
            Self::Failed(error) => write!(out, "the capture failed: {}", error.message),
        }
    }
}
