//! Runs a scenario once, and reads the page after each step.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use clickcast_browser::{Browser, CoveredStill, PageOutline, Progress};
use clickcast_media::{analysis, footage::Footage};
use clickcast_model::{
    Error, ErrorCode, Result,
    action::{Action, Goto},
    evidence::PixelBox,
    gates::FailOn,
    geometry::Point,
    outline::Outline,
    sidecar::{Media, StepRecord},
    step::{Status, Step},
    text::plain,
    timeline::{Event, EventKind, normalize},
};
use clickcast_report::{
    baseline::{Baseline, Lines, MAX_REGIONS, Observation, PageEvents, PictureSet, PixelChange, Shot, Site},
    gates::pixel_box,
};

use crate::{
    CallContext,
    artifacts::{RunMetadata, sidecar_of},
    plan::RunPlan,
    run::{
        pending_warnings,
        player::{Listener, Player, executions},
    },
    session::{DEFAULT_TIMEOUT, Executed, Session, SessionOptions},
    stills::Stills,
};

/// How long a step's page may take to become as the baseline has it, and how long once the run has changed anyway.
const TIMEOUT: Duration = Duration::from_secs(4);
const TIMEOUT_WHEN_CHANGED: Duration = Duration::from_millis(300);
const POLL: Duration = Duration::from_millis(100);
/// With nothing to hold it against, a page has settled once it has stayed the same for this long.
const SETTLED: Duration = Duration::from_millis(350);
/// A clock or a countdown ticks within this time.
const TICK: Duration = Duration::from_millis(1100);
/// A first run waits this long at its end, to learn whether a popup is a toast.
const TOAST: Duration = Duration::from_secs(7);
/// Seconds after a picture within which the page is drawn without its stand-ins.
const REDRAW: f64 = 0.15;
/// In CSS pixels: how far a toast's shadow reaches.
const SHADOW: f64 = 24.0;
/// The report has the pictures of this many steps.
const MAX_PICTURED: usize = 24;

/// What a run is held against.
#[derive(Clone, Copy)]
pub struct Guide<'a> {
    pub baseline: &'a Baseline,
    pub pictures: Option<&'a PictureSet>,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Check,
    /// The first run of an update, for which the baseline only lends its patterns.
    Record,
    /// The second, which looks twice at new numbers, to see whether they are counting.
    Linger,
    /// A later one.
    Repeat,
}

pub struct Observed {
    pub observation: Observation,
    pub shots: Vec<Shot>,
    pub pixels: Vec<Option<PixelChange>>,
    /// The guide has pictures, but they were taken with other fonts.
    pub has_other_fonts: bool,
    pub failure: Option<Error>,
    pub warnings: Vec<String>,
}

struct Observer<'a> {
    session: &'a Session,
    call_context: &'a CallContext,
    guide: Guide<'a>,
    site: &'a Site,
    titles: &'a [String],
    partners: Vec<Option<usize>>,
    stored: Vec<Option<&'a Shot>>,
    stills: Stills,
    page: Lines,
    has_changed: bool,
    has_popup: bool,
    has_pending: bool,
    stand_ins: Vec<[f64; 2]>,
    records: Vec<StepRecord>,
    outlines: Vec<Option<Outline>>,
    shots: Vec<Shot>,
    pixels: Vec<Option<PixelChange>>,
}

/// One reading of the page.
struct Look {
    outline: Option<Outline>,
    page: Lines,
    still: Option<CoveredStill>,
    shot: Shot,
    pixels: Option<PixelChange>,
}

pub async fn start(plan: &RunPlan, browser: &Arc<Browser>, call_context: &CallContext) -> Result<Session> {
    let film = plan.fail_on.has(FailOn::Flicker);
    call_context
        .unless_cancelled(Session::start(SessionOptions { film, stills: false, ..plan.session(Some(browser.clone())) }))
        .await
}

pub async fn font_widths(session: &Session, families: &[String], call_context: &CallContext) -> Result<Vec<u32>> {
    session.page.font_widths(families, &Progress::new(DEFAULT_TIMEOUT, &call_context.cancel)).await
}

pub async fn observe(
    plan: &RunPlan,
    browser: &Arc<Browser>,
    guide: Guide<'_>,
    call_context: &CallContext,
) -> Result<Observed> {
    let session = start(plan, browser, call_context).await?;
    let observed = observe_in(&session, plan, guide, call_context).await;
    session.close().await;
    observed
}

async fn observe_in(
    session: &Session,
    plan: &RunPlan,
    guide: Guide<'_>,
    call_context: &CallContext,
) -> Result<Observed> {
    let (site, steps) = (Site::of(plan.first_url().map(String::as_str)), executions(&plan.steps, 0));
    let titles: Vec<_> = steps.iter().map(|(_, step)| title(session, &site, step)).collect();
    let (families, widths): (Vec<_>, Vec<_>) = guide.pictures.iter().flat_map(|set| set.fonts.clone()).unzip();
    let has_other_fonts = !families.is_empty() && font_widths(session, &families, call_context).await? != widths;
    let stored = guide
        .pictures
        .filter(|_| !has_other_fonts)
        .map_or_else(|| vec![None; titles.len()], |set| set.of_steps(&titles));
    let (stills, page, stand_ins, records, outlines, shots, pixels): (Stills, _, _, _, _, _, _) = Default::default();
    stills.ignore(&plan.ignore);
    let partners = guide.baseline.partners(&titles);
    let mut observer = Observer {
        session,
        call_context,
        guide,
        site: &site,
        titles: &titles,
        partners,
        stored,
        stills,
        page,
        has_changed: false,
        has_popup: false,
        has_pending: false,
        stand_ins,
        records,
        outlines,
        shots,
        pixels,
    };
    let gated = !plan.fail_on.is_empty();
    let mut player = Player { gated, ..Player::new(session, call_context) };
    let failure = player.play(&steps, &mut observer).await?.map(|failure| failure.error);
    match &failure {
        Some(error) if matches!(error.code, ErrorCode::Cancelled | ErrorCode::BrowserClosed) => {
            return Err(error.clone());
        }
        None if gated || observer.has_pending => session.page.wait_for_gates(&call_context.cancel).await,
        _ => {}
    }
    if failure.is_none() && guide.purpose == Purpose::Record && observer.has_popup {
        Progress::new(DEFAULT_TIMEOUT, &call_context.cancel).sleep(TOAST).await?;
    }
    session.page.close().await;

    let Observer { stills, stand_ins, records, outlines, shots, pixels, has_changed, .. } = observer;
    let (events, pending) = events_of(session, plan, &site, &records, &stills, &stand_ins)?;
    // Work that is pending in a run that is as its baseline has it was pending then too.
    let pending = pending.into_iter().filter(|_| has_changed || guide.purpose != Purpose::Check);
    let mut warnings: Vec<_> = events.warnings.iter().cloned().chain(pending).collect();
    warnings.extend(player.warnings.into_iter().chain(session.page_warnings()));
    warnings.extend(stills.warnings().into_iter().filter(|_| failure.is_none()));
    warnings.extend(
        outlines
            .iter()
            .flatten()
            .any(|outline| outline.cut)
            .then(|| "a page is over the limit of 10,000 lines, and its end was not read".into()),
    );
    // A later step may have shown that some earlier text was a secret.
    let redactor = session.event_log.redactor.lock().clone();
    let (outlines, titles, warnings) = redactor.all(&(outlines, titles, warnings))?;
    let shots = shots
        .into_iter()
        .map(|shot| Ok(Shot { bytes: shot.bytes.clone(), ..redactor.all(&shot)? }))
        .collect::<Result<_>>()?;
    Ok(Observed {
        observation: Observation { site, titles, outlines, events },
        shots,
        pixels,
        has_other_fonts,
        failure,
        warnings,
    })
}

/// A step's caption, the same on any host.
fn title(session: &Session, site: &Site, step: &Step) -> String {
    let action = match &step.action {
        Action::Goto(goto) => Action::Goto(Goto { url: site.path(&goto.url).into(), ..goto.clone() }),
        other => other.clone(),
    };
    plain(session.caption(&Step { action, ..step.clone() }).trim())
}

fn events_of(
    session: &Session,
    plan: &RunPlan,
    site: &Site,
    records: &[StepRecord],
    stills: &Stills,
    stand_ins: &[[f64; 2]],
) -> Result<(PageEvents, Vec<String>)> {
    session.event_log.recorder.finish()?;
    let (recording, metadata) =
        (session.event_log.recorder.follow(), RunMetadata { stills: stills.notes(), ..RunMetadata::of(session) });
    let mut events: Vec<Event> = metadata.redactor.all(&recording.events().collect::<Result<_>>()?)?;
    events.sort_by(|a, b| a.time.total_cmp(&b.time));
    let is_ours = |time: f64| stand_ins.iter().any(|[from, to]| (*from..=*to).contains(&time));
    events.retain(|event| !(matches!(event.kind, EventKind::LayoutShift { .. }) && is_ours(event.time)));
    let mut sidecar = sidecar_of(&metadata, &recording, records, Media::default(), None)?;
    if let Some(timeline) = &mut sidecar.timeline {
        timeline.events = normalize(events.clone());
        if plan.fail_on.has(FailOn::Flicker) {
            let found =
                analysis::analyze(&Footage::of(recording)?, &analysis::Options::default(), &Default::default())?;
            timeline.findings = found.findings.into_iter().filter(|finding| !is_ours(finding.start)).collect();
        }
    }
    let events = PageEvents::new(site, &sidecar, &events, &plan.fail_on);
    Ok((events, pending_warnings(&sidecar)))
}

impl Listener for &mut Observer<'_> {
    async fn executed(&mut self, executed: &Executed) -> Result<()> {
        let position = self.records.len();
        self.records.push(executed.record.clone());
        self.has_pending |= executed.events.iter().any(|event| matches!(event.kind, EventKind::Pending { .. }));
        let Look { outline, page, still, shot, mut pixels } = match executed.record.status {
            // A failed step may have left the page stuck, and there is nothing more to wait for.
            Status::Failed => self.look(position, true, Duration::ZERO).await.unwrap_or_else(|_| self.unseen(position)),
            _ => self.last_look(position).await?,
        };
        if let Some(change) = pixels.as_mut().filter(|_| self.guide.purpose == Purpose::Check) {
            change.elements = self.elements_in(&change.regions).await.unwrap_or_default();
        }
        still.iter().for_each(|covered| self.stills.note(position, &covered.still));
        self.has_changed |= !page.is_as_expected() || pixels.as_ref().is_some_and(|change| !change.regions.is_empty());
        self.has_popup |= position > 0 && page.has_popup_since(&self.page);
        let pictured = self.pixels.iter().flatten().filter(|change| !change.regions.is_empty()).count();
        pixels
            .iter_mut()
            .try_for_each(|change| change.finish(self.guide.purpose == Purpose::Check && pictured < MAX_PICTURED))?;
        self.page = page;
        self.outlines.push(outline);
        // Only an update stores them.
        self.shots.extend((self.guide.purpose != Purpose::Check).then_some(shot));
        self.pixels.push(pixels);
        Ok(())
    }
}

impl Observer<'_> {
    async fn last_look(&mut self, position: usize) -> Result<Look> {
        let look = self.settled_look(position).await?;
        if self.guide.purpose != Purpose::Linger || !look.page.has_new_number() {
            return Ok(look);
        }
        Progress::new(DEFAULT_TIMEOUT, &self.call_context.cancel).sleep(TICK).await?;
        let later = self.look(position, true, DEFAULT_TIMEOUT).await.ok();
        Ok(later.filter(|later| later.page.has_ticked_since(&look.page)).unwrap_or(look))
    }

    /// What is drawn in the middle of the regions that the report names.
    async fn elements_in(&self, regions: &[PixelBox]) -> Result<Vec<String>> {
        let scale = self.session.settings.context.screen.scale;
        let middle = |region: &PixelBox| {
            let [x, y, width, height] = region.map(|pixels| f64::from(pixels) / scale);
            Point { x: x + width / 2.0, y: y + height / 2.0 }
        };
        let points: Vec<_> = regions.iter().take(MAX_REGIONS).map(middle).collect();
        if points.is_empty() {
            return Ok(Vec::new());
        }
        let names = self.session.page.describe_at(&points, &Progress::new(TIMEOUT, &self.call_context.cancel)).await?;
        self.session.event_log.redactor.lock().all(&names)
    }

    /// Reads the page until it is as expected, or if nothing is, until it stays the same.
    async fn settled_look(&mut self, position: usize) -> Result<Look> {
        let is_lost = self.has_changed && self.guide.purpose != Purpose::Record;
        let deadline = Instant::now() + if is_lost { TIMEOUT_WHEN_CHANGED } else { TIMEOUT };
        let is_new = self.guide.purpose != Purpose::Check && self.stored[position].is_none();
        let mut earlier: Option<Look> = None;
        loop {
            let is_last = Instant::now() >= deadline;
            let look = match self.look(position, is_last, DEFAULT_TIMEOUT).await {
                Ok(look) => Some(look),
                Err(error) if error.code == ErrorCode::DialogOpen => return Ok(self.unseen(position)),
                // The page may be between two documents.
                Err(error) if is_last || self.call_context.cancel.is_cancelled() => return Err(error),
                Err(_) => None,
            };
            let is_done = |look: &Look| {
                let stays = earlier.as_ref().is_some_and(|earlier| {
                    earlier.shot.bytes == look.shot.bytes && earlier.page.has_lines_of(&look.page)
                });
                let is_as_expected = self.guide.purpose == Purpose::Record || look.page.is_as_expected();
                is_last
                    || (is_as_expected
                        && (stays || !is_new)
                        && look.pixels.as_ref().is_none_or(|change| change.regions.is_empty()))
            };
            match look {
                Some(look) if is_done(&look) => return Ok(look),
                look => earlier = look,
            }
            Progress::new(DEFAULT_TIMEOUT, &self.call_context.cancel)
                .sleep(if is_new { SETTLED } else { POLL })
                .await?;
        }
    }

    fn unseen(&self, position: usize) -> Look {
        let page = self.page.next(self.site, None, self.guide.baseline, self.partners[position]);
        Look {
            outline: None,
            page,
            still: None,
            shot: Shot { title: self.titles[position].clone(), ..Shot::default() },
            pixels: None,
        }
    }

    /// Unless it `is_last`, no picture is taken of a page whose text is not yet as expected.
    async fn look(&mut self, position: usize, is_last: bool, timeout: Duration) -> Result<Look> {
        let (session, selectors) = (self.session, self.stills.selectors());
        let progress = Progress::new(timeout, &self.call_context.cancel);
        let read = session.page.outline(&selectors, &progress).await?;
        let outline = session.event_log.redactor.lock().all(&read.outline)?;
        let page = self.page.next(self.site, Some(&outline), self.guide.baseline, self.partners[position]);
        let mut look = Look { outline: Some(outline), page, ..self.unseen(position) };
        let is_wanted =
            self.guide.purpose != Purpose::Check || self.stored[position].is_some() || self.stills.ignores_anything();
        if is_wanted && (is_last || self.guide.purpose == Purpose::Record || look.page.is_as_expected()) {
            self.take_picture(&mut look, &read, position, &progress).await?;
        }
        Ok(look)
    }

    async fn take_picture(
        &mut self,
        look: &mut Look,
        read: &PageOutline,
        position: usize,
        progress: &Progress,
    ) -> Result<()> {
        let (session, stored, covers) = (self.session, self.stored[position], look.page.covers());
        let has_stand_in = |pattern: &&String| stored.is_none_or(|stored| stored.stand_ins.contains(*pattern));
        look.shot.stand_ins =
            covers.iter().filter_map(|cover| cover.pattern.as_ref().filter(has_stand_in)).cloned().collect();
        let covers: Vec<_> =
            covers.iter().map(|cover| cover.for_page(cover.pattern.as_ref().filter(has_stand_in).is_some())).collect();
        let began = session.clock.now();
        let mut covered = session.page.covered_still(read, &covers, &self.stills.selectors(), progress).await?;
        self.stand_ins.extend(covered.has_stand_ins.then(|| [began, session.clock.now() + REDRAW]));

        let (still, scale) = (&mut covered.still, session.settings.context.screen.scale);
        let moving = if still.steady.is_some() { &[][..] } else { &still.moving };
        let left_out = [&self.stills.ignored_in(still)[..], &covered.boxes, moving].concat();
        look.shot.left_out = left_out.iter().map(|&area| pixel_box(area, scale, 2.0)).collect();
        look.shot.left_out.extend(look.page.toasts.iter().map(|&area| pixel_box(area, scale, SHADOW * scale)));
        look.shot.covered =
            still.covered.iter().filter(|_| still.steady.is_some()).map(|&area| pixel_box(area, scale, 1.0)).collect();
        look.shot.bytes = still.steady.take().unwrap_or_else(|| std::mem::take(&mut still.png)).into();
        look.pixels = stored.map(|stored| stored.compare(&look.shot)).transpose()?;
        look.still = Some(covered);
        Ok(())
    }
}

/// The boxes of toasts that only the finished baseline knows for such, which its pictures must leave out.
pub fn leave_out_toasts(shots: &mut [Shot], pages: &[Lines], scale: f64) {
    for (shot, page) in shots.iter_mut().zip(pages) {
        let boxes: Vec<_> = page
            .toasts
            .iter()
            .map(|&area| pixel_box(area, scale, SHADOW * scale))
            .filter(|area| !shot.left_out.contains(area))
            .collect();
        shot.left_out.extend(boxes);
    }
}
