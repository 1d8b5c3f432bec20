//! A whole page as lines of text and controls, from which a baseline is made.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::Rect;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Outline {
    /// It differs for each document that is loaded.
    pub document: String,
    pub url: String,
    pub title: String,
    pub lines: Vec<OutlineLine>,
    /// The boxes of what floats over the page and is small enough to be a toast, in CSS pixels of the viewport.
    pub popups: Vec<Rect>,
    /// The font families that its text asks for.
    pub fonts: Vec<String>,
    /// Whether a limit ended it early.
    pub cut: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OutlineLine {
    pub text: String,
    /// The same with `{date}` for what the page marks as a date, or writes as one in its language.
    pub without_dates: Option<String>,
    /// The position in `popups` of the one that it is in.
    pub popup: Option<usize>,
    /// How deep in the document the element lies that holds both it and the line above.
    pub depth: u32,
}

/// A line that varies, and so is left out of a picture.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct LineCover {
    /// Its position in the outline.
    pub line: usize,
    /// The text around its varying parts, which get a stand-in. Without it, the line's box is left out.
    pub fixed: Option<Vec<String>>,
}
