//! Warnings about the work that a run's steps stopped waiting for.

use std::collections::HashSet;

use clickcast_model::{sidecar::Sidecar, text::cut, timeline::EventKind};

const MAX_LINES: usize = 10;
const MAX_NAME_CHARACTERS: usize = 120;

/// One warning for each step that left work pending. Work that an earlier step named is not named again.
pub fn pending_warnings(sidecar: &Sidecar) -> Vec<String> {
    let mut named = HashSet::new();
    let mut lines = Vec::new();
    for event in sidecar.events() {
        let EventKind::Pending { what } = &event.kind else { continue };
        let names: Vec<_> =
            what.iter().filter(|name| named.insert(*name)).map(|name| cut(name, MAX_NAME_CHARACTERS)).collect();
        if let Some(step) = event.step.and_then(|position| sidecar.steps.get(position)).filter(|_| !names.is_empty()) {
            let label = step.label.as_ref().unwrap_or(&step.action);
            lines.push(format!("pending after step {} ({label}): {}", step.index, names.join(", ")));
        }
    }
    if lines.len() > MAX_LINES {
        let more = lines.split_off(MAX_LINES).len();
        lines.push(format!("{more} more steps left work pending; see the sidecar's timeline"));
    }
    lines
}
