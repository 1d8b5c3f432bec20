//! The one error type: a code for programs, a cause and a fix for people.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ErrorCode {
    /// A malformed flag or argument.
    Usage,
    /// A scenario, config file or other input that cannot be used.
    InvalidInput,
    /// A file could not be read or written.
    Io,
    /// No browser was found.
    BrowserMissing,
    /// The browser would not start, or could not be reached.
    LaunchFailed,
    /// The chosen engine cannot do this.
    Unsupported,
    /// The browser, or the tab in use, has gone.
    BrowserClosed,
    /// The page's script never yields.
    PageUnresponsive,
    /// The document went away while it was being used.
    DocumentGone,
    /// A dialog is waiting for its answer.
    DialogOpen,
    /// The browser dropped the input, as it does while a dialog of its own is open.
    InputBlocked,
    NavigationError,
    Timeout,
    /// No element matches.
    LocatorMissing,
    /// Several elements match.
    SelectorAmbiguous,
    /// A number from the list no longer stands for anything.
    Stale,
    InvalidSelector,
    NotVisible,
    Disabled,
    /// Something else lies over the element.
    Covered,
    /// The element cannot take this action, or has no such option.
    WrongElement,
    ScriptError,
    ExpectationFailed,
    Cancelled,
    /// A fault in clickcast itself.
    Internal,
}

/// A failure, with its cause and, where there is one, its fix.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[schemars(rename = "Failure")]
#[error("{message}{}", hint.as_ref().map(|hint| format!("\n{hint}")).unwrap_or_default())]
pub struct Error {
    pub code: ErrorCode,
    /// The cause.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Usage, message)
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidInput, message)
    }

    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Unsupported, message).hint("Use the engine chromium for this.")
    }

    pub fn cancelled() -> Self {
        Self::new(ErrorCode::Cancelled, "cancelled")
    }

    pub fn internal(cause: impl std::fmt::Display) -> Self {
        Self::new(ErrorCode::Internal, cause.to_string())
    }

    /// An I/O error that reads "cannot `verb` `path`: `cause`".
    pub fn io(verb: &str, path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::new(ErrorCode::Io, format!("cannot {verb} {}: {cause}", path.display()))
    }

    /// Prefixes the message with a location, such as a file and line.
    #[must_use]
    pub fn within(mut self, place: &str) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    /// Drops the hint to add `status:` to the step, for a page that no scenario step opened.
    #[must_use]
    pub fn without_step_hint(mut self) -> Self {
        self.hint.take_if(|hint| hint.contains("`status:"));
        self
    }

    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
}
