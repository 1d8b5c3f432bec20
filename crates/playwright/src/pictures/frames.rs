//! Holds a page's pictures until every secret is known, and then covers them and passes them on.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom, Write},
    path::PathBuf,
};

use clickcast_media::{
    Picture,
    footage::{Footage, decode_still},
    store::Recorder,
};
use clickcast_model::{Error, ErrorCode, Result, evidence::Span};
use tokio_util::sync::CancellationToken;

use super::positions::PageLayout;
use crate::exposures::{LAG, Painter, Timing};

pub struct HeldFrame {
    pub at: f64,
    /// Its width in CSS pixels.
    pub css_width: f64,
    /// A screenshot shows nothing from before it was asked for, which was at this time.
    pub requested: Option<f64>,
}

pub struct HeldVideo {
    pub at: f64,
    pub path: PathBuf,
    /// Later frames count as shown at this time.
    pub until: f64,
    pub css_width: f64,
}

#[derive(Default)]
pub struct HeldFrames {
    /// It has no name, so uncovered pictures cannot be opened, and do not outlast even a killed process.
    file: Option<File>,
    frames: Vec<(HeldFrame, std::ops::Range<u64>)>,
    pub videos: Vec<HeldVideo>,
}

/// Covers pictures, and gives them to the recorder.
pub struct Output<'a> {
    pub recorder: &'a Recorder,
    pub started_at: f64,
    pub layout: &'a PageLayout,
    pub painter: Painter,
    /// When the test took screenshots. Chromium then captures the clipped or enlarged page, in which no box is right.
    pub screenshots: Vec<[f64; 2]>,
}

fn cannot_hold(cause: std::io::Error) -> Error {
    Error::invalid(format!("cannot keep frames in the temporary folder: {cause}")).hint("Free some space there.")
}

impl HeldFrames {
    pub fn add(&mut self, frame: HeldFrame, bytes: &[u8]) -> Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            empty => empty.insert(tempfile::tempfile().map_err(cannot_hold)?),
        };
        let start = file.stream_position().map_err(cannot_hold)?;
        file.write_all(bytes).map_err(cannot_hold)?;
        self.frames.push((frame, start..start + bytes.len() as u64));
        Ok(())
    }

    pub fn release(mut self, output: &mut Output, cancel: &CancellationToken) -> Result<()> {
        self.frames.sort_by(|(a, _), (b, _)| a.at.total_cmp(&b.at));
        for (position, (frame, range)) in self.frames.iter().enumerate() {
            let Some(file) = &mut self.file else { break };
            if cancel.is_cancelled() {
                return Err(Error::new(ErrorCode::Cancelled, "cancelled"));
            }
            let mut bytes = vec![0; (range.end - range.start) as usize];
            file.seek(SeekFrom::Start(range.start)).and_then(|_| file.read_exact(&mut bytes)).map_err(cannot_hold)?;
            let next = self.frames.get(position + 1).map_or(f64::INFINITY, |(next, _)| next.at);
            let lag = frame.requested.map_or(LAG, |requested| frame.at - requested);
            let needs_no_cover = || output.painter.is_empty() && output.layout.areas(frame.at, lag).is_empty();
            if bytes.starts_with(b"\x89PNG") && needs_no_cover() {
                output.store(frame.at, bytes);
            } else {
                output.cover(decode_still(&bytes)?, Timing { at: frame.at, next, is_video: false }, frame)?;
            }
        }
        self.videos.iter().try_for_each(|video| release_video(video, output, cancel))
    }
}

fn release_video(video: &HeldVideo, output: &mut Output, cancel: &CancellationToken) -> Result<()> {
    let mut cover = |(at, picture): (f64, Picture), next: f64| {
        let frame = HeldFrame { at, css_width: video.css_width, requested: None };
        output.cover(picture, Timing { at, next, is_video: true }, &frame)
    };
    let mut previous = None;
    Footage::open(&video.path)?.each_frame(Span::default(), cancel, |_, time, picture| {
        let at = video.until.min(video.at + time);
        previous.replace((at, picture.clone())).map_or(Ok(()), |previous| cover(previous, at))
    })?;
    previous.map_or(Ok(()), |last| cover(last, f64::INFINITY))
}

impl Output<'_> {
    fn store(&self, at: f64, png: Vec<u8>) {
        self.recorder.push_png((at - self.started_at).max(0.0), png);
    }

    fn cover(&mut self, picture: Picture, timing: Timing, frame: &HeldFrame) -> Result<()> {
        let areas = self.layout.areas(frame.at, frame.requested.map_or(LAG, |requested| frame.at - requested));
        let is_distorted = |&[start, end]: &[f64; 2]| {
            let is_restored = frame.requested.is_some() || (frame.at > end && timing.next > end + LAG);
            !is_restored && (start..=end + LAG).contains(&frame.at)
        };
        if self.screenshots.iter().any(is_distorted) && (!areas.is_empty() || self.painter.is_exposed(frame.at)) {
            return Ok(());
        }
        let scale = f64::from(picture.width()) / frame.css_width;
        let covered = self.painter.paint(picture, timing, scale, areas)?;
        self.store(frame.at, covered.to_png()?);
        Ok(())
    }
}
