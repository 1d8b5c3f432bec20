//! Reading a HAR file to answer requests from, and writing a session's traffic as one.

use std::{collections::HashSet, path::Path, sync::Arc, time::Duration};

use clickcast_browser::{KeptAnswers, Replay, Traffic};
use clickcast_files::input;
use clickcast_media::output::StagedFile;
use clickcast_model::{
    Result,
    redact::Redactor,
    settings::ContextSettings,
    traffic::{Exchange, har},
    url_pattern::UrlPattern,
};

const MAX_HAR_MB: u64 = 512;
/// How long the end of a run waits for the browser to hand over the last bodies.
pub const BODY_TIMEOUT: Duration = Duration::from_secs(10);

pub fn read(path: &Path) -> Result<Vec<Exchange>> {
    let text = input::read_text(path, MAX_HAR_MB)?.ok_or_else(|| input::missing(path))?;
    har::read(&text).map_err(|error| error.within(&format!("cannot use {}", path.display())))
}

/// The replay that the settings ask for, if any.
pub fn replay(settings: &ContextSettings) -> Result<Option<Arc<Replay>>> {
    let Some(path) = &settings.har else { return Ok(None) };
    let only = settings.har_only.as_deref().map(|pattern| UrlPattern::of_requests("har_only", pattern)).transpose()?;
    Ok(Some(Arc::new(Replay::new(Arc::new(KeptAnswers::new(read(path)?)), only, None))))
}

/// Only its owner can read the file, since it holds all that the pages showed.
pub async fn save(path: &Path, traffic: &Traffic, mut redactor: Redactor) -> Result<()> {
    traffic.wait_for_bodies(BODY_TIMEOUT).await;
    let (mut exchanges, mut files) = (traffic.exchanges(|_| true), HashSet::new());
    // A script or a picture that every page has is written once.
    exchanges.retain(|own| {
        own.response.bytes().is_empty() || files.insert((own.url.clone(), own.response.bytes().as_ptr().addr()))
    });
    exchanges.iter().for_each(|exchange| exchange.teach(&mut redactor));
    let redacted: Vec<_> = exchanges.iter().map(|exchange| exchange.redacted(&redactor)).collect();
    StagedFile::private(path)?.holding(har::write(&redacted).as_bytes())?.commit().map(drop)
}
