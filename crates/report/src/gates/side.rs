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

use super::{load_sidecar, python};

/// Seconds by which motion may seem to stop before a step's end and still be going on.
const MOTION_LAG: f64 = 0.3;
/// A canvas in which the recording shows motion in more than this share is left out as a whole.
const MOVING_CANVAS_SHARE: f64 = 0.25;
/// The extension of a step's second picture, in place of the settled frame's `png`.
pub const STEADY_EXTENSION: &str = "steady.png";

pub struct Side {
    pub path: PathBuf,
    pub sidecar: Sidecar,
    /// Folders to search for frames before the usual ones.
    pub frame_folders: Vec<PathBuf>,
    pub missing_frames_hint: &'static str,
    /// What makes its frames less fit to compare.
    pub caveat: Option<&'static str>,
    /// Whether the sidecar says what was moving in each frame.
    pub knows_motion: bool,
    /// What was drawn into a step's frame of this size.
    pub overlays: fn(&Sidecar, usize, Size) -> Vec<Overlay>,
}

/// Something drawn into a frame. Two that are equal were drawn alike, and so need not be hidden.
#[derive(PartialEq)]
pub struct Overlay {
    pub content: String,
    pub boxes: Vec<PixelBox>,
}

/// A box of the page in a frame's pixels, with `margin` of those around it.
pub fn pixel_box(Rect { x, y, width, height }: Rect, scale: f64, margin: f64) -> PixelBox {
    let [left, top] = [x, y].map(|edge| (edge * scale - margin).floor() as u32);
    let [right, bottom] = [x + width, y + height].map(|edge| (edge * scale + margin).ceil() as u32);
    [left, top, right.saturating_sub(left), bottom.saturating_sub(top)]
}

fn overlap(a: PixelBox, b: PixelBox) -> bool {
    area_of(a).overlaps(area_of(b))
}

fn shared(a: PixelBox, b: PixelBox) -> Option<PixelBox> {
    overlap(a, b).then(|| box_of(area_of(a).intersection(area_of(b))))
}

impl Side {
    pub fn load(path: &str) -> Result<Self> {
        Ok(python::convert(Self {
            path: path.into(),
            sidecar: load_sidecar(Path::new(path))?,
            frame_folders: Vec::new(),
            missing_frames_hint: "Keep the sidecar together with its folder of frames, such as reel.gif.json with reel.gif.frames.",
            caveat: None,
            knows_motion: true,
            overlays: |_, _, _| Vec::new(),
        }))
    }

    /// A step's settled frame, if the file is there.
    pub fn frame(&self, position: usize) -> Option<PathBuf> {
        let name = self.sidecar.steps[position].frames.last()?.replace('\\', "/");
        let (name, folder) = (Path::new(&name), self.path.parent()?);
        if !name.components().all(|part| matches!(part, Component::Normal(_))) {
            return None;
        }
        let renamed = self.path.with_extension("frames").join(name.file_name()?);
        let others = [renamed, folder.join(name), folder.join("frames").join(name)];
        self.frame_folders.iter().map(|folder| folder.join(name)).chain(others).find(|path| path.is_file())
    }

    /// Boxes of the page in the frame's pixels, with a pixel to spare for soft edges.
    fn noted(&self, position: usize, pick: fn(&StillNotes) -> &Vec<Rect>) -> Vec<PixelBox> {
        let Some(timeline) = &self.sidecar.timeline else { return Vec::new() };
        let pixels = |&area: &Rect| pixel_box(area, timeline.scale, 1.0);
        timeline.stills.iter().filter(|notes| notes.step == position).flat_map(pick).map(pixels).collect()
    }

    /// The step's second picture and what it covers, if there is one beside `frame`.
    pub fn steady(&self, position: usize, frame: &Path) -> Option<(PathBuf, Vec<PixelBox>)> {
        let (path, covered) = (frame.with_extension(STEADY_EXTENSION), self.noted(position, |notes| &notes.covered));
        (!covered.is_empty() && path.is_file()).then_some((path, covered))
    }

    /// Whether a `type` step, or a click that leads straight to one, was running at this time.
    fn is_typing_at(&self, time: f64) -> bool {
        let action = |position: usize| self.sidecar.steps.get(position).map(|step| step.action.as_str());
        self.sidecar.events().iter().any(|event| match (event.step, &event.kind) {
            (Some(position), &EventKind::Step { end, .. }) if (event.time..=end).contains(&time) => {
                matches!((action(position), action(position + 1)), (Some("type"), _) | (Some("click"), Some("type")))
            }
            _ => false,
        })
    }

    /// Where the recording shows motion going on as the step ends.
    fn recorded_motion(&self, position: usize) -> Vec<PixelBox> {
        let Some(timeline) = &self.sidecar.timeline else { return Vec::new() };
        let ends = timeline.events.iter().filter(|event| event.step == Some(position));
        let ends = ends.filter_map(|event| match event.kind {
            EventKind::Step { end, .. } => Some(end),
            EventKind::FilmBreak { .. } => Some(event.time),
            _ => None,
        });
        let recorded = timeline.findings.iter().filter(|finding| {
            // Our own typing looks like motion too, in one box around every field that it fills.
            finding.kind == FindingKind::ContinuousMotion
                && !self.is_typing_at(finding.start)
                && ends.clone().any(|end| finding.start - MOTION_LAG <= end && end <= finding.end + MOTION_LAG)
        });
        recorded.map(|finding| finding.area).collect()
    }

    /// What was still moving in the frame: as the page reported it, or as the recording shows it for a canvas or a GIF.
    fn moving(&self, position: usize) -> Vec<PixelBox> {
        let mut moving = self.noted(position, |notes| &notes.moving);
        let (held, covered) = (self.noted(position, |notes| &notes.held), self.noted(position, |notes| &notes.covered));
        let mut recorded = Vec::new();
        for area in self.recorded_motion(position) {
            // A finding's box also holds whatever stands between and around the elements that move.
            recorded.extend(covered.iter().filter_map(|&element| shared(area, element)));
            if !held.iter().chain(&covered).chain(&moving).any(|&element| overlap(area, element)) {
                recorded.push(area);
            }
        }
        let pixels = |[.., width, height]: PixelBox| f64::from(width) * f64::from(height);
        for canvas in self.noted(position, |notes| &notes.redrawn) {
            let in_motion: f64 = recorded.iter().filter_map(|&area| shared(area, canvas)).map(pixels).sum();
            if in_motion == 0.0 || in_motion > pixels(canvas) * MOVING_CANVAS_SHARE {
                moving.push(canvas);
            }
        }
        [moving, recorded].concat()
    }
}

/// What moves in a step of both sides. Motion on one side alone, such as a spinner that never ended, is a difference.
pub fn moving_in_both(steps: [(&Side, usize); 2]) -> Vec<PixelBox> {
    let moving = steps.map(|(side, position)| side.moving(position));
    let mut boxes = Vec::new();
    for (own, other) in [(0, 1), (1, 0)] {
        let on_both =
            |area: &&PixelBox| !steps[other].0.knows_motion || moving[other].iter().any(|&twin| overlap(**area, twin));
        boxes.extend(moving[own].iter().filter(on_both));
    }
    boxes
}

/// What the scenario of either side ignores, and the overlays that differ.
pub fn ignored(steps: [(&Side, usize); 2], frame: Size, exclude_overlays: bool) -> Vec<PixelBox> {
    let mut boxes: Vec<_> =
        steps.iter().flat_map(|(side, position)| side.noted(*position, |notes| &notes.ignored)).collect();
    let drawn = |(side, position): (&Side, usize)| (side.overlays)(&side.sidecar, position, frame);
    let overlays = if exclude_overlays { steps.map(drawn) } else { Default::default() };
    for (own, other) in [(0, 1), (1, 0)] {
        let unlike = overlays[own].iter().filter(|overlay| !overlays[other].contains(overlay));
        boxes.extend(unlike.flat_map(|overlay| &overlay.boxes));
    }
    boxes.sort_unstable();
    boxes.dedup();
    boxes
}
