//! Running an agent's steps, within the files that it may use.

use std::time::{Duration, Instant};

use clickcast_browser::{ActionOptions, ActionResult, Mismatch, Progress};
use clickcast_model::{
    Error, ErrorCode, Result,
    action::{Action, Dialog, Goto, LoadState, OneOrMany, Screenshot, Target, Wait},
    check,
    geometry::Point,
    secrets_file::{NamedSecret, Secrets},
    step::Step,
    text::cut,
    timeline::{Event, EventKind, Gesture},
};
use clickcast_session::session::Executed;
use tokio_util::sync::CancellationToken;

use super::{
    ACTION_TIMEOUT, AgentSession, Extent,
    operation::{ActRequest, MAX_WAIT_SECONDS},
};
use crate::access::{Access, OutputFile};

/// How long a WAIT without arguments waits for any change.
const CHANGE_TIMEOUT: Duration = Duration::from_secs(3);
const CHANGE_POLL: Duration = Duration::from_millis(100);

impl AgentSession {
    /// Runs a step and records it. A step that fails is not an `Err`.
    pub async fn execute(
        &mut self,
        mut step: Step,
        options: ActionOptions,
        cancel: &CancellationToken,
    ) -> Result<Executed> {
        let secrets = fill_secrets(&self.browser.grants.secrets, &mut step.action)?;
        // A saved scenario keeps the paths as they were given.
        let mut replayable = step.action.clone();
        let output = resolve_files(&self.access, &mut step.action)?;
        check::step(&step)?;
        if let (None, Some(Target::Listed(number))) = (&step.label, step.action.target()) {
            let name = self.list.name_of(number).map(|name| cut(&self.redact(name), 40));
            // A number means nothing in a reel or a replay. Braces would be taken for a variable in a saved scenario.
            step.label = name.filter(|name| !name.is_empty() && !name.contains("{{"));
        }
        self.ensure_browser().await?;
        let before = self.prepare_replay(&mut replayable, cancel).await?;
        let session = self.browser.started()?;
        self.pixels.before_step(session, cancel).await;
        session.page.expect_secrets(secrets);
        let mut executed = session.execute(self.scenario.records.len(), &step, options, cancel).await?;
        if let (Some(file), Some(_)) = (output, &executed.done.screenshot) {
            file.record();
        }
        let asked = step.action.fields()?;
        executed.record.args.extend(replayable.fields()?.into_iter().filter(|(key, field)| asked[key] != *field));
        if matches!(step.action, Action::Select(_)) {
            drop_option_texts(&mut executed.events);
        }
        self.inbox.add(&executed.events);
        self.record_step(Step { label: step.label, ..replayable.into() }, &executed, before, cancel).await;
        Ok(executed)
    }

    /// Like `execute`, for callers to whom a failed step is a failure.
    pub async fn perform(&mut self, step: Step, cancel: &CancellationToken) -> Result<Executed> {
        self.execute(step, ActionOptions::default(), cancel).await?.or_failure()
    }

    /// Like `perform`, for a step on something that the agent has just seen, and that is answered with a list.
    pub async fn act(&mut self, step: Step, cancel: &CancellationToken) -> Result<Executed> {
        let step = Step { timeout_ms: Some(ACTION_TIMEOUT.as_millis() as u32), ..step };
        let options = ActionOptions { list_only: true, absent_when_idle: true, ..ActionOptions::default() };
        self.execute(step, options, cancel).await?.or_failure()
    }

    pub async fn navigate(&mut self, url: &str, cancel: &CancellationToken) -> Result<()> {
        self.inbox.challenger = None;
        let goto = Action::Goto(Goto { url: with_scheme(url.trim()), retries: 0, status: None });
        let step = Step { wait: Some(Wait::State(LoadState::DomContentLoaded)), ..goto.into() };
        let options = ActionOptions { list_only: true, ..ActionOptions::default() };
        let executed = self.execute(step, options, cancel).await.and_then(Executed::or_failure);
        executed.map(drop).map_err(Error::without_step_hint)
    }

    /// Runs one operation of `act`. If typing left something else in the field, the result says what.
    pub async fn run_operation(
        &mut self,
        request: &ActRequest,
        cancel: &CancellationToken,
    ) -> Result<Option<Mismatch>> {
        let mut screenful = Point { x: 0.0, y: 0.0 };
        if request.operation()?.is_scroll() {
            let page = &self.ensure_browser().await?.page;
            screenful = page.screenful(request.target().as_ref(), &Progress::new(ACTION_TIMEOUT, cancel)).await?;
        }
        let step = request.to_step(&self.list, screenful)?;
        if matches!(step.action, Action::Wait(_)) {
            return self.wait(request, step, cancel).await.map(|()| None);
        }
        if let Action::Dialog(dialog) = &step.action
            && self.answer_sign_in(dialog, cancel).await?
        {
            return Ok(None);
        }
        self.inbox.challenger = None;
        let is_typing = matches!(step.action, Action::Type(_));
        let ActionResult { mismatch, left_open, .. } = self.act(step, cancel).await?.done;
        if left_open {
            self.inbox.note("the dropdown is still open, and may apply the choice only when it is closed");
        }
        if is_typing && mismatch.is_none() {
            self.list.note_typed(&request.text);
        }
        if let Some(mismatch) = &mismatch {
            let words = mismatch.describe(|text| self.redact(text));
            if matches!(mismatch, Mismatch::Ignored(_)) {
                return Err(Error::new(ErrorCode::WrongElement, words));
            }
            self.inbox.note(words);
        }
        Ok(mismatch)
    }

    async fn wait(&mut self, request: &ActRequest, step: Step, cancel: &CancellationToken) -> Result<()> {
        if request.waits_for_number() {
            self.inbox.note(format!("the number was taken as text: WAIT takes at most {MAX_WAIT_SECONDS} seconds"));
        }
        if !request.waits_for_change() {
            return self.perform(step, cancel).await.map(drop);
        }
        let began = Instant::now();
        while began.elapsed() < CHANGE_TIMEOUT {
            let listing = self.read_list(Extent::Viewport, cancel).await?;
            if self.list.differs_from(&listing) {
                break;
            }
            Progress::new(CHANGE_POLL, cancel).sleep(CHANGE_POLL).await?;
        }
        let waited = began.elapsed();
        self.perform(step, cancel).await?;
        // A replay has no list to watch, so it waits as long.
        self.scenario.set_last_wait(waited, waited < CHANGE_TIMEOUT);
        Ok(())
    }
}

/// Puts the user's secrets in place of their names in typed text, and gives those that it used.
fn fill_secrets(secrets: &Secrets, action: &mut Action) -> Result<Vec<NamedSecret>> {
    let (text, is_typed) = match action {
        Action::Type(typing) => (&mut typing.text, true),
        Action::Dialog(Dialog { text: Some(text), .. }) => (text, false),
        Action::HttpAuth(auth) => (&mut auth.credentials, false),
        _ => return Ok(Vec::new()),
    };
    let (filled, used) = secrets.fill(text)?;
    if !is_typed && !used.is_empty() {
        return Err(Error::invalid("a secret can only be typed into a page's field, and not into a dialog"));
    }
    *text = filled;
    Ok(used)
}

/// Checks the files that an action names, and makes their paths absolute. Gives the file that it will write.
fn resolve_files(access: &Access, action: &mut Action) -> Result<Option<OutputFile>> {
    match action {
        Action::Goto(goto) => {
            let file = url::Url::parse(&goto.url).ok().filter(|url| url.scheme() == "file");
            file.map(|url| access.check(url.to_file_path().unwrap_or_else(|()| "/".into()))).transpose()?;
        }
        Action::Upload(upload) => {
            let resolve = |path: &String| Ok(access.check_upload(path.as_ref())?.display().to_string());
            upload.files = OneOrMany::Many(upload.files.as_slice().iter().map(resolve).collect::<Result<_>>()?);
        }
        Action::Screenshot(Screenshot { path: Some(path), .. }) => {
            let file = access.screenshot_output(path)?;
            *path = file.path().display().to_string();
            return Ok(Some(file));
        }
        _ => {}
    }
    Ok(None)
}

/// Drops the text that appeared between a `select` step's clicks. That is a combobox's options, which are no news.
fn drop_option_texts(events: &mut Vec<Event>) {
    let is_click = |event: &Event| matches!(event.kind, EventKind::Pointer { gesture: Gesture::Click, .. });
    let clicks: Vec<_> = events.iter().filter(|event| is_click(event)).map(|event| event.time).collect();
    let [opened, .., chosen] = clicks[..] else { return };
    events
        .retain(|event| !(matches!(event.kind, EventKind::TextShown { .. }) && (opened..chosen).contains(&event.time)));
}

/// Adds the scheme that people and agents leave out of a URL.
fn with_scheme(url: &str) -> String {
    let host = url.split(['/', '?', '#']).next().unwrap_or_default();
    let has_port = host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    match url::Url::parse(url) {
        Ok(_) if !has_port => url.to_owned(),
        _ if has_port || host == "localhost" => format!("http://{url}"),
        _ if host.contains('.') && !host.starts_with('.') => format!("https://{url}"),
        _ => url.to_owned(),
    }
}
