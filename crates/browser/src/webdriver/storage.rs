//! Cookies and each origin's storage. WebDriver reaches only those of the page that is open, so blank ones stand in.

use std::collections::BTreeMap;

use clickcast_model::{Error, Result};
use serde_json::{Value, json};
use url::Url;

use super::{
    context::{Context, Turn},
    relay::Relay,
    session::Refused,
};
use crate::{
    StorageState,
    driver::{PAGE_SCRIPT, call_expression},
    storage::{Cookie, OriginStorage},
};

/// A window of our own that is no tab.
struct Visitor<'a> {
    turn: Turn<'a>,
    relay: &'a Relay,
    window: String,
}

impl Visitor<'_> {
    async fn open(&mut self, place: &str) -> Result<()> {
        let url =
            Url::parse(&self.relay.blank_page(place)).map_err(|cause| Error::invalid(format!("{place}: {cause}")))?;
        self.turn.execute(&self.window, "window.left = true", json!([])).await?;
        self.turn.post(&self.window, "/url", json!({ "url": url.as_str() })).await?;
        loop {
            match self.turn.execute(&self.window, "return window.left ? null : location.href", json!([])).await {
                Ok(Value::String(reached)) if reached == url.as_str() => return Ok(()),
                Ok(Value::String(_)) => return Err(Error::invalid(format!("WebKit cannot open {place}"))),
                Ok(_) | Err(Refused::Gone) => tokio::time::sleep(std::time::Duration::from_millis(5)).await,
                Err(refused) => return Err(refused.into()),
            }
        }
    }

    async fn call_at(&mut self, origin: &str, method: &str, argument: Value) -> Result<Value> {
        self.open(&format!("{}/", origin.trim_end_matches('/'))).await?;
        let script = format!("{PAGE_SCRIPT};return {}", call_expression(method, &json!([argument])));
        let failed =
            |cause| Error::invalid(format!("cannot reach the storage of {origin}: {}", Error::from(cause).message));
        Ok(self.turn.execute(&self.window, &script, json!([])).await.map_err(failed)?["value"].take())
    }

    async fn leave<T>(mut self, result: Result<T>) -> Result<T> {
        self.turn.close_window(&self.window).await?;
        result
    }
}

/// The page that has to set a cookie, and the header with which it does.
fn as_header(cookie: &Cookie) -> Option<(String, String)> {
    let Cookie { name, value, domain, url, path, expires, http_only, secure, same_site } = cookie;
    let url = url.as_ref().and_then(|url| Url::parse(url).ok());
    let host = domain.as_deref().or_else(|| url.as_ref()?.host_str())?;
    let mut header = format!("{name}={value}; Path={}; SameSite={same_site:?}", path.as_deref().unwrap_or("/"));
    let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
    header.extend(host.starts_with('.').then(|| format!("; Domain={host}")));
    header.extend((*expires >= 0.0).then(|| format!("; Max-Age={:.0}", (expires - now).max(0.0))));
    header.extend(http_only.then_some("; HttpOnly").into_iter().chain(secure.then_some("; Secure")));
    Some((format!("{}://{}/", if *secure { "https" } else { "http" }, host.trim_start_matches('.')), header))
}

fn from_webdriver(mut cookie: Value) -> Option<Cookie> {
    cookie["expires"] = cookie["expiry"].as_f64().unwrap_or(-1.0).into();
    serde_json::from_value(cookie).ok()
}

impl Context {
    async fn visitor(&self) -> Result<Visitor<'_>> {
        let relay = self.relay.as_ref().ok_or_else(|| Error::unsupported("Safari cannot save or load a sign-in"))?;
        let mut turn = self.take_turn().await;
        let window = turn.new_window().await?;
        self.state.lock().windows.push(window.clone());
        Ok(Visitor { turn, relay, window })
    }

    pub async fn read_cookies(&self) -> Result<Vec<Cookie>> {
        let mut visitor = self.visitor().await?;
        let places = visitor.relay.traffic().cookie_places.clone();
        let reading = async {
            let mut cookies = Vec::new();
            for place in places {
                visitor.open(&place).await?;
                let found =
                    serde_json::from_value::<Vec<Value>>(self.session.get("/cookie").await?).unwrap_or_default();
                for cookie in found.into_iter().filter_map(from_webdriver) {
                    cookies.extend((!cookies.contains(&cookie)).then_some(cookie));
                }
            }
            Ok(cookies)
        };
        let cookies = reading.await;
        visitor.leave(cookies).await
    }

    pub async fn read_storage(&self, origins: Vec<String>) -> Result<Vec<OriginStorage>> {
        if origins.is_empty() {
            return Ok(Vec::new());
        }
        let mut visitor = self.visitor().await?;
        let reading = async {
            let mut read = Vec::new();
            for origin in origins {
                read.extend(serde_json::from_value(visitor.call_at(&origin, "saveStorage", Value::Null).await?).ok());
            }
            Ok(read)
        };
        let read = reading.await;
        visitor.leave(read).await
    }

    pub async fn restore_storage(&self, state: &StorageState) -> Result<()> {
        let mut headers = BTreeMap::<_, Vec<_>>::new();
        let mut visitor = self.visitor().await?;
        for cookie in &state.cookies {
            let (place, header) = as_header(cookie).ok_or_else(|| {
                Error::invalid("the saved sign-in's cookies cannot be used")
                    .hint("Each cookie needs a name, a value, and a domain with a path.")
            })?;
            let path = cookie.path.as_deref().unwrap_or_default().trim_start_matches('/');
            visitor.relay.traffic().cookie_places.insert(format!("{place}{path}"));
            headers.entry(place).or_default().push(header);
        }
        let restoring = async {
            for (place, headers) in headers {
                visitor.relay.traffic().cookies_to_set = headers;
                visitor.open(&place).await?;
            }
            for saved in &state.origins {
                visitor.call_at(&saved.origin, "restoreStorage", json!(saved)).await?;
            }
            Ok(())
        };
        let restored = restoring.await;
        // Session storage belongs to a tab, and has to be there before the page's scripts run.
        visitor.relay.traffic().seed = state.origins.iter().find(|saved| !saved.session_storage.is_empty()).map(|saved| {
            let items = percent_encoding::utf8_percent_encode(&json!(saved.session_storage).to_string(), percent_encoding::NON_ALPHANUMERIC).to_string();
            let script = format!("for (const item of JSON.parse(decodeURIComponent('{items}'))) sessionStorage.setItem(item.name, item.value)");
            (saved.origin.clone(), script)
        });
        visitor.leave(restored).await
    }
}
