//! Tells which state of which page the browser is in.

use clickcast_model::Result;
use url::Url;

use super::Walk;
use crate::tour::{
    address::is_same_page,
    findings::{Key, State},
    snapshot::{PageSnapshot, page_url},
};

impl Walk<'_> {
    pub(super) fn page_at(&self, url: &Url) -> Option<usize> {
        let is_known =
            |state: &State| page_url(&state.url) == page_url(url) || self.for_reel && is_same_page(&state.url, url);
        self.found.states.iter().position(is_known)
    }

    /// The known page that a link leads to. The start page may have rewritten its address.
    pub(super) fn page_behind(&self, link: &Url) -> Option<usize> {
        self.page_at(link).or(is_same_page(link, &self.limits.start).then_some(0))
    }

    pub(super) fn current_page(&self) -> Option<usize> {
        self.here.as_ref().map(|(now, _)| self.found.states[*now].page)
    }

    pub(super) fn snapshot(&self) -> Option<&PageSnapshot> {
        self.here.as_ref().map(|(_, snapshot)| snapshot)
    }

    pub(super) fn is_on_site(&self, url: &Url) -> bool {
        url.origin() == self.home.origin() || !self.home.origin().is_tuple()
    }

    /// Takes a snapshot and returns the current state.
    pub(super) async fn look(&mut self) -> Result<usize> {
        let snapshot = PageSnapshot::take(self.session, &self.progress()).await?;
        self.enter_state(snapshot, None).await
    }

    /// Makes the snapshot's state the current one. `click` is the state, control and label that led here.
    pub(super) async fn enter_state(
        &mut self,
        snapshot: PageSnapshot,
        click: Option<(usize, &Key, String)>,
    ) -> Result<usize> {
        let (page, states) = (self.page_at(&snapshot.url), &mut self.found.states);
        let stayed = self.here.as_ref().is_some_and(|(before, _)| Some(states[*before].page) == page);
        let same = states.iter().position(|state| Some(state.page) == page && state.signature == snapshot.signature);
        let mut state = State {
            url: snapshot.url.clone(),
            title: snapshot.title.clone(),
            signature: snapshot.signature,
            page: states.len(),
            path: Vec::new(),
            opened_by: None,
        };
        let now = match (page, same, click) {
            (_, Some(same), _) if stayed => same,
            (Some(page), _, Some((from, key, label))) if stayed => {
                state.path = states[from].path.iter().chain([key]).cloned().collect();
                states.push(State { page, opened_by: Some(label), ..state });
                states.len() - 1
            }
            // The page changed by itself, or a dialog would not close. No click led here, so it is no new state.
            (Some(_), _, None) if stayed => self.here.as_ref().map_or(0, |(before, _)| *before),
            // A known URL is the same page, whatever it shows this time.
            (Some(page), ..) => {
                states[page].signature = snapshot.signature;
                page
            }
            (None, ..) => {
                states.push(state);
                states.len() - 1
            }
        };
        if page.is_none() {
            let is_start = self.found.states.len() == 1;
            if !is_start && self.is_on_site(&snapshot.url) {
                self.queue.push_back(now);
            }
            if is_start || !self.for_reel {
                self.found
                    .elements
                    .insert(now, snapshot.elements(self.described, self.session, &self.progress()).await?);
            }
        }
        if self.found.states[now].page == now {
            self.snapshots.insert(now, snapshot.clone());
        }
        self.here = Some((now, snapshot));
        Ok(now)
    }
}
