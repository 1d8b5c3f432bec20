//! What a reply tells of the list, given what the agent has been told already.

use std::collections::{HashMap, HashSet};

use clickcast_model::text::{count, cut};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{
    list_lines::{self, ControlLine, ranges},
    list_view::View,
};

pub const UNCHANGED: &str = "No change in the page's controls or text.";
/// More controls or lines than this that change alike are summed up in one line.
const MAX_NAMED: usize = 3;
/// A page that had more controls than this, and keeps few of them, is a new page.
const MIN_CONTROLS_OF_PAGE: usize = 8;
/// A shorter stretch of repeated text is sent again, since it may be a value that two pages happen to share.
const MIN_REPEATED_TEXT: usize = 150;

/// What the agent has been told of a document.
pub struct Told {
    /// The viewport as it was last reported.
    pub view: View,
    /// The latest line that was sent for each control, also for those that have left the viewport since.
    pub controls: HashMap<u32, ControlLine>,
    /// Lines of text that were sent, and have been covered since.
    pub covered_text: HashSet<String>,
}

/// A reply's list, and the controls that it spells out or calls up.
pub struct Telling<'a> {
    pub text: String,
    pub controls: Vec<&'a ControlLine>,
}

impl Told {
    fn knows(&self, control: &ControlLine) -> bool {
        self.controls.get(&control.number).is_some_and(|told| told.is_same_but_for_cover(control))
    }

    /// The controls that are spelt out, and those that only their numbers stand for.
    fn split_known<'a>(&self, controls: Vec<&'a ControlLine>) -> (Vec<&'a ControlLine>, Vec<&'a ControlLine>) {
        let (known, new): (Vec<_>, Vec<_>) =
            controls.iter().partition(|control| !control.covered && self.knows(control));
        if known.len() > MAX_NAMED { (new, known) } else { (controls, Vec::new()) }
    }

    /// The list as a page, less the controls and the longer stretches of text that the last one had too.
    pub fn page<'a>(&self, now: &'a View, reordered: bool) -> Telling<'a> {
        let usable: Vec<_> =
            now.controls.iter().filter(|control| !(control.covered && now.is_under_dialog())).collect();
        let (mut new, mut known) = self.split_known(usable.clone());
        if reordered {
            // The order is the news, so the controls from the first to the last that moved are spelt out.
            let earlier: Vec<_> = self.view.controls.iter().map(|control| control.number).collect();
            let stayed: Vec<_> = usable.iter().filter(|control| earlier.contains(&control.number)).collect();
            let before = earlier.iter().filter(|number| stayed.iter().any(|control| control.number == **number));
            let moved =
                stayed.iter().zip(before).map(|(control, number)| control.number != *number).collect::<Vec<_>>();
            let span = moved.iter().position(|moved| *moved).zip(moved.iter().rposition(|moved| *moved));
            let moved = span.map_or(&[][..], |(first, last)| &stayed[first..=last]);
            known.retain(|control| !moved.iter().any(|other| other.number == control.number));
            new = usable.iter().copied().filter(|control| !known.contains(control)).collect();
        }
        let repeated = (!known.is_empty()).then(|| format!("{} as before", ranges(&known)));
        let mut text = Vec::new();
        for change in capture_diff_slices(Algorithm::Myers, &self.view.text, &now.text) {
            let lines = &now.text[change.new_range()];
            let is_long = lines.len() > 1 && lines.iter().map(String::len).sum::<usize>() > MIN_REPEATED_TEXT;
            if change.tag() == DiffTag::Equal && is_long && !reordered {
                text.push(format!("({} as before, from: {})", count(lines.len(), "line"), cut(&lines[0], 30)));
            } else {
                text.extend_from_slice(lines);
            }
        }
        Telling { text: now.page(&new, repeated, &text), controls: usable }
    }

    fn changed_controls<'a>(&self, now: &'a View) -> (Vec<String>, Vec<&'a ControlLine>) {
        let before: HashMap<_, _> = self.view.controls.iter().map(|control| (control.number, control)).collect();
        let is_told = |control: &ControlLine| self.controls.contains_key(&control.number);
        let is_gone = |old: &&ControlLine| now.controls.iter().all(|control| control.number != old.number);
        let gone: Vec<_> = self.view.controls.iter().filter(is_gone).filter(|old| is_told(old)).collect();
        let mut lines: Vec<_> = if gone.len() > MAX_NAMED {
            vec![format!("- {} {} controls", ranges(&gone), gone.len())]
        } else {
            gone.iter().map(|old| format!("- {}", old.brief())).collect()
        };
        // A control under a dialog is told of once it can be used.
        let is_put_off = |control: &ControlLine| control.covered && now.is_under_dialog();
        let (kept, added): (Vec<_>, Vec<_>) =
            now.controls.iter().partition(|control| before.contains_key(&control.number) && is_told(control));
        let mut changed: Vec<_> = (kept.iter().copied())
            .filter(|control| !is_put_off(control))
            .filter(|control| !self.knows(control) || before[&control.number].covered != control.covered)
            .collect();
        for (covered, words) in [(true, "covered"), (false, "no longer covered")] {
            let flipped =
                |control: &&ControlLine| control.covered == covered && before[&control.number].covered != covered;
            let alike: Vec<_> = kept
                .iter()
                .copied()
                .filter(flipped)
                .filter(|control| is_put_off(control) || self.knows(control))
                .collect();
            if alike.len() > 1 || alike.iter().any(|control| is_put_off(control)) {
                lines.push(format!("~ {} {words}", ranges(&alike)));
                changed.retain(|control| !alike.contains(control));
            }
        }
        // One line is enough to say that a row's text has changed.
        let follows =
            |at: usize| at > 0 && changed[at].only_follows(&self.controls[&changed[at].number], changed[at - 1]);
        for control in (0..changed.len()).filter(|at| !follows(*at)).map(|at| changed[at]) {
            lines.push(format!("~ {}", control.line()));
            if self.controls[&control.number].options != control.options {
                lines.extend_from_slice(&control.options);
            }
        }
        let added: Vec<_> = added.into_iter().filter(|control| !is_put_off(control)).collect();
        let (new, known) = self.split_known(added.clone());
        lines.extend((!known.is_empty()).then(|| format!("+ {} as before", ranges(&known))));
        lines.extend(list_lines::lines(&new, "+ "));
        (lines, [changed, added].concat())
    }

    /// The lines that were added, changed or removed. If most of the page is new, the page.
    pub fn changes<'a>(&self, now: &'a View) -> Telling<'a> {
        let earlier = &self.view;
        let changed_in = |now: &[String], before: &[String]| -> Vec<String> {
            now.iter().filter(|line| !before.contains(line)).map(|line| format!("~ {line}")).collect()
        };
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for change in capture_diff_slices(Algorithm::Myers, &earlier.text, &now.text) {
            if change.tag() != DiffTag::Equal {
                removed.extend(&earlier.text[change.old_range()]);
                added.extend(&now.text[change.new_range()]);
            }
        }
        let shared = |view: &View, other: &View| -> Vec<u32> {
            let is_usable_in =
                |view: &View, number| view.controls.iter().any(|same| same.number == number && !same.covered);
            let numbers = view.controls.iter().map(|control| control.number);
            numbers.filter(|&number| is_usable_in(view, number) && is_usable_in(other, number)).collect()
        };
        let is_same_page = now.header[0] == earlier.header[0];
        // Lines or controls that only moved, as after sorting, are shown in their new order.
        let moved_lines = added.iter().filter(|line| !line.is_empty() && removed.contains(line)).count();
        let has_moved =
            moved_lines * 2 > added.len().min(removed.len()) || shared(now, earlier) != shared(earlier, now);
        if has_moved {
            return self.page(now, true);
        }
        let stayed =
            now.controls.iter().filter(|control| earlier.controls.iter().any(|old| old.number == control.number));
        let stayed = stayed.count() + now.text.len() - added.len();
        // A line that a popup lies over has not gone, and is no news when the popup has.
        removed.retain(|line| !line.is_empty() && !now.covered_text.contains(line));
        added.retain(|line| !self.covered_text.contains(*line));

        let mut lines = changed_in(&now.header, &earlier.header);
        let (control_lines, controls) = self.changed_controls(now);
        lines.extend(control_lines);
        match removed[..] {
            [first, ..] if removed.len() > MAX_NAMED => {
                lines.push(format!("- ({}, from: {})", count(removed.len(), "line"), cut(first, 30)));
            }
            _ => lines.extend(removed.iter().map(|line| format!("- {}", cut(line, 40)))),
        }
        lines.extend(added.iter().map(|line| format!("+ {line}")));
        // How much is below changes with every line that is added, and matters again once the page has moved.
        let has_scrolled = lines.is_empty() || lines.iter().any(|line| line.starts_with("- "));
        let words = |remark: &String| remark.replace(|each: char| each.is_ascii_digit(), "");
        let is_news = |remark: &&String| has_scrolled || earlier.remarks.iter().all(|old| words(old) != words(remark));
        lines.extend(changed_in(&now.remarks.iter().filter(is_news).cloned().collect::<Vec<_>>(), &earlier.remarks));
        if lines.is_empty() && now.remarks == earlier.remarks {
            return Telling { text: UNCHANGED.into(), controls };
        }
        // Removals are reported so briefly that length alone would not show a new page.
        let is_mostly_new =
            earlier.controls.len() > MIN_CONTROLS_OF_PAGE && stayed * 4 < earlier.controls.len() + earlier.text.len();
        let (changes, page) = (lines.join("\n"), self.page(now, false));
        let reads_better = changes.len() < page.text.len() || (is_same_page && changes.len() < now.whole().len());
        if !lines.is_empty() && reads_better && !is_mostly_new { Telling { text: changes, controls } } else { page }
    }
}
