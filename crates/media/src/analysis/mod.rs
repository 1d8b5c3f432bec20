//! Finding what happened in footage. `docs/analysis.md` describes the method.

mod blanks;
mod brief;
mod brief_text;
mod codec_noise;
mod episodes;
mod expected;
mod feedback;
mod follow;
mod hitches;
mod keyframes;
mod motions;
mod notes;
mod pointer;
mod scene;
mod series;
mod states;
mod tracks;
mod transitions;
mod warnings;

use clickcast_model::{
    Result,
    evidence::{Analysis, PixelBox, Span, Warning},
};
use tokio_util::sync::CancellationToken;

use self::{episodes::Episode, pointer::Pointer, scene::Scene, states::State};
use crate::{
    footage::Footage,
    scan::{self, Scan},
};

pub use feedback::is_feedback;
pub use follow::{Following, follow};
pub use scene::LAG;

const MAX_FINDINGS: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Options {
    pub span: Span,
    /// Only changes in this part of the picture count.
    pub region: Option<PixelBox>,
    pub max_keyframes: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { span: Span::default(), region: None, max_keyframes: 8 }
    }
}

pub fn analyze(footage: &Footage, options: &Options, cancel: &CancellationToken) -> Result<Analysis> {
    let scan = Scan::new(footage, &scan::Options::within(options.span, options.region), cancel)?;
    Ok(conclude(footage, &scan, options.max_keyframes))
}

/// The analysis of a scan of `footage`.
pub fn conclude(footage: &Footage, scan: &Scan, max_keyframes: usize) -> Analysis {
    let scene = Scene::new(footage, scan);
    let (mut episodes, states) = find(&scene);
    let mut warnings = warnings::of(&scene, &episodes);
    if episodes.len() > MAX_FINDINGS {
        warnings.push(Warning::capture(format!(
            "{} lesser findings are left out. Analyse a shorter span to see them.",
            episodes.len() - MAX_FINDINGS
        )));
        episodes.sort_by_key(|episode| std::cmp::Reverse((episode.attention, episode.pixels)));
        episodes.truncate(MAX_FINDINGS);
        episodes.sort_by(|a, b| a.start.total_cmp(&b.start));
    }
    let mut keyframes = keyframes::choose(&scene, &states, &episodes, max_keyframes);
    keyframes.iter_mut().for_each(|keyframe| keyframe.frame += scan.first);
    let findings = episodes.iter().map(|episode| notes::finding(&scene, episode)).collect();
    Analysis { start: scan.start, end: scan.end, frames: scene.frames(), findings, keyframes, warnings }
}

/// The episodes in order of time, and the states. Each stage takes what it explains, and leaves the rest to the next.
fn find(scene: &Scene) -> (Vec<Episode>, Vec<State>) {
    let (pointer, changes) = Pointer::separate(scene);
    let mut tracks = codec_noise::remove(scene, tracks::link(scene, &changes));
    tracks.retain(|track| !pointer.explains(scene, track));
    let (motions, tracks) = motions::separate(scene, hitches::rejoin(scene, tracks));
    let (series, tracks) = series::separate(scene, tracks);
    let steps = tracks::steps(tracks);
    let states = states::cut(scene, steps.iter().chain(&motions.foreground));

    let (mut episodes, mut steps) = brief::separate(scene, &pointer, steps);
    brief_text::add(scene, &mut episodes, &mut steps);
    let mut parts: Vec<_> = steps.iter().map(|step| Episode::of_step(scene, step)).collect();
    parts.extend(motions.foreground.iter().map(|track| motions::episode(scene, track)));
    parts.extend(series.runs);
    blanks::add(scene, &mut episodes, &mut parts);
    let detail = transitions::detail_limit(scene, parts.iter().chain(&episodes));
    expected::demote(scene, &pointer, &mut episodes, &mut parts, detail);
    let ordinary = transitions::group(scene, &pointer, parts, &episodes, detail);
    episodes.extend(ordinary);

    episodes.extend(motions.background.iter().map(|track| motions::episode(scene, track)));
    episodes.extend(series.tickers);
    episodes.extend(motions.foreground.iter().chain(&motions.background).flat_map(|track| hitches::find(scene, track)));
    if episodes.is_empty() {
        episodes.extend(pointer.episode(scene));
    }
    episodes.sort_by(|a, b| a.start.total_cmp(&b.start));
    (episodes, states)
}
