//! Acting on a page, in the same way for every engine.

mod access;
pub(crate) mod api;
mod call;
mod delivery;
mod discover;
mod dropdown;
mod fields;
mod find;
mod full_page;
pub(crate) mod inspect;
mod list;
mod navigate;
pub(crate) mod network;
mod numbers;
mod outcome;
pub(crate) mod outline;
pub(crate) mod outstanding;
mod pdf;
mod pointer;
mod read_back;
mod reel_hints;
mod repaint;
mod retry;
mod secrets;
mod settle;
mod sign_in;
mod slider;
mod stepper;
mod still;
mod time;
mod typing;
mod waiting;
mod waits;

use std::{collections::HashMap, sync::Arc, time::Duration};

use clickcast_model::{
    Error, ErrorCode, Result,
    action::{Action, Button, Dialog, Evaluate},
    geometry::Point,
    secret::CardEntry,
    secrets_file::NamedSecret,
    step::Step,
};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Progress,
    driver::{Driver, Script, Traversal},
    frame::FrameId,
    rules::Rules,
    tracker::{PageTracker, State},
};

pub use self::{
    discover::{Appearance, Details, Discovery, Opens, Placement, Region},
    list::{Choice, Control, ListRequest, Listing, Usage},
    navigate::OpenTab,
    outcome::{Aspect, NewText, Outcome, TextKind},
    pdf::Pdf,
    read_back::Mismatch,
    reel_hints::ControlHints,
    repaint::Repaint,
    still::Still,
};
/// How long an event waits for the source map that gives its place.
const SOURCE_MAP_TIMEOUT: Duration = Duration::from_millis(1500);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a step waits for the last tick of a stepped clock, which a stuck page would never end.
const LAST_TICK_TIMEOUT: Duration = Duration::from_secs(3);

/// A set of tabs, of which the newest is the one in use.
pub struct Page {
    driver: Arc<dyn Driver>,
    tracker: Arc<PageTracker>,
    rules: Arc<Rules>,
    pointer: Mutex<Option<Point>>,
    /// How much a phone has shrunk the page. Our points are in screenshot coordinates, and input is divided by this.
    zoom: Mutex<f64>,
    /// The numbers of listed controls, by tab.
    numbers: Mutex<HashMap<FrameId, numbers::Numbers>>,
    origins: Mutex<sign_in::Origins>,
    /// When each frame last failed to answer.
    stuck_frames: Mutex<HashMap<FrameId, Instant>>,
    /// A tab that was found to drop input.
    blocked_tab: Mutex<Option<FrameId>>,
    card_entry: Mutex<CardEntry>,
    for_first_page: Mutex<access::ForFirstPage>,
    /// Where each PDF was saved, by the id of its document.
    saved_pdfs: Mutex<HashMap<String, Result<std::path::PathBuf>>>,
    /// The control that the step under way uses.
    control: Mutex<Option<ControlHints>>,
    /// The secrets in the text of the step under way, which only their own origins may get.
    typed_secrets: Mutex<Vec<NamedSecret>>,
    _stepper: Option<AbortOnDropHandle<()>>,
    _mapper: AbortOnDropHandle<()>,
}

/// Options for carrying out a step, which come from the caller and not from the step.
#[derive(Debug, Clone, Copy, Default)]
pub struct ActionOptions {
    /// The step is for a reel: scroll and type gradually.
    pub for_reel: bool,
    /// Take an element for absent as soon as the page is idle, rather than at the deadline.
    pub absent_when_idle: bool,
    /// What follows is a list and not a screenshot, so colours that are still fading are not waited for.
    pub list_only: bool,
    /// No frames are captured and no screenshot follows, so a page without scripts need not have been painted.
    pub unseen: bool,
    /// Find out whether a click did anything at all.
    pub check_reaction: bool,
    /// A `dialog` step's answer was given to `prepare_answer` beforehand, so there is nothing left to do.
    pub answer_prepared: bool,
}

/// The result of a step.
#[derive(Debug, Clone, Default)]
pub struct ActionResult {
    /// Where the pointer acted.
    pub cursor: Option<Point>,
    /// What a script returned, as JSON.
    pub json: Option<String>,
    pub screenshot: Option<Vec<u8>>,
    /// A click changed no element, pixel or URL, and sent no request. Only known with `check_reaction`.
    pub no_reaction: bool,
    /// The field does not hold what was typed.
    pub mismatch: Option<Mismatch>,
    /// A dropdown still shows its options after one was chosen.
    pub left_open: bool,
    /// Text that was seen to reach an ordinary field.
    pub plain: Vec<String>,
    /// The control that was used. Only known with `for_reel`.
    pub control: Option<ControlHints>,
    typed_into: Option<typing::TypedInto>,
    /// The page as it was just before the click.
    before_click: Option<Vec<u8>>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct Location {
    pub url: String,
    pub title: String,
}

/// The page, options and deadline of the step being carried out.
#[derive(Clone, Copy)]
struct ActionContext<'a> {
    page: &'a Page,
    options: ActionOptions,
    progress: &'a Progress,
}

/// Runs an expression, or a function with its arguments, and gives JSON even for what `JSON.stringify` refuses.
const EVALUATE: &str = "async (value, args) => {
  value = await (typeof value === 'function' ? value(...args) : value);
  const path = [];
  return JSON.stringify(value, function (key, part) {
    // Old libraries give every array a toJSON.
    if (Array.isArray(this[key])) part = this[key];
    if (typeof part === 'bigint' || part instanceof Error) return String(part);
    if (part instanceof Node) return part.outerHTML ?? part.textContent;
    if (typeof part !== 'object' || part === null) return part;
    path.length = path.indexOf(this) + 1;
    if (path.includes(part) || part === window) return '[circular]';
    if (part instanceof Map || part instanceof Set || part instanceof NodeList || part instanceof HTMLCollection) part = [...part];
    path.push(part);
    return part;
  }) ?? 'null';
}";

impl Page {
    pub(crate) fn new(driver: Arc<dyn Driver>, tracker: Arc<PageTracker>, rules: Arc<Rules>) -> Self {
        let stepper =
            tracker.clock.stepped().map(|time| stepper::Stepper::new(driver.clone(), tracker.clone(), time.clone()));
        let (source, events) = (driver.clone(), tracker.clone());
        let mapper = async move { events.keep_releasing(source.source_loader(), SOURCE_MAP_TIMEOUT).await };
        Self {
            _mapper: AbortOnDropHandle::new(tokio::spawn(mapper)),
            typed_secrets: Mutex::default(),
            _stepper: stepper.map(|stepper| AbortOnDropHandle::new(tokio::spawn(stepper.run()))),
            control: Mutex::default(),
            driver,
            tracker,
            rules,
            pointer: Mutex::default(),
            zoom: Mutex::new(1.0),
            numbers: Mutex::default(),
            origins: Mutex::default(),
            stuck_frames: Mutex::default(),
            blocked_tab: Mutex::default(),
            card_entry: Mutex::default(),
            for_first_page: Mutex::default(),
            saved_pdfs: Mutex::default(),
        }
    }

    fn context<'a>(&'a self, progress: &'a Progress) -> ActionContext<'a> {
        ActionContext { page: self, options: ActionOptions::default(), progress }
    }

    /// Carries out a step once, and returns when the page has settled.
    pub async fn perform(&self, step: &Step, options: ActionOptions, progress: &Progress) -> Result<ActionResult> {
        let stepped = self.tracker.clock.stepped();
        if let Some(time) = stepped {
            // A screenshot of the whole page lays it out anew, which does not belong in the recording.
            let is_filmed = !step.hidden && !matches!(&step.action, Action::Screenshot(shot) if shot.full_page);
            time.begin_step(is_filmed.then_some(step.speed.unwrap_or(1.0)));
        }
        let done = self.act_and_settle(step, options, progress).await;
        if let Some(time) = stepped {
            time.end_step();
            tokio::time::timeout(LAST_TICK_TIMEOUT, time.between_ticks()).await.ok();
        }
        if done.is_ok() {
            self.collect_bodies(progress).await;
        }
        self.tracker.release_waiting(self.driver.source_loader(), SOURCE_MAP_TIMEOUT).await;
        self.typed_secrets.lock().clear();
        let control = self.control.lock().take();
        Ok(ActionResult { control, ..done? })
    }

    async fn act_and_settle(&self, step: &Step, options: ActionOptions, progress: &Progress) -> Result<ActionResult> {
        let context = ActionContext { page: self, options, progress };
        let begin = async {
            context.begin().await?;
            context.apply_covers().await
        };
        context.note_trigger(&step.action);
        let was_animating = context.is_animating().await;
        match step.action {
            Action::Dialog(_) | Action::Goto(_) | Action::Tab(_) => context.register_covers().await?,
            // A script is given minutes, which a page that is stuck already must not use up.
            Action::Evaluate(_) => context.unless_stuck("the page to answer", begin).await?,
            _ => begin.await?,
        }
        let mut done = context.act(step).await.map_err(|error| context.hint_at_redirects(error))?;
        if let Some(wait) = &step.wait {
            context.wait(wait).await?;
        }
        let reacted = context.settle_and_dwell(Duration::from_secs_f64(step.dwell)).await?;
        if step.dwell == 0.0 && (!was_animating || self.tracker.read(|state| state.documents) > 0) {
            context.wait_for_animation().await?;
        }
        context.apply_covers().await?;
        match (&step.action, done.typed_into.take()) {
            // An answer that is still prepared has met no prompt.
            (Action::Dialog(dialog), _) if self.prepared_answers() == 0 => done.plain.extend(dialog.text.clone()),
            (_, Some(typed)) => done.mismatch = context.read_back(&typed).await,
            (Action::Select(select), _) => done.left_open = context.is_left_open(&select.into).await,
            (Action::Back(_) | Action::Forward(_) | Action::Reload(_), _) => context.check_arrival()?,
            _ => {}
        }
        if let Some(before) = done.before_click.take() {
            done.no_reaction = !reacted && self.screenshot(false, progress).await? == before;
        }
        Ok(done)
    }

    /// Has the next dialog answered like this, rather than dismissed.
    pub fn prepare_answer(&self, answer: Dialog) {
        self.tracker.update(|state| state.dialogs.prepared.push(answer));
    }

    /// How many prepared answers no dialog has taken.
    pub fn prepared_answers(&self) -> usize {
        self.tracker.read(|state| state.dialogs.prepared.len())
    }

    /// Forgets the oldest prepared answers.
    pub fn drop_answers(&self, count: usize) {
        self.tracker.update(|State { dialogs, .. }| drop(dialogs.prepared.drain(..count.min(dialogs.prepared.len()))));
    }

    /// Whether a confirm or prompt stays open until a `dialog` action answers it, rather than being dismissed.
    pub fn hold_dialogs(&self, hold: bool) {
        self.tracker.update(|state| state.dialogs.hold = hold);
    }

    /// Whether a dialog is waiting for its answer.
    pub fn has_dialog(&self) -> bool {
        self.tracker.read(|state| state.open_dialog().is_some())
    }

    /// The URL, which is known without asking the page. The title is empty.
    pub fn known_location(&self) -> Option<Location> {
        self.tracker.read(|state| state.last_url().map(|url| Location { url: url.into(), title: String::new() }))
    }

    pub async fn location(&self, progress: &Progress) -> Option<Location> {
        let context = self.context(progress);
        let asked: Result<Location> = async { context.call(&context.tab()?, api::location()).await }.await;
        // The browser's own error page has a URL of its own.
        let known = asked.ok().filter(|location| !location.url.starts_with("chrome-error:"));
        let Location { url, title } = known.or_else(|| self.known_location())?;
        Some(Location { url: crate::tracker::cut(url), title: crate::tracker::cut(title) })
    }

    pub async fn screenshot(&self, full_page: bool, progress: &Progress) -> Result<Vec<u8>> {
        if full_page {
            let (png, notes) = self.full_page_screenshot(progress).await?;
            notes.iter().for_each(|note| self.tracker.caveat(note, None));
            return Ok(png);
        }
        let context = self.context(progress);
        context
            .across_documents(|| async { context.bounded(self.driver.screenshot(&context.tab()?, false)).await })
            .await
    }

    pub fn throttle_capture_when_idle(&self, slowly: bool) {
        self.tracker.update(|state| state.idle.throttles = slowly);
    }

    /// Says whether the caller is between two calls.
    pub fn set_idle(&self, is_idle: bool) {
        self.tracker.set_idle(is_idle);
    }

    /// Frames per second. A screencast counts only the time during which the page moved.
    pub fn capture_rate(&self) -> Option<f64> {
        self.tracker.read(State::capture_rate)
    }

    /// Whether the browser has gone for good.
    pub fn has_ended(&self) -> bool {
        self.tracker.read(|state| state.ended.is_some())
    }

    /// The method and URL of each request that is still waiting.
    pub fn unanswered(&self) -> Vec<(String, String)> {
        self.tracker.read(|state| state.unanswered())
    }

    pub async fn close(&self) {
        self.tracker.release_waiting(self.driver.source_loader(), SOURCE_MAP_TIMEOUT).await;
        self.tracker.report_omitted();
        self.tracker.update(|state| state.ended = Some(Error::new(ErrorCode::BrowserClosed, "the page was closed")));
        tokio::time::timeout(CLOSE_TIMEOUT, self.driver.close()).await.ok();
        self.tracker.release_waiting(self.driver.source_loader(), Duration::ZERO).await;
    }
}

impl ActionContext<'_> {
    async fn act(self, step: &Step) -> Result<ActionResult> {
        let nothing = |()| ActionResult::default();
        let at = |point| ActionResult { cursor: Some(point), ..ActionResult::default() };
        match &step.action {
            Action::Goto(goto) => self.goto(goto, step.wait.as_ref()).await.map(nothing),
            Action::Back(_) => self.traverse(Traversal::Back).await.map(nothing),
            Action::Forward(_) => self.traverse(Traversal::Forward).await.map(nothing),
            Action::Reload(_) => self.traverse(Traversal::Reload).await.map(nothing),
            Action::HttpAuth(auth) => self.http_auth(auth).await.map(nothing),
            Action::Grant(grant) => self.grant(grant).await.map(nothing),
            Action::Route(route) => self.route(route).await.map(nothing),
            Action::Unroute(unroute) => self.unroute(unroute.url.as_deref()).await.map(nothing),
            Action::Throttle(throttle) => self.throttle(*throttle).await.map(nothing),
            Action::Click(click) => self.click(&click.selector, click.button, 1).await,
            Action::Dblclick(click) => self.click(&click.selector, Button::Left, 2).await,
            Action::Hover(hover) => self.hover(&hover.selector).await.map(at),
            Action::Drag(drag) => self.drag(drag).await.map(at),
            Action::Scroll(scroll) => self.scroll(scroll).await.map(nothing),
            Action::Wheel(wheel) => self.wheel(wheel).await.map(nothing),
            Action::Type(typing) => self.type_into(typing).await,
            Action::Tab(tab) => self.switch_tab(tab.to).await.map(nothing),
            Action::Press(press) => self.press(press).await,
            Action::Select(select) => match self.select_in_dropdown(select).await? {
                Some(point) => Ok(at(point)),
                None => self.select(select).await.map(at),
            },
            Action::Upload(upload) => self.upload(upload).await.map(nothing),
            Action::Wait(pause) => self.wait(&pause.wait).await.map(nothing),
            Action::WaitFor(wait) => self.wait_for(wait).await.map(nothing),
            Action::Expect(expect) => self.expect(expect).await.map(nothing),
            Action::Dialog(_) if self.options.answer_prepared => Ok(ActionResult::default()),
            Action::Dialog(dialog) => self.answer(dialog).await.map(nothing),
            Action::Evaluate(script) => {
                let json = Some(self.evaluate(script).await?);
                Ok(ActionResult { json, plain: self.scripted_values(script).await, ..ActionResult::default() })
            }
            Action::Screenshot(shot) => Ok(ActionResult {
                screenshot: Some(self.page.screenshot(shot.full_page, self.progress).await?),
                ..ActionResult::default()
            }),
        }
    }

    async fn evaluate(self, Evaluate { expression, args, selector }: &Evaluate) -> Result<String> {
        let is_function =
            regex::Regex::new(r"^(async\s+)?function\b").is_ok_and(|start| start.is_match(expression.trim()));
        let source =
            if is_function { format!("({})", expression.trim().trim_end_matches(';')) } else { expression.clone() };
        let arguments = if args.is_empty() { json!([]) } else { json!([args]) };
        let script = Script { source, reader: EVALUATE, arguments };
        let (driver, tab) = (&self.page.driver, self.tab()?);
        let element = match selector {
            Some(target) => Some(self.retry(target, |_| self.find(target)).await?),
            None => None,
        };
        let running =
            element.as_ref().map_or_else(|| driver.evaluate(&tab, &script), |own| driver.evaluate_on(own, &script));
        match self.unless_stuck("the script to finish", running).await {
            // A script may navigate, or ask a question.
            Err(error) if matches!(error.code, ErrorCode::DocumentGone | ErrorCode::DialogOpen) => Ok("null".into()),
            result => Ok(result?.as_str().unwrap_or("null").to_owned()),
        }
    }
}
