//! Keys, text fields, selects and file inputs.

use std::{path::PathBuf, time::Duration};

use clickcast_model::{
    Error, ErrorCode, Result,
    action::{Button, Press, Select, Target, Type, Upload},
    geometry::Point,
    secret::looks_like_secret,
    timeline::{EventKind, Gesture},
};
use futures_util::future::try_join_all;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    ActionContext, ActionResult,
    api::{self, Call, Handle},
    retry::{Attempt, Tries},
};
use crate::{
    frame::Element,
    input::Input,
    keys::{self, Key},
};

/// Typing for a reel waits for a frame this many times, so that the text is seen to arrive.
const TYPING_FRAMES: usize = 6;
const PICKER_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Deserialize, JsonSchema)]
pub struct Content {
    pub text: String,
    pub secret: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Focused {
    /// False for a picker, which has been given its value.
    takes_keys: bool,
    kind: FieldKind,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    Secret,
    Ordinary,
    /// A canvas or a widget, which may be asking for anything.
    Unknown,
}

#[derive(Debug, Clone)]
pub struct Mismatch {
    /// None for a secret field.
    pub holds: Option<String>,
    /// It differs only in spacing, punctuation or letter case.
    pub only_formatted: bool,
}

impl ActionContext<'_> {
    /// Finds the control that `method` gives for `target`, and brings it into view.
    async fn reach_control(
        self,
        target: &Target,
        method: fn(Handle) -> Call<Handle>,
        tries: Tries,
    ) -> Attempt<(Element, Point)> {
        let Element { frame, handle } = self.find(target).await?;
        let control = Element { handle: self.attempt(&frame, method(handle)).await?, frame };
        let aim = self.aim(&control, true, tries).await?.aim;
        self.announce(Gesture::Move, aim);
        self.bounded(self.page.driver.allow_focus(&control.frame)).await?;
        // A field takes the focus without the pointer, whose move costs a frame.
        if self.options.for_reel {
            self.move_to(aim.at, false).await?;
        }
        Ok((control, aim.at))
    }

    /// Presses keys down in order, and lets them up in reverse. False if a dialog or a navigation cut in.
    async fn press_keys(self, tab: &str, keys: &[Key], mut modifiers: u8) -> Result<bool> {
        let moves = keys.iter().map(|key| (key, true)).chain(keys.iter().rev().map(|key| (key, false)));
        let inputs = moves.map(|(key, down)| {
            modifiers = if down { modifiers | key.modifier } else { modifiers & !key.modifier };
            self.input(tab, Input::Key { key: key.clone(), down, modifiers })
        });
        // Sent together, and so in order, which saves a round trip for each.
        Ok(try_join_all(inputs).await?.into_iter().all(|delivered| delivered))
    }

    pub async fn type_into(self, typing: &Type) -> Result<ActionResult> {
        let Type { into, text, clear, .. } = typing;
        let tracker = &self.page.tracker;
        let is_secret = self.page.card_entry.lock().is_security_code(text) || looks_like_secret(text);
        let holds_secret = is_secret || tracker.covers.lock().has_secret_in(text);
        let focus = |tries| async move {
            let (field, at) = self.reach_control(into, api::fieldFor, tries).await?;
            let focused =
                self.attempt(&field.frame, api::startTyping(field.handle, text, *clear, holds_secret)).await?;
            Ok((field, at, focused))
        };
        let (field, at, Focused { takes_keys, kind }) = self.retry(into, focus).await?;
        if is_secret || kind == FieldKind::Secret || tracker.covers.lock().is_secret(text) {
            tracker.secret(text);
            self.apply_covers().await?;
        }
        if takes_keys {
            self.type_keys(typing).await?;
        }
        let plain = (kind == FieldKind::Ordinary).then(|| text.clone()).into_iter().collect();
        Ok(ActionResult { cursor: Some(at), plain, typed_into: clear.then_some(field), ..ActionResult::default() })
    }

    /// Compares a field's content with what was typed. A field that has gone, or that Enter emptied, is not a mismatch.
    pub async fn read_back(self, field: &Element, typing: &Type) -> Option<Mismatch> {
        let Content { text, secret } = self.call(&field.frame, api::content(field.handle)).await.ok()?;
        let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let letters = |text: &str| text.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
        let sent = typing.text.contains('\n') && text.trim().is_empty();
        let only_formatted = letters(&text) == letters(&typing.text);
        (words(&text) != words(&typing.text) && !sent)
            .then(|| Mismatch { holds: (!secret).then_some(text), only_formatted })
    }

    async fn type_keys(self, Type { text, delay, clear, .. }: &Type) -> Result<()> {
        let (tab, tracker) = (self.tab()?, &self.page.tracker);
        let characters: Vec<_> = text.replace("\r\n", "\n").replace('\r', "\n").chars().collect();
        if *clear && characters.is_empty() {
            self.press_keys(&tab, &keys::chord("Delete")?, 0).await?;
        }
        let began = tracker.clock.now();
        for (position, &character) in characters.iter().enumerate() {
            let modifiers = if character.is_ascii_uppercase() { keys::SHIFT } else { 0 };
            let delivered = match character {
                // The Tab key would leave the field.
                '\t' => self.input(&tab, Input::Text(character.into())).await?,
                _ => self.press_keys(&tab, &[Key::typing(character)], modifiers).await?,
            };
            if !delivered {
                break;
            }
            if *delay > 0.0 {
                self.progress.sleep(Duration::from_secs_f64(delay / 1000.0)).await?;
            } else if self.options.for_reel && position % characters.len().div_ceil(TYPING_FRAMES) == 0 {
                self.call(&tab, api::nextFrame()).await.ok();
            }
        }
        tracker.emit_at(began, EventKind::Typing { end: tracker.clock.now(), characters: characters.len() });
        Ok(())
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
            let (Element { frame, handle }, at) = self.reach_control(into, api::selectFor, tries).await?;
            self.attempt(&frame, api::checkOptions(handle, value.as_slice())).await?;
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
