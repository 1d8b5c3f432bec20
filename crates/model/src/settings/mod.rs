//! Settings, merged once from flags, the scenario, the environment and config files.

mod devices;
mod file;
mod layers;
mod options;
mod output;
mod reel;
mod repeatable;
mod resolved;
#[cfg(test)]
mod tests;
mod values;

pub use devices::*;
pub use file::*;
pub use layers::*;
pub use options::*;
pub use output::*;
pub use reel::*;
pub use repeatable::*;
pub use resolved::*;
pub use values::*;
