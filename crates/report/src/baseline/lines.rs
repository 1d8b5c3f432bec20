//! Follows a page's lines from step to step, and holds what came and went against a step's entries.

use clickcast_model::{
    geometry::Rect,
    outline::{LineCover, Outline},
};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{
    Baseline, Entry, Kind, Rule, Site,
    compare::{Difference, align},
    order::parted,
    pattern::{Pattern, escape, is_broken, key},
};

/// The lines that a toast may have besides its message, such as buttons.
const MAX_TOAST_EXTRAS: usize = 2;

/// A line of the page.
#[derive(Clone)]
pub(super) struct Seen {
    /// As the page has it, and with placeholders for what is known to vary.
    exact: String,
    pub text: String,
    /// Its position in the outline. The title has none.
    position: Option<usize>,
    popup: Option<usize>,
    /// How deep the element lies that holds both it and the line above.
    pub depth: u32,
    /// The entry that it matched when it came.
    entry: Option<Entry>,
}

impl Seen {
    pub fn new(site: &Site, text: &str) -> Self {
        Self { exact: escape(text), text: site.steady_text(text), position: None, popup: None, depth: 0, entry: None }
    }

    pub fn matches(&self, pattern: &Pattern) -> bool {
        pattern.matches(&self.text) || pattern.matches(&self.exact)
    }

    /// Whether it is all or a part of a message. The timeline and the outline do not break lines alike.
    pub fn is_part_of(&self, message: &Pattern) -> bool {
        let shares = |whole: &str, part: &str| part.len() >= 3 && whole.contains(part);
        let is_most = message.as_str().len() * 3 >= self.text.len();
        self.matches(message)
            || (self.popup.is_some()
                && (shares(message.as_str(), &self.text) || (is_most && shares(&self.text, message.as_str()))))
    }

    /// The entry that stands for it.
    fn written(&self, kind: Kind) -> Entry {
        let rule =
            if kind == Kind::Added { self.entry.as_ref().map_or(Rule::Exact, |entry| entry.rule) } else { Rule::Exact };
        self.entry.as_ref().map_or_else(|| Entry::new(kind, &self.text), |entry| Entry { kind, rule, ..entry.clone() })
    }

    fn is_unordered(&self) -> bool {
        self.entry.as_ref().is_some_and(|entry| matches!(entry.rule, Rule::AnyOrder | Rule::Follows))
    }
}

/// A line that a picture leaves out.
pub struct Cover {
    line: LineCover,
    /// The pattern whose varying parts can have a stand-in.
    pub pattern: Option<String>,
}

impl Cover {
    /// Without `has_stand_in`, only its box is left out, as in a picture that was taken before its pattern was written.
    pub fn for_page(&self, has_stand_in: bool) -> LineCover {
        LineCover { line: self.line.line, fixed: self.line.fixed.clone().filter(|_| has_stand_in) }
    }
}

/// The page after a step.
#[derive(Clone, Default)]
pub struct Lines {
    /// The document and the path, which together make a page.
    page: (String, String),
    url: String,
    lines: Vec<Seen>,
    /// The lines that may or may not be there, and the boxes of the toasts among them.
    absent: Vec<Seen>,
    pub toasts: Vec<Rect>,
    /// What the step did to the page, as a baseline would say it.
    pub(super) entries: Vec<Entry>,
    pub(super) differences: Vec<Difference>,
    /// The lines that came.
    pub(super) added: Vec<Seen>,
}

fn seen_lines(site: &Site, outline: &Outline) -> Vec<Seen> {
    let title = (!outline.title.trim().is_empty()).then(|| Seen::new(site, &format!("title \"{}\"", outline.title)));
    let lines = outline.lines.iter().enumerate().map(|(position, line)| {
        let mut seen =
            Seen { position: Some(position), popup: line.popup, depth: line.depth, ..Seen::new(site, &line.text) };
        if let Some(marked) =
            line.without_dates.as_ref().filter(|_| !line.text.contains("{date}") && !is_broken(&line.text))
        {
            seen.text = site.steady(&escape(marked).replace(r"{\date}", "{date}"));
        }
        seen
    });
    title.into_iter().chain(lines).filter(|seen| !seen.text.is_empty()).collect()
}

/// The entries of lines that may or may not be there after a step: optional ones of its page, and messages so far.
fn passing(baseline: &Baseline, step: usize) -> impl Iterator<Item = &Entry> {
    let opens = |step: &usize| baseline.steps[*step].entries.iter().any(|entry| entry.kind == Kind::Page);
    let page = (0..=step).rfind(opens).unwrap_or(0)
        ..(step + 1..baseline.steps.len()).find(opens).unwrap_or(baseline.steps.len());
    let optional = baseline.steps[page].iter().flat_map(|step| &step.entries);
    let optional =
        optional.filter(|entry| entry.rule == Rule::Optional && matches!(entry.kind, Kind::Added | Kind::Removed));
    let messages =
        baseline.steps[..=step].iter().flat_map(|step| &step.entries).filter(|entry| entry.kind == Kind::Brief);
    optional.chain(messages.filter(|entry| !entry.pattern.matches_anything()))
}

impl Lines {
    /// The page after the next step, which is at `step` in `baseline` if it is there at all.
    pub fn next(&self, site: &Site, outline: Option<&Outline>, baseline: &Baseline, step: Option<usize>) -> Self {
        let expected = step.map_or(&[][..], |step| &baseline.steps[step].entries);
        let of = |kinds: &'static [Kind]| {
            expected.iter().filter(move |entry| kinds.contains(&entry.kind) && entry.rule != Rule::Optional)
        };
        let Some(outline) = outline else {
            let differences =
                of(&[Kind::Page, Kind::Url, Kind::Removed, Kind::Added]).cloned().map(Difference::Missing).collect();
            return Self { entries: Vec::new(), differences, ..self.clone() };
        };
        let url = site.path(&outline.url).into_owned();
        // An app may keep its route after `#/`.
        let route = url.split_once("#/").map_or("", |(_, route)| route);
        let path = [&*url, route].map(|part| part.split(['?', '#']).next().unwrap_or_default()).concat();
        let mut next = Self { page: (outline.document.clone(), path), url, ..Self::default() };

        let passing: Vec<_> = step.into_iter().flat_map(|step| passing(baseline, step)).collect();
        let all = seen_lines(site, outline);
        let is_new_page = next.page != self.page;
        // A line that was there before is the page's own, whatever a message says.
        let is_message = |seen: &Seen| {
            passing.iter().any(|entry| entry.kind == Kind::Brief && seen.is_part_of(&entry.pattern))
                && (is_new_page || self.lines.iter().all(|old| old.text != seen.text))
        };
        let is_optional =
            |seen: &Seen| passing.iter().any(|entry| entry.kind != Kind::Brief && seen.matches(&entry.pattern));
        let mut toasts: Vec<_> = all.iter().filter(|seen| is_message(seen)).filter_map(|seen| seen.popup).collect();
        toasts.dedup();
        // A toast has little besides its message, unlike a sidebar that shows one.
        toasts.retain(|&popup| {
            all.iter().filter(|seen| seen.popup == Some(popup) && !is_message(seen)).count() <= MAX_TOAST_EXTRAS
        });
        let is_absent = |seen: &Seen| {
            is_message(seen) || is_optional(seen) || seen.popup.is_some_and(|popup| toasts.contains(&popup))
        };
        (next.absent, next.lines) = all.into_iter().partition(is_absent);
        next.toasts = toasts.iter().filter_map(|&popup| outline.popups.get(popup).copied()).collect();

        let before = self.lines.iter().filter(|seen| !is_new_page && !is_optional(seen)).collect();
        let (removed, added) = changes(before, &mut next.lines);
        let address = (is_new_page || next.url != self.url).then(|| Seen::new(site, &next.url));
        next.hold_address(address, is_new_page, expected);
        next.hold_removed(&removed, of(&[Kind::Removed]).collect());
        next.hold_added(&added, &of(&[Kind::Added]).collect::<Vec<_>>());
        next
    }

    fn hold_address(&mut self, address: Option<Seen>, is_new_page: bool, expected: &[Entry]) {
        let kind = if is_new_page { Kind::Page } else { Kind::Url };
        let expected: Vec<_> = expected.iter().filter(|entry| matches!(entry.kind, Kind::Page | Kind::Url)).collect();
        let fits =
            |entry: &&&Entry| entry.kind == kind && address.as_ref().is_some_and(|seen| seen.matches(&entry.pattern));
        let known = expected.iter().find(fits);
        let missing = expected.iter().filter(|entry| entry.rule != Rule::Optional && Some(*entry) != known);
        self.differences.extend(missing.map(|&entry| Difference::Missing(entry.clone())));
        let own = address.map(|seen| Entry::new(kind, &seen.text));
        self.differences.extend(own.clone().filter(|_| known.is_none()).map(Difference::Extra));
        self.entries.extend(known.map(|&entry| entry.clone()).or(own));
    }

    fn hold_removed(&mut self, removed: &[&Seen], mut expected: Vec<&Entry>) {
        for seen in removed {
            let own = seen.written(Kind::Removed);
            // A person who writes a pattern where a line comes need not repeat it where the line goes.
            let fits = |entry: &&Entry| seen.matches(&entry.pattern) || own.pattern.matches(entry.text());
            match expected
                .iter()
                .position(|entry| entry.pattern == own.pattern)
                .or_else(|| expected.iter().position(fits))
            {
                Some(position) => drop(expected.remove(position)),
                None => self.differences.push(Difference::Extra(own.clone())),
            }
            self.entries.push(own);
        }
        self.differences.extend(expected.into_iter().cloned().map(Difference::Missing));
    }

    /// `added` holds positions in `self.lines`.
    fn hold_added(&mut self, added: &[usize], expected: &[&Entry]) {
        let between = |at: usize| &self.lines[at.checked_sub(1).map_or(0, |above| added[above] + 1)..=added[at]];
        let depth = |at: usize| between(at).iter().map(|seen| seen.depth).min().unwrap_or(0);
        self.added = (0..added.len()).map(|at| Seen { depth: depth(at), ..self.lines[added[at]].clone() }).collect();
        let lines: Vec<_> = self.added.iter().collect();
        let partners = align(expected, &lines);
        let mut is_met = vec![false; expected.len()];
        partners.iter().flatten().for_each(|&partner| is_met[partner] = true);
        let is_whole = |at: &usize| is_met[at - 1] && is_met[*at];
        let parted = parted(expected, &lines).into_iter().filter(is_whole);
        self.differences.extend(parted.map(|at| Difference::Parted(expected[at].clone(), expected[at - 1].clone())));
        let missing = expected.iter().zip(is_met).filter(|(_, is_met)| !is_met);
        self.differences.extend(missing.map(|(&entry, _)| Difference::Missing(entry.clone())));

        // A line is out of order if one that should follow it comes before it, or the other way round.
        let ordered: Vec<_> =
            partners.iter().map(|partner| partner.filter(|&at| expected[at].rule == Rule::Exact)).collect();
        let mut least_after = vec![usize::MAX; ordered.len() + 1];
        (0..ordered.len())
            .rev()
            .for_each(|at| least_after[at] = least_after[at + 1].min(ordered[at].unwrap_or(usize::MAX)));
        let (mut greatest_before, mut own_entries) = (0, Vec::new());
        for (at, (&position, partner)) in added.iter().zip(partners).enumerate() {
            let seen = &mut self.lines[position];
            seen.entry = partner.map(|partner| expected[partner].clone());
            let own = seen.written(Kind::Added);
            if partner.is_none() {
                self.differences.push(Difference::Extra(own.clone()));
            } else if let Some(place) = ordered[at] {
                let is_moved = place < greatest_before || place > least_after[at + 1];
                self.differences.extend(is_moved.then(|| Difference::Moved(own.clone())));
                greatest_before = greatest_before.max(place);
            }
            own_entries.push((partner, own));
        }
        // Lines that may move are written in the baseline's order, which keeps each below the one that it follows.
        let places: Vec<_> = (0..own_entries.len())
            .filter(|&at| own_entries[at].0.is_some() && own_entries[at].1.rule != Rule::Exact)
            .collect();
        let mut movable: Vec<_> = places.iter().map(|&at| own_entries[at].clone()).collect();
        movable.sort_by_key(|(partner, _)| *partner);
        places.into_iter().zip(movable).for_each(|(at, entry)| own_entries[at] = entry);
        self.entries.extend(own_entries.into_iter().map(|(_, entry)| entry));
    }

    /// Whether it has the lines of `earlier`, but for numbers that have gone on counting.
    pub fn has_ticked_since(&self, earlier: &Self) -> bool {
        let without_digits = |seen: &Seen| seen.text.replace(|c: char| c.is_ascii_digit(), "");
        !self.has_lines_of(earlier)
            && self.lines.iter().map(without_digits).eq(earlier.lines.iter().map(without_digits))
    }

    /// Whether the step brought a number that the baseline holds exactly.
    pub fn has_new_number(&self) -> bool {
        let is_number =
            |entry: &Entry| entry.kind == Kind::Added && entry.text().contains(|c: char| c.is_ascii_digit());
        self.entries.iter().any(is_number)
    }

    pub fn is_as_expected(&self) -> bool {
        self.differences.is_empty()
    }

    pub fn has_lines_of(&self, other: &Self) -> bool {
        self.url == other.url && self.lines.iter().map(|seen| &seen.text).eq(other.lines.iter().map(|seen| &seen.text))
    }

    /// Whether a popup is on the page that was not after the step before.
    pub fn has_popup_since(&self, earlier: &Self) -> bool {
        self.lines.iter().any(|seen| seen.popup.is_some() && !earlier.lines.iter().any(|other| other.text == seen.text))
    }

    pub fn covers(&self) -> Vec<Cover> {
        let varying = self.lines.iter().filter_map(|seen| {
            let pattern = if seen.is_unordered() { Pattern::new("{text}") } else { seen.written(Kind::Added).pattern };
            let line = LineCover { line: seen.position?, fixed: Some(pattern.fixed_parts()) };
            pattern.has_placeholder().then(|| Cover { line, pattern: Some(key(pattern.as_str())) })
        });
        let absent = self.absent.iter().filter_map(|seen| seen.position);
        varying.chain(absent.map(|line| Cover { line: LineCover { line, fixed: None }, pattern: None })).collect()
    }
}

/// The lines that went, and the positions of those that came. One that stays, or only varies, keeps its entry.
fn changes<'a>(before: Vec<&'a Seen>, after: &mut [Seen]) -> (Vec<&'a Seen>, Vec<usize>) {
    let old: Vec<_> = before.iter().map(|seen| key(&seen.text)).collect();
    let new: Vec<_> = after.iter().map(|seen| key(&seen.text)).collect();
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for operation in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, old, new) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            old.zip(new).for_each(|(old, new)| after[new].entry.clone_from(&before[old].entry));
            continue;
        }
        let mut gone = before[old].to_vec();
        for position in new {
            let varies = |seen: &&Seen| {
                seen.entry
                    .as_ref()
                    .is_some_and(|entry| entry.pattern.is_learnt() && after[position].matches(&entry.pattern))
            };
            match gone.iter().position(varies) {
                Some(same) => after[position].entry.clone_from(&gone.remove(same).entry),
                None => added.push(position),
            }
        }
        removed.append(&mut gone);
    }
    added.retain(|&position| {
        let Some(same) = removed.iter().position(|seen| seen.is_unordered() && seen.text == after[position].text)
        else {
            return true;
        };
        after[position].entry.clone_from(&removed.remove(same).entry);
        false
    });
    (removed, added)
}
