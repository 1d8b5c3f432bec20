//! Takes the secrets out of headers and bodies. Most of them were never typed, so their names have to tell.

use regex::Captures;
use serde_json::Value;

use super::{Body, Exchange, Message, json_in};
use crate::{
    redact::{REDACTED, Redactor},
    secret::{
        has_letter_and_digit, is_secret_header, is_secret_name,
        named::{redact_console_text, redact_log_line},
    },
};

/// A shorter value is as often a word or an id, which must not be replaced wherever it stands.
const MIN_CREDENTIAL_LEN: usize = 12;
/// Each learnt secret costs a search of every body.
const MAX_LEARNT: usize = 200;

crate::patterns! {
    FORM = r"^[\w.%\[\]+-]+=[^\s]*$";
    FORM_PART = r#"(?s)(name="([^"]*)"[^\r\n]*\r?\n(?:[^\r\n]+\r?\n)*\r?\n)(.*?)(\r?\n--)"#;
    TAG = r"(?i)<(?:input|meta)\b[^>]*>";
    TAG_NAME = r#"(?i)\s(?:name|id|type)\s*=\s*["']?([^"'\s>]+)"#;
    TAG_VALUE = r#"(?i)(\s(?:value|content)\s*=\s*)(?:"[^"]+"|'[^']+'|[^"'\s>]+)"#;
    /// As in `csrfToken: 'a81f3c77d2'`, in a page's inline script.
    QUOTED_VALUE = r#"([A-Za-z][\w-]*)(["']?\s*[=:]\s*["'])([\w.+/=:~-]{12,})(["'])"#;
    /// What a token is often called, without the word "token".
    TOKEN_KEY = r"(?i)^(access|refresh)$";
    COOKIE_VALUE = r"(^|;\s*)([^=;]+)=([^;]+)";
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    /// All that stands under a secret's name goes.
    All,
    /// A message about a secret stays, as in `{"password": "is too short"}`.
    KeepsMessages,
}

fn may_be_credential(value: &str) -> bool {
    value.len() >= MIN_CREDENTIAL_LEN && has_letter_and_digit(value) && !value.contains(char::is_whitespace)
}

/// Whether it looks random. A UUID, a hash and a slug do not, since they have one case.
fn is_opaque(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().filter(|byte| test(byte)).count() >= 2;
    value.len() >= 2 * MIN_CREDENTIAL_LEN
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_=+".contains(&byte))
        && [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit].into_iter().all(has)
}

/// Calls `visit` with each string and number, and with whether its name says that it is a secret.
fn walk(value: &mut Value, name: &str, is_under_secret: bool, visit: &mut dyn FnMut(&mut Value, bool)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| walk(item, name, is_under_secret, visit)),
        Value::Object(fields) => {
            let are_secret: Vec<_> = fields.keys().map(|key| is_secret_name(key)).collect();
            let has_secret = are_secret.contains(&true);
            for ((key, field), is_secret) in fields.iter_mut().zip(are_secret) {
                // A list of tokens is a list of records, whose own keys say which part is secret.
                let holds_records = field.get(0).is_some_and(Value::is_object);
                let is_beside_secret = has_secret && field.as_str().is_some_and(is_opaque);
                walk(field, key, (is_under_secret || is_beside_secret || is_secret) && !holds_records, visit);
            }
        }
        Value::String(text) => {
            // Names such as `code` and `key` hold a secret only if the value looks like one.
            let is_secret =
                is_under_secret || (may_be_credential(text) && (is_secret_header(name) || TOKEN_KEY.is_match(name)));
            visit(value, is_secret);
        }
        Value::Number(_) => visit(value, is_under_secret),
        _ => {}
    }
}

pub fn redact_json(value: &mut Value, strictness: Strictness, redactor: &Redactor) {
    walk(value, "", false, &mut |value, is_secret| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let is_message = strictness == Strictness::KeepsMessages && text.trim().contains(char::is_whitespace);
        let hidden = match json_in(&text) {
            _ if (is_secret && !is_message && !text.is_empty()) || redactor.is_secret(&text) => REDACTED.into(),
            Some(_) => redact_text(&text, strictness, redactor),
            None if value.is_number() => return,
            None => redact_console_text(&redactor.text(&text)),
        };
        *value = hidden.into();
    });
}

/// Redacts a page or a part of one, and leaves it working.
pub fn redact_markup(markup: &str, redactor: &Redactor) -> String {
    let markup = TAG.replace_all(markup, |tag: &Captures| {
        match TAG_NAME.captures_iter(&tag[0]).any(|name| is_secret_name(&name[1])) {
            true => TAG_VALUE.replace(&tag[0], format!("${{1}}\"{REDACTED}\"")).into_owned(),
            false => tag[0].to_owned(),
        }
    });
    let markup = QUOTED_VALUE.replace_all(&markup, |found: &Captures| {
        let is_secret = may_be_credential(&found[3]) && is_secret_name(&found[1]);
        format!("{}{}{}{}", &found[1], &found[2], if is_secret { REDACTED } else { &found[3] }, &found[4])
    });
    redactor.known(&markup, false)
}

/// Redacts a body or a socket's message, by what its text looks like.
pub fn redact_text(text: &str, strictness: Strictness, redactor: &Redactor) -> String {
    if let Some(original) = json_in(text) {
        let mut json = original.clone();
        redact_json(&mut json, strictness, redactor);
        // Writing it again would round large numbers.
        return redactor.known(&if json == original { text.into() } else { json.to_string() }, true);
    }
    if text.trim_start().starts_with('<') {
        return redact_markup(text, redactor);
    }
    if FORM.is_match(text) {
        let hidden = redactor.text(&format!("&{text}"));
        return hidden.strip_prefix('&').unwrap_or(&hidden).into();
    }
    let text = FORM_PART.replace_all(text, |part: &Captures| {
        format!("{}{}{}", &part[1], if is_secret_name(&part[2]) { REDACTED } else { &part[3] }, &part[4])
    });
    let text = redactor.text(&text);
    if strictness == Strictness::All { redact_log_line(&text) } else { redact_console_text(&text) }
}

/// A cookie keeps its name and its attributes, which are what one debugs.
fn redact_header(name: &str, value: &str, redactor: &Redactor) -> String {
    let hide = format!("${{1}}${{2}}={REDACTED}");
    match name.to_lowercase().as_str() {
        "cookie" if value.contains('=') => COOKIE_VALUE.replace_all(value, hide).into_owned(),
        "set-cookie" if value.contains('=') && !value.contains("=;") => COOKIE_VALUE.replace(value, hide).into_owned(),
        "set-cookie" if value.contains('=') => redactor.text(value),
        "access-control-allow-credentials" => value.into(),
        _ if is_secret_header(name) => REDACTED.into(),
        _ => redactor.text(value),
    }
}

impl Message {
    fn redacted(&self, is_code: bool, strictness: Strictness, redactor: &Redactor) -> Self {
        let headers = self.headers.iter().map(|(name, value)| (name.clone(), redact_header(name, value, redactor)));
        match self.text().filter(|_| matches!(self.body, Body::Kept(_))) {
            Some(text) if is_code => Self::new(headers.collect(), redactor.known(text, true)),
            Some(text) => Self::new(headers.collect(), redact_text(text, strictness, redactor)),
            None => Self { headers: headers.collect(), body: self.body.clone() },
        }
    }
}

impl Exchange {
    /// Teaches the redactor the credentials that it carries, which other requests may repeat under no name.
    pub fn teach(&self, redactor: &mut Redactor) {
        let mut found = Vec::new();
        for message in [&self.request, &self.response] {
            for (name, value) in message.headers.iter().filter(|(name, _)| is_secret_header(name)) {
                let parts = value.split(';').take(if name.eq_ignore_ascii_case("set-cookie") { 1 } else { usize::MAX });
                let value_of =
                    |part: &str| part.trim().split_once([' ', '=']).map_or(part, |(_, value)| value).to_owned();
                found.extend(parts.map(value_of));
            }
            if let Some(mut json) = self.is_scripted().then(|| message.json()).flatten() {
                walk(&mut json, "", false, &mut |value, is_secret| {
                    found.extend(value.as_str().filter(|_| is_secret).map(str::to_owned));
                });
            }
        }
        for value in found.iter().filter(|value| may_be_credential(value)) {
            if redactor.secrets().count() < MAX_LEARNT {
                redactor.learn_encoded(value);
            }
        }
    }

    fn strictness(&self) -> Strictness {
        if self.status.is_some_and(|status| status >= 400) { Strictness::KeepsMessages } else { Strictness::All }
    }

    /// A copy that may be shown or stored. A request's body that is not text is left out, since it cannot be searched.
    pub fn redacted(&self, redactor: &Redactor) -> Self {
        let mut request = self.request.redacted(false, Strictness::All, redactor);
        if request.text().is_none() {
            request.body = Body::Lost;
        }
        let media_type = self.response.media_type();
        let is_code = matches!(self.resource.as_str(), "script" | "stylesheet")
            || ["script", "css"].iter().any(|kind| media_type.ends_with(kind));
        let response = self.response.redacted(is_code, self.strictness(), redactor);
        let mut copy = Self { url: redactor.text(&self.url), request, response, ..self.clone() };
        for text in copy.messages.iter_mut().filter_map(|message| message.text.as_mut()) {
            *text = redact_text(text, Strictness::All, redactor);
        }
        copy
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_named_secret_goes_from_any_kind_of_body() {
        for body in [
            r#"{"user":{"password":"tulip"},"qty":2}"#,
            r#"{"payload":"{\"apiKey\":\"tulip\"}","qty":2}"#,
            r#"{"credentials":{"a":["tulip"]},"qty":2}"#,
            r#"{"refresh":"tulip0123456789","qty":2}"#,
            r#"{"accessToken":"a","renewal":"tulip5Hj8Kd2Lq9Zx4Cv7Bn1Mw3","qty":2}"#,
            "password=tulip&qty=2",
            "--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\ntulip\r\n--b\r\nqty\r\n--b--",
            r#"<form><input value="tulip" name="_csrf_token"><input name="qty" value="2">"#,
            "<script>config = { csrfToken: 'tulip0123456789', qty: 2 }</script>",
            r#"42["login",{"token":"tulip","qty":2}]"#,
        ] {
            let hidden = redact_text(body, Strictness::All, &Redactor::default());
            assert!(!hidden.contains("tulip") && hidden.contains("qty"), "{hidden}");
        }
    }

    #[test]
    fn an_error_keeps_its_messages_and_codes() {
        let body = r#"{"code": "QUANTITY_INVALID", "id": 12345678901234567890123, "password": ["is too short"]}"#;
        assert_eq!(redact_text(body, Strictness::KeepsMessages, &Redactor::default()), body);
    }

    #[test]
    fn a_script_is_left_working() {
        let mut redactor = Redactor::default();
        redactor.learn("password");
        let script = "let a;token=b.token;field.type='password'";
        let mut exchange = Exchange::new("GET", "http://a.test/a.js", "script", Message::default());
        exchange.response = Message::new(vec![("Set-Cookie".into(), "sid=abc; Path=/".into())], script);
        let response = exchange.redacted(&redactor).response;
        assert_eq!((response.text(), response.header("set-cookie")), (Some(script), Some("sid=«redacted»; Path=/")));
    }
}
