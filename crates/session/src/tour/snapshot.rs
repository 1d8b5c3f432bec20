//! A tour's snapshot of a page: its controls in order of prominence, and a signature that identifies its state.

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use clickcast_browser::{Appearance, Control, Details, Discovery, Progress, Usage};
use clickcast_model::{
    Error, ErrorCode, Result,
    action::Target,
    geometry::Rect,
    tour::{Accessibility, AccessibleState, DiscoveredElement, Repeated},
};
use url::Url;

use crate::session::Session;

const TEXT_LIMIT: usize = 60;
/// 24 by 24 pixels.
const SMALL_AREA: f64 = 576.0;

#[derive(Debug, Clone)]
pub struct Candidate {
    pub control: Control,
    pub details: Details,
    /// Its position in the document's order.
    pub order: usize,
    score: i32,
}

#[derive(Debug, Clone)]
pub struct PageSnapshot {
    pub url: Url,
    pub title: String,
    pub controls: Vec<Candidate>,
    /// Pixels of the page below the viewport.
    pub below: u64,
    pub signature: u64,
    pub appearance: Appearance,
}

/// Removes digits, so that counters, prices and clocks do not change the identity of a state or a control.
pub fn without_digits(text: &str) -> String {
    text.chars().filter(|letter| !letter.is_numeric()).collect()
}

/// The URL that identifies a page. The fragment is kept only if it is a route.
pub fn page_url(url: &Url) -> Url {
    let mut page = url.clone();
    page.set_fragment(
        url.fragment().filter(|fragment| fragment.starts_with(['/', '!']) && !matches!(*fragment, "/" | "!/")),
    );
    page
}

impl Candidate {
    pub fn has(&self, state: &str) -> bool {
        self.control.states.iter().any(|own| own == state)
    }

    fn is_clickable(&self) -> bool {
        self.control.usage == Usage::Click
            && self.control.cover.is_none()
            && !self.has("disabled")
            && !matches!(self.control.role.as_str(), "dropzone" | "draggable" | "textbox" | "slider")
    }

    pub fn text(&self) -> String {
        self.control.name.chars().take(TEXT_LIMIT).collect()
    }

    pub fn label(&self) -> String {
        if self.control.name.is_empty() { self.control.role.clone() } else { self.text() }
    }

    /// A selector for the control. It works only while the page is as in the snapshot.
    pub async fn selector(&self, session: &Session, progress: &Progress) -> Result<String> {
        session.page.selector_by_role(&Target::Listed(self.control.number), progress).await
    }

    async fn describe(&self, session: &Session, progress: &Progress) -> Result<DiscoveredElement> {
        let Rect { x, y, width, height } = self.details.area;
        let selector = self.selector(session, progress).await?;
        let (bbox, score) = ([x, y, width, height].map(|side| side.round() as i32), self.score);
        let on = |state: &str| self.has(state).then_some(true);
        let checked = if self.has("mixed") { "mixed".into() } else { on("checked").into() };
        let accessibility = Accessibility {
            repeated: Some(Repeated { selector: selector.clone(), bbox, score }),
            role: Some(self.control.role.clone()),
            name: Some(self.control.name.clone()).filter(|name| !name.is_empty()),
            state: AccessibleState {
                disabled: on("disabled"),
                checked,
                expanded: on("expanded"),
                pressed: on("pressed"),
                selected: on("selected"),
            },
            grid_cell: session
                .settings
                .reel
                .grid
                .map(|grid| [x, y].map(|side| (side / f64::from(grid.pitch)).floor() as i32)),
        };
        let (role, text, source) = (self.control.role.clone(), self.text(), "dom-heuristic".into());
        Ok(DiscoveredElement { selector, role, text, bbox, score, source, accessibility: Some(accessibility) })
    }
}

impl PageSnapshot {
    pub async fn take(session: &Session, progress: &Progress) -> Result<Self> {
        let Discovery { listing, controls } = session.page.discover(progress).await?;
        let appearance = session.page.appearance(progress).await?;
        let viewport = session.settings.context.screen.viewport;
        let seen = |(order, (control, details)): (usize, (Control, Details))| {
            let Rect { x, y, width, height } = details.area;
            let in_view =
                x >= 0.0 && y >= 0.0 && x + width <= viewport.width.into() && y + height <= viewport.height.into();
            let well_named = (2..=30).contains(&control.name.chars().count());
            let score = 2 * i32::from(in_view) + i32::from(well_named)
                - 2 * i32::from(width * height < SMALL_AREA)
                - i32::from(details.minor);
            Candidate { control, details, order, score }
        };
        let mut controls: Vec<_> =
            controls.into_iter().filter(|(control, _)| control.usage != Usage::Scroll).enumerate().map(seen).collect();

        let mut hasher = DefaultHasher::new();
        for seen in &controls {
            (&seen.control.role, without_digits(&seen.control.name), seen.has("expanded"), seen.has("selected"))
                .hash(&mut hasher);
        }
        listing.text.iter().for_each(|line| without_digits(line).hash(&mut hasher));

        let place =
            |seen: &Candidate| (-seen.score, seen.details.area.y.round() as i64, seen.details.area.x.round() as i64);
        controls.sort_by_key(place);
        let url = Url::parse(&listing.url).map_err(Error::internal)?;
        Ok(Self { url, title: listing.title, controls, below: listing.below, signature: hasher.finish(), appearance })
    }

    pub fn clickable(&self) -> impl Iterator<Item = &Candidate> {
        self.controls.iter().filter(|seen| seen.is_clickable())
    }

    /// Describes the first control of each role and name, with its selector.
    pub async fn elements(
        &self,
        limit: usize,
        session: &Session,
        progress: &Progress,
    ) -> Result<Vec<DiscoveredElement>> {
        let (mut names, mut elements) = (HashSet::new(), Vec::new());
        for seen in self
            .controls
            .iter()
            .filter(|seen| seen.control.name.is_empty() || names.insert((&seen.control.role, seen.text())))
        {
            match seen.describe(session, progress).await {
                Ok(element) => elements.push(element),
                Err(error) if matches!(error.code, ErrorCode::Stale | ErrorCode::DocumentGone) => {}
                Err(error) => return Err(error),
            }
            if elements.len() >= limit {
                break;
            }
        }
        Ok(elements)
    }
}
