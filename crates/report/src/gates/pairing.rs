//! Pairs the steps of a run with those of its baseline.

use clickcast_model::sidecar::StepRecord;
use serde_json::Value;

/// The keys of `args` that name a step's target.
const AIMS: [&str; 8] = ["selector", "into", "to", "key", "expression", "by", "dy", "wait"];

#[derive(Debug, Clone, PartialEq)]
pub struct Identity<'a> {
    label: Option<&'a str>,
    action: &'a str,
    aim: String,
    /// What is typed or dragged there.
    text: Option<&'a str>,
}

impl<'a> Identity<'a> {
    pub fn of(step: &'a StepRecord) -> Self {
        let text = |key: &str| step.args.get(key).and_then(Value::as_str);
        // A preview and its baseline are seldom on one host.
        let path = text("url")
            .and_then(|url| url::Url::parse(url).ok())
            .map(|url| url[url::Position::BeforePath..].to_owned());
        let aim =
            || AIMS.iter().find_map(|key| step.args.get(*key).filter(|value| !value.is_null())).map(Value::to_string);
        Self {
            label: step.label.as_deref(),
            action: &step.action,
            aim: path.or_else(aim).unwrap_or_default(),
            text: text("text").or_else(|| text("from")),
        }
    }

    fn same_label(&self, other: &Self) -> bool {
        self.label.is_some() && self.label == other.label
    }

    fn likeness(&self, other: &Self) -> u32 {
        let action = self.action == other.action;
        let aim = action && self.aim == other.aim;
        let whole = aim && self.text == other.text;
        8 * u32::from(self.same_label(other)) + u32::from(action) + 6 * u32::from(aim) + 2 * u32::from(whole)
    }
}

#[derive(Clone, Copy)]
enum Move {
    Pair,
    SkipRun,
    SkipBaseline,
}

/// For each step of the run, the position of its counterpart: the likeliest pairs that keep both in order.
pub fn pair(run: &[Identity], baseline: &[Identity]) -> Vec<Option<usize>> {
    let shared = run.iter().zip(baseline).take_while(|(own, other)| own == other).count();
    let mut pairs: Vec<_> = (0..run.len()).map(|position| (position < shared).then_some(position)).collect();
    let (own, other) = (&run[shared..], &baseline[shared..]);

    let mut moves = vec![Move::Pair; own.len() * other.len()];
    let (mut row, mut below) = (vec![0; other.len() + 1], vec![0; other.len() + 1]);
    for i in (0..own.len()).rev() {
        for j in (0..other.len()).rev() {
            // With as many steps on both sides, one that was rewritten still has its place.
            let likeness = own[i].likeness(&other[j]) + u32::from(own.len() == other.len() && i == j);
            let paired = if likeness > 0 { likeness + below[j + 1] } else { 0 };
            row[j] = paired.max(below[j]).max(row[j + 1]);
            moves[i * other.len() + j] = match row[j] {
                best if likeness > 0 && best == paired => Move::Pair,
                best if best == below[j] => Move::SkipRun,
                _ => Move::SkipBaseline,
            };
        }
        std::mem::swap(&mut row, &mut below);
    }
    let (mut i, mut j, mut free) = (0, 0, vec![true; other.len()]);
    while i < own.len() && j < other.len() {
        match moves[i * other.len() + j] {
            Move::Pair => {
                (pairs[shared + i], free[j]) = (Some(shared + j), false);
                (i, j) = (i + 1, j + 1);
            }
            Move::SkipRun => i += 1,
            Move::SkipBaseline => j += 1,
        }
    }

    // Steps that changed places are paired by label, or if they are equal.
    for (step, pair) in own.iter().zip(&mut pairs[shared..]).filter(|(_, pair)| pair.is_none()) {
        if let Some(j) = (0..other.len()).find(|&j| free[j] && (step.same_label(&other[j]) || *step == other[j])) {
            (*pair, free[j]) = (Some(shared + j), false);
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn click(target: usize) -> Identity<'static> {
        Identity { label: None, action: "click", aim: target.to_string(), text: None }
    }

    #[test]
    fn unlabelled_steps_find_each_other_among_insertions_and_removals() {
        for seed in 0..500 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let all = 0..rng.usize(..30);
            let [run, baseline] =
                [(); 2].map(|()| all.clone().filter(|_| rng.u8(..10) > 1).map(click).collect::<Vec<_>>());
            let pairs = pair(&run, &baseline);
            for (step, found) in run.iter().zip(&pairs) {
                let twin = baseline.iter().position(|other| other == step);
                assert!(twin.is_none() || twin == *found, "seed {seed}");
            }
            let used: Vec<_> = pairs.iter().flatten().collect();
            assert_eq!(used.iter().collect::<std::collections::HashSet<_>>().len(), used.len(), "seed {seed}");
        }
    }

    #[test]
    fn a_rewritten_step_keeps_its_place_and_a_moved_one_is_found() {
        let hover = Identity { action: "hover", ..click(9) };
        assert_eq!(pair(&[click(0), hover, click(2)], &[0, 1, 2].map(click)), [0, 1, 2].map(Some));
        assert_eq!(pair(&[3, 0, 1, 2].map(click), &[0, 1, 2, 3].map(click)), [3, 0, 1, 2].map(Some));
    }
}
