//! Runs, tours and captures, and the reels and sidecars that they write.

pub mod artifacts;
mod call;
mod captions;
pub mod capture;
pub mod check;
pub mod doctor;
pub mod event_log;
mod har;
pub mod logs;
pub mod plan;
pub mod recent_frames;
mod reel_hints;
pub mod run;
pub mod secrets;
pub mod session;
mod shot;
mod stills;
pub mod tour;
mod typed;
mod unrecorded;
pub mod whatif;

pub use call::CallContext;
pub use clickcast_browser::page_api_schema;
pub use shot::shot;

#[cfg(test)]
#[path = "../../../__test__/support/fuzz.rs"]
mod fuzz;
