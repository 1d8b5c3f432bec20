//! Recordings and reports of pages that Playwright drives.

pub mod feed;
