//! An agent's live session, its list and its tools.

mod access;
mod live;
pub mod tools;

pub use live::operation::Operation;

#[cfg(test)]
#[path = "../../../__test__/support/fuzz.rs"]
mod fuzz;
