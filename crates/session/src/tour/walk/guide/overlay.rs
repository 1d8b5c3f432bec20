//! Closes the banners, dialogs and popups that stand between a tour and the page.

use clickcast_browser::Opens;
use clickcast_model::{Result, patterns};

use super::{Offer, plan::Plan};
use crate::tour::{
    findings::key_of,
    kind::Kind,
    snapshot::{Candidate, PageSnapshot},
    walk::{Walk, choice::offered},
};

patterns! {
    CLOSES = r"(?i-u)^(close|cancel|dismiss|reject|decline|skip|not now|no,? thanks|got it)\b|^(x|x icon|(?u:×|✕|✖))$";
}

fn closes(offer: &&Offer) -> bool {
    !offer.is_link() && CLOSES.is_match(&offer.seen.control.name)
}

impl Walk<'_> {
    /// Answers a dialog or banner that covers the start page.
    pub(super) async fn dismiss_banner(&mut self, plan: &mut Plan) -> Result<()> {
        let Some(start) = self.snapshot() else { return Ok(()) };
        let covered = start.controls.iter().filter(|seen| seen.control.cover.is_some()).count();
        let offers = self.offers(Some(start));
        let mut buttons: Vec<_> = offers.iter().filter(|own| !own.is_link() && own.kind != Kind::Preference).collect();
        if buttons.iter().any(|own| own.seen.details.placement.in_dialog) {
            buttons.retain(|own| own.seen.details.placement.in_dialog);
        } else if covered * 2 < start.controls.len() {
            return Ok(());
        }
        if let Some(answer) = buttons.iter().copied().find(closes).or(buttons.first().copied()) {
            self.follow(&answer.seen, plan).await?;
        }
        Ok(())
    }

    /// How many of the controls that could be clicked `before` are covered now.
    fn covered_since(&self, before: &PageSnapshot) -> usize {
        let (Some(now), known) = (self.snapshot(), offered(before)) else { return 0 };
        now.controls
            .iter()
            .filter(|seen| seen.control.cover.is_some() && known.contains(&key_of(seen, &now.url)))
            .count()
    }

    /// Whether a dialog, of any markup, has opened since `before`.
    pub(super) fn is_overlaid(&self, before: &PageSnapshot) -> bool {
        self.snapshot().is_some_and(|now| now.appearance.dialogs > before.appearance.dialogs)
            || self.covered_since(before) * 2 > offered(before).len()
    }

    /// Closes the dialog or popup that a click on `opener` has opened, if it has opened one.
    pub(super) async fn close_overlay(
        &mut self,
        opener: &Candidate,
        before: &PageSnapshot,
        plan: &mut Plan,
    ) -> Result<()> {
        let has_changed = self.snapshot().is_some_and(|now| now.signature != before.signature);
        let is_popup = has_changed && opener.details.placement.opens == Some(Opens::Popup);
        if !is_popup && !self.is_overlaid(before) {
            return Ok(());
        }
        self.press_escape().await?;
        if !self.is_overlaid(before) {
            return Ok(());
        }
        let closer = self.snapshot().and_then(|now| {
            // A Close button that was there before closes something else.
            let is_new = |seen: &Candidate| !offered(before).contains(&key_of(seen, &now.url));
            let is_closer =
                |seen: &&Candidate| CLOSES.is_match(&seen.control.name) && is_new(seen) && self.may_use(seen, &now.url);
            now.clickable().filter(is_closer).min_by_key(|seen| !seen.details.placement.in_dialog).cloned()
        });
        if let Some(closer) = closer {
            self.follow(&closer, plan).await?;
        }
        if self.is_overlaid(before) && self.may_click() {
            self.open(&before.url, true).await?;
        }
        Ok(())
    }
}
