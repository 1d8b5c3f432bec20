//! What a tour needs of a page: its controls in detail, and a guard against what clicking them may do.

use clickcast_model::{Error, Result, geometry::Rect, url_pattern::Subtree};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{ActionContext, CLOSE_TIMEOUT, Control, ListRequest, Listing, Page, api};
use crate::{Progress, frame::Frame};

const WHOLE_PAGE: ListRequest = ListRequest { full: true, find: None, controls: 600, characters: 6000 };

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct Details {
    /// In the top viewport.
    pub area: Rect,
    /// In a footer, hidden from screen readers, or a skip link.
    pub minor: bool,
    pub href: Option<String>,
    pub download: bool,
    /// It submits a form that changes data, or is a link that a script sends with another method.
    pub submits: bool,
    /// It is a link whose markup asks for a confirmation, or holds a token against forged requests.
    pub protected: bool,
    /// Words from its markup that may tell what it does.
    pub hints: String,
    /// The same for controls that a template has repeated.
    pub family: String,
    pub placement: Placement,
}

/// Where a control stands in the page's layout, and what its markup says that it does.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Placement {
    pub region: Region,
    pub in_dialog: bool,
    /// It is part of a form that changes data.
    pub in_form: bool,
    /// How many list items it lies in, which in a menu is its depth.
    pub level: usize,
    pub opens: Option<Opens>,
    /// It shows words, and not only an icon.
    pub has_text: bool,
    pub has_image: bool,
    /// It holds a heading, or stands in one.
    pub is_heading: bool,
    /// Its heading, a row's first cell, or its words without a badge's count, where that is not its whole name.
    pub short_name: Option<String>,
    /// It is the current page or view.
    pub is_current: bool,
    /// It has a pressed or checked state.
    pub is_toggle: bool,
    /// It is a link to a visible part of its own page.
    pub is_anchor: bool,
    pub opens_tab: bool,
    /// Its markup says that it leads to a translation, or that it opens a list of them.
    pub is_translation: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Region {
    /// A navigation bar or sidebar outside the main content.
    SiteMenu,
    /// One inside the main content.
    PageMenu,
    /// A footer, breadcrumbs, a pager, a table's header, a side column or a bar of commands.
    Margin,
    /// The row or card of a list itself, or its main link.
    ItemTitle,
    /// Any other part of a row or card.
    ItemDetail,
    /// Running text.
    Prose,
    Content,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Opens {
    /// A menu or a list of choices.
    Popup,
    /// A dialog, or a part of the page that is folded away.
    Panel,
}

/// What a click may change about the whole page.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Appearance {
    /// The document's language, without its region.
    pub language: String,
    pub is_dark: bool,
    /// How many dialogs are open.
    pub dialogs: usize,
}

#[derive(Debug, Clone, Default)]
pub struct Discovery {
    pub listing: Listing,
    pub controls: Vec<(Control, Details)>,
}

impl Page {
    pub async fn discover(&self, progress: &Progress) -> Result<Discovery> {
        let context = self.context(progress);
        context.across_documents(|| context.discover()).await
    }

    pub async fn appearance(&self, progress: &Progress) -> Result<Appearance> {
        let context = self.context(progress);
        context.across_documents(|| context.appearance()).await
    }

    /// The details of a listing's controls.
    pub async fn details(&self, listing: Listing, progress: &Progress) -> Result<Discovery> {
        self.context(progress).details(listing).await
    }

    /// To be called before each click. From then on, no request leaves the origin of `start` or, unless allowed,
    /// changes data.
    pub async fn guard(&self, start: &url::Url, allow_changes: bool, progress: &Progress) -> Result<()> {
        let context = self.context(progress);
        if !self.rules.guarded {
            return Err(Error::internal("the page was not opened with a guard"));
        }
        self.rules.guard.lock().before_click(context.tab()?, start.clone(), allow_changes);
        if !allow_changes {
            context.call_each(&context.frames().await?, api::blockSockets()).await?;
        }
        Ok(())
    }

    /// Lets the guard pass a GET of a URL that the user named, whatever its words.
    pub fn trust_url(&self, url: &url::Url) {
        self.rules.guard.lock().trust(url.clone());
    }

    /// Has the guard block any navigation to these pages.
    pub fn exclude_urls(&self, excluded: &[Subtree]) {
        self.rules.guard.lock().excluded = excluded.to_vec();
    }

    /// Goes back to the oldest tab.
    pub async fn close_popups(&self) {
        let mut tabs: Vec<_> =
            self.tracker.read(|state| state.tabs().map(|tab| (tab.number, tab.id.clone())).collect());
        tabs.sort();
        for (_, popup) in tabs.iter().skip(1) {
            tokio::time::timeout(CLOSE_TIMEOUT, self.driver.close_tab(popup)).await.ok();
        }
    }
}

impl ActionContext<'_> {
    async fn appearance(self) -> Result<Appearance> {
        self.call(&self.tab()?, api::appearance()).await
    }

    async fn discover(self) -> Result<Discovery> {
        self.details(self.page.list(WHOLE_PAGE, self.progress).await?).await
    }

    async fn details(self, listing: Listing) -> Result<Discovery> {
        let (frames, mut controls) = (self.frames().await?, Vec::new());
        let identity = |control: &Control| self.page.identity_of(&frames[0].id, control.number);
        for run in listing.controls.chunk_by(|a, b| identity(a).map(|a| a.frame) == identity(b).map(|b| b.frame)) {
            let identities: Vec<_> = run.iter().filter_map(identity).collect();
            let Some(first) = identities.first() else { continue };
            let ids: Vec<_> = identities.iter().map(|identity| identity.id).collect();
            let mut details = self.call(&first.frame, api::details(&first.document, &ids)).await?;
            let mut inner = first.frame.clone();
            while let Some(frame) = frames.iter().find(|frame: &&Frame| frame.id == inner && frame.parent.is_some()) {
                let owner = self.bounded(self.page.driver.frame_owner(frame)).await?;
                let areas: Vec<_> = details.iter().flatten().map(|details| details.area).collect();
                let placed = self.call(&owner.frame, api::placeBoxes(owner.handle, &areas)).await?;
                details.iter_mut().flatten().zip(placed).for_each(|(details, area)| details.area = area);
                inner = owner.frame;
            }
            controls.extend(run.iter().zip(details).filter_map(|(control, details)| Some((control.clone(), details?))));
        }
        Ok(Discovery { listing, controls })
    }
}
