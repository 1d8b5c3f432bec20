//! HAR 1.2 files, as browsers and Playwright write them too.

use std::time::UNIX_EPOCH;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Body, Exchange, Message};
use crate::{Error, Result, VERSION};

fn pairs<Text: serde::Serialize>(pairs: impl IntoIterator<Item = (Text, Text)>) -> Value {
    pairs.into_iter().map(|(name, value)| json!({ "name": name, "value": value })).collect()
}

fn entry(exchange: &Exchange) -> Value {
    let Exchange { request, response, .. } = exchange;
    let headers = |message: &Message| pairs(message.headers.iter().cloned());
    let media_type = |message: &Message| message.header("content-type").unwrap_or_default().to_owned();
    let url = url::Url::parse(&exchange.url).ok();
    let mut content = json!({ "size": response.bytes().len(), "mimeType": media_type(response) });
    match (&response.body, response.text()) {
        (Body::Lost, _) => content["size"] = (-1).into(),
        (Body::Unfinished, _) => {}
        (_, Some(text)) => content["text"] = text.into(),
        (_, None) => {
            (content["text"], content["encoding"]) = (BASE64_STANDARD.encode(response.bytes()).into(), "base64".into());
        }
    }
    let ms = exchange.started_at.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64;
    let started = chrono::DateTime::from_timestamp_millis(ms).unwrap_or_default();
    let mut entry = json!({
        "startedDateTime": format!("{started:?}"),
        "time": exchange.duration_ms,
        "request": {
            "method": exchange.method, "url": exchange.url, "httpVersion": "HTTP/1.1", "cookies": [],
            "headers": headers(request), "queryString": pairs(url.iter().flat_map(url::Url::query_pairs)),
            "headersSize": -1, "bodySize": request.bytes().len(),
        },
        "response": {
            "status": exchange.status.unwrap_or(0), "statusText": "", "httpVersion": "HTTP/1.1", "cookies": [],
            "headers": headers(response), "content": content,
            "redirectURL": response.header("location").unwrap_or_default(), "headersSize": -1, "bodySize": -1,
            "_error": exchange.error,
        },
        "cache": {},
        "timings": { "send": 0, "wait": exchange.duration_ms, "receive": 0 },
        "_resourceType": exchange.resource,
    });
    if let Some(text) = request.text().filter(|text| !text.is_empty()) {
        entry["request"]["postData"] = json!({ "mimeType": media_type(request), "text": text });
    }
    entry
}

/// The exchanges have to be redacted already.
pub fn write(exchanges: &[Exchange]) -> String {
    let entries: Value = exchanges.iter().map(entry).collect();
    let creator = json!({ "name": "clickcast", "version": VERSION });
    format!("{:#}\n", json!({ "log": { "version": "1.2", "creator": creator, "entries": entries } }))
}

#[derive(Deserialize)]
struct File {
    log: Log,
}

#[derive(Deserialize)]
struct Log {
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    request: Request,
    response: Response,
    time: Option<f64>,
    #[serde(rename = "_resourceType")]
    resource: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    method: String,
    url: String,
    post_data: Option<Content>,
}

#[derive(Deserialize)]
struct Response {
    status: i32,
    #[serde(default)]
    headers: Vec<Pair>,
    #[serde(default)]
    content: Content,
    #[serde(rename = "_error")]
    error: Option<String>,
    #[serde(rename = "_failureText")]
    failure: Option<String>,
}

#[derive(Deserialize)]
struct Pair {
    name: String,
    value: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Content {
    text: Option<String>,
    encoding: Option<String>,
    mime_type: Option<String>,
    size: Option<f64>,
    #[serde(rename = "_file")]
    file: Option<String>,
}

impl Content {
    fn body(self) -> Result<Body> {
        Ok(match (self.text, self.encoding) {
            (None, _) if self.file.is_some() => {
                return Err(Error::invalid("its bodies are in other files")
                    .hint("Record it with the bodies inside. In Playwright, that is `content: 'embed'`."));
            }
            (None, _) if self.size.is_some_and(|size| size != 0.0) => Body::Lost,
            (None, _) => Body::Unfinished,
            (Some(text), Some(encoding)) if encoding.eq_ignore_ascii_case("base64") => Body::Kept(
                BASE64_STANDARD.decode(text).map_err(|_| Error::invalid("a body is not valid base64"))?.into(),
            ),
            (Some(text), _) => Body::Kept(text.into_bytes().into()),
        })
    }
}

/// No error repeats the file's text, which may hold secrets.
pub fn read(text: &str) -> Result<Vec<Exchange>> {
    let fault = |cause: &serde_json::Error, what: String| {
        let hint = crate::spelling::syntax_hint(text, cause.line()).filter(|_| cause.is_syntax());
        let usual = "Make one with `clickcast run FILE --save-har FILE.har`, or in a browser's DevTools.";
        Error::invalid(format!("{what}, at line {}", cause.line())).hint(hint.unwrap_or(usual.into()))
    };
    let mut json = serde_json::Deserializer::from_str(text);
    let File { log } = serde_path_to_error::deserialize(&mut json).map_err(|error| {
        let (cause, path) = (error.inner(), error.path());
        let what = match cause.to_string().strip_prefix("missing field ").and_then(|rest| rest.split(' ').next()) {
            _ if !cause.is_data() => "it is not valid JSON".into(),
            _ if path.iter().len() == 0 => "it is not a HAR file".into(),
            Some(field) => format!("`{path}` has no {field}"),
            None => format!("`{path}` has the wrong type"),
        };
        fault(cause, what)
    })?;
    json.end().map_err(|cause| fault(&cause, "it is not valid JSON".into()))?;
    let read_entry = |Entry { request, response, time, resource }| {
        let sent = Message::new(Vec::new(), request.post_data.and_then(|data| data.text).unwrap_or_default());
        let mut exchange =
            Exchange::new(&request.method.to_uppercase(), &request.url, &resource.unwrap_or_default(), sent);
        let media_type = response.content.mime_type.clone().unwrap_or_default();
        let headers =
            response.headers.iter().flat_map(|Pair { name, value }| crate::header::split_joined(name, value)).collect();
        exchange.response = Message { headers, body: response.content.body()? };
        if exchange.response.header("content-type").is_none() {
            exchange.response.set_header("content-type", &media_type);
        }
        exchange.status = u16::try_from(response.status).ok().filter(|status| (100..600).contains(status));
        (exchange.error, exchange.duration_ms) =
            (response.error.or(response.failure), time.unwrap_or_default().max(0.0));
        Ok(exchange)
    };
    let in_entry = |at: usize| move |error: Error| error.within(&format!("`log.entries[{at}]`"));
    log.entries.into_iter().enumerate().map(|(at, entry)| read_entry(entry).map_err(in_entry(at))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_names_the_entry_and_the_field_but_no_value() {
        let error = |response: &str| {
            let entry = format!(r#"{{"request": {{"method": "GET", "url": "/"}}, "response": {response}}}"#);
            read(&format!(r#"{{"log": {{"entries": [{entry}]}}}}"#)).unwrap_err().message
        };
        assert_eq!(error("{}"), "`log.entries[0].response` has no `status`, at line 1");
        assert_eq!(error(r#"{"status": "tulip"}"#), "`log.entries[0].response.status` has the wrong type, at line 1");
        let damaged = r#"{"status": 200, "content": {"text": "?", "encoding": "base64"}}"#;
        assert_eq!(error(damaged), "`log.entries[0]`: a body is not valid base64");
    }

    #[test]
    fn any_body_comes_back_as_it_was() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let top = if random.bool() { 127 } else { 255 };
            let bytes: Vec<_> = (0..random.usize(..40)).map(|_| random.u8(..=top)).collect();
            let mut exchange = Exchange::new("POST", "http://a.test/?a=1", "fetch", Message::new(Vec::new(), "é"));
            (exchange.status, exchange.response) = (Some(201), Message::new(vec![("A".into(), "b".into())], &bytes));
            let [back] = &read(&write(&[exchange])).unwrap()[..] else { panic!("one entry was written") };
            assert_eq!((back.status, back.response.bytes()), (Some(201), &bytes[..]));
            assert_eq!((back.request.text(), back.response.header("a")), (Some("é"), Some("b")));
        }
    }
}
