//! A page's pictures, and all that is known of the secrets in them.

pub mod frames;
pub mod positions;

use clickcast_media::store::Recorder;
use clickcast_model::{
    Result,
    geometry::Size,
    timeline::{Event, EventKind},
};
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use self::{
    frames::{HeldFrames, Output},
    positions::PageLayout,
};
use crate::{
    exposures::{Exposure, Painter},
    secrets::{TestSecrets, folded, is_distinctive},
};

const MAX_SEEN_BYTES: usize = 32 << 20;
const MASK_NOT_APPLIED: &str = "The setting `mask` covers nothing in a trace or a video, which do not say where an \
    element is. Use the `test` of clickcast/playwright, which takes it.";

#[derive(Default)]
pub struct Pictures {
    pub frames: HeldFrames,
    pub layout: PageLayout,
    /// When the in-page script stopped being able to find secrets.
    pub blind_from: Option<f64>,
    pub has_mask: bool,
    secrets: TestSecrets,
    /// Text that came on screen, and when.
    seen: Vec<(f64, String)>,
    seen_bytes: usize,
}

/// The in-page script's report of text that came on screen.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Report {
    Seen { at: f64, text: String },
}

impl Pictures {
    pub fn note_report(&mut self, json: &str) {
        let Ok(Report::Seen { at, text }) = serde_json::from_str(json) else { return };
        if self.seen_bytes < MAX_SEEN_BYTES && self.seen.last().is_none_or(|(_, last)| *last != text) {
            self.seen_bytes += text.len();
            self.seen.push((at, text));
        }
    }

    pub fn set_secrets(&mut self, mut secrets: TestSecrets, page: Option<String>, viewport: Size) {
        secrets.exposures.retain(|exposure| exposure.page.is_none() || page.is_none() || exposure.page == page);
        // A page that was resized or zoomed out is scaled in its pictures by an unknown amount.
        for exposure in secrets.exposures.iter_mut().filter(|exposure| exposure.viewport != Some(viewport)) {
            exposure.area = None;
        }
        self.secrets = secrets;
    }

    /// Covers the pictures and gives them to `recorder`. Returns warnings.
    pub fn store(
        mut self,
        recorder: &Recorder,
        started_at: f64,
        events: &[Event],
        cancel: &CancellationToken,
    ) -> Result<Vec<String>> {
        let mut exposures = std::mem::take(&mut self.secrets.exposures);
        exposures.extend(self.shown_before_known(events, started_at));
        exposures.extend(self.layout.lost());
        let has_work = self.has_mask || !self.secrets.to_cover.is_empty();
        exposures.extend(self.blind_from.filter(|_| has_work).map(Exposure::from));
        let (layout, painter, screenshots) = (&self.layout, Painter::new(exposures), self.secrets.screenshots);
        let mut output = Output { recorder, started_at, layout, painter, screenshots };
        self.frames.release(&mut output, cancel)?;

        let advice = if self.secrets.has_script { "" } else { " The `test` of clickcast/playwright can locate it." };
        let unlocated = output.painter.unlocated.map(|(first, last)| {
            format!(
                "The page showed a secret whose place is not known, so all that changed is covered in pictures from \
                 {:.2} s to {:.2} s.{advice}",
                (first - started_at).max(0.0),
                (last - started_at).max(0.0),
            )
        });
        let is_mask_ignored = self.has_mask && !self.secrets.has_script;
        Ok(unlocated.into_iter().chain(is_mask_ignored.then(|| MASK_NOT_APPLIED.into())).collect())
    }

    /// A page may show a code before the test types it, and only then does the script learn to cover it.
    fn shown_before_known(&self, events: &[Event], started_at: f64) -> Vec<Exposure> {
        let secrets = self.secrets.to_cover.iter().filter(|secret| is_distinctive(secret));
        let secrets: Vec<_> = secrets.map(|secret| folded(secret)).collect();
        let mut exposures = Vec::new();
        for (at, text) in self.seen.iter().filter(|_| !secrets.is_empty()) {
            let text = folded(text);
            for secret in secrets.iter().filter(|secret| text.contains(*secret)) {
                let removes_it = |event: &&Event| match &event.kind {
                    EventKind::TextGone { text, .. } => folded(text).contains(secret),
                    _ => false,
                };
                let removals = events.iter().filter(removes_it).map(|event| started_at + event.time);
                let gone = removals.chain(self.layout.new_documents()).filter(|time| time > at).reduce(f64::min);
                exposures.extend(self.layout.uncovered(secret, *at, gone));
            }
        }
        exposures
    }
}
