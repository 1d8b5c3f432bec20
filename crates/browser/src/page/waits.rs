//! Waits and checks that a step asks for by name.

use std::time::Duration;

use clickcast_model::{
    Error, ErrorCode, Result,
    action::{ElementState, Expect, LoadState, Target, Wait, WaitFor},
    geometry::Rect,
    spelling::composed,
};
use parking_lot::Mutex;

use super::{
    ActionContext, api,
    find::Visibility,
    navigate::redirect_loop,
    outstanding::{Purpose, Unanswered},
    retry::{Attempt, Miss, Reason, Refusal},
};
use crate::{frame::Element, tracker::LoadStage};

const NETWORK_IDLE: Duration = Duration::from_millis(500);
const MAX_QUOTED_CHARACTERS: usize = 200;

fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn require(holds: bool, otherwise: impl FnOnce() -> Error) -> Attempt<()> {
    if holds { Ok(()) } else { Err(Miss::NotYet(otherwise())) }
}

impl ActionContext<'_> {
    pub async fn wait(self, wait: &Wait) -> Result<()> {
        match wait {
            Wait::Seconds(seconds) => self.sleep(Duration::from_secs_f64(*seconds)).await,
            Wait::Visible(target) => self.retry(target, |_| self.visible(target)).await,
            Wait::State(state) => match self.load_state(*state).await {
                Err(error) if error.code == ErrorCode::DialogOpen => Ok(()),
                other => other,
            },
        }
    }

    async fn load_state(self, wanted: LoadState) -> Result<()> {
        let stage = if wanted == LoadState::DomContentLoaded { LoadStage::Parsed } else { LoadStage::Loaded };
        let quiet = if wanted == LoadState::NetworkIdle { NETWORK_IDLE } else { Duration::ZERO };
        let earlier = self.page.tracker.read(|state| state.documents);
        let reached = || {
            self.page.tracker.read(|state| {
                if state.keeps_redirecting(earlier) {
                    return Err(redirect_loop());
                }
                Ok(state.tab()?.stage >= stage && !state.is_leaving() && state.network_quiet_for() >= quiet)
            })
        };
        let polling = async {
            while !reached()? {
                self.pause().await?;
            }
            Ok(())
        };
        self.within_deadline(&wanted.to_string(), polling).await
    }

    /// Waiting is not acting, so it is enough that one of several matches is visible.
    async fn visible(self, target: &Target) -> Attempt<()> {
        match self.matches(target).await? {
            matches if matches.any_visible => Ok(()),
            matches if matches.count == 0 => Err(Miss::Absent),
            _ => Err(Miss::Refused(Refusal { reason: Reason::Hidden, detail: String::new() })),
        }
    }

    pub async fn wait_for(self, WaitFor { selector: target, state, quiet_ms, timeout }: &WaitFor) -> Result<()> {
        let progress = &self.progress.renewed(Duration::from_secs_f64(*timeout));
        let waiting = ActionContext { progress, ..self };
        let resting: &Mutex<Option<(Rect, f64)>> = &Mutex::default();
        let never = || progress.timed_out(format_args!("`{target}` to be {state}"));
        let check = |_| async move {
            match state {
                ElementState::Visible => waiting.visible(target).await,
                ElementState::Attached => (waiting.matches(target).await?.count > 0).then_some(()).ok_or(Miss::Absent),
                ElementState::Hidden => require(!waiting.matches(target).await?.any_visible, never),
                ElementState::Detached => require(waiting.matches(target).await?.count == 0, never),
                ElementState::Stable => {
                    let Element { frame, handle } = waiting.find(target).await?;
                    let area = waiting.attempt(&frame, api::visibleBox(handle)).await?;
                    let mut resting = resting.lock();
                    resting.take_if(|(earlier, _)| *earlier != area);
                    let since = resting.get_or_insert((area, self.now())).1;
                    require((self.now() - since) * 1000.0 >= f64::from(*quiet_ms), never)
                }
            }
        };
        waiting.retry(target, check).await
    }

    pub async fn expect(self, expect: &Expect) -> Result<()> {
        if let Some(pattern) = &expect.url {
            self.expect_url(pattern).await?;
        }
        if let Some(texts) = &expect.never {
            return self.expect_never(texts.as_slice()).await;
        }
        let Some(target) = &expect.selector else { return Ok(()) };
        self.retry(target, |_| self.check(target, expect)).await.map_err(|error| match error.code {
            ErrorCode::NotVisible => Error { code: ErrorCode::ExpectationFailed, ..error },
            _ => error,
        })
    }

    async fn expect_never(self, texts: &[String]) -> Result<()> {
        let tracker = &self.page.tracker;
        let none_seen = || {
            for text in texts {
                if let Some(time) = tracker.seen.lock().first_time(text)? {
                    let why = format!("\"{text}\" was on screen, first at {time:.2} s into the recording");
                    return Err(Error::new(ErrorCode::ExpectationFailed, why));
                }
            }
            Ok(())
        };
        let unanswered = self.wait_for_outstanding(Purpose::Never, none_seen).await?;
        for (_, text) in self.call_each(&self.frames().await?, api::textInView()).await? {
            tracker.seen.lock().add(tracker.clock.now(), &text);
        }
        none_seen()?;
        let reason = unanswered.first().map(Unanswered::reason).or(tracker.read(|state| state.unchecked.clone()));
        let Some(reason) = reason else { return Ok(()) };
        Err(Error::new(ErrorCode::ExpectationFailed, format!("`never` could not be checked: {reason}"))
            .hint("Wait for its result first, or raise `timeout_ms` if the server is slow or holds a long poll."))
    }

    async fn check(self, target: &Target, Expect { text, visible, .. }: &Expect) -> Attempt<()> {
        let failed = |why: String| Error::new(ErrorCode::ExpectationFailed, format!("`{target}` {why}"));
        if *visible == Some(false) {
            let matches = self.matches_by(target, Visibility::ShownOrFading).await?;
            return require(!matches.any_visible, || failed("is visible".into()));
        }
        self.visible(target).await?;
        let unseen = || failed("is not visible: it is transparent, or clipped to nothing".into());
        require(self.matches_by(target, Visibility::Shown).await?.any_visible, unseen)?;
        let Some(wanted) = text else { return Ok(()) };
        let Element { frame, handle } = self.find(target).await?;
        let content = self.attempt(&frame, api::content(handle)).await?;
        if content.secret {
            self.page.tracker.secret(wanted);
        }
        let shown = self.attempt(&frame, api::shownText(handle)).await?;
        let (found, wanted) = (squeeze(&composed(&shown)), squeeze(&composed(wanted)));
        require(if wanted.is_empty() { found.is_empty() } else { found.contains(&wanted) }, || {
            if !wanted.is_empty() && squeeze(&composed(&content.text)).contains(&wanted) {
                return failed(format!("contains \"{wanted}\", but that text is transparent, or clipped to nothing"));
            }
            let mut length = 0;
            let start: Vec<_> = found
                .split(' ')
                .take_while(|word| (length += word.len() + 1, length < MAX_QUOTED_CHARACTERS).1)
                .collect();
            let more = if length >= MAX_QUOTED_CHARACTERS { "…" } else { "" };
            let has = if content.secret { "something else".into() } else { format!("\"{}{more}\"", start.join(" ")) };
            failed(format!("does not contain \"{wanted}\"; it has {has}"))
        })
    }
}
