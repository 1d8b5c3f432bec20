//! What a step led to, from which an agent's saved scenario gets its expectations.

use std::time::Duration;

use clickcast_model::{Error, ErrorCode, Result, url_pattern};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    ActionContext, Page,
    api::{self, Call},
};
use crate::Progress;

/// A page that is busy for longer is not asked, so that recording a step never holds up its reply.
const TIMEOUT: Duration = Duration::from_millis(1500);

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    /// The path, with `*` for the parts that look generated. None for a page such as `about:blank`.
    pub url_pattern: Option<String>,
    /// This is the document's first outcome, so all of its text counts as new.
    pub loaded: bool,
    /// The step itself changed the document.
    pub reacted: bool,
    pub texts: Vec<NewText>,
}

/// Text that a step brought on screen, and that is still there.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct NewText {
    pub kind: TextKind,
    pub text: String,
    /// Matches the text in another run too, whatever numbers and times it has then.
    pub selector: String,
}

/// In the order of how much each says about whether a step worked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TextKind {
    /// In a live region, such as an alert.
    Status,
    Heading,
    /// What was typed earlier, now outside its field.
    Echo,
    Plain,
    Tooltip,
}

/// What a fingerprint of the page covers.
#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Aspect {
    /// What changes without a mutation: storage, cookies, the values of fields, the focus and the URL.
    State,
    /// The text, and which controls are visible and enabled.
    Content,
}

impl ActionContext<'_> {
    pub async fn expect_url(self, pattern: &str) -> Result<()> {
        loop {
            let url = self.page.location(self.progress).await.unwrap_or_default().url;
            if url_pattern::matches(pattern, &url) {
                return Ok(());
            }
            if self.expired() {
                return Err(Error::new(ErrorCode::ExpectationFailed, format!("the URL is {url}, and not {pattern}")));
            }
            self.pause().await?;
        }
    }
}

impl Page {
    /// What has happened since the last input, or since this was last called. `typed` is text to look for.
    pub async fn outcome(&self, typed: &[String], progress: &Progress) -> Option<Outcome> {
        self.ask_frames(api::outcome(typed), progress).await?.into_iter().reduce(|mut main, inner| {
            main.reacted |= inner.reacted;
            main.texts.extend(inner.texts);
            main
        })
    }

    /// A hash for each frame.
    pub async fn fingerprint(&self, aspect: Aspect, progress: &Progress) -> Option<Vec<u32>> {
        self.ask_frames(api::fingerprint(aspect), progress).await
    }

    /// Whether a selector rests on an id or a class that looks generated.
    pub async fn has_generated_name(&self, selector: &str, progress: &Progress) -> bool {
        let context = self.context(progress);
        let asking = async { context.call(&context.tab()?, api::hasGeneratedName(selector)).await };
        matches!(tokio::time::timeout(TIMEOUT, asking).await, Ok(Ok(true)))
    }

    async fn ask_frames<T: DeserializeOwned>(&self, call: Call<T>, progress: &Progress) -> Option<Vec<T>> {
        let context = self.context(progress);
        let asking = async { context.call_each(&context.frames().await?, call).await };
        let answers = tokio::time::timeout(TIMEOUT, asking).await.ok()?.ok()?;
        Some(answers.into_iter().map(|(_, answer)| answer).collect())
    }
}
