//! The colours of each theme.

use clickcast_model::settings::{Format, Theme};

use super::{INK, MUTED, Rgba, WHITE};

#[derive(Debug, Clone, Copy)]
pub struct Colors {
    /// At the top left and at the bottom right.
    background: [[u8; 3]; 2],
    /// The window's title bar, its edge and the words in it.
    pub bar: Rgba,
    pub edge: Rgba,
    pub bar_text: Rgba,
    /// How dark the window's shadow is, from 0 to 1.
    pub shadow: f32,
    /// Text on the background.
    pub heading: Rgba,
    pub subheading: Rgba,
}

const LIGHT: Colors = Colors {
    background: [[241, 244, 251], [214, 222, 240]],
    bar: [243, 244, 247, 255],
    edge: [200, 206, 219, 255],
    bar_text: [107, 114, 128, 255],
    shadow: 0.24,
    heading: INK,
    subheading: [88, 98, 120, 255],
};
const DARK: Colors = Colors {
    background: [[38, 44, 62], [13, 15, 23]],
    bar: [44, 48, 59, 255],
    edge: [74, 80, 97, 255],
    bar_text: MUTED,
    shadow: 0.55,
    heading: WHITE,
    subheading: MUTED,
};

impl Colors {
    pub fn of(theme: Theme, format: Format) -> Self {
        let vivid = |background| Self { background, shadow: 0.4, heading: WHITE, subheading: WHITE, ..LIGHT };
        let colors = match theme {
            Theme::None => Self { background: [[INK[0], INK[1], INK[2]]; 2], ..DARK },
            Theme::Light => LIGHT,
            Theme::Dark => DARK,
            Theme::Ocean => vivid([[14, 148, 190], [55, 64, 190]]),
            Theme::Sunset => vivid([[238, 120, 72], [160, 52, 150]]),
        };
        // A GIF has too few colours for a gradient.
        if format == Format::Gif { Self { background: [colors.background(0.5); 2], ..colors } } else { colors }
    }

    /// The background, at a share of the way from the top left to the bottom right.
    pub fn background(&self, way: f32) -> [u8; 3] {
        mix(self.background[0], self.background[1], way)
    }
}

pub fn mix(from: [u8; 3], to: [u8; 3], way: f32) -> [u8; 3] {
    std::array::from_fn(|at| (f32::from(from[at]) + (f32::from(to[at]) - f32::from(from[at])) * way + 0.5) as u8)
}
