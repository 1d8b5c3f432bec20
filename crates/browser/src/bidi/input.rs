//! Input. The pointer finds its own way into a frame, and keys have to be sent to the one that has the focus.

use clickcast_model::Result;
use serde_json::{Value, json};

use super::context::Context;
use crate::{
    actions,
    driver::{FrameId, Input},
};

#[derive(Default)]
pub struct InputState {
    /// The frame that gets keys until all are up again, and how many are down.
    typing: Option<(FrameId, usize)>,
    /// Input to this frame was cut short, as by a dialog, so Firefox may think that a key or button is still down.
    interrupted: Option<FrameId>,
    /// The latest move.
    pointer: Option<Value>,
}

impl Context {
    async fn focused_frame(&self, tab: &str) -> Result<FrameId> {
        let mut frame = tab.to_owned();
        while self.state.lock().tabs.iter().any(|(inner, owner)| owner == tab && inner != tab) {
            let inner = self.run_in_sandbox(&frame, "__clickcast.focusedElement()?.contentWindow").await?;
            let Some(inner) = inner["value"]["context"].as_str() else { break };
            inner.clone_into(&mut frame);
        }
        Ok(frame)
    }

    pub async fn perform(&self, tab: &str, input: Input) -> Result<()> {
        let mut actions = actions::sequences(&input)?;
        let mut input_state = self.input_state.lock().await;
        self.raise_tab().await;
        if let Some(frame) = input_state.interrupted.take() {
            *input_state = InputState::default();
            // The frame may have gone, and its keys with it.
            self.ask("input.releaseActions", json!({ "context": frame })).await.ok();
        }
        let mut frame = tab.to_owned();
        match input {
            Input::Text(text) => {
                return self.call_method(&self.focused_frame(tab).await?, "insertText", &json!([text])).await.map(drop);
            }
            Input::Key { down, .. } => {
                let held;
                (frame, held) = match input_state.typing.take() {
                    Some(typing) => typing,
                    None => (self.focused_frame(tab).await?, 0),
                };
                let held = if down { held + 1 } else { held.saturating_sub(1) };
                input_state.typing = (held > 0).then(|| (frame.clone(), held));
            }
            // Firefox drops a move to where the pointer is. Then a frame that has come under it would not be told,
            // and a second click would count as a double click.
            Input::Move { .. } if input_state.pointer.replace(actions.clone()).as_ref() == Some(&actions) => {
                let arrive = actions[0]["actions"][0].take();
                let mut stir = arrive.clone();
                stir["x"] = (arrive["x"].as_f64().unwrap_or_default() + 0.25).into();
                actions[0]["actions"] = json!([stir, arrive]);
            }
            _ => {}
        }
        input_state.interrupted = Some(frame.clone());
        self.ask("input.performActions", json!({ "context": frame, "actions": actions })).await?;
        input_state.interrupted = None;
        Ok(())
    }
}
