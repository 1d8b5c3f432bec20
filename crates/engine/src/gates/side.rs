//! One of the two runs that `diff` compares: where its frames are, and what in them cannot be compared.

use std::path::{Component, Path, PathBuf};

use clickcast_media::tiles::area_of;
use clickcast_model::{
    Result,
    evidence::{FindingKind, PixelBox},
    gates::StillNotes,
    geometry::{Rect, Size},
    sidecar::Sidecar,
    timeline::EventKind,
};

use super::{burnt_in, load_sidecar};

/// Seconds by which motion may seem to stop before a step's end and still be going on.
const MOTION_LAG: f64 = 0.3;

pub struct Side {
    pub path: PathBuf,
    pub sidecar: Sidecar,
}

fn overlap(a: PixelBox, b: PixelBox) -> bool {
    area_of(a).overlaps(area_of(b))
}

impl Side {
    pub fn load(path: &str) -> Result<Self> {
        Ok(Self { path: path.into(), sidecar: load_sidecar(Path::new(path))? })
    }

    /// Only Python clickcast writes no timeline.
    pub fn is_pythons(&self) -> bool {
        self.sidecar.timeline.is_none()
    }

    /// A step's settled frame, if the file is there.
    pub fn frame(&self, position: usize) -> Option<PathBuf> {
        let name = self.sidecar.steps[position].frames.last()?.replace('\\', "/");
        let (name, folder) = (Path::new(&name), self.path.parent()?);
        if !name.components().all(|part| matches!(part, Component::Normal(_))) {
            return None;
        }
        let media = &self.sidecar.media;
        let reel = Path::new(&media.path);
        let beside = media.path.rsplit(['/', '\\']).find(|part| !part.is_empty()).map(|last| folder.join(last));
        // Copies come before the absolute path, where a later run may have put its own frames.
        let reels = [Some(self.path.with_extension("")), beside, reel.is_absolute().then(|| reel.into())];
        let reels = reels.into_iter().flatten().filter(|_| media.format == "frames" && self.is_pythons());
        let renamed = self.path.with_extension("frames").join(name.file_name()?);
        let others = [renamed, folder.join(name), folder.join("frames").join(name)];
        reels.map(|reel| reel.join(name)).chain(others).find(|path| path.is_file())
    }

    /// Boxes of the page in the frame's pixels, with a pixel to spare for soft edges.
    fn noted(&self, position: usize, pick: fn(&StillNotes) -> &Vec<Rect>) -> Vec<PixelBox> {
        let Some(timeline) = &self.sidecar.timeline else { return Vec::new() };
        let pixels = |&Rect { x, y, width, height }: &Rect| {
            let [left, top] = [x, y].map(|edge| (edge * timeline.scale - 1.0).floor() as u32);
            let [right, bottom] = [x + width, y + height].map(|edge| (edge * timeline.scale + 1.0).ceil() as u32);
            [left, top, right.saturating_sub(left), bottom.saturating_sub(top)]
        };
        timeline.stills.iter().filter(|notes| notes.step == position).flat_map(pick).map(pixels).collect()
    }

    /// What was still moving in the frame: by the page's word, or by the film's, as for a canvas or a GIF.
    fn moving(&self, position: usize) -> Vec<PixelBox> {
        let Some(timeline) = &self.sidecar.timeline else { return Vec::new() };
        let end = timeline.events.iter().find_map(|event| match event.kind {
            EventKind::Step { end, .. } if event.step == Some(position) => Some(end),
            _ => None,
        });
        let held = self.noted(position, |notes| &notes.held);
        let filmed = timeline.findings.iter().filter(|finding| {
            finding.kind == FindingKind::ContinuousMotion
                && end.is_some_and(|end| finding.start - MOTION_LAG <= end && end <= finding.end + MOTION_LAG)
                && !held.iter().any(|&held| overlap(held, finding.area))
        });
        filmed.map(|finding| finding.area).chain(self.noted(position, |notes| &notes.moving)).collect()
    }
}

/// What to leave out when comparing a step of each side.
pub fn left_out(steps: [(&Side, usize); 2], frame: Size, exclude_overlays: bool) -> Vec<PixelBox> {
    let mut boxes: Vec<_> =
        steps.iter().flat_map(|(side, position)| side.noted(*position, |notes| &notes.ignored)).collect();
    let moving = steps.map(|(side, position)| side.moving(position));
    let overlays = steps.map(|(side, position)| {
        if exclude_overlays && side.is_pythons() {
            burnt_in::overlays(&side.sidecar, position, frame)
        } else {
            Vec::new()
        }
    });
    for (own, other) in [(0, 1), (1, 0)] {
        // Motion on one side alone, such as a spinner that never ended, is a difference. Python's side cannot say.
        let on_both =
            |place: &&PixelBox| steps[other].0.is_pythons() || moving[other].iter().any(|&twin| overlap(**place, twin));
        boxes.extend(moving[own].iter().filter(on_both));
        let unlike = overlays[own].iter().filter(|overlay| !overlays[other].contains(overlay));
        boxes.extend(unlike.flat_map(|overlay| &overlay.boxes));
    }
    boxes.sort_unstable();
    boxes.dedup();
    boxes
}
