//! Detects links that only redirect back. They may have changed data on the server, so similar links are skipped.

use clickcast_browser::LinkShape;
use clickcast_model::timeline::{Event, EventKind};
use url::Url;

use super::Walk;
use crate::tour::{
    caution::destination,
    snapshot::{Candidate, PageSnapshot},
};

fn shape_of(seen: &Candidate, page: &Url) -> Option<LinkShape> {
    LinkShape::of(&seen.control.name, &destination(&seen.details, page)?, page)
}

/// The HTTP statuses of a step's document requests.
fn document_statuses(events: &[Event]) -> Vec<u16> {
    let status = |event: &Event| match &event.kind {
        EventKind::Request(request) if request.resource == "document" => request.status,
        _ => None,
    };
    events.iter().filter_map(status).collect()
}

impl Walk<'_> {
    pub(super) fn is_like_redirected_link(&self, seen: &Candidate, page: &Url) -> bool {
        !self.redirected_back.is_empty()
            && shape_of(seen, page).is_some_and(|shape| self.redirected_back.iter().any(|known| known.is_like(&shape)))
    }

    /// Notes whether the click on `seen`, a control in `before`, redirected back. Call it after the next snapshot.
    pub(super) fn note_redirect(&mut self, seen: &Candidate, before: &PageSnapshot, events: &[Event]) {
        let (Some(target), Some((now, after))) = (destination(&seen.details, &before.url), &self.here) else { return };
        let Some(shape) = shape_of(seen, &before.url).filter(|_| !self.limits.allow_destructive) else { return };
        let statuses = document_statuses(events);
        let has_status = |wanted: &[u16]| statuses.iter().any(|status| wanted.contains(status));
        // The query may differ, since sites add a message to it.
        let is_same_page = after.url.path() == before.url.path();
        let is_at_target = after.url.path().trim_end_matches('/') == target.path().trim_end_matches('/')
            && target.query_pairs().all(|pair| after.url.query_pairs().any(|own| own == pair));
        // A page can send the browser back too, by a script or a refresh. 301 and 308 only give a page's proper URL.
        let was_sent_on = has_status(&[204, 205, 302, 303, 307]) || (statuses.len() > 1 && !has_status(&[301, 308]));
        let is_toured = self.found.visits.iter().any(|visit| visit.page == self.found.states[*now].page);
        if is_at_target || !was_sent_on || !(is_same_page || (is_toured && has_status(&[302, 303]))) {
            return;
        }
        if shape.names_record() {
            let warning = format!("the link {:?} only led back, so it may have changed data: {target}", seen.label());
            self.found.warnings.push(self.session.event_log.redact(&warning));
        }
        self.redirected_back.push(shape);
        for other in before.clickable() {
            if self.is_like_redirected_link(other, &before.url) {
                self.leave_alone_if_unsafe(other, &before.url);
            }
        }
    }
}
