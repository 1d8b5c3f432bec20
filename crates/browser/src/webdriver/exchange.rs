//! One question to our script in a frame, and what its answer means for the `PageTracker`.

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
    context::{Context, RESIDENT, Turn, tab_of},
    relay::Navigation,
    session::{Answer, Refused},
};
use crate::{
    connection::mend_surrogates,
    downloads::keep,
    driver::DRAG_CAVEAT,
    tracker::{LoadStage, cut},
};

const JOINED_LATE: &str =
    "WebKit ran this page's scripts before ours, so their errors, click handlers and closed shadow roots may be missed";

/// What a frame last said.
#[derive(Debug, Clone, Default)]
pub struct Known {
    pub document: String,
    pub url: String,
    /// The id of its latest report.
    heard: Option<String>,
    /// Of an inner frame's document, as its parent last gave it.
    pub lock: String,
    /// The focus is in it, or in a frame inside it.
    pub focused: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct News {
    pub document: String,
    pub url: String,
    ready: String,
    leaving: bool,
    pub fetching: bool,
    pub size: Size,
    late: bool,
    reports: Vec<Report>,
    focused: bool,
    pub frames: Option<Vec<Inner>>,
    outcome: Option<Outcome>,
    knows_job: bool,
}

#[derive(Deserialize)]
pub struct Inner {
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

/// The reports that only the resident makes.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Told {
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
pub struct Question<'a> {
    frames: bool,
    refocus: bool,
    job: Option<&'a Value>,
    /// A function for the job to run.
    script: Option<&'a str>,
}

impl Question<'_> {
    pub fn frames() -> Self {
        Self { frames: true, ..Self::default() }
    }

    pub fn refocus() -> Self {
        Self { refocus: true, ..Self::default() }
    }
}

pub enum Work<'a> {
    Method(&'a str, &'a Value),
    /// An expression.
    Script(&'a str),
}

impl Context {
    /// Starts work in a frame and keeps asking for its outcome, so that other commands get their turns meanwhile.
    /// The inner error is what it threw.
    pub async fn run(&self, frame: &str, work: Work<'_>) -> Answer<Result<Value, String>> {
        let id = self.jobs.fetch_add(1, Ordering::Relaxed);
        let (mut job, mut script) = match work {
            Work::Method(method, arguments) => (json!({ "id": id, "method": method, "args": arguments }), None),
            Work::Script(script) => (json!({ "id": id }), Some(script)),
        };
        loop {
            let news =
                self.take_turn().await.ask(frame, Question { job: Some(&job), script, ..Question::default() }).await?;
            match news.outcome {
                Some(Outcome::Value(value)) => return Ok(Ok(value)),
                Some(Outcome::Thrown(thrown)) => return Ok(Err(thrown)),
                None if news.knows_job => (job, script) = (json!({ "id": id }), None),
                None => return Err(Refused::Gone),
            }
        }
    }

    fn hear(&self, frame: &str, json: &str) {
        let (tracker, json) = (&self.tracker, mend_surrogates(json));
        let Ok(told) = serde_json::from_str(&json) else { return tracker.page_reported(&json) };
        match told {
            Told::Console { at, level, text } => {
                tracker.emit_at(tracker.clock.at(at), EventKind::console(level, cut(text), None))
            }
            Told::Exception { at, message, source } => {
                tracker.emit_at(
                    tracker.clock.at(at),
                    EventKind::Exception { message: cut(message), source: source.map(cut) },
                );
            }
            Told::Omitted { what, count } => tracker.emit(EventKind::Omitted { what, count }),
            Told::Popup { url } => tracker.popup_asked(&cut(url)),
            Told::Dragged => tracker.caveat(DRAG_CAVEAT, None),
            Told::Picker => self.state.lock().picker_asked = Some(frame.into()),
            Told::BeforeUnload => {
                let answer = tracker.dialog_opened(tab_of(frame), DialogKind::BeforeUnload, "", "");
                if answer.is_some_and(|dialog| dialog.answer == Reply::Dismiss) {
                    tracker.caveat("WebKit cannot dismiss a beforeunload dialog, and left the page", None);
                }
            }
            Told::DownloadBegan { id, url, name } => tracker.download_started(&id, &cut(url), &cut(name)),
            Told::DownloadEnded { id, base64 } => {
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
    fn follow_document(&self, tab: &str, before: &Known, news: &News) {
        let tracker = &self.tracker;
        let is_new = news.document != before.document;
        // A new window is blank until its first document comes.
        let is_blank = news.url == "about:blank" && matches!(&*before.url, "" | "about:blank");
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
        if (is_new || news.url != before.url) && !is_blank {
            tracker.navigated(tab, &news.url);
        }
        let is_coming = self.relay.as_ref().is_some_and(|relay| relay.traffic().is_document_coming());
        let stage = match news.ready.as_str() {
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
        if news.leaving && !is_coming {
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
            let passing = format!("return {RESIDENT}.passOn([{path}], arguments[0]).then(answer => answer ?? false)");
            return match self.execute(tab, &passing, json!([sealed])).await {
                Ok(Value::Null) => Ok(None),
                Ok(Value::String(sealed)) => seals.unseal(lock, &sealed).map(Some).ok_or(Refused::Gone),
                Ok(_) | Err(Refused::Script(_)) => Err(Refused::Gone),
                Err(refused) => Err(refused),
            };
        }
        let work = script.map(|script| format!("() => {script}")).unwrap_or_default();
        let asking = format!("return {RESIDENT}?.exchange(arguments[0], {work}) ?? false");
        loop {
            match self.execute(tab, &asking, json!([asked])).await {
                Ok(Value::Bool(false)) => drop(self.install(tab).await?),
                Err(Refused::Script(_)) if script.is_none() => return Err(Refused::Broken),
                answer => return Ok(answer?.as_str().map(str::to_owned)),
            }
        }
    }

    /// For a document that did not get our script from the relay.
    pub async fn install(&mut self, frame: &str) -> Answer {
        let script = self
            .context
            .seals
            .script(self.context.tracker.all_covers())
            .map_err(|cause| Refused::Other(cause.message))?;
        self.execute(frame, &format!("{script}; return {RESIDENT}.greet()"), json!([])).await
    }

    pub async fn ask(
        &mut self,
        frame: &str,
        Question { frames, refocus, job, mut script }: Question<'_>,
    ) -> Answer<News> {
        let (context, is_top) = (self.context, tab_of(frame) == frame);
        let before = context.state.lock().frames.get(frame).cloned().unwrap_or_default();
        let mut asked = json!({ "heard": before.heard, "frames": frames, "refocus": refocus, "job": job });
        let text = loop {
            if let Some(text) = self.deliver(frame, &before.lock, &asked, script).await? {
                break text;
            }
            // The job has begun, and must not begin again in another document.
            (script, asked["job"]) = (None, job.map(|job| json!({ "id": job["id"] })).into());
        };
        let news: News = serde_json::from_str(&mend_surrogates(&text)).map_err(|_| Refused::Broken)?;
        let known = Known {
            document: news.document.clone(),
            url: news.url.clone(),
            heard: news.reports.last().map(|report| report.id.clone()).or_else(|| before.heard.clone()),
            lock: before.lock.clone(),
            focused: news.focused,
        };
        context.state.lock().frames.insert(frame.into(), known);
        if news.late {
            context.tracker.caveat(JOINED_LATE, Some(BlindSpot::Console));
        }
        if is_top {
            context.follow_document(frame, &before, &news);
        }
        news.reports.iter().for_each(|report| context.hear(frame, &report.json));
        Ok(news)
    }
}
