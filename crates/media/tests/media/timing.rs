use clickcast_media::Picture;
use clickcast_model::{
    geometry::Size,
    settings::{Format, ReelSettings},
    step::Status,
    timeline::EventKind,
};

use crate::fixtures::*;

const VIEW: Size = Size { width: 320, height: 96 };

fn ticks(fixture: &Fixture) -> Vec<Picture> {
    fixture.render(clean(Format::Frames)).0
}

/// A page that shows a number, in a place of its own.
fn numbered(page: &Picture, number: usize) -> Picture {
    with_box(page, area(4, 4, 8, 8), [number as u8, 0, 0])
}

fn number(picture: &Picture) -> u8 {
    pixel(picture, 5, 5)[0]
}

#[test]
fn a_brief_state_is_always_shown_and_time_never_runs_backwards() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let fps = [1, 5, 12, 30][random.usize(..4)];
        let (comes, spinning) = (random.usize(2..50), random.bool());
        let toast = comes..comes + random.usize(1..8);
        let mut fixture = Fixture::new(VIEW, 1.0);
        for frame in 0..60 {
            let page = numbered(&page(VIEW, WHITE), if spinning { frame } else { 0 });
            let page = if toast.contains(&frame) { with_box(&page, area(230, 40, 60, 20), RED) } else { page };
            fixture.frame(frame as f64 / 60.0, &page);
        }
        fixture.step(0.0, 1.0, 0.0);
        let (ticks, _) = fixture.render(ReelSettings { fps, ..clean(Format::Frames) });
        assert!(ticks.iter().any(|tick| pixel(tick, 250, 50) == RED), "seed {seed}");
        assert!(ticks.iter().map(number).is_sorted(), "seed {seed}");
        assert!((fps + 1..=fps + 4).contains(&(ticks.len() as u32)), "seed {seed}: {} ticks", ticks.len());
    }
}

#[test]
fn brief_states_in_a_row_each_get_a_frame() {
    let mut fixture = Fixture::new(VIEW, 1.0);
    for (time, state) in [(0.0, 0), (0.51, 1), (0.53, 2), (0.55, 3)] {
        fixture.frame(time, &numbered(&page(VIEW, WHITE), state));
    }
    fixture.step(0.0, 1.0, 0.0);
    let mut states: Vec<_> = ticks(&fixture).iter().map(number).collect();
    states.dedup();
    assert_eq!(states, [0, 1, 2, 3]);
}

#[test]
fn text_over_an_animation_is_found_by_its_events() {
    for comes in 10..16 {
        let mut fixture = Fixture::new(VIEW, 1.0);
        for frame in 0..30 {
            let page = page(VIEW, [frame; 3]);
            let shown = (comes..comes + 2).contains(&frame);
            let page = if shown { with_box(&page, area(230, 40, 60, 20), RED) } else { page };
            fixture.frame(f64::from(frame) / 60.0, &page);
        }
        let time = f64::from(comes) / 60.0 - 0.01;
        fixture.event(time, EventKind::TextShown { cause: None, text: "No".into(), area: None, duration_ms: None });
        fixture.event(
            time + 0.03,
            EventKind::TextGone { cause: None, text: "No".into(), duration_ms: Some(30.0), routine: false },
        );
        fixture.step(0.0, 0.5, 0.0);
        assert!(ticks(&fixture).iter().any(|tick| pixel(tick, 250, 50) == RED), "frame {comes}");
    }
}

#[test]
fn motion_keeps_its_speed() {
    let mut fixture = Fixture::new(VIEW, 1.0);
    for frame in 0..60 {
        fixture.frame(frame as f64 / 60.0, &with_box(&page(VIEW, WHITE), area(frame * 20 % 300, 40, 10, 10), RED));
    }
    fixture.step(0.0, 0.99, 1.0);
    assert_eq!(ticks(&fixture).len(), 24);
}

#[test]
fn the_reel_starts_at_the_first_paint() {
    let mut fixture = Fixture::new(VIEW, 1.0);
    fixture.frame(0.0, &Picture::filled(VIEW, WHITE).unwrap());
    fixture.step(0.0, 0.2, 1.0);
    fixture.frame(0.5, &Picture::filled(VIEW, [18; 3]).unwrap());
    fixture.frame(3.0, &gradient(VIEW));
    fixture.step(0.2, 3.05, 1.0);
    assert_eq!(ticks(&fixture), vec![gradient(VIEW); 13]);
}

#[test]
fn typing_is_slowed_to_a_readable_pace() {
    let mut fixture = Fixture::new(VIEW, 1.0);
    (0..=10).for_each(|typed| fixture.frame(typed as f64 * 0.004, &numbered(&page(VIEW, WHITE), typed)));
    fixture.event(0.0, EventKind::Typing { end: 0.04, characters: 20 });
    fixture.step(0.0, 0.06, 0.0);
    let mut typed: Vec<_> = ticks(&fixture).iter().map(number).collect();
    assert!((14..=17).contains(&typed.len()), "{typed:?}");
    typed.dedup();
    assert!(typed.len() >= 10, "{typed:?}");
}

#[test]
fn a_wait_is_kept_but_idle_time_and_a_timeout_are_cut() {
    let mut fixture = Fixture::new(VIEW, 1.0);
    fixture.frame(0.0, &gradient(VIEW));
    fixture.step(0.0, 2.99, 0.0);
    fixture.step_with(60.0, 90.0, 0.0, Status::Failed);
    assert_eq!(ticks(&fixture).len(), 36 + 1 + 12 + 1);
}

#[test]
fn frames_of_any_size_fill_the_canvas() {
    let mut fixture = Fixture::new(size(101, 51), 2.625);
    for (step, frame) in [size(101, 51), size(266, 133), size(40, 900), size(265, 134)].into_iter().enumerate() {
        fixture.frame(step as f64, &page(frame, [step as u8 * 60, 0, 0]));
        fixture.step(step as f64, step as f64, 0.0);
    }
    let ticks = ticks(&fixture);
    assert!(ticks.iter().all(|tick| tick.size() == size(265, 134)));
    let mut shown: Vec<_> = ticks.iter().map(|tick| pixel(tick, 3, 133)[0]).collect();
    shown.dedup();
    assert_eq!(shown, [0, 60, 120, 180]);
}

#[test]
fn the_old_page_stays_across_the_blank_of_a_load() {
    let (mut fixture, old) = (Fixture::new(VIEW, 1.0), numbered(&page(VIEW, WHITE), 1));
    fixture.frame(0.0, &old);
    fixture.step(0.0, 0.1, 0.1);
    fixture.event(0.2, EventKind::Navigation { url: "http://a.test/".into() });
    fixture.frame(0.2, &Picture::filled(VIEW, WHITE).unwrap());
    fixture.frame(0.7, &numbered(&old, 2));
    fixture.step(0.1, 0.8, 0.1);
    let mut numbers: Vec<_> = ticks(&fixture).iter().map(number).collect();
    numbers.dedup();
    assert_eq!(numbers, [1, 2]);
}

#[test]
fn a_wait_behind_a_spinner_is_shortened_and_what_happens_in_it_is_not() {
    let (mut fixture, still) = (Fixture::new(VIEW, 1.0), page(VIEW, WHITE));
    let toast = with_box(&still, area(200, 40, 20, 20), RED);
    for tenth in 0..100 {
        fixture.frame(tenth as f64 / 10.0, &numbered(if tenth < 60 { &still } else { &toast }, tenth));
    }
    fixture.step(0.0, 10.0, 0.1);
    let (ticks, _) = fixture.render(ReelSettings { fps: 10, max_idle: Some(1.0), ..clean(Format::Frames) });
    let numbers: Vec<_> = ticks.iter().map(number).collect();
    assert!(numbers.len() <= 24 && [5, 60, 65, 99].iter().all(|shown| numbers.contains(shown)), "{numbers:?}");
}
