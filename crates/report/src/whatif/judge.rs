//! What a user would have met in a rerun. A request's other reruns tell how its page looks when waiting or empty.

use std::collections::HashSet;

use clickcast_model::{
    text::{cut, plain, quoted},
    whatif::{Fault, ProblemKind},
};

use super::{
    Comparison, Held, Problem, RequestTraits, Rerun, StepResult, View,
    compare::{bad_value, phrases, phrases_of, without_digits},
};

const MAX_QUOTED: usize = 70;
/// One late line, such as a badge or a user's name, needs no sign of waiting unless it was asked for.
const MIN_AWAITED_LINES: usize = 2;

pub struct Judge<'a> {
    pub control: &'a [StepResult],
    pub traits: &'a RequestTraits,
    /// The request's reruns so far.
    pub reruns: &'a [&'a Rerun],
    pub redact: &'a dyn Fn(&str) -> String,
}

type Found = Option<(ProblemKind, String)>;

impl Judge<'_> {
    fn quote(&self, text: &str) -> String {
        quoted(&cut(&(self.redact)(text), MAX_QUOTED))
    }

    fn rerun(&self, fault: Fault, position: usize) -> Option<&Rerun> {
        self.reruns.iter().copied().find(|rerun| rerun.fault == fault && rerun.steps[0].position == position)
    }

    fn held(&self, position: usize) -> Option<&Held> {
        self.rerun(Fault::Slow, position)?.held.as_ref()
    }

    fn emptied(&self, position: usize) -> Option<&StepResult> {
        self.rerun(Fault::Empty, position).map(|rerun| &rerun.steps[0])
    }

    fn steady(&self, position: usize) -> Option<&View> {
        self.rerun(Fault::Slow, position).map(|rerun| &rerun.steps[0].nearest)
    }

    /// How many of the step's changes wait for the answer.
    fn awaited(&self, usual: Comparison, position: usize) -> usize {
        self.held(position).map_or(0, |held| usual.missing(&held.view, &[], self.steady(position)))
    }

    /// The problems of the first step that has any.
    pub fn problems(&self, rerun: &Rerun) -> Vec<Problem> {
        let of_step = |step: &StepResult| {
            let usual = Comparison::at(self.control, step.position)?;
            let found = match &rerun.held {
                Some(held) => self.when_slow(usual, step, held),
                None => self.when_answered(usual, step, rerun),
            };
            let problem = |(kind, message)| Problem { kind, position: step.position, message };
            Some(found.into_iter().flatten().map(problem).collect::<Vec<_>>()).filter(|found| !found.is_empty())
        };
        rerun.steps.iter().find_map(of_step).unwrap_or_default()
    }

    fn when_slow(&self, usual: Comparison, step: &StepResult, held: &Held) -> Vec<Found> {
        let (traits, awaited) = (self.traits, self.awaited(usual, step.position));
        let is_submit = (awaited > 0 || traits.carries_input) && !traits.may_be_telemetry;
        let twice =
            (held.was_sent_again && is_submit).then(|| (ProblemKind::SentTwice, "a second press sent it again".into()));
        let is_noticed = match () {
            () if traits.follows_press && usual.is_as_before(&held.view) => awaited > 0,
            // The page has shown that it took the input, which is sign enough of a write.
            () if traits.is_write && traits.follows_press => false,
            () => awaited >= MIN_AWAITED_LINES,
        };
        let blank = if usual.is_blank(&held.view) { ": the page is blank" } else { "" };
        let unsigned = (is_noticed && !self.shows_waiting(usual, &held.view, step.position))
            .then(|| (ProblemKind::NoSignOfWaiting, format!("no sign of waiting{blank}")));
        // What follows a second press is not the slow answer's doing.
        let after = Some(step).filter(|_| !held.was_pressed_again);
        let lines = held.view.lines.iter().chain(after.into_iter().flat_map(|step| &step.view.lines));
        vec![self.bad_value(usual, lines), after.and_then(|step| self.exception(step)), twice, unsigned]
    }

    /// Any text or element counts that the page has only while it waits.
    fn shows_waiting(&self, usual: Comparison, view: &View, position: usize) -> bool {
        let emptied = self.emptied(position).map(|step| &step.view).filter(|view| !usual.is_busy(view));
        let at_rest = [usual.before, Some(&usual.expected.view), emptied];
        let shapes: HashSet<_> = at_rest.into_iter().flatten().flat_map(|view| &view.activity.shapes).collect();
        let empty_phrases = phrases_of(emptied.into_iter().flat_map(|view| &view.lines));
        usual.plainly_waits(view)
            || usual.new_phrases(view).iter().any(|part| !empty_phrases.contains(part) && bad_value(part).is_none())
            || view.activity.shapes.iter().any(|shape| !shapes.contains(shape))
    }

    fn when_answered(&self, usual: Comparison, step: &StepResult, rerun: &Rerun) -> Vec<Found> {
        let is_told = self.is_told(usual, step);
        let blank = usual.is_blank(&step.view).then(|| (ProblemKind::BlankPage, "the page is blank".into()));
        let endless = self.endless(usual, step).filter(|_| !(is_told && rerun.keeps_retrying));
        // A bad value that came and went while the page waited is the slow rerun's finding.
        let waiting = phrases_of(self.held(step.position).into_iter().flat_map(|held| &held.view.lines));
        let brief = step.shown.iter().filter(|text| !phrases(text).iter().all(|part| waiting.contains(part)));
        let bad = self.bad_value(usual, step.view.lines.iter().chain(brief));
        let is_explained = is_told || blank.is_some() || endless.is_some() || bad.is_some();
        let silent = (rerun.fault.is_failure() && !is_explained).then(|| self.silence(usual, step)).flatten();
        vec![blank, endless, bad, self.exception(step), silent]
    }

    /// Text that the page also has while it waits, or when there is nothing to list, tells of no failure.
    fn is_told(&self, usual: Comparison, step: &StepResult) -> bool {
        let slow = self.rerun(Fault::Slow, step.position);
        let waiting = slow.into_iter().flat_map(|slow| slow.held.iter().flat_map(|held| &held.view.lines));
        let emptied =
            self.emptied(step.position).into_iter().flat_map(|step| step.view.lines.iter().chain(&step.shown));
        let retrying = self.held(step.position).is_some_and(|held| {
            usual.busy(&step.view).0.iter().any(|text| !held.view.activity.busy_texts.contains(text))
        });
        usual.has_alert(step) || retrying || !usual.messages(step).is_subset(&phrases_of(waiting.chain(emptied)))
    }

    fn endless(&self, usual: Comparison, step: &StepResult) -> Found {
        let (mut texts, indicators) = usual.busy(&step.view);
        if let Some(held) = self.held(step.position) {
            // A control's label, such as "Paying…", is known to be a sign of waiting only by when it shows.
            let (waiting, new) = (usual.new_phrases(&held.view), usual.new_phrases(&step.view));
            let trails_off = |part: &&String| part.ends_with('…') || part.ends_with("...");
            texts.retain(|text| {
                phrases(text).iter().all(|part| waiting.iter().any(|own| own.contains(part)))
                    || held.view.activity.busy_texts.contains(text)
            });
            texts.extend(waiting.intersection(&new).filter(trails_off).min().cloned());
        }
        let spinner = || indicators.first().map(|name| format!("a spinner ({})", plain(&(self.redact)(name))));
        let sign = texts.first().map(|text| self.quote(text)).or_else(spinner)?;
        Some((ProblemKind::EndlessLoading, format!("{sign} never ends")))
    }

    fn silence(&self, usual: Comparison, step: &StepResult) -> Found {
        let (traits, position) = (self.traits, step.position);
        let (absent, stale) = usual.differences(&step.nearest, &step.shown, self.steady(position));
        if absent.len() + stale > 0 {
            let example = absent.first().map(|line| format!(", and {} is missing", self.quote(line)));
            let message = format!("nothing is said of the failure{}", example.unwrap_or_default());
            return Some((ProblemKind::SilentFailure, message));
        }
        let is_direct = self.held(position).is_some_and(|held| held.view.activity.awaits_answer);
        let matters =
            self.awaited(usual, position) > 0 || traits.carries_input || (is_direct && traits.is_steps_purpose);
        let shows_success = usual.expected.view.lines != usual.lines_before() || !usual.expected.shown.is_empty();
        (traits.is_write && matters && shows_success && !traits.may_be_telemetry)
            .then(|| (ProblemKind::SilentFailure, "nothing is said of the failure: it looks as if it worked".into()))
    }

    fn bad_value<'l>(&self, usual: Comparison, mut lines: impl Iterator<Item = &'l String>) -> Found {
        let expected = usual.lines_before().iter().chain(&usual.expected.view.lines);
        let ordinary: HashSet<_> = expected.filter_map(|line| bad_value(line)).collect();
        let line = lines.find(|line| bad_value(line).is_some_and(|value| !ordinary.contains(value)))?;
        let line = (self.redact)(line);
        let value = bad_value(&line)?;
        let at = line.find(value).unwrap_or(0);
        let near = line[..at].char_indices().rev().nth(MAX_QUOTED * 2 / 3).map(|(near, _)| near);
        let word = |near: usize| line[near..at].find(' ').map_or(near, |space| near + space + 1);
        let excerpt = near.map_or_else(|| line.clone(), |near| format!("…{}", &line[word(near)..]));
        Some((ProblemKind::BadValue, format!("{} is on screen", self.quote(&excerpt))))
    }

    fn exception(&self, step: &StepResult) -> Found {
        let ordinary: HashSet<_> =
            self.control.iter().flat_map(|step| &step.exceptions).map(|own| without_digits(own)).collect();
        let thrown = step.exceptions.iter().find(|own| !ordinary.contains(&without_digits(own)))?;
        Some((ProblemKind::Exception, format!("uncaught {}", self.quote(thrown))))
    }
}
