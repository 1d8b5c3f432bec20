//! Where the fixture's in-page script says that secrets are, and which of those boxes a picture may show.
//!
//! A picture cannot be matched with one state of the DOM, so it gets the covers of every state near its time.

use std::collections::HashMap;

use clickcast_model::geometry::Rect;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    exposures::{Exposure, LAG},
    secrets::folded,
};

/// The boxes in one frame of the page, from the time `at` until its next report.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Positions {
    /// The main frame is 0.
    pub frame: u32,
    /// When the script last saw the state before this one.
    pub since: f64,
    /// When the report arrived. A busy browser delays reports as it does pictures.
    pub at: f64,
    /// It is the first report of its document, which is about to be painted.
    pub first: bool,
    /// The script was held up since then, while an animation was free to move a secret anywhere.
    pub lost: bool,
    pub secrets: Vec<Placed>,
    /// The elements that hold child frames.
    pub owners: Vec<Placed>,
    /// What the secrets' boxes show.
    pub text: String,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct Placed {
    /// The same for an element in each report.
    pub id: u32,
    pub area: Rect,
    /// For an owner: its content is neither scaled nor rotated.
    #[serde(default)]
    pub upright: bool,
}

/// Which element of which frame holds a child frame.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FrameOwner {
    pub frame: u32,
    pub parent: u32,
    pub id: u32,
}

/// Seconds by which the compositor may scroll ahead of the script.
const LEAD: f64 = 0.05;
/// Seconds by which the script may report text after it was painted.
const TEXT_DELAY: f64 = 0.25;
const MAX_FRAME_DEPTH: usize = 16;
const EVERYTHING: Rect = Rect { x: 0.0, y: 0.0, width: 1e6, height: 1e6 };

#[derive(Default)]
pub struct PageLayout {
    frames: HashMap<u32, Vec<Positions>>,
    owners: HashMap<u32, FrameOwner>,
}

impl PageLayout {
    pub fn add(&mut self, positions: Positions) {
        self.frames.entry(positions.frame).or_default().push(positions);
    }

    pub fn add_owner(&mut self, owner: FrameOwner) {
        self.owners.insert(owner.frame, owner);
    }

    /// When each document of the main frame took the place of the one before it.
    pub fn new_documents(&self) -> impl Iterator<Item = f64> {
        self.frames.get(&0).into_iter().flatten().filter(|state| state.first).map(|state| state.since)
    }

    /// The times for which the script lost track of a secret.
    pub fn lost(&self) -> impl Iterator<Item = Exposure> {
        let exposure = |state: &Positions| Exposure { until: Some(state.at), ..Exposure::from(state.since) };
        self.frames.values().flatten().filter(|state| state.lost).map(exposure)
    }

    /// The states of a frame that a picture may show, if what it shows is at most `lag` seconds old.
    fn states(&self, frame: u32, at: f64, lag: f64) -> &[Positions] {
        let all = self.frames.get(&frame).map_or(&[][..], Vec::as_slice);
        let first = all.partition_point(|state| state.at + lag < at).saturating_sub(1);
        let end = all.partition_point(|state| state.since - LEAD <= at);
        all.get(first..end).unwrap_or_default()
    }

    /// The boxes to cover in a picture, in the main frame's CSS pixels.
    pub fn areas(&self, at: f64, lag: f64) -> Vec<Rect> {
        let mut areas = Vec::new();
        for &frame in self.frames.keys() {
            // An element that moved may have been painted anywhere on its way.
            let mut swept = HashMap::new();
            for Placed { id, area, .. } in self.states(frame, at, lag).iter().flat_map(|state| &state.secrets) {
                swept.entry(id).and_modify(|hull| *hull = hull_of(*hull, *area)).or_insert(*area);
            }
            areas.extend(swept.into_values().flat_map(|area| self.on_page(frame, area, at, lag)));
        }
        areas
    }

    fn on_page(&self, mut frame: u32, mut area: Rect, at: f64, lag: f64) -> Vec<Rect> {
        let owners_in = |frame| self.states(frame, at, lag).iter().flat_map(|state| &state.owners);
        for _ in 0..MAX_FRAME_DEPTH {
            if frame == 0 {
                return vec![area];
            }
            let Some(owner) = self.owners.get(&frame) else { break };
            let places: Vec<_> = owners_in(owner.parent).filter(|placed| placed.id == owner.id).collect();
            // Without a box, the owner is not drawn.
            let Some(hull) = places.iter().map(|placed| placed.area).reduce(hull_of) else { return Vec::new() };
            let is_steady = places.iter().all(|placed| placed.upright && placed.area == places[0].area);
            area = if is_steady { Rect { x: hull.x + area.x, y: hull.y + area.y, ..area } } else { hull };
            frame = owner.parent;
        }
        // The frame went before its owner was found, so it may have been any of them.
        if self.frames.contains_key(&0) { owners_in(0).map(|placed| placed.area).collect() } else { vec![EVERYTHING] }
    }

    /// The time for which the script did not cover the folded `secret`, which was on screen at `seen`.
    /// `gone` is when it was surely off screen.
    pub fn uncovered(&self, secret: &str, seen: f64, gone: Option<f64>) -> Option<Exposure> {
        let covers = |state: &&Positions| folded(&state.text).contains(secret);
        let is_covered_in = |&frame: &u32| {
            let states = self.states(frame, seen + TEXT_DELAY, LAG + TEXT_DELAY);
            // What an earlier document covered says nothing of this one.
            let document = &states[states.iter().rposition(|state| state.first).unwrap_or(0)..];
            document.iter().filter(|state| state.first || state.since - LEAD <= seen).any(|state| covers(&state))
        };
        if self.frames.keys().any(is_covered_in) {
            return None;
        }
        let later = self.frames.values().flatten().filter(|state| state.since > seen).filter(covers);
        let until = later.map(|state| state.at).chain(gone).reduce(f64::min);
        Some(Exposure { until, ..Exposure::from(seen - TEXT_DELAY) })
    }
}

fn hull_of(a: Rect, b: Rect) -> Rect {
    let (x, y) = (a.x.min(b.x), a.y.min(b.y));
    Rect { x, y, width: (a.x + a.width).max(b.x + b.width) - x, height: (a.y + a.height).max(b.y + b.height) - y }
}
