//! The `!` lines of a reply: which events since the last reply are reported, and within what budget.

use clickcast_browser::Listing;
use clickcast_model::{
    text::{cut, plain, quoted},
    timeline::{DialogKind, Event, EventClass, EventKind, Request, Severity, View},
    traffic::Gist,
};

use super::inbox::news_text;

/// Lines of each kind. The rest are counted.
const MAX_LINES_PER_KIND: usize = 3;
const MAX_BYTES: usize = 1200;
/// Seconds within which two of a page's reports count as one moment.
const SAME_MOMENT: f64 = 0.02;
const UNREPORTED_FLOODS: &[EventClass] = &[EventClass::TextChanges, EventClass::Requests, EventClass::AbortedRequests];

/// A line of the `console` or `requests` tool.
pub fn console_line(event: &Event) -> Option<String> {
    match &event.kind {
        EventKind::Console { level, text, url, .. } => {
            let about = url.iter().filter(|_| event.kind.is_load_failure_line()).map(|url| format!(" {url}"));
            Some(plain(&format!("[{level}] {}{}", cut(text, 500), about.collect::<String>())))
        }
        EventKind::Exception { message, source, .. } => {
            let place = source.iter().map(|source| format!(" ({source})"));
            Some(plain(&format!("[pageerror] {}{}", cut(message, 500), place.collect::<String>())))
        }
        EventKind::Omitted { what, count } => Some(format!("({count} more {what} were not recorded)")),
        EventKind::Request(request @ Request { method, url, resource, duration_ms, .. }) => {
            Some(plain(&format!("{} {method} {} {resource} {duration_ms} ms", request.result(), cut(url, 200))))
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
        EventKind::LayoutShift { score, routine: false, .. } => Some(score),
        _ => None,
    }
}

/// The line of a request that failed, or whose answer holds GraphQL errors.
fn request_line(request: &Request, gist: Option<Gist>, view: View) -> Option<String> {
    let View::Reply { origin } = view else { return None };
    let failure = || Some(EventKind::Request(request.clone()).describe(view)?.line).filter(|_| request.failed());
    match gist {
        None => failure(),
        Some(Gist::Failure(text)) => Some(format!("{}: {}", failure()?, view.quote(&text))),
        Some(Gist::GraphQl(messages)) => {
            let more = if messages.len() > 1 { format!(" and {} more", messages.len() - 1) } else { String::new() };
            let (name, first) = (request.name(origin), view.quote(messages.first()?));
            Some(format!("{name} answered {} with errors: {first}{more}", request.status?))
        }
    }
}

/// The heading under which an event's line is counted, and the line. `None` if a reply leaves the event out.
fn line(event: &Event, events: &[Event], page: Option<&Listing>, view: View) -> Option<(&'static str, String)> {
    let description = event.kind.describe(view)?;
    let is_error = description.severity == Severity::Error && !event.kind.is_load_failure_line();
    let mut line = description.line;
    let heading = match &event.kind {
        EventKind::Dialog { dialog: DialogKind::HttpAuth, .. } => "requests for sign-in",
        EventKind::Dialog { answer: Some(_), .. } => "dialogs",
        EventKind::Dialog { .. } => {
            let answers = |later: &Event| later.time > event.time && matches!(later.kind, EventKind::Dialog { .. });
            (!events.iter().any(answers)).then_some("open dialogs")?
        }
        EventKind::TextGone { text, duration_ms: Some(ms), routine: false, .. }
            if was_missed(event, text, ms / 1e3, events, page) =>
        {
            "texts that came and went"
        }
        EventKind::LayoutShift { score, routine: false, .. } => {
            // One cause usually makes a run of shifts, and the largest stands for them.
            let scores: Vec<_> = events.iter().filter_map(shift_score).collect();
            if scores.len() > 1 {
                line += &format!(" (the largest of {})", scores.len());
            }
            scores.iter().all(|other| other <= score).then_some("layout shifts")?
        }
        EventKind::Exception { .. } => "exceptions; see console",
        EventKind::Console { .. } if is_error => "console errors; see console",
        EventKind::Log { .. } if is_error => "log errors; see replay",
        EventKind::Popup { .. } => "new tabs",
        EventKind::TabClosed { .. } => "closed tabs",
        EventKind::Download { .. } => "downloads",
        EventKind::PermissionAsked { .. } => "requests for permission",
        EventKind::Invalid { .. } => "validation messages",
        EventKind::Copied { .. } => "copies",
        EventKind::Crash { .. } => "crashes",
        EventKind::Unchecked { .. } => "lost answers",
        EventKind::Pending { what } => {
            // One long URL must not push out the other names.
            let names: Vec<_> = what.iter().map(|name| plain(&cut(name, 100))).collect();
            let when = if events.iter().any(|later| later.step > event.step) { " after an earlier step" } else { "" };
            line = format!("pending{when}: {}", names.join(", "));
            "pending"
        }
        EventKind::Omitted { what, .. } if !UNREPORTED_FLOODS.contains(what) => {
            let mut alike = events.iter().filter_map(|other| match &other.kind {
                EventKind::Omitted { what: class, count } if class == what => Some((other, *count)),
                _ => None,
            });
            // The first of a class carries the total.
            let (_, first) = alike.next().filter(|(first, _)| std::ptr::eq(*first, event))?;
            let count = first + alike.map(|(_, count)| count).sum::<usize>();
            line = EventKind::Omitted { what: what.clone(), count }.describe(view)?.line;
            "omissions"
        }
        _ => return None,
    };
    Some((heading, line))
}

/// The lines of news for these events, after our own `notes`.
pub fn lines(
    events: &[Event],
    notes: &[String],
    page: Option<&Listing>,
    gist: &dyn Fn(&Event) -> Option<Gist>,
) -> Vec<String> {
    let origin = page.and_then(|page| url::Url::parse(&page.url).ok()).map(|url| url.origin().ascii_serialization());
    let view = View::Reply { origin: origin.as_deref() };
    let mut kinds: Vec<(&str, Vec<(String, usize)>)> = Vec::new();
    let line = |event: &Event| match &event.kind {
        EventKind::Request(request) => {
            Some(("failed requests; see more('requests')", request_line(request, gist(event), view)?))
        }
        _ => line(event, events, page, view),
    };
    for (kind, line) in events.iter().filter_map(line) {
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
        off_screen.take(MAX_LINES_PER_KIND).map(|text| format!("out of view: {}", quoted(&cut(text, 80)))).collect();
    // Over budget, each kind gets fewer lines, so that no kind is left out.
    let render = |each: usize| -> Vec<String> {
        let mut lines = notes.to_vec();
        for (kind, found) in &kinds {
            for (line, times) in found.iter().take(each) {
                lines.push(if *times > 1 { format!("{line} ({times} times)") } else { line.clone() });
            }
            lines.extend((found.len() > each).then(|| format!("and {} more {kind}", found.len() - each)));
        }
        lines.iter().chain(off_screen.iter().take(each)).cloned().collect()
    };
    let fitting = (2..=MAX_LINES_PER_KIND).rev().map(render).find(|lines| news_text(lines).len() <= MAX_BYTES);
    fitting.unwrap_or_else(|| render(1))
}
