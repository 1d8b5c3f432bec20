//! A screenshot of the whole page, with the pane that scrolls in place of the window.

use clickcast_model::{
    Result,
    text::{cut, plain},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{ActionContext, Page, api};
use crate::Progress;

/// Content that a full-page screenshot does not show.
#[derive(Deserialize, JsonSchema)]
pub struct LeftOut {
    pane: String,
    pixels: u64,
    /// The pane draws only the rows that are in its view.
    is_virtual: bool,
}

impl LeftOut {
    fn note(&self) -> String {
        let (pane, pixels) = (plain(&cut(&self.pane, 60)), self.pixels);
        let why = if self.is_virtual { "draws its rows only as they are scrolled to" } else { "scrolls by itself" };
        format!("the full-page picture leaves out {pixels} px of {pane}, which {why}")
    }
}

impl Page {
    /// A PNG, and a note for each thing that it could not include.
    pub async fn full_page_screenshot(&self, progress: &Progress) -> Result<(Vec<u8>, Vec<String>)> {
        let context = self.context(progress);
        context.across_documents(|| context.full_page_screenshot()).await
    }
}

impl ActionContext<'_> {
    async fn full_page_screenshot(self) -> Result<(Vec<u8>, Vec<String>)> {
        let (tab, tracker) = (self.tab()?, &self.page.tracker);
        // A stretched pane belongs neither in the recording nor on the timeline.
        let pause = self.call(&tab, api::hasMainPane()).await?.then(|| {
            tracker.update(|state| state.restyled = tracker.clock.now()..f64::INFINITY);
            self.page.driver.pause_capture()
        });
        let taking = async {
            let left_out = self.call(&tab, api::prepareFullPage()).await?;
            let png = self.bounded(self.page.driver.screenshot(&tab, true)).await?;
            Ok((png, left_out.iter().map(LeftOut::note).collect()))
        };
        let taken: Result<_> = taking.await;
        // The page is put back even if the call was cancelled.
        let progress = Progress::new(self.progress.timeout, &Default::default());
        let restored = self.page.context(&progress).call(&tab, api::leaveFullPage()).await;
        if pause.is_some() {
            self.catch_up().await.ok();
            tracker.update(|state| state.restyled.end = tracker.clock.now());
        }
        taken.and_then(|taken| restored.map(|()| taken))
    }
}
