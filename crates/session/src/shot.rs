//! `clickcast shot`: one screenshot of a page.

use std::path::Path;

use clickcast_browser::Progress;
use clickcast_files::config;
use clickcast_media::{
    Picture,
    output::{check_writable, write_file},
    render::{Annotation, annotate},
};
use clickcast_model::{
    Error, ErrorCode, Result,
    action::{LoadState, Wait},
    check,
    request::{ShotOutcome, ShotRequest},
};

use crate::{
    CallContext,
    plan::{check_spares, plan_settings},
    session::DEFAULT_TIMEOUT,
    unrecorded::{self, Purpose},
};

pub async fn shot(request: ShotRequest, call_context: CallContext) -> Result<ShotOutcome> {
    let mut warnings = Vec::new();
    let settings = plan_settings(&config::layers(&request.settings, &mut warnings)?)?;
    check::url(&request.url)?;
    let wait = request.wait.unwrap_or(Wait::State(LoadState::NetworkIdle));
    check::wait(&wait).map_err(|error| Error { code: ErrorCode::Usage, ..error })?;
    let out = Path::new(request.out.as_deref().unwrap_or("shot.png"));
    check_writable(out, false)?;
    check_spares(out, [settings.context.state.as_deref()])?;
    if out.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("png")) {
        warnings.push(format!("{} is written as a PNG, whatever its extension", out.display()));
    }
    call_context.warn(&warnings);

    let mut png = unrecorded::with_session(settings.clone(), Purpose::Picture, &call_context, async |session| {
        match unrecorded::open(session, &request.url, Some(wait), &call_context).await?.picture {
            Some(png) if !request.full_page => Ok(png),
            _ => {
                session.page.screenshot(request.full_page, &Progress::new(DEFAULT_TIMEOUT, &call_context.cancel)).await
            }
        }
    })
    .await?;
    if let grid @ Some(_) = settings.reel.grid {
        let annotation = Annotation { caption: None, cursor: None, grid };
        png = annotate(&Picture::from_png(&png)?, settings.context.screen.scale, &annotation).to_png()?;
    }
    write_file(out, &png)?;
    Ok(ShotOutcome { out: out.display().to_string(), size_bytes: png.len() as u64 })
}
