//! Makes a baseline from several runs, with patterns for what differed between them.

use super::{
    Baseline, Entry, Kind, Observation, Rule, StepEntries,
    compare::{Difference, compare},
    order::group_items,
    report::line,
};

/// Two lines are one line that varies if they have this share in common.
const ALIKE: f32 = 0.5;
/// Each round mends every difference of one run. More are needed only as one mend brings another to light.
const MAX_ROUNDS: usize = 12;

impl Baseline {
    /// Whether it leaves more of the page's content open than `earlier` did.
    pub fn varies_more_than(&self, earlier: &Self) -> bool {
        let is_open =
            |entry: &&Entry| entry.kind.is_content() && (entry.rule != Rule::Exact || entry.pattern.is_learnt());
        self.entries().filter(is_open).any(|entry| !earlier.entries().any(|other| other == entry))
    }
}

/// The baseline of one run. It keeps the patterns and the notes of `earlier` that still apply.
pub fn record(earlier: &Baseline, run: &Observation) -> Baseline {
    // The first pass finds the messages, whose lines the second leaves out of the page.
    compare(&compare(earlier, run).observed, run).observed
}

/// Entries that the run lacks and has besides, with those that are the same line paired.
struct Pairing<'a> {
    pairs: Vec<(&'a Entry, &'a Entry)>,
    missing: Vec<&'a Entry>,
    extra: Vec<&'a Entry>,
}

fn pair<'a>(differences: &'a [Difference], kind: Kind) -> Pairing<'a> {
    let of = |is_missing: bool| {
        let own = differences.iter().filter(move |difference| match difference {
            Difference::Missing(entry) => is_missing && entry.kind == kind,
            Difference::Extra(entry) => !is_missing && entry.kind == kind,
            Difference::Moved(_) | Difference::Parted(..) => false,
        });
        own.map(Difference::entry).collect::<Vec<_>>()
    };
    let (mut missing, mut extra, mut pairs) = (of(true), of(false), Vec::new());
    missing.retain(|&entry| {
        let likenesses = extra.iter().map(|other| entry.pattern.likeness(other.text())).enumerate().rev();
        let best = likenesses.filter(|&(_, likeness)| likeness >= ALIKE).max_by(|a, b| a.1.total_cmp(&b.1));
        best.map(|(position, _)| pairs.push((entry, extra.remove(position)))).is_none()
    });
    if missing.len() == extra.len() && kind.is_content() {
        pairs.extend(missing.drain(..).zip(extra.drain(..)));
    }
    Pairing { pairs, missing, extra }
}

fn mend(entries: &mut Vec<Entry>, differences: &[Difference]) {
    let mut kinds: Vec<_> = differences.iter().map(|difference| difference.entry().kind).collect();
    kinds.sort_by_key(|&kind| kind as u8);
    kinds.dedup();
    for kind in kinds {
        let Pairing { pairs, missing, extra } = pair(differences, kind);
        let mut change =
            |old: &Entry, new: Entry| entries.iter_mut().find(|entry| *entry == old).map(|entry| *entry = new);
        for (old, new) in pairs {
            change(old, Entry { pattern: old.pattern.widened(new.text()), ..old.clone() });
        }
        for old in missing.into_iter().filter(|old| !old.pattern.matches_anything()) {
            change(old, Entry { rule: Rule::Optional, ..old.clone() });
        }
        entries.extend(extra.into_iter().map(|new| Entry { rule: Rule::Optional, ..new.clone() }));
    }
    for difference in differences {
        if let Difference::Moved(moved) | Difference::Parted(moved, _) = difference {
            entries.iter_mut().filter(|entry| *entry == moved).for_each(|entry| entry.rule = Rule::AnyOrder);
        }
    }
}

/// How a run differs from a baseline, in its first step that does.
#[derive(PartialEq)]
pub struct Disagreement {
    pub step: usize,
    pub how: String,
    /// Whether as many lines came as went.
    pub is_replacement: bool,
}

/// Widens the baseline until every run fits it, or says where it cannot be made to.
pub fn learn(baseline: &mut Baseline, runs: &[Observation]) -> Result<(), Disagreement> {
    let moved = |step: &StepEntries| step.entries.iter().filter(|entry| entry.rule == Rule::AnyOrder).count();
    let before: Vec<_> = baseline.steps.iter().map(moved).collect();
    widen(baseline, runs)?;
    let steps: Vec<_> = (0..before.len()).filter(|&at| moved(&baseline.steps[at]) > before[at]).collect();
    if steps.is_empty() {
        return Ok(());
    }
    let pages: Vec<_> = runs.iter().map(|run| compare(baseline, run).pages).collect();
    for at in steps {
        let added: Vec<_> = pages.iter().map(|pages| pages[at].added.clone()).collect();
        group_items(&mut baseline.steps[at].entries, &added);
    }
    widen(baseline, runs)
}

fn widen(baseline: &mut Baseline, runs: &[Observation]) -> Result<(), Disagreement> {
    let mut round = 0;
    loop {
        let first_difference = |run| {
            let differences = compare(baseline, run).differences;
            let step = differences.iter().position(|step| !step.is_empty())?;
            Some((run, step, differences))
        };
        let Some((run, step, differences)) = runs.iter().find_map(first_difference) else { return Ok(()) };
        if round == MAX_ROUNDS {
            let how = format!("no pattern fits `{}`", line(&differences[step][0]));
            return Err(Disagreement { step, how, is_replacement: false });
        }
        round += 1;
        // What goes follows from what came, so it is looked at last.
        let is_cause = |difference: &&Difference| difference.entry().kind != Kind::Removed;
        let has_cause = differences.iter().flatten().any(|difference| is_cause(&difference));
        for (step, differences) in baseline.steps.iter_mut().zip(&differences) {
            let own: Vec<_> =
                differences.iter().filter(|difference| !has_cause || is_cause(difference)).cloned().collect();
            mend(&mut step.entries, &own);
        }
        *baseline = record(baseline, run);
    }
}

/// Where a run differs from `first` by more than numbers, ids and order.
pub fn disagreement(first: &Baseline, run: &Observation) -> Option<Disagreement> {
    compare(first, run).differences.iter().enumerate().find_map(|(step, differences)| {
        let Pairing { pairs, missing, extra } = pair(differences, Kind::Added);
        let is_wide =
            |(old, new): &&(&Entry, &Entry)| !old.pattern.is_wide() && old.pattern.widened(new.text()).is_wide();
        let changed = pairs.iter().find(is_wide).map(|(old, new)| format!("`{}` became `{}`", old.text(), new.text()));
        let came = extra.first().map(|entry| format!("`{}` came", entry.text()));
        let how = came.or(changed).or_else(|| Some(format!("`{}` no longer came", missing.first()?.text())))?;
        Some(Disagreement { step, how, is_replacement: missing.len() == extra.len() })
    })
}
