//! The source of a review, with a fingerprint that tells whether it has been replaced.

use std::{path::Path, time::UNIX_EPOCH};

use clickcast_media::footage::Footage;
use clickcast_model::{
    evidence::{Analysis, PixelBox},
    geometry::Size,
};
use serde::{Deserialize, Serialize};

use super::ReviewRequest;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct ReviewedSource {
    /// The name that reports show.
    pub name: String,
    /// Empty for the live session, or an id, or an absolute path.
    pub locator: String,
    pub size: Size,
    pub start: f64,
    pub end: f64,
    pub region: Option<PixelBox>,
    fingerprint: String,
}

/// Identifies a recording by its start, which stays as it grows, and a file by its modification time and length.
fn fingerprint(footage: &Footage, locator: &str) -> String {
    let made = match footage.recording() {
        Some(recording) => Some(recording.meta().started_at),
        None => Path::new(locator).metadata().and_then(|file| file.modified()).ok(),
    };
    let made = made.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default().as_millis();
    if footage.recording().is_some() { made.to_string() } else { format!("{made}, {} frames", footage.frame_count()) }
}

impl ReviewedSource {
    pub fn of(footage: &Footage, request: &ReviewRequest, analysis: &Analysis) -> Self {
        let locator = request.path.as_ref().map_or_else(|| request.source.clone(), |path| path.display().to_string());
        let name = match Path::new(&locator).file_name() {
            Some(name) => name.to_string_lossy().into_owned(),
            None => "the live session".into(),
        };
        Self {
            name,
            fingerprint: fingerprint(footage, &locator),
            locator,
            size: footage.size(),
            start: analysis.start,
            end: analysis.end,
            region: request.region,
        }
    }

    pub fn is(&self, footage: &Footage) -> bool {
        fingerprint(footage, &self.locator) == self.fingerprint
    }
}
