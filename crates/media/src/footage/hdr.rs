//! Tone mapping of HDR video to sRGB. Not every ffmpeg has the filters for it.

/// In nits: the white of paper and interfaces in HDR (ITU-R BT.2408), and in video that was converted from SDR.
const REFERENCE_WHITE: f32 = 203.0;
const SDR_WHITE: f32 = 100.0;
/// Above this share of white, highlights are compressed rather than cut off.
const KNEE: f32 = 0.9;
const LEVELS: usize = 4096;
/// Linear BT.2020 to linear BT.709, from ITU-R BT.2087.
const TO_BT709: [[f32; 3]; 3] = [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]];

/// The transfer functions of ITU-R BT.2100.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Transfer {
    Pq,
    Hlg,
}

impl Transfer {
    /// By ffmpeg's name. `None` for those of SDR.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "smpte2084" => Some(Self::Pq),
            "arib-std-b67" => Some(Self::Hlg),
            _ => None,
        }
    }

    /// The nits of a signal from 0 to 1. HLG is as on a display of 1,000 nits.
    fn nits(self, signal: f32) -> f32 {
        match self {
            Self::Pq => {
                let power = signal.powf(1.0 / 78.843_75);
                10_000.0 * ((power - 0.835_937_5).max(0.0) / (18.851_563 - 18.6875 * power)).powf(1.0 / 0.159_301_76)
            }
            Self::Hlg if signal <= 0.5 => 1000.0 * (signal * signal / 3.0).powf(1.2),
            Self::Hlg => 1000.0 * ((((signal - 0.559_910_7) / 0.178_832_77).exp() + 0.284_668_92) / 12.0).powf(1.2),
        }
    }
}

pub struct ToneMap {
    /// For each level of the signal, its light as a share of white.
    linear: Vec<f32>,
    /// For light from 0 to twice white, in `LEVELS` steps of its square root, the sRGB level.
    encoded: Vec<u8>,
}

fn levels(rgb48le: &[u8]) -> impl Iterator<Item = [usize; 3]> {
    let level = |bytes: &[u8]| usize::from(u16::from_le_bytes([bytes[0], bytes[1]]) >> 4);
    rgb48le.as_chunks::<6>().0.iter().map(move |pixel| [0, 2, 4].map(|at| level(&pixel[at..])))
}

impl ToneMap {
    /// One white serves the whole video, so that no change of brightness is ours. `first` is its first frame.
    pub fn new(transfer: Transfer, first: &[u8]) -> Self {
        let nits = |level: usize| transfer.nits(level as f32 / (LEVELS - 1) as f32);
        let mut greys: Vec<_> = levels(first).map(|[r, g, b]| r.min(g).min(b)).collect();
        let rank = greys.len() * 999 / 1000;
        let brightest = nits(*greys.select_nth_unstable(rank).1);
        let white = if (0.8..1.4).contains(&(brightest / SDR_WHITE)) { SDR_WHITE } else { REFERENCE_WHITE };
        let encode = |step: usize| {
            let light = 2.0 * (step as f32 / (LEVELS - 1) as f32).powi(2);
            let light = if light > KNEE { 1.0 - (1.0 - KNEE) * ((KNEE - light) / (1.0 - KNEE)).exp() } else { light };
            let signal = if light < 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
            (signal * 255.0).round() as u8
        };
        Self {
            linear: (0..LEVELS).map(|level| nits(level) / white).collect(),
            encoded: (0..LEVELS).map(encode).collect(),
        }
    }

    pub fn to_rgb(&self, rgb48le: &[u8]) -> Vec<u8> {
        let pixel = |levels: [usize; 3]| {
            let [r, g, b] = levels.map(|level| self.linear[level]);
            TO_BT709.map(|row| {
                let light = (row[0] * r + row[1] * g + row[2] * b).clamp(0.0, 2.0);
                self.encoded[((light / 2.0).sqrt() * (LEVELS - 1) as f32) as usize]
            })
        };
        levels(rgb48le).map(pixel).collect::<Vec<_>>().into_flattened()
    }
}
