//! Cookies and each origin's storage. Storage can only be reached from a page of its origin, so a blank one stands in.

use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_model::{Error, Result};
use serde_json::{Value, json};

use super::{
    commands::script_value,
    context::{Context, Role},
};
use crate::{
    StorageState,
    connection::BROWSER,
    driver::{PAGE_SCRIPT, call_expression},
    storage::{Cookie, unreachable_storage, unusable_cookies},
};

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

    /// Calls `method` at each origin with its argument. No request leaves the browser.
    pub async fn at_origins(&self, method: &str, visits: Vec<(String, Value)>) -> Result<Vec<Value>> {
        if visits.is_empty() {
            return Ok(Vec::new());
        }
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
        serde_json::from_value(reply["cookies"].take()).map_err(Error::internal)
    }

    pub async fn seed_session_storage(&self, session: &str, state: &StorageState) -> Result<()> {
        let Some(source) = state.session_storage_script() else { return Ok(()) };
        let params = json!({ "source": source, "worldName": super::context::WORLD });
        let added = self.ask(session, "Page.addScriptToEvaluateOnNewDocument", params).await?;
        self.state.lock().seed_script = Some(added);
        Ok(())
    }

    pub async fn restore_storage(&self, state: &StorageState) -> Result<()> {
        let setting = self.ask(BROWSER, "Storage.setCookies", self.in_context(json!({ "cookies": state.cookies })));
        setting.await.map_err(unusable_cookies)?;
        let visits = state.origins.iter().map(|saved| (saved.origin.clone(), json!(saved))).collect();
        self.at_origins("restoreStorage", visits).await.map(drop)
    }
}
