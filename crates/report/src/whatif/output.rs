//! `whatif`'s result as a few lines, a sheet, a page and JSON.

use std::{
    collections::{HashSet, VecDeque},
    path::Path,
};

use clickcast_media::{Picture, output::StagedFolder, present::picture_gallery};
use clickcast_model::{
    Error, Result,
    text::{count, cut, plain},
    whatif::{Fault, WhatifFinding, WhatifOutcome},
};
use maud::{PreEscaped, html};

use crate::html::{document, image_source};

const STYLE: &str = concat!(
    include_str!("../change_report.css"),
    ".cells { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(520px, 100%), 1fr)); gap: 0 12px; }",
    ".found { color: var(--bad); }",
);
/// With the summary's lines, the sheet has to fit a reply of 2,500 tokens.
const SHEET_TOKENS: usize = 1500;
const MAX_SHEET_CELLS: usize = 12;
const MAX_SUMMARY_CHARACTERS: usize = 2400;
const MAX_UNTRIED_LINES: usize = 4;
const JPEG_QUALITY: u8 = 85;

/// One rerun's outcome.
pub struct Cell {
    pub title: String,
    /// Its problems, each with the name of its scenario's file.
    pub problems: Vec<(String, String)>,
    /// Equal for outcomes that look the same.
    pub look: String,
    pub png: Vec<u8>,
}

pub struct Written<'a> {
    pub folder: &'a Path,
    pub name: &'a str,
    pub cells: Vec<Cell>,
    /// Each scenario's file name and text.
    pub scenarios: Vec<(String, String)>,
}

fn file_name(path: &str) -> String {
    Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A heading for each request, and a line for each set of faults. Requests of one step that fare alike share them.
fn finding_lines(findings: &[WhatifFinding]) -> Vec<String> {
    fn outcome(own: &[WhatifFinding]) -> Vec<(usize, &[Fault], &str)> {
        own.iter().map(|finding| (finding.step, &*finding.faults, &*finding.message)).collect()
    }
    let mut lines = Vec::new();
    let mut requests: VecDeque<_> = findings.chunk_by(|a, b| (&a.request, a.step) == (&b.request, b.step)).collect();
    while let Some(own) = requests.pop_front() {
        let others: VecDeque<_>;
        (others, requests) = requests.into_iter().partition(|other| outcome(other) == outcome(own));
        lines.push(plain(&format!("{}, in step {} ({})", own[0].request, own[0].step, cut(&own[0].caption, 40))));
        for alike in own.chunk_by(|a, b| a.faults == b.faults) {
            let faults: Vec<_> = alike[0].faults.iter().map(ToString::to_string).collect();
            let messages: Vec<_> = alike.iter().map(|finding| finding.message.as_str()).collect();
            lines.push(format!("  {}: {} [{}]", faults.join(", "), messages.join("; "), file_name(&alike[0].scenario)));
        }
        if !others.is_empty() {
            let names: Vec<_> = others.iter().map(|other| other[0].request.as_str()).collect();
            lines.push(format!("  the same for {} more: {}", names.len(), cut(&names.join(", "), 160)));
        }
    }
    lines
}

pub fn summary(WhatifOutcome { findings, requests, reruns, untried, .. }: &WhatifOutcome) -> Vec<String> {
    let tried = format!("{} of {}", count(*reruns, "rerun"), count(requests.len(), "data request"));
    let headline = match findings.len() {
        0 if *reruns == 0 => "nothing was tried".into(),
        0 => format!("nothing found in {tried}"),
        found => format!("{} in {tried}", count(found, "finding")),
    };
    let (mut lines, mut length) = (finding_lines(findings), 0);
    let fitting = lines.iter().take_while(|line| (length += line.len(), length <= MAX_SUMMARY_CHARACTERS).1).count();
    if !lines.split_off(fitting).is_empty() {
        lines.push("and more, in the report".into());
    }
    lines.extend(untried.iter().take(MAX_UNTRIED_LINES).map(|line| format!("not tried: {}", cut(line, 220))));
    lines.extend(
        (untried.len() > MAX_UNTRIED_LINES)
            .then(|| format!("not tried: {} more, in the report", untried.len() - MAX_UNTRIED_LINES)),
    );
    [vec![headline], lines].concat()
}

fn page(outcome: &WhatifOutcome, name: &str, cells: &[(Cell, Vec<u8>)]) -> String {
    let title = format!("{name}: {}", outcome.summary[0]);
    let body = html! {
        h1 { (title) }
        p.muted { "Data requests: " (outcome.requests.join(", ")) }
        @for line in &outcome.untried { p.warning { "Not tried: " (line) } }
        .cells {
            @for (cell, jpeg) in cells {
                section.card {
                    h2 { (cell.title) }
                    @for (message, file) in &cell.problems { p.found { (message) " · " a href={ "./" (file) } { (file) } } }
                    @if cell.problems.is_empty() { p.muted { "Nothing found" } }
                    // Base64 holds nothing to escape, and is most of the page.
                    figure { .frame { img alt="The page" src=(PreEscaped(image_source("jpeg", jpeg))); } }
                }
            }
        }
    };
    document(&title, STYLE, "", &body)
}

/// Writes the folder, and gives the outcome with the paths of its files.
pub fn write(
    mut outcome: WhatifOutcome,
    Written { folder, name, mut cells, scenarios }: Written,
) -> Result<WhatifOutcome> {
    let mut staged = StagedFolder::new(folder)?;
    cells.sort_by_key(|cell| cell.problems.is_empty());
    let (mut looks, mut on_sheet, mut on_page) = (HashSet::new(), Vec::new(), Vec::new());
    for cell in cells {
        let is_new = looks.insert(cell.look.clone());
        if is_new || !cell.problems.is_empty() {
            let picture = Picture::from_png(&cell.png)?;
            let jpeg = picture.to_jpeg(JPEG_QUALITY)?;
            if is_new && on_sheet.len() < MAX_SHEET_CELLS {
                let verdict = cell.problems.first().map_or("OK", |(_, file)| file.trim_end_matches(".yml"));
                on_sheet.push((format!("{verdict}, {}", cell.title), picture));
            }
            on_page.push((cell, jpeg));
        }
    }
    let path = |file: &str| folder.join(file).display().to_string();
    if !on_sheet.is_empty() {
        staged.write("sheet.png", &picture_gallery(on_sheet, SHEET_TOKENS)?.to_png()?)?;
        outcome.sheet = Some(path("sheet.png"));
    }
    outcome.report = path("index.html");
    scenarios.iter().try_for_each(|(file, text)| staged.write(file, text.as_bytes()))?;
    staged.write("index.html", page(&outcome, name, &on_page).as_bytes())?;
    staged.write("whatif.json", &serde_json::to_vec_pretty(&outcome).map_err(Error::internal)?)?;
    staged.commit().map(|_| outcome)
}
