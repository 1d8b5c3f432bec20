//! What a check waits for before it can pass: work that any earlier step set off, and that has not ended.
//!
//! A request that an input started owes an answer, and gets the step's timeout. A socket, a stream, a worker or a timer
//! owes none, so it gets a grace period and is then named as pending.

use std::time::Duration;

use clickcast_model::{ErrorCode, Result, action::Action};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::{ActionContext, Page, api};
use crate::{
    Progress,
    frame::Element,
    tracker::{LoadStage, State, cut},
};

/// `GRACE_MS` in `page/wire.ts` is the same.
const GRACE: Duration = Duration::from_secs(3);
/// The longest that a chain of timers and messages holds a check up, counted from the last answer.
const MAX_GRACE: Duration = Duration::from_secs(12);
/// A script or a frame that has taken longer is not about to add an element.
const RESOURCE_TIMEOUT: Duration = Duration::from_secs(5);
/// For calls into the page, and for a navigation, when no step is running.
const CALL_TIMEOUT: Duration = Duration::from_secs(30);
const RENDER_MS: u32 = 300;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Everything waits until the deadline of the `never` step.
    Never,
    /// Each request gets the timeout of the step that started it.
    Gate,
    /// The same, but only for the work of inputs, so that going from page to page stays quick.
    Leaving,
}

/// How long a check waits for an item. The core has the clock, since one frame's input may be answered in another.
#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Wait {
    /// Until its response, or the timeout.
    Answer,
    /// For as long as the item is listed as due.
    Due,
    /// For the grace period after an input last sent something.
    Channel,
    /// For twice the grace period: work that a message from a channel has set off.
    FollowUp,
    No,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    name: String,
    wait: Wait,
    /// Whether to report it as pending when the wait ends. Background work is not reported.
    named: bool,
    timeout_ms: u64,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outstanding {
    items: Vec<Item>,
    /// Time since an input last sent something to a server or a worker, or had a response.
    sent_ms: Option<f64>,
    /// The page has broken the hooks.
    blind: bool,
}

impl Outstanding {
    /// From the in-page script's answers in frames that another program drives.
    pub fn of_frames(answers: Vec<serde_json::Value>) -> Self {
        let mut all = Self::default();
        for answer in answers {
            all.merge(serde_json::from_value(answer).unwrap_or(Self { blind: true, ..Self::default() }));
        }
        all
    }

    pub fn unanswered(&self) -> Vec<String> {
        self.owed().map(|item| item.name.clone()).collect()
    }

    pub fn named(&self) -> Vec<String> {
        self.items.iter().filter(|item| item.named).map(|item| item.name.clone()).collect()
    }

    pub fn is_blind(&self) -> bool {
        self.blind
    }

    fn merge(&mut self, other: Self) {
        self.items.extend(other.items);
        self.sent_ms = self.sent_ms.into_iter().chain(other.sent_ms).reduce(f64::min);
        self.blind |= other.blind;
    }

    fn add(&mut self, name: String, wait: Wait, timeout: Duration) {
        self.items.push(Item { name, wait, named: true, timeout_ms: timeout.as_millis() as u64 });
    }

    fn owed(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.wait == Wait::Answer)
    }

    /// Whether anything that owes no answer is still in its grace period.
    pub fn is_in_grace(&self) -> bool {
        let sent_within = |period: Duration| self.sent_ms.is_some_and(|ms| ms < period.as_secs_f64() * 1e3);
        self.items.iter().any(|item| match item.wait {
            Wait::Due => true,
            Wait::Channel => sent_within(GRACE),
            Wait::FollowUp => sent_within(GRACE * 2),
            Wait::Answer | Wait::No => false,
        })
    }
}

/// A request that a check waited for in vain.
pub struct Unanswered {
    name: String,
    waited: Duration,
}

impl Unanswered {
    pub fn reason(&self) -> String {
        format!("{} had no answer after {} s", self.name, self.waited.as_secs_f64())
    }
}

impl Page {
    /// Waits for all that the gates have yet to see. What stays unseen goes into the timeline, and fails them.
    pub async fn wait_for_gates(&self, cancel: &CancellationToken) {
        self.context(&Progress::new(CALL_TIMEOUT, cancel)).wait_or_leave_unchecked(Purpose::Gate).await;
    }

    /// The same, if `action` is going to leave the document, whose requests would end unseen.
    pub async fn wait_before_leaving(&self, action: &Action, cancel: &CancellationToken) {
        let progress = Progress::new(CALL_TIMEOUT, cancel);
        let context = self.context(&progress);
        // A `goto` is the way out of a dialog and of a page that is stuck.
        if context.leaves_document(action).await && self.is_responsive(&progress).await {
            context.wait_or_leave_unchecked(Purpose::Leaving).await;
        }
    }
}

impl ActionContext<'_> {
    async fn leaves_document(self, action: &Action) -> bool {
        match action {
            Action::Goto(_) | Action::Back(_) | Action::Forward(_) | Action::Reload(_) => {
                self.page.tracker.read(|state| state.tab().is_ok_and(|tab| tab.navigations > 0))
            }
            Action::Click(click) => {
                let Ok(Element { frame, handle }) = self.find(&click.selector).await else { return false };
                self.call(&frame, api::isLink(handle)).await.unwrap_or(false)
            }
            _ => false,
        }
    }

    async fn wait_or_leave_unchecked(self, purpose: Purpose) {
        let tracker = &self.page.tracker;
        match self.wait_for_outstanding(purpose, || Ok(())).await {
            Ok(unanswered) => {
                if let Some(first) = unanswered.first() {
                    tracker.leave_unchecked(first.reason());
                }
                tracker.update(|state| state.given_up.extend(unanswered.into_iter().map(|request| request.name)));
            }
            // A page that has closed itself has no more to show.
            Err(_) if tracker.read(|state| state.ended.is_none() && state.tabs().next().is_none()) => {}
            Err(error) => tracker.leave_unchecked(format!("the wait for the page's requests ended: {}", error.message)),
        }
    }

    /// Reports what is still pending, and gives the requests that had no answer. An error from `check` ends the wait.
    pub async fn wait_for_outstanding(
        self,
        purpose: Purpose,
        check: impl Fn() -> Result<()>,
    ) -> Result<Vec<Unanswered>> {
        let (tracker, began) = (&self.page.tracker, Instant::now());
        let timeout = |item: &Item| match purpose {
            Purpose::Never => self.progress.timeout,
            Purpose::Gate | Purpose::Leaving => Duration::from_millis(item.timeout_ms),
        };
        let given_up =
            if purpose == Purpose::Never { Vec::new() } else { tracker.read(|state| state.given_up.clone()) };
        let (mut answered_at, mut rendered) = (began, true);
        let outstanding = loop {
            // A call may have to wait for the next document, however much of the timeout is left.
            let progress = self.progress.renewed(self.progress.timeout);
            let context = ActionContext { progress: &progress, ..self };
            if rendered {
                context.catch_up().await?;
            }
            check()?;
            let mut outstanding = context.outstanding(purpose != Purpose::Leaving, GRACE).await?;
            outstanding.items.retain(|item| !given_up.contains(&item.name));
            let awaits_answer = outstanding.owed().any(|item| began.elapsed() < timeout(item));
            if awaits_answer {
                answered_at = Instant::now();
            }
            let is_late = answered_at.elapsed() > MAX_GRACE || (purpose == Purpose::Never && self.expired());
            if awaits_answer || (outstanding.is_in_grace() && !is_late) {
                rendered = false;
            } else if rendered || is_late {
                break outstanding;
            } else {
                // What has just ended has yet to be drawn, and may set off more.
                match context.ask_frames(RENDER_MS).await {
                    Err(error) if error.code != ErrorCode::DocumentGone => return Err(error),
                    _ => rendered = true,
                }
            }
            self.pause().await?;
        };
        self.bounded(self.page.driver.catch_up()).await?;
        let unanswered = outstanding.owed().map(|item| Unanswered { name: item.name.clone(), waited: timeout(item) });
        let unanswered = unanswered.collect();
        self.report_pending(outstanding.items.into_iter().filter(|item| item.named).map(|item| item.name).collect());
        Ok(unanswered)
    }

    /// The work of every frame of every tab. Resources count until they are `resource_age` old.
    async fn outstanding(self, with_load: bool, resource_age: Duration) -> Result<Outstanding> {
        let (tracker, in_use) = (&self.page.tracker, self.tab()?);
        let mut all = Outstanding::default();
        for tab in tracker.read(|state| state.tabs().map(|tab| tab.id.clone()).collect::<Vec<_>>()) {
            let answers = async {
                let frames = self.bounded(self.page.driver.frames(&tab)).await?;
                self.call_each(&frames, api::outstanding(with_load)).await
            };
            match answers.await {
                Ok(answers) => answers.into_iter().for_each(|(_, answer)| all.merge(answer)),
                Err(_) if tab != in_use => {}
                Err(error) if error.code == ErrorCode::DocumentGone => {
                    all.add("the document".into(), Wait::Due, Duration::ZERO);
                }
                Err(error) => return Err(error),
            }
        }
        tracker.read(|state| {
            for (name, timeout) in state.owed_requests(all.blind) {
                all.add(name, Wait::Answer, timeout);
            }
            for name in state.recent_resources(resource_age) {
                all.add(name, Wait::Due, Duration::ZERO);
            }
            if state.is_leaving() {
                all.add("the document".into(), Wait::Answer, self.progress.timeout);
            }
        });
        all.items.iter_mut().for_each(|item| item.name = cut(std::mem::take(&mut item.name)));
        Ok(all)
    }

    /// Whether nothing is on its way that could add an element. Polls, clocks and heartbeats do not count.
    pub async fn is_idle(self) -> bool {
        let is_loaded =
            |state: &State| state.tab().is_ok_and(|tab| tab.stage == LoadStage::Loaded) && !state.is_leaving();
        let asking = async {
            let outstanding = self.outstanding(true, RESOURCE_TIMEOUT).await?;
            let is_loading = self.page.tracker.read(|state| !state.owed_requests(outstanding.blind).is_empty());
            if is_loading || outstanding.is_in_grace() {
                return Result::<bool>::Ok(false);
            }
            let answers = self.call_each(&self.frames().await?, api::mayAddElement()).await?;
            Ok(answers.iter().all(|(_, may)| !may))
        };
        self.page.tracker.read(is_loaded) && asking.await.unwrap_or(false)
    }
}
