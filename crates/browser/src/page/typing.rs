//! Typing: which text goes as keys and which as a whole, so that it arrives as it was written.

use std::time::Duration;

use clickcast_model::{
    Error, ErrorCode, Result,
    action::{Button, Target, Type},
    geometry::Point,
    secret::looks_like_secret,
    timeline::{EventKind, Gesture},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    ActionContext, ActionResult,
    api::{self, Handle},
    read_back::{Mismatch, Typed},
    retry::{Attempt, Miss, Tries},
};
use crate::{
    frame::Element,
    input::Input,
    keys::{self, Key},
};

/// Typing for a reel waits for a frame this many times, so that the text is seen to arrive.
const TYPING_FRAMES: usize = 6;
/// Longer text does not go key by key, unless someone is to watch it being typed.
const MAX_KEYED_CHARACTERS: usize = 32;
const DOCUMENT_END: &str = if cfg!(target_os = "macos") { "Meta+ArrowDown" } else { "Control+End" };

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Field {
    handle: Handle,
    /// It is no field, but a click on it may move the focus to one.
    needs_click: bool,
}

/// Where in a field the text goes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Caret {
    /// Over all that it holds.
    All,
    End,
    InPlace,
}

/// How the element with the focus takes text.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Receiver {
    /// A date, colour or range input, which the page script has given its value.
    Picker,
    Slider,
    Input,
    Textarea,
    Rich,
    /// An editor that may indent and complete what is typed, and that keeps its own selection.
    Code,
    /// The same, drawn on a canvas.
    Canvas,
    /// Its keys go on to another program, to which "select all" means something else.
    Terminal,
    /// Anything else that has the focus.
    Widget,
}

#[derive(Deserialize, JsonSchema)]
pub struct Focused {
    handle: Handle,
    receiver: Receiver,
    kind: FieldKind,
    /// How many characters it takes before the page moves the focus to the next box.
    room: Option<usize>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    Secret,
    Ordinary,
    /// A terminal or a widget, which may be asking for anything.
    Unknown,
}

/// What `read_back` needs to know of the typing that went before.
#[derive(Debug, Clone)]
pub struct TypedInto {
    field: Element,
    receiver: Receiver,
    caret: Caret,
    text: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Piece<'a> {
    Key(char),
    /// Inserted as an input method does it, with no key that a page could take for a command.
    Insert(&'a str),
    Paste(&'a str),
}

/// Whether text has nothing that an editor would take for markup, such as `# `, `1. ` or `--`.
fn is_prose(text: &str) -> bool {
    let has_plain_characters = text.chars().all(|each| each.is_alphanumeric() || " ,.?!@".contains(each));
    let is_numbered = text.split_once(". ").is_some_and(|(first, _)| first.chars().all(|each| each.is_numeric()));
    has_plain_characters && !is_numbered && !text.contains("..") && !text.contains("  ")
}

fn characters(text: &str) -> impl Iterator<Item = (char, &str)> {
    text.char_indices().map(|(at, character)| (character, &text[at..at + character.len_utf8()]))
}

/// Cuts text only inside words, since an editor may trim the edges of what is pasted.
fn cut_inside_words(text: &str, length: usize) -> Vec<&str> {
    let (mut pieces, mut start, mut after_letter) = (Vec::new(), 0, false);
    for (at, character) in text.char_indices() {
        if after_letter && character.is_alphanumeric() && at - start >= length {
            pieces.push(&text[std::mem::replace(&mut start, at)..at]);
        }
        after_letter = character.is_alphanumeric();
    }
    pieces.push(&text[start..]);
    pieces
}

/// Words go in whole. Signs, on which a field may act, go as keys, and so does the last character.
fn words_and_keys(text: &str) -> Vec<Piece<'_>> {
    let is_sign = |each: char| !each.is_alphanumeric() && !" \t".contains(each);
    let mut pieces = Vec::new();
    let mut runs = text.split_inclusive(is_sign).peekable();
    while let Some(run) = runs.next() {
        let key = run.chars().next_back().filter(|&last| is_sign(last) || (runs.peek().is_none() && last != '\t'));
        let words = &run[..run.len() - key.map_or(0, char::len_utf8)];
        pieces.extend((!words.is_empty()).then_some(Piece::Insert(words)).into_iter().chain(key.map(Piece::Key)));
    }
    pieces
}

/// `step` is how many characters may arrive at once, for text that is to be seen arriving.
fn pieces(text: &str, receiver: Receiver, step: Option<usize>) -> Vec<Piece<'_>> {
    let keys_for = |is_key: fn(char) -> bool| {
        characters(text).map(|(key, text)| if is_key(key) { Piece::Key(key) } else { Piece::Insert(text) }).collect()
    };
    let is_short = step.is_some() || text.chars().count() <= MAX_KEYED_CHARACTERS;
    match receiver {
        _ if text.is_empty() => Vec::new(),
        Receiver::Picker | Receiver::Slider => Vec::new(),
        Receiver::Input if !is_short => words_and_keys(text),
        // The Tab key would leave the field.
        Receiver::Input | Receiver::Widget => keys_for(|key| key != '\t'),
        Receiver::Terminal if !text.trim_end_matches('\n').contains(['\n', '\t']) => keys_for(|_| true),
        Receiver::Textarea if is_short => keys_for(|key| !"\n\t()[]{}<>\"'`".contains(key)),
        Receiver::Textarea => vec![Piece::Insert(text)],
        Receiver::Rich | Receiver::Canvas if is_short && is_prose(text) => keys_for(|_| true),
        Receiver::Rich | Receiver::Code | Receiver::Canvas => {
            cut_inside_words(text, step.unwrap_or(usize::MAX)).into_iter().map(Piece::Paste).collect()
        }
        Receiver::Terminal => vec![Piece::Paste(text)],
    }
}

impl ActionContext<'_> {
    async fn focused_field(self) -> Attempt<Element> {
        let answers = self.call_each(&self.frames().await?, api::focusedField()).await?;
        let found = answers.into_iter().find_map(|(frame, handle)| Some(Element { frame: frame.id, handle: handle? }));
        found.ok_or_else(|| {
            let error = Error::new(ErrorCode::WrongElement, "no text field has the focus");
            Miss::NotYet(error.hint("Name the field, or `body` to send the keys to the page itself."))
        })
    }

    /// Finds where keys meant for `target` go, and brings it into view.
    async fn reach_field(self, target: &Target, tries: Tries) -> Attempt<(Element, Point)> {
        let Element { frame, handle } = self.find(target).await?;
        let Field { handle, needs_click } = self.attempt(&frame, api::fieldFor(handle)).await?;
        let field = Element { frame, handle };
        let at = self.reach(&field, tries).await?;
        if !needs_click {
            return Ok((field, at));
        }
        self.click(target, Button::Left, 1).await?;
        self.settle().await?;
        Ok((self.focused_field().await.unwrap_or(field), at))
    }

    /// Brings a control into view, ready to take the focus.
    pub(super) async fn reach(self, control: &Element, tries: Tries) -> Attempt<Point> {
        let aim = self.aim(control, true, tries).await?.aim;
        self.announce(Gesture::Move, aim);
        self.bounded(self.page.driver.allow_focus(&control.frame)).await?;
        // A field takes the focus without the pointer, whose move costs a frame.
        if self.options.for_reel {
            self.move_to(aim.at, false).await?;
        }
        Ok(aim.at)
    }

    pub async fn type_into(self, Type { into, text, delay, clear }: &Type) -> Result<ActionResult> {
        let tracker = &self.page.tracker;
        let is_secret = self.page.card_entry.lock().is_security_code(text) || looks_like_secret(text);
        let holds_secret = is_secret || tracker.covers.lock().has_secret_in(text);
        let caret = match (clear, into) {
            (true, _) => Caret::All,
            (false, Some(_)) => Caret::End,
            (false, None) => Caret::InPlace,
        };
        let focus = |tries| async move {
            let (Element { frame, handle }, at) = match into {
                Some(target) => self.reach_field(target, tries).await.map(|(field, at)| (field, Some(at)))?,
                None => (self.focused_field().await?, None),
            };
            self.check_secret_origins(&frame).await?;
            let focused = self.attempt(&frame, api::startTyping(handle, text, caret, holds_secret)).await?;
            Ok((frame, at, focused))
        };
        let target = into.clone().unwrap_or_else(|| Target::Selector(":focus".into()));
        let (frame, cursor, Focused { handle, receiver, kind, room }) = self.retry(&target, focus).await?;
        if is_secret || kind == FieldKind::Secret || tracker.covers.lock().is_secret(text) {
            tracker.secret(text);
            self.apply_covers().await?;
        }
        let field = Element { frame, handle };
        let typed = TypedInto { field, receiver, caret, text: text.replace("\r\n", "\n").replace('\r', "\n") };
        match receiver {
            Receiver::Picker => {}
            Receiver::Slider => self.slide(&typed.field, &target, text).await?,
            _ => self.enter(&typed, *delay, room).await?,
        }
        let plain = (kind == FieldKind::Ordinary).then(|| text.clone()).into_iter().collect();
        Ok(ActionResult { cursor, plain, typed_into: Some(typed), ..ActionResult::default() })
    }

    async fn enter(self, typed: &TypedInto, delay: f64, mut room: Option<usize>) -> Result<()> {
        let TypedInto { field, receiver, caret, text } = typed;
        let (tracker, length) = (&self.page.tracker, text.chars().count());
        let began = tracker.clock.now();
        match (receiver, caret) {
            (Receiver::Code | Receiver::Canvas, Caret::All) => self.press_chord("ControlOrMeta+a").await?,
            (Receiver::Code | Receiver::Canvas, Caret::End) => self.press_chord(DOCUMENT_END).await?,
            _ => true,
        };
        if *caret == Caret::All && text.is_empty() && *receiver != Receiver::Terminal {
            self.press_chord("Delete").await?;
        }
        // A smooth reel has the frames to show each letter arrive.
        let frames = tracker.clock.stepped().map_or(0, |time| time.fps as usize / 2).max(TYPING_FRAMES);
        let per_frame = length.div_ceil(frames);
        let step = if delay > 0.0 || room.is_some() { Some(1) } else { self.options.for_reel.then_some(per_frame) };
        let (pieces, mut since_frame) = (pieces(text, *receiver, step), per_frame);
        self.note_typing(delay == 0.0);
        for (position, piece) in pieces.iter().enumerate() {
            if !self.send(*piece, field).await? {
                break;
            }
            let size = if let Piece::Insert(text) | Piece::Paste(text) = piece { text.chars().count() } else { 1 };
            room = room.map(|room| room.saturating_sub(size));
            if room == Some(0) && position + 1 < pieces.len() {
                room = self.call(&field.frame, api::followFocus()).await.unwrap_or_default();
            }
            since_frame += size;
            if delay > 0.0 {
                self.sleep(Duration::from_secs_f64(delay * size as f64 / 1000.0)).await?;
            } else if self.options.for_reel && since_frame >= per_frame {
                since_frame = 0;
                self.call(&self.tab()?, api::nextFrame()).await.ok();
            }
        }
        self.note_typing(false);
        if *receiver == Receiver::Rich && matches!(pieces.first(), Some(Piece::Paste(_))) {
            self.mend_rich_text(typed).await?;
        }
        // Many pages look at a field only when a key comes up.
        if matches!(receiver, Receiver::Textarea | Receiver::Rich)
            && !matches!(pieces.last(), Some(Piece::Key(_)) | None)
        {
            self.press_chord("Shift").await?;
        }
        tracker.emit_at(began, EventKind::Typing { end: tracker.clock.now(), characters: length });
        Ok(())
    }

    /// A rich editor may drop blank lines or indents from pasted text, or take its signs for markup. Each has some
    /// way in which it takes text as it is, so the others are tried in its place.
    async fn mend_rich_text(self, TypedInto { field, caret, text, .. }: &TypedInto) -> Result<()> {
        for as_html in [true, false] {
            let Ok(Some(typed)) = self.call(&field.frame, api::typed()).await else { break };
            if !typed.is_reformatted(text, *caret) {
                break;
            }
            self.call(&field.frame, api::selectContent(field.handle)).await?;
            if !(as_html && matches!(self.call(&field.frame, api::paste(text, true)).await?, Pasted::Taken)) {
                self.send(Piece::Insert(text), field).await?;
                break;
            }
        }
        Ok(())
    }

    /// False if a dialog or a navigation cut in.
    async fn send(self, piece: Piece<'_>, field: &Element) -> Result<bool> {
        let tab = self.tab()?;
        let press = async |character: char| {
            let modifiers = if character.is_ascii_uppercase() { keys::SHIFT } else { 0 };
            self.press_keys(&tab, &[Key::typing(character)], modifiers).await
        };
        match piece {
            Piece::Key(character) => press(character).await,
            Piece::Insert(text) => self.input(&tab, Input::Text(text.into())).await,
            Piece::Paste(text) => match self.call(&field.frame, api::paste(text, false)).await {
                Ok(Pasted::Taken) => Ok(true),
                Ok(Pasted::LeftToBrowser) => self.input(&tab, Input::Text(text.into())).await,
                Ok(Pasted::Ignored) => {
                    for character in text.chars() {
                        if !press(character).await? {
                            return Ok(false);
                        }
                    }
                    Ok(true)
                }
                Err(error) if matches!(error.code, ErrorCode::DialogOpen | ErrorCode::DocumentGone) => Ok(false),
                Err(error) => Err(error),
            },
        }
    }

    /// Compares a field's content with what was typed. A field that has gone is not a mismatch.
    pub async fn read_back(self, TypedInto { field, receiver, caret, text }: &TypedInto) -> Option<Mismatch> {
        if matches!(receiver, Receiver::Terminal | Receiver::Slider) {
            return None;
        }
        let mut typed = self.call(&field.frame, api::typed()).await.ok()??;
        let mismatch = typed.compare(text, *receiver, *caret)?;
        if *receiver != Receiver::Code {
            return Some(mismatch);
        }
        // A code editor draws only the lines in view, and wraps them. What it gives for copying is exact.
        self.press_chord("ControlOrMeta+a").await.ok()?;
        let copied = self.call(&field.frame, api::copySelection()).await.ok()?;
        self.press_chord("ArrowRight").await.ok()?;
        let Some(whole) = copied else { return Some(mismatch) };
        typed = Typed { text: Some(whole), ..typed };
        typed.compare(text, *receiver, *caret)
    }
}

/// What a page did with a paste.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pasted {
    Taken,
    LeftToBrowser,
    /// It takes only keys.
    Ignored,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pieces_spell_the_text_and_no_line_break_is_a_key_in_an_editor() {
        let alphabet: Vec<_> = "ab1 \n\t(\"#.é雪".chars().collect();
        let mut seed = 7_usize;
        let mut next = |below: usize| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (seed >> 33) % below
        };
        for _ in 0..500 {
            let text: String = (0..next(60)).map(|_| alphabet[next(alphabet.len())]).collect();
            let step = [None, Some(1), Some(5)][next(3)];
            for receiver in [Receiver::Input, Receiver::Textarea, Receiver::Rich, Receiver::Code, Receiver::Canvas] {
                let pieces = pieces(&text, receiver, step);
                let spelt = pieces.iter().map(|piece| match piece {
                    Piece::Key(key) => key.to_string(),
                    Piece::Insert(text) | Piece::Paste(text) => (*text).to_owned(),
                });
                assert_eq!(spelt.collect::<String>(), text);
                let has_command = pieces.iter().any(|piece| matches!(piece, Piece::Key('\n' | '(' | '"')));
                assert!(
                    !pieces.contains(&Piece::Key('\t')) && (receiver == Receiver::Input || !has_command),
                    "{text:?}"
                );
            }
        }
    }
}
