//! Writes the scenario that reproduces a finding against the real server, with a route in place of the fault.

use clickcast_browser::faulty_answer;
use clickcast_model::{
    Result,
    action::Action,
    action::route::{Payload, Route},
    scenario::{meta_of, to_yaml},
    step::Step,
    whatif::{Fault, ProblemKind},
};
use clickcast_report::whatif::Problem;

use super::{rerun::Runner, targets::Target};

/// Longer than a step waits for a request, so that the page is still waiting when its step ends.
const SLOW_MS: u32 = 8000;
const SECOND_PRESS_TIMEOUT_MS: u32 = 1000;
/// Seconds for which the last step shows the outcome.
const LAST_DWELL: f64 = 1.0;

fn route(runner: &Runner, target: &Target, fault: Fault) -> Route {
    let kept = runner.kept.exchanges[target.requests[0]].redacted(&runner.flow.redactor);
    // A slow write is answered too, or each press would reach the server.
    let answer = faulty_answer(fault, &kept).filter(|_| fault != Fault::Slow || target.traits.is_write);
    let (status, body) = answer.unzip();
    Route {
        url: target.pattern.clone(),
        method: Some(kept.method.clone()),
        containing: kept.operation().map(|operation| operation.name),
        status: status.map(|status| if (300..400).contains(&status) { 200 } else { status }),
        body: body.and_then(|body| String::from_utf8(body).ok()).filter(|body| !body.is_empty()).map(Payload),
        fail: fault == Fault::CutOff,
        delay_ms: (fault == Fault::Slow).then_some(SLOW_MS),
        ..Route::default()
    }
}

pub fn reproduce(runner: &Runner, target: &Target, fault: Fault, problems: &[Problem]) -> Result<String> {
    let (flow, last) = (&runner.flow, problems[0].position);
    let mut chunks: Vec<Vec<Step>> =
        runner.chunks[..=last].iter().map(|chunk| chunk.iter().map(|(_, step)| step.clone()).collect()).collect();
    let end = &mut chunks[last][0];
    // The step's own wait, or an expectation, is for the outcome that no longer comes.
    end.wait.take_if(|wait| matches!(wait, clickcast_model::action::Wait::Visible(_)));
    end.optional |= matches!(end.action, Action::Expect(_) | Action::WaitFor(_) | Action::Wait(_));
    if problems.iter().any(|problem| problem.kind == ProblemKind::SentTwice) {
        let again = Step { optional: true, timeout_ms: Some(SECOND_PRESS_TIMEOUT_MS), ..end.clone() };
        chunks.push(vec![again]);
    } else {
        end.dwell = end.dwell.max(LAST_DWELL);
    }
    let route = Step { hidden: true, ..Action::Route(route(runner, target, fault).into()).into() };
    chunks.insert(if target.is_repeat { runner.position_of(target.step).min(last) } else { 0 }, vec![route]);

    let mut steps = chunks.concat();
    let base = flow
        .base_url
        .as_ref()
        .and_then(|base| url::Url::parse(base).ok())
        .map(|base| base.origin().ascii_serialization());
    for step in &mut steps {
        if let (Action::Goto(goto), Some(base)) = (&mut step.action, &base)
            && let Some(path) = goto.url.strip_prefix(base).filter(|path| path.starts_with('/'))
        {
            goto.url = path.into();
        }
    }
    let mut text = to_yaml(&meta_of(&flow.settings), &steps, &flow.redactor)?.text;
    if base.is_some() {
        text = text.replacen("FILE", "FILE --var base_url=…", 1);
    }
    let found: String =
        problems.iter().map(|problem| format!("# {} {fault}: {}\n", target.name, problem.message)).collect();
    Ok(format!("{found}# A route stands in for that request. Every other one reaches the server.\n{text}"))
}
