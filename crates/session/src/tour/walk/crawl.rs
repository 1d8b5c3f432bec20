//! The clicks of `explore`: every control of a page in turn, and then the next page of the queue.

use std::collections::{HashMap, VecDeque};

use clickcast_browser::Region;
use clickcast_model::{Result, tour::Traversal};

use super::{FAILURES_IN_A_ROW, Walk, choice::offered, click::Pressed};
use crate::tour::{
    address::{Template, names_record},
    findings::{Key, State, key_of},
    kind::{Kind, kind_of, sections_in},
    snapshot::{Candidate, PageSnapshot, page_url},
};

/// The maximum number of clicks into states that have no URL of their own.
const MAX_PATH_DEPTH: usize = 3;
/// The maximum number of links to known pages that are followed, after all others.
const RETURN_LINKS: usize = 20;
/// A link that this many pages have is part of a menu, whatever its markup.
const SHARING_PAGES: usize = 3;

impl Walk<'_> {
    pub(super) async fn crawl(&mut self) -> Result<()> {
        let mut seeds = self.limits.seeds.iter();
        self.crawl_page(0).await?;
        // Pages that have been reached are listed, even with no clicks left for them.
        while self.may_visit() {
            let next = match self.limits.traversal {
                _ if !self.limits.seeds.is_empty() => {
                    let Some(seed) = seeds.next() else { break };
                    let Some(page) = self.open_seed(seed).await? else { continue };
                    Some(page)
                }
                Traversal::Dfs => self.queue.pop_back(),
                Traversal::Bfs => self.queue.pop_front(),
            };
            let Some(page) = next else { break };
            self.crawl_page(page).await?;
        }
        let mut followed = 0;
        for (state, key) in std::mem::take(&mut self.return_links) {
            let Some(visit) = self.visit_of(self.found.states[state].page) else { continue };
            let is_mapped = self.used.contains(&key) && self.is_shared(&key);
            if followed < RETURN_LINKS && self.may_click() && !is_mapped {
                followed += 1;
                let clicked = self.click_from(state, &key, visit).await;
                self.tolerate(clicked)?;
            }
        }
        Ok(())
    }

    /// Whether pages have this link in a menu that they share.
    fn is_shared(&self, key: &Key) -> bool {
        let link_in = |snapshot: &PageSnapshot| {
            let link = snapshot.clickable().find(|seen| key_of(seen, &snapshot.url) == *key);
            link.map(|seen| seen.details.placement.region)
        };
        let regions: Vec<_> = self.snapshots.values().filter_map(link_in).collect();
        let is_menu = |region: &Region| matches!(region, Region::SiteMenu | Region::PageMenu | Region::Margin);
        regions.len() >= SHARING_PAGES || regions.iter().all(is_menu)
    }

    async fn crawl_page(&mut self, page: usize) -> Result<()> {
        if !self.add_visit(page) {
            return Ok(());
        }
        let toured = self.click_through(page, self.found.visits.len() - 1).await;
        self.tolerate(toured).map(drop)
    }

    async fn click_through(&mut self, page: usize, visit: usize) -> Result<()> {
        let Some(snapshot) = self.snapshots.get(&page).cloned() else { return Ok(()) };
        let mut known = offered(&snapshot);
        let mut waiting: VecDeque<_> = self.candidates(page, &snapshot, |_| true).into();
        let mut failures = 0;
        while let Some((state, key)) = waiting.pop_front().filter(|_| self.may_click() && failures < FAILURES_IN_A_ROW)
        {
            if self.used.contains(&key) {
                continue;
            }
            let Some(pressed) = self.click_from(state, &key, visit).await? else { continue };
            failures = if pressed == Pressed::Failed { failures + 1 } else { 0 };
            if let Some((now, snapshot)) = self.here.clone().filter(|_| self.current_page() == Some(page)) {
                // What the click revealed comes first, while it is still open.
                let revealed = self.candidates(now, &snapshot, |key| !known.contains(key));
                known.extend(offered(&snapshot));
                if self.found.states[now].path.len() <= MAX_PATH_DEPTH {
                    revealed.into_iter().rev().for_each(|candidate| waiting.push_front(candidate));
                }
            }
        }
        Ok(())
    }

    /// The controls of a state that are worth a click and safe, with the site's menu first. The unsafe ones are noted.
    fn candidates(
        &mut self,
        state: usize,
        snapshot: &PageSnapshot,
        is_new: impl Fn(&Key) -> bool,
    ) -> Vec<(usize, Key)> {
        let (mut chosen, has_menu) = (Vec::new(), sections_in(snapshot) > 1);
        let mut controls: Vec<(&Candidate, Kind)> =
            snapshot.clickable().map(|seen| (seen, kind_of(seen, &snapshot.url))).collect();
        let mut templates = HashMap::new();
        controls.sort_by_cached_key(|(seen, kind)| match (kind, key_of(seen, &snapshot.url)) {
            (Kind::Section | Kind::Drawer, _) => 0,
            (Kind::Chrome | Kind::MenuIcon | Kind::Icon | Kind::Anchor | Kind::Filter, _) => 2,
            // One record of a list says most of what the others would.
            (_, Key::Link(url)) if names_record(&url) => {
                if *templates.entry(Template::of(&url)).or_insert_with(|| url.clone()) == url { 1 } else { 3 }
            }
            _ => 1,
        });
        for (seen, kind) in controls {
            let key = key_of(seen, &snapshot.url);
            if !is_new(&key)
                || chosen.contains(&(state, key.clone()))
                || self.leave_alone_if_unsafe(seen, &snapshot.url)
            {
                continue;
            }
            let only_folds = kind == Kind::Drawer && (has_menu || seen.has("expanded"));
            if kind == Kind::Preference || only_folds || !self.may_use(seen, &snapshot.url) {
                continue;
            }
            match &key {
                Key::Link(url) if *url == page_url(&snapshot.url) => continue,
                Key::Link(url) if self.page_at(url).is_some() => {
                    self.return_links.push((state, key));
                    continue;
                }
                _ if self.used.contains(&key) => continue,
                Key::Link(_) => {}
                _ if matches!(kind, Kind::Section | Kind::Subsection | Kind::Tab)
                    || seen.control.role == "menuitem" => {}
                _ if self.is_family_spent(seen, snapshot) => continue,
                _ => self.count_in_family(seen),
            }
            chosen.push((state, key));
        }
        chosen
    }

    /// Goes to the control's state and clicks it. `None` if the control is gone.
    async fn click_from(&mut self, state: usize, key: &Key, visit: usize) -> Result<Option<Pressed>> {
        let State { page, path, .. } = self.found.states[state].clone();
        let usable = |walk: &Self, key: &Key| walk.usable(key).filter(|_| walk.current_page() == Some(page));
        // A menu that is opened beside another would be a state of its own, and be mapped again later.
        let opens_menu = |seen: Candidate| {
            seen.details.placement.opens.is_some() && seen.details.placement.region == Region::SiteMenu
        };
        if usable(self, key).is_none_or(opens_menu) && self.here.as_ref().is_none_or(|(now, _)| *now != state) {
            self.reach(page).await?;
            for step in &path {
                if let Some(seen) = usable(self, step).filter(|_| usable(self, key).is_none()) {
                    self.press(&seen, visit).await?;
                }
            }
        }
        let Some(seen) = usable(self, key) else { return Ok(None) };
        self.press(&seen, visit).await.map(Some)
    }
}
