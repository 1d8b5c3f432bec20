//! Turns the steps that an agent ran into those of a test: from a chosen start, without probes, with expectations.

use clickcast_browser::{NewText, TextKind};
use clickcast_model::{
    Error, Result,
    action::{Action, Expect, Goto, LoadState, Pause, Target, Wait},
    redact::Redactor,
    step::Step,
    text::{count, cut, plain, quoted},
};

/// How many of the latest steps an error about `from` lists.
const MAX_STEPS_LISTED: usize = 12;

/// A step that worked, with selectors in place of numbers.
pub struct RecordedStep {
    pub step: Step,
    /// The index that it ran under, in its browser.
    pub index: usize,
    /// The URL after it.
    pub url: Option<String>,
    /// False if it was seen to change nothing.
    pub has_effect: bool,
    /// A request other than a GET ended during it.
    pub sent_data: bool,
    /// It ended with work still going on.
    pub pending: bool,
    pub expected_url: Option<String>,
    pub expected_texts: Vec<NewText>,
}

impl RecordedStep {
    pub fn new(step: Step, index: usize) -> Self {
        let expected_texts = Vec::new();
        Self {
            step,
            index,
            url: None,
            has_effect: true,
            sent_data: false,
            pending: false,
            expected_url: None,
            expected_texts,
        }
    }

    /// For when a later result has come. What was shown until then, such as "Running", may be missed in another run.
    pub fn forget_interim_texts(&mut self) {
        self.expected_texts.retain(|new| matches!(new.kind, TextKind::Heading | TextKind::Echo));
    }

    fn is_needed(&self) -> bool {
        let has_expectation = self.expected_url.is_some() || !self.expected_texts.is_empty();
        match self.step.action {
            // Its expectation waits for the same thing, however long that takes.
            Action::Wait(Pause { wait: Wait::Seconds(_) }) => self.has_effect && !has_expectation,
            _ => self.has_effect || has_expectation,
        }
    }

    /// Secrets are looked for now, since a later step may have shown that some text is one.
    fn expectations(&self, redactor: &Redactor) -> Vec<Step> {
        let is_plain = |text: &str| !redactor.knows(text) && redactor.text(text) == text && !text.contains("{{");
        let mut url = self.expected_url.clone().filter(|url| is_plain(url));
        let waits_itself = matches!(self.step.action, Action::Wait(Pause { wait: Wait::Visible(_) }));
        let texts = self.expected_texts.iter().filter(|new| !waits_itself && is_plain(&new.text));
        let mut selectors: Vec<_> = texts
            .filter(|new| is_plain(&new.selector))
            .map(|new| Some(Target::Selector(new.selector.clone())))
            .collect();
        if selectors.is_empty() && url.is_some() {
            selectors.push(None);
        }
        let expect = |selector| Expect { selector, url: url.take(), text: None, visible: None, never: None };
        selectors.into_iter().map(expect).map(|expect| Action::Expect(expect).into()).collect()
    }

    fn types_secret(&self, redactor: &Redactor) -> bool {
        matches!(&self.step.action, Action::Type(typing) if redactor.knows(&typing.text))
    }
}

/// The position that `from` names: a step counted from 1, or from the end if negative, a mark, or `navigate`.
pub fn start(from: &str, steps: &[RecordedStep], marks: &[(String, usize)], redactor: &Redactor) -> Result<usize> {
    let from = from.trim();
    let marked = marks.iter().rfind(|(label, _)| label == from).map(|(_, position)| *position);
    let position = marked.or_else(|| match from.parse::<isize>() {
        _ if from.is_empty() => Some(0),
        Ok(number @ 1..) => Some(number.unsigned_abs() - 1),
        Ok(number) => steps.len().checked_sub(number.unsigned_abs()),
        Err(_) if from.eq_ignore_ascii_case("navigate") => {
            steps.iter().rposition(|recorded| matches!(recorded.step.action, Action::Goto(_)))
        }
        Err(_) => None,
    });
    position.filter(|position| *position < steps.len()).ok_or_else(|| {
        let line = |(position, RecordedStep { step, .. }): (usize, &RecordedStep)| {
            let detail = match &step.action {
                Action::Goto(goto) => Some(goto.url.clone()),
                action => step.label.clone().or_else(|| action.target().map(String::from)),
            };
            let detail = plain(&cut(&redactor.text(&detail.unwrap_or_default()), 40));
            format!("{} {} {detail}", position + 1, step.action.name()).trim_end().to_owned()
        };
        let skipped = steps.len().saturating_sub(MAX_STEPS_LISTED);
        let listed = steps.iter().enumerate().skip(skipped).map(line).collect::<Vec<_>>().join("; ");
        Error::usage(format!("there is no step from {}", quoted(from))).hint(format!(
            "from takes a step's number, -N for the last N steps, a mark's label, or navigate. The steps are:\n{listed}"
        ))
    })
}

pub struct Test {
    pub steps: Vec<Step>,
    /// What was saved, and what the steps before the start did that a replay will lack.
    pub summary: String,
}

/// Which steps a replay needs. A scroll that changed nothing still places a later scroll, wheel or point.
pub fn needed(steps: &[RecordedStep]) -> Vec<bool> {
    let mut position_matters = false;
    let is_needed = |recorded: &RecordedStep| {
        let action = &recorded.step.action;
        let is_scroll = matches!(action, Action::Scroll(_) | Action::Wheel(_));
        let needed = recorded.is_needed() || (is_scroll && position_matters);
        let uses_point = action.targets().iter().any(|target| matches!(target, Target::Point(_)));
        position_matters &= !matches!(action, Action::Goto(_));
        position_matters |= needed && (is_scroll || uses_point);
        needed
    };
    let mut needed: Vec<_> = steps.iter().rev().map(is_needed).collect();
    needed.reverse();
    needed
}

/// The sign-ins, routes and throttle that these steps leave behind.
fn setup_in_force(steps: &[RecordedStep]) -> Vec<Step> {
    let mut kept = Vec::<Step>::new();
    for step in steps.iter().map(|recorded| &recorded.step).filter(|step| step.action.is_setup()) {
        kept.retain(|earlier| match (&earlier.action, &step.action) {
            (Action::Route(route), Action::Unroute(unroute)) => {
                unroute.url.as_ref().is_some_and(|url| *url != route.url)
            }
            pair => !matches!(pair, (Action::Throttle(_), Action::Throttle(_))),
        });
        // One with `times` may have been used up.
        let is_over = matches!(&step.action, Action::Route(route) if route.times.is_some())
            || matches!(step.action, Action::Unroute(_));
        kept.extend((!is_over).then(|| step.clone()));
    }
    kept
}

pub fn test_from(all: &[RecordedStep], start: usize, redactor: &Redactor) -> Test {
    let (earlier, chosen) = all.split_at(start);
    let opens_itself = chosen.first().is_some_and(|first| matches!(first.step.action, Action::Goto(_)));
    let opening = earlier.last().and_then(|last| last.url.clone()).filter(|_| !opens_itself);
    let goto = |url| Step {
        wait: Some(Wait::State(LoadState::DomContentLoaded)),
        ..Action::Goto(Goto { url, retries: 0, status: None }).into()
    };
    let mut steps: Vec<_> = setup_in_force(earlier).into_iter().chain(opening.iter().cloned().map(goto)).collect();
    let (mut probes, mut expectations) = (0, 0);
    for (position, (recorded, is_needed)) in chosen.iter().zip(needed(chosen)).enumerate() {
        steps.extend(is_needed.then(|| recorded.step.clone()));
        probes += usize::from(!is_needed);
        // A dialog's answer has to follow the step that raised it.
        if !chosen.get(position + 1).is_some_and(|next| matches!(next.step.action, Action::Dialog(_))) {
            let own = recorded.expectations(redactor);
            expectations += own.len();
            steps.extend(own);
        }
    }

    let mut summary = format!("Saved {}", count(steps.len() - expectations, "step"));
    summary += &match expectations {
        0 => " and no expectation, since no new text or URL was seen.".to_owned(),
        _ => format!(" and {}.", count(expectations, "expectation")),
    };
    if probes > 0 {
        summary += &format!(" Left out {} that only looked or waited.", count(probes, "step"));
    }
    // The first step to end at this URL is the one that opened it.
    let on_page = earlier.iter().rev().take_while(|recorded| opening.is_some() && recorded.url == opening);
    let done_there = on_page.filter(|recorded| recorded.is_needed()).count().saturating_sub(1);
    if done_there > 0 {
        summary += &format!(" It opens its first page afresh, without {} done there.", count(done_there, "step"));
    }
    let origin = |recorded: &RecordedStep| url::Url::parse(recorded.url.as_ref()?).ok().map(|url| url.origin());
    let is_revisited = |recorded: &&RecordedStep| chosen.iter().any(|later| origin(later) == origin(recorded));
    if earlier.iter().filter(is_revisited).any(|recorded| recorded.types_secret(redactor)) {
        summary += " It starts after the sign-in: start earlier, or give the run --state with a saved one.";
    } else if earlier.iter().filter(is_revisited).any(|recorded| recorded.sent_data) {
        summary += " Steps before its start sent data. If they signed in, start earlier, or give the run --state.";
    }
    Test { steps, summary }
}
