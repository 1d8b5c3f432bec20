mod analysis;
mod decoders;
mod fixtures;
mod footage;
mod formats;
#[path = "../../../../__test__/support/fuzz.rs"]
mod fuzz;
mod humans;
mod output;
mod overlays;
mod pictures;
mod states;
mod store;
mod timing;
