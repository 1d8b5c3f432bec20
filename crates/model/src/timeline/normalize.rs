//! A recording's events as a reader wants them: in order, with text that came and went as one event.

use std::collections::HashMap;

use super::{Event, EventKind, Gesture, RequestOutcome};

fn is_for_readers(kind: &EventKind) -> bool {
    match kind {
        EventKind::Pointer { gesture: Gesture::Move | Gesture::Drag, .. }
        | EventKind::Typing { .. }
        | EventKind::CaptureInfo(_)
        | EventKind::ReelHints(_)
        | EventKind::Tick => false,
        EventKind::Request(request) => {
            request.outcome() != RequestOutcome::Ok || matches!(request.resource.as_str(), "document" | "fetch" | "xhr")
        }
        _ => true,
    }
}

pub fn normalize(mut events: Vec<Event>) -> Vec<Event> {
    events.retain(|event| is_for_readers(&event.kind));
    events.sort_by(|a, b| a.time.total_cmp(&b.time));
    let mut kept: Vec<Event> = Vec::with_capacity(events.len());
    let mut on_screen = HashMap::new();
    for mut event in events {
        // A rolling recording repeats these.
        if event.kind.is_standing() && kept.iter().any(|earlier| earlier.kind == event.kind) {
            continue;
        }
        event.retime(|seconds| (seconds * 1e3).round() / 1e3);
        match &event.kind {
            EventKind::TextShown { text, .. } => drop(on_screen.insert(text.clone(), kept.len())),
            EventKind::TextGone { text, duration_ms: Some(stayed), cause: known, .. } => {
                // Text that a later step removes is reported under that step too.
                if let Some(Event { step, kind: EventKind::TextShown { duration_ms, cause, .. }, .. }) =
                    on_screen.remove(text).map(|position| &mut kept[position])
                {
                    (*duration_ms, *cause) = (Some(*stayed), known.clone());
                    if *step == event.step {
                        continue;
                    }
                }
            }
            _ => {}
        }
        kept.push(event);
    }
    kept
}
