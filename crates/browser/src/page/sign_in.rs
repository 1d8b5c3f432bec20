//! Saves and restores a page's storage state: cookies, local storage and IndexedDB.

use std::collections::BTreeMap;

use clickcast_model::Result;
use serde_json::Value;

use super::{Page, api};
use crate::{Progress, StorageState, driver::Invocation, storage::OriginStorage};

/// Each origin's storage when it was last read.
pub type Origins = BTreeMap<String, OriginStorage>;

impl Page {
    /// The origin that gets the user's headers, once a URL has been opened.
    pub fn header_origin(&self) -> Option<url::Origin> {
        self.rules.start.get().cloned()
    }

    /// For a page that takes the place of another. It has no effect once a URL has been opened.
    pub fn set_header_origin(&self, origin: url::Origin) {
        self.rules.start.get_or_init(|| origin);
    }

    pub(crate) async fn restore(&self, state: &StorageState) -> Result<()> {
        self.origins.lock().extend(state.origins.iter().map(|saved| (saved.origin.clone(), saved.clone())));
        self.driver.set_cookies(&state.cookies).await?;
        let restore = |saved: &OriginStorage| (saved.origin.clone(), api::restoreStorage(saved).invocation);
        self.call_at(state.origins.iter().map(restore).collect()).await?;
        let Some(seed) = state.session_storage_seed() else { return Ok(()) };
        self.driver.seed(&self.tracker.read(|state| state.tab().map(|tab| tab.id.clone()))?, seed).await
    }

    /// Storage can only be reached from a page of its origin, so a blank one stands in, which takes a tab.
    async fn call_at(&self, visits: Vec<(String, Invocation)>) -> Result<Vec<Value>> {
        if visits.is_empty() { Ok(Vec::new()) } else { self.driver.call_at_origins(visits).await }
    }

    /// Cookies, every visited origin's storage, and the current page's session storage.
    pub async fn storage_state(&self, progress: &Progress) -> Result<StorageState> {
        let context = self.context(progress);
        // A page that is stuck or has crashed can still be read through a blank one.
        let current = match self.is_responsive(progress).await {
            true => context.call(&context.tab()?, api::saveStorage()).await.ok().flatten(),
            false => None,
        };
        let mut unread = self.tracker.update(|state| state.take_visited_origins());
        unread.retain(|origin| current.as_ref().is_none_or(|current| current.origin != *origin));
        let reading = self.call_at(unread.into_iter().map(|origin| (origin, api::saveStorage().invocation)).collect());
        let others = progress.limit("the storage of other origins", reading).await?;
        let others = others.into_iter().filter_map(|read| serde_json::from_value(read).ok());
        let cookies = progress.limit("the cookies", self.driver.cookies()).await?;

        let mut origins = self.origins.lock();
        origins.values_mut().for_each(|earlier| earlier.session_storage.clear());
        origins.extend(others.chain(current).map(|read| (read.origin.clone(), read)));
        Ok(StorageState { cookies, origins: origins.values().filter(|origin| !origin.is_empty()).cloned().collect() })
    }
}
