//! Keeps a tour's clicks from changing data or leaving its origin, whatever the controls are called.

use std::{collections::HashSet, sync::LazyLock};

use clickcast_model::{fixed_regex::fixed, timeline::BlockReason, url_pattern::Subtree};
use regex::Regex;
use serde_json::Value;
use url::Url;

use crate::{frame::FrameId, link_intent::url_is_command};

/// The request guard. It stays on after a tour's first click, whose requests may come late or from another page.
#[derive(Debug, Default)]
pub struct Guard {
    armed: Option<Terms>,
    /// Requests that the start page sent by itself, such as a session refresh. Other pages may send them on load.
    routine: HashSet<(String, String)>,
    /// URLs that the user named, or that were fetched before the first click. Their words are no reason to block them.
    trusted: HashSet<Url>,
    /// The tabs whose present document has been clicked.
    clicked: HashSet<FrameId>,
    /// Pages that no script or redirect may open, unless they are trusted.
    pub excluded: Vec<Subtree>,
}

#[derive(Debug)]
struct Terms {
    /// The page at which the tour began.
    start: Url,
    allow_changes: bool,
}

/// A request that is about to be sent.
pub struct Outgoing<'a> {
    pub method: &'a str,
    pub url: &'a str,
    pub body: &'a str,
    /// It would replace what a tab shows.
    pub navigates_tab: bool,
}

/// Whether a body is GraphQL with nothing but queries in it. One that is sent by its hash alone cannot be told.
fn is_graphql_read(body: &str) -> bool {
    static NOT_SYNTAX: LazyLock<Regex> = LazyLock::new(|| fixed(r#"(?s)""".*?"""|"(?:\\.|[^"\\])*"|#[^\n\r]*"#));
    static OPENS: LazyLock<Regex> = LazyLock::new(|| fixed(r"^\s*(query\b|fragment\b|\{\s*[A-Za-z_.])"));
    static WRITES: LazyLock<Regex> = LazyLock::new(|| fixed(r"\bmutation\b"));
    let reads = |document: &str| {
        let syntax = NOT_SYNTAX.replace_all(document, " ");
        OPENS.is_match(&syntax) && !WRITES.is_match(&syntax)
    };
    let operation_reads = |operation: &Value| operation["query"].as_str().is_some_and(reads);
    match serde_json::from_str(body) {
        Ok(Value::Array(batch)) => !batch.is_empty() && batch.iter().all(operation_reads),
        Ok(operation) => operation_reads(&operation),
        Err(_) => body.contains('{') && reads(body),
    }
}

impl Guard {
    pub fn before_click(&mut self, tab: FrameId, start: Url, allow_changes: bool) {
        self.armed = Some(Terms { start, allow_changes });
        self.clicked.insert(tab);
    }

    pub fn trust(&mut self, mut url: Url) {
        url.set_fragment(None);
        self.trusted.insert(url);
    }

    pub fn document_began(&mut self, frame: &str) {
        self.clicked.remove(frame);
    }

    /// Why the request must not be sent, if it must not.
    pub fn block_reason(&mut self, request: &Outgoing) -> Option<BlockReason> {
        let url = Url::parse(request.url).ok()?;
        let kind = (request.method.to_owned(), url[..url::Position::AfterPath].to_owned());
        let Some(terms) = &self.armed else {
            self.routine.extend((request.method == "POST").then_some(kind));
            if request.method == "GET" {
                self.trust(url);
            }
            return None;
        };
        if request.navigates_tab && url.scheme().starts_with("http") && url.origin() != terms.start.origin() {
            return Some(BlockReason::LeavesOrigin);
        }
        let is_excluded = || self.excluded.iter().any(|subtree| subtree.contains(&url)) && !self.trusted.contains(&url);
        if request.navigates_tab && is_excluded() {
            return Some(BlockReason::Excluded);
        }
        let changes = match request.method {
            "GET" | "HEAD" | "OPTIONS" => {
                (url_is_command(&url, &terms.start) && !self.trusted.contains(&url))
                    || url
                        .query_pairs()
                        .any(|(name, value)| name == "query" && value.trim_start().starts_with("mutation"))
            }
            "POST" => !is_graphql_read(request.body),
            _ => true,
        };
        if !changes || terms.allow_changes || (self.clicked.is_empty() && self.routine.contains(&kind)) {
            return None;
        }
        // Once a click has sent it, it is no routine: the page may keep it and try again.
        self.routine.remove(&kind);
        Some(BlockReason::MayChangeData)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_blocked(method: &str, path: &str, body: &str) -> bool {
        let mut guard = Guard::default();
        guard.before_click(String::new(), Url::parse("https://app.test").unwrap(), false);
        guard
            .block_reason(&Outgoing { method, url: &format!("https://app.test{path}"), body, navigates_tab: false })
            .is_some()
    }

    #[test]
    fn only_reads_get_through() {
        for read in [r#"{"query":"query A { a(x: \"mutation\") }"}"#, r#"[{"query":"{ a }"}]"#, "# mutation\n{ a }"] {
            assert!(!is_blocked("POST", "/graphql", read), "{read}");
        }
        let mixed = r#"[{"query":"{ a }"},{"query":"query A { a } mutation B { b }"}]"#;
        for write in [mixed, r#"{"query":"DELETE FROM a"}"#, r#"{"id":"hash"}"#, "query=x", "", "[]"] {
            assert!(is_blocked("POST", "/graphql", write), "{write}");
        }
        assert!(
            is_blocked("DELETE", "/a", "")
                && is_blocked("GET", "/items/3/delete", "")
                && is_blocked("GET", "/?do=logout", "")
        );
        assert!(!is_blocked("GET", "/blog/how-to-delete-a-branch", "") && !is_blocked("GET", "/docs/remove.html", ""));
    }
}
