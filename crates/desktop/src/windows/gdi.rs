//! GDI, for versions of Windows without Graphics Capture. The window draws itself into a bitmap of ours.

use std::{io, ptr};

use clickcast_model::{Result, geometry::Size};
use windows_capture::window::Window;
use windows_sys::Win32::{
    Foundation::RECT,
    Graphics::Gdi::{
        BI_RGB, BITMAPINFO, BITMAPINFOHEADER, CreateCompatibleDC, CreateDIBSection, DIB_RGB_COLORS, DeleteDC,
        DeleteObject, GdiFlush, SelectObject,
    },
    Storage::Xps::{PW_CLIENTONLY, PrintWindow},
    UI::{
        HiDpi::{GetWindowDpiAwarenessContext, SetThreadDpiAwarenessContext},
        WindowsAndMessaging::{GetClientRect, PW_RENDERFULLCONTENT},
    },
};

use super::{failed, presence, sources, window_of};
use crate::{
    Backend, Frame, Running, Sink, Source,
    paced::{self, frame_from_bgra},
};

pub struct Gdi;

/// Captures the window with `PrintWindow`. `None` while it has no area, as when it is being minimised.
fn print(window: Window) -> Result<Option<Frame>> {
    let (handle, mut client) = (window.as_raw_hwnd(), RECT::default());
    // SAFETY: any handle may be asked about. The thread is ours alone, and measures as the window itself does.
    unsafe {
        SetThreadDpiAwarenessContext(GetWindowDpiAwarenessContext(handle));
        GetClientRect(handle, &mut client);
    }
    let RECT { right: width @ 1.., bottom: height @ 1.., .. } = client else { return Ok(None) };
    let header = BITMAPINFOHEADER {
        biSize: size_of::<BITMAPINFOHEADER>() as u32,
        biWidth: width,
        // Rows from the top down.
        biHeight: -height,
        biPlanes: 1,
        biBitCount: 32,
        biCompression: BI_RGB,
        ..Default::default()
    };
    let (info, stride) = (BITMAPINFO { bmiHeader: header, ..Default::default() }, width as usize * 4);
    // SAFETY: `bits` holds `stride * height` bytes until the bitmap is deleted, and is read only if it was made.
    unsafe {
        let (context, mut bits) = (CreateCompatibleDC(ptr::null_mut()), ptr::null_mut());
        let bitmap = CreateDIBSection(context, &info, DIB_RGB_COLORS, &mut bits, ptr::null_mut(), 0);
        SelectObject(context, bitmap);
        let frame = if bits.is_null() || PrintWindow(handle, context, PW_CLIENTONLY | PW_RENDERFULLCONTENT) == 0 {
            Err(failed(io::Error::last_os_error()))
        } else {
            GdiFlush();
            let size = Size { width: width as u32, height: height as u32 };
            frame_from_bgra(size, stride, std::slice::from_raw_parts(bits.cast(), stride * height as usize))
        };
        DeleteDC(context);
        DeleteObject(bitmap);
        frame.map(Some)
    }
}

impl Backend for Gdi {
    fn name(&self) -> &'static str {
        "gdi"
    }

    fn status(&self) -> Result<String> {
        Ok("GDI, which is slower, and can give black for a game".into())
    }

    fn sources(&self) -> Result<Vec<Source>> {
        sources()
    }

    fn start(&self, source: &Source, fps: u32, sink: Sink) -> Result<Running> {
        let window = window_of(source)?;
        paced::capture(fps, sink, move || Ok(move || print(window)), move || presence(window))
    }
}
