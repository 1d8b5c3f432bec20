//! Writes a live session's events and frames to its recording. Events are redacted here.

use clickcast_browser::PageOutput;
use clickcast_media::store::Recorder;
use clickcast_model::{
    redact::Redactor,
    timeline::{BlindSpot, Event, EventClass, EventKind, ReelHints, caveats},
};
use parking_lot::Mutex;

use crate::recent_frames::RecentFrames;

/// How many events wait for `take_recent` before the oldest are dropped. The recording keeps them all.
const MAX_RECENT: usize = 5000;

pub struct EventLog {
    pub recorder: Recorder,
    pub redactor: Mutex<Redactor>,
    pub recent_frames: Mutex<RecentFrames>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    step: Option<usize>,
    recent: Vec<Event>,
    /// Caveats and capture info, which a copy that begins later needs too.
    standing: Vec<Event>,
    latest_frame: f64,
    /// A second recording that gets everything too, and the time at which its own clock read zero.
    copy: Option<(Recorder, f64)>,
}

impl EventLog {
    pub fn new(recorder: Recorder, redactor: Redactor) -> Self {
        Self { recorder, redactor: Mutex::new(redactor), recent_frames: Mutex::default(), state: Mutex::default() }
    }

    pub fn receive(&self, output: PageOutput) {
        match output {
            PageOutput::Frame { time, png } => self.frame(time, png),
            PageOutput::Event { time, kind } => self.write(time, kind),
            PageOutput::Secret(text) => self.redactor.lock().start_typing(&text),
            PageOutput::SecretValue(text) => self.redactor.lock().learn(&text),
        }
    }

    pub fn copy_to(&self, copy: Option<(Recorder, f64)>) {
        let mut state = self.state.lock();
        if let Some((recorder, _)) = &copy {
            for event in &state.standing {
                recorder.push_event(&Event { time: 0.0, step: None, kind: event.kind.clone() });
            }
        }
        state.copy = copy;
    }

    /// The engine's caveats so far, in the order in which they came.
    pub fn caveats(&self, wanted: impl Fn(Option<BlindSpot>) -> bool) -> Vec<String> {
        caveats(&self.state.lock().standing, wanted)
    }

    /// The time of the newest frame so far.
    pub fn latest_frame(&self) -> f64 {
        self.state.lock().latest_frame
    }

    pub fn frame(&self, time: f64, png: Vec<u8>) {
        self.recent_frames.lock().add(time, &png);
        let mut state = self.state.lock();
        state.latest_frame = state.latest_frame.max(time);
        if let Some((copy, zero)) = state.copy.as_ref().filter(|(_, zero)| time >= *zero) {
            copy.push_png(time - zero, png.clone());
        }
        self.recorder.push_png(time, png);
    }

    pub fn write(&self, time: f64, kind: EventKind) {
        self.recent_frames.lock().note(time, &kind);
        let redacted = self.redactor.lock().all(&kind);
        let kind = redacted.unwrap_or(EventKind::Omitted { what: EventClass::Unredactable, count: 1 });
        let mut state = self.state.lock();
        let event = Event { time, step: state.step, kind };
        self.recorder.push_event(&event);
        if let Some((copy, zero)) = &state.copy {
            let mut copied = event.clone();
            copied.retime(|time| (time - zero).max(0.0));
            copy.push_event(&copied);
        }
        if event.kind.is_standing() {
            state.standing.retain(|earlier| !event.kind.replaces(&earlier.kind));
            return state.standing.push(event);
        }
        if state.recent.len() >= MAX_RECENT {
            state.recent.drain(..MAX_RECENT / 2);
        }
        state.recent.push(event);
    }

    /// Only the reel reads these, so they are not among the recent events. They are already redacted.
    pub fn write_for_reel(&self, time: f64, hints: ReelHints) {
        let step = self.state.lock().step;
        self.recorder.push_event(&Event { time, step, kind: EventKind::ReelHints(Box::new(hints)) });
    }

    /// Notes that the recording was still going on.
    pub fn tick(&self, time: f64) {
        self.recorder.push_event(&Event { time, step: None, kind: EventKind::Tick });
    }

    pub fn redact(&self, text: &str) -> String {
        self.redactor.lock().text(text)
    }

    /// Events belong to this step until the next begins.
    pub fn begin_step(&self) -> usize {
        let step = &mut self.state.lock().step;
        *step.insert(step.map_or(0, |position| position + 1))
    }

    /// What has happened since this was last called.
    pub fn take_recent(&self) -> Vec<Event> {
        std::mem::take(&mut self.state.lock().recent)
    }
}
