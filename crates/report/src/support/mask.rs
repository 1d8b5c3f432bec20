//! Keeps the shape of a sidecar's values and drops their content. A text is hidden unless a rule here lets it through.

use std::sync::LazyLock;

use clickcast_model::{action::Action, redact::REDACTED, secret::looks_like_token};
use regex::{Captures, Regex};
use serde_json::Value;
use strum::VariantNames;
use url::Url;

#[rustfmt::skip]
const OUR_WORDS: &[&str] = &[
    "ok", "failed", "skipped", "chromium", "firefox", "webkit", "load", "domcontentloaded", "networkidle", "stable",
    "visible", "hidden", "attached", "detached", "left", "right", "middle", "Enter", "Tab", "Escape", "Backspace",
    "Delete", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Home", "End", "PageUp", "PageDown",
];

/// An engine that takes no page text, a quoted part, or the start of an unquoted value, which has no certain end.
static SELECTOR_PART: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?s)(?<engine>(?:^|>>)\s*(?:role|nth|css|xpath)=)",
        r#"|(?<quoted>"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?)"#,
        r#"|(?<opening>=|:(?:has-)?text[a-z-]*\()\s*[^"'\s].*"#,
        // A regular expression or a template in a locator such as `getByText(/a/)`.
        r"|(?<argument>[(:,]\s*)[/`].*",
    ))
    .expect("a fixed pattern")
});

pub fn text(text: &str) -> String {
    format!("«redacted, {} chars»", text.chars().count())
}

pub fn url(given: &str) -> String {
    let Some(url) = Url::parse(given).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "file")) else {
        return "«redacted url»".into();
    };
    let host = match url.domain() {
        Some(domain) => {
            let name = domain.rsplit_once('.').map_or(domain, |(name, _)| name);
            let labels = name.split('.').map(|label| if looks_like_token(label) { "*" } else { label });
            labels.chain(["example"]).collect::<Vec<_>>().join(".")
        }
        None if url.has_host() => "address.example".into(),
        None => String::new(),
    };
    let path: Vec<_> = url.path().split('/').map(|segment| if segment.is_empty() { "" } else { "*" }).collect();
    format!("{}://{host}{}{}", url.scheme(), path.join("/"), url.query().map_or("", |_| "?…"))
}

fn selector(selector: &str) -> String {
    let masked = SELECTOR_PART.replace_all(selector, |found: &Captures| match found.name("engine") {
        Some(engine) => engine.as_str().to_owned(),
        None => match found.name("opening").or(found.name("argument")) {
            Some(opening) => format!("{}{REDACTED}", opening.as_str()),
            None => format!("\"{REDACTED}\""),
        },
    });
    if looks_like_token(&masked) { text(selector) } else { masked.into_owned() }
}

fn is_failure_notice(text: &str) -> bool {
    text.strip_prefix("scenario failed at step ").is_some_and(|step| step.parse::<usize>().is_ok())
}

/// Masks `value`, which stands under `key`.
pub fn value(key: &str, value: &mut Value) {
    match (key, &mut *value) {
        (_, Value::Null | Value::Bool(_)) | ("error_code" | "skip_reason", _) => {}
        // The user's own data, in which even a number or a key may be private.
        ("args", Value::Array(_)) | ("text" | "value", Value::Number(_) | Value::Object(_)) => {
            *value = text(&value.to_string()).into();
        }
        (_, Value::Number(_)) => {}
        (_, Value::Array(items)) => items.iter_mut().for_each(|item| self::value(key, item)),
        (_, Value::Object(fields)) => fields.iter_mut().for_each(|(key, field)| self::value(key, field)),
        (_, Value::String(content)) => {
            let word = content.as_str();
            *content = match key {
                "url" | "url_after" | "path" | "network_failed" => url(word),
                "action" if Action::VARIANTS.contains(&word) => return,
                "status" | "engine" | "wait" | "state" | "button" | "key" if OUR_WORDS.contains(&word) => return,
                "warnings" if is_failure_notice(word) => return,
                "selector" | "into" | "from" | "to" | "wait" => selector(word),
                _ => text(word),
            };
        }
    }
}
