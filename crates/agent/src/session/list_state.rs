//! The numbered list as the agent last saw it.

use std::collections::HashMap;

use clickcast_browser::{Choice, Control, Listing, OpenTab};
use schemars::JsonSchema;
use serde::Serialize;

use super::list_view::{Extent, View};

/// One line of the numbered list.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ListedControl {
    /// The number to act on.
    pub number: u32,
    pub role: String,
    pub name: String,
    pub value: Option<String>,
    /// Its row's text, if other controls have the same name.
    pub context: Option<String>,
    /// Such as checked, expanded or disabled.
    pub states: Vec<String>,
}

#[derive(Default)]
pub struct ListState {
    /// The last viewport, which changes are reported against. A search or the whole page does not replace it.
    viewport: Option<Listing>,
    /// The controls of the last list of any extent.
    controls: Vec<Control>,
    /// The options of each select that has been listed in `document`.
    options: HashMap<u32, Vec<Choice>>,
    document: String,
}

impl ListState {
    /// Renders a listing, whole or as changes, and remembers it as shown.
    pub(super) fn show(
        &mut self,
        listing: &mut Listing,
        tabs: &[OpenTab],
        extent: Extent,
        redact: &dyn Fn(&str) -> String,
    ) -> String {
        let view = View::new(listing, tabs, extent, redact);
        let earlier =
            self.viewport.as_ref().filter(|earlier| extent == Extent::Changes && earlier.document == listing.document);
        let changes = earlier.and_then(|earlier| view.changes_since(&View::new(earlier, tabs, extent, redact)));
        if changes.is_none() {
            // On a new screen, text that changed out of view is no news.
            listing.off_screen.clear();
        }
        if self.document != listing.document {
            self.document.clone_from(&listing.document);
            self.options.clear();
        }
        for control in &listing.controls {
            if control.options.is_empty() {
                self.options.remove(&control.number);
            } else {
                self.options.insert(control.number, control.options.clone());
            }
        }
        self.controls.clone_from(&listing.controls);
        if matches!(extent, Extent::Changes | Extent::Viewport) {
            self.viewport = Some(listing.clone());
        }
        changes.unwrap_or_else(|| view.whole())
    }

    pub(super) fn forget_page(&mut self) {
        self.viewport = None;
        self.controls.clear();
    }

    pub(super) fn differs_from(&self, now: &Listing) -> bool {
        let is_same = |old: &Listing| (&old.url, &old.controls, &old.text) == (&now.url, &now.controls, &now.text);
        !self.viewport.as_ref().is_some_and(is_same)
    }

    pub(super) fn name_of(&self, number: u32) -> Option<&str> {
        Some(&self.viewport.as_ref()?.controls.iter().find(|control| control.number == number)?.name)
    }

    pub(super) fn options_of(&self, select: u32) -> Option<&[Choice]> {
        self.options.get(&select).map(Vec::as_slice)
    }

    pub fn controls(&self, redact: impl Fn(&str) -> String) -> Vec<ListedControl> {
        let listed = |control: &Control| ListedControl {
            number: control.number,
            role: control.role.clone(),
            name: redact(&control.name),
            value: control.value.as_deref().map(&redact),
            context: control.context.as_deref().map(&redact),
            states: control.states.clone(),
        };
        self.controls.iter().map(listed).collect()
    }
}
