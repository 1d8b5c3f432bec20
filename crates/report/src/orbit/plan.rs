//! The views of an orbit, in the order in which they are shown.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use clickcast_model::{Error, Result, check};

const FACINGS: [&str; 8] = ["front", "front-right", "right", "back-right", "back", "back-left", "left", "front-left"];

#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    pub azimuth_steps: usize,
    pub elevations: Vec<f64>,
    pub zoom_levels: Vec<f64>,
    /// Seconds for which each view stays, once it is drawn.
    pub hold: f64,
}

/// Angles are in degrees. The azimuth turns from the target's front towards its own right.
#[derive(Debug, Clone, Copy)]
pub struct View {
    pub azimuth: f64,
    pub elevation: f64,
    pub zoom: f64,
}

impl View {
    /// The side's name where there is one for this very angle, and otherwise the angle.
    pub fn facing(self) -> String {
        let eighths = self.azimuth / 45.0;
        if eighths.fract() == 0.0 { FACINGS[eighths as usize].into() } else { format!("{}°", self.azimuth) }
    }
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            azimuth_steps: 8,
            elevations: vec![-30.0, 0.0, 30.0, 60.0, 89.0],
            zoom_levels: vec![1.0, 2.5],
            hold: 0.6,
        }
    }
}

fn check_list(name: &str, values: &[f64], most: usize, range: &RangeInclusive<f64>) -> Result<()> {
    let repeats = values.iter().enumerate().any(|(at, value)| values[..at].contains(value));
    if repeats || !(1..=most).contains(&values.len()) {
        return Err(Error::usage(format!("{name} takes 1 to {most} different numbers")));
    }
    values.iter().try_for_each(|&value| check::range(name, value, range.clone()))
}

fn hundredths(value: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (value * 100.0).round() / 100.0 + 0.0
}

impl Plan {
    /// Its numbers are rounded to hundredths, which keeps its code and its labels short.
    pub fn checked(mut self) -> Result<Self> {
        for value in self.elevations.iter_mut().chain(&mut self.zoom_levels).chain([&mut self.hold]) {
            *value = hundredths(*value);
        }
        check::range("azimuth_steps", self.azimuth_steps as f64, 4.0..=36.0)?;
        // Straight above the target, a camera that keeps upright has no direction to turn to.
        check_list("elevations", &self.elevations, 8, &(-89.0..=89.0))?;
        check_list("zoom_levels", &self.zoom_levels, 3, &(0.25..=8.0))?;
        check::range("hold_seconds", self.hold, 0.2..=3.0)?;
        Ok(self)
    }

    pub fn count(&self) -> usize {
        self.azimuth_steps * self.elevations.len() * self.zoom_levels.len()
    }

    /// Whether a row lasts too long for a stalled capture to be the likelier reason that it has no cut.
    pub(super) fn has_long_rows(&self) -> bool {
        self.hold * self.azimuth_steps as f64 > 3.0
    }

    /// The azimuth varies fastest, then the elevation. A row is one turn around the target.
    pub fn views(&self) -> Vec<View> {
        let mut views = Vec::new();
        for &zoom in &self.zoom_levels {
            for &elevation in &self.elevations {
                let azimuth = |step| hundredths(360.0 * step as f64 / self.azimuth_steps as f64);
                views.extend((0..self.azimuth_steps).map(|step| View { azimuth: azimuth(step), elevation, zoom }));
            }
        }
        views
    }
}

/// The plan's code, as in `8/-30,0,30/1,2.5/0.6`.
impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |values: &[f64]| values.iter().map(f64::to_string).collect::<Vec<_>>().join(",");
        write!(f, "{}/{}/{}/{}", self.azimuth_steps, list(&self.elevations), list(&self.zoom_levels), self.hold)
    }
}

impl FromStr for Plan {
    type Err = Error;

    fn from_str(code: &str) -> Result<Self> {
        let list = |text: &str| text.split(',').map(|number| number.trim().parse().ok()).collect::<Option<Vec<_>>>();
        let parsed = || {
            let [steps, elevations, zoom_levels, hold] = code.trim().split('/').collect::<Vec<_>>()[..] else {
                return None;
            };
            let (azimuth_steps, hold) = (steps.parse().ok()?, hold.parse().ok()?);
            Some(Self { azimuth_steps, elevations: list(elevations)?, zoom_levels: list(zoom_levels)?, hold })
        };
        let malformed = || {
            Error::usage("plan is not a code from orbit_plan").hint(format!(
                "It gives azimuth steps, elevations, zoom levels and the hold, as in {}",
                Self::default()
            ))
        };
        parsed().ok_or_else(malformed)?.checked()
    }
}
