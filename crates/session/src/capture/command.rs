//! `clickcast capture`: records a window to a real-time clip.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use clickcast_files::recordings::{RecordingLock, announce};
use clickcast_media::{
    footage::Footage,
    present::{MAX_CLIP_SECONDS, check_clip_path, clip},
};
use clickcast_model::{
    Error, Result,
    evidence::Span,
    geometry::Size,
    redact::Redactor,
    request::{LogOptions, Notice},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::{Capture, CaptureSource, WindowOptions};
use crate::{CallContext, logs};

const DEFAULT_OUT: &str = "clip.mp4";
const POLL: Duration = Duration::from_millis(100);
/// How many seconds past the time limit to wait for a stalled capture.
const GRACE: f64 = 3.0;

/// Record a window.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct CaptureRequest {
    pub window: WindowOptions,
    /// The clip to write: .mp4, .gif or .webp. Default: clip.mp4, or none if the recording is saved.
    pub out: Option<PathBuf>,
    /// Keep the recording in this new folder, for analyze, frames, compare and render.
    pub save_recording: Option<PathBuf>,
    pub logs: LogOptions,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct CaptureOutcome {
    pub source: CaptureSource,
    pub out: Option<PathBuf>,
    pub size_bytes: Option<u64>,
    pub recording: Option<PathBuf>,
    pub size: Size,
    /// The length of what was kept.
    pub duration_s: f64,
    /// How many were due, at the frame rate.
    pub frames: u64,
    pub dropped_frames: u64,
    /// Why the capture broke off. What came before is kept.
    pub error: Option<Error>,
}

/// Records a window and writes its clip. Cancelling ends the capture, and the clip is still written.
pub async fn capture(request: CaptureRequest, call_context: &CallContext) -> Result<CaptureOutcome> {
    logs::check(&request.logs)?;
    if !request.logs.log.is_empty() && request.save_recording.is_none() {
        return Err(Error::usage("a log's lines go into the recording, and a clip does not show them")
            .hint("Add --save-recording FOLDER, and read it with `clickcast analyze`."));
    }
    let out = request.out.clone().or_else(|| request.save_recording.is_none().then(|| DEFAULT_OUT.into()));
    if let Some(out) = &out {
        check_clip_path(out)?;
        if request.window.limit()?.min(request.window.buffer_seconds.unwrap_or(f64::INFINITY)) > MAX_CLIP_SECONDS {
            return Err(Error::usage(format!("a clip is at most {MAX_CLIP_SECONDS} seconds long"))
                .hint("Record for less, keep a buffer, or give --save-recording without --out."));
        }
    }
    if let Some(folder) = &request.save_recording {
        let capture = Capture::start(&request.window, folder, Redactor::default(), &call_context.cancel).await?;
        // Without a store, the recording can still be marked by its folder.
        let _running = announce(folder).ok();
        return record_clip(capture, &request, folder, out, call_context).await;
    }
    // Record into the store, where other processes can mark the recording, and recover it if this one dies.
    let entry = RecordingLock::begin("capture")?;
    let outcome =
        match Capture::start(&request.window, &entry.folder(), Redactor::default(), &call_context.cancel).await {
            Ok(capture) => match record_clip(capture, &request, &entry.folder(), out, call_context).await {
                Err(error) => {
                    let id = entry.id.clone();
                    entry.complete().ok();
                    call_context.warn(&[format!("what was captured is kept as the recording {id}")]);
                    return Err(error);
                }
                written => written,
            },
            Err(error) => Err(error),
        };
    entry.abandon();
    outcome
}

async fn record_clip(
    mut capture: Capture,
    request: &CaptureRequest,
    folder: &Path,
    out: Option<PathBuf>,
    call_context: &CallContext,
) -> Result<CaptureOutcome> {
    let following = logs::follow(&request.logs, capture.event_log.clone(), capture.clock.clone())?;
    let message = format!("Recording {} for up to {} s. Ctrl-C stops and keeps it.", capture.source, capture.limit);
    (call_context.notify)(Notice::Info { message });
    while capture.ended_at().is_none()
        && !call_context.cancel.is_cancelled()
        && capture.clock.now() < capture.limit + GRACE
    {
        tokio::time::sleep(POLL).await;
        call_context.warn(&capture.take_news());
    }
    capture.stop();
    drop(following);
    call_context.warn(&capture.take_news());
    capture.event_log.recorder.finish()?;

    let footage = Footage::open(folder)?;
    let from = (footage.end() - request.window.buffer_seconds.unwrap_or(f64::INFINITY)).max(footage.start());
    let write = |out: &PathBuf| {
        (call_context.notify)(Notice::Rendering);
        let span = Span { from: Some(from), to: None };
        clip(&footage, span, out, capture.fps, u32::MAX, &CancellationToken::new())
    };
    let (frames, dropped_frames) = capture.frames();
    Ok(CaptureOutcome {
        source: (&capture.source).into(),
        size_bytes: out.as_ref().map(write).transpose()?.map(|clip| clip.size_bytes),
        out,
        recording: request.save_recording.clone(),
        size: footage.size(),
        duration_s: footage.end() - from,
        frames,
        dropped_frames,
        error: capture.failure(),
    })
}
