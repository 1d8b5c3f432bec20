//! Evidence as a reply to a model: a few pictures and a timeline, within a budget, and with no verdict.

use clickcast_media::{
    Picture,
    footage::Footage,
    present::{Closeup, SheetOptions, frame_near, seconds, share, sheet, still, tokens},
};
use clickcast_model::{
    Result, check,
    evidence::{Analysis, FindingKind, PixelBox, Span},
    text::{count, cut, plain},
    timeline::EventKind,
};
use tokio_util::sync::CancellationToken;

use super::{
    Region,
    moment::Moment,
    region,
    region_analysis::RegionAnalysis,
    timeline::{self, Row, RowKind, Weight, box_text},
    timeline_text,
};

pub const MAX_IMAGES: usize = 6;
const KEYFRAMES: usize = 12;
/// In tokens, for all the pictures of a reply.
pub const PICTURE_BUDGET: usize = 3400;
/// In characters.
const TIMELINE_BUDGET: usize = 3600;
/// A brief reply has this many tokens in all, of which its timeline has at most this many characters.
const BRIEF_TOKENS: usize = 1450;
const BRIEF_TIMELINE: usize = 1200;
const MIN_BRIEF_SHEET: usize = 700;
/// With steps to tell the rest, fewer and larger cells are worth more. Other footage is told by its pictures alone.
const BRIEF_KEYFRAMES: [usize; 2] = [6, 8];
const CHARACTERS_PER_TOKEN: f64 = 3.5;
pub const MAX_WARNINGS: usize = 8;
/// A smaller still would add little to the sheet.
const MIN_STILL_TOKENS: usize = 600;
/// Pixels of the sheet per CSS pixel, from which its text can be read.
const LEGIBLE_SCALE: f64 = 0.7;
/// As a share of the frame.
const TINY_SHARE: f64 = 0.01;
/// Seconds either side of a moment whose events are listed with it.
const NEARBY: f64 = 0.5;

#[derive(Debug, Clone, Default)]
pub struct Question {
    pub span: Span,
    /// Times or marks. With any, the reply is their stills instead of an overview.
    pub at: Vec<Moment>,
    pub roi: Option<Region>,
    pub rubric: String,
    /// Without it, an overview is brief: one picture and a short timeline.
    pub max_images: Option<usize>,
}

/// A picture, and the words that come before it.
pub struct Exhibit {
    pub caption: String,
    pub picture: Picture,
}

/// A part of what evidence, a review or an orbit has to show, in reading order.
pub enum Section {
    Text(String),
    Exhibit(Exhibit),
}

impl Exhibit {
    fn still(picture: &Picture, time: f64, about: &str, region: Option<PixelBox>, budget: usize) -> Result<Self> {
        let label = format!("{} s{about}", seconds(time));
        let (picture, scale) = still(picture, region, &label, budget)?;
        let view = region.map_or("Still".into(), crop_name);
        let shrunk = if scale < 1.0 { format!(", at {:.0}% size", scale * 100.0) } else { String::new() };
        Ok(Self { caption: format!("{view} at {label}{shrunk}:"), picture })
    }
}

pub fn present(footage: &Footage, question: &Question, cancel: &CancellationToken) -> Result<Vec<Section>> {
    question.max_images.map(|most| check::range("max_images", most, 1..=MAX_IMAGES)).transpose()?;
    let (mut opening, exhibits, closing) = match question.max_images {
        _ if !question.at.is_empty() => moments(footage, question, cancel)?,
        None => brief(footage, question, cancel)?,
        Some(max_images) => overview(footage, question, max_images, cancel)?,
    };
    if !question.rubric.trim().is_empty() {
        let lines: Vec<_> = question.rubric.trim().lines().map(plain).collect();
        opening.push(format!("Rubric, for you to judge: {}", lines.join("\n  ")));
    }
    let mut sections = vec![Section::Text(opening.join("\n"))];
    sections.extend(exhibits.into_iter().map(Section::Exhibit));
    sections.extend((!closing.is_empty()).then(|| Section::Text(closing.join("\n"))));
    Ok(sections)
}

/// The lines before the pictures, the pictures, and the lines after them.
type Parts = (Vec<String>, Vec<Exhibit>, Vec<String>);

fn crop_name(region: PixelBox) -> String {
    format!("CROP [{}]", box_text(region))
}

fn opening(footage: &Footage, RegionAnalysis { analysis, region, .. }: &RegionAnalysis) -> Vec<String> {
    let size = footage.size();
    let mut opening = vec![format!(
        "Evidence from {} to {} s: {} in {} of {}x{}.",
        seconds(analysis.start),
        seconds(analysis.end),
        count(analysis.findings.len(), "finding"),
        count(analysis.frames, "frame"),
        size.width,
        size.height
    )];
    opening.extend(region.map(|region| format!("{}: the rest of the frame is not shown.", crop_name(region))));
    let warnings = analysis.warnings.iter().take(MAX_WARNINGS);
    opening.extend(warnings.map(|warning| format!("Warning: {}", plain(&cut(&warning.message, 200)))));
    let omitted = analysis.warnings.len().saturating_sub(MAX_WARNINGS);
    opening.extend(
        (omitted > 0).then(|| format!("And {}; a shorter stretch shows them.", count(omitted, "more warning"))),
    );
    opening
}

fn sheet_exhibit(footage: &Footage, analysis: &Analysis, options: SheetOptions) -> Result<Exhibit> {
    let of = options.region.map(|region| format!(" of {}", crop_name(region))).unwrap_or_default();
    let crops = if options.crops_cells { "; amber cells are crops" } else { "" };
    let caption = format!("Sheet{of}, in reading order. Magenta boxes are ours, and mark findings{crops}:");
    Ok(Exhibit { caption, picture: sheet(footage, analysis, options)? })
}

/// One picture, cropped to what changed, and a short timeline.
fn brief(footage: &Footage, question: &Question, cancel: &CancellationToken) -> Result<Parts> {
    let has_steps = footage.events().iter().any(|event| matches!(event.kind, EventKind::Step { .. }));
    let keyframes = BRIEF_KEYFRAMES[usize::from(!has_steps)];
    let analysed = RegionAnalysis::of(footage, question.span, question.roi, keyframes, cancel)?;
    let (analysis, mut opening) = (&analysed.analysis, opening(footage, &analysed));
    let mut closing = timeline_text::lines(&analysed.rows(footage), BRIEF_TIMELINE);
    if analysis.findings.is_empty() {
        let within = analysed.region.map(|region| format!(" in [{}]", box_text(region))).unwrap_or_default();
        let quiet =
            format!("No change on screen{within} from {} to {} s.", seconds(analysis.start), seconds(analysis.end));
        opening.splice(..=usize::from(analysed.region.is_some()), [quiet]);
        return Ok((opening, Vec::new(), closing));
    }
    closing.push("More: at=[seconds or marks] for stills, roi=\"x,y,w,h\" to crop, max_images=6 for detail.".into());
    let characters: usize = opening.iter().chain(&closing).map(|line| line.chars().count() + 1).sum();
    let budget = BRIEF_TOKENS.saturating_sub((characters as f64 / CHARACTERS_PER_TOKEN) as usize).max(MIN_BRIEF_SHEET);
    let region = analysed.region.or_else(|| region::around(&analysis.findings, footage.size()).ok());
    let options = SheetOptions { region, budget, crops_cells: true };
    Ok((opening, vec![sheet_exhibit(footage, analysis, options)?], closing))
}

fn overview(footage: &Footage, question: &Question, max_images: usize, cancel: &CancellationToken) -> Result<Parts> {
    let analysed = RegionAnalysis::of(footage, question.span, question.roi, KEYFRAMES, cancel)?;
    let (analysis, opening) = (&analysed.analysis, opening(footage, &analysed));
    let mut exhibits = vec![sheet_exhibit(footage, analysis, SheetOptions::of(analysed.region))?];
    let mut pictured = add_details(footage, &analysed, max_images, &mut exhibits)?;
    pictured.extend(analysis.keyframes.iter().flat_map(|key| &key.findings));

    let rows = analysed.rows(footage);
    let mut closing = timeline_text::lines(&rows, TIMELINE_BUDGET);
    let unpictured = |row: &Row| match row.kind {
        RowKind::Finding(at) if !pictured.contains(&at) && analysis.findings[at].kind != FindingKind::Scroll => {
            Some((at, row.time, row.weight))
        }
        _ => None,
    };
    let mut unseen: Vec<_> = rows.iter().filter_map(unpictured).collect();
    unseen.sort_by_key(|&(.., weight)| std::cmp::Reverse(weight));
    if !unseen.is_empty() {
        let name = |&(at, time, _): &(usize, f64, Weight)| format!("F{} at {}", at + 1, seconds(time));
        let names: Vec<_> = unseen.iter().take(5).map(name).collect();
        let more = if unseen.len() > names.len() { format!(" and {} more", unseen.len() - 5) } else { String::new() };
        closing.push(format!("Not pictured: {}{more}.", names.join(", ")));
    }
    closing.push("For any moment at full size, pass at=[seconds or marks]; add roi=\"x,y,w,h\" to crop.".into());
    Ok((opening, exhibits, closing))
}

/// Adds what the sheet is too small to show, most needed first, and gives the findings that it covered.
fn add_details(
    footage: &Footage,
    analysed: &RegionAnalysis,
    max_images: usize,
    exhibits: &mut Vec<Exhibit>,
) -> Result<Vec<usize>> {
    let RegionAnalysis { analysis, region, .. } = analysed;
    let is_legible = SheetOptions::of(*region).scale(footage, analysis) * footage.scale() >= LEGIBLE_SCALE;
    // Lasting changes show on the sheet or in the last frame, so only tiny ones need a close-up.
    let (brief, lasting): (Vec<_>, Vec<_>) =
        timeline::ranked(footage, &analysis.findings).into_iter().partition(|&(_, weight)| weight >= Weight::Notable);
    let tiny =
        lasting.into_iter().filter(|&(at, _)| share(analysis.findings[at].area, footage.size()) < TINY_SHARE).take(2);
    let mut wanted: Vec<_> = brief.iter().copied().chain(tiny).map(Some).collect();
    // `None` stands for the last frame.
    wanted.insert(brief.len().min(2), None);

    let (mut pictured, mut stills) = (Vec::new(), Vec::new());
    for choice in wanted {
        let position = choice.map(|(at, _)| at);
        let spent: usize = exhibits.iter().map(|exhibit| tokens(exhibit.picture.size())).sum();
        let left = PICTURE_BUDGET.saturating_sub(spent);
        if exhibits.len() >= max_images {
            break;
        }
        let (frame, time, about) = match choice {
            None => (footage.frame_at(analysis.end), analysis.end, ", the end".to_owned()),

            Some((at, weight)) => {
                let is_small = share(analysis.findings[at].area, footage.size()) < 0.25;
                if let Some(closeup) =
                    Closeup::of(footage, analysis, at).filter(|plan| is_small && plan.tokens() <= left)
                {
                    let names: Vec<_> = closeup.moments.iter().map(|moment| moment.0).collect();
                    let area = box_text(closeup.region);
                    let caption = format!("CROP [{area}] of F{}, native size, {}:", at + 1, names.join("/"));
                    exhibits.push(Exhibit { caption, picture: closeup.draw(footage)? });
                    pictured.push(at);
                    continue;
                }
                if weight < Weight::Notable {
                    continue;
                }
                let frame = Closeup::frame_inside(footage, analysis, at);
                (frame, footage.time_of(frame), format!(", during F{}", at + 1))
            }
        };
        let is_on_sheet = analysis.keyframes.iter().any(|key| key.frame == frame) || analysis.findings.is_empty();
        if left < MIN_STILL_TOKENS || stills.contains(&frame) || (is_legible && is_on_sheet) {
            continue;
        }
        for picture in footage.pictures(&[frame])? {
            // One still must not use up the room of the close-ups that follow it.
            let budget = MIN_STILL_TOKENS.max(if position.is_some() { left / 2 } else { left * 2 / 3 });
            if !picture.is_blank() {
                exhibits.push(Exhibit::still(&picture, time, &about, *region, budget)?);
                pictured.extend(position);
            }
        }
        stills.push(frame);
    }
    Ok(pictured)
}

fn moments(footage: &Footage, question: &Question, cancel: &CancellationToken) -> Result<Parts> {
    let times: Vec<_> = question.at.iter().map(|at| at.time_within(footage)).collect::<Result<_>>()?;
    let (times, later) = times.split_at(times.len().min(question.max_images.unwrap_or(MAX_IMAGES)));
    let mut opening =
        vec![format!("The recording runs from {} to {} s.", seconds(footage.start()), seconds(footage.end()))];
    let region = match question.roi {
        Some(Region::Auto) => {
            let from = times.iter().copied().reduce(f64::min).map(|time| (time - NEARBY).max(footage.start()));
            let to = times.iter().copied().reduce(f64::max).map(|time| (time + NEARBY).min(footage.end()));
            let region = RegionAnalysis::of(footage, Span { from, to }, question.roi, KEYFRAMES, cancel)?.region;
            opening.extend(region.is_none().then(|| "roi auto did not crop: no one small region changed then.".into()));
            region
        }
        roi => Region::crop(roi, footage.size())?,
    };
    let frames: Vec<_> = times.iter().map(|&time| frame_near(footage, time)).collect();
    let pictures = footage.pictures(&frames)?;
    let mut exhibits = Vec::new();
    for (position, (&time, picture)) in times.iter().zip(&pictures).enumerate() {
        match pictures[..position].iter().position(|earlier| earlier == picture) {
            Some(same) => {
                opening.push(format!("{} s is the same picture as {} s.", seconds(time), seconds(times[same])))
            }
            None => exhibits.push(Exhibit::still(picture, time, "", region, usize::MAX)?),
        }
    }

    let is_near = |start: f64, end: f64| times.iter().any(|time| start <= time + NEARBY && end >= time - NEARBY);
    let mut closing = timeline_text::lines(&timeline::rows(footage, &[], is_near), TIMELINE_BUDGET);
    if let Some(&next) = later.first() {
        let (left_out, next) = (count(later.len(), "moment"), seconds(next));
        closing.push(format!("Left out: the last {left_out} of at, from {next} s. Ask for them in another call."));
    }
    Ok((opening, exhibits, closing))
}
