//! Answers a request for HTTP sign-in, which an agent does as it would answer a dialog.

use clickcast_model::{
    Result,
    action::{Action, Answer, Dialog, HttpAuth},
    text::plain,
};
use tokio_util::sync::CancellationToken;

use super::AgentSession;

impl AgentSession {
    /// False if the answer is for a dialog of the page's. Only an origin that a reply has named gets credentials.
    pub(super) async fn answer_sign_in(&mut self, dialog: &Dialog, cancel: &CancellationToken) -> Result<bool> {
        let page = self.browser.running().map(|session| &session.page).filter(|page| !page.has_dialog());
        let Some((page, origin)) = page.zip(self.inbox.challenger.clone()) else { return Ok(false) };
        let is_own = |url: &String| url::Url::parse(url).is_ok_and(|url| url.origin().ascii_serialization() == origin);
        let refused =
            page.known_location().map(|location| location.url).filter(|url| page.is_unauthorized() && is_own(url));
        if dialog.answer == Answer::Accept {
            let auth = HttpAuth { credentials: dialog.text.clone().unwrap_or_default(), origin: Some(origin.clone()) };
            self.act(Action::HttpAuth(auth).into(), cancel).await?;
            match refused {
                // Not a reload: a saved scenario leaves out the `goto` that failed.
                Some(url) => self.navigate(&url, cancel).await?,
                None => self.inbox.note(format!("{} will get that sign-in: try again, or RELOAD", plain(&origin))),
            }
        }
        self.inbox.challenger = None;
        Ok(true)
    }
}
