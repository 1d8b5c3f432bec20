//! Cookies and each origin's storage. Storage can only be reached from a page of its origin, so a blank one stands in.

use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_model::{Error, Result};
use futures_util::future::try_join_all;
use serde_json::{Value, json};
use url::Url;

use super::{context::Context, network::header, scripts::SANDBOX};
use crate::{
    StorageState,
    connection::text,
    storage::{Cookie, SameSite, unreachable_storage, unusable_cookies},
};

/// A service worker gets the request before we do, and should not answer it with the site's own scripts.
const BLANK_PATH: &str = "/robots.txt";

fn for_browser(cookie: &Cookie) -> Value {
    let url = cookie.url.as_deref().and_then(|url| Url::parse(url).ok());
    let folder = url.as_ref().and_then(|url| url.path().rfind('/').map(|end| &url.path()[..=end]));
    let mut given = json!({
        "name": cookie.name,
        "value": { "type": "string", "value": cookie.value },
        "domain": cookie.domain.as_deref().or(url.as_ref().and_then(Url::host_str)),
        "path": cookie.path.as_deref().or(folder).unwrap_or("/"),
        "httpOnly": cookie.http_only,
        "secure": cookie.secure || url.as_ref().is_some_and(|url| url.scheme() == "https"),
        "sameSite": match cookie.same_site {
            SameSite::Strict => "strict",
            SameSite::Lax => "lax",
            SameSite::None => "none",
        },
    });
    if cookie.expires >= 0.0 {
        given["expiry"] = (cookie.expires as u64).into();
    }
    given
}

fn from_browser(cookie: &Value) -> Cookie {
    let (value, secure) = (text(&cookie["value"]["value"]), cookie["secure"] == true);
    let decoded = (cookie["value"]["type"] == "base64").then(|| BASE64_STANDARD.decode(value).ok()).flatten();
    Cookie {
        name: text(&cookie["name"]).into(),
        value: decoded.map_or_else(|| value.into(), |bytes| String::from_utf8_lossy(&bytes).into_owned()),
        domain: Some(text(&cookie["domain"]).into()),
        url: None,
        path: Some(text(&cookie["path"]).into()),
        expires: cookie["expiry"].as_f64().unwrap_or(-1.0),
        http_only: cookie["httpOnly"] == true,
        secure,
        same_site: match text(&cookie["sameSite"]) {
            "strict" => SameSite::Strict,
            "none" if secure => SameSite::None,
            _ => SameSite::Lax,
        },
    }
}

impl Context {
    pub fn serve_blank(&self, request: &str) {
        let response = json!({
            "request": request, "statusCode": 200,
            "headers": [header("Content-Type", "text/html"), header("Cache-Control", "no-store")],
            "body": { "type": "string", "value": "<!doctype html>" },
        });
        self.send("network.provideResponse", response);
    }

    fn partition(&self) -> Value {
        json!({ "type": "storageKey", "userContext": self.id })
    }

    /// Calls `method` at each origin with its argument.
    pub async fn at_origins(&self, method: &str, visits: Vec<(String, Value)>) -> Result<Vec<Value>> {
        if visits.is_empty() {
            return Ok(Vec::new());
        }
        let tab = self.create_tab().await?;
        self.state.lock().blank = Some(tab.clone());
        let everything = json!({ "phases": ["beforeRequestSent"], "contexts": [tab] });
        let intercept = self.ask("network.addIntercept", everything).await?;
        let visit_all = async {
            let mut results = Vec::new();
            for (origin, argument) in visits {
                let visit = async {
                    let url = format!("{}{BLANK_PATH}", origin.trim_end_matches('/'));
                    self.navigate_tab(&tab, &url, "complete").await?;
                    self.call_method(&tab, method, &json!([argument])).await
                };
                results.push(visit.await.map_err(|cause| unreachable_storage(&origin, &cause))?["value"].take());
            }
            Ok(results)
        };
        let results = visit_all.await;
        self.ask("browsingContext.close", json!({ "context": tab })).await?;
        self.send("network.removeIntercept", intercept);
        results
    }

    pub async fn read_cookies(&self) -> Result<Vec<Cookie>> {
        let reply = self.ask("storage.getCookies", json!({ "partition": self.partition() })).await?;
        Ok(reply["cookies"].as_array().into_iter().flatten().map(from_browser).collect())
    }

    pub async fn restore_storage(&self, tab: &str, state: &StorageState) -> Result<()> {
        let set = |cookie| {
            let setting =
                self.ask("storage.setCookie", json!({ "cookie": for_browser(cookie), "partition": self.partition() }));
            // The browser's own words may quote the value.
            async move { setting.await.map_err(|_| Error::invalid(format!("Firefox refused {:?}", cookie.name))) }
        };
        try_join_all(state.cookies.iter().map(set)).await.map_err(unusable_cookies)?;
        let visits = state.origins.iter().map(|saved| (saved.origin.clone(), json!(saved))).collect();
        self.at_origins("restoreStorage", visits).await?;
        if let Some(source) = state.session_storage_script() {
            let script = json!({ "functionDeclaration": format!("() => {{ {source} }}"), "contexts": [tab], "sandbox": SANDBOX });
            let added = self.ask("script.addPreloadScript", script).await?;
            self.state.lock().seed_script = Some(added);
        }
        Ok(())
    }
}
