//! A map of a site's states, made by clicking.

use std::{path::Path, time::Instant};

use clickcast_media::output::{check_writable, write_file};
use clickcast_model::{
    Error, ErrorCode, Result, VERSION,
    graph::{Edge, Graph, Node},
    tour::{DiscoveredElement, ExploreOutcome, ExploreRequest, ExploredPage, SiteMap, Traversal},
};

use super::{
    findings::{State, TourResults, Visit},
    limits::Limits,
    walk::Walk,
};
use crate::{
    CallContext,
    unrecorded::{self, Purpose},
};

fn id(state: usize) -> String {
    format!("n{}", state + 1)
}

pub async fn explore(request: ExploreRequest, call_context: CallContext) -> Result<ExploreOutcome> {
    let began = Instant::now();
    let limits = Limits::new(&request.url, &request.tour, 10, Traversal::Bfs)?;
    let out = request.out.clone().unwrap_or("explore.json".into());
    std::iter::once(&out).chain(&request.mermaid).try_for_each(|path| check_writable(Path::new(path), false))?;
    if request.mermaid.as_ref() == Some(&out) {
        return Err(Error::invalid("the map and its Mermaid cannot go to the same file"));
    }
    let settings = unrecorded::settings(&request.settings, &call_context)?;
    let (mut found, redactor) = unrecorded::with_session(settings, Purpose::Tour, &call_context, async |session| {
        let mut walk = Walk::new(session, &limits, &call_context, false, request.per_page.unwrap_or(10));
        walk.begin().await?;
        match walk.run().await {
            // What was found before Ctrl-C is still a map.
            Err(error) if error.code != ErrorCode::Cancelled => Err(error),
            _ => Ok((walk.found, session.event_log.redactor.lock().clone())),
        }
    })
    .await?;

    let page = |&Visit { page, clicks, failures }: &Visit| ExploredPage {
        node: id(page),
        url: found.states[page].url.to_string(),
        title: found.states[page].title.clone(),
        clicks_ok: clicks,
        clicks_failed: failures,
        discovered: found
            .elements
            .get(&page)
            .into_iter()
            .flatten()
            .map(|element| DiscoveredElement { accessibility: None, ..element.clone() })
            .collect(),
    };
    let map = redactor.all(&SiteMap {
        schema_version: 1,
        kind: "clickcast/explore".into(),
        clickcast_version: VERSION.into(),
        url: request.url.clone(),
        traversal: limits.traversal,
        wall_s: (began.elapsed().as_secs_f64() * 10.0).round() / 10.0,
        pages: found.visits.iter().map(page).collect(),
        graph: graph(&found),
        restraint: std::mem::take(&mut found.restraint),
    })?;
    let json = serde_json::to_string_pretty(&map).map_err(Error::internal)?;
    write_file(Path::new(&out), format!("{json}\n").as_bytes())?;
    if let Some(path) = &request.mermaid {
        write_file(Path::new(path), mermaid(&found, |text| redactor.text(text)).as_bytes())?;
    }
    Ok(ExploreOutcome { out, map, warnings: found.warnings })
}

fn graph(found: &TourResults) -> Graph {
    let node = |(position, state): (usize, &State)| {
        let visit = found.visits.iter().position(|visit| visit.page == state.page).unwrap_or(found.visits.len());
        Node {
            id: id(position),
            kind: "page".into(),
            url: state.url.to_string(),
            title: state.title.clone(),
            // Only states that share a URL need a signature.
            dom_signature: state.opened_by.iter().map(|_| format!("{:016x}", state.signature)).collect(),
            first_seen_step: visit,
            last_seen_step: visit,
            components: Vec::new(),
        }
    };
    let edges = found.moves.iter().map(|made| Edge {
        from: id(made.from),
        to: id(made.to),
        via_step: made.visit,
        selector: Some(made.selector.clone()),
        transition_kind: "navigation".into(),
    });
    Graph { nodes: found.states.iter().enumerate().map(node).collect(), edges: edges.collect() }
}

fn mermaid(found: &TourResults, redact: impl Fn(&str) -> String) -> String {
    // Escape as a numeric entity anything that Mermaid, or the HTML that it makes, could interpret.
    let say = |text: &str| -> String {
        let spell = |letter: char| {
            if letter.is_alphanumeric() || " /.,?=_-".contains(letter) {
                letter.into()
            } else {
                format!("#{};", u32::from(letter))
            }
        };
        redact(text).chars().take(80).map(spell).collect()
    };
    let node = |(position, state): (usize, &State)| {
        let (id, path) = (id(position), say(&state.url[url::Position::BeforePath..]));
        match &state.opened_by {
            Some(label) => format!("  {id}([\"{path}<br>after {}\"])\n", say(label)),
            None => format!("  {id}[\"{}<br>{path}\"]\n", say(&state.title)),
        }
    };
    let edges =
        found.moves.iter().map(|made| format!("  {} -->|\"{}\"| {}\n", id(made.from), say(&made.label), id(made.to)));
    ["flowchart LR\n".to_owned()].into_iter().chain(found.states.iter().enumerate().map(node)).chain(edges).collect()
}
