//! The views of a recorded orbit, as labelled sheets and times.

use std::{ops::Range, path::PathBuf};

use clickcast_media::{
    footage::Footage,
    output::StagedFolder,
    present::{gallery, seconds},
    scan::{self, frame_changes},
};
use clickcast_model::{
    Error, Result, check,
    evidence::{PixelBox, Span},
    text::plain,
};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::{
    Plan, counting,
    cuts::CutList,
    lines::{self, Run},
    logged,
    plan::View,
    view_match::ViewMatch,
};
use crate::evidence::{Exhibit, MAX_IMAGES, Section};

const COLUMNS: usize = 4;
const PER_SHEET: usize = 16;
const MAX_RANGES: usize = 12;
/// Seconds around a flight's lines in which its cuts may lie, besides its last hold.
const MARGIN: f64 = 2.0;

pub struct Search {
    /// Needed only where the timeline has no lines.
    pub plan: Option<Plan>,
    pub span: Span,
    pub region: Option<PixelBox>,
    pub max_images: usize,
    /// Where files go, and whether to write them even if the reply holds everything.
    pub folder: PathBuf,
    pub always_save: bool,
}

struct Views<'a> {
    footage: &'a Footage,
    plan: Plan,
    views: Vec<View>,
    matches: Vec<ViewMatch>,
    method: String,
}

pub fn sheets(footage: &Footage, search: &Search, cancel: &CancellationToken) -> Result<Vec<Section>> {
    check::range("max_images", search.max_images, 1..=MAX_IMAGES)?;
    let survey = Views::of(footage, search, cancel)?;
    let pages = survey.pages();
    let is_saved = search.always_save || pages.len() > search.max_images;
    let mut folder = is_saved.then(|| StagedFolder::new(&search.folder)).transpose()?;

    let mut sections = vec![Section::Text(survey.summary())];
    for (position, page) in pages.iter().enumerate() {
        let cells: Vec<_> = page.clone().map(|view| (survey.label(view), survey.frame(view))).collect();
        let picture = gallery(footage, &cells, COLUMNS, search.region, cancel)?;
        if let Some(folder) = &mut folder {
            folder.write(&format!("views-{:03}-{:03}.png", page.start + 1, page.end), &picture.to_png()?)?;
        }
        if position < search.max_images {
            sections.push(Section::Exhibit(Exhibit { caption: survey.caption(page.clone(), search.region), picture }));
        }
    }

    let mut closing = Vec::new();
    if let Some(next) = pages.get(search.max_images) {
        closing.push(format!("Left out: the sheets from view {} on.", next.start + 1));
    }
    if let Some(mut folder) = folder {
        folder.write("views.json", format!("{:#}\n", survey.report()).as_bytes())?;
        folder.commit()?;
        closing.push(format!("Every sheet, and views.json: {}", plain(&search.folder.display().to_string())));
    }
    closing.extend((!pages.is_empty()).then(|| "For a view at full size, give its time to frames or zoom.".into()));
    sections.extend((!closing.is_empty()).then(|| Section::Text(closing.join("\n"))));
    Ok(sections)
}

impl<'a> Views<'a> {
    fn of(footage: &'a Footage, search: &Search, cancel: &CancellationToken) -> Result<Self> {
        let cut_list = |from: f64, to: f64, hold: f64| {
            let from = from.max(search.span.from.unwrap_or(footage.start()));
            let to = to.min(search.span.to.unwrap_or(footage.end())).max(from);
            frame_changes(
                footage,
                &scan::Options::within(Span { from: Some(from), to: Some(to) }, search.region),
                cancel,
            )
            .map(|changes| CutList::new(changes, from, to, hold))
        };
        let mut runs = lines::runs(footage.events(), search.span);
        let (plan, matches, method) = if let Some(run) = runs.pop() {
            let Run { plan, lines } = &run;
            let mut method = "by the script's lines and the cuts".to_owned();
            if !runs.is_empty() {
                method += &format!(", in the last of {} orbits (from and to choose another)", runs.len() + 1);
            }
            if search.plan.as_ref().is_some_and(|given| given != plan) {
                method += &format!(". The script flew the plan {plan}, and not the one given");
            }
            let (first, last) = (run.times().into_iter().flatten().fold(f64::MAX, f64::min), lines[lines.len() - 1]);
            let cut_list = cut_list(first - plan.hold - MARGIN, last.arrived + plan.hold + MARGIN, plan.hold)?;
            (plan.clone(), logged::find(&run, &cut_list), method)
        } else {
            let plan = search.plan.clone().ok_or_else(|| {
                Error::usage("the timeline has no lines from an orbit's script, so plan is needed")
                    .hint(format!("Give the code from orbit_plan. The default plan's is {}", Plan::default()))
            })?;
            let cut_list = cut_list(f64::MIN, f64::MAX, plan.hold)?;
            let matches = counting::find(&plan, &cut_list).ok_or_else(|| {
                let cuts = cut_list.cuts.len();
                Error::invalid(format!("no orbit was found: the picture has {cuts} cuts, which do not fit the plan"))
                    .hint("Check that the script ran while recording. roi leaves out what moves beside the viewport.")
            })?;
            (plan, matches, "by counting cuts, since the timeline has no lines from the script".to_owned())
        };
        Ok(Self { footage, views: plan.views(), plan, matches, method })
    }

    fn frame(&self, view: usize) -> Option<usize> {
        self.matches[view].time().map(|time| self.footage.frame_at(time))
    }

    /// A time that gives the view's frame again, though it is rounded.
    fn time(&self, view: usize) -> Option<String> {
        let (time, frame) = (self.matches[view].time()?, self.frame(view)?);
        let next = self.footage.time_of(frame + 1);
        Some(seconds(time.min(next - 0.012).max(self.footage.time_of(frame))))
    }

    /// The views of each sheet that has a picture. A sheet holds whole rows, or an even part of one.
    fn pages(&self) -> Vec<Range<usize>> {
        let (steps, count) = (self.plan.azimuth_steps, self.plan.count());
        let group = steps * (PER_SHEET / steps).max(1);
        let length = group.div_ceil(group.div_ceil(PER_SHEET));
        let pages = (0..count).step_by(group).flat_map(|first| {
            let end = count.min(first + group);
            (first..end).step_by(length).map(move |start| start..end.min(start + length))
        });
        pages.filter(|page| page.clone().any(|view| self.frame(view).is_some())).collect()
    }

    fn label(&self, view: usize) -> String {
        let View { elevation, zoom, .. } = self.views[view];
        let state = match self.matches[view] {
            ViewMatch::Found(_) => "",
            ViewMatch::Inferred(..) => " INFERRED",
            ViewMatch::Missing(_) => " MISSING",
        };
        format!("{}{state} {} · el {elevation}° · {zoom}x", view + 1, self.views[view].facing())
    }

    fn caption(&self, page: Range<usize>, region: Option<PixelBox>) -> String {
        let crop = region.map(|[x, y, w, h]| format!(", CROP [{x},{y},{w},{h}]")).unwrap_or_default();
        let heading = format!("Views {}-{}{crop}, at seconds:", page.start + 1, page.end);
        let times: Vec<_> = page.filter_map(|view| Some(format!("{}={}", view + 1, self.time(view)?))).collect();
        format!("{heading} {}", times.join(" "))
    }

    fn summary(&self) -> String {
        let found = self.matches.iter().filter(|matched| matches!(matched, ViewMatch::Found(_))).count();
        let mut lines = vec![format!("Found {found} of {} views, {}.", self.views.len(), self.method)];
        let mut notes: Vec<((&str, String), Vec<usize>)> = Vec::new();
        for (view, matched) in self.matches.iter().enumerate() {
            let note = match matched {
                ViewMatch::Found(_) => continue,
                ViewMatch::Inferred(_, basis) => ("Inferred", basis.to_string()),
                ViewMatch::Missing(reason) => ("Missing", reason.to_string()),
            };
            match notes.iter_mut().find(|(known, _)| *known == note) {
                Some((_, views)) => views.push(view + 1),
                None => notes.push((note, vec![view + 1])),
            }
        }
        lines.extend(notes.iter().map(|((state, why), views)| format!("{state} {}: {why}.", ranges(views))));
        lines.push("Labels give the view, the target's own side or the azimuth, the elevation and the zoom.".into());
        lines.join("\n")
    }

    fn report(&self) -> Value {
        let entry = |(at, view): (usize, &View)| {
            let (status, why) = match self.matches[at] {
                ViewMatch::Found(_) => ("found", Value::Null),
                ViewMatch::Inferred(_, basis) => ("inferred", json!(basis)),
                ViewMatch::Missing(reason) => ("missing", json!(reason)),
            };
            json!({
                "view": at + 1, "facing": view.facing(),
                "azimuth": view.azimuth, "elevation": view.elevation, "zoom": view.zoom,
                "status": status, "why": why,
                "time": self.time(at).and_then(|time| time.parse::<f64>().ok()), "frame": self.frame(at),
            })
        };
        json!({ "plan": self.plan.to_string(), "views": self.views.iter().enumerate().map(entry).collect::<Value>() })
    }
}

/// As in `2-8, 10`.
fn ranges(numbers: &[usize]) -> String {
    let runs = numbers.chunk_by(|a, b| a + 1 == *b);
    let mut named: Vec<_> = runs
        .map(|run| if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() })
        .collect();
    if named.len() > MAX_RANGES {
        named.truncate(MAX_RANGES);
        named.push(format!("and more, {} in all", numbers.len()));
    }
    named.join(", ")
}
