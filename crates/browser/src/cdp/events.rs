//! Tells the `PageTracker` what the browser's events mean.

use clickcast_model::{
    Error, ErrorCode,
    action::Dialog,
    timeline::{DialogKind, EventKind},
};
use serde_json::{Value, value::RawValue};

use super::{
    context::{Context, REPORT_BINDING, Role, WORLD},
    dialogs::{DISMISSED_BINDING, INPUT_BINDING, opens_app},
    frames::World,
    pdf::is_pdf_type,
    protocol::{dom, page, runtime, set_files},
    router::Attached,
    text,
};
use crate::{
    connection::parse,
    tracker::{LoadStage, cut},
};

/// The commonest events. Only a page whose traffic is kept needs the raw headers.
const IGNORED: &str = "Network.dataReceived";
const RAW_HEADERS: &str = "ExtraInfo";

pub fn dialog_answer(dialog: &Dialog) -> page::HandleJavaScriptDialogParams {
    let accept = dialog.answer == clickcast_model::action::Answer::Accept;
    page::HandleJavaScriptDialogParams { accept, prompt_text: Some(dialog.text.clone().unwrap_or_default()) }
}

impl Context {
    pub fn event(&self, session: &str, method: &str, params: &RawValue) {
        if method == "Page.screencastFrame" {
            return self.screencast_frame(session, params);
        }
        let is_unused = method == IGNORED || (method.ends_with(RAW_HEADERS) && self.tracker.traffic.is_none());
        if is_unused || method.starts_with("Animation.") {
            return;
        }
        let params = &parse(params);
        let role = self.state.lock().sessions.get(session).cloned();
        match (method.split_once('.').unwrap_or_default(), role) {
            (("Fetch", "requestPaused"), Some(Role::Blank)) => self.serve_blank(session, params),
            (_, Some(Role::Blank)) => {}
            (("Target", "attachedToTarget"), _) => match Attached::from(params) {
                frame if frame.kind == "iframe" => self.adopt_frame(&frame),
                worker => self.adopt_worker(&worker),
            },
            (("Target", "detachedFromTarget"), _) => self.forget_session(text(&params["sessionId"])),
            (("Inspector", "targetCrashed"), role) => {
                if let Some(Role::Tab(tab)) = role {
                    self.tracker.tab_crashed(&tab);
                }
                self.router.connection.fail_session(session, &Error::new(ErrorCode::BrowserClosed, "the tab crashed"));
            }
            (("Browser" | "Page", name @ ("downloadWillBegin" | "downloadProgress")), _) => {
                self.download_event(session, name, params);
            }
            (("Network" | "Fetch", name), _) => self.network_event(session, name, params),
            (("CSS", "styleSheetAdded"), _) => {
                self.state
                    .lock()
                    .style_sheets
                    .insert(text(&params["header"]["styleSheetId"]).into(), params["header"].clone());
            }
            (("Runtime" | "Log", name), _) => self.runtime_event(session, name, params),
            (("Page", name), Some(Role::Tab(root) | Role::Frame(root))) => {
                self.page_event(session, &root, name, params)
            }
            _ => {}
        }
    }

    fn runtime_event(&self, session: &str, name: &str, params: &Value) {
        match name {
            "executionContextCreated" if params["context"]["name"] == WORLD => {
                let context = &params["context"];
                let (id, unique_id) = (context["id"].as_u64().unwrap_or_default(), text(&context["uniqueId"]).into());
                let world = World { session: session.into(), id, unique_id };
                self.state.lock().frames.enter(text(&context["auxData"]["frameId"]), None, session).world = Some(world);
            }
            "executionContextDestroyed" => {
                self.state.lock().frames.forget_worlds(|world| params["executionContextUniqueId"] == world.unique_id);
            }
            "executionContextsCleared" => self.state.lock().frames.forget_worlds(|world| world.session == session),
            "bindingCalled" if params["name"] == REPORT_BINDING => {
                self.tracker.page_reported(&crate::connection::mend_surrogates(text(&params["payload"])));
            }
            "bindingCalled" if params["name"] == INPUT_BINDING => self.state.lock().inputs_received += 1,
            "bindingCalled" if params["name"] == DISMISSED_BINDING => self.page_dismissed(text(&params["payload"])),
            "exceptionThrown"
                if self
                    .state
                    .lock()
                    .frames
                    .is_our_world(session, &params["exceptionDetails"]["executionContextId"]) =>
            {
                self.tracker.caveat("our script has failed on a page, so text that came and went may be missing", None);
            }
            _ => {
                // Someone else's tab begins by telling all that it has logged so far.
                let at = params["timestamp"].as_f64().or(params["entry"]["timestamp"].as_f64());
                if !(self.passive && at.is_some_and(|ms| self.tracker.clock.is_before_start(ms / 1000.0))) {
                    self.console_event(session, name, params);
                }
            }
        }
    }

    /// `root` is the frame at the top of the session.
    fn page_event(&self, session: &str, root: &str, name: &str, params: &Value) {
        let (tracker, frame) = (&self.tracker, text(&params["frameId"]));
        let is_for_app = || self.dismisses_dialogs() && opens_app(text(&params["url"]));
        match name {
            "frameAttached" => drop(self.state.lock().frames.enter(frame, params["parentFrameId"].as_str(), session)),
            "frameDetached" if params["reason"] != "swap" => {
                let removed = self.state.lock().frames.remove(frame);
                removed.iter().for_each(|frame| tracker.forget_requests(frame, None));
            }
            "frameNavigated" => self.document_began(session, params),
            "navigatedWithinDocument" => tracker.navigated(frame, text(&params["url"])),
            "frameRequestedNavigation" if is_for_app() => self.navigating_to_app(params),
            "frameRequestedNavigation" if params["disposition"] == "currentTab" => tracker.navigation_asked(frame),
            "frameStartedLoading" => tracker.reached(frame, LoadStage::Fetching),
            "domContentEventFired" => tracker.reached(root, LoadStage::Parsed),
            "frameStoppedLoading" if !self.close_if_empty(frame) => tracker.reached(frame, LoadStage::Loaded),
            "windowOpen" if is_for_app() => self.opening_app_in_popup(text(&params["url"])),
            "windowOpen" => tracker.popup_asked(text(&params["url"])),
            "javascriptDialogOpening" if self.passive => {
                let dialog = serde_json::from_value(params["type"].clone()).unwrap_or(DialogKind::Alert);
                tracker.emit(EventKind::Dialog { dialog, message: cut(text(&params["message"]).into()), answer: None });
            }
            "javascriptDialogOpening" => {
                let kind = serde_json::from_value(params["type"].clone()).unwrap_or(DialogKind::Alert);
                let answer =
                    tracker.dialog_opened(root, kind, text(&params["message"]), text(&params["defaultPrompt"]));
                if let Some(answer) = answer {
                    self.send(session, dialog_answer(&answer));
                }
            }
            "javascriptDialogClosed" => tracker.dialog_closed(root),
            // One that `showOpenFilePicker` opened has no input, and cannot be given files.
            "fileChooserOpened" if params.get("backendNodeId").is_some() => {
                let Some(files) = self.tracker.update(|state| state.files_for_picker.take()) else { return };
                let backend_node_id = params["backendNodeId"].as_i64().map(dom::BackendNodeId::new);
                let input =
                    dom::SetFileInputFilesParams { backend_node_id, ..dom::SetFileInputFilesParams::new(vec![]) };
                self.send(session, set_files(input, &files));
                tracker.update(|state| state.picker_filled = true);
            }
            _ => {}
        }
    }

    fn document_began(&self, session: &str, params: &Value) {
        let frame = &params["frame"];
        let id = text(&frame["id"]);
        let reached = format!("{}{}", text(&frame["url"]), text(&frame["urlFragment"]));
        let url = frame["unreachableUrl"].as_str().unwrap_or(&reached);
        self.stop_animations(session);
        let mut state = self.state.lock();
        if let Some(script) = state.seed_script.take_if(|_| url.starts_with("http")) {
            self.send(session, page::RemoveScriptToEvaluateOnNewDocumentParams::new(script));
        }
        self.rules.guard.lock().document_began(id);
        // A page from the back/forward cache comes with its frames, and those in other processes are here already.
        let is_restored = params["type"] == "BackForwardCacheRestore";
        let inner = state.sessions.iter().filter(|(_, role)| is_restored && matches!(role, Role::Frame(_)));
        let inner: Vec<_> = inner.map(|(session, _)| session.clone()).collect();
        let removed = state.frames.empty_except(id, |own| inner.iter().any(|session| session == own));
        state.unannounced.extend(inner.into_iter().chain(is_restored.then(|| session.into())));
        let entry = state.frames.enter(id, frame["parentId"].as_str(), session);
        url.clone_into(&mut entry.frame.url);
        // A world that has outlived its document does not run our script again.
        if let Some(World { unique_id, .. }) = entry.world.clone() {
            let check = runtime::EvaluateParams::new("globalThis.__clickcast?.checkDocument()");
            self.send(session, runtime::EvaluateParams { unique_context_id: Some(unique_id), ..check });
        }
        entry.pdf_loader = is_pdf_type(text(&frame["mimeType"])).then(|| text(&frame["loaderId"]).into());
        drop(state);
        removed.iter().for_each(|frame| self.tracker.forget_requests(frame, None));
        // A document's own request goes by the id of its loader.
        self.tracker.forget_requests(id, frame["loaderId"].as_str());
        self.tracker.reached(id, if is_restored { LoadStage::Loaded } else { LoadStage::Parsing });
        self.tracker.update(|state| state.tab_mut(id).map(|tab| tab.unreachable = frame["unreachableUrl"].is_string()));
        self.tracker.navigated(id, url);
    }
}
