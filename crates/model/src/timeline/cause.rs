//! What led to a brief text, a shift or an exception.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{cut, duration, plain};

/// File names that a project has many of, and which are given with their folder.
const COMMON_STEMS: [&str; 6] = ["index", "page", "+page", "layout", "+layout", "route"];

/// Each part is there only if it is known.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cause {
    /// The request whose answer or failure led to it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<CausingRequest>,
    /// The delay of the timer that led to it, after any request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timer_ms: Option<f64>,
    /// The file and line of the app's own code that threw the exception, or else set the timer or sent the request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CausingRequest {
    pub method: String,
    pub url: String,
    /// Null if no answer came.
    pub status: Option<u16>,
}

/// A source file's name and line, without the folders that say nothing.
pub fn short_place(place: &str) -> &str {
    let mut starts = place.rmatch_indices('/').map(|(at, _)| at + 1);
    let name = &place[starts.next().unwrap_or(0)..];
    let stem = name.split(['.', ':']).next().unwrap_or_default();
    if stem.is_empty() || COMMON_STEMS.contains(&stem) { &place[starts.next().unwrap_or(0)..] } else { name }
}

/// As in `after POST /api/pay 402, from Checkout.tsx:88`.
impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let request = self.request.as_ref().map(|CausingRequest { method, url, status }| {
            let path = url::Url::parse(url).map_or_else(|_| url.clone(), |url| url.path().to_owned());
            format!(
                "{} {} {}",
                cut(method, 12),
                cut(&path, 80),
                status.map_or("failed".into(), |code| code.to_string())
            )
        });
        let timer = self.timer_ms.map(|ms| format!("a timer of {}", duration(ms / 1e3)));
        let work: Vec<_> = request.into_iter().chain(timer).collect();
        let after = (!work.is_empty()).then(|| format!("after {}", work.join(" and ")));
        let from = self.line.as_ref().map(|line| format!("from {}", cut(short_place(line), 80)));
        f.write_str(&plain(&after.into_iter().chain(from).collect::<Vec<_>>().join(", ")))
    }
}
