//! Plays a flow from its kept answers, and watches what the page makes of a fault.

use std::{
    cell::RefCell,
    sync::Arc,
    time::{Duration, Instant},
};

use clickcast_browser::{Browser, Injection, KeptAnswers, NetworkOptions, Progress, Replay, ReplayLog, TempFolder};
use clickcast_model::{
    Error, ErrorCode, Result,
    action::{Action, Wait},
    settings::Settings,
    step::Step,
    timeline::{Event, EventKind},
    traffic::Exchange,
    whatif::Fault,
};
use clickcast_report::whatif::{Comparison, Held, Judge, Rerun, StepResult, View};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::{Flow, targets::Target};
use crate::{
    CallContext,
    run::player::{Pace, Player},
    session::{Executed, Session, SessionOptions},
};

const LOOK_TIMEOUT: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(100);
/// Each look at an outcome fires the page's timers, so little real time has to pass between two.
const OUTCOME_POLL: Duration = Duration::from_millis(45);
/// A page may hold back its spinner for a second, so that it does not flash.
const SIGN_TIMEOUT: Duration = Duration::from_millis(1300);
/// The time that a second press gets to begin its request.
const SECOND_REQUEST_TIMEOUT: Duration = Duration::from_millis(300);
/// The time that a request which has begun gets to reach the replay, on a busy machine.
const ARRIVAL_TIMEOUT: Duration = Duration::from_secs(3);
/// The time that a request gets to come after the step in which the control sent it.
const LATE_REQUEST_TIMEOUT: Duration = Duration::from_millis(1500);
/// Once a request has had its fault, a step that waits for the usual outcome is given up after these.
const FAULTED_STEP_TIMEOUT: Duration = Duration::from_secs(6);
const LATER_STEP_TIMEOUT_MS: u32 = 1500;
/// A page with no timer and no request left has come to its outcome after this time, or this many looks.
const QUIET: Duration = Duration::from_millis(500);
const MAX_LOOKS: usize = 16;

/// What every rerun of a flow shares.
pub struct Runner {
    pub flow: Flow,
    /// Each step with the `dialog` steps that answer it. A position counts these.
    pub chunks: Vec<Vec<(usize, Step)>>,
    pub kept: Arc<KeptAnswers>,
    settings: Settings,
    browser: Arc<Browser>,
    downloads: TempFolder,
}

/// The rerun without a fault.
pub struct Control {
    pub steps: Vec<StepResult>,
    pub log: ReplayLog,
    /// The position of the step that could not follow, and why.
    pub failure: Option<(usize, Error)>,
}

pub struct Trial {
    pub rerun: Rerun,
    /// The page at its outcome, if that is unlike the control's.
    pub png: Option<Vec<u8>>,
    /// The requests that had no kept answer.
    pub missed: Vec<Exchange>,
}

/// One rerun's page.
struct Playback {
    session: Session,
    replay: Arc<Replay>,
    call_context: CallContext,
    /// Those of the step under way.
    events: RefCell<Vec<Event>>,
}

impl Runner {
    pub fn new(
        flow: Flow,
        settings: Settings,
        kept: Arc<KeptAnswers>,
        browser: Arc<Browser>,
        downloads: TempFolder,
    ) -> Self {
        let chunks =
            flow.steps.chunk_by(|_, (_, next)| matches!(next.action, Action::Dialog(_))).map(<[_]>::to_vec).collect();
        Self { flow, chunks, kept, settings, browser, downloads }
    }

    pub fn is_browser_alive(&self) -> bool {
        self.browser.is_alive()
    }

    /// The position of the first chunk that holds the step with this index.
    pub fn position_of(&self, index: usize) -> usize {
        let position = self.chunks.iter().position(|chunk| chunk.iter().any(|(own, _)| *own >= index));
        position.unwrap_or(self.chunks.len() - 1)
    }

    async fn open(&self, injection: Option<Injection>, cancel: &CancellationToken) -> Result<Playback> {
        let replay = Arc::new(Replay::new(self.kept.clone(), None, injection));
        let options = SessionOptions {
            film: false,
            stills: false,
            downloads: self.downloads.path().into(),
            files: self.flow.files.clone(),
            network: NetworkOptions { replay: Some(replay.clone()), no_own_requests: true, ..Default::default() },
            shared: Some(self.browser.clone()),
            ..SessionOptions::new(self.settings.clone(), self.flow.redactor.clone())
        };
        if cancel.is_cancelled() {
            return Err(Error::cancelled());
        }
        let session = Session::open(self.browser.clone(), options, self.flow.state.clone()).await?;
        let call_context = CallContext { cancel: cancel.clone(), notify: Arc::new(drop) };
        Ok(Playback { session, replay, call_context, events: RefCell::default() })
    }

    pub async fn run_control(&self, cancel: &CancellationToken) -> Result<Control> {
        let playback = self.open(None, cancel).await?;
        let (mut steps, mut failure) = (Vec::new(), None);
        for (position, chunk) in self.chunks.iter().enumerate() {
            match async {
                playback.play(chunk, Pace::Quick).await?;
                playback.result(position).await
            }
            .await
            {
                Ok(result) => steps.push(result),
                Err(error) => {
                    failure = Some((position, error));
                    break;
                }
            }
        }
        playback.session.close().await;
        match failure {
            Some((_, error)) if matches!(error.code, ErrorCode::Cancelled | ErrorCode::BrowserClosed) => Err(error),
            failure => Ok(Control { steps, log: playback.replay.log(), failure }),
        }
    }

    pub async fn rerun(
        &self,
        control: &Control,
        target: &Target,
        fault: Fault,
        cancel: &CancellationToken,
    ) -> Result<Trial> {
        let from_step = if target.is_repeat { target.step } else { 0 };
        let playback =
            self.open(Some(Injection { fault, requests: target.requests.clone(), from_step }), cancel).await?;
        let trial = self.watch(&playback, control, target, fault).await;
        playback.session.close().await;
        // Steps that were cut short would pass for steps that could not follow.
        if cancel.is_cancelled() { Err(Error::cancelled()) } else { trial }
    }

    async fn watch(&self, playback: &Playback, control: &Control, target: &Target, fault: Fault) -> Result<Trial> {
        let (mut rerun, mut png) = (Rerun { fault, steps: Vec::new(), held: None, keeps_retrying: false }, None);
        let due = self.position_of(target.step);
        for (position, chunk) in self.chunks.iter().enumerate() {
            let Some(usual) = Comparison::at(&control.steps, position) else { break };
            let is_first = rerun.steps.is_empty();
            if is_first {
                let Some(held) = playback.play_until_fault(chunk, usual, position == due, target, fault).await? else {
                    continue;
                };
                (rerun.held, png) = held.map_or((None, None), |(held, png)| (Some(held), Some(png)));
            } else if playback.play(chunk, Pace::Impatient).await.is_err() {
                break;
            }
            let (step, keeps_retrying) = playback.outcome(position, usual, &rerun).await?;
            let is_unlike = usual.missing(&step.view, &step.shown, None) > 0
                || usual.has_said_anything(&step)
                || usual.is_busy(&step.view);
            rerun.steps.push(step);
            rerun.keeps_retrying = keeps_retrying;
            let judge = Judge { control: &control.steps, traits: &target.traits, reruns: &[], redact: &str::to_owned };
            // An empty list, or an answer that this step had no use for, may break a later one.
            let is_unsettled = fault == Fault::Empty || (fault.is_failure() && !is_unlike && !target.traits.is_write);
            let is_known = !is_unsettled || !judge.problems(&rerun).is_empty();
            if fault != Fault::Slow && (is_known || (is_first && is_unlike)) {
                png = Some(playback.screenshot().await?);
            }
            if is_known {
                break;
            }
        }
        if rerun.steps.is_empty() {
            return Err(Error::invalid("the page did not send it again"));
        }
        Ok(Trial { rerun, png, missed: playback.replay.log().missed })
    }
}

impl Playback {
    fn progress(&self) -> Progress {
        Progress::new(LOOK_TIMEOUT, &self.call_context.cancel)
    }

    async fn screenshot(&self) -> Result<Vec<u8>> {
        self.session.page.screenshot(false, &self.progress()).await
    }

    async fn play(&self, chunk: &[(usize, Step)], pace: Pace) -> Result<()> {
        self.events.borrow_mut().clear();
        let mut chunk = chunk.to_vec();
        for (_, step) in
            chunk.iter_mut().filter(|(_, step)| pace == Pace::Impatient && !matches!(step.action, Action::Goto(_)))
        {
            step.timeout_ms = Some(LATER_STEP_TIMEOUT_MS);
            if let Action::WaitFor(wait) = &mut step.action {
                wait.timeout = f64::from(LATER_STEP_TIMEOUT_MS) / 1e3;
            }
        }
        let steps: Vec<_> = chunk.iter().map(|(index, step)| (*index, step)).collect();
        let note = |executed: &Executed| {
            self.events.borrow_mut().extend_from_slice(&executed.events);
            Ok(())
        };
        let failure = Player { pace, ..Player::new(&self.session, &self.call_context) }.play(&steps, note).await?;
        failure.map_or(Ok(()), |failure| Err(failure.error))
    }

    /// Plays a step. If the request gets its fault during it, gives `Some`, with the page as it was while a slow one was held.
    async fn play_until_fault(
        &self,
        chunk: &[(usize, Step)],
        usual: Comparison<'_>,
        is_due: bool,
        target: &Target,
        fault: Fault,
    ) -> Result<Option<Option<(Held, Vec<u8>)>>> {
        let (injected, ended, mut chunk) = (&self.replay.injected, CancellationToken::new(), chunk.to_vec());
        chunk[0].1.wait.take_if(|wait| is_due && matches!(wait, Wait::Visible(_)));
        let playing = async {
            let giving_up = async {
                injected.cancelled().await;
                sleep(FAULTED_STEP_TIMEOUT).await;
            };
            let played = tokio::select! {
                played = self.play(&chunk, Pace::Quick) => played,
                () = giving_up => Ok(()),
            };
            if is_due && played.is_ok() {
                timeout(LATE_REQUEST_TIMEOUT, injected.cancelled()).await.ok();
            }
            ended.cancel();
            played
        };
        let holding = async {
            tokio::select! {
                biased;
                () = injected.cancelled() => {}
                () = ended.cancelled() => return Ok(None),
            }
            let submit = Some(&chunk[0].1.action).filter(|_| target.traits.is_write);
            let held = if fault == Fault::Slow { self.hold(usual, submit).await.map(Some) } else { Ok(None) };
            self.replay.release.cancel();
            held.map(Some)
        };
        match tokio::join!(playing, holding) {
            (played, Ok(None)) => played.map(|()| None),
            (_, faulted) => faulted,
        }
    }

    /// Watches the page while a request is held, and then makes the press that sent it once more.
    async fn hold(&self, usual: Comparison<'_>, submit: Option<&Action>) -> Result<(Held, Vec<u8>)> {
        let (page, began) = (&self.session.page, Instant::now());
        let view = loop {
            sleep(POLL).await;
            let is_last = began.elapsed() > SIGN_TIMEOUT;
            let view = self.view().await?;
            if is_last || usual.plainly_waits(&view) {
                break view;
            }
        };
        let (png, sent) = (self.screenshot().await?, self.replay.faulted());
        let (mut held, pressed_at) = (Held { view, ..Held::default() }, Instant::now());
        if let Some(action) = submit {
            held.was_pressed_again = page.press_again(action, &self.progress()).await;
        }
        if held.was_pressed_again {
            sleep(SECOND_REQUEST_TIMEOUT).await;
            // A look waits for the page, which may be behind on a busy machine.
            self.view().await?;
            let is_on_its_way = || self.replay.faulted().len() == sent.len() && page.has_unanswered_since(pressed_at);
            let deadline = Instant::now() + ARRIVAL_TIMEOUT;
            while is_on_its_way() && Instant::now() < deadline {
                sleep(OUTCOME_POLL).await;
            }
            // A server takes two requests with one idempotency key for one.
            held.was_sent_again =
                self.replay.faulted()[sent.len()..].iter().any(|key| key.is_none() || !sent.contains(key));
        }
        Ok((held, png))
    }

    async fn view(&self) -> Result<View> {
        let (page, progress, began) = (&self.session.page, self.progress(), Instant::now());
        loop {
            match tokio::try_join!(page.activity(&progress), page.outline(&[], &progress)) {
                Err(error) if error.code == ErrorCode::DocumentGone && began.elapsed() < LOOK_TIMEOUT => {
                    sleep(POLL).await
                }
                read => {
                    let (activity, outline) = read?;
                    let lines = outline.outline.lines.into_iter().map(|line| line.without_dates.unwrap_or(line.text));
                    return Ok(View { lines: lines.collect(), activity });
                }
            }
        }
    }

    async fn result(&self, position: usize) -> Result<StepResult> {
        let view = self.view().await?;
        let mut result = StepResult { position, nearest: view.clone(), view, ..StepResult::default() };
        self.events.borrow_mut().extend(self.session.event_log.take_recent());
        for event in self.events.borrow().iter() {
            match &event.kind {
                EventKind::TextShown { text, .. }
                | EventKind::Dialog { message: text, .. }
                | EventKind::Invalid { message: text, .. } => {
                    result.shown.push(text.clone());
                }
                EventKind::Exception { message, .. } | EventKind::Crash { message } => {
                    result.exceptions.push(message.clone())
                }
                _ => {}
            }
        }
        Ok(result)
    }

    /// Looks until the page has come to its outcome. Its timers are fired early, so that retries and its own timeouts
    /// are seen at once. Also gives whether it was still retrying at the end.
    async fn outcome(&self, position: usize, usual: Comparison<'_>, rerun: &Rerun) -> Result<(StepResult, bool)> {
        let missing = |step: &StepResult, view: &View| usual.missing(view, &step.shown, None);
        let (mut step, mut active_at) = (self.result(position).await?, Instant::now());
        let (mut sent, mut is_retrying) = (self.replay.faulted().len(), false);
        for _ in 0..MAX_LOOKS {
            let (is_unfinished, differs) =
                (usual.is_busy(&step.view) || usual.is_blank(&step.view), missing(&step, &step.nearest) > 0);
            let may_say_more = match rerun.fault {
                Fault::Empty => false,
                Fault::Slow => differs || missing(&step, &step.view) > 0,
                _ => !usual.has_alert(&step) && (differs || rerun.steps.is_empty()),
            };
            if !is_unfinished && !may_say_more {
                return Ok((step, false));
            }
            let is_active =
                self.session.page.skip_timers(is_unfinished || differs, &self.progress()).await.unwrap_or(true);
            if is_active || is_retrying {
                active_at = Instant::now();
            } else if active_at.elapsed() > QUIET {
                break;
            }
            sleep(if is_active { OUTCOME_POLL } else { POLL }).await;
            let mut next = self.result(position).await?;
            if missing(&next, &step.nearest) < missing(&next, &next.view) {
                next.nearest = step.nearest;
            }
            let before = std::mem::replace(&mut sent, self.replay.faulted().len());
            (step, is_retrying) = (next, sent > before);
        }
        Ok((step, is_retrying))
    }
}
