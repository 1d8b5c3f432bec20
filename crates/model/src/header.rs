//! An HTTP header as users write it: "Name: value".

use crate::{Error, Result};

pub fn parse(line: &str) -> Result<(String, String)> {
    let is_token = |name: &str| {
        !name.is_empty()
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(letter))
    };
    match line.split_once(':').map(|(name, value)| (name.trim(), value.trim())) {
        Some((name, value)) if is_token(name) && !value.chars().any(|letter| letter.is_control() && letter != '\t') => {
            Ok((name.to_owned(), value.to_owned()))
        }
        _ => Err(Error::invalid("a header is malformed")
            .hint("Write it on one line as \"Name: value\", with no space in the name.")),
    }
}

/// A header as browsers and HAR files give it, with its repeats joined by line breaks. A malformed one is dropped, as a
/// browser drops it from a server's answer.
pub fn split_joined<'a>(name: &'a str, joined: &'a str) -> impl Iterator<Item = (String, String)> + 'a {
    joined.split('\n').filter_map(move |value| parse(&format!("{name}:{value}")).ok())
}
