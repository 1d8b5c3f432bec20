//! The group `actions`: one tool for each of ten actions, made from the action vocabulary, with a picture in each reply.

use std::time::Duration;

use clickcast_browser::Progress;
use clickcast_media::{
    Picture,
    present::MAX_IMAGE_SIDE,
    render::{Annotation, annotate},
};
use clickcast_model::{
    Error, ErrorCode, Result,
    action::{Action, LoadState, Wait},
    field::inline_schema,
    settings::{Engine, GridStyle, Options},
    sidecar::{self, Media, StepErrorCode},
    step::Step,
};
use clickcast_session::artifacts::{RunMetadata, grid_record, sidecar_of};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Call, Content, Definition, Entry, Reply, Runner, Tool, arguments, entry, schema};
use crate::session::AgentSession;

pub(super) const GROUP: &str = "actions";
const ACTIONS: &[&str] =
    &["goto", "click", "dblclick", "hover", "type", "press", "select", "scroll", "wait", "screenshot"];
/// The keys of a step that these tools take beside an action's own fields.
const STEP_KEYS: &[&str] = &["wait", "timeout_ms", "label"];
const SCREENSHOT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) fn entries() -> Vec<Entry> {
    let (vocabulary, step) = (inline_schema::<Action>(), inline_schema::<Step>());
    let variants = vocabulary["oneOf"].as_array().cloned().unwrap_or_default();
    let action = |&name: &&'static str| {
        let variant = variants.iter().find(|variant| variant["properties"].get(name).is_some())?;
        let mut fields = variant["properties"][name].clone();
        for key in STEP_KEYS {
            fields["properties"].as_object_mut()?.entry(*key).or_insert(step["properties"][key].clone());
        }
        let definition = Definition {
            name: name.into(),
            description: variant["description"].as_str()?.into(),
            input_schema: schema::compact(&fields),
            annotations: Default::default(),
        };
        let run: Runner = Box::new(move |given, call| Box::pin(perform(name, given, call)));
        Some(Entry { group: GROUP, definition, run })
    };
    let sessions = [entry::<StartSession>(GROUP, "start_session"), entry::<CloseSession>(GROUP, "close_session")];
    sessions.into_iter().chain(ACTIONS.iter().filter_map(action)).collect()
}

fn json_reply(agent: &AgentSession, picture: Option<Content>, body: Value) -> Result<Reply> {
    let is_error = body["ok"] != true;
    let text = Content::Text { text: agent.browser.redactor().all(&body)?.to_string() };
    let mut reply = Reply::new(picture.into_iter().chain([text]).collect()).already_redacted();
    reply.is_error = is_error;
    Ok(reply)
}

fn add_news(agent: &mut AgentSession, body: &mut Value) {
    let news = agent.take_news_lines(None);
    if !news.is_empty() {
        body["news"] = news.into();
    }
}

fn refusal(agent: &AgentSession, error: impl ToString) -> Result<Reply> {
    json_reply(
        agent,
        None,
        json!({ "ok": false, "status": "failed", "error": error.to_string(), "error_code": StepErrorCode::Other }),
    )
}

fn step_of(name: &str, given: Value) -> Result<Step> {
    let mut fields: Map<String, Value> = arguments::parse(given)?;
    let own = |key: &&&str| !(name == "wait" && **key == "wait");
    let mut step: Map<_, _> = STEP_KEYS.iter().filter(own).filter_map(|key| fields.remove_entry(*key)).collect();
    step.insert("action".into(), json!({ name: fields }));
    let mut step: Step = arguments::parse(step.into())?;
    if name == "goto" {
        step.wait.get_or_insert(Wait::State(LoadState::NetworkIdle));
    }
    Ok(step)
}

async fn perform(name: &str, given: Value, Call { agent, cancel }: Call<'_>) -> Result<Reply> {
    let step = step_of(name, given)?;
    let Some(session) = agent.browser.running() else {
        return refusal(agent, "there is no session; call start_session first");
    };
    // These tools have no way to answer a dialog, so the next one is dismissed.
    session.page.hold_dialogs(false);
    let executed = agent.execute(step.clone(), clickcast_browser::ActionOptions::default(), cancel).await;
    let session = agent.ensure_browser().await?;
    session.page.hold_dialogs(true);
    let executed = executed?;
    let stuck = executed.error.as_ref().is_some_and(|error| error.code == ErrorCode::PageUnresponsive);
    let png = match executed.done.screenshot {
        None if !stuck => session.page.screenshot(false, &Progress::new(SCREENSHOT_TIMEOUT, cancel)).await.ok(),
        taken => taken,
    };
    let (grid, scale) = (session.settings.reel.grid, session.settings.context.screen.scale);
    let annotation = Annotation { caption: Some(session.caption(&step)), cursor: executed.done.cursor, grid };
    let annotated = |png: Vec<u8>| annotate(&Picture::from_png(&png)?, scale, &annotation).fit_within(MAX_IMAGE_SIDE);
    let picture = png.map(annotated).transpose()?.map(|picture| Content::screenshot(&picture, None)).transpose()?;

    let record = executed.record;
    let mut body = json!({
        "ok": executed.error.is_none(), "status": record.status, "action": name, "selector": step.action.target(),
        "duration_ms": record.duration_ms, "cursor_xy": record.cursor_xy, "error": record.error,
        "error_code": record.error_code, "skip_reason": record.skip_reason, "page_state": record.page_state,
    });
    if let Some(grid) = grid {
        body["grid"] = json!(grid_record(grid));
    }
    add_news(agent, &mut body);
    json_reply(agent, picture, body)
}

/// Start a browser. What is left out comes from the server's flags.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct StartSession {
    engine: Option<Engine>,
    viewport: Option<String>,
    device: Option<String>,
    headful: Option<bool>,
    lang: Option<String>,
    dark: Option<bool>,
    grid: Option<bool>,
    grid_pitch: Option<u32>,
    grid_color: Option<String>,
    grid_style: Option<GridStyle>,
}

impl Tool for StartSession {
    async fn run(self, Call { agent, .. }: Call<'_>) -> Result<Reply> {
        if agent.browser.running().is_some() {
            return refusal(agent, "a session is running already; call close_session first");
        }
        let Self { engine, viewport, device, headful, lang, dark, grid, grid_pitch, grid_color, grid_style } = self;
        let asked = Options {
            engine,
            viewport,
            device,
            headful,
            lang,
            dark,
            grid,
            grid_pitch,
            grid_color,
            grid_style,
            ..Options::default()
        };
        let started = async {
            agent.browser.settings = agent.browser.settings_with(&asked)?;
            agent.ensure_browser().await.map(drop)
        };
        if let Err::<(), Error>(error) = started.await {
            let unclosed = agent.close().await.err().map(|unclosed| format!("\n{unclosed}"));
            return refusal(agent, format!("{error}{}", unclosed.unwrap_or_default()));
        }
        let (launch, viewport) = (&agent.browser.settings.launch, agent.browser.settings.context.screen.viewport);
        let mut body = json!({
            "ok": true, "engine": launch.engine, "viewport": [viewport.width, viewport.height], "headful": launch.headful,
        });
        add_news(agent, &mut body);
        json_reply(agent, None, body)
    }
}

/// Close the browser. save_transcript: a path for the session's steps, as a sidecar.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CloseSession {
    save_transcript: Option<String>,
}

impl Tool for CloseSession {
    async fn run(self, Call { agent, .. }: Call<'_>) -> Result<Reply> {
        let Some(session) = agent.browser.running() else { return refusal(agent, "there is no session to close") };
        let mut body = json!({ "ok": true, "closed": true, "transcript_path": null });
        if let Some(given) = self.save_transcript {
            let (path, frame_count) = (String::new(), agent.scenario.records.len() as u64);
            let media = Media { path, format: "none".into(), size_bytes: 0, frame_count, duration_s: 0.0, fps: 1 };
            let (recording, grid) = (session.event_log.recorder.snapshot()?, session.settings.reel.grid);
            let transcript = sidecar_of(&RunMetadata::of(session), &recording, &agent.scenario.records, media, grid)?;
            agent.access.output(&given)?.write(sidecar::to_ascii_json(&transcript)?.as_bytes())?;
            body["transcript_path"] = given.into();
        }
        if let Err(error) = agent.close().await {
            (body["ok"], body["error"]) = (false.into(), error.to_string().into());
        }
        add_news(agent, &mut body);
        json_reply(agent, None, body)
    }
}
