//! A bug report from a sidecar. Every sentence is made from the excerpt, after that has been masked.

use std::{env::consts, path::PathBuf};

use clickcast_model::{Result, VERSION, gates::FailOn, redact::Redactor, sidecar::Sidecar, step::Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{mask, tracker};
use crate::gates::load_sidecar;

const EXPECTED: &str = "Every step succeeds, and the reel and sidecar show what happened.";

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReportBugRequest {
    pub sidecar: PathBuf,
    /// Hide addresses, page text and typed text.
    pub redact: Option<bool>,
    /// What went wrong, in your own words.
    pub note: Option<String>,
    /// The version of Node.
    pub node: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ReportBugOutcome {
    pub report: BugReport,
    /// The report for people.
    pub markdown: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct BugReport {
    pub schema_version: u32,
    pub clickcast_version: String,
    pub node: String,
    pub os: String,
    pub command_or_api_call: String,
    pub expected: String,
    pub actual: String,
    pub reproduction: Reproduction,
    /// `url`, `engine`, `viewport` and `step_count`, with any `failed_step`, `warnings`, `errors`, `failed_gates` and `graph`.
    pub sidecar_excerpt: Value,
    pub redacted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environment_note: Option<String>,
    /// Null when the package names no tracker.
    pub issue_url: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Reproduction {
    pub kind: String,
    pub content: String,
}

pub fn report_bug(request: ReportBugRequest) -> Result<ReportBugOutcome> {
    let sidecar = load_sidecar(&request.sidecar)?;
    let redacted = request.redact.unwrap_or(true);
    let excerpt = excerpt(&sidecar, redacted);
    let command = match excerpt["url"].as_str() {
        Some(url) => format!("clickcast auto '{}'", url.replace('\'', "%27")),
        None => "clickcast run SCENARIO".into(),
    };
    let mut report = BugReport {
        schema_version: 1,
        clickcast_version: VERSION.into(),
        node: request.node,
        os: format!("{} {}", consts::OS, consts::ARCH),
        command_or_api_call: command.clone(),
        expected: EXPECTED.into(),
        actual: diagnosis(&excerpt),
        reproduction: Reproduction { kind: "cli".into(), content: command },
        sidecar_excerpt: excerpt,
        redacted,
        environment_note: request.note.map(|note| if redacted { without_secrets(&note, &sidecar) } else { note }),
        issue_url: None,
    };
    let opening = opening(&report);
    let markdown = format!("{opening}\n\n{}", fenced("json", &format!("{:#}", report.sidecar_excerpt)));
    let paste = "Paste the output of `clickcast report-bug` here. It was too long for a link.";
    report.issue_url = tracker::issue_url(&report.actual, &[&markdown, paste]);
    Ok(ReportBugOutcome { report, markdown })
}

fn excerpt(sidecar: &Sidecar, redacted: bool) -> Value {
    let Sidecar { url, engine, viewport, steps, .. } = sidecar;
    let mut excerpt = json!({ "url": url, "engine": engine, "viewport": viewport, "step_count": steps.len() });
    let first = |status| steps.iter().find(|step| step.status == status);
    if let Some(step) = first(Status::Failed).or_else(|| first(Status::Skipped)) {
        excerpt["failed_step"] = json!(step);
    }
    for (key, lines) in [("warnings", &sidecar.warnings), ("errors", &sidecar.errors)] {
        if !lines.is_empty() {
            excerpt[key] = json!(lines);
        }
    }
    if redacted {
        mask::value("", &mut excerpt);
    }
    // A gate's name is ours, so it can stay when the rest of its line is masked.
    let gates: Vec<_> = sidecar.errors.iter().filter_map(|line| Some(FailOn::of_line(line)?.to_string())).collect();
    if !gates.is_empty() {
        excerpt["failed_gates"] = json!(gates);
    }
    if let Some(graph) = &sidecar.graph {
        excerpt["graph"] = format!("{} page(s), {} transition(s)", graph.nodes.len(), graph.edges.len()).into();
    }
    excerpt
}

fn diagnosis(excerpt: &Value) -> String {
    if let Some(gates) = excerpt["failed_gates"].as_array().filter(|_| excerpt["failed_step"]["status"] != "failed") {
        return format!(
            "The run failed --fail-on {}.",
            gates.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(",")
        );
    }
    let Some(step) = excerpt.get("failed_step") else {
        return format!("All {} step(s) succeeded.", excerpt["step_count"]);
    };
    let word = |key: &str| step[key].as_str();
    let outcome = if word("status") == Some("skipped") { "was skipped" } else { "failed" };
    let cause = word("skip_reason").or(word("error_code")).unwrap_or("no code");
    format!("Step {} ({}) {outcome}: {cause}.", step["index"], word("action").unwrap_or_default())
}

/// The note is meant to be read, so it loses only URLs and what the run typed.
fn without_secrets(note: &str, sidecar: &Sidecar) -> String {
    let mut redactor = Redactor::default();
    sidecar.url.iter().for_each(|url| redactor.learn_from_url(url));
    for step in &sidecar.steps {
        let argument = |key: &str| step.args.get(key).and_then(Value::as_str);
        argument("url").into_iter().for_each(|url| redactor.learn_from_url(url));
        argument("text").filter(|_| step.action == "type").into_iter().for_each(|text| redactor.learn(text));
    }
    let word = |word: &str| match word.contains("://") {
        true => format!("{}{}", mask::url(word.trim_end()), &word[word.trim_end().len()..]),
        false => word.to_owned(),
    };
    redactor.text(&note.split_inclusive(char::is_whitespace).map(word).collect::<String>())
}

fn opening(report: &BugReport) -> String {
    let BugReport { clickcast_version, node, os, command_or_api_call: command, expected, actual, .. } = report;
    let mut lines = vec![
        format!("Actual:   {actual}"),
        format!("Expected: {expected}"),
        format!("Command:  {command}"),
        format!("Versions: clickcast {clickcast_version}, Node {node}, {os}"),
        format!("Redacted: {}", if report.redacted { "yes" } else { "no" }),
    ];
    lines.extend(report.environment_note.iter().map(|note| format!("Note:     {note}")));
    fenced("text", &lines.join("\n"))
}

/// A fence longer than any run of backticks inside, so that the content stays text.
fn fenced(language: &str, content: &str) -> String {
    let longest = content.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{content}\n{fence}")
}
