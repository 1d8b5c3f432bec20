//! A saved sign-in, in Playwright's storage-state format.

use std::path::Path;

use clickcast_model::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StorageState {
    pub(crate) cookies: Vec<Cookie>,
    #[serde(default)]
    pub(crate) origins: Vec<OriginStorage>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Cookie {
    pub name: String,
    pub value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Seconds since 1970, or -1 for the session.
    #[serde(default = "Cookie::session")]
    pub expires: f64,
    #[serde(default)]
    pub http_only: bool,
    #[serde(default)]
    pub secure: bool,
    #[serde(default)]
    pub same_site: SameSite,
}

impl Cookie {
    fn session() -> f64 {
        -1.0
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct OriginStorage {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<Item>,
    /// Only the in-page script looks inside.
    #[serde(default, rename = "indexedDB", skip_serializing_if = "Vec::is_empty")]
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Item {
    pub name: String,
    pub value: String,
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
            let slip = clickcast_model::spelling::typing_slip(text, cause.line()).filter(|_| cause.is_syntax());
            Error::invalid(format!("{} is not a saved sign-in: {what}", path.display()))
                .hint(slip.unwrap_or_else(|| shape.into()))
        })
    }

    /// Session storage belongs to a tab, and has to be there before the page's scripts run.
    pub(crate) fn session_storage_script(&self) -> Option<String> {
        let saved = self.origins.iter().find(|saved| !saved.session_storage.is_empty())?;
        let (origin, items) = (json!(saved.origin), json!(saved.session_storage));
        Some(format!(
            "if (origin === {origin}) for (const item of {items}) sessionStorage.setItem(item.name, item.value)"
        ))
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
