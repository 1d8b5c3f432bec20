//! Frames as video holds them: brightness for each pixel, and colour for each 2x2 block.

use std::ops::Range;

use clickcast_model::{Error, Result, geometry::Size};
use yuv::{
    BufferStoreMut::Borrowed, YuvConversionMode, YuvPlanarImage, YuvPlanarImageMut, YuvRange, YuvStandardMatrix,
};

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
    /// The bytes that may differ from the frame before, if its reader knows.
    changed: Option<Vec<Range<usize>>>,
}

/// The bytes of a frame that may differ from the frame before, and where they belong.
pub(super) struct Patch {
    runs: Vec<Range<usize>>,
    bytes: Vec<u8>,
}

impl Patch {
    /// Without `runs`, it holds the whole frame.
    pub fn new(frame: &[u8], runs: Option<Vec<Range<usize>>>) -> Self {
        let runs = runs.unwrap_or_else(|| vec![0..frame.len(); 1]);
        Self { bytes: runs.iter().map(|run| &frame[run.clone()]).collect::<Vec<_>>().concat(), runs }
    }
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

    /// Visits the plane, the row and the columns of all that may differ from the frame before.
    pub fn each_changed_row(&self, mut visit: impl FnMut(usize, usize, Range<usize>)) {
        let all = 0..self.bytes.len();
        for run in self.changed.as_deref().unwrap_or(std::slice::from_ref(&all)) {
            let mut at = run.start;
            while at < run.end {
                let plane = (1..3).take_while(|&plane| self.offset(plane, 0) <= at).count();
                let width = if plane == 0 { self.width } else { self.width.div_ceil(2) };
                let (y, x) = ((at - self.offset(plane, 0)) / width, (at - self.offset(plane, 0)) % width);
                let end = width.min(x + run.end - at);
                visit(plane, y, x..end);
                at += end - x;
            }
        }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }

    pub(super) fn apply(&mut self, Patch { runs, bytes }: Patch) {
        let mut rest = &bytes[..];
        for run in &runs {
            let (own, after) = rest.split_at(run.len());
            self.bytes[run.clone()].copy_from_slice(own);
            rest = after;
        }
        self.changed = Some(runs);
    }

    /// Where row `y` of a plane starts. Planes 1 and 2 have half as many rows and columns.
    pub fn offset(&self, plane: usize, y: usize) -> usize {
        if plane == 0 {
            return y * self.width;
        }
        self.width * self.height + ((plane - 1) * self.height.div_ceil(2) + y) * self.width.div_ceil(2)
    }

    /// Takes a picture of the same size, as limited-range BT.601. With `changed`, the rest is as in the frame before.
    pub fn update(&mut self, picture: &Picture, changed: Option<&[Area]>) -> Result<()> {
        // Two rows share their colours, so they are converted together.
        let mut is_stale = vec![changed.is_none(); self.height.div_ceil(2)];
        changed.into_iter().flatten().for_each(|area| is_stale[area.top / 2..area.bottom.div_ceil(2)].fill(true));
        let (mut runs, mut next) = (Vec::new(), 0);
        for pairs in is_stale.chunk_by(|a, b| a == b) {
            let (first, half) = (next, self.width.div_ceil(2));
            next += pairs.len();
            if !pairs[0] {
                continue;
            }
            let rows = first * 2..(next * 2).min(self.height);
            let luma = self.offset(0, rows.start)..self.offset(0, rows.end);
            let planes = [
                luma.clone(),
                self.offset(1, first)..self.offset(1, next),
                self.offset(2, first)..self.offset(2, next),
            ];
            let [y, u, v] = self.bytes.get_disjoint_mut(planes.clone()).map_err(Error::internal)?;
            let (width, height) = (self.width as u32, rows.len() as u32);
            let mut band = YuvPlanarImageMut {
                y_plane: Borrowed(y),
                y_stride: width,
                u_plane: Borrowed(u),
                u_stride: half as u32,
                v_plane: Borrowed(v),
                v_stride: half as u32,
                width,
                height,
            };
            let (rgb, matrix) = (picture.pixels()[luma].as_flattened(), YuvStandardMatrix::Bt601);
            yuv::rgb_to_yuv420(&mut band, rgb, width * 3, YuvRange::Limited, matrix, YuvConversionMode::Balanced)
                .map_err(Error::internal)?;
            runs.extend(planes);
        }
        self.changed = Some(runs);
        Ok(())
    }
}
