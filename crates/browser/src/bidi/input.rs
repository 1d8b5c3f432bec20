//! Input. The pointer finds its own way into a frame, and keys have to be sent to the one that has the focus.

use clickcast_model::Result;
use serde_json::json;

use super::context::Context;
use crate::{
    actions,
    driver::Driver,
    frame::FrameId,
    input::{Input, InputState},
    page::api,
};

/// Which frame gets input.
#[derive(Default)]
pub struct InputRouting {
    state: InputState,
    /// The frame that gets keys until all are up again.
    key_frame: FrameId,
    /// Input to this frame was cut short, as by a dialog, so Firefox may think that a key or button is still down.
    interrupted: Option<FrameId>,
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
        if let Input::Text(text) = &input {
            return self.call(&self.focused_frame(tab).await?, &api::insertText(text).invocation).await.map(drop);
        }
        let mut actions = actions::sequences(&input)?;
        let mut routing = self.input_routing.lock().await;
        self.raise_tab().await;
        if let Some(frame) = routing.interrupted.take() {
            *routing = InputRouting::default();
            // The frame may have gone, and its keys with it.
            self.ask("input.releaseActions", json!({ "context": frame })).await.ok();
        }
        let mut frame = tab.to_owned();
        match &input {
            Input::Key { .. } => {
                if !routing.state.has_key_down() {
                    routing.key_frame = self.focused_frame(tab).await?;
                }
                frame.clone_from(&routing.key_frame);
            }
            // Firefox drops a move to where the pointer is. Then a frame that has come under it would not be told,
            // and a second click would count as a double click.
            Input::Move { to, .. } if routing.state.pointer.map(actions::pixel) == Some(actions::pixel(*to)) => {
                let arrive = actions[0]["actions"][0].take();
                let mut stir = arrive.clone();
                stir["x"] = (arrive["x"].as_f64().unwrap_or_default() + 0.25).into();
                actions[0]["actions"] = json!([stir, arrive]);
            }
            _ => {}
        }
        routing.interrupted = Some(frame.clone());
        self.ask("input.performActions", json!({ "context": frame, "actions": actions })).await?;
        routing.interrupted = None;
        routing.state.sent(&input);
        Ok(())
    }
}
