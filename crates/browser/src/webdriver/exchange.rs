//! One poll of our script in a frame, whose response is passed on to the `PageTracker`.

use std::sync::atomic::Ordering;

use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_model::{
    action::Answer as Reply,
    geometry::Size,
    timeline::{BlindSpot, ConsoleLevel, DialogKind, EventClass, EventKind},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    context::{Context, INIT_OBJECT, Turn, tab_of},
    relay::Navigation,
    session::{Answer, Refused},
};
use crate::{
    connection::mend_surrogates,
    downloads::keep,
    driver::{DRAG_CAVEAT, Invocation},
    source_maps::parse_stack,
    tracker::{LoadStage, cut},
};

const LATE_SCRIPT_CAVEAT: &str =
    "WebKit ran this page's scripts before ours, so their errors, click handlers and closed shadow roots may be missed";

/// A frame's state at its last poll.
#[derive(Debug, Clone, Default)]
pub struct FrameState {
    pub document: String,
    pub url: String,
    /// The id of its latest report.
    last_report: Option<String>,
    /// The public id of an inner frame's key, as its parent last gave it.
    pub lock: String,
    /// The focus is in it, or in a frame inside it.
    pub focused: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PollResponse {
    pub document: String,
    pub url: String,
    ready: String,
    leaving: bool,
    pub fetching: bool,
    pub size: Size,
    late: bool,
    reports: Vec<Report>,
    focused: bool,
    pub frames: Option<Vec<InnerFrame>>,
    outcome: Option<Outcome>,
    knows_job: bool,
}

#[derive(Deserialize)]
pub struct InnerFrame {
    pub handle: u64,
    /// None if it has no script of ours.
    pub lock: Option<String>,
}

#[derive(Deserialize)]
struct Report {
    id: String,
    json: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Value(Value),
    Thrown(String),
}

/// The reports that only `page/webdriver-init` makes.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum InitReport {
    Console { at: f64, level: ConsoleLevel, text: String },
    Exception { at: f64, message: String, source: Option<String> },
    Omitted { what: EventClass, count: usize },
    Popup { url: String },
    Picker,
    Dragged,
    BeforeUnload,
    DownloadBegan { id: String, url: String, name: String },
    DownloadEnded { id: String, base64: Option<String> },
}

#[derive(Default, Clone, Copy)]
pub struct PollRequest<'a> {
    frames: bool,
    refocus: bool,
    job: Option<&'a Value>,
    /// A function for the job to run.
    script: Option<&'a str>,
}

impl PollRequest<'_> {
    pub fn frames() -> Self {
        Self { frames: true, ..Self::default() }
    }

    pub fn refocus() -> Self {
        Self { refocus: true, ..Self::default() }
    }
}

pub enum Work<'a> {
    Method(&'a Invocation),
    /// An expression.
    Script(&'a str),
}

impl Context {
    /// Starts work in a frame and keeps asking for its outcome, so that other commands get their turns meanwhile.
    /// The inner error is what it threw.
    pub async fn run(&self, frame: &str, work: Work<'_>) -> Answer<Result<Value, String>> {
        let id = self.jobs.fetch_add(1, Ordering::Relaxed);
        let (mut job, mut script) = match work {
            Work::Method(Invocation { method, arguments }) => {
                (json!({ "id": id, "method": method, "args": arguments }), None)
            }
            Work::Script(script) => (json!({ "id": id }), Some(script)),
        };
        loop {
            let request = PollRequest { job: Some(&job), script, ..PollRequest::default() };
            let polled = self.take_turn().await.ask(frame, request).await?;
            match polled.outcome {
                Some(Outcome::Value(value)) => return Ok(Ok(value)),
                Some(Outcome::Thrown(thrown)) => return Ok(Err(thrown)),
                None if polled.knows_job => (job, script) = (json!({ "id": id }), None),
                None => return Err(Refused::Gone),
            }
        }
    }

    fn handle_report(&self, frame: &str, json: &str) {
        let (tracker, json) = (&self.tracker, mend_surrogates(json));
        let Ok(report) = serde_json::from_str(&json) else { return tracker.page_reported(&json) };
        match report {
            InitReport::Console { at, level, text } => {
                tracker.emit_at(tracker.clock.at(at), EventKind::console(level, cut(text), None))
            }
            InitReport::Exception { at, message, source } => {
                let stack = source.as_ref().map(|source| parse_stack(&format!("@{source}:1"))).unwrap_or_default();
                tracker.exception(tracker.clock.at(at), cut(message), source.map(cut), stack);
            }
            InitReport::Omitted { what, count } => tracker.emit(EventKind::Omitted { what, count }),
            InitReport::Popup { url } => tracker.popup_asked(&cut(url)),
            InitReport::Dragged => tracker.caveat(DRAG_CAVEAT, None),
            InitReport::Picker => self.state.lock().picker_asked = Some(frame.into()),
            InitReport::BeforeUnload => {
                let answer = tracker.dialog_opened(tab_of(frame), DialogKind::BeforeUnload, "", "");
                if answer.is_some_and(|dialog| dialog.answer == Reply::Dismiss) {
                    tracker.caveat("WebKit cannot dismiss a beforeunload dialog, and left the page", None);
                }
            }
            InitReport::DownloadBegan { id, url, name } => tracker.download_started(&id, &cut(url), &cut(name)),
            InitReport::DownloadEnded { id, base64 } => {
                let path = tracker.download_name(&id).zip(base64).and_then(|(name, base64)| {
                    let staged = self.downloads.staging.join("download");
                    std::fs::write(&staged, BASE64_STANDARD.decode(base64).ok()?).ok()?;
                    keep(tracker, &staged, &self.downloads.kept, &name)
                });
                tracker.download_ended(&id, path.is_some(), path.map(|path| path.display().to_string()));
            }
        }
    }

    /// Tells the `PageTracker` how far a tab has got with its document.
    fn follow_document(&self, tab: &str, before: &FrameState, polled: &PollResponse) {
        let tracker = &self.tracker;
        let is_new = polled.document != before.document;
        // A new window is blank until its first document comes.
        let is_blank = polled.url == "about:blank" && matches!(&*before.url, "" | "about:blank");
        if is_new && !is_blank {
            let arrived = self.relay.as_ref().and_then(|relay| relay.traffic().take_arrival());
            self.rules.guard.lock().document_began(tab);
            tracker.update(|state| {
                state.tab_mut(tab).map(|tab| tab.unreachable = matches!(arrived, Some(Navigation::Failed(..))))
            });
            if let Some(Navigation::Failed(why, _)) = arrived {
                self.state.lock().failure = Some(why);
            }
            tracker.reached(tab, LoadStage::Parsing);
        }
        if (is_new || polled.url != before.url) && !is_blank {
            tracker.navigated(tab, &polled.url);
        }
        let is_coming = self.relay.as_ref().is_some_and(|relay| relay.traffic().is_document_coming());
        let stage = match polled.ready.as_str() {
            _ if is_coming => LoadStage::Fetching,
            _ if is_blank && tracker.read(|state| state.is_empty_popup(tab)) => return,
            "loading" => LoadStage::Parsing,
            "interactive" => LoadStage::Parsed,
            _ => LoadStage::Loaded,
        };
        if tracker.read(|state| state.tabs().any(|known| known.id == tab && known.stage != stage)) {
            tracker.reached(tab, stage.min(LoadStage::Parsing));
            tracker.reached(tab, stage);
        }
        // Last, since a document that has only just begun may be leaving already.
        if polled.leaving && !is_coming {
            tracker.navigation_asked(tab);
        }
    }
}

impl Turn<'_> {
    /// None if a dialog cut the answer short.
    async fn deliver(
        &mut self,
        frame: &str,
        lock: &str,
        asked: &Value,
        script: Option<&str>,
    ) -> Answer<Option<String>> {
        let (seals, tab) = (&self.context.seals, tab_of(frame));
        if frame != tab {
            let (path, sealed) =
                (frame.split('/').skip(1).collect::<Vec<_>>().join(","), seals.seal(lock, &asked.to_string()));
            let passing =
                format!("return {INIT_OBJECT}.passOn([{path}], arguments[0]).then(answer => answer ?? false)");
            return match self.execute(tab, &passing, json!([sealed])).await {
                Ok(Value::Null) => Ok(None),
                Ok(Value::String(sealed)) => seals.unseal(lock, &sealed).map(Some).ok_or(Refused::Gone),
                Ok(_) | Err(Refused::Script(_)) => Err(Refused::Gone),
                Err(refused) => Err(refused),
            };
        }
        let work = script.map(|script| format!("() => {script}")).unwrap_or_default();
        let asking = format!("return {INIT_OBJECT}?.exchange(arguments[0], {work}) ?? false");
        loop {
            match self.execute(tab, &asking, json!([asked])).await {
                // A new document may not have run our script yet. Its own scripts can break built-ins before we add it.
                Ok(Value::Bool(false)) => match self.install(tab).await {
                    Err(Refused::Script(_)) => return Err(Refused::Broken),
                    installed => drop(installed?),
                },
                Err(Refused::Script(_)) if script.is_none() => return Err(Refused::Broken),
                answer => return Ok(answer?.as_str().map(str::to_owned)),
            }
        }
    }

    /// Adds our script to a document that did not get it from the relay.
    pub async fn install(&mut self, frame: &str) -> Answer {
        let Context { seals, tracker, .. } = self.context;
        let script = seals.script(tracker.all_covers()).map_err(|cause| Refused::Other(cause.message))?;
        self.execute(frame, &format!("{script}; return {INIT_OBJECT}.connect()"), json!([])).await
    }

    pub async fn ask(
        &mut self,
        frame: &str,
        PollRequest { frames, refocus, job, mut script }: PollRequest<'_>,
    ) -> Answer<PollResponse> {
        let (context, is_top) = (self.context, tab_of(frame) == frame);
        let before = context.state.lock().frames.get(frame).cloned().unwrap_or_default();
        let mut asked = json!({ "lastReport": before.last_report, "frames": frames, "refocus": refocus, "job": job });
        let text = loop {
            if let Some(text) = self.deliver(frame, &before.lock, &asked, script).await? {
                break text;
            }
            // The job has begun, and must not begin again in another document.
            (script, asked["job"]) = (None, job.map(|job| json!({ "id": job["id"] })).into());
        };
        let polled: PollResponse = serde_json::from_str(&mend_surrogates(&text)).map_err(|_| Refused::Broken)?;
        let known = FrameState {
            document: polled.document.clone(),
            url: polled.url.clone(),
            last_report: polled.reports.last().map(|report| report.id.clone()).or_else(|| before.last_report.clone()),
            lock: before.lock.clone(),
            focused: polled.focused,
        };
        context.state.lock().frames.insert(frame.into(), known);
        if polled.late {
            context.tracker.caveat(LATE_SCRIPT_CAVEAT, Some(BlindSpot::Console));
        }
        if is_top {
            context.follow_document(frame, &before, &polled);
        }
        polled.reports.iter().for_each(|report| context.handle_report(frame, &report.json));
        Ok(polled)
    }
}
