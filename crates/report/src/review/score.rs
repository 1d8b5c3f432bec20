//! From judgements to a score and a verdict.

use serde::Serialize;

use super::{Check, Judgement, Review, Severity, Status};

pub(super) const PASS_MARK: u32 = 85;

/// From the worst to the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub(super) enum Verdict {
    Fail,
    Incomplete,
    #[serde(rename = "NEEDS WORK")]
    #[strum(to_string = "NEEDS WORK")]
    NeedsWork,
    Pass,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub(super) struct Counts {
    pub pass: usize,
    pub fail: usize,
    pub unclear: usize,
    pub unchecked: usize,
    /// Of the failures.
    pub blockers: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(super) struct Points {
    pub verdict: Verdict,
    /// Out of 100.
    pub score: u32,
    pub earned: f64,
    pub points: u32,
    pub counts: Counts,
}

pub(super) fn earned(points: u32, judgement: Option<Judgement>) -> f64 {
    match judgement.map(|judgement| judgement.status) {
        Some(Status::Pass) => f64::from(points),
        Some(Status::Unclear) => f64::from(points) / 2.0,
        Some(Status::Fail) | None => 0.0,
    }
}

impl Points {
    /// Each item is its points, and what was found if it was checked.
    fn of(items: impl IntoIterator<Item = (u32, Option<Judgement>)>) -> Self {
        let (mut total, mut points, mut counts) = (0.0, 0, Counts::default());
        for (worth, judgement) in items {
            points += worth;
            total += earned(worth, judgement);
            match judgement.map(|judgement| judgement.status) {
                Some(Status::Pass) => counts.pass += 1,
                Some(Status::Fail) => counts.fail += 1,
                Some(Status::Unclear) => counts.unclear += 1,
                None => counts.unchecked += 1,
            }
            counts.blockers += usize::from(judgement == Some(Judgement::fail(Severity::Blocker)));
        }
        let score = (total * 100.0 / f64::from(points.max(1))).round() as u32;
        let verdict = if counts.blockers > 0 {
            Verdict::Fail
        } else if counts.unchecked > 0 {
            Verdict::Incomplete
        } else if counts.fail > 0 || score < PASS_MARK {
            Verdict::NeedsWork
        } else {
            Verdict::Pass
        };
        Self { verdict, score, earned: total, points, counts }
    }
}

impl Review {
    pub(super) fn points(&self) -> Points {
        Points::of(self.checks.iter().map(|check| (check.item.points, self.judgement_of(check))))
    }

    /// The items in the order of reports, the most serious first.
    pub(super) fn worst_first(&self) -> Vec<&Check> {
        let mut checks: Vec<_> = self.checks.iter().collect();
        checks.sort_by_key(|check| match self.judgement_of(check) {
            Some(Judgement { severity: Some(severity), .. }) => severity as u8,
            _ if self.overridden(check).is_some() => 3,
            Some(Judgement::UNCLEAR) => 4,
            None => 5,
            Some(_) => 6,
        });
        checks
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    type Items = Vec<(u32, Option<Judgement>)>;

    /// From the worst to the best.
    fn outcomes() -> [Option<Judgement>; 6] {
        let [blocker, major, minor] = [Severity::Blocker, Severity::Major, Severity::Minor].map(Judgement::fail);
        [Some(blocker), None, Some(major), Some(minor), Some(Judgement::UNCLEAR), Some(Judgement::PASS)]
    }

    /// Each list leaves out some of the worst outcomes, or nearly all would fail.
    fn lists(seed: u64) -> impl Iterator<Item = Items> {
        let mut random = fastrand::Rng::with_seed(seed);
        (0..3000).map(move |_| {
            let (worst, most) = (random.usize(..6), [3, 100][random.usize(..2)]);
            let count = random.usize(1..=40);
            let mut item = || (random.u32(1..=most), outcomes()[random.usize(worst..6).max(random.usize(..6))]);
            (0..count).map(|_| item()).collect()
        })
    }

    #[test]
    fn the_score_and_the_verdict_follow_the_rules() {
        let mut seen = BTreeSet::new();
        for items in lists(1) {
            let points = Points::of(items.clone());
            let points_of = |wanted| items.iter().filter(|item| item.1 == wanted).map(|item| item.0).sum::<u32>();
            let [blocker, unchecked, major, minor, unclear, pass] = outcomes().map(points_of);
            // In whole numbers, with a half rounded up.
            let all = blocker + unchecked + major + minor + unclear + pass;
            assert_eq!(points.score, (200 * pass + 100 * unclear + all) / (2 * all), "{items:?}");
            assert_eq!(points.verdict == Verdict::Fail, blocker > 0);
            assert_eq!(points.verdict == Verdict::Incomplete, blocker == 0 && unchecked > 0);
            assert_eq!(points.verdict == Verdict::Pass, pass + unclear == all && points.score >= 85);
            let Counts { pass, fail, unclear, unchecked, .. } = points.counts;
            assert_eq!(pass + fail + unclear + unchecked, items.len());
            seen.insert(points.verdict);
        }
        assert_eq!(seen.len(), 4);
    }

    #[test]
    fn a_better_finding_never_makes_the_result_worse() {
        let mut random = fastrand::Rng::with_seed(2);
        for mut items in lists(3) {
            let changed = random.usize(..items.len());
            let tallies = outcomes().map(|outcome| {
                items[changed].1 = outcome;
                Points::of(items.clone())
            });
            assert!(tallies.is_sorted_by_key(|points| points.score), "{items:?}");
            assert!(tallies.is_sorted_by_key(|points| points.verdict), "{items:?}");
        }
    }

    #[test]
    fn neither_the_order_nor_the_unit_of_points_matters() {
        let mut random = fastrand::Rng::with_seed(4);
        for mut items in lists(5) {
            let (before, factor) = (Points::of(items.clone()), random.u32(2..10));
            random.shuffle(&mut items);
            let after = Points::of(items.into_iter().map(|(points, judgement)| (points * factor, judgement)));
            assert_eq!((after.score, after.verdict, after.counts), (before.score, before.verdict, before.counts));
        }
    }

    #[test]
    fn the_pass_mark_applies_to_the_rounded_score() {
        let with_unclear =
            |points| Points::of([(points, Some(Judgement::UNCLEAR)), (100 - points, Some(Judgement::PASS))]);
        let results = [30, 31, 32].map(with_unclear).map(|points| (points.score, points.verdict));
        assert_eq!(results, [(85, Verdict::Pass), (85, Verdict::Pass), (84, Verdict::NeedsWork)]);
    }
}
