//! The site's name for a reel's title card.

use clickcast_model::timeline::{Event, EventKind};
use url::{Host, Url};

/// The host of a URL that is already redacted. Empty if it would mean nothing to a viewer, as `localhost` does.
pub fn site_name(url: &str) -> String {
    match Url::parse(url).ok().as_ref().and_then(Url::host) {
        Some(Host::Domain(name)) if name.contains('.') && !name.ends_with(".localhost") => name.into(),
        _ => String::new(),
    }
}

/// That of the first page that a recording shows.
pub fn recorded_site_name(events: &[Event]) -> String {
    let first = events.iter().find_map(|event| match &event.kind {
        EventKind::Navigation { url } if url != "about:blank" => Some(url),
        _ => None,
    });
    first.map(|url| site_name(url)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_of_this_machine_is_no_name() {
        let local =
            ["http://127.0.0.1:4201/", "http://[::1]/", "http://localhost:3000/", "http://a.localhost/", "file:///a"];
        assert_eq!(local.map(site_name), [""; 5]);
        assert_eq!(site_name("https://ada:pw@shop.example/cart?id=1"), "shop.example");
    }
}
