//! Lists a site's sections, and shares the tour's clicks and pages between them.

use std::collections::{HashSet, VecDeque};

use clickcast_model::Result;

use super::{Effect, Offer};
use crate::tour::{
    address::{Template, is_under, names_record, segments},
    findings::{Key, key_of},
    kind::{Kind, is_settings},
    snapshot::Candidate,
    walk::{FAILURES_IN_A_ROW, Walk, choice::LARGE_FAMILY},
};

/// A section's name has at most this many words. A longer one is an item's title.
const SECTION_WORDS: usize = 3;
/// This many entries of a menu that differ only in an id are a list, such as one of projects.
const LIST_ENTRIES: usize = 3;
/// This many sections are reached even if that leaves nothing for their items.
const SHORT_MENU: usize = 6;

/// A section that the tour has yet to show.
#[derive(Debug, Clone)]
pub struct Stop {
    pub key: Key,
    /// The control that reveals it.
    pub opener: Option<Key>,
    /// The page on which it was seen.
    pub page: usize,
    is_submenu: bool,
}

impl Stop {
    pub(super) fn new(offer: &Offer, opener: Option<Key>, page: usize) -> Self {
        let is_submenu = !offer.is_link() && offer.seen.details.placement.opens.is_some();
        Self { key: offer.key.clone(), opener, page, is_submenu }
    }

    fn needs_page(&self) -> bool {
        self.is_submenu || matches!(self.key, Key::Link(_))
    }

    fn clicks(&self) -> usize {
        1 + usize::from(self.opener.is_some()) + usize::from(self.is_submenu)
    }
}

#[derive(Debug, Default)]
pub struct Plan {
    /// The site has a menu, so its sections can be reached from one another.
    pub has_menu: bool,
    pub stops: VecDeque<Stop>,
    /// The other entries of submenus, for a tour that would otherwise be short.
    pub spare: VecDeque<Stop>,
    /// How many sections have been shown.
    pub shown: usize,
    /// The kinds of item that have been shown, by their addresses, and by their page and family.
    pub templates: HashSet<Template>,
    pub lists: HashSet<(usize, String)>,
    /// The families of buttons that were seen to lead to another page.
    pub navigating: HashSet<String>,
    /// The captions of the menu's sections, and of the clicks so far. To a viewer, the same caption is a repeat.
    pub section_captions: HashSet<String>,
    pub captions: HashSet<String>,
    pub scrolled: HashSet<usize>,
    /// Clicks that have failed in a row.
    pub failures: usize,
}

impl Plan {
    pub(super) fn leads_away(&self, offer: &Offer) -> bool {
        offer.is_link() || self.navigating.contains(&offer.seen.details.family)
    }

    pub fn has_stop(&self, key: &Key) -> bool {
        self.stops.iter().any(|stop| stop.key == *key)
    }

    fn add<'a>(&mut self, offers: impl IntoIterator<Item = &'a Offer>, opener: Option<&Key>) {
        for offer in offers {
            if !self.has_stop(&offer.key) {
                self.stops.push_back(Stop::new(offer, opener.cloned(), 0));
            }
        }
    }
}

/// The tour's totals of clicks and pages at which a section must end.
#[derive(Debug, Clone, Copy)]
pub struct Share {
    pub clicks: usize,
    pub pages: usize,
}

fn template_of(offer: &Offer) -> Option<Template> {
    if let Key::Link(url) = &offer.key { Some(Template::of(url)) } else { None }
}

fn is_record(offer: &Offer) -> bool {
    matches!(&offer.key, Key::Link(url) if names_record(url))
}

/// Whether icons stand below a drawer's button. Then the drawer is in view already, and the button only widens it.
fn heads_rail(drawer: &Offer, offers: &[Offer]) -> bool {
    let own = drawer.seen.details.area;
    let is_below = |other: &&Offer| {
        let area = other.seen.details.area;
        matches!(other.kind, Kind::MenuIcon | Kind::Preference) && area.y > own.y && (area.x - own.x).abs() < own.width
    };
    offers.iter().filter(is_below).count() > 1
}

/// A menu's entries, with the top level first, and one of any list of records among them.
fn menu_entries<'a>(offers: &'a [Offer], kinds: &[Kind]) -> Vec<&'a Offer> {
    let all: Vec<_> = offers.iter().filter(|offer| kinds.contains(&offer.kind)).collect();
    let is_repeat = |offer: &Offer| {
        let alike: Vec<_> = all.iter().filter(|other| template_of(other) == template_of(offer)).collect();
        alike.len() >= LIST_ENTRIES && alike.len() + 1 < all.len() && alike[0].key != offer.key
    };
    let mut entries: Vec<_> = all.iter().copied().filter(|offer| !(is_record(offer) && is_repeat(offer))).collect();
    entries.retain(|offer| !offer.seen.details.placement.opens_tab);
    entries.sort_by_key(|offer| (is_settings(&offer.seen), offer.seen.details.placement.level.max(1)));
    entries
}

impl Walk<'_> {
    /// Lists the start page's sections. Where it has no menu, its tabs and links stand in.
    pub(super) async fn plan_stops(&mut self, plan: &mut Plan) -> Result<()> {
        let offers = self.offers(self.snapshot());
        let of_kind = |kind: Kind| offers.iter().filter(move |offer| offer.kind == kind);
        let is_allowed = self.limits.allows(&self.home);
        let mut sections = menu_entries(&offers, &[Kind::Section]);
        // A link to a page above the start, such as a logo's, leads out of what the user asked to see.
        sections.sort_by_key(|offer| matches!(&offer.key, Key::Link(url) if is_under(&self.home, url)));
        // In an app of one page, the tabs matter more than the few links above them.
        if is_allowed && of_kind(Kind::Tab).count() >= sections.len() {
            plan.add(of_kind(Kind::Tab), None);
        }
        if plan.stops.len() + sections.len() < 3 {
            plan.add(of_kind(Kind::Anchor), None);
        }
        plan.section_captions.extend(sections.iter().map(|offer| self.caption_of(&offer.seen)));
        // A tour that starts at one project is about that project, so its own menu comes before the site's.
        let mut own_menu = menu_entries(&offers, &[Kind::Subsection]);
        let is_below = |offer: &&Offer| matches!(&offer.key, Key::Link(url) if is_under(url, &self.home));
        if !segments(&self.home).is_empty() && own_menu.iter().copied().filter(is_below).count() >= LIST_ENTRIES {
            plan.add(own_menu.iter().copied().filter(is_below), None);
        }
        plan.add(sections, None);

        if !plan.has_menu {
            let rail: Vec<_> = of_kind(Kind::MenuIcon).filter(|offer| offer.is_link()).collect();
            if rail.len() >= LIST_ENTRIES {
                plan.add(rail, None);
                plan.has_menu = true;
            } else if let Some(drawer) = of_kind(Kind::Drawer).find(|drawer| !heads_rail(drawer, &offers))
                && self.limits.pages > 1
                && plan.stops.len() < 2
                && let Effect::InPlace(before) = self.follow(&drawer.seen, plan).await?
            {
                let revealed = self.revealed(&before);
                let entries = menu_entries(&revealed, &[Kind::Section, Kind::Subsection, Kind::Item, Kind::Link]);
                plan.has_menu = entries.len() > 1;
                if entries.is_empty() {
                    self.close_overlay(&drawer.seen, &before, plan).await?;
                }
                plan.add(entries, Some(&drawer.key));
            }
        }
        if !plan.has_menu || plan.stops.is_empty() {
            // The buttons beside a menu's links are its tools.
            if own_menu.iter().filter(|offer| offer.is_link()).count() > 1 {
                own_menu.retain(|offer| offer.is_link());
            }
            plan.add(own_menu, None);
            plan.add(self.content_links(&offers), None);
            plan.add(of_kind(Kind::Popup).filter(|offer| offer.seen.details.placement.has_text), None);
        }
        // What the user included is wanted wherever its link stands.
        if !self.limits.include.is_empty() && !plan.stops.iter().any(|stop| matches!(stop.key, Key::Link(_))) {
            let first = offers.iter().find(|offer| offer.is_link() && offer.kind != Kind::Preference);
            plan.stops.extend(first.map(|offer| Stop::new(offer, None, 0)));
            plan.stops.rotate_right(usize::from(first.is_some()));
        }
        Ok(())
    }

    /// The links of a page that has no menu: each one that reads as a section, and one of each list of items.
    fn content_links<'a>(&self, offers: &'a [Offer]) -> Vec<&'a Offer> {
        let mut links: Vec<_> = offers.iter().filter(|offer| matches!(offer.kind, Kind::Item | Kind::Link)).collect();
        if links.is_empty() {
            links.extend(offers.iter().filter(|offer| offer.kind == Kind::Filter));
        }
        let home = segments(&self.home);
        let is_alike = |one: &Offer, other: &Offer| {
            one.seen.details.family == other.seen.details.family && template_of(one) == template_of(other)
        };
        let is_section = |offer: &Offer| {
            let Key::Link(url) = &offer.key else { return false };
            let own = segments(url);
            let is_few = links.iter().filter(|other| is_alike(offer, other)).count() <= LARGE_FAMILY;
            let is_near = own.len() <= 1 || (is_few && home.starts_with(&own[..own.len() - 1]));
            is_near && !names_record(url) && offer.seen.control.name.split_whitespace().count() <= SECTION_WORDS
        };
        let (mut chosen, mut items): (Vec<&Offer>, Vec<&Offer>) =
            links.iter().copied().partition(|offer| is_section(offer));
        // A lone link beside a list is one of its tools, and the list is what the page is about.
        if chosen.len() == 1 && items.iter().any(|offer| offer.kind == Kind::Item) {
            items.append(&mut chosen);
        }
        items.sort_by_key(|offer| offer.kind != Kind::Item);
        let sections = chosen.len();
        for item in items {
            let is_in_list = |other: &&Offer| {
                let is_same_row_kind = item.kind == Kind::Item && item.seen.details.family == other.seen.details.family;
                is_same_row_kind || (item.is_link() && !is_section(item) && template_of(item) == template_of(other))
            };
            if !chosen[sections..].iter().any(is_in_list) {
                chosen.push(item);
            }
        }
        chosen
    }

    /// Links that stand in the same place here as on the start page are a menu, whatever their markup.
    pub(super) fn promote_shared_links(&self, plan: &mut Plan) {
        let (Some(start), Some(here)) = (self.snapshots.get(&0), self.snapshot()) else { return };
        if plan.has_menu || self.current_page() == Some(0) {
            return;
        }
        let is_shared = |offer: &&Offer| {
            let is_same = |other: &Candidate| {
                (&other.control.name, &other.details.family) == (&offer.seen.control.name, &offer.seen.details.family)
                    && key_of(other, &start.url) == offer.key
            };
            matches!(offer.kind, Kind::Item | Kind::Link | Kind::Filter)
                && !is_record(offer)
                && start.clickable().any(is_same)
        };
        let offers = self.offers(Some(here));
        let shared: Vec<_> = offers.iter().filter(is_shared).filter(|offer| offer.is_link()).collect();
        plan.add(shared.iter().copied(), None);
        plan.stops.make_contiguous().sort_by_key(|stop| !shared.iter().any(|offer| offer.key == stop.key));
    }

    pub(super) fn next_stop(&self, plan: &mut Plan) -> Option<Stop> {
        let is_due = |stop: &Stop| {
            let is_shown = matches!(&stop.key, Key::Link(url) if self.page_at(url).is_some());
            let is_affordable = self.clicks() + 1 + usize::from(stop.is_submenu) <= self.limits.clicks;
            let has_room = self.may_visit() || (!stop.needs_page() && plan.navigating.is_empty());
            !is_shown && !self.used.contains(&stop.key) && is_affordable && has_room
        };
        plan.stops.retain(is_due);
        plan.spare.retain(is_due);
        let is_short = self.found.visits.len() * 2 <= self.limits.pages;
        let next = plan.stops.pop_front().or_else(|| plan.spare.pop_front().filter(|_| is_short));
        // After a run of failures the page may be stuck, but the next section is still worth one try.
        plan.failures = plan.failures.min(FAILURES_IN_A_ROW - 1);
        next.filter(|_| self.may_click())
    }

    /// The share of the section that was just entered. Enough is kept to reach those that follow.
    pub(super) fn share_of_section(&self, plan: &Plan) -> Share {
        // A long menu gets two thirds of the tour, so that its first sections are still seen in depth.
        let budget = if plan.stops.iter().any(Stop::needs_page) {
            self.limits.clicks.min(self.limits.pages - 1)
        } else {
            self.limits.clicks
        };
        let ahead = plan.stops.iter().take((budget * 2).div_ceil(3).max(SHORT_MENU).saturating_sub(plan.shown));
        let pages = ahead.clone().filter(|stop| stop.needs_page() || !plan.navigating.is_empty()).count();
        self.share(ahead.len() + 1, ahead.map(Stop::clicks).sum(), pages)
    }

    /// One of so many equal `parts` of what is left, less the `clicks` and `pages` that are reserved.
    pub(super) fn share(&self, parts: usize, clicks: usize, pages: usize) -> Share {
        let part = |used: usize, limit: usize, kept: usize| used + limit.saturating_sub(used + kept).div_ceil(parts);
        Share {
            clicks: part(self.clicks(), self.limits.clicks, clicks),
            pages: part(self.found.visits.len(), self.limits.pages, pages),
        }
    }
}
