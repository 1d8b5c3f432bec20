//! `select` in a dropdown that is not a `<select>`: it is opened, and the option is found and clicked.

use std::time::Duration;

use clickcast_model::{
    Error, ErrorCode, Result,
    action::{Select, Target, Type},
    geometry::Point,
    text::{cut, quoted},
};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::Instant;

use super::{
    ActionContext,
    api::{self, Handle},
    retry::Miss,
};
use crate::frame::Element;

/// How long a list that draws only what is in view is scrolled through, if the step's timeout is shorter.
const SCROLL_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Deserialize, JsonSchema)]
pub struct Dropdown {
    handle: Handle,
    /// Its options show. Those of a list box always do.
    open: bool,
    expanded: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OptionSearch {
    option: Option<Handle>,
    /// The option is one of several that are chosen, so a click would undo it.
    is_kept: bool,
    /// The first few options in view.
    labels: Vec<String>,
    /// Scrolling would show options that have not been looked at.
    has_more: bool,
    /// The dropdown has put the focus in a field that narrows its options.
    has_filter: bool,
}

impl ActionContext<'_> {
    /// Gives where the last option was clicked, or `None` if the target is not a custom dropdown.
    pub async fn select_in_dropdown(self, Select { into, value }: &Select) -> Result<Option<Point>> {
        let mut clicked = None;
        for label in value.as_slice() {
            if clicked.is_some() {
                self.settle_part().await?;
            }
            let Some((dropdown, at)) = self.open_dropdown(into).await? else { break };
            let (option, is_kept) = self.find_option(&dropdown, label).await?;
            clicked = if is_kept { Some(at) } else { self.click_option(&dropdown, option, label).await? };
        }
        Ok(clicked)
    }

    pub async fn is_left_open(self, target: &Target) -> bool {
        let Ok(Element { frame, handle }) = self.find(target).await else { return false };
        matches!(self.call(&frame, api::dropdownFor(handle)).await, Ok(Some(Dropdown { expanded: true, .. })))
    }

    /// Lets the page answer one of a step's several inputs.
    async fn settle_part(self) -> Result<()> {
        self.settle().await?;
        self.begin().await
    }

    async fn open_dropdown(self, target: &Target) -> Result<Option<(Element, Point)>> {
        let open = |tries| async move {
            let Element { frame, handle } = self.find(target).await?;
            let Some(Dropdown { handle, open, .. }) = self.attempt(&frame, api::dropdownFor(handle)).await? else {
                return Ok(None);
            };
            let dropdown = Element { frame, handle };
            if open {
                let at = *self.page.pointer.lock();
                return Ok(Some((dropdown, at.unwrap_or(Point { x: 0.0, y: 0.0 }), false)));
            }
            // What scrolling brings into view must not be taken for options.
            let at = self.aim(&dropdown, true, tries).await?.aim.at;
            self.attempt(&dropdown.frame, api::beforeOpening()).await?;
            self.click_element(&dropdown, tries).await?;
            Ok(Some((dropdown, at, true)))
        };
        let Some((dropdown, at, was_clicked)) = self.retry(target, open).await? else { return Ok(None) };
        if was_clicked {
            self.call(&dropdown.frame, api::nextFrame()).await?;
        }
        Ok(Some((dropdown, at)))
    }

    /// Looks at what the dropdown shows, at once and when it has settled. Then it types the label, or scrolls.
    async fn find_option(self, dropdown: &Element, label: &str) -> Result<(Handle, bool)> {
        let look = |scroll| self.call(&dropdown.frame, api::findOption(dropdown.handle, label, scroll));
        let mut search = look(false).await?;
        if search.option.is_none() {
            self.settle_part().await?;
            search = look(false).await?;
        }
        let shown = search.labels.clone();
        if search.option.is_none() && search.has_filter {
            self.type_into(&Type { into: None, text: label.into(), delay: 0.0, clear: true }).await?;
            self.settle_part().await?;
            search = look(false).await?;
            if search.option.is_none() && !search.has_more {
                self.type_into(&Type { into: None, text: String::new(), delay: 0.0, clear: true }).await?;
            }
        }
        let deadline = self.progress.deadline.max(Instant::now() + SCROLL_TIMEOUT);
        while search.option.is_none() && search.has_more && Instant::now() < deadline {
            search = look(true).await?;
        }
        // Options that come late, by a request that could not be traced, get what is left of the timeout.
        while search.option.is_none() && shown.is_empty() && !self.expired() {
            self.pause().await?;
            search = look(false).await?;
        }
        search.option.map(|option| (option, search.is_kept)).ok_or_else(|| {
            let names: Vec<_> = shown.iter().map(|name| quoted(&cut(name, 30))).collect();
            let names = if names.is_empty() { "none".into() } else { names.join(", ") };
            let cause = format!("it shows no option {}; in view are {names}", quoted(label));
            let error = Error::new(ErrorCode::WrongElement, cause);
            if search.has_more { error.hint("Its list is too long to search; scroll it to the option.") } else { error }
        })
    }

    async fn click_option(self, dropdown: &Element, first: Handle, label: &str) -> Result<Option<Point>> {
        let progress = self.progress.renewed(self.progress.timeout);
        let context = ActionContext { progress: &progress, ..self };
        let known = &parking_lot::Mutex::new(Some(first));
        let click = |tries| async move {
            // A list that is still being drawn may replace the option's node.
            let first = known.lock().take();
            let handle = match first {
                Some(handle) => Some(handle),
                None => context.attempt(&dropdown.frame, api::findOption(dropdown.handle, label, false)).await?.option,
            };
            let option = Element { frame: dropdown.frame.clone(), handle: handle.ok_or(Miss::Absent)? };
            context.click_element(&option, tries).await
        };
        let name = Target::Selector(format!("role=option[name={}]", serde_json::Value::from(label)));
        Ok(context.retry(&name, click).await?.cursor)
    }
}
