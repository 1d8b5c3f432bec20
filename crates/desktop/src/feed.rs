//! The frame channel from a back end to the recorder. It never blocks the sender, bounds memory and detects stalls.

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

/// The maximum bytes of queued frames. More are dropped until the receiver catches up.
const QUEUED_BYTES: usize = 48 << 20;
/// The timeout after which a silent back end counts as stalled.
const STALL_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Frame {
    /// When the picture was on screen.
    pub at: Instant,
    pub size: Size,
    /// Three bytes for each pixel, with no padding between rows.
    pub rgb: Vec<u8>,
}

pub enum Update {
    Frame(Frame),
    /// The source was polled and has not changed. A back end sends this or a frame at every tick.
    Unchanged(Instant),
    /// This many frames were missed.
    Dropped(u64),
    WindowEvent(WindowEvent),
}

#[derive(Debug, Clone, PartialEq)]
pub enum WindowEvent {
    Minimised,
    Restored,
    /// Another window covers this one. `seen` is whether its own pixels are still captured.
    Covered {
        seen: bool,
    },
    Uncovered,
    Resized(Size),
    /// `FrameReceiver` generates this and `Resumed`; back ends do not.
    Stalled,
    Resumed,
    /// The window closed, which ends the capture.
    Closed,
    /// The capture failed: for lack of permission, say, or because the desktop has gone.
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
    /// Sends an update without blocking. False if the receiver has gone, or a frame was dropped and counted.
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

    pub fn tell(&self, news: WindowEvent) {
        self.send(Update::WindowEvent(news));
    }
}

/// An iterator over a capture's updates. It ends once every `Sink` has been dropped.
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
            None => match self.updates.recv_timeout(STALL_TIMEOUT) {
                Ok(update) => update,
                Err(RecvTimeoutError::Disconnected) => return None,
                Err(RecvTimeoutError::Timeout) => {
                    self.stalled = true;
                    return Some(Update::WindowEvent(WindowEvent::Stalled));
                }
            },
        };
        if self.stalled && matches!(update, Update::Frame(_) | Update::Unchanged(_)) {
            (self.stalled, self.held) = (false, Some(update));
            return Some(Update::WindowEvent(WindowEvent::Resumed));
        }
        if let Update::Frame(frame) = &update {
            self.queued.fetch_sub(frame.rgb.len(), Ordering::Relaxed);
        }
        Some(update)
    }
}

impl Display for WindowEvent {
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
            Self::Stalled => write!(out, "the capture has stalled: the desktop has sent nothing for {STALL_TIMEOUT:?}"),
            Self::Resumed => write!(out, "the capture goes on"),
            Self::Closed => write!(out, "the window closed"),
            Self::Failed(error) => write!(out, "the capture failed: {}", error.message),
        }
    }
}
