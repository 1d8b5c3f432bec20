//! Aiming, clicking, dragging and scrolling.

use std::time::Duration;

use clickcast_model::{
    Error, ErrorCode, Result,
    action::{Button, Drag, Scroll, Target, Wheel},
    geometry::{Point, Rect},
    timeline::{EventKind, Gesture},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    ActionContext, ActionResult, api,
    retry::{Attempt, Miss, Reason, Refusal, Tries},
};
use crate::{frame::Element, input::Input};

const DRAG_MOVES: u32 = 8;
/// For a reel, a drag moves this many CSS pixels at a time, in at most so many moves.
const FILMED_MOVE: f64 = 16.0;
const MAX_FILMED_MOVES: u32 = 40;
/// Far enough for the browser, and for libraries, to take a press for a drag.
const DRAG_START: f64 = 12.0;
/// Some libraries look at what is under the pointer on a timer.
const DROP_DELAY: Duration = Duration::from_millis(60);

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AimOptions {
    needs_enabled: bool,
    glide: bool,
    /// How many earlier attempts found something in the way. Later ones scroll to get out from under a sticky bar.
    attempt: u32,
    /// Accept a moving element, because it has had time to come to rest.
    accept_moving: bool,
}

/// A point on an element, and the element's box, in one frame's viewport.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct FrameAim {
    at: Point,
    target: Rect,
}

/// The same in the coordinates of a screenshot.
#[derive(Deserialize, JsonSchema)]
pub struct ScreenAim {
    at: Point,
    target: Rect,
    zoom: f64,
}

/// Where the pointer is to go, and the box of the element there.
#[derive(Debug, Clone, Copy)]
pub struct Aim {
    pub at: Point,
    target: Option<Rect>,
}

impl Aim {
    pub(super) fn at(at: Point) -> Self {
        Self { at, target: None }
    }
}

/// An aim in the top viewport, and the same point as the element's own frame sees it.
pub struct Aimed {
    pub aim: Aim,
    local: Point,
}

fn between(from: Point, to: Point, part: f64) -> Point {
    Point { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part }
}

impl ActionContext<'_> {
    /// The `<iframe>` of a frame, then the one around that, and so on.
    async fn owners_around(self, frame: &str) -> Result<Vec<Element>> {
        let (frames, mut owners) = (self.frames().await?, Vec::<Element>::new());
        loop {
            let id = owners.last().map_or(frame, |owner| &owner.frame);
            let Some(inner) = frames.iter().find(|frame| frame.id == id && frame.parent.is_some()) else {
                return Ok(owners);
            };
            owners.push(self.bounded(self.page.driver.frame_owner(inner)).await?);
        }
    }

    /// A point at which input reaches the element, through every frame around it.
    pub async fn aim(self, element: &Element, needs_enabled: bool, tries: Tries) -> Attempt<Aimed> {
        let Tries { blocked: attempt, accept_moving } = tries;
        let options = AimOptions { needs_enabled, glide: self.options.for_reel, attempt, accept_moving };
        let mut aim = self.attempt(&element.frame, api::aim(element.handle, options)).await?;
        let (FrameAim { at: local, target: local_box }, mut top) = (aim, element.frame.clone());
        for owner in self.owners_around(&element.frame).await? {
            aim = self.attempt(&owner.frame, api::aimThrough(owner.handle, aim, accept_moving)).await?;
            top = owner.frame;
        }
        let ScreenAim { at, target, zoom } = self.attempt(&top, api::aimOnScreen(aim)).await?;
        *self.page.zoom.lock() = zoom;
        self.note_control(element, local_box, target).await;
        Ok(Aimed { aim: Aim { at, target: Some(target) }, local })
    }

    async fn aim_at(self, target: &Target, needs_enabled: bool, tries: Tries) -> Attempt<(Option<Element>, Aimed)> {
        let element = self.find(target).await?;
        if let Target::Point(at) = *target {
            let zoom = self.attempt(&self.tab()?, api::zoom()).await?;
            *self.page.zoom.lock() = zoom;
            return Ok((None, Aimed { aim: Aim::at(at), local: at }));
        }
        let aimed = self.aim(&element, needs_enabled, tries).await?;
        Ok((Some(element), aimed))
    }

    pub fn announce(self, gesture: Gesture, Aim { at, target }: Aim) {
        if gesture != Gesture::Move || *self.page.pointer.lock() != Some(at) {
            self.page.tracker.emit(EventKind::Pointer { gesture, at, target });
        }
    }

    pub async fn move_to(self, to: Point, dragging: bool) -> Result<()> {
        *self.page.pointer.lock() = Some(to);
        self.input(&self.tab()?, Input::Move { to, dragging }).await.map(drop)
    }

    pub async fn hover(self, target: &Target) -> Result<Point> {
        let (_, Aimed { aim, .. }) = self.retry(target, |tries| self.aim_at(target, false, tries)).await?;
        self.announce(Gesture::Move, aim);
        self.move_to(aim.at, false).await?;
        Ok(aim.at)
    }

    pub async fn click(self, target: &Target, button: Button, clicks: u8) -> Result<ActionResult> {
        let click =
            |tries| async move { self.try_click(self.aim_at(target, true, tries).await?, button, clicks).await };
        self.retry(target, click).await
    }

    pub(super) async fn click_element(self, element: &Element, tries: Tries) -> Attempt<ActionResult> {
        self.try_click((Some(element.clone()), self.aim(element, true, tries).await?), Button::Left, 1).await
    }

    /// Moves onto the target, and has the page stop a press that would land on anything else.
    /// With `hurry`, the move may be left to be sent with the press.
    async fn approach(
        self,
        (element, Aimed { aim, local }): (Option<Element>, Aimed),
        hurry: bool,
    ) -> Attempt<(Option<Element>, Aim, Option<Vec<u8>>)> {
        self.announce(Gesture::Move, aim);
        // Only a move that has arrived shows that input reaches an inner frame.
        let tab = self.tab()?;
        if !hurry || element.as_ref().is_some_and(|element| element.frame != tab) {
            self.move_to(aim.at, false).await?;
        }
        let mut before = None;
        if self.options.check_reaction {
            // Hover effects must not count as a reaction to the click.
            self.settle().await?;
            before = Some(self.page.screenshot(false, self.progress).await?);
            self.begin().await?;
        }
        if let Some(Element { frame, handle }) = &element {
            self.attempt(frame, api::guard(*handle, local)).await?;
        }
        Ok((element, aim, before))
    }

    /// Removes the click guard, and fails if it stopped the press. If the document has gone, the press reached it.
    async fn release(self, element: Option<&Element>) -> Attempt<()> {
        let Some(element) = element.filter(|_| !self.page.tracker.read(|state| state.is_leaving())) else {
            return Ok(());
        };
        match self.attempt(&element.frame, api::release()).await {
            Err(Miss::NotYet(_)) => Ok(()),
            Err(Miss::Failed(error)) if error.code == ErrorCode::DialogOpen => Ok(()),
            other => other,
        }
    }

    async fn try_click(self, aimed: (Option<Element>, Aimed), button: Button, clicks: u8) -> Attempt<ActionResult> {
        let tab = self.tab()?;
        let hurry = !self.options.for_reel && !self.options.check_reaction;
        let (element, aim, before_click) = self.approach(aimed, hurry).await?;
        let pressed = self.page.tracker.clock.now();
        let arrive = async {
            let is_there = *self.page.pointer.lock() == Some(aim.at);
            if is_there && !hurry { Ok(()) } else { self.move_to(aim.at, false).await }
        };
        let press = async {
            for (clicks, down) in (1..=clicks).flat_map(|count| [(count, true), (count, false)]) {
                if !self.input(&tab, Input::Button { at: aim.at, button, down, clicks }).await? {
                    break;
                }
            }
            Ok(())
        };
        // A move by itself waits for the next frame. With a press behind it, it is delivered at once.
        futures_util::future::try_join(arrive, press).await?;
        let released = self.release(element.as_ref()).await;
        // A press that the guard stopped was no click.
        if !matches!(released, Err(Miss::Refused(_))) {
            let gesture = if clicks > 1 { Gesture::DoubleClick } else { Gesture::Click };
            self.page.tracker.emit_at(pressed, EventKind::Pointer { gesture, at: aim.at, target: aim.target });
        }
        released?;
        Ok(ActionResult { cursor: Some(aim.at), before_click, ..ActionResult::default() })
    }

    async fn left_button(self, at: Point, down: bool) -> Result<()> {
        self.input(&self.tab()?, Input::Button { at, button: Button::Left, down, clicks: 1 }).await.map(drop)
    }

    pub(super) async fn grab(self, target: &Target, tries: Tries) -> Attempt<Aim> {
        let (element, aim, _) = self.approach(self.aim_at(target, true, tries).await?, false).await?;
        self.announce(Gesture::Grab, aim);
        self.left_button(aim.at, true).await?;
        let released = self.release(element.as_ref()).await;
        if released.is_err() {
            self.left_button(aim.at, false).await?;
        }
        released.map(|()| aim)
    }

    pub(super) async fn drag_to(self, at: Point) -> Result<()> {
        self.announce(Gesture::Drag, Aim::at(at));
        self.move_to(at, true).await?;
        // A reel pairs each move with the frame that is on screen at the next one.
        if self.options.for_reel {
            self.call(&self.tab()?, api::nextFrame()).await.ok();
        }
        Ok(())
    }

    pub async fn drag(self, Drag { from, to }: &Drag) -> Result<Point> {
        // Nothing is picked up until it is known that there is somewhere to put it.
        self.retry(to, |_| self.find(to)).await?;
        let start = self.retry(from, |tries| self.grab(from, tries)).await?.at;
        let carried = async {
            // Aim first: once the drag has begun, a copy of what is carried may lie over the destination.
            let early = self.retry(to, |tries| self.aim_in_place(to, tries)).await;
            let toward =
                early.as_ref().ok().copied().flatten().map_or(Point { y: start.y + DRAG_START, ..start }, |aim| aim.at);
            let distance = (toward.x - start.x).hypot(toward.y - start.y).max(DRAG_START);
            self.drag_to(between(start, toward, DRAG_START / distance)).await?;
            let end = match early? {
                Some(aim) => aim,
                None => self.retry(to, |tries| self.aim_at(to, false, tries)).await?.1.aim,
            };
            let filmed_moves = ((end.at.x - start.x).hypot(end.at.y - start.y) / FILMED_MOVE) as u32;
            let moves =
                if self.options.for_reel { filmed_moves.clamp(DRAG_MOVES, MAX_FILMED_MOVES) } else { DRAG_MOVES };
            for step in 1..=moves {
                self.drag_to(between(start, end.at, f64::from(step) / f64::from(moves))).await?;
            }
            self.sleep(DROP_DELAY).await?;
            self.move_to(end.at, true).await.map(|()| end)
        };
        let end: Result<Aim> = carried.await;
        let drop_at = end.clone().unwrap_or(Aim::at(start));
        if end.is_err() {
            self.move_to(start, true).await?;
        }
        self.drop_at(drop_at).await?;
        end.map(|aim| aim.at)
    }

    pub(super) async fn drop_at(self, aim: Aim) -> Result<()> {
        self.announce(Gesture::Drop, aim);
        self.left_button(aim.at, false).await
    }

    /// None if the target is not there to be aimed at without scrolling.
    async fn aim_in_place(self, target: &Target, tries: Tries) -> Attempt<Option<Aim>> {
        let Element { frame, handle } = self.find(target).await?;
        if !matches!(target, Target::Point(_)) && !self.attempt(&frame, api::isInView(handle)).await? {
            return Ok(None);
        }
        match self.aim_at(target, false, tries).await {
            Err(Miss::Refused(Refusal { reason: Reason::Hidden, .. })) => Ok(None),
            other => other.map(|(_, aimed)| Some(aimed.aim)),
        }
    }

    pub async fn scroll(self, scroll: &Scroll) -> Result<()> {
        let glide = self.options.for_reel;
        if let Some(target) = &scroll.to {
            let reveal = |_| async move {
                let Element { frame, handle } = self.find(target).await?;
                let mut at = self.attempt(&frame, api::reveal(handle, glide)).await?;
                for owner in self.owners_around(&frame).await? {
                    at = self.attempt(&owner.frame, api::revealThrough(owner.handle, at)).await?;
                }
                Ok(())
            };
            return self.retry(target, reveal).await;
        }
        let (dx, dy) = (scroll.dx, scroll.by.unwrap_or_default());
        if scroll.by.is_none() && dx == 0 {
            return Err(Error::invalid("scroll needs `to` or `by`"));
        }
        let Some(pane) = &scroll.selector else {
            return self.call(&self.tab()?, api::scrollBy(None, dx.into(), dy.into(), glide)).await;
        };
        let inside = |_| async move {
            let Element { frame, handle } = self.find(pane).await?;
            if self.attempt(&frame, api::takesOnlyWheel(handle)).await? {
                return Ok(self.wheel(&Wheel { dx, dy, selector: Some(pane.clone()) }).await?);
            }
            self.attempt(&frame, api::scrollBy(Some(handle), dx.into(), dy.into(), glide)).await
        };
        self.retry(pane, inside).await
    }

    pub async fn wheel(self, wheel: &Wheel) -> Result<()> {
        let resting = *self.page.pointer.lock();
        let at = match (&wheel.selector, resting) {
            (Some(target), _) => self.hover(target).await?,
            (None, Some(at)) => at,
            (None, None) => self.call(&self.tab()?, api::centre()).await?,
        };
        self.input(&self.tab()?, Input::Wheel { at, dx: wheel.dx.into(), dy: wheel.dy.into() }).await.map(drop)
    }
}
