//! Tours: what is asked of `elements`, `init`, `auto` and `explore`, and what they find.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    graph::Graph,
    request::{RunOutcome, SidecarRequest},
    settings::Options,
    timeline::BlockReason,
};

/// List a page's controls, the most prominent first.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ElementsRequest {
    /// The page to open.
    pub url: String,
    /// How many to list. Default: 20.
    #[schemars(range(min = 1, max = 10_000))]
    pub limit: Option<usize>,
    #[serde(default)]
    pub settings: Options,
}

/// Write a scenario to start from.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct InitRequest {
    /// The file to write. Default: tour.yml.
    pub path: Option<String>,
    /// The page that it opens.
    pub url: Option<String>,
    /// The scenario's name.
    pub name: Option<String>,
    /// Where its reel goes.
    pub out: Option<String>,
    /// Open the page, and add clicks on its six most prominent controls that are safe.
    pub from_auto: bool,
    /// Replace the file if it exists.
    pub force: bool,
    pub settings: Options,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Traversal {
    Dfs,
    Bfs,
}

/// How far a tour goes.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct TourOptions {
    /// Clicks in the whole tour. Default: 15.
    pub max_steps: Option<i64>,
    /// Pages to visit. Default: 12, or 10 when exploring.
    pub max_pages: Option<i64>,
    /// Seconds after which no more is begun. Default: 120.
    pub max_duration: Option<f64>,
    /// Seconds to wait for a control to be usable. Default: 5.
    pub click_timeout: Option<f64>,
    /// Seconds to wait after each page has settled. Default: 0.
    pub initial_wait: Option<f64>,
    /// Go deeper from the newest page first (dfs), or from the oldest (bfs).
    pub traversal: Option<String>,
    /// Visit this page, which may be relative to the start, and none that the tour finds by itself.
    pub seed_urls: Vec<String>,
    /// Go only to this path or URL and what is under it. * stands for part of a path, and ** for any depth.
    pub include: Vec<String>,
    /// Never go to this path or URL or what is under it, even if it is included.
    pub exclude: Vec<String>,
    /// Also click what deletes, pays, sends or signs out, and block no request.
    pub allow_destructive: bool,
}

/// Tour a site by clicking, and record it.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AutoRequest {
    /// Where to begin.
    pub url: String,
    /// Where to write the reel. Default: reel.gif.
    pub out: Option<String>,
    /// Fail the tour if any of these happened: console-error, http-error, layout-shift, flicker. Each takes a tolerance, as in layout-shift=0.1.
    #[serde(default)]
    pub fail_on: Vec<String>,
    /// Let the gates pass what holds this text, or matches this /pattern/.
    #[serde(default)]
    pub fail_on_ignore: Vec<String>,
    #[serde(default)]
    pub tour: TourOptions,
    #[serde(default)]
    pub settings: Options,
    #[serde(default)]
    pub sidecar: SidecarRequest,
}

/// Map a site's states by clicking, without recording.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExploreRequest {
    /// Where to begin.
    pub url: String,
    /// Where to write the map. Default: explore.json.
    pub out: Option<String>,
    /// Also write the graph as Mermaid to this file.
    pub mermaid: Option<String>,
    /// How many of each page's controls the map lists. Default: 10.
    pub per_page: Option<usize>,
    #[serde(default)]
    pub tour: TourOptions,
    #[serde(default)]
    pub settings: Options,
}

/// A control, as `elements` and a sidecar list it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DiscoveredElement {
    /// It matches this element alone.
    pub selector: String,
    pub role: String,
    pub text: String,
    /// x, y, width and height in CSS pixels of the viewport.
    pub bbox: [i32; 4],
    pub score: i32,
    pub source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accessibility: Option<Accessibility>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Accessibility {
    /// `elements` repeats three of the element's keys here. A sidecar may not.
    #[serde(flatten)]
    pub repeated: Option<Repeated>,
    pub role: Option<String>,
    pub name: Option<String>,
    pub state: AccessibleState,
    /// Column and row, with a grid.
    pub grid_cell: Option<[i32; 2]>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Repeated {
    pub selector: String,
    pub bbox: [i32; 4],
    pub score: i32,
}

/// A state that is off is null.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AccessibleState {
    pub disabled: Option<bool>,
    /// true, or "mixed".
    pub checked: serde_json::Value,
    pub expanded: Option<bool>,
    pub pressed: Option<bool>,
    pub selected: Option<bool>,
}

/// What a tour kept away from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Skipped {
    pub left_alone: Vec<LeftAlone>,
    pub blocked: Vec<Blocked>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LeftAlone {
    pub page: String,
    pub role: String,
    pub name: String,
    pub why: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Blocked {
    pub method: String,
    pub url: String,
    #[schemars(with = "String")]
    pub why: BlockReason,
}

/// A sign that a tour may not show what was hoped for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Advisory {
    pub id: String,
    pub message: String,
}

/// What a sidecar's timeline says of a tour.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TourNotes {
    #[serde(flatten)]
    pub restraint: Skipped,
    pub advisories: Vec<Advisory>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct AutoOutcome {
    #[serde(flatten)]
    pub run: RunOutcome,
    #[serde(flatten)]
    pub notes: TourNotes,
}

/// The file that `explore` writes.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SiteMap {
    pub schema_version: u32,
    pub kind: String,
    pub clickcast_version: String,
    pub url: String,
    pub traversal: Traversal,
    pub wall_s: f64,
    /// In the order of visiting.
    pub pages: Vec<ExploredPage>,
    /// Its step numbers are positions in `pages`.
    pub graph: Graph,
    #[serde(flatten)]
    pub restraint: Skipped,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ExploredPage {
    pub node: String,
    pub url: String,
    pub title: String,
    pub clicks_ok: usize,
    pub clicks_failed: usize,
    pub discovered: Vec<DiscoveredElement>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ExploreOutcome {
    pub out: String,
    pub map: SiteMap,
    pub warnings: Vec<String>,
}
