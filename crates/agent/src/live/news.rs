//! What happened since the last reply, briefly, and only if anything did.

use clickcast_browser::Listing;
use clickcast_model::{
    action::Answer,
    text::{cut, plain, quoted},
    timeline::{ConsoleLevel, Event, EventClass, EventKind, Request, RequestOutcome},
};

use super::inbox::news_text;

/// Lines of each kind. The rest are counted.
const LINES_OF_A_KIND: usize = 3;
const BUDGET: usize = 1200;
/// A shift that scores less moved next to nothing.
const SLIGHTEST_SHIFT: f64 = 0.001;
/// Seconds within which two of a page's reports count as one moment.
const SAME_MOMENT: f64 = 0.02;

fn say(text: &str) -> String {
    quoted(&cut(text, 160))
}

fn address(url: &str, page: Option<&Listing>) -> String {
    let origin = page.and_then(|page| url::Url::parse(&page.url).ok()).map(|page| page.origin().ascii_serialization());
    let short = origin.and_then(|origin| url.strip_prefix(&origin)).filter(|path| path.starts_with('/'));
    plain(&cut(short.unwrap_or(url), 120))
}

pub fn console_line(event: &Event) -> Option<String> {
    match &event.kind {
        EventKind::Console { level, text, url } => {
            let about = url.iter().filter(|_| event.kind.is_load_failure_line()).map(|url| format!(" {url}"));
            Some(plain(&format!("[{level}] {}{}", cut(text, 500), about.collect::<String>())))
        }
        EventKind::Exception { message, source } => {
            let place = source.iter().map(|source| format!(" ({source})"));
            Some(plain(&format!("[pageerror] {}{}", cut(message, 500), place.collect::<String>())))
        }
        EventKind::Omitted { what, count } => Some(format!("({count} more {what} were not recorded)")),
        EventKind::Request(Request { method, url, resource, status, error, duration_ms }) => {
            let outcome: Vec<_> = status.iter().map(u16::to_string).chain(error.clone()).collect();
            Some(plain(&format!("{} {method} {} {resource} {duration_ms} ms", outcome.join(" "), cut(url, 200))))
        }
        _ => None,
    }
}

fn is_listed(text: &str, page: &Listing) -> bool {
    page.text.iter().any(|line| line == text || line.split(" | ").any(|cell| cell == text))
        || page.controls.iter().any(|control| control.name == text)
}

/// Whether text that has gone was never in a list, and was more than the echo of a half-typed word.
fn was_missed(event: &Event, text: &str, stayed: f64, events: &[Event], page: Option<&Listing>) -> bool {
    let shown_at = |time: f64| {
        events.iter().filter(move |other| (other.time - time).abs() < SAME_MOMENT).filter_map(|other| {
            match &other.kind {
                EventKind::TextShown { text, .. } => Some(text),
                _ => None,
            }
        })
    };
    let came = shown_at(event.time - stayed).any(|shown| shown.contains(text));
    let only_grew = shown_at(event.time).any(|shown| shown.starts_with(text.trim_end_matches('…')));
    let while_typing = events.iter().any(
        |other| matches!(other.kind, EventKind::Typing { end, .. } if (other.time..end + 0.03).contains(&event.time)),
    );
    came && !only_grew && !while_typing && !page.is_some_and(|page| is_listed(text, page))
}

fn shift_score(event: &Event) -> Option<f64> {
    match event.kind {
        EventKind::LayoutShift { score, .. } if score >= SLIGHTEST_SHIFT => Some(score),
        _ => None,
    }
}

fn omitted(event: &Event, wanted: &EventClass) -> Option<usize> {
    match &event.kind {
        EventKind::Omitted { what, count } if what == wanted => Some(*count),
        _ => None,
    }
}

/// The kind under which a line is counted, and the line.
fn line(event: &Event, events: &[Event], page: Option<&Listing>) -> Option<(&'static str, String)> {
    Some(match &event.kind {
        EventKind::Dialog { dialog, message, answer: None } => {
            let answered =
                events.iter().any(|later| later.time > event.time && matches!(later.kind, EventKind::Dialog { .. }));
            (!answered)
                .then(|| ("open dialogs", format!("{dialog} {} is open: act DIALOG accept or dismiss", say(message))))?
        }
        EventKind::Dialog { dialog, message, answer: Some(answer) } => {
            let answer = if *answer == Answer::Accept { "accepted" } else { "dismissed" };
            (
                "dialogs",
                if message.is_empty() {
                    format!("{dialog} dialog {answer}")
                } else {
                    format!("{dialog} {} {answer}", say(message))
                },
            )
        }
        EventKind::TextGone { text, duration_ms: Some(stayed) }
            if was_missed(event, text, stayed / 1000.0, events, page) =>
        {
            ("texts that came and went", format!("shown for {stayed} ms: {}", say(text)))
        }
        EventKind::LayoutShift { score, element, dx, dy, .. } if *score >= SLIGHTEST_SHIFT => {
            // One cause usually makes a run of shifts, and the largest stands for them.
            let shifts: Vec<_> = events.iter().filter_map(shift_score).collect();
            if shifts.iter().any(|other| other > score) {
                return None;
            }
            let among = if shifts.len() > 1 { format!(" (the largest of {})", shifts.len()) } else { String::new() };
            let distance =
                if *dy == 0.0 && *dx == 0.0 { String::new() } else { format!(" by {}px", dx.hypot(*dy).round()) };
            ("layout shifts", format!("layout shift: {} moved{distance}{among}", plain(&cut(element, 50))))
        }
        EventKind::Exception { message, .. } => ("exceptions; see console", format!("exception: {}", say(message))),
        // The request has a line of its own.
        EventKind::Console { level: ConsoleLevel::Error, text, .. } if !event.kind.is_load_failure_line() => {
            ("console errors; see console", format!("console error: {}", say(text)))
        }
        EventKind::Request(request @ Request { method, url, .. }) => {
            let outcome = match request.outcome() {
                RequestOutcome::Ok | RequestOutcome::Aborted => return None,
                RequestOutcome::HttpError(status) => format!("answered {status}"),
                RequestOutcome::Transport(error) => format!("failed: {}", plain(error)),
            };
            ("failed requests; see more('requests')", format!("{} {} {outcome}", plain(method), address(url, page)))
        }
        EventKind::Log { level: ConsoleLevel::Error, text, .. } => {
            ("log errors; see replay", format!("log error: {}", say(text)))
        }
        EventKind::Popup { url } => ("new tabs", format!("new tab: {}", address(url, None))),
        EventKind::TabClosed { url } => ("closed tabs", format!("tab closed: {}", address(url, None))),
        EventKind::Download { path: Some(path), .. } => ("downloads", format!("downloaded: {}", plain(path))),
        EventKind::Download { name, completed: true, .. } => {
            ("downloads", format!("downloaded {} to the browser's own folder", say(name)))
        }
        EventKind::Download { name, .. } => ("downloads", format!("download failed: {}", say(name))),
        EventKind::Pending { what } => {
            // One long URL must not push out the other names.
            let names: Vec<_> = what.iter().map(|name| plain(&cut(name, 100))).collect();
            let is_last = !events.iter().any(|later| later.step > event.step);
            let when = if is_last { "" } else { " after an earlier step" };
            ("pending", format!("pending{when}: {}", names.join(", ")))
        }
        EventKind::Crash { message } => ("crashes", plain(message)),
        EventKind::Unchecked { reason } => ("lost answers", plain(&cut(reason, 200))),
        EventKind::Omitted {
            what: EventClass::TextChanges | EventClass::Requests | EventClass::AbortedRequests,
            ..
        } => {
            return None;
        }
        EventKind::Omitted { what, .. } => {
            let alike = || events.iter().filter_map(|other| Some((other, omitted(other, what)?)));
            let total: usize = alike().map(|(_, count)| count).sum();
            let is_first = alike().next().is_some_and(|(first, _)| std::ptr::eq(first, event));
            is_first.then(|| ("omissions", format!("{total} more {what} were not recorded")))?
        }
        _ => return None,
    })
}

pub fn tell(events: &[Event], notes: &[String], page: Option<&Listing>) -> Vec<String> {
    let mut kinds: Vec<(&str, Vec<(String, usize)>)> = Vec::new();
    for (kind, line) in events.iter().filter_map(|event| line(event, events, page)) {
        let position = kinds.iter().position(|(known, _)| *known == kind).unwrap_or_else(|| {
            kinds.push((kind, Vec::new()));
            kinds.len() - 1
        });
        match kinds[position].1.iter_mut().find(|(known, _)| *known == line) {
            Some((_, times)) => *times += 1,
            None => kinds[position].1.push((line, 1)),
        }
    }
    let off_screen = page.iter().flat_map(|page| page.off_screen.iter().filter(|text| !is_listed(text, page)));
    let off_screen: Vec<_> =
        off_screen.take(LINES_OF_A_KIND).map(|text| format!("out of view: {}", quoted(&cut(text, 80)))).collect();
    // With much to tell, each kind gets fewer lines, so that none goes untold.
    let told = |each: usize| -> Vec<String> {
        let mut lines = notes.to_vec();
        for (kind, found) in &kinds {
            lines.extend(
                found
                    .iter()
                    .take(each)
                    .map(|(line, times)| if *times > 1 { format!("{line} ({times} times)") } else { line.clone() }),
            );
            lines.extend((found.len() > each).then(|| format!("and {} more {kind}", found.len() - each)));
        }
        lines.iter().chain(off_screen.iter().take(each)).cloned().collect()
    };
    (2..=LINES_OF_A_KIND).rev().map(told).find(|lines| news_text(lines).len() <= BUDGET).unwrap_or_else(|| told(1))
}
