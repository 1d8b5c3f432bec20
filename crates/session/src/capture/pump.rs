//! The thread that writes a window's frames and state changes into its recording.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, mpsc},
    time::{Instant, SystemTime},
};

use clickcast_browser::Clock;
use clickcast_desktop::{Frame, FrameReceiver, Update, WindowEvent};
use clickcast_media::{
    Picture,
    store::{Bounds, Meta, Recorder},
};
use clickcast_model::{
    Error, Result,
    geometry::Size,
    redact::Redactor,
    timeline::{EventClass, EventKind},
};
use clickcast_report::evidence::Region;

use super::Shared;
use crate::event_log::EventLog;

/// How often to write a tick. A static window writes nothing else, and an interrupted recording needs its length.
const TICK_SECONDS: f64 = 0.5;
const DROPS_TOLD_EVERY: f64 = 5.0;
/// A gap of this many frame periods is logged as a break in the capture, or it could pass for a hitch.
const BREAK_BEATS: f64 = 2.2;
const UNTOLD_LIMIT: usize = 20;

pub struct CapturePlan {
    pub folder: PathBuf,
    pub redactor: Redactor,
    pub crop: Option<Region>,
    pub fps: u32,
    pub max_width: Option<u32>,
    pub bounds: Bounds,
}

impl CapturePlan {
    fn picture(&self, Frame { size, rgb, .. }: Frame) -> Result<Picture> {
        let mut picture = Picture::from_rgb(size, rgb)?;
        if let Some(part) = Region::crop(self.crop, size)? {
            picture = picture.crop(part.into())?;
        }
        let Some(width) = self.max_width.filter(|&most| most < picture.width()) else { return Ok(picture) };
        let height = f64::from(picture.height()) * f64::from(width) / f64::from(picture.width());
        picture.resize(Size { width, height: (height.round() as u32).max(1) })
    }

    fn limit(&self) -> f64 {
        self.bounds.until.unwrap_or(f64::INFINITY)
    }
}

#[derive(Default)]
pub struct FrameCounts {
    pub beats: u64,
    pub dropped: u64,
    pub unreported: Vec<String>,
    pub doubt: Option<String>,
    pub ended_at: Option<f64>,
    pub failure: Option<Error>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum BlindReason {
    Ended,
    Stalled,
    Minimised,
    Covered,
    Cropped,
}

pub struct Pump<'a> {
    plan: CapturePlan,
    shared: &'a Shared,
    event_log: Arc<EventLog>,
    zero: Instant,
    /// The newest frame, while the recording has no room for it.
    waiting: Option<Frame>,
    /// The last time at which the recording was up to date with the window.
    current_at: f64,
    /// The reasons why the window cannot be captured now.
    blinds: BTreeMap<BlindReason, String>,
    ticked_at: f64,
    drops_told_at: f64,
    drops_untold: u64,
}

impl<'a> Pump<'a> {
    pub fn run(
        plan: CapturePlan,
        mut feed: FrameReceiver,
        shared: &'a Shared,
        began: &mpsc::Sender<Result<(Arc<EventLog>, Clock)>>,
    ) {
        match Self::begin(plan, &mut feed, shared) {
            Ok((pump, clock)) => {
                began.send(Ok((Arc::clone(&pump.event_log), clock))).ok();
                pump.follow(feed);
            }
            Err(error) => drop(began.send(Err(error))),
        }
        let running = shared.running.lock().take();
        drop(running);
    }

    fn begin(plan: CapturePlan, feed: &mut FrameReceiver, shared: &'a Shared) -> Result<(Self, Clock)> {
        let mut early = Vec::new();
        let first = loop {
            match feed.next() {
                Some(Update::Frame(frame)) => break frame,
                Some(Update::WindowEvent(WindowEvent::Failed(error))) => return Err(error),
                Some(Update::WindowEvent(WindowEvent::Closed)) | None => {
                    return Err(Error::invalid("the window closed before its first frame"));
                }
                Some(
                    Update::WindowEvent(WindowEvent::Stalled | WindowEvent::Resumed)
                    | Update::Unchanged(_)
                    | Update::Dropped(_),
                ) => {}
                Some(Update::WindowEvent(news)) => early.push(news),
            }
        };
        let zero = first.at;
        let clock = Clock::since(SystemTime::now() - zero.elapsed());
        let picture = plan.picture(first)?;
        let (viewport, started_at) = (picture.size(), clock.started_at);
        let meta = Meta { viewport, scale: 1.0, started_at, lossy: false, rate: Some(plan.fps) };
        let recorder = Recorder::bounded(&plan.folder, meta, plan.bounds)?;
        recorder.write_picture(0.0, Some(picture))?;
        shared.counts.lock().beats = 1;
        let mut pump = Self {
            event_log: Arc::new(EventLog::new(recorder, plan.redactor.clone())),
            plan,
            shared,
            zero,
            waiting: None,
            current_at: 0.0,
            blinds: BTreeMap::new(),
            ticked_at: 0.0,
            drops_told_at: 0.0,
            drops_untold: 0,
        };
        early.iter().for_each(|news| pump.on_window_event(0.0, news));
        Ok((pump, clock))
    }

    fn time_of(&self, instant: Instant) -> f64 {
        instant.saturating_duration_since(self.zero).as_secs_f64()
    }

    fn follow(mut self, feed: FrameReceiver) {
        let limit = self.plan.limit();
        let mut ending = None;
        for update in feed {
            let time = match &update {
                Update::Frame(Frame { at, .. }) | Update::Unchanged(at) => self.time_of(*at),
                Update::Dropped(_) | Update::WindowEvent(_) => self.time_of(Instant::now()),
            };
            match update {
                Update::Frame(_) | Update::Unchanged(_) if time >= limit => break,
                Update::Frame(frame) => ending = self.beat(time, Some(frame)).err().map(WindowEvent::Failed),
                Update::Unchanged(_) => ending = self.beat(time, None).err().map(WindowEvent::Failed),
                Update::Dropped(count) => {
                    self.shared.counts.lock().beats += count;
                    self.count_dropped(count);
                }
                Update::WindowEvent(news @ (WindowEvent::Closed | WindowEvent::Failed(_))) => ending = Some(news),
                Update::WindowEvent(news) => self.on_window_event(time.min(limit), &news),
            }
            if ending.is_some() {
                break;
            }
        }
        self.end(self.time_of(Instant::now()).min(limit), ending);
    }

    fn beat(&mut self, time: f64, frame: Option<Frame>) -> Result<()> {
        self.shared.counts.lock().beats += 1;
        if frame.is_some_and(|frame| self.waiting.replace(frame).is_some()) {
            self.count_dropped(1);
        }
        if self.waiting.is_none() || self.event_log.recorder.has_room(time) {
            let picture = self.waiting.take().and_then(|frame| self.picture(time, frame));
            self.event_log.recorder.write_picture(time, picture)?;
            if self.blinds.is_empty() {
                self.catch_up(time);
            }
        }
        if time - self.ticked_at >= TICK_SECONDS {
            self.ticked_at = time;
            self.event_log.tick(time);
        }
        if time - self.drops_told_at >= DROPS_TOLD_EVERY {
            self.tell_drops(time);
        }
        Ok(())
    }

    /// Crops and scales a frame. `None` if that fails, as when the window has shrunk until the crop lies outside it.
    fn picture(&mut self, time: f64, frame: Frame) -> Option<Picture> {
        let picture = self.plan.picture(frame);
        let trouble = picture.as_ref().err().map(|error| error.message.as_str());
        if let Some(message) = trouble.filter(|_| !self.blinds.contains_key(&BlindReason::Cropped)) {
            self.tell(time, message);
        }
        self.blind(BlindReason::Cropped, trouble);
        picture.ok()
    }

    fn catch_up(&mut self, time: f64) {
        if (time - self.current_at) * f64::from(self.plan.fps) >= BREAK_BEATS {
            self.event_log.write(self.current_at, EventKind::FilmBreak { end: time });
        }
        self.current_at = time;
    }

    fn count_dropped(&mut self, count: u64) {
        self.shared.counts.lock().dropped += count;
        self.drops_untold += count;
    }

    fn tell_drops(&mut self, time: f64) {
        self.drops_told_at = time;
        if let count @ 1.. = std::mem::take(&mut self.drops_untold) as usize {
            self.event_log.write(time, EventKind::Omitted { what: EventClass::Frames, count });
        }
    }

    fn on_window_event(&mut self, time: f64, news: &WindowEvent) {
        let message = news.to_string();
        match news {
            WindowEvent::Closed | WindowEvent::Failed(_) => self.blind(BlindReason::Ended, Some(&message)),
            WindowEvent::Stalled => self.blind(BlindReason::Stalled, Some(&message)),
            WindowEvent::Resumed => self.blind(BlindReason::Stalled, None),
            WindowEvent::Minimised => self.blind(BlindReason::Minimised, Some(&message)),
            WindowEvent::Restored => self.blind(BlindReason::Minimised, None),
            WindowEvent::Covered { seen: false } => self.blind(BlindReason::Covered, Some(&message)),
            WindowEvent::Covered { seen: true } | WindowEvent::Uncovered => self.blind(BlindReason::Covered, None),
            WindowEvent::Resized(_) => {}
        }
        self.tell(time, &message);
    }

    /// Sets one reason why the window cannot be captured, or clears it if `message` is `None`.
    fn blind(&mut self, cause: BlindReason, message: Option<&str>) {
        match message {
            Some(message) => self.blinds.insert(cause, message.into()),
            None => self.blinds.remove(&cause),
        };
        self.shared.counts.lock().doubt = self.blinds.values().next().cloned();
    }

    fn tell(&self, time: f64, message: &str) {
        self.event_log.write(time, EventKind::Window { message: message.into() });
        let unreported = &mut self.shared.counts.lock().unreported;
        unreported.push(format!("{message} (at {time:.1} s)"));
        unreported.drain(..unreported.len().saturating_sub(UNTOLD_LIMIT));
    }

    fn end(&mut self, time: f64, ending: Option<WindowEvent>) {
        self.tell_drops(time);
        self.event_log.tick(time);
        if let Some(news) = &ending {
            self.on_window_event(time, news);
        }
        let mut counts = self.shared.counts.lock();
        counts.ended_at = Some(time);
        match ending {
            Some(WindowEvent::Failed(error)) => counts.failure = Some(error),
            None if time >= self.plan.limit() => {
                counts.doubt = Some(format!("the recording reached its time limit of {time} s"));
            }
            _ => {}
        }
    }
}
