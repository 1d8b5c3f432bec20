//! Squares of 16 pixels, in fixed arrays so that comparing them compiles to vector instructions.

use crate::{area::Area, footage::yuv::Yuv};

pub const SIDE: usize = 16;
pub const HALF: usize = SIDE / 2;

#[derive(Clone, PartialEq, Eq)]
pub struct Tile {
    pub luma: [u8; SIDE * SIDE],
    /// The blue and red chroma planes.
    pub chroma: [[u8; HALF * HALF]; 2],
}

/// For each pixel, how far it is from its counterpart in brightness or colour.
pub type Gaps = [u8; SIDE * SIDE];

/// The sum of each block of 4x4 pixels, and then of each colour plane.
pub type Blocks = [i16; 18];

impl Tile {
    /// The tile whose top left pixel is at `x`, `y`, inside `bounds`. Past their edge, the last pixel repeats.
    pub fn read(frame: &Yuv, bounds: Area, x: usize, y: usize) -> Self {
        let mut tile = Self { luma: [0; SIDE * SIDE], chroma: [[0; HALF * HALF]; 2] };
        read_square::<SIDE>(frame, 0, [x, y], [bounds.right, bounds.bottom], &mut tile.luma);
        let limits = [bounds.right, bounds.bottom].map(|n| n.div_ceil(2));
        for (plane, out) in (1..).zip(&mut tile.chroma) {
            read_square::<HALF>(frame, plane, [x / 2, y / 2], limits, out);
        }
        tile
    }

    /// The least and the greatest value in each plane.
    pub fn ranges(&self) -> [[u8; 2]; 3] {
        [range(&self.luma), range(&self.chroma[0]), range(&self.chroma[1])]
    }

    /// The widest range of any plane.
    pub fn contrast(&self) -> u8 {
        self.ranges().map(|[least, most]| most - least).into_iter().fold(0, u8::max)
    }

    /// The maximum of `gaps`, computed faster.
    pub fn peak(&self, other: &Self) -> u8 {
        let peak = |a: &[u8], b: &[u8]| a.iter().zip(b).fold(0, |peak, (a, b)| a.abs_diff(*b).max(peak));
        peak(&self.luma, &other.luma).max(peak(self.chroma.as_flattened(), other.chroma.as_flattened()))
    }

    pub fn gaps(&self, other: &Self) -> Gaps {
        let colour: [u8; HALF * HALF] = std::array::from_fn(|at| {
            self.chroma[0][at].abs_diff(other.chroma[0][at]).max(self.chroma[1][at].abs_diff(other.chroma[1][at]))
        });
        let mut gaps = self.luma_gaps(other);
        for (y, row) in gaps.as_chunks_mut::<SIDE>().0.iter_mut().enumerate() {
            for (x, gap) in row.iter_mut().enumerate() {
                *gap = colour[y / 2 * HALF + x / 2].max(*gap);
            }
        }
        gaps
    }

    pub fn luma_gaps(&self, other: &Self) -> Gaps {
        std::array::from_fn(|at| self.luma[at].abs_diff(other.luma[at]))
    }

    /// How far the mean of any plane has moved. Codecs blur detail, but keep the mean.
    pub fn drift(&self, other: &Self) -> u8 {
        let drift = |a: &[u8], b: &[u8]| {
            let sum = |values: &[u8]| values.iter().map(|&value| u16::from(value)).sum::<u16>();
            (sum(a).abs_diff(sum(b)) / a.len() as u16) as u8
        };
        let colour = drift(&self.chroma[0], &other.chroma[0]).max(drift(&self.chroma[1], &other.chroma[1]));
        drift(&self.luma, &other.luma).max(colour)
    }

    pub fn blocks(&self) -> Blocks {
        let mut sums = [0; 18];
        for (band, rows) in self.luma.as_chunks::<64>().0.iter().enumerate() {
            let columns: [i16; SIDE] = std::array::from_fn(|x| (0..4).map(|y| i16::from(rows[y * SIDE + x])).sum());
            for (block, columns) in columns.as_chunks::<4>().0.iter().enumerate() {
                sums[band * 4 + block] = columns.iter().sum();
            }
        }
        for (sum, plane) in sums[16..].iter_mut().zip(&self.chroma) {
            *sum = plane.iter().map(|&value| i16::from(value)).sum();
        }
        sums
    }
}

/// The mean brightness of each quarter of a tile, and the mean of each colour plane.
pub fn means(blocks: &Blocks) -> [u8; 6] {
    let quarter = |first: usize| blocks[first] + blocks[first + 1] + blocks[first + 4] + blocks[first + 5];
    [quarter(0), quarter(2), quarter(8), quarter(10), blocks[16], blocks[17]].map(|sum| (sum / 64) as u8)
}

fn read_square<const N: usize>(
    frame: &Yuv,
    plane: usize,
    [x, y]: [usize; 2],
    [right, bottom]: [usize; 2],
    out: &mut [u8],
) {
    for (row, out) in out.as_chunks_mut::<N>().0.iter_mut().enumerate() {
        let source = &frame.bytes()[frame.offset(plane, (y + row).min(bottom - 1))..][x..right];
        *out =
            source.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|at| source[at.min(source.len() - 1)]));
    }
}

fn range(values: &[u8]) -> [u8; 2] {
    [values.iter().copied().fold(u8::MAX, u8::min), values.iter().copied().fold(0, u8::max)]
}

pub fn count_over(gaps: &Gaps, limit: u8) -> usize {
    gaps.iter().map(|&gap| u16::from(gap > limit)).sum::<u16>().into()
}

/// The box around the gaps over `limit`, for a tile at `x`, `y`.
pub fn bounds_over(gaps: &Gaps, limit: u8, x: usize, y: usize) -> Option<Area> {
    let (mut columns, mut rows) = ([0; SIDE], [0; SIDE]);
    for (row, peak) in gaps.as_chunks::<SIDE>().0.iter().zip(&mut rows) {
        *peak = row.iter().copied().fold(0, u8::max);
        columns = std::array::from_fn(|at| columns[at].max(row[at]));
    }
    let first = |peaks: [u8; SIDE]| peaks.iter().position(|&peak| peak > limit);
    let last = |peaks: [u8; SIDE]| peaks.iter().rposition(|&peak| peak > limit);
    Some(Area {
        left: x + first(columns)?,
        top: y + first(rows)?,
        right: x + last(columns)? + 1,
        bottom: y + last(rows)? + 1,
    })
}

/// Tiles by their numbers, which count row by row.
#[derive(Debug, Clone, PartialEq)]
pub struct TileSet(Vec<u64>);

impl TileSet {
    pub fn new(total: usize, tiles: impl IntoIterator<Item = usize>) -> Self {
        let mut words = vec![0; total.div_ceil(64)];
        tiles.into_iter().for_each(|tile| words[tile / 64] |= 1 << (tile % 64));
        Self(words)
    }

    pub fn contains(&self, tile: usize) -> bool {
        self.0[tile / 64] >> (tile % 64) & 1 == 1
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        let words = self.0.iter().enumerate().filter(|(_, word)| **word != 0);
        words.flat_map(|(at, word)| (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| at * 64 + bit))
    }

    /// The share of their tiles that both hold.
    pub fn likeness(&self, other: &Self) -> f64 {
        let (both, either) = self.0.iter().zip(&other.0).fold((0, 0), |(both, either), (own, other)| {
            (both + (own & other).count_ones(), either + (own | other).count_ones())
        });
        f64::from(both) / f64::from(either.max(1))
    }
}
