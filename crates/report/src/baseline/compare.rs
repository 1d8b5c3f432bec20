//! Holds a whole run against a baseline.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Baseline, Entry, Kind, Lines, Observation, Rule, StepEntries, lines::Seen, pattern::key};

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Difference {
    /// The baseline has it, and the run has not.
    Missing(Entry),
    Extra(Entry),
    /// Both have it, but in another order.
    Moved(Entry),
    /// It is no longer below the second entry.
    Parted(Entry, Entry),
}

impl Difference {
    pub fn entry(&self) -> &Entry {
        let (Self::Missing(entry) | Self::Extra(entry) | Self::Moved(entry) | Self::Parted(entry, _)) = self;
        entry
    }
}

pub struct Comparison {
    /// The run as a baseline, with the patterns that fitted.
    pub(super) observed: Baseline,
    /// For each step that ran: its position in the baseline, the page after it, and how it differs.
    pub(super) partners: Vec<Option<usize>>,
    pub pages: Vec<Lines>,
    pub(super) differences: Vec<Vec<Difference>>,
}

impl Comparison {
    /// Whether the run showed nothing new. A known fault that did not happen is nothing new.
    pub fn is_as_expected(&self) -> bool {
        let is_mended =
            |difference: &Difference| matches!(difference, Difference::Missing(entry) if entry.kind.is_fault());
        self.differences.iter().flatten().all(is_mended)
    }
}

/// For each of `titles`, the position of its step among `known`. A step that was reworded keeps its place.
pub fn pair_steps(known: &[&str], titles: &[String]) -> Vec<Option<usize>> {
    let mut partners = vec![None; titles.len()];
    for operation in
        capture_diff_slices(Algorithm::Myers, known, &titles.iter().map(String::as_str).collect::<Vec<_>>())
    {
        let (_, old, new) = operation.as_tag_tuple();
        old.zip(new).for_each(|(old, new)| partners[new] = Some(old));
    }
    partners
}

impl Baseline {
    pub fn partners(&self, titles: &[String]) -> Vec<Option<usize>> {
        pair_steps(&self.steps.iter().map(|step| step.title.as_str()).collect::<Vec<_>>(), titles)
    }
}

/// For each line, the position of the entry that it matches: in order where that can be, and else anywhere.
pub(super) fn align(expected: &[&Entry], lines: &[&Seen]) -> Vec<Option<usize>> {
    let old: Vec<_> = expected.iter().map(|entry| key(entry.text())).collect();
    let new: Vec<_> = lines.iter().map(|seen| key(&seen.text)).collect();
    let (mut partners, mut is_free) = (vec![None; lines.len()], vec![true; expected.len()]);
    for operation in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, mut entries, own) = operation.as_tag_tuple();
        for position in own {
            // A line that another entry has word for word is not a pattern's.
            let fits = |at: &usize| {
                tag == DiffTag::Equal
                    || (lines[position].matches(&expected[*at].pattern)
                        && (entries.len() == 1 || !old[entries.clone()].contains(&new[position])))
            };
            if let Some(at) = entries.clone().find(fits) {
                (partners[position], is_free[at], entries.start) = (Some(at), false, at + 1);
            }
        }
    }
    for is_exact in [true, false] {
        for (position, partner) in partners.iter_mut().enumerate().filter(|(_, partner)| partner.is_none()) {
            let fits = |at: usize| match expected[at] {
                _ if is_exact => old[at] == new[position],
                entry => {
                    (entry.rule != Rule::Exact || !entry.pattern.is_wide()) && lines[position].matches(&entry.pattern)
                }
            };
            *partner = (0..expected.len()).find(|&at| is_free[at] && fits(at));
            partner.iter().for_each(|&at| is_free[at] = false);
        }
    }
    partners
}

pub fn compare(baseline: &Baseline, run: &Observation) -> Comparison {
    let partners = baseline.partners(&run.titles);
    let mut comparison =
        Comparison { observed: Baseline::default(), partners, pages: Vec::new(), differences: Vec::new() };
    let (blank, unknown) = (Lines::default(), StepEntries::default());
    for (position, outline) in run.outlines.iter().enumerate() {
        let partner = comparison.partners[position];
        let page = comparison.pages.last().unwrap_or(&blank).next(&run.site, outline.as_ref(), baseline, partner);
        let (mut entries, mut differences) = (page.entries.clone(), page.differences.clone());
        let expected = partner.map_or(&unknown, |partner| &baseline.steps[partner]);
        hold_events(baseline, expected, run, position, &mut entries, &mut differences);
        let optional: Vec<_> = expected
            .entries
            .iter()
            .filter(|entry| entry.rule == Rule::Optional && !entries.contains(entry))
            .cloned()
            .collect();
        entries.extend(optional);
        let (title, comments) = (run.titles[position].clone(), expected.comments.clone());
        comparison.observed.steps.push(StepEntries { title, comments, entries });
        comparison.pages.push(page);
        comparison.differences.push(differences);
    }
    comparison
}

/// Faults and messages may come a step early or late on another machine, so any step's entry will do for them.
fn hold_events(
    baseline: &Baseline,
    expected: &StepEntries,
    run: &Observation,
    position: usize,
    entries: &mut Vec<Entry>,
    differences: &mut Vec<Difference>,
) {
    let is_loose = |kind: Kind| kind.is_fault() || kind == Kind::Brief;
    let first = entries.len();
    for entry in expected.entries.iter().filter(|entry| !entry.kind.is_content() && entry.rule != Rule::Optional) {
        let happened = |(step, kind, seen): &(usize, Kind, Seen)| {
            *kind == entry.kind && (*step == position || is_loose(*kind)) && seen.matches(&entry.pattern)
        };
        let was_shown = |seen: &Seen| seen.matches(&entry.pattern) || seen.text.contains(entry.text());
        if run.events.all.iter().any(happened) || (entry.kind == Kind::Brief && run.events.shown.iter().any(was_shown))
        {
            entries.push(entry.clone());
        } else {
            differences.push(Difference::Missing(entry.clone()));
        }
    }
    for (_, kind, seen) in run.events.all.iter().filter(|event| event.0 == position) {
        let fits = |entry: &Entry| entry.kind == *kind && seen.matches(&entry.pattern);
        if expected.entries.iter().any(fits) || (is_loose(*kind) && baseline.entries().any(fits)) {
            continue;
        }
        let own = Entry::new(*kind, &seen.text);
        // Text that the baseline has on the page is no news for having gone a little sooner.
        let is_known = *kind == Kind::Brief
            && baseline.entries().any(|entry| entry.kind == Kind::Added && seen.matches(&entry.pattern));
        differences.extend((!is_known).then(|| Difference::Extra(own.clone())));
        entries.push(own);
    }
    entries[first..].sort_by_key(|entry| entry.kind as u8);
}
