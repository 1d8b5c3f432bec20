//! Small copies of the picture, by which any two moments can be compared after the pixels have passed.

use super::noise::THUMBNAIL_LEVELS;

/// The cells of a sample's thumbnail.
pub const SAMPLE_CELLS: usize = 4096;
/// When there are this many samples, the half that were on screen for longer are kept.
const MAX_SAMPLES: usize = 600;
/// A picture that stays for this many seconds is sampled, and so is one in each such stretch of motion.
const INTERVAL: f64 = 0.09;

/// For each cell of a grid, the means of its four quarters' brightness and of its two colour planes.
#[derive(Debug, Clone, Default)]
pub struct Thumbnail(pub Vec<u8>);

impl Thumbnail {
    /// The mean difference, from 0 (identical) to 1.
    pub fn distance(&self, other: &Self) -> f64 {
        let sum: u32 = self.0.iter().zip(&other.0).map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
        f64::from(sum) / (255 * self.0.len().max(1)) as f64
    }

    /// The share of the means that differ. One that differs slightly counts in part.
    pub fn changed_share(&self, other: &Self) -> f32 {
        let [slack, full] = THUMBNAIL_LEVELS;
        let part = |(a, b): (&u8, &u8)| u16::from(a.abs_diff(*b).min(full).saturating_sub(slack));
        let sums = self.0.chunks(2048).zip(other.0.chunks(2048)).map(|(a, b)| a.iter().zip(b).map(part).sum::<u16>());
        sums.map(u32::from).sum::<u32>() as f32 / f32::from(full - slack) / self.0.len() as f32
    }
}

pub struct Sample {
    /// The frame from which the picture was on screen.
    pub frame: usize,
    seconds: f64,
    pub thumbnail: Thumbnail,
}

#[derive(Default)]
pub struct Samples {
    pub all: Vec<Sample>,
    /// When the last sample left the screen.
    sampled_until: Option<f64>,
    doublings: i32,
}

impl Samples {
    /// Offers the picture that was on screen from `frame`, during these seconds.
    pub fn offer(&mut self, frame: usize, [from, to]: [f64; 2], thumbnail: impl FnOnce() -> Thumbnail) {
        let is_due = self.sampled_until.is_none_or(|last| to - last >= INTERVAL * 2_f64.powi(self.doublings));
        if !is_due {
            return;
        }
        self.sampled_until = Some(to);
        self.all.push(Sample { frame, seconds: to - from, thumbnail: thumbnail() });
        if self.all.len() == MAX_SAMPLES {
            let mut all = std::mem::take(&mut self.all).into_iter();
            while let Some((one, other)) = all.next().zip(all.next()) {
                self.all.push(if other.seconds > one.seconds { other } else { one });
            }
            self.doublings = (self.doublings + 1).min(3);
        }
    }

    /// The position of the latest sample that is no later than `frame`, or else of the first.
    pub fn at(&self, frame: usize) -> usize {
        self.all.partition_point(|sample| sample.frame <= frame).saturating_sub(1)
    }
}
