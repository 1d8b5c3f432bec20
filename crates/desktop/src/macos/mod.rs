//! ScreenCaptureKit: one window, whatever lies over it, or a display that was chosen by its handle.

mod stream;

use std::{sync::mpsc, time::Duration};

use block2::RcBlock;
use clickcast_model::{Error, Result, geometry::Size};
use objc2::{AnyThread, rc::Retained, rc::autoreleasepool};
use objc2_core_foundation::{CGRect, CGSize};
use objc2_core_graphics::{
    CGMainDisplayID, CGPreflightScreenCaptureAccess, CGRequestScreenCaptureAccess, CGWindowListCreate,
    CGWindowListOption,
};
use objc2_foundation::{NSArray, NSError};
use objc2_screen_capture_kit::{SCContentFilter, SCDisplay, SCShareableContent, SCWindow};

use self::stream::Stream;
use crate::{
    Backend, Running, Sink, Source, SourceKind,
    paced::{self, Edges, Presence},
};

const TIMEOUT: Duration = Duration::from_secs(10);

pub struct ScreenCaptureKit;

fn failed(error: Option<&NSError>) -> Error {
    let cause = error.map_or("it does not answer".into(), |error| error.localizedDescription().to_string());
    Error::invalid(format!("macOS refused the capture: {cause}"))
}

/// A snapshot of the windows and displays that can be captured.
struct Content(Retained<SCShareableContent>);

// SAFETY: it never changes, and the system itself hands it over on another thread.
unsafe impl Send for Content {}

impl Content {
    fn get() -> Result<Self> {
        let (sender, answer) = mpsc::channel();
        let handler = RcBlock::new(move |content: *mut SCShareableContent, error: *mut NSError| {
            // SAFETY: each is null, or valid for as long as this call.
            let got = unsafe { Retained::retain(content).map(Self).ok_or_else(|| failed(error.as_ref())) };
            sender.send(got).ok();
        });
        // SAFETY: the block is copied, and may be called on any thread.
        unsafe {
            SCShareableContent::getShareableContentExcludingDesktopWindows_onScreenWindowsOnly_completionHandler(
                true, false, &handler,
            );
        }
        answer.recv_timeout(TIMEOUT).unwrap_or_else(|_| Err(failed(None)))
    }

    /// The windows of applications, without menus, the Dock and the like.
    fn windows(&self) -> Vec<Described<SCWindow>> {
        // SAFETY: these only read properties.
        let describe = |window: Retained<SCWindow>| unsafe {
            let source = Source {
                handle: window.windowID().to_string(),
                kind: SourceKind::Window,
                title: window.title().map(|title| title.to_string()).unwrap_or_default(),
                app: window.owningApplication().map(|app| app.applicationName().to_string()).unwrap_or_default(),
                size: size_of(window.frame().size),
                minimised: !window.isOnScreen(),
            };
            (window.windowLayer() == 0).then(|| Described { source, frame: window.frame(), thing: window })
        };
        // SAFETY: as above.
        unsafe { self.0.windows() }.into_iter().filter_map(describe).collect()
    }

    fn displays(&self) -> Vec<Described<SCDisplay>> {
        // SAFETY: these only read properties.
        let describe = |display: Retained<SCDisplay>| unsafe {
            let source = Source {
                handle: format!("display-{}", display.displayID()),
                kind: SourceKind::Display,
                title: "A whole display".into(),
                app: String::new(),
                size: size_of(display.frame().size),
                minimised: false,
            };
            Described { source, frame: display.frame(), thing: display }
        };
        // SAFETY: as above.
        unsafe { self.0.displays() }.into_iter().map(describe).collect()
    }

    fn filter_for(&self, handle: &str) -> Option<(Retained<SCContentFilter>, CGSize)> {
        // This call connects to the window server. Without that, creating a filter aborts a command-line process.
        CGMainDisplayID();
        if let Some(window) = self.windows().into_iter().find(|window| window.source.handle == handle) {
            // SAFETY: the window is one that the system listed.
            let filter =
                unsafe { SCContentFilter::initWithDesktopIndependentWindow(SCContentFilter::alloc(), &window.thing) };
            return Some((filter, window.frame.size));
        }
        let display = self.displays().into_iter().find(|display| display.source.handle == handle)?;
        // SAFETY: the display is one that the system listed.
        let filter = unsafe {
            SCContentFilter::initWithDisplay_excludingWindows(SCContentFilter::alloc(), &display.thing, &NSArray::new())
        };
        Some((filter, display.frame.size))
    }

    fn presence(&self, handle: &str) -> Presence {
        if self.displays().iter().any(|display| display.source.handle == handle) {
            return Presence::Shown;
        }
        let windows = self.windows();
        match windows.iter().find(|window| window.source.handle == handle) {
            None => Presence::Closed,
            Some(own) if own.source.minimised => Presence::Minimised,
            Some(own) => {
                let above = handles_above(handle.parse().unwrap_or_default());
                let covers = windows.iter().filter(|other| above.contains(&other.source.handle));
                Presence::under(edges(own.frame), covers.map(|other| edges(other.frame)))
            }
        }
    }
}

struct Described<T> {
    source: Source,
    /// In points.
    frame: CGRect,
    thing: Retained<T>,
}

fn size_of(size: CGSize) -> Size {
    Size { width: size.width as u32, height: size.height as u32 }
}

fn edges(CGRect { origin, size }: CGRect) -> Edges {
    [origin.x, origin.y, origin.x + size.width, origin.y + size.height]
}

fn handles_above(window: u32) -> Vec<String> {
    let Some(list) = CGWindowListCreate(CGWindowListOption::OptionOnScreenAboveWindow, window) else {
        return Vec::new();
    };
    // SAFETY: each index is in range. The values are the windows' numbers, and no pointers.
    (0..list.count()).map(|index| (unsafe { list.value_at_index(index) } as usize).to_string()).collect()
}

impl Backend for ScreenCaptureKit {
    fn name(&self) -> &'static str {
        "screencapturekit"
    }

    fn status(&self) -> Result<String> {
        // The first request adds the program to the list in System Settings.
        if CGPreflightScreenCaptureAccess() || CGRequestScreenCaptureAccess() {
            return Ok("ScreenCaptureKit".into());
        }
        Err(Error::invalid("macOS has not given permission to record the screen").hint(
            "In System Settings, under Privacy & Security and Screen Recording, allow the terminal or editor that starts clickcast. Then restart it.",
        ))
    }

    fn sources(&self) -> Result<Vec<Source>> {
        autoreleasepool(|_| {
            let content = Content::get()?;
            let windows =
                content.windows().into_iter().map(|window| window.source).filter(|window| !window.title.is_empty());
            Ok(windows.chain(content.displays().into_iter().map(|display| display.source)).collect())
        })
    }

    fn start(&self, source: &Source, fps: u32, sink: Sink) -> Result<Running> {
        let (handle, surveyed) = (source.handle.clone(), source.handle.clone());
        let open = move || {
            let (filter, points) =
                Content::get()?.filter_for(&handle).ok_or_else(|| Error::invalid("the window has closed"))?;
            let stream = Stream::start(&filter, points, fps)?;
            Ok(move || stream.take())
        };
        // If the query fails, assume that the window is shown: the stream reports real failures.
        let survey =
            move || autoreleasepool(|_| Content::get().map_or(Presence::Shown, |content| content.presence(&surveyed)));
        paced::capture(fps, sink, open, survey)
    }
}
