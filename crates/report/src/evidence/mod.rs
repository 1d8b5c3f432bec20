//! What a recording shows, for models and for people.

mod analyze;
pub mod compare;
mod frames;
mod moment;
pub mod motion;
mod page;
mod present;
mod region;
mod region_analysis;
mod render;
mod timeline;
mod timeline_text;
mod zoom;

pub use analyze::{AnalyzeOutcome, AnalyzeRequest, analyze};
pub use compare::{CompareOutcome, CompareRequest, compare};
pub use frames::{FramesOutcome, FramesRequest, frames, spread_times};
pub use moment::{Moment, stretch};
pub use present::{Exhibit, MAX_IMAGES, MAX_WARNINGS, PICTURE_BUDGET, Question, Section, present};
pub use region::Region;
pub use render::{RenderOutcome, RenderRequest, render};
pub use timeline::box_text;
pub use zoom::{Target, zoom};
