//! Cookies, and the blank pages through which each origin's storage is reached.

use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_model::{Error, Result};
use serde_json::{Value, json};

use super::{
    commands::script_value,
    context::{Context, Role},
};
use crate::{
    connection::BROWSER,
    driver::{PAGE_SCRIPT, call_expression},
    storage::{Cookie, unreachable_storage, unusable_cookies},
};

fn for_browser(cookie: &Cookie) -> Value {
    let mut given = json!(Cookie { has_cross_site_ancestor: None, ..cookie.clone() });
    if let Some(site) = &cookie.partition_key {
        let is_embedded = cookie.has_cross_site_ancestor.unwrap_or(true);
        given["partitionKey"] = json!({ "topLevelSite": site, "hasCrossSiteAncestor": is_embedded });
    }
    given
}

fn from_browser(cookie: &mut Value) -> Result<Cookie> {
    let partition = cookie["partitionKey"].take();
    Ok(Cookie {
        partition_key: partition["topLevelSite"].as_str().map(Into::into),
        has_cross_site_ancestor: partition["hasCrossSiteAncestor"].as_bool(),
        ..serde_json::from_value(cookie.take()).map_err(Error::internal)?
    })
}

impl Context {
    pub fn serve_blank(&self, session: &str, params: &Value) {
        let headers = json!([{ "name": "Content-Type", "value": "text/html" }]);
        let body = BASE64_STANDARD.encode("<!doctype html>");
        let response =
            json!({ "requestId": params["requestId"], "responseCode": 200, "responseHeaders": headers, "body": body });
        self.send(session, "Fetch.fulfillRequest", response);
    }

    fn in_context(&self, mut params: Value) -> Value {
        if let Some(id) = &self.id {
            params["browserContextId"] = id.as_str().into();
        }
        params
    }

    pub async fn visit_origins(&self, method: &str, visits: Vec<(String, Value)>) -> Result<Vec<Value>> {
        let tab = self.router.create_tab(self.id.as_deref()).await?;
        self.state.lock().sessions.insert(tab.session.clone(), Role::Blank);
        for domain in ["Fetch.enable", "Network.enable", "Runtime.runIfWaitingForDebugger"] {
            self.send(&tab.session, domain, json!({}));
        }
        self.send(&tab.session, "Network.setBypassServiceWorker", json!({ "bypass": true }));
        let visit_all = async {
            let mut results = Vec::new();
            for (origin, argument) in visits {
                self.ask(&tab.session, "Page.navigate", json!({ "url": origin })).await?;
                let expression = format!("{PAGE_SCRIPT};{}", call_expression(method, &json!([argument])));
                let params = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
                let result = script_value(self.ask(&tab.session, "Runtime.evaluate", params).await?);
                results.push(result.map_err(|cause| unreachable_storage(&origin, &cause))?["value"].take());
            }
            Ok(results)
        };
        let results = visit_all.await;
        self.ask(BROWSER, "Target.closeTarget", json!({ "targetId": tab.target })).await?;
        results
    }

    pub async fn read_cookies(&self) -> Result<Vec<Cookie>> {
        let mut reply = self.ask(BROWSER, "Storage.getCookies", self.in_context(json!({}))).await?;
        reply["cookies"].as_array_mut().into_iter().flatten().map(from_browser).collect()
    }

    pub async fn write_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        let cookies: Value = cookies.iter().map(for_browser).collect();
        let setting = self.ask(BROWSER, "Storage.setCookies", self.in_context(json!({ "cookies": cookies })));
        setting.await.map(drop).map_err(unusable_cookies)
    }
}
