//! Where one view of an orbit was found in a recording, or why it was not.

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ViewMatch {
    /// The picture at this time is the view's.
    Found(f64),
    Inferred(f64, Basis),
    Missing(Reason),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    #[strum(to_string = "no cut all the way round, so the target seems to look the same from these sides")]
    Alike,
    #[strum(to_string = "the script logged them and the picture was moving, but no cut stood out")]
    LineOnly,
    #[strum(to_string = "counted from one end of the orbit, since the other is not in the recording")]
    OneEnd,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    #[strum(to_string = "the recording, or the orbit, began after them or ended before them")]
    Outside,
    #[strum(to_string = "the picture did not cut, so the capture may have stalled; try a longer hold_seconds")]
    NoCut,
    #[strum(to_string = "the script's line for them is not on the timeline")]
    NoLine,
    #[strum(to_string = "the cuts fit more than one numbering; narrow from and to, or record the script's lines")]
    Ambiguous,
}

impl ViewMatch {
    pub fn time(self) -> Option<f64> {
        match self {
            Self::Found(time) | Self::Inferred(time, _) => Some(time),
            Self::Missing(_) => None,
        }
    }
}
