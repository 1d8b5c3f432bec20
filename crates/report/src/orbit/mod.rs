//! Seeing an object from every side: a plan of views, scripts that fly it, and finding the views in a recording.

mod counting;
mod cuts;
mod lines;
mod logged;
mod plan;
mod script;
mod sheets;
#[cfg(test)]
mod tests;
mod view_match;

pub use plan::Plan;
pub use script::{App, Flight, script};
pub use sheets::{Search, sheets};
