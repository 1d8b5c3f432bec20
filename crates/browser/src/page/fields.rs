//! Keys, selects and file inputs.

use std::{path::PathBuf, time::Duration};

use clickcast_model::{
    Error, ErrorCode, Result,
    action::{Button, Press, Select, Upload},
    geometry::Point,
    timeline::EventKind,
};
use futures_util::future::try_join_all;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{ActionContext, ActionResult, api};
use crate::{
    frame::Element,
    input::Input,
    keys::{self, Key},
};

const PICKER_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Deserialize, JsonSchema)]
pub struct Content {
    pub text: String,
    pub secret: bool,
}

impl ActionContext<'_> {
    /// Presses keys down in order, and lets them up in reverse. False if a dialog or a navigation cut in.
    pub(super) async fn press_keys(self, tab: &str, keys: &[Key], mut modifiers: u8) -> Result<bool> {
        let moves = keys.iter().map(|key| (key, true)).chain(keys.iter().rev().map(|key| (key, false)));
        let inputs = moves.map(|(key, down)| {
            modifiers = if down { modifiers | key.modifier } else { modifiers & !key.modifier };
            self.input(tab, Input::Key { key: key.clone(), down, modifiers })
        });
        // Sent together, and so in order, which saves a round trip for each.
        Ok(try_join_all(inputs).await?.into_iter().all(|delivered| delivered))
    }

    pub(super) async fn press_chord(self, chord: &str) -> Result<bool> {
        self.press_keys(&self.tab()?, &keys::chord(chord)?, 0).await
    }

    pub async fn press(self, Press { key, selector }: &Press) -> Result<ActionResult> {
        let chord = keys::chord(key)?;
        if let Some(target) = selector {
            let focus = |tries| async move {
                let element = self.find(target).await?;
                self.aim(&element, true, tries).await?;
                self.bounded(self.page.driver.allow_focus(&element.frame)).await?;
                self.attempt(&element.frame, api::focus(element.handle)).await
            };
            self.retry(target, focus).await?;
        }
        let secret = keys::enters_character(key)
            && self.call_each(&self.frames().await?, api::focusIsSecret()).await?.iter().any(|(_, secret)| *secret);
        if secret {
            self.page.tracker.secret(key);
        }
        self.page.tracker.emit(EventKind::Key { key: if secret { "•".into() } else { key.clone() } });
        self.press_keys(&self.tab()?, &chord, 0).await?;
        Ok(ActionResult { plain: (!secret).then(|| key.clone()).into_iter().collect(), ..ActionResult::default() })
    }

    pub async fn select(self, Select { into, value }: &Select) -> Result<Point> {
        let choose = |tries| async move {
            let Element { frame, handle } = self.find(into).await?;
            let handle = self.attempt(&frame, api::selectFor(handle)).await?;
            let at = self.reach(&Element { frame: frame.clone(), handle }, tries).await?;
            let list = self.attempt(&frame, api::checkOptions(handle, value.as_slice())).await?;
            if let Some(control) = &mut *self.page.control.lock() {
                control.list = list;
            }
            Ok((frame, handle, at))
        };
        let (frame, handle, at) = self.retry(into, choose).await?;
        // Choosing is done once, whatever its handlers then do to the page.
        match self.call(&frame, api::choose(handle, value.as_slice())).await {
            Err(error) if !matches!(error.code, ErrorCode::DialogOpen | ErrorCode::DocumentGone) => Err(error),
            _ => Ok(at),
        }
    }

    pub async fn upload(self, Upload { into, files }: &Upload) -> Result<()> {
        let existing = |given: &String| {
            let path = std::path::absolute(given).map_err(|cause| Error::io("upload", given.as_ref(), cause))?;
            path.metadata().map_err(|cause| Error::io("upload", &path, cause)).map(|_| path)
        };
        let files = &files.as_slice().iter().map(existing).collect::<Result<Vec<PathBuf>>>()?;
        let give = |_| async move {
            let Element { frame, handle } = self.find(into).await?;
            let Some(handle) = self.attempt(&frame, api::fileInputFor(handle, files.len())).await? else {
                return Ok(false);
            };
            self.bounded(self.page.driver.set_files(&Element { frame, handle }, files)).await?;
            Ok(true)
        };
        if self.retry(into, give).await? {
            return Ok(());
        }
        let (tab, tracker) = (self.tab()?, &self.page.tracker);
        tracker.update(|state| (state.files_for_picker, state.picker_filled) = (Some(files.clone()), false));
        self.page.driver.intercept_picker(&tab, true).await?;
        let opened = async {
            self.click(into, Button::Left, 1).await?;
            let filled = tracker.until(|state| state.picker_filled.then_some(()));
            tokio::time::timeout(PICKER_TIMEOUT, filled).await.map_err(|_| {
                Error::new(
                    ErrorCode::WrongElement,
                    format!("`{into}` is not a file input, and clicking it opened no file picker that can be filled"),
                )
            })
        };
        let outcome = opened.await;
        tracker.update(|state| state.files_for_picker = None);
        self.page.driver.intercept_picker(&tab, false).await.ok();
        outcome
    }
}
