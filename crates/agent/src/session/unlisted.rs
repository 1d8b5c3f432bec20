//! What a reply says beside the list, about things that no list can show: pixels and PDFs.

use clickcast_browser::{Listing, Pdf, Progress};
use clickcast_files::store::{record_written, store_folder};
use clickcast_media::output::Retention;
use clickcast_model::{ErrorCode, text::plain};
use tokio_util::sync::CancellationToken;

use super::{ACTION_TIMEOUT, AgentSession, Extent, list_changes::UNCHANGED, pixel_diff::Scope};

impl AgentSession {
    /// Completes the text of a list that has just been read.
    pub(super) async fn add_unlisted(
        &mut self,
        list: String,
        listing: &Listing,
        extent: Extent<'_>,
        cancel: &CancellationToken,
    ) -> String {
        let Some(session) = self.browser.running() else { return list };
        let progress = Progress::new(ACTION_TIMEOUT * 5, cancel);
        let pdfs = session.page.save_pdfs(&store_folder().join("downloads"), &progress).await;
        for Pdf { fills_tab, is_new, path } in pdfs.into_iter().filter(|pdf| pdf.is_new || pdf.fills_tab) {
            let subject = if fills_tab { "this tab shows a PDF" } else { "the page embeds a PDF" };
            self.inbox.note(match path {
                Ok(path) => {
                    if is_new && path.starts_with(store_folder()) {
                        record_written(&path, Retention::Prunable);
                    }
                    format!("{subject}, saved as {}", plain(&path.to_string_lossy()))
                }
                Err(error) => format!("{subject}, which could not be saved: {}", plain(&error.message)),
            });
        }
        let scope = match extent {
            Extent::Changes if list == UNCHANGED => Scope::All,
            Extent::Changes => Scope::Canvases,
            _ => Scope::Nothing,
        };
        match self.pixels.changes(session, listing, scope, cancel).await {
            Ok(Some(places)) if scope == Scope::All => format!("The list is the same, but pixels changed {places}"),
            Ok(Some(places)) => {
                self.inbox.note(format!("pixels changed {places}"));
                list
            }
            Err(error) if scope == Scope::All && error.code != ErrorCode::Cancelled => {
                self.inbox.note(format!("pixels were not compared: {}", plain(&error.message)));
                list
            }
            _ => list,
        }
    }
}
