//! URL patterns: a path or a whole URL, in which `*` stands for anything but a slash, and `**` for anything.
//! An `expect` step's or a route's is a `UrlPattern`, and a tour's `--include` or `--exclude` names a `Subtree`.

use percent_encoding::percent_decode_str;
use regex::Regex;
use url::{Position, Url};

use crate::{Error, Result};

/// A pattern for one URL. The query and the fragment count only if it has them.
#[derive(Debug, Clone)]
pub struct UrlPattern {
    whole: Regex,
    start: Position,
    end: Position,
    /// Whether its fragment has a query, if it has a fragment.
    fragment: Option<bool>,
}

impl UrlPattern {
    fn new(pattern: &str) -> Option<Self> {
        let (before_fragment, fragment) = pattern.split_once('#').map_or((pattern, None), |(a, b)| (a, Some(b)));
        let any_start = if pattern.starts_with('*') { ".*" } else { "" };
        Some(Self {
            whole: Regex::new(&format!("^{any_start}{}$", spanning(pattern))).ok()?,
            start: if pattern.starts_with('/') { Position::BeforePath } else { Position::BeforeScheme },
            end: if before_fragment.contains('?') { Position::AfterQuery } else { Position::AfterPath },
            fragment: fragment.map(|fragment| fragment.contains('?')),
        })
    }

    /// The pattern of a route or the like. `key` names it in an error.
    pub fn of_requests(key: &str, pattern: &str) -> Result<Self> {
        let pattern = pattern.trim();
        let is_sound = pattern.starts_with(['/', '*']) || pattern.contains("://");
        is_sound.then(|| Self::new(pattern)).flatten().ok_or_else(|| {
            Error::invalid(format!("`{key}` must be a path or a whole URL"))
                .hint("Write it as /api/orders/*, **/*.png or https://api.example.com/**.")
        })
    }

    pub fn matches(&self, url: &Url) -> bool {
        let mut subject = url[self.start..self.end].to_owned();
        if let Some(has_query) = self.fragment {
            // A route in the fragment may have a query of its own.
            let own = url.fragment().unwrap_or_default();
            subject.extend(["#", if has_query { own } else { own.split('?').next().unwrap_or_default() }]);
        }
        self.whole.is_match(&decoded(&subject))
    }
}

pub fn matches(pattern: &str, url: &str) -> bool {
    UrlPattern::new(pattern).zip(Url::parse(url).ok()).is_some_and(|(pattern, url)| pattern.matches(&url))
}

/// The pattern as a regular expression in which `**` spans slashes.
fn spanning(pattern: &str) -> String {
    pattern.split("**").map(|part| expression(part, IN_SEGMENT)).collect::<Vec<_>>().join(".*")
}

const IN_SEGMENT: &str = "[^/]*";

/// The pattern as a regular expression, with `star` for each `*`.
fn expression(pattern: &str, star: &str) -> String {
    pattern.split('*').map(|literal| regex::escape(&decoded(literal))).collect::<Vec<_>>().join(star)
}

/// The pages that a pattern matches, and all that lie under them. `**`, or a `*` at the start, spans slashes.
#[derive(Debug, Clone)]
pub struct Subtree {
    path: Regex,
    /// Each must match one of the query's parameters, in any order.
    parameters: Vec<Regex>,
    route: Option<Box<Subtree>>,
}

impl Subtree {
    /// `flag` names the option in an error. A whole URL must be on the origin of `site`.
    pub fn new(flag: &str, pattern: &str, site: &Url) -> Result<Self> {
        let pattern = pattern.trim();
        let path = pattern.split('?').next().unwrap_or_default();
        let rest = match pattern.split_once("://").filter(|(scheme, _)| !scheme.contains(['/', '?', '#'])) {
            Some((scheme, after)) => {
                let (host, rest) = after.split_at(after.find(['/', '?', '#']).unwrap_or(after.len()));
                let own = format!("{}://{}/", site.scheme(), &site[Position::BeforeHost..Position::AfterPort]);
                if !matches(&format!("{scheme}://{host}/").to_lowercase(), &own) {
                    return Err(Error::invalid(format!("an {flag} is not on the start URL's origin, {own}"))
                        .hint("Give a path, such as /admin."));
                }
                rest
            }
            None if pattern.starts_with(['/', '*', '?', '#']) => pattern,
            None => {
                return Err(Error::invalid(format!("{flag} {path:?} must be a path or a whole URL"))
                    .hint("Write it as /admin, /orders/*/edit or **/settings."));
            }
        };
        let rest_path = rest.split('?').next().unwrap_or_default();
        if rest_path.contains(['{', '[', '|', '^', '\\']) || rest_path.contains("/.*") || rest_path.ends_with('$') {
            return Err(Error::invalid(format!("{flag} {rest_path:?} has a wildcard other than * and **"))
                .hint(format!("A path stands for all that is under it too. Repeat {flag} for each path.")));
        }
        Self::compile(rest).map_err(|_| Error::invalid(format!("an {flag} is too long")))
    }

    fn compile(pattern: &str) -> std::result::Result<Self, regex::Error> {
        let (page, route) = pattern.split_once('#').map_or((pattern, None), |(page, route)| (page, Some(route)));
        let (path, query) = page.split_once('?').unwrap_or((page, ""));
        let start = if path.starts_with('*') { ".*" } else { "" };
        let parts: Vec<_> = path.trim_end_matches("/**").trim_end_matches('/').split("/**/").map(spanning).collect();
        let parameter = |pair: &str| Regex::new(&format!("^{}(=.*)?$", expression(pair, ".*")));
        let parameters = query.split('&').filter(|pair| !pair.is_empty()).map(parameter);
        Ok(Self {
            path: Regex::new(&format!("^{start}{}(/.*)?$", parts.join("(/.*)?/")))?,
            parameters: parameters.collect::<std::result::Result<_, _>>()?,
            route: route.map(|route| Self::compile(route.trim_start_matches('!')).map(Box::new)).transpose()?,
        })
    }

    /// A pattern with no fragment is also tried on a route in the URL's fragment, so `/cart` holds `/#/cart`.
    pub fn contains(&self, url: &Url) -> bool {
        let fragment = url.fragment().unwrap_or_default().trim_start_matches('!');
        let is_on_page = self.holds(&url[Position::BeforePath..Position::AfterQuery]);
        match &self.route {
            Some(route) => is_on_page && route.holds(fragment),
            None => is_on_page || (fragment.starts_with('/') && self.holds(fragment)),
        }
    }

    fn holds(&self, path_and_query: &str) -> bool {
        let (path, query) = path_and_query.split_once('?').unwrap_or((path_and_query, ""));
        let is_given = |parameter: &Regex| query.split('&').any(|pair| parameter.is_match(&decoded(pair)));
        self.path.is_match(&decoded(path)) && self.parameters.iter().all(is_given)
    }
}

/// An encoded slash stays encoded, since it does not end a segment.
fn decoded(text: &str) -> String {
    percent_decode_str(&text.replace("%2F", "%252F").replace("%2f", "%252F")).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subtree_holds_a_page_and_what_is_under_it() {
        let site = Url::parse("http://localhost:3000/").unwrap();
        for (pattern, inside, outside) in [
            ("/admin", "/admin /admin/ /admin/a/b?c=1 /#/admin/a /app#!/admin", "/ /administer /a/admin /#admin"),
            ("http://localhost:*/admin/", "/admin /admin/a", "/administer"),
            ("/admin/**", "/admin /admin/a/b", "/administer"),
            ("/orders/*", "/orders/3 /orders/3/edit", "/orders"),
            ("/*/edit", "/a/edit/", "/a/b/edit"),
            ("/a/**/edit", "/a/edit /a/b/c/edit", "/b/edit /a/credit"),
            ("*/settings", "/settings /a/b/settings/keys", "/a/my-settings"),
            ("*.pdf", "/a/b.pdf", "/a/pdf"),
            ("?sort=*", "/a?page=2&sort=a/b", "/a /a?resort=1"),
            ("/café?tab", "/caf%C3%A9?tab=2", "/caf%C3%A9?table=2"),
            ("#/cart", "/app#/cart/2?step=1", "/cart /#/carts"),
        ] {
            let subtree = Subtree::new("--include", pattern, &site).unwrap();
            for (paths, expected) in [(inside, true), (outside, false)] {
                for path in paths.split(' ') {
                    assert_eq!(subtree.contains(&site.join(path).unwrap()), expected, "{pattern} {path}");
                }
            }
        }
        for bad in ["", "admin", "^/admin", "/admin/.*", "/{a,b}", "/(a|b)", "/a/[0-9]", "http://127.0.0.1:3000/a"] {
            assert!(Subtree::new("--include", bad, &site).is_err(), "{bad}");
        }
    }

    #[test]
    fn only_the_parts_that_a_pattern_has_are_compared() {
        let url = "http://localhost:3000/caf%C3%A9/a%2Fb/17?tab=2#/cart?step=1";
        for pattern in
            ["/café/*/17", "/*/*/*?tab=*", "/*/*/17#/cart", "/**/17", "**/17", "http://localhost:*/caf%C3%A9/a%2Fb/1*"]
        {
            assert!(matches(pattern, url), "{pattern}");
        }
        for pattern in ["/café", "/*/17", "/*/*/*?tab=3", "/*/*/17#/pay", "/*/*/17#/cart?step=2", "http://a/*/*/*"] {
            assert!(!matches(pattern, url), "{pattern}");
        }
    }
}
