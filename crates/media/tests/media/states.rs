//! Footage as a person makes it, with no timeline: each thing that happens is one finding, and states get key frames.

use std::fs::File;

use clickcast_media::{
    analysis::{Options, analyze},
    area::Area,
    footage::Footage,
};
use clickcast_model::evidence::{Analysis, FindingKind::*};
use tokio_util::sync::CancellationToken;

use crate::{analysis::kinds, fixtures::area};

const WIDTH: usize = 480;
const HEIGHT: usize = 320;
const FPS: usize = 25;

/// A picture in shades of grey.
#[derive(Clone)]
struct Screen(Vec<u8>);

impl Screen {
    /// Lines of text, scrolled up by `top`.
    fn page(seed: u64, top: usize) -> Self {
        let mut screen = Self(vec![250; WIDTH * HEIGHT]);
        for line in 0..40 {
            if let Some(y) = (120 + line * 30_usize).checked_sub(top) {
                screen.write(20, y, 30, seed * 100 + line as u64);
            }
        }
        screen
    }

    fn paint(&mut self, place: Area, shade: impl Fn(usize, usize) -> Option<u8>) {
        for y in place.top..place.bottom.min(HEIGHT) {
            for x in place.left..place.right.min(WIDTH) {
                self.0[y * WIDTH + x] = shade(x - place.left, y - place.top).unwrap_or(self.0[y * WIDTH + x]);
            }
        }
    }

    fn write(&mut self, left: usize, top: usize, letters: usize, seed: u64) {
        let is_ink = |x: usize, y: usize| fastrand::Rng::with_seed((seed << 20) + (y / 2 * 1000 + x / 2) as u64).bool();
        self.paint(area(left, top, letters * 10, 12), |x, y| (x % 10 < 8 && is_ink(x, y)).then_some(30));
    }

    fn pointer(mut self, x: usize, y: usize) -> Self {
        self.paint(area(x, y, 12, 18), |x, y| (x <= y * 2 / 3).then_some(0));
        self
    }
}

fn found(seconds: usize, draw: impl Fn(f64) -> Screen) -> Analysis {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("clip.gif");
    let greys: Vec<_> = (0..=255).flat_map(|grey| [grey; 3]).collect();
    let mut gif = gif::Encoder::new(File::create(&path).unwrap(), WIDTH as u16, HEIGHT as u16, &greys).unwrap();
    for frame in 0..seconds * FPS {
        let pixels = draw(frame as f64 / FPS as f64).0;
        let frame = gif::Frame::from_indexed_pixels(WIDTH as u16, HEIGHT as u16, pixels, None);
        gif.write_frame(&gif::Frame { delay: (100 / FPS) as u16, ..frame }).unwrap();
    }
    drop(gif);
    analyze(&Footage::open(&path).unwrap(), &Options::default(), &CancellationToken::new()).unwrap()
}

fn eased(time: f64, from: f64, seconds: f64) -> f64 {
    1.0 - (1.0 - ((time - from) / seconds).clamp(0.0, 1.0)).powi(2)
}

fn keyframes_in(analysis: &Analysis, from: f64, to: f64) -> usize {
    analysis.keyframes.iter().filter(|key| (from..to).contains(&key.time)).count()
}

#[test]
fn a_pointer_and_its_pauses_are_no_findings_but_what_it_causes_is() {
    let page = Screen::page(1, 0);
    for seed in 0..3 {
        let mut random = fastrand::Rng::with_seed(seed);
        let stops: Vec<_> = (0..6).map(|_| [random.f64() * 300.0 + 20.0, random.f64() * 220.0 + 60.0]).collect();
        let with_pointer = |screen: Screen, time: f64| {
            let (from, to, share) = (stops[time as usize], stops[time as usize + 1], eased(time.fract(), 0.0, 0.5));
            let [x, y] = [0, 1].map(|axis| (from[axis] + (to[axis] - from[axis]) * share) as usize);
            screen.pointer(x, y)
        };
        let alone = found(5, |time| with_pointer(page.clone(), time));
        assert_eq!(kinds(&alone), [ContinuousMotion], "seed {seed}");
        assert!(alone.findings[0].note.as_ref().unwrap().contains("pointer") && alone.keyframes.len() <= 2);

        let mut counted = page.clone();
        counted.write(440, 10, 1, 9);
        let analysis = found(5, |time| with_pointer(if time < 2.8 { page.clone() } else { counted.clone() }, time));
        assert_eq!(kinds(&analysis), [LastingChange], "seed {seed}");
        assert!(analysis.findings[0].area[0] >= 438, "seed {seed}");
    }
}

#[test]
fn a_typed_phrase_and_a_ticking_number_are_one_finding_each() {
    let page = Screen::page(1, 0);
    let keys = [0.5, 0.6, 0.8, 0.9, 1.3, 1.4, 1.7, 2.3, 2.4, 2.6, 3.0, 3.1];
    let typed = found(4, |time| {
        let (mut screen, letters) = (page.clone(), keys.iter().filter(|&&key| key <= time).count());
        screen.write(30, 40, letters, 5);
        screen.paint(area(31 + letters * 10, 37, 2, 18), |_, _| Some(0));
        screen
    });
    assert_eq!(kinds(&typed), [LastingChange]);
    assert!(typed.findings[0].note.as_ref().unwrap().starts_with("typing") && typed.keyframes.len() <= 4);

    for top in [62, 290] {
        let analysis = found(4, |time| {
            let mut screen = page.clone();
            screen.write(30, 40, keys.iter().filter(|&&key| key <= time).count(), 5);
            screen.write(30, top, if (1.5..2.0).contains(&time) { 14 } else { 0 }, 6);
            screen
        });
        let flagged: Vec<_> = analysis.findings.iter().filter(|finding| finding.attention).collect();
        assert!(matches!(flagged[..], [error] if error.kind == Transient), "an error amid typing: {analysis:#?}");
    }

    let ticking = found(7, |time| {
        let mut screen = page.clone();
        screen.write(400, 20, 2, time as u64);
        screen
    });
    assert_eq!(kinds(&ticking), [ContinuousMotion]);
}

#[test]
fn a_toast_that_slides_in_and_out_is_one_transient() {
    let page = Screen::page(1, 0);
    let analysis = found(4, |time| {
        let (mut screen, depth) = (page.clone(), eased(time, 0.5, 0.4) - eased(time, 3.0, 0.3));
        let top = HEIGHT - (depth * 90.0) as usize;
        screen.paint(area(80, top, 320, 60), |_, _| Some(170));
        screen.write(100, top + 20, 20, 7);
        screen
    });
    assert_eq!(kinds(&analysis), [Transient]);
    assert!(analysis.findings[0].attention);
    assert_eq!((keyframes_in(&analysis, 0.9, 3.0), analysis.keyframes.len()), (1, 3));
}

#[test]
fn key_frames_go_to_states_and_not_into_a_scroll() {
    let scrolled = found(4, |time| Screen::page(1, (eased(time, 1.0, 0.6) * 300.0) as usize));
    assert_eq!(kinds(&scrolled), [Scroll]);
    assert!(!scrolled.findings[0].attention);
    assert_eq!([(0.0, 1.0), (1.0, 1.5), (1.5, 4.0)].map(|(from, to)| keyframes_in(&scrolled, from, to)), [1, 0, 1]);

    let pages: Vec<_> = (0..14).map(|seed| Screen::page(seed, 0)).collect();
    let browsed = found(9, |time| pages[if time < 8.5 { (time / 0.4).min(12.0) as usize } else { 13 }].clone());
    assert_eq!(keyframes_in(&browsed, 4.8, 8.5), 1, "the page that stayed longest has one");
}
