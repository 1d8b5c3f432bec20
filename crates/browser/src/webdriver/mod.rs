//! The driver for WebKit, over classic WebDriver.
//!
//! That protocol has no events, no isolated world and one session for each browser. So every context has a browser
//! of its own, all of our script lives in the page's world, and we poll it for reports. WebKitGTK also reaches
//! the network through our `relay`. Safari cannot be given a proxy, and so reports less.

mod commands;
mod context;
mod exchange;
mod frames;
mod gtk;
mod poll;

mod launch;
mod relay;
mod seal;
mod session;
mod storage;

use std::{path::PathBuf, sync::Arc};

use async_trait::async_trait;
use clickcast_model::{Result, settings::LaunchSettings, timeline::CaptureMethod};
use parking_lot::Mutex;

use self::context::Context;
use crate::{
    driver::{Backend, ContextParts, Driver},
    find_browser,
};

struct Webkit {
    /// The WebDriver server.
    program: PathBuf,
    headful: bool,
    /// Known once a browser has started.
    version: Mutex<Option<String>>,
}

pub async fn start(settings: &LaunchSettings) -> Result<Box<dyn Backend>> {
    Ok(Box::new(Webkit { program: find_browser(settings)?, headful: settings.headful, version: Mutex::default() }))
}

#[async_trait]
impl Backend for Webkit {
    fn version(&self) -> String {
        self.version.lock().clone().unwrap_or_else(|| "WebKit".into())
    }

    fn capture_method(&self) -> CaptureMethod {
        CaptureMethod::Screenshots
    }

    /// A browser that dies takes only its own context with it.
    fn is_alive(&self) -> bool {
        true
    }

    async fn open_context(&self, parts: ContextParts<'_>) -> Result<Arc<dyn Driver>> {
        let launched = launch::launch(&self.program, self.headful, parts).await?;
        *self.version.lock() = Some(launched.version.clone());
        Ok(Context::open(launched, parts).await?)
    }

    async fn close(&self) {}
}
