//! What the engine does differently, or cannot report. The agent is told once for each browser.

use clickcast_model::{text::plain, timeline::BlindSpot};

use super::AgentSession;

impl AgentSession {
    fn untold_caveats(&mut self) -> Vec<String> {
        let Some(session) = &self.session else { return Vec::new() };
        let all = session.event_log.caveats(|_| true);
        let told = std::mem::replace(&mut self.caveats_told, all.len());
        all.iter().skip(told).map(|message| plain(message)).collect()
    }

    pub(super) fn note_caveats(&mut self) {
        let untold = self.untold_caveats();
        self.notes.extend(untold);
    }

    /// As `!` lines, for a reply that has no other news.
    pub fn take_caveats(&mut self) -> Option<String> {
        let lines: Vec<_> = self.untold_caveats().iter().map(|message| format!("! {message}")).collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// A log that the engine cannot keep must not read as one in which nothing happened.
    pub fn with_blind_spot(&self, spot: BlindSpot, log: String) -> String {
        let reasons = self.session.iter().flat_map(|session| session.event_log.caveats(|own| own == Some(spot)));
        reasons.map(|reason| format!("! {}", plain(&reason))).chain([log]).collect::<Vec<_>>().join("\n")
    }
}
