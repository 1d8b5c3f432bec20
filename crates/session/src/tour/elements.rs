//! A page's controls, with a selector for each.

use clickcast_browser::Progress;
use clickcast_model::{
    Result, check,
    tour::{DiscoveredElement, ElementsRequest},
};

use super::sight::Sight;
use crate::{
    Control,
    session::{DEFAULT_TIMEOUT, Session},
    unrecorded::{self, Purpose},
};

pub async fn open(session: &Session, url: &str, control: &Control) -> Result<(Sight, Progress)> {
    unrecorded::open(session, url, None, control).await?;
    let progress = Progress::new(DEFAULT_TIMEOUT, &control.cancel);
    Ok((Sight::take(session, &progress).await?, progress))
}

pub async fn elements(request: ElementsRequest, control: Control) -> Result<Vec<DiscoveredElement>> {
    check::url(&request.url)?;
    check::option("limit", request.limit.map(|limit| limit as f64), 1, 10_000)?;
    unrecorded::with_session(
        unrecorded::settings(&request.settings, &control)?,
        Purpose::Act,
        &control,
        async |session| {
            let (sight, progress) = open(session, &request.url, &control).await?;
            let elements = sight.elements(request.limit.unwrap_or(20), session, &progress).await?;
            session.journal.redactor.lock().all(&elements)
        },
    )
    .await
}
