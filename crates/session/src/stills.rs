//! Takes each step's settled frame, and notes what `diff` should overlook in it.

use clickcast_browser::{Page, Progress, Still};
use clickcast_model::{
    Result,
    gates::{Ignored, StillNotes},
    geometry::Rect,
};
use parking_lot::Mutex;

#[derive(Default)]
pub struct Stills(Mutex<State>);

#[derive(Default)]
struct State {
    rectangles: Vec<Rect>,
    selectors: Vec<String>,
    /// Whether each selector has matched yet.
    matched: Vec<bool>,
    notes: Vec<StillNotes>,
}

impl Stills {
    pub fn ignore(&self, regions: &[Ignored]) {
        let mut state = self.0.lock();
        for region in regions {
            match region {
                Ignored::Rectangle(rectangle) => state.rectangles.push(*rectangle),
                Ignored::Selector(selector) => state.selectors.push(selector.clone()),
            }
        }
        state.matched = vec![false; state.selectors.len()];
    }

    /// Takes a step's screenshot. `step` is its position in the sidecar's `steps`.
    pub async fn take(&self, page: &Page, step: usize, progress: &Progress) -> Result<Still> {
        let still = page.still(&self.selectors(), progress).await?;
        self.note(step, &still);
        Ok(still)
    }

    pub fn selectors(&self) -> Vec<String> {
        self.0.lock().selectors.clone()
    }

    pub fn ignores_anything(&self) -> bool {
        let state = self.0.lock();
        !(state.selectors.is_empty() && state.rectangles.is_empty())
    }

    /// The boxes of all that `meta.ignore` names.
    pub fn ignored_in(&self, still: &Still) -> Vec<Rect> {
        self.0.lock().rectangles.iter().chain(still.matches.iter().flatten().flatten()).copied().collect()
    }

    pub fn note(&self, step: usize, still: &Still) {
        let ignored = self.ignored_in(still);
        let mut state = self.0.lock();
        state.matched.iter_mut().zip(&still.matches).for_each(|(matched, boxes)| *matched |= boxes.is_some());
        let [held, moving, covered, redrawn] =
            [&still.held, &still.moving, &still.covered, &still.redrawn].map(Vec::clone);
        let notes = StillNotes { step, ignored, held, moving, covered, redrawn };
        if notes != (StillNotes { step, ..StillNotes::default() }) {
            state.notes.push(notes);
        }
    }

    pub fn notes(&self) -> Vec<StillNotes> {
        self.0.lock().notes.clone()
    }

    pub fn warnings(&self) -> Vec<String> {
        let state = self.0.lock();
        let unused = state.selectors.iter().zip(&state.matched).filter(|(_, matched)| !**matched);
        unused
            .map(|(selector, _)| format!("`{selector}` in `meta.ignore` is invalid, or matched nothing in any step"))
            .collect()
    }
}
