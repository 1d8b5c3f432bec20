//! The numbered list: each frame's controls and text joined into one, and the way back from a number to its element.

use clickcast_model::{
    Error, ErrorCode, Result,
    action::Target,
    geometry::{Point, Rect},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    ActionContext, Page,
    api::{self, Call, Handle},
    numbers::Identity,
    retry::{Attempt, Miss},
};
use crate::{
    Progress,
    frame::{Element, Frame},
};

const MAX_FRAMES_LISTED: usize = 30;

#[derive(Debug, Clone, Copy)]
pub struct ListRequest<'a> {
    /// The whole page rather than the viewport.
    pub full: bool,
    /// Only the parts of the whole page that mention this.
    pub find: Option<&'a str>,
    /// Collecting stops after about this many controls, and characters of text.
    pub controls: usize,
    pub characters: usize,
}

/// A `ListRequest` for one frame.
#[derive(Serialize, JsonSchema)]
pub struct ListOptions<'a> {
    /// The part of an inner frame that is on screen.
    window: Option<Rect>,
    full: bool,
    find: Option<&'a str>,
    controls: usize,
    characters: usize,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    /// Differs for each document.
    pub document: String,
    pub url: String,
    pub title: String,
    pub controls: Vec<Control>,
    pub text: Vec<String>,
    /// Lines that something opaque lies over.
    pub covered_text: Vec<String>,
    /// Something was left out at a limit.
    pub cut: bool,
    /// Pixels of the page below the viewport.
    pub below: u64,
    /// How many matches `find` had beyond those shown.
    pub more_matches: usize,
    /// Text that changed out of view.
    pub off_screen: Vec<String>,
    frames: Vec<ShownFrame>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct ShownFrame {
    owner: u64,
    window: Rect,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Control {
    /// From the page, an id within its frame. In a finished listing, the number to act on.
    #[serde(rename = "id")]
    pub number: u32,
    pub role: String,
    pub name: String,
    pub value: Option<String>,
    /// Its row's text, if other controls have the same name.
    pub context: Option<String>,
    pub states: Vec<String>,
    #[serde(rename = "use")]
    pub usage: Usage,
    pub options: Vec<Choice>,
    /// What lies over it.
    pub cover: Option<String>,
    pub below: Option<Below>,
    /// The same for the controls of one row.
    pub row: Option<u64>,
    /// What else makes it the same control on another page, such as a link's URL.
    pub anchor: String,
    /// It has kept its number from the last page.
    #[serde(skip)]
    pub is_carried: bool,
    /// The URL of its frame, unless that is the main one.
    #[serde(skip)]
    pub frame: Option<String>,
}

/// What a pane has below its edge.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Below {
    pub pixels: u64,
    pub fields: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Usage {
    Click,
    Type,
    Select,
    Upload,
    Scroll,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Choice {
    pub number: u32,
    pub label: String,
    pub value: String,
}

impl Page {
    pub async fn list(&self, request: ListRequest<'_>, progress: &Progress) -> Result<Listing> {
        let context = self.context(progress);
        let listing = context.across_documents(|| context.list(request)).await;
        // An action that gave up on a busy page has not said what it left out.
        self.tracker.report_omitted();
        listing
    }

    /// A selector that will find what a number stands for in another run.
    pub async fn selector_for(&self, target: &Target, progress: &Progress) -> Result<String> {
        self.selector(api::selectorFor, target, progress).await
    }

    /// The same, by role and name where it can be.
    pub async fn selector_by_role(&self, target: &Target, progress: &Progress) -> Result<String> {
        self.selector(api::selectorByRole, target, progress).await
    }

    pub(super) fn identity_of(&self, tab: &str, number: u32) -> Option<Identity> {
        self.numbers.lock().get(tab)?.meaning(number).cloned()
    }

    async fn selector(
        &self,
        method: fn(Handle) -> Call<String>,
        target: &Target,
        progress: &Progress,
    ) -> Result<String> {
        let context = self.context(progress);
        let mut element = context.find(target).await.map_err(|miss| miss.into_error(&target.to_string()))?;
        let (frames, mut parts) = (context.frames().await?, Vec::new());
        loop {
            parts.insert(0, context.call(&element.frame, method(element.handle)).await?);
            match frames.iter().find(|frame| frame.id == element.frame && frame.parent.is_some()) {
                Some(frame) => element = context.bounded(self.driver.frame_owner(frame)).await?,
                None => return Ok(parts.join(" >> ")),
            }
        }
    }

    /// How far to scroll the target's pane, or the window, for its next screen.
    pub async fn screenful(&self, target: Option<&Target>, progress: &Progress) -> Result<Point> {
        let context = self.context(progress);
        let Some(target) = target else { return context.call(&context.tab()?, api::screenful(None)).await };
        let Element { frame, handle } = context.retry(target, |_| context.find(target)).await?;
        context.call(&frame, api::screenful(Some(handle))).await
    }
}

impl ActionContext<'_> {
    async fn list(self, request: ListRequest<'_>) -> Result<Listing> {
        let frames = self.frames().await?;
        let (mut whole, mut waiting, mut entered) = (Listing::default(), vec![(&frames[0], None)], 0);
        while let Some((frame, window)) = waiting.pop() {
            let Some(part) = self.list_frame(frame, window, request, &whole).await? else {
                whole.text.push(format!("(a frame does not answer: {})", frame.url));
                continue;
            };
            entered += 1;
            let mut children = Vec::new();
            for child in
                frames.iter().filter(|child| !part.frames.is_empty() && child.parent.as_ref() == Some(&frame.id))
            {
                let owner = self.bounded(self.page.driver.frame_owner(child)).await.ok();
                let position = part
                    .frames
                    .iter()
                    .position(|shown| owner.as_ref().is_some_and(|owner| owner.handle == shown.owner));
                children.extend(position.map(|position| (position, child)));
            }
            children.sort_by_key(|&(position, _)| std::cmp::Reverse(position));
            waiting.extend(children.into_iter().map(|(position, child)| (child, Some(part.frames[position].window))));
            self.join(&mut whole, &frames[0].id, frame, part);
            if entered == MAX_FRAMES_LISTED {
                whole.cut |= !waiting.is_empty();
                break;
            }
        }
        // The browser's own error page has a URL of its own.
        if let Some(known) = self.page.known_location().filter(|_| whole.url.starts_with("chrome-error:")) {
            whole.url = known.url;
        }
        Ok(whole)
    }

    async fn list_frame(
        self,
        frame: &Frame,
        window: Option<Rect>,
        request: ListRequest<'_>,
        so_far: &Listing,
    ) -> Result<Option<Listing>> {
        let ListRequest { full, find, controls, characters } = request;
        let controls = controls.saturating_sub(so_far.controls.len());
        let list = api::list(ListOptions { window, full, find, controls, characters });
        Ok(self.call_each(std::slice::from_ref(frame), list).await?.pop().map(|(_, listing)| listing))
    }

    fn join(self, whole: &mut Listing, tab: &str, frame: &Frame, mut part: Listing) {
        let mut all_numbers = self.page.numbers.lock();
        if frame.parent.is_none() {
            all_numbers.retain(|tab, _| self.page.tracker.read(|state| state.tabs().any(|open| open.id == *tab)));
        }
        let numbers = all_numbers.entry(tab.into()).or_default();
        if frame.parent.is_none() {
            numbers.enter(&frame.id, &part.document, &part.url, &part.controls);
        }
        for control in &mut part.controls {
            let identity = Identity { frame: frame.id.clone(), document: part.document.clone(), id: control.number };
            control.number = numbers.of(identity, control);
            control.is_carried = numbers.is_carried(control.number);
            control.frame = frame.parent.as_ref().map(|_| part.url.clone());
        }
        if frame.parent.is_none() {
            return *whole = part;
        }
        whole.controls.append(&mut part.controls);
        whole.text.append(&mut part.text);
        whole.covered_text.append(&mut part.covered_text);
        whole.off_screen.append(&mut part.off_screen);
        whole.cut |= part.cut;
        whole.more_matches += part.more_matches;
    }

    pub async fn listed(self, frames: &[Frame], number: u32) -> Attempt<Element> {
        let meaning = self.page.identity_of(&frames[0].id, number);
        let stale = |why: &str| Miss::Failed(Error::new(ErrorCode::Stale, format!("[{number}] {why}")));
        let Identity { frame, document, id } = meaning.ok_or_else(|| stale("is not in the list"))?;
        if !frames.iter().any(|open| open.id == frame) {
            return Err(stale("was in a frame that has gone"));
        }
        Ok(Element { handle: self.attempt(&frame, api::resolve(&document, id)).await?, frame })
    }
}
