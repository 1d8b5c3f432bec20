//! The parts of a reel that is made for people.

use clickcast_media::{Picture, area::Area};
use clickcast_model::{
    geometry::{Point, Rect, Size},
    settings::{CardText, Format, ReelSettings},
    step::Status,
    timeline::{EventKind, Gesture},
};

use crate::{decoders, fixtures::*};

const VIEW: Size = Size { width: 800, height: 500 };
const GREEN: Rgb = [20, 180, 60];
const AMBER: Rgb = [251, 191, 36];
const INK: Rgb = [17, 20, 28];

fn zooming() -> ReelSettings {
    ReelSettings { format: Format::Frames, fps: 10, zoom: Some(2.0), ..ReelSettings::default() }
}

fn with_control(page: &Picture, control: Rect, color: Rgb) -> Picture {
    let scale = f64::from(page.width()) / f64::from(VIEW.width);
    let [x, y, width, height] = [control.x, control.y, control.width, control.height].map(|it| (it * scale) as usize);
    with_box(page, area(x, y, width, height), color)
}

/// The box around the pixels of about this colour.
fn find(picture: &Picture, color: Rgb) -> Option<Area> {
    let width = picture.width() as usize;
    let alike = |pixel: &Rgb| pixel.iter().zip(color).all(|(a, b)| a.abs_diff(b) < 24);
    let found = picture.pixels().iter().enumerate().filter(|(_, pixel)| alike(pixel));
    found.map(|(position, _)| area(position % width, position / width, 1, 1)).reduce(Area::union)
}

/// The red control's width in each tick.
fn widths(ticks: &[Picture]) -> Vec<usize> {
    ticks.iter().map(|tick| find(tick, RED).map_or(0, Area::width)).collect()
}

fn one_click(control: Rect, scale: f64) -> (Fixture, Picture) {
    let canvas = size((800.0 * scale) as u32, (500.0 * scale) as u32);
    let (fixture, page) = (Fixture::new(VIEW, scale), with_control(&page(canvas, WHITE), control, RED));
    fixture.frame(0.0, &page);
    fixture.click(0.1, control);
    (fixture, page)
}

#[test]
fn the_cursor_lies_on_the_target_while_zoomed() {
    let mut random = fastrand::Rng::with_seed(5);
    let anywhere = (0..3).map(|_| (random.u32(..700).into(), random.u32(..420).into(), 1.0));
    for (x, y, scale) in anywhere.chain([(0.0, 0.0, 2.0), (700.0, 410.0, 1.0)]) {
        let (mut fixture, _) = one_click(rect(x, y, 100.0, 80.0), scale);
        fixture.step(0.0, 0.2, 1.0);
        let (ticks, _) = fixture.render(zooming());
        let index = widths(&ticks).iter().rposition(|&width| width as f64 >= 196.0 * scale).expect("it zooms");
        let target = find(&ticks[index], RED).unwrap();
        let inside = rect(target.left as f64, target.top as f64, target.width() as f64, target.height() as f64 * 0.9);
        let arrow = find(&ticks[index].crop(inside).unwrap(), INK).expect("the cursor is on the target");
        let off = arrow.left.abs_diff(target.width() / 2).max(arrow.top.abs_diff(target.height() / 2));
        assert!(off <= 6, "{x},{y}: {arrow:?} in {target:?}");
        let noted = decoders::manifest(&fixture.path("reel.frames"))["frames"][index]["cursor_xy"][0].as_f64().unwrap();
        assert!((noted * scale - target.left.midpoint(target.right) as f64).abs() <= 3.0);
    }
}

#[test]
fn the_zoom_eases_in_and_ends_on_the_whole_page_in_every_format() {
    for format in [Format::Gif, Format::Webp, Format::Mp4] {
        let (mut fixture, _) = one_click(rect(300.0, 150.0, 160.0, 80.0), 1.0);
        fixture.step(0.0, 0.2, 0.2);
        let widths = widths(&fixture.render(ReelSettings { format, fps: 30, overlays: false, ..zooming() }).0);
        let closest = widths.iter().position(|&width| width >= 316).expect("it zooms");
        let growth: Vec<_> = widths[..=closest].windows(2).map(|pair| pair[1].abs_diff(pair[0])).collect();
        assert!(growth.iter().all(|&step| step <= 16), "{format}: {widths:?}");
        assert!(widths.last().unwrap().abs_diff(160) <= 4, "{format}: {widths:?}");
    }
}

#[test]
fn the_view_pulls_back_in_time_for_a_flash_elsewhere() {
    let (mut fixture, page) = one_click(rect(40.0, 360.0, 100.0, 40.0), 1.0);
    fixture.frame(0.11, &with_box(&page, area(700, 20, 80, 30), GREEN));
    fixture.frame(0.14, &page);
    fixture.step(0.0, 0.5, 0.2);
    let (ticks, _) = fixture.render(zooming());
    let flash = ticks.iter().position(|tick| find(tick, GREEN) == Some(area(700, 20, 80, 30))).expect("it is seen");
    assert!(widths(&ticks[..flash]).iter().any(|&width| width >= 196));
}

#[test]
fn neighbouring_controls_do_not_pump_the_zoom() {
    let fields = [0.0, 60.0, 120.0].map(|down| rect(60.0, 150.0 + down, 200.0, 40.0));
    let form = fields.iter().fold(page(VIEW, WHITE), |page, &field| with_control(&page, field, RED));
    // Whether or not each one changes something far away.
    for far_effect in [false, true] {
        let mut fixture = Fixture::new(VIEW, 1.0);
        fixture.frame(0.0, &form);
        for (time, field) in [1.0, 2.0, 3.0].into_iter().zip(fields) {
            fixture.click(time, field);
            let effect = if far_effect { area(760, 10, 20, 20) } else { area(100, field.y as usize + 9, 20, 20) };
            fixture.frame(time + 0.05, &with_box(&form, effect, [0, 0, 60 * time as u8]));
            fixture.step(time, time + 0.1, 0.3);
        }
        let mut close: Vec<_> = widths(&fixture.render(zooming()).0).iter().map(|&width| width > 300).collect();
        close.dedup();
        assert_eq!(close, [false, true, false], "{far_effect}");
    }
}

#[test]
fn the_ring_surrounds_the_control_and_goes_before_the_page_reacts() {
    let (control, page, mut fixture) = (rect(300.0, 200.0, 100.0, 40.0), page(VIEW, WHITE), Fixture::new(VIEW, 1.0));
    fixture.frame(0.0, &page);
    let at = Point { x: 350.0, y: 220.0 };
    fixture.event(0.05, EventKind::Pointer { gesture: Gesture::Move, at, target: Some(control) });
    fixture.click(0.1, control);
    fixture.frame(0.11, &with_box(&page, area(20, 20, 30, 30), GREEN));
    fixture.step(0.0, 0.3, 0.2);
    let (ticks, _) = fixture.render(ReelSettings { highlight_target: true, ..clean(Format::Frames) });
    let mut ringed: Vec<_> = ticks.iter().map(|tick| find(tick, AMBER).is_some()).collect();
    ringed.dedup();
    assert_eq!(ringed, [false, true, false]);
    let ring = ticks.iter().rev().find_map(|tick| find(tick, AMBER)).expect("there is a ring");
    assert_eq!(ring.union(area(296, 196, 108, 48)), ring);
    assert_eq!(ring.intersection(area(285, 185, 130, 70)), ring);
    assert!(ticks.iter().all(|tick| find(tick, GREEN).is_none() || find(tick, AMBER).is_none()));
}

#[test]
fn key_caps_tell_shortcuts_apart_but_not_typed_characters() {
    let shown = |key: &str, show_keys| {
        let mut fixture = Fixture::new(VIEW, 1.0);
        fixture.frame(0.0, &page(VIEW, WHITE));
        fixture.event(0.1, EventKind::Key { key: key.into() });
        fixture.step(0.0, 0.2, 0.2);
        fixture.render(ReelSettings { show_keys, ..clean(Format::Frames) }).0.pop().unwrap()
    };
    assert_eq!(shown("Enter", false), page(VIEW, WHITE));
    assert_ne!(shown("Control+a", true), shown("Control+w", true));
    assert_eq!(shown("a", true), shown("7", true));
}

#[test]
fn cards_open_and_close_the_reel_at_any_size() {
    for view in [VIEW, size(320, 640), size(16, 16)] {
        let [passed, failed] = [Status::Ok, Status::Failed].map(|status| {
            let mut fixture = Fixture::new(view, 1.0);
            fixture.frame(0.0, &page(view, WHITE));
            fixture.step_with(0.0, 0.2, 0.5, status);
            fixture
                .render(ReelSettings {
                    title_card: Some(CardText::default()),
                    summary_card: Some(CardText::default()),
                    fps: 4,
                    ..clean(Format::Frames)
                })
                .0
        });
        assert!(passed.contains(&page(view, WHITE)));
        for card in [&passed[0], passed.last().unwrap(), failed.last().unwrap()] {
            assert!(pixel(card, 0, 0) == INK && !card.is_blank(), "{view:?}");
        }
        let alarms = |ticks: &[Picture]| find(ticks.last().unwrap(), [255, 107, 107]).is_some();
        assert!(!alarms(&passed) && (alarms(&failed) || view.width < 100));
    }
}

#[test]
fn an_unknown_total_has_no_progress_bar() {
    let bottom_left = |steps| {
        let mut fixture = Fixture::new(VIEW, 1.0);
        fixture.frame(0.0, &page(VIEW, WHITE));
        fixture.step(0.0, 0.1, 0.1);
        fixture.steps = steps;
        pixel(&fixture.render(ReelSettings { zoom: None, ..zooming() }).0[0], 5, 498)
    };
    assert_eq!([bottom_left(0) == WHITE, bottom_left(2) == WHITE], [true, false]);
}
