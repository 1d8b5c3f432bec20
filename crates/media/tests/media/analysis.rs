//! Findings in made-up recordings whose events are known.

use clickcast_media::{
    Picture,
    analysis::{Options, analyze, follow, is_feedback},
    area::Area,
    footage::Footage,
};
use clickcast_model::{
    ErrorCode,
    evidence::{
        Analysis, Finding,
        FindingKind::{self, *},
        Span,
    },
    geometry::Point,
    timeline::{EventKind, Gesture},
};
use tokio_util::sync::CancellationToken;

use crate::fixtures::{Fixture, RED, Rgb, WHITE, area, picture, pixel, rect, size, with_box};

const FRAMES: usize = 60;
const FPS: f64 = 30.0;

/// Lines of specks that stand for text, scrolled up by `top`.
fn text_page(seed: u64, top: usize) -> Picture {
    let (paper, ink) = if seed.is_multiple_of(2) { ([244; 3], [40; 3]) } else { ([20, 24, 30], [210; 3]) };
    picture(size(322, 241), |x, y| {
        let (y, speck) = (y + top, (seed << 40) + ((y + top) / 2 * 1000 + x / 2) as u64);
        if y % 40 < 12 && (16..300).contains(&x) && fastrand::Rng::with_seed(speck).u8(..3) == 0 { ink } else { paper }
    })
}

fn film(draw: impl Fn(usize) -> Picture) -> Fixture {
    let fixture = Fixture::new(size(322, 241), 1.0);
    (0..FRAMES).for_each(|frame| fixture.frame(frame as f64 / FPS, &draw(frame)));
    fixture.event(FRAMES as f64 / FPS, EventKind::Mark { label: "end".into() });
    fixture
}

fn footage(fixture: &Fixture) -> Footage {
    fixture.recorder.finish().unwrap();
    Footage::open(&fixture.path("recording")).unwrap()
}

fn analysis(fixture: &Fixture, options: Options) -> Analysis {
    analyze(&footage(fixture), &options, &CancellationToken::new()).unwrap()
}

fn found(draw: impl Fn(usize) -> Picture) -> Analysis {
    analysis(&film(draw), Options::default())
}

pub fn kinds(analysis: &Analysis) -> Vec<FindingKind> {
    analysis.findings.iter().map(|finding| finding.kind).collect()
}

/// The one finding of a kind, which lies on these frames and has a key frame inside it.
#[track_caller]
fn only(analysis: &Analysis, kind: FindingKind, frames: std::ops::Range<usize>) -> &Finding {
    let matching: Vec<_> = analysis.findings.iter().enumerate().filter(|(_, finding)| finding.kind == kind).collect();
    let [(position, finding)] = matching[..] else { panic!("expected one {kind}: {analysis:#?}") };
    assert_eq!([finding.start, finding.end].map(|time| (time * FPS).round() as usize), [frames.start, frames.end]);
    let key = analysis.keyframes.iter().find(|key| key.findings.contains(&position)).expect("a key frame");
    assert!((finding.start..finding.end).contains(&key.time), "{analysis:#?}");
    finding
}

fn during(page: &Picture, frames: std::ops::Range<usize>, place: Area, color: Rgb) -> impl Fn(usize) -> Picture {
    move |frame| if frames.contains(&frame) { with_box(page, place, color) } else { page.clone() }
}

#[test]
fn finds_any_box_that_comes_and_goes_and_shows_it() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let place = area(random.usize(..200), random.usize(..150), random.usize(8..100), random.usize(4..60));
        let (start, length) = (random.usize(5..25), [1, 2, 3, 8, 30][random.usize(..5)]);
        let page = text_page(seed, 0);
        let fixture = film(during(&page, start..start + length, place, RED));
        let analysis = analysis(&fixture, Options::default());
        let kind = if length <= 2 { Flicker } else { Transient };
        assert_eq!(kinds(&analysis), [kind], "seed {seed}");
        let [x, y, width, height] = only(&analysis, kind, start..start + length).area.map(|n| n as usize);
        assert!(x.abs_diff(place.left) <= 1 && y.abs_diff(place.top) <= 1, "seed {seed}");
        assert!(width.abs_diff(place.width()) <= 2 && height.abs_diff(place.height()) <= 2, "seed {seed}");
        let key = analysis.keyframes.iter().find(|key| key.findings == [0]).unwrap();
        assert_eq!(pixel(&footage(&fixture).pictures(&[key.frame]).unwrap()[0], place.left, place.top), RED);
    }
}

#[test]
fn tells_a_lasting_change_a_flash_and_a_blank_apart() {
    let (page, whole) = (text_page(1, 0), area(0, 0, 322, 241));
    only(&found(during(&page, 20..FRAMES, area(30, 30, 50, 20), RED)), LastingChange, 20..FRAMES);
    only(&found(during(&page, 20..21, whole, WHITE)), Flash, 20..21);
    let blank = found(during(&page, 20..40, whole, WHITE));
    assert_eq!(kinds(&blank), [Blank]);
    only(&blank, Blank, 20..40);
}

#[test]
fn finds_content_that_moves_and_comes_back() {
    let moved = text_page(2, 4);
    let page = text_page(2, 0);
    let shifted =
        picture(page.size(), |x, y| pixel(if x < 120 && (60..140).contains(&y) { &moved } else { &page }, x, y));
    only(&found(|frame| if (20..35).contains(&frame) { shifted.clone() } else { page.clone() }), Shift, 20..35);
}

#[test]
fn a_caret_is_not_a_finding_but_a_growing_bar_is() {
    let page = text_page(2, 0);
    assert_eq!(kinds(&found(|frame| with_box(&page, area(50, 16, frame / 15 % 2 * 2, 18), [0; 3]))), []);
    assert_eq!(kinds(&found(|frame| with_box(&page, area(20, 16, frame * 2, 18), RED))), [ContinuousMotion]);
}

#[test]
fn scrolling_hides_no_toast() {
    for seed in 0..2 {
        let toast = area(150, 60, 120, 50);
        let analysis = found(|frame| during(&text_page(seed, frame.clamp(5, 50) * 7), 20..30, toast, RED)(frame));
        assert_eq!(kinds(&analysis), [Scroll, Transient]);
        only(&analysis, Transient, 20..30);
    }
}

#[test]
fn an_animation_hides_no_toast_next_to_it() {
    let page = text_page(0, 0);
    let analysis = found(|frame| {
        let animated = with_box(&page, area(10, 100, 60, 60), [(frame * 67 % 256) as u8, 90, (frame * 29 % 256) as u8]);
        during(&animated, 25..35, area(80, 100, 200, 60), RED)(frame)
    });
    assert_eq!(kinds(&analysis), [ContinuousMotion, Transient]);
    only(&analysis, Transient, 25..35);
}

#[test]
fn finds_where_motion_freezes_or_jumps() {
    let page = text_page(1, 0);
    let slide = |left: fn(usize) -> usize| found(|frame| with_box(&page, area(left(frame), 90, 30, 30), RED));
    assert_eq!(kinds(&slide(|frame| frame * 3)), [ContinuousMotion]);
    let frozen = slide(|frame| if (30..36).contains(&frame) { 29 * 3 } else { frame * 3 });
    assert_eq!(kinds(&frozen), [ContinuousMotion, Hitch]);
    only(&frozen, Hitch, 30..36);
    only(&slide(|frame| frame * 3 + if frame < 30 { 0 } else { 40 }), Pop, 30..31);
}

#[test]
fn a_freeze_in_a_window_is_a_hitch_unless_the_capture_stood_still() {
    let page = text_page(1, 0);
    let window = |was_filmed: bool| {
        let fixture = Fixture::at_rate(page.size(), 1.0, Some(FPS as u32));
        for frame in (0..FRAMES).filter(|frame| !(30..36).contains(frame)) {
            fixture.frame(frame as f64 / FPS, &with_box(&page, area(frame * 3, 90, 30, 30), RED));
        }
        if !was_filmed {
            fixture.event(29.0 / FPS, EventKind::FilmBreak { end: 36.0 / FPS });
        }
        analysis(&fixture, Options::default())
    };
    let frozen = window(true);
    only(&frozen, Hitch, 30..36);
    assert!(!frozen.warnings.iter().any(|warning| warning.message.contains("No frames came")), "{frozen:#?}");
    assert!(!kinds(&window(false)).contains(&Hitch));
}

#[test]
fn shows_a_fade_at_its_fullest() {
    let page = text_page(0, 0);
    let depth = |frame: usize| 20_usize.saturating_sub(frame.abs_diff(30)).min(15) as u8;
    let fixture = film(|frame| with_box(&page, area(40, 14, 200, 24), [244 - depth(frame) * 2; 3]));
    let analysis = analysis(&fixture, Options::default());
    assert_eq!(kinds(&analysis), [Transient]);
    let key = analysis.keyframes.iter().find(|key| key.findings == [0]).unwrap();
    assert!(pixel(&footage(&fixture).pictures(&[key.frame]).unwrap()[0], 50, 20)[0] <= 216);
}

#[test]
fn a_repeat_gets_no_second_key_frame() {
    let page = text_page(0, 0);
    let analysis = found(|frame| during(&page, 5..10, area(30, 30, 60, 20), RED)(frame % 40));
    assert_eq!(kinds(&analysis), [Transient, Transient]);
    assert_eq!(analysis.keyframes.iter().flat_map(|key| key.findings.clone()).collect::<Vec<_>>(), [0]);
}

#[test]
fn keeps_to_the_span_the_region_and_the_number_of_key_frames() {
    let page = text_page(0, 0);
    let fixture = film(|frame| {
        during(&during(&page, 10..15, area(10, 10, 40, 20), RED)(frame), 40..45, area(250, 200, 40, 20), RED)(frame)
    });
    let late = analysis(&fixture, Options { span: Span { from: Some(1.0), to: None }, ..Options::default() });
    assert_eq!((late.start, late.findings.len()), (1.0, 1));
    only(&late, Transient, 40..45);
    only(&analysis(&fixture, Options { region: Some([1, 1, 99, 75]), ..Options::default() }), Transient, 10..15);
    for most in 0..4 {
        assert_eq!(analysis(&fixture, Options { max_keyframes: most, ..Options::default() }).keyframes.len(), most);
    }
    let (outside, cancel) = (Options { region: Some([400, 0, 9, 9]), ..Options::default() }, CancellationToken::new());
    assert!(analyze(&footage(&fixture), &outside, &cancel).unwrap_err().message.contains("holds no part"));
    cancel.cancel();
    assert_eq!(analyze(&footage(&fixture), &Options::default(), &cancel).unwrap_err().code, ErrorCode::Cancelled);
}

#[test]
fn joins_findings_to_the_page_and_warns_of_what_no_frame_holds() {
    let page = text_page(0, 0);
    let mut fixture = film(during(&page, 15..19, area(100, 100, 120, 30), RED));
    let following = follow(fixture.recorder.follow());
    let shown = |text: &str| EventKind::TextShown {
        cause: None,
        text: text.into(),
        area: Some(rect(104.0, 104.0, 100.0, 20.0)),
        duration_ms: Some(120.0),
    };
    fixture.click(0.1, rect(0.0, 0.0, 9.0, 9.0));
    fixture.event(0.49, shown("Card \"declined\",\nretrying"));
    fixture.step(0.0, 0.7, 1.0);
    fixture.click(1.2, rect(0.0, 0.0, 9.0, 9.0));
    fixture.event(1.5, shown("Unseen"));
    fixture.step(1.1, 1.3, 1.0);
    let analysis = analysis(&fixture, Options::default());
    let finding = only(&analysis, Transient, 15..19);
    assert_eq!(finding.note.as_deref(), Some(r#""Card \"declined\", retrying", 120 ms, 0.4 s after click 'Pay now'"#));
    assert_eq!(finding.step, Some(0));
    assert_eq!(analysis.warnings.len(), 2, "{:?}", analysis.warnings);
    assert!(analysis.warnings[0].message.contains("Nothing changed on screen after \"Pay now\" at 1.10 s"));
    assert!(analysis.warnings[1].message.contains("No frame holds \"Unseen\""));
    assert_eq!(following.finish(&Footage::of(fixture.recorder.follow()).unwrap()).unwrap(), analysis);
}

#[test]
fn warns_of_footage_that_is_blank_frozen_or_resized() {
    let page = text_page(0, 0);
    assert!(found(|_| Picture::filled(page.size(), WHITE).unwrap()).warnings[0].message.contains("blank throughout"));
    assert!(found(|_| page.clone()).warnings[0].message.contains("never changes"));
    let narrow = page.crop(rect(0.0, 0.0, 100.0, 241.0)).unwrap();
    assert!(
        found(|frame| if frame < 30 { page.clone() } else { narrow.clone() }).warnings[0]
            .message
            .contains("100x241 at 1.00 s")
    );
}

#[test]
fn any_frames_give_findings_within_the_footage() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let canvas = size(random.u32(1..150), random.u32(1..150));
        let fixture = Fixture::new(canvas, 1.0);
        let (mut shown, mut time) = (Picture::filled(canvas, WHITE).unwrap(), 0.0);
        for _ in 0..random.usize(1..40) {
            fixture.frame(time, &shown);
            let [left, top, width, height] = [60, 60, 150, 150].map(|most| random.usize(..most));
            shown = with_box(&shown, area(left, top, width, height), [RED, WHITE, [0; 3]][random.usize(..3)]);
            time += [0.0, 0.016, 0.016, 0.016, 0.3][random.usize(..5)];
        }
        let Analysis { findings, keyframes, start, end, .. } = analysis(&fixture, Options::default());
        for finding in &findings {
            let [x, y, width, height] = finding.area;
            assert!(start <= finding.start && finding.start <= finding.end && finding.end <= end, "seed {seed}");
            assert!(width > 0 && height > 0 && x + width <= canvas.width && y + height <= canvas.height, "seed {seed}");
        }
        assert!((1..=8).contains(&keyframes.len()) && keyframes.is_sorted_by(|a, b| a.frame < b.frame), "seed {seed}");
    }
}

#[test]
fn a_focus_ring_is_no_shift_and_gives_way_to_what_the_page_did() {
    let draw = |frame: usize| {
        let mut page = picture(size(322, 241), |_, _| WHITE);
        if let Some(top) = [None, Some(32), Some(64), Some(64)][frame / 15] {
            page = with_box(&with_box(&page, area(14, top - 2, 204, 24), [0; 3]), area(16, top, 200, 20), WHITE);
        }
        if (50..54).contains(&frame) { with_box(&page, area(280, 200, 8, 8), RED) } else { page }
    };
    assert!(kinds(&found(draw)).contains(&Shift), "without the pointer, nothing tells the ring from content");
    let fixture = film(draw);
    for (time, y) in [(0.45, 32.0), (0.95, 64.0)] {
        let (at, target) = (Point { x: 100.0, y: y + 10.0 }, Some(rect(16.0, y, 200.0, 20.0)));
        fixture.event(time, EventKind::Pointer { gesture: Gesture::Move, at, target });
    }
    let footage = footage(&fixture);
    let options = Options { max_keyframes: 2, ..Options::default() };
    let analysis = analyze(&footage, &options, &CancellationToken::new()).unwrap();
    assert!(!kinds(&analysis).contains(&Shift), "{analysis:#?}");
    let own: Vec<_> = analysis.findings.iter().filter(|finding| !is_feedback(&footage, finding)).collect();
    assert!(matches!(own[..], [Finding { kind: Transient, attention: true, .. }]), "{analysis:#?}");
    assert!((own[0].start..own[0].end).contains(&analysis.keyframes[0].time), "{analysis:#?}");
}

#[test]
fn a_pressed_control_is_no_flicker_but_a_blink_elsewhere_or_later_is() {
    let page = text_page(0, 0);
    let kinds_with_click = |time, target| {
        let fixture = film(during(&page, 15..16, area(100, 100, 120, 30), RED));
        fixture.click(time, target);
        kinds(&analysis(&fixture, Options::default()))
    };
    let control = rect(100.0, 100.0, 120.0, 30.0);
    assert_eq!(kinds_with_click(0.49, control), []);
    assert_eq!(kinds_with_click(0.1, control), [Flicker]);
    assert_eq!(kinds_with_click(0.49, rect(0.0, 0.0, 60.0, 30.0)), [Flicker]);
}

#[test]
fn another_page_is_no_shift() {
    let draw = |frame: usize| {
        with_box(&picture(size(322, 241), |_, _| WHITE), area(16, if frame < 30 { 32 } else { 80 }, 200, 20), RED)
    };
    assert!(kinds(&found(draw)).contains(&Shift));
    let fixture = film(draw);
    fixture.event(0.95, EventKind::Navigation { url: "http://shop.test/next".into() });
    assert!(!kinds(&analysis(&fixture, Options::default())).contains(&Shift));
}

#[test]
fn a_page_that_we_left_quickly_and_the_gap_between_documents_are_expected() {
    let pages = [text_page(0, 0), Picture::filled(size(322, 241), WHITE).unwrap(), text_page(2, 0)];
    let draw = |frame: usize| pages[[0, 1, 2, 0][[15, 17, 21].partition_point(|&first| first <= frame)]].clone();
    assert!(found(draw).findings.iter().any(|finding| finding.attention), "without the timeline, it is a fault");
    let mut fixture = film(draw);
    for (start, end) in [(0.45, 0.62), (0.66, 0.8)] {
        fixture.click(start, rect(0.0, 0.0, 9.0, 9.0));
        fixture.event(start + 0.03, EventKind::Navigation { url: "http://shop.test/".into() });
        fixture.step(start, end, 1.0);
    }
    let analysis = analysis(&fixture, Options::default());
    assert_eq!(kinds(&analysis), [LastingChange, LastingChange], "{analysis:#?}");
    let frames: Vec<_> = analysis.keyframes.iter().map(|key| (key.time * FPS) as usize).collect();
    let has = |range: std::ops::Range<usize>| frames.iter().any(|frame| range.contains(frame));
    assert!(has(17..21) && !has(15..17), "{frames:?}");
}

#[test]
fn a_busy_sign_is_part_of_a_result_but_a_message_in_its_place_is_not() {
    let page = text_page(0, 0);
    let draw = |frame| {
        during(&during(&page, 12..24, area(200, 20, 100, 30), RED)(frame), 24..FRAMES, area(20, 100, 200, 90), RED)(
            frame,
        )
    };
    for routine in [true, false] {
        let mut fixture = film(draw);
        let (text, area) = (String::from("Saving"), Some(rect(204.0, 24.0, 80.0, 20.0)));
        fixture.click(0.38, rect(0.0, 0.0, 9.0, 9.0));
        fixture.event(0.39, EventKind::TextShown { cause: None, text: text.clone(), area, duration_ms: None });
        fixture.event(0.79, EventKind::TextGone { cause: None, text, duration_ms: Some(400.0), routine });
        fixture.step(0.35, 0.9, 1.0);
        let expected = if routine { &[LastingChange][..] } else { &[Transient, LastingChange] };
        assert_eq!(kinds(&analysis(&fixture, Options::default())), expected);
    }
}
