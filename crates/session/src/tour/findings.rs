//! A tour's results: the page states that it found, and the clicks between them.

use std::collections::HashMap;

use clickcast_browser::Region;
use clickcast_model::tour::{DiscoveredElement, Skipped};
use url::Url;

use super::{
    caution::destination,
    snapshot::{Candidate, page_url, without_digits},
};

/// A control's identity: controls with equal keys count as the same one, on this page or another.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Link(Url),
    Other { role: String, name: String, family: String },
}

#[derive(Debug, Clone)]
pub struct State {
    pub url: Url,
    pub title: String,
    pub signature: u64,
    /// The index of the state that this URL opens in, which may be this one.
    pub page: usize,
    /// The clicks that lead from there to here, and the last one's label.
    pub path: Vec<Key>,
    pub opened_by: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Move {
    pub from: usize,
    pub to: usize,
    pub selector: String,
    pub label: String,
    /// The position in `visits` of the page that was being toured.
    pub visit: usize,
    pub step: usize,
    /// The exact URLs before and after the click.
    pub urls: (Url, Url),
}

#[derive(Debug, Clone, Default)]
pub struct Visit {
    pub page: usize,
    pub clicks: usize,
    pub failures: usize,
}

#[derive(Default)]
pub struct TourResults {
    pub states: Vec<State>,
    pub moves: Vec<Move>,
    pub visits: Vec<Visit>,
    /// Each page's elements, by the index of its state.
    pub elements: HashMap<usize, Vec<DiscoveredElement>>,
    pub restraint: Skipped,
    pub warnings: Vec<String>,
}

pub fn key_of(seen: &Candidate, page: &Url) -> Key {
    // A link to a fragment of its own page may open a tab or a dialog, as a button would.
    let stays = |url: &Url| {
        page_url(url) == page_url(page) && url.fragment().is_some_and(|fragment| !fragment.starts_with(['/', '!']))
    };
    if let Some(url) = destination(&seen.details, page).filter(|url| !stays(url)) {
        return Key::Link(page_url(&url));
    }
    // Tabs that differ only in a number are still different tabs.
    let name = if seen.control.role == "tab" { seen.control.name.clone() } else { without_digits(&seen.control.name) };
    // Every page has the site's menus, in markup that differs with the current section.
    let is_shared = matches!(seen.details.placement.region, Region::SiteMenu | Region::Margin) && !name.is_empty();
    let family = if is_shared { String::new() } else { seen.details.family.clone() };
    Key::Other { role: seen.control.role.clone(), name, family }
}
