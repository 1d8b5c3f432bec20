//! Recordings on disk, and the reels made from them. It knows no browser.

pub mod analysis;
pub mod area;
pub mod compare;
mod encode;
pub mod footage;
pub mod motion;
pub mod output;
mod overlay;
mod picture;
pub mod present;
pub mod render;
pub mod scan;
pub mod store;
pub mod tiles;
mod worker;

pub use encode::{copy_as_webm, lossless_webp};
pub use picture::{Picture, png_size};
