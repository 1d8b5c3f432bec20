//! The overlays that are on screen at this point of a reel.

use clickcast_model::{
    geometry::{Point, Rect},
    settings::ReelSettings,
    timeline::OptionList,
};

use super::{layout::Layout, view::View};
use crate::overlay::{
    Sprite, option_list,
    pointer::{Cursor, ring, ripple},
};

const RIPPLE_SECONDS: f64 = 0.4;
/// The cursor's scale in a reel that zooms, where one of the usual size is hard to see.
const ZOOMED_CURSOR: f32 = 1.4;

/// Points and boxes are in CSS pixels of the page.
pub struct Overlays {
    layout: Layout,
    /// `None` if neither it nor ripples are drawn.
    cursor: Option<Cursor>,
    /// The caption, bar and panel of the current step.
    pub cards: Vec<Sprite>,
    pub pointer: Option<Point>,
    /// As on a desktop, typing hides the cursor until it moves, so that it is never in front of the text.
    pub pointer_hidden: bool,
    /// Where each ripple is, and its age in ticks.
    ripples: Vec<(Point, u32)>,
    ripple_life: u32,
    /// The control that is ringed, and how strongly.
    pub ring: Option<(Rect, f64)>,
    pub keys: Option<Sprite>,
    pub list: Option<(OptionList, Rect)>,
    /// A card over everything else, and its opacity.
    pub slide: Option<(Sprite, f64)>,
}

impl Overlays {
    pub fn new(layout: Layout, settings: &ReelSettings) -> Self {
        let size = if settings.zoom.is_some() { ZOOMED_CURSOR } else { 1.0 };
        Self {
            layout,
            cursor: settings.overlays.then(|| Cursor::new(layout.page_surface(), size)),
            cards: Vec::new(),
            pointer: None,
            pointer_hidden: false,
            ripples: Vec::new(),
            ripple_life: ((RIPPLE_SECONDS * f64::from(settings.fps)).round() as u32).max(1),
            ring: None,
            keys: None,
            list: None,
            slide: None,
        }
    }

    pub fn add_ripple(&mut self) {
        self.ripples.extend(self.pointer.filter(|_| self.cursor.is_some()).map(|at| (at, 0)));
    }

    pub fn has_ripples(&self) -> bool {
        !self.ripples.is_empty()
    }

    pub fn age_ripples(&mut self) {
        self.ripples.iter_mut().for_each(|(_, age)| *age += 1);
        self.ripples.retain(|&(_, age)| age < self.ripple_life);
    }

    /// All of them as `view` shows them, bottom one first.
    pub fn sprites(&self, view: View) -> Vec<Sprite> {
        let surface = self.layout.page_surface();
        let ring = self.ring.map(|(target, strength)| ring(surface, view.area(target), strength as f32));
        let list = self.list.as_ref().map(|(list, area)| {
            let pointed_at = self.pointer.and_then(|at| option_list::option_at(*area, at));
            option_list::draw(surface, list, pointed_at.or(list.selected), view.area(*area), view.zoom())
        });
        let life = self.ripple_life as f32;
        let ripples = self.ripples.iter().map(|&(at, age)| ripple(surface, view.point(at), age as f32 / life));
        let cursor = self.cursor.as_ref().zip(self.pointer).filter(|&(_, at)| !self.pointer_hidden && view.shows(at));
        let cursor = cursor.map(|(cursor, at)| cursor.at(view.point(at)));
        let on_page = |sprite: Sprite| sprite.inside(self.layout.page);
        (ring.into_iter().chain(list).map(on_page))
            .chain(self.cards.iter().cloned())
            .chain(self.keys.iter().cloned().chain(ripples).chain(cursor).map(on_page))
            .chain(self.slide.iter().map(|(slide, opacity)| slide.faded(*opacity as f32)))
            .collect()
    }
}
