//! Makes one click under the guard, and records where it led.

use clickcast_model::{
    Result,
    action::{self, Action, Button},
    step::Step,
    text::cut,
};

use super::{Walk, ends_the_tour, preferences::is_preference_change};
use crate::{
    session::Executed,
    tour::{
        findings::{Key, Move, key_of},
        kind::{Kind, kind_of},
        snapshot::{Candidate, PageSnapshot},
    },
};

const CAPTION_LIMIT: usize = 60;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Pressed {
    Failed,
    /// It changed a preference or left the tour's addresses, so it is taken back and is not on the map.
    Undone,
    /// The state that it led to. One in a new tab has been closed again.
    Reached(usize),
}

impl Walk<'_> {
    /// The control's name as a viewer would say it. It is redacted before it is cut, or half of a secret would stay.
    pub(super) fn caption_of(&self, seen: &Candidate) -> String {
        let placement = &seen.details.placement;
        let name = self.session.event_log.redact(placement.short_name.as_ref().unwrap_or(&seen.control.name));
        if name.is_empty() {
            let is_drawer = self.snapshot().is_some_and(|here| kind_of(seen, &here.url) == Kind::Drawer);
            return if is_drawer { "Menu".into() } else { seen.label() };
        } else if placement.has_text {
            return cut(&name, CAPTION_LIMIT);
        }
        // An icon's name was written for screen readers, or is its picture's.
        let name = cut(name.strip_suffix(" icon").unwrap_or(&name), CAPTION_LIMIT);
        name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect()
    }

    /// Clicks, and counts the click in `visit`. `None` if the control has gone or no clicks are left.
    pub(super) async fn send_click(
        &mut self,
        seen: &Candidate,
        is_link: bool,
        visit: usize,
    ) -> Result<Option<(String, Executed)>> {
        if !self.may_click() {
            return Ok(None);
        }
        let progress = self.progress();
        let selector = match seen.selector(self.session, &progress).await {
            Err(error) if !ends_the_tour(&error) => return Ok(None),
            other => other?,
        };
        self.session.page.guard(&self.home, self.limits.allow_destructive, &progress).await?;
        let click = Action::Click(action::Click { selector: selector.clone().into(), button: Button::Left });
        let timeout_ms = Some(self.limits.click_timeout.as_millis().max(1) as u32);
        let step = Step { label: Some(self.caption_of(seen)), optional: true, timeout_ms, ..click.into() };
        let executed = self.execute(step, !is_link).await?;
        let counts = &mut self.found.visits[visit];
        *if executed.error.is_some() { &mut counts.failures } else { &mut counts.clicks } += 1;
        Ok(Some((selector, executed)))
    }

    /// Clicks a control of the current snapshot.
    pub(super) async fn press(&mut self, seen: &Candidate, visit: usize) -> Result<Pressed> {
        let Some((from, before)) = self.here.clone().filter(|_| self.may_click()) else { return Ok(Pressed::Failed) };
        let (key, page) = (key_of(seen, &before.url), self.found.states[from].page);
        self.used.insert(key.clone());
        let Some((selector, Executed { error, events, .. })) =
            self.send_click(seen, matches!(key, Key::Link(_)), visit).await?
        else {
            return self.look().await.map(|_| Pressed::Failed);
        };
        let after = PageSnapshot::take(self.session, &self.progress()).await?;
        let has_popup = self.session.page.tabs().len() > 1;
        // A script or a redirect can lead where no link says.
        if self.page_at(&after.url).is_none() && !self.limits.allows(&after.url) {
            if has_popup {
                self.session.page.close_popups().await;
                self.look().await?;
            } else {
                // A script may have replaced the history's entry, and then Back would leave the site.
                self.open(&before.url, true).await?;
            }
            return Ok(Pressed::Undone);
        }
        if !has_popup && is_preference_change(seen, &before, &after) {
            return self.undo_preference(seen, &before, &after, visit).await.map(|()| Pressed::Undone);
        }

        let urls = (before.url.clone(), after.url.clone());
        let to = self.enter_state(after, Some((from, &key, seen.label()))).await?;
        self.note_redirect(seen, &before, &events);
        let is_known =
            self.found.moves.iter().any(|made| (made.from, made.to, &made.selector) == (from, to, &selector));
        if error.is_none() && to != from && !is_known {
            self.found.moves.push(Move { from, to, selector, label: seen.label(), visit, step: self.steps - 1, urls });
        }
        if has_popup {
            self.session.page.close_popups().await;
            self.look().await?;
        }
        if self.current_page() != Some(page) {
            self.came_from = Some(page);
        }
        Ok(if error.is_some() { Pressed::Failed } else { Pressed::Reached(to) })
    }
}
