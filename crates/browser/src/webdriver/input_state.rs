//! What WebDriver remembers of the mouse and keyboard, which our input has to allow for.

use std::time::{Duration, Instant};

use clickcast_model::{action::Button, geometry::Point};

use crate::driver::Input;

/// WebKit counts presses that are closer than this, in time and in pixels, as a double click.
const DOUBLE_CLICK: (Duration, f64) = (Duration::from_millis(520), 6.0);

#[derive(Default)]
pub struct InputState {
    /// What is down, as the input that lets it up.
    held: Vec<Input>,
    last_press: Option<(Instant, Point, Button)>,
}

impl InputState {
    /// How long to wait, so that a single click stays one.
    pub fn pause_before(&self, input: &Input) -> Duration {
        match (input, self.last_press) {
            (Input::Button { at, button, down: true, clicks: 1 }, Some((when, before, same)))
                if *button == same && (at.x - before.x).abs().max((at.y - before.y).abs()) <= DOUBLE_CLICK.1 =>
            {
                DOUBLE_CLICK.0.saturating_sub(when.elapsed())
            }
            _ => Duration::ZERO,
        }
    }

    /// What a dialog or a navigation kept from being let up, and has to be before `input`.
    pub fn left_down(&self, input: &Input) -> Vec<Input> {
        let stays = |held: &Input| match (input, held) {
            (Input::Key { down: false, .. } | Input::Button { down: false, .. }, _) => true,
            (Input::Key { key: next, modifiers, .. }, Input::Key { key, .. }) => {
                key.modifier & modifiers != 0 && key != next
            }
            (Input::Move { dragging, .. }, Input::Button { .. }) => *dragging,
            _ => false,
        };
        self.held.iter().rev().filter(|held| !stays(held)).cloned().collect()
    }

    pub fn sent(&mut self, input: &Input) {
        let is_same = |held: &Input| match (input, held) {
            (Input::Key { key, .. }, Input::Key { key: other, .. }) => key == other,
            (Input::Button { button, .. }, Input::Button { button: other, .. }) => button == other,
            _ => false,
        };
        self.held.retain(|held| !is_same(held));
        match input.clone() {
            Input::Key { key, down: true, modifiers } => self.held.push(Input::Key { key, down: false, modifiers }),
            Input::Button { at, button, down: true, clicks } => {
                self.last_press = Some((Instant::now(), at, button));
                self.held.push(Input::Button { at, button, down: false, clicks });
            }
            _ => {}
        }
    }
}
