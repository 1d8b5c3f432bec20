//! One of the two runs that `diff` compares: where its frames are, and what in them cannot be compared.

use std::path::{Component, Path, PathBuf};

use clickcast_media::area::{area_of, box_of};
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
/// A canvas in which the film shows motion in more than this share is left out as a whole.
const MOVING_CANVAS_SHARE: f64 = 0.25;
/// In place of a settled frame's `png`.
pub const STEADY_EXTENSION: &str = "steady.png";

pub struct Side {
    pub path: PathBuf,
    pub sidecar: Sidecar,
}

fn overlap(a: PixelBox, b: PixelBox) -> bool {
    area_of(a).overlaps(area_of(b))
}

fn shared(a: PixelBox, b: PixelBox) -> Option<PixelBox> {
    overlap(a, b).then(|| box_of(area_of(a).intersection(area_of(b))))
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

    /// The step's second picture and what it covers, if there is one beside `frame`.
    pub fn steady(&self, position: usize, frame: &Path) -> Option<(PathBuf, Vec<PixelBox>)> {
        let (path, covered) = (frame.with_extension(STEADY_EXTENSION), self.noted(position, |notes| &notes.covered));
        (!covered.is_empty() && path.is_file()).then_some((path, covered))
    }

    /// Where the film shows motion going on as the step ends.
    fn filmed_motion(&self, position: usize) -> Vec<PixelBox> {
        let Some(timeline) = &self.sidecar.timeline else { return Vec::new() };
        let ends = timeline.events.iter().filter(|event| event.step == Some(position));
        let ends = ends.filter_map(|event| match event.kind {
            EventKind::Step { end, .. } => Some(end),
            EventKind::FilmBreak { .. } => Some(event.time),
            _ => None,
        });
        let filmed = timeline.findings.iter().filter(|finding| {
            finding.kind == FindingKind::ContinuousMotion
                && ends.clone().any(|end| finding.start - MOTION_LAG <= end && end <= finding.end + MOTION_LAG)
        });
        filmed.map(|finding| finding.area).collect()
    }

    /// What was still moving in the frame: by the page's word, or by the film's, as for a canvas or a GIF.
    fn moving(&self, position: usize) -> Vec<PixelBox> {
        let mut moving = self.noted(position, |notes| &notes.moving);
        let (held, covered) = (self.noted(position, |notes| &notes.held), self.noted(position, |notes| &notes.covered));
        let mut filmed = Vec::new();
        for place in self.filmed_motion(position) {
            // The film's box also holds whatever stands between and around the elements that move.
            filmed.extend(covered.iter().filter_map(|&element| shared(place, element)));
            if !held.iter().chain(&covered).chain(&moving).any(|&element| overlap(place, element)) {
                filmed.push(place);
            }
        }
        let pixels = |[.., width, height]: PixelBox| f64::from(width) * f64::from(height);
        for canvas in self.noted(position, |notes| &notes.redrawn) {
            let in_motion: f64 = filmed.iter().filter_map(|&place| shared(place, canvas)).map(pixels).sum();
            if in_motion == 0.0 || in_motion > pixels(canvas) * MOVING_CANVAS_SHARE {
                moving.push(canvas);
            }
        }
        [moving, filmed].concat()
    }
}

/// What moves in a step of both sides. Motion on one side alone, such as a spinner that never ended, is a difference.
pub fn moving_in_both(steps: [(&Side, usize); 2]) -> Vec<PixelBox> {
    let moving = steps.map(|(side, position)| side.moving(position));
    let mut boxes = Vec::new();
    for (own, other) in [(0, 1), (1, 0)] {
        // Python's side cannot say.
        let on_both =
            |place: &&PixelBox| steps[other].0.is_pythons() || moving[other].iter().any(|&twin| overlap(**place, twin));
        boxes.extend(moving[own].iter().filter(on_both));
    }
    boxes
}

/// What the scenario of either side ignores, and the overlays that differ.
pub fn ignored(steps: [(&Side, usize); 2], frame: Size, exclude_overlays: bool) -> Vec<PixelBox> {
    let mut boxes: Vec<_> =
        steps.iter().flat_map(|(side, position)| side.noted(*position, |notes| &notes.ignored)).collect();
    let overlays = steps.map(|(side, position)| {
        if exclude_overlays && side.is_pythons() {
            burnt_in::overlays(&side.sidecar, position, frame)
        } else {
            Vec::new()
        }
    });
    for (own, other) in [(0, 1), (1, 0)] {
        let unlike = overlays[own].iter().filter(|overlay| !overlays[other].contains(overlay));
        boxes.extend(unlike.flat_map(|overlay| &overlay.boxes));
    }
    boxes.sort_unstable();
    boxes.dedup();
    boxes
}
