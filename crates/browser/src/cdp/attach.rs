//! A browser that someone else started, reached through its debugging port.

use std::{sync::Arc, time::Duration};

use clickcast_model::{Error, ErrorCode, Result, settings::RunningBrowser};
use serde_json::Value;
use tokio::{net::TcpStream, sync::mpsc::UnboundedReceiver};
use url::Url;

use super::port_file::{self, HOW_TO_ENABLE};
use crate::{
    connection::{Connection, Listener},
    http, socket,
};

const TIMEOUT: Duration = Duration::from_secs(10);
/// A browser that a person is using asks them before it takes a connection.
const APPROVAL_TIMEOUT: Duration = Duration::from_secs(45);

fn unreachable(url: &Url, cause: impl std::fmt::Display) -> Error {
    let place = &url[url::Position::BeforeHost..url::Position::AfterPort];
    let hint = if http::is_loopback(url) {
        HOW_TO_ENABLE
    } else {
        "Check the URL, and any token in it. Start a relative path with ./"
    };
    Error::new(ErrorCode::LaunchFailed, format!("cannot attach to a browser at {place}: {cause}")).hint(hint)
}

/// The URL of the browser's WebSocket. None if the server does not tell of one.
async fn ask_for_socket(mut url: Url) -> reqwest::Result<Option<Url>> {
    url.set_path("/json/version");
    let client = if url.scheme() == "https" { http::client() } else { http::direct_client() };
    let response = client.timeout(TIMEOUT).build()?.get(url).send().await?;
    if response.status() == reqwest::StatusCode::NOT_FOUND {
        return Ok(None);
    }
    let version: Value = serde_json::from_slice(&response.error_for_status()?.bytes().await?).unwrap_or_default();
    Ok(version["webSocketDebuggerUrl"].as_str().and_then(|found| Url::parse(found).ok()))
}

/// The innermost cause, such as "Connection refused". The URL is left out, since it may hold a password.
fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |&cause| cause.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

async fn first_running() -> Result<Url> {
    for url in port_file::in_usual_profiles() {
        if TcpStream::connect(("127.0.0.1", url.port_or_known_default().unwrap_or_default())).await.is_ok() {
            return Ok(url);
        }
    }
    let message = "found no running Chrome, Edge or Chromium that allows remote debugging";
    Err(Error::new(ErrorCode::LaunchFailed, message).hint(HOW_TO_ENABLE))
}

async fn socket_of(browser: &RunningBrowser) -> Result<Url> {
    match browser {
        RunningBrowser::Auto => first_running().await,
        RunningBrowser::Path(path) => port_file::read(path),
        RunningBrowser::Url(url) if url.scheme().starts_with("ws") => Ok(url.clone()),
        RunningBrowser::Url(url) => {
            let told = ask_for_socket(url.clone()).await.map_err(|cause| unreachable(url, root_cause(cause)))?;
            // The port that chrome://inspect opens answers nothing over HTTP.
            let is_same = |own: &Url| http::is_loopback(url) && own.port() == url.port();
            let found = told.or_else(|| port_file::in_usual_profiles().into_iter().find(is_same));
            found.ok_or_else(|| unreachable(url, "what answers there is not a debugging port"))
        }
    }
}

pub async fn attach(
    browser: &RunningBrowser,
    connection: Arc<Connection>,
    outgoing: UnboundedReceiver<String>,
    listener: Arc<dyn Listener>,
) -> Result<()> {
    let url = socket_of(browser).await?;
    let may_ask = port_file::in_usual_profiles().contains(&url) || matches!(browser, RunningBrowser::Path(_));
    let timeout = if may_ask { APPROVAL_TIMEOUT } else { TIMEOUT };
    http::install_crypto_provider();
    socket::connect(url.as_str(), timeout, connection, outgoing, listener).await.map_err(|cause| {
        let error = unreachable(&url, cause);
        if may_ask {
            error.hint("Check that the browser is running, and allow the connection when it asks.")
        } else {
            error
        }
    })
}
