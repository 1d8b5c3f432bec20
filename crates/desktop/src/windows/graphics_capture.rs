//! Windows Graphics Capture, which also captures what the GPU draws.

use clickcast_model::{Error, Result, geometry::Size};
use windows_capture::{
    capture::{CaptureControl, Context, GraphicsCaptureApiHandler},
    frame::Frame,
    graphics_capture_api::{GraphicsCaptureApi, InternalCaptureControl},
    settings::{
        ColorFormat, CursorCaptureSettings, DirtyRegionSettings, DrawBorderSettings, MinimumUpdateIntervalSettings,
        SecondaryWindowSettings, Settings,
    },
};

use super::{failed, presence, sources, window_of};
use crate::{
    Backend, Running, Sink, Source,
    paced::{self, Latest, frame_from_bgra},
};

pub struct GraphicsCapture;

struct Receiver(Latest);

impl GraphicsCaptureApiHandler for Receiver {
    type Flags = Latest;
    type Error = Error;

    fn new(context: Context<Latest>) -> Result<Self> {
        Ok(Self(context.flags))
    }

    fn on_frame_arrived(&mut self, frame: &mut Frame, _: InternalCaptureControl) -> Result<()> {
        self.0.put(frame.buffer().map_err(failed).and_then(|mut pixels| {
            let (size, stride) = (Size { width: pixels.width(), height: pixels.height() }, pixels.row_pitch());
            frame_from_bgra(size, stride as usize, pixels.as_raw_buffer())
        }));
        Ok(())
    }

    fn on_closed(&mut self) -> Result<()> {
        self.0.put(Err(failed("it ended the session")));
        Ok(())
    }
}

/// Stops the capture session when dropped, which the crate's own handle does not.
struct Session(Option<CaptureControl<Receiver, Error>>);

impl Drop for Session {
    fn drop(&mut self) {
        self.0.take().map(CaptureControl::stop);
    }
}

impl Backend for GraphicsCapture {
    fn name(&self) -> &'static str {
        "graphics-capture"
    }

    fn status(&self) -> Result<String> {
        // Hiding the cursor is the newest feature that we need: it came with Windows 10 version 2004.
        match GraphicsCaptureApi::is_cursor_settings_supported() {
            Ok(true) => Ok("Windows Graphics Capture, which may draw a yellow border around the window".into()),
            _ => Err(Error::invalid("Graphics Capture needs Windows 10 version 2004 or later")),
        }
    }

    fn sources(&self) -> Result<Vec<Source>> {
        sources()
    }

    fn start(&self, source: &Source, fps: u32, sink: Sink) -> Result<Running> {
        let window = window_of(source)?;
        let open = move || {
            let latest = Latest::default();
            let settings = Settings::new(
                window,
                CursorCaptureSettings::WithoutCursor,
                DrawBorderSettings::Default,
                SecondaryWindowSettings::Default,
                MinimumUpdateIntervalSettings::Default,
                DirtyRegionSettings::Default,
                ColorFormat::Bgra8,
                latest.clone(),
            );
            let session = Session(Some(Receiver::start_free_threaded(settings).map_err(failed)?));
            Ok(move || {
                let _running = &session;
                latest.take()
            })
        };
        paced::capture(fps, sink, open, move || presence(window))
    }
}
