//! The words of the cards that open and close a reel.

use clickcast_model::{Result, settings::CardText};

use super::{ReelPlan, layout::Layout};
use crate::overlay::{
    Sprite, Surface,
    slides::{self, Summary},
    theme::Colors,
};

pub struct TitleCards {
    surface: Surface,
    colors: Colors,
    first: Option<CardText>,
    last: Option<CardText>,
    title: String,
    subtitle: String,
}

impl TitleCards {
    pub fn new(ReelPlan { settings, title, subtitle, .. }: &ReelPlan, layout: Layout) -> Self {
        Self {
            surface: layout.surface(),
            colors: Colors::of(settings.theme, settings.format),
            first: settings.title_card.clone(),
            last: settings.summary_card.clone(),
            title: title.clone(),
            subtitle: subtitle.clone(),
        }
    }

    /// The user's title comes first, then the one that the first step recorded, then the plan's.
    pub fn choose_title(&mut self, recorded: Option<&str>) -> &str {
        let CardText { title, subtitle } = self.first.clone().unwrap_or_default();
        if title.is_some() || subtitle.is_some() {
            self.subtitle = subtitle.unwrap_or_default();
        }
        if let Some(title) = title.as_deref().or(recorded) {
            title.clone_into(&mut self.title);
        }
        if self.title.is_empty() {
            self.title = std::mem::take(&mut self.subtitle);
        }
        &self.title
    }

    pub fn first(&self) -> Result<Option<Sprite>> {
        let is_shown = self.first.is_some() && !self.title.is_empty();
        is_shown.then(|| slides::title(self.surface, &self.colors, &self.title, &self.subtitle)).transpose()
    }

    /// A failure is told in place of the user's own words.
    pub fn last(&self, summary: &Summary) -> Result<Option<Sprite>> {
        let card = |CardText { title, subtitle }: &CardText| {
            if summary.failure.is_some() || (title.is_none() && subtitle.is_none()) {
                return slides::summary(self.surface, &self.colors, &self.title, summary);
            }
            let (title, subtitle) = (title.as_ref().unwrap_or(&self.title), subtitle.as_deref().unwrap_or_default());
            slides::title(self.surface, &self.colors, title, subtitle)
        };
        self.last.as_ref().map(card).transpose()
    }
}
