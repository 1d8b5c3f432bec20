//! A scenario to start from.

use std::path::Path;

use clickcast_browser::ActionOptions;
use clickcast_media::output::{check_writable, write_file};
use clickcast_model::{
    Error, Result,
    action::{Action, Back, Button, Click, Goto, LoadState, Wait},
    check,
    redact::Redactor,
    scenario,
    step::Step,
    timeline::{Event, EventKind},
    tour::InitRequest,
};

use super::{
    caution::{destination, objection},
    elements::open,
    snapshot::{Candidate, page_url},
};
use crate::{
    CallContext,
    session::Session,
    unrecorded::{self, Purpose},
};

const CLICKS: usize = 6;
const TRIAL_TIMEOUT_MS: u32 = 2000;

/// Gives the path that was written.
pub async fn init(request: InitRequest, control: CallContext) -> Result<String> {
    let path = request.path.as_deref().unwrap_or("tour.yml");
    let url = request.url.as_deref().unwrap_or("https://example.com");
    check::url(url)?;
    check_writable(Path::new(path), false)?;
    if Path::new(path).exists() && !request.force {
        return Err(Error::invalid(format!("{path} exists already"))
            .hint("Choose another path, or pass --force to replace it."));
    }
    let meta = [
        ("name", Some(request.name.as_deref().unwrap_or("My tour").into())),
        ("engine", request.settings.engine.map(|engine| engine.to_string())),
        ("viewport", Some("1280x800".into())),
        ("fps", Some("12".into())),
        ("dwell", Some("1.0".into())),
        ("out", Some(request.out.as_deref().unwrap_or("reel.gif").into())),
    ];
    let goto = Action::Goto(Goto { url: url.into(), retries: 0, status: None });
    let mut steps =
        vec![Step { wait: Some(Wait::State(LoadState::NetworkIdle)), label: Some("Open site".into()), ..goto.into() }];
    if request.from_auto {
        let work = async |session: &Session| clicks(session, url, &control).await;
        let settings = unrecorded::settings(&request.settings, &control)?;
        steps.extend(unrecorded::with_session(settings, Purpose::Tour, &control, work).await?);
    }
    write_file(Path::new(path), scenario::to_yaml(&meta, &steps, &Redactor::default())?.text.as_bytes())?;
    Ok(path.into())
}

async fn clicks(session: &Session, url: &str, control: &CallContext) -> Result<Vec<Step>> {
    let (snapshot, progress) = open(session, url, control).await?;
    let leaves = |candidate: &Candidate| {
        destination(&candidate.details, &snapshot.url).is_some_and(|to| page_url(&to) != page_url(&snapshot.url))
    };
    let mut chosen: Vec<&Candidate> = Vec::new();
    let is_safe = |candidate: &&Candidate| {
        candidate.control.name.chars().any(char::is_alphabetic)
            && objection(&candidate.control, &candidate.details, &snapshot.url, false).is_none()
    };
    for candidate in snapshot.clickable().filter(is_safe) {
        if chosen.len() < 2 * CLICKS && chosen.iter().all(|other| other.label() != candidate.label()) {
            chosen.push(candidate);
        }
    }
    let mut clicks = Vec::new();
    for candidate in chosen {
        clicks.push((candidate, candidate.selector(session, &progress).await?));
    }
    let is_secret = |text: &str| session.event_log.redact(text) != text;
    let mut harmless = Vec::new();
    for (candidate, selector) in clicks.into_iter().filter(|(candidate, selector)| {
        !selector.contains("{{") && !is_secret(selector) && !is_secret(&candidate.label())
    }) {
        if harmless.len() < CLICKS && is_harmless(session, &selector, &snapshot.url, control).await? {
            harmless.push((candidate, selector));
        }
    }
    // Links come last, and each is followed by the way back, so that the rest are still there to click.
    harmless.sort_by_key(|(candidate, _)| leaves(candidate));
    let mut steps = Vec::new();
    for (position, (candidate, selector)) in harmless.iter().enumerate() {
        steps.push(Step { label: Some(candidate.label()), optional: true, ..click(selector) });
        if leaves(candidate) && position + 1 < harmless.len() {
            steps.push(Step { optional: true, ..Action::Back(Back {}).into() });
        }
    }
    Ok(steps)
}

fn click(selector: &str) -> Step {
    Action::Click(Click { selector: selector.to_owned().into(), button: Button::Left }).into()
}

/// A scenario runs unguarded, so each click is tried under the guard first.
async fn is_harmless(session: &Session, selector: &str, page: &url::Url, control: &CallContext) -> Result<bool> {
    let (_, progress) = open(session, page.as_str(), control).await?;
    session.page.guard(page, false, &progress).await?;
    let step = Step { timeout_ms: Some(TRIAL_TIMEOUT_MS), ..click(selector) };
    // What the page sent while it loaded is not the click's doing.
    session.event_log.take_recent();
    let tried = session.execute(0, &step, ActionOptions::default(), &control.cancel).await?;
    session.page.close_popups().await;
    let is_alarming = |event: &Event| {
        matches!(event.kind, EventKind::Blocked { .. } | EventKind::Dialog { .. } | EventKind::Popup { .. })
    };
    Ok(tried.error.is_none() && !tried.events.iter().any(is_alarming))
}
