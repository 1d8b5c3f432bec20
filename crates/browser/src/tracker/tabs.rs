//! Tabs, and how far each has got with its document.

use std::time::{Duration, Instant};

use clickcast_model::{
    Error, ErrorCode, Result,
    timeline::{EventClass, EventKind},
};

use super::{PageTracker, State, cut};
use crate::frame::FrameId;

/// A page can ask for a navigation or a tab that never comes, such as a mailto: link or a blocked popup.
const ANNOUNCED_TIMEOUT: Duration = Duration::from_millis(1000);
const TAB_LIMIT: usize = 20;
/// The maximum number of redirects by a page, which is as many as browsers allow a server.
const REDIRECT_LIMIT: u32 = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LoadStage {
    /// Waiting for the server. The old document is still there.
    Fetching,
    Parsing,
    Parsed,
    Loaded,
}

#[derive(Debug, Clone)]
pub struct Tab {
    pub id: FrameId,
    /// From 1, in the order of opening.
    pub number: u32,
    pub url: String,
    /// It shows the browser's own error page.
    pub unreachable: bool,
    pub stage: LoadStage,
    /// The HTTP status of the document.
    pub status: Option<u16>,
    /// Counts the times that the URL changed or a document began.
    pub navigations: u64,
    pub crashed: bool,
    /// Its document has had a canvas or a video, which change with no report.
    pub has_media: bool,
    navigation_asked: Option<Instant>,
}

fn origin_of(url: &str) -> Option<String> {
    url::Url::parse(url)
        .ok()
        .filter(|url| url.scheme().starts_with("http"))
        .map(|url| url.origin().ascii_serialization())
}

impl State {
    pub fn tab(&self) -> Result<&Tab> {
        let closed = |why: &str| Err(Error::new(ErrorCode::BrowserClosed, why));
        match (&self.ended, self.tabs.last()) {
            (Some(why), _) => Err(why.clone()),
            (None, None) => closed("the tab was closed"),
            (None, Some(tab)) if tab.crashed => closed("the tab crashed"),
            (None, Some(tab)) => Ok(tab),
        }
    }

    pub fn tab_in_use(&self) -> Option<FrameId> {
        self.tabs.last().map(|tab| tab.id.clone())
    }

    /// A popup whose URL gave a download, or no content, has nothing to show.
    pub fn is_empty_popup(&self, id: &str) -> bool {
        self.tabs.iter().any(|tab| tab.id == id && tab.navigations == 0 && tab.url.starts_with("http"))
    }

    pub fn tabs(&self) -> impl Iterator<Item = &Tab> {
        self.tabs.iter()
    }

    /// False if there is no such tab.
    pub fn switch_to(&mut self, number: u32) -> bool {
        let position = self.tabs.iter().position(|tab| tab.number == number);
        position.map(|position| self.tabs[position..].rotate_left(1)).is_some()
    }

    /// The origins whose storage may have changed since this was last called.
    pub fn take_visited_origins(&mut self) -> Vec<String> {
        let open = self.tabs.iter().filter_map(|tab| origin_of(&tab.url)).collect();
        std::mem::replace(&mut self.visited_origins, open).into_iter().collect()
    }

    pub fn last_url(&self) -> Option<&str> {
        self.tabs.last().map(|tab| tab.url.as_str())
    }

    pub fn tab_mut(&mut self, id: &str) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.id == id)
    }

    /// Whether the page has sent us from one document to the next more often than any sign-in does.
    pub fn keeps_redirecting(&self, documents_before: u32) -> bool {
        self.documents > documents_before + REDIRECT_LIMIT
    }

    /// Whether another document is on its way.
    pub fn is_leaving(&self) -> bool {
        let recent = |asked: Instant| asked.elapsed() < ANNOUNCED_TIMEOUT;
        self.popup.as_ref().is_some_and(|(asked, _)| recent(*asked))
            || self.tab().is_ok_and(|tab| tab.stage == LoadStage::Fetching || tab.navigation_asked.is_some_and(recent))
    }
}

impl PageTracker {
    pub fn popup_asked(&self, url: &str) {
        self.update(|state| state.popup = Some((Instant::now(), url.to_owned())));
    }

    /// The new tab becomes the one in use. False if there are too many, and it has to be closed.
    pub fn tab_opened(&self, id: &str, popup: bool) -> bool {
        let (url, kept) = self.update(|state| {
            let url = state.popup.take().map_or_else(|| "about:blank".to_owned(), |(_, url)| url);
            let kept = state.tabs.len() < TAB_LIMIT;
            let number = state.tabs.iter().map(|tab| tab.number).max().unwrap_or_default() + 1;
            let coming = popup && url.starts_with("http");
            state.reactions += 1;
            state.tabs.extend(kept.then(|| Tab {
                id: id.to_owned(),
                number,
                unreachable: false,
                url: url.clone(),
                stage: if coming { LoadStage::Fetching } else { LoadStage::Loaded },
                status: None,
                navigations: 0,
                crashed: false,
                has_media: false,
                navigation_asked: None,
            }));
            (url, kept)
        });
        if !kept {
            self.flood.lock().refuse(self.clock.now(), EventClass::PopupsPastTabLimit);
        } else if popup {
            self.emit(EventKind::Popup { url: cut(url) });
        }
        kept
    }

    pub fn tab_closed(&self, id: &str) {
        let closed = self.update(|state| {
            state.reactions += 1;
            state.dialogs.forget(id);
            let position = state.tabs.iter().position(|tab| tab.id == id)?;
            Some(state.tabs.remove(position)).filter(|_| state.ended.is_none())
        });
        if let Some(tab) = closed {
            self.emit(EventKind::TabClosed { url: cut(tab.url) });
        }
    }

    pub fn tab_crashed(&self, id: &str) {
        if self.update(|state| state.tab_mut(id).map(|tab| tab.crashed = true)).is_some() {
            self.emit(EventKind::Crash { message: "the tab crashed".into() });
        }
    }

    /// The calls below do nothing for a frame that is not a tab's main frame.
    pub fn navigation_asked(&self, frame: &str) {
        self.update(|state| state.tab_mut(frame).map(|tab| tab.navigation_asked = Some(Instant::now())));
    }

    pub fn reached(&self, frame: &str, stage: LoadStage) {
        self.update(|state| {
            let tab = state.tab_mut(frame)?;
            // The old document may finish while the next is being fetched.
            if stage == LoadStage::Parsed && tab.stage != LoadStage::Parsing {
                return None;
            }
            if stage <= LoadStage::Parsing {
                tab.navigation_asked = None;
            }
            let began = stage == LoadStage::Parsing && tab.stage != stage;
            tab.stage = stage;
            tab.has_media &= !began;
            state.documents += u32::from(began && state.tab_in_use()? == frame);
            Some(())
        });
    }

    pub fn navigated(&self, frame: &str, url: &str) {
        let in_use = self.update(|state| {
            let tab = state.tab_mut(frame)?;
            (tab.url, tab.navigation_asked) = (url.to_owned(), None);
            tab.navigations += 1;
            state.visited_origins.extend(origin_of(url));
            state.reactions += 1;
            Some(state.tab_in_use()? == frame)
        });
        if in_use == Some(true) {
            self.emit(EventKind::Navigation { url: cut(url.to_owned()) });
        }
    }
}
