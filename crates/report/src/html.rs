//! Self-contained pages for people. `maud::html!` escapes all that is put into it.

use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_model::text::printable;
use maud::{DOCTYPE, Markup, PreEscaped, html};

pub const BASE_STYLE: &str = include_str!("html.css");
/// A page loads nothing, and sends nothing.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// A whole page. `style` and `script` are static, so that data can reach them only through the markup.
pub fn document(title: &str, style: &'static str, script: &'static str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(BASE_STYLE)) (PreEscaped(style)) }
            }
            body { (body) @if !script.is_empty() { script { (PreEscaped(script)) } } }
        }
    };
    // One mark of direction in a label would turn the rest of its line round.
    printable(&page.into_string().replace("\r\n", "\n"))
}

/// The `src` of an image that holds these bytes, in a `format` such as `png`.
pub fn image_source(format: &str, bytes: &[u8]) -> String {
    format!("data:image/{format};base64,{}", BASE64_STANDARD.encode(bytes))
}
