//! The one loop that tries again until an element is ready, and says why it never was.

use std::time::Duration;

use clickcast_model::{Error, ErrorCode, Result, action::Target};
use serde::Deserialize;
use tokio::time::Instant;

use super::ActionContext;

pub type Attempt<T> = std::result::Result<T, Miss>;

/// How long a page has to stay idle for an absent element to be given up on.
const IDLE: Duration = Duration::from_millis(300);
/// Something that has been moving for this long is not going to stop.
const MOVING_TIMEOUT: Duration = Duration::from_millis(800);

/// Why an attempt did not work.
#[derive(Debug)]
pub enum Miss {
    Absent,
    Refused(Refusal),
    /// A condition does not hold yet. This is the error if it never does.
    NotYet(Error),
    /// Trying again would not help.
    Failed(Error),
}

#[derive(Debug, Deserialize)]
pub struct Refusal {
    pub reason: Reason,
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Detached,
    Stale,
    Hidden,
    OutOfView,
    Moving,
    Disabled,
    Covered,
    NoOption,
    WrongElement,
    InvalidSelector,
}

/// What earlier attempts ran into, which changes how the next one aims.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tries {
    /// How many times something was in the way.
    pub blocked: u32,
    pub accept_moving: bool,
}

impl From<Error> for Miss {
    fn from(error: Error) -> Self {
        if error.code == ErrorCode::DocumentGone { Self::NotYet(error) } else { Self::Failed(error) }
    }
}

impl Miss {
    fn reason(&self) -> Option<Reason> {
        if let Self::Refused(refusal) = self { Some(refusal.reason) } else { None }
    }

    pub fn into_error(self, what: &str) -> Error {
        let Refusal { reason, detail } = match self {
            Self::Absent => return Error::new(ErrorCode::LocatorMissing, format!("no element matches {what}")),
            Self::NotYet(error) | Self::Failed(error) => return error,
            Self::Refused(refusal) => refusal,
        };
        let (code, message) = match reason {
            Reason::Detached => (ErrorCode::DocumentGone, format!("{what} keeps being removed from the page")),
            Reason::Stale => {
                (ErrorCode::Stale, format!("{what} was {detail}, and is not on the page as it was listed"))
            }
            Reason::Hidden => (ErrorCode::NotVisible, format!("{what} is not visible")),
            Reason::OutOfView => {
                (ErrorCode::NotVisible, format!("{what} is not visible: it cannot be scrolled into view"))
            }
            Reason::Moving => (ErrorCode::Timeout, format!("{what} does not stay still long enough to be reached")),
            Reason::Disabled if detail.is_empty() => (ErrorCode::Disabled, format!("{what} is disabled")),
            Reason::Disabled => (ErrorCode::Disabled, format!("{what} is disabled: {detail}")),
            Reason::Covered => (ErrorCode::Covered, format!("{what} is covered by {detail}")),
            Reason::NoOption | Reason::WrongElement => {
                (ErrorCode::WrongElement, format!("cannot use {what}: {detail}"))
            }
            Reason::InvalidSelector => {
                (ErrorCode::InvalidSelector, format!("{what} is not a valid selector: {detail}"))
            }
        };
        Error::new(code, message)
    }
}

impl ActionContext<'_> {
    /// Starts `work` again whenever its document goes away, until the deadline.
    pub async fn across_documents<T, F: Future<Output = Result<T>>>(self, work: impl Fn() -> F) -> Result<T> {
        loop {
            match work().await {
                Err(error) if error.code == ErrorCode::DocumentGone && !self.expired() => self.pause().await?,
                other => return other,
            }
        }
    }

    pub async fn retry<T, F: Future<Output = Attempt<T>>>(
        self,
        target: &Target,
        attempt: impl Fn(Tries) -> F,
    ) -> Result<T> {
        let (mut tries, mut moving_since, mut idle_since) = (Tries::default(), None, None::<Instant>);
        let miss = loop {
            // Read before the attempt, since the element may arrive with the last work, while we are asking.
            let was_idle = idle_since.is_some_and(|since| since.elapsed() > IDLE);
            let miss = match attempt(tries).await {
                Ok(done) => return Ok(done),
                Err(miss) => miss,
            };
            match miss.reason() {
                Some(Reason::WrongElement | Reason::InvalidSelector | Reason::Stale) => break miss,
                Some(Reason::Covered | Reason::OutOfView) => tries.blocked += 1,
                Some(Reason::Moving) => {
                    let first_chance = !tries.accept_moving;
                    let waited = self.now() - *moving_since.get_or_insert(self.now());
                    tries.accept_moving = waited > MOVING_TIMEOUT.as_secs_f64() || self.expired();
                    if first_chance && tries.accept_moving {
                        continue;
                    }
                }
                _ => {}
            }
            let missing = matches!(miss, Miss::Absent) || miss.reason() == Some(Reason::Hidden);
            if matches!(miss, Miss::Failed(_)) || self.expired() {
                break miss;
            }
            if !(self.options.absent_when_idle && missing && self.is_idle().await) {
                idle_since = None;
            } else if was_idle {
                break miss;
            } else {
                idle_since.get_or_insert_with(Instant::now);
            }
            self.pause().await?;
        };
        let absent = matches!(miss, Miss::Absent);
        let mut error =
            miss.into_error(&if let Target::Selector(_) = target { format!("`{target}`") } else { target.to_string() });
        if absent {
            error.hint = self.nearest_hint(target).await;
        }
        Err(error)
    }
}
