//! Reading and checking one setting. No message repeats a value, which may be a secret.

use std::sync::LazyLock;

use serde_json::Value;
use url::Url;

use super::{Options, ReelSize, RunningBrowser, devices, repeatable};
use crate::{
    Error, Result,
    field::{self, Field, Shape},
    geometry::Size,
    header,
    redact::REDACTED,
    spelling,
    url_pattern::UrlPattern,
};

pub const MIN_SIDE: u32 = 16;
/// The maximum side of an image, in device pixels.
pub const MAX_SIDE: u32 = 7680;

static KEYS: LazyLock<Vec<Field>> = LazyLock::new(|| {
    // A seed is a number or a word, which `read_text` tells apart.
    let shaped = |key: Field| if key.name == "seed" { Field { shape: Shape::Text, ..key } } else { key };
    field::fields_of(&field::inline_schema::<Options>()).into_iter().map(shaped).collect()
});

pub fn keys() -> &'static [Field] {
    &KEYS
}

pub fn key(name: &str) -> Result<&'static Field> {
    field::find(keys(), name).ok_or_else(|| {
        Error::invalid(format!("`{name}` is not a setting")).hint(spelling::suggestion(name, &field::names(keys())))
    })
}

/// Reads a setting from text, as an environment variable or `config set` gives it.
pub fn read_text(key: &Field, text: &str) -> Result<Value> {
    if key.name == "header" {
        return read_list(key, split_headers(text)?);
    }
    let text = text.trim();
    if key.name == "mask" {
        // A selector may begin with a bracket too, but then does not parse as a JSON array of strings.
        return read_list(key, serde_json::from_str(text).unwrap_or_else(|_| text.lines().map(Into::into).collect()));
    }
    if key.name == "seed" {
        return Ok(repeatable::seed(text)?.value().map_or_else(|| text.into(), |&number| number.into()));
    }
    match key.name.as_str() {
        "viewport" => viewport(text).map(drop),
        "size" => reel_size(text).map(drop),
        "device" => devices::device(text).map(drop),
        "lang" => lang(text).map(drop),
        "now" => repeatable::now(text).map(drop),
        "timezone" => repeatable::timezone(text).map(drop),
        "css" => repeatable::css_file(text).map(drop),
        "proxy" => proxy(text).map(drop),
        "cdp" => cdp(text).map(drop),
        "header_host" => hosts(text).map(drop),
        "grid_color" => color(text).map(drop),
        "har_only" => UrlPattern::of_requests("har_only", text).map(drop),
        name @ ("state" | "browser_path" | "har") if text.contains(char::is_control) => {
            Err(Error::invalid(format!("`{name}` holds a tab, a line break or another control character"))
                .hint("A backslash starts an escape inside \"…\". Write the path with /."))
        }
        name if text.is_empty() => Err(Error::invalid(format!("`{name}` is empty"))),
        _ => Ok(()),
    }?;
    key.read(text)
}

/// Reads a setting that was given as a list.
pub fn read_list(key: &Field, items: Vec<String>) -> Result<Value> {
    if key.name == "mask" {
        return Ok(items.iter().map(|selector| selector.trim()).filter(|selector| !selector.is_empty()).collect());
    }
    if key.name != "header" {
        let error = key.mismatch();
        return Err(if key.name == "viewport" { error.hint("Write it as 1280x800.") } else { error });
    }
    items.iter().try_for_each(|line| header::parse(line).map(drop))?;
    Ok(items.into())
}

/// Splits text into headers: a JSON array, one header a line, or headers between semicolons.
fn split_headers(text: &str) -> Result<Vec<String>> {
    let text = text.trim();
    if text.starts_with('[') {
        return serde_json::from_str(text).map_err(|_| {
            Error::invalid("`header` is not a JSON array of texts")
                .hint(r#"Write it as ["Name: value", "Other: value"]."#)
        });
    }
    let separator = if text.contains('\n') { '\n' } else { ';' };
    let mut headers: Vec<String> = Vec::new();
    for part in text.split(separator).filter(|part| !part.trim().is_empty()) {
        match headers.last_mut() {
            // `Cookie: a=1; b=2` is one header.
            Some(last) if separator == ';' && header::parse(part).is_err() => last.extend([";", part]),
            _ => headers.push(part.trim().to_owned()),
        }
    }
    Ok(headers)
}

fn side(digits: &str) -> Option<u32> {
    digits.trim().parse().ok().filter(|side| (MIN_SIDE..=MAX_SIDE).contains(side))
}

fn size(text: &str) -> Option<Size> {
    let (width, height) = text.split_once(['x', 'X', '×'])?;
    Some(Size { width: side(width)?, height: side(height)? })
}

pub(super) fn viewport(text: &str) -> Result<Size> {
    size(text).ok_or_else(|| {
        Error::invalid(format!("`viewport` must be WIDTHxHEIGHT, each from {MIN_SIDE} to {MAX_SIDE}"))
            .hint("Write it as 1280x800.")
    })
}

pub(super) fn reel_size(text: &str) -> Result<ReelSize> {
    side(text).map(ReelSize::Width).or_else(|| size(text).map(ReelSize::Exact)).ok_or_else(|| {
        Error::invalid(format!("`size` must be WIDTH or WIDTHxHEIGHT, each from {MIN_SIDE} to {MAX_SIDE}"))
            .hint("Write it as 1920 or 1920x1080.")
    })
}

pub(super) fn lang(text: &str) -> Result<String> {
    let tag = text.replace('_', "-");
    let is_subtag = |part: &str| (1..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let language = tag.split('-').next().unwrap_or_default();
    if tag.split('-').all(is_subtag) && (2..=3).contains(&language.len()) {
        return Ok(tag);
    }
    Err(Error::invalid("`lang` must be a language tag").hint("Write it as en, de-DE or zh-Hant-TW."))
}

/// A URL with a host and one of `schemes`. The scheme is http if it is left out.
fn address(text: &str, schemes: &[&str]) -> Option<Url> {
    let url = if text.contains("://") { Url::parse(text) } else { Url::parse(&format!("http://{text}")) };
    url.ok().filter(|url| url.has_host() && schemes.contains(&url.scheme()))
}

pub(super) fn proxy(text: &str) -> Result<Url> {
    let is_bare = |url: &Url| matches!(url.path(), "" | "/") && url.query().is_none() && url.fragment().is_none();
    address(text, &["http", "https", "socks4", "socks5"]).filter(is_bare).ok_or_else(|| {
        Error::invalid("`proxy` must be an http, https, socks4 or socks5 address")
            .hint("Write it as http://user:password@host:3128, percent-encoding any of / ? # in the password.")
    })
}

pub(super) fn cdp(text: &str) -> Result<RunningBrowser> {
    let text = if text.parse::<u16>().is_ok() { &format!("127.0.0.1:{text}") } else { text };
    let is_path = text.starts_with(['/', '.', '~']) || text.contains('\\') || text.ends_with("DevToolsActivePort");
    match () {
        () if text.eq_ignore_ascii_case("auto") => Ok(RunningBrowser::Auto),
        () if is_path && !text.contains("://") => Ok(RunningBrowser::Path(text.into())),
        () => address(text, &["http", "https", "ws", "wss"]).map(RunningBrowser::Url).ok_or_else(|| {
            Error::invalid("`cdp` must be auto, a port, an http or ws URL, or a path")
                .hint("Write it as auto, 9222, wss://example.com/browser or ./profile.")
        }),
    }
}

/// Host names in lower case, without ports or leading dots.
pub(super) fn hosts(text: &str) -> Result<Vec<String>> {
    let host = |part: &str| {
        let url = address(part.trim().trim_start_matches("*.").trim_start_matches('.'), &["http", "https"])?;
        url.host_str().filter(|host| !host.contains('*')).map(str::to_owned)
    };
    text.split(',').map(host).collect::<Option<_>>().ok_or_else(|| {
        Error::invalid("`header_host` must be host names, separated by commas").hint("Write it as api.example.com.")
    })
}

pub(super) fn color(text: &str) -> Result<[u8; 4]> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    let number = u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'));
    match (number, digits.len()) {
        (Some(rgb), 6) => Ok((rgb << 8 | 0xFF).to_be_bytes()),
        (Some(rgba), 8) => Ok(rgba.to_be_bytes()),
        _ => {
            Err(Error::invalid("`grid_color` must be 6 or 8 hex digits")
                .hint("Write it as \"#FF0000\" or \"#FF000080\"."))
        }
    }
}

/// A checked value as it may be shown, without header values, credentials or tokens.
pub fn without_secrets(key: &str, value: &Value) -> Value {
    let text = value.as_str().unwrap_or_default();
    let url = match (key, value) {
        ("header", Value::Array(lines)) => {
            let headers = lines.iter().filter_map(|line| header::parse(line.as_str()?).ok());
            return headers.map(|(name, _)| format!("{name}: {REDACTED}")).collect();
        }
        ("proxy", _) => proxy(text).ok(),
        ("cdp", _) => match cdp(text) {
            Ok(RunningBrowser::Url(url)) => Some(url),
            _ => None,
        },
        _ => None,
    };
    let Some(url) = url else { return value.clone() };
    let credentials = if url.authority().contains('@') { format!("{REDACTED}@") } else { String::new() };
    let rest = if url.path().len() > 1 || url.query().is_some() { format!("/{REDACTED}") } else { String::new() };
    format!("{}://{credentials}{}{rest}", url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterPort])
        .into()
}
