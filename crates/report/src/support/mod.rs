//! Telling the project about a fault.

mod mask;
mod report;
mod tracker;

pub use report::{BugReport, ReportBugOutcome, ReportBugRequest, report_bug};
pub use tracker::{feedback, set_tracker};
