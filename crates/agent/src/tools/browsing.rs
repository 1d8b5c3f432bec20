//! The tools that are always listed.

use clickcast_browser::{ActionOptions, Progress};
use clickcast_media::{Picture, present::MAX_IMAGE_SIDE};
use clickcast_model::{
    Error, ErrorCode, Result,
    action::{self, Action, OneOrMany, Target},
    geometry::Rect,
    settings::{Screen, Settings},
    step::Step,
};
use clickcast_session::session::Session;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Content, DEFAULT, Entry, Reply, Tool, console::Console, entry};
use crate::session::{ACTION_TIMEOUT, Extent, MAX_PARTS, device, news_text, operation::ActRequest};

const MAX_CHAIN: usize = 50;
const SCRIPT_TIMEOUT_MS: u32 = 120_000;
const RESULT_CHARACTERS: usize = 6000;
const INLINE_QUALITY: u8 = 70;
const FILE_QUALITY: u8 = 90;

pub(super) fn entries() -> Vec<Entry> {
    vec![
        entry::<Navigate>(DEFAULT, "navigate"),
        entry::<Observe>(DEFAULT, "observe").read_only(),
        entry::<Act>(DEFAULT, "act"),
        entry::<Upload>(DEFAULT, "upload"),
        entry::<Screenshot>(DEFAULT, "screenshot").harmless(),
        entry::<Evaluate>(DEFAULT, "evaluate"),
        entry::<Console>(DEFAULT, "console").read_only(),
        entry::<Show>(DEFAULT, "show"),
        entry::<Close>(DEFAULT, "close"),
    ]
}

impl Call<'_> {
    /// Goes on at the same URL in a browser with these settings, and lists the page.
    pub(super) async fn reopen(&mut self, settings: Settings) -> Result<Reply> {
        let mut outcome = Ok(());
        if settings != self.agent.browser.settings {
            let location = self.agent.browser.running().and_then(|session| session.page.known_location());
            self.agent.change_settings(settings, self.cancel).await?;
            if let Some(location) = location.filter(|location| location.url != "about:blank") {
                outcome = self.agent.navigate(&location.url, self.cancel).await;
            }
        }
        self.answer(outcome, Extent::Viewport).await
    }

    /// The list after something that worked. After something that did not, the cause and then what has changed.
    pub(super) async fn answer(&mut self, outcome: Result<()>, extent: Extent<'_>) -> Result<Reply> {
        let Self { agent, cancel } = self;
        let mut error = match outcome {
            Ok(()) => match agent.report(extent, cancel).await {
                Ok(text) => return Ok(Reply::text(text).already_redacted()),
                Err(error) => error,
            },
            Err(error) => error,
        };
        error.hint = match error.code {
            ErrorCode::DialogOpen => Some("Answer it with act DIALOG accept or dismiss.".into()),
            ErrorCode::PageUnresponsive => Some("Try again, or navigate away. If that fails too, close.".into()),
            ErrorCode::BrowserClosed => Some("navigate starts it again.".into()),
            _ => error.hint.map(|hint| agent.redact(&hint)),
        };
        error.message = agent.redact(&error.message);
        if error.code == ErrorCode::Cancelled {
            return Err(error);
        }
        let has_page = agent.browser.running().is_some() && error.code != ErrorCode::PageUnresponsive;
        let list = if has_page { agent.report(Extent::Changes, cancel).await.ok() } else { None };
        Ok(Reply::failure(&error, &list.unwrap_or_else(|| agent.take_news(None))).already_redacted())
    }
}

/// Open a URL. device: like '390x844@3 mobile dark' or 'iPhone 15'.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Navigate {
    url: String,
    #[serde(default)]
    device: String,
}

impl Tool for Navigate {
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        let mut settings = call.agent.browser.settings.clone();
        device::apply(&self.device, &mut settings.context)?;
        call.agent.change_settings(settings, call.cancel).await?;
        let outcome = call.agent.navigate(&self.url, call.cancel).await;
        call.answer(outcome, Extent::Arrival).await
    }
}

/// List the viewport, or the full page (in parts). find: search the whole page.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Observe {
    full: bool,
    find: String,
    part: usize,
}

impl Tool for Observe {
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        let extent = match self.find.trim() {
            "" if self.part > MAX_PARTS => return Err(Error::usage(format!("part is at most {MAX_PARTS}; use find"))),
            "" if self.full || self.part > 0 => Extent::Page(self.part.max(1)),
            "" => Extent::Viewport,
            words => Extent::Mentions(words),
        };
        call.answer(Ok(()), extent).await
    }
}

/// operation: CLICK DBLCLICK RIGHT_CLICK HOVER, TYPE (replaces; no target: at caret), SELECT (N:K, or label in text), PRESS (key in text),
/// DRAG (to text), SCROLL_DOWN SCROLL_UP (target's pane), WAIT (for text, seconds or any change),
/// DIALOG (target accept|dismiss), BACK FORWARD RELOAD, TAB (target its number),
/// GRANT (target a permission). target: a number, selector or x,y.
/// then: more {operation,target,text}, as to fill a form.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Act {
    operation: String,
    #[serde(default)]
    target: String,
    #[serde(default)]
    text: String,
    #[serde(default)]
    then: Vec<ActRequest>,
}

impl Tool for Act {
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        if self.then.len() > MAX_CHAIN {
            return Err(Error::usage(format!("then takes at most {MAX_CHAIN} actions")));
        }
        let first = ActRequest { operation: self.operation, target: self.target, text: self.text };
        let chain: Vec<_> = [first].into_iter().chain(self.then).collect();
        // A chain with a misspelt operation is not begun.
        chain.iter().skip(1).try_for_each(|request| request.operation().map(drop))?;
        let mut outcome = Ok(());
        for (position, request) in chain.iter().enumerate() {
            let is_last = position + 1 == chain.len();
            outcome = match call.agent.run_operation(request, call.cancel).await {
                // What follows would send the wrong value.
                Ok(Some(_)) if !is_last => {
                    Err(Error::new(ErrorCode::ExpectationFailed, "the field did not take the text as it was typed"))
                }
                other => other.map(drop),
            };
            if chain.len() > 1 {
                let name = format!("{} {}", request.operation.to_uppercase(), request.target);
                outcome = outcome.map_err(|error| {
                    error.within(&format!("action {} of {} ({})", position + 1, chain.len(), name.trim()))
                });
            }
            if outcome.is_err() {
                break;
            }
        }
        call.answer(outcome, Extent::Changes).await
    }
}

/// Give files to a file input or a picker's button.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Upload {
    target: String,
    paths: Vec<String>,
}

impl Tool for Upload {
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        let action = Action::Upload(action::Upload { into: self.target.into(), files: OneOrMany::Many(self.paths) });
        let outcome = call.agent.act(action.into(), call.cancel).await.map(drop);
        call.answer(outcome, Extent::Changes).await
    }
}

/// The page or target as jpeg|png, inline or to path.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Screenshot {
    path: String,
    target: String,
    full_page: bool,
    format: String,
}

pub(super) fn target_of(given: String) -> Option<Target> {
    (!given.trim().is_empty()).then(|| given.trim().to_owned().into())
}

/// A PNG of an element with a margin, and whether the viewport cuts it.
async fn element_screenshot(session: &Session, target: &Target, progress: &Progress) -> Result<(Vec<u8>, bool)> {
    const MARGIN: f64 = 8.0;
    let Rect { x, y, width, height } = session.page.reveal(target, progress).await?;
    let Screen { viewport, scale, .. } = session.settings.context.screen;
    let [x, y, width, height] = [x - MARGIN, y - MARGIN, width + 2.0 * MARGIN, height + 2.0 * MARGIN];
    let area = Rect { x: x * scale, y: y * scale, width: width * scale, height: height * scale };
    let png = Picture::from_png(&session.page.screenshot(false, progress).await?)?.crop(area)?.to_png()?;
    let is_cut = |length: f64, side: u32| length - 2.0 * MARGIN > f64::from(side) + 1.0;
    Ok((png, is_cut(width, viewport.width) || is_cut(height, viewport.height)))
}

impl Tool for Screenshot {
    async fn run(self, Call { agent, cancel }: Call<'_>) -> Result<Reply> {
        let path = (!self.path.is_empty()).then(|| agent.access.screenshot_output(&self.path)).transpose()?;
        let named_jpeg = [".jpg", ".jpeg"].iter().any(|extension| self.path.to_lowercase().ends_with(extension));
        let format = match self.format.trim().to_lowercase().as_str() {
            "" if path.is_some() && !named_jpeg => "png",
            "" | "jpeg" | "jpg" => "jpeg",
            "png" => "png",
            _ => return Err(Error::usage("format must be jpeg or png")),
        };
        if self.full_page && !self.target.trim().is_empty() {
            return Err(Error::usage("give target or full_page, not both"));
        }
        let mut left_out = Vec::new();
        // While a window is recorded, a browser started for the picture would be blank and pass for the window.
        let png = if agent.recordings.window().is_some() && agent.browser.running().is_none() {
            let footage = agent.recordings.footage(&agent.browser)?;
            footage.pictures(&[footage.frame_at(footage.end())])?.remove(0).to_png()?
        } else {
            let session = agent.ensure_browser().await?;
            let (page, progress) = (&session.page, Progress::new(ACTION_TIMEOUT * 5, cancel));
            if let Some(target) = target_of(self.target) {
                let (png, is_cut) = element_screenshot(session, &target, &progress).await?;
                let note = "the element is larger than the viewport, and only the part in view is shown";
                left_out.extend(is_cut.then(|| Content::Text { text: news_text(&[note.into()]) }));
                png
            } else if self.full_page {
                let (png, notes) = page.full_page_screenshot(&progress).await?;
                left_out.extend((!notes.is_empty()).then(|| Content::Text { text: news_text(&notes) }));
                png
            } else {
                page.screenshot(false, &progress).await?
            }
        };
        let picture = Picture::from_png(&png)?;
        let size = format!("{}x{}", picture.width(), picture.height());
        if let Some(file) = path {
            file.write(&if format == "png" { png } else { picture.to_jpeg(FILE_QUALITY)? })?;
            left_out.insert(0, Content::Text { text: format!("{} {size} {format}", file.path().display()) });
            return Ok(Reply::new(left_out));
        }
        let shown = picture.fit_within(MAX_IMAGE_SIDE)?;
        let mut content = vec![Content::screenshot(&shown, (format == "jpeg").then_some(INLINE_QUALITY))?];
        let scale = agent.browser.settings.context.screen.scale * f64::from(shown.width()) / f64::from(picture.width());
        if (scale - 1.0).abs() > 0.01 {
            let text = format!("Shown at {scale:.2} pixels for each of the page's. With path it is saved at {size}.");
            content.push(Content::Text { text });
        }
        content.extend(left_out);
        Ok(Reply::new(content))
    }
}

/// Run a JS expression, or a function (given target); returns JSON.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Evaluate {
    js: String,
    #[serde(default)]
    target: String,
    max_chars: Option<usize>,
}

impl Tool for Evaluate {
    async fn run(self, Call { agent, cancel }: Call<'_>) -> Result<Reply> {
        let action = Action::Evaluate(action::Evaluate {
            expression: self.js,
            args: Vec::new(),
            selector: target_of(self.target),
        });
        let options = ActionOptions { absent_when_idle: true, ..ActionOptions::default() };
        let step = Step { timeout_ms: Some(SCRIPT_TIMEOUT_MS), ..action.into() };
        let executed = agent.execute(step, options, cancel).await?.or_failure()?;
        let json = agent.redact(&executed.done.json.unwrap_or_default());
        let (length, limit) = (json.chars().count(), self.max_chars.unwrap_or(RESULT_CHARACTERS));
        if limit == 0 || length <= limit {
            return Ok(Reply::text(json));
        }
        let start: String = json.chars().take(limit).collect();
        Ok(Reply::text(format!("{start}\n(cut to {limit} of {length} characters; raise max_chars, or 0 for all)")))
    }
}

pub(super) fn yes() -> bool {
    true
}

/// Show or hide the window, for signing in.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Show {
    #[serde(default = "yes")]
    visible: bool,
}

impl Tool for Show {
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        let mut settings = call.agent.browser.settings.clone();
        if settings.launch.cdp.is_some() {
            call.agent.inbox.note("the browser is attached, and its window is its owner's to show");
        } else {
            settings.launch.headful = self.visible;
        }
        call.reopen(settings).await
    }
}

/// Close the browser.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Close {}

impl Tool for Close {
    async fn run(self, call: Call<'_>) -> Result<Reply> {
        let kept = call.agent.close().await?.map(|kept| format!("\nKept {}", super::recordings::describe(&kept)));
        Ok(Reply::text(format!("closed{}\n{}", kept.unwrap_or_default(), call.agent.take_news(None)).trim_end()))
    }
}
