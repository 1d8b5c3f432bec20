//! The `url` of an `expect` step: a path or a whole URL, in which `*` stands for anything but a slash.

use percent_encoding::percent_decode_str;
use regex::Regex;
use url::{Position, Url};

/// The query and the fragment count only if the pattern has them.
pub fn matches(pattern: &str, url: &str) -> bool {
    let Ok(url) = Url::parse(url) else { return false };
    let (before_fragment, fragment) = pattern.split_once('#').map_or((pattern, None), |(a, b)| (a, Some(b)));
    let start = if pattern.starts_with('/') { Position::BeforePath } else { Position::BeforeScheme };
    let end = if before_fragment.contains('?') { Position::AfterQuery } else { Position::AfterPath };
    let mut subject = url[start..end].to_owned();
    if let Some(wanted) = fragment {
        // A route in the fragment may have a query of its own.
        let own = url.fragment().unwrap_or_default();
        subject.extend(["#", if wanted.contains('?') { own } else { own.split('?').next().unwrap_or_default() }]);
    }
    let literals: Vec<_> = pattern.split('*').map(|literal| regex::escape(&decoded(literal))).collect();
    Regex::new(&format!("^{}$", literals.join("[^/]*"))).is_ok_and(|whole| whole.is_match(&decoded(&subject)))
}

/// An encoded slash stays encoded, since it does not end a segment.
fn decoded(text: &str) -> String {
    percent_decode_str(&text.replace("%2F", "%252F").replace("%2f", "%252F")).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn only_the_parts_that_a_pattern_has_are_compared() {
        let url = "http://localhost:3000/caf%C3%A9/a%2Fb/17?tab=2#/cart?step=1";
        for pattern in ["/café/*/17", "/*/*/*?tab=*", "/*/*/17#/cart", "http://localhost:*/caf%C3%A9/a%2Fb/1*"] {
            assert!(matches(pattern, url), "{pattern}");
        }
        for pattern in ["/café", "/*/17", "/*/*/*?tab=3", "/*/*/17#/pay", "/*/*/17#/cart?step=2", "http://a/*/*/*"] {
            assert!(!matches(pattern, url), "{pattern}");
        }
    }
}
