//! Pairs the videos and the traced pages of an attempt, and loads either into a recording.

use clickcast_model::{Result, geometry::Size};

use super::request::TestAttempt;
use crate::{
    attempt::steps::StepTree,
    pictures::frames::HeldVideo,
    recording::ExternalRecording,
    text::explain,
    trace::{Trace, TracedPage, archive::Archive},
    video::{
        FRAME, Video,
        decoder::{FALLBACK_FFMPEG, each_png},
    },
};

/// The longest side of a trace's frames.
const MAX_TRACED_SIDE: f64 = 800.0;
/// Seconds by which a video's end may be misjudged.
const END_MARGIN: f64 = 0.5;

/// One source of a page's frames.
pub struct PageFootage<'a> {
    /// When the page opened, and when it closed.
    pub opened: f64,
    pub closed: f64,
    pub viewport: Size,
    pub scale: f64,
    pub page: Option<&'a TracedPage>,
    source: FrameSource<'a>,
}

enum FrameSource<'a> {
    Trace(&'a Trace, &'a TracedPage),
    Video { video: Video, start: f64 },
}

/// For each page, its sources with the best first. That is the video, since a trace has few frames between actions.
pub fn pages_of<'a>(
    attempt: &TestAttempt,
    trace: Option<&'a Trace>,
    warnings: &mut Vec<String>,
) -> Vec<Vec<PageFootage<'a>>> {
    let mut videos = Vec::new();
    for path in attempt.files("video") {
        match Video::read(path) {
            Ok(video) => videos.push(video),
            Err(error) => warnings.push(format!("The video {} cannot be read: {}", path.display(), explain(&error))),
        }
    }
    let created = |video: &Video| video.created.unwrap_or_default();
    videos.sort_by(|a, b| created(a).total_cmp(&created(b)));
    let mut unpaired: Vec<_> = trace.into_iter().flat_map(|trace| &trace.pages).collect();
    let mut pages: Vec<Vec<_>> = Vec::new();
    for (position, video) in videos.into_iter().enumerate() {
        // A page is announced once its video has been made.
        let index = unpaired.iter().position(|page| page.opened >= created(&video) - FRAME / 2.0);
        let page = index.map(|index| unpaired.remove(index));
        let start = page.and_then(|page| video.start_by_trace(&page.frames));
        let start = start.or_else(|| video.start_by_steps(position, &StepTree::of(&attempt.result)));
        let best = PageFootage::of_video(video, start.unwrap_or(attempt.result.start), page);
        pages.push([best].into_iter().chain(page.and_then(|page| PageFootage::of_trace(trace?, page))).collect());
    }
    pages.extend(unpaired.into_iter().filter_map(|page| Some(vec![PageFootage::of_trace(trace?, page)?])));
    pages.sort_by(|a, b| a[0].opened.total_cmp(&b[0].opened));
    pages
}

impl<'a> PageFootage<'a> {
    fn of_trace(trace: &'a Trace, page: &'a TracedPage) -> Option<Self> {
        let viewport = page.viewport.filter(|_| !page.frames.is_empty())?;
        let scale = (MAX_TRACED_SIDE / f64::from(viewport.width.max(viewport.height))).min(1.0);
        let (closed, source) = (page.closed.unwrap_or(f64::INFINITY), FrameSource::Trace(trace, page));
        Some(Self { opened: page.opened, closed, viewport, scale, page: Some(page), source })
    }

    fn of_video(video: Video, start: f64, page: Option<&'a TracedPage>) -> Self {
        // A video is the page, shrunk to fit and padded.
        let mut viewport = page.and_then(|page| page.viewport).unwrap_or(video.size);
        let [width, height, page_width, page_height] =
            [video.size.width, video.size.height, viewport.width, viewport.height].map(f64::from);
        let scale = (width / page_width).min(height / page_height).min(1.0);
        if (width - page_width * scale).max(height - page_height * scale) > 2.0 {
            viewport = Size { width: (width / scale).round() as u32, height: (height / scale).round() as u32 };
        }
        let (opened, closed) = match page {
            Some(page) => (page.opened, page.closed.unwrap_or(f64::INFINITY)),
            None => (video.created.unwrap_or(start), start + video.last_times().1 + END_MARGIN),
        };
        Self { opened, closed, viewport, scale, page, source: FrameSource::Video { video, start } }
    }

    pub fn load(&self, recording: &mut ExternalRecording) -> Result<()> {
        match &self.source {
            FrameSource::Trace(trace, page) => {
                let mut archive = Archive::open(&trace.path)?;
                for (time, name) in &page.frames {
                    if let Some(image) = archive.read(name)? {
                        recording.add_frame(*time, &image)?;
                    }
                }
            }
            FrameSource::Video { video, start } => {
                // The last frame is written late, and holds what the page had shown since the one before.
                let until = start + video.last_times().0 + FRAME;
                if let Some(ffmpeg) = &*FALLBACK_FFMPEG {
                    let time_of = |index| video.times.get(index).map_or(until, |time: &f64| until.min(start + time));
                    return each_png(ffmpeg, &video.path, |index, png| recording.add_frame(time_of(index), png));
                }
                let (path, css_width) = (video.path.clone(), self.viewport.width.into());
                recording.pictures.frames.videos.push(HeldVideo { at: *start, path, until, css_width });
            }
        }
        Ok(())
    }
}
