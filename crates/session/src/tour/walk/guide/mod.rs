//! The clicks of `auto`, in the order in which a person would show the site: each section of its menu, and one item
//! of each. `plan` lists the sections, this file goes to them, and `section` shows what is in one.

mod overlay;
mod plan;
mod section;

use clickcast_browser::Region;
use clickcast_model::{Result, tour::Traversal};

use self::plan::{Plan, Share, Stop};
use super::{Walk, choice::offered, click::Pressed};
use crate::tour::{
    address::{Template, names_record},
    findings::{Key, key_of},
    kind::{Kind, kind_of, sections_in},
    snapshot::{Candidate, PageSnapshot},
};

/// The maximum number of submenus between a section and its page.
const MAX_MENU_DEPTH: usize = 3;

/// A control that has not been clicked, and may be.
#[derive(Debug, Clone)]
struct Offer {
    seen: Candidate,
    key: Key,
    kind: Kind,
}

impl Offer {
    fn is_link(&self) -> bool {
        matches!(self.key, Key::Link(_))
    }
}

/// What a click was seen to do.
enum Effect {
    /// It failed, was undone, or led to a page that has been shown.
    Nothing,
    NewPage,
    /// It changed the page in place. This is the page as it was before.
    InPlace(PageSnapshot),
}

impl Walk<'_> {
    pub(super) async fn guide(&mut self) -> Result<()> {
        self.add_visit(0);
        let mut plan = Plan::default();
        let started = self.start(&mut plan).await;
        self.tolerate(started)?;
        if !self.limits.seeds.is_empty() {
            return self.show_seeds(&mut plan).await;
        }

        let mut revisits = Vec::new();
        while let Some(stop) = self.next_stop(&mut plan) {
            let shown = self.show_stop(&stop, &mut plan, &mut revisits).await;
            self.tolerate(shown)?;
        }
        revisits.extend(self.limits.allows(&self.home).then_some(0));
        for (position, page) in revisits.iter().enumerate() {
            let shown = self.revisit(*page, revisits.len() - position, &mut plan).await;
            self.tolerate(shown)?;
        }
        if plan.scrolled.is_empty() {
            let scrolled = self.scroll_down(&mut plan).await;
            self.tolerate(scrolled)?;
        }
        Ok(())
    }

    /// Clears the start page of banners, and plans the tour.
    async fn start(&mut self, plan: &mut Plan) -> Result<()> {
        self.note_unsafe();
        self.dismiss_banner(plan).await?;
        let Some(start) = self.snapshot().cloned() else { return Ok(()) };
        let anchors = start.clickable().filter(|seen| kind_of(seen, &start.url) == Kind::Anchor).count();
        plan.has_menu = sections_in(&start) + anchors > 1;
        // The view that the tour begins in has been seen.
        let current = start.clickable().filter(|seen| seen.details.placement.is_current);
        self.used.extend(current.map(|seen| key_of(seen, &start.url)).filter(|key| !matches!(key, Key::Link(_))));
        if !self.limits.seeds.is_empty() {
            return Ok(());
        }
        self.plan_stops(plan).await?;
        // With no menu to come back by, the start page's own controls come before its links.
        if !plan.has_menu && self.limits.allows(&self.home) {
            let has_stops = !plan.stops.is_empty() && self.may_visit();
            let clicks = if has_stops { self.clicks() + self.limits.clicks / 3 } else { self.limits.clicks };
            self.show(plan, Share { clicks, pages: 0 }, None).await?;
        }
        Ok(())
    }

    async fn show_stop(&mut self, stop: &Stop, plan: &mut Plan, revisits: &mut Vec<usize>) -> Result<()> {
        let Some(offer) = self.bring_up(stop, plan).await? else { return Ok(()) };
        let hidden = match self.enter(offer, plan).await? {
            Effect::Nothing => return Ok(()),
            Effect::NewPage => None,
            Effect::InPlace(before) => Some(offered(&before)),
        };
        plan.shown += 1;
        self.promote_shared_links(plan);
        if hidden.is_none() && self.limits.traversal == Traversal::Bfs {
            revisits.extend(self.current_page());
            return Ok(());
        }
        let share = self.share_of_section(plan);
        self.show(plan, share, hidden).await
    }

    /// Finds a stop's control: on this page if it is there, or else on the page that had it.
    async fn bring_up(&mut self, stop: &Stop, plan: &mut Plan) -> Result<Option<Offer>> {
        let is_at_hand = |key: &Key| self.usable(key).is_some();
        if !is_at_hand(&stop.key) && !stop.opener.as_ref().is_some_and(is_at_hand) {
            self.return_to(stop.page, plan).await?;
        }
        let opener = stop.opener.as_ref().and_then(|key| self.usable(key));
        if let Some(opener) = opener.filter(|opener| self.usable(&stop.key).is_none() && !opener.has("expanded")) {
            self.follow(&opener, plan).await?;
        }
        let (Some(seen), Some(snapshot)) = (self.usable(&stop.key), self.snapshot()) else { return Ok(None) };
        let offer = Offer { kind: kind_of(&seen, &snapshot.url), key: stop.key.clone(), seen };
        // A click on a submenu that has opened by itself would close it.
        let is_shown = offer.seen.has("expanded") || plan.captions.contains(&self.caption_of(&offer.seen));
        Ok((offer.is_link() || !is_shown).then_some(offer))
    }

    /// Clicks a section's control, and the first entry of any submenu that it opens.
    async fn enter(&mut self, mut offer: Offer, plan: &mut Plan) -> Result<Effect> {
        for _ in 0..MAX_MENU_DEPTH {
            let before = match self.follow(&offer.seen, plan).await? {
                Effect::InPlace(before) => before,
                other => return Ok(other),
            };
            let mut entries = self.revealed(&before);
            let is_entry = |own: &Offer| own.kind == Kind::Section || own.seen.control.role == "menuitem";
            let is_submenu = offer.kind != Kind::Tab
                && (offer.seen.details.placement.opens.is_some()
                    || (!entries.is_empty() && entries.iter().all(is_entry))
                    || self.is_overlaid(&before));
            entries.retain(|own| {
                let is_place = matches!(own.kind, Kind::Section | Kind::Subsection | Kind::Item | Kind::Link);
                let is_choice = is_entry(own) && (is_place || own.kind == Kind::Button);
                is_submenu && if own.is_link() { is_place } else { is_choice && !own.seen.details.placement.in_dialog }
            });
            entries.retain(|own| self.may_visit() || !plan.leads_away(own));
            // An entry that is named after its menu would give the same caption twice.
            entries.sort_by_key(|own| (!own.is_link(), own.seen.control.name == offer.seen.control.name));
            if entries.is_empty() {
                self.close_overlay(&offer.seen, &before, plan).await?;
                return Ok(Effect::InPlace(before));
            }
            let page = self.current_page().unwrap_or_default();
            let others = entries.drain(1..).filter(|own| own.is_link() && own.kind != Kind::Item);
            plan.spare.extend(others.map(|own| Stop::new(&own, Some(offer.key.clone()), page)));
            offer = entries.remove(0);
        }
        Ok(Effect::Nothing)
    }

    /// Comes back to a page for what is left to show on it. `pages` is how many such pages remain.
    async fn revisit(&mut self, page: usize, pages: usize, plan: &mut Plan) -> Result<()> {
        loop {
            let clicks = self.clicks();
            if !self.is_worth_revisiting(page, plan) {
                return Ok(());
            }
            if self.current_page() != Some(page) {
                self.return_to(page, plan).await?;
            }
            self.show(plan, self.share(pages, 0, 0), None).await?;
            // A button may have left the only page that there is to show.
            if plan.has_menu || self.found.visits.len() > 2 || self.clicks() == clicks {
                return Ok(());
            }
        }
    }

    /// Goes to a page by a link, or with none by the browser's own means.
    async fn return_to(&mut self, page: usize, plan: &mut Plan) -> Result<()> {
        let is_worth_a_click = |link: &Candidate| {
            let in_menu = link.details.placement.region == Region::SiteMenu;
            (in_menu || self.came_from != Some(page))
                && !link.control.name.is_empty()
                && !link.details.placement.opens_tab
        };
        let keys = self.snapshot().into_iter().flat_map(|here| here.clickable().map(|seen| key_of(seen, &here.url)));
        let leads_there = |key: &Key| matches!(key, Key::Link(url) if self.page_behind(url) == Some(page));
        let link = keys.filter(leads_there).filter_map(|key| self.usable(&key)).find(is_worth_a_click);
        if let Some(link) = link.filter(|_| self.current_page() != Some(page) && self.clicks() + 1 < self.limits.clicks)
        {
            self.follow(&link, plan).await?;
            if self.current_page() == Some(page) {
                return Ok(());
            }
        }
        self.reach(page).await
    }

    async fn show_seeds(&mut self, plan: &mut Plan) -> Result<()> {
        let seeds = &self.limits.seeds;
        let shown = self.show_alone(seeds.len() + 1, plan).await;
        self.tolerate(shown)?;
        for (position, seed) in seeds.iter().enumerate() {
            if self.may_visit() && self.open_seed(seed).await?.is_some_and(|page| self.add_visit(page)) {
                self.note_unsafe();
                let shown = self.show_alone(seeds.len() - position, plan).await;
                self.tolerate(shown)?;
            }
        }
        Ok(())
    }

    /// Shows the current page, as one of so many `pages` that the user named.
    async fn show_alone(&mut self, pages: usize, plan: &mut Plan) -> Result<()> {
        let (Some(page), clicks) = (self.current_page(), self.clicks()) else { return Ok(()) };
        let share = Share { pages: 0, ..self.share(pages, 0, 0) };
        self.show(plan, share, None).await?;
        if self.clicks() > clicks || plan.has_menu {
            return Ok(());
        }
        // A page with no menu and no buttons has only its links to show.
        for offer in self.offers(self.snapshot()) {
            let is_due = |walk: &Self| walk.may_click() && walk.clicks() < share.clicks;
            let url = self.found.states[page].url.clone();
            if matches!(offer.kind, Kind::Item | Kind::Link | Kind::Filter)
                && is_due(self)
                && self.may_use(&offer.seen, &url)
            {
                self.reach(page).await?;
                if let Some(link) = self.usable(&offer.key) {
                    self.follow(&link, plan).await?;
                }
            }
        }
        Ok(())
    }

    /// Clicks a control, and notes what that has shown.
    async fn follow(&mut self, seen: &Candidate, plan: &mut Plan) -> Result<Effect> {
        let (Some(from), Some(before)) = (self.current_page(), self.snapshot().cloned()) else {
            return Ok(Effect::Nothing);
        };
        let visit = self.visit_of(from).unwrap_or(self.found.visits.len() - 1);
        let pressed = self.press(seen, visit).await?;
        plan.failures = if pressed == Pressed::Failed { plan.failures + 1 } else { 0 };
        let Pressed::Reached(state) = pressed else { return Ok(Effect::Nothing) };
        self.count_in_family(seen);
        plan.captions.insert(self.caption_of(seen));
        self.note_unsafe();
        let (page, key) = (self.found.states[state].page, key_of(seen, &before.url));
        let url = self.found.states[page].url.clone();
        let is_item = kind_of(seen, &before.url) == Kind::Item;
        if is_item {
            plan.lists.insert((from, seen.details.family.clone()));
        }
        if page == from {
            return Ok(if matches!(key, Key::Link(_)) { Effect::Nothing } else { Effect::InPlace(before) });
        }
        if is_item || names_record(&url) {
            plan.templates.insert(Template::of(&url));
        }
        if !matches!(key, Key::Link(_)) {
            plan.navigating.insert(seen.details.family.clone());
        }
        let counts = self.limits.seeds.is_empty() && self.may_visit() && self.is_on_site(&url);
        Ok(if counts && self.add_visit(page) && self.current_page() == Some(page) {
            Effect::NewPage
        } else {
            Effect::Nothing
        })
    }

    /// Lists the current page's unsafe controls as left alone.
    fn note_unsafe(&mut self) {
        let Some(snapshot) = self.snapshot().cloned() else { return };
        for seen in snapshot.clickable() {
            self.leave_alone_if_unsafe(seen, &snapshot.url);
        }
    }

    /// A page's controls that would show something new, in the document's order.
    fn offers(&self, snapshot: Option<&PageSnapshot>) -> Vec<Offer> {
        let Some(snapshot) = snapshot else { return Vec::new() };
        let offer = |seen: &Candidate| {
            let key = key_of(seen, &snapshot.url);
            let is_shown = match &key {
                Key::Link(url) => self.page_behind(url).is_some(),
                Key::Other { .. } => seen.details.placement.is_current || seen.has("expanded"),
            };
            (!is_shown && !self.used.contains(&key) && self.may_use(seen, &snapshot.url)).then(|| Offer {
                kind: kind_of(seen, &snapshot.url),
                key,
                seen: seen.clone(),
            })
        };
        let mut offers: Vec<_> = snapshot.clickable().filter_map(offer).collect();
        offers.sort_by_key(|offer| offer.seen.order);
        offers
    }

    fn revealed(&self, before: &PageSnapshot) -> Vec<Offer> {
        // A menu's entry is new even if the page had another link to the same place.
        let was_there = |offer: &Offer| {
            let is_like = |old: &&Candidate| !offer.is_link() || old.details.family == offer.seen.details.family;
            before.clickable().filter(is_like).any(|old| key_of(old, &before.url) == offer.key)
        };
        self.offers(self.snapshot()).into_iter().filter(|offer| !was_there(offer)).collect()
    }
}
