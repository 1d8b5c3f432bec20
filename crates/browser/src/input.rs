//! Mouse and keyboard input, and the record of what is pressed.

use std::time::Instant;

use clickcast_model::{action::Button, geometry::Point};

use crate::keys::Key;

#[derive(Debug, Clone, PartialEq)]
pub enum Input {
    Move {
        to: Point,
        dragging: bool,
    },
    Button {
        at: Point,
        button: Button,
        down: bool,
        clicks: u8,
    },
    Wheel {
        at: Point,
        dx: f64,
        dy: f64,
    },
    Key {
        key: Key,
        down: bool,
        modifiers: u8,
    },
    /// Text that no key enters.
    Text(String),
}

/// The state that input leaves behind in a browser driven with WebDriver's actions, which later input has to allow for.
#[derive(Default)]
pub struct InputState {
    /// The keys and buttons that are down, each as the input that releases it.
    held: Vec<Input>,
    pub pointer: Option<Point>,
    pub last_press: Option<(Instant, Point, Button)>,
}

impl InputState {
    pub fn has_key_down(&self) -> bool {
        self.held.iter().any(|held| matches!(held, Input::Key { .. }))
    }

    /// The releases that a dialog or a navigation prevented, and that have to be sent before `input`.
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
            Input::Move { to, .. } => self.pointer = Some(to),
            Input::Key { key, down: true, modifiers } => self.held.push(Input::Key { key, down: false, modifiers }),
            Input::Button { at, button, down: true, clicks } => {
                self.last_press = Some((Instant::now(), at, button));
                self.held.push(Input::Button { at, button, down: false, clicks });
            }
            _ => {}
        }
    }
}
