//! The JSON file beside a reel. Version 4 is closed to new keys everywhere but the root, so all that is ours is
//! under `timeline`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    Error, ErrorCode, Result,
    action::Action,
    evidence::Finding,
    gates::StillNotes,
    graph::{Edge, Graph, Node},
    settings::GridStyle,
    step::{Status, Step},
    timeline::{CaptureInfo, ConsoleLevel, Event, EventKind},
};

pub const SCHEMA_VERSION: u32 = 4;
pub const TIMELINE_VERSION: u32 = 1;
/// The maximum length of each list in `page_state`. Readers of version 4 refuse more; the timeline has the rest.
pub const PAGE_STATE_LIMIT: usize = 50;

/// What happened in a run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sidecar {
    #[serde(default)]
    pub schema_version: u32,
    pub clickcast_version: String,
    /// Where a tour began. Null for a scenario.
    pub url: Option<String>,
    #[serde(default)]
    pub engine: String,
    /// Width and height in CSS pixels.
    #[serde(default)]
    pub viewport: [u32; 2],
    /// In UTC.
    pub started_at: String,
    /// How long the run took.
    pub duration_s: f64,
    pub media: Media,
    #[serde(default)]
    pub discovered_elements: Vec<Value>,
    #[serde(default)]
    pub steps: Vec<StepRecord>,
    #[serde(default)]
    pub warnings: Vec<String>,
    #[serde(default)]
    pub errors: Vec<String>,
    pub feedback: Option<Feedback>,
    pub graph: Option<Graph>,
    pub annotate: Option<Annotate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeline: Option<Timeline>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Media {
    /// As it was given.
    pub path: String,
    pub format: String,
    pub size_bytes: u64,
    pub frame_count: u64,
    /// `frame_count` / `fps`.
    pub duration_s: f64,
    pub fps: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StepRecord {
    /// The step's place in the scenario. Repeats share one.
    pub index: usize,
    pub action: String,
    #[serde(default)]
    pub args: Map<String, Value>,
    pub status: Status,
    pub duration_ms: f64,
    /// Pictures without overlays, relative to the sidecar. The last is the settled page.
    #[serde(default)]
    pub frames: Vec<String>,
    pub label: Option<String>,
    /// Where the pointer acted, in CSS pixels of the viewport.
    pub cursor_xy: Option<[i32; 2]>,
    pub page_state: Option<PageState>,
    pub error: Option<String>,
    pub skip_reason: Option<SkipReason>,
    pub error_code: Option<StepErrorCode>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PageState {
    pub title: String,
    pub url_after: String,
    pub console_errors: Vec<String>,
    pub page_errors: Vec<String>,
    /// Requests that failed in transport. Those answered 400 or above are in the timeline.
    pub network_failed: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SkipReason {
    ElementVanished,
    CrossOriginBounce,
    PreActionFailed,
    OptionalNoReaction,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StepErrorCode {
    Timeout,
    LocatorMissing,
    CrossOrigin,
    NavigationError,
    SelectorAmbiguous,
    Other,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Feedback {
    pub report_url: String,
    pub schema_url: String,
    pub docs_url: String,
    pub diagnostics_command: String,
    pub message: String,
    pub repo: String,
    pub issues_url: String,
    pub new_issue_url: String,
    pub template: FeedbackTemplate,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FeedbackTemplate {
    pub problem: String,
    pub resolution_plan: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Annotate {
    pub grid: Option<GridRecord>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GridRecord {
    pub pitch: u32,
    pub style: GridStyle,
    pub color: String,
}

/// What happened during and between the steps.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Timeline {
    pub version: u32,
    /// The browser's name and version.
    pub browser: String,
    /// Left out when another tool drove the browser.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capture: Option<CaptureInfo>,
    /// Device pixels per CSS pixel in the steps' frames.
    pub scale: f64,
    /// In order of time.
    pub events: Vec<Event>,
    /// What `auto` left alone, blocked and advises.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tour: Option<crate::tour::TourNotes>,
    /// What the pixels showed. Boxes are in device pixels.
    #[serde(default)]
    pub findings: Vec<Finding>,
    /// For `diff`: the steps whose frames hold something that is ignored or that moves.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stills: Vec<StillNotes>,
    /// Reasons to doubt the findings.
    #[serde(default)]
    pub warnings: Vec<String>,
}

impl Sidecar {
    /// The timeline's events. Empty if the sidecar has no timeline.
    pub fn events(&self) -> &[Event] {
        self.timeline.as_ref().map_or(&[], |timeline| &timeline.events)
    }
}

impl From<ErrorCode> for StepErrorCode {
    fn from(code: ErrorCode) -> Self {
        match code {
            // The element was there, and time ran out before it could be used.
            ErrorCode::Timeout | ErrorCode::NotVisible | ErrorCode::Disabled | ErrorCode::Covered => Self::Timeout,
            ErrorCode::PageUnresponsive => Self::Timeout,
            ErrorCode::LocatorMissing | ErrorCode::Stale => Self::LocatorMissing,
            ErrorCode::SelectorAmbiguous => Self::SelectorAmbiguous,
            ErrorCode::NavigationError => Self::NavigationError,
            _ => Self::Other,
        }
    }
}

impl PageState {
    pub fn new(title: String, url_after: String, events: &[Event]) -> Self {
        let list = |pick: &dyn Fn(&EventKind) -> Option<&str>| -> Vec<String> {
            events.iter().filter_map(|event| pick(&event.kind)).take(PAGE_STATE_LIMIT).map(Into::into).collect()
        };
        let console_errors = list(&|kind| match kind {
            EventKind::Console { level: ConsoleLevel::Error, text, .. } => Some(text),
            _ => None,
        });
        let page_errors = list(&|kind| match kind {
            EventKind::Exception { message, .. } => Some(without_type(message)),
            _ => None,
        });
        let network_failed = list(&|kind| match kind {
            EventKind::Request(request) if request.error.is_some() => Some(&request.url),
            _ => None,
        });
        Self { title, url_after, console_errors, page_errors, network_failed }
    }
}

fn without_type(exception: &str) -> &str {
    let is_type = |name: &str| !name.contains(' ') && (name.ends_with("Error") || name.ends_with("Exception"));
    exception.split_once(": ").filter(|(name, _)| is_type(name)).map_or(exception, |(_, message)| message)
}

/// A step's fields, with the keys and in the order that version 4 has them.
pub fn step_args(step: &Step) -> Result<Map<String, Value>> {
    let mut args = Map::from_iter([("timeout_ms".to_owned(), step.timeout_ms.into())]);
    args.extend(step.action.fields()?);
    let wait = serde_json::to_value(&step.wait).map_err(Error::internal)?;
    if matches!(step.action, Action::Goto(_) | Action::Click(_) | Action::Dblclick(_)) {
        args.shift_insert(2, "wait".into(), wait);
    } else if step.wait.is_some() {
        args.entry("wait").or_insert(wait);
    }
    Ok(args)
}

impl Graph {
    /// Builds the graph: a node for each URL that a step ended on, and an edge for each change of URL.
    pub fn of(steps: &[StepRecord]) -> Option<Self> {
        let (mut graph, mut previous) = (Self::default(), None);
        for (step, state) in steps.iter().filter_map(|step| Some((step, step.page_state.as_ref()?))) {
            let position = graph.nodes.iter().position(|node| node.url == state.url_after).unwrap_or(graph.nodes.len());
            if position == graph.nodes.len() {
                let (id, url) = (format!("n{}", position + 1), state.url_after.clone());
                graph.nodes.push(Node { id, kind: "page".into(), url, first_seen_step: step.index, ..Node::default() });
            }
            let node = &mut graph.nodes[position];
            node.last_seen_step = step.index;
            if node.title.is_empty() {
                node.title.clone_from(&state.title);
            }
            if let Some(from) = previous.replace(node.id.clone()).filter(|from| *from != node.id) {
                let selector = step.args.get("selector").and_then(Value::as_str).map(Into::into);
                let (to, transition_kind) = (node.id.clone(), "navigation".into());
                graph.edges.push(Edge { from, to, via_step: step.index, selector, transition_kind });
            }
        }
        previous.map(|_| graph)
    }
}

/// JSON with a two-space indent and only ASCII in it, as Python writes it.
pub fn to_ascii_json(value: &impl Serialize) -> Result<String> {
    let pretty = serde_json::to_string_pretty(value).map_err(Error::internal)?;
    let mut ascii = String::with_capacity(pretty.len());
    for character in pretty.chars() {
        match character {
            '\n' | ' '..='~' => ascii.push(character),
            _ => ascii.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}"))),
        }
    }
    Ok(ascii)
}
