//! Calls into the page, with timeouts and cancellation.

use std::time::Duration;

use clickcast_model::{Error, ErrorCode, Result};
use futures_util::{TryFutureExt, future::join_all};
use serde::{Deserialize, de::DeserializeOwned};

use tokio::time::Instant;

use super::{
    ActionContext,
    api::{self, Call},
    retry::{Attempt, Miss, Refusal},
};
use crate::{
    driver::Invocation,
    frame::{Frame, FrameId},
    input::Input,
    progress::cancelled,
    tracker::State,
};

/// A call gets this long even past the deadline, so that a short timeout still finds out what is wrong.
const GRACE: Duration = Duration::from_secs(5);
/// The longest that the browser's own work on a huge document puts off the grace.
const MAX_RENDERING: Duration = Duration::from_secs(40);
/// A frame from another site can hang by itself. It is not allowed to hold up the page.
const FRAME_TIMEOUT: Duration = Duration::from_secs(3);
const STUCK_FRAME_BACKOFF: Duration = Duration::from_secs(20);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply<T> {
    Value(T),
    Refusal(Refusal),
}

fn unresponsive() -> Error {
    Error::new(ErrorCode::PageUnresponsive, "the page does not respond: it is very busy, or in an endless loop")
}

fn interruption(state: &State) -> Option<Error> {
    let question = state.open_dialog().map(|open| {
        Error::new(
            ErrorCode::DialogOpen,
            format!("a {} dialog is waiting for its answer: {:?}", open.kind, open.message),
        )
    });
    state.tab().err().or(question)
}

impl ActionContext<'_> {
    pub fn tab(self) -> Result<FrameId> {
        self.page.tracker.read(|state| Ok(state.tab()?.id.clone()))
    }

    /// Waits for `length`, and starts again whenever the browser is found parsing or laying out, which does end.
    async fn grace(self, length: Duration) {
        let began = Instant::now();
        let mut until = began + length;
        while Instant::now() < until {
            tokio::time::sleep_until(until.min(Instant::now() + GRACE / 5)).await;
            // The browser also holds calls back while it waits for the next document.
            let tab = self.page.tracker.read(|state| state.tab_in_use().filter(|_| !state.is_leaving()));
            let Some(tab) = tab.filter(|_| began.elapsed() < MAX_RENDERING) else { continue };
            if self.page.driver.is_rendering(&tab).await {
                until = Instant::now() + length;
            }
        }
    }

    /// `None` if the deadline, and `grace` from now, have both passed.
    async fn race<T>(self, grace: Duration, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        let timed_out = async {
            self.grace(grace).await;
            // A stepped clock puts the deadline off as it falls behind.
            while !self.expired() {
                tokio::time::sleep_until(self.deadline()).await;
            }
        };
        tokio::select! {
            biased;
            () = self.progress.cancel.cancelled() => Err(cancelled()),
            why = self.page.tracker.until(interruption) => Err(why),
            result = work => result.map(Some),
            () = timed_out => Ok(None),
        }
    }

    /// Runs work that may take until the step's deadline.
    pub async fn within_deadline<T>(self, what: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.race(Duration::ZERO, work).await?.ok_or_else(|| self.progress.timed_out(what))
    }

    /// Like `within_deadline`, but fails early if the page stops responding, as in an endless loop.
    pub async fn unless_stuck<T>(self, what: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
        let watchdog = async {
            loop {
                tokio::time::sleep(GRACE / 5).await;
                let tab = self.tab()?;
                let probe = api::zoom().invocation;
                let answered = tokio::select! {
                    _ = self.page.driver.call(&tab, &probe) => true,
                    () = self.grace(GRACE * 2) => false,
                };
                if !answered && !self.options.for_reel && !self.page.tracker.read(State::is_leaving) {
                    return Err(unresponsive());
                }
            }
        };
        let first = async {
            tokio::select! {
                result = work => result,
                stuck = watchdog => stuck,
            }
        };
        self.within_deadline(what, first).await
    }

    /// Runs work that a healthy page does at once. A timeout means that the page is unresponsive.
    pub async fn bounded<T>(self, work: impl Future<Output = Result<T>>) -> Result<T> {
        if let Some(done) = self.race(GRACE, work).await? {
            return Ok(done);
        }
        // The browser holds calls back while it waits for the next document.
        if let Some(url) = self.page.tracker.read(|state| state.fetching().map(str::to_owned)) {
            return Err(self.abandon_loading(&format!("an answer from {url}")).await);
        }
        Err(unresponsive())
    }

    /// Calls a method of the in-page script that may refuse.
    pub async fn attempt<T: DeserializeOwned>(self, frame: &str, call: Call<T>) -> Attempt<T> {
        self.invoke(frame, &call.invocation).await
    }

    async fn invoke<T: DeserializeOwned>(self, frame: &str, invocation: &Invocation) -> Attempt<T> {
        let method = invocation.method;
        let reply = self.bounded(self.page.driver.call(frame, invocation)).await.map_err(|error| match error.code {
            ErrorCode::ScriptError => {
                Error::internal(format!("the in-page script failed in {method}: {}", error.message))
            }
            _ => error,
        })?;
        match serde_json::from_value(reply)
            .map_err(|cause| Error::internal(format!("{method} answered wrongly: {cause}")))?
        {
            Reply::Value(value) => Ok(value),
            Reply::Refusal(refusal) => Err(Miss::Refused(refusal)),
        }
    }

    pub async fn call<T: DeserializeOwned>(self, frame: &str, call: Call<T>) -> Result<T> {
        self.attempt(frame, call).await.map_err(|miss| miss.into_error("the element"))
    }

    /// The frames of the tab in use, the main one first.
    pub async fn frames(self) -> Result<Vec<Frame>> {
        self.bounded(self.page.driver.frames(&self.tab()?)).await
    }

    /// Calls a method in all of `frames` at once. Inner frames that fail to answer are left out.
    pub async fn call_each<T: DeserializeOwned>(self, frames: &[Frame], call: Call<T>) -> Result<Vec<(Frame, T)>> {
        let (stuck, invocation) = (&self.page.stuck_frames, &call.invocation);
        stuck.lock().retain(|_, since| since.elapsed() < STUCK_FRAME_BACKOFF);
        let calls = frames.iter().map(|frame| async move {
            let call = self.invoke::<T>(&frame.id, invocation).map_err(|miss| miss.into_error("the element"));
            if frame.parent.is_none() {
                return call.await.map(|answer| Some((frame.clone(), answer)));
            }
            if stuck.lock().contains_key(&frame.id) {
                return Ok(None);
            }
            let Ok(answer) = tokio::time::timeout(FRAME_TIMEOUT, call).await else {
                stuck.lock().insert(frame.id.clone(), Instant::now());
                return Ok(None);
            };
            Ok(answer.ok().map(|answer| (frame.clone(), answer)))
        });
        let began = Instant::now();
        let answers = join_all(calls).await;
        // When the whole page was slow, that was no frame's fault.
        if began.elapsed() > FRAME_TIMEOUT + Duration::from_millis(200) {
            stuck.lock().clear();
        }
        answers.into_iter().filter_map(Result::transpose).collect()
    }

    /// Sends input. False if it opened a dialog or ended the document, so that no more input should follow.
    pub async fn input(self, tab: &str, mut input: Input) -> Result<bool> {
        if let Input::Move { to: at, .. } | Input::Button { at, .. } | Input::Wheel { at, .. } = &mut input {
            let zoom = *self.page.zoom.lock();
            (at.x, at.y) = (at.x / zoom, at.y / zoom);
        }
        let received = self.page.driver.inputs_received().filter(|_| input.must_arrive());
        let send = async {
            let Some(time) = self.page.tracker.clock.stepped() else { return self.page.driver.input(tab, input).await };
            time.between_ticks().await;
            let sent = self.page.driver.input(tab, input).await;
            time.update(|state| state.has_input = true);
            sent
        };
        match self.bounded(send).await {
            Ok(()) => self.check_delivery(tab, received).await.map(|()| true),
            Err(error) if matches!(error.code, ErrorCode::DialogOpen | ErrorCode::DocumentGone) => Ok(false),
            Err(error) => Err(error),
        }
    }
}
