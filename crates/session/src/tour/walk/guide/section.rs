//! Shows what is in one section: an item of its list, its tabs, and a dialog or two.

use std::collections::HashSet;

use clickcast_browser::{Details, Region};
use clickcast_model::{
    Result,
    action::{Action, Scroll},
};

use super::{
    Effect, Offer,
    plan::{Plan, Share, Stop},
};
use crate::tour::{
    address::{Template, is_under, names_record},
    findings::Key,
    kind::{Kind, is_settings, reads_as_opener},
    snapshot::PageSnapshot,
    walk::{FAILURES_IN_A_ROW, Walk, aside, choice::offered},
};

/// The most buttons that are clicked on one page, where there are other pages to show.
const BUTTONS_PER_PAGE: usize = 2;
const TABS_PER_PAGE: usize = 4;
/// A site with no more pages than this has time for buttons that give no sign of what they do.
const SMALL_SITE_PAGES: usize = 4;
const SCROLL_PIXELS: i32 = 600;
/// Less than this below the viewport is only a footer.
const MIN_PIXELS_BELOW: u64 = 200;
const MAX_SCROLLS: usize = 3;

/// What has been shown of a section.
#[derive(Default)]
struct Tally {
    clicks: usize,
    items: usize,
    /// On the current page.
    buttons: usize,
    tabs: usize,
    /// In a section that has no page of its own, the controls that were there before it.
    outside: Option<HashSet<Key>>,
}

impl Walk<'_> {
    pub(super) async fn show(&mut self, plan: &mut Plan, share: Share, outside: Option<HashSet<Key>>) -> Result<()> {
        let mut tally = Tally { outside, ..Tally::default() };
        while self.may_click() && self.clicks() < share.clicks && plan.failures < FAILURES_IN_A_ROW {
            let (Some(page), Some(snapshot)) = (self.current_page(), self.snapshot()) else { break };
            let Some(offer) = self.pick(page, snapshot, plan, share, &tally) else { break };
            let blocked = self.found.restraint.blocked.len();
            let effect = self.follow(&offer.seen, plan).await?;
            tally.clicks += 1;
            tally.items += usize::from(offer.kind == Kind::Item);
            tally.tabs += usize::from(offer.kind == Kind::Tab);
            match effect {
                Effect::NewPage => (tally.buttons, tally.tabs, tally.outside) = (0, 0, None),
                Effect::Nothing if self.current_page() != Some(page) => return Ok(()),
                Effect::Nothing => {}
                Effect::InPlace(before) => {
                    // A page whose button tried to change data is likely to have more of them.
                    let was_blocked = self.found.restraint.blocked.len() > blocked;
                    let is_button = matches!(offer.kind, Kind::Panel | Kind::Button);
                    tally.buttons += if was_blocked { BUTTONS_PER_PAGE } else { usize::from(is_button) };
                    if is_button && self.plan_revealed_link(&offer, &before, plan) {
                        return Ok(());
                    }
                    self.close_overlay(&offer.seen, &before, plan).await?;
                }
            }
        }
        let is_read = tally.items > 0 || tally.clicks == 0 && (plan.shown > 0 || !self.limits.seeds.is_empty());
        if is_read && tally.outside.is_none() { self.scroll_down(plan).await } else { Ok(()) }
    }

    /// On a start page with no menu, a button that reveals links is one. Its first link is the next stop.
    fn plan_revealed_link(&self, button: &Offer, before: &PageSnapshot, plan: &mut Plan) -> bool {
        if plan.has_menu || plan.shown > 0 || !self.limits.seeds.is_empty() || !self.may_visit() {
            return false;
        }
        let is_place = |own: &Offer| {
            let is_listed = matches!(own.kind, Kind::Section | Kind::Subsection | Kind::Item | Kind::Link);
            own.is_link() && is_listed && !own.seen.details.placement.in_dialog
        };
        let mut stops =
            self.revealed(before).into_iter().filter(is_place).map(|own| Stop::new(&own, Some(button.key.clone()), 0));
        let Some(first) = stops.next() else { return false };
        plan.stops.push_front(first);
        plan.spare.extend(stops);
        true
    }

    pub(super) fn is_worth_revisiting(&self, page: usize, plan: &Plan) -> bool {
        let is_here = self.current_page() == Some(page);
        let snapshot = if is_here { self.snapshot() } else { self.snapshots.get(&page) };
        let next = snapshot.and_then(|own| self.pick(page, own, plan, self.share(1, 0, 0), &Tally::default()));
        // A button alone does not repay the way back, once the tour has shown a few pages.
        let is_short = is_here || self.found.visits.len() * 2 <= self.limits.pages.max(2);
        self.has_time()
            && self.clicks() + usize::from(!is_here) < self.limits.clicks
            && next.is_some_and(|offer| is_short || offer.is_link() || matches!(offer.kind, Kind::Item | Kind::Tab))
    }

    /// The control to click next. Those that stay on the page come first, if that leaves clicks for the others.
    fn pick(&self, page: usize, snapshot: &PageSnapshot, plan: &Plan, share: Share, tally: &Tally) -> Option<Offer> {
        let has_room = self.found.visits.len() < share.pages;
        let is_due = |offer: &Offer| {
            let is_repeat = match &offer.key {
                Key::Link(url) => {
                    (offer.kind == Kind::Item || names_record(url)) && plan.templates.contains(&Template::of(url))
                }
                Key::Other { .. } if offer.kind == Kind::Tab => tally.tabs >= TABS_PER_PAGE,
                Key::Other { .. } => {
                    self.is_family_spent(&offer.seen, snapshot) || plan.captions.contains(&self.caption_of(&offer.seen))
                }
            };
            // The buttons of a form are for filling it in, which a tour with other pages to show does not do.
            let fills_form =
                page != 0 && offer.seen.details.placement.in_form && matches!(offer.kind, Kind::Panel | Kind::Button);
            !is_repeat
                && !fills_form
                && (has_room || !plan.leads_away(offer))
                && !plan.has_stop(&offer.key)
                && !tally.outside.as_ref().is_some_and(|outside| outside.contains(&offer.key))
        };
        let offers: Vec<_> = self.offers(Some(snapshot)).into_iter().filter(is_due).collect();
        let first = |kind: Kind| offers.iter().find(|offer| offer.kind == kind);
        let opens_tab = |offer: &Offer| offer.seen.details.placement.opens_tab;
        let is_deeper = |offer: &Offer| matches!(&offer.key, Key::Link(url) if is_under(url, &snapshot.url));

        let is_item = |offer: &&Offer| {
            let is_list_shown = plan.lists.contains(&(page, offer.seen.details.family.clone()));
            let is_in_reach = tally.items == 0 || (tally.items == 1 && is_deeper(offer));
            offer.kind == Kind::Item
                && !opens_tab(offer)
                && !is_list_shown
                && is_in_reach
                && (has_room || self.limits.pages == 1)
        };
        let rank = |offer: &&Offer| (!offer.is_link(), !is_deeper(offer), !offer.seen.details.placement.is_heading);
        let item = offers.iter().filter(is_item).min_by_key(rank);
        let subsections: Vec<_> =
            offers.iter().filter(|offer| self.is_subsection(offer, snapshot, plan) && share.pages > 0).collect();

        let is_only_page = !plan.has_menu
            && page == 0
            && (plan.stops.is_empty() || !self.may_visit() || tally.buttons < BUTTONS_PER_PAGE);
        let is_small_site = self.found.visits.len() + plan.stops.len() <= SMALL_SITE_PAGES;
        let is_worth_trying =
            |offer: &&Offer| offer.kind == Kind::Button && (page == 0 || is_small_site || reads_as_opener(&offer.seen));
        let button = (first(Kind::Panel).or(offers.iter().find(is_worth_trying)))
            .or(first(Kind::Icon)
                .filter(|_| is_only_page && self.found.visits.len() == 1 && plan.shown + plan.stops.len() == 0))
            .filter(|_| is_only_page || tally.buttons < BUTTONS_PER_PAGE);
        let (tab, left) = (first(Kind::Tab), share.clicks.saturating_sub(self.clicks()));
        let needed = 2 * usize::from(item.is_some()) + subsections.len();
        let in_passing =
            tab.or(button.filter(|own| own.kind == Kind::Panel || !plan.has_menu)).filter(|_| left > needed);
        let link = || {
            let is_plain =
                |offer: &&Offer| offer.kind == Kind::Link && offer.seen.details.placement.region != Region::Prose;
            let fits = |offer: &&Offer| !plan.has_menu || (is_deeper(offer) && !opens_tab(offer));
            offers.iter().filter(is_plain).find(fits).filter(|_| tally.clicks == 0 && page != 0)
        };
        (in_passing.or(item.filter(|_| tally.items == 0)).or(tab).or(subsections.first().copied()).or(item))
            .or_else(link)
            .or(button)
            .cloned()
    }

    /// Whether it is an entry of a menu that this page has and the plan does not, and leads on rather than back up.
    fn is_subsection(&self, offer: &Offer, snapshot: &PageSnapshot, plan: &Plan) -> bool {
        let Details { family, placement, .. } = &offer.seen.details;
        let peers = || snapshot.controls.iter().filter(|other| other.details.family == *family).count();
        let is_entry = match (&offer.key, offer.kind) {
            (Key::Link(url), Kind::Section | Kind::Subsection) => !is_under(&snapshot.url, url),
            (Key::Link(_), Kind::MenuIcon) => {
                peers() > 2 && !self.snapshots.get(&0).is_some_and(|start| offered(start).contains(&offer.key))
            }
            (_, Kind::Section | Kind::Subsection) => placement.opens.is_none() && peers() > 2,
            _ => false,
        };
        is_entry
            && !placement.opens_tab
            && !is_settings(&offer.seen)
            && [&plan.captions, &plan.section_captions]
                .iter()
                .all(|captions| !captions.contains(&self.caption_of(&offer.seen)))
    }

    /// Scrolls a long page once, as one would to read it.
    pub(super) async fn scroll_down(&mut self, plan: &mut Plan) -> Result<()> {
        let is_long = self.snapshot().is_some_and(|snapshot| snapshot.below >= MIN_PIXELS_BELOW);
        let is_due = is_long && self.has_time() && plan.scrolled.len() < MAX_SCROLLS;
        if self.current_page().is_some_and(|page| is_due && plan.scrolled.insert(page)) {
            let scroll = Scroll { by: Some(SCROLL_PIXELS), ..Scroll::default() };
            self.execute(aside(Action::Scroll(scroll), "Scroll down"), false).await?;
            self.look().await?;
        }
        Ok(())
    }
}
