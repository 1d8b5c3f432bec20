//! One browser context: its sessions, and how each new tab, frame and worker is prepared.

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use clickcast_model::{Result, settings::ContextSettings};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{
    auto_attach,
    dialogs::BrowserDialogs,
    downloads::Folders,
    emulation,
    frames::Frames,
    router::{Attached, Router},
    speculation, text,
};
use crate::{
    connection::{BROWSER, gone},
    driver::{FrameId, HOOKS_SCRIPT, PAGE_SCRIPT, cover_script},
    proxy::Credentials,
    rules::Rules,
    tracker::PageTracker,
};

/// The isolated world that the in-page script runs in.
pub const WORLD: &str = "clickcast";
pub const REPORT_BINDING: &str = "__clickcastReport";
const RELEASE_EVERY: u64 = 50;

pub struct Context {
    pub router: Arc<Router>,
    /// None for the user's own profile in an attached browser.
    pub id: Option<String>,
    pub settings: ContextSettings,
    pub credentials: Credentials,
    pub film: bool,
    /// The tabs are someone else's: nothing is emulated, answered, raised or closed.
    pub passive: bool,
    pub dialogs: BrowserDialogs,
    pub downloads: Folders,
    pub tracker: Arc<PageTracker>,
    pub rules: Arc<Rules>,
    pub state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub sessions: HashMap<String, Role>,
    pub frames: Frames,
    /// The session that sends frames.
    filming: Option<String>,
    pub latest_frame: Option<f64>,
    /// Sessions that have frames of which no event has told.
    pub unannounced: Vec<String>,
    /// How many messages each session has logged.
    logged: HashMap<String, u64>,
    /// The script that brings session storage to the next document, and to no later one.
    pub seed_script: Option<Value>,
    pub files_for_picker: Option<Vec<PathBuf>>,
    pub inputs_received: u64,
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
    pub fn send(&self, session: &str, method: &'static str, params: Value) {
        self.router.connection.send(session, method, params);
    }

    pub fn ask(
        &self,
        session: &str,
        method: &'static str,
        params: Value,
    ) -> impl Future<Output = Result<Value>> + use<> {
        self.router.connection.call(session, method, params)
    }

    pub fn session_of(&self, frame: &str) -> Result<String> {
        Ok(self.state.lock().frames.get(frame)?.session.clone())
    }

    pub fn claims(&self, attached: &Attached) -> bool {
        let ours = self.id.as_ref().is_some_and(|id| attached.info["browserContextId"] == *id);
        match attached.kind.as_str() {
            "page" => ours || self.state.lock().frames.get(text(&attached.info["openerId"])).is_ok(),
            "service_worker" | "shared_worker" => ours,
            _ => false,
        }
    }

    pub async fn open_tab(&self) -> Result<()> {
        let tab = self.router.create_tab(self.id.as_deref()).await?;
        self.adopt_tab(&tab, false).await.map(drop)
    }

    /// The result says when the tab is ready. Nothing depends on its being awaited.
    pub fn adopt_tab(
        &self,
        Attached { session, target, .. }: &Attached,
        popup: bool,
    ) -> impl Future<Output = Result<Value>> + use<> {
        let opens_app = popup && std::mem::take(&mut self.state.lock().popup_opens_app);
        if !opens_app && self.tracker.tab_opened(target, popup) {
            let mut state = self.state.lock();
            state.sessions.insert(session.clone(), Role::Tab(target.clone()));
            state.frames.enter(target, None, session);
            drop(state);
            if !self.passive {
                emulation::for_tab(&self.settings.screen)
                    .into_iter()
                    .for_each(|(method, params)| self.send(session, method, params));
            }
            self.prepare_documents(session);
            self.film_tab_in_use();
        } else if !self.passive {
            self.send(BROWSER, "Target.closeTarget", json!({ "targetId": target }));
        }
        self.ask(session, "Runtime.runIfWaitingForDebugger", json!({}))
    }

    pub fn adopt_frame(&self, Attached { session, target, info, .. }: &Attached) {
        let mut state = self.state.lock();
        state.sessions.insert(session.clone(), Role::Frame(target.clone()));
        state.frames.enter(target, info["parentFrameId"].as_str(), session);
        drop(state);
        self.prepare_documents(session);
        self.send(session, "Runtime.runIfWaitingForDebugger", json!({}));
    }

    pub fn adopt_worker(&self, Attached { session, .. }: &Attached) {
        self.state.lock().sessions.insert(session.clone(), Role::Worker);
        self.send(session, "Runtime.enable", json!({}));
        self.attach_children(session);
        self.prepare_network(session);
        self.send(session, "Runtime.runIfWaitingForDebugger", json!({}));
    }

    fn prepare_documents(&self, session: &str) {
        let send = |method, params| self.send(session, method, params);
        for domain in ["Page.enable", "Runtime.enable", "Log.enable"] {
            send(domain, json!({}));
        }
        send("Runtime.addBinding", json!({ "name": REPORT_BINDING, "executionContextName": WORLD }));
        // The hooks come first: they listen for the other script's greeting.
        if !self.passive {
            send("Page.addScriptToEvaluateOnNewDocument", json!({ "source": HOOKS_SCRIPT, "runImmediately": true }));
        }
        send(
            "Page.addScriptToEvaluateOnNewDocument",
            json!({ "source": PAGE_SCRIPT, "worldName": WORLD, "runImmediately": true }),
        );
        if let Some(covers) = self.tracker.all_covers() {
            self.cover_documents(session, &covers);
        }
        self.prepare_dialogs(session);
        if self.rules.examines_requests() {
            let script = json!({ "source": speculation::DISARM_SCRIPT, "worldName": WORLD, "runImmediately": true });
            send("Page.addScriptToEvaluateOnNewDocument", script);
        }
        self.attach_children(session);
        self.prepare_network(session);
        if !self.passive {
            emulation::for_documents(&self.settings).into_iter().for_each(|(method, params)| send(method, params));
        }
    }

    pub fn cover_documents(&self, session: &str, covers: &Value) {
        let source = cover_script("globalThis.__clickcast?", covers);
        let script = json!({ "source": source, "worldName": WORLD, "runImmediately": true });
        self.send(session, "Page.addScriptToEvaluateOnNewDocument", script);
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
            params["filter"] = json!([{ "type": "service_worker", "exclude": true }, {}]);
        }
        self.send(session, "Target.setAutoAttach", params);
    }

    /// The browser keeps whatever a page has logged, for us to look into, until we let go of it.
    pub fn release_logged(&self, session: &str) {
        let mut state = self.state.lock();
        let count = state.logged.entry(session.into()).or_default();
        *count += 1;
        if count.is_multiple_of(RELEASE_EVERY) {
            self.send(session, "Runtime.releaseObjectGroup", json!({ "objectGroup": "console" }));
        }
    }

    pub fn film_tab_in_use(&self) {
        let wanted = self.tracker.read(|state| state.tab_in_use()).and_then(|tab| self.session_of(&tab).ok());
        let before = std::mem::replace(&mut self.state.lock().filming, wanted.clone());
        if before == wanted {
            return;
        }
        if let Some(session) = before {
            self.send(&session, "Page.stopScreencast", json!({}));
        }
        let Some(session) = wanted else { return };
        if !self.passive {
            self.send(&session, "Page.bringToFront", json!({}));
        }
        if self.film {
            let params = json!({ "format": "png", "sendLastFrame": true, "maxFramesInFlight": 6 });
            self.send(&session, "Page.startScreencast", params);
        }
    }

    /// Filming goes on when the result is dropped.
    pub fn pause_film(&self) -> impl Drop {
        struct Pause<'a>(&'a Context);
        impl Drop for Pause<'_> {
            fn drop(&mut self) {
                self.0.film_tab_in_use();
            }
        }
        if let Some(session) = self.state.lock().filming.take() {
            self.send(&session, "Page.stopScreencast", json!({}));
        }
        Pause(self)
    }

    /// True if it was, and is being closed as a browser with windows would.
    pub fn close_if_empty(&self, tab: &str) -> bool {
        let empty = !self.passive && self.tracker.read(|state| state.is_empty_popup(tab));
        if empty {
            self.send(BROWSER, "Target.closeTarget", json!({ "targetId": tab }));
        }
        empty
    }

    pub fn is_filming(&self, session: &str) -> bool {
        self.state.lock().filming.as_deref() == Some(session)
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
        self.film_tab_in_use();
    }
}
