//! Random flights, recorded by a model of a capture that knows which view each frame shows.

use clickcast_media::scan::{FrameChange, Thumbnail};
use fastrand::Rng;

use super::{
    Plan, counting,
    cuts::CutList,
    lines::{Line, Run},
    logged,
    view_match::ViewMatch,
};

const FRAME: f64 = 1.0 / 30.0;

#[derive(Debug, Clone, Copy)]
struct Troubles {
    symmetric: bool,
    animated: bool,
    timers_stall: bool,
    capture_stalls: bool,
    other_changes: bool,
    ends_early: bool,
}

struct Flown {
    plan: Plan,
    cut_list: CutList,
    /// When each view was drawn.
    drawn: Vec<f64>,
    /// Each captured frame's time, and its look. Views have the looks from 0 on, and other pictures those below.
    frames: Vec<(f64, i64)>,
    /// How many views in a row share a look.
    alike: usize,
}

fn within(random: &mut Rng, low: f64, high: f64) -> f64 {
    low + random.f64() * (high - low)
}

fn thumbnail(look: i64) -> Thumbnail {
    let mut random = Rng::with_seed(look as u64);
    Thumbnail((0..32).map(|_| random.u8(..)).collect())
}

fn fly(random: &mut Rng, troubles: Troubles) -> Flown {
    let plan = Plan {
        azimuth_steps: random.usize(4..=8),
        elevations: [-30.0, 0.0, 30.0, 60.0][..random.usize(2..=4)].to_vec(),
        zoom_levels: [1.0, 2.5][..random.usize(1..=2)].to_vec(),
        hold: [0.4, 0.6, 0.6][random.usize(..3)],
    };
    let alike = if troubles.symmetric { plan.azimuth_steps } else { 1 };
    let begins = within(random, 5.5, 7.5);
    let signal = begins - 2.5 * plan.hold - within(random, 0.06, 0.3);
    let mut looks = vec![(0.0, -1)];
    if troubles.other_changes {
        looks = vec![(0.0, -3), (within(random, 0.5, 1.5), -2), (signal - within(random, 0.3, 2.0), -1)];
    }
    looks.extend([(signal, 0), (signal + plan.hold / 2.0 + within(random, 0.03, 0.06), -1)]);
    let (mut time, mut drawn, drift) = (begins, Vec::new(), within(random, 0.01, 0.12));
    let stalls = [random.usize(..plan.count()), random.usize(..plan.count())];
    for view in 0..plan.count() {
        looks.push((time, (view / alike) as i64));
        drawn.push(time + within(random, -0.02, 0.03));
        time += plan.hold + drift + within(random, 0.03, 0.06);
        if troubles.timers_stall && stalls.contains(&view) {
            time += within(random, 0.2, 2.0);
        }
    }
    looks.push((time, -1));
    if troubles.other_changes {
        looks.push((time + within(random, 0.3, 2.0), -4));
    }
    let end = if troubles.ends_early { within(random, f64::midpoint(begins, time), time - 0.5) } else { time + 3.0 };
    let blind = within(random, begins + 1.0, time - 2.5);
    let blind = blind..blind + if troubles.capture_stalls { within(random, 0.3, 1.5) } else { 0.0 };

    let (mut frames, mut changes) = (Vec::<(f64, i64)>::new(), Vec::new());
    let times = (0..).map(|frame| f64::from(frame) * FRAME).take_while(|&time| time < end);
    for time in times.filter(|time| !blind.contains(time)) {
        let look = looks[looks.partition_point(|&(from, _)| from <= time) - 1].1;
        let cut = if frames.last().is_some_and(|last| last.1 != look) { within(random, 0.015, 0.08) } else { 0.0 };
        let motion = if troubles.animated { within(random, 0.001, 0.004) } else { 0.0 };
        // A codec's key frames leave a trace.
        let noise = if random.usize(..60) == 0 { 2e-5 } else { 0.0 };
        if frames.is_empty() || cut + motion + noise > 0.0 {
            changes.push(FrameChange { time, amount: cut + motion + noise, after: thumbnail(look) });
        }
        frames.push((time, look));
    }
    Flown { cut_list: CutList::new(changes, 0.0, end, plan.hold), plan, drawn, frames, alike }
}

impl Flown {
    /// A followed file is read a few times a second, and may itself be written late.
    fn run(&self, random: &mut Rng, is_late: bool) -> Run {
        let (least, most) = if is_late { (within(random, 0.0, 0.25), 0.2) } else { (0.0, 0.02) };
        let lines = self.drawn.iter().enumerate().map(|(view, &time)| Line {
            view,
            arrived: time + least + within(random, 0.0, most),
            written: Some(time - self.drawn[0]),
            is_late,
        });
        Run { plan: self.plan.clone(), lines: lines.filter(|line| line.arrived < self.cut_list.end).collect() }
    }

    /// How many views have the right picture, or the first that has a wrong one.
    fn judge(&self, matches: &[ViewMatch]) -> Result<usize, String> {
        for (view, matched) in matches.iter().enumerate() {
            let Some(time) = matched.time() else { continue };
            let shown = self.frames[self.frames.partition_point(|frame| frame.0 <= time) - 1].1;
            if shown != (view / self.alike) as i64 {
                return Err(format!("view {view} of {} is {matched:?}, which shows {shown}", self.plan));
            }
        }
        Ok(matches.iter().filter_map(|matched| matched.time()).count())
    }
}

/// Checks every mix of troubles. Gives the share of the recorded views that got a picture.
fn check(is_complete: fn(Troubles) -> bool, find: impl Fn(&Flown, &mut Rng) -> Vec<ViewMatch>) -> f64 {
    let (mut pictured, mut recorded, mut faults) = (0, 0, Vec::new());
    for seed in 0..1280 {
        let has = |bit: u32| seed >> bit & 1 == 1;
        let troubles = Troubles {
            symmetric: has(0),
            animated: has(1),
            timers_stall: has(2),
            capture_stalls: has(3),
            other_changes: has(4),
            ends_early: has(5),
        };
        let mut random = Rng::with_seed(seed);
        let flown = fly(&mut random, troubles);
        recorded += flown.drawn.iter().filter(|&&time| time < flown.cut_list.end).count();
        match flown.judge(&find(&flown, &mut random)) {
            Ok(count) if count < flown.plan.count() && is_complete(troubles) => {
                faults.push(format!("seed {seed}, {troubles:?}: only {count} views of {}", flown.plan));
            }
            Ok(count) => pictured += count,
            Err(fault) => faults.push(format!("seed {seed}, {troubles:?}: {fault}")),
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults[..faults.len().min(20)].join("\n"));
    let share = pictured as f64 / recorded as f64;
    println!("{pictured} of {recorded} views have a picture");
    share
}

fn is_all_captured(troubles: Troubles) -> bool {
    !troubles.capture_stalls && !troubles.ends_early
}

#[test]
fn console_lines_give_each_captured_view_its_own_picture() {
    assert!(check(is_all_captured, |flown, random| logged::find(&flown.run(random, false), &flown.cut_list)) > 0.95);
}

#[test]
fn late_lines_give_each_captured_view_its_own_picture() {
    assert!(check(is_all_captured, |flown, random| logged::find(&flown.run(random, true), &flown.cut_list)) > 0.9);
}

#[test]
fn counting_cuts_gives_no_view_the_picture_of_another() {
    let is_complete = |troubles: Troubles| is_all_captured(troubles) && !(troubles.symmetric && troubles.timers_stall);
    assert!(check(is_complete, |flown, _| counting::find(&flown.plan, &flown.cut_list).unwrap_or_default()) > 0.7);
}
