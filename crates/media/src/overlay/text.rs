//! Text as pixels: bundled Inter, and the system's fonts for what it lacks.

use std::sync::{Arc, LazyLock};

use cosmic_text::{
    Align, Attrs, Buffer, Ellipsize, EllipsizeHeightLimit, Family, FontSystem, Metrics, Shaping, SwashCache,
    SwashContent, SwashImage, Weight, fontdb,
};
use parking_lot::Mutex;
use tiny_skia::{ColorU8, Pixmap};

use super::Rgba;

const INTER: &[u8] = include_bytes!("../../assets/Inter-Medium-Latin.otf");
const FAMILY: &str = "clickcast";
/// The maximum characters to lay out: more than any overlay has room for, so that a huge caption costs nothing.
const MAX_CHARACTERS: usize = 400;
pub const LINE_HEIGHT: f32 = 1.35;

#[derive(Clone, Copy)]
pub struct Style {
    /// In device pixels, as `max_width` is.
    pub size: f32,
    pub color: Rgba,
    pub max_width: f32,
    pub max_lines: usize,
}

impl Style {
    pub fn line(size: f32, color: Rgba) -> Self {
        Self { size, color, max_width: size * 40.0, max_lines: 1 }
    }
}

static BUNDLED: LazyLock<Mutex<Typesetter>> = LazyLock::new(|| Typesetter::new(fontdb::Database::new()));

/// The typesetter with system fonts. Listing them is slow, so it waits for the first character that needs them.
static WITH_SYSTEM: LazyLock<Mutex<Typesetter>> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    fonts.load_system_fonts();
    Typesetter::new(fonts)
});

/// Wraps `text`, ending with an ellipsis what does not fit. The result is as wide as its longest line.
pub fn render(text: &str, style: Style) -> Pixmap {
    typeset(text, style, 0.0)
}

pub fn render_centred(text: &str, style: Style) -> Pixmap {
    typeset(text, style, 0.5)
}

/// `indent` is the share of each line's spare room that goes before it.
fn typeset(text: &str, style: Style, indent: f32) -> Pixmap {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let text: String = words.flat_map(|word| " ".chars().chain(word.chars())).skip(1).take(MAX_CHARACTERS).collect();
    let mut typesetter = BUNDLED.lock();
    let mut lines = typesetter.lay_out(&text, style);
    if lines.layout_runs().any(|line| line.glyphs.iter().any(|glyph| glyph.glyph_id == 0)) {
        typesetter = WITH_SYSTEM.lock();
        lines = typesetter.lay_out(&text, style);
    }
    typesetter.draw(&lines, style, indent)
}

struct Typesetter {
    fonts: FontSystem,
    scaler: SwashCache,
}

impl Typesetter {
    fn new(mut fonts: fontdb::Database) -> Mutex<Self> {
        // Listed as regular, because fallback prefers any font of the weight asked for, even a serif. A name of its
        // own keeps an installed Inter from taking its place.
        for id in fonts.load_font_source(fontdb::Source::Binary(Arc::new(INTER))) {
            if let Some(face) = fonts.face(id).cloned() {
                fonts.remove_face(id);
                let families = vec![(FAMILY.into(), fontdb::Language::English_UnitedStates)];
                fonts.push_face_info(fontdb::FaceInfo { families, weight: Weight::NORMAL, ..face });
            }
        }
        Mutex::new(Self { fonts: FontSystem::new_with_locale_and_db("en-US".into(), fonts), scaler: SwashCache::new() })
    }

    fn lay_out(&mut self, text: &str, style: Style) -> Buffer {
        let mut lines = Buffer::new_empty(Metrics::new(style.size, (style.size * LINE_HEIGHT).round()));
        lines.set_size(Some(style.max_width.max(style.size)), None);
        lines.set_ellipsize(Ellipsize::End(EllipsizeHeightLimit::Lines(style.max_lines)));
        let attrs = Attrs::new().family(Family::Name(FAMILY));
        lines.set_text(text, &attrs, Shaping::Advanced, Some(Align::Left));
        lines.shape_until_scroll(&mut self.fonts, false);
        lines
    }

    fn draw(&mut self, lines: &Buffer, style: Style, indent: f32) -> Pixmap {
        let width = lines.layout_runs().map(|line| line.line_w).fold(0.0, f32::max);
        let height = lines.layout_runs().map(|line| line.line_height).sum::<f32>();
        let mut pixels = Pixmap::new(width.ceil() as u32 + 1, (height as u32).max(1)).expect("text has a bounded size");
        for line in lines.layout_runs() {
            // A line that ends in an ellipsis keeps the space at which it was wrapped.
            let space = line.glyphs.first().filter(|glyph| !line.rtl && &line.text[glyph.start..glyph.end] == " ");
            let left = (width - line.line_w) * indent - space.map_or(0.0, |space| space.w);
            for glyph in line.glyphs {
                let glyph = glyph.physical((left, line.line_y.round()), 1.0);
                if let Some(image) = self.scaler.get_image_uncached(&mut self.fonts, glyph.cache_key) {
                    let corner = (glyph.x + image.placement.left, glyph.y - image.placement.top);
                    draw_glyph(&mut pixels, &image, corner, style.color);
                }
            }
        }
        pixels
    }
}

fn draw_glyph(pixels: &mut Pixmap, image: &SwashImage, (left, top): (i32, i32), [r, g, b, _]: Rgba) {
    let (width, height) = (pixels.width() as i32, pixels.height() as i32);
    let bytes_per_pixel = if image.content == SwashContent::Mask { 1 } else { 4 };
    for (position, sample) in (0..).zip(image.data.chunks_exact(bytes_per_pixel)) {
        let (x, y) = (left + position % image.placement.width as i32, top + position / image.placement.width as i32);
        let color = match *sample {
            [r, g, b, alpha] => ColorU8::from_rgba(r, g, b, alpha),
            _ => ColorU8::from_rgba(r, g, b, sample[0]),
        };
        if (0..width).contains(&x) && (0..height).contains(&y) {
            let pixel = &mut pixels.pixels_mut()[(y * width + x) as usize];
            // The boxes of neighbouring glyphs overlap.
            if color.alpha() > pixel.alpha() {
                *pixel = color.premultiply();
            }
        }
    }
}
