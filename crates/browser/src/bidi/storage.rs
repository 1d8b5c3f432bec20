//! Cookies, and the blank pages through which each origin's storage is reached.

use async_trait::async_trait;
use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_model::{Error, Result};
use futures_util::future::try_join_all;
use serde_json::{Value, json};

use super::{context::Context, network::header};
use crate::{
    connection::text,
    driver::{Driver, Invocation, Storage},
    storage::{Cookie, SESSION, SameSite, unreachable_storage, unusable_cookies},
};

/// A service worker gets the request before we do, and should not answer it with the site's own scripts.
const BLANK_PATH: &str = "/robots.txt";

fn for_browser(cookie: &Cookie) -> Value {
    let mut given = json!({
        "name": cookie.name,
        "value": { "type": "string", "value": cookie.value },
        "domain": cookie.domain,
        "path": cookie.path,
        "httpOnly": cookie.http_only,
        "secure": cookie.secure,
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
        domain: text(&cookie["domain"]).into(),
        path: text(&cookie["path"]).into(),
        expires: cookie["expiry"].as_f64().unwrap_or(SESSION),
        http_only: cookie["httpOnly"] == true,
        secure,
        same_site: match text(&cookie["sameSite"]) {
            "strict" => SameSite::Strict,
            "none" if secure => SameSite::None,
            _ => SameSite::Lax,
        },
        partition_key: None,
        has_cross_site_ancestor: None,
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
}

#[async_trait]
impl Storage for Context {
    async fn call_at_origins(&self, visits: Vec<(String, Invocation)>) -> Result<Vec<Value>> {
        let tab = self.create_tab().await?;
        self.state.lock().blank = Some(tab.clone());
        let everything = json!({ "phases": ["beforeRequestSent"], "contexts": [tab] });
        let intercept = self.ask("network.addIntercept", everything).await?;
        let visit_all = async {
            let mut results = Vec::new();
            for (origin, invocation) in visits {
                let visit = async {
                    let url = format!("{}{BLANK_PATH}", origin.trim_end_matches('/'));
                    self.navigate_tab(&tab, &url, "complete").await?;
                    self.call(&tab, &invocation).await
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

    async fn cookies(&self) -> Result<Vec<Cookie>> {
        let reply = self.ask("storage.getCookies", json!({ "partition": self.partition() })).await?;
        Ok(reply["cookies"].as_array().into_iter().flatten().map(from_browser).collect())
    }

    async fn set_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        let set = |cookie| {
            let setting =
                self.ask("storage.setCookie", json!({ "cookie": for_browser(cookie), "partition": self.partition() }));
            // The browser's own words may quote the value.
            async move { setting.await.map_err(|_| Error::invalid(format!("Firefox refused {:?}", cookie.name))) }
        };
        try_join_all(cookies.iter().map(set)).await.map(drop).map_err(unusable_cookies)
    }
}
