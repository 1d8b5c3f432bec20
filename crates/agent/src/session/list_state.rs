//! The numbered list as the agent last saw it.

use std::collections::{HashMap, HashSet};

use clickcast_browser::{Choice, Control, Listing, OpenTab};
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    list_changes::{Telling, Told},
    list_view::{Extent, View},
};

/// Past this many, controls that have left the viewport are forgotten, and spelt out again if they come back.
const MAX_REMEMBERED: usize = 2000;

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
    told: Option<Told>,
    /// The texts that were typed since the last list.
    typed: Vec<String>,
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
        let view = View::new(listing, tabs, extent, &std::mem::take(&mut self.typed), redact);
        let origin = |listing: &Listing| url::Url::parse(&listing.url).ok().map(|url| url.origin());
        let is_same_document = self.viewport.as_ref().is_some_and(|earlier| earlier.document == listing.document);
        if let Some(told) = self.told.as_mut().filter(|_| !is_same_document) {
            // Any other number has a new meaning, even if its line reads the same.
            let is_carried =
                |number: u32| listing.controls.iter().any(|control| control.number == number && control.is_carried);
            told.controls.retain(|number, _| is_carried(*number));
        }
        let earlier = self.viewport.as_ref().zip(self.told.as_ref());
        let Telling { text, controls } = match (extent, earlier) {
            (Extent::Changes, Some((_, told))) if is_same_document => told.changes(&view),
            // An agent that opens the page that it is on wants to see all of it.
            (Extent::Changes | Extent::Arrival, Some((earlier, told)))
                if origin(earlier) == origin(listing) && (extent == Extent::Changes || earlier.url != listing.url) =>
            {
                told.page(&view, false)
            }
            (Extent::Mentions(_), Some((_, told))) if is_same_document && told.view.header == view.header => {
                let text = View { header: Vec::new(), ..view.clone() }.whole().trim_start().to_owned();
                Telling { text, controls: view.controls.iter().collect() }
            }
            _ => Telling { text: view.whole(), controls: view.controls.iter().collect() },
        };
        if text.starts_with("url: ") {
            // On a new screen, text that changed out of view is no news.
            listing.off_screen.clear();
        }
        let lines = controls.into_iter().map(|control| (control.number, control.clone())).collect::<Vec<_>>();
        if extent.is_of_viewport() {
            let earlier = self.told.take().filter(|_| is_same_document);
            let was_told = |line: &&String| {
                earlier.as_ref().is_some_and(|told| told.view.text.contains(line) || told.covered_text.contains(*line))
            };
            let covered_text: HashSet<_> = view.covered_text.iter().filter(was_told).cloned().collect();
            let mut controls = earlier.map(|told| told.controls).unwrap_or_default();
            if controls.len() > MAX_REMEMBERED {
                controls.retain(|number, _| view.controls.iter().any(|control| control.number == *number));
            }
            controls.extend(lines);
            self.told = Some(Told { view, controls, covered_text });
            self.viewport = Some(listing.clone());
        } else if let Some(told) = self.told.as_mut().filter(|_| is_same_document) {
            // The next changes are told against the viewport, so its controls keep the lines that they had there.
            let is_elsewhere = |number: &u32| told.view.controls.iter().all(|control| control.number != *number);
            told.controls.extend(lines.into_iter().filter(|(number, _)| is_elsewhere(number)));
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
        text
    }

    pub(super) fn note_typed(&mut self, text: &str) {
        self.typed.push(text.to_owned());
    }

    pub(super) fn forget_page(&mut self) {
        (self.viewport, self.told) = (None, None);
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
