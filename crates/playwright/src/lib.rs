//! Recordings and reports of pages that Playwright drives. Times are seconds since 1970 unless a comment says otherwise.
//!
//! `fixture` serves `clickcast/playwright`, and `report` serves `clickcast/reporter`. Both read an `attempt`, find its
//! `secrets`, and make a reel of each page with `recording`. A report also looks for each failure's `cause`.

mod attempt;
mod cause;
#[cfg(test)]
mod damaged_input;
mod exposures;
pub mod fixture;
#[cfg(test)]
#[path = "../../../__test__/support/fuzz.rs"]
mod fuzz;
mod pictures;
mod recording;
pub mod report;
mod secrets;
mod text;
mod trace;
mod video;
