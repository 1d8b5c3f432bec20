//! Recognises a document that is only partly drawn. Whether the browser paints it before the rest comes is timing.

use clickcast_model::timeline::{Event, EventKind};

use crate::{Picture, area::Area};

/// The span from a document's navigation to the end of its step, if `time` is in one.
pub fn load_at(events: &[Event], time: f64) -> Option<[f64; 2]> {
    let step = events.iter().find_map(|event| match event.kind {
        EventKind::Step { end, .. } if (event.time..end).contains(&time) => Some(event.time..end),
        _ => None,
    })?;
    let mut in_step = events.iter().filter(|event| step.contains(&event.time));
    let navigation = in_step.clone().find(|event| matches!(event.kind, EventKind::Navigation { .. }))?;
    // A router's change of URL loads no document.
    let is_document =
        |event: &Event| matches!(&event.kind, EventKind::Request(request) if request.resource == "document");
    (navigation.time <= time && in_step.any(is_document)).then_some([navigation.time, step.end])
}

/// Whether `whole` only adds to `part` in this area: it has each edge of `part`, in the same place and colours.
pub fn is_part_of(part: &Picture, whole: &Picture, area: Area) -> bool {
    let width = part.width() as usize;
    let (part, whole) = (part.pixels(), whole.pixels());
    let is_kept = |a: usize, b: usize| part[a] == part[b] || (part[a] == whole[a] && part[b] == whole[b]);
    area.rows().all(|y| {
        (area.left..area.right).all(|x| {
            let at = y * width + x;
            (x + 1 == area.right || is_kept(at, at + 1)) && (y + 1 == area.bottom || is_kept(at, at + width))
        })
    })
}
