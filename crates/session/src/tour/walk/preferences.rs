//! Notices that a click changed the language or the theme, or folded the menu away, and takes that back.

use clickcast_model::Result;

use super::{Walk, choice::offered};
use crate::tour::{
    findings::{Key, key_of},
    kind::{sections_in, without_locale},
    snapshot::{Candidate, PageSnapshot},
};

pub(super) fn is_preference_change(seen: &Candidate, before: &PageSnapshot, after: &PageSnapshot) -> bool {
    let (old, new) = (&before.appearance, &after.appearance);
    if without_locale(&before.url) != without_locale(&after.url) || new.dialogs > old.dialogs {
        return false;
    }
    let known = offered(before);
    let revealed: Vec<_> = offered(after).into_iter().filter(|key| !known.contains(key)).collect();
    let is_translated = old.language != new.language && !old.language.is_empty() && !new.language.is_empty();
    // The one new control may be the switch itself, under its other name.
    let is_recoloured = old.is_dark != new.is_dark && revealed.len() <= 1;
    let is_folded = !seen.details.placement.has_text
        && seen.control.role != "tab"
        && !revealed.iter().any(|key| matches!(key, Key::Link(_)))
        && after.controls.iter().all(|other| other.control.cover.is_none())
        && sections_in(before) > 2 * sections_in(after) + 1;
    is_translated || is_recoloured || is_folded
}

impl Walk<'_> {
    /// Clicks the switch again. Where it was one choice of a list, the page is opened anew, which may not be enough.
    pub(super) async fn undo_preference(
        &mut self,
        seen: &Candidate,
        before: &PageSnapshot,
        after: &PageSnapshot,
        visit: usize,
    ) -> Result<()> {
        let initial = self.current_page().and_then(|page| self.snapshots.get(&page)).map(offered).unwrap_or_default();
        let is_alike = |other: &&Candidate| other.details.family == seen.details.family;
        // The other choices of the popup that it was in.
        let choices = before.clickable().filter(is_alike).map(|other| key_of(other, &before.url));
        self.used.extend(choices.filter(|key| !initial.contains(key)));

        let same = after.clickable().find(|other| other.control.number == seen.control.number);
        let switch = same.or_else(|| after.clickable().filter(is_alike).find(|other| other.order == seen.order));
        if let Some(switch) = switch.filter(|switch| self.may_use(switch, &after.url)) {
            self.used.insert(key_of(switch, &after.url));
            self.send_click(switch, false, visit).await?;
            let now = PageSnapshot::take(self.session, &self.progress()).await?;
            if self.page_at(&now.url) == self.current_page() && !is_preference_change(seen, before, &now) {
                return self.enter_state(now, None).await.map(drop);
            }
        }
        self.open(&before.url, true).await?;
        if self.snapshot().is_some_and(|now| is_preference_change(seen, before, now)) {
            let warning =
                format!("the click on {:?} changed a preference that the tour could not set back", seen.label());
            self.found.warnings.push(self.session.event_log.redact(&warning));
        }
        Ok(())
    }
}
