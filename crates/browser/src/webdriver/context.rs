//! One browser, and the lock that its commands take in turn.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock, Weak, atomic::AtomicU64},
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_model::{
    Error, Result,
    action::{Answer as Reply, Dialog},
    geometry::Size,
    settings::ContextSettings,
    timeline::{BlindSpot, DialogKind},
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::task::AbortOnDropHandle;

use super::{
    exchange::FrameState,
    launch::Launched,
    relay::{Downloads, Relay},
    seal::Seals,
    session::{Answer, Refused, Session},
    storage::ReadCookies,
};
use crate::{
    driver::ContextParts, frame::FrameId, input::InputState, process::Processes, rules::Rules,
    screenshot_poller::ScreenshotPoller, tracker::PageTracker,
};

/// The expression for our script's object in the page.
pub const INIT_OBJECT: &str = "window[Symbol.for('clickcast')]";
/// What `page/webdriver-init/windows.ts` puts after a dialog's text.
const DIALOG_MARKS: [(char, DialogKind); 3] =
    [('\u{2061}', DialogKind::Alert), ('\u{2062}', DialogKind::Confirm), ('\u{2063}', DialogKind::Prompt)];
const REDRAW_TIMEOUT: Duration = Duration::from_secs(2);
const RESIZE_TRIES: u32 = 100;

pub struct Context {
    pub session: Session,
    pub processes: Mutex<Option<Processes>>,
    pub relay: Option<Relay>,
    pub downloads: Downloads,
    pub seals: Seals,
    pub settings: ContextSettings,
    pub tracker: Arc<PageTracker>,
    pub rules: Arc<Rules>,
    /// A session is in one frame at a time, so commands take turns. This holds that frame, unless it is in doubt.
    pub turn: tokio::sync::Mutex<Option<FrameId>>,
    pub state: Mutex<State>,
    pub jobs: AtomicU64,
    pub poller: ScreenshotPoller,
    /// Held for reading during a screenshot, and for writing while a window closes.
    screenshot_lock: tokio::sync::RwLock<()>,
    polling: OnceLock<AbortOnDropHandle<()>>,
}

#[derive(Default)]
pub struct State {
    /// The window that the session is in, unless that is in doubt.
    window: Option<String>,
    /// Every window that has been met, whether or not it became a tab.
    pub windows: Vec<String>,
    /// A frame's id is its parent's, a slash, and the handle of its element.
    pub frames: HashMap<FrameId, FrameState>,
    /// A dialog has been left open for someone to answer.
    pub dialog_held: bool,
    /// Why the newest document is an error page.
    pub failure: Option<String>,
    pub picker_asked: Option<FrameId>,
    popup_seen: Option<Instant>,
    pub input_state: InputState,
    pub cookies: Option<ReadCookies>,
}

/// The lock for sending commands, with the frame that the session is in.
pub struct Turn<'a> {
    pub context: &'a Context,
    pub place: tokio::sync::MutexGuard<'a, Option<FrameId>>,
}

pub fn tab_of(frame: &str) -> &str {
    frame.split('/').next().unwrap_or(frame)
}

impl Context {
    pub async fn open(launched: Launched, parts: ContextParts<'_>) -> Result<Arc<Self>> {
        let ContextParts { options, tracker, rules } = parts;
        let Launched { processes, session, relay, downloads, seals, .. } = launched;
        let context = Arc::new_cyclic(|this: &Weak<Self>| Self {
            session,
            processes: Mutex::new(Some(processes)),
            relay,
            downloads,
            seals,
            settings: options.settings.clone(),
            tracker: tracker.clone(),
            rules: rules.clone(),
            turn: Default::default(),
            state: Mutex::default(),
            jobs: AtomicU64::new(0),
            poller: if options.film { start_poller(this.clone(), tracker) } else { ScreenshotPoller::off() },
            screenshot_lock: Default::default(),
            polling: OnceLock::new(),
        });
        let tab = context.session.get("/window").await?.as_str().unwrap_or_default().to_owned();
        let mut turn = context.take_turn().await;
        turn.adopt(&tab, false).await?;
        turn.check_emulation(&tab).await?;
        drop(turn);
        tracker.caveat("WebKit does not report layout shifts", Some(BlindSpot::LayoutShifts));
        context
            .polling
            .get_or_init(|| AbortOnDropHandle::new(tokio::spawn(super::poll::poll(Arc::downgrade(&context)))));
        Ok(context)
    }

    pub async fn take_turn(&self) -> Turn<'_> {
        Turn { context: self, place: self.turn.lock().await }
    }

    /// Takes a screenshot of the window. It needs no turn, since the session's frame does not matter.
    pub async fn capture(&self, tab: &str) -> Answer<Vec<u8>> {
        let _taking = self.screenshot_lock.read().await;
        let is_there = || self.state.lock().window.as_deref() == Some(tab);
        let encoded = if is_there() { self.session.get("/screenshot").await? } else { Value::Null };
        let png = encoded.as_str().filter(|_| is_there()).ok_or(Refused::Gone)?;
        BASE64_STANDARD.decode(png).map_err(|cause| Refused::Other(cause.to_string()))
    }
}

fn start_poller(context: Weak<Context>, tracker: &Arc<PageTracker>) -> ScreenshotPoller {
    ScreenshotPoller::start(tracker.clone(), move |tab| {
        let context = context.upgrade();
        async move {
            let context = context.ok_or(Refused::Ended)?;
            let png = context.capture(&tab).await?;
            let mut state = context.state.lock();
            if state.windows.len() > 1 {
                state.popup_seen = Some(Instant::now());
            }
            // A window is black for a moment as it opens, closes or comes back to the front.
            let may_be_undrawn = state.popup_seen.is_some_and(|seen| seen.elapsed() < REDRAW_TIMEOUT);
            drop(state);
            if may_be_undrawn && is_black(&png) { Err(Refused::Gone.into()) } else { Ok(png) }
        }
    })
}

fn is_black(png: &[u8]) -> bool {
    let Ok(mut reader) = png::Decoder::new(std::io::Cursor::new(png)).read_info() else { return false };
    let channels = reader.info().color_type.samples();
    while let Ok(Some(row)) = reader.next_row() {
        if row.data().chunks(channels).any(|pixel| pixel.iter().take(3).any(|&value| value > 0)) {
            return false;
        }
    }
    true
}

impl Turn<'_> {
    /// Sends a command to a frame, after answering any dialog that is in the way.
    pub async fn post(&mut self, frame: &str, path: &str, body: Value) -> Answer {
        loop {
            let session = &self.context.session;
            let answer = match session.unless_dialog(self.go_to(frame)).await.unwrap_or(Err(Refused::DialogOpen)) {
                // No value is also what the server answers when it is the command that raised the dialog.
                Ok(()) => session.unless_dialog(session.post(path, body.clone())).await.unwrap_or(Ok(Value::Null)),
                Err(refused) => Err(refused),
            };
            match answer {
                Err(Refused::DialogOpen) if self.handle_dialog(tab_of(frame)).await? => continue,
                Err(Refused::Gone) => *self.place = None,
                Err(Refused::Ended) => self.context.tracker.browser_died(&Refused::Ended.into()),
                _ => {}
            }
            return answer;
        }
    }

    pub async fn execute(&mut self, frame: &str, script: &str, arguments: Value) -> Answer {
        self.post(frame, "/execute/sync", json!({ "script": script, "args": arguments })).await
    }

    /// Entering an inner frame moves the focus into it.
    pub async fn go_to(&mut self, frame: &str) -> Answer<()> {
        let (Context { session, state, .. }, tab) = (self.context, tab_of(frame));
        let inside = |from: String| frame.strip_prefix(&from).filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let rest = match self.place.take().and_then(inside) {
            Some(rest) => rest,
            None if state.lock().window.as_deref() == Some(tab) => {
                session.post("/frame", json!({ "id": null })).await?;
                &frame[tab.len()..]
            }
            None => {
                state.lock().window = None;
                session.post("/window", json!({ "handle": tab })).await?;
                state.lock().window = Some(tab.into());
                &frame[tab.len()..]
            }
        };
        for handle in rest.split('/').skip(1) {
            let owner = session.execute(&format!("return {INIT_OBJECT}.visit({handle})"), json!([])).await;
            let owner =
                owner.map_err(|refused| if let Refused::Script(_) = refused { Refused::Gone } else { refused })?;
            session.post("/frame", json!({ "id": owner })).await?;
        }
        *self.place = Some(frame.into());
        Ok(())
    }

    /// False if the dialog is left open.
    async fn handle_dialog(&mut self, tab: &str) -> Answer<bool> {
        let Context { session, state, tracker, .. } = self.context;
        if state.lock().dialog_held {
            return Ok(false);
        }
        let text = session.get("/alert/text").await?;
        let text = text.as_str().unwrap_or_default();
        let marked = DIALOG_MARKS.iter().find_map(|&(mark, kind)| Some((kind, text.split_once(mark)?)));
        // One that came before our script did is taken for a question, which is never accepted unasked.
        let (kind, (message, offered)) = marked.unwrap_or((DialogKind::Confirm, (text, "")));
        let Some(answer) = tracker.dialog_opened(tab, kind, message, offered) else {
            state.lock().dialog_held = true;
            return Ok(false);
        };
        self.answer_dialog(&answer).await.map(|()| true)
    }

    pub async fn answer_dialog(&mut self, Dialog { answer, text }: &Dialog) -> Answer<()> {
        let Context { session, state, .. } = self.context;
        state.lock().dialog_held = false;
        if *answer == Reply::Dismiss {
            return session.post("/alert/dismiss", json!({})).await.map(drop);
        }
        // Only a prompt takes it.
        session.post("/alert/text", json!({ "text": text.as_deref().unwrap_or_default() })).await.ok();
        session.post("/alert/accept", json!({})).await.map(drop)
    }

    /// Makes a window a tab, with the viewport that was asked for.
    pub async fn adopt(&mut self, window: &str, popup: bool) -> Result<()> {
        self.context.state.lock().windows.push(window.into());
        if !popup {
            self.fit(window, self.context.settings.screen.viewport).await?;
        }
        if !self.context.tracker.tab_opened(window, popup) {
            return Ok(self.close_window(window).await?);
        }
        if popup { self.fit(window, self.context.settings.screen.viewport).await } else { Ok(()) }
    }

    /// WebDriver sizes the window, and we want the size of what is inside it.
    pub async fn fit(&mut self, tab: &str, Size { width, height }: Size) -> Result<()> {
        let mut inner = (0, 0);
        for _ in 0..RESIZE_TRIES {
            let measured =
                self.execute(tab, "return [innerWidth, innerHeight, outerWidth, outerHeight]", json!([])).await?;
            let [inner_width, inner_height, outer_width, outer_height]: [i64; 4] =
                serde_json::from_value(measured).map_err(Error::internal)?;
            if (inner_width, inner_height) == (width.into(), height.into()) {
                return Ok(());
            }
            // The page hears of a new size after the window has it, and only a steady reading tells how they differ.
            if std::mem::replace(&mut inner, (inner_width, inner_height)) == inner {
                let outer =
                    (i64::from(width) + outer_width - inner_width, i64::from(height) + outer_height - inner_height);
                self.post(tab, "/window/rect", json!({ "x": 0, "y": 0, "width": outer.0, "height": outer.1 })).await?;
                inner = (0, 0);
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Err(Error::unsupported(format!("WebKit's window cannot be made {width}x{height} here"))
            .hint("Choose another viewport, leave out --headful, or use the engine chromium."))
    }

    async fn check_emulation(&mut self, tab: &str) -> Result<()> {
        let has = self.execute(tab, "return [navigator.language, devicePixelRatio]", json!([])).await?;
        let ContextSettings { lang, lang_is_default, screen, .. } = &self.context.settings;
        if let Some(lang) =
            lang.as_ref().filter(|lang| !has[0].as_str().is_some_and(|has| has.eq_ignore_ascii_case(lang)))
        {
            let message = format!("WebKit cannot be set to the language {lang} here");
            if !lang_is_default {
                return Err(Error::unsupported(message));
            }
            self.context.tracker.caveat(&message, None);
        }
        if has[1].as_f64() != Some(screen.scale) {
            return Err(Error::unsupported(format!(
                "WebKit draws at this screen's scale of {}, not {}",
                has[1], screen.scale
            )));
        }
        Ok(())
    }

    pub async fn close_window(&mut self, window: &str) -> Answer<()> {
        self.go_to(window).await?;
        // The WebDriver server crashes if a command is under way when its window is closed.
        let _no_screenshot = self.context.screenshot_lock.write().await;
        (*self.place, self.context.state.lock().window) = (None, None);
        self.context.session.delete("/window").await.map(drop)
    }

    pub async fn new_window(&mut self) -> Answer<String> {
        let made = self.context.session.post("/window/new", json!({ "type": "window" })).await?;
        Ok(made["handle"].as_str().unwrap_or_default().into())
    }
}
