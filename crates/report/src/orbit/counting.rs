//! Finding views by counting cuts, where the timeline has no lines.
//!
//! Every way of numbering the cuts has a cost, which rises with each thing that must have gone wrong for it to be
//! true. A view gets a picture only where all the numberings near the cheapest agree.

use clickcast_media::scan::median;

use super::{
    Plan,
    cuts::{Cut, CutList, weight},
    view_match::{Basis, Reason, ViewMatch},
};

/// Earned by each cut that is explained, and by each end of an orbit that comes back to the picture it left.
const EXPLAINED: f64 = 3.0;
const RESTORED: f64 = 2.5;
/// Earned by beginning where the script signalled it.
const SIGNALLED: f64 = 12.0;
/// A change within the orbit that is none of its cuts.
const STRAY: f64 = 2.0;
/// The script or the capture stalled.
const STALL: f64 = 4.5;
/// The script stopped halfway.
const ABANDONED: f64 = 9.0;
/// The recording began during the orbit.
const JOINED: f64 = 1.0;
/// Numberings within this of the cheapest are all believed possible.
const DOUBT: f64 = 2.0;
/// A numbering that costs more is a coincidence.
const CONVINCING: f64 = -7.0;
/// The weight of a cut that is surely no motion of the target.
const STRONG: f64 = 0.75;
const MAX_STRAYS: usize = 8;

/// An orbit as a series of shots, each of `views` views that look the same. Boundary `n` opens shot `n`, and the last
/// one puts the camera back.
struct Model<'a> {
    cut_list: &'a CutList,
    views: usize,
    shots: usize,
    cuts: Vec<Cut>,
    weights: Vec<f64>,
    /// The usual seconds from one boundary to the next, and by how much they vary.
    period: f64,
    jitter: f64,
    /// For each cut: whether it follows a script's signal, and whether it can be an orbit's way out or way back.
    signalled: Vec<bool>,
    leaves: Vec<bool>,
    returns: Vec<bool>,
}

/// A boundary, and the position of the cut that is taken for it.
type State = (usize, usize);

struct Numbering {
    cost: f64,
    cheapest: Vec<State>,
    possible: Vec<State>,
}

impl Numbering {
    fn strays(&self) -> usize {
        self.cheapest.windows(2).map(|pair| pair[1].1 - pair[0].1 - 1).sum()
    }
}

/// Locates each view of the plan. `None` if the recording holds no such orbit.
pub fn find(plan: &Plan, cut_list: &CutList) -> Option<Vec<ViewMatch>> {
    // Any object cuts at each view, a vase at each row, and a ball at each zoom level.
    let shot_lengths = [1, plan.azimuth_steps, plan.azimuth_steps * plan.elevations.len()];
    let numbered = shot_lengths.into_iter().filter_map(|views| {
        let model = Model::new(plan, cut_list, views)?;
        let numbering = model.number()?;
        // A ball gives so few cuts that only a whole flight is believed.
        let is_restored =
            numbering.cheapest.last().is_some_and(|&(last, cut)| last == model.shots && model.returns[cut]);
        (views <= plan.azimuth_steps || is_restored && numbering.strays() == 0).then_some((numbering, model))
    });
    let mut numbered: Vec<_> = numbered.collect();
    numbered.sort_by(|a, b| a.0.cost.total_cmp(&b.0.cost));
    let least = numbered.first().map(|best| best.0.cost).filter(|&cost| cost <= CONVINCING)?;
    let possible = numbered.iter().filter(|(numbering, _)| numbering.cost < least + 2.0 * DOUBT);
    possible.map(|(numbering, model)| model.matches(plan, numbering)).reduce(|mut best, rival| {
        for (matched, other) in best.iter_mut().zip(rival) {
            let Some(time) = matched.time() else { continue };
            if !other.time().is_some_and(|other| cut_list.cuts_between(time.min(other), time.max(other)).is_empty()) {
                *matched = ViewMatch::Missing(Reason::Ambiguous);
            }
        }
        best
    })
}

impl<'a> Model<'a> {
    fn new(plan: &Plan, cut_list: &'a CutList, views: usize) -> Option<Self> {
        let (shots, length) = (plan.count() / views, plan.hold * views as f64);
        let mut strengths: Vec<_> = cut_list.cuts.iter().map(|cut| cut.strength).collect();
        strengths.sort_by(|a, b| b.total_cmp(a));
        // The very strongest are likely a page loading or a window opening.
        let usual = *strengths.get((shots / 4 + 1).min(strengths.len() / 2))?;
        let openings = cut_list.openings(plan.hold);
        let is_signal = |at: usize| openings.contains(&(at + 1)) || openings.contains(&(at + 2));
        let others = cut_list.cuts.iter().enumerate().filter(|&(at, _)| !is_signal(at));
        let weighted = others.map(|(_, &cut)| (cut, weight(cut.strength, usual)));
        let (cuts, weights): (Vec<_>, Vec<_>) = weighted.filter(|&(_, weight)| weight > 0.0).unzip();

        let signalled =
            cuts.iter().map(|cut| openings.iter().any(|&at| cut_list.cuts[at].first == cut.first)).collect();

        let slowest = if views == 1 { 2.5 } else { 1.6 };
        let gaps = cuts.windows(2).map(|pair| pair[1].time - pair[0].time);
        let gaps: Vec<_> = gaps.filter(|gap| (0.85..slowest).contains(&(gap / length))).collect();
        let period = median(gaps.iter().copied()).unwrap_or(1.2 * length);
        let spread = median(gaps.iter().map(|gap| (gap - period).abs())).unwrap_or(0.0);
        let jitter = (2.0 * spread).clamp(0.12 * period / (views as f64).sqrt(), 0.25 * period);

        let (mut leaves, mut returns) = (vec![false; cuts.len()], vec![false; cuts.len()]);
        let whole = length * shots as f64;
        for (away, &first) in cuts.iter().enumerate() {
            let later = cuts.iter().enumerate().skip(away + 1);
            for (back, &last) in later.take_while(|(_, last)| last.time - first.time < 3.0 * whole) {
                if last.time - first.time > 0.95 * whole && cut_list.returns(first, last) {
                    (leaves[away], returns[back]) = (true, true);
                }
            }
        }
        Some(Self { cut_list, views, shots, cuts, weights, period, jitter, signalled, leaves, returns })
    }

    /// The cost of a gap in which `passed` boundaries went by, of which only the last was seen.
    fn timing(&self, gap: f64, passed: usize) -> f64 {
        let periods = gap / self.period;
        let off_beat = ((gap - passed as f64 * self.period) / self.jitter).powi(2) / 2.0 / passed as f64;
        match passed {
            1 if periods < 1.0 => off_beat.min(STALL + 4.0 * (1.0 - periods)),
            1 => off_beat.min(STALL + 1.5 * periods.ln()),
            _ => {
                STALL + 1.5 * (passed as f64).ln() + off_beat.min(if periods < passed as f64 + 1.0 { 1.0 } else { 2.5 })
            }
        }
    }

    /// Where a numbering can go from a cut: the next cut, the boundaries passed, and the cost.
    fn moves(&self, from: usize) -> Vec<(usize, usize, f64)> {
        let (mut moves, mut strays) = (Vec::new(), 0.0);
        for to in (from + 1..self.cuts.len()).take(MAX_STRAYS + 1) {
            let gap = self.cuts[to].time - self.cuts[from].time;
            let periods = (gap / self.period) as usize;
            let passes = 1..=self.shots.min(periods + 1);
            moves.extend(passes.map(|passed| (to, passed, self.timing(gap, passed) + strays - self.earned(to))));
            strays += STRAY * self.weights[to];
        }
        moves
    }

    fn earned(&self, cut: usize) -> f64 {
        EXPLAINED * self.weights[cut]
    }

    /// Whether the recording stops short of where a cut `seconds` from its edge would have a neighbour.
    fn is_cut_off(&self, seconds: f64) -> bool {
        seconds < self.period + 3.0 * self.jitter
    }

    fn opening(&self, (boundary, cut): State) -> f64 {
        let before = self.cuts[cut].time - self.cut_list.start;
        let cost = match boundary {
            0 if self.signalled[cut] => -SIGNALLED,
            0 if self.leaves[cut] => -RESTORED,
            0 => 0.0,
            // A row lasts longer than most recordings wait for the orbit, so an early cut says little.
            _ if self.is_cut_off(before) => JOINED + if self.views > 1 { DOUBT } else { 0.0 },
            _ => STALL + boundary.min(5) as f64,
        };
        cost - self.earned(cut)
    }

    fn closing(&self, (boundary, cut): State) -> f64 {
        let after = self.cut_list.end - self.cuts[cut].time;
        match self.shots - boundary {
            0 if self.returns[cut] => -RESTORED,
            0 => STALL,
            _ if self.is_cut_off(after) => STRAY * self.weights[cut + 1..].iter().take(MAX_STRAYS).sum::<f64>(),
            1 => STALL,
            _ => self.timing(after, 1).min(ABANDONED),
        }
    }

    fn number(&self) -> Option<Numbering> {
        let (count, boundaries) = (self.cuts.len(), self.shots + 1);
        let moves: Vec<_> = (0..count).map(|cut| self.moves(cut)).collect();
        let table = |cost: &dyn Fn(State) -> f64| -> Vec<Vec<f64>> {
            (0..count).map(|cut| (0..boundaries).map(|boundary| cost((boundary, cut))).collect()).collect()
        };
        // The cheapest way to each state, and the cheapest way on from it.
        let (mut before, mut after) = (table(&|state| self.opening(state)), table(&|state| self.closing(state)));
        let mut next = vec![vec![None; boundaries]; count];
        for (from, moves) in moves.iter().enumerate() {
            for &(to, passed, cost) in moves {
                for boundary in passed..boundaries {
                    before[to][boundary] = before[to][boundary].min(before[from][boundary - passed] + cost);
                }
            }
        }
        for (from, moves) in moves.iter().enumerate().rev() {
            for &(to, passed, cost) in moves {
                for boundary in passed..boundaries {
                    let total = cost + after[to][boundary];
                    if total < after[from][boundary - passed] {
                        after[from][boundary - passed] = total;
                        next[from][boundary - passed] = Some((boundary, to));
                    }
                }
            }
        }

        let states = || (0..count).flat_map(|cut| (0..boundaries).map(move |boundary| (boundary, cut)));
        let total = |state: State| self.opening(state) + after[state.1][state.0];
        let first = states().min_by(|&a, &b| total(a).total_cmp(&total(b)))?;
        let cheapest: Vec<_> = std::iter::successors(Some(first), |&(boundary, cut)| next[cut][boundary]).collect();
        // A second flight, elsewhere in the recording, casts no doubt on this one.
        let reach = 3.0 * self.period;
        let near = self.cuts[first.1].time - reach..=self.cuts[cheapest.last()?.1].time + reach;
        let is_possible = |&(boundary, cut): &State| {
            before[cut][boundary] + after[cut][boundary] < total(first) + DOUBT && near.contains(&self.cuts[cut].time)
        };
        Some(Numbering { cost: total(first), possible: states().filter(is_possible).collect(), cheapest })
    }

    fn matches(&self, plan: &Plan, Numbering { cheapest, possible, .. }: &Numbering) -> Vec<ViewMatch> {
        let (first, last) = (cheapest[0], cheapest[cheapest.len() - 1]);
        let is_whole = first.0 == 0 && last.0 == self.shots;
        let is_seen = |boundary: usize| cheapest.iter().any(|state| state.0 == boundary);
        // When a script stops halfway, its last cut puts the camera back.
        let is_abandoned = last.0 < self.shots
            && (!self.is_cut_off(self.cut_list.end - self.cuts[last.1].time)
                || self.cut_list.returns(self.cuts[first.1], self.cuts[last.1]));
        // With no cut after it to bear it out, a faint one may be the target's own motion.
        let end = if is_abandoned || self.weights[last.1] < STRONG { last.0 } else { last.0 + 1 };

        let mut matches = vec![ViewMatch::Missing(Reason::Outside); plan.count()];
        for shot in first.0..end.min(self.shots) {
            let steps = plan.azimuth_steps;
            // One row may look the same all the way round though others do not, as from above a round hat.
            let is_still_row = self.views == 1
                && shot.is_multiple_of(steps)
                && plan.has_long_rows()
                && is_seen(shot + steps)
                && !(shot + 1..shot + steps).any(is_seen);
            let (views, shots) = if is_still_row { (steps, steps) } else { (self.views, 1) };
            let start = shot * self.views;
            if !is_seen(shot) {
                if matches[start] == ViewMatch::Missing(Reason::Outside) {
                    matches[start..start + views].fill(ViewMatch::Missing(Reason::NoCut));
                }
                continue;
            }
            let times = |is_later: bool| {
                possible.iter().filter(move |state| (state.0 > shot) == is_later).map(|state| self.cuts[state.1].time)
            };
            let (from, to) = (times(false).fold(f64::MIN, f64::max), times(true).fold(f64::MAX, f64::min));
            let is_disputed = possible.iter().any(|state| state.0 != shot && self.cuts[state.1].time == from);
            let each = (to - from).min(self.period * shots as f64) / views as f64;
            // A cut that was taken for a stray may yet have been the camera's.
            let until = self.cuts.iter().zip(&self.weights).find(|&(cut, &weight)| cut.time > from && weight >= STRONG);
            let until = until.map_or(f64::MAX, |(cut, _)| cut.time);
            for (view, matched) in matches[start..start + views].iter_mut().enumerate() {
                let time = from + each * view as f64 + 0.6 * each.min(plan.hold).min(until - from);
                *matched = match view {
                    _ if is_disputed || to <= from || time >= until => ViewMatch::Missing(Reason::Ambiguous),
                    0 if is_whole => ViewMatch::Found(time.min(self.cut_list.end)),
                    0 => ViewMatch::Inferred(time.min(self.cut_list.end), Basis::OneEnd),
                    _ if time > self.cut_list.end => ViewMatch::Missing(Reason::Outside),
                    _ => ViewMatch::Inferred(time, Basis::Alike),
                };
            }
        }
        matches
    }
}
