//! Images in memory, and their PNG and JPEG forms.

use std::io::Cursor;

use clickcast_model::{
    Error, Result,
    geometry::{Rect, Size},
};
use fast_image_resize::{
    FilterType, ResizeAlg, ResizeOptions, Resizer,
    images::{TypedImage, TypedImageRef},
    pixels::U8x3,
};

use crate::area::Area;

pub(crate) const MAX_MEGAPIXELS: u64 = 100;
const JPEG_SIDE: u32 = 65_500;
/// The minimum JPEG quality at which chroma subsampling is turned off.
const FULL_COLOUR_QUALITY: u8 = 90;

/// An image: opaque 8-bit RGB pixels, row by row. It is never empty.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    size: Size,
    rgb: Vec<u8>,
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Picture({}x{})", self.width(), self.height())
    }
}

/// The size of a PNG, read from its header alone.
pub fn png_size(png: &[u8]) -> Result<Size> {
    let mut decoder = png::Decoder::new(Cursor::new(png));
    let info = decoder.read_header_info().map_err(unreadable)?;
    Ok(Size { width: info.width, height: info.height })
}

fn unreadable(cause: png::DecodingError) -> Error {
    Error::invalid(format!("cannot read the PNG: {cause}"))
}

/// The bytes that a picture of this size takes, if it is within the limit.
pub(crate) fn checked_len(Size { width, height }: Size) -> Result<usize> {
    let pixels = u64::from(width) * u64::from(height);
    if pixels == 0 {
        return Err(Error::invalid(format!("a picture of {width}x{height} has no pixels")));
    }
    if pixels > MAX_MEGAPIXELS * 1_000_000 {
        return Err(Error::invalid(format!(
            "a picture of {width}x{height} is over the limit of {MAX_MEGAPIXELS} megapixels"
        ))
        .hint("Use a smaller viewport or scale, or capture a part of the page."));
    }
    Ok(pixels as usize * 3)
}

impl Picture {
    pub fn from_rgb(size: Size, rgb: Vec<u8>) -> Result<Self> {
        let expected = checked_len(size)?;
        if rgb.len() != expected {
            return Err(Error::invalid(format!("expected {expected} bytes of RGB, and got {}", rgb.len())));
        }
        Ok(Self { size, rgb })
    }

    pub fn filled(size: Size, color: [u8; 3]) -> Result<Self> {
        Ok(Self { size, rgb: color.repeat(checked_len(size)? / 3) })
    }

    /// Decodes any kind of PNG. Transparent parts are composited on white.
    pub fn from_png(png: &[u8]) -> Result<Self> {
        let size = png_size(png)?;
        let len = checked_len(size)?;
        let mut decoder = png::Decoder::new_with_limits(Cursor::new(png), png::Limits { bytes: len * 3 + (1 << 24) });
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().map_err(unreadable)?;
        let samples = reader.output_color_type().0.samples();
        let mut data = vec![0; len / 3 * samples];
        reader.next_frame(&mut data).map_err(unreadable)?;
        let rgb = match samples {
            1 => to_rgb(&data, |[grey]| [grey; 3]),
            2 => to_rgb(&data, |[grey, alpha]| on_white([grey; 3], alpha)),
            3 => data,
            _ => to_rgb(&data, |[r, g, b, alpha]| on_white([r, g, b], alpha)),
        };
        Ok(Self { size, rgb })
    }

    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut png = Vec::new();
        let mut encoder = png::Encoder::new(&mut png, self.width(), self.height());
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header().map_err(Error::internal)?;
        writer.write_image_data(&self.rgb).and_then(|()| writer.finish()).map_err(Error::internal)?;
        Ok(png)
    }

    /// Encodes a JPEG. `quality` runs from 1 to 100, the best.
    pub fn to_jpeg(&self, quality: u8) -> Result<Vec<u8>> {
        let Size { width, height } = self.size;
        if width.max(height) > JPEG_SIDE {
            return Err(Error::invalid(format!("{width}x{height} is over JPEG's limit of {JPEG_SIDE} pixels a side"))
                .hint("Save it as PNG."));
        }
        let mut encoder = mozjpeg::Compress::new(mozjpeg::ColorSpace::JCS_RGB);
        encoder.set_fastest_defaults();
        encoder.set_size(width as usize, height as usize);
        encoder.set_quality(quality.clamp(1, 100).into());
        if quality >= FULL_COLOUR_QUALITY {
            encoder.set_chroma_sampling_pixel_sizes((1, 1), (1, 1));
        }
        let written = encoder
            .start_compress(Vec::new())
            .and_then(|mut jpeg| jpeg.write_scanlines(&self.rgb).and_then(|()| jpeg.finish()));
        written.map_err(Error::internal)
    }

    /// Crops to the pixels that `rect` touches. `rect` is in this image's pixels, and may reach past the edges.
    pub fn crop(&self, rect: Rect) -> Result<Self> {
        let (width, height) = (f64::from(self.width()), f64::from(self.height()));
        let area = Area {
            left: rect.x.floor().clamp(0.0, width) as usize,
            top: rect.y.floor().clamp(0.0, height) as usize,
            right: (rect.x + rect.width).ceil().clamp(0.0, width) as usize,
            bottom: (rect.y + rect.height).ceil().clamp(0.0, height) as usize,
        };
        if area.is_empty() {
            return Err(Error::invalid(format!(
                "the region of {}x{} at {},{} holds no part of the {width}x{height} picture",
                rect.width, rect.height, rect.x, rect.y
            )));
        }
        let rows: Vec<_> = area.rows().map(|y| self.row(area, y).as_flattened()).collect();
        Ok(Self { size: Size { width: area.width() as u32, height: area.height() as u32 }, rgb: rows.concat() })
    }

    pub fn resize(&self, size: Size) -> Result<Self> {
        if size == self.size {
            return Ok(self.clone());
        }
        self.resample(size, ResizeOptions::new())
    }

    /// Resizes a part, given in pixels. It is not rounded to whole ones, which would make a slow zoom shake.
    pub(crate) fn resample_part(&self, part: Rect, size: Size) -> Result<Self> {
        // Rounding must not take the part past the edge.
        let within = |length: f64, start: f64, side: u32| length.min(f64::from(side) - start - 1e-6);
        let (across, down) = (within(part.width, part.x, self.width()), within(part.height, part.y, self.height()));
        self.resample(size, ResizeOptions::new().crop(part.x, part.y, across, down))
    }

    fn resample(&self, size: Size, options: ResizeOptions) -> Result<Self> {
        let mut rgb = vec![0; checked_len(size)?];
        let source =
            TypedImageRef::<U8x3>::from_buffer(self.width(), self.height(), &self.rgb).map_err(Error::internal)?;
        let mut target = TypedImage::<U8x3>::from_buffer(size.width, size.height, &mut rgb).map_err(Error::internal)?;
        let options = options.resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom));
        Resizer::new().resize_typed(&source, &mut target, &options).map_err(Error::internal)?;
        Ok(Self { size, rgb })
    }

    /// Shrinks the picture, keeping its shape, until neither side is over `max_side`. It never enlarges.
    pub fn fit_within(&self, max_side: u32) -> Result<Self> {
        let factor = (f64::from(max_side) / f64::from(self.width().max(self.height()))).min(1.0);
        self.resize(scaled(self.size, factor))
    }

    /// Fits the image to `size`: scaled if the aspect ratio matches, else at the top left and shrunk if need be.
    pub(crate) fn fitted(&self, size: Size, backdrop: [u8; 3]) -> Result<Self> {
        let across = f64::from(size.width) / f64::from(self.width());
        let down = f64::from(size.height) / f64::from(self.height());
        // The browser may round a fractional size the other way, and resampling for that would only blur.
        if size.width.abs_diff(self.width()) <= 1 && size.height.abs_diff(self.height()) <= 1 {
            return self.cut_or_extend(size);
        }
        if (across / down - 1.0).abs() < 0.01 {
            return self.resize(size);
        }
        let shrunk = self.resize(scaled(self.size, across.min(down).min(1.0)))?;
        let mut fitted = Self::filled(size, backdrop)?;
        fitted.copy_from(&shrunk, Area::whole(shrunk.size).intersection(Area::whole(size)));
        Ok(fitted)
    }

    /// Whether it is all one colour.
    pub fn is_blank(&self) -> bool {
        self.rgb[3..] == self.rgb[..self.rgb.len() - 3]
    }

    pub fn width(&self) -> u32 {
        self.size.width
    }

    pub fn height(&self) -> u32 {
        self.size.height
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn pixels(&self) -> &[[u8; 3]] {
        self.rgb.as_chunks().0
    }

    /// Keeps the top left corner, repeating the last row and column where `size` is larger.
    pub(crate) fn cut_or_extend(&self, size: Size) -> Result<Self> {
        let mut result = Self::filled(size, [0; 3])?;
        let whole = Area::whole(size);
        let shared = whole.intersection(Area::whole(self.size));
        for y in whole.rows() {
            let source = self.row(shared, y.min(shared.bottom - 1));
            let (copied, extension) = result.row_mut(whole, y).split_at_mut(source.len());
            copied.copy_from_slice(source);
            extension.fill(source[source.len() - 1]);
        }
        Ok(result)
    }

    /// The part of row `y` that lies between the sides of `area`.
    pub(crate) fn row(&self, area: Area, y: usize) -> &[[u8; 3]] {
        &self.pixels()[y * self.width() as usize..][area.left..area.right]
    }

    pub(crate) fn row_mut(&mut self, area: Area, y: usize) -> &mut [[u8; 3]] {
        &mut self.rgb.as_chunks_mut().0[y * self.size.width as usize..][area.left..area.right]
    }

    pub(crate) fn copy_from(&mut self, source: &Self, area: Area) {
        for y in area.rows() {
            self.row_mut(area, y).copy_from_slice(source.row(area, y));
        }
    }

    /// Fills `area` from `source`, whose top left corner lies at `origin` of this picture.
    pub(crate) fn paste(&mut self, source: &Self, (left, top): (usize, usize), area: Area) {
        let inside = Area { left: area.left - left, right: area.right - left, ..area };
        for y in area.rows() {
            self.row_mut(area, y).copy_from_slice(source.row(inside, y - top));
        }
    }
}

pub(crate) fn scaled(size: Size, factor: f64) -> Size {
    let side = |length: u32| ((f64::from(length) * factor).round() as u32).max(1);
    Size { width: side(size.width), height: side(size.height) }
}

pub(crate) fn to_rgb<const N: usize>(data: &[u8], convert: impl Fn([u8; N]) -> [u8; 3]) -> Vec<u8> {
    data.as_chunks::<N>().0.iter().map(|&pixel| convert(pixel)).collect::<Vec<_>>().into_flattened()
}

pub(crate) fn on_white(color: [u8; 3], alpha: u8) -> [u8; 3] {
    if alpha == u8::MAX {
        return color;
    }
    color.map(|channel| 255 - (u16::from(255 - channel) * u16::from(alpha) / 255) as u8)
}

/// glibc keeps freed pictures in each thread's own heap, which at twice the scale comes to over 100 MB.
pub(crate) fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only returns free pages to the system.
    unsafe {
        libc::malloc_trim(0);
    }
}
