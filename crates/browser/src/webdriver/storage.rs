//! Cookies and each origin's storage. WebDriver reaches only those of the page that is open, so blank ones stand in.

use std::collections::BTreeMap;

use async_trait::async_trait;
use clickcast_model::{Error, Result};
use serde_json::{Value, json};
use url::Url;

use super::{
    context::{Context, Turn},
    exchange::PollRequest,
    poll::TIMEOUT,
    relay::Relay,
    session::Refused,
};
use crate::{
    driver::{Invocation, PAGE_SCRIPT, Storage},
    storage::{Cookie, SESSION, unreachable_storage},
    tracker::State,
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

    async fn call_at(&mut self, origin: &str, invocation: &Invocation) -> Result<Value> {
        self.open(&format!("{}/", origin.trim_end_matches('/'))).await?;
        let script = format!("{PAGE_SCRIPT};return {}", invocation.expression());
        let failed = |cause: Refused| unreachable_storage(origin, &cause.into());
        Ok(self.turn.execute(&self.window, &script, json!([])).await.map_err(failed)?["value"].take())
    }

    async fn leave<T>(mut self, result: Result<T>) -> Result<T> {
        self.turn.close_window(&self.window).await?;
        result
    }
}

/// The page that has to set a cookie, and the header with which it does.
fn as_header(cookie: &Cookie) -> (String, String) {
    let Cookie { name, value, domain, path, expires, http_only, secure, same_site, .. } = cookie;
    let mut header = format!("{name}={value}; Path={path}; SameSite={same_site:?}");
    let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
    header.extend(domain.starts_with('.').then(|| format!("; Domain={domain}")));
    header.extend((*expires >= 0.0).then(|| format!("; Max-Age={:.0}", (expires - now).max(0.0))));
    header.extend(http_only.then_some("; HttpOnly").into_iter().chain(secure.then_some("; Secure")));
    (format!("{}://{}/", if *secure { "https" } else { "http" }, domain.trim_start_matches('.')), header)
}

fn from_webdriver(cookies: Value) -> Vec<Cookie> {
    let read = |mut cookie: Value| {
        cookie["expires"] = cookie["expiry"].as_f64().unwrap_or(SESSION).into();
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
    pub fn relay(&self) -> Result<&Relay> {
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
        let (tab, mut turn) = (self.tracker.read(State::tab_in_use)?, self.take_turn().await);
        let reading = async {
            let url = Url::parse(&turn.ask(&tab, PollRequest::default()).await.ok()?.url).ok()?;
            Some((url, from_webdriver(self.session.get("/cookie").await.ok()?)))
        };
        tokio::time::timeout(TIMEOUT, reading).await.ok().flatten()
    }
}

#[async_trait]
impl Storage for Context {
    /// A visit takes a second and the focus, and an agent's sign-in is read after every action, so few are made.
    async fn cookies(&self) -> Result<Vec<Cookie>> {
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

    async fn call_at_origins(&self, visits: Vec<(String, Invocation)>) -> Result<Vec<Value>> {
        let mut visitor = self.visitor().await?;
        let visiting = async {
            let mut results = Vec::new();
            for (origin, invocation) in visits {
                results.push(visitor.call_at(&origin, &invocation).await?);
            }
            Ok(results)
        };
        let results = visiting.await;
        visitor.leave(results).await
    }

    async fn set_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        let (relay, mut headers) = (self.relay()?, BTreeMap::<_, Vec<_>>::new());
        for cookie in cookies {
            let (place, header) = as_header(cookie);
            relay.traffic().cookie_places.insert(format!("{place}{}", cookie.path.trim_start_matches('/')));
            headers.entry(place).or_default().push(header);
        }
        if headers.is_empty() {
            return Ok(());
        }
        let mut visitor = self.visitor().await?;
        let setting = async {
            for (place, headers) in headers {
                relay.traffic().cookies_to_set = headers;
                visitor.open(&place).await?;
            }
            Ok(())
        };
        let set = setting.await;
        visitor.leave(set).await
    }
}
