//! Cookies and each origin's storage. WebDriver reaches only those of the page that is open, so blank ones stand in.

use std::collections::BTreeMap;

use clickcast_model::{Error, Result};
use serde_json::{Value, json};
use url::Url;

use super::{
    context::{Context, Turn},
    exchange::Question,
    follow::PATIENCE,
    relay::Relay,
    session::Refused,
};
use crate::{
    StorageState,
    driver::{PAGE_SCRIPT, call_expression},
    storage::{Cookie, OriginStorage},
    watch::State,
};

/// The latest reading of all cookies, and what it was made from.
pub struct ReadCookies {
    changes: u64,
    in_view: Vec<Cookie>,
    all: Vec<Cookie>,
}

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

fn from_webdriver(cookies: Value) -> Vec<Cookie> {
    let read = |mut cookie: Value| {
        cookie["expires"] = cookie["expiry"].as_f64().unwrap_or(-1.0).into();
        serde_json::from_value(cookie).ok()
    };
    serde_json::from_value::<Vec<Value>>(cookies).unwrap_or_default().into_iter().filter_map(read).collect()
}

fn sees_cookies_of(page: &Url, place: &str) -> bool {
    let is_above = |path: &str| path == page.path() || (path.ends_with('/') && page.path().starts_with(path));
    Url::parse(place)
        .is_ok_and(|place| place.scheme() == page.scheme() && place.host() == page.host() && is_above(place.path()))
}

impl Context {
    fn relay(&self) -> Result<&Relay> {
        self.relay.as_ref().ok_or_else(|| Error::unsupported("Safari cannot save or load a sign-in"))
    }

    async fn visitor(&self) -> Result<Visitor<'_>> {
        let relay = self.relay()?;
        let mut turn = self.take_turn().await;
        let window = turn.new_window().await?;
        self.state.lock().windows.push(window.clone());
        Ok(Visitor { turn, relay, window })
    }

    /// The tab in use, and its cookies, which take no visit to read.
    async fn cookies_in_view(&self) -> Option<(Url, Vec<Cookie>)> {
        let (tab, mut turn) = (self.watch.read(State::tab_in_use)?, self.take_turn().await);
        let reading = async {
            let url = Url::parse(&turn.ask(&tab, Question::default()).await.ok()?.url).ok()?;
            Some((url, from_webdriver(self.session.get("/cookie").await.ok()?)))
        };
        tokio::time::timeout(PATIENCE, reading).await.ok().flatten()
    }

    /// A visit takes a second and the focus, and an agent's sign-in is read after every action, so few are made.
    pub async fn read_cookies(&self) -> Result<Vec<Cookie>> {
        let relay = self.relay()?;
        let (here, in_view) = self.cookies_in_view().await.unzip();
        let mut places = relay.traffic().cookie_places.clone();
        places.retain(|place| !here.as_ref().is_some_and(|here| sees_cookies_of(here, place)));
        let (in_view, changes) = (in_view.unwrap_or_default(), relay.traffic().cookie_changes);
        if places.is_empty() {
            return Ok(in_view);
        }
        if let Some(read) =
            self.state.lock().cookies.as_ref().filter(|read| read.changes == changes && read.in_view == in_view)
        {
            return Ok(read.all.clone());
        }
        let mut visitor = self.visitor().await?;
        let reading = async {
            let mut all = in_view.clone();
            for place in places {
                visitor.open(&place).await?;
                for cookie in from_webdriver(self.session.get("/cookie").await?) {
                    all.extend((!all.contains(&cookie)).then_some(cookie));
                }
            }
            self.state.lock().cookies = Some(ReadCookies { changes, in_view, all: all.clone() });
            Ok(all)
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
