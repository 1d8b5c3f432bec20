//! The states that a tour has met, and the clicks between them.

use std::collections::HashMap;

use clickcast_model::tour::{DiscoveredElement, Skipped};
use url::Url;

use super::{
    caution::destination,
    snapshot::{Candidate, page_address, without_digits},
};

/// What makes two controls the same one to click, on this page or another.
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
    /// The state in which its address opens, which may be itself.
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
    /// Exactly where it began and ended.
    pub addresses: (Url, Url),
}

#[derive(Debug, Clone, Default)]
pub struct Visit {
    pub page: usize,
    pub clicks: usize,
    pub failures: usize,
}

/// What a tour found.
#[derive(Default)]
pub struct TourResults {
    pub states: Vec<State>,
    pub moves: Vec<Move>,
    pub visits: Vec<Visit>,
    /// By page.
    pub elements: HashMap<usize, Vec<DiscoveredElement>>,
    pub restraint: Skipped,
    pub warnings: Vec<String>,
}

pub fn key_of(seen: &Candidate, page: &Url) -> Key {
    // A link to a fragment of its own page may open a tab or a dialog, as a button would.
    let stays = |url: &Url| {
        page_address(url) == page_address(page)
            && url.fragment().is_some_and(|fragment| !fragment.starts_with(['/', '!']))
    };
    if let Some(url) = destination(&seen.details, page).filter(|url| !stays(url)) {
        return Key::Link(page_address(&url));
    }
    // Tabs that differ only in a number are still different tabs.
    let name = if seen.control.role == "tab" { seen.control.name.clone() } else { without_digits(&seen.control.name) };
    Key::Other { role: seen.control.role.clone(), name, family: seen.details.family.clone() }
}
