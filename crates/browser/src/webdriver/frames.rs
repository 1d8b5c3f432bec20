//! Inner frames. Most are reached through the main one, because entering a frame moves the focus into it.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{
    context::{Context, Turn, tab_of},
    exchange::{InnerFrame, PollRequest, PollResponse},
    session::{Answer, Refused},
};
use crate::{
    driver::FRAME_LIMIT,
    frame::{Frame, FrameId},
};

const SANDBOX_CAVEAT: &str = "WebKit cannot look into a frame that is sandboxed without scripts";

impl Context {
    /// The frame that had the focus at the last poll.
    pub fn focused_frame(&self, tab: &str) -> FrameId {
        let state = self.state.lock();
        let focused = state.frames.iter().filter(|(id, known)| known.focused && tab_of(id) == tab);
        focused.map(|(id, _)| id.as_str()).max_by_key(|id| id.len()).unwrap_or(tab).into()
    }

    /// Asks every frame of a tab, each after its parent.
    pub async fn frame_tree(&self, tab: &str) -> Answer<Vec<Frame>> {
        let (mut tree, mut next) = (Vec::<Frame>::new(), vec![(tab.to_owned(), None::<FrameId>)]);
        while let Some((id, parent)) = next.pop().filter(|_| tree.len() < FRAME_LIMIT) {
            let polled = match self.take_turn().await.ask_with_frames(&id).await {
                Ok(polled) => polled,
                // A tab that is between documents is still there.
                Err(Refused::Gone) if parent.is_none() => return Ok(vec![Frame { id, parent, url: String::new() }]),
                Err(Refused::Gone | Refused::Broken | Refused::Other(_)) if parent.is_some() => continue,
                Err(refused) => return Err(refused),
            };
            for InnerFrame { handle, lock } in polled.frames.into_iter().flatten().rev() {
                let Some(lock) = lock else { continue };
                let inner = format!("{id}/{handle}");
                self.state.lock().frames.entry(inner.clone()).or_default().lock = lock;
                next.push((inner, Some(id.clone())));
            }
            tree.push(Frame { id, parent, url: polled.url });
        }
        Ok(tree)
    }
}

impl Turn<'_> {
    /// Gives our script to the frames inside that lack it, as one made from `srcdoc` does.
    async fn ask_with_frames(&mut self, frame: &str) -> Answer<PollResponse> {
        let mut polled = self.ask(frame, PollRequest::frames()).await?;
        let without_script: Vec<_> =
            polled.frames.iter().flatten().filter(|inner| inner.lock.is_none()).map(|inner| inner.handle).collect();
        if !without_script.is_empty() {
            let focused = self.context.focused_frame(tab_of(frame));
            for handle in without_script.iter().take(FRAME_LIMIT) {
                if let Ok(Value::Bool(false)) | Err(Refused::Script(_) | Refused::Other(_)) =
                    self.install(&format!("{frame}/{handle}")).await
                {
                    self.context.tracker.caveat(SANDBOX_CAVEAT, None);
                }
            }
            self.ask(&focused, PollRequest::refocus()).await.ok();
            polled = self.ask(frame, PollRequest::frames()).await?;
        }
        let inside: Vec<_> = polled.frames.iter().flatten().map(|inner| inner.handle.to_string()).collect();
        let has_gone = |id: &str| {
            let child = id.strip_prefix(frame).and_then(|rest| rest.split('/').nth(1));
            id.starts_with(&format!("{frame}/"))
                && child.is_some_and(|child| !inside.iter().any(|handle| handle == child))
        };
        self.context.state.lock().frames.retain(|id, _| !has_gone(id));
        Ok(polled)
    }

    /// `input` is an expression for a file input.
    pub async fn give_files(&mut self, frame: &str, input: &str, files: &[PathBuf]) -> Answer<()> {
        // WebDriver adds to the files that it has.
        let found =
            self.execute(frame, &format!("const input = {input}; input.value = ''; return input"), json!([])).await;
        let found = found.map_err(|refused| if let Refused::Script(_) = refused { Refused::Gone } else { refused })?;
        let element =
            found.as_object().and_then(|found| found.values().next()).and_then(Value::as_str).ok_or(Refused::Gone)?;
        let paths: Vec<_> = files.iter().map(|path| path.to_string_lossy()).collect();
        self.post(frame, &format!("/element/{element}/value"), json!({ "text": paths.join("\n") })).await.map(drop)
    }
}
