//! A failure as a page of Markdown, for an agent. Text from the test or the page is always set as code.

use clickcast_model::{step::Status, text::cut};

use super::{
    display_path,
    entry::{Entry, EntryStep, PageFiles, Verdict},
};
use crate::text::{one_line, seconds};

const MAX_STEPS: usize = 8;
const MAX_NOTES: usize = 12;
const MAX_ERRORS: usize = 3;
const MAX_ERROR_LINES: usize = 24;
const MAX_ERROR_WIDTH: usize = 300;

/// A run of backticks that is longer than any in `text`.
fn fence(text: &str, min_length: usize) -> String {
    "`".repeat(text.split(|letter| letter != '`').map(|run| run.len() + 1).fold(min_length, usize::max))
}

fn code_up_to(text: &str, max_length: usize) -> String {
    let line = Some(one_line(text, max_length)).filter(|line| !line.is_empty()).unwrap_or(" ".into());
    let (fence, padding) = (fence(&line, 1), if line.contains('`') { " " } else { "" });
    format!("{fence}{padding}{line}{padding}{fence}")
}

fn code(text: &str) -> String {
    code_up_to(text, 200)
}

fn block(text: &str) -> String {
    format!("{0}\n{text}\n{0}", fence(text, 3))
}

fn more(all: usize, shown: usize, what: &str) -> Option<String> {
    (all > shown).then(|| format!("({} more {what})", all - shown))
}

fn section(title: &str, gap: &str, parts: impl Iterator<Item = String>) -> Option<String> {
    let parts: Vec<_> = parts.collect();
    (!parts.is_empty()).then(|| format!("## {title}\n\n{}", parts.join(gap)))
}

fn error_block(error: &str) -> String {
    let lines: Vec<_> = error.trim().lines().filter(|line| !line.trim().is_empty()).collect();
    let kept = lines.iter().take(MAX_ERROR_LINES).map(|line| cut(line, MAX_ERROR_WIDTH));
    block(&kept.chain(more(lines.len(), MAX_ERROR_LINES, "lines")).collect::<Vec<_>>().join("\n"))
}

fn step_line((index, step): (usize, &EntryStep)) -> String {
    let outcome = match step.status {
        Status::Ok => String::new(),
        Status::Failed => format!(", **failed** after {}", seconds(step.end - step.start)),
        Status::Skipped => ", threw, and the test went on".into(),
    };
    format!("{index}. {} {}{outcome}", seconds(step.start), code(&step.caption))
}

/// `number` is the page's, if the test had several.
fn file_lines(page: &PageFiles, number: Option<usize>, folder: &str) -> Vec<String> {
    let url = page.url.as_ref().map(|url| format!(", {}", code(url))).unwrap_or_default();
    let indent = if number.is_some() { "  " } else { "" };
    let files =
        [("Contact sheet", page.sheet.as_ref()), ("Reel", Some(&page.reel)), ("Sidecar", page.sidecar.as_ref())];
    let lines = files.into_iter().filter_map(|(what, name)| {
        Some(format!("{indent}- {what}: {}", code_up_to(&format!("{folder}/{}", name?), 1000)))
    });
    number.map(|number| format!("- Page {number}{url}")).into_iter().chain(lines).collect()
}

/// `folder` is the attempt's, as the reader should name it.
pub fn markdown(entry: &Entry, folder: &str) -> String {
    let Entry { errors, steps, source, notes, pages, .. } = entry;
    let facts = [
        Some(code(&entry.place)),
        (!entry.project.is_empty()).then(|| format!("project {}", code(&entry.project))),
        (entry.retry > 0).then(|| format!("retry {}", entry.retry)),
        Some(seconds(entry.duration)),
    ];
    let flaky = if entry.verdict == Verdict::Flaky { ". It passed on a retry." } else { "" };
    let error_blocks = errors.iter().take(MAX_ERRORS).map(|error| error_block(error));

    let failing = steps.iter().position(|step| step.status == Status::Failed);
    let place = source.as_ref().map(|(place, _)| format!(" at {}", code(place))).unwrap_or_default();
    let failing_step = failing.map(|index| format!("Step {index}: {}{place}", code(&steps[index].caption)));
    let source_line = source.iter().filter(|(_, line)| !line.is_empty()).map(|(_, line)| block(line));
    let end = failing.map_or(steps.len(), |index| index + 1);

    let note_lines = notes.iter().filter(|note| note.rank < MAX_NOTES).map(|note| {
        let times = if note.times > 1 { format!(" ({} times)", note.times) } else { String::new() };
        let text = if note.text.is_empty() { String::new() } else { format!(": {}", code(&note.text)) };
        let cause = if note.cause.is_empty() { String::new() } else { format!(", {}", code(&note.cause)) };
        format!("{} {}{times}{text}{cause}", seconds(note.time), note.what)
    });
    let note_lines = note_lines.chain(more(notes.len(), MAX_NOTES, "in the sidecar"));
    let files = (1..).zip(pages).flat_map(|(n, page)| file_lines(page, (pages.len() > 1).then_some(n), folder));
    let context = entry
        .error_context
        .iter()
        .map(|path| format!("- Playwright's error context (not redacted): {}", code_up_to(&display_path(path), 1000)));
    let messages = entry.messages.iter().map(|said| format!("{}: {}", said.description(), code_up_to(&said.text, 300)));
    let url = match pages.as_slice() {
        [PageFiles { url: Some(url), .. }] => Some(format!("The page ended at {}.", code(url))),
        _ => None,
    };
    let escaped = |text: &String| one_line(text, 400).replace('\\', "\\\\").replace('<', "\\<").replace('[', "\\[");
    let bullet = |line| format!("- {line}");

    let parts = [
        Some(format!("# {}: {}", entry.verdict.label(), code(&entry.title))),
        Some(facts.into_iter().flatten().collect::<Vec<_>>().join(", ") + flaky),
        section("The page said", "\n", messages.map(bullet)),
        section("Error", "\n\n", error_blocks.chain(more(errors.len(), MAX_ERRORS, "errors"))),
        section("Nearest elements to the missing one", "\n", entry.nearest.iter().map(|line| bullet(code(line)))),
        section("Failing step", "\n\n", failing_step.into_iter().chain(source_line).chain(url)),
        section("Meanwhile", "\n", note_lines.map(bullet)),
        section("Last steps", "\n", steps[..end].iter().enumerate().skip(end.saturating_sub(MAX_STEPS)).map(step_line)),
        section("Files", "\n", files.chain(context)),
        section("Notes", "\n", entry.warnings.iter().map(escaped).map(bullet)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n") + "\n"
}
