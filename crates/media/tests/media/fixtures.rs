//! Made-up pages and recordings.

use std::{path::PathBuf, time::SystemTime};

use clickcast_media::{
    Picture,
    area::Area,
    render::{Reel, ReelPlan, ReelSummary},
    store::{Meta, Recorder},
};
use clickcast_model::{
    geometry::{Point, Rect, Size},
    settings::{Format, ReelSettings},
    step::Status,
    timeline::{Event, EventKind, Gesture},
};
use tempfile::TempDir;

pub type Rgb = [u8; 3];

pub const RED: Rgb = [200, 30, 30];
pub const WHITE: Rgb = [255; 3];

pub fn size(width: u32, height: u32) -> Size {
    Size { width, height }
}

pub fn area(left: usize, top: usize, width: usize, height: usize) -> Area {
    Area { left, top, right: left + width, bottom: top + height }
}

pub fn rect(x: f64, y: f64, width: f64, height: f64) -> Rect {
    Rect { x, y, width, height }
}

pub fn picture(size: Size, mut color: impl FnMut(usize, usize) -> Rgb) -> Picture {
    let width = size.width as usize;
    let rgb = (0..width * size.height as usize).flat_map(|position| color(position % width, position / width));
    Picture::from_rgb(size, rgb.collect()).unwrap()
}

pub fn pixel(picture: &Picture, x: usize, y: usize) -> Rgb {
    picture.pixels()[y * picture.width() as usize + x]
}

pub fn with_box(page: &Picture, area: Area, color: Rgb) -> Picture {
    let inside = |x, y| (area.left..area.right).contains(&x) && area.rows().contains(&y);
    picture(page.size(), |x, y| if inside(x, y) { color } else { pixel(page, x, y) })
}

/// Flat, but for a mark in the corner that keeps it from being blank.
pub fn page(size: Size, color: Rgb) -> Picture {
    with_box(&Picture::filled(size, color).unwrap(), area(0, 0, 2, 2), [9, 99, 9])
}

pub fn gradient(size: Size) -> Picture {
    picture(size, |x, y| [(x * 255 / size.width as usize) as u8, (y * 255 / size.height as usize) as u8, 140])
}

pub fn noise(size: Size, random: &mut fastrand::Rng) -> Picture {
    picture(size, |_, _| [random.u8(..), random.u8(..), random.u8(..)])
}

pub fn with_random_box(page: &Picture, random: &mut fastrand::Rng) -> Picture {
    let (x, y) = (random.usize(..page.width() as usize), random.usize(..page.height() as usize));
    with_box(page, area(x, y, random.usize(1..50), random.usize(1..50)), [random.u8(..), random.u8(..), random.u8(..)])
}

pub fn difference(a: &Picture, b: &Picture) -> Option<Area> {
    let width = a.width() as usize;
    let differing = a.pixels().iter().zip(b.pixels()).enumerate().filter(|(_, (a, b))| a != b);
    differing.map(|(position, _)| area(position % width, position / width, 1, 1)).reduce(Area::union)
}

pub fn clean(format: Format) -> ReelSettings {
    ReelSettings { format, overlays: false, ..ReelSettings::default() }
}

pub struct Fixture {
    pub folder: TempDir,
    pub recorder: Recorder,
    pub steps: usize,
}

impl Fixture {
    pub fn new(viewport: Size, scale: f64) -> Self {
        Self::at_rate(viewport, scale, None)
    }

    /// A fixture with a capture rate, as a window's recording has.
    pub fn at_rate(viewport: Size, scale: f64, rate: Option<u32>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let meta = Meta { viewport, scale, started_at: SystemTime::now(), lossy: false, rate };
        Self { recorder: Recorder::create(&folder.path().join("recording"), meta).unwrap(), folder, steps: 0 }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn frame(&self, time: f64, picture: &Picture) {
        self.recorder.push_png(time, picture.to_png().unwrap());
    }

    pub fn event(&self, time: f64, kind: EventKind) {
        self.recorder.push_event(&Event { time, step: Some(self.steps), kind });
    }

    pub fn click(&self, time: f64, target: Rect) {
        let at = Point { x: target.x + target.width / 2.0, y: target.y + target.height / 2.0 };
        self.event(time, EventKind::Pointer { gesture: Gesture::Click, at, target: Some(target) });
    }

    pub fn step(&mut self, start: f64, end: f64, hold: f64) {
        self.step_with(start, end, hold, Status::Ok);
    }

    pub fn step_with(&mut self, start: f64, end: f64, hold: f64, status: Status) {
        self.event(start, EventKind::Step { action: "click".into(), caption: "Pay now".into(), status, end, hold });
        self.steps += 1;
    }

    /// Ends the recording, and returns the reel's picture for every tick, as a decoder sees it.
    pub fn render(&self, settings: ReelSettings) -> (Vec<Picture>, ReelSummary) {
        let (out, format, fps) = (self.path(&format!("reel.{}", settings.format)), settings.format, settings.fps);
        let plan = ReelPlan {
            out: out.clone(),
            settings,
            steps: self.steps,
            name: "Shop".into(),
            site: "https://shop.test/".into(),
        };
        let reel = Reel::start(self.recorder.follow(), plan).unwrap();
        self.recorder.finish().unwrap();
        let (files, summary) = reel.finish().unwrap();
        files.into_iter().for_each(|file| assert!(file.commit().is_ok()));
        let ticks = crate::decoders::ticks(&out, format, fps);
        assert_eq!(ticks.len() as u64, summary.frame_count, "{format}");
        assert_eq!(summary.duration_s, ticks.len() as f64 / f64::from(fps));
        (ticks, summary)
    }
}
