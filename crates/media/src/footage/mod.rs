//! Anything with timed frames, read one way: our recordings, videos, GIFs and folders of stills.

pub mod ffmpeg;
mod gif;
mod hdr;
pub(crate) mod recorded;
mod spool;
mod stills;
mod video;
pub(crate) mod yuv;

use std::{fs, io::Read, ops::Range, path::Path};

use clickcast_model::{
    Error, Result,
    evidence::Span,
    geometry::Size,
    timeline::{CaptureInfo, Event, EventKind},
};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use self::{gif::Gif, recorded::YuvPlayback, stills::Stills, video::Video};
use crate::{Picture, store::Recording};

pub use self::stills::decode_still;
/// What fills the picture around a frame of another shape.
const MARGIN: [u8; 3] = [128; 3];
const RECENT_BYTES: usize = 64 << 20;

/// It has at least one frame. Every picture that it gives has the same size.
pub struct Footage {
    source: Source,
    size: Size,
    times: Vec<f64>,
    end: f64,
    events: Vec<Event>,
    /// The pictures last asked for, the latest last. The same few go into stills, close-ups and the sheet.
    recent: Mutex<Vec<(usize, Picture)>>,
}

enum Source {
    Recording(Recording),
    Video(Video),
    Gif(Gif),
    Stills(Stills),
}

/// What a source learns by opening its file.
struct Index {
    size: Size,
    times: Vec<f64>,
    end: f64,
}

impl Footage {
    pub fn open(path: &Path) -> Result<Self> {
        let unreadable = |cause| Error::io("read", path, cause);
        let kind = fs::metadata(path).map_err(|cause| unreadable(cause).hint(INPUTS))?;
        let (source, Index { size, times, end }) = if kind.is_dir() {
            let files = stills::list(path)?;
            match Recording::open(path) {
                Ok(recording) => return Self::of(recording),
                Err(error) if files.is_empty() => {
                    return Err(if error.hint.is_some() { error } else { error.hint(INPUTS) });
                }
                Err(_) => Stills::open(path, files).map(|(stills, index)| (Source::Stills(stills), index))?,
            }
        } else if kind.is_file() {
            let mut head = Vec::new();
            fs::File::open(path).and_then(|file| file.take(16).read_to_end(&mut head)).map_err(unreadable)?;
            match image::guess_format(&head) {
                Ok(image::ImageFormat::Gif) => Gif::open(path).map(|(gif, index)| (Source::Gif(gif), index))?,
                Ok(image::ImageFormat::Png | image::ImageFormat::Jpeg | image::ImageFormat::WebP) => {
                    return Err(Error::invalid(format!("{} is a PNG, JPEG or WebP image", path.display())).hint(INPUTS));
                }
                _ if head.trim_ascii_start().starts_with(b"{") => {
                    return Err(Error::invalid(format!("{} is JSON, which holds no pictures", path.display()))
                        .hint(format!("{INPUTS} A run keeps its recording with --save-recording DIR.")));
                }
                _ => Video::open(path).map(|(video, index)| (Source::Video(video), index))?,
            }
        } else {
            return Err(Error::invalid(format!("{} is neither a file nor a folder", path.display())).hint(INPUTS));
        };
        Ok(Self { source, size, times, end, events: Vec::new(), recent: Mutex::default() })
    }

    /// Waits for the recording to end, if it is still being written.
    pub fn of(recording: Recording) -> Result<Self> {
        let mut events = recording.events().collect::<Result<Vec<_>>>()?;
        events.sort_by(|a, b| a.time.total_cmp(&b.time));
        let times = (0..recording.frame_count()).map(|index| Ok(recording.frame(index)?.time));
        let times = times.collect::<Result<Vec<_>>>()?;
        let Some(&last) = times.last() else {
            return Err(Error::invalid("the recording holds no frames").hint("Open a page while recording."));
        };
        let end = events.iter().map(end_of).fold(last.max(recording.end()), f64::max);
        let size = recording.meta().canvas();
        Ok(Self { source: Source::Recording(recording), size, times, end, events, recent: Mutex::default() })
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// Pixels per CSS pixel.
    pub fn scale(&self) -> f64 {
        self.recording().map_or(1.0, |recording| recording.meta().scale)
    }

    pub fn start(&self) -> f64 {
        self.times[0]
    }

    pub fn end(&self) -> f64 {
        self.end
    }

    pub fn frame_count(&self) -> usize {
        self.times.len()
    }

    /// When a frame came on screen. Past the last frame, it is the end.
    pub fn time_of(&self, index: usize) -> f64 {
        self.times.get(index).copied().unwrap_or(self.end)
    }

    /// The frame on screen at `time`, or the nearest one.
    pub fn frame_at(&self, time: f64) -> usize {
        // A time that was printed to the microsecond still names its frame.
        self.times.partition_point(|&shown| shown <= time + 1e-6).saturating_sub(1)
    }

    /// The frames that were on screen during `span`. There is always one.
    pub fn frames_in(&self, span: Span) -> Range<usize> {
        let first = span.from.map_or(0, |time| self.frame_at(time));
        first..span.to.map_or(self.times.len() - 1, |time| self.frame_at(time)).max(first) + 1
    }

    pub fn is_lossless(&self) -> bool {
        match &self.source {
            Source::Recording(recording) => recording.is_lossless(),
            Source::Stills(stills) => stills.is_lossless(),
            Source::Video(_) | Source::Gif(_) => false,
        }
    }

    /// The usual frames a second. A browser recording has none: it has a frame only when something changed.
    pub fn rate(&self) -> Option<f64> {
        if let Some(recording) = self.recording() {
            return recording.meta().rate.map(f64::from);
        }
        let mut gaps: Vec<_> = (0..self.times.len()).map(|index| self.time_of(index + 1) - self.times[index]).collect();
        gaps.sort_by(f64::total_cmp);
        // Containers round times, so the gaps near the median are averaged.
        let median = gaps[(gaps.len() - 1) / 2];
        gaps.retain(|gap| (gap - median).abs() <= median * 0.3);
        (median > 0.0).then(|| gaps.len() as f64 / gaps.iter().sum::<f64>())
    }

    /// How it was filmed, if that was by screenshots. Its gaps are then the camera's, and say nothing about the page.
    pub fn sampled(&self) -> Option<CaptureInfo> {
        CaptureInfo::of(&self.events).filter(CaptureInfo::is_sampled)
    }

    /// In order of time.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub fn recording(&self) -> Option<&Recording> {
        if let Source::Recording(recording) = &self.source { Some(recording) } else { None }
    }

    /// Exactly these frames, in the order asked.
    pub fn pictures(&self, indices: &[usize]) -> Result<Vec<Picture>> {
        let mut wanted = indices.to_vec();
        wanted.sort_unstable();
        wanted.dedup();
        if let Some(index) = wanted.last().filter(|&&index| index >= self.times.len()) {
            return Err(Error::invalid(format!("there is no frame {index}: the footage has {}", self.times.len())));
        }
        let mut held = self.recent.lock();
        let (mut asked, others): (Vec<_>, Vec<_>) = held.drain(..).partition(|(index, _)| wanted.contains(index));
        *held = others;
        wanted.retain(|index| asked.iter().all(|(own, _)| own != index));
        self.read(&wanted, &mut |index, picture| {
            asked.push((index, picture.clone()));
            Ok(())
        })?;
        let pictures = indices.iter().filter_map(|index| asked.iter().find(|(own, _)| own == index));
        let pictures = pictures.map(|(_, picture)| picture.clone()).collect();
        held.extend(asked);
        let room = if self.recording().is_some() { 0 } else { RECENT_BYTES / crate::picture::checked_len(self.size)? };
        let excess = held.len().saturating_sub(room);
        held.drain(..excess);
        Ok(pictures)
    }

    /// Streams each frame's index, time and picture, starting with the one on screen at the span's start.
    pub fn each_frame(
        &self,
        span: Span,
        cancel: &CancellationToken,
        mut visit: impl FnMut(usize, f64, &Picture) -> Result<()>,
    ) -> Result<()> {
        self.read(&self.frames_in(span).collect::<Vec<_>>(), &mut |index, picture| {
            check(cancel)?;
            visit(index, self.times[index], picture)
        })
    }

    /// Streams frames as the scanner compares them, at `size`. Video needs no conversion for that.
    pub(crate) fn each_yuv(
        &self,
        span: Span,
        size: Size,
        mut visit: impl FnMut(usize, &yuv::Yuv) -> Result<()>,
    ) -> Result<Notes> {
        let wanted: Vec<_> = self.frames_in(span).collect();
        match &self.source {
            _ if size != self.size => {}
            Source::Video(video) => return video.scan(&wanted, &mut visit),
            Source::Gif(gif) => return gif.scan(&wanted, &mut visit).map(|()| Notes::default()),
            Source::Recording(recording) => {
                let mut playback = YuvPlayback::new(recording);
                wanted.iter().try_for_each(|&index| visit(index, playback.read(index)?))?;
                return Ok(playback.notes);
            }
            Source::Stills(_) => {}
        }
        let mut frame = yuv::Yuv::new(size);
        self.read(&wanted, &mut |index, picture| {
            frame.update(&picture.resize(size)?, None)?;
            visit(index, &frame)
        })?;
        let resized = if let Source::Stills(stills) = &self.source { stills.resized(&wanted) } else { None };
        Ok(Notes { resized, ..Notes::default() })
    }

    /// `wanted` is in rising order.
    pub(crate) fn read(&self, wanted: &[usize], visit: &mut dyn FnMut(usize, &Picture) -> Result<()>) -> Result<()> {
        let mut fitted = |index, picture: &Picture| {
            if picture.size() == self.size { visit(index, picture) } else { visit(index, &fit(picture, self.size)?) }
        };
        match &self.source {
            Source::Recording(recording) => {
                let mut playback = recording.playback();
                wanted.iter().try_for_each(|&index| fitted(index, playback.seek(index)?))
            }
            Source::Stills(stills) => wanted.iter().try_for_each(|&index| fitted(index, &stills.picture(index)?)),
            Source::Gif(gif) => gif.pictures(wanted, &mut fitted),
            Source::Video(video) => video.pictures(wanted, &mut fitted),
        }
    }
}

const INPUTS: &str = "Give a recording, a video (mp4, mov, m4v, webm, mkv, avi), a GIF, or a folder of stills.";

/// What reading showed about the footage itself.
#[derive(Default)]
pub(crate) struct Notes {
    /// The first frame that had another size, and that size.
    pub resized: Option<(usize, Size)>,
    /// How many frames could not be decoded.
    pub lost: usize,
    /// Its container has errors, as one does that was cut short.
    pub is_damaged: bool,
}

pub fn check(cancel: &CancellationToken) -> Result<()> {
    if cancel.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
}

fn end_of(event: &Event) -> f64 {
    match event.kind {
        EventKind::Step { end, .. } | EventKind::Typing { end, .. } => end,
        _ => event.time,
    }
}

pub(crate) fn fit(picture: &Picture, size: Size) -> Result<Picture> {
    if picture.is_blank() { Picture::filled(size, picture.pixels()[0]) } else { picture.fitted(size, MARGIN) }
}
