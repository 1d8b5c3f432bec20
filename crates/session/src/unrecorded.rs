//! Sessions that film nothing and keep nothing.

use clickcast_browser::{ActionOptions, Scratch};
use clickcast_files::config;
use clickcast_model::{
    Result,
    action::{Action, Goto, Wait},
    redact::Redactor,
    settings::{Options, Settings},
    step::Step,
};

use crate::{
    CallContext,
    plan::plan_settings,
    session::{Executed, Session, SessionOptions},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// To do what the user said.
    Act,
    /// The same, and each step ends with a picture.
    Picture,
    /// To click by our own choice, which needs the guard.
    Tour,
}

pub fn settings(flags: &Options, call_context: &CallContext) -> Result<Settings> {
    let mut warnings = Vec::new();
    let layers = config::layers(flags, &mut warnings)?;
    call_context.warn(&warnings);
    plan_settings(&layers)
}

pub async fn with_session<T>(
    settings: Settings,
    purpose: Purpose,
    call_context: &CallContext,
    work: impl AsyncFnOnce(&Session) -> Result<T>,
) -> Result<T> {
    let unwanted = Scratch::new()?;
    let options = SessionOptions {
        film: false,
        stills: purpose == Purpose::Picture,
        guarded: purpose == Purpose::Tour,
        downloads: unwanted.path().into(),
        ..SessionOptions::new(settings, Redactor::default())
    };
    let session = call_context.unless_cancelled(Session::start(options)).await?;
    let outcome = work(&session).await;
    call_context.warn(&session.page_warnings());
    session.close().await;
    outcome
}

/// Opens an address that is no scenario's step.
pub async fn open(session: &Session, url: &str, wait: Option<Wait>, call_context: &CallContext) -> Result<Executed> {
    let step = Step { wait, ..Action::Goto(Goto { url: url.into(), retries: 0, status: None }).into() };
    let executed = session.execute(0, &step, ActionOptions::default(), &call_context.cancel).await?;
    executed.error.clone().map_or(Ok(executed), |error| Err(error.without_step_hint()))
}
