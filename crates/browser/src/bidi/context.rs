//! One user context: how it is set up, and its tabs.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Weak},
    time::Duration,
};

use clickcast_model::{Error, Result, settings::ContextSettings};
use futures_util::future::try_join_all;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{Idle, downloads::Downloads, input::InputRouting, instance::Instance, network, scripts};
use crate::{
    connection::{BROWSER, gone, text},
    driver::ContextParts,
    frame::FrameId,
    proxy::Credentials,
    repeatable::Repeatable,
    rules::Rules,
    screenshot_poller::ScreenshotPoller,
    tracker::PageTracker,
};

/// Room for the window's own tab strip and address bar.
const TOOLBARS_HEIGHT: u32 = 100;
/// Firefox switches tabs at once, but answers only when the tab that it left has noticed, and that may be stuck.
const SWITCH_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Context {
    pub instance: Arc<Instance>,
    /// Where the instance goes when this context has closed.
    pub idle: Idle,
    pub this: Weak<Self>,
    pub id: String,
    pub settings: ContextSettings,
    pub downloads: PathBuf,
    pub tracker: Arc<PageTracker>,
    pub rules: Arc<Rules>,
    pub poller: ScreenshotPoller,
    pub credentials: Credentials,
    pub state: Mutex<State>,
    /// Firefox runs commands side by side, so input takes turns here.
    pub input_routing: tokio::sync::Mutex<InputRouting>,
    creating: tokio::sync::Mutex<()>,
}

#[derive(Default)]
pub struct State {
    /// The tab of each frame, main frames included.
    pub tabs: HashMap<FrameId, FrameId>,
    /// Tabs that a page opened, and whose URL is not known yet.
    pub popups: Vec<FrameId>,
    /// The request for each frame's next document.
    pub arriving: HashMap<FrameId, Arriving>,
    /// The tab that is known to be in front.
    pub front: Option<FrameId>,
    /// A tab of our own is announced before we are told its id.
    pub is_creating: bool,
    /// A tab of our own, whose every request gets an empty page.
    pub blank: Option<FrameId>,
    /// The script that brings session storage to the next document, and to no later one.
    pub seed_script: Option<Value>,
    pub downloads: Downloads,
    /// The commands that remove what outlasts a user context.
    pub leftovers: Vec<(&'static str, Value)>,
}

pub struct Arriving {
    pub request: String,
    pub navigation: String,
}

impl Context {
    pub async fn open(instance: Arc<Instance>, idle: Idle, parts: ContextParts<'_>) -> Result<Arc<Self>> {
        let ContextParts { options, tracker, rules } = parts;
        let settings = options.settings.clone();
        let mut params = json!({ "acceptInsecureCerts": settings.insecure });
        if let Some(proxy) = &settings.proxy {
            params["proxy"] = network::proxy_configuration(proxy);
        }
        let created = instance.connection.call(BROWSER, "browser.createUserContext", params).await?;
        let context = Arc::new_cyclic(|this: &Weak<Self>| Self {
            instance,
            idle,
            this: this.clone(),
            id: text(&created["userContext"]).into(),
            credentials: Credentials::new(settings.proxy.as_ref()),
            settings,
            downloads: options.downloads.clone(),
            tracker: tracker.clone(),
            rules: rules.clone(),
            poller: if options.film { Self::start_poller(this.clone(), tracker) } else { ScreenshotPoller::off() },
            state: Mutex::default(),
            input_routing: Default::default(),
            creating: Default::default(),
        });
        context.instance.report_to(&context);
        tokio::try_join!(context.emulate(), context.fit_window(), context.prepare_network(), context.add_scripts())?;
        context.open_tab().await?;
        context.raise_tab().await;
        Ok(context)
    }

    fn start_poller(this: Weak<Self>, tracker: &Arc<PageTracker>) -> ScreenshotPoller {
        ScreenshotPoller::start(tracker.clone(), move |tab| {
            let context = this.upgrade();
            async move { context.ok_or_else(gone)?.capture(&tab, "viewport").await }
        })
    }

    pub fn send(&self, method: &'static str, params: Value) {
        self.instance.connection.send(BROWSER, method, params);
    }

    pub fn ask(&self, method: &'static str, params: Value) -> impl Future<Output = Result<Value>> + use<> {
        self.instance.connection.call(BROWSER, method, params)
    }

    /// Asks for something that holds for all tabs of this context.
    pub fn ask_for_all(&self, method: &'static str, mut params: Value) -> impl Future<Output = Result<Value>> + use<> {
        params["userContexts"] = json!([self.id]);
        self.ask(method, params)
    }

    async fn emulate(&self) -> Result<()> {
        let ContextSettings { screen, lang, timezone, .. } = &self.settings;
        let size = json!({ "width": screen.viewport.width, "height": screen.viewport.height });
        let downloads = json!({ "type": "allowed", "destinationFolder": self.instance.downloads });
        let mut commands = vec![
            ("browsingContext.setViewport", json!({ "viewport": size, "devicePixelRatio": screen.scale })),
            ("emulation.setScreenSettingsOverride", json!({ "screenArea": size })),
            ("browser.setDownloadBehavior", json!({ "downloadBehavior": downloads })),
        ];
        commands.extend(lang.iter().map(|lang| ("emulation.setLocaleOverride", json!({ "locale": lang }))));
        commands.extend(
            screen.user_agent.iter().map(|name| ("emulation.setUserAgentOverride", json!({ "userAgent": name }))),
        );
        if let Some(name) = timezone.value()
            && self.ask_for_all("emulation.setTimezoneOverride", json!({ "timezone": name })).await.is_err()
        {
            self.tracker.caveat(&format!("this Firefox cannot be set to the timezone {name}"), None);
        }
        try_join_all(commands.into_iter().map(|(method, params)| self.ask_for_all(method, params))).await.map(drop)
    }

    /// The pointer reaches only the part of a viewport that is inside the window.
    async fn fit_window(&self) -> Result<()> {
        let viewport = self.settings.screen.viewport;
        let windows = self.ask("browser.getClientWindows", json!({})).await?;
        let params = json!({
            "clientWindow": windows["clientWindows"][0]["clientWindow"], "state": "normal",
            "width": viewport.width, "height": viewport.height + TOOLBARS_HEIGHT,
        });
        self.ask("browser.setClientWindowState", params).await.map(drop)
    }

    async fn add_scripts(&self) -> Result<()> {
        for script in scripts::for_every_document(&self.rules, &Repeatable::new(&self.settings)) {
            self.add_script(script).await?;
        }
        Ok(())
    }

    pub async fn add_script(&self, script: Value) -> Result<()> {
        let added = self.ask_for_all("script.addPreloadScript", script).await?;
        self.state.lock().leftovers.push(("script.removePreloadScript", added));
        Ok(())
    }

    /// Opens an untracked background tab. In front, it would wait for the tab that it hides, which may be stuck.
    pub async fn create_tab(&self) -> Result<FrameId> {
        let _turn = self.creating.lock().await;
        self.state.lock().is_creating = true;
        let params = json!({ "type": "tab", "userContext": self.id, "background": true });
        let created = self.ask("browsingContext.create", params).await;
        self.state.lock().is_creating = false;
        created?["context"].as_str().map(Into::into).ok_or_else(|| Error::internal("the browser made no tab"))
    }

    pub async fn open_tab(&self) -> Result<()> {
        let tab = self.create_tab().await?;
        self.state.lock().tabs.insert(tab.clone(), tab.clone());
        self.adopt_tab(&tab, false);
        Ok(())
    }

    pub fn adopt_tab(&self, tab: &str, popup: bool) {
        self.state.lock().front = None;
        if !self.tracker.tab_opened(tab, popup) {
            self.discard_tab(tab);
        }
    }

    pub fn discard_tab(&self, tab: &str) {
        self.send("browsingContext.close", json!({ "context": tab }));
        self.forget_tab(tab);
    }

    pub fn forget_tab(&self, tab: &str) {
        let mut state = self.state.lock();
        let frames: Vec<_> = state.tabs.extract_if(|_, owner| owner == tab).map(|(frame, _)| frame).collect();
        state.popups.retain(|popup| popup != tab);
        state.front = None;
        drop(state);
        frames.iter().for_each(|frame| self.tracker.forget_requests(frame, None));
        self.tracker.tab_closed(tab);
    }

    /// Only the tab in front gets input and animation frames.
    pub async fn raise_tab(&self) {
        let Some(tab) = self.tracker.read(|state| state.tab_in_use()) else { return };
        if self.state.lock().front.as_ref() != Some(&tab) {
            let switching = self.ask("browsingContext.activate", json!({ "context": tab }));
            tokio::time::timeout(SWITCH_TIMEOUT, switching).await.ok();
            self.state.lock().front = Some(tab);
        }
    }
}
