//! The report's index: one page with no script, which loads nothing from outside its folder.

use clickcast_model::{step::Status, text::printable};
use clickcast_report::html::BASE_STYLE;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{
    entry::{Entry, PageFiles, Verdict},
    folder::{DIGEST, SIGNATURE},
};
use crate::text::{one_line, seconds};

/// More reels than this, all playing, make a browser slow.
const MAX_OPEN: usize = 5;
const MAX_NOTES: usize = 50;
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'/');

pub fn page(entries: &[Entry], summary: &str) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                (PreEscaped(SIGNATURE))
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="content-security-policy"
                    content="script-src 'none'; object-src 'none'; base-uri 'none'";
                title { "clickcast: " (summary) }
                link rel="icon" href="data:,";
                style { (PreEscaped(BASE_STYLE)) (PreEscaped(include_str!("index.css"))) }
            }
            body {
                header { h1 { "clickcast report" } p.muted { (summary) } }
                main {
                    @for (position, entry) in entries.iter().enumerate() { "\n" (card(entry, position < MAX_OPEN)) }
                    @if entries.is_empty() { p { "There is no failed test to show." } }
                }
            }
        }
    };
    printable(&page.into_string().replace("\r\n", "\n"))
}

fn link(entry: &Entry, file: &str) -> String {
    utf8_percent_encode(&format!("{}/{file}", entry.name), ESCAPED_IN_PATH).to_string()
}

fn card(entry: &Entry, is_open: bool) -> Markup {
    let tone = match entry.verdict {
        Verdict::Failed | Verdict::TimedOut | Verdict::PassedUnexpectedly => "bad",
        Verdict::Flaky => "doubt",
        Verdict::Passed | Verdict::FailedAsExpected => "good",
    };
    html! {
        details.card.test id=(entry.name) open[is_open] {
            summary {
                span class={ "verdict " (tone) } { (entry.verdict.label().to_lowercase()) }
                h2 { (entry.title) }
                "\n"
                span.muted {
                    (entry.place)
                    @if !entry.project.is_empty() { " · " (entry.project) }
                    @if entry.retry > 0 { " · retry " (entry.retry) }
                    " · " (seconds(entry.duration))
                }
            }
            div.body {
                @if !entry.pages.is_empty() { div { @for page in &entry.pages { (figure(entry, page, is_open)) } } }
                div { (details(entry)) }
            }
        }
    }
}

fn figure(entry: &Entry, page: &PageFiles, is_open: bool) -> Markup {
    let source = link(entry, &page.reel);
    html! {
        figure {
            @if let Some(video) = &page.video {
                video src=(link(entry, video)) controls loop muted playsinline autoplay[is_open]
                    preload=(if is_open { "auto" } else { "metadata" }) {}
            } @else {
                a href=(source) { img src=(source) loading="lazy" alt="The reel"; }
            }
            figcaption {
                a href=(source) { "Reel" }
                @if let Some(sheet) = &page.sheet { a href=(link(entry, sheet)) { "Contact sheet" } }
                @if let Some(sidecar) = &page.sidecar { a href=(link(entry, sidecar)) { "Sidecar" } }
                @if let Some(url) = &page.url { span.muted { (one_line(url, 100)) } }
            }
        }
    }
}

fn details(entry: &Entry) -> Markup {
    html! {
        @if !entry.messages.is_empty() { h3 { "The page said" } }
        @for said in &entry.messages { div { span.muted { (said.description()) ": " } (one_line(&said.text, 400)) } }
        @if !entry.nearest.is_empty() {
            h3 { "Nearest elements to the missing one" }
            pre { (entry.nearest.join("\n")) }
        }
        @if !entry.errors.is_empty() { h3 { "Error" } }
        @for error in &entry.errors { pre { (error.trim()) } }
        @if let Some((place, line)) = &entry.source { h3 { "Source" } pre { span.muted { (place) } "\n" (line) } }
        @if !entry.steps.is_empty() {
            h3 { "Steps" }
            div.rows { table { @for (index, step) in entry.steps.iter().enumerate() { tr {
                td.number { (index) }
                td.number { (seconds(step.start)) }
                @let caption = one_line(&step.caption, 200);
                @match step.status {
                    Status::Ok => { td { (caption) } }
                    Status::Failed => { td.bad { (caption) " (failed)" } }
                    Status::Skipped => { td.muted { (caption) " (threw)" } }
                }
            } } } }
        }
        @if !entry.notes.is_empty() {
            h3 { "Meanwhile" }
            div.rows { table { @for note in entry.notes.iter().filter(|note| note.rank < MAX_NOTES) { tr {
                td.number { (seconds(note.time)) }
                td { b { (note.what) @if note.times > 1 { " ×" (note.times) } } " " (one_line(&note.text, 400)) @if !note.cause.is_empty() { ", " (note.cause) } }
            } } } }
        }
        @for warning in &entry.warnings { p.warning { (warning) } }
        @if entry.failed { p { a href=(link(entry, DIGEST)) { "Digest for an agent" } } }
    }
}
