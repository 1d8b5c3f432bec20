//! The vocabulary that every other crate shares. It does no I/O.

mod access;
pub mod action;
pub mod check;
pub mod comparison;
pub mod error;
pub mod evidence;
pub mod field;
pub mod fixed_regex;
pub mod gates;
pub mod geometry;
pub mod graph;
pub mod header;
pub mod origin_pattern;
pub mod outline;
pub mod pattern;
pub mod redact;
pub mod request;
pub mod scenario;
pub mod secret;
pub mod secrets_file;
pub mod settings;
pub mod sidecar;
pub mod spelling;
pub mod step;
pub mod text;
pub mod timeline;
mod toml;
pub mod tour;
pub mod traffic;
pub mod url_pattern;
pub mod whatif;

pub use error::{Error, ErrorCode, Result};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[cfg(test)]
#[path = "../../../__test__/support/fuzz.rs"]
mod fuzz;
