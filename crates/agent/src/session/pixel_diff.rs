//! Compares the page with how it looked before an agent's steps, leaving out what those did not cause.

use clickcast_browser::Repaint;
use clickcast_media::{
    Picture,
    area::{Area, area_of, box_of},
    compare::{diff_options::DiffOptions, pictures::FILL_THRESHOLD},
};
use clickcast_model::{Result, geometry::Rect};
use clickcast_session::recent_frames::Frames;

/// In CSS pixels: how far around its last changes a thing that keeps moving is taken to reach.
const MOTION_MARGIN: f64 = 16.0;

/// Which pixels a reply reports.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scope {
    Nothing,
    Canvases,
    All,
}

/// Where pixels changed, in CSS pixels, the largest place first. `screenshot` gives the page as it is now.
pub async fn changed_places<Shot: Future<Output = Result<Picture>>>(
    earlier: &Frames,
    repaint: &Repaint,
    scope: Scope,
    scale: f64,
    screenshot: impl Fn() -> Shot,
) -> Result<Vec<Rect>> {
    let Some((_, before)) = earlier.back() else { return Ok(Vec::new()) };
    let (before, now) = (Picture::from_png(before)?, screenshot().await?);
    let mut comparison = Comparison { repaint, scope, scale, ignored: Vec::new() };
    comparison.ignored = comparison.areas(&repaint.moving);
    if before.size() != now.size() || comparison.places(&before, &now).is_empty() {
        return Ok(Vec::new());
    }
    // What scripts were redrawing already is known only from frames.
    let mut earlier = earlier.iter().map(|(_, png)| Picture::from_png(png)).collect::<Result<Vec<_>>>()?;
    earlier.dedup_by(|next, previous| comparison.regions(previous, next, &[], None).is_empty());
    let steps: Vec<_> = earlier.windows(2).map(|pair| comparison.regions(&pair[0], &pair[1], &[], None)).collect();
    let blinking = comparison.blinking(&earlier, &steps, &now);
    comparison.ignored.extend(blinking);
    let places = comparison.places(&before, &now);
    let mut moving: Vec<_> = steps.last().into_iter().flatten().map(|area| comparison.reach(*area)).collect();
    moving.retain(|area| places.iter().any(|place| place.overlaps(*area)));
    // The last action's result is in those frames too, so only what still moves counts. A blink shows in one look.
    let mut looks = Vec::new();
    while !moving.is_empty() && looks.len() < 2 {
        let next = screenshot().await?;
        let changed = comparison.regions(looks.last().unwrap_or(&now), &next, &[], None).into_iter();
        let goes_on = changed.filter(|area| moving.iter().any(|other| other.overlaps(*area)));
        moving = goes_on.map(|area| comparison.reach(area)).collect();
        looks.push(next);
    }
    comparison.ignored.extend(moving);
    let rect = |area: Area| Rect::from(box_of(area).map(|length| (f64::from(length) / scale).round() as u32));
    Ok(comparison.places(&before, &now).into_iter().map(rect).collect())
}

struct Comparison<'a> {
    repaint: &'a Repaint,
    scope: Scope,
    scale: f64,
    ignored: Vec<Area>,
}

fn size(area: Area) -> usize {
    area.width() * area.height()
}

impl Comparison<'_> {
    fn areas(&self, boxes: &[Rect]) -> Vec<Area> {
        let area = |&Rect { x, y, width, height }: &Rect| {
            let [left, top] = [x, y].map(|edge| (edge * self.scale).floor() as usize);
            let [right, bottom] = [x + width, y + height].map(|edge| (edge * self.scale).ceil() as usize);
            Area { left, top, right, bottom }
        };
        boxes.iter().map(area).collect()
    }

    fn regions(&self, before: &Picture, after: &Picture, also_ignored: &[Area], within: Option<Area>) -> Vec<Area> {
        let mut options = DiffOptions::new(after.size(), self.scale, true);
        options.rules.fill_threshold = Some(FILL_THRESHOLD);
        options.rules.ignore = self.ignored.iter().chain(also_ignored).copied().map(box_of).collect();
        options.look_only_at(within.map(box_of));
        options.compare(before, after).regions().into_iter().map(area_of).collect()
    }

    /// The places that went to and fro between the last frames, as a block cursor does, and are in either state now.
    fn blinking(&self, earlier: &[Picture], steps: &[Vec<Area>], now: &Picture) -> Vec<Area> {
        let ([.., first, second, third], [.., there, back]) = (earlier, steps) else { return Vec::new() };
        let same = |one: &Picture, other: &Picture, area: Area| self.regions(one, other, &[], Some(area)).is_empty();
        let blinks = |area: &Area| there.contains(area) && same(first, third, *area) && same(second, now, *area);
        back.iter().copied().filter(blinks).collect()
    }

    /// Where something that has changed in `area` may go next: anywhere in its canvas.
    fn reach(&self, area: Area) -> Area {
        let canvases = self.areas(&self.repaint.canvases).into_iter().filter(|canvas| canvas.overlaps(area));
        canvases.fold(area.grown((MOTION_MARGIN * self.scale) as usize), Area::union)
    }

    fn places(&self, before: &Picture, now: &Picture) -> Vec<Area> {
        let (hovered, mut looked_at) = (self.areas(&self.repaint.hovered), self.areas(&self.repaint.canvases));
        let mut found = Vec::new();
        if self.scope == Scope::All {
            found = self.regions(before, now, &hovered, None);
            let mutated = self.areas(&self.repaint.mutated).into_iter();
            looked_at.extend(mutated.filter(|area| hovered.iter().any(|other| other.overlaps(*area))));
        }
        for area in looked_at {
            found.extend(self.regions(before, now, &[], Some(area)).into_iter().reduce(Area::union));
        }
        let mut merged: Vec<Area> = Vec::new();
        for area in found {
            let joined = merged.extract_if(.., |other| other.grown(2).overlaps(area)).fold(area, Area::union);
            merged.push(joined);
        }
        merged.sort_by_key(|area| std::cmp::Reverse(size(*area)));
        merged
    }
}
