//! Teaches the redactor the credentials in settings, saved state, variables and steps.

use clickcast_browser::StorageState;
use clickcast_model::{
    action::route::header_pairs,
    action::{Action, Dialog, Evaluate},
    redact::Redactor,
    secret::{is_secret_header, is_secret_name, looks_like_secret, looks_like_token, script},
    settings::ContextSettings,
    step::Step,
};
use serde_json::Value;

/// The minimum length of a stored credential. A shorter cookie or value is a preference, and a word that pages use.
const MIN_STORED_LEN: usize = 12;

pub fn learn_from_settings(redactor: &mut Redactor, settings: &ContextSettings, state: Option<&StorageState>) {
    settings.headers.iter().for_each(|(_, value)| redactor.learn_from_header(value));
    settings.proxy.iter().for_each(|proxy| redactor.learn_from_url(proxy.as_str()));
    state.into_iter().for_each(|state| learn_from_state(redactor, state));
}

pub fn learn_from_state(redactor: &mut Redactor, state: &StorageState) {
    for (name, value) in state.stored() {
        let whole = value.as_str().filter(|text| may_be_credential(text));
        whole.into_iter().for_each(|text| redactor.learn_encoded(text));
        learn_from_stored(redactor, name, &value);
    }
}

fn may_be_credential(value: &str) -> bool {
    value.len() >= MIN_STORED_LEN && (looks_like_token(value) || !value.contains([' ', '@']))
}

/// Learns the credentials in a stored value. Sites keep tokens inside JSON, among ids and URLs that are not secret.
fn learn_from_stored(redactor: &mut Redactor, name: &str, value: &Value) {
    match value {
        Value::String(text) => match serde_json::from_str(text) {
            Ok(inner @ (Value::Object(_) | Value::Array(_))) => learn_from_stored(redactor, name, &inner),
            _ if may_be_credential(text) && (is_secret_name(name) || text.starts_with("eyJ")) => redactor.learn(text),
            _ => {}
        },
        Value::Array(items) => items.iter().for_each(|item| learn_from_stored(redactor, name, item)),
        Value::Object(fields) => {
            // Saved IndexedDB data holds each record and property as a key-value pair.
            let paired = ["k", "key"].iter().find_map(|key| fields.get(*key)?.as_str());
            for (key, field) in fields.iter().filter(|(key, _)| *key != "k") {
                let name = paired.filter(|_| matches!(key.as_str(), "v" | "value")).unwrap_or(key);
                learn_from_stored(redactor, name, field);
            }
        }
        _ => {}
    }
}

pub fn learn_from_variables(redactor: &mut Redactor, variables: &[(String, String)]) {
    for (name, value) in variables {
        let is_url = value.contains("://");
        if is_url {
            redactor.learn_from_url(value);
        }
        // `token_url` names a page, and `webhook_secret` a secret that happens to be a URL.
        let names_page = is_url && ["url", "uri", "page", "link"].iter().any(|end| name.to_lowercase().ends_with(end));
        if (is_secret_name(name) && !names_page) || (!is_url && looks_like_token(value)) || looks_like_secret(value) {
            redactor.learn(value);
        }
    }
}

/// Learns the secrets that are evident from a step alone. Whether other typed text is secret depends on its field.
pub fn learn_from_step(redactor: &mut Redactor, step: &Step) {
    let labelled_secret = step.label.as_deref().is_some_and(is_secret_name);
    match &step.action {
        Action::Goto(goto) => redactor.learn_from_url(&goto.url),
        Action::HttpAuth(auth) => redactor.learn_credentials(&auth.credentials),
        Action::Route(route) => {
            let headers =
                [&route.headers, &route.request_headers].map(|lines| header_pairs(lines.as_ref()).unwrap_or_default());
            let secret = headers.iter().flatten().filter(|(name, _)| is_secret_header(name));
            secret.for_each(|(_, value)| redactor.learn_from_header(value));
            let bodies = route.body.iter().chain(&route.request_body);
            let named = bodies.flat_map(|body| script::named_secrets(&body.0));
            named.filter(|text| may_be_credential(text)).for_each(|text| redactor.learn(&text));
        }
        Action::Type(typing) if looks_like_secret(&typing.text) => redactor.learn(&typing.text),
        Action::Evaluate(Evaluate { expression, args, .. }) => {
            let sources = [expression.clone(), Value::from(args.as_slice()).to_string()];
            sources.iter().flat_map(|source| script::named_secrets(source)).for_each(|text| redactor.learn(&text));
        }
        Action::Dialog(Dialog { text: Some(text), .. }) if labelled_secret => redactor.learn(text),
        _ => {}
    }
}
