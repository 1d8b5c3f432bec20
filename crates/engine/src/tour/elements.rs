//! A page's controls, with a selector for each.

use clickcast_browser::{Manner, Progress, Scratch};
use clickcast_model::{
    Result,
    action::{Action, Goto},
    check,
    redact::Redactor,
    settings::{Options, Settings},
    tour::{DiscoveredElement, ElementsRequest},
};

use super::sight::Sight;
use crate::{
    Control, config,
    plan::plan_settings,
    session::{DEFAULT_TIMEOUT, Session, SessionOptions},
};

pub fn settings(flags: &Options, control: &Control) -> Result<Settings> {
    let mut warnings = Vec::new();
    let layers = config::layers(flags, &mut warnings)?;
    control.warn(&warnings);
    plan_settings(&layers)
}

/// Runs `work` in a session that films nothing and keeps nothing.
pub async fn unrecorded<T>(
    settings: Settings,
    control: &Control,
    work: impl AsyncFnOnce(&Session) -> Result<T>,
) -> Result<T> {
    let unwanted = Scratch::new()?;
    let downloads = unwanted.path().into();
    let options = SessionOptions {
        film: false,
        stills: false,
        guarded: true,
        downloads,
        ..SessionOptions::new(settings, Redactor::default())
    };
    let session = control.unless_cancelled(Session::start(options)).await?;
    let outcome = work(&session).await;
    control.warn(&session.page_warnings());
    session.close().await;
    outcome
}

pub async fn open(session: &Session, url: &str, control: &Control) -> Result<(Sight, Progress)> {
    let goto = Action::Goto(Goto { url: url.into(), retries: 0, status: None });
    if let Some(error) = session.execute(0, &goto.into(), Manner::default(), &control.cancel).await?.error {
        return Err(error.without_step_hint());
    }
    let progress = Progress::new(DEFAULT_TIMEOUT, &control.cancel);
    Ok((Sight::take(session, &progress).await?, progress))
}

pub async fn elements(request: ElementsRequest, control: Control) -> Result<Vec<DiscoveredElement>> {
    check::url(&request.url)?;
    unrecorded(settings(&request.settings, &control)?, &control, async |session| {
        let (sight, progress) = open(session, &request.url, &control).await?;
        let elements = sight.elements(request.limit.unwrap_or(20).max(1), session, &progress).await?;
        session.journal.redactor.lock().all(&elements)
    })
    .await
}
