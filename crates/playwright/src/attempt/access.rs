//! The credentials of a Playwright context.

use std::{
    fs,
    path::{Path, PathBuf},
};

use clickcast_browser::StorageState;
use clickcast_model::{
    redact::Redactor,
    secret::{is_secret_header, looks_like_token},
};
use clickcast_session::secrets::learn_from_state;
use schemars::JsonSchema;
use serde::Deserialize;

/// A page may sign each request anew.
const MAX_SENT_HEADERS: usize = 100;
/// Headers that a browser sends by itself, and that a test sets only to choose a language, a format or the like.
const STANDARD_HEADERS: [&str; 6] = ["accept", "content-", "cache-control", "user-agent", "origin", "referer"];

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Access {
    /// Those that the config sets. As with `--header`, each is taken for a credential.
    pub headers: Vec<Header>,
    /// Those of the requests in a trace.
    #[serde(skip)]
    pub sent_headers: Vec<Header>,
    pub urls: Vec<String>,
    /// A saved sign-in, as JSON.
    pub state: Option<String>,
    /// The file of a saved sign-in. It is absent where reports are merged on another machine.
    pub state_file: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
pub struct Header {
    pub name: String,
    pub value: String,
}

impl Access {
    pub fn add_to(&self, redactor: &mut Redactor) {
        let is_standard = |name: &str| STANDARD_HEADERS.iter().any(|start| name.to_lowercase().starts_with(start));
        let set = self.headers.iter().filter(|header| !is_standard(&header.name));
        let sent = self.sent_headers.iter().filter(|header| is_secret_header(&header.name));
        let (cookies, sent): (Vec<_>, Vec<_>) = sent.partition(|header| header.name.eq_ignore_ascii_case("cookie"));
        set.chain(sent.into_iter().take(MAX_SENT_HEADERS)).for_each(|header| redactor.learn_from_header(&header.value));
        // Most of a site's own cookies are preferences and names, which its pages show.
        let cookies = cookies.iter().flat_map(|header| header.value.split(';')).filter_map(|pair| pair.split_once('='));
        let tokens =
            cookies.filter(|(name, value)| looks_like_token(value) || (is_secret_header(name) && value.len() >= 8));
        tokens.take(MAX_SENT_HEADERS).for_each(|(_, value)| redactor.learn_encoded(value));
        self.urls.iter().for_each(|url| redactor.learn_from_url(url));
        // One that cannot be read has failed the test before any page saw it.
        let json = self.state.clone().or_else(|| fs::read_to_string(self.state_file.as_ref()?).ok());
        let state = json.and_then(|json| StorageState::parse(&json, Path::new("")).ok());
        state.iter().for_each(|state| learn_from_state(redactor, state));
    }
}
