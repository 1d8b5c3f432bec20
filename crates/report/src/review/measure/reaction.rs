//! Time to react: how soon each click, key and typed text got an answer.

use clickcast_media::{
    analysis::is_feedback,
    motion::{Reaction, TIMEOUT},
    present::seconds,
};
use clickcast_model::{
    evidence::FindingKind,
    text::{count, cut, quoted},
    timeline::{Event, EventKind},
};

use super::{Found, Reading, Readings, Show};
use crate::{
    evidence::motion::milliseconds,
    review::{Judgement, Severity, Status},
};

/// In seconds: what Web Vitals call good and poor for an interaction.
const PROMPT: f64 = 0.2;
const SLOW: f64 = 0.5;

struct Answer {
    status: Status,
    delay: f64,
    line: String,
    show: Show,
}

impl Readings<'_> {
    pub(super) fn reaction(&self) -> Reading {
        // Marks and navigations have reactions too, but their time is not that of an input.
        let answer = |reaction: &Reaction| {
            Some(self.answer(reaction, self.events(reaction.time, reaction.time).find(|event| event.kind.is_input())?))
        };
        let mut answers: Vec<_> = self.motion.reactions.iter().filter_map(answer).collect();
        let Some(slowest) = answers.iter().map(|answer| answer.delay).reduce(f64::max) else {
            return Reading::impossible("no click, key or typing is recorded in this stretch");
        };
        let inputs = count(answers.len(), "input");
        answers.retain(|answer| answer.status != Status::Pass);
        answers.sort_by(|a, b| {
            (b.status == Status::Fail).cmp(&(a.status == Status::Fail)).then(b.delay.total_cmp(&a.delay))
        });
        let slow = answers.iter().filter(|answer| answer.status == Status::Fail).count();
        let (result, summary) = match (slow, answers.len()) {
            (_, 0) => (Judgement::PASS, format!("{inputs}, answered within {}", milliseconds(slowest))),
            (0, doubted) => (
                Judgement::UNCLEAR,
                format!("{doubted} of {inputs} got no clear answer within {}", milliseconds(PROMPT)),
            ),
            _ => (Judgement::fail(Severity::Major), format!("{slow} of {inputs} took over {}", milliseconds(SLOW))),
        };
        let sampling = self.motion.sampled.map(|capture| format!("; {}", capture.sampling()));
        let summary = summary + &sampling.unwrap_or_default();
        Reading {
            details: answers.iter().map(|answer| answer.line.clone()).collect(),
            show: answers.into_iter().next().map(|answer| answer.show),
            ..Reading::new(result, summary)
        }
    }

    fn answer(&self, reaction: &Reaction, input: &Event) -> Answer {
        let beyond = self.first_change_beyond_feedback(input);
        let waited = beyond.map(|(_, finding)| finding.start - input.time);
        let is_click = matches!(input.kind, EventKind::Pointer { .. });
        // A screenshot has the time at which it was asked for, so a change can also seem earlier than it was.
        let (gap, lag) = self.motion.sampled.map_or((0.0, 0.0), |capture| (capture.gap(), capture.lag()));
        let (status, words) = match reaction.delay {
            None if beyond.is_some() => {
                (Status::Unclear, "no answer could be told from what was already changing".into())
            }
            None => {
                let watched = milliseconds(self.watched_until(input) - input.time);
                (Status::Unclear, format!("no answer was seen in the {watched} for which it could be watched"))
            }
            Some(delay) if delay + gap > PROMPT => {
                let status = if delay - lag > SLOW { Status::Fail } else { Status::Unclear };
                (status, format!("first change after {}", milliseconds(delay)))
            }
            // The pointer arrives with its click, so even a dead button changes at once.
            Some(_) if is_click && waited.is_none_or(|waited| waited > PROMPT) => {
                let rest = waited.map(|waited| format!("; the rest came after {}", milliseconds(waited)));
                let doubt = "only the control changed at once, which may be just hover or focus";
                (Status::Unclear, format!("{doubt}{}", rest.unwrap_or_default()))
            }
            Some(_) => (Status::Pass, String::new()),
        };
        Answer {
            status,
            delay: reaction.delay.unwrap_or_default(),
            line: format!("{} at {} s: {words}", quoted(&cut(&reaction.label, 60)), seconds(input.time)),
            show: beyond.map_or(Show::Moment(input.time + PROMPT), |(position, _)| Show::Finding(position)),
        }
    }

    /// The end of the time in which a change counts as this input's reaction: at the latest, the next step's start.
    fn watched_until(&self, input: &Event) -> f64 {
        let latest = (input.time + TIMEOUT).min(self.analysis.end);
        let next = self.events(input.time, latest).find(|event| event.time > input.time && self.is_acting(event));
        next.map_or(latest, |step| step.time)
    }

    fn first_change_beyond_feedback(&self, input: &Event) -> Option<Found<'_>> {
        let until = self.watched_until(input);
        self.analysis.findings.iter().enumerate().find(|(_, finding)| {
            (input.time..=until).contains(&finding.start)
                && !matches!(finding.kind, FindingKind::Hitch | FindingKind::Pop)
                && !is_feedback(self.footage, finding)
        })
    }

    /// Whether it is a step that has a reaction, as those that only wait or look do not.
    fn is_acting(&self, step: &Event) -> bool {
        let EventKind::Step { end, .. } = step.kind else { return false };
        self.motion.reactions.iter().any(|reaction| (step.time..=end).contains(&reaction.time))
    }
}
