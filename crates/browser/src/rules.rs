//! Which requests get the user's extra headers, and which files a page may read.

use std::{
    path::Path,
    sync::{Arc, OnceLock},
};

use clickcast_model::settings::ContextSettings;
use url::{Origin, Url};

/// Says whether a file may be read.
pub type FileRule = Arc<dyn Fn(&Path) -> bool + Send + Sync>;

pub struct Rules {
    pub files: Option<FileRule>,
    /// Every request is looked at, so that a guard can be armed.
    pub guarded: bool,
    pub guard: parking_lot::Mutex<crate::guard::Guard>,
    pub logins: crate::logins::Logins,
    headers: Vec<(String, String)>,
    hosts: Vec<String>,
    /// The origin that gets the headers, unless hosts are named.
    pub start: OnceLock<Origin>,
}

impl Rules {
    pub fn new(settings: &ContextSettings) -> Self {
        let host = |given: &String| {
            let given = given.trim().trim_start_matches('.');
            let url =
                Url::parse(&if given.contains("://") { given.to_owned() } else { format!("http://{given}") }).ok()?;
            url.host_str().map(str::to_owned)
        };
        let hosts = settings.header_hosts.iter().map(|given| host(given).unwrap_or_else(|| given.clone())).collect();
        Self {
            files: None,
            guarded: false,
            guard: Default::default(),
            logins: Default::default(),
            headers: settings.headers.clone(),
            hosts,
            start: OnceLock::new(),
        }
    }

    pub fn forbids(&self, url: &str) -> bool {
        let Some((allows, url)) = self.files.as_ref().zip(Url::parse(url).ok()) else { return false };
        url.scheme() == "file" && !url.to_file_path().is_ok_and(|path| allows(&path))
    }

    pub fn examines_requests(&self) -> bool {
        self.guarded || self.has_headers()
    }

    pub fn has_headers(&self) -> bool {
        !self.headers.is_empty()
    }

    /// The first web URL that is opened fixes the start origin.
    pub fn opening(&self, url: &Url) {
        if url.origin().is_tuple() {
            self.start.get_or_init(|| url.origin());
        }
    }

    pub fn headers_for(&self, url: &str) -> &[(String, String)] {
        let Ok(url) = Url::parse(url) else { return &[] };
        let host = url.host_str().unwrap_or_default();
        let names = |named: &String| host == named || (named.contains('.') && host.ends_with(&format!(".{named}")));
        let allowed =
            if self.hosts.is_empty() { self.start.get() == Some(&url.origin()) } else { self.hosts.iter().any(names) };
        if allowed { &self.headers } else { &[] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(hosts: &[&str]) -> Rules {
        let header_hosts = hosts.iter().map(|host| host.to_string()).collect();
        let rules = Rules::new(&ContextSettings {
            headers: vec![("A".into(), "b".into())],
            header_hosts,
            ..Default::default()
        });
        rules.opening(&Url::parse("about:blank").unwrap());
        rules.opening(&Url::parse("https://app.test/start").unwrap());
        rules.opening(&Url::parse("https://later.test/").unwrap());
        rules
    }

    #[test]
    fn headers_stay_on_the_start_origin() {
        let sent = |url| !rules(&[]).headers_for(url).is_empty();
        assert!(sent("https://APP.test:443/api"));
        for other in ["http://app.test/", "https://app.test:8443/", "https://cdn.app.test/", "https://later.test/"] {
            assert!(!sent(other), "{other}");
        }
    }

    #[test]
    fn named_hosts_include_subdomains_when_they_have_a_dot() {
        let sent = |url| !rules(&[".API.test:8080", "localhost"]).headers_for(url).is_empty();
        assert!(sent("https://api.test/") && sent("http://v2.api.test:1/") && sent("http://localhost:3000/"));
        assert!(!sent("https://notapi.test/") && !sent("http://evil.localhost/") && !sent("https://app.test/"));
    }
}
