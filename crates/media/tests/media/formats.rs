use std::fs;

use clickcast_media::{
    Picture,
    render::{Reel, ReelPlan},
};
use clickcast_model::settings::{Format, ReelSettings};

use crate::{decoders, fixtures::*};

const FORMATS: [Format; 4] = [Format::Gif, Format::Webp, Format::Mp4, Format::Frames];

/// The PSNR over the pixels of `truth`, ignoring any padding that the encoder added.
fn psnr(truth: &Picture, decoded: &Picture) -> f64 {
    let decoded = decoded.crop(rect(0.0, 0.0, truth.width().into(), truth.height().into())).unwrap();
    let (truth, decoded) = (truth.pixels().as_flattened(), decoded.pixels().as_flattened());
    let error: f64 = truth.iter().zip(decoded).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum();
    10.0 * (255.0 * 255.0 * truth.len() as f64 / error).log10()
}

fn two_steps(page: &Picture) -> Fixture {
    let mut fixture = Fixture::new(page.size(), 1.0);
    fixture.frame(0.0, page);
    fixture.step(0.0, 0.1, 1.0);
    fixture.click(0.2, rect(40.0, 40.0, 60.0, 20.0));
    fixture.frame(0.25, &with_box(page, area(200, 30, 64, 40), RED));
    fixture.step(0.1, 0.5, 2.5);
    fixture
}

#[test]
fn every_format_shows_the_same_reel_at_an_odd_size() {
    let fixture = two_steps(&gradient(size(401, 303)));
    let (truth, _) = fixture.render(ReelSettings { format: Format::Frames, ..ReelSettings::default() });
    for format in [Format::Gif, Format::Webp, Format::Mp4] {
        let (ticks, summary) = fixture.render(ReelSettings { format, ..ReelSettings::default() });
        let path = fixture.path(&format!("reel.{format}"));
        assert_eq!(ticks.len(), truth.len(), "{format}");
        assert_eq!(ticks[0].size(), if format == Format::Mp4 { size(402, 304) } else { size(401, 303) });
        assert_eq!(summary.size_bytes, fs::metadata(&path).unwrap().len());
        assert!(decoders::stored(&path, format).len() < ticks.len() / 2, "{format} stores a hold once");
        for (tick, (truth, decoded)) in truth.iter().zip(&ticks).enumerate() {
            assert!(psnr(truth, decoded) > 31.0, "{format}, tick {tick}: {} dB", psnr(truth, decoded));
        }
    }
}

#[test]
fn tiny_blank_and_empty_recordings_give_valid_reels() {
    for format in FORMATS {
        for viewport in [size(1, 1), size(17, 3), size(64, 48)] {
            let mut fixture = Fixture::new(viewport, 1.0);
            fixture.frame(0.0, &Picture::filled(viewport, WHITE).unwrap());
            fixture.click(0.0, rect(-50.0, 900.0, 10.0, 10.0));
            fixture.step(0.0, 0.0, 0.5);
            assert!(fixture.render(ReelSettings { format, panel: true, ..ReelSettings::default() }).0.len() >= 6);
            assert_eq!(Fixture::new(viewport, 1.0).render(clean(format)).0.len(), 12);
        }
    }
}

#[test]
fn a_worse_quality_is_smaller() {
    let (mut random, base) = (fastrand::Rng::with_seed(1), gradient(size(400, 300)));
    let fixture =
        two_steps(&picture(base.size(), |x, y| pixel(&base, x, y).map(|c| c.saturating_add(random.u8(..24)))));
    for format in [Format::Gif, Format::Webp, Format::Mp4] {
        let sizes = [1, 8, 30].map(|quality| fixture.render(ReelSettings { quality, ..clean(format) }).1.size_bytes);
        assert!(sizes[0] > sizes[1] && sizes[1] > sizes[2], "{format}: {sizes:?}");
    }
}

#[test]
fn the_loop_count_is_written() {
    let fixture = two_steps(&gradient(size(300, 100)));
    for (loops, repeat) in [(0, gif::Repeat::Infinite), (3, gif::Repeat::Finite(3))] {
        fixture.render(ReelSettings { loops, ..clean(Format::Gif) });
        fixture.render(ReelSettings { loops, ..clean(Format::Webp) });
        assert_eq!(gif::Decoder::new(fs::File::open(fixture.path("reel.gif")).unwrap()).unwrap().repeat(), repeat);
        assert_eq!(decoders::webp(&fixture.path("reel.webp")).1, u32::from(loops));
    }
}

#[test]
fn a_gif_of_few_colours_is_exact_and_keeps_its_length_at_60_fps() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut pages = vec![page(size(150, 90), WHITE)];
    let mut fixture = Fixture::new(pages[0].size(), 1.0);
    for frame in 0..60 {
        pages.push(with_random_box(&pages[frame], &mut random));
        fixture.frame(frame as f64 / 60.0, &pages[frame + 1]);
    }
    fixture.step(0.0, 1.0, 1.0);
    fixture.render(ReelSettings { fps: 60, ..clean(Format::Gif) });
    let stored = decoders::stored(&fixture.path("reel.gif"), Format::Gif);
    assert!(stored.len() > 30 && stored.iter().all(|(picture, _)| pages.contains(picture)));
}

#[test]
fn the_cursor_leaves_no_trail_in_a_gif() {
    let mut fixture = Fixture::new(size(640, 400), 1.0);
    fixture.frame(0.0, &gradient(size(640, 400)));
    fixture.step(0.0, 0.1, 0.2);
    fixture.click(0.1, rect(20.0, 20.0, 20.0, 20.0));
    fixture.step(0.1, 0.2, 1.0);
    let (ticks, _) = fixture.render(ReelSettings::default());
    let path = rect(80.0, 0.0, 400.0, 290.0);
    assert_eq!(difference(&ticks[0].crop(path).unwrap(), &ticks.last().unwrap().crop(path).unwrap()), None);
}

#[test]
fn a_gradient_beside_a_photo_loses_its_bands_in_a_gif() {
    let photo = noise(size(400, 200), &mut fastrand::Rng::with_seed(4));
    let page = picture(photo.size(), |x, y| if y < 50 { [20, (x / 2) as u8, 140] } else { pixel(&photo, x, y) });
    let mut fixture = Fixture::new(page.size(), 1.0);
    fixture.frame(0.0, &page);
    fixture.step(0.0, 0.0, 1.0);
    let (ticks, _) = fixture.render(clean(Format::Gif));
    assert!(psnr(&page.crop(rect(0.0, 0.0, 400.0, 50.0)).unwrap(), &ticks[0]) > 50.0);
}

#[test]
fn frames_are_listed_by_step() {
    let fixture = two_steps(&gradient(size(300, 100)));
    let (ticks, _) = fixture.render(clean(Format::Frames));
    let manifest = decoders::manifest(&fixture.path("reel.frames"));
    assert_eq!(manifest["count"], ticks.len());
    assert_eq!(
        manifest["frames"][0],
        serde_json::json!({"path": "frame-0000-000.png", "step_index": 0, "sub_index": 0})
    );
    assert_eq!(
        manifest["frames"][ticks.len() - 1],
        serde_json::json!({"path": "frame-0001-034.png", "step_index": 1, "sub_index": 34, "cursor_xy": [70, 50]})
    );
}

#[test]
fn a_size_that_the_format_cannot_hold_is_refused_at_the_start() {
    let fixture = Fixture::new(size(2560, 1440), 2.0);
    let plan = ReelPlan {
        out: fixture.path("big.mp4"),
        settings: clean(Format::Mp4),
        steps: 1,
        name: String::new(),
        site: String::new(),
    };
    let error = Reel::start(fixture.recorder.follow(), plan).err().unwrap();
    assert!(error.message.contains("5120x2880") && error.message.contains("3840x2160"), "{error}");
    assert_eq!(fs::read_dir(fixture.folder.path()).unwrap().count(), 1);
}
