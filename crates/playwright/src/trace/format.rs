//! The lines of a Playwright trace, and the timeline events that they stand for.
//!
//! Times in a line are milliseconds on a monotonic clock. A DOM snapshot can nest deeper than serde allows, so it stays
//! raw JSON here.

use clickcast_model::{
    geometry::{Point, Rect},
    timeline::{ConsoleLevel, DialogKind, EventKind, Gesture, Request, console_text},
};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, value::RawValue};

use crate::{attempt::access::Header, text::strip_controls};

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum LineType {
    ContextOptions,
    Before,
    Input,
    Log,
    After,
    Console,
    Event,
    ScreencastFrame,
    FrameSnapshot,
    ResourceSnapshot,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct Tagged {
    pub r#type: LineType,
}

/// One value given to the console.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Argument {
    preview: String,
}

/// The fields of every type of line.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Line<'a> {
    pub wall_time: f64,
    pub monotonic_time: f64,
    pub browser_name: String,
    pub options: Value,
    #[serde(alias = "startTime", alias = "endTime", alias = "timestamp")]
    pub time: Option<f64>,
    pub call_id: String,
    pub page_id: Option<String>,
    pub method: String,
    #[serde(borrow)]
    pub params: Option<&'a RawValue>,
    pub point: Option<Point>,
    pub r#box: Option<Rect>,
    pub message: String,
    pub error: Option<IgnoredAny>,
    pub message_type: String,
    pub text: String,
    pub location: Value,
    pub args: Vec<Argument>,
    pub file: Option<String>,
    pub sha1: String,
    pub frame_swap_wall_time: Option<f64>,
    pub width: f64,
    pub height: f64,
    #[serde(borrow)]
    pub snapshot: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameSnapshot<'a> {
    #[serde(default)]
    pub call_id: String,
    pub page_id: String,
    #[serde(default)]
    pub frame_id: String,
    pub frame_url: String,
    #[serde(default)]
    pub is_main_frame: bool,
    pub timestamp: f64,
    /// Newer traces have `phase`, and older ones `snapshot_name`.
    pub phase: Option<String>,
    pub snapshot_name: Option<String>,
    #[serde(borrow)]
    pub viewport: Option<&'a RawValue>,
    #[serde(borrow)]
    pub html: Option<&'a RawValue>,
}

/// An entry of a HAR file.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HarEntry {
    pub pageref: Option<String>,
    pub started_date_time: String,
    /// -1 if the request never ended.
    time: Option<f64>,
    pub request: HarRequest,
    response: HarResponse,
    #[serde(rename = "_resourceType")]
    resource_type: Option<String>,
}

#[derive(Deserialize)]
pub struct HarRequest {
    method: String,
    url: String,
    #[serde(default)]
    pub headers: Vec<Header>,
}

#[derive(Deserialize)]
struct HarResponse {
    status: i64,
    #[serde(rename = "_failureText")]
    failure: Option<String>,
}

impl HarEntry {
    pub fn to_request(&self) -> Request {
        let status = u16::try_from(self.response.status).ok().filter(|status| *status > 0);
        let unanswered = status.is_none().then(|| "no answer by the end of the test".into());
        let mut request = Request {
            method: self.request.method.clone(),
            url: self.request.url.clone(),
            resource: self.resource_type.clone().unwrap_or("fetch".into()),
            status: None,
            error: self.response.failure.clone().or(unanswered),
            duration_ms: self.time.unwrap_or_default().max(0.0).round(),
        };
        // A body that the page never reads ends as aborted, although the request was answered.
        if status.is_some() && !request.failed() {
            request.error = None;
        }
        Request { status, ..request }
    }
}

impl Line<'_> {
    pub fn console_event(&self) -> EventKind {
        let level = match self.message_type.as_str() {
            "error" | "assert" => ConsoleLevel::Error,
            "warning" => ConsoleLevel::Warning,
            "info" => ConsoleLevel::Info,
            "debug" => ConsoleLevel::Debug,
            _ => ConsoleLevel::Log,
        };
        let url = non_empty(&self.location["url"]).map(String::from);
        let text = match &self.args[..] {
            [] | [_] => self.text.clone(),
            args => console_text(args.iter().map(|argument| argument.preview.clone())),
        };
        EventKind::console(level, strip_controls(&text), url)
    }
}

fn non_empty(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

pub fn page_event(method: &str, params: &Value) -> Option<EventKind> {
    Some(match method {
        "pageError" => {
            let (error, location) = (&params["error"]["error"], &params["location"]);
            let parts: Vec<_> = [&error["name"], &error["message"]].into_iter().filter_map(non_empty).collect();
            let message = if error.is_null() { params["error"]["value"].to_string() } else { parts.join(": ") };
            let line = location["line"].as_u64().unwrap_or(0).saturating_add(1);
            let source = non_empty(&location["url"]).map(|url| format!("{url}:{line}"));
            EventKind::Exception { message: strip_controls(&message), source, cause: None }
        }
        "dialog" => EventKind::Dialog {
            dialog: DialogKind::deserialize(&params["type"]).unwrap_or(DialogKind::Alert),
            message: strip_controls(params["message"].as_str().unwrap_or_default()),
            answer: None,
        },
        "download" => {
            let name = params["suggestedFilename"].as_str().or(params["url"].as_str()).unwrap_or_default();
            EventKind::Mark { label: strip_controls(&format!("A download began: {name}")) }
        }
        _ => return None,
    })
}

/// What the reel's cursor shows of a call.
pub fn gesture(method: &str) -> Option<Gesture> {
    Some(match method {
        "click" | "tap" | "check" | "uncheck" | "mouseClick" | "touchscreenTap" => Gesture::Click,
        "dblclick" => Gesture::DoubleClick,
        "hover" | "mouseMove" => Gesture::Move,
        "mouseDown" => Gesture::Grab,
        "mouseUp" => Gesture::Drop,
        _ => return None,
    })
}
