//! Overlays on a single picture.

use clickcast_model::{geometry::Point, settings::Grid};

use crate::{
    Picture,
    area::Area,
    overlay::{
        Surface, cards,
        grid::grid,
        placement::{CAPTION_SPOTS, KeepClear},
        pointer::Cursor,
    },
};

#[derive(Debug, Clone, Default)]
pub struct Annotation {
    pub caption: Option<String>,
    /// In CSS pixels.
    pub cursor: Option<Point>,
    pub grid: Option<Grid>,
}

/// Draws an annotation on a copy of the image. `scale` is the image's pixels per CSS pixel.
pub fn annotate(picture: &Picture, scale: f64, annotation: &Annotation) -> Picture {
    let surface = Surface::new(picture.size(), scale);
    let mut clear = KeepClear::new(surface);
    annotation.cursor.into_iter().for_each(|at| clear.pointer(at));
    let caption = annotation.caption.as_deref().filter(|words| !words.trim().is_empty());
    let sprites = [
        annotation.grid.map(|settings| grid(surface, settings)),
        caption.map(|words| clear.place(&cards::caption(surface, words), CAPTION_SPOTS)),
        annotation.cursor.map(|at| Cursor::new(surface, 1.0).at(at)),
    ];
    let mut annotated = picture.clone();
    sprites.iter().flatten().for_each(|sprite| sprite.draw(&mut annotated, Area::whole(picture.size())));
    annotated
}
