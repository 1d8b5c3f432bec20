//! Evidence, gates, reviews, orbits and their HTML pages. It knows no browser.

pub mod baseline;
pub mod change_report;
pub mod evidence;
pub mod gates;
pub mod html;
pub mod orbit;
pub mod review;
pub mod support;
pub mod titles;
pub mod whatif;
