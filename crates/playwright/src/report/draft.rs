//! One attempt on its way into the report: its trace and secrets, then its entry, and then its reels.

use std::path::Path;

use clickcast_media::copy_as_webm;
use clickcast_model::{
    Error, Result,
    evidence::Finding,
    redact::Redactor,
    settings::Options,
    sidecar::Sidecar,
    step::Status,
    timeline::{Event, EventKind, normalize},
};
use tokio_util::sync::CancellationToken;

use super::{
    attached,
    entry::{Entry, EntryStep, PageFiles},
    footage::{self, PageFootage},
    notes::notes_of,
    request::{ReportOptions, TestAttempt},
};
use crate::{
    attempt::steps::{Step, StepTree},
    cause::{PageState, StepSpan},
    recording::{ExternalRecording, PageInfo, ReelRequest, events::PageEvents},
    secrets::{Concealer, Echoes, TestEvidence, TestSecrets, test_secrets},
    text::{explain, parse_time, strip_controls},
    trace::Trace,
};

/// Seconds by which two clocks that are read a moment apart may differ.
const CLOCK_SLACK: f64 = 0.003;

/// What every attempt of a run shares.
pub struct Context<'a> {
    pub options: &'a ReportOptions,
    pub buffers: &'a [Vec<u8>],
    pub cancel: &'a CancellationToken,
}

pub struct Draft {
    pub attempt: TestAttempt,
    pub secrets: TestSecrets,
    trace: Option<Trace>,
    steps: Vec<Step>,
    concealer: Concealer,
    page: PageState,
    /// Those of the trace, redacted.
    events: Vec<Event>,
    warnings: Vec<String>,
}

impl Draft {
    /// Finds the attempt's secrets. An attempt that is not reported has them too, since another test may show them.
    pub fn read(mut attempt: TestAttempt, context: &Context) -> Self {
        attempt.result.prepare();
        let (mut trace, mut warnings) = (None, Vec::new());
        if let Some(path) = attempt.files("trace").first().filter(|_| attempt.is_reported(context.options)) {
            match Trace::read(path) {
                Ok(read) => trace = Some(read),
                Err(error) => {
                    warnings.push(format!("The trace {} cannot be read: {}", path.display(), explain(&error)))
                }
            }
        }
        attempt.result.access.sent_headers = trace.iter().flat_map(|trace| trace.headers.clone()).collect();
        let secrets = test_secrets(&TestEvidence {
            trace: trace.as_ref(),
            sidecar: attached::redacted_texts(&attempt, context.buffers),
            has_video: !attempt.files("video").is_empty(),
            ..TestEvidence::of(&attempt.result)
        });
        let steps = StepTree::of(&attempt.result).flatten();
        let failure = steps.iter().find(|step| step.status == Status::Failed).filter(|_| attempt.has_failed());
        let page = failure.map_or_else(PageState::default, |failure| {
            let bytes = attempt.error_context().and_then(|file| file.read(context.buffers).ok()).unwrap_or_default();
            let watched = attached::shown_texts(&attempt, context.buffers);
            PageState::read(trace.as_ref(), &String::from_utf8_lossy(&bytes), watched, failure)
        });
        // The snapshots are large, and are not needed again.
        if let Some(trace) = &mut trace {
            trace.snapshots = Vec::new();
        }
        warnings.extend(secrets.warnings.clone());
        let (concealer, events) = Default::default();
        Self { attempt, secrets, trace, steps, concealer, page, events, warnings }
    }

    /// Redacts all that will be said of the attempt. `shared` are the secrets of the whole run.
    pub fn entry(&mut self, redactor: &Redactor, shared: &[String], base: &Path) -> Entry {
        self.concealer.redactor = redactor.clone();
        self.concealer.learn(&self.secrets, &self.attempt.result.access, shared);
        let mut entry = Entry::new(&self.attempt, &self.steps, &self.concealer, base);
        entry.warnings.splice(0..0, self.warnings.drain(..));
        match self.traced_events() {
            Ok(events) => self.events = events,
            Err(error) => entry.warnings.push(format!("The trace's events cannot be read: {}", explain(&error))),
        }
        if let Err(error) = self.page.redact(&self.concealer, &self.secrets, &self.steps, self.attempt.result.start) {
            self.page = PageState::default();
            entry.warnings.push(format!("The page's text cannot be read: {}", explain(&error)));
        }
        entry.nearest = self.page.nearest(&entry.errors);
        self.add_events(&mut entry, &self.events, &[], 0.0);
        entry
    }

    /// The clock of the events, the findings and the entry's steps began `delay` seconds after the test.
    fn add_events(&self, entry: &mut Entry, events: &[Event], findings: &[Finding], delay: f64) {
        let failing = entry.steps.iter().position(|step| step.status == Status::Failed).filter(|_| entry.failed);
        let steps = entry.steps.iter().take(failing.map_or(0, |index| index + 1));
        let spans: Vec<_> =
            steps.map(|step| StepSpan { action: &step.action, start: step.start, end: step.end }).collect();
        entry.messages = self.page.messages(events, &spans, delay);
        // Without words, a finding says something only if it follows the last action before the failure.
        let since = spans.iter().rev().skip(1).find(|step| step.is_action()).map_or(0.0, |step| step.start);
        let findings: Vec<_> =
            findings.iter().filter(|finding| finding.attention && finding.end >= since).cloned().collect();
        entry.notes = notes_of(events, &findings, &entry.messages);
    }

    fn traced_events(&self) -> Result<Vec<Event>> {
        let start = self.attempt.result.start;
        let mut events = PageEvents::new(start)?;
        for event in self.trace.iter().flat_map(|trace| &trace.events) {
            events.add(event.time, event.kind.clone(), "");
        }
        let events = self.concealer.redactor.all(&normalize(events.timeline()))?;
        let spans = self.steps.iter().map(|step| (step.action.as_str(), step.start - start..=step.end - start));
        Echoes::find(&events, spans)?.hide_all(events)
    }

    pub fn uses_page(&self) -> bool {
        StepTree::of(&self.attempt.result).uses_page()
    }

    /// Makes or copies the reels, and adds to the entry what they showed.
    pub fn write_reels(&self, entry: &mut Entry, context: &Context) -> Result<()> {
        let folder = context.options.folder.join(&entry.name);
        let pages = match self.attempt.has_own_reel() {
            true => attached::copy_reels(&self.attempt, context.buffers, &folder, &self.concealer)?,
            false => self.make_reels(&folder, &mut entry.warnings, context),
        };
        let (files, sidecars): (Vec<_>, Vec<_>) = pages.into_iter().unzip();
        entry.pages = files;
        for page in entry.pages.iter_mut().filter(|page| page.video.is_none()) {
            let video = Path::new(&page.reel).with_extension("webm");
            match copy_as_webm(&folder.join(&page.reel), &folder.join(&video), context.cancel) {
                Ok(()) => page.video = Some(video.display().to_string()),
                Err(error) => entry.warnings.push(format!("The index cannot pause this reel: {}", explain(&error))),
            }
        }

        // A sidecar that the test made has a clock of its own. The first one's is used throughout.
        let start = self.attempt.result.start;
        let start_of = |sidecar: &Sidecar| parse_time(&sidecar.started_at).unwrap_or(start);
        let zero = sidecars.iter().flatten().next().map_or(start, start_of);
        for step in &mut entry.steps {
            (step.start, step.end) = ((step.start + start - zero).max(0.0), (step.end + start - zero).max(0.0));
        }
        let (mut events, mut findings) = (Vec::new(), Vec::new());
        for sidecar in sidecars.into_iter().flatten() {
            let offset = start_of(&sidecar) - zero;
            let Some(timeline) = sidecar.timeline else { continue };
            let shifted = |found: Finding| Finding { start: found.start + offset, end: found.end + offset, ..found };
            events.extend(timeline.events.into_iter().map(|event| Event { time: event.time + offset, ..event }));
            findings.extend(timeline.findings.into_iter().map(shifted));
        }
        if self.attempt.has_own_reel() && !self.uses_page() {
            use_scenario_steps(&mut entry.steps, &events);
        }
        let events = if self.attempt.has_own_reel() { &events } else { &self.events };
        self.add_events(entry, events, &findings, zero - start);
        Ok(())
    }

    fn make_reels(
        &self,
        folder: &Path,
        warnings: &mut Vec<String>,
        context: &Context,
    ) -> Vec<(PageFiles, Option<Sidecar>)> {
        let pages = footage::pages_of(&self.attempt, self.trace.as_ref(), warnings);
        if pages.is_empty() && self.trace.is_some() && self.uses_page() {
            warnings.push("The trace holds no pictures. They need its option `screenshots: true`.".into());
        }
        let mut made = Vec::new();
        for (position, sources) in pages.iter().enumerate() {
            let suffix = if position > 0 { format!("-{}", position + 1) } else { String::new() };
            let reel = format!("reel{suffix}.{}", context.options.format);
            for (choice, footage) in sources.iter().enumerate() {
                match self.make_reel(footage, &folder.join(&reel), context) {
                    Ok((sidecar, mut new)) => {
                        new.retain(|warning| !warnings.contains(warning));
                        warnings.extend(new);
                        let sheet = Some(format!("{reel}.frames/sheet.jpg")).filter(|name| folder.join(name).exists());
                        made.push((PageFiles::new(reel, sheet, Some(&sidecar)), Some(sidecar)));
                        break;
                    }
                    Err(error) if choice + 1 < sources.len() => {
                        warnings.push(format!("The reel has only the trace's frames: {}", explain(&error)));
                    }
                    Err(error) => warnings.push(format!("No reel was made: {}", explain(&error))),
                }
            }
        }
        made
    }

    fn make_reel(&self, footage: &PageFootage, out: &Path, context: &Context) -> Result<(Sidecar, Vec<String>)> {
        if let Some(error) = &context.options.settings_error {
            return Err(Error::usage(error));
        }
        let traced = self.trace.as_ref().map(|trace| &trace.browser).filter(|name| !name.is_empty());
        let (browser, result) = (traced.unwrap_or(&self.attempt.browser).clone(), &self.attempt.result);
        let PageFootage { viewport, scale, .. } = *footage;
        let page =
            PageInfo { viewport, scale, started_at: result.start, engine: browser.clone(), browser, lossy: true };
        let mut recording = ExternalRecording::new(page)?;
        let page_id = footage.page.map(|page| page.id.clone());
        for event in self.trace.iter().flat_map(|trace| &trace.events) {
            let is_pointer = matches!(event.kind, EventKind::Pointer { .. });
            if event.page.as_ref().map_or(!is_pointer, |_| event.page == page_id) {
                recording.events.add(event.time, event.kind.clone(), "");
            }
        }
        recording.pictures.set_secrets(self.secrets.clone(), page_id, viewport);
        footage.load(&mut recording)?;
        let reel = ReelRequest {
            out,
            title: &strip_controls(&self.attempt.title),
            steps: self.steps.iter().filter(|step| self.ran_on(footage, step)).cloned().collect(),
            errors: result.messages(),
            settings: &Options { format: Some(context.options.format), ..context.options.settings.clone() },
            concealer: &self.concealer,
        };
        recording.finish(reel, context.cancel)
    }

    /// Whether the trace puts the step on this page, or else whether it ran while the page was open.
    fn ran_on(&self, footage: &PageFootage, step: &Step) -> bool {
        let calls = self.trace.iter().flat_map(|trace| &trace.calls);
        let during = calls.filter(|call| (step.start - CLOCK_SLACK..step.end).contains(&call.start));
        let pages: Vec<_> = during.filter_map(|call| call.page.as_ref()).collect();
        match footage.page {
            Some(page) if !pages.is_empty() => pages.contains(&&page.id),
            _ => step.end >= footage.opened && step.start <= footage.closed,
        }
    }
}

/// Replaces Playwright's steps with a scenario's. Of a scenario, Playwright knows only that the test threw.
fn use_scenario_steps(steps: &mut Vec<EntryStep>, events: &[Event]) {
    let step_of = |event: &Event| match &event.kind {
        EventKind::Step { action, caption, status, end, .. } => Some(EntryStep {
            action: (**action).to_owned(),
            caption: caption.clone(),
            start: event.time,
            end: *end,
            status: *status,
        }),
        _ => None,
    };
    let own: Vec<_> = events.iter().filter_map(step_of).collect();
    let Some(end) = own.last().map(|last| last.end) else { return };
    let has_failed = |step: &EntryStep| step.status == Status::Failed;
    let playwrights = std::mem::replace(steps, own);
    if !steps.iter().any(has_failed) {
        let failures = playwrights.into_iter().filter(has_failed);
        steps.extend(failures.map(|step| EntryStep { start: end, end: step.end.max(end), ..step }));
    }
}
