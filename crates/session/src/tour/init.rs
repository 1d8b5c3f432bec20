//! A scenario to start from.

use std::path::Path;

use clickcast_browser::ActionOptions;
use clickcast_media::output::{check_writable, write_file};
use clickcast_model::{
    Error, Result,
    action::{Action, Button, Click},
    check,
    redact::Redactor,
    step::Step,
    text::printable,
    timeline::{Event, EventKind},
    tour::InitRequest,
};
use serde_json::Value;

use super::{
    caution::{destination, objection},
    elements::open,
    snapshot::{Candidate, page_address},
};
use crate::{
    CallContext,
    session::Session,
    unrecorded::{self, Purpose},
};

const CLICKS: usize = 6;
const TRIAL_TIMEOUT_MS: u32 = 2000;

/// As JSON, which YAML reads as text whatever it holds. Double braces would be taken for a variable.
fn quoted(text: &str) -> Value {
    text.replace("{{", "{ {").into()
}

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
    let engine = request.settings.engine.map(|engine| format!("  engine: {engine}\n"));
    // Scenarios get committed, so an address with a secret stays out.
    let (opening, address) = match Redactor::default().text(url) == url {
        true => ("meta:", url),
        false => ("# clickcast run FILE --var url=…\nmeta:", "{{ url }}"),
    };
    let mut lines = vec![
        opening.to_owned(),
        format!("  name: {}", quoted(request.name.as_deref().unwrap_or("My tour"))),
        format!("{}  viewport: 1280x800\n  fps: 12\n  dwell: 1.0", engine.unwrap_or_default()),
        format!("  out: {}", quoted(request.out.as_deref().unwrap_or("reel.gif"))),
        format!("steps:\n  - goto: {}\n    wait: networkidle\n    label: Open site", Value::from(address)),
    ];
    if request.from_auto {
        let work = async |session: &Session| clicks(session, url, &control).await;
        lines.extend(
            unrecorded::with_session(unrecorded::settings(&request.settings, &control)?, Purpose::Tour, &control, work)
                .await?,
        );
    }
    write_file(Path::new(path), printable(&format!("{}\n", lines.join("\n"))).as_bytes())?;
    Ok(path.into())
}

async fn clicks(session: &Session, url: &str, control: &CallContext) -> Result<Vec<String>> {
    let (snapshot, progress) = open(session, url, control).await?;
    let leaves = |seen: &Candidate| {
        destination(&seen.details, &snapshot.url).is_some_and(|to| page_address(&to) != page_address(&snapshot.url))
    };
    let mut chosen: Vec<&Candidate> = Vec::new();
    let is_safe = |seen: &&Candidate| {
        seen.is_clickable()
            && seen.control.name.chars().any(char::is_alphabetic)
            && objection(&seen.control, &seen.details, &snapshot.url, false).is_none()
    };
    for seen in snapshot.controls.iter().filter(is_safe) {
        if chosen.len() < 2 * CLICKS && chosen.iter().all(|other| other.label() != seen.label()) {
            chosen.push(seen);
        }
    }
    let mut clicks = Vec::new();
    for seen in chosen {
        clicks.push((seen, seen.selector(session, &progress).await?));
    }
    let is_secret = |text: &str| session.event_log.redact(text) != text;
    let mut harmless = Vec::new();
    for (seen, selector) in clicks
        .into_iter()
        .filter(|(seen, selector)| !selector.contains("{{") && !is_secret(selector) && !is_secret(&seen.label()))
    {
        if harmless.len() < CLICKS && is_harmless(session, &selector, &snapshot.url, control).await? {
            harmless.push((seen, selector));
        }
    }
    // Links come last, and each is followed by the way back, so that the rest are still there to click.
    harmless.sort_by_key(|(seen, _)| leaves(seen));
    let mut lines = Vec::new();
    for (position, (seen, selector)) in harmless.iter().enumerate() {
        lines.push(format!(
            "  - click: {}\n    label: {}\n    optional: true",
            Value::from(selector.as_str()),
            quoted(&seen.label())
        ));
        lines.extend((leaves(seen) && position + 1 < harmless.len()).then(|| "  - back:\n    optional: true".into()));
    }
    Ok(lines)
}

/// A scenario runs unguarded, so each click is tried under the guard first.
async fn is_harmless(session: &Session, selector: &str, page: &url::Url, control: &CallContext) -> Result<bool> {
    let (_, progress) = open(session, page.as_str(), control).await?;
    session.page.guard(page, false, &progress).await?;
    let click = Action::Click(Click { selector: selector.to_owned().into(), button: Button::Left });
    let step = Step { timeout_ms: Some(TRIAL_TIMEOUT_MS), ..click.into() };
    // What the page sent while it loaded is not the click's doing.
    session.event_log.take_recent();
    let tried = session.execute(0, &step, ActionOptions::default(), &control.cancel).await?;
    session.page.close_popups().await;
    let is_alarming = |event: &Event| {
        matches!(event.kind, EventKind::Blocked { .. } | EventKind::Dialog { .. } | EventKind::Popup { .. })
    };
    Ok(tried.error.is_none() && !tried.events.iter().any(is_alarming))
}
