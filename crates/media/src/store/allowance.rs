//! A token bucket that limits the disk use of raw frames. They are lossless while it allows, and JPEG otherwise.

/// The sustained rate, in bytes a second.
const RATE: f64 = 8e6;
/// The bucket's capacity in bytes. Lossless frames may spend the upper half; JPEG quality falls with the lower half.
const MAX_CREDIT: f64 = 32e6;
const QUALITY: [f64; 2] = [10.0, 88.0];
/// Seconds after which lossless frames are tried again, however large the last one was.
const RETRY: f64 = 1.0;

pub struct DiskBudget {
    credit: f64,
    time: f64,
    /// While frames are JPEG: when a lossless one was last tried, and its bytes for each tile.
    too_large: Option<(f64, usize)>,
}

impl DiskBudget {
    pub fn new() -> Self {
        Self { credit: MAX_CREDIT, time: 0.0, too_large: None }
    }

    fn income(&self, time: f64) -> f64 {
        (time - self.time).max(0.0) * RATE
    }

    fn credit_at(&self, time: f64) -> f64 {
        (self.credit + self.income(time)).min(MAX_CREDIT)
    }

    pub fn has_room(&self, time: f64) -> bool {
        self.credit_at(time) > 0.0
    }

    pub fn is_strained(&self) -> bool {
        self.too_large.is_some()
    }

    /// Packs this many tiles losslessly, if the budget allows.
    pub fn exact(&mut self, time: f64, tiles: usize, pack: impl FnOnce() -> Vec<u8>) -> Option<Vec<u8>> {
        // Saved credit is not spent on single lossless frames among JPEG ones, which would flicker.
        let saved = if self.is_strained() { 0.0 } else { self.credit_at(time) - MAX_CREDIT / 2.0 };
        let affordable = saved.max(self.income(time).min(MAX_CREDIT / 2.0)) as usize;
        if self.too_large.is_some_and(|(tried, each)| time - tried < RETRY && each * tiles > affordable) {
            return None;
        }
        let packed = pack();
        self.too_large = (packed.len() > affordable).then(|| (time, packed.len() / tiles.max(1)));
        self.too_large.is_none().then_some(packed)
    }

    pub fn quality(&self, time: f64) -> u8 {
        let [worst, best] = QUALITY;
        (worst + (best - worst) * (self.credit_at(time) / (MAX_CREDIT / 2.0)).clamp(0.0, 1.0)) as u8
    }

    pub fn spend(&mut self, time: f64, bytes: usize) {
        (self.credit, self.time) = (self.credit_at(time) - bytes as f64, time);
    }
}
