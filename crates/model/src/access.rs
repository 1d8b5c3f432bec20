//! The actions that give a site what the browser would prompt a person for: credentials and permissions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Origin, Url};

use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-main" = "credentials"))]
pub struct HttpAuth {
    /// As user:password.
    pub credentials: String,
    /// The only origin that gets them. Default: the page's, or before the first page, that page's.
    #[serde(default)]
    pub origin: Option<String>,
}

impl HttpAuth {
    pub fn user_and_password(&self) -> Result<(&str, &str)> {
        self.credentials.split_once(':').ok_or_else(|| Error::invalid("the credentials must be user:password"))
    }

    pub fn named_origin(&self) -> Result<Option<Origin>> {
        let parse = |text: &String| {
            let origin = Url::parse(text).ok().map(|url| url.origin()).filter(Origin::is_tuple);
            origin.ok_or_else(|| Error::invalid("`origin` must be a web address, such as https://example.com"))
        };
        self.origin.as_ref().map(parse).transpose()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-main" = "permission"))]
pub struct Grant {
    pub permission: Permission,
    /// For geolocation: the latitude and longitude in degrees, such as "48.86,2.35".
    #[serde(default)]
    pub position: Option<String>,
}

impl Grant {
    /// The latitude and longitude, which geolocation alone has.
    pub fn coordinates(&self) -> Result<Option<(f64, f64)>> {
        let degrees = |text: &str, max: f64| text.trim().parse().ok().filter(|value: &f64| value.abs() <= max);
        match (self.permission, self.position.as_deref()) {
            (Permission::Geolocation, position) => {
                let parts = position.and_then(|position| position.split_once(','));
                let found = parts.and_then(|(north, east)| degrees(north, 90.0).zip(degrees(east, 180.0)));
                let wanted = "geolocation needs a position, as latitude,longitude in degrees, such as 48.86,2.35";
                found.map(Some).ok_or_else(|| Error::invalid(wanted))
            }
            (_, None) => Ok(None),
            (other, Some(_)) => Err(Error::invalid(format!("{other} takes no position"))),
        }
    }
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display, strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Permission {
    Geolocation,
    Notifications,
    Clipboard,
    Camera,
    Microphone,
}
