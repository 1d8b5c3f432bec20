//! The action vocabulary. Every front end builds these, and one executor runs them.
//!
//! Fields are in the order in which a sidecar's `args` lists them.

use std::{borrow::Cow, fmt};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use crate::access::{Grant, HttpAuth, Permission};
use crate::geometry::Point;
pub mod route;

pub use route::{Route, Throttle, Unroute};

/// One thing to do to a page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr, strum::VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    /// Open a URL.
    Goto(Goto),
    /// Click an element.
    Click(Click),
    /// Double-click an element.
    Dblclick(Pointed),
    /// Move the pointer onto an element.
    Hover(Pointed),
    /// Type into a field with real key events.
    Type(Type),
    /// Press a key or a chord, such as Enter or ControlOrMeta+A.
    Press(Press),
    /// Choose options of a select by value or label.
    Select(Select),
    /// Scroll to an element, or by a distance.
    Scroll(Scroll),
    /// Turn the mouse wheel.
    Wheel(Wheel),
    /// Wait for seconds, a load state or a selector.
    Wait(Pause),
    /// Wait for an element to reach a state.
    WaitFor(WaitFor),
    /// Take a picture of the page, without overlays.
    Screenshot(Screenshot),
    /// Run JavaScript in the page.
    Evaluate(Evaluate),
    /// Drag one element onto another.
    Drag(Drag),
    /// Give files to a file input, or to the picker that a control opens.
    Upload(Upload),
    /// Answer a confirm or prompt dialog.
    Dialog(Dialog),
    /// Go back in history.
    Back(Back),
    /// Go forward in history.
    Forward(Forward),
    /// Load the page again.
    Reload(Reload),
    /// Give one origin a user name and password, for HTTP Basic or Digest sign-in.
    HttpAuth(HttpAuth),
    /// Give the page's origin a permission.
    Grant(Grant),
    /// Answer, fail, delay or change the requests that match a pattern, from now on.
    Route(Box<Route>),
    /// Remove routes.
    Unroute(Unroute),
    /// Go offline, or slow the network or the processor, from now on.
    Throttle(Throttle),
    /// Switch to another tab.
    Tab(Tab),
    /// Check an element's text or visibility, the URL, or that some text was never shown.
    Expect(Expect),
}

impl Action {
    pub fn name(&self) -> &'static str {
        self.into()
    }

    /// Whether it only sets up the browser for the steps that follow.
    pub fn is_setup(&self) -> bool {
        matches!(self, Self::HttpAuth(_) | Self::Route(_) | Self::Unroute(_) | Self::Throttle(_))
    }

    pub fn targets_mut(&mut self) -> Vec<&mut Target> {
        match self {
            Self::Click(Click { selector, .. })
            | Self::Dblclick(Pointed { selector })
            | Self::Hover(Pointed { selector })
            | Self::WaitFor(WaitFor { selector, .. })
            | Self::Wait(Pause { wait: Wait::Visible(selector) }) => vec![selector],
            Self::Type(Type { into, .. }) => into.iter_mut().collect(),
            Self::Select(Select { into, .. }) | Self::Upload(Upload { into, .. }) => {
                vec![into]
            }
            Self::Press(Press { selector, .. }) | Self::Wheel(Wheel { selector, .. }) => selector.iter_mut().collect(),
            Self::Scroll(Scroll { to, selector, .. }) => to.iter_mut().chain(selector).collect(),
            Self::Expect(Expect { selector, .. }) | Self::Evaluate(Evaluate { selector, .. }) => {
                selector.iter_mut().collect()
            }
            Self::Drag(Drag { from, to }) => vec![from, to],
            Self::Goto(_) | Self::Wait(_) | Self::Screenshot(_) => Vec::new(),
            Self::Route(_) | Self::Unroute(_) | Self::Throttle(_) => Vec::new(),
            Self::Dialog(_) | Self::Back(_) | Self::Tab(_) => Vec::new(),
            Self::Forward(_) | Self::Reload(_) | Self::HttpAuth(_) | Self::Grant(_) => Vec::new(),
        }
    }

    pub fn targets(&self) -> Vec<Target> {
        self.clone().targets_mut().into_iter().map(|target| target.clone()).collect()
    }

    /// The element that the action is aimed at.
    pub fn target(&self) -> Option<Target> {
        self.targets().into_iter().next()
    }

    pub fn fields(&self) -> crate::Result<serde_json::Map<String, serde_json::Value>> {
        let mut tagged = serde_json::to_value(self).map_err(crate::Error::internal)?;
        serde_json::from_value(tagged[self.name()].take()).map_err(crate::Error::internal)
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-main" = "url"))]
pub struct Goto {
    /// An absolute URL. In a scenario, it may be a path on the site of the variable base_url.
    pub url: String,
    /// How many more times to try after a timeout.
    #[serde(default)]
    pub retries: u32,
    /// The HTTP status to expect. Without it, 400 and above fail the step.
    #[serde(default, skip_serializing_if = "is_default")]
    pub status: Option<u16>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-main" = "selector"))]
pub struct Click {
    pub selector: Target,
    #[serde(default, skip_serializing_if = "is_default")]
    pub button: Button,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-main" = "selector"))]
pub struct Pointed {
    pub selector: Target,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Type {
    /// Without it, the text goes in at the caret of the field that has the focus.
    #[serde(default)]
    pub into: Option<Target>,
    /// Added at the end of what the field holds.
    pub text: String,
    /// Milliseconds between keys.
    #[serde(default)]
    pub delay: f64,
    /// Replace what the field holds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub clear: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-main" = "key"))]
pub struct Press {
    pub key: String,
    /// The element to focus first.
    #[serde(default)]
    pub selector: Option<Target>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Select {
    #[serde(alias = "in")]
    #[schemars(extend("x-aliases" = ["in"]))]
    pub into: Target,
    /// An option's value or label, or a list of them.
    pub value: OneOrMany,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Scroll {
    /// The element to bring into view.
    pub to: Option<Target>,
    /// Pixels down; negative is up.
    pub by: Option<i32>,
    /// The pane to scroll, instead of the window.
    pub selector: Option<Target>,
    /// Pixels to the right.
    pub dx: i32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-main" = "dy"))]
pub struct Wheel {
    /// Pixels down; negative is up.
    pub dy: i32,
    /// Pixels to the right.
    #[serde(default)]
    pub dx: i32,
    /// The element to hover first.
    #[serde(default)]
    pub selector: Option<Target>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-main" = "wait"))]
pub struct Pause {
    pub wait: Wait,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-main" = "selector"))]
pub struct WaitFor {
    pub selector: Target,
    #[serde(default)]
    pub state: ElementState,
    /// How long the element's box must stay the same to count as stable.
    #[serde(default = "WaitFor::default_quiet_ms")]
    pub quiet_ms: u32,
    /// Seconds to wait.
    #[serde(default = "WaitFor::default_timeout")]
    pub timeout: f64,
}

impl WaitFor {
    fn default_quiet_ms() -> u32 {
        200
    }

    fn default_timeout() -> f64 {
        10.0
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ElementState {
    #[default]
    Stable,
    Visible,
    Hidden,
    Attached,
    Detached,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Screenshot {
    /// The whole page rather than the viewport.
    pub full_page: bool,
    /// Where to save a PNG.
    pub path: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-main" = "expression"))]
pub struct Evaluate {
    /// An expression or a function. A promise is awaited.
    pub expression: String,
    /// Passed to the function as one array.
    #[serde(default)]
    pub args: Vec<Value>,
    /// An element, which is the function's first argument, and `element` in an expression.
    #[serde(default, skip_serializing_if = "is_default")]
    pub selector: Option<Target>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Drag {
    pub from: Target,
    pub to: Target,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Upload {
    /// A file input, or a control that opens a file picker.
    #[serde(alias = "selector", alias = "in")]
    #[schemars(extend("x-aliases" = ["selector", "in"]))]
    pub into: Target,
    /// A path, or a list of them.
    #[serde(alias = "file", alias = "path", alias = "paths")]
    #[schemars(extend("x-aliases" = ["file", "path", "paths"]))]
    pub files: OneOrMany,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-main" = "answer"))]
pub struct Dialog {
    #[serde(default)]
    pub answer: Answer,
    /// What to enter into a prompt.
    #[serde(default)]
    pub text: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    #[default]
    Accept,
    Dismiss,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Back {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Forward {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reload {}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-main" = "to"))]
pub struct Tab {
    /// Tabs count from 1, in the order in which they opened.
    pub to: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-main" = "selector"))]
pub struct Expect {
    #[serde(default)]
    pub selector: Option<Target>,
    /// Text that the element, or the field's value, must contain.
    #[serde(default)]
    pub text: Option<String>,
    /// Whether the element must be visible (the default), or hidden or absent.
    #[serde(default)]
    pub visible: Option<bool>,
    /// Text that must not have been on screen at any moment so far. It takes no selector.
    #[serde(default, skip_serializing_if = "is_default")]
    pub never: Option<OneOrMany>,
    /// The path or the whole URL that the page must have. `*` stands for anything but a slash.
    #[serde(default, skip_serializing_if = "is_default")]
    pub url: Option<String>,
}

/// One text, or a list of them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl OneOrMany {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        }
    }
}

/// What an action is aimed at: a selector, a point or a list number.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Target {
    Selector(String),
    /// `x,y` in the viewport. No selector has this shape.
    Point(Point),
    /// A number from a live session's list.
    Listed(u32),
}

impl From<String> for Target {
    fn from(text: String) -> Self {
        let coordinate = |part: &str| part.trim().parse().ok().filter(|number: &f64| number.is_finite());
        match text.split_once(',').and_then(|(x, y)| coordinate(x).zip(coordinate(y))) {
            Some((x, y)) => Self::Point(Point { x, y }),
            None => text.trim().trim_matches(['[', ']']).parse().map_or(Self::Selector(text), Self::Listed),
        }
    }
}

impl From<Target> for String {
    fn from(target: Target) -> Self {
        target.to_string()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Selector(selector) => f.write_str(selector),
            Self::Point(Point { x, y }) => write!(f, "{x},{y}"),
            Self::Listed(number) => write!(f, "[{number}]"),
        }
    }
}

impl JsonSchema for Target {
    fn schema_name() -> Cow<'static, str> {
        "Target".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "description": "A selector, or x,y in the viewport.", "x-selector": true })
    }
}

/// Something to wait for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "WaitValue", into = "WaitValue")]
pub enum Wait {
    Seconds(f64),
    State(LoadState),
    Visible(Target),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum LoadState {
    DomContentLoaded,
    Load,
    /// No traffic for 500 ms.
    NetworkIdle,
}

/// Seconds; `load`, `domcontentloaded` or `networkidle`; or a selector to become visible.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(extend("x-selector" = true))]
enum WaitValue {
    Seconds(f64),
    Text(String),
}

impl From<WaitValue> for Wait {
    fn from(value: WaitValue) -> Self {
        match value {
            WaitValue::Seconds(seconds) => Self::Seconds(seconds),
            WaitValue::Text(text) => match (text.trim().parse::<f64>(), text.trim().parse()) {
                (Ok(seconds), _) if seconds.is_finite() => Self::Seconds(seconds),
                (_, Ok(state)) => Self::State(state),
                _ => Self::Visible(text.into()),
            },
        }
    }
}

impl From<Wait> for WaitValue {
    fn from(wait: Wait) -> Self {
        match wait {
            Wait::Seconds(seconds) => Self::Seconds(seconds),
            Wait::State(state) => Self::Text(state.to_string()),
            Wait::Visible(target) => Self::Text(target.into()),
        }
    }
}

impl JsonSchema for Wait {
    fn schema_name() -> Cow<'static, str> {
        "Wait".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        WaitValue::json_schema(generator)
    }
}
