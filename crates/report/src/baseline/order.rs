//! Items that come in any order, such as cards, whose own lines stay together.

use super::{Entry, Kind, Rule, compare::align, lines::Seen};

/// The positions of the `Follows` entries that no line has directly below that of the entry above.
pub(super) fn parted(expected: &[&Entry], lines: &[&Seen]) -> Vec<usize> {
    (1..expected.len()).filter(|&at| expected[at].rule == Rule::Follows && !is_joined(expected, at, lines)).collect()
}

/// Whether the lines have the entry at `at` below the one above it, as often as the entries do.
fn is_joined(expected: &[&Entry], at: usize, lines: &[&Seen]) -> bool {
    let (above, own) = (&expected[at - 1].pattern, &expected[at].pattern);
    let wanted = expected.windows(2).filter(|pair| (&pair[0].pattern, &pair[1].pattern) == (above, own));
    let found = lines.windows(2).filter(|pair| pair[0].matches(above) && pair[1].matches(own));
    found.count() >= wanted.filter(|pair| pair[1].rule != Rule::Exact).count()
}

/// Finds the list around each stretch of lines that moved: all its items may move, also one that by chance did not, and the
/// lines within an item follow each other. `runs` holds the lines that the step added in each run.
pub(super) fn group_items(entries: &mut [Entry], runs: &[Vec<Seen>]) {
    let is_listed = |entry: &Entry| entry.kind == Kind::Added && entry.rule != Rule::Optional;
    let mut listed: Vec<_> = entries.iter_mut().filter(|entry| is_listed(entry)).collect();
    let runs: Vec<Vec<_>> = runs.iter().map(|lines| lines.iter().collect()).collect();
    // The entries are put in the first run's order, whose depths then fit them.
    let partners = align(&listed.iter().map(|entry| &**entry).collect::<Vec<_>>(), &runs[0]);
    let ordered: Option<Vec<_>> = partners.iter().map(|&partner| Some(listed[partner?].clone())).collect();
    let Some(ordered) = ordered.filter(|ordered| ordered.len() == listed.len()) else { return };
    listed.iter_mut().zip(ordered).for_each(|(entry, own)| **entry = own);
    let depths: Vec<_> = runs[0].iter().map(|seen| seen.depth).collect();
    let expected: Vec<&Entry> = listed.iter().map(|entry| &**entry).collect();
    let has_moved = |at: usize| expected[at].rule != Rule::Exact;
    let is_gap =
        |&at: &usize| has_moved(at - 1) && has_moved(at) && runs.iter().any(|lines| !is_joined(&expected, at, lines));
    let mut gaps: Vec<_> = (1..expected.len()).filter(is_gap).collect();
    // An inner list is done last, so that its items stay free within an outer one's.
    gaps.sort_by_key(|&at| depths[at]);
    for gap in gaps {
        let level = depths[gap];
        let first = (0..gap).rfind(|&at| at == 0 || depths[at] < level).unwrap_or(0);
        let end = (gap..depths.len()).find(|&at| depths[at] < level).unwrap_or(depths.len());
        // The items may lie directly in the page's body, and then its other lines keep their order.
        let starts: Vec<_> = (first..end).filter(|&at| at == first || depths[at] == level).chain([end]).collect();
        let lengths: Vec<_> =
            starts.windows(2).filter(|item| item.contains(&gap)).map(|item| item[1] - item[0]).collect();
        let item = starts.iter().position(|&start| start == gap).unwrap_or(0);
        let items: Vec<_> = starts.windows(2).map(|item| item[0]..item[1]).collect();
        let belongs = |lines: &&std::ops::Range<usize>| {
            lengths.contains(&lines.len()) || (*lines).clone().any(|at| listed[at].rule != Rule::Exact)
        };
        let own: Vec<_> =
            items[..item].iter().rev().take_while(belongs).chain(items[item..].iter().take_while(belongs)).collect();
        for lines in own {
            for at in lines.clone() {
                listed[at].rule = if at == lines.start { Rule::AnyOrder } else { Rule::Follows };
            }
        }
    }
}
