//! The `assertions` gate: the repeatable part of a sidecar, and its drift from a baseline.

use std::path::Path;

use clickcast_model::{
    Error, Result,
    settings::Engine,
    sidecar::{PAGE_STATE_LIMIT, Sidecar, StepRecord, to_ascii_json},
    spelling::composed,
    timeline::BlindSpot,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{
    counts::error_counts,
    python::repr,
    sidecar::{failure, load_sidecar, read_json},
};

const SCHEMA_VERSION: u32 = 1;
/// Each count, and what the engine has to see for it to mean anything.
const COUNTS: [(&str, BlindSpot); 3] = [
    ("console_error_count", BlindSpot::Console),
    ("page_error_count", BlindSpot::Console),
    ("network_failed_count", BlindSpot::Requests),
];

/// Reduce a sidecar to what should never change, and compare that with a baseline.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AssertionsRequest {
    /// The run's sidecar.
    pub sidecar: String,
    /// What it holds, in place of reading the file.
    #[schemars(with = "Option<Value>")]
    pub content: Option<Box<Sidecar>>,
    /// An earlier output of this command. Any drift from it exits with 1.
    pub baseline: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct AssertionsOutcome {
    /// One line for each difference from the baseline.
    pub drift: Vec<String>,
    /// The JSON to print: the assertions or, with a baseline, `{is_clean, drift, current}`.
    pub json: String,
    pub warnings: Vec<String>,
}

pub fn assertions(request: &AssertionsRequest) -> Result<AssertionsOutcome> {
    let sidecar =
        request.content.clone().map_or_else(|| load_sidecar(Path::new(&request.sidecar)), |given| Ok(*given))?;
    let current = reduce(&sidecar);
    let mut warnings: Vec<_> =
        unknown_counts(&sidecar).map(|(key, reason)| format!("{key} is null: {reason}")).collect();
    let Some(path) = &request.baseline else {
        let warning = |how| format!("this run {how}. Saved as a baseline, it would let the same failure pass");
        warnings.extend(failure(&sidecar).map(warning));
        return Ok(AssertionsOutcome { drift: Vec::new(), json: to_ascii_json(&current)?, warnings });
    };
    let baseline = read_baseline(Path::new(path))?;
    check_answerable(&baseline, &sidecar)?;
    let drift = drift(&baseline, &current);
    let [old, new] = [&baseline, &current].map(|side| side["engine"].as_str().unwrap_or("the default engine"));
    if old != new && !drift.is_empty() {
        warnings.push(format!("this run is from {new} and the baseline from {old}, which may be why they differ"));
    }
    if may_be_capped(&baseline, &current) {
        warnings.push(format!(
            "earlier versions stopped counting at {PAGE_STATE_LIMIT}. If one saved the baseline, save it again"
        ));
    }
    let warning =
        |how| format!("this run {how}, and the baseline lets that pass. Save a baseline from a run that works");
    warnings.extend(failure(&sidecar).filter(|_| drift.is_empty()).map(warning));
    let json = to_ascii_json(&json!({ "is_clean": drift.is_empty(), "drift": drift, "current": current }))?;
    Ok(AssertionsOutcome { drift, json, warnings })
}

fn may_be_capped(baseline: &Value, current: &Value) -> bool {
    let [old, new] = [baseline, current].map(|side| side["steps"].as_array().into_iter().flatten());
    old.zip(new).any(|(old, new)| {
        COUNTS.iter().any(|(key, _)| old[key] == PAGE_STATE_LIMIT && new[key].as_u64() > old[key].as_u64())
    })
}

/// The counts that this run cannot give, each with the reason.
fn unknown_counts(sidecar: &Sidecar) -> impl Iterator<Item = (&'static str, String)> {
    COUNTS.into_iter().filter_map(|(key, spot)| Some((key, spot.reason(sidecar.events())?)))
}

fn check_answerable(baseline: &Value, sidecar: &Sidecar) -> Result<()> {
    let is_held = |key: &str| baseline["steps"].as_array().into_iter().flatten().any(|step| step[key].is_number());
    let Some((key, reason)) = unknown_counts(sidecar).find(|(key, _)| is_held(key)) else { return Ok(()) };
    Err(Error::unsupported(format!("the baseline's {key} cannot be checked: {reason}"))
        .hint("Use the engine chromium, or save a baseline from this run, which leaves that count null."))
}

fn reduce(sidecar: &Sidecar) -> Value {
    let step = |(step, [console_errors, page_errors, network_failed]): (&StepRecord, [usize; 3])| {
        json!({
            "action": step.action,
            "label": step.label,
            "status": step.status,
            "console_error_count": console_errors,
            "page_error_count": page_errors,
            "network_failed_count": network_failed,
            "skip_reason": step.skip_reason,
            "error_code": step.error_code,
        })
    };
    let mut steps: Vec<_> = sidecar.steps.iter().zip(error_counts(sidecar)).map(step).collect();
    for (key, _) in unknown_counts(sidecar) {
        steps.iter_mut().for_each(|step| step[key] = Value::Null);
    }
    let mut reduced = json!({ "schema_version": SCHEMA_VERSION, "step_count": steps.len(), "steps": steps });
    if serde_json::from_value(json!(sidecar.engine)).is_ok_and(|engine: Engine| engine != Engine::default()) {
        reduced["engine"] = json!(sidecar.engine);
    }
    reduced
}

fn read_baseline(path: &Path) -> Result<Value> {
    const HINT: &str = "Make one with: clickcast assertions reel.gif.json > baseline.json";
    let baseline = Value::from(read_json::<Map<String, Value>>(path, "a baseline", HINT)?);
    let cause = match &baseline["steps"] {
        _ if baseline["media"].is_object() && baseline["step_count"].is_null() => "it is a sidecar",
        Value::Null => return Ok(baseline),
        Value::Array(steps) if steps.iter().all(Value::is_object) => return Ok(baseline),
        _ => "`steps` must be a list of objects",
    };
    Err(Error::invalid(format!("{} is not a baseline: {cause}", path.display())).hint(HINT))
}

fn drift(baseline: &Value, current: &Value) -> Vec<String> {
    let change = |key: &str, old: &Value, new: &Value| {
        let (old, new) = (&old[key], &new[key]);
        let same = match (old, new) {
            (Value::Number(old), Value::Number(new)) => old.as_f64() == new.as_f64(),
            (Value::String(old), Value::String(new)) => composed(old) == composed(new),
            _ => old == new,
        };
        (!same).then(|| format!("{key} changed {} -> {}", repr(old), repr(new)))
    };
    let mut lines: Vec<_> =
        ["schema_version", "step_count"].iter().filter_map(|key| change(key, baseline, current)).collect();
    let [old, new] = [baseline, current].map(|side| side["steps"].as_array().map_or(&[][..], Vec::as_slice));
    for position in 0..old.len().max(new.len()) {
        let changes = match (old.get(position), new.get(position)) {
            (Some(old), Some(new)) => {
                new.as_object().into_iter().flat_map(Map::keys).filter_map(|key| change(key, old, new)).collect()
            }
            (Some(old), None) => vec![format!("removed (was action={})", repr(&old["action"]))],
            (None, _) => vec![format!("added (action={})", repr(&new[position]["action"]))],
        };
        lines.extend(changes.into_iter().map(|change: String| format!("step {position}: {change}")));
    }
    lines
}
