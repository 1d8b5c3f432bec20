//! What becomes of a page's requests: which get the user's headers, which may not be sent, and which we answer.

use std::{
    path::Path,
    sync::{Arc, OnceLock},
};

use clickcast_model::{
    action::route::Throttle, origin_pattern::OriginPattern, settings::ContextSettings, traffic::Exchange,
};
use parking_lot::Mutex;
use tokio::sync::watch;
use url::{Origin, Url};

use crate::{
    interception::{Handling, Plan},
    replay::Replay,
    routes::Routes,
    traffic::Traffic,
};

#[derive(Clone, Default)]
pub struct NetworkOptions {
    /// Where to keep requests whole. Only Chromium does.
    pub traffic: Option<Arc<Traffic>>,
    pub replay: Option<Arc<Replay>>,
    /// The only origins that may be reached. With none, any may.
    pub allowed_origins: Vec<OriginPattern>,
    /// The server must see no request but the page's, so source maps are not asked of it.
    pub no_own_requests: bool,
}

impl NetworkOptions {
    /// The origins that a connection may go to, if not all.
    pub fn reachable(&self) -> Option<&[OriginPattern]> {
        match &self.replay {
            Some(replay) if replay.is_sealed() => Some(&[]),
            _ => (!self.allowed_origins.is_empty()).then_some(&self.allowed_origins),
        }
    }

    pub fn allows(&self, url: &Url) -> bool {
        let is_web = matches!(url.scheme(), "http" | "https" | "ws" | "wss");
        !is_web || self.allowed_origins.is_empty() || self.allowed_origins.iter().any(|origin| origin.matches(url))
    }
}

/// Says whether a file may be read.
pub type FileRule = Arc<dyn Fn(&Path) -> bool + Send + Sync>;

pub struct Rules {
    pub files: Option<FileRule>,
    /// Every request is looked at, so that a guard can be armed.
    pub guarded: bool,
    pub guard: Mutex<crate::guard::Guard>,
    pub network: NetworkOptions,
    pub routes: Mutex<Routes>,
    pub throttle: Mutex<Throttle>,
    /// The index of the step under way.
    pub step: watch::Sender<usize>,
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
            network: NetworkOptions::default(),
            routes: Mutex::default(),
            throttle: Mutex::default(),
            step: watch::Sender::default(),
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
        self.guarded || self.has_headers() || self.network.reachable().is_some()
    }

    /// Whether any request may be ours to answer, change or stop.
    pub fn intercepts(&self) -> bool {
        self.network.replay.is_some() || self.network.reachable().is_some() || !self.routes.lock().active().is_empty()
    }

    /// A route comes before a replay, which gets the request as the route has changed it.
    pub fn plan(&self, sent: &Exchange) -> Plan {
        let Ok(url) = Url::parse(&sent.url) else { return Handling::Send(None).into() };
        let routed = self.routes.lock().plan(sent, &url).unwrap_or_else(|| Handling::Send(None).into());
        let (Handling::Send(changed), Some(replay)) = (&routed.handling, &self.network.replay) else { return routed };
        let sent = changed.as_deref().unwrap_or(sent);
        match replay.plan(sent, &Url::parse(&sent.url).unwrap_or(url), &self.step) {
            Some(replayed) => Plan { delay: routed.delay + replayed.delay, ..replayed },
            None => routed,
        }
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
