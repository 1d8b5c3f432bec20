//! Tells every document what to cover in screenshots, and finds out where typed text went.

use clickcast_model::{
    Error, ErrorCode, Result, action::Evaluate, origin_pattern::listed, secret::script, secrets_file::NamedSecret,
};

use super::{ActionContext, Page, api, find::Visibility};
use crate::Progress;

impl Page {
    /// Has these texts covered wherever a page shows them, from the next step on.
    pub fn cover_secrets<'a>(&self, secrets: impl Iterator<Item = &'a str>) {
        let mut covers = self.tracker.covers.lock();
        secrets.for_each(|secret| covers.add(secret));
    }

    /// Says which secrets the next step types. It then fails in a frame that is not of their origins.
    pub fn expect_secrets(&self, secrets: Vec<NamedSecret>) {
        *self.typed_secrets.lock() = secrets;
    }

    /// Starts covering in the open tab. A selector that is invalid is an error, since what it meant would show.
    pub async fn start_covering(&self, selectors: &[String], progress: &Progress) -> Result<()> {
        let context = self.context(progress);
        for selector in selectors {
            let checked = context.attempt(&context.tab()?, api::query(selector, Visibility::LaidOut)).await;
            checked.map_err(|miss| miss.into_error(&format!("`{selector}` in `mask`")))?;
        }
        self.tracker.covers.lock().mask(selectors);
        context.apply_covers().await
    }

    /// The selectors of `mask` that have covered nothing so far.
    pub fn unmatched_masks(&self) -> Vec<String> {
        self.tracker.covers.lock().unmatched_selectors().to_vec()
    }
}

impl ActionContext<'_> {
    pub async fn check_secret_origins(self, frame: &str) -> Result<()> {
        let secrets = self.page.typed_secrets.lock().clone();
        if secrets.is_empty() {
            return Ok(());
        }
        let origin = self.call(frame, api::origin()).await?;
        let is_allowed = |own: &NamedSecret| {
            url::Url::parse(&origin).is_ok_and(|url| own.origins.iter().any(|own| own.matches(&url)))
        };
        let Some(NamedSecret { name, origins, .. }) = secrets.iter().find(|own| !is_allowed(own)) else {
            return Ok(());
        };
        Err(Error::invalid(format!("the secret {name} may not be typed on {origin}, so nothing was typed"))
            .hint(format!("The user's --secrets file allows it on: {}.", listed(origins))))
    }

    /// Registers the covers for future documents. It does not wait for the page, which may be stuck.
    pub async fn register_covers(self) -> Result<()> {
        let Some(covers) = self.page.tracker.covers.lock().take_unregistered() else { return Ok(()) };
        self.page.driver.cover_new_documents(&covers).await
    }

    /// Registers the covers, and also applies them to the documents of the tab in use.
    pub async fn apply_covers(self) -> Result<()> {
        self.register_covers().await?;
        let Ok(tab) = self.tab() else { return Ok(()) };
        let all = {
            let mut covers = self.page.tracker.covers.lock();
            if covers.is_empty() || covers.applied_to.replace(tab.clone()) == Some(tab) {
                return Ok(());
            }
            covers.all()
        };
        let applied = async { self.call_each(&self.frames().await?, api::cover(&all)).await };
        let Err(error) = applied.await else { return Ok(()) };
        self.page.tracker.covers.lock().applied_to = None;
        if matches!(error.code, ErrorCode::DialogOpen | ErrorCode::DocumentGone) { Ok(()) } else { Err(error) }
    }

    /// What a script that has just run left in ordinary fields.
    pub async fn scripted_values(self, Evaluate { expression, .. }: &Evaluate) -> Vec<String> {
        if !script::fills_field(expression) {
            return Vec::new();
        }
        let asked = async { self.call_each(&self.frames().await?, api::scriptedValues()).await };
        asked.await.unwrap_or_default().into_iter().flat_map(|(_, values)| values).collect()
    }
}
