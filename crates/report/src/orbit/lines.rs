//! The lines that a script logs, one for each view once it is drawn.

use clickcast_model::{
    evidence::Span,
    timeline::{Event, EventKind},
};

use super::Plan;

pub const TAG: &str = "CLICKCAST_ORBIT";

#[derive(Debug, Clone, Copy)]
pub struct Line {
    /// From 0.
    pub view: usize,
    /// When it reached the timeline.
    pub arrived: f64,
    /// When it was written, by the script's clock.
    pub written: Option<f64>,
    /// It came through a file, which takes a while.
    pub is_late: bool,
}

/// One flight's lines, in rising order of view.
pub struct Run {
    pub plan: Plan,
    pub lines: Vec<Line>,
}

fn parse(event: &Event) -> Option<(Plan, Line)> {
    let (text, is_late) = match &event.kind {
        EventKind::Console { text, .. } | EventKind::Mark { label: text } => (text, false),
        EventKind::Log { text, .. } => (text, true),
        _ => return None,
    };
    let fields = text.split_once(TAG)?.1;
    let field = |name: &str| fields.split([' ', '"']).find_map(|field| field.strip_prefix(name)?.strip_prefix('='));
    let plan: Plan = field("plan")?.parse().ok()?;
    let view = field("view")?.parse::<usize>().ok()?.checked_sub(1).filter(|&view| view < plan.count())?;
    let written = field("t").and_then(|time| time.parse().ok()).filter(|time: &f64| time.is_finite());
    Some((plan, Line { view, arrived: event.time, written, is_late }))
}

/// The flights that logged within `span`, in order.
pub fn runs(events: &[Event], span: Span) -> Vec<Run> {
    let is_within = |time| span.from.is_none_or(|from| time >= from) && span.to.is_none_or(|to| time <= to);
    let mut runs: Vec<Run> = Vec::new();
    for (plan, line) in events.iter().filter(|event| is_within(event.time)).filter_map(parse) {
        let Some(run) = runs.last_mut().filter(|run| run.plan == plan) else {
            runs.push(Run { plan, lines: vec![line] });
            continue;
        };
        // One line may come by two ways, such as two followed files.
        let is_echo = run
            .lines
            .iter()
            .any(|seen| seen.view == line.view && seen.written == line.written && line.arrived - seen.arrived < 1.0);
        if run.lines.last().is_some_and(|last| line.view > last.view && line.written >= last.written) {
            run.lines.push(line);
        } else if !is_echo {
            runs.push(Run { plan, lines: vec![line] });
        }
    }
    runs
}

impl Run {
    /// When each view was drawn, on the recording's clock. The promptest line ties the script's clock to it.
    pub fn times(&self) -> Vec<Option<f64>> {
        let offsets = self.lines.iter().filter_map(|line| Some(line.arrived - line.written?));
        let offset = offsets.fold(f64::INFINITY, f64::min);
        let mut times = vec![None; self.plan.count()];
        for line in &self.lines {
            times[line.view] = Some(line.written.map_or(line.arrived, |written| written + offset));
        }
        times
    }
}
