//! The page for people: a filmstrip to scrub, with the timeline beside it.

use std::collections::BTreeSet;

use clickcast_media::{
    footage::Footage,
    present::{Closeup, frame_near, map_frames, seconds},
};
use clickcast_model::{
    Result,
    evidence::{Analysis, FindingKind, PixelBox, Span},
    geometry::Size,
    text::count,
};
use maud::{Markup, html};
use tokio_util::sync::CancellationToken;

use super::{
    frames::spread,
    region_analysis::RegionAnalysis,
    timeline::{Row, RowKind, Weight, box_text, ranked},
};
use crate::html::{document, image_source};

/// These keep a page near ten megabytes, however long the recording.
const MAX_FRAMES: usize = 120;
/// Other footage has no steps or events to show, so it gets this many besides its key frames.
const MAX_PLAIN_FRAMES: usize = 24;
const MAX_SIDE: u32 = 1280;
/// The rows that are repeated above the picture.
const MAX_NOTABLE: usize = 5;
/// Of the frames, this many at least are spread evenly.
const EVEN_FRAMES: usize = 16;

/// The frame that a row leads to.
fn frame_of(footage: &Footage, analysis: &Analysis, row: &Row) -> usize {
    match row.kind {
        RowKind::Finding(position) => Closeup::frame_inside(footage, analysis, position),
        _ => frame_near(footage, row.end.min(analysis.end)),
    }
}

/// Key frames, then the frames of the rows that matter most, those either side of findings, and an even spread.
fn choose_frames(footage: &Footage, analysis: &Analysis, rows: &[Row]) -> Vec<usize> {
    let all = footage.frames_in(Span { from: Some(analysis.start), to: Some(analysis.end) });
    let mut rows: Vec<_> = rows.iter().collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.weight));
    let sides = analysis
        .findings
        .iter()
        .flat_map(|finding| [frame_near(footage, finding.start).saturating_sub(1), frame_near(footage, finding.end)]);
    let wanted = (analysis.keyframes.iter().map(|key| key.frame))
        .chain(spread(all.clone(), EVEN_FRAMES))
        .chain(rows.iter().map(|row| frame_of(footage, analysis, row)))
        .chain(sides)
        .chain(spread(all.clone(), 3 * EVEN_FRAMES - 2));
    let most = if footage.recording().is_some() { MAX_FRAMES } else { MAX_PLAIN_FRAMES + analysis.keyframes.len() };
    let mut chosen = BTreeSet::new();
    for frame in wanted.filter(|frame| all.contains(frame)) {
        if chosen.len() < most {
            chosen.insert(frame);
        }
    }
    chosen.into_iter().collect()
}

fn class_of(row: &Row) -> &'static str {
    match row.kind {
        RowKind::Finding(_) => "finding",
        RowKind::Step | RowKind::Mark => "step",
        RowKind::Page => "event",
    }
}

fn placed(area: PixelBox, frame: Size) -> String {
    let ([x, y, w, h], across, down) = (area.map(f64::from), f64::from(frame.width), f64::from(frame.height));
    let [left, top, width, height] = [x / across, y / down, w / across, h / down].map(|part| part * 100.0);
    format!("left:{left:.3}%;top:{top:.3}%;width:{width:.3}%;height:{height:.3}%")
}

fn filmstrip(footage: &Footage, analysis: &Analysis, frames: &[usize], cancel: &CancellationToken) -> Result<Markup> {
    let cells = map_frames(footage, frames, cancel, |frame, picture| {
        let time = footage.time_of(frame).max(analysis.start);
        let is_key = analysis.keyframes.iter().any(|key| key.frame == frame);
        let source = image_source("jpeg", &picture.fit_within(MAX_SIDE)?.to_jpeg(80)?);
        Ok(html! {
            button.key[is_key] type="button" tabindex="-1" data-time=(time) data-frame=(frame) {
                img src=(source) alt="" loading="lazy";
                span { (seconds(time)) " s" }
            }
        })
    })?;
    Ok(html! { div #strip { @for cell in cells { (cell) } } })
}

fn track(analysis: &Analysis, rows: &[Row]) -> Markup {
    let percent =
        |time: f64| ((time - analysis.start) / (analysis.end - analysis.start).max(1e-3)).clamp(0.0, 1.0) * 100.0;
    html! {
        div #track {
            @for row in rows.iter().filter(|row| row.kind != RowKind::Page || row.weight >= Weight::Notable) {
                @let (left, right) = (percent(row.time), percent(row.end));
                i class=(class_of(row)) style=(format!("left:{left:.2}%;width:{:.2}%", right - left)) {}
            }
            input #scrub type="range" aria-label="Time" min=(analysis.start) max=(analysis.end) step="any"
                value=(analysis.start);
        }
    }
}

fn timeline(footage: &Footage, analysis: &Analysis, rows: &[Row]) -> Markup {
    html! {
        aside.card {
            header {
                h2 { "Timeline" }
                @for (class, name) in [("finding", "Findings"), ("step", "Steps and marks"), ("event", "Page")] {
                    @if rows.iter().any(|row| class_of(row) == class) {
                        label class=(class) { input type="checkbox" checked data-shows=(class); (name) }
                    }
                }
            }
            ol #rows {
                @for row in rows {
                    @let frame = frame_of(footage, analysis, row);
                    li.(class_of(row)).fault[row.deserves_a_look()] {
                        button type="button" data-start=(row.time) data-frame=(frame)
                            data-time=(footage.time_of(frame).max(row.time)) {
                            time { (seconds(row.time)) } " " span { (row.text) }
                        }
                    }
                }
                @if rows.is_empty() { li.muted.empty { "Nothing changed." } }
            }
        }
    }
}

pub fn page(
    name: &str,
    footage: &Footage,
    analysed: &RegionAnalysis,
    rows: &[Row],
    cancel: &CancellationToken,
) -> Result<String> {
    let (analysis, size) = (&analysed.analysis, footage.size());
    let frames = choose_frames(footage, analysis, rows);
    let strip = filmstrip(footage, analysis, &frames, cancel)?;
    let opening =
        ranked(footage, &analysis.findings).first().map(|&(at, _)| Closeup::frame_inside(footage, analysis, at));
    let notable: Vec<_> = rows.iter().filter(|row| row.deserves_a_look()).collect();
    let body = html! {
        header {
            h1 { (name) }
            div.muted {
                (count(analysis.findings.len(), "finding")) " from " (seconds(analysis.start)) " to "
                (seconds(analysis.end)) " s · " (size.width) "×" (size.height) " · this page holds "
                (frames.len()) " of " (count(analysis.frames, "frame"))
                @if let Some(region) = analysed.region { " · findings are from the region " (box_text(region)) }
            }
            @for warning in &analysis.warnings { p.warning { (warning.message) } }
            @if !notable.is_empty() {
                h2 { "Deserves a look" }
                ul #notable {
                    @for row in notable.iter().take(MAX_NOTABLE) { li { (row.line()) } }
                    @if notable.len() > MAX_NOTABLE { li { "and " (notable.len() - MAX_NOTABLE) " more, in the timeline" } }
                }
            }
        }
        main style=(format!("--shape:{}", f64::from(size.width) / f64::from(size.height))) {
            section.card #player data-opening=(opening.unwrap_or(footage.frame_at(analysis.end))) {
                div #stage {
                    div #screen {
                        img #picture alt="The recording at the chosen time";
                        @for (position, finding) in analysis.findings.iter().enumerate() {
                            @let first = frame_near(footage, finding.start);
                            @let inside = Closeup::frame_inside(footage, analysis, position);
                            @let until = if finding.kind == FindingKind::LastingChange { finding.start } else { finding.end };
                            @let last = frame_near(footage, until).saturating_sub(1).max(inside);
                            div.box hidden data-first=(first.min(inside)) data-last=(last) style=(placed(finding.area, size)) {
                                b { "F" (position + 1) }
                            }
                        }
                    }
                }
                div #controls {
                    button #previous type="button" aria-label="Previous frame" title="Previous frame (←)" { "‹" }
                    button #play type="button" { "Play" }
                    button #next type="button" aria-label="Next frame" title="Next frame (→)" { "›" }
                    output #clock {}
                    label { input #boxes type="checkbox" checked; "Box findings" }
                }
                (track(analysis, rows))
                (strip)
            }
            (timeline(footage, analysis, rows))
        }
    };
    Ok(document(&format!("{name} · clickcast"), include_str!("page.css"), include_str!("page.js"), &body))
}
