//! Says where pixels changed, when the list cannot show it: because it is the same, or because they are a canvas's.

use clickcast_browser::{Control, Listing, Progress};
use clickcast_media::Picture;
use clickcast_model::{
    Result,
    geometry::Rect,
    text::{count, cut, plain, quoted},
    timeline::CaptureMethod,
};
use clickcast_session::session::Session;
use tokio_util::sync::CancellationToken;

use super::{
    ACTION_TIMEOUT,
    pixel_diff::{Scope, changed_places},
};

const MAX_PLACES: usize = 2;
/// Seconds after a list within which the frames may not have caught up with it.
const FRAME_LAG: f64 = 1.0;
/// In CSS pixels. A control that is further from a change says nothing about it.
const MAX_DISTANCE: f64 = 100.0;

#[derive(Default)]
pub struct PixelWatch {
    /// When the last list was read, on the session's clock.
    listed_at: f64,
    /// The steps came so soon after it that the frame before them may be an old one.
    may_lag: bool,
}

impl PixelWatch {
    /// To be called before each step. The first since the last list fixes what the page is compared with.
    pub async fn before_step(&mut self, session: &Session, cancel: &CancellationToken) {
        let (frames, now) = (&session.event_log.recent_frames, session.clock.now());
        if !frames.lock().is_between_runs() {
            return;
        }
        let is_polled = session.browser.capture_method() == CaptureMethod::Screenshots;
        self.may_lag = now - self.listed_at < FRAME_LAG;
        if is_polled && self.may_lag {
            let screenshot = session.page.screenshot(false, &Progress::new(ACTION_TIMEOUT, cancel)).await;
            self.may_lag = screenshot.map(|png| frames.lock().add(now, &png)).is_err();
        }
        // A polled screenshot may show what happened after the time that it was asked for.
        frames.lock().begin((!is_polled).then(|| session.clock.now()));
    }

    /// To be called after each list. Gives where pixels changed during the steps, as in `at 4,9 30x8, in [7] canvas`.
    pub async fn changes(
        &mut self,
        session: &Session,
        listing: &Listing,
        scope: Scope,
        cancel: &CancellationToken,
    ) -> Result<Option<String>> {
        self.listed_at = session.clock.now();
        let Some(before) = session.event_log.recent_frames.lock().end() else { return Ok(None) };
        let progress = Progress::new(ACTION_TIMEOUT, cancel);
        let Some(repaint) = session.page.take_repaint(scope != Scope::All, &progress).await? else { return Ok(None) };
        let may_differ = match scope {
            Scope::Nothing => return Ok(None),
            Scope::Canvases => false,
            Scope::All => repaint.has_mutations || !self.may_lag,
        };
        if !may_differ && repaint.canvases.is_empty() {
            return Ok(None);
        }
        let screenshot = || async {
            let (time, png) = (session.clock.now(), session.page.screenshot(false, &progress).await?);
            // The next step may begin before the screencast has caught up.
            session.event_log.recent_frames.lock().add(time, &png);
            Picture::from_png(&png)
        };
        let places =
            changed_places(&before, &repaint, scope, session.settings.context.screen.scale, screenshot).await?;
        if places.is_empty() {
            return Ok(None);
        }
        let controls = session.page.details(listing.clone(), &progress).await?.controls;
        let uncovered = controls.iter().filter(|(control, _)| control.cover.is_none());
        let controls: Vec<_> =
            uncovered.map(|(control, details)| (control, zoomed(details.area, repaint.zoom))).collect();
        let redact = |text: &str| session.event_log.redact(text);
        let mut parts: Vec<_> =
            places.iter().take(MAX_PLACES).map(|place| describe(*place, &controls, &redact)).collect();
        parts.extend(
            (places.len() > MAX_PLACES)
                .then(|| format!("and in {}", count(places.len() - MAX_PLACES, "smaller place"))),
        );
        Ok(Some(parts.join("; ")))
    }
}

fn zoomed(Rect { x, y, width, height }: Rect, zoom: f64) -> Rect {
    Rect { x: x * zoom, y: y * zoom, width: width * zoom, height: height * zoom }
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
