//! A region of interest, as people and models write one.

use std::{borrow::Cow, str::FromStr};

use clickcast_media::present::{share, surround, union};
use clickcast_model::{
    Error, Result,
    evidence::{Finding, PixelBox},
    geometry::Size,
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

/// A crop that holds more of the frame than this gains too little.
const LARGEST_AUTO: f64 = 0.6;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Region {
    /// Wherever things happened.
    Auto,
    /// x, y, width and height: fractions of the frame if none is over 1, and otherwise pixels.
    Box([f64; 4]),
}

fn malformed() -> Error {
    Error::usage("a region is x,y,w,h, in pixels or in fractions of the frame, or auto")
        .hint("For example 40,600,320,80 or 0.5,0,0.5,0.25. The width and height must be above 0.")
}

impl Region {
    fn of(numbers: impl Iterator<Item = Option<f64>>) -> Result<Self> {
        let numbers: Option<Vec<_>> = numbers.map(|number| number.filter(|n| n.is_finite() && *n >= 0.0)).collect();
        match numbers.as_deref() {
            Some(&[x, y, width, height]) if width > 0.0 && height > 0.0 => Ok(Self::Box([x, y, width, height])),
            _ => Err(malformed()),
        }
    }

    /// The pixels to crop to, or `None` for the whole frame.
    pub fn crop(roi: Option<Self>, frame: Size) -> Result<Option<PixelBox>> {
        roi.map_or(Ok(None), |roi| roi.pixels(frame))
    }

    /// The pixels that lie in the frame. `None` for `Auto`, which needs findings.
    pub fn pixels(self, frame: Size) -> Result<Option<PixelBox>> {
        let Self::Box(given @ [x, y, w, h]) = self else { return Ok(None) };
        let are_fractions = given.iter().all(|&number| number <= 1.0);
        let along = |start: f64, length: f64, side: u32| {
            let unit = if are_fractions { f64::from(side) } else { 1.0 };
            let (first, end) = ((start * unit).round() as u32, ((start + length) * unit).round() as u32);
            (first < side).then(|| (first, end.clamp(first + 1, side) - first))
        };
        let ((x, w), (y, h)) = along(x, w, frame.width).zip(along(y, h, frame.height)).ok_or_else(|| {
            Error::invalid(format!("the region {x},{y},{w},{h} is outside the {}x{} frame", frame.width, frame.height))
                .hint("Give x,y,w,h from the top left corner.")
        })?;
        Ok(Some([x, y, w, h]))
    }
}

/// The region that holds every finding, or why there is none worth cropping to.
pub(super) fn around(findings: &[Finding], frame: Size) -> Result<PixelBox, &'static str> {
    let all = union(findings.iter().map(|finding| finding.area)).ok_or("nothing changed")?;
    let region = surround(all, 32, Size { width: 320, height: 200 }, frame);
    if share(region, frame) > LARGEST_AUTO { Err("changes cover most of the frame") } else { Ok(region) }
}

impl FromStr for Region {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.trim().eq_ignore_ascii_case("auto") {
            return Ok(Self::Auto);
        }
        // Some clients send an object as text.
        if let Ok(value @ Value::Object(_)) = serde_json::from_str(text) {
            return Self::try_from(value);
        }
        let parts = text.trim().trim_matches(['[', ']']).split([',', ' ']).filter(|part| !part.is_empty());
        Self::of(parts.map(|part| part.parse().ok()))
    }
}

impl TryFrom<Value> for Region {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self> {
        match value {
            Value::String(text) => text.parse(),
            Value::Array(numbers) => Self::of(numbers.iter().map(Value::as_f64)),
            Value::Object(fields) => {
                let names = [("x", "x"), ("y", "y"), ("w", "width"), ("h", "height")];
                Self::of(names.into_iter().map(|(short, long)| fields.get(short).or(fields.get(long))?.as_f64()))
            }
            _ => Err(malformed()),
        }
    }
}

impl<'de> Deserialize<'de> for Region {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::try_from(Value::deserialize(deserializer)?).map_err(|error| de::Error::custom(error.message))
    }
}

impl JsonSchema for Region {
    fn schema_name() -> Cow<'static, str> {
        // The published TypeScript type has this name.
        "Roi".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_is_inside_the_frame_or_refused() {
        let mut random = fastrand::Rng::with_seed(4);
        let mut accepted = 0;
        for _ in 0..2000 {
            let frame = Size { width: random.u32(1..2000), height: random.u32(1..2000) };
            let reach = [1.0, 3.0, 2000.0, 1e12][random.usize(..4)];
            let text = [(); 4].map(|()| (random.f64() * reach).to_string()).join(",");
            if let Ok(Some([x, y, w, h])) = text.parse::<Region>().unwrap().pixels(frame) {
                assert!(w > 0 && h > 0 && x + w <= frame.width && y + h <= frame.height, "{text} in {frame:?}");
                accepted += 1;
            }
        }
        assert!(accepted > 500);
    }
}
