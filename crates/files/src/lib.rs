//! The user's config and input files, and the store.

pub mod config;
pub mod hook;
pub mod input;
pub mod prune;
pub mod recordings;
pub mod store;
