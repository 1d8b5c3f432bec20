//! A page's controls, with a selector for each.

use clickcast_browser::Progress;
use clickcast_model::{
    Result, check,
    tour::{DiscoveredElement, ElementsRequest},
};

use super::snapshot::PageSnapshot;
use crate::{
    CallContext,
    session::{DEFAULT_TIMEOUT, Session},
    unrecorded::{self, Purpose},
};

pub async fn open(session: &Session, url: &str, control: &CallContext) -> Result<(PageSnapshot, Progress)> {
    unrecorded::open(session, url, None, control).await?;
    let progress = Progress::new(DEFAULT_TIMEOUT, &control.cancel);
    Ok((PageSnapshot::take(session, &progress).await?, progress))
}

pub async fn elements(request: ElementsRequest, control: CallContext) -> Result<Vec<DiscoveredElement>> {
    check::url(&request.url)?;
    check::option("limit", request.limit.map(|limit| limit as f64), 1, 10_000)?;
    let settings = unrecorded::settings(&request.settings, &control)?;
    unrecorded::with_session(settings, Purpose::Act, &control, async |session| {
        let (snapshot, progress) = open(session, &request.url, &control).await?;
        let elements = snapshot.elements(request.limit.unwrap_or(20), session, &progress).await?;
        session.event_log.redactor.lock().all(&elements)
    })
    .await
}
