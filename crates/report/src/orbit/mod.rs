//! Seeing an object from every side: a plan of views, scripts that fly it, and finding the views in a recording.

mod counting;
mod cuts;
mod lines;
mod logged;
mod plan;
mod script;
mod sheets;
mod sighting;
#[cfg(test)]
mod tests;

pub use plan::Plan;
pub use script::{App, Flight, script};
pub use sheets::{Search, sheets};
