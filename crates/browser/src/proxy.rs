//! Answers authentication challenges. A proxy's credentials go to the proxy alone.

use parking_lot::Mutex;
use url::Url;

use crate::logins::{Login, login_in};

const REQUESTS_KEPT: usize = 200;

pub struct Credentials {
    given: Option<Login>,
    /// The latest requests that were challenged, and whether by the proxy.
    tried: Mutex<Vec<(String, bool)>>,
}

impl Credentials {
    pub fn new(proxy: Option<&Url>) -> Self {
        Self { given: proxy.and_then(login_in), tried: Mutex::default() }
    }

    pub fn are_given(&self) -> bool {
        self.given.is_some()
    }

    pub fn has_answered_server(&self, request: &str) -> bool {
        self.tried.lock().iter().any(|(tried, from_proxy)| tried == request && !from_proxy)
    }

    /// The user name and password, once for each request. `login` is the one for the origin that asks.
    pub fn answer(&self, request: &str, from_proxy: bool, login: Option<Login>) -> Option<Login> {
        let (mut tried, challenge) = (self.tried.lock(), (request.to_owned(), from_proxy));
        let first_try = !tried.contains(&challenge);
        tried.insert(0, challenge);
        tried.truncate(REQUESTS_KEPT);
        self.given.clone().filter(|_| from_proxy).or(login).filter(|_| first_try)
    }
}
