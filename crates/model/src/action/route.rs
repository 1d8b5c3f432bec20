//! The actions that control a page's network: routes and throttling.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::OneOrMany;
use crate::{Result, header, text::plain};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-main" = "url"))]
pub struct Route {
    /// A path or a whole URL. `*` stands for anything but a slash, and `**` for anything.
    pub url: String,
    /// Only requests with this method.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// Only requests whose body holds this text, such as the name of a GraphQL operation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub containing: Option<String>,
    /// Only so many requests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub times: Option<u32>,
    /// Answer with this status, in place of the server.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// Answer with this text or JSON, in place of the server.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<Payload>,
    /// The headers of that answer, each as "Name: value".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub headers: Option<OneOrMany>,
    /// Fail as a lost connection does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fail: bool,
    /// Milliseconds to hold the request for first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delay_ms: Option<u32>,
    /// Send the request to this path or URL instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request_url: Option<String>,
    /// Send these headers with it, each as "Name: value". One with no value is removed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request_headers: Option<OneOrMany>,
    /// Send this text or JSON as its body.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request_body: Option<Payload>,
}

/// A body. Text stays as it is, and any other value is written as JSON.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "Value")]
pub struct Payload(pub String);

impl From<Value> for Payload {
    fn from(value: Value) -> Self {
        Self(if let Value::String(text) = value { text } else { value.to_string() })
    }
}

impl JsonSchema for Payload {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Payload".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "x-json": true, "tsType": "unknown" })
    }
}

impl Payload {
    pub fn media_type(&self) -> &'static str {
        match self.0.trim_start() {
            text if serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() => "application/json",
            text if text.starts_with('<') => "text/html; charset=utf-8",
            _ => "text/plain; charset=utf-8",
        }
    }
}

pub fn header_pairs(lines: Option<&OneOrMany>) -> Result<Vec<(String, String)>> {
    lines.into_iter().flat_map(OneOrMany::as_slice).map(|line| header::parse(line)).collect()
}

impl Route {
    pub fn answers(&self) -> bool {
        self.status.is_some() || self.body.is_some()
    }

    pub fn changes_request(&self) -> bool {
        self.request_url.is_some() || self.request_headers.is_some() || self.request_body.is_some()
    }

    /// As in `POST /api/pay: held 2000 ms, answered 500`.
    pub fn describe(&self) -> String {
        let effects = [
            self.delay_ms.map(|delay| format!("held {delay} ms")),
            self.answers().then(|| format!("answered {}", self.status.unwrap_or(200))),
            self.fail.then(|| "failed".into()),
            self.changes_request().then(|| "changed".into()),
        ];
        let method = self.method.as_ref().map(|method| format!("{} ", method.to_uppercase())).unwrap_or_default();
        let effects: Vec<_> = effects.into_iter().flatten().collect();
        plain(&format!("{method}{}: {}", self.url, effects.join(", ")))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[schemars(extend("x-main" = "url"))]
pub struct Unroute {
    /// The `url` of the routes to remove. Default: all of them.
    pub url: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[schemars(extend("x-main" = "network"))]
pub struct Throttle {
    /// Default: off.
    pub network: NetworkSpeed,
    /// How many times slower the processor is. Default: 1.
    pub cpu: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum NetworkSpeed {
    #[default]
    Off,
    Offline,
    #[serde(rename = "3g")]
    #[strum(serialize = "3g")]
    Slow3g,
    #[serde(rename = "slow-4g")]
    #[strum(serialize = "slow-4g")]
    Slow4g,
    #[serde(rename = "4g")]
    #[strum(serialize = "4g")]
    Fast4g,
}

impl NetworkSpeed {
    /// The latency in milliseconds, and the bytes a second down and up, as Chrome's DevTools has them.
    pub fn limits(self) -> Option<(f64, f64, f64)> {
        match self {
            Self::Off | Self::Offline => None,
            Self::Slow3g => Some((2000.0, 50_000.0, 50_000.0)),
            Self::Slow4g => Some((562.5, 180_000.0, 84_375.0)),
            Self::Fast4g => Some((165.0, 1_012_500.0, 168_750.0)),
        }
    }
}
