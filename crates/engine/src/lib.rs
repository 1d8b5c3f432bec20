//! Joins the browser to the recording, one module per use.

mod access;
pub mod capture;
pub mod config;
mod control;
pub mod doctor;
pub mod evidence;
pub mod feed;
pub mod gates;
pub mod html;
mod input;
mod journal;
pub mod library;
mod live;
mod logs;
mod orbit;
pub mod plan;
mod production;
pub mod prune;
mod review;
pub mod run;
mod secrets;
mod session;
mod shot;
mod story;
pub mod support;
mod titles;
pub mod tools;
pub mod tour;
mod typed;
mod unrecorded;

pub use control::Control;
pub use live::operation::Operation;
pub use shot::shot;

#[cfg(test)]
#[path = "../../../__test__/support/fuzz.rs"]
mod fuzz;
