//! Reading what a page is signed in with.

use std::collections::BTreeMap;

use clickcast_model::Result;
use serde_json::json;

use super::Page;
use crate::{Progress, StorageState, storage::OriginStorage};

/// Each origin's storage when it was last read.
pub type Origins = BTreeMap<String, OriginStorage>;

impl Page {
    pub(crate) async fn restore(&self, state: &StorageState) -> Result<()> {
        self.origins.lock().extend(state.origins.iter().map(|saved| (saved.origin.clone(), saved.clone())));
        self.driver.restore(&self.watch.read(|state| state.tab().map(|tab| tab.id.clone()))?, state).await
    }

    /// Cookies, every visited origin's storage, and the current page's session storage.
    pub async fn storage_state(&self, progress: &Progress) -> Result<StorageState> {
        let acting = self.acting(progress);
        // A page that is stuck or has crashed can still be read through a blank one.
        let current = match self.is_responsive(progress).await {
            true => acting.call::<Option<OriginStorage>>(&acting.tab()?, "saveStorage", json!([])).await.ok().flatten(),
            false => None,
        };
        let mut unread = self.watch.update(|state| state.take_visited_origins());
        unread.retain(|origin| current.as_ref().is_none_or(|current| current.origin != *origin));
        let others = progress.limit("the storage of other origins", self.driver.read_origins(unread)).await?;
        let cookies = progress.limit("the cookies", self.driver.cookies()).await?;

        let mut origins = self.origins.lock();
        origins.values_mut().for_each(|earlier| earlier.session_storage.clear());
        origins.extend(others.into_iter().chain(current).map(|read| (read.origin.clone(), read)));
        Ok(StorageState { cookies, origins: origins.values().filter(|origin| !origin.is_empty()).cloned().collect() })
    }
}
