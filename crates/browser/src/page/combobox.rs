//! `select` in a combobox that is not a `<select>`: it is opened, and the option is clicked.

use clickcast_model::{
    Error, ErrorCode, Result,
    action::{Button, Select, Target},
    geometry::Point,
    text::{cut, quoted},
};
use serde_json::Value;

use super::{ActionContext, Control, ListRequest, api};

const VIEWPORT: ListRequest = ListRequest { full: false, find: None, controls: 200, characters: 3000 };
const MAX_OPTIONS_NAMED: usize = 12;

impl ActionContext<'_> {
    /// Gives where the last option was clicked, or `None` if the target is not a custom combobox.
    pub async fn select_in_combobox(self, Select { into, value }: &Select) -> Result<Option<Point>> {
        let mut clicked = None;
        for label in value.as_slice() {
            if clicked.is_some() {
                self.settle().await?;
                self.begin().await?;
            }
            let Some(expanded) = self.reveal_combobox(into).await? else { break };
            let before = if expanded { Vec::new() } else { self.open_combobox(into).await? };
            clicked = self.click_option(label, &before).await?;
        }
        Ok(clicked)
    }

    /// Scrolls a closed combobox into view. Gives whether it is expanded, or `None` for any other element.
    async fn reveal_combobox(self, target: &Target) -> Result<Option<bool>> {
        let reveal = |tries| async move {
            let element = self.find(target).await?;
            let expanded = self.attempt(&element.frame, api::comboboxExpanded(element.handle)).await?;
            if expanded == Some(false) {
                self.aim(&element, true, tries).await?;
            }
            Ok(expanded)
        };
        self.retry(target, reveal).await
    }

    /// Gives the controls that were in view before it opened.
    async fn open_combobox(self, target: &Target) -> Result<Vec<Control>> {
        let before = self.page.list(VIEWPORT, self.progress).await?.controls;
        self.click(target, Button::Left, 1).await?;
        self.settle().await?;
        self.begin().await?;
        Ok(before)
    }

    async fn click_option(self, label: &str, before: &[Control]) -> Result<Option<Point>> {
        // Some libraries give their options no role, so anything clickable that opening revealed counts too.
        let is_new = |control: &Control| before.iter().all(|old| old.number != control.number);
        let mut options = self.page.list(VIEWPORT, self.progress).await?.controls;
        options.retain(|control| control.role == "option" || (control.role == "clickable" && is_new(control)));
        let target = match options.iter().rfind(|option| option.name.to_lowercase() == label.to_lowercase()) {
            Some(option) => Target::Listed(option.number),
            // It may be scrolled out of view, or still to come.
            None => Target::Selector(format!("role=option[name={}i]", Value::from(label))),
        };
        match self.click(&target, Button::Left, 1).await {
            Ok(result) => Ok(result.cursor),
            Err(error) if error.code == ErrorCode::LocatorMissing => {
                let last = &options[options.len().saturating_sub(MAX_OPTIONS_NAMED)..];
                let names: Vec<_> = last.iter().map(|option| quoted(&cut(&option.name, 30))).collect();
                let names = if names.is_empty() { "none".into() } else { names.join(", ") };
                let cause = format!("it shows no option {}; in view are {names}", quoted(label));
                Err(Error::new(ErrorCode::WrongElement, cause).hint("Scroll its options, or type to narrow them."))
            }
            Err(error) => Err(error.within(&format!("the option {}", quoted(label)))),
        }
    }
}
