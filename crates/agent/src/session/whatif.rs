//! `whatif` for the steps that an agent has just run. Their answers are kept already, so nothing is run for real.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use clickcast_browser::{Browser, Progress, StorageState};
use clickcast_files::prune::ArtifactKind;
use clickcast_model::{Error, Result, action::Action, whatif::WhatifOutcome};
use clickcast_session::{
    CallContext,
    whatif::{Flow, Limits, ReplayedFlow, check_engine},
};
use tokio_util::sync::CancellationToken;

use super::{ACTION_TIMEOUT, AgentSession, browser::file_rule, saved_steps};

/// Many clients give up on a tool after a minute.
const DEFAULT_BUDGET: f64 = 45.0;
const BODY_TIMEOUT: Duration = Duration::from_secs(5);

impl AgentSession {
    /// The position of the last `navigate` at or before `from`, in the running browser.
    fn flow_start(&self, from: &str) -> Result<usize> {
        let (steps, first) = (&self.scenario.steps, self.scenario.browser_start);
        let from = if from.trim().is_empty() { "navigate" } else { from };
        let asked = saved_steps::start(from, steps, &self.scenario.marks, &self.browser.redactor())?.max(first);
        let opens = |at: &usize| matches!(steps[*at].step.action, Action::Goto(_));
        let start = (first..steps.len().min(asked + 1)).rfind(opens).or_else(|| (asked..steps.len()).find(opens));
        start.ok_or_else(nothing_done)
    }

    fn flow(&self, start: usize, state: Option<StorageState>) -> Flow {
        let (browser, steps) = (&self.browser, &self.scenario.steps[start..]);
        let needed = steps.iter().zip(saved_steps::needed(steps)).filter(|(_, is_needed)| *is_needed);
        // What a route answered is among the kept answers.
        let steps = needed.map(|(own, _)| (own.index, own.step.clone())).filter(|(_, step)| !step.action.is_setup());
        Flow {
            name: "whatif".into(),
            steps: steps.collect(),
            exchanges: browser.traffic.exchanges(|exchange| exchange.number > browser.beginning.requests),
            settings: browser.settings.clone(),
            state,
            redactor: browser.redactor(),
            files: Some(file_rule(self.access.clone())),
            base_url: None,
        }
    }

    pub async fn whatif(
        &mut self,
        from: &str,
        budget: Option<f64>,
        cancel: &CancellationToken,
    ) -> Result<WhatifOutcome> {
        let (began, limits) = (Instant::now(), Limits::new(budget.or(Some(DEFAULT_BUDGET)), None)?);
        check_engine(&self.browser.settings)?;
        let session = self.browser.running().filter(|_| !self.scenario.steps.is_empty()).ok_or_else(nothing_done)?;
        let (start, earliest) = (self.flow_start(from)?, self.flow_start("1")?);
        self.browser.traffic.wait_for_bodies(BODY_TIMEOUT).await;

        let (mut launch, context) = (self.browser.settings.launch.clone(), &self.browser.settings.context);
        // Reruns would open windows in a browser that a person is looking at.
        let is_watched = launch.cdp.take().is_some() | std::mem::take(&mut launch.headful);
        let browser =
            if is_watched { Arc::new(Browser::start(&launch, context).await?) } else { session.browser.clone() };
        let call_context = CallContext { cancel: cancel.clone(), notify: Arc::new(drop) };
        let replay = |start, state| ReplayedFlow::new(self.flow(start, state), browser.clone(), &call_context);
        let work = async {
            // What the pages had stored at the start is known only for the first step, so today's stands in if it serves.
            let mut replayed = None;
            if start > earliest || self.browser.settings.launch.cdp.is_some() {
                let state = session.page.storage_state(&Progress::new(ACTION_TIMEOUT, cancel)).await.ok();
                replayed = Some(replay(start, state).await?).filter(|own| own.is_complete() || start == earliest);
            }
            let replayed = match replayed {
                Some(replayed) => replayed,
                None => replay(earliest, self.browser.beginning.state.clone()).await?,
            };
            replayed.try_faults(&limits.counted_from(began), &ArtifactKind::Comparison.new_path(), began).await
        };
        let outcome = work.await;
        if is_watched {
            browser.close().await;
        }
        outcome
    }
}

fn nothing_done() -> Error {
    Error::invalid("there is no flow to try yet").hint("navigate, go through the flow once, and then call whatif.")
}
