//! Says where pixels changed, when the list cannot show it: because it is the same, or because they are a canvas's.

use clickcast_browser::{Control, Listing, Progress, Repaint};
use clickcast_media::{
    Picture,
    area::{Area, area_of, box_of},
    compare::{pictures::FILL_THRESHOLD, survey::DiffOptions},
};
use clickcast_model::{
    Result,
    geometry::Rect,
    text::{cut, plain, quoted},
    timeline::CaptureMethod,
};
use clickcast_session::{
    recent_frames::{Before, Frames},
    session::Session,
};
use tokio_util::sync::CancellationToken;

use super::ACTION_TIMEOUT;

const MAX_PLACES: usize = 2;
/// Seconds from a reply to the last frame of its action.
const FRAME_LAG: f64 = 0.15;
/// Seconds within which a polled browser has surely had a screenshot taken.
const POLL_GAP: f64 = 1.0;
/// In CSS pixels. Motion in a canvas that is no larger is a cursor. A larger one may go anywhere in it.
const MAX_CURSOR: f64 = 32.0;
/// In CSS pixels. A control that is further from a change says nothing about it.
const MAX_DISTANCE: f64 = 100.0;

#[derive(Default)]
pub struct PixelWatch {
    /// When the last list was read, on the session's clock.
    listed_at: f64,
}

impl PixelWatch {
    /// To be called before each step. The first since the last list fixes what the page is compared with.
    pub async fn before_step(&self, session: &Session, cancel: &CancellationToken) {
        let is_polled = session.browser.capture_method() == CaptureMethod::Screenshots;
        let now = session.clock.now();
        if is_polled && session.event_log.recent_frames.lock().is_between_runs() && now - self.listed_at < POLL_GAP {
            let screenshot = session.page.screenshot(false, &Progress::new(ACTION_TIMEOUT, cancel)).await;
            screenshot.iter().for_each(|png| session.event_log.recent_frames.lock().add(now, png));
        }
        session.event_log.recent_frames.lock().begin(session.clock.now());
    }

    /// To be called after each list. Gives where pixels changed since before the steps, as in `at 4,9 30x8, in [7] …`.
    pub async fn changes(
        &mut self,
        session: &Session,
        listing: &Listing,
        scope: Scope,
        cancel: &CancellationToken,
    ) -> Result<Option<String>> {
        let listed_at = std::mem::replace(&mut self.listed_at, session.clock.now());
        let Some((before, since)) = session.event_log.recent_frames.lock().end() else { return Ok(None) };
        let progress = Progress::new(ACTION_TIMEOUT, cancel);
        let Some(repaint) = session.page.take_repaint(&progress).await? else { return Ok(None) };
        if scope == Scope::Nothing || (scope == Scope::Canvases && repaint.canvases.is_empty()) {
            return Ok(None);
        }
        let now = session.page.screenshot(false, &progress).await?;
        self.listed_at = session.clock.now();
        let scale = session.settings.context.screen.scale;
        let comparison = Comparison { before, since, repaint, listed_at, scale };
        let places = comparison.places(&now, scope)?;
        // The next step may begin before the screencast has caught up.
        session.event_log.recent_frames.lock().add(self.listed_at, &now);
        if places.is_empty() {
            return Ok(None);
        }
        let controls = session.page.details(listing.clone(), &progress).await?.controls;
        let controls: Vec<_> = controls.iter().map(|(control, details)| (control, details.area)).collect();
        let redact = |text: &str| session.event_log.redact(text);
        let mut parts: Vec<_> =
            places.iter().take(MAX_PLACES).map(|place| describe(*place, &controls, &redact)).collect();
        parts.extend(
            (places.len() > MAX_PLACES).then(|| format!("and in {} smaller places", places.len() - MAX_PLACES)),
        );
        Ok(Some(parts.join("; ")))
    }
}

/// Which pixels a reply reports.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scope {
    Nothing,
    Canvases,
    All,
}

struct Comparison {
    before: Before,
    since: Frames,
    repaint: Repaint,
    listed_at: f64,
    scale: f64,
}

fn size(area: Area) -> usize {
    area.width() * area.height()
}

impl Comparison {
    fn areas(&self, boxes: &[Rect]) -> Vec<Area> {
        let area = |&Rect { x, y, width, height }: &Rect| {
            let [left, top] = [x, y].map(|edge| (edge * self.scale).floor() as usize);
            let [right, bottom] = [x + width, y + height].map(|edge| (edge * self.scale).ceil() as usize);
            Area { left, top, right, bottom }
        };
        boxes.iter().map(area).collect()
    }

    fn regions(&self, before: &Picture, after: &Picture, ignore: &[Area], within: Option<Area>) -> Vec<Area> {
        let mut options = DiffOptions::new(after.size(), self.scale, true);
        options.rules.fill_threshold = Some(FILL_THRESHOLD);
        options.rules.ignore = ignore.iter().copied().map(box_of).collect();
        options.look_only_at(within.map(box_of));
        options.compare(before, after).regions().into_iter().map(area_of).collect()
    }

    /// For each frame but the first: the time of the one before, and where the two differ.
    fn steps(&self, frames: &Frames) -> Result<Vec<(f64, Vec<Area>)>> {
        let pictures = frames.iter().map(|(_, png)| Picture::from_png(png)).collect::<Result<Vec<_>>>()?;
        let pairs = frames.iter().zip(pictures.windows(2));
        Ok(pairs.map(|((time, _), pair)| (*time, self.regions(&pair[0], &pair[1], &[], None))).collect())
    }

    /// What scripts kept redrawing before the steps, which the page cannot tell.
    fn already_moving(&self) -> Result<Vec<Area>> {
        let (earlier, canvases) = (self.steps(&self.before.frames)?, self.areas(&self.repaint.canvases));
        let later = if earlier.is_empty() { Vec::new() } else { self.steps(&self.since)? };
        let cursor = (MAX_CURSOR * self.scale) as usize;
        let reach = |area: &Area| {
            let canvas = canvases.iter().filter(|canvas| canvas.overlaps(*area)).max_by_key(|canvas| size(**canvas));
            let all = earlier.iter().chain(&later).flat_map(|(_, areas)| areas);
            let places = all.filter(|other| canvas.is_some_and(|canvas| canvas.overlaps(**other)));
            let keeps_to_itself = places.filter(|other| other.overlaps(*area)).all(|other| other == area);
            let is_cursor = area.width().max(area.height()) <= cursor && keeps_to_itself;
            canvas.filter(|_| !is_cursor).copied().unwrap_or(area.grown(if is_cursor { 0 } else { cursor / 4 }))
        };
        // The last action's own frames are no sign of motion, unless it goes on throughout this one's.
        let is_moving = |area: &Area| {
            let touches = |(_, areas): &&(f64, Vec<Area>)| areas.iter().any(|other| other.overlaps(*area));
            let idle = earlier.iter().filter(|(time, _)| *time > self.listed_at + FRAME_LAG);
            idle.filter(touches).count() >= 2
                || (earlier.iter().filter(touches).count() >= 2
                    && later.iter().filter(touches).count() >= 2.max(later.len()))
        };
        Ok(earlier.iter().flat_map(|(_, areas)| areas).map(reach).filter(is_moving).collect())
    }

    /// In CSS pixels, the largest first.
    fn places(&self, now: &[u8], scope: Scope) -> Result<Vec<Rect>> {
        let Some((_, before)) = self.before.frames.back() else { return Ok(Vec::new()) };
        let (before, now) = (Picture::from_png(before)?, Picture::from_png(now)?);
        let mut moving = self.areas(&self.repaint.moving);
        if before.size() != now.size() || self.regions(&before, &now, &moving, None).is_empty() {
            return Ok(Vec::new());
        }
        moving.extend(self.already_moving()?);
        let (hovered, mut looked_at) = (self.areas(&self.repaint.hovered), self.areas(&self.repaint.canvases));
        let mut found = Vec::new();
        if scope == Scope::All {
            found = self.regions(&before, &now, &[&moving[..], &hovered].concat(), None);
            let mutated = self.areas(&self.repaint.mutated).into_iter();
            looked_at.extend(mutated.filter(|area| hovered.iter().any(|other| other.overlaps(*area))));
        }
        for area in looked_at {
            found.extend(self.regions(&before, &now, &moving, Some(area)).into_iter().reduce(Area::union));
        }
        let mut merged: Vec<Area> = Vec::new();
        for area in found {
            let touching = merged.extract_if(.., |other| other.grown(2).overlaps(area)).fold(area, Area::union);
            merged.push(touching);
        }
        merged.sort_by_key(|area| std::cmp::Reverse(size(*area)));
        let rect = |area: Area| {
            let lengths = [area.left, area.top, area.width(), area.height()];
            Rect::from(lengths.map(|length| (length as f64 / self.scale).round() as u32))
        };
        Ok(merged.into_iter().map(rect).collect())
    }
}

fn describe(place: Rect, controls: &[(&Control, Rect)], redact: &dyn Fn(&str) -> String) -> String {
    let Rect { x, y, width, height } = place;
    let distance = |area: Rect| {
        let gap = |centre: f64, start: f64, length: f64| (start - centre).max(centre - start - length).max(0.0);
        gap(x + width / 2.0, area.x, area.width).hypot(gap(y + height / 2.0, area.y, area.height))
    };
    let ranked = controls.iter().map(|(control, area)| (distance(*area), area.width * area.height, control));
    let nearest = ranked.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let by = nearest.filter(|(distance, ..)| *distance <= MAX_DISTANCE).map(|(distance, extent, control)| {
        let word = if distance == 0.0 && extent * 2.0 >= width * height { "in" } else { "by" };
        let name = Some(&control.name).filter(|name| !name.is_empty());
        let name = name.map(|name| format!(" {}", quoted(&cut(&redact(name), 40)))).unwrap_or_default();
        format!(", {word} [{}] {}{name}", control.number, plain(&cut(&redact(&control.role), 40)))
    });
    format!("at {x},{y} {width}x{height}{}", by.unwrap_or_default())
}
