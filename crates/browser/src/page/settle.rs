//! Waits for what an action set off. The in-page script knows its timers, requests and animations;
//! only we see navigations, new tabs, downloads and the resources of a document.

use std::time::Duration;

use clickcast_model::{ErrorCode, Result, timeline::EventKind};
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::{Acting, navigate::redirect_loop};
use crate::watch::{Stage, State, cut};

/// Counted from the action, or from when its document began.
const LIMIT: Duration = Duration::from_secs(5);
/// A page that keeps sending us on is left to it after this many documents.
const DOCUMENT_LIMIT: u32 = 8;
const SLICE_MS: u32 = 150;
const PENDING_NAMED: usize = 5;

#[derive(Deserialize)]
struct Calm {
    settled: bool,
    waited: bool,
    pending: Vec<String>,
    reacted: bool,
}

impl Acting<'_> {
    /// Whatever is running now is background.
    pub async fn begin(self) -> Result<()> {
        self.page.watch.begin_action();
        match self.call_each::<()>(&self.frames().await?, "begin", json!([])).await {
            Err(error) if error.code != ErrorCode::DocumentGone => Err(error),
            _ => Ok(()),
        }
    }

    /// Whether the action changed anything other than pixels.
    pub async fn settle(self) -> Result<bool> {
        match self.wait_for_calm().await {
            Err(error) if error.code == ErrorCode::DialogOpen => Ok(true),
            other => other,
        }
    }

    async fn wait_for_calm(self) -> Result<bool> {
        let watch = &self.page.watch;
        let (mut until, mut documents) = (Instant::now() + LIMIT, 0);
        // A long wait may have seen a page refresh itself many times.
        let earlier = watch.read(|state| state.documents);
        loop {
            if watch.read(|state| state.keeps_redirecting(earlier)) {
                return Err(redirect_loop());
            }
            if watch.read(State::is_leaving) && documents < DOCUMENT_LIMIT {
                self.wait_for_document().await?;
                // A round that begins before the document has loaded costs a frame, and has to be done again.
                let loaded = |state: &State| state.tab().is_ok_and(|tab| tab.stage == Stage::Loaded).then_some(());
                tokio::time::timeout(Duration::from_millis(SLICE_MS.into()), watch.until(loaded)).await.ok();
                (until, documents) = (Instant::now() + LIMIT, documents + 1);
            }
            let (loading_before, reactions, asked) =
                watch.read(|state| (!state.loading().is_empty(), state.reactions, state.documents));
            let answers = match self.ask_frames(SLICE_MS).await {
                Err(error) if error.code == ErrorCode::DocumentGone => Vec::new(),
                other => other?,
            };
            self.bounded(self.page.driver.catch_up()).await?;
            let (mut pending, unready, reactions_now) = watch.read(|state| {
                let parsing = state.tab().is_ok_and(|tab| tab.stage == Stage::Parsing);
                // The answers may be those of a document that has been replaced since.
                (state.loading(), parsing || state.is_leaving() || state.documents != asked, state.reactions)
            });
            // What ended during this round may have set off more, in a frame that had answered by then.
            let stirred = answers.len() > 1 && (answers.iter().any(|calm| calm.waited) || reactions != reactions_now);
            let quiet = !(answers.is_empty() || unready || loading_before || stirred) && pending.is_empty();
            if (quiet && answers.iter().all(|calm| calm.settled)) || Instant::now() >= until {
                let reacted = reactions_now > 0 || answers.iter().any(|calm| calm.reacted);
                let document =
                    if documents < DOCUMENT_LIMIT { "the document" } else { "yet another redirect or reload" };
                pending.extend(unready.then(|| document.to_owned()));
                pending.extend(answers.into_iter().flat_map(|calm| calm.pending));
                pending.dedup();
                pending.truncate(PENDING_NAMED);
                if !pending.is_empty() {
                    watch.emit(EventKind::Pending { what: pending.into_iter().map(cut).collect() });
                }
                watch.report_omitted();
                return Ok(reacted);
            }
            if answers.is_empty() {
                self.pause().await?;
            }
        }
    }

    async fn ask_frames(self, slice_ms: u32) -> Result<Vec<Calm>> {
        let answers = self
            .call_each(&self.frames().await?, "settle", json!([slice_ms, self.manner.list_only, self.manner.unseen]))
            .await?;
        Ok(answers.into_iter().map(|(_, calm)| calm).collect())
    }

    /// A server gets the step's whole timeout to answer.
    async fn wait_for_document(self) -> Result<()> {
        let progress = self.progress.renewed(self.progress.timeout.max(LIMIT));
        let waiting = Acting { progress: &progress, ..self };
        let arrival = async {
            while self.page.watch.read(State::is_leaving) {
                // A promised navigation can also lapse, which is no event.
                let arrived = self.page.watch.until(|state| (!state.is_leaving()).then_some(()));
                tokio::time::timeout(Duration::from_millis(20), arrived).await.ok();
            }
            Ok(())
        };
        waiting.bounded(arrival).await
    }

    /// Has the page report what it has not yet, without waiting for anything.
    pub async fn catch_up(self) -> Result<bool> {
        let reacted = match self.ask_frames(0).await {
            Err(error) if matches!(error.code, ErrorCode::DocumentGone | ErrorCode::DialogOpen) => true,
            answers => answers?.iter().any(|calm| calm.reacted),
        };
        Ok(reacted || self.page.watch.read(|state| state.reactions > 0))
    }

    /// Whether nothing at all is on its way, whatever set it off.
    pub async fn is_idle(self) -> bool {
        let still = self.page.watch.read(|state| {
            state.tab().is_ok_and(|tab| tab.stage == Stage::Loaded) && !state.network_quiet_for().is_zero()
        });
        let Ok(frames) = self.frames().await else { return false };
        still
            && self
                .call_each::<bool>(&frames, "timerSet", json!([]))
                .await
                .is_ok_and(|all| all.iter().all(|(_, set)| !set))
    }
}
