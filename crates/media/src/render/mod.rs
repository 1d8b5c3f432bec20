//! Reels and annotated stills.
//!
//! Events become a `segment` for each step, `schedule` picks its frames and the `camera` its views, the `sequencer`
//! adds overlays and motion, and the `compositor` draws what changed and feeds an encoder.

mod brief_states;
mod camera;
mod compositor;
mod counts;
mod finished;
mod reel;
mod schedule;
mod segment;
mod sequencer;
mod still;
mod view;

pub use finished::reel_of;
pub use reel::{Reel, ReelPlan, ReelSummary};
pub use still::{Annotation, annotate};
