//! The two back ends of Windows. Both take one window's own pixels, whatever lies over it.

mod gdi;
mod graphics_capture;

use std::ffi::c_void;

use clickcast_model::{Error, Result, geometry::Size};
use windows_capture::window::Window;
use windows_sys::Win32::{
    Graphics::Dwm::{DWMWA_CLOAKED, DwmGetWindowAttribute},
    UI::WindowsAndMessaging::{IsIconic, IsWindow, IsWindowVisible},
};

pub use self::{gdi::Gdi, graphics_capture::GraphicsCapture};
use crate::{
    Source, SourceKind,
    paced::{Edges, Presence},
};

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("Windows refused the capture: {cause}"))
        .hint("A program that runs as administrator, or that protects its content, may not be captured.")
}

fn window_of(source: &Source) -> Result<Window> {
    let handle = usize::from_str_radix(source.handle.trim_start_matches("0x"), 16).map_err(Error::internal)?;
    Ok(Window::from_raw_hwnd(handle as *mut c_void))
}

/// Whether the window is on another virtual desktop, or its app is suspended.
fn is_cloaked(window: Window) -> bool {
    let mut cloaked = 0_u32;
    // SAFETY: the attribute is four bytes, and any handle may be asked about.
    unsafe { DwmGetWindowAttribute(window.as_raw_hwnd(), DWMWA_CLOAKED as u32, (&raw mut cloaked).cast(), 4) };
    cloaked != 0
}

fn is_hidden(window: Window) -> bool {
    let handle = window.as_raw_hwnd();
    // SAFETY: any handle may be asked about.
    (unsafe { IsIconic(handle) != 0 || IsWindowVisible(handle) == 0 }) || is_cloaked(window)
}

fn edges(window: Window) -> Option<Edges> {
    window.rect().ok().map(|rect| [rect.left, rect.top, rect.right, rect.bottom].map(f64::from))
}

fn sources() -> Result<Vec<Source>> {
    let source = |window: Window| {
        let [left, top, right, bottom] = edges(window)?;
        Some(Source {
            handle: format!("{:#x}", window.as_raw_hwnd() as usize),
            kind: SourceKind::Window,
            title: window.title().ok().filter(|title| !title.is_empty())?,
            app: window.process_name().unwrap_or_default(),
            size: Size { width: (right - left) as u32, height: (bottom - top) as u32 },
            minimised: is_hidden(window),
        })
    };
    Ok(Window::enumerate()
        .map_err(failed)?
        .into_iter()
        .filter(|&window| !is_cloaked(window))
        .filter_map(source)
        .collect())
}

fn presence(window: Window) -> Presence {
    // SAFETY: any handle may be asked about.
    let exists = unsafe { IsWindow(window.as_raw_hwnd()) != 0 };
    let Some(own) = edges(window).filter(|_| exists) else { return Presence::Closed };
    if is_hidden(window) {
        return Presence::Minimised;
    }
    // Windows are listed from the top down.
    let above = Window::enumerate().unwrap_or_default().into_iter().take_while(|&other| other != window);
    Presence::under(own, above.filter(|&other| !is_hidden(other)).filter_map(edges))
}
