//! The site traversal that `auto` and `explore` share. Every edge that it records is a click that it made.

mod choice;
mod redirects;

use std::{
    collections::{HashMap, HashSet, VecDeque},
    time::Instant,
};

use clickcast_browser::{ActionOptions, LinkShape, Progress};
use clickcast_model::{
    Error, ErrorCode, Result,
    action::{self, Action, Button, Goto},
    request::Notice,
    step::Step,
    timeline::EventKind,
    tour::{Blocked, Traversal},
};
use url::Url;

use super::{
    findings::{Key, Move, State, TourResults, Visit, key_of},
    limits::Limits,
    snapshot::{Candidate, PageSnapshot},
};
use crate::{
    CallContext,
    artifacts::ArtifactWriter,
    session::{DEFAULT_TIMEOUT, Executed, Session},
};

const FAILURES_IN_A_ROW: usize = 3;
/// The maximum number of clicks into states that have no URL of their own.
const MAX_PATH_DEPTH: usize = 3;
/// The maximum number of links to known pages that `explore` follows, after all others.
const RETURN_LINKS: usize = 20;
const SCROLL_PIXELS: i32 = 600;

pub struct Walk<'a> {
    session: &'a Session,
    limits: &'a Limits,
    control: &'a CallContext,
    for_reel: bool,
    writer: Option<&'a mut ArtifactWriter>,
    /// A recorded tour's first step. It runs before the `ArtifactWriter` exists, so the reel can have the page's title.
    opening: Option<Executed>,
    /// How many of each page's elements to describe.
    described: usize,
    began: Instant,
    steps: usize,
    /// The start page's URL, after any redirects.
    home: Url,
    here: Option<(usize, PageSnapshot)>,
    /// The latest snapshot of each page in its initial state.
    snapshots: HashMap<usize, PageSnapshot>,
    queue: VecDeque<usize>,
    used: HashSet<Key>,
    family_clicks: HashMap<String, usize>,
    return_links: Vec<(usize, Key)>,
    /// The links that were clicked and only led back.
    redirected_back: Vec<LinkShape>,
    pub found: TourResults,
}

/// An optional step that only moves the tour along, such as going back or scrolling.
fn aside(action: Action, caption: &str) -> Step {
    Step { optional: true, caption: Some(caption.into()), ..action.into() }
}

fn ends_the_tour(error: &Error) -> bool {
    matches!(error.code, ErrorCode::Cancelled | ErrorCode::BrowserClosed | ErrorCode::Io | ErrorCode::Internal)
}

impl<'a> Walk<'a> {
    pub fn new(
        session: &'a Session,
        limits: &'a Limits,
        control: &'a CallContext,
        for_reel: bool,
        described: usize,
    ) -> Self {
        Self {
            session,
            limits,
            control,
            for_reel,
            writer: None,
            opening: None,
            described,
            began: Instant::now(),
            steps: 0,
            home: limits.start.clone(),
            here: None,
            snapshots: HashMap::new(),
            queue: VecDeque::new(),
            used: HashSet::new(),
            family_clicks: HashMap::new(),
            return_links: Vec::new(),
            redirected_back: Vec::new(),
            found: TourResults::default(),
        }
    }

    fn progress(&self) -> Progress {
        Progress::new(DEFAULT_TIMEOUT, &self.control.cancel)
    }

    fn has_time(&self) -> bool {
        self.began.elapsed() < self.limits.duration
    }

    fn may_click(&self) -> bool {
        self.has_time() && self.found.visits.iter().map(|visit| visit.clicks).sum::<usize>() < self.limits.clicks
    }

    /// Opens the start page, and returns its title.
    pub async fn begin(&mut self) -> Result<String> {
        let start = self.open(&self.limits.start.clone(), false).await?;
        self.home = self.found.states[start].url.clone();
        Ok(self.found.states[start].title.clone())
    }

    pub fn record_into(&mut self, writer: &'a mut ArtifactWriter) -> Result<()> {
        if let Some(opening) = self.opening.take() {
            writer.add_executed(&opening)?;
        }
        self.writer = Some(writer);
        Ok(())
    }

    /// Runs the tour, after `begin`. A page's error is only a warning; see `ends_the_tour` for the fatal ones.
    pub async fn run(&mut self) -> Result<()> {
        let mut seeds: VecDeque<_> = self.limits.seeds.iter().cloned().collect();
        self.tour(0).await?;
        while self.found.visits.len() < self.limits.pages && self.has_time() {
            let next = match self.limits.traversal {
                _ if !self.limits.seeds.is_empty() => {
                    let Some(seed) = seeds.pop_front() else { break };
                    self.session.page.trust_url(&seed);
                    let opened = self.open(&seed, true).await;
                    let Some(page) = self.tolerate(opened)? else { continue };
                    Some(page)
                }
                // `explore` lists the pages that it has reached, even with no clicks left for them.
                _ if !self.may_click() && self.for_reel => None,
                Traversal::Dfs => self.queue.pop_back(),
                Traversal::Bfs => self.queue.pop_front(),
            };
            let Some(page) = next else { break };
            self.tour(page).await?;
        }
        for (state, key) in std::mem::take(&mut self.return_links).into_iter().take(RETURN_LINKS) {
            let visit = self.found.visits.iter().position(|visit| visit.page == self.found.states[state].page);
            if let Some(visit) = visit.filter(|_| self.may_click()) {
                let clicked = self.click(state, &key, visit).await;
                self.tolerate(clicked)?;
            }
        }
        self.wait_for_gates().await;
        Ok(())
    }

    /// Waits for what the gates check. It runs before every step, since any click may leave the page.
    async fn wait_for_gates(&self) {
        if self.writer.as_ref().is_some_and(|writer| writer.is_gated()) {
            self.session.page.wait_for_gates(&self.control.cancel).await;
        }
    }

    /// Turns an error on one page into a warning, unless it ends the tour.
    fn tolerate<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(error) if !ends_the_tour(&error) => {
                self.here = None;
                self.found.warnings.push(self.session.event_log.redact(&error.message));
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    async fn tour(&mut self, page: usize) -> Result<()> {
        if self.found.visits.iter().any(|visit| visit.page == page) {
            return Ok(());
        }
        self.found.visits.push(Visit { page, ..Visit::default() });
        let toured = self.click_through(page, self.found.visits.len() - 1).await;
        self.tolerate(toured).map(drop)
    }

    async fn click_through(&mut self, page: usize, visit: usize) -> Result<()> {
        let for_reel = self.for_reel;
        if for_reel {
            self.reach(page).await?;
        }
        let Some(snapshot) = self.snapshots.get(&page).cloned() else { return Ok(()) };
        // Controls under a banner are not known yet, so they count as revealed when the banner goes.
        let offered = |snapshot: &PageSnapshot| -> Vec<_> {
            snapshot.clickable().map(|seen| key_of(seen, &snapshot.url)).collect()
        };
        let mut known: HashSet<_> = offered(&snapshot).into_iter().collect();
        let mut waiting: VecDeque<_> = self.candidates(page, &snapshot, |_| true).into();
        let mut failures = 0;
        while let Some((state, key)) = waiting.pop_front().filter(|_| self.may_click() && failures < FAILURES_IN_A_ROW)
        {
            if self.used.contains(&key) {
                continue;
            }
            let Some(worked) = self.click(state, &key, visit).await? else { continue };
            failures = if worked { 0 } else { failures + 1 };
            if let Some((now, snapshot)) = self.here.clone().filter(|(now, _)| self.found.states[*now].page == page) {
                // What the click revealed comes first, while it is still open.
                let revealed = self.candidates(now, &snapshot, |key| !known.contains(key));
                known.extend(offered(&snapshot));
                if self.found.states[now].path.len() <= MAX_PATH_DEPTH {
                    revealed.into_iter().rev().for_each(|candidate| waiting.push_front(candidate));
                }
            }
        }
        if for_reel && self.has_time() && snapshot.below > 0 {
            if self.here.as_ref().is_none_or(|(now, _)| self.found.states[*now].page != page) {
                self.reach(page).await?;
            }
            let scroll = action::Scroll { by: Some(SCROLL_PIXELS), ..action::Scroll::default() };
            self.execute(aside(Action::Scroll(scroll), "Scroll down"), false).await?;
        }
        Ok(())
    }

    /// Goes to the control's state and clicks it. `None` if the control is gone; `Some(false)` if the click failed.
    async fn click(&mut self, state: usize, key: &Key, visit: usize) -> Result<Option<bool>> {
        let State { page, path, .. } = self.found.states[state].clone();
        if self.usable(page, key).is_none() && self.here.as_ref().is_none_or(|(now, _)| *now != state) {
            self.reach(page).await?;
            for step in &path {
                if let Some((_, seen)) = self.usable(page, step).filter(|_| self.usable(page, key).is_none()) {
                    self.press(&seen, step, visit).await?;
                }
            }
        }
        let Some((_, seen)) = self.usable(page, key) else { return Ok(None) };
        self.used.insert(key.clone());
        self.press(&seen, key, visit).await.map(Some)
    }

    async fn press(&mut self, seen: &Candidate, key: &Key, visit: usize) -> Result<bool> {
        let (Some((from, before)), progress) = (self.here.clone().filter(|_| self.may_click()), self.progress()) else {
            return Ok(false);
        };
        let selector = match seen.selector(self.session, &progress).await {
            Err(error) if !ends_the_tour(&error) => return self.look(None).await.map(|_| false),
            other => other?,
        };
        self.session.page.guard(&self.home, self.limits.allow_destructive, &progress).await?;
        let click = Action::Click(action::Click { selector: selector.clone().into(), button: Button::Left });
        let timeout_ms = Some(self.limits.click_timeout.as_millis().max(1) as u32);
        let step = Step { label: Some(seen.label()), optional: true, timeout_ms, ..click.into() };
        let Executed { error, events, .. } = self.execute(step, !matches!(key, Key::Link(_))).await?;
        let failed = error.is_some();
        let counts = &mut self.found.visits[visit];
        *if failed { &mut counts.failures } else { &mut counts.clicks } += 1;

        let to = self.look(Some((from, key, seen.label()))).await?;
        self.note_redirect(seen, &before, &events);
        let is_known =
            self.found.moves.iter().any(|made| (made.from, made.to, &made.selector) == (from, to, &selector));
        if let Some((_, after)) = self.here.as_ref().filter(|_| !failed && to != from && !is_known) {
            let urls = (before.url, after.url.clone());
            self.found.moves.push(Move { from, to, selector, label: seen.label(), visit, step: self.steps - 1, urls });
        }
        if self.session.page.tabs().len() > 1 {
            self.session.page.close_popups().await;
            self.look(None).await?;
        }
        Ok(!failed)
    }

    /// Brings the browser to a page's initial state.
    async fn reach(&mut self, page: usize) -> Result<()> {
        let Some(now) = self.here.as_ref().map(|(now, _)| *now) else {
            return self.open(&self.found.states[page].url.clone(), true).await.map(drop);
        };
        if now == page {
            return Ok(());
        }
        let came_from_it =
            self.found.moves.last().is_some_and(|last| last.to == now && self.found.states[last.from].page == page);
        let way_back = match self.found.states[now].page == page {
            true => Some(Action::Press(action::Press { key: "Escape".into(), selector: None })),
            false => came_from_it.then_some(Action::Back(action::Back {})),
        };
        if let Some(action) = way_back {
            self.execute(aside(action, "Go back"), false).await?;
            if self.look(None).await? == page {
                return Ok(());
            }
        }
        self.open(&self.found.states[page].url.clone(), true).await.map(drop)
    }

    async fn open(&mut self, url: &Url, optional: bool) -> Result<usize> {
        // Navigating to the current URL with a fragment would not reload, and so would keep the state.
        let is_there =
            self.session.page.known_location().is_some_and(|now| now.url == url.as_str() && url.fragment().is_some());
        let action = match is_there {
            true => Action::Evaluate(action::Evaluate { expression: "location.reload()".into(), args: Vec::new() }),
            false => Action::Goto(Goto { url: url.to_string(), retries: 0, status: None }),
        };
        self.here = None;
        let title =
            self.page_at(url).map(|page| self.found.states[page].title.clone()).filter(|title| !title.is_empty());
        let name = title.unwrap_or_else(|| if url.path() == "/" { "the site".into() } else { url.path().into() });
        let step = Step { optional, dwell: self.limits.initial_wait, ..aside(action, &format!("Open {name}")) };
        let executed = self.execute(step, false).await?;
        match executed.error {
            Some(error) => Err(error.without_step_hint()),
            None => self.look(None).await,
        }
    }

    /// Takes a snapshot and returns the current state. `click` is the state, control and label that led here.
    async fn look(&mut self, click: Option<(usize, &Key, String)>) -> Result<usize> {
        let snapshot = PageSnapshot::take(self.session, &self.progress()).await?;
        let (page, states) = (self.page_at(&snapshot.url), &mut self.found.states);
        let stayed = self.here.as_ref().is_some_and(|(before, _)| Some(states[*before].page) == page);
        let same = states.iter().position(|state| Some(state.page) == page && state.signature == snapshot.signature);
        let mut state = State {
            url: snapshot.url.clone(),
            title: snapshot.title.clone(),
            signature: snapshot.signature,
            page: states.len(),
            path: Vec::new(),
            opened_by: None,
        };
        let now = match (page, same, click) {
            (_, Some(same), _) if stayed => same,
            (Some(page), _, Some((from, key, label))) if stayed => {
                state.path = states[from].path.iter().chain([key]).cloned().collect();
                states.push(State { page, opened_by: Some(label), ..state });
                states.len() - 1
            }
            // The page changed by itself, or a dialog would not close. No click led here, so it is no new state.
            (Some(_), _, None) if stayed => self.here.as_ref().map_or(0, |(before, _)| *before),
            // A known URL is the same page, whatever it shows this time.
            (Some(page), ..) => {
                states[page].signature = snapshot.signature;
                page
            }
            (None, ..) => {
                states.push(state);
                states.len() - 1
            }
        };
        if page.is_none() {
            let is_start = self.found.states.len() == 1;
            if !is_start && (snapshot.url.origin() == self.home.origin() || !self.home.origin().is_tuple()) {
                self.queue.push_back(now);
            }
            if is_start || !self.for_reel {
                self.found
                    .elements
                    .insert(now, snapshot.elements(self.described, self.session, &self.progress()).await?);
            }
        }
        if self.found.states[now].page == now {
            self.snapshots.insert(now, snapshot.clone());
        }
        self.here = Some((now, snapshot));
        Ok(now)
    }

    async fn execute(&mut self, step: Step, check_reaction: bool) -> Result<Executed> {
        self.wait_for_gates().await;
        let for_reel = self.for_reel;
        let total = self.limits.clicks.max(self.steps + 1);
        (self.control.notify)(Notice::Step { position: self.steps + 1, total, caption: self.session.caption(&step) });
        let action_options = ActionOptions {
            for_reel,
            list_only: !for_reel,
            unseen: !for_reel,
            absent_when_idle: true,
            check_reaction: check_reaction && for_reel,
            ..ActionOptions::default()
        };
        let executed = self.session.execute(self.steps, &step, action_options, &self.control.cancel).await?;
        self.steps += 1;
        if let Some(writer) = &mut self.writer {
            writer.add_executed(&executed)?;
        } else if for_reel {
            self.opening = Some(executed.clone());
        }
        for event in &executed.events {
            if let EventKind::Blocked { method, url, why } = event.kind.clone() {
                let blocked = Blocked { method, url, why };
                if !self.found.restraint.blocked.contains(&blocked) {
                    self.found.restraint.blocked.push(blocked);
                }
            }
        }
        executed.error.clone().filter(ends_the_tour).map_or(Ok(executed), Err)
    }
}
