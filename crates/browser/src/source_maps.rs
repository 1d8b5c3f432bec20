//! Reads stacks, and finds their places in the app's source files.

use std::{collections::HashMap, fmt, sync::Arc, time::Duration};

use async_trait::async_trait;
use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_model::{patterns, text::cut};
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use sourcemap::{DecodedMap, SourceMap};
use url::Url;

use crate::http;

pub const MAX_SOURCE_BYTES: usize = 64 << 20;
const MAX_FRAMES: usize = 40;
const MAX_MAPS: usize = 64;
/// Past this column a script is minified, and its line alone says nothing.
const MAX_PLAIN_COLUMN: u32 = 400;
const LOOPBACK_TIMEOUT: Duration = Duration::from_secs(2);

patterns! {
    /// `at name (url:1:2)` in Chromium, and `name@url:1:2` elsewhere.
    FRAME = r"(?m)^(?:\s+at (?:async )?(?:([^(\n]*?) \()?|([^@\s]*)@)([a-z][a-z-]*://\S+?):(\d+):(\d+)\)?\s*$";
    MAP_COMMENT = r"^//[#@]\s*sourceMappingURL=(\S+)";
    LIBRARY = r"(^|/)(node_modules|bower_components|@vite)/|/@react-refresh";
    /// A hint, for scripts without a map.
    LIKELY_LIBRARY = r"\.min\.js$|/vendors?[/.~-]";
    SCRIPT_PATH = r"\.([cm]?[jt]sx?|vue|svelte|map)$";
}

#[derive(Debug, Clone, PartialEq)]
pub struct StackFrame {
    pub function: String,
    pub url: String,
    /// Both from 1.
    pub line: u32,
    pub column: u32,
}

pub fn parse_stack(stack: &str) -> Vec<StackFrame> {
    let frame = |found: regex::Captures| {
        let function = found.get(1).or(found.get(2)).map_or("", |name| name.as_str()).into();
        Some(StackFrame {
            function,
            url: found[3].into(),
            line: found[4].parse().ok()?,
            column: found[5].parse().ok()?,
        })
    };
    FRAME.captures_iter(stack).filter_map(frame).take(MAX_FRAMES).collect()
}

/// The frames of a stack as the DevTools Protocol and BiDi send it.
pub fn call_frames(trace: &serde_json::Value) -> Vec<StackFrame> {
    let frame = |frame: &serde_json::Value| {
        let from_one = |name: &str| u32::try_from(frame[name].as_u64()?).ok()?.checked_add(1);
        let (function, url) = (frame["functionName"].as_str()?.into(), frame["url"].as_str()?.into());
        Some(StackFrame { function, url, line: from_one("lineNumber")?, column: from_one("columnNumber")? })
    };
    let frames = trace["callFrames"].as_array().into_iter().flatten().filter_map(frame);
    frames.filter(|frame| !frame.url.is_empty()).take(MAX_FRAMES).collect()
}

/// A frame in its source file.
#[derive(Debug, Clone)]
pub struct Place {
    function: String,
    /// As in `src/Checkout.tsx:88`.
    pub line: String,
    pub is_library: bool,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.function.is_empty() { f.write_str(&self.line) } else { write!(f, "{} ({})", self.function, self.line) }
    }
}

/// Gives the text of a script or of its source map.
#[async_trait]
pub trait SourceLoader: Send + Sync {
    async fn source(&self, url: &Url) -> Option<String>;
}

/// Asks a development server on this machine, for a browser that cannot be asked.
pub struct LoopbackLoader;

#[async_trait]
impl SourceLoader for LoopbackLoader {
    async fn source(&self, url: &Url) -> Option<String> {
        // Asking for a page again might do something.
        let url = Some(url).filter(|url| http::is_loopback(url) && SCRIPT_PATH.is_match(url.path()))?;
        let client = http::direct_client().redirect(reqwest::redirect::Policy::none()).timeout(LOOPBACK_TIMEOUT);
        let response = client.build().ok()?.get(url.clone()).send().await.ok()?.error_for_status().ok()?;
        let is_small = response.content_length().is_none_or(|length| length <= MAX_SOURCE_BYTES as u64);
        if is_small { response.text().await.ok() } else { None }
    }
}

struct LoadedMap {
    map: SourceMap,
    /// What its sources are relative to.
    base: Url,
}

/// By a script's URL. None if it has no map.
#[derive(Default)]
pub struct SourceMaps(Mutex<HashMap<String, Option<Arc<LoadedMap>>>>);

async fn load(script: &str, loader: &dyn SourceLoader) -> Option<LoadedMap> {
    let script = Url::parse(script).ok()?;
    let text = loader.source(&script).await?;
    let named = text.trim_end().lines().rev().take(3).find_map(|line| MAP_COMMENT.captures(line.trim()))?;
    let (json, base) = match named[1].strip_prefix("data:").and_then(|data| data.split_once(',')) {
        Some((kind, data)) if kind.ends_with(";base64") => (BASE64_STANDARD.decode(data).ok()?, script),
        Some((_, data)) => (percent_decode_str(data).collect(), script),
        None => {
            let url = script.join(&named[1]).ok().filter(|url| url.origin() == script.origin())?;
            (loader.source(&url).await?.into_bytes(), url)
        }
    };
    let decode = move || match sourcemap::decode_slice(&json).ok()? {
        DecodedMap::Regular(map) => Some(map),
        DecodedMap::Index(index) => index.flatten().ok(),
        DecodedMap::Hermes(_) => None,
    };
    let mut map = tokio::task::spawn_blocking(decode).await.ok()??;
    (0..map.get_source_count()).for_each(|source| map.set_source_contents(source, None));
    Some(LoadedMap { map, base })
}

pub fn path_of(url: &Url) -> String {
    let path = percent_decode_str(url.path()).decode_utf8_lossy();
    if path == "/" { path.into() } else { path.trim_start_matches('/').into() }
}

impl SourceMaps {
    /// The scripts of a stack whose maps have not been looked for. `pages` are URLs of documents, which have none.
    pub fn unknown(&self, stack: &[StackFrame], pages: &[String]) -> Vec<String> {
        let (known, mut urls) = (self.0.lock(), Vec::new());
        for StackFrame { url, .. } in stack {
            let is_page = pages.iter().any(|page| page.split('#').next() == url.split('#').next());
            if url.starts_with("http")
                && !(is_page || LIBRARY.is_match(url) || known.contains_key(url) || urls.contains(url))
            {
                urls.push(url.clone());
            }
        }
        urls
    }

    pub async fn load(&self, script: String, loader: &dyn SourceLoader) {
        let map = load(&script, loader).await.map(Arc::new);
        let known = &mut *self.0.lock();
        if known.len() >= MAX_MAPS {
            known.clear();
        }
        known.insert(script, map);
    }

    /// For a script that is fetched again, and may have been edited.
    pub fn forget(&self, script: &str) {
        self.0.lock().remove(script);
    }

    /// `origin` is the page's. A script from elsewhere counts as a library if the stack has one of the page's own.
    pub fn places(&self, stack: &[StackFrame], origin: Option<&url::Origin>) -> Vec<Place> {
        let is_foreign = |url: &Url| url.scheme().starts_with("http") && Some(&url.origin()) != origin;
        let frames: Vec<_> = stack.iter().filter_map(|frame| Some((frame, Url::parse(&frame.url).ok()?))).collect();
        let has_own = frames.iter().any(|(_, url)| !is_foreign(url));
        let place = |(frame, url): &(&StackFrame, Url)| {
            let loaded = self.0.lock().get(&frame.url).cloned().flatten();
            let mapped = loaded.as_ref().and_then(|loaded| {
                let LoadedMap { map, base } = &**loaded;
                let line = frame.line.checked_sub(1)?;
                let token =
                    map.lookup_token(line, frame.column.saturating_sub(1)).filter(|own| own.get_dst_line() == line)?;
                let path = path_of(&base.join(token.get_source()?).ok()?);
                let is_library = LIBRARY.is_match(&path) || map.ignore_list().any(|&id| id == token.get_src_id());
                Some((format!("{path}:{}", token.get_src_line() + 1), is_library))
            });
            let (line, is_library) = mapped.unwrap_or_else(|| {
                let column = if frame.column > MAX_PLAIN_COLUMN { format!(":{}", frame.column) } else { String::new() };
                let is_library = LIBRARY.is_match(url.path()) || LIKELY_LIBRARY.is_match(url.path());
                (format!("{}:{}{column}", path_of(url), frame.line), is_library || (has_own && is_foreign(url)))
            });
            Place { function: cut(&frame.function, 80), line: cut(&line, 300), is_library }
        };
        frames.iter().map(place).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stack_is_read_in_each_engines_form() {
        let stack = "Error: see http://a.test/b.js:1:1\n    at total (http://a.test:81/a.js?t=1:2:14)\n    \
            at Object.apply (<anonymous>:1:9)\n    at async http://a.test/(shop)/b.js:3:4\nload@http://a.test/c.js:5:6";
        let frames: Vec<_> =
            parse_stack(stack).iter().map(|own| format!("{} {} {}", own.function, own.url, own.line)).collect();
        assert_eq!(
            frames,
            ["total http://a.test:81/a.js?t=1 2", " http://a.test/(shop)/b.js 3", "load http://a.test/c.js 5"]
        );
    }
}
