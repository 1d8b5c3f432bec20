//! A browser that someone else started, reached through its debugging port.

use std::{sync::Arc, time::Duration};

use clickcast_model::{Error, ErrorCode, Result};
use serde_json::Value;
use tokio::sync::mpsc::UnboundedReceiver;
use url::Url;

use crate::{
    connection::{Connection, Listener},
    socket,
};

const TIMEOUT: Duration = Duration::from_secs(10);

fn unreachable(address: &Url, cause: impl std::fmt::Display) -> Error {
    let place = &address[url::Position::BeforeHost..url::Position::AfterPort];
    Error::new(ErrorCode::LaunchFailed, format!("cannot attach to a browser at {place}: {cause}")).hint(
        "Start Chrome with --remote-debugging-port=9222 and a --user-data-dir, then pass --cdp http://127.0.0.1:9222.",
    )
}

fn socket_address(address: &Url) -> Result<String, Box<dyn std::error::Error + Send + Sync>> {
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).timeout_global(Some(TIMEOUT)).build().into();
    let about = agent.get(address.join("/json/version")?.as_str()).call()?.body_mut().read_to_string()?;
    let about: Value = serde_json::from_str(&about).unwrap_or_default();
    Ok(about["webSocketDebuggerUrl"].as_str().ok_or("what answers there is not a debugging port")?.to_owned())
}

pub async fn attach(
    given: &str,
    connection: Arc<Connection>,
    outgoing: UnboundedReceiver<String>,
    listener: Arc<dyn Listener>,
) -> Result<()> {
    let address = Url::parse(given).ok().filter(|url| matches!(url.scheme(), "http" | "ws")).ok_or_else(|| {
        Error::invalid("cdp must be an http:// or ws:// address").hint("For example: --cdp http://127.0.0.1:9222")
    })?;
    let endpoint = if address.scheme() == "ws" {
        address.to_string()
    } else {
        let asked = address.clone();
        let found = tokio::task::spawn_blocking(move || socket_address(&asked)).await.map_err(Error::internal)?;
        found.map_err(|cause| unreachable(&address, cause))?
    };
    let connected = socket::connect(&endpoint, TIMEOUT, connection, outgoing, listener).await;
    connected.map_err(|cause| unreachable(&address, cause))
}
