//! A browser that someone else started, reached through its debugging port.

use std::{sync::Arc, time::Duration};

use clickcast_model::{Error, ErrorCode, Result};
use serde_json::Value;
use tokio::sync::mpsc::UnboundedReceiver;
use url::Url;

use crate::{
    connection::{Connection, Listener},
    http, socket,
};

const TIMEOUT: Duration = Duration::from_secs(10);

fn unreachable(url: &Url, cause: impl std::fmt::Display) -> Error {
    let place = &url[url::Position::BeforeHost..url::Position::AfterPort];
    Error::new(ErrorCode::LaunchFailed, format!("cannot attach to a browser at {place}: {cause}")).hint(
        "Start Chrome with --remote-debugging-port=9222 and a --user-data-dir, then pass --cdp http://127.0.0.1:9222.",
    )
}

/// The URL of the browser's WebSocket. None if the server is not a debugging port.
async fn socket_url(mut url: Url) -> reqwest::Result<Option<String>> {
    url.set_path("/json/version");
    url.set_query(None);
    let response = http::direct_client().timeout(TIMEOUT).build()?.get(url).send().await?.error_for_status()?;
    let version: Value = serde_json::from_slice(&response.bytes().await?).unwrap_or_default();
    Ok(version["webSocketDebuggerUrl"].as_str().map(Into::into))
}

/// The innermost cause, such as "Connection refused". The URL is left out, since it may hold a password.
fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |&cause| cause.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

pub async fn attach(
    given: &str,
    connection: Arc<Connection>,
    outgoing: UnboundedReceiver<String>,
    listener: Arc<dyn Listener>,
) -> Result<()> {
    let url = Url::parse(given).ok().filter(|url| matches!(url.scheme(), "http" | "ws")).ok_or_else(|| {
        Error::invalid("cdp must be an http:// or ws:// address").hint("For example: --cdp http://127.0.0.1:9222")
    })?;
    let endpoint = if url.scheme() == "ws" {
        url.to_string()
    } else {
        let found = socket_url(url.clone()).await.map_err(|cause| unreachable(&url, root_cause(cause)))?;
        found.ok_or_else(|| unreachable(&url, "what answers there is not a debugging port"))?
    };
    let connected = socket::connect(&endpoint, TIMEOUT, connection, outgoing, listener).await;
    connected.map_err(|cause| unreachable(&url, cause))
}
