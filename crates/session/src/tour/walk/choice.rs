//! Which controls a tour may click.

use std::collections::HashSet;

use clickcast_browser::Region;
use clickcast_model::tour::LeftAlone;
use url::Url;

use super::Walk;
use crate::tour::{
    caution::{destination, objection},
    findings::{Key, key_of},
    snapshot::{Candidate, PageSnapshot, page_url},
};

/// A family of similar controls that is larger than this gets only `CLICKS_PER_FAMILY` clicks.
pub(super) const LARGE_FAMILY: usize = 6;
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

    /// Whether the control is safe, and leads nowhere that `--include` or `--exclude` rules out.
    pub(super) fn may_use(&self, seen: &Candidate, page: &Url) -> bool {
        let stays = |url: &Url| page_url(url) == page_url(page) && self.limits.allows(page) == self.limits.allows(url);
        destination(&seen.details, page).is_none_or(|url| stays(&url) || self.limits.allows(&url))
            && self.objection(seen, page).is_none()
    }

    /// Whether the control is one of many alike, of which enough have been clicked.
    pub(super) fn is_family_spent(&self, seen: &Candidate, snapshot: &PageSnapshot) -> bool {
        let family = family_of(seen);
        self.family_clicks.get(&family).is_some_and(|clicks| *clicks >= CLICKS_PER_FAMILY)
            && snapshot.controls.iter().filter(|other| family_of(other) == family).count() > LARGE_FAMILY
    }

    pub(super) fn count_in_family(&mut self, seen: &Candidate) {
        *self.family_clicks.entry(family_of(seen)).or_default() += 1;
    }

    /// Finds the control with this key, if the current page offers it and the tour may use it.
    pub(super) fn usable(&self, key: &Key) -> Option<Candidate> {
        let snapshot = self.snapshot()?;
        let offered = snapshot.clickable().filter(|seen| key_of(seen, &snapshot.url) == *key);
        let in_site_menu = |seen: &&Candidate| seen.details.placement.region == Region::SiteMenu;
        // Of several links to one page, a menu's entry has the best name.
        let rank = |seen: &&Candidate| (!seen.details.placement.has_text, !in_site_menu(seen));
        offered.filter(|seen| self.may_use(seen, &snapshot.url)).min_by_key(rank).cloned()
    }
}

/// The keys of the controls that can be clicked. One under a banner counts as revealed when the banner goes.
pub(super) fn offered(snapshot: &PageSnapshot) -> HashSet<Key> {
    snapshot.clickable().map(|seen| key_of(seen, &snapshot.url)).collect()
}
