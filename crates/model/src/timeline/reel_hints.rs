//! What a reel needs to know of a step, beyond its frames and its input.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::Rect;

/// Boxes are in CSS pixels of the viewport.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReelHints {
    pub hidden: bool,
    pub speed: Option<f64>,
    /// The step's own `dwell`. That many seconds at its end are never shortened.
    pub dwell: f64,
    pub zoom: Option<ZoomTo>,
    /// A caption in plain words, for a step that has no label. It may be empty.
    pub caption: Option<String>,
    /// The scenario's name.
    pub name: Option<String>,
    pub page_title: String,
    /// The label of the field that the step used.
    pub field_label: Option<Rect>,
    pub list: Option<OptionList>,
    /// The controls in view when the step ended, as x, y, width and height.
    pub controls: Vec<[u32; 4]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ZoomTo {
    Nothing,
    /// The control in use, by up to this factor.
    Control(f64),
    Area(Rect),
}

/// The list of a `<select>`. The browser shows it in a window of its own, which is in no frame.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OptionList {
    /// The labels of the options, or of those around the one that matters.
    pub options: Vec<String>,
    /// The position of the option that was selected.
    pub selected: Option<usize>,
    /// The position of the option that the step chose.
    pub chosen: Option<usize>,
}
