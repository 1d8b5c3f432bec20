//! The words of the cards that open and close a reel.

use clickcast_model::{Result, settings::CardText, timeline::ReelHints};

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
    name: String,
    page_title: String,
    site: String,
}

impl TitleCards {
    pub fn new(ReelPlan { settings, name, site, .. }: &ReelPlan, layout: Layout) -> Self {
        Self {
            surface: layout.surface(),
            colors: Colors::of(settings.theme, settings.format),
            first: settings.title_card.clone(),
            last: settings.summary_card.clone(),
            name: name.clone(),
            page_title: String::new(),
            site: site.clone(),
        }
    }

    /// Takes note of the first step that is shown, and gives the name that the user has given the reel, if any.
    pub fn choose_name(&mut self, hints: &ReelHints) -> &str {
        let own = self.first.as_ref().and_then(|card| card.title.as_ref());
        if let Some(name) = own.or(hints.name.as_ref()) {
            self.name.clone_from(name);
        }
        self.page_title.clone_from(&hints.page_title);
        &self.name
    }

    /// Without words of the user's own, it has the name or the page's title, above the site.
    pub fn first(&self) -> Result<Option<Sprite>> {
        let Some(own) = &self.first else { return Ok(None) };
        let mut lines =
            [&self.name, &self.page_title].into_iter().filter(|line| !line.is_empty()).take(1).chain(
                own.subtitle.as_ref().or(own.title.is_none().then_some(&self.site)).filter(|line| !line.is_empty()),
            );
        let (title, subtitle) = (lines.next(), lines.next().map_or("", String::as_str));
        title.map(|title| slides::title(self.surface, &self.colors, title, subtitle)).transpose()
    }

    /// A failure is told in place of the user's own words.
    pub fn last(&self, summary: &Summary) -> Result<Option<Sprite>> {
        let card = |CardText { title, subtitle }: &CardText| {
            if summary.failure.is_some() || (title.is_none() && subtitle.is_none()) {
                return slides::summary(self.surface, &self.colors, &self.name, summary);
            }
            let (title, subtitle) = (title.as_ref().unwrap_or(&self.name), subtitle.as_deref().unwrap_or_default());
            slides::title(self.surface, &self.colors, title, subtitle)
        };
        self.last.as_ref().map(card).transpose()
    }
}
