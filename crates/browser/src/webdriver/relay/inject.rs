//! Where in a document our script goes, and how it gets past the document's Content Security Policy.

use std::sync::LazyLock;

use hyper::{
    HeaderMap,
    header::{self, HeaderValue},
};
use regex::bytes::Regex;

/// A document whose head has not begun by here gets the script before the rest of it.
const OPENING_LIMIT: usize = 256 << 10;
/// Each falls back on the next.
const SCRIPT_DIRECTIVES: [&str; 3] = ["script-src-elem", "script-src", "default-src"];

/// After the doctype and the tags that open the head, so that neither the mode nor their attributes change.
/// None if more of the document is needed to tell.
pub fn place_in(opening: &[u8], is_whole: bool) -> Option<usize> {
    static PROLOGUE: LazyLock<Regex> = LazyLock::new(|| {
        // As HTML's tokenizer has it: `<!-->` is a whole comment, and a quote counts only at the start of a value.
        let comment = r"<!--(?:-?>|.*?--!?>)|<!-?(?:[^->][^>]*)?>|<\?[^>]*>";
        let (value, bare) = (r#""[^"]*"|'[^']*'"#, r#"[^\s>"'][^\s>]*"#);
        let tag = format!(r"<(?:html|head)(?:[\s/](?:[^>=]|=\s*(?:{value}|{bare}\s))*(?:=\s*(?:{bare})?)?)?>");
        let prologue = format!(r"(?is-u)^(?:\xEF\xBB\xBF)?(?:\s*(?:{comment}|{tag}))*");
        Regex::new(&prologue.replace(r"\s", r"[\t\n\f\r ]")).expect("a fixed pattern")
    });
    let end = PROLOGUE.find(opening).map_or(0, |found| found.end());
    let next = opening[end..].trim_ascii_start().to_ascii_lowercase();
    let opens_tag = |name: &[u8]| {
        let after = next.strip_prefix(name).and_then(|rest| rest.first());
        name.starts_with(&next) || after.is_some_and(|after| after.is_ascii_whitespace() || *after == b'/')
    };
    let may_go_on = b"\xEF\xBB\xBF".starts_with(opening)
        || next.starts_with(b"<!")
        || next.starts_with(b"<?")
        || opens_tag(b"<html")
        || opens_tag(b"<head");
    (is_whole || !may_go_on || opening.len() > OPENING_LIMIT).then_some(end)
}

/// Our script is ASCII, which UTF-16 is not a superset of.
pub fn is_wide(opening: &[u8], content_type: &str) -> bool {
    opening.starts_with(b"\xFF\xFE") || opening.starts_with(b"\xFE\xFF") || content_type.contains("utf-16")
}

pub fn allow_in_policies(headers: &mut HeaderMap, nonce: &str) {
    let names = [header::CONTENT_SECURITY_POLICY, header::CONTENT_SECURITY_POLICY_REPORT_ONLY];
    for (_, value) in headers.iter_mut().filter(|(name, _)| names.contains(name)) {
        let policies: Vec<_> =
            String::from_utf8_lossy(value.as_bytes()).split(',').map(|policy| allowing(policy, nonce)).collect();
        if let Ok(allowed) = HeaderValue::try_from(policies.join(",")) {
            *value = allowed;
        }
    }
}

/// The policy, allowing scripts with this nonce and nothing else that it did not.
fn allowing(policy: &str, nonce: &str) -> String {
    let mut directives: Vec<String> = policy.split(';').map(str::to_owned).collect();
    let is_named = |directive: &str, name: &str| {
        directive.split_ascii_whitespace().next().is_some_and(|first| first.eq_ignore_ascii_case(name))
    };
    let governing =
        SCRIPT_DIRECTIVES.iter().find_map(|name| directives.iter().position(|directive| is_named(directive, name)));
    if let Some(directive) = governing.map(|position| &mut directives[position]) {
        let sources = directive.to_lowercase();
        // A nonce would switch 'unsafe-inline' off.
        let allows_inline = sources.contains("'unsafe-inline'")
            && !["'nonce-", "'sha", "'strict-dynamic'"].iter().any(|source| sources.contains(source));
        if !allows_inline {
            let kept: Vec<_> =
                directive.split_ascii_whitespace().filter(|source| !source.eq_ignore_ascii_case("'none'")).collect();
            *directive = format!("{} 'nonce-{nonce}'", kept.join(" "));
        }
    }
    directives.join(";")
}

#[cfg(test)]
mod tests {
    use super::*;

    const DOCUMENTS: &[(&str, &str)] = &[
        ("\u{feff}<!-- a > b -->\r\n<!DOCTYPE html>\n<html lang=\"e>n\">\n<HEAD id='x'>", "\n<title>"),
        ("<?xml version=\"1.0\"?><!doctype html><html>", "<header>"),
        ("<!doctype html>", "<script>a()</script><head>"),
        ("", "Plain words"),
        ("<!--><!doctype html>", "<script>'-->'</script>"),
        ("<!-- a --!><![if IE]><!doctype html><html title=it's>", "<body onload='a>b'>"),
        ("<!doctype html>", "<head-line>"),
    ];

    #[test]
    fn the_place_is_the_same_however_the_document_is_cut() {
        for (before, after) in DOCUMENTS {
            let document = format!("{before}{after}").into_bytes();
            let places: Vec<_> = (0..=document.len()).filter_map(|cut| place_in(&document[..cut], false)).collect();
            assert!(!places.is_empty() && places.iter().all(|place| *place == before.len()), "{before}: {places:?}");
        }
        assert_eq!(place_in(b"<!doctype html>", true), Some(15));
    }

    #[test]
    fn fuzz_a_place_once_given_is_the_place_in_the_whole() {
        let documents: Vec<_> = DOCUMENTS.iter().map(|(before, after)| format!("{before}{after}")).collect();
        let words =
            ["<", ">", "<!", "<!--", "-->", "-", "<?", "<html", "<head", "=", "\"", "'", " ", "/", "\x0b", "\u{feff}"];
        crate::fuzz::rounds(1000, |random| {
            let sample = random.choice(&documents).unwrap();
            let document = crate::fuzz::bytes(random, sample.as_bytes(), &words);
            let whole = place_in(&document, true).unwrap();
            let mut places = (0..=document.len()).filter_map(|cut| place_in(&document[..cut], false));
            assert!(places.all(|place| place == whole), "{:?}", String::from_utf8_lossy(&document));
        });
    }

    #[test]
    fn fuzz_a_policy_gains_nothing_but_the_nonce() {
        let samples = ["default-src 'self'; script-src 'none' https://a; img-src *", "script-src-elem 'unsafe-inline'"];
        let words = [";", " ", "\t", "\u{a0}", "'none'", "'nonce-a'", "script-src ", "default-src", "'strict-dynamic'"];
        let parts = |policy: &str| -> Vec<String> {
            let spaced = policy.replace(';', " ; ");
            let parts = spaced.split_ascii_whitespace().filter(|part| !["'none'", "'nonce-N'"].contains(part));
            parts.map(str::to_owned).collect()
        };
        crate::fuzz::rounds(1000, |random| {
            let policy = crate::fuzz::text(random, &samples, &words);
            assert_eq!(parts(&allowing(&policy, "N")), parts(&policy), "{policy:?}");
        });
    }

    #[test]
    fn a_policy_gains_our_nonce_only_where_it_needs_one() {
        let changed = |policy| allowing(policy, "N");
        assert_eq!(changed("default-src 'self'; script-src 'NONE'"), "default-src 'self';script-src 'nonce-N'");
        assert_eq!(changed("default-src 'self'"), "default-src 'self' 'nonce-N'");
        assert_eq!(changed("script-src 'unsafe-inline' 'nonce-a'"), "script-src 'unsafe-inline' 'nonce-a' 'nonce-N'");
        for open in ["img-src 'none'", "script-src 'self' 'unsafe-inline'"] {
            assert_eq!(changed(open), open);
        }
    }
}
