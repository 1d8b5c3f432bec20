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
mod macos_keys;
mod network;
mod pdf;
mod permissions;
mod port_file;
mod protocol;
mod router;
mod sandbox;
mod screencast;
mod sources;
mod speculation;
mod storage;
mod traffic;
mod window;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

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
    locate::chromium_candidates,
    process::{Processes, START_TIMEOUT},
    proxy::Credentials,
    repeatable::Repeatable,
};

pub struct Chromium {
    router: Arc<Router>,
    /// None if we attached.
    process: Mutex<Option<Processes>>,
    /// None if we attached.
    program: Option<PathBuf>,
    version: String,
    has_window: bool,
    dialogs: BrowserDialogs,
}

/// The oldest major version on which the tests have passed.
const OLDEST_SUPPORTED: u32 = 150;
/// The first major version whose screencast surely has `sendLastFrame`.
const SENDS_LAST_FRAME: u32 = 155;

/// `product` is like `Chrome/150.0.7871.100`.
fn major_version(product: &str) -> Option<u32> {
    product.split(['/', '.']).nth(1)?.parse().ok()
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
    /// A browser that lacks a library, or whose sandbox the system forbids, gives way to the next on the machine.
    pub async fn start(settings: &LaunchSettings, scale: f64) -> Result<Self> {
        if settings.cdp.is_some() {
            return Self::connect(settings, None, scale).await;
        }
        let mut first_failure = None;
        for program in chromium_candidates(settings)? {
            let error = match Self::connect(settings, Some(&program), scale).await {
                Err(error) if sandbox::has_failed(&error) => sandbox::explain(&error, &program),
                Err(error) if error.message.contains("shared libraries") || first_failure.is_some() => error,
                other => return other,
            };
            first_failure.get_or_insert(error);
        }
        Err(first_failure.unwrap_or_else(connection::closed))
    }

    async fn connect(settings: &LaunchSettings, program: Option<&Path>, scale: f64) -> Result<Self> {
        let (connection, outgoing) = Connection::new(refusal);
        let connection = Arc::new(connection);
        let router = Arc::new(Router::new(connection.clone()));
        let mut chromium = Self {
            router: router.clone(),
            process: Mutex::new(None),
            program: program.map(Path::to_owned),
            version: String::new(),
            has_window: settings.headful && program.is_some(),
            dialogs: Default::default(),
        };
        if let Some(url) = &settings.cdp {
            attach::attach(url, connection.clone(), outgoing, router).await?;
        } else if let Some(program) = program {
            let (process, pipes) = launch::launch(program, settings, scale)?;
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

    fn program(&self) -> Option<&Path> {
        self.program.as_deref()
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
            return Err(
                Error::usage(format!("--allow-origin cannot be kept to with {other}")).hint("Leave one of them out.")
            );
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
            lacks_last_frame: major_version(&self.version).is_some_and(|major| major < SENDS_LAST_FRAME),
            has_window: self.has_window,
            passive: options.external_tab.is_some(),
            dialogs: if options.external_tab.is_some() { BrowserDialogs::Visible } else { self.dialogs },
            downloads: downloads::Folders { staging, kept: options.downloads.clone() },
            tracker: tracker.clone(),
            rules: rules.clone(),
            logged: options.logged.clone(),
            _dead_proxy: dead_proxy,
            state: Mutex::default(),
        });
        if let Some(major) = major_version(&self.version).filter(|&major| major < OLDEST_SUPPORTED) {
            tracker.caveat(
                &format!(
                    "this browser is version {major}, and the oldest that is supported is {OLDEST_SUPPORTED}: update it"
                ),
                None,
            );
        }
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
