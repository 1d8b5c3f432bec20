//! Cookies, and the blank pages through which each origin's storage is reached.

use async_trait::async_trait;
use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_model::{Error, Result};
use serde_json::Value;

use super::{
    context::{Context, Role},
    protocol::{RESUME, close_target, evaluate, fetch, network, page, script_value, storage},
    text,
};
use crate::{
    connection::BROWSER,
    driver::{Invocation, PAGE_SCRIPT, Storage},
    storage::{Cookie, SameSite, unreachable_storage, unusable_cookies},
};

fn for_browser(cookie: &Cookie) -> network::CookieParam {
    let is_embedded = cookie.has_cross_site_ancestor.unwrap_or(true);
    network::CookieParam {
        domain: Some(cookie.domain.clone()),
        path: Some(cookie.path.clone()),
        expires: Some(network::TimeSinceEpoch::new(cookie.expires)),
        http_only: Some(cookie.http_only),
        secure: Some(cookie.secure),
        same_site: Some(match cookie.same_site {
            SameSite::Strict => network::CookieSameSite::Strict,
            SameSite::Lax => network::CookieSameSite::Lax,
            SameSite::None => network::CookieSameSite::None,
        }),
        partition_key: cookie.partition_key.as_ref().map(|site| network::CookiePartitionKey::new(site, is_embedded)),
        ..network::CookieParam::new(&cookie.name, &cookie.value)
    }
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
        let response = fetch::FulfillRequestParams {
            response_headers: Some(vec![fetch::HeaderEntry::new("Content-Type", "text/html")]),
            // Without an icon, full Chrome would ask the real server for one as the tab closes.
            body: Some(BASE64_STANDARD.encode("<!doctype html><link rel=icon href=data:,>").into()),
            ..fetch::FulfillRequestParams::new(text(&params["requestId"]).to_owned(), 200)
        };
        self.send(session, response);
    }
}

#[async_trait]
impl Storage for Context {
    async fn call_at_origins(&self, visits: Vec<(String, Invocation)>) -> Result<Vec<Value>> {
        let tab = self.router.create_tab(self.id.clone()).await?;
        self.state.lock().sessions.insert(tab.session.clone(), Role::Blank);
        self.send(&tab.session, fetch::EnableParams::default());
        self.send(&tab.session, network::EnableParams::default());
        self.send(&tab.session, RESUME);
        self.send(&tab.session, network::SetBypassServiceWorkerParams::new(true));
        let visit_all = async {
            let mut results = Vec::new();
            for (origin, invocation) in visits {
                self.ask(&tab.session, page::NavigateParams::new(&origin)).await?;
                let expression = format!("{PAGE_SCRIPT};{}", invocation.expression());

                let result = script_value(self.ask(&tab.session, evaluate(expression)).await?);
                results.push(result.map_err(|cause| unreachable_storage(&origin, &cause))?["value"].take());
            }
            Ok(results)
        };
        let results = visit_all.await;
        self.ask(BROWSER, close_target(&tab.target)).await?;
        results
    }

    async fn cookies(&self) -> Result<Vec<Cookie>> {
        let mut reply = self.ask(BROWSER, storage::GetCookiesParams { browser_context_id: self.id.clone() }).await?;
        reply["cookies"].as_array_mut().into_iter().flatten().map(from_browser).collect()
    }

    async fn set_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        // The generated type leaves an empty list out, and the browser then refuses the command.
        if cookies.is_empty() {
            return Ok(());
        }
        let cookies = cookies.iter().map(for_browser).collect();
        let setting = self.ask(BROWSER, storage::SetCookiesParams { cookies, browser_context_id: self.id.clone() });
        setting.await.map(drop).map_err(unusable_cookies)
    }
}
