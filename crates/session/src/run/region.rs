//! A screenshot of one element.

use std::path::Path;

use clickcast_browser::{ActionOptions, Progress};
use clickcast_media::{
    Picture,
    output::{check_writable, write_file},
};
use clickcast_model::{
    Error, ErrorCode, Result,
    action::{Action, Scroll},
    check,
    geometry::Rect,
    settings::Options,
    step::Step,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::player::{Player, executions};
use crate::{
    CallContext,
    session::{DEFAULT_TIMEOUT, Executed, Session},
    unrecorded::{self, Purpose},
};

const JPEG_QUALITY: u8 = 90;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RegionRequest {
    pub selector: String,
    pub out: String,
    /// CSS pixels to keep around the element.
    #[serde(default)]
    pub padding: u16,
    /// png or jpeg. Without it, the extension of the path decides.
    pub format: Option<String>,
}

/// Play steps without recording them, and then take a picture of one element.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunRegionRequest {
    pub steps: Vec<Step>,
    pub region: RegionRequest,
    #[serde(default)]
    pub settings: Options,
}

impl RegionRequest {
    fn is_jpeg(&self) -> Result<bool> {
        let extension = Path::new(&self.out).extension().and_then(|extension| extension.to_str());
        match self.format.as_deref().or(extension).unwrap_or("png").to_lowercase().as_str() {
            "png" => Ok(false),
            "jpg" | "jpeg" => Ok(true),
            _ => Err(Error::usage("a region is saved as png or jpeg").hint("End the path with .png or .jpg.")),
        }
    }
}

pub async fn region(request: RunRegionRequest, call_context: CallContext) -> Result<()> {
    request.steps.iter().try_for_each(check::step)?;
    request.region.is_jpeg()?;
    check_writable(Path::new(&request.region.out), false)?;
    let call_context = &call_context;
    let settings = unrecorded::settings(&request.settings, call_context)?;
    unrecorded::with_session(settings, Purpose::Act, call_context, async |session| {
        let mut player = Player::new(session, call_context);
        let played = player.play(&executions(&request.steps, 0), |_: &Executed| Ok(())).await;
        call_context.warn(&player.warnings);
        match played? {
            None => save_region(session, &request.region, call_context).await,
            Some(failure) => Err(failure.error),
        }
    })
    .await
}

/// Scrolls an element into view and saves its screenshot, clipped to the viewport.
pub async fn save_region(session: &Session, request: &RegionRequest, call_context: &CallContext) -> Result<()> {
    let is_jpeg = request.is_jpeg()?;
    let progress = Progress::new(DEFAULT_TIMEOUT, &call_context.cancel);
    let reveal = Step::from(Action::Scroll(Scroll { to: Some(request.selector.clone().into()), ..Scroll::default() }));
    check::step(&reveal)?;
    let action_options = ActionOptions { absent_when_idle: true, ..ActionOptions::default() };
    let revealed = session.page.perform(&reveal, action_options, &progress).await;
    if let Err(error) = revealed {
        return Err(session.event_log.redactor.lock().all(&error)?);
    }
    let still = session.page.still(std::slice::from_ref(&request.selector), &progress).await?;
    let Some(&Rect { x, y, width, height }) = still.matches.iter().flatten().flatten().next() else {
        return Err(Error::new(ErrorCode::NotVisible, format!("`{}` has no box on screen", request.selector)));
    };
    let (scale, padding) = (session.settings.context.screen.scale, f64::from(request.padding));
    let picture = Picture::from_png(&still.png)?.crop(Rect {
        x: (x - padding) * scale,
        y: (y - padding) * scale,
        width: (width + 2.0 * padding) * scale,
        height: (height + 2.0 * padding) * scale,
    })?;
    write_file(Path::new(&request.out), &if is_jpeg { picture.to_jpeg(JPEG_QUALITY)? } else { picture.to_png()? })
}
