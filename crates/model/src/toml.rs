//! Parsing a user's TOML file.

use std::ops::Range;

use toml_edit::Document;

use crate::{Error, Result, spelling};

/// The parser's full error quotes the line, which may hold a secret, so only its message is used. `name` begins an
/// error, and `example` is its fix where no better one is known.
pub fn parse<'a>(name: &str, text: &'a str, example: &str) -> Result<Document<&'a str>> {
    Document::parse(text).map_err(|cause| {
        Error::invalid(format!("this is not valid TOML: {}", cause.message()))
            .within(&place(name, text, cause.span()))
            .hint(spelling::syntax_hint(text, line_of(text, cause.span())).unwrap_or(example.into()))
    })
}

fn line_of(text: &str, span: Option<Range<usize>>) -> usize {
    text.bytes().take(span.map_or(0, |span| span.start)).filter(|byte| *byte == b'\n').count() + 1
}

pub fn place(name: &str, text: &str, span: Option<Range<usize>>) -> String {
    format!("{name}:{}", line_of(text, span))
}
