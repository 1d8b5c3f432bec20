//! A reel's size, and where in it the page and its window frame are.

use clickcast_model::{
    geometry::Size,
    settings::{Captions, ReelSettings, ReelSize, Theme},
};

use crate::{
    area::Area,
    overlay::{Surface, cards, window::Window},
    picture::scaled,
    store::Meta,
};

/// The padding beside the window, as a share of the viewport's width, and its least in CSS pixels.
const PADDING: f64 = 0.04;
const MIN_PADDING: f64 = 20.0;
/// Under this many CSS pixels a page is a phone's: it gets no title bar, and room for two lines of caption.
const PHONE_WIDTH: u32 = 600;

#[derive(Debug, Clone, Copy)]
pub struct Layout {
    pub size: Size,
    pub page: Area,
    pub window: Option<Window>,
    /// The reel's pixels per CSS pixel.
    scale: f64,
}

impl Layout {
    pub fn new(meta: Meta, settings: &ReelSettings) -> Self {
        let (viewport, is_framed) = (meta.viewport, settings.theme != Theme::None);
        let (width, is_phone) = (f64::from(viewport.width), viewport.width < PHONE_WIDTH);
        let side = if is_framed { (width * PADDING).max(MIN_PADDING) } else { 0.0 };
        let bar = if is_framed && !is_phone { (width * 0.027).clamp(26.0, 48.0) } else { 0.0 };
        let has_captions = is_framed && settings.overlays && settings.captions != Captions::Off;
        let (top, bottom) = match has_captions {
            true => (side * 0.75, cards::caption_room(width, 1 + usize::from(is_phone))),
            false => (side, side),
        };
        let (across, down) = (width + 2.0 * side, top + bar + f64::from(viewport.height) + bottom);
        let scale = match settings.size {
            ReelSize::Recorded => meta.scale,
            ReelSize::Within(longest) => meta.scale.min(f64::from(longest) / across.max(down)),
            ReelSize::Width(wanted) => f64::from(wanted) / across,
            ReelSize::Exact(wanted) => (f64::from(wanted.width) / across).min(f64::from(wanted.height) / down),
        };
        let pixels = |length: f64| ((length * scale).round() as u32).max(1);
        // Video has even sides.
        let even = |length: f64| if is_framed { pixels(length).next_multiple_of(2) } else { pixels(length) };
        let size = match settings.size {
            ReelSize::Exact(wanted) => wanted,
            ReelSize::Width(wanted) => Size { width: wanted, height: even(down) },
            _ => Size { width: even(across), height: even(down) },
        };
        let page = scaled(viewport, scale);
        let (page_width, page_height) = (page.width.min(size.width) as usize, page.height.min(size.height) as usize);
        let left = (size.width as usize - page_width) / 2;
        let above = (f64::from(size.height) - down * scale) / 2.0 + (top + bar) * scale;
        let above = (above.round() as usize).min(size.height as usize - page_height);
        let page = Area { left, top: above, right: left + page_width, bottom: above + page_height };
        let window = is_framed.then(|| Window { page, bar: ((bar * scale).round() as usize).min(above) });
        Self { size, page, window, scale }
    }

    /// For overlays of the whole reel.
    pub fn surface(&self) -> Surface {
        Surface::new(self.size, self.scale)
    }

    /// For overlays of the page. They have to be moved to its corner.
    pub fn page_surface(&self) -> Surface {
        Surface::new(self.page.size(), self.scale)
    }
}

#[cfg(test)]
mod tests {
    use std::time::UNIX_EPOCH;

    use super::*;

    #[test]
    fn the_page_keeps_its_shape_and_lies_inside_the_reel() {
        let mut random = fastrand::Rng::with_seed(19);
        for _ in 0..2000 {
            let mut any_size = || Size { width: random.u32(16..3000), height: random.u32(16..3000) };
            let (viewport, wanted) = (any_size(), any_size());
            let sizes =
                [ReelSize::Recorded, ReelSize::Within(1920), ReelSize::Width(wanted.width), ReelSize::Exact(wanted)];
            let (size, theme) = (sizes[random.usize(..4)], [Theme::None, Theme::Light][random.usize(..2)]);
            let meta = Meta { viewport, scale: 2.0, started_at: UNIX_EPOCH, lossy: false, rate: None };
            let layout = Layout::new(meta, &ReelSettings { size, theme, ..ReelSettings::default() });
            assert_eq!(layout.page.intersection(Area::whole(layout.size)), layout.page);
            assert_eq!(layout.page.size(), scaled(viewport, layout.scale), "{viewport:?} in {size:?}");
            match size {
                ReelSize::Recorded => assert_eq!(layout.page.size(), meta.canvas()),
                ReelSize::Within(longest) => assert!(layout.size.width.max(layout.size.height) <= longest),
                ReelSize::Width(width) => assert_eq!(layout.size.width, width),
                ReelSize::Exact(exact) => assert_eq!(layout.size, exact),
            }
        }
    }
}
