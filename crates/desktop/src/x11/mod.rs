//! The X11 back end. Each call opens its own connection, and the server undoes all our requests when that closes.

mod link;
mod pixels;
mod region;
mod watch;
mod windows;

use std::{
    env,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use clickcast_model::{Error, Result};

use self::{link::XConnection, watch::DamageMonitor};
use crate::{Backend, Running, Sink, Source, WindowEvent};

const XWAYLAND: &str = "On Wayland only programs that run through Xwayland can be captured. Start yours with \
WAYLAND_DISPLAY unset (Chromium and Electron: --ozone-platform=x11), or under Xvfb.";

pub struct X11 {
    display: Option<String>,
    wayland: bool,
}

impl X11 {
    pub fn new() -> Self {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        Self {
            display: variable("DISPLAY"),
            wayland: variable("WAYLAND_DISPLAY").is_some()
                || variable("XDG_SESSION_TYPE").is_some_and(|kind| kind == "wayland"),
        }
    }

    fn connect(&self) -> Result<XConnection> {
        match &self.display {
            Some(display) => XConnection::open(display),
            None if self.wayland => {
                Err(Error::invalid("this is a Wayland desktop, which does not let one program read another's window")
                    .hint(XWAYLAND))
            }
            None => Err(Error::invalid("there is no desktop to capture: DISPLAY is not set")
                .hint("Set it to an X display, such as :0. An MCP client may need it in the server's `env`.")),
        }
    }
}

impl Backend for X11 {
    fn name(&self) -> &'static str {
        "x11"
    }

    fn status(&self) -> Result<String> {
        let link = self.connect()?;
        link.require_extensions()?;
        let shared = link.can_share_memory().map_err(|cause| link.failure(cause))?;
        let path = if shared { "shared memory" } else { "its socket, which is slow" };
        Ok(format!("display {}, read through {path}", link.display))
    }

    fn blind_spot(&self) -> Option<&'static str> {
        self.wayland.then_some(XWAYLAND)
    }

    fn sources(&self) -> Result<Vec<Source>> {
        let link = self.connect()?;
        windows::list(&link).map_err(|cause| link.failure(cause))
    }

    fn start(&self, source: &Source, fps: u32, sink: Sink) -> Result<Running> {
        let window = source.handle.strip_prefix("0x").and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let window = window.ok_or_else(|| Error::internal("the handle is not an X window's"))?;
        let link = self.connect()?;
        link.require_extensions()?;
        let stop = Stop(link.stop_flag());
        let capture = move || match DamageMonitor::begin(&link, window, &sink).and_then(|watch| watch.capture(fps)) {
            Err(_) if link.is_stopped() => {}
            Err(cause) if cause.is_window_gone() => sink.tell(WindowEvent::Closed),
            Err(cause) => sink.tell(WindowEvent::Failed(link.failure(cause))),
            Ok(()) => {}
        };
        thread::Builder::new().name("x11".into()).spawn(capture).map_err(Error::internal)?;
        Ok(Box::new(stop))
    }
}

struct Stop(Arc<AtomicBool>);

impl Drop for Stop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
