//! One browser context: its sessions, and how each new tab, frame and worker is prepared.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use clickcast_model::{Result, settings::ContextSettings};
use parking_lot::Mutex;

use super::{
    dialogs::BrowserDialogs,
    downloads::Folders,
    emulation,
    frames::Frames,
    held_responses::SentTimes,
    protocol::{
        RESUME, Reply, Request, add_script, animation, auto_attach, browser::BrowserContextId, close_target, log, page,
        runtime, target,
    },
    router::{Attached, Router},
    screencast::Screencast,
    speculation, text,
};
use crate::{
    connection::{BROWSER, gone},
    covers::CoverList,
    dead_proxy::DeadProxy,
    driver::{HOOKS_SCRIPT, PAGE_SCRIPT, PdfFile, STEPPED_SCRIPT, cover_script},
    frame::FrameId,
    logged::LoggedDetails,
    proxy::Credentials,
    repeatable::Repeatable,
    rules::Rules,
    tracker::PageTracker,
};

/// The isolated world that the in-page script runs in.
pub const WORLD: &str = "clickcast";
pub const REPORT_BINDING: &str = "__clickcastReport";
const RELEASE_EVERY: u64 = 50;

pub struct Context {
    pub this: Weak<Self>,
    /// Events arrive on a thread that is not the runtime's.
    pub runtime: tokio::runtime::Handle,
    pub router: Arc<Router>,
    /// None for the user's own profile in an attached browser.
    pub id: Option<BrowserContextId>,
    pub settings: ContextSettings,
    pub repeatable: Repeatable,
    pub credentials: Credentials,
    pub screencast: bool,
    /// The browser may drop the last frame of a burst.
    pub lacks_last_frame: bool,
    /// We started the browser with a window.
    pub has_window: bool,
    /// The tabs are someone else's: nothing is emulated, answered, raised or closed.
    pub passive: bool,
    pub dialogs: BrowserDialogs,
    pub downloads: Folders,
    pub tracker: Arc<PageTracker>,
    pub rules: Arc<Rules>,
    pub logged: Option<Arc<LoggedDetails>>,
    pub _dead_proxy: Option<DeadProxy>,
    pub state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub sessions: HashMap<String, Role>,
    pub frames: Frames,
    pub screencast: Screencast,
    /// The latest PDFs that arrived, by the id of their request.
    pub pdfs: Vec<(String, PdfFile)>,
    /// The latitude and longitude that pages are told.
    pub position: Option<(f64, f64)>,
    /// Sessions whose frames came with no event, as after a restore from the back/forward cache.
    pub unannounced: Vec<String>,
    /// How many messages each session has logged.
    logged: HashMap<String, u64>,
    /// The script that brings session storage to the next document, and to no later one.
    pub seed_script: Option<page::ScriptIdentifier>,
    pub inputs_received: u64,
    pub sent_times: SentTimes,
    /// The headers of the style sheets that the browser has told of during an inspection, by id.
    pub style_sheets: HashMap<String, serde_json::Value>,
    /// The next popup was opened for a URL that belongs to another app.
    pub popup_opens_app: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Role {
    Tab(FrameId),
    /// A frame in another process than its parent.
    Frame(FrameId),
    Worker,
    /// A tab of our own, whose every request gets an empty page.
    Blank,
}

impl Context {
    pub fn send(&self, session: &str, command: impl Into<Request>) {
        self.router.connection.notify(session, command);
    }

    pub fn ask(&self, session: &str, command: impl Into<Request>) -> Reply {
        self.router.connection.ask(session, command)
    }

    /// Gives our isolated world a function by this name, whose calls arrive as events.
    pub fn add_binding(&self, session: &str, name: &str) {
        self.send(session, runtime::AddBindingParams { name: name.into(), execution_context_name: Some(WORLD.into()) });
    }

    pub fn session_of(&self, frame: &str) -> Result<String> {
        Ok(self.state.lock().frames.get(frame)?.session.clone())
    }

    pub fn claims(&self, attached: &Attached) -> bool {
        let ours = self.id.as_ref().is_some_and(|id| attached.info["browserContextId"] == *id.inner());
        match attached.kind.as_str() {
            "page" => ours || self.state.lock().frames.get(text(&attached.info["openerId"])).is_ok(),
            "service_worker" | "shared_worker" => ours,
            _ => false,
        }
    }

    pub async fn open_tab(&self) -> Result<()> {
        let tab = self.router.create_tab(self.id.clone()).await?;
        self.adopt_tab(&tab, false).await.map(drop)
    }

    /// Prepares a new tab. The result resolves when the tab is ready, and need not be awaited.
    pub fn adopt_tab(&self, Attached { session, target, .. }: &Attached, popup: bool) -> Reply {
        let opens_app = popup && std::mem::take(&mut self.state.lock().popup_opens_app);
        if !opens_app && self.tracker.tab_opened(target, popup) {
            let mut state = self.state.lock();
            state.sessions.insert(session.clone(), Role::Tab(target.clone()));
            state.frames.enter(target, None, session);
            drop(state);
            if !self.passive {
                self.emulate_screen(session);
                self.fit_window(session);
            }
            self.prepare_documents(session);
            self.screencast_tab_in_use();
        } else if !self.passive {
            self.send(BROWSER, close_target(target));
        }
        self.ask(session, RESUME)
    }

    pub fn adopt_frame(&self, Attached { session, target, info, .. }: &Attached) {
        let mut state = self.state.lock();
        state.sessions.insert(session.clone(), Role::Frame(target.clone()));
        state.frames.enter(target, info["parentFrameId"].as_str(), session);
        drop(state);
        self.prepare_documents(session);
        self.send(session, RESUME);
    }

    pub fn adopt_worker(&self, Attached { session, .. }: &Attached) {
        self.state.lock().sessions.insert(session.clone(), Role::Worker);
        self.send(session, runtime::EnableParams {});
        if let Some(script) = self.repeatable.script.as_ref().filter(|_| !self.passive) {
            self.send(session, runtime::EvaluateParams::new(script));
        }
        self.attach_children(session);
        self.prepare_network(session);
        self.send(session, RESUME);
    }

    fn prepare_documents(&self, session: &str) {
        self.send(session, page::EnableParams::default());
        self.send(session, runtime::EnableParams {});
        self.send(session, log::EnableParams {});
        self.add_binding(session, REPORT_BINDING);
        // The stepped clock comes before the hooks, which take it for the browser's own.
        if self.tracker.clock.stepped().is_some() {
            self.send(session, add_script(STEPPED_SCRIPT, None));
            self.send(session, animation::EnableParams {});
        }
        self.stop_animations(session);
        // The hooks come first: they listen for the other script's greeting.
        if !self.passive {
            self.send(session, add_script(HOOKS_SCRIPT, None));
        }
        self.send(session, add_script(PAGE_SCRIPT, Some(WORLD)));
        if let Some(covers) = self.tracker.all_covers() {
            self.cover_documents(session, &covers);
        }
        self.prepare_dialogs(session);
        self.send_position(session);
        if self.rules.examines_requests() {
            self.send(session, add_script(speculation::DISARM_SCRIPT, Some(WORLD)));
        }
        self.attach_children(session);
        self.prepare_network(session);
        if !self.passive {
            emulation::for_documents(&self.settings).into_iter().for_each(|request| self.send(session, request));
            // The clock's script comes after the timezone, in which it reads a local start time.
            self.repeatable.script.iter().for_each(|script| self.send(session, add_script(script, None)));
            if let Some(script) = self.repeatable.style_script("globalThis.__clickcast?") {
                self.send(session, add_script(script, Some(WORLD)));
            }
        }
    }

    /// On a stepped clock, CSS and Web animations move only when `page/tick.ts` advances them.
    pub fn stop_animations(&self, session: &str) {
        if self.tracker.clock.stepped().is_some() {
            self.send(session, animation::SetPlaybackRateParams::new(0.0));
        }
    }

    pub fn cover_documents(&self, session: &str, covers: &CoverList) {
        self.send(session, add_script(cover_script("globalThis.__clickcast?", covers), Some(WORLD)));
    }

    /// The sessions of tabs, and of frames in other processes.
    pub fn document_sessions(&self) -> Vec<String> {
        let sessions = &self.state.lock().sessions;
        let with_documents = sessions.iter().filter(|(_, role)| matches!(role, Role::Tab(_) | Role::Frame(_)));
        with_documents.map(|(session, _)| session.clone()).collect()
    }

    fn attach_children(&self, session: &str) {
        let mut params = auto_attach();
        // A context of our own gets its service workers from the browser, and would hear each of them twice.
        if self.id.is_some() {
            let service_workers = target::FilterEntry { r#type: Some("service_worker".into()), exclude: Some(true) };
            params.filter = Some(target::TargetFilter::new([service_workers, target::FilterEntry::default()]));
        }
        self.send(session, params);
    }

    /// Releases logged objects now and then, since the browser keeps them alive for inspection.
    pub fn release_logged(&self, session: &str) {
        let mut state = self.state.lock();
        let count = state.logged.entry(session.into()).or_default();
        *count += 1;
        if count.is_multiple_of(RELEASE_EVERY) {
            self.send(session, runtime::ReleaseObjectGroupParams::new("console"));
        }
    }

    /// Closes a popup that has nothing to show, as a browser with windows would. True if it did.
    pub fn close_if_empty(&self, tab: &str) -> bool {
        let empty = !self.passive && self.tracker.read(|state| state.is_empty_popup(tab));
        if empty {
            self.send(BROWSER, close_target(tab));
        }
        empty
    }

    pub fn forget_session(&self, session: &str) {
        self.router.connection.fail_session(session, &gone());
        self.tracker.forget_requests(session, None);
        let mut state = self.state.lock();
        state.logged.remove(session);
        state.frames.forget_worlds(|world| world.session == session);
        let Some(Role::Tab(tab)) = state.sessions.remove(session) else { return };
        let removed = state.frames.remove(&tab);
        drop(state);
        removed.iter().for_each(|frame| self.tracker.forget_requests(frame, None));
        self.tracker.tab_closed(&tab);
        self.screencast_tab_in_use();
    }
}
