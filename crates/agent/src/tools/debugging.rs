//! The group `debug`: looking into an element, and making the network misbehave.

use std::path::Path;

use clickcast_browser::{Component, Contrast, Inspection, Progress, StyleRule};
use clickcast_model::{
    Error, Result,
    action::{self, Action},
    geometry::Rect,
    redact::Redactor,
    text::{count, cut, plain},
    traffic::redact_markup,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Content, Entry, Reply, Tool, browsing::target_of, entry};
use crate::session::{ACTION_TIMEOUT, Extent};

const GROUP: &str = "debug";
const MAX_MARKUP_CHARACTERS: usize = 900;
const MAX_RULES: usize = 20;
const MAX_RULE_CHARACTERS: usize = 300;

pub(super) fn entries() -> Vec<Entry> {
    vec![
        entry::<Inspect>(GROUP, "inspect").read_only(),
        entry::<Route>(GROUP, "route"),
        entry::<Unroute>(GROUP, "unroute"),
        entry::<Throttle>(GROUP, "throttle"),
        entry::<Whatif>(GROUP, "whatif").harmless(),
    ]
}

/// An element's markup, box, contrast, styles with the rules that set them, and its React, Vue or Svelte component and file.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Inspect {
    target: String,
}

fn contrast_line(Contrast { ratio, needed, text, background }: &Contrast) -> String {
    let Some(ratio) = ratio else {
        return format!("contrast: not measured, since {text} lies on a picture or a gradient");
    };
    // Rounding up would pass a ratio that fails.
    let shown = (ratio * 100.0).floor() / 100.0;
    format!(
        "contrast: {shown}:1, {text} on {background}, {} the {needed}:1 of WCAG AA",
        if ratio < needed { "under" } else { "which meets" }
    )
}

fn rule_line(StyleRule { selector, place, depth, declarations }: &StyleRule) -> String {
    let listed = |is_overridden: bool| {
        let own = declarations.iter().filter(|own| own.is_overridden == is_overridden);
        cut(&own.map(|own| format!("{}: {}", own.name, own.value)).collect::<Vec<_>>().join("; "), MAX_RULE_CHARACTERS)
    };
    let overridden = Some(listed(true)).filter(|text| !text.is_empty()).map(|text| format!(" (overridden: {text})"));
    let place = if place.is_empty() { String::new() } else { format!(", {place}") };
    let inherited = if *depth > 0 { "inherited from " } else { "" };
    format!("  {inherited}{}{place} {{ {} }}{}", cut(selector, 120), listed(false), overridden.unwrap_or_default())
}

fn inspection_text(found: &Inspection, redactor: &Redactor) -> String {
    let Rect { x, y, width, height } = found.area;
    let remarks: String = found.remarks.iter().map(|remark| format!(", {remark}")).collect();
    let mut lines = vec![cut(&redactor.text(&redact_markup(&found.markup, redactor)), MAX_MARKUP_CHARACTERS)];
    lines.extend(found.component.as_ref().map(|Component { framework, names, source, .. }| {
        let source = source.as_ref().map(|source| format!(", {source}")).unwrap_or_default();
        cut(&format!("{framework} component: {}{source}", names.join(" in ")), 400)
    }));
    lines.push(format!("box: {x:.0},{y:.0} {width:.0}x{height:.0}{remarks}"));
    lines.extend(found.contrast.as_ref().map(contrast_line));
    lines.push(format!("computed: {}", found.computed.join("; ")));
    match &found.rules {
        None => lines.push("rules and component: this engine does not tell".into()),
        Some(rules) if rules.is_empty() => lines.push("rules: none of the page's".into()),
        Some(rules) => {
            lines.push("rules, strongest first:".into());
            lines.extend(rules.iter().take(MAX_RULES).map(rule_line));
            lines.extend(
                (rules.len() > MAX_RULES).then(|| format!("  and {}", count(rules.len() - MAX_RULES, "more rule"))),
            );
        }
    }
    lines.iter().map(|line| plain(line)).collect::<Vec<_>>().join("\n")
}

impl Tool for Inspect {
    async fn run(self, Call { agent, cancel }: Call<'_>) -> Result<Reply> {
        let target = target_of(self.target)
            .ok_or_else(|| Error::usage("inspect needs a target: a number, a selector or x,y"))?;
        let found = agent.ensure_browser().await?.page.inspect(&target, &Progress::new(ACTION_TIMEOUT, cancel)).await?;
        Ok(Reply::text(inspection_text(&found, &agent.browser.redactor())))
    }
}

impl Call<'_> {
    /// Answers with all the conditions that are in force afterwards.
    async fn set_up(&mut self, action: Action) -> Result<String> {
        self.agent.perform(action.into(), self.cancel).await?;
        let lines = self.agent.ensure_browser().await?.page.conditions().lines();
        Ok(if lines.is_empty() { "no routes, and no throttling".into() } else { lines.join("\n") })
    }
}

/// From now on answer (status, body), fail, delay or change (request_…) the requests whose url matches a pattern, such
/// as /api/orders/* or **/*.png. containing: text in their body. Headers are "Name: value".
#[derive(Deserialize, JsonSchema)]
struct Route(action::Route);

impl Tool for Route {
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        call.set_up(Action::Route(self.0.into())).await.map(Reply::text)
    }
}

/// Remove the routes with this url, or all.
#[derive(Deserialize, JsonSchema)]
struct Unroute(action::Unroute);

impl Tool for Unroute {
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        call.set_up(Action::Unroute(self.0)).await.map(Reply::text)
    }
}

/// network: offline, 3g, slow-4g, 4g or off. cpu: how many times slower. What is left out goes back to normal.
#[derive(Deserialize, JsonSchema)]
struct Throttle(action::Throttle);

impl Tool for Throttle {
    async fn run(self, mut call: Call<'_>) -> Result<Reply> {
        let text = call.set_up(Action::Throttle(self.0)).await?;
        // A page may react to going offline.
        let mut reply = call.answer(Ok(()), Extent::Changes).await?;
        reply.content.insert(0, Content::Text { text: call.agent.redact(&text) });
        Ok(reply)
    }
}

/// Replay what was just done, once for each data request being slow, answered 500, cut off and empty, and say what a user
/// would have met. Nothing reaches the server. from: as in save; without it, the last navigate. budget: seconds.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct Whatif {
    from: String,
    budget: Option<f64>,
}

impl Tool for Whatif {
    async fn run(self, Call { agent, cancel }: Call<'_>) -> Result<Reply> {
        let outcome = agent.whatif(&self.from, self.budget, cancel).await?;
        let folder = Path::new(&outcome.report).parent().unwrap_or(Path::new("")).display();
        let text = format!("{}\nThe report and the [scenarios] are in {folder}", outcome.summary.join("\n"));
        let mut content = vec![Content::Text { text }];
        if let Some(path) = outcome.sheet.as_deref().map(Path::new) {
            let png = std::fs::read(path).map_err(|cause| Error::io("read", path, cause))?;
            content.push(Content::picture(&clickcast_media::Picture::from_png(&png)?)?);
        }
        Ok(Reply::new(content))
    }
}
