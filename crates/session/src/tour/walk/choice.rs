//! Which controls a tour clicks.

use clickcast_model::tour::LeftAlone;
use url::Url;

use super::Walk;
use crate::tour::{
    caution::objection,
    findings::{Key, key_of},
    snapshot::{Candidate, PageSnapshot, page_url},
};

/// A family of similar controls that is larger than this gets only `CLICKS_PER_FAMILY` clicks.
const LARGE_FAMILY: usize = 6;
const CLICKS_PER_FAMILY: usize = 2;

/// A key that groups similar controls. Buttons that look alike are similar only if they begin with the same verb.
fn family_of(seen: &Candidate) -> String {
    let verb = seen.control.name.split_whitespace().next().filter(|_| seen.control.role == "button");
    format!("{} {}", seen.details.family, verb.unwrap_or_default())
}

impl Walk<'_> {
    fn objection(&self, seen: &Candidate, page: &Url) -> Option<&'static str> {
        objection(&seen.control, &seen.details, page, self.limits.allow_destructive)
            .or_else(|| self.is_like_redirected_link(seen, page).then_some("a like link only redirected back"))
    }

    /// Whether the control is unsafe. If so, it is listed as left alone.
    pub(super) fn leave_alone_if_unsafe(&mut self, seen: &Candidate, page: &Url) -> bool {
        let Some(why) = self.objection(seen, page) else { return false };
        // The first link that redirected back is not clicked again, but was clicked once, so is not listed as skipped.
        if self.used.contains(&key_of(seen, page)) && self.is_like_redirected_link(seen, page) {
            return true;
        }
        let (left, role, name) = (&mut self.found.restraint.left_alone, seen.control.role.clone(), seen.label());
        if !left.iter().any(|earlier| earlier.name == name && earlier.role == role) {
            left.push(LeftAlone { page: page.to_string(), role, name, why: why.into() });
        }
        true
    }

    /// The controls of a state that are worth a click and safe, in order. The unsafe ones are noted.
    pub(super) fn candidates(
        &mut self,
        state: usize,
        snapshot: &PageSnapshot,
        is_new: impl Fn(&Key) -> bool,
    ) -> Vec<(usize, Key)> {
        let (for_reel, mut chosen) = (self.for_reel, Vec::new());
        for seen in snapshot.clickable() {
            let key = key_of(seen, &snapshot.url);
            if !is_new(&key) || chosen.contains(&(state, key.clone())) {
                continue;
            }
            if self.leave_alone_if_unsafe(seen, &snapshot.url) {
                continue;
            }
            let is_link = matches!(key, Key::Link(_));
            match &key {
                Key::Link(url) if *url == page_url(&snapshot.url) => continue,
                Key::Link(url) if self.page_at(url).is_some() => {
                    self.return_links.extend((!for_reel).then_some((state, key)));
                    continue;
                }
                _ if self.used.contains(&key) => continue,
                _ => {}
            }
            let family = family_of(seen);
            let is_menu = matches!(seen.control.role.as_str(), "tab" | "menuitem") || family.contains("nav,");
            if !is_menu
                && (for_reel || !is_link)
                && snapshot.controls.iter().filter(|other| family_of(other) == family).count() > LARGE_FAMILY
            {
                let clicks = self.family_clicks.entry(family).or_default();
                *clicks += 1;
                if *clicks > CLICKS_PER_FAMILY {
                    continue;
                }
            }
            chosen.push((state, key));
        }
        chosen
    }

    pub(super) fn page_at(&self, url: &Url) -> Option<usize> {
        self.found.states.iter().position(|state| page_url(&state.url) == page_url(url))
    }

    /// Finds the control with this key, if the current page offers it and it is safe.
    pub(super) fn usable(&self, page: usize, key: &Key) -> Option<(usize, Candidate)> {
        let (now, snapshot) = self.here.as_ref().filter(|(now, _)| self.found.states[*now].page == page)?;
        let offered = |seen: &&Candidate| key_of(seen, &snapshot.url) == *key;
        let is_safe = |seen: &&Candidate| self.objection(seen, &snapshot.url).is_none();
        snapshot.clickable().filter(offered).find(is_safe).map(|seen| (*now, seen.clone()))
    }
}
