//! The screencast of the tab in use: starting it, pausing it and receiving its frames.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use tokio_util::task::AbortOnDropHandle;

use super::{
    context::Context,
    protocol::{Request, page},
};
use crate::tracker::State;

/// A longer gap between frames, in seconds, means that the page stood still.
const MAX_FRAME_GAP: f64 = 0.25;
/// After this long without a frame, a browser that may have dropped the last one is asked for it.
const LAST_FRAME_DELAY: Duration = Duration::from_millis(80);

#[derive(Default)]
pub struct Screencast {
    /// The session of the tab in front.
    front: Option<String>,
    /// The session that sends frames.
    running: Option<String>,
    pauses: usize,
    latest_frame: Option<f64>,
    /// The latest frame of an idle session. If the next is the same, the page has come to rest.
    idle_frame: Vec<u8>,
    /// Only if the browser may drop a last frame: the latest that came, and the task that will ask for a later one.
    last_frame: Option<(Vec<u8>, AbortOnDropHandle<()>)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ScreencastFrame<'a> {
    #[serde(borrow)]
    data: std::borrow::Cow<'a, str>,
    metadata: Value,
    session_id: i64,
}

pub struct Pause(std::sync::Weak<Context>);

impl Drop for Pause {
    fn drop(&mut self) {
        if let Some(context) = self.0.upgrade() {
            context.state.lock().screencast.pauses -= 1;
            context.screencast_tab_in_use();
        }
    }
}

impl Context {
    pub fn screencast_tab_in_use(&self) {
        let front = self.tracker.read(State::tab_in_use).and_then(|tab| self.session_of(&tab).ok());
        // Held while the commands are sent, so that a stop cannot overtake its start.
        let screencast = &mut self.state.lock().screencast;
        let wanted = front.clone().filter(|_| self.screencast && screencast.pauses == 0);
        if let Some(session) = screencast.running.take_if(|running| Some(&*running) != wanted.as_ref()) {
            self.send(&session, page::StopScreencastParams {});
        }
        if let Some(session) = front.as_ref().filter(|_| front != screencast.front && !self.passive) {
            self.send(session, page::BringToFrontParams {});
        }
        if let (Some(session), None) = (&wanted, &screencast.running) {
            let start = page::StartScreencastParams::builder().format(page::StartScreencastFormat::Png).build();
            self.send(session, Request::from(start).with("sendLastFrame", true).with("maxFramesInFlight", 6));
        }
        (screencast.front, screencast.running) = (front, wanted);
    }

    /// Pauses the screencast until the result is dropped.
    pub fn pause_screencast(&self) -> Pause {
        self.state.lock().screencast.pauses += 1;
        self.screencast_tab_in_use();
        Pause(self.this.clone())
    }

    pub fn screencast_frame(&self, session: &str, params: &RawValue) {
        let Ok(frame) = serde_json::from_str::<ScreencastFrame>(params.get()) else { return };
        self.send(session, page::ScreencastFrameAckParams::new(frame.session_id));
        if self.state.lock().screencast.running.as_deref() != Some(session) {
            return;
        }
        let Ok(png) = BASE64_STANDARD.decode(&*frame.data) else { return };
        if self.undoes_resize(session, &frame.metadata) {
            return;
        }
        self.ask_for_last_frame(&png);
        let time = self.tracker.clock.at(frame.metadata["timestamp"].as_f64().unwrap_or_default());
        let gap = self.state.lock().screencast.latest_frame.replace(time).map(|before| time - before);
        if let Some(gap) = gap.filter(|gap| (0.0..MAX_FRAME_GAP).contains(gap)) {
            self.tracker.count_frame(gap);
        }
        // The screencast is stopped, since the browser goes on copying frames that are not acknowledged.
        if let Some(duration) = self.idle_pause(&png) {
            let (pause, tracker) = (self.pause_screencast(), self.tracker.clone());
            self.runtime.spawn(async move {
                tracker.sleep_while_throttled(duration).await;
                drop(pause);
            });
        }
        self.tracker.frame(time, png);
    }

    /// A screencast begins with the present picture, so it is started again until that brings nothing new.
    fn ask_for_last_frame(&self, png: &[u8]) {
        if !self.lacks_last_frame {
            return;
        }
        let last_frame = &mut self.state.lock().screencast.last_frame;
        if last_frame.as_ref().is_some_and(|(last, _)| last == png) {
            return;
        }
        let context = self.this.clone();
        let restarting = self.runtime.spawn(async move {
            tokio::time::sleep(LAST_FRAME_DELAY).await;
            drop(context.upgrade().map(|context| context.pause_screencast()));
        });
        *last_frame = Some((png.to_vec(), AbortOnDropHandle::new(restarting)));
    }

    fn idle_pause(&self, png: &[u8]) -> Option<Duration> {
        if !self.tracker.read(State::is_throttled) {
            return None;
        }
        if std::mem::replace(&mut self.state.lock().screencast.idle_frame, png.to_vec()) == png {
            self.tracker.end_thinning();
            return None;
        }
        self.tracker.pause_after_frame(png.len())
    }
}
