//! Places overlay cards where they hide the least text, controls and pointer.

use clickcast_model::geometry::{Point, Rect};

use super::{Sprite, Surface};
use crate::area::Area;

/// A position in the picture: 0 is the left or top, and 1 the right or bottom.
type Spot = (f32, f32);

/// The candidate positions of each card, in order of preference.
pub const CAPTION_SPOTS: &[Spot] =
    &[(0.5, 1.0), (0.0, 1.0), (1.0, 1.0), (0.5, 0.0), (1.0, 0.0), (0.0, 0.0), (0.5, 0.82), (0.5, 0.18), (0.5, 0.5)];
pub const KEY_SPOTS: &[Spot] = &[(0.5, 0.86), (0.5, 0.78), (0.5, 0.14), (1.0, 0.86), (0.0, 0.86), (0.5, 0.5)];
pub const PANEL_SPOTS: &[Spot] = &[(1.0, 0.0), (1.0, 1.0), (1.0, 0.5), (0.0, 1.0), (0.0, 0.5), (0.0, 0.0)];

/// The cost of covering a whole control, pointer or card. Covering text costs 1.
const OTHER_CONTROL_COST: f32 = 0.5;
const CONTROL_COST: f32 = 1e3;
const POINTER_COST: f32 = 1e4;
const CARD_COST: f32 = 1e5;
/// How far around the pointer the cursor and ripple reach, in CSS pixels.
const POINTER_REACH: f64 = 24.0;

/// The areas of the frame that cards should not cover.
pub struct KeepClear {
    surface: Surface,
    zones: Vec<(Area, f32)>,
}

impl KeepClear {
    pub fn new(surface: Surface) -> Self {
        Self { surface, zones: Vec::new() }
    }

    pub fn text(&mut self, rect: Rect) {
        self.add(rect, 1.0);
    }

    pub fn control(&mut self, rect: Rect) {
        self.add(rect, CONTROL_COST);
    }

    /// A control that is not in use.
    pub fn other_control(&mut self, rect: Rect) {
        self.add(rect, OTHER_CONTROL_COST);
    }

    pub fn pointer(&mut self, at: Point) {
        let side = 2.0 * POINTER_REACH;
        self.add(Rect { x: at.x - POINTER_REACH, y: at.y - POINTER_REACH, width: side, height: side }, POINTER_COST);
    }

    fn add(&mut self, rect: Rect, cost: f32) {
        let pixel = |position: f64| (position * f64::from(self.surface.scale)) as usize;
        let (right, bottom) = (pixel(rect.x + rect.width), pixel(rect.y + rect.height));
        let area = Area { left: pixel(rect.x), top: pixel(rect.y), right, bottom };
        self.zones.push((area.intersection(Area::whole(self.surface.size)), cost));
    }

    /// Puts `card` at the first of the spots that cover least. Later cards keep off it.
    pub fn place(&mut self, card: &Sprite, spots: &[Spot]) -> Sprite {
        let along = |share: f32, side: f32, length: f32| {
            let margin = self.surface.px(14.0).min((side - length) / 2.0);
            margin + share * (side - length - 2.0 * margin)
        };
        let placed = spots
            .iter()
            .map(|&(x, y)| {
                card.at(along(x, self.surface.width(), card.width()), along(y, self.surface.height(), card.height()))
            })
            .min_by_key(|placed| (self.cost(placed.area()) * 100.0) as u64)
            .unwrap_or_else(|| card.clone());
        self.zones.push((placed.area(), CARD_COST));
        placed
    }

    fn cost(&self, card: Area) -> f32 {
        let pixels = |area: Area| (area.width() * area.height()) as f32;
        self.zones.iter().map(|&(zone, cost)| cost * pixels(zone.intersection(card)) / pixels(zone).max(1.0)).sum()
    }
}
