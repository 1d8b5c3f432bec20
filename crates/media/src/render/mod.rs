//! Reels and annotated stills.
//!
//! Events become a `segment` for each step, `schedule` picks its frames and the `camera` its views, the `sequencer`
//! adds overlays and motion, and the `compositor` lays them on the `scene` and feeds an encoder.

mod brief_states;
mod camera;
mod captions;
mod compositor;
mod counts;
mod finished;
mod idle;
mod layout;
mod overlays;
mod reel;
mod scene;
mod schedule;
mod segment;
mod sequencer;
mod still;
mod title_cards;
mod view;

pub use finished::reel_of;
pub use reel::{Reel, ReelPlan, ReelSummary, vtt_path};
pub use still::{Annotation, annotate};
