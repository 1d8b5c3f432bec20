//! A running ScreenCaptureKit stream. Its pictures keep their first size: a window that grows is scaled to fit.

use std::sync::mpsc;

use block2::RcBlock;
use clickcast_model::{Result, geometry::Size};
use objc2::{AnyThread, DefinedClass, available, define_class, msg_send, rc::Retained, runtime::ProtocolObject};
use objc2_core_foundation::CGSize;
use objc2_core_graphics::kCGColorSpaceSRGB;
use objc2_core_media::{CMSampleBuffer, CMTime};
use objc2_core_video::{
    CVPixelBuffer, CVPixelBufferGetBaseAddress, CVPixelBufferGetBytesPerRow, CVPixelBufferGetHeight,
    CVPixelBufferGetWidth, CVPixelBufferLockBaseAddress, CVPixelBufferLockFlags, CVPixelBufferUnlockBaseAddress,
    kCVPixelFormatType_32BGRA,
};
use objc2_foundation::{NSError, NSObject, NSObjectProtocol};
use objc2_screen_capture_kit::{
    SCContentFilter, SCStream, SCStreamConfiguration, SCStreamDelegate, SCStreamOutput, SCStreamOutputType,
};

use super::{TIMEOUT, failed};
use crate::{
    Frame,
    paced::{Latest, frame_from_bgra},
};

define_class!(
    // SAFETY: NSObject asks nothing of a subclass, and this one has no `Drop`.
    #[unsafe(super(NSObject))]
    #[ivars = Latest]
    struct Receiver;

    unsafe impl NSObjectProtocol for Receiver {}

    unsafe impl SCStreamOutput for Receiver {
        #[unsafe(method(stream:didOutputSampleBuffer:ofType:))]
        fn did_output(&self, _: &SCStream, sample: &CMSampleBuffer, _: SCStreamOutputType) {
            // SAFETY: the sample is valid for as long as this call. It has no image if nothing has changed.
            if let Some(frame) = unsafe { sample.image_buffer() }.and_then(|pixels| read(&pixels)) {
                self.ivars().put(frame);
            }
        }
    }

    unsafe impl SCStreamDelegate for Receiver {
        #[unsafe(method(stream:didStopWithError:))]
        fn did_stop(&self, _: &SCStream, error: &NSError) {
            self.ivars().put(Err(failed(Some(error))));
        }
    }
);

fn read(pixels: &CVPixelBuffer) -> Option<Result<Frame>> {
    // SAFETY: while it is locked, the address holds `stride` bytes for each row.
    unsafe {
        if CVPixelBufferLockBaseAddress(pixels, CVPixelBufferLockFlags::ReadOnly) != 0 {
            return None;
        }
        let (address, stride) = (CVPixelBufferGetBaseAddress(pixels), CVPixelBufferGetBytesPerRow(pixels));
        let (width, height) = (CVPixelBufferGetWidth(pixels), CVPixelBufferGetHeight(pixels));
        let size = Size { width: width as u32, height: height as u32 };
        let frame = (!address.is_null())
            .then(|| frame_from_bgra(size, stride, std::slice::from_raw_parts(address.cast(), stride * height)));
        CVPixelBufferUnlockBaseAddress(pixels, CVPixelBufferLockFlags::ReadOnly);
        frame
    }
}

pub struct Stream {
    stream: Retained<SCStream>,
    /// Retained here, because the stream does not keep its receiver alive.
    receiver: Retained<Receiver>,
}

impl Stream {
    pub fn start(filter: &SCContentFilter, points: CGSize, fps: u32) -> Result<Self> {
        let (sender, started) = mpsc::channel();
        // SAFETY: the calls are in the order that the framework documents, with objects that outlive them.
        unsafe {
            let scale = if available!(macos = 14.0) { f64::from(filter.pointPixelScale()) } else { 1.0 };
            let configuration = SCStreamConfiguration::new();
            configuration.setWidth((points.width * scale) as usize);
            configuration.setHeight((points.height * scale) as usize);
            // Twice our frame rate, so that each of our ticks finds a new frame.
            configuration.setMinimumFrameInterval(CMTime::new(1, 2 * fps.max(1) as i32));
            configuration.setPixelFormat(kCVPixelFormatType_32BGRA);
            configuration.setColorSpaceName(kCGColorSpaceSRGB);
            configuration.setShowsCursor(false);

            let receiver: Retained<Receiver> = msg_send![super(Receiver::alloc().set_ivars(Latest::default())), init];
            let delegate = Some(ProtocolObject::from_ref(&*receiver));
            let stream =
                SCStream::initWithFilter_configuration_delegate(SCStream::alloc(), filter, &configuration, delegate);
            stream
                .addStreamOutput_type_sampleHandlerQueue_error(
                    ProtocolObject::from_ref(&*receiver),
                    SCStreamOutputType::Screen,
                    None,
                )
                .map_err(|error| failed(Some(&error)))?;
            let handler = RcBlock::new(move |error: *mut NSError| {
                drop(sender.send(error.as_ref().map(|error| failed(Some(error)))))
            });
            stream.startCaptureWithCompletionHandler(Some(&handler));
            let running = Self { stream, receiver };
            started.recv_timeout(TIMEOUT).unwrap_or_else(|_| Some(failed(None))).map_or(Ok(running), Err)
        }
    }

    pub fn take(&self) -> Result<Option<Frame>> {
        self.receiver.ivars().take()
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // The block keeps the stream and the receiver alive until the last frame has been delivered.
        let kept = (self.stream.clone(), self.receiver.clone());
        let handler = RcBlock::new(move |_: *mut NSError| {
            let _kept = &kept;
        });
        // SAFETY: a stream may be stopped in any state.
        unsafe { self.stream.stopCaptureWithCompletionHandler(Some(&handler)) };
    }
}
