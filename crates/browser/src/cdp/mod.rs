//! The driver for Chrome, Edge and Chromium.

mod attach;
mod commands;
mod console;
mod context;
mod dialogs;
mod downloads;
mod emulation;
mod events;
mod foreign;
mod frames;
mod held_responses;
mod input;
mod inspect;
mod interception;
mod launch;
mod network;
mod pdf;
mod permissions;
mod protocol;
mod router;
mod screencast;
mod sources;
mod speculation;
mod storage;
mod traffic;

use std::sync::Arc;

use async_trait::async_trait;
use clickcast_model::{Error, Result, settings::LaunchSettings, timeline::CaptureMethod};
use parking_lot::Mutex;
use serde_json::Value;

use self::{
    context::Context,
    dialogs::BrowserDialogs,
    protocol::{auto_attach, browser, target},
    router::Router,
};
use crate::{
    connection::{self, BROWSER, Connection, text},
    dead_proxy::DeadProxy,
    driver::{Backend, ContextParts, Driver, ExternalTab},
    find_browser,
    process::{Processes, START_TIMEOUT},
    proxy::Credentials,
    repeatable::Repeatable,
};

pub struct Chromium {
    router: Arc<Router>,
    /// None if we attached.
    process: Mutex<Option<Processes>>,
    version: String,
    dialogs: BrowserDialogs,
}

/// How the browser says that a document, frame or tab went away during a call.
const GONE: &[&str] =
    &["context", "navigated or closed", "session", "no frame", "not attached", "promise was collected", "given id"];

fn refusal(method: &str, reply: &Value) -> Error {
    let message = text(&reply["error"]["message"]);
    let said = message.to_lowercase();
    if !method.starts_with("Target.") && GONE.iter().any(|sign| said.contains(sign)) {
        return connection::gone();
    }
    Error::internal(format!("the browser refused {method}: {message}"))
}

impl Chromium {
    pub async fn start(settings: &LaunchSettings, scale: f64) -> Result<Self> {
        let (connection, outgoing) = Connection::new(refusal);
        let connection = Arc::new(connection);
        let router = Arc::new(Router::new(connection.clone()));
        let mut chromium = Self {
            router: router.clone(),
            process: Mutex::new(None),
            version: String::new(),
            dialogs: Default::default(),
        };
        if let Some(url) = &settings.cdp {
            attach::attach(url, connection.clone(), outgoing, router).await?;
        } else {
            let (process, pipes) = launch::launch(&find_browser(settings)?, settings.headful, scale)?;
            pipes.serve(connection.clone(), outgoing, router);
            *chromium.process.get_mut() = Some(process);
        }
        let greeting = connection.ask(BROWSER, browser::GetVersionParams {});
        let Ok(Ok(version)) = tokio::time::timeout(START_TIMEOUT, greeting).await else {
            let process = chromium.process.get_mut().take().ok_or_else(connection::closed)?;
            return Err(process.explain().await);
        };
        chromium.version = text(&version["product"]).into();
        chromium.dialogs = BrowserDialogs::of(settings, &version);
        connection.ask(BROWSER, auto_attach()).await?;
        Ok(chromium)
    }
}

#[async_trait]
impl Backend for Chromium {
    fn version(&self) -> String {
        self.version.clone()
    }

    fn capture_method(&self) -> CaptureMethod {
        CaptureMethod::Screencast
    }

    fn controls_network(&self) -> bool {
        true
    }

    async fn find_tab(&self, words: &str) -> Result<ExternalTab> {
        self.find_foreign_tab(words).await
    }

    async fn open_context(&self, parts: ContextParts<'_>) -> Result<Arc<dyn Driver>> {
        let ContextParts { options, tracker, rules } = parts;
        let connection = &self.router.connection;
        let staging = self.process.lock().as_ref().map(|process| process.scratch.path().join("downloads"));
        let reachable = options.network.reachable();
        let is_confined = reachable.is_some_and(|origins| !origins.is_empty());
        if is_confined && (staging.is_none() || options.settings.proxy.is_some()) {
            let other = if staging.is_none() { "--cdp" } else { "--proxy" };
            return Err(Error::usage(format!("--allow-origin cannot be kept to with {other}")).hint("Leave one of them out."));
        }
        let proxy = options.settings.proxy.as_ref().filter(|_| reachable.is_none());
        let dead_proxy = if reachable.is_some() { Some(DeadProxy::start().await?) } else { None };
        let host = url::Position::BeforeHost..url::Position::AfterPort;
        let users_proxy = proxy.map(|proxy| format!("{}://{}", proxy.scheme(), &proxy[host]));
        let proxy_server = dead_proxy.as_ref().map(|dead| dead.url.clone()).or(users_proxy);
        let mut id = None;
        if staging.is_some() || proxy_server.is_some() || options.state.is_some() {
            // Loopback bypasses a proxy unless the first rule says otherwise. Later rules beat it.
            let bypassed = reachable.into_iter().flatten().flat_map(|origin| origin.bypass_rules());
            let bypassed: Vec<_> = ["<-loopback>".to_owned()].into_iter().chain(bypassed).collect();
            let create = target::CreateBrowserContextParams {
                dispose_on_detach: Some(true),
                proxy_bypass_list: proxy_server.as_ref().map(|_| bypassed.join(";")),
                proxy_server,
                ..Default::default()
            };
            id = Some(connection.query(BROWSER, create).await?.browser_context_id);
        }
        let context = Arc::new_cyclic(|this| Context {
            this: this.clone(),
            runtime: tokio::runtime::Handle::current(),
            router: self.router.clone(),
            id,
            credentials: Credentials::new(proxy),
            settings: options.settings.clone(),
            repeatable: Repeatable::new(&options.settings),
            screencast: options.film && options.clock.stepped().is_none(),
            passive: options.external_tab.is_some(),
            dialogs: if options.external_tab.is_some() { BrowserDialogs::Visible } else { self.dialogs },
            downloads: downloads::Folders { staging, kept: options.downloads.clone() },
            tracker: tracker.clone(),
            rules: rules.clone(),
            logged: options.logged.clone(),
            _dead_proxy: dead_proxy,
            state: Mutex::default(),
        });
        self.router.add(&context);
        context.allow_downloads();
        context.allow_private_clipboard();
        match &options.external_tab {
            Some(id) => context.adopt_tab(&self.router.attach_tab(id).await?, false).await.map(drop)?,
            None => context.open_tab().await?,
        }
        Ok(context)
    }

    fn is_alive(&self) -> bool {
        self.router.connection.is_open()
    }

    async fn close(&self) {
        let process = self.process.lock().take();
        if process.is_some() {
            self.router.connection.notify(BROWSER, browser::CloseParams {});
        }
        self.router.connection.close(&connection::closed());
        if let Some(process) = process {
            process.finish().await;
        }
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        self.router.connection.close(&connection::closed());
    }
}
