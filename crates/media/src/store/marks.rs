//! Marks that are added from outside the recording process, or after it has ended.

use std::{
    fs::{self, OpenOptions},
    io::Write,
    path::Path,
    time::SystemTime,
};

use clickcast_model::{
    Error, Result,
    timeline::{Event, EventKind},
};

use super::record;

const FILE: &str = "marks.jsonl";
/// The valid times of a mark, in seconds. A mark lengthens its recording, and a reel is rendered tick by tick.
const TIMES: std::ops::RangeInclusive<f64> = 0.0..=86_400.0;

/// Adds a mark at `time`, or else now, and returns its time.
pub fn add_mark(dir: &Path, label: &str, time: Option<f64>) -> Result<f64> {
    let started_at = record::read_manifest(dir)?.started_at;
    let time = time.unwrap_or_else(|| SystemTime::now().duration_since(started_at).unwrap_or_default().as_secs_f64());
    if !TIMES.contains(&time) {
        return Err(Error::invalid(format!("a mark must be within {} seconds of the recording's start", TIMES.end())));
    }
    let event = Event { time, step: None, kind: EventKind::Mark { label: label.into() } };
    // One write that starts with a line break, so that neither another writer nor a torn line can corrupt it.
    let line = format!("\n{}", serde_json::to_string(&event).map_err(Error::internal)?);
    let path = dir.join(FILE);
    let written =
        OpenOptions::new().create(true).append(true).open(&path).and_then(|mut file| file.write_all(line.as_bytes()));
    written.map(|()| time).map_err(|cause| Error::io("write", &path, cause))
}

pub fn read(dir: &Path) -> Vec<Event> {
    let bytes = fs::read(dir.join(FILE)).unwrap_or_default();
    let events = bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Event>(line).ok());
    events.filter(|event| matches!(event.kind, EventKind::Mark { .. }) && TIMES.contains(&event.time)).collect()
}
