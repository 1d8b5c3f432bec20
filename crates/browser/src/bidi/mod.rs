//! The driver for Firefox, over WebDriver BiDi.
//!
//! A Firefox gives the focus to one tab at a time, and has one colour scheme. So contexts that are open together, or
//! that differ in their `Profile`, each get a Firefox of their own.

mod commands;
mod console;
mod context;
mod downloads;
mod events;
mod input;
mod instance;
mod network;
mod profile;
mod scripts;
mod storage;

use std::{path::PathBuf, sync::Arc};

use async_trait::async_trait;
use clickcast_model::{
    Error, Result,
    settings::{ContextSettings, LaunchSettings},
    timeline::{BlindSpot, CaptureMethod},
};
use futures_util::future::join_all;
use parking_lot::Mutex;

use self::{context::Context, instance::Instance, profile::Profile};
use crate::{
    driver::{Backend, ContextParts, Driver},
    find_browser,
};

pub struct Firefox {
    program: PathBuf,
    headful: bool,
    version: String,
    running: Mutex<Vec<Arc<Instance>>>,
    /// The instances that have no context open.
    idle: Idle,
}

type Idle = Arc<Mutex<Vec<Arc<Instance>>>>;

fn check(settings: &ContextSettings) -> Result<()> {
    if settings.screen.mobile || settings.screen.touch {
        return Err(Error::unsupported("Firefox cannot act as a phone or a touch screen")
            .hint("Give a viewport instead of a device, or use the engine chromium."));
    }
    Ok(())
}

impl Firefox {
    pub async fn start(settings: &LaunchSettings, first: &ContextSettings) -> Result<Self> {
        check(first)?;
        let (program, headful) = (find_browser(settings)?, settings.headful);
        let instance = Arc::new(Instance::launch(&program, Profile::new(headful, first)).await?);
        let (version, idle) = (instance.version.clone(), Arc::new(Mutex::new(vec![instance.clone()])));
        Ok(Self { program, headful, version, running: Mutex::new(vec![instance]), idle })
    }

    async fn instance_for(&self, profile: Profile) -> Result<Arc<Instance>> {
        let fits = |idle: &mut Arc<Instance>| idle.profile == profile && idle.connection.is_open();
        let found = self.idle.lock().extract_if(.., fits).next();
        if let Some(instance) = found {
            return Ok(instance);
        }
        let instance = Arc::new(Instance::launch(&self.program, profile).await?);
        self.running.lock().push(instance.clone());
        Ok(instance)
    }
}

#[async_trait]
impl Backend for Firefox {
    fn version(&self) -> String {
        self.version.clone()
    }

    fn capture_method(&self) -> CaptureMethod {
        CaptureMethod::Screenshots
    }

    fn is_alive(&self) -> bool {
        self.running.lock().iter().any(|instance| instance.connection.is_open())
    }

    async fn open_context(&self, parts: ContextParts<'_>) -> Result<Arc<dyn Driver>> {
        check(&parts.options.settings)?;
        let instance = self.instance_for(Profile::new(self.headful, &parts.options.settings)).await?;
        parts.tracker.caveat("Firefox does not report layout shifts", Some(BlindSpot::LayoutShifts));
        Ok(Context::open(instance, self.idle.clone(), parts).await?)
    }

    async fn close(&self) {
        let running = std::mem::take(&mut *self.running.lock());
        join_all(running.iter().map(|instance| instance.close())).await;
    }
}
