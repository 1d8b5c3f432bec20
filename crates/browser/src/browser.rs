//! A running browser, and the isolated pages that share it.

use std::{path::PathBuf, sync::Arc};

use clickcast_model::{
    Error, Result,
    settings::{ContextSettings, Engine, LaunchSettings},
    timeline::CaptureMethod,
};

use tokio_util::sync::CancellationToken;

use crate::{
    Clock, Page, Progress, bidi, cdp,
    driver::{Backend, ContextParts, ExternalTab, PageOptions},
    process::START_TIMEOUT,
    rules::{NetworkOptions, Rules},
    tracker::PageTracker,
    webdriver,
};

pub struct Browser(Box<dyn Backend>);

impl Browser {
    /// Launches a browser or attaches to one. It is made ready for pages with the `first` settings, and frames can
    /// only have their scale.
    pub async fn start(settings: &LaunchSettings, first: &ContextSettings) -> Result<Self> {
        Ok(Self(match settings.engine {
            Engine::Chromium => Box::new(cdp::Chromium::start(settings, first.screen.scale).await?),
            other if settings.cdp.is_some() => {
                return Err(Error::unsupported(format!("{other} cannot be attached to with cdp")));
            }
            Engine::Firefox => Box::new(bidi::Firefox::start(settings, first).await?),
            Engine::Webkit => webdriver::start(settings).await?,
        }))
    }

    pub fn version(&self) -> String {
        self.0.version()
    }

    /// The program that was started, if the engine has several to try.
    pub fn program(&self) -> Option<&std::path::Path> {
        self.0.program()
    }

    pub fn capture_method(&self) -> CaptureMethod {
        self.0.capture_method()
    }

    pub fn is_alive(&self) -> bool {
        self.0.is_alive()
    }

    /// Opens a tab with cookies of its own. In an attached browser it shares the user's, unless it brings a sign-in
    /// or a proxy.
    pub async fn open_page(&self, options: PageOptions) -> Result<Page> {
        let NetworkOptions { replay, allowed_origins, traffic, .. } = &options.network;
        if !self.0.controls_network() && (replay.is_some() || !allowed_origins.is_empty()) {
            let what = if replay.is_some() { "answer requests from a HAR file" } else { "be kept to --allow-origin" };
            return Err(Error::unsupported(format!("this engine cannot {what}")));
        }
        let mut tracker = PageTracker::new(options.clock.clone(), options.sink.clone());
        tracker.traffic.clone_from(traffic);
        let tracker = Arc::new(tracker);
        let mut rules = Rules::new(&options.settings);
        (rules.files, rules.guarded) = (options.files.clone(), options.guarded);
        rules.network = options.network.clone();
        let rules = Arc::new(rules);
        let opening = async {
            let parts = ContextParts { options: &options, tracker: &tracker, rules: &rules };
            let page = Page::new(self.0.open_context(parts).await?, tracker, rules);
            if let Some(state) = &options.state {
                page.restore(state).await?;
            }
            Ok(page)
        };
        // An engine may start a browser for each page, which has its own, clearer, limit.
        Progress::new(START_TIMEOUT * 2, &CancellationToken::new()).limit("the browser's first tab", opening).await
    }

    /// Opens a blank page and closes it, since an engine may start nothing until it is asked for one.
    pub async fn try_page(&self) -> Result<()> {
        let options = PageOptions {
            settings: ContextSettings::default(),
            state: None,
            clock: Clock::start(),
            sink: Arc::new(drop),
            film: false,
            downloads: PathBuf::new(),
            external_tab: None,
            files: None,
            guarded: false,
            network: NetworkOptions::default(),
            logged: None,
        };
        self.open_page(options).await?.close().await;
        Ok(())
    }

    pub async fn find_tab(&self, words: &str) -> Result<ExternalTab> {
        self.0.find_tab(words).await
    }

    /// Ends a browser that we launched, or lets go of one that we attached to.
    pub async fn close(&self) {
        self.0.close().await;
    }
}
