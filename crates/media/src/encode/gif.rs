//! GIF. Each frame holds only the pixels that changed, with a palette of its own.

use std::{
    io::BufWriter,
    ops::Range,
    path::{Path, PathBuf},
};

use clickcast_model::{Error, Result, geometry::Size, settings::ReelSettings};

use super::{
    Clock, Encoder, Frame, check_size,
    palette::{Palette, Rgb, distance},
    roughness,
};
use crate::{
    Picture,
    area::Area,
    output::{StagedFile, Whole},
};

/// A frame that changes one part in this many is a new page, and not an overlay passing over one.
const NEW_PAGE_SHARE: usize = 16;
/// The minimum frame delay, in hundredths of a second.
const MIN_DELAY: u64 = 2;
/// A gradient is a run of this many pixels, each within this squared distance of the last.
const GRADIENT_LENGTH: usize = 16;
const GRADIENT_STEP: u32 = 12;
/// The squared error at which a gradient shows bands.
const BANDING: u32 = 12;
/// The maximum colours, and the tolerance factor, of a frame in motion (`Note::passing`).
const PASSING_COLORS: u8 = 63;
const PASSING_TOLERANCE: u32 = 6;

pub struct Gif {
    out: PathBuf,
    file: gif::Encoder<BufWriter<StagedFile>>,
    clock: Clock,
    max_colors: u8,
    /// The added squared error that a pixel may take on to continue a run, which LZW stores cheaply.
    tolerance: u32,
    /// The source image so far. `None` before the first frame.
    source: Option<Picture>,
    /// Each pixel of the last new page, and the colour that it was given. When the cursor has passed, the pixel
    /// gets that colour again; a truer one would leave a trail.
    page: Vec<(Rgb, Rgb)>,
    /// Gradients that shared a palette with a whole page. Once the page is static, they are redrawn with their own.
    banded: Vec<Span>,
    /// The last frame was in motion, so the next one at rest is stored whole.
    is_rough: bool,
}

/// What an image in the file is for.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Page,
    Passing,
    Gradients,
    Patch,
}

/// Changed pixels that lie side by side.
struct Span {
    x: usize,
    y: usize,
    len: usize,
}

impl Span {
    fn area(&self) -> Area {
        Area { left: self.x, top: self.y, right: self.x + self.len, bottom: self.y + 1 }
    }

    fn positions(&self, picture: &Picture) -> Range<usize> {
        let start = self.y * picture.width() as usize + self.x;
        start..start + self.len
    }
}

impl Gif {
    pub fn new(out: &Path, size: Size, settings: &ReelSettings) -> Result<Self> {
        check_size("GIF", size, u16::MAX.into(), u16::MAX.into())?;
        let failed = |cause| Error::io("write", out, cause);
        let writer = BufWriter::new(StagedFile::new(out)?);
        let mut file = gif::Encoder::new(writer, size.width as u16, size.height as u16, &[]).map_err(failed)?;
        let repeat = if settings.loops == 0 { gif::Repeat::Infinite } else { gif::Repeat::Finite(settings.loops) };
        file.set_repeat(repeat).map_err(failed)?;
        let roughness = roughness(settings);
        Ok(Self {
            out: out.into(),
            file,
            clock: Clock::new(settings.fps, 100, MIN_DELAY),
            max_colors: (255.0 - 300.0 * (roughness - 0.3).max(0.0)) as u8,
            tolerance: (roughness * 250.0) as u32,
            source: None,
            page: vec![([0; 3], [0; 3]); size.width as usize * size.height as usize],
            banded: Vec::new(),
            is_rough: false,
        })
    }

    fn changed_spans(&mut self, frame: &Frame) -> Vec<Span> {
        let Some(source) = &mut self.source else {
            self.source = Some(frame.picture.clone());
            return rows_of(Area::whole(frame.picture.size()));
        };
        let mut spans: Vec<Span> = Vec::new();
        for area in frame.damage.areas() {
            for y in area.rows() {
                let pairs = source.row(area, y).iter().zip(frame.picture.row(area, y));
                for (x, _) in (area.left..).zip(pairs).filter(|(_, (old, new))| old != new) {
                    match spans.last_mut() {
                        Some(last) if last.y == y && last.x + last.len == x => last.len += 1,
                        _ => spans.push(Span { x, y, len: 1 }),
                    }
                }
            }
            source.copy_from(frame.picture, area);
        }
        spans
    }

    fn index(&mut self, picture: &Picture, spans: &[Span], pass: Pass) -> Option<gif::Frame<'static>> {
        let bounds = spans.iter().map(Span::area).reduce(Area::union)?;
        let positions = |span: &Span| span.positions(picture);
        let count = pixel_count(spans);
        let new_page = pass != Pass::Patch;

        let mut wanted = Vec::with_capacity(count);
        for span in spans {
            let pixels = picture.pixels()[positions(span)].iter().zip(&self.page[positions(span)]);
            wanted.extend(pixels.map(|(&pixel, &(was, given))| if !new_page && pixel == was { given } else { pixel }));
        }
        let colors = if pass == Pass::Passing { self.max_colors.min(PASSING_COLORS) } else { self.max_colors };
        let mut palette = Palette::new(&wanted, colors);
        let transparent = palette.colors().len() as u8;
        // Small changes get no tolerance: they cost little, and are where the viewer looks.
        let tolerance = match pass {
            Pass::Page => self.tolerance,
            Pass::Passing => self.tolerance * PASSING_TOLERANCE,
            Pass::Gradients | Pass::Patch => 0,
        };

        let mut indices = vec![transparent; bounds.width() * bounds.height()];
        let mut wanted = wanted.into_iter();
        for span in spans {
            let row = &mut indices[(span.y - bounds.top) * bounds.width() + span.x - bounds.left..][..span.len];
            let mut left: Option<u8> = None;
            for ((slot, position), color) in row.iter_mut().zip(positions(span)).zip(&mut wanted) {
                let nearest = palette.nearest(color);
                let error = |index: u8| distance(palette.colors()[usize::from(index)], color);
                let least = error(nearest);
                *slot = left.filter(|&left| least > 0 && error(left) <= least + tolerance).unwrap_or(nearest);
                left = Some(*slot);
                if new_page {
                    self.page[position] = (color, palette.colors()[usize::from(*slot)]);
                }
            }
        }
        Some(gif::Frame {
            left: bounds.left as u16,
            top: bounds.top as u16,
            width: bounds.width() as u16,
            height: bounds.height() as u16,
            palette: Some([palette.colors().as_flattened(), &[0; 3]].concat()),
            transparent: (count < indices.len()).then_some(transparent),
            buffer: indices.into(),
            ..unchanged()
        })
    }

    fn find_bands(&self, picture: &Picture, spans: &[Span]) -> Vec<Span> {
        let mut banded = Vec::new();
        for span in spans {
            let mut x = span.x;
            for run in self.page[span.positions(picture)].chunk_by(|a, b| distance(a.0, b.0) <= GRADIENT_STEP) {
                if run.len() >= GRADIENT_LENGTH && run.iter().any(|&(was, given)| distance(was, given) > BANDING) {
                    banded.push(Span { x, y: span.y, len: run.len() });
                }
                x += run.len();
            }
        }
        banded
    }

    fn write(&mut self, mut image: Option<gif::Frame<'static>>, mut remaining: u64) -> Result<()> {
        while remaining > 0 {
            let delay = u16::try_from(remaining).unwrap_or(u16::MAX / 2);
            let image = gif::Frame { delay, ..image.take().unwrap_or_else(unchanged) };
            self.file.write_frame(&image).map_err(|cause| Error::io("write", &self.out, cause))?;
            remaining -= u64::from(delay);
        }
        Ok(())
    }
}

fn rows_of(area: Area) -> Vec<Span> {
    area.rows().map(|y| Span { x: area.left, y, len: area.width() }).collect()
}

fn pixel_count(spans: &[Span]) -> usize {
    spans.iter().map(|span| span.len).sum()
}

/// An empty frame that only adds a delay.
fn unchanged() -> gif::Frame<'static> {
    gif::Frame {
        width: 1,
        height: 1,
        dispose: gif::DisposalMethod::Keep,
        palette: Some(vec![0; 6]),
        transparent: Some(0),
        buffer: vec![0].into(),
        ..gif::Frame::default()
    }
}

impl Encoder for Gif {
    fn add(&mut self, frame: &Frame) -> Result<()> {
        if frame.note.passing {
            // Only the box that moves is stored roughly, so that a window frame around it does not flicker.
            let bounds = self.changed_spans(frame).iter().map(Span::area).reduce(Area::union);
            (self.is_rough, self.banded) = (true, Vec::new());
            let image = bounds.and_then(|bounds| self.index(frame.picture, &rows_of(bounds), Pass::Passing));
            let delay = self.clock.advance(frame.ticks);
            return self.write(image, delay);
        }
        if std::mem::take(&mut self.is_rough) {
            self.source = None;
        }
        let spans = self.changed_spans(frame);
        let new_page = pixel_count(&spans) * NEW_PAGE_SHARE >= self.page.len();
        let image = self.index(frame.picture, &spans, if new_page { Pass::Page } else { Pass::Patch });
        if new_page && self.max_colors == u8::MAX {
            self.banded = self.find_bands(frame.picture, &spans);
        }
        let delay = self.clock.advance(frame.ticks);
        let resting = !new_page || frame.ticks > 1;
        if self.banded.is_empty() || !resting || delay < 2 * MIN_DELAY {
            return self.write(image, delay);
        }
        self.write(image, MIN_DELAY)?;
        let banded = std::mem::take(&mut self.banded);
        let smoothed = self.index(frame.picture, &banded, Pass::Gradients);
        self.write(smoothed, delay - MIN_DELAY)
    }

    fn finish(self: Box<Self>) -> Result<Whole> {
        let writer = self.file.into_inner().map_err(|cause| Error::io("write", &self.out, cause))?;
        writer.into_inner().map_err(|cause| Error::io("write", &self.out, cause.error()))?.finish()
    }
}
