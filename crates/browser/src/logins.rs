//! The user names and passwords for HTTP sign-in. Each goes to one origin, and only when that asks for it.

use std::collections::HashMap;

use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use url::Url;

/// A user name and a password.
pub type Login = (String, String);

#[derive(Default)]
pub struct Logins(Mutex<HashMap<String, Login>>);

pub fn origin_of(url: &str) -> String {
    Url::parse(url).map(|url| url.origin().ascii_serialization()).unwrap_or_default()
}

/// The credentials in a URL, decoded.
pub fn login_in(url: &Url) -> Option<Login> {
    let decode = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
    let is_given = !url.username().is_empty() || url.password().is_some();
    is_given.then(|| (decode(url.username()), decode(url.password().unwrap_or_default())))
}

/// Whether a `WWW-Authenticate` value offers this scheme.
pub fn offers(challenges: &str, scheme: &str) -> bool {
    let mut first_words = challenges.split([',', '\n']).filter_map(|part| part.split_whitespace().next());
    first_words.any(|word| word.eq_ignore_ascii_case(scheme))
}

pub fn wants_password(challenges: &str) -> bool {
    offers(challenges, "basic") || offers(challenges, "digest")
}

impl Logins {
    pub fn add(&self, origin: String, login: Login) {
        self.0.lock().insert(origin, login);
    }

    pub fn of(&self, url: &str) -> Option<Login> {
        self.0.lock().get(&origin_of(url)).cloned()
    }

    pub fn any(&self) -> bool {
        !self.0.lock().is_empty()
    }

    pub fn all(&self) -> HashMap<String, Login> {
        self.0.lock().clone()
    }
}
