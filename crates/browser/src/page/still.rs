//! A screenshot that is the same on every run: it has its fonts and no caret, and animations are at rest or finished.
//! What cannot be held, such as a video, is drawn in one flat colour for a second screenshot.

use std::time::Duration;

use clickcast_model::{ErrorCode, Result, geometry::Rect, timeline::EventKind};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::Instant;

use super::{ActionContext, Page, api};
use crate::{
    Progress,
    frame::{Element, Frame},
};

/// Each suspect that is tried costs two screenshots. Any beyond these are covered together.
const MAX_TRIES: usize = 2;
/// Most GIFs show another frame within this time.
const GIF_FRAME: Duration = Duration::from_millis(250);
const FONT_TIMEOUT: Duration = Duration::from_secs(3);
const FONT_POLL: Duration = Duration::from_millis(50);

/// Boxes are in CSS pixels of the viewport.
#[derive(Debug, Clone, Default)]
pub struct Still {
    pub png: Vec<u8>,
    /// If anything had to be held or covered, the page as it really is.
    pub live: Option<Vec<u8>>,
    /// Where animations were held.
    pub held: Vec<Rect>,
    /// What cannot be held, such as a playing video.
    pub moving: Vec<Rect>,
    /// The same screenshot with what is `covered` in one flat colour.
    pub steady: Option<Vec<u8>>,
    /// What is `moving`, and GIFs and canvases that may be.
    pub covered: Vec<Rect>,
    /// A covered canvas or GIF that was seen to change.
    pub redrawn: Vec<Rect>,
    /// For each selector that was asked about, its boxes on screen. Nothing if no element matches.
    pub matches: Vec<Option<Vec<Rect>>>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Unsteady {
    caret: bool,
    /// A web font is still loading.
    font: bool,
    animated: Vec<Rect>,
    moving: Vec<Rect>,
    suspects: Vec<Suspect>,
}

/// A canvas or a GIF, which may or may not be moving.
#[derive(Deserialize, JsonSchema)]
pub struct Suspect {
    /// In its own frame.
    area: Rect,
    gif: bool,
}

#[derive(Default)]
struct Readied {
    /// The frames that have something to put back.
    touched: Vec<Frame>,
    /// Each with its frame and its position there, the largest first.
    suspects: Vec<(Frame, usize, Suspect)>,
    awaits_font: bool,
}

/// A pause in frame capture and its start time, so that the recording shows neither held animations nor covers.
type CapturePause<'a> = Option<(f64, Box<dyn Send + 'a>)>;

#[derive(Deserialize, JsonSchema)]
pub struct Matching {
    matched: bool,
    boxes: Vec<Rect>,
    frames: Vec<super::find::Inside>,
}

impl Page {
    pub async fn still(&self, selectors: &[String], progress: &Progress) -> Result<Still> {
        let context = self.context(progress);
        let mut still = Still::default();
        let readied = match context.ready_with_fonts(selectors, &mut still).await {
            Err(error) if error.code == ErrorCode::PageUnresponsive => return Err(error),
            // A page that is leaving cannot be readied, and is taken as it is.
            readied => readied.unwrap_or_default(),
        };
        let mut capture_pause = None;
        if !still.held.is_empty() {
            self.pause_capture(&mut capture_pause);
            context.call_each(&readied.touched, api::holdAnimations()).await.ok();
        }
        let captured = async {
            still.png = self.screenshot(false, progress).await?;
            // Without the second screenshot, `diff` leaves out whole boxes and says so.
            still.steady = context.steady(&readied, &mut still, &mut capture_pause).await.unwrap_or_default();
            Result::<()>::Ok(())
        };
        let captured = captured.await;
        context.call_each(&readied.touched, api::endStill()).await.ok();
        captured?;
        if let Some((began, capture_pause)) = capture_pause {
            still.live = Some(self.screenshot(false, progress).await?);
            drop(capture_pause);
            self.tracker.emit_at(began, EventKind::FilmBreak { end: self.tracker.clock.now() });
        }
        Ok(still)
    }

    fn pause_capture<'a>(&'a self, capture_pause: &mut CapturePause<'a>) {
        capture_pause.get_or_insert_with(|| (self.tracker.clock.now(), self.driver.pause_capture()));
    }
}

impl<'a> ActionContext<'a> {
    /// A font moves the text that it draws, so the page is readied again after one.
    async fn ready_with_fonts(self, selectors: &[String], still: &mut Still) -> Result<Readied> {
        let readied = self.ready(selectors, still).await?;
        if !readied.awaits_font {
            return Ok(readied);
        }
        self.call_each(&readied.touched, api::endStill()).await?;
        *still = Still::default();
        self.wait_for_fonts().await?;
        self.ready(selectors, still).await
    }

    /// Names those that do not arrive in time as pending.
    async fn wait_for_fonts(self) -> Result<()> {
        let (frames, deadline) = (self.frames().await?, self.progress.deadline.min(Instant::now() + FONT_TIMEOUT));
        loop {
            let is_late = Instant::now() >= deadline;
            let answers = self.call_each(&frames, api::loadingFonts(is_late)).await?;
            let names: Vec<_> = answers.into_iter().flat_map(|(_, names)| names).collect();
            if is_late || names.is_empty() {
                self.report_pending(names);
                return Ok(());
            }
            self.progress.sleep(FONT_POLL).await?;
        }
    }

    /// Hides the caret and fills in the boxes.
    async fn ready(self, selectors: &[String], still: &mut Still) -> Result<Readied> {
        let frames = self.frames().await?;
        for selector in selectors {
            still.matches.push(self.boxes_matching(&frames, selector).await?);
        }
        let mut readied = Readied::default();
        for (frame, found) in self.call_each(&frames, api::beginStill()).await? {
            let held = self.in_viewport(&frames, &frame, found.animated).await;
            let moving = self.in_viewport(&frames, &frame, found.moving).await;
            let is_touched = found.caret || !(held.is_empty() && moving.is_empty() && found.suspects.is_empty());
            let suspects = found.suspects.into_iter().enumerate();
            readied.suspects.extend(suspects.map(|(position, suspect)| (frame.clone(), position, suspect)));
            readied.touched.extend(is_touched.then_some(frame));
            readied.awaits_font |= found.font;
            still.moving.extend(moving);
            still.held.extend(held);
        }
        let size = |Suspect { area, .. }: &Suspect| area.width * area.height;
        readied.suspects.sort_by(|a, b| size(&b.2).total_cmp(&size(&a.2)));
        Ok(readied)
    }

    /// Covers what moves, and then one suspect after another until two screenshots agree. None if nothing was covered.
    async fn steady(
        self,
        Readied { touched, suspects, .. }: &Readied,
        still: &mut Still,
        capture_pause: &mut CapturePause<'a>,
    ) -> Result<Option<Vec<u8>>> {
        let screenshot = || self.page.screenshot(false, self.progress);
        let mut steady = None;
        if !still.moving.is_empty() {
            self.page.pause_capture(capture_pause);
            self.call_each(touched, api::flatten(None)).await?;
            still.covered.clone_from(&still.moving);
            steady = Some(screenshot().await?);
        }
        if suspects.is_empty() || self.stays(steady.as_ref().unwrap_or(&still.png), suspects).await? {
            return Ok(steady);
        }
        self.page.pause_capture(capture_pause);
        let frames = self.frames().await?;
        for (tries, (frame, position, suspect)) in suspects.iter().enumerate() {
            self.call(&frame.id, api::flatten(Some(*position))).await?;
            let boxes = self.in_viewport(&frames, frame, vec![suspect.area]).await;
            still.covered.extend(&boxes);
            if tries < MAX_TRIES {
                let png = screenshot().await?;
                if self.stays(&png, &suspects[tries + 1..]).await? {
                    still.redrawn = boxes;
                    return Ok(Some(png));
                }
            }
        }
        screenshot().await.map(Some)
    }

    /// Whether the page still looks like `png`, once the `uncovered` have had time to move.
    async fn stays(self, png: &[u8], uncovered: &[(Frame, usize, Suspect)]) -> Result<bool> {
        if uncovered.iter().any(|(.., suspect)| suspect.gif) {
            self.progress.sleep(GIF_FRAME).await?;
        }
        Ok(self.page.screenshot(false, self.progress).await? == png)
    }

    pub(super) async fn boxes_matching(self, frames: &[Frame], selector: &str) -> Result<Option<Vec<Rect>>> {
        let mut answers = self.call_each(frames, api::boxesMatching(selector)).await?;
        let mut all: Option<Vec<Rect>> = None;
        while let Some((frame, Matching { matched, boxes, frames: inner })) = answers.pop() {
            if matched {
                all.get_or_insert_default().extend(self.in_viewport(frames, &frame, boxes).await);
            }
            for inside in inner {
                let owner = Element { frame: frame.id.clone(), handle: inside.owner };
                if let Some(child) = self.frame_shown_by(frames, &owner).await {
                    let child = std::slice::from_ref(child);
                    answers.extend(self.call_each(child, api::boxesMatching(&inside.selector)).await?);
                }
            }
        }
        Ok(all)
    }

    /// Carries a frame's boxes out through the frames around it. A frame that has gone has none.
    pub async fn in_viewport<'f>(self, frames: &'f [Frame], mut frame: &'f Frame, mut boxes: Vec<Rect>) -> Vec<Rect> {
        while frame.parent.is_some() && !boxes.is_empty() {
            let parent = frames.iter().find(|parent| Some(&parent.id) == frame.parent.as_ref());
            let (Some(parent), Ok(owner)) = (parent, self.bounded(self.page.driver.frame_owner(frame)).await) else {
                return Vec::new();
            };
            boxes = self.call(&parent.id, api::boxesThrough(owner.handle, &boxes)).await.unwrap_or_default();
            frame = parent;
        }
        boxes
    }
}
