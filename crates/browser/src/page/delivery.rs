//! Fails input that the browser dropped. It acknowledges such input like any other.

use clickcast_model::{Error, ErrorCode, Result};

use super::{ActionContext, api};
use crate::{input::Input, keys};

/// As `page/delivery.ts` has it.
const PROBE_KEY: &str = "F24";

fn blocked() -> Error {
    Error::new(ErrorCode::InputBlocked, "the input never reached the page: a dialog of the browser's own is in the way")
        .hint("Close the dialog if the browser has a window. Otherwise open the page again, which closes it.")
}

impl Input {
    /// A release is left out, since its press may rightly have opened a dialog. A native drag hides its moves.
    pub(super) fn must_arrive(&self) -> bool {
        match *self {
            Self::Move { dragging, .. } => !dragging,
            Self::Button { down, .. } | Self::Key { down, .. } => down,
            Self::Wheel { .. } => true,
            Self::Text(_) => false,
        }
    }
}

impl ActionContext<'_> {
    /// `received` is the driver's count from before the input was sent.
    pub(super) async fn check_delivery(self, tab: &str, received: Option<u64>) -> Result<()> {
        let Some(received) = received else { return Ok(()) };
        match self.is_blocked(tab, received).await {
            Ok(true) => {
                *self.page.blocked_tab.lock() = Some(tab.to_owned());
                Err(blocked())
            }
            Err(error) if !matches!(error.code, ErrorCode::DialogOpen | ErrorCode::DocumentGone) => Err(error),
            _ => Ok(()),
        }
    }

    /// A native picker or a video's controls also take input that the page does not hear. So input that was not
    /// reported is followed by a probe, which only a blocked tab drops.
    async fn is_blocked(self, tab: &str, received: u64) -> Result<bool> {
        let is_explained = || {
            self.page.driver.inputs_received() != Some(received)
                || self.page.tracker.read(|state| state.is_leaving() || state.tab_in_use().as_deref() != Some(tab))
        };
        if is_explained() {
            return Ok(false);
        }
        let states = self.call_each(&self.frames().await?, api::expectProbe()).await?;
        let Some((frame, state)) = states.into_iter().find_map(|(frame, state)| Some((frame, state?))) else {
            return Ok(false);
        };
        for key in keys::chord(PROBE_KEY)? {
            self.bounded(self.page.driver.input(tab, Input::Key { key, down: false, modifiers: 0 })).await?;
        }
        Ok(!self.call(&frame.id, api::probeArrived(&state)).await? && !is_explained())
    }
}
