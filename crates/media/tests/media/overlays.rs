use clickcast_media::{
    Picture,
    render::{Annotation, annotate},
};
use clickcast_model::{
    geometry::{Point, Rect, Size},
    settings::{Format, Grid, GridStyle, ReelSettings},
    step::Status,
    timeline::EventKind,
};

use crate::{decoders, fixtures::*};

const VIEW: Size = Size { width: 640, height: 400 };

fn overlaid() -> ReelSettings {
    ReelSettings { format: Format::Frames, ..ReelSettings::default() }
}

fn captioned(page: &Picture, scale: f64, caption: &str) -> Picture {
    annotate(page, scale, &Annotation { caption: Some(caption.into()), ..Annotation::default() })
}

#[test]
fn cards_keep_off_the_control_and_new_text() {
    let page = page(VIEW, WHITE);
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..12 {
        let control = rect(random.u32(..440).into(), random.u32(320..360).into(), 200.0, 30.0);
        let toast = rect(random.u32(..500).into(), random.u32(10..50).into(), 140.0, 30.0);
        let mut fixture = Fixture::new(VIEW, 1.0);
        fixture.frame(0.0, &page);
        fixture.click(0.1, control);
        fixture.event(
            0.2,
            EventKind::TextShown { cause: None, text: "Saved".into(), area: Some(toast), duration_ms: None },
        );
        fixture.step(0.0, 0.2, 0.0);
        let first = &fixture.render(ReelSettings { panel: true, fps: 2, ..overlaid() }).0[0];
        let untouched = |part: Rect| first.crop(part).unwrap() == page.crop(part).unwrap();
        assert!(untouched(control) && untouched(toast), "{control:?} {toast:?}");
        assert!(first.pixels().iter().filter(|pixel| pixel[0] < 40).count() > 5000, "the cards are somewhere");
    }
}

#[test]
fn the_cursor_eases_onto_the_control_before_the_page_reacts() {
    let before = page(VIEW, WHITE);
    let mut fixture = Fixture::new(VIEW, 1.0);
    fixture.frame(0.0, &before);
    fixture.click(0.0, rect(40.0, 40.0, 20.0, 20.0));
    fixture.frame(0.01, &with_box(&before, area(500, 20, 50, 50), RED));
    fixture.step(0.0, 0.05, 1.0);
    let (ticks, _) = fixture.render(ReelSettings { fps: 24, ..overlaid() });
    let manifest = decoders::manifest(&fixture.path("reel.frames"));
    let reaction = ticks.iter().position(|tick| pixel(tick, 510, 30) == RED).unwrap();
    let mut xs: Vec<_> = (0..reaction).filter_map(|tick| manifest["frames"][tick]["cursor_xy"][0].as_i64()).collect();
    xs.dedup();
    let hops: Vec<_> = xs.windows(2).map(|pair| pair[0] - pair[1]).collect();
    assert_eq!(xs.last(), Some(&50));
    assert!(hops[0] < hops[hops.len() / 2] && hops[hops.len() / 2] > hops[hops.len() - 1], "{hops:?}");

    let beside = rect(15.0, 15.0, 28.0, 70.0);
    assert!(!ticks[reaction].crop(beside).unwrap().is_blank(), "a ripple shows on white");
    assert!(ticks.last().unwrap().crop(beside).unwrap().is_blank(), "and is wiped away");
}

#[test]
fn the_bar_shows_progress_and_failure() {
    let mut fixture = Fixture::new(VIEW, 1.0);
    fixture.frame(0.0, &page(VIEW, WHITE));
    fixture.step(0.0, 0.0, 0.0);
    fixture.step_with(0.0, 0.0, 0.0, Status::Failed);
    let (ticks, _) = fixture.render(overlaid());
    let ([r, _, b], [failed_r, _, failed_b]) = (pixel(&ticks[0], 319, 398), pixel(&ticks[1], 639, 398));
    assert!(b > 200 && r < 100 && failed_r > 200 && failed_b < 150);
    assert_ne!(pixel(&ticks[0], 319, 398), pixel(&ticks[0], 320, 398));
}

#[test]
fn overlays_show_on_light_and_dark_pages_and_grow_with_the_scale() {
    let grid =
        |style| Annotation { grid: Some(Grid { pitch: 100, color: [255, 255, 255, 51], style }), ..<_>::default() };
    let cursor = Annotation { cursor: Some(Point { x: 100.0, y: 100.0 }), ..Annotation::default() };
    for shade in [0, 255] {
        let page = Picture::filled(VIEW, [shade; 3]).unwrap();
        let contrast = |drawn: &Picture| drawn.pixels().iter().map(|pixel| pixel[1].abs_diff(shade)).max().unwrap();
        assert!(contrast(&captioned(&page, 1.0, "Pay")) > 200);
        for annotation in [&cursor, &grid(GridStyle::Full), &grid(GridStyle::Ruler)] {
            assert!(contrast(&annotate(&page, 1.0, annotation)) > 200, "{annotation:?}");
        }
        let lines = annotate(&page, 1.0, &grid(GridStyle::Full)).crop(rect(150.0, 150.0, 100.0, 20.0)).unwrap();
        assert!(contrast(&lines) > 40);
    }
    let [small, large] = [1, 3].map(|scale| {
        let page = Picture::filled(size(393 * scale, 300 * scale), WHITE).unwrap();
        difference(&page, &captioned(&page, scale.into(), "Open the shop")).unwrap().width()
    });
    assert!(large.abs_diff(small * 3) < 15, "{small} and {large}");
}

#[test]
fn any_caption_stays_within_two_lines() {
    let page = Picture::filled(size(393, 400), WHITE).unwrap();
    let captions =
        ["word ".repeat(50_000), "x".repeat(999), "a\nb\r\nc\u{2029}d\0\u{1b}[2J".into(), "商品 🛒 مرحبا ".repeat(40)];
    for caption in captions {
        let drawn = difference(&page, &captioned(&page, 1.0, &caption)).unwrap();
        assert!(drawn.height() < 72 && drawn.left > 0 && drawn.right < 393, "{drawn:?}");
    }
    assert_eq!(captioned(&page, 1.0, " "), page);
}
