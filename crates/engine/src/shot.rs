//! One picture of a page.

use clickcast_browser::{Manner, Progress, Scratch};
use clickcast_media::{
    Picture,
    output::write_file,
    render::{Annotation, annotate},
};
use clickcast_model::{
    Result,
    action::{Action, Goto},
    redact::Redactor,
    request::ShotOutcome,
    step::Step,
};

use crate::{
    Control,
    plan::ShotPlan,
    session::{DEFAULT_TIMEOUT, Session, SessionOptions},
};

pub async fn shot(plan: ShotPlan, control: Control) -> Result<ShotOutcome> {
    let unwanted = Scratch::new()?;
    let downloads = unwanted.path().into();
    let options =
        SessionOptions { film: false, downloads, ..SessionOptions::new(plan.settings.clone(), Redactor::default()) };
    let session = control.unless_cancelled(Session::start(options)).await?;
    let taken = take(&session, &plan, &control).await;
    control.warn(&session.page_warnings());
    session.close().await;

    let mut png = taken?;
    if let grid @ Some(_) = plan.settings.reel.grid {
        let annotation = Annotation { caption: None, cursor: None, grid };
        png = annotate(&Picture::from_png(&png)?, plan.settings.context.screen.scale, &annotation).to_png()?;
    }
    write_file(&plan.out, &png)?;
    Ok(ShotOutcome { out: plan.out.display().to_string(), size_bytes: png.len() as u64 })
}

async fn take(session: &Session, plan: &ShotPlan, control: &Control) -> Result<Vec<u8>> {
    let goto = Action::Goto(Goto { url: plan.url.clone(), retries: 0, status: None });
    let step = Step { wait: Some(plan.wait.clone()), ..goto.into() };
    let executed = session.execute(0, &step, Manner::default(), &control.cancel).await?;
    match (executed.error, executed.picture) {
        (Some(error), _) => Err(error.without_step_hint()),
        (None, Some(png)) if !plan.full_page => Ok(png),
        _ => session.page.screenshot(plan.full_page, &Progress::new(DEFAULT_TIMEOUT, &control.cancel)).await,
    }
}
