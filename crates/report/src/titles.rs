//! The words of a reel's title card.

use clickcast_model::timeline::{Event, EventKind};

/// The title and subtitle: the name, or else the host, above the URL. Both must already be redacted.
pub fn titles(name: Option<String>, url: Option<String>) -> (String, String) {
    let parsed = url.as_deref().and_then(|url| url::Url::parse(url).ok());
    let host = parsed.and_then(|url| url.host_str().map(str::to_owned));
    (name.filter(|name| !name.trim().is_empty()).or(host).unwrap_or_default(), url.unwrap_or_default())
}

/// A recording keeps no name, so it goes by the first page that it shows.
pub fn recorded_titles(events: &[Event]) -> (String, String) {
    let first = events.iter().find_map(|event| match &event.kind {
        EventKind::Navigation { url } if url != "about:blank" => Some(url.clone()),
        _ => None,
    });
    titles(None, first)
}
