use std::{fs, path::Path, time::SystemTime};

use clickcast_media::{
    Picture,
    store::{Meta, Recorder, Recording},
};
use clickcast_model::timeline::EventKind;

use crate::fixtures::*;

/// Records `count` different frames, a second apart, each followed by a step.
fn record(seed: u64, count: usize) -> (Fixture, Vec<Picture>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let viewport = size(random.u32(60..200), random.u32(60..150));
    let mut fixture = Fixture::new(viewport, 1.0);
    let mut pages = vec![noise(viewport, &mut random)];
    while pages.len() < count {
        pages.push(match random.u8(..30) {
            0 => noise(size(random.u32(1..200), random.u32(1..150)), &mut random),
            _ => with_random_box(pages.last().unwrap(), &mut random),
        });
    }
    for (time, page) in pages.iter().enumerate() {
        fixture.frame(time as f64, page);
        fixture.step(time as f64, time as f64, 0.0);
    }
    fixture.recorder.finish().unwrap();
    (fixture, pages)
}

fn pictures(recording: &Recording) -> Vec<Picture> {
    let mut playback = recording.playback();
    (0..recording.frame_count()).map(|index| playback.seek(index).unwrap().clone()).collect()
}

fn bytes_in(folder: &Path) -> u64 {
    fs::read_dir(folder).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum()
}

#[test]
fn frames_come_back_exactly_in_any_order() {
    for seed in 0..10 {
        let (fixture, pages) = record(seed, 40);
        let recording = Recording::open(&fixture.path("recording")).unwrap();
        assert_eq!(pictures(&recording), pages, "seed {seed}");
        let (mut playback, mut random) = (recording.playback(), fastrand::Rng::with_seed(seed));
        for index in std::iter::repeat_with(|| random.usize(..40)).take(40) {
            assert_eq!(playback.seek(index).unwrap(), &pages[index], "seed {seed}");
            assert_eq!(recording.frame_at(index as f64 + 0.5), Some(index));
        }
    }
}

#[test]
fn a_recording_cut_at_any_byte_gives_what_came_before() {
    let (fixture, pages) = record(11, 25);
    let segment = fixture.path("recording/000000.segment");
    let whole = fs::read(&segment).unwrap();
    let mut random = fastrand::Rng::with_seed(11);
    let mut cuts: Vec<_> = (0..60).map(|_| random.usize(..whole.len())).chain([0, 1, whole.len() - 1]).collect();
    cuts.sort_unstable();
    let mut kept = 0;
    for cut in cuts {
        fs::write(&segment, &whole[..cut]).unwrap();
        let recording = Recording::open(&fixture.path("recording")).unwrap();
        assert!(recording.frame_count() >= kept);
        kept = recording.frame_count();
        assert_eq!(pictures(&recording), pages[..kept], "cut at {cut}");
        assert!(kept - recording.events().map(Result::unwrap).count() <= 1);
    }
    assert_eq!(kept, 25);
}

#[test]
fn fuzz_a_damaged_recording_is_refused_or_gives_true_pictures() {
    let (fixture, pages) = record(12, 15);
    let read = || -> clickcast_model::Result<()> {
        let recording = Recording::open(&fixture.path("recording"))?;
        let mut playback = recording.playback();
        for index in (0..recording.frame_count()).rev() {
            assert_eq!(playback.seek(index)?, &pages[recording.frame(index)?.time as usize]);
        }
        let size = recording.meta().canvas();
        assert!((1..=100_000_000).contains(&(u64::from(size.width) * u64::from(size.height))));
        recording.events().try_for_each(|event| event.map(drop))
    };
    let files = ["000000.segment", "recording.json"].map(|name| fixture.path(&format!("recording/{name}")));
    let files = files.map(|path| (fs::read(&path).unwrap(), path));
    crate::fuzz::rounds(200, |random| {
        let (whole, path) = &files[random.usize(..2)];
        let mut bytes = whole.clone();
        if random.bool() {
            bytes = crate::fuzz::bytes(random, whole, &["0", "-", "99999", "e99", ".0001", "\0\0\0\0"]);
        } else {
            // Headers are a small part of a segment, and it starts with one.
            let reach = if random.bool() { 40 } else { whole.len() };
            bytes[random.usize(..reach)] ^= 1 << random.u8(..8);
        }
        fs::write(path, bytes).unwrap();
        if let Err(error) = read() {
            assert!(error.message.contains("damaged") || error.message.contains("has format"), "{error}");
        }
        fs::write(path, whole).unwrap();
    });
}

#[test]
fn a_segment_can_be_read_without_those_before_it() {
    let (fixture, pages) = record(13, 320);
    fs::remove_file(fixture.path("recording/000000.segment")).unwrap();
    assert_eq!(pictures(&Recording::open(&fixture.path("recording")).unwrap()), pages[300..]);
}

#[test]
fn frames_are_put_in_order_and_useless_ones_left_out() {
    let pages = [10, 20, 30].map(|shade| page(size(40, 40), [shade; 3]));
    let pushes =
        [(0.2, 1), (0.1, 0), (0.4, 2), (0.3, 1), (f64::NAN, 0)].map(|(t, page)| (t, pages[page].to_png().unwrap()));
    let fixture = Fixture::new(size(40, 40), 1.0);
    pushes.into_iter().for_each(|(time, png)| fixture.recorder.push_png(time, png));
    fixture.recorder.push_png(0.35, b"not a PNG".to_vec());
    fixture.recorder.finish().unwrap();
    assert_eq!(pictures(&fixture.recorder.follow()), pages);
}

#[test]
fn a_flood_loses_nothing_and_only_changes_take_space() {
    let mut random = fastrand::Rng::with_seed(14);
    let mut page = noise(size(640, 480), &mut random);
    let pngs: Vec<_> = (0..60)
        .map(|frame| {
            page = with_box(&page, area(frame * 10, 100, 10, 10), RED);
            page.to_png().unwrap()
        })
        .collect();
    let pushed: usize = pngs.iter().map(Vec::len).sum();
    assert!(pushed > 50 << 20, "more than the recorder keeps in memory");
    let fixture = Fixture::new(page.size(), 1.0);
    (0..).zip(pngs).for_each(|(time, png)| fixture.recorder.push_png(time.into(), png));
    fixture.recorder.finish().unwrap();
    assert_eq!(fixture.recorder.follow().playback().seek(59).unwrap(), &page);
    assert!(bytes_in(&fixture.path("recording")) < pushed as u64 / 25);
}

#[test]
fn a_follower_gets_a_step_with_its_frames_while_recording_goes_on() {
    let mut fixture = Fixture::new(size(40, 40), 1.0);
    let recording = fixture.recorder.follow();
    let mut events = recording.events();
    fixture.frame(0.5, &page(size(40, 40), RED));
    fixture.step(0.0, 0.5, 1.0);
    assert!(matches!(events.next().unwrap().unwrap().kind, EventKind::Step { .. }));
    assert_eq!(recording.frame_count(), 1);
    // This is also what a process killed now would leave.
    assert_eq!(pictures(&Recording::open(&fixture.path("recording")).unwrap()), [page(size(40, 40), RED)]);
    drop(fixture.recorder);
    assert!(events.next().is_none());
}

#[test]
fn the_folder_is_private_versioned_and_never_reused() {
    let (fixture, _) = record(15, 1);
    let dir = fixture.path("recording");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(&dir).unwrap()) & 0o777, 0o700);
    let meta = Meta { viewport: size(9, 9), scale: 1.0, started_at: SystemTime::now(), lossy: false, rate: None };
    assert!(Recorder::create(&dir, meta).err().unwrap().message.contains("already holds files"));
    fs::write(dir.join("recording.json"), r#"{"format_version": 2}"#).unwrap();
    assert!(Recording::open(&dir).err().unwrap().message.contains("format 2"));
}

#[test]
fn a_rolling_recording_keeps_its_last_seconds_and_what_a_snapshot_is_reading() {
    use clickcast_media::store::{Bounds, Rolling};

    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(5));
    let meta = Meta { viewport: size(96, 64), scale: 1.0, started_at: SystemTime::now(), lossy: false, rate: None };
    let bounds = Bounds { until: None, rolling: Some(Rolling { seconds: 12.0, bytes: u64::MAX }) };
    let recorder = Recorder::bounded(folder.path(), meta, bounds).unwrap();
    let kind = clickcast_model::timeline::EventKind::Caveat { message: "it is blind".into(), blind_to: None };
    let caveat = clickcast_model::timeline::Event { time: 0.0, step: None, kind };
    recorder.push_event(&caveat);
    let mut pages = vec![noise(meta.viewport, &mut random)];
    let mut record_until = |end: usize| {
        while pages.len() < end {
            pages.push(noise(meta.viewport, &mut random));
            recorder.push_png(pages.len() as f64, pages.last().unwrap().to_png().unwrap());
        }
        (recorder.snapshot().unwrap(), pages.clone())
    };

    let (early, early_pages) = record_until(60);
    assert!(early.has_rolled() && (12.0..=17.0).contains(&early.seconds()), "{}", early.seconds());
    assert_eq!(early.events().next().unwrap().unwrap(), caveat);
    drop(record_until(120));
    let held = pictures(&early);
    assert!(held.iter().rev().zip(early_pages.iter().rev()).all(|(read, pushed)| read == pushed));
    drop(early);
    assert!(record_until(180).0.seconds() <= 17.0);
}

fn window(dir: &Path, viewport: clickcast_model::geometry::Size) -> Recorder {
    let meta = Meta { viewport, scale: 1.0, started_at: SystemTime::now(), lossy: false, rate: Some(30) };
    Recorder::create(dir, meta).unwrap()
}

#[test]
fn raw_pictures_read_back_exactly_in_any_order() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(6));
    let recorder = window(folder.path(), size(150, 90));
    let mut pages = vec![noise(size(150, 90), &mut random)];
    while pages.len() < 700 {
        pages.push(match random.u8(..40) {
            0 => noise(size(random.u32(20..200), random.u32(20..150)), &mut random),
            _ => with_random_box(pages.last().unwrap(), &mut random),
        });
        pages.dedup();
    }
    for (beat, page) in pages.iter().enumerate() {
        recorder.write_picture(beat as f64 / 30.0, Some(page.clone())).unwrap();
    }
    let recording = recorder.snapshot().unwrap();
    assert!(recording.is_lossless() && !recording.is_mostly_jpeg());
    let mut playback = recording.playback();
    for index in (0..300).map(|_| random.usize(..pages.len())) {
        assert_eq!(playback.seek(index).unwrap(), &pages[index], "frame {index}");
    }
}

#[test]
fn noise_keeps_to_its_share_of_the_disk_and_spares_the_still_parts() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(7));
    let (viewport, panel) = (size(1000, 600), area(0, 0, 192, 600));
    let recorder = window(folder.path(), viewport);
    let grain = [(); 2].map(|()| with_box(&noise(viewport, &mut random), panel, [10, 200, 30]));
    let shade = |beat: usize| [(beat * 2) as u8; 3];
    for beat in 0..120 {
        let time = beat as f64 / 60.0;
        if recorder.has_room(time) {
            let page = with_box(&grain[beat % 2], area(480, 256, 64, 64), shade(beat));
            recorder.write_picture(time, Some(page)).unwrap();
        }
    }
    let recording = recorder.snapshot().unwrap();
    let bytes: u64 = fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum();
    assert!(!recording.is_lossless() && recording.is_mostly_jpeg());
    assert!(bytes < 32_000_000 + 2 * 8_000_000 + 2_000_000, "{bytes}");
    assert_eq!(recording.frame_count(), 120);
    let mut playback = recording.playback();
    for beat in [119, 40, 41, 77] {
        let page = playback.seek(beat).unwrap();
        assert_eq!(pixel(page, 191, 300), [10, 200, 30]);
        assert!(pixel(page, 510, 290)[0].abs_diff(shade(beat)[0]) <= 4, "frame {beat}");
    }
}
