//! The state of a tour, and what `auto` and `explore` share. `guide` chooses the clicks of the first, and `crawl` those
//! of the second. Every edge that either records is a click that it made.

mod choice;
mod click;
mod crawl;
mod guide;
mod navigation;
mod preferences;
mod redirects;
mod states;

use std::{
    collections::{HashMap, HashSet, VecDeque},
    time::Instant,
};

use clickcast_browser::{ActionOptions, LinkShape, Progress};
use clickcast_model::{
    Error, ErrorCode, Result, action::Action, request::Notice, step::Step, timeline::EventKind, tour::Blocked,
};
use url::Url;

use super::{
    findings::{Key, TourResults, Visit},
    limits::Limits,
    snapshot::PageSnapshot,
};
use crate::{
    CallContext,
    artifacts::ArtifactWriter,
    session::{DEFAULT_TIMEOUT, Executed, Session},
};

const FAILURES_IN_A_ROW: usize = 3;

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
    /// The page that the browser's Back button leads to, if that is known.
    came_from: Option<usize>,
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
            came_from: None,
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
        self.has_time() && self.clicks() < self.limits.clicks
    }

    fn clicks(&self) -> usize {
        self.found.visits.iter().map(|visit| visit.clicks).sum()
    }

    fn may_visit(&self) -> bool {
        self.has_time() && self.found.visits.len() < self.limits.pages
    }

    /// The page's position in `visits`.
    fn visit_of(&self, page: usize) -> Option<usize> {
        self.found.visits.iter().position(|visit| visit.page == page)
    }

    /// Counts a page as visited. `false` if it was already.
    fn add_visit(&mut self, page: usize) -> bool {
        let is_new = self.visit_of(page).is_none();
        self.found.visits.extend(is_new.then(|| Visit { page, ..Visit::default() }));
        is_new
    }

    /// Opens the start page, and returns its title.
    pub async fn begin(&mut self) -> Result<String> {
        let start = self.open(&self.limits.start.clone(), false).await?;
        self.session.page.exclude_urls(&self.limits.exclude);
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
        if self.for_reel {
            self.guide().await?
        } else {
            self.crawl().await?
        }
        let Limits { include, seeds, pages, .. } = self.limits;
        let is_included = |page: usize| self.limits.allows(&self.found.states[page].url);
        if !include.is_empty() && seeds.is_empty() && *pages > 1 && !(0..self.found.states.len()).any(is_included) {
            let advice = "start from a page that links to one, or give one as a --seed-url";
            self.found.warnings.push(format!("the tour reached no page that --include matches; {advice}"));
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
