//! How events are classified. The stored formats hold only words, which become these types on load.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::{ConsoleLevel, EventKind, RequestOutcome};

/// How Chromium's console begins its line about a failed request. Stored events of every engine use the same words.
const LOAD_FAILURE: &str = "Failed to load resource";

/// Who wrote a console message.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ConsoleSource {
    #[default]
    Page,
    /// The browser, about a failed request that has an event of its own.
    ResourceLoad,
}

impl EventKind {
    /// A console message as a browser or a stored file gives it.
    pub fn console(level: ConsoleLevel, text: String, url: Option<String>) -> Self {
        let is_load = url.is_some() && text.starts_with(LOAD_FAILURE);
        let source = if is_load { ConsoleSource::ResourceLoad } else { ConsoleSource::Page };
        Self::Console { level, text, url, source }
    }

    /// The console error for a failed request, for engines that do not report their own.
    pub fn load_failure(reason: &str, url: String) -> Self {
        let (text, source) = (format!("{LOAD_FAILURE}: {reason}"), ConsoleSource::ResourceLoad);
        Self::Console { level: ConsoleLevel::Error, text, url: Some(url), source }
    }

    /// `None` for the events that we write ourselves, which a page cannot flood.
    pub fn class(&self) -> Option<EventClass> {
        Some(match self {
            Self::Console { level: ConsoleLevel::Error, .. } => EventClass::ConsoleErrors,
            Self::Console { .. } => EventClass::ConsoleMessages,
            Self::Exception { .. } => EventClass::Exceptions,
            Self::Request(request) => match request.outcome() {
                RequestOutcome::Ok => EventClass::Requests,
                RequestOutcome::Aborted => EventClass::AbortedRequests,
                RequestOutcome::HttpError(_) | RequestOutcome::Transport(_) => EventClass::FailedRequests,
            },
            Self::TextShown { .. } | Self::TextGone { .. } => EventClass::TextChanges,
            Self::LayoutShift { .. } => EventClass::LayoutShifts,
            Self::Navigation { .. } => EventClass::Navigations,
            Self::Blocked { .. } => EventClass::BlockedRequests,
            Self::Dialog { .. } | Self::PermissionAsked { .. } | Self::Invalid { .. } => EventClass::Dialogs,
            Self::Copied { .. } => EventClass::Copies,
            Self::Popup { .. } | Self::TabClosed { .. } => EventClass::TabChanges,
            Self::Download { .. } => EventClass::Downloads,
            _ => return None,
        })
    }
}

/// Why a tour stopped a request. It is stored as these words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum BlockReason {
    #[serde(rename = "it leaves the origin")]
    LeavesOrigin,
    #[serde(rename = "it may change data")]
    MayChangeData,
    #[serde(rename = "it is excluded")]
    Excluded,
}

/// A step's action: one of ours, or a method of the tool that drove the browser. Only its name is stored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct StepAction {
    name: String,
    pub kind: StepKind,
}

/// What a step does to the page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StepKind {
    /// It only looks or waits, and so causes nothing.
    Passive,
    Scroll,
    Active,
}

impl From<String> for StepAction {
    fn from(name: String) -> Self {
        // Prefixes, so as to cover Playwright's `waitForURL` and the like.
        let is_passive = ["wait", "expect", "assert", "screenshot", "mark"].iter().any(|start| name.starts_with(start));
        let kind = match name.as_str() {
            "scroll" => StepKind::Scroll,
            _ if is_passive => StepKind::Passive,
            _ => StepKind::Active,
        };
        Self { name, kind }
    }
}

impl From<&str> for StepAction {
    fn from(name: &str) -> Self {
        name.to_owned().into()
    }
}

impl From<StepAction> for String {
    fn from(action: StepAction) -> Self {
        action.name
    }
}

impl Deref for StepAction {
    type Target = str;

    fn deref(&self) -> &str {
        &self.name
    }
}

impl StepAction {
    /// A step's caption without the action's name, with which a default caption begins.
    pub fn subject<'a>(&self, caption: &'a str) -> &'a str {
        caption.strip_prefix(&self.name).and_then(|rest| rest.strip_prefix(": ")).unwrap_or(caption)
    }
}

/// The classes by which events are searched, and counted when a flood is left out. They are stored as these words.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(from = "String", into = "String")]
pub enum EventClass {
    #[strum(serialize = "aborted requests")]
    AbortedRequests,
    #[strum(serialize = "blocked requests")]
    BlockedRequests,
    #[strum(serialize = "console errors")]
    ConsoleErrors,
    #[strum(serialize = "console messages")]
    ConsoleMessages,
    #[strum(serialize = "copies")]
    Copies,
    #[strum(serialize = "dialogs")]
    Dialogs,
    #[strum(serialize = "downloads")]
    Downloads,
    #[strum(serialize = "exceptions")]
    Exceptions,
    #[strum(serialize = "failed requests")]
    FailedRequests,
    #[strum(serialize = "frames")]
    Frames,
    #[strum(serialize = "layout shifts")]
    LayoutShifts,
    #[strum(serialize = "log errors")]
    LogErrors,
    #[strum(serialize = "log lines")]
    LogLines,
    #[strum(serialize = "navigations")]
    Navigations,
    #[strum(serialize = "popups past the limit of 20 tabs")]
    PopupsPastTabLimit,
    #[strum(serialize = "requests")]
    Requests,
    #[strum(serialize = "tab changes")]
    TabChanges,
    #[strum(serialize = "text changes")]
    TextChanges,
    #[strum(serialize = "events that could not be redacted")]
    Unredactable,
    /// Words that this version does not know, or that redaction has changed.
    #[strum(default)]
    Unknown(String),
}

impl EventClass {
    /// What the `console-error` gate and its matcher look for.
    pub const CONSOLE_FAILURES: &[Self] = &[Self::ConsoleErrors, Self::Exceptions];
    /// The same, and failed requests.
    pub const ERRORS: &[Self] = &[Self::ConsoleErrors, Self::Exceptions, Self::FailedRequests];

    /// Whether events of the `wanted` classes may be among those left out as this one.
    pub fn may_hold(&self, wanted: &[Self]) -> bool {
        wanted.contains(self) || matches!(self, Self::Unredactable | Self::Unknown(_))
    }
}

impl From<String> for EventClass {
    fn from(words: String) -> Self {
        words.parse().unwrap_or(Self::Unknown(words))
    }
}

impl From<EventClass> for String {
    fn from(class: EventClass) -> Self {
        class.to_string()
    }
}
