//! Finds the kept answer to a request. A page seldom sends quite the same request twice.

use std::collections::HashMap;

use clickcast_model::{
    secret::REDACTED,
    traffic::{Body, Exchange, Operation},
};
use percent_encoding::percent_decode_str;
use url::Url;

use crate::{http::is_loopback, link_intent::is_id};

/// A number this long in a query is a time or a random one, and no page or record.
const MIN_NONCE_DIGITS: usize = 10;

/// The answers of a HAR file or of a run.
pub struct KeptAnswers {
    pub exchanges: Vec<Exchange>,
    by_key: HashMap<Key, Vec<(usize, Url)>>,
}

/// What two requests must share for the answer of one to serve the other.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    method: String,
    /// None for loopback, whose port changes from run to run.
    origin: Option<url::Origin>,
    path: String,
    operation: Option<Operation>,
}

fn is_redacted(text: &str) -> bool {
    percent_decode_str(text).decode_utf8_lossy().contains(REDACTED)
}

/// The path with `*` for each segment that is an id.
pub fn without_ids(path: &str) -> String {
    let is_variable = |segment: &str| (is_id(segment) && !segment.contains('.')) || is_redacted(segment);
    path.split('/').map(|segment| if is_variable(segment) { "*" } else { segment }).collect::<Vec<_>>().join("/")
}

fn key(exchange: &Exchange, url: &Url) -> Key {
    let origin = (!is_loopback(url)).then(|| url.origin());
    Key { method: exchange.method.clone(), origin, path: without_ids(url.path()), operation: exchange.operation() }
}

fn is_nonce(value: &str) -> bool {
    let digits = value.chars().filter(char::is_ascii_digit).count();
    digits >= MIN_NONCE_DIGITS && value.chars().all(|letter| letter.is_ascii_digit() || ".-:TZ".contains(letter))
}

/// Whether two URLs with one key differ only by times, random numbers and redacted secrets.
fn is_same_resource(kept: &Url, sent: &Url) -> bool {
    let is_alike = |kept: &str, sent: &str| kept == sent || is_redacted(kept) || (is_nonce(kept) && is_nonce(sent));
    let (own, other): (Vec<_>, Vec<_>) = (kept.query_pairs().collect(), sent.query_pairs().collect());
    kept.path().split('/').zip(sent.path().split('/')).all(|(kept, sent)| kept == sent || is_redacted(kept))
        && own.len() == other.len()
        && own.iter().zip(&other).all(|(kept, sent)| is_alike(&kept.0, &sent.0) && is_alike(&kept.1, &sent.1))
}

/// How well a kept request stands for a new one; lower is better. None if it cannot.
fn distance(kept: &Exchange, kept_url: &Url, sent: &Exchange, url: &Url) -> Option<(u8, bool, bool)> {
    let by_url = match () {
        () if (kept_url.path(), kept_url.query()) == (url.path(), url.query()) => 0,
        () if is_same_resource(kept_url, url) => 1,
        // A page may make up the id of what it writes. What it reads under another id is another thing.
        () if sent.is_write() => 2,
        () => return None,
    };
    Some((by_url, kept_url.origin() != url.origin(), kept.request.bytes() != sent.request.bytes()))
}

impl KeptAnswers {
    pub fn new(exchanges: Vec<Exchange>) -> Self {
        let mut by_key = HashMap::<_, Vec<_>>::new();
        for (position, exchange) in exchanges.iter().enumerate() {
            let is_bodiless_cache_hit = exchange.status == Some(304) && exchange.response.bytes().is_empty();
            let is_usable = exchange.response.body != Body::Lost && !is_bodiless_cache_hit;
            if let Some(url) = Url::parse(&exchange.url).ok().filter(|_| is_usable) {
                by_key.entry(key(exchange, &url)).or_default().push((position, url));
            }
        }
        Self { exchanges, by_key }
    }

    /// The position of the answer. Equal requests get theirs in order, from the latest step that has begun.
    pub(super) fn find(&self, sent: &Exchange, url: &Url, step: usize, used: &[bool]) -> Option<usize> {
        let alike = self.by_key.get(&key(sent, url))?.iter();
        let mut found: Vec<_> =
            alike.filter_map(|(at, own)| Some((distance(&self.exchanges[*at], own, sent, url)?, *at))).collect();
        let nearest = found.iter().map(|(distance, _)| *distance).min()?;
        found.retain(|(distance, _)| *distance == nearest);
        // One that the page gave up, as for a newer search, counts only if none was answered.
        if found.iter().any(|(_, at)| self.exchanges[*at].status.is_some()) {
            found.retain(|(_, at)| !super::was_given_up(&self.exchanges[*at]));
        }
        let step_of = |at: &usize| self.exchanges[*at].steps[0];
        let positions = found.iter().map(|(_, at)| at);
        let chosen = positions.clone().map(step_of).filter(|&own| own <= step).max();
        let chosen = chosen.or_else(|| positions.clone().map(step_of).min())?;
        let mut in_step = positions.filter(|at| step_of(at) == chosen);
        in_step.clone().find(|at| !used[**at]).or_else(|| in_step.next_back()).copied()
    }
}

#[cfg(test)]
mod tests {
    use clickcast_model::traffic::Message;

    use super::*;

    fn exchange(line: &str, step: usize) -> Exchange {
        let parts: Vec<_> = line.splitn(3, ' ').collect();
        let url = if parts[1].starts_with('/') { format!("http://localhost:1{}", parts[1]) } else { parts[1].into() };
        let request = Message::new(Vec::new(), parts.get(2).unwrap_or(&""));
        Exchange { status: Some(200), steps: [step; 2], ..Exchange::new(parts[0], &url, "fetch", request) }
    }

    #[test]
    fn an_answer_serves_only_a_request_for_the_same_thing() {
        let kept = [
            ("GET /cart", 0),
            ("GET /cart", 2),
            ("GET /items/1?page=1&_=1736942400000", 0),
            ("PUT /notes/a81f3c77", 1),
            (r#"POST /graphql {"query":"query A { a }"}"#, 0),
            ("GET /me?token=«redacted»", 0),
        ];
        let kept = KeptAnswers::new(kept.map(|(line, step)| exchange(line, step)).into());
        for (line, step, expected) in [
            ("GET /cart", 1, Some(0)),
            ("GET http://127.0.0.1:2/cart", 3, Some(1)),
            ("GET http://other.test/cart", 0, None),
            ("GET /items/1?page=1&_=1736942499999", 0, Some(2)),
            ("GET /items/1?page=2&_=1736942400000", 0, None),
            ("GET /items/2?page=1&_=1736942400000", 0, None),
            ("PUT /notes/99b0e1d2 text", 1, Some(3)),
            (r#"POST /graphql {"query":"query A { a }","variables":{}}"#, 0, Some(4)),
            (r#"POST /graphql {"query":"query B { b }"}"#, 0, None),
            ("GET /me?token=abc", 0, Some(5)),
        ] {
            let sent = exchange(line, step);
            assert_eq!(kept.find(&sent, &Url::parse(&sent.url).unwrap(), step, &[false; 6]), expected, "{line}");
        }
    }
}
