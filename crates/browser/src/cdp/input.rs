//! Input, as the protocol spells it.

use clickcast_model::{action::Button, geometry::Point};

use super::macos_keys::editing_command;
use super::protocol::{
    Request,
    input::{
        DispatchKeyEventParams, DispatchKeyEventType, DispatchMouseEventParams,
        DispatchMouseEventType::{MouseMoved, MousePressed, MouseReleased, MouseWheel},
        InsertTextParams, MouseButton,
    },
};
use crate::input::Input;

pub fn command(input: Input) -> Request {
    let mouse = |kind, at: Point| DispatchMouseEventParams::new(kind, at.x, at.y);
    let with_button = |event, button: Button, down: bool| {
        let (button, mask) = match button {
            Button::Left => (MouseButton::Left, 1),
            Button::Right => (MouseButton::Right, 2),
            Button::Middle => (MouseButton::Middle, 4),
        };
        let (buttons, force) = if down { (mask, 0.5) } else { (0, 0.0) };
        DispatchMouseEventParams { button: Some(button), buttons: Some(buttons), force: Some(force), ..event }
    };
    match input {
        Input::Move { to, dragging: false } => mouse(MouseMoved, to).into(),
        Input::Move { to, dragging: true } => with_button(mouse(MouseMoved, to), Button::Left, true).into(),
        Input::Button { at, button, down, clicks } => {
            let event = with_button(mouse(if down { MousePressed } else { MouseReleased }, at), button, down);
            DispatchMouseEventParams { click_count: Some(clicks.into()), ..event }.into()
        }
        Input::Wheel { at, dx, dy } => {
            DispatchMouseEventParams { delta_x: Some(dx), delta_y: Some(dy), ..mouse(MouseWheel, at) }.into()
        }
        Input::Text(text) => InsertTextParams { text }.into(),
        Input::Key { key, down, modifiers } => {
            let text = key.text(modifiers).filter(|_| down);
            let kind = match (down, text) {
                (false, _) => DispatchKeyEventType::KeyUp,
                (true, None) => DispatchKeyEventType::RawKeyDown,
                (true, Some(_)) => DispatchKeyEventType::KeyDown,
            };
            let command = (cfg!(target_os = "macos") && down).then(|| editing_command(&key.code, modifiers)).flatten();
            let text = Some(text.unwrap_or_default().to_owned());
            let event = DispatchKeyEventParams {
                modifiers: Some(modifiers.into()),
                windows_virtual_key_code: Some(key.key_code.into()),
                unmodified_text: text.clone(),
                text,
                commands: Some(command.into_iter().collect()),
                location: Some(if key.modifier == 0 { 0 } else { 1 + i64::from(key.code.ends_with("Right")) }),
                is_keypad: Some(key.code.starts_with("Numpad")),
                key: Some(key.key),
                code: Some(key.code),
                ..DispatchKeyEventParams::new(kind)
            };
            event.into()
        }
    }
}
