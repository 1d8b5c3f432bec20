//! The one place where a page's events are put into words. A view picks the events that it has room for.

use super::{ConsoleLevel, DialogKind, EventClass, EventKind, Request, RequestOutcome};
use crate::{
    action::{Answer, Permission},
    text::{cut, duration, plain, quoted},
};

/// Text that stays on screen longer than this is no longer easy to miss.
pub const BRIEF_TEXT_MS: f64 = 3000.0;

/// The characters of copied text in a reply. A link or a command has to fit whole.
const MAX_COPIED: usize = 500;

/// How much an event matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Detail,
    Change,
    Notable,
    Error,
}

/// Where a description is shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View<'a> {
    /// The `!` lines of an MCP reply. URLs of `origin` are shortened to their path.
    Reply { origin: Option<&'a str> },
    /// The rows of `replay` and of the evidence page.
    Evidence,
    /// A failed `--fail-on`.
    Gate,
    /// A failed Playwright matcher.
    Matcher,
    /// The Playwright reporter's digest, which lays out `label` and `text` itself.
    Digest,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Description {
    pub severity: Severity,
    /// Our words for it, such as "console error".
    pub label: String,
    /// The page's words, neither cut nor escaped.
    pub text: String,
    /// Both on one line, with the page's words cut and quoted for the view.
    pub line: String,
}

impl View<'_> {
    /// The page's text, cut to this view's budget and quoted.
    pub fn quote(self, text: &str) -> String {
        let double_quoted = |max| {
            let start: String = text.chars().take(max).collect();
            format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
        };
        match self {
            Self::Evidence => quoted(&cut(text, 80)),
            Self::Reply { .. } | Self::Digest => quoted(&cut(text, 160)),
            Self::Gate => double_quoted(200),
            Self::Matcher => double_quoted(300),
        }
    }
}

impl EventKind {
    /// `None` for steps, marks, inputs and bookkeeping.
    pub fn describe(&self, view: View) -> Option<Description> {
        let (severity, label, text) = self.summary(view)?;
        let mut line = self.special_line(view, &label).unwrap_or_else(|| format!("{label}: {}", view.quote(&text)));
        if let Some(cause) = self.cause().filter(|_| matches!(view, View::Reply { .. } | View::Evidence)) {
            line += &format!(", {cause}");
        }
        Some(Description { severity, label, text, line })
    }

    /// The severity, label and text. A new kind of event needs only an arm here.
    fn summary(&self, view: View) -> Option<(Severity, String, String)> {
        use Severity::{Change, Detail, Error, Notable};
        let is_digest = view == View::Digest;
        let (severity, label, text): (_, &str, &str) = match self {
            Self::Console { level: ConsoleLevel::Error, text, .. } => (Error, "console error", text),
            Self::Console { level, text, .. } => (Detail, &format!("console {level}"), text),
            Self::Exception { message, .. } if is_digest => (Error, "uncaught exception", message),
            Self::Exception { message, .. } => (Error, "exception", message),
            Self::Request(request @ Request { method, url, .. }) => match request.failure() {
                Some(failure) => (Error, "request failed", &format!("{method} {url} → {failure}")),
                None => (Detail, "request", &format!("{method} {url}")),
            },
            Self::Log { level: ConsoleLevel::Error, text, .. } => (Error, "log error", text),
            Self::Log { level: ConsoleLevel::Warning, text, .. } => (Notable, "log warning", text),
            Self::Log { level, text, .. } => (Change, &format!("log {level}"), text),
            Self::TextShown { text, duration_ms: Some(ms), .. } if is_digest => {
                (Notable, &format!("text shown for {ms:.0} ms"), text)
            }
            Self::TextShown { text, duration_ms: Some(ms), .. } if *ms < BRIEF_TEXT_MS => {
                (Notable, &format!("text for {}", duration(ms / 1e3)), text)
            }
            Self::TextShown { text, .. } => (Detail, "text shown", text),
            Self::TextGone { text, duration_ms: Some(ms), .. } if matches!(view, View::Reply { .. }) => {
                (Notable, &format!("shown for {ms} ms"), text)
            }
            Self::TextGone { text, .. } => (Detail, "text gone", text),
            Self::LayoutShift { element, .. } => (Notable, "layout shift", element),
            Self::Navigation { url } => (Change, "url", url),
            Self::Popup { url } => (Notable, "new tab", url),
            Self::TabClosed { url } => (Notable, "tab closed", url),
            Self::Dialog { dialog, message, .. } => (Notable, &format!("{dialog} dialog"), message),
            Self::PermissionAsked { permission } => (Notable, "permission not granted", &permission.to_string()),
            Self::Invalid { field, message } => (Notable, "invalid", &format!("{field}: {message}")),
            Self::Copied { text, types } if text.is_empty() => (Change, "copied data of type", &types.join(", ")),
            Self::Copied { text, .. } => (Change, "copied", text),
            Self::Download { name, completed: true, .. } => (Change, "downloaded", name),
            Self::Download { name, .. } => (Error, "download failed", name),
            Self::Pending { what } => (Change, "still pending", &what.join(", ")),
            Self::Unchecked { reason } => (Notable, "not checked", reason),
            Self::Window { message } => (Error, "window", message),
            Self::Crash { message } => (Error, "crash", message),
            Self::Omitted { what, count } => {
                let severity = if is_digest && what.may_hold(EventClass::ERRORS) { Error } else { Change };
                (severity, "too many to keep", &format!("{count} more {what}"))
            }
            _ => return None,
        };
        Some((severity, label.into(), text.into()))
    }

    /// The line, where a view's documented wording is other than `label: 'text'`.
    fn special_line(&self, view: View, label: &str) -> Option<String> {
        use View::{Evidence, Gate, Matcher, Reply};
        let quote = |text: &str| view.quote(text);
        let source = |source: &Option<String>| match source {
            Some(source) if view == Matcher => format!(" ({})", plain(source)),
            _ => String::new(),
        };
        Some(match (self, view) {
            (Self::Request(request), _) => return request_line(request, view),
            (Self::Console { text, url, .. }, Gate | Matcher) => quote(text) + &source(url),
            (Self::Exception { message, source: place, .. }, Gate | Matcher) => {
                format!("uncaught {}{}", quote(message), source(place))
            }
            (Self::LayoutShift { element, dx, dy, score, .. }, _) => match view {
                Reply { .. } => {
                    let distance = dx.hypot(*dy);
                    let by = if distance == 0.0 { String::new() } else { format!(" by {}px", distance.round()) };
                    format!("{label}: {} moved{by}", plain(&cut(element, 50)))
                }
                Gate => format!("{} moved by {dx:.0}, {dy:.0} px", quote(element)),
                Matcher => {
                    let decimals = (1.0 - score.log10().floor()).clamp(0.0, 9.0) as usize;
                    format!("{} moved by {dx}, {dy} px, which scores {score:.decimals$}", plain(element))
                }
                _ => format!("{label}: {} moved {dx:.0},{dy:.0}", quote(element)),
            },
            (Self::Dialog { dialog: dialog @ DialogKind::HttpAuth, message, .. }, Reply { .. }) => {
                format!("{} asks for {dialog}: act DIALOG accept, with user:password as text", quote(message))
            }
            (Self::PermissionAsked { permission }, Reply { .. }) => {
                let text =
                    if *permission == Permission::Geolocation { ", with latitude,longitude as text" } else { "" };
                format!("the page asked for {permission} permission: act GRANT {permission}{text}, then try again")
            }
            (Self::Invalid { field, message }, Reply { .. }) => {
                format!("the browser says of {}: {}", quoted(&cut(field, 60)), quote(message))
            }
            (Self::Copied { text, .. }, Reply { .. }) if !text.is_empty() => {
                let rest = if text.chars().count() > MAX_COPIED { " (cut; paste it to get all)" } else { "" };
                format!("{label}: {}{rest}", quoted(&cut(text, MAX_COPIED)))
            }
            (Self::Dialog { dialog, message, answer }, Reply { .. }) => {
                let outcome = match answer {
                    Some(Answer::Accept) => "accepted",
                    Some(_) => "dismissed",
                    None => "is open: act DIALOG accept or dismiss",
                };
                let subject = if message.is_empty() && answer.is_some() { "dialog".into() } else { quote(message) };
                format!("{dialog} {subject} {outcome}")
            }
            (Self::Popup { url } | Self::TabClosed { url }, Reply { .. }) => {
                format!("{label}: {}", plain(&cut(url, 120)))
            }
            (Self::Download { path: Some(path), .. }, Reply { .. }) => format!("downloaded: {}", plain(path)),
            (Self::Download { name, completed: true, .. }, Reply { .. }) => {
                format!("{label} {} to the browser's own folder", quote(name))
            }
            (Self::Crash { message }, Reply { .. }) => plain(message),
            (Self::Unchecked { reason }, Reply { .. }) => plain(&cut(reason, 200)),
            (Self::Omitted { what, count }, Reply { .. }) => plain(&format!("{count} more {what} were not recorded")),
            (Self::Omitted { what, count }, _) => plain(&format!("{count} more {what} not recorded")),
            (Self::Navigation { url } | Self::Popup { url } | Self::TabClosed { url }, _) => {
                format!("{label} {}", quote(url))
            }
            (Self::Download { name, completed: true, .. }, _) => format!("{label} {}", quote(name)),
            (Self::Log { file, text, .. }, Evidence) => {
                format!("{label} in {}: {}", quote(file), quoted(&cut(text, 160)))
            }
            (Self::Window { message }, _) => format!("{label}: {}", plain(message)),
            _ => return None,
        })
    }
}

impl Request {
    /// The method and URL, for a reply. A URL of `origin` is shortened to its path.
    pub fn name(&self, origin: Option<&str>) -> String {
        let path = origin.and_then(|origin| self.url.strip_prefix(origin)).filter(|path| path.starts_with('/'));
        plain(&format!("{} {}", self.method, cut(path.unwrap_or(&self.url), 120)))
    }
}

fn request_line(request: &Request, view: View) -> Option<String> {
    let (method, url) = (plain(&request.method), request.url.as_str());
    Some(match view {
        View::Reply { origin } => {
            let outcome = match request.outcome() {
                RequestOutcome::HttpError(status) => format!("answered {status}"),
                _ => format!("failed: {}", plain(&request.failure()?)),
            };
            format!("{} {outcome}", request.name(origin))
        }
        View::Evidence => {
            let parsed = url::Url::parse(url).ok().filter(url::Url::has_host);
            let path = parsed.as_ref().map_or(url, |url| &url[url::Position::BeforePath..]);
            let outcome = request.error.as_deref().map_or_else(|| request.result(), |error| view.quote(error));
            format!("request {} {} {outcome}", cut(&method, 12), view.quote(path))
        }
        View::Gate => format!("{} for {method} {}", request.failure()?, view.quote(url)),
        View::Matcher => plain(&format!("{} for {method} {url}", request.result())),
        View::Digest => return None,
    })
}
