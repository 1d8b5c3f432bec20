//! Sessions that record nothing and keep no files.

use clickcast_browser::{ActionOptions, TempFolder};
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
    /// Run the steps that the user gave.
    Act,
    /// Run them, and end each with a screenshot.
    Picture,
    /// Click controls that clickcast chooses, which needs the network guard.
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
    let unwanted = TempFolder::new()?;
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

/// Navigates to a URL outside any scenario.
pub async fn open(session: &Session, url: &str, wait: Option<Wait>, call_context: &CallContext) -> Result<Executed> {
    let step = Step { wait, ..Action::Goto(Goto { url: url.into(), retries: 0, status: None }).into() };
    let executed = session.execute(0, &step, ActionOptions::default(), &call_context.cancel).await?;
    executed.error.clone().map_or(Ok(executed), |error| Err(error.without_step_hint()))
}
