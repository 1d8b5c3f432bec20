//! Waits for what an action set off. The in-page script knows its timers, requests and animations;
//! only we see navigations, new tabs, downloads and the resources of a document.

use std::{collections::HashSet, time::Duration};

use clickcast_model::{ErrorCode, Result, action::Action, timeline::EventKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ActionContext, api, navigate::redirect_loop};
use crate::tracker::{LoadStage, State, Trigger, cut};

/// The timeout for settling, counted from the action or from when its document began.
const LIMIT: Duration = Duration::from_secs(5);
/// The same for a document that is still fetching its code and data, as a large app does on a busy machine.
const BOOT_LIMIT: Duration = Duration::from_secs(15);
/// Settling stops following redirects and reloads after this many documents.
const DOCUMENT_LIMIT: u32 = 8;
/// After more documents than this, the next one is named as a redirect.
const REDIRECTS_OF_CHAIN: u32 = 2;
const SLICE_MS: u32 = 150;
const MAX_PENDING_NAMED: usize = 5;

/// Tells the page that an action is about to start.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ActionStart {
    /// None for a step that only waits or looks.
    origin: Option<WorkOrigin>,
    timeout_ms: u64,
    /// How many actions have sent input, this one included.
    inputs: u32,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WorkOrigin {
    Input,
    Load,
}

#[derive(Deserialize, JsonSchema)]
pub struct SettleStatus {
    /// Nothing is left that is worth waiting for.
    settled: bool,
    /// Whether there was work to wait for, which may have affected other frames since.
    waited: bool,
    pending: Vec<String>,
    /// The action changed the document.
    reacted: bool,
    /// The document has loaded during this step, and is still fetching new things from its own origin.
    booting: bool,
}

impl ActionContext<'_> {
    pub fn note_trigger(self, action: &Action) {
        let trigger = match action {
            Action::Goto(_) => Trigger::Load,
            Action::Wait(_) | Action::WaitFor(_) | Action::Expect(_) | Action::Screenshot(_) | Action::Tab(_) => {
                Trigger::Nothing
            }
            Action::Route(_) | Action::Unroute(_) => Trigger::Nothing,
            _ => Trigger::Input(self.progress.timeout),
        };
        self.page.tracker.update(|state| {
            state.inputs += u32::from(matches!(trigger, Trigger::Input(_)));
            state.trigger = trigger;
        });
    }

    /// Marks the start of an action. Work that is already running counts as background from now on.
    pub async fn begin(self) -> Result<()> {
        self.page.tracker.begin_action();
        let origin = match self.page.tracker.read(|state| state.trigger) {
            Trigger::Input(_) => Some(WorkOrigin::Input),
            Trigger::Load => Some(WorkOrigin::Load),
            Trigger::Nothing => None,
        };
        let inputs = self.page.tracker.read(|state| state.inputs);
        let start = ActionStart { origin, timeout_ms: self.progress.timeout.as_millis() as u64, inputs };
        match self.call_each(&self.frames().await?, api::begin(start)).await {
            Err(error) if error.code != ErrorCode::DocumentGone => Err(error),
            _ => Ok(()),
        }
    }

    /// Gives whether the action changed anything other than pixels, and what it stopped waiting for.
    pub async fn settle(self) -> Result<(bool, Vec<String>)> {
        match self.wait_until_settled().await {
            Err(error) if error.code == ErrorCode::DialogOpen => Ok((true, Vec::new())),
            other => other,
        }
    }

    /// Ends a step: the page settles while the step dwells. True if anything other than pixels changed.
    pub async fn settle_and_dwell(self, dwell: Duration) -> Result<bool> {
        let ((mut reacted, mut pending), ()) = tokio::try_join!(self.settle(), self.sleep(dwell))?;
        if !dwell.is_zero() {
            let (reacted_since, pending_now) = self.catch_up().await?;
            reacted |= reacted_since;
            pending.retain(|name| pending_now.contains(name));
        }
        self.report_pending(pending);
        self.page.tracker.update(|state| state.trigger = Trigger::Nothing);
        Ok(reacted)
    }

    pub fn report_pending(self, names: Vec<String>) {
        let mut seen = HashSet::new();
        let mut what: Vec<_> = names.into_iter().map(cut).filter(|name| seen.insert(name.clone())).collect();
        if what.len() > MAX_PENDING_NAMED {
            let more = what.split_off(MAX_PENDING_NAMED).len();
            what.push(format!("{more} more"));
        }
        if !what.is_empty() {
            self.page.tracker.emit(EventKind::Pending { what });
        }
    }

    async fn wait_until_settled(self) -> Result<(bool, Vec<String>)> {
        let tracker = &self.page.tracker;
        let (mut began, mut documents) = (self.now(), 0);
        // A long wait may have seen a page refresh itself many times.
        let earlier = tracker.read(|state| state.documents);
        loop {
            if tracker.read(|state| state.keeps_redirecting(earlier)) {
                return Err(redirect_loop());
            }
            if tracker.read(State::is_leaving) && documents < DOCUMENT_LIMIT {
                self.wait_for_document().await?;
                // A round that begins before the document has loaded costs a frame, and has to be done again.
                let loaded = |state: &State| state.tab().is_ok_and(|tab| tab.stage == LoadStage::Loaded).then_some(());
                tokio::time::timeout(Duration::from_millis(SLICE_MS.into()), tracker.until(loaded)).await.ok();
                (began, documents) = (self.now(), documents + 1);
            }
            let (loading_before, reactions, asked) =
                tracker.read(|state| (!state.loading().is_empty(), state.reactions, state.documents));
            let answers = match self.ask_frames(SLICE_MS).await {
                Err(error) if error.code == ErrorCode::DocumentGone => Vec::new(),
                other => other?,
            };
            self.bounded(self.page.driver.catch_up()).await?;
            let (mut pending, unready, reactions_now) = tracker.read(|state| {
                let parsing = state.tab().is_ok_and(|tab| tab.stage == LoadStage::Parsing);
                // The answers may be those of a document that has been replaced since.
                (state.loading(), parsing || state.is_leaving() || state.documents != asked, state.reactions)
            });
            // What ended during this round may have set off more, in a frame that had answered by then.
            let stirred =
                answers.len() > 1 && (answers.iter().any(|status| status.waited) || reactions != reactions_now);
            let quiet = !(answers.is_empty() || unready || loading_before || stirred) && pending.is_empty();
            let limit = if answers.first().is_some_and(|top| top.booting) { BOOT_LIMIT } else { LIMIT };
            if (quiet && answers.iter().all(|status| status.settled)) || self.now() - began >= limit.as_secs_f64() {
                let reacted = reactions_now > 0 || answers.iter().any(|status| status.reacted);
                // On a slow machine the time runs out before the count does.
                let is_chain = tracker.read(|state| state.documents) > earlier + REDIRECTS_OF_CHAIN;
                let document = if is_chain { "yet another redirect or reload" } else { "the document" };
                pending.extend(unready.then(|| document.to_owned()));
                pending.extend(answers.into_iter().flat_map(|status| status.pending));
                pending.extend(tracker.read(State::unanswered_resources));
                tracker.report_omitted();
                return Ok((reacted, pending));
            }
            if answers.is_empty() {
                self.pause().await?;
            }
        }
    }

    pub async fn ask_frames(self, slice_ms: u32) -> Result<Vec<SettleStatus>> {
        let held_urls = self.page.tracker.read(State::held_urls);
        let settle = api::settle(slice_ms, self.options.list_only, self.options.unseen, held_urls);
        let answers = self.call_each(&self.frames().await?, settle).await?;
        Ok(answers.into_iter().map(|(_, status)| status).collect())
    }

    /// A server gets the step's whole timeout to answer.
    async fn wait_for_document(self) -> Result<()> {
        let progress = self.progress.renewed(self.progress.timeout.max(LIMIT));
        let waiting = ActionContext { progress: &progress, ..self };
        let arrival = async {
            while self.page.tracker.read(State::is_leaving) {
                // A promised navigation can also lapse, which is no event.
                let arrived = self.page.tracker.until(|state| (!state.is_leaving()).then_some(()));
                tokio::time::timeout(Duration::from_millis(20), arrived).await.ok();
            }
            Ok(())
        };
        waiting.bounded(arrival).await
    }

    /// Has the page report what it has not yet, without waiting for anything. Gives the same as `settle`.
    pub async fn catch_up(self) -> Result<(bool, Vec<String>)> {
        let (gone, answers) = match self.ask_frames(0).await {
            Err(error) if matches!(error.code, ErrorCode::DocumentGone | ErrorCode::DialogOpen) => (true, Vec::new()),
            answers => (false, answers?),
        };
        Ok(self.page.tracker.read(|state| {
            let reacted = gone || state.reactions > 0 || answers.iter().any(|status| status.reacted);
            let pending = answers.into_iter().flat_map(|status| status.pending);
            (reacted, pending.chain(state.loading()).chain(state.unanswered_resources()).collect())
        }))
    }
}
