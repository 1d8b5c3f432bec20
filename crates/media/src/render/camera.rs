//! Plans the zoom for each step: first the control, then what using it brought up.

use clickcast_model::{
    Result,
    geometry::{Rect, Size},
    step::USUAL_ZOOM,
    timeline::ZoomTo,
};

use super::{
    segment::StepSegment,
    view::{View, centre, contains, distance, grown, overlap},
};
use crate::{
    store::Recording,
    tiles::{TILE, Tiles},
};

/// A tile that changed this often in the seconds before an action moves by itself, as a spinner does.
const RESTLESS_CHANGES: usize = 3;
const RESTLESS_SECONDS: f64 = 0.5;
/// Controls this many CSS pixels apart, or fewer, are neighbours.
const NEIGHBOURHOOD: f64 = 320.0;
/// How far a focus ring or a hover effect reaches around its control.
const HALO: f64 = 8.0;

#[derive(Debug, Clone, Copy)]
pub struct ZoomPlan {
    /// The view while the control is used.
    pub close: View,
    /// The view afterwards.
    pub wide: View,
    /// The first frame with a change outside `close`.
    pub wide_by: Option<usize>,
}

impl ZoomPlan {
    pub fn still(view: View) -> Self {
        Self { close: view, wide: view, wide_by: None }
    }
}

pub struct Camera {
    /// The most zoom towards a control. `None` if only steps that ask for it get any.
    most: Option<f64>,
    /// The last control that was used.
    subject: Option<Rect>,
}

/// A tile that a frame changed, in CSS pixels.
struct Change {
    frame: usize,
    area: Rect,
}

impl Camera {
    pub fn new(most: Option<f64>) -> Self {
        Self { most, subject: None }
    }

    /// Plans a step's views. `now` is the view that the previous step ended on.
    pub fn plan(&mut self, recording: &Recording, segment: &StepSegment, now: View) -> Result<ZoomPlan> {
        let whole = View::whole(recording.meta().viewport);
        let (before, subject) = (self.subject, subject(segment, recording.meta().viewport));
        self.subject = subject.or(before);
        let most = match (segment.hints.zoom, self.most) {
            (Some(ZoomTo::Area(area)), most) if segment.went_well() => {
                let wide = whole.framing(area, most.unwrap_or(0.0).max(USUAL_ZOOM));
                let close = subject.map_or(now, |subject| whole.framing(subject.union(area), wide.zoom()));
                self.subject = Some(area);
                return Ok(ZoomPlan { close, wide, wide_by: None });
            }
            (Some(ZoomTo::Control(factor)), _) if factor > 1.0 => factor,
            (None, Some(most)) => most,
            _ => return Ok(ZoomPlan::still(whole)),
        };
        if let (Some(ZoomTo::Control(_)), Some(subject), true) = (segment.hints.zoom, self.subject, segment.went_well())
        {
            let close = whole.framing(subject, most);
            return Ok(ZoomPlan { close, wide: if segment.urls.is_empty() { close } else { whole }, wide_by: None });
        }
        if subject.is_none() && now.is_whole() {
            return Ok(ZoomPlan::still(now));
        }
        let neighbour = subject.zip(before).is_some_and(|(a, b)| distance(centre(a), centre(b)) <= NEIGHBOURHOOD);
        let close = match subject {
            Some(subject) if now.is_whole() => now.framing(subject, most),
            Some(subject) if !now.frames(subject) => now.framing(subject, if neighbour { now.zoom() } else { most }),
            _ => now,
        };

        let news = news(recording, segment, before.filter(|_| subject.is_some()))?;
        let in_view = |change: &&Change| contains(grown(close.rect(), change.area.width / 2.0), change.area);
        let wide_by = news.iter().find(|change| !in_view(change)).map(|change| change.frame);
        let wide = match news.iter().map(|change| change.area).chain(self.subject).reduce(Rect::union) {
            // A new page is shown whole, however little of it differs from the last.
            _ if !segment.went_well() || !segment.urls.is_empty() => whole,
            Some(all) if wide_by.is_some() => now.framing(all, close.zoom()),
            _ => close,
        };
        // Stay put for a row of controls: zooming in and out again for each would be jarring.
        if neighbour && wide != close && now.zoom() < close.zoom() && subject.is_some_and(|it| now.frames(it)) {
            return Ok(ZoomPlan { close: now, wide: if now.is_whole() { now } else { wide }, wide_by });
        }
        Ok(ZoomPlan { close, wide, wide_by })
    }
}

/// The box to keep in view during a step's input: its controls, their label and list, and text that is gone afterwards.
fn subject(segment: &StepSegment, viewport: Size) -> Option<Rect> {
    let touched = segment.touches.iter().map(|touch| {
        let point = Rect { x: touch.at.x, y: touch.at.y, width: 0.0, height: 0.0 };
        touch.target.map_or(point, |target| target.union(point))
    });
    let beside = segment.hints.field_label.into_iter().chain(segment.list_area(viewport));
    let controls = beside.fold(touched.reduce(Rect::union)?, Rect::union);
    let acting =
        segment.touches.iter().map(|touch| touch.time).chain(segment.typing.iter().map(|typing| typing.during.end));
    let acting = segment.touches.first()?.time..acting.fold(0.0, f64::max);
    let passing = segment.texts.iter().filter(|text| text.gone.is_some() && acting.contains(&text.shown));
    Some(passing.filter_map(|text| text.area).fold(controls, Rect::union))
}

/// The tiles that changed after a step's input. It leaves out what moves by itself, and the previous control (`left`)
/// losing its focus, unless text appeared there.
fn news(recording: &Recording, segment: &StepSegment, left: Option<Rect>) -> Result<Vec<Change>> {
    let acted = segment.touches.first().map_or(segment.since, |touch| touch.time);
    let lately = changes(recording, acted - RESTLESS_SECONDS, acted)?;
    let last = recording.frame_at(acted);
    let often = |area: &Rect| lately.iter().filter(|change| change.area == *area).count() >= RESTLESS_CHANGES;
    let mut restless: Vec<_> = lately.iter().filter(|change| Some(change.frame) == last).map(|it| it.area).collect();
    let page = View::whole(recording.meta().viewport).rect();
    // So much movement is a scroll or a transition, which ends.
    if restless.iter().map(|area| area.width * area.height).sum::<f64>() > page.width * page.height / 4.0 {
        restless.clear();
    }
    restless.retain(often);

    let mut news = changes(recording, acted, segment.end)?;
    news.retain(|Change { area, .. }| {
        let expected = restless.contains(area) || left.is_some_and(|left| overlap(grown(left, HALO), *area));
        !expected || segment.texts.iter().filter_map(|text| text.area).any(|text| overlap(text, *area))
    });
    Ok(news)
}

fn changes(recording: &Recording, from: f64, to: f64) -> Result<Vec<Change>> {
    let after = |time| recording.frame_at(time).map_or(0, |frame| frame + 1);
    let mut changes = Vec::new();
    for frame in after(from).max(1)..after(to) {
        let tiles = changed_tiles(recording, frame)?;
        let side = TILE as f64 * f64::from(recording.meta().viewport.width) / f64::from(tiles.size().width);
        changes.extend(tiles.iter().map(|tile| {
            let (column, row) = ((tile % tiles.columns()) as f64, (tile / tiles.columns()) as f64);
            Change { frame, area: Rect { x: column * side, y: row * side, width: side, height: side } }
        }));
    }
    Ok(changes)
}

/// A frame's changed tiles. A change of resolution touches them all, so it is compared with the last frame of its size.
fn changed_tiles(recording: &Recording, frame: usize) -> Result<Tiles> {
    let size = recording.frame(frame)?.size;
    match (0..frame).rfind(|&earlier| recording.frame(earlier).is_ok_and(|earlier| earlier.size == size)) {
        Some(alike) if alike + 1 < frame => {
            let mut playback = recording.playback();
            let before = playback.seek(alike)?.clone();
            Ok(Tiles::changed(&before, playback.seek(frame)?))
        }
        _ => recording.changes(frame),
    }
}
