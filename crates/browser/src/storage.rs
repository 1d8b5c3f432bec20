//! A saved sign-in, in Playwright's storage-state format.

use std::path::Path;

use clickcast_model::{Error, Result};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StorageState {
    pub(crate) cookies: Vec<Cookie>,
    #[serde(default)]
    pub(crate) origins: Vec<OriginStorage>,
}

/// The `expires` of a cookie that ends with the browser.
pub(crate) const SESSION: f64 = -1.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", try_from = "WrittenCookie")]
pub(crate) struct Cookie {
    pub name: String,
    pub value: String,
    pub domain: String,
    pub path: String,
    /// Seconds since 1970.
    pub expires: f64,
    pub http_only: bool,
    pub secure: bool,
    pub same_site: SameSite,
    /// The only top-level site under which it is sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<String>,
    #[serde(rename = "_crHasCrossSiteAncestor", skip_serializing_if = "Option::is_none")]
    pub has_cross_site_ancestor: Option<bool>,
}

/// A person may leave much out, and give a `url` for the domain and path.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WrittenCookie {
    name: String,
    value: String,
    domain: Option<String>,
    url: Option<String>,
    path: Option<String>,
    expires: Option<f64>,
    #[serde(default)]
    http_only: bool,
    #[serde(default)]
    secure: bool,
    #[serde(default)]
    same_site: SameSite,
    partition_key: Option<String>,
    #[serde(rename = "_crHasCrossSiteAncestor")]
    has_cross_site_ancestor: Option<bool>,
}

impl TryFrom<WrittenCookie> for Cookie {
    type Error = &'static str;

    fn try_from(written: WrittenCookie) -> std::result::Result<Self, Self::Error> {
        let url = written.url.and_then(|url| Url::parse(&url).ok());
        let folder = url.as_ref().and_then(|url| url.path().rfind('/').map(|end| &url.path()[..=end]));
        let domain = written.domain.or_else(|| url.as_ref()?.host_str().map(Into::into));
        Ok(Self {
            name: written.name,
            value: written.value,
            domain: domain.ok_or("missing field `domain`, or a whole `url`, in the cookie that ends")?,
            path: written.path.unwrap_or_else(|| folder.unwrap_or("/").into()),
            expires: written.expires.unwrap_or(SESSION),
            http_only: written.http_only,
            secure: written.secure || url.is_some_and(|url| url.scheme() == "https"),
            same_site: written.same_site,
            partition_key: written.partition_key,
            has_cross_site_ancestor: written.has_cross_site_ancestor,
        })
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum SameSite {
    #[serde(alias = "strict")]
    Strict,
    #[default]
    #[serde(alias = "lax")]
    Lax,
    #[serde(alias = "none")]
    None,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct OriginStorage {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<Item>,
    /// Only the in-page script looks inside.
    #[serde(default, rename = "indexedDB", skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("tsType" = "any[]"))]
    pub indexed_db: Vec<Value>,
    /// Carried from one browser to the next, and never written to a file.
    #[serde(default, skip_serializing)]
    pub session_storage: Vec<Item>,
}

impl OriginStorage {
    pub fn is_empty(&self) -> bool {
        self.local_storage.is_empty() && self.indexed_db.is_empty() && self.session_storage.is_empty()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Item {
    pub name: String,
    pub value: String,
}

/// A script that does nothing at any other origin, and can stand in an HTML document as it is.
pub(crate) struct Seed {
    pub origin: String,
    pub script: String,
}

pub(crate) fn unusable_cookies(cause: Error) -> Error {
    Error::invalid(format!("the saved sign-in's cookies cannot be used: {}", cause.message))
        .hint("Each cookie needs a name, a value, and a domain with a path.")
}

pub(crate) fn unreachable_storage(origin: &str, cause: &Error) -> Error {
    Error::invalid(format!("cannot reach the storage of {origin}: {}", cause.message))
}

impl StorageState {
    /// Reads the text of the file at `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        serde_json::from_str(text).map_err(|cause| {
            // The library's wording can quote a value, and these values are secrets.
            let what = match cause.to_string() {
                said if cause.is_data() && !said.starts_with("missing field") => {
                    format!("a value of the wrong kind at line {} column {}", cause.line(), cause.column())
                }
                said => said,
            };
            let shape =
                r#"It should be JSON as Playwright's storageState() writes it: {"cookies": […], "origins": […]}."#;
            let slip = clickcast_model::spelling::syntax_hint(text, cause.line()).filter(|_| cause.is_syntax());
            Error::invalid(format!("{} is not a saved sign-in: {what}", path.display()))
                .hint(slip.unwrap_or_else(|| shape.into()))
        })
    }

    /// Session storage belongs to a tab, and has to be there before the page's scripts run.
    pub(crate) fn session_storage_seed(&self) -> Option<Seed> {
        let saved = self.origins.iter().find(|saved| !saved.session_storage.is_empty())?;
        let data = json!([saved.origin, saved.session_storage]).to_string();
        let script = format!(
            "{{ const [at, items] = JSON.parse(decodeURIComponent('{}'));
            if (origin === at) for (const item of items) sessionStorage.setItem(item.name, item.value) }}",
            utf8_percent_encode(&data, NON_ALPHANUMERIC)
        );
        Some(Seed { origin: saved.origin.clone(), script })
    }

    /// Each cookie, stored item and database, with its name.
    pub fn stored(&self) -> impl Iterator<Item = (&str, Value)> {
        let items = self.origins.iter().flat_map(|origin| origin.local_storage.iter().chain(&origin.session_storage));
        let databases = self.origins.iter().flat_map(|origin| &origin.indexed_db);
        (self.cookies.iter().map(|cookie| (cookie.name.as_str(), cookie.value.as_str().into())))
            .chain(items.map(|item| (item.name.as_str(), item.value.as_str().into())))
            .chain(databases.map(|database| ("", database.clone())))
    }
}
