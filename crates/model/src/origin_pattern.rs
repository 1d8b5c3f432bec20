//! Origins as a user names them, such as `https://app.test`, `https://*.app.test` and `http://localhost:*`.

use std::fmt;

use url::Url;

use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq)]
pub struct OriginPattern {
    is_secure: bool,
    host: String,
    /// It names what is under the host, and not the host itself.
    subdomains: bool,
    /// None for any.
    port: Option<u16>,
}

impl OriginPattern {
    pub fn new(text: &str) -> Result<Self> {
        let text = text.trim().trim_end_matches('/');
        let (rest, any_port) = text.strip_suffix(":*").map_or((text, false), |rest| (rest, true));
        let url = Url::parse(&rest.replacen("://*.", "://", 1)).ok().filter(|url| {
            let is_bare = &url[url::Position::BeforePath..] == "/" && !url.authority().contains('@');
            let is_name = |host: &str| host.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:[]".contains(c));
            matches!(url.scheme(), "http" | "https") && is_bare && url.host_str().is_some_and(is_name)
        });
        let url = url.ok_or_else(|| {
            Error::invalid("an origin must have its scheme, and no path").hint(
                "Write it as https://example.com, https://*.example.com, http://localhost:3000 or http://localhost:*.",
            )
        })?;
        Ok(Self {
            is_secure: url.scheme() == "https",
            host: url.host_str().unwrap_or_default().into(),
            subdomains: rest.contains("://*."),
            port: url.port_or_known_default().filter(|_| !any_port),
        })
    }

    /// A WebSocket has the origin of the same host's pages.
    pub fn matches(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        let is_host = match host.strip_suffix(&self.host) {
            Some(before) if self.subdomains => before.ends_with('.'),
            other => other == Some(""),
        };
        is_host
            && self.schemes().contains(&url.scheme())
            && self.port.is_none_or(|port| url.port_or_known_default() == Some(port))
    }

    fn schemes(&self) -> [&'static str; 2] {
        if self.is_secure { ["https", "wss"] } else { ["http", "ws"] }
    }

    /// The same origins in the syntax of a proxy's bypass list.
    pub fn bypass_rules(&self) -> [String; 2] {
        let port = self.port.map(|port| format!(":{port}")).unwrap_or_default();
        self.schemes()
            .map(|scheme| format!("{scheme}://{}{}{port}", if self.subdomains { "*." } else { "" }, self.host))
    }
}

impl fmt::Display for OriginPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [rule, _] = self.bypass_rules();
        match self.port {
            None => write!(f, "{rule}:*"),
            _ => f.write_str(rule.trim_end_matches(if self.is_secure { ":443" } else { ":80" })),
        }
    }
}

pub fn listed(origins: &[OriginPattern]) -> String {
    origins.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_holds_only_its_own_urls() {
        for (pattern, inside, outside) in [
            ("https://App.test/", "https://app.test:443/a wss://app.test/", "http://app.test/ https://myapp.test/"),
            ("https://app.test", "https://app.test/", "https://app.test:8443/ https://a.app.test/ https://app.test.b/"),
            ("https://*.app.test", "https://a.app.test/ https://a.b.app.test/", "https://app.test/ https://xapp.test/"),
            ("http://localhost:*", "http://localhost/ ws://localhost:5173/", "http://127.0.0.1/ http://a.localhost/"),
            ("http://[::1]:8080", "http://[::1]:8080/", "http://[::1]/ http://[::1]:8080@b.test/"),
        ] {
            let origin = OriginPattern::new(pattern).unwrap();
            for (urls, expected) in [(inside, true), (outside, false)] {
                for url in urls.split(' ').filter_map(|url| Url::parse(url).ok()) {
                    assert_eq!(origin.matches(&url), expected, "{pattern} {url}");
                }
            }
            assert_eq!(OriginPattern::new(&origin.to_string()).unwrap(), origin);
        }
        for bad in ["", "*", "app.test", "localhost:3000", "https://*", "https://a.test/b", "https://a.test;b.test"] {
            assert!(OriginPattern::new(bad).is_err(), "{bad}");
        }
    }
}
