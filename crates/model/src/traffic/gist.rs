//! What an answer says of its failure, in one line.

use serde_json::Value;

use super::{Exchange, Strictness, json_in, redact_text};
use crate::redact::Redactor;

/// JSON up to this length is shown whole.
const SHORT: usize = 160;
/// A longer answer is data, and reading it would slow every reply.
const MAX_BYTES: usize = 256 << 10;
/// Where APIs put their explanation. Without one of these, the answer's start is shown.
const MESSAGE_KEYS: [&str; 7] = ["errors", "error", "detail", "message", "error_description", "msg", "title"];

crate::patterns! {
    UNSEEN = r"(?is)<(?:script|style|head)\b.*?</(?:script|style|head)>";
    HEADING = r"(?is)<(?:title|h1|pre)\b[^>]*>(.*?)(?:</(?:title|h1|pre)>|<br)";
    TAG = r"<[^>]*>";
    /// What only repeats the status.
    STATUS_PHRASE = r"(?i)^\W*(?:(?:error|message|detail|status|code|statuscode|\d{3}|bad request|unauthorized|forbidden"
        r"|(?:page |file )?not found|internal server error|bad gateway|service unavailable)\W*)*$";
}

#[derive(Debug, Clone, PartialEq)]
pub enum Gist {
    /// The answer had an error status, and said this.
    Failure(String),
    /// The messages of GraphQL errors, in an answer whose status says that all is well.
    GraphQl(Vec<String>),
}

fn graphql_errors(answer: &Value) -> Vec<String> {
    match answer {
        Value::Array(batch) => batch.iter().flat_map(graphql_errors).collect(),
        Value::Object(fields) if fields.keys().all(|key| matches!(key.as_str(), "data" | "errors" | "extensions")) => {
            let errors = answer["errors"].as_array().into_iter().flatten();
            errors.filter_map(|error| error["message"].as_str().map(str::to_owned)).collect()
        }
        _ => Vec::new(),
    }
}

fn explanation(answer: &Value) -> String {
    let whole = answer.as_str().map_or_else(|| answer.to_string(), str::to_owned);
    let parts = MESSAGE_KEYS.iter().filter_map(|key| answer.get(key)).filter(|part| !part.is_null());
    let parts: Vec<_> = parts.map(explanation).filter(|part| !STATUS_PHRASE.is_match(part)).collect();
    match answer.get(0) {
        _ if whole.len() <= SHORT => whole,
        Some(first) => explanation(first),
        None if parts.is_empty() => whole,
        None => parts.join("; "),
    }
}

fn words_of_page(markup: &str) -> String {
    let words = |markup: &str| TAG.replace_all(markup, " ").split_whitespace().collect::<Vec<_>>().join(" ");
    let mut headings: Vec<_> = HEADING.captures_iter(markup).take(3).map(|found| words(&found[1])).collect();
    headings.retain(|heading| !STATUS_PHRASE.is_match(heading));
    headings.dedup();
    if headings.is_empty() { words(&UNSEEN.replace_all(markup, " ")) } else { headings.join("; ") }
}

impl Exchange {
    /// It is redacted, and not cut. None if the answer adds nothing to its status.
    pub fn gist(&self, redactor: &dyn Fn() -> Redactor) -> Option<Gist> {
        let text = self.response.text().filter(|text| self.is_scripted() && text.len() <= MAX_BYTES)?;
        let redactor = || {
            let mut redactor = redactor();
            // An answer may repeat the request's credentials.
            self.teach(&mut redactor);
            redactor
        };
        let hidden = || redact_text(text, Strictness::KeepsMessages, &redactor());
        if self.status? < 400 {
            let has_errors = text.contains("\"errors\"") && !graphql_errors(&json_in(text)?).is_empty();
            return has_errors.then(|| Some(Gist::GraphQl(graphql_errors(&json_in(&hidden())?))))?;
        }
        let text = hidden();
        let gist = match json_in(&text) {
            Some(json) => explanation(&json),
            None if text.trim_start().starts_with('<') => redactor().text(&words_of_page(&text)),
            None => text.split_whitespace().collect::<Vec<_>>().join(" "),
        };
        (!STATUS_PHRASE.is_match(&gist)).then_some(Gist::Failure(gist))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::traffic::Message;

    fn gist(status: u16, body: &str) -> Option<Gist> {
        let mut exchange = Exchange::new("POST", "http://a.test/", "fetch", Message::default());
        (exchange.status, exchange.response) = (Some(status), Message::new(Vec::new(), body));
        exchange.gist(&Redactor::default)
    }

    #[test]
    fn a_gist_is_what_adds_to_the_status() {
        let long = format!(r#"{{"trace":"{}","error":"Bad Request","message":"qty is 0"}}"#, "x ".repeat(99));
        for (body, expected) in [
            (r#"{ "qty": ["must be a number"] }"#, r#"{"qty":["must be a number"]}"#),
            (&long, "qty is 0"),
            ("<title>Error</title><pre>TypeError: a is null<br> at b</pre>", "TypeError: a is null"),
        ] {
            assert_eq!(gist(400, body), Some(Gist::Failure(expected.into())));
        }
        for body in ["", "Not found", r#"{"detail":"Not Found"}"#, "<h1>404 Not Found</h1>"] {
            assert_eq!(gist(404, body), None, "{body}");
        }
    }

    #[test]
    fn only_graphql_errors_make_a_success_news() {
        assert_eq!(gist(200, r#"[{"data":null,"errors":[{"message":"No"}]}]"#), Some(Gist::GraphQl(vec!["No".into()])));
        for body in [r#"{"errors":[]}"#, r#"{"page":1,"errors":[{"message":"a row of a log"}]}"#] {
            assert_eq!(gist(200, body), None);
        }
    }
}
