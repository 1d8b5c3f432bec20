//! Telling the camera's cuts from the motion of what it looks at.

use clickcast_media::scan::FrameChange;

/// A change smaller than this, such as a caret's, is never a cut.
const MIN_CHANGE: f64 = 5e-5;
/// How many times the motion around it a cut is.
const CONTRAST: f64 = 2.0;
/// In holds: how far to look for that motion, and how close two changes are to be parts of one cut.
const AROUND: f64 = 0.45;
const TOGETHER: f64 = 0.2;

#[derive(Debug, Clone, Copy)]
pub struct Cut {
    pub time: f64,
    pub strength: f64,
    /// The positions of its first and last change.
    pub first: usize,
    pub last: usize,
}

/// The changes in a span of frames, and those of them that are cuts.
pub struct CutList {
    /// The first is the opening picture.
    pub changes: Vec<FrameChange>,
    pub cuts: Vec<Cut>,
    pub start: f64,
    pub end: f64,
}

impl CutList {
    pub fn new(changes: Vec<FrameChange>, start: f64, end: f64, hold: f64) -> Self {
        let mut cuts: Vec<Cut> = Vec::new();
        for (at, &FrameChange { time, amount, .. }) in changes.iter().enumerate().skip(1) {
            let mut near: Vec<_> =
                between(&changes, time - AROUND * hold, time + AROUND * hold).iter().map(|near| near.amount).collect();
            near.sort_by(|a, b| b.total_cmp(a));
            // The largest two may both be the cut: a frame can be caught half drawn.
            let motion = near.get(2).copied().unwrap_or(0.0);
            if amount < MIN_CHANGE + CONTRAST * motion {
                continue;
            }
            let cut = Cut { time, strength: amount - motion, first: at, last: at };
            match cuts.last_mut().filter(|last| time - changes[last.first].time < TOGETHER * hold) {
                // What follows a cut faintly is the picture being refined.
                Some(last) if cut.strength < last.strength / 4.0 => {}
                Some(last) => *last = Cut { first: last.first, strength: last.strength.max(cut.strength), ..cut },
                None => cuts.push(cut),
            }
        }
        Self { changes, cuts, start, end }
    }

    pub fn cuts_between(&self, from: f64, to: f64) -> &[Cut] {
        let rest = &self.cuts[self.cuts.partition_point(|cut| cut.time < from)..];
        &rest[..rest.partition_point(|cut| cut.time < to)]
    }

    pub fn changes_between(&self, from: f64, to: f64) -> &[FrameChange] {
        between(self.changes.get(1..).unwrap_or_default(), from, to)
    }

    /// The positions of the cuts that open an orbit. A script shows the first view for half a hold and goes back for two
    /// before it begins, which neither a later view nor anything else on a screen is likely to do.
    pub fn openings(&self, hold: f64) -> Vec<usize> {
        let is_signal = |&at: &usize| {
            let [glimpse, back, first] = [self.cuts[at - 2], self.cuts[at - 1], self.cuts[at]];
            let (shown, waited) = (back.time - glimpse.time, first.time - back.time);
            waited > 1.5 * hold && shown < 0.75 * waited && self.returns(glimpse, back) && self.returns(back, first)
        };
        (2..self.cuts.len()).filter(is_signal).collect()
    }

    /// Whether `back` brings again the picture that `away` left.
    pub fn returns(&self, away: Cut, back: Cut) -> bool {
        let picture = |at: usize| &self.changes[at].after;
        let (left, regained) = (picture(away.first - 1), picture(back.last));
        let step = left.distance(picture(away.last)).min(regained.distance(picture(back.first - 1)));
        left.distance(regained) < step / 3.0
    }
}

fn between(changes: &[FrameChange], from: f64, to: f64) -> &[FrameChange] {
    let rest = &changes[changes.partition_point(|change| change.time < from)..];
    &rest[..rest.partition_point(|change| change.time < to)]
}

/// From 0 to 1: how far a cut of this strength can be one of an orbit whose cuts have the `usual` strength.
pub fn weight(strength: f64, usual: f64) -> f64 {
    (50.0 * strength / usual).log(5.0).clamp(0.0, 1.0)
}
