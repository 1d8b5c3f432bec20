//! The part of the page that fills the reel, and how it moves.

use clickcast_model::geometry::{Point, Rect, Size};

/// A zoom weaker than this is not worth the movement, or the blur.
const MIN_ZOOM: f64 = 1.25;
/// The minimum view width in CSS pixels. A narrower view of a phone's page would show too little context.
const MIN_WIDTH: f64 = 260.0;
/// The margin kept in view around a subject, in CSS pixels.
const MARGIN: f64 = 28.0;

/// A zoomed view, always within the page and of its aspect ratio. Lengths are in CSS pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct View {
    page: Size,
    corner: Point,
    zoom: f64,
}

impl View {
    pub fn whole(page: Size) -> Self {
        Self { page, corner: Point::default(), zoom: 1.0 }
    }

    /// The closest view of `subject`, up to a zoom of `most`.
    pub fn framing(self, subject: Rect, most: f64) -> Self {
        let (page, subject) = (Self::whole(self.page).rect(), self.surroundings(subject));
        let zoom = most.min(page.width / MIN_WIDTH).min(page.width / subject.width).min(page.height / subject.height);
        if zoom < MIN_ZOOM.min(most) { Self::whole(self.page) } else { self.centred(centre(subject), zoom) }
    }

    fn centred(self, on: Point, zoom: f64) -> Self {
        let zoom = zoom.max(1.0);
        let along = |middle: f64, side: u32| {
            let side = f64::from(side);
            (middle - side / zoom / 2.0).clamp(0.0, side - side / zoom)
        };
        Self { corner: Point { x: along(on.x, self.page.width), y: along(on.y, self.page.height) }, zoom, ..self }
    }

    fn surroundings(self, subject: Rect) -> Rect {
        intersection(grown(subject, MARGIN), Self::whole(self.page).rect())
    }

    pub fn zoom(self) -> f64 {
        self.zoom
    }

    pub fn is_whole(self) -> bool {
        self.zoom <= 1.0
    }

    pub fn rect(self) -> Rect {
        let (width, height) = (f64::from(self.page.width) / self.zoom, f64::from(self.page.height) / self.zoom);
        Rect { x: self.corner.x, y: self.corner.y, width, height }
    }

    /// Its box in a picture of the whole page.
    pub fn in_pixels(self, picture: Size) -> Rect {
        let (width, height) = (f64::from(picture.width), f64::from(picture.height));
        let (x, y) = (self.corner.x / f64::from(self.page.width), self.corner.y / f64::from(self.page.height));
        Rect { x: x * width, y: y * height, width: width / self.zoom, height: height / self.zoom }
    }

    /// Whether it holds `subject` with room to spare.
    pub fn frames(self, subject: Rect) -> bool {
        contains(grown(self.rect(), 1.0), self.surroundings(subject))
    }

    pub fn shows(self, at: Point) -> bool {
        self.is_whole() || contains(self.rect(), Rect { x: at.x, y: at.y, width: 0.0, height: 0.0 })
    }

    /// Where a point of the page is in the reel.
    pub fn point(self, at: Point) -> Point {
        Point { x: (at.x - self.corner.x) * self.zoom, y: (at.y - self.corner.y) * self.zoom }
    }

    pub fn area(self, rect: Rect) -> Rect {
        let Point { x, y } = self.point(Point { x: rect.x, y: rect.y });
        Rect { x, y, width: rect.width * self.zoom, height: rect.height * self.zoom }
    }

    /// How far the move to `other` pans, in widths of the wider view.
    pub fn distance(self, other: Self) -> f64 {
        distance(centre(self.rect()), centre(other.rect())) / self.rect().width.max(other.rect().width)
    }

    /// The view at a share of the way to `to`. A long pan zooms out on its way, so that the page does not rush past.
    pub fn towards(self, to: Self, way: f64) -> Self {
        if way >= 1.0 {
            return to;
        }
        let (from_rect, to_rect) = (self.rect(), to.rect());
        let (a, b) = (centre(from_rect), centre(to_rect));
        let rise = 1.0 + (self.distance(to) - 0.6).max(0.0) * 2.4 * way * (1.0 - way);
        let width = (from_rect.width + (to_rect.width - from_rect.width) * way) * rise;
        self.centred(between(a, b, way), f64::from(self.page.width) / width)
    }
}

/// Eases in and out (smoothstep). Both `time` and the result run from 0 to 1.
pub fn ease(time: f64) -> f64 {
    time * time * (3.0 - 2.0 * time)
}

pub fn between(from: Point, to: Point, way: f64) -> Point {
    Point { x: from.x + (to.x - from.x) * way, y: from.y + (to.y - from.y) * way }
}

pub fn distance(a: Point, b: Point) -> f64 {
    (a.x - b.x).hypot(a.y - b.y)
}

pub fn centre(rect: Rect) -> Point {
    Point { x: rect.x + rect.width / 2.0, y: rect.y + rect.height / 2.0 }
}

pub fn grown(rect: Rect, by: f64) -> Rect {
    Rect { x: rect.x - by, y: rect.y - by, width: rect.width + 2.0 * by, height: rect.height + 2.0 * by }
}

fn intersection(a: Rect, b: Rect) -> Rect {
    let (x, y) = (a.x.max(b.x), a.y.max(b.y));
    let (right, bottom) = ((a.x + a.width).min(b.x + b.width), (a.y + a.height).min(b.y + b.height));
    Rect { x, y, width: (right - x).max(0.0), height: (bottom - y).max(0.0) }
}

pub fn overlap(a: Rect, b: Rect) -> bool {
    let shared = intersection(a, b);
    shared.width > 0.0 && shared.height > 0.0
}

pub fn contains(outer: Rect, inner: Rect) -> bool {
    let fits = |start: f64, length: f64, from: f64, room: f64| start >= from && start + length <= from + room;
    fits(inner.x, inner.width, outer.x, outer.width) && fits(inner.y, inner.height, outer.y, outer.height)
}
