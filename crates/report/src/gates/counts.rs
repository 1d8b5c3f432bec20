//! How many errors each step really had. A step's lists are capped, and so is the timeline, which counts what it drops.

use clickcast_model::{
    sidecar::{PAGE_STATE_LIMIT, Sidecar, StepRecord},
    timeline::{ConsoleLevel, EventClass, EventKind},
};

const CONSOLE_ERRORS: usize = 0;
const PAGE_ERRORS: usize = 1;
const NETWORK_FAILED: usize = 2;

/// For each step: its console errors, its page errors and its failed requests.
pub fn error_counts(sidecar: &Sidecar) -> Vec<[usize; 3]> {
    let mut recorded = vec![[0_usize; 3]; sidecar.steps.len()];
    let mut omitted = recorded.clone();
    for event in sidecar.events() {
        let (totals, which, count) = match &event.kind {
            EventKind::Console { level: ConsoleLevel::Error, .. } => (&mut recorded, CONSOLE_ERRORS, 1),
            EventKind::Exception { .. } => (&mut recorded, PAGE_ERRORS, 1),
            EventKind::Request(request) if request.error.is_some() => (&mut recorded, NETWORK_FAILED, 1),
            EventKind::Omitted { what, count } => match what {
                EventClass::ConsoleErrors => (&mut omitted, CONSOLE_ERRORS, *count),
                EventClass::Exceptions => (&mut omitted, PAGE_ERRORS, *count),
                EventClass::FailedRequests | EventClass::AbortedRequests => (&mut omitted, NETWORK_FAILED, *count),
                _ => continue,
            },
            _ => continue,
        };
        if let Some(step) = event.step.and_then(|position| totals.get_mut(position)) {
            step[which] = step[which].saturating_add(count);
        }
    }
    let total = |(position, step): (usize, &StepRecord)| {
        let lists =
            step.page_state.as_ref().map(|state| [&state.console_errors, &state.page_errors, &state.network_failed]);
        // A step without a page state, as after a crash, has only the timeline.
        std::array::from_fn(|which| {
            let listed = lists.map(|lists| lists[which].len());
            let known = listed.filter(|&listed| listed < PAGE_STATE_LIMIT);
            let count = known.unwrap_or(recorded[position][which].max(listed.unwrap_or_default()));
            count.saturating_add(omitted[position][which])
        })
    };
    sidecar.steps.iter().enumerate().map(total).collect()
}
