//! Finds the windows of other programs, and reads their pixels. It knows no recordings, and sends no input.

mod beat;
mod choice;
mod feed;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(any(windows, target_os = "macos", test))]
mod paced;
#[cfg(windows)]
mod windows;
#[cfg(target_os = "linux")]
mod x11;

pub use choice::Choice;
use clickcast_model::{Error, Result, geometry::Size};
pub use feed::{Frame, FrameReceiver, Sink, Update, WindowEvent, feed};

/// A window counts as covered past this share. Less is likely to be a neighbour's shadow.
const COVERED_SHARE: f64 = 0.05;

/// One way of capturing, on one kind of desktop.
pub trait Backend: Send + Sync {
    fn name(&self) -> &'static str;

    /// Describes how it will capture, or fails with why it cannot. Like every call, it times out if the desktop hangs.
    fn status(&self) -> Result<String>;

    /// What it cannot see on this desktop, and what to do about that.
    fn blind_spot(&self) -> Option<&'static str> {
        None
    }

    fn sources(&self) -> Result<Vec<Source>>;

    /// Starts to send `fps` frames a second to `sink`. It need not wait for the first.
    fn start(&self, source: &Source, fps: u32, sink: Sink) -> Result<Running>;
}

/// A running capture. Dropping it ends the capture, and any process that was started for it.
pub type Running = Box<dyn Send>;

/// A window or display that can be captured.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    pub handle: String,
    pub kind: SourceKind,
    /// Untrusted: another program chose it.
    pub title: String,
    /// The program's name, also untrusted. Empty if it is not known.
    pub app: String,
    /// In pixels. Zero if it is not known.
    pub size: Size,
    pub minimised: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SourceKind {
    Window,
    /// A whole display. It is selected only by handle, never by title.
    Display,
}

/// The back ends of this system, best first.
pub fn backends() -> Vec<Box<dyn Backend>> {
    vec![
        #[cfg(target_os = "linux")]
        Box::new(x11::X11::new()),
        #[cfg(windows)]
        Box::new(windows::GraphicsCapture),
        #[cfg(windows)]
        Box::new(windows::Gdi),
        #[cfg(target_os = "macos")]
        Box::new(macos::ScreenCaptureKit),
    ]
}

/// The best back end that works, or the reason why the best does not.
pub fn backend() -> Result<Box<dyn Backend>> {
    let mut refusal = None;
    for backend in backends() {
        match backend.status() {
            Ok(_) => return Ok(backend),
            Err(error) => refusal = refusal.or(Some(error)),
        }
    }
    Err(refusal.unwrap_or_else(|| Error::invalid("windows cannot be captured on this system")))
}
