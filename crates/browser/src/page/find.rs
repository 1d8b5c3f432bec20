//! From a selector to an element, in whichever frame it is.

use clickcast_model::{Error, ErrorCode, Result, action::Target, geometry::Point};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    ActionContext, Page, api,
    retry::{Attempt, Miss},
};
use crate::{
    Progress,
    frame::{Element, Frame},
};

const MAX_SUGGESTIONS: usize = 5;
const MAX_SUGGESTION_FRAMES: usize = 10;

/// One frame's matches for a selector.
#[derive(Deserialize, JsonSchema)]
pub struct Found {
    count: usize,
    visible: bool,
    /// The handles of the first few matches.
    handles: Vec<u64>,
    frames: Vec<Inside>,
}

/// The selector goes on inside the frame that `owner` shows.
#[derive(Deserialize, JsonSchema)]
pub struct Inside {
    pub owner: u64,
    pub selector: String,
}

/// What makes a match visible.
#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    /// It has an area, though it may be transparent.
    LaidOut,
    /// A person could see it.
    Shown,
    ShownOrFading,
}

/// The element at a point.
#[derive(Deserialize, JsonSchema)]
pub struct Hit {
    handle: u64,
    /// The point as the frame that was hit sees it.
    inside: Point,
}

#[derive(Default)]
pub struct Matches {
    pub count: usize,
    pub any_visible: bool,
    first_few: Vec<Element>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Suggestion {
    selector: String,
    description: String,
    score: f64,
}

fn listing(heading: &str, suggestions: &[Suggestion]) -> String {
    let width = suggestions.iter().map(|one| one.selector.chars().count()).max().unwrap_or_default().min(50);
    suggestions
        .iter()
        .fold(heading.to_owned(), |text, one| format!("{text}\n  {:width$}  {}", one.selector, one.description))
}

impl Page {
    /// Up to `limit` of the page's elements with their selectors, those most like `selector` first.
    pub async fn list_like(&self, selector: &str, limit: usize, progress: &Progress) -> Result<String> {
        Ok(listing("Elements on the page:", &self.context(progress).nearest(selector, limit).await?))
    }
}

impl ActionContext<'_> {
    pub async fn matches(self, target: &Target) -> Attempt<Matches> {
        self.matches_by(target, Visibility::LaidOut).await
    }

    /// The main frame's matches. Only if it has none, those of the frames inside it.
    pub async fn matches_by(self, target: &Target, visibility: Visibility) -> Attempt<Matches> {
        let frames = self.frames().await?;
        let (main, inner) = frames.split_at(1);
        let found = match target {
            Target::Selector(selector) => self.attempt(&main[0].id, api::query(selector, visibility)).await?,
            Target::Listed(number) => {
                return Ok(Matches {
                    count: 1,
                    any_visible: true,
                    first_few: vec![self.listed(&frames, *number).await?],
                });
            }
            Target::Point(point) => return self.at_point(&frames, *point).await,
        };
        let matches = self.gather(&frames, vec![(main[0].clone(), found)], visibility).await?;
        if matches.count > 0 || inner.is_empty() {
            return Ok(matches);
        }
        self.gather(&frames, self.call_each(inner, api::query(&target.to_string(), visibility)).await?, visibility)
            .await
    }

    async fn gather(
        self,
        frames: &[Frame],
        mut answers: Vec<(Frame, Found)>,
        visibility: Visibility,
    ) -> Attempt<Matches> {
        let mut matches = Matches::default();
        answers.reverse();
        while let Some((frame, found)) = answers.pop() {
            matches.count += found.count;
            matches.any_visible |= found.visible;
            matches.first_few.extend(found.handles.iter().map(|&handle| Element { frame: frame.id.clone(), handle }));
            for Inside { owner, selector } in found.frames {
                if let Some(child) =
                    self.frame_shown_by(frames, &Element { frame: frame.id.clone(), handle: owner }).await
                {
                    answers.push((child.clone(), self.attempt(&child.id, api::query(&selector, visibility)).await?));
                }
            }
        }
        Ok(matches)
    }

    pub async fn frame_shown_by<'f>(self, frames: &'f [Frame], owner: &Element) -> Option<&'f Frame> {
        for child in frames.iter().filter(|child| child.parent.as_ref() == Some(&owner.frame)) {
            if self.bounded(self.page.driver.frame_owner(child)).await.is_ok_and(|found| found == *owner) {
                return Some(child);
            }
        }
        None
    }

    async fn at_point(self, frames: &[Frame], mut point: Point) -> Attempt<Matches> {
        let mut frame = &frames[0];
        loop {
            let Hit { handle, inside } = self.attempt(&frame.id, api::hit(point)).await?;
            let element = Element { frame: frame.id.clone(), handle };
            match self.frame_shown_by(frames, &element).await {
                Some(child) => (frame, point) = (child, inside),
                None => return Ok(Matches { count: 1, any_visible: true, first_few: vec![element] }),
            }
        }
    }

    /// The one element that `target` names.
    pub async fn find(self, target: &Target) -> Attempt<Element> {
        let Matches { count, mut first_few, .. } = self.matches(target).await?;
        if count <= 1 {
            return first_few.pop().ok_or(Miss::Absent);
        }
        let mut suggestions = Vec::new();
        for Element { frame, handle } in first_few.iter().take(MAX_SUGGESTIONS) {
            suggestions.push(self.attempt(frame, api::suggest(*handle)).await?);
        }
        let hint = listing("Add ` >> nth=0` for the first, or use one of:", &suggestions);
        Err(Miss::Failed(
            Error::new(ErrorCode::SelectorAmbiguous, format!("{count} elements match `{target}`")).hint(hint),
        ))
    }

    async fn nearest(self, selector: &str, limit: usize) -> Result<Vec<Suggestion>> {
        let mut frames = self.frames().await?;
        frames.truncate(MAX_SUGGESTION_FRAMES);
        let answers = self.call_each(&frames, api::nearest(selector, limit)).await?;
        let mut suggestions: Vec<_> = answers.into_iter().flat_map(|(_, found)| found).collect();
        suggestions.sort_by(|a, b| b.score.total_cmp(&a.score));
        suggestions.truncate(limit);
        Ok(suggestions)
    }

    pub async fn nearest_hint(self, target: &Target) -> Option<String> {
        let suggestions = self.nearest(&target.to_string(), MAX_SUGGESTIONS).await.ok()?;
        (!suggestions.is_empty()).then(|| listing("The nearest elements are:", &suggestions))
    }
}
