//! Checks for CI: on a run's results, on its settled frames, and on its timeline.

mod assertions;
mod counts;
mod diff;
mod diff_report;
mod fail_on;
mod pairing;
mod python;
mod side;
mod sidecar;

pub use assertions::{AssertionsOutcome, AssertionsRequest, assertions};
pub(crate) use diff::default_rules;
pub use diff::{DiffOutcome, DiffRequest, diff};
pub(crate) use fail_on::{breaches, is_in_ignored, why_unchecked};
pub use fail_on::{failed_gates, weak_gate};
pub use side::{STEADY_EXTENSION, pixel_box};
pub use sidecar::load_sidecar;
