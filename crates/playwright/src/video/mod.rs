//! Playwright's WebM videos: their frames' times, and when they began.
//!
//! A video's time 0 is its first frame, which came an unrecorded while after the file was made.

pub mod decoder;

use std::{
    fs::File,
    io::BufReader,
    path::{Path, PathBuf},
};

use clickcast_model::{Error, Result, geometry::Size};
use matroska_demuxer::{Frame, MatroskaFile};

use crate::attempt::steps::StepTree;

/// In seconds, as the next four are. Playwright rounds a video's times to 25 frames a second.
pub const FRAME: f64 = 0.04;
/// From a new page to its first frame.
const FIRST_PAINT: f64 = 0.03;
/// From the making of a popup's video to its first frame.
const POPUP_PAINT: f64 = 0.1;
/// Playwright repeats the last frame when the page closes, but no sooner than this.
const MIN_TAIL: f64 = 1.0;
/// A close that would move the video further than this was another page's.
const MAX_CORRECTION: f64 = 0.5;
/// A trace may lack this many of a video's first frames.
const MAX_MISSED_FRAMES: usize = 6;
/// Matroska counts dates from 2001.
const MATROSKA_EPOCH: f64 = 978_307_200.0;
/// The limit of VP8.
const MAX_SIDE: u64 = 16383;
const MAX_HOURS: f64 = 24.0;

#[derive(Debug)]
pub struct Video {
    pub path: PathBuf,
    /// When Playwright made the file.
    pub created: Option<f64>,
    pub size: Size,
    /// Each frame's seconds from the first. There is at least one.
    pub times: Vec<f64>,
}

impl Video {
    pub fn read(path: &Path) -> Result<Self> {
        // The demuxer's arithmetic can overflow on a damaged timestamp, which must not cost the whole report.
        std::panic::catch_unwind(|| Self::demux(path)).unwrap_or_else(|_| Err(Error::invalid("it is damaged")))
    }

    fn demux(path: &Path) -> Result<Self> {
        let not_webm = || Error::invalid("it is not a WebM video with frames in it");
        let file = File::open(path).map_err(|cause| Error::invalid(cause.to_string()))?;
        let mut webm = MatroskaFile::open(BufReader::new(file)).map_err(|_| not_webm())?;
        let track = webm.tracks().iter().find_map(|track| track.video()).ok_or_else(not_webm)?;
        let (width, height) = (track.pixel_width().get(), track.pixel_height().get());
        if width.max(height) > MAX_SIDE {
            return Err(Error::invalid(format!("it is over {MAX_SIDE} pixels a side")));
        }
        let tick = webm.info().timestamp_scale().get() as f64 / 1e9;
        let created = webm.info().date_utc().map(|nanoseconds| MATROSKA_EPOCH + nanoseconds as f64 / 1e9);
        // A file that was cut short has the frames before the cut.
        let (mut frame, mut stamps) = (Frame::default(), Vec::new());
        while webm.next_frame(&mut frame).unwrap_or(false) {
            stamps.push(frame.timestamp as f64);
        }
        let first = stamps.first().ok_or_else(not_webm)?;
        let times: Vec<_> = stamps.iter().map(|stamp| (stamp - first) * tick).collect();
        if times.iter().any(|time| time.abs() > MAX_HOURS * 3600.0) {
            return Err(Error::invalid(format!("its clock is damaged, or it is over {MAX_HOURS} hours long")));
        }
        Ok(Self { path: path.into(), created, size: Size { width: width as u32, height: height as u32 }, times })
    }

    /// The times of the last frame but one, and of the last.
    pub fn last_times(&self) -> (f64, f64) {
        if let [.., before, last] = self.times[..] { (before, last) } else { (0.0, 0.0) }
    }

    /// Fits the video to a trace, which has some of the same frames with their true times.
    pub fn start_by_trace(&self, traced: &[(f64, String)]) -> Option<f64> {
        let first = traced.first()?.0;
        let misfit = |start: f64| -> f64 {
            let gap = |time: f64| self.times.iter().take(1000).map(move |offset| (start + offset - time).abs());
            traced.iter().take(50).map(|(time, _)| gap(*time).fold(FRAME, f64::min)).sum()
        };
        let starts = self.times.iter().take(MAX_MISSED_FRAMES).map(|offset| first - offset);
        let possible = starts.filter(|start| *start >= self.created.unwrap_or_default() - FRAME);
        Some(possible.fold(first, |best, start| if misfit(start) < misfit(best) - FRAME / 2.0 { start } else { best }))
    }

    /// Fits the video to the steps that opened and closed its page. `position` is its place among the test's videos.
    pub fn start_by_steps(&self, position: usize, steps: &StepTree) -> Option<f64> {
        let openings = steps.spans_of(&["Create page"]);
        let opening = match self.created {
            Some(created) => openings.iter().find(|(start, end)| (*start..=*end).contains(&created)),
            None => openings.get(position),
        };
        let guess = opening.map(|(_, end)| end + FIRST_PAINT).or(self.created.map(|created| created + POPUP_PAINT))?;
        let (before, last) = self.last_times();
        if last - before <= MIN_TAIL + FRAME {
            return Some(guess);
        }
        let closings = steps.spans_of(&["Close page", "Close context"]).into_iter();
        let starts = closings.map(|(start, end)| guess.max(start - last - FRAME / 2.0).min(end - last));
        let nearest = starts.min_by(|a, b| (a - guess).abs().total_cmp(&(b - guess).abs()));
        nearest.filter(|start| (start - guess).abs() <= MAX_CORRECTION).or(Some(guess))
    }
}
