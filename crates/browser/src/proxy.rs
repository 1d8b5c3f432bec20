//! A proxy's credentials, which go to the proxy alone.

use parking_lot::Mutex;
use url::Url;

const REQUESTS_KEPT: usize = 200;

pub struct Credentials {
    given: Option<(String, String)>,
    /// The latest requests that were challenged.
    tried: Mutex<Vec<String>>,
}

impl Credentials {
    pub fn new(proxy: Option<&Url>) -> Self {
        let decode = |part: &str| percent_encoding::percent_decode_str(part).decode_utf8_lossy().into_owned();
        let given = proxy
            .filter(|proxy| !proxy.username().is_empty())
            .map(|proxy| (decode(proxy.username()), decode(proxy.password().unwrap_or_default())));
        Self { given, tried: Mutex::default() }
    }

    pub fn are_given(&self) -> bool {
        self.given.is_some()
    }

    /// The user name and password, for the proxy alone, and once for each request.
    pub fn answer(&self, request: &str, from_proxy: bool) -> Option<(String, String)> {
        let mut tried = self.tried.lock();
        let first_try = from_proxy && !tried.iter().any(|earlier| earlier == request);
        tried.insert(0, request.to_owned());
        tried.truncate(REQUESTS_KEPT);
        self.given.clone().filter(|_| first_try)
    }
}
