//! `replay`, and the tools of the group `evidence` that make and manage recordings.

use std::time::{Duration, Instant};

use clickcast_browser::Progress;
use clickcast_files::{
    prune::{Artifact, PruneRequest, Pruned, prune},
    recordings::{self, MarkRequest, SavedRecording},
};
use clickcast_media::{
    footage::Footage,
    present::{MAX_IMAGE_SIDE, clip},
    scan::{self, Scan},
};
use clickcast_model::{
    Error, Result,
    evidence::Span,
    text::{count, plain},
};
use clickcast_report::evidence::{Moment, Question, Region, present};
use clickcast_session::capture::{Capture, MAX_CAPTURE_SECONDS};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Content, DEFAULT, Entry, Reply, Tool, blocking, entry};
use crate::session::AgentSession;

const GROUP: &str = "evidence";
const DEFAULT_SECONDS: f64 = 600.0;
const LISTED: usize = 40;
const LISTED_OF_A_KIND: usize = 5;
const STABLE_POLL: Duration = Duration::from_millis(100);

pub(super) fn entries() -> Vec<Entry> {
    vec![
        entry::<Replay>(DEFAULT, "replay").read_only(),
        entry::<Start>(GROUP, "start_recording"),
        entry::<Stop>(GROUP, "stop_recording").harmless(),
        entry::<Keep>(GROUP, "keep_recording").harmless(),
        entry::<Mark>(GROUP, "mark").harmless(),
        entry::<Report>(GROUP, "progress").read_only(),
        entry::<Stable>(GROUP, "wait_until_stable").read_only(),
        entry::<Recordings>(GROUP, "recordings"),
        entry::<PruneRequest>(GROUP, "prune"),
    ]
}

pub(super) fn describe(SavedRecording { id, label, status, seconds, bytes, .. }: &SavedRecording) -> String {
    format!("{id} {status} {seconds:.1} s {:.1} MB {}", *bytes as f64 / 1e6, plain(label)).trim_end().to_owned()
}

fn last_picture(footage: &Footage) -> Result<Content> {
    let picture = footage.pictures(&[footage.frame_at(footage.end())])?.pop();
    let picture = picture.ok_or_else(|| Error::invalid("there is no frame yet"))?;
    Ok(Content::image(&picture.fit_within(MAX_IMAGE_SIDE)?.to_jpeg(70)?, "jpeg"))
}

/// A warning for a window that cannot be seen, and so looks stable.
fn occlusion_warning(agent: &AgentSession) -> String {
    let reason = agent.recordings.window().and_then(Capture::doubt);
    reason.map(|why| format!("\nThe picture may be old: {}.", plain(&why))).unwrap_or_default()
}

fn within(name: &str, given: Option<f64>, default: f64, max: f64) -> Result<f64> {
    let seconds = given.unwrap_or(default);
    (seconds > 0.0 && seconds <= max)
        .then_some(seconds)
        .ok_or_else(|| Error::invalid(format!("{name} must be above 0 and at most {max}")))
}

/// A picture and timeline of the screen since the last replay, or since seconds, a mark, "last 20 s" or "last action".
/// rubric: what to check. at: times or marks to see. roi: x,y,w,h.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Replay {
    rubric: String,
    since: Option<Moment>,
    at: Vec<Moment>,
    roi: Option<Region>,
    max_images: Option<usize>,
}

impl Tool for Replay {
    async fn run(self, Call { agent, cancel }: Call<'_>) -> Result<Reply> {
        let footage = agent.recordings.footage(&agent.browser)?;
        let at = Moment::list(self.at, &footage);
        let from = match self.since.filter(|since| !since.is_blank()) {
            None if at.is_empty() => agent.recordings.replayed_to,
            None => None,
            Some(since) if since.is_start() => None,
            Some(since) => Some(since.time(&footage)?),
        };
        let lost = footage.start() > from.unwrap_or_default()
            && footage.recording().is_some_and(|recording| recording.has_rolled());
        let (start, end, shows_all) = (footage.start(), footage.end(), at.is_empty());
        let question = Question {
            span: Span { from, to: None },
            at,
            roi: self.roi,
            rubric: self.rubric,
            max_images: self.max_images,
        };
        let cancel = cancel.clone();
        let mut content = Content::of(blocking(move || present(&footage, &question, &cancel)).await?)?;
        if shows_all {
            agent.recordings.replayed_to = Some(end);
        }
        if lost {
            let text = format!("What came before {start:.1} s has left the rolling recording.");
            content.insert(0, Content::Text { text });
        }
        Ok(Reply::new(content))
    }
}

/// Start a recording that is kept. tab: part of the URL or title of a tab that another tool drives (needs --cdp).
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Start {
    #[serde(default)]
    label: String,
    #[serde(default)]
    tab: String,
    max_seconds: Option<f64>,
}

impl Tool for Start {
    async fn run(self, Call { agent, cancel }: Call<'_>) -> Result<Reply> {
        let limit = within("max_seconds", self.max_seconds, DEFAULT_SECONDS, MAX_CAPTURE_SECONDS)?;
        let tab = self.tab.trim();
        agent.recordings.check_idle()?;
        if tab.is_empty() {
            agent.ensure_browser().await?;
        }
        let kept = agent.recordings.start(&self.label, tab, limit, &agent.browser, cancel).await?;
        Ok(Reply::text(format!("Recording {}, for at most {limit} s.", kept.id())))
    }
}

/// Stop the kept recording, and show what happened in it unless analyze is false.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Stop {
    #[serde(default)]
    rubric: String,
    analyze: Option<bool>,
}

impl Tool for Stop {
    async fn run(self, Call { agent, cancel }: Call<'_>) -> Result<Reply> {
        let kept = agent.recordings.stop(&agent.browser).await?;
        let mut content = vec![Content::Text { text: format!("Kept {}", describe(&kept)) }];
        if self.analyze != Some(false) {
            let question = Question { rubric: self.rubric, ..Question::default() };
            let shown =
                Footage::open(&kept.path).and_then(|footage| Content::of(present(&footage, &question, cancel)?));
            content.extend(shown.unwrap_or_else(|error| vec![Content::Text { text: error.message }]));
        }
        Ok(Reply::new(content))
    }
}

/// Keep the session's rolling recording as it is now, which is otherwise discarded on close.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Keep {
    label: String,
}

impl Tool for Keep {
    async fn run(self, Call { agent, .. }: Call<'_>) -> Result<Reply> {
        let kept = agent.recordings.keep_rolling(&self.label, &agent.browser)?;
        Ok(Reply::text(format!("Kept {}", describe(&kept))))
    }
}

/// Name this moment, for since, at and compare. With source and at: a time in a kept recording.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Mark {
    label: String,
    source: Option<String>,
    at: Option<f64>,
}

impl Tool for Mark {
    async fn run(self, Call { agent, cancel }: Call<'_>) -> Result<Reply> {
        let time = match self.source {
            None if self.at.is_none() => {
                let time = agent.recordings.mark(&self.label, &agent.browser, cancel).await?;
                agent.scenario.mark(&self.label);
                time
            }
            None => return Err(Error::invalid("at needs a source, the recording that it is a time in")),
            Some(source) => {
                let source = if recordings::folder_of(&source).is_some() {
                    source
                } else {
                    agent.access.check_source(source.as_ref())?.display().to_string()
                };
                let request = MarkRequest { label: agent.redact(&self.label), source: Some(source), at: self.at };
                recordings::mark(&request)?[0].time
            }
        };
        Ok(Reply::text(format!("Marked at {time:.2} s.")))
    }
}

/// How the kept recording is going, with its latest picture. preview: seconds at its end to save as an MP4.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Report {
    preview: Option<f64>,
}

impl Tool for Report {
    async fn run(self, Call { agent, cancel }: Call<'_>) -> Result<Reply> {
        let kept = agent.recordings.active().ok_or_else(|| Error::invalid("no recording is running"))?;
        let footage = kept.footage()?;
        let has_ended = kept.window().and_then(Capture::ended_at).is_some();
        let left = if has_ended { 0.0 } else { (kept.limit - kept.began.elapsed().as_secs_f64()).max(0.0) };
        let frames = match kept.window().map(Capture::frames) {
            Some((due, dropped)) => format!("{due} frames, {dropped} dropped"),
            None => format!("{} frames", footage.frame_count()),
        };
        let saved = describe(&recordings::get(kept.id())?);
        let mut text = format!("{saved}; {frames}, {left:.0} s left{}", occlusion_warning(agent));
        if self.preview.is_some() {
            let from = footage.end() - within("preview", self.preview, 5.0, 30.0)?;
            let span = Span { from: Some(from.max(footage.start())), to: None };
            let path = recordings::preview_path(kept.id());
            clip(&footage, span, &path, 15, 1280, cancel)?;
            text += &format!("\npreview: {}", path.display());
        }
        Ok(Reply::new(vec![Content::Text { text }, last_picture(&footage)?]))
    }
}

/// Wait until the picture, or roi, has not changed for seconds (1), up to timeout (20).
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Stable {
    seconds: Option<f64>,
    timeout: Option<f64>,
    roi: Option<Region>,
}

impl Tool for Stable {
    async fn run(self, Call { agent, cancel }: Call<'_>) -> Result<Reply> {
        let (quiet, timeout) =
            (within("seconds", self.seconds, 1.0, 30.0)?, within("timeout", self.timeout, 20.0, 120.0)?);
        let began = Instant::now();
        loop {
            let footage = agent.recordings.footage(&agent.browser)?;
            let (region, from) = (Region::crop(self.roi, footage.size())?, footage.end() - quiet);
            let recent = scan::Options::within(Span { from: Some(from), to: None }, region);
            let stable = from >= footage.start() && Scan::new(&footage, &recent, cancel)?.is_still();
            let waited = began.elapsed().as_secs_f64();
            if stable || waited >= timeout {
                let verdict = if stable { "Stable" } else { "Still changing" };
                let text = format!("{verdict} after {waited:.1} s.{}", occlusion_warning(agent));
                return Ok(Reply::new(vec![Content::Text { text }, last_picture(&footage)?]));
            }
            Progress::new(STABLE_POLL, cancel).sleep(STABLE_POLL).await?;
        }
    }
}

/// List the kept recordings, or recover an interrupted one, or delete one, by id.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Recordings {
    recover: Option<String>,
    delete: Option<String>,
}

fn listing(kept: &[SavedRecording]) -> String {
    let total = kept.iter().map(|recording| recording.bytes).sum::<u64>() as f64 / 1e6;
    let shown = if kept.len() > LISTED { format!(", the newest {LISTED} shown") } else { String::new() };
    kept.iter().take(LISTED).fold(format!("{} recordings, {total:.1} MB{shown}", kept.len()), |text, one| {
        format!("{text}\n{}", describe(one))
    })
}

impl Tool for Recordings {
    async fn run(self, _: Call<'_>) -> Result<Reply> {
        Ok(Reply::text(match (self.recover, self.delete) {
            (None, None) => listing(&recordings::list()),
            (Some(id), None) => describe(&recordings::recover(&id)?),
            (None, Some(id)) => format!("Deleted {}", describe(&recordings::delete(&id)?)),
            (Some(_), Some(_)) => return Err(Error::invalid("give recover or delete, not both")),
        }))
    }
}

impl Tool for PruneRequest {
    async fn run(self, _: Call<'_>) -> Result<Reply> {
        let verb = if self.confirm { "Deleted" } else { "Dry run. With confirm it would delete" };
        let Pruned { recordings, artifacts } = prune(&self)?;
        let mut lines = vec![format!("{verb} {}", listing(&recordings))];
        for alike in artifacts.chunk_by(|a, b| a.kind == b.kind) {
            let megabytes = alike.iter().map(|artifact| artifact.bytes).sum::<u64>() as f64 / 1e6;
            let mut ids: Vec<_> = alike.iter().take(LISTED_OF_A_KIND).map(|Artifact { id, .. }| plain(id)).collect();
            ids.extend((alike.len() > LISTED_OF_A_KIND).then(|| "…".into()));
            let number = count(alike.len(), &alike[0].kind.to_string());
            lines.push(format!("and {number}, {megabytes:.1} MB: {}", ids.join(", ")));
        }
        Ok(Reply::text(lines.join("\n")))
    }
}
