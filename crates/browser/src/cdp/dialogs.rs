//! The browser's own dialogs, such as those for HTTP authentication and for opening another app. The protocol neither
//! reports nor closes them, and the tab takes no input while one is open, so they are kept from opening.

use clickcast_model::{
    action::Answer,
    settings::LaunchSettings,
    timeline::{DialogKind, EventKind},
};
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::{
    context::{Context, WORLD},
    network::response_header,
    protocol::{add_script, close_target, runtime},
    text,
};
use crate::{connection::BROWSER, page::api, tracker::cut};

pub const INPUT_BINDING: &str = "__clickcastInput";
pub const DISMISSED_BINDING: &str = "__clickcastDismissed";

/// Any other scheme belongs to another app.
#[rustfmt::skip]
const BROWSER_SCHEMES: &[&str] = &[
    "http", "https", "file", "data", "blob", "about", "javascript", "filesystem", "ws", "wss", "view-source",
    "chrome", "chrome-error", "chrome-extension", "chrome-untrusted", "devtools", "edge",
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum BrowserDialogs {
    /// The headless shell has none.
    Absent,
    /// A full browser without a window, where nobody can answer them.
    Hidden,
    /// They are left to the person at the window, who may be signing in.
    #[default]
    Visible,
}

impl BrowserDialogs {
    /// `version` is the answer to `Browser.getVersion`.
    pub fn of(settings: &LaunchSettings, version: &Value) -> Self {
        let has_window = match settings.cdp {
            Some(_) => !text(&version["userAgent"]).contains("Headless"),
            None => settings.headful,
        };
        if text(&version["product"]).starts_with("HeadlessChrome") {
            Self::Absent
        } else if has_window {
            Self::Visible
        } else {
            Self::Hidden
        }
    }
}

#[derive(Deserialize)]
struct Dismissed {
    dialog: DialogKind,
    message: String,
}

pub fn opens_app(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| !BROWSER_SCHEMES.contains(&url.scheme()))
}

/// Where a paused response redirects to, if that is another app.
pub fn redirect_to_app(paused: &Value) -> Option<&str> {
    let redirects = matches!(paused["responseStatusCode"].as_u64()?, 301..=303 | 307 | 308);
    response_header(paused, "location").filter(|url| redirects && opens_app(url))
}

impl Context {
    pub fn dismisses_dialogs(&self) -> bool {
        self.dialogs != BrowserDialogs::Visible
    }

    /// Sets up the dismissal of dialogs. The in-page script must have been added first.
    pub fn prepare_dialogs(&self, session: &str) {
        if !self.passive {
            self.add_binding(session, INPUT_BINDING);
        }
        if self.dismisses_dialogs() {
            self.add_binding(session, DISMISSED_BINDING);
            let source = api::dismissBrowserDialogs(BROWSER_SCHEMES).invocation.expression();
            self.send(session, add_script(source, Some(WORLD)));
        }
    }

    pub fn dismissed(&self, dialog: DialogKind, message: &str) {
        self.tracker.update(|state| state.reactions += 1);
        self.tracker.emit(EventKind::Dialog { dialog, message: cut(message.into()), answer: Some(Answer::Dismiss) });
    }

    pub fn page_dismissed(&self, payload: &str) {
        if let Ok(Dismissed { dialog, message }) = serde_json::from_str(payload) {
            self.dismissed(dialog, &message);
        }
    }

    /// For a navigation that the in-page script could not cancel. The dialog opens a moment later, and only if the
    /// frame still exists, so a blank frame or popup is removed.
    pub fn navigating_to_app(&self, request: &Value) {
        let frame = text(&request["frameId"]);
        let Ok(entry) = self.state.lock().frames.get(frame).cloned() else { return };
        let is_blank = matches!(entry.frame.url.as_str(), "" | "about:blank");
        // A form is announced before the in-page script gets to cancel and report it.
        if is_blank || !text(&request["reason"]).starts_with("formSubmission") {
            self.dismissed(DialogKind::ExternalApp, text(&request["url"]));
        }
        if !is_blank {
            return;
        }
        if entry.frame.parent.is_none() {
            if self.tracker.read(|state| state.tabs().count() > 1) {
                self.send(BROWSER, close_target(frame));
            }
        } else if let Some(world) = entry.world {
            let call = runtime::EvaluateParams::new(api::recreateOwnFrame().invocation.expression());
            self.send(&world.session, runtime::EvaluateParams { unique_context_id: Some(world.unique_id), ..call });
        }
    }

    /// The tab that is about to open is closed before it navigates.
    pub fn opening_app_in_popup(&self, url: &str) {
        self.state.lock().popup_opens_app = true;
        self.dismissed(DialogKind::ExternalApp, url);
    }
}
