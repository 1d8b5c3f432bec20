//! Puts Playwright's steps on a timeline.

use clickcast_model::{
    patterns,
    sidecar::{PageState, StepErrorCode, StepRecord},
    timeline::{Event, EventKind},
};
use serde_json::Map;

use crate::attempt::steps::Step;

/// How long after a step its effect may reach the screen, in seconds.
const AFTERMATH: f64 = 0.5;

patterns! { TIMEOUT = r"(?i)timeout (of )?\d+ms exceeded"; }

/// Playwright's errors have no codes, only messages.
pub fn error_code(message: &str) -> StepErrorCode {
    match message {
        _ if message.contains("strict mode violation") => StepErrorCode::SelectorAmbiguous,
        _ if message.contains("net::ERR_") => StepErrorCode::NavigationError,
        _ if message.contains("element(s) not found") => StepErrorCode::LocatorMissing,
        _ if TIMEOUT.is_match(message) => StepErrorCode::Timeout,
        _ => StepErrorCode::Other,
    }
}

/// When each step's part of the recording ends. Playwright does not wait for a paint, as ours does.
pub fn shown_until(steps: &[Step], last_frame: f64) -> Vec<f64> {
    let limits = steps.iter().skip(1).map(|next| next.start).chain([last_frame]);
    steps.iter().zip(limits).map(|(step, limit)| limit.min(step.end + AFTERMATH).max(step.end)).collect()
}

/// The events in the order in which a recording holds them, each step's own after the rest, and a record of each step.
/// What happens between two steps belongs to the first, which most likely set it off.
pub fn interleave(
    steps: &[Step],
    shown_until: &[f64],
    error_codes: &[Option<StepErrorCode>],
    mut events: Vec<Event>,
    hold: f64,
) -> (Vec<Event>, Vec<StepRecord>) {
    events.sort_by(|a, b| a.time.total_cmp(&b.time));
    let (mut ordered, mut records, mut url) = (Vec::new(), Vec::new(), String::new());
    for (index, step) in steps.iter().enumerate() {
        let until = steps.get(index + 1).map_or(f64::INFINITY, |next| next.start);
        let own = events.drain(..events.partition_point(|event| event.time < until));
        let own: Vec<_> = own.map(|event| Event { step: Some(index), ..event }).collect();
        let mut cursor_xy = None;
        for event in &own {
            match &event.kind {
                EventKind::Navigation { url: now } => url.clone_from(now),
                EventKind::Pointer { at, .. } => cursor_xy = Some([at.x as i32, at.y as i32]),
                _ => {}
            }
        }
        let Step { action, caption, start, end, status, error, .. } = step.clone();
        records.push(StepRecord {
            index,
            action: action.clone(),
            args: Map::new(),
            status,
            duration_ms: ((end - start) * 1e6).round() / 1e3,
            frames: Vec::new(),
            label: Some(caption.clone()),
            cursor_xy,
            page_state: Some(PageState::new(String::new(), url.clone(), &own)),
            error,
            skip_reason: None,
            error_code: error_codes[index],
        });
        ordered.extend(own);
        let kind = EventKind::Step { action: action.into(), caption, status, end: shown_until[index], hold };
        ordered.push(Event { time: start, step: Some(index), kind });
    }
    ordered.extend(events);
    (ordered, records)
}
