//! `clickcast shot`: one screenshot of a page.

use clickcast_browser::Progress;
use clickcast_media::{
    Picture,
    output::write_file,
    render::{Annotation, annotate},
};
use clickcast_model::{Result, request::ShotOutcome};

use crate::{
    CallContext,
    plan::ShotPlan,
    session::DEFAULT_TIMEOUT,
    unrecorded::{self, Purpose},
};

pub async fn shot(plan: ShotPlan, call_context: CallContext) -> Result<ShotOutcome> {
    let mut png = unrecorded::with_session(plan.settings.clone(), Purpose::Picture, &call_context, async |session| {
        match unrecorded::open(session, &plan.url, Some(plan.wait.clone()), &call_context).await?.picture {
            Some(png) if !plan.full_page => Ok(png),
            _ => session.page.screenshot(plan.full_page, &Progress::new(DEFAULT_TIMEOUT, &call_context.cancel)).await,
        }
    })
    .await?;
    if let grid @ Some(_) = plan.settings.reel.grid {
        let annotation = Annotation { caption: None, cursor: None, grid };
        png = annotate(&Picture::from_png(&png)?, plan.settings.context.screen.scale, &annotation).to_png()?;
    }
    write_file(&plan.out, &png)?;
    Ok(ShotOutcome { out: plan.out.display().to_string(), size_bytes: png.len() as u64 })
}
