//! An agent's session, its list and its tools.

mod access;
mod session;
pub mod tools;

pub use session::operation::Operation;

#[cfg(test)]
#[path = "../../../__test__/support/fuzz.rs"]
mod fuzz;
