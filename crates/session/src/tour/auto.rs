//! A recorded tour.

use std::time::Instant;

use clickcast_files::config;
use clickcast_media::{output::beside, render::ReelPlan};
use clickcast_model::{
    Error, ErrorCode, Result,
    gates::Gates,
    graph::{Edge, Graph},
    redact::Redactor,
    request::{Notice, RunOutcome},
    settings::Source,
    sidecar::{Sidecar, SkipReason},
    timeline::BlockReason,
    tour::{Advisory, AutoOutcome, AutoRequest, TourNotes, Traversal},
};
use clickcast_report::{gates::weak_gate, titles::site_name};

use super::{findings::TourResults, limits::Limits, walk::Walk};
use crate::{
    CallContext,
    artifacts::ArtifactWriter,
    plan::{plan_filming, plan_output, plan_settings, plan_sidecar},
    run::pending_warnings,
    session::{Session, SessionOptions},
};

const SHORT_REEL_FRAMES: u64 = 20;

pub async fn auto(request: AutoRequest, call_context: CallContext) -> Result<AutoOutcome> {
    let gates = Gates::parse(&request.fail_on, &request.fail_on_ignore)?;
    let began = Instant::now();
    let limits = Limits::new(&request.url, &request.tour, 12, Traversal::Dfs)?;
    let (options, mut warnings) = (plan_sidecar(request.sidecar)?, Vec::new());
    let layers = config::layers(&request.settings, &mut warnings)?.paced();
    let mut settings = plan_settings(&layers)?;
    let asked = request.out.as_deref().map(|out| (out, Source::Flag));
    let out = plan_output(asked, &layers, &mut settings, &options, None, &mut warnings)?;
    plan_filming(&layers, &mut settings, &gates)?;
    call_context.warn(&warnings);

    let mut redactor = Redactor::new(options.redact_patterns.clone(), options.strip_query_strings);
    redactor.learn_from_url(&request.url);
    let downloads = beside(&out, ".downloads");
    let session =
        Session::start(SessionOptions { guarded: true, downloads, ..SessionOptions::new(settings, redactor) });
    let session = call_context.unless_cancelled(session).await?;
    let mut walk = Walk::new(&session, &limits, &call_context, true, limits.clicks.max(1));
    let opened = walk.begin().await;
    let site = site_name(&session.event_log.redact(&request.url));
    let plan = ReelPlan { out, settings: session.settings.reel.clone(), steps: 0, name: String::new(), site };
    let mut writer = ArtifactWriter::start(session.event_log.recorder.follow(), plan, options)?;
    writer.fail_on(&gates);
    walk.record_into(&mut writer)?;
    let error = if opened.is_ok() { walk.run().await.err() } else { opened.err() };
    let mut found = walk.found;
    found.warnings.extend(session.run_warnings());

    (call_context.notify)(Notice::Rendering);
    writer.warnings.extend(found.warnings.iter().chain(error.iter().map(|error| &error.message)).cloned());
    let mut notes = TourNotes::default();
    let artifacts = writer
        .wrap_up(&session, |sidecar, redactor| {
            sidecar.url = Some(redactor.text(&request.url));
            sidecar.discovered_elements = redactor.all(&discovered(&found)?)?;
            sidecar.graph = sidecar.graph.take().map(|graph| with_true_edges(graph, &found, redactor));
            notes = redactor
                .all(&TourNotes { restraint: found.restraint.clone(), advisories: advisories(sidecar, &found) })?;
            sidecar.timeline.iter_mut().for_each(|timeline| timeline.tour = Some(notes.clone()));
            Ok(())
        })
        .await?;
    let outcome = artifacts.outcome(began);
    found.warnings.extend(outcome.warnings.iter().cloned());
    found.warnings.extend(pending_warnings(&artifacts.sidecar));
    found.warnings.extend(weak_gate(&gates, &artifacts.sidecar));
    // What ended the tour is the error, and the gates that failed with it are still worth knowing.
    found.warnings.extend(error.as_ref().and(outcome.error.as_ref()).map(|gates| gates.message.clone()));
    let error = error.map(|error| session.event_log.redactor.lock().all(&error)).transpose()?;
    let run = RunOutcome {
        ok: error.is_none() && outcome.ok,
        cancelled: error.as_ref().is_some_and(|error: &Error| error.code == ErrorCode::Cancelled),
        pages: found.visits.len(),
        error: error.or(outcome.error.clone()),
        warnings: found.warnings,
        ..outcome
    };
    Ok(AutoOutcome { run, notes })
}

/// The start page's elements, in the narrower shape that a sidecar allows.
fn discovered(found: &TourResults) -> Result<Vec<serde_json::Value>> {
    let narrow = |mut element: clickcast_model::tour::DiscoveredElement| {
        element.accessibility.iter_mut().for_each(|accessibility| accessibility.repeated = None);
        serde_json::to_value(element).map_err(Error::internal)
    };
    found.elements.get(&0).into_iter().flatten().cloned().map(narrow).collect()
}

/// Replaces the graph's edges with the tour's clicks: going back, or to the next queued page, is not a site's link.
fn with_true_edges(graph: Graph, found: &TourResults, redactor: &Redactor) -> Graph {
    let node = |url: &url::Url| {
        graph.nodes.iter().find(|node| node.url == redactor.text(url.as_str())).map(|node| node.id.clone())
    };
    let edges = found.moves.iter().filter_map(|made| {
        let (from, to) = (node(&made.urls.0)?, node(&made.urls.1)?);
        let selector = Some(redactor.text(&made.selector));
        (from != to).then(|| Edge { from, to, via_step: made.step, selector, transition_kind: "navigation".into() })
    });
    Graph { edges: edges.collect(), ..graph }
}

fn advisories(sidecar: &Sidecar, found: &TourResults) -> Vec<Advisory> {
    let advise = |id: &str, message: String| Advisory { id: id.into(), message };
    let frames = sidecar.media.frame_count;
    let short = (frames < SHORT_REEL_FRAMES).then(|| {
        advise("very-short-reel", format!("the reel has only {frames} frames; the page may have little to click"))
    });
    let dead = sidecar.steps.iter().filter(|step| step.skip_reason == Some(SkipReason::OptionalNoReaction));
    let dead = dead.map(|step| {
        let label = step.label.as_deref().unwrap_or_default();
        advise("click-no-dom-reaction", format!("step {} ({label}) changed nothing", step.index))
    });
    let bounces = found.restraint.blocked.iter().filter(|blocked| blocked.why == BlockReason::LeavesOrigin);
    let bounces =
        bounces.map(|blocked| advise("cross-origin-bounce", format!("a click tried to leave for {}", blocked.url)));
    short.into_iter().chain(dead).chain(bounces).collect()
}
