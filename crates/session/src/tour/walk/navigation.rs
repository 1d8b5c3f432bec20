//! The steps that move a tour along without a click: opening a page, going back, and closing what is open.

use clickcast_model::{
    Result,
    action::{self, Action, Goto},
    step::Step,
    text::cut,
};
use url::Url;

use super::{Walk, aside};

/// What stands between a page's name and its site's in a title.
const TITLE_SEPARATORS: [&str; 6] = [" - ", " | ", " · ", " — ", " – ", " :: "];
const NAME_LIMIT: usize = 40;

impl Walk<'_> {
    /// A page's name in a caption.
    fn name_of(&self, url: &Url) -> String {
        let title = self.page_at(url).map(|page| self.session.event_log.redact(&self.found.states[page].title));
        let title = title.unwrap_or_default();
        let end = TITLE_SEPARATORS.iter().filter_map(|separator| title.find(separator)).min().unwrap_or(title.len());
        match &title[..end] {
            "" if self.steps == 0 => "the site".into(),
            "" if *url == self.home => "the start".into(),
            "" => url.path().into(),
            name => cut(name, NAME_LIMIT),
        }
    }

    /// Brings the browser to a page's initial state.
    pub(super) async fn reach(&mut self, page: usize) -> Result<()> {
        let url = self.found.states[page].url.clone();
        let now = match self.here.as_ref().map(|(now, _)| *now) {
            Some(now) if now == page => now,
            Some(_) if self.current_page() == Some(page) => self.press_escape().await?,
            Some(_) if self.came_from == Some(page) => self.go_back(&url).await?,
            _ => return self.open(&url, true).await.map(drop),
        };
        if now == page { Ok(()) } else { self.open(&url, true).await.map(drop) }
    }

    pub(super) async fn press_escape(&mut self) -> Result<usize> {
        let escape = Action::Press(action::Press { key: "Escape".into(), selector: None });
        self.execute(aside(escape, "Close"), false).await?;
        self.look().await
    }

    /// `expected` is the page that this should lead to.
    pub(super) async fn go_back(&mut self, expected: &Url) -> Result<usize> {
        let caption = format!("Back to {}", self.name_of(expected));
        self.execute(aside(Action::Back(action::Back {}), &caption), false).await?;
        self.came_from = None;
        self.look().await
    }

    pub(super) async fn open(&mut self, url: &Url, optional: bool) -> Result<usize> {
        // Navigating to the current URL with a fragment would not reload, and so would keep the state.
        let is_there =
            self.session.page.known_location().is_some_and(|now| now.url == url.as_str() && url.fragment().is_some());
        let action = match is_there {
            true => Action::Evaluate(action::Evaluate {
                expression: "location.reload()".into(),
                args: Vec::new(),
                selector: None,
            }),
            false => Action::Goto(Goto { url: url.to_string(), retries: 0, status: None }),
        };
        (self.here, self.came_from) = (None, None);
        let caption = format!("Open {}", self.name_of(url));
        let step = Step { optional, dwell: self.limits.initial_wait, ..aside(action, &caption) };
        let executed = self.execute(step, false).await?;
        match executed.error {
            Some(error) => Err(error.without_step_hint()),
            None => self.look().await,
        }
    }

    /// Opens a page that the user named. `None`, with a warning, if it cannot be opened.
    pub(super) async fn open_seed(&mut self, seed: &Url) -> Result<Option<usize>> {
        self.session.page.trust_url(seed);
        let opened = self.open(seed, true).await;
        self.tolerate(opened)
    }
}
