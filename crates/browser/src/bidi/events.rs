//! Tells the `PageTracker` what the browser's events mean.

use std::time::Duration;

use clickcast_model::{
    action::{Answer, Dialog},
    timeline::DialogKind,
};
use serde_json::{Value, json};
use url::Url;

use super::{console, context::Context, scripts};
use crate::{
    connection::{mend_surrogates, text},
    downloads,
    driver::DRAG_CAVEAT,
    tracker::LoadStage,
};

/// A new tab that has asked for no URL by then is a blank one.
const POPUP_TIMEOUT: Duration = Duration::from_millis(700);

const WORKER_HELD_CAVEAT: &str = "the page's service or shared worker was not started, because Firefox can neither guard its requests nor add headers to them";
const WORKER_CAVEAT: &str = "Firefox does not report the requests or messages of the page's service or shared worker";

pub fn dialog_answer(tab: &str, dialog: &Dialog) -> Value {
    let typed = dialog.text.as_deref().unwrap_or_default();
    json!({ "context": tab, "accept": dialog.answer == Answer::Accept, "userText": typed })
}

/// The URL that one of the browser's own error pages stands for.
fn unreachable_url(url: &str) -> Option<String> {
    let page = Url::parse(url).ok().filter(|page| page.scheme() == "about" && page.path().ends_with("error"))?;
    page.query_pairs().find(|(name, _)| name == "u").map(|(_, url)| url.into_owned())
}

impl Context {
    pub fn event(&self, method: &str, params: &Value) {
        let frame = params["context"].as_str().unwrap_or_else(|| text(&params["source"]["context"]));
        let tab = self.state.lock().tabs.get(frame).cloned();
        match (method.split_once('.').unwrap_or_default(), tab) {
            (("network", name), _) => self.network_event(name, params),
            ((_, "contextCreated"), _) => self.frame_created(frame, params),
            ((_, "downloadEnd"), _) => self.download_ended(params),
            ((_, "realmCreated"), _) => self.realm_created(text(&params["type"])),
            (_, None) => {}
            ((_, "entryAdded"), _) => console::report(&self.tracker, params),
            ((_, "message"), _) => self.page_said(frame, params),
            ((_, "fileDialogOpened"), _) => self.picker_opened(frame, params),
            (("browsingContext", name), Some(tab)) => self.frame_event(&tab, frame, name, params),
            _ => {}
        }
    }

    fn realm_created(&self, kind: &str) {
        if matches!(kind, "service-worker" | "shared-worker") && !self.rules.examines_requests() {
            self.tracker.caveat(WORKER_CAVEAT, None);
        }
    }

    fn page_said(&self, frame: &str, params: &Value) {
        match text(&params["channel"]) {
            scripts::REPORT => self.tracker.page_reported(&mend_surrogates(text(&params["data"]["value"]))),
            scripts::STOPPED => self.document_reached(frame, LoadStage::Loaded),
            scripts::DRAGGED => self.tracker.caveat(DRAG_CAVEAT, None),
            scripts::WORKER_HELD => self.tracker.caveat(WORKER_HELD_CAVEAT, None),
            _ => {}
        }
    }

    fn frame_event(&self, tab: &str, frame: &str, name: &str, params: &Value) {
        let (tracker, url) = (&self.tracker, text(&params["url"]));
        match name {
            "contextDestroyed" if frame == tab => {
                self.forget_tab(tab);
                self.follow_soon();
            }
            "contextDestroyed" => self.frame_destroyed(params),
            "navigationStarted" => {
                self.popup_arrived(frame, url);
                tracker.navigation_asked(frame);
            }
            "navigationCommitted" if url.starts_with("about:tabcrashed") => tracker.tab_crashed(frame),
            "navigationCommitted" => self.document_began(frame, url),
            "fragmentNavigated" | "historyUpdated" => tracker.navigated(frame, url),
            "domContentLoaded" => self.document_reached(frame, LoadStage::Parsed),
            "load" => self.document_reached(frame, LoadStage::Loaded),
            "navigationFailed" => self.navigation_ended(frame, params),
            "downloadWillBegin" => {
                let id = self.state.lock().downloads.begin(params);
                tracker.download_started(&id, url, text(&params["suggestedFilename"]));
                self.navigation_ended(frame, params);
            }
            "userPromptOpened" => {
                self.popup_arrived(tab, "about:blank");
                let kind = serde_json::from_value(params["type"].clone()).unwrap_or(DialogKind::Alert);
                let answer = tracker.dialog_opened(tab, kind, text(&params["message"]), text(&params["defaultValue"]));
                if let Some(answer) = answer {
                    self.send("browsingContext.handleUserPrompt", dialog_answer(tab, &answer));
                }
            }
            "userPromptClosed" => tracker.dialog_closed(tab),
            _ => {}
        }
    }

    fn frame_created(&self, frame: &str, params: &Value) {
        let mut state = self.state.lock();
        if let Some(parent) = params["parent"].as_str() {
            let tab = state.tabs.get(parent).cloned();
            return state.tabs.extend(tab.map(|tab| (frame.into(), tab)));
        }
        if params["userContext"] != self.id || (state.is_creating && params["originalOpener"].is_null()) {
            return;
        }
        state.tabs.insert(frame.into(), frame.into());
        state.popups.push(frame.into());
        drop(state);
        self.tracker.popup_asked("about:blank");
        let (context, popup) = (self.this.clone(), frame.to_owned());
        tokio::spawn(async move {
            tokio::time::sleep(POPUP_TIMEOUT).await;
            context.upgrade().inspect(|context| context.popup_arrived(&popup, "about:blank"));
        });
    }

    /// Does nothing for a frame that is not a new tab.
    pub fn popup_arrived(&self, frame: &str, url: &str) {
        if self.state.lock().popups.extract_if(.., |popup| popup == frame).count() > 0 {
            self.tracker.popup_asked(url);
            self.adopt_tab(frame, true);
            self.follow_soon();
        }
    }

    fn follow_soon(&self) {
        if let Some(context) = self.this.upgrade() {
            tokio::spawn(async move { context.raise_tab().await });
        }
    }

    fn frame_destroyed(&self, info: &Value) {
        let frame = text(&info["context"]);
        let mut state = self.state.lock();
        state.tabs.remove(frame);
        state.arriving.remove(frame);
        drop(state);
        self.tracker.forget_requests(frame, None);
        info["children"].as_array().into_iter().flatten().for_each(|child| self.frame_destroyed(child));
    }

    fn document_began(&self, frame: &str, url: &str) {
        let unreachable = unreachable_url(url);
        let url = unreachable.as_deref().unwrap_or(url);
        self.popup_arrived(frame, url);
        let mut state = self.state.lock();
        if let Some(script) = state.seed_script.take_if(|_| url.starts_with("http")) {
            self.send("script.removePreloadScript", script);
        }
        state.arriving.remove(frame);
        drop(state);
        self.rules.guard.lock().document_began(frame);
        // An error page has no load event.
        self.tracker.reached(frame, if unreachable.is_some() { LoadStage::Loaded } else { LoadStage::Parsing });
        self.tracker.update(|state| state.tab_mut(frame).map(|tab| tab.unreachable = unreachable.is_some()));
        self.tracker.navigated(frame, url);
    }

    /// The old document may finish while the next is being fetched.
    fn document_reached(&self, frame: &str, stage: LoadStage) {
        if !self.state.lock().arriving.contains_key(frame) {
            self.tracker.reached(frame, stage);
        }
    }

    /// Handles a failed navigation, whose event may come after the next navigation has begun.
    fn navigation_ended(&self, frame: &str, params: &Value) {
        if self.state.lock().arriving.get(frame).is_some_and(|arriving| params["navigation"] == arriving.navigation) {
            self.nothing_arrives(frame);
        }
    }

    /// The URL gave a download or no content, or was given up.
    pub fn nothing_arrives(&self, frame: &str) {
        self.state.lock().arriving.remove(frame);
        if self.tracker.read(|state| state.is_empty_popup(frame)) {
            self.discard_tab(frame);
            self.follow_soon();
        } else {
            self.tracker.reached(frame, LoadStage::Loaded);
        }
    }

    fn download_ended(&self, params: &Value) {
        let Some(id) = self.state.lock().downloads.end(params) else { return };
        match params["filepath"].as_str() {
            Some(staged) => downloads::keep_and_report(&self.tracker, &id, staged.into(), &self.downloads),
            None => self.tracker.download_ended(&id, false, None),
        }
    }

    fn picker_opened(&self, frame: &str, params: &Value) {
        let Some(files) = self.tracker.update(|state| state.files_for_picker.take()) else { return };
        let element = json!({ "sharedId": params["element"]["sharedId"] });
        let setting = self.ask("input.setFiles", json!({ "context": frame, "element": element, "files": files }));
        let tracker = self.tracker.clone();
        tokio::spawn(async move {
            let filled = setting.await.is_ok();
            tracker.update(|state| state.picker_filled = filled);
        });
    }
}
