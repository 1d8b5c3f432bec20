//! What the addresses of a site's pages say of its structure.

use clickcast_browser::is_id;
use url::Url;

use super::snapshot::page_url;

/// The parts of a path. A route in the fragment continues them.
pub fn segments(url: &Url) -> Vec<String> {
    let page = page_url(url);
    let route = page.fragment().unwrap_or_default().trim_start_matches('!').split('?').next().unwrap_or_default();
    page.path().split('/').chain(route.split('/')).filter(|part| !part.is_empty()).map(String::from).collect()
}

pub fn names_record(url: &Url) -> bool {
    segments(url).iter().any(|part| is_id(part)) || url.query_pairs().any(|(_, value)| is_id(&value))
}

/// Whether two addresses differ at most in a trailing slash, which a viewer would not see.
pub fn is_same_page(one: &Url, other: &Url) -> bool {
    let route_query = |url: &Url| page_url(url).fragment()?.split_once('?').map(|(_, query)| query.to_owned());
    (one.scheme(), one.host(), one.port(), one.query()) == (other.scheme(), other.host(), other.port(), other.query())
        && segments(one) == segments(other)
        && route_query(one) == route_query(other)
}

pub fn is_under(url: &Url, parent: &Url) -> bool {
    let (own, above) = (segments(url), segments(parent));
    own.len() > above.len() && own.starts_with(&above)
}

/// What the addresses of a list's items have in common: all but their ids, or with no id all but their last part.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Template {
    segments: Vec<Option<String>>,
    query: Vec<(String, Option<String>)>,
}

impl Template {
    pub fn of(url: &Url) -> Self {
        let fixed = |part: &str| (!is_id(part)).then(|| part.to_owned());
        let mut segments: Vec<_> = segments(url).iter().map(|part| fixed(part)).collect();
        let query: Vec<_> = url.query_pairs().map(|(name, value)| (name.into_owned(), fixed(&value))).collect();
        if query.is_empty()
            && segments.iter().all(Option::is_some)
            && let Some(last) = segments.last_mut()
        {
            *last = None;
        }
        Self { segments, query }
    }
}
