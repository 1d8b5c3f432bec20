//! Frames as video holds them: brightness for each pixel, and colour for each 2x2 block.

use std::ops::Range;

use clickcast_model::{Error, Result, geometry::Size};
use yuv::{YuvPlanarImage, YuvRange, YuvStandardMatrix};

use crate::{Picture, area::Area, picture::checked_len};

/// How limited-range YUV stands for colours.
#[derive(Clone, Copy)]
pub(super) struct Matrix(YuvStandardMatrix);

impl Matrix {
    /// By ffmpeg's name. Like ffmpeg, it takes video that names none as BT.601.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "unknown" | "bt470bg" | "smpte170m" => Some(Self(YuvStandardMatrix::Bt601)),
            "bt709" => Some(Self(YuvStandardMatrix::Bt709)),
            "bt2020nc" => Some(Self(YuvStandardMatrix::Bt2020)),
            _ => None,
        }
    }

    /// `bytes` are laid out as in a `Yuv`.
    pub fn picture(self, size: Size, bytes: &[u8]) -> Result<Picture> {
        let Size { width, height } = size;
        let (y_plane, colors) = bytes.split_at(width as usize * height as usize);
        let (u_plane, v_plane) = colors.split_at(colors.len() / 2);
        let half = width.div_ceil(2);
        let planes = YuvPlanarImage {
            y_plane,
            y_stride: width,
            u_plane,
            u_stride: half,
            v_plane,
            v_stride: half,
            width,
            height,
        };
        let mut rgb = vec![0; checked_len(size)?];
        yuv::yuv420_to_rgb(&planes, &mut rgb, width * 3, YuvRange::Limited, self.0).map_err(Error::internal)?;
        Picture::from_rgb(size, rgb)
    }
}

/// The three planes of `yuv420p`, one after the other.
#[derive(Clone)]
pub struct Yuv {
    width: usize,
    height: usize,
    bytes: Vec<u8>,
    /// The bytes that may differ from the frame before, in order, if its reader has compared them already.
    pub(super) changed: Option<Vec<Range<usize>>>,
}

impl Yuv {
    pub fn new(size: Size) -> Self {
        Self {
            width: size.width as usize,
            height: size.height as usize,
            bytes: vec![0; Self::len(size)],
            changed: None,
        }
    }

    pub(super) fn len(size: Size) -> usize {
        let (width, height) = (size.width as usize, size.height as usize);
        width * height + 2 * width.div_ceil(2) * height.div_ceil(2)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Whether these bytes may differ from those of the frame before.
    pub fn may_differ(&self, bytes: &Range<usize>) -> bool {
        self.changed.as_ref().is_none_or(|runs| {
            runs.get(runs.partition_point(|run| run.end <= bytes.start)).is_some_and(|run| run.start < bytes.end)
        })
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }

    pub(super) fn swap(&mut self, bytes: &mut Vec<u8>) {
        std::mem::swap(&mut self.bytes, bytes);
    }

    /// Where row `y` of a plane starts. Planes 1 and 2 have half as many rows and columns.
    pub fn offset(&self, plane: usize, y: usize) -> usize {
        if plane == 0 {
            return y * self.width;
        }
        self.width * self.height + ((plane - 1) * self.height.div_ceil(2) + y) * self.width.div_ceil(2)
    }

    /// Takes `area` from a picture of the same size, as limited-range BT.601. `area` starts on an even row and column.
    pub fn convert(&mut self, picture: &Picture, area: Area) {
        for y in area.rows() {
            let start = self.offset(0, y) + area.left;
            for (luma, &[r, g, b]) in self.bytes[start..].iter_mut().zip(picture.row(area, y)) {
                *luma = ((66 * u16::from(r) + 129 * u16::from(g) + 25 * u16::from(b) + 4224) >> 8) as u8;
            }
        }
        for y in area.rows().step_by(2) {
            let (upper, lower) = (picture.row(area, y), picture.row(area, (y + 1).min(area.bottom - 1)));
            let [blue, red] = [1, 2].map(|plane| self.offset(plane, y / 2) + area.left / 2);
            let (blues, reds) = self.bytes[blue..].split_at_mut(red - blue);
            for (x, (blue, red)) in (0..upper.len()).step_by(2).zip(blues.iter_mut().zip(reds)) {
                let next = (x + 1).min(upper.len() - 1);
                let block = [upper[x], upper[next], lower[x], lower[next]];
                let [r, g, b] =
                    [0, 1, 2].map(|channel| block.iter().map(|pixel| i32::from(pixel[channel])).sum::<i32>());
                *blue = ((112 * b - 38 * r - 74 * g + (257 << 9)) >> 10) as u8;
                *red = ((112 * r - 94 * g - 18 * b + (257 << 9)) >> 10) as u8;
            }
        }
    }
}
