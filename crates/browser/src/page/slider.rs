//! Setting a slider that the page draws itself, by its keys or by dragging, and watching its value.

use clickcast_model::{
    Error, ErrorCode, Result,
    action::Target,
    geometry::Point,
    text::{cut, quoted},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{ActionContext, api, pointer::Aim};
use crate::frame::Element;

/// With more steps than this to go, the thumb is dragged near the value first.
const MAX_PRESSES: usize = 40;
const MAX_DRAG_MOVES: usize = 14;

#[derive(Deserialize, JsonSchema)]
pub struct SliderState {
    value: Option<f64>,
    /// How the slider words its value.
    text: Option<String>,
    min: f64,
    max: f64,
    /// The ends of its track, from the middle of the slider.
    ends: Vec<Point>,
}

fn is_same(one: f64, other: f64) -> bool {
    (one - other).abs() <= 1e-9 * one.abs().max(1.0)
}

impl ActionContext<'_> {
    async fn slider(self, slider: &Element) -> Result<SliderState> {
        self.call(&slider.frame, api::nextFrame()).await?;
        self.call(&slider.frame, api::sliderState(slider.handle)).await
    }

    /// Moves a slider that has the focus to a number, or to the value that it words as `text`.
    pub(super) async fn slide(self, slider: &Element, target: &Target, text: &str) -> Result<()> {
        let SliderState { value, min, max, .. } = self.slider(slider).await?;
        let refuse = |why: String| Error::new(ErrorCode::WrongElement, format!("cannot set {target}: {why}"));
        let Ok(wanted) = text.trim().parse::<f64>() else {
            let found = self.step_to_text(slider, text.trim()).await?;
            return found.then_some(()).ok_or_else(|| refuse(format!("it has no value {}", quoted(&cut(text, 40)))));
        };
        if !(min..=max).contains(&wanted) {
            return Err(refuse(format!("it takes a value from {min} to {max}")));
        }
        let mut now = value.ok_or_else(|| refuse("it does not tell its value; drag it instead".into()))?;
        now = self.step_toward(slider, now, wanted).await?;
        if !is_same(now, wanted) && (now - wanted).abs() > self.step_size(slider, now, wanted).await? {
            now = self.drag_toward(slider, target, wanted).await?;
            now = self.step_toward(slider, now, wanted).await?;
        }
        now = self.slider(slider).await?.value.unwrap_or(now);
        is_same(now, wanted).then_some(()).ok_or_else(|| refuse(format!("the nearest that it goes is {now}")))
    }

    /// How far one key moves it, or 0 if keys do not.
    async fn step_size(self, slider: &Element, now: f64, wanted: f64) -> Result<f64> {
        let [there, back] = if wanted > now { ["ArrowUp", "ArrowDown"] } else { ["ArrowDown", "ArrowUp"] };
        self.press_chord(there).await?;
        let size = (self.slider(slider).await?.value.unwrap_or(now) - now).abs();
        if size > 0.0 {
            self.press_chord(back).await?;
        }
        Ok(size)
    }

    /// Presses arrow keys while they bring the value nearer, unless that would take too many. Gives the value.
    async fn step_toward(self, slider: &Element, mut now: f64, wanted: f64) -> Result<f64> {
        for keys in [["ArrowRight", "ArrowLeft"], ["ArrowUp", "ArrowDown"]] {
            let (mut presses, mut reversed) = (1, false);
            while !is_same(now, wanted) {
                for _ in 0..presses {
                    self.press_chord(keys[usize::from((wanted < now) != reversed)]).await?;
                }
                let before = std::mem::replace(&mut now, self.slider(slider).await?.value.unwrap_or(wanted));
                let step = (now - before).abs() / presses as f64;
                if step == 0.0 {
                    break;
                }
                let went_away = (now - before).signum() != (wanted - before).signum();
                presses = ((wanted - now).abs() / step - 0.01).round() as usize;
                if presses == 0 || presses > MAX_PRESSES || (went_away && std::mem::replace(&mut reversed, true)) {
                    return Ok(now);
                }
            }
        }
        Ok(now)
    }

    /// Goes through the values from the least, for a slider whose values are words.
    async fn step_to_text(self, slider: &Element, wanted: &str) -> Result<bool> {
        let start = self.slider(slider).await?.value;
        self.press_chord("Home").await?;
        let mut last = None;
        for _ in 0..MAX_PRESSES {
            let SliderState { value, text, .. } = self.slider(slider).await?;
            if text.is_some_and(|text| text.trim().to_lowercase() == wanted.to_lowercase()) {
                return Ok(true);
            }
            if std::mem::replace(&mut last, value) == value {
                break;
            }
            self.press_chord("ArrowRight").await?;
        }
        if let Some((start, now)) = start.zip(last) {
            self.step_toward(slider, now, start).await?;
        }
        Ok(false)
    }

    /// Drags the thumb to where the value should be, and then bisects. Gives the value.
    async fn drag_toward(self, slider: &Element, target: &Target, wanted: f64) -> Result<f64> {
        let SliderState { min, max, ends, .. } = self.slider(slider).await?;
        let start = self.retry(target, |tries| self.grab(target, tries)).await?.at;
        let along = |part: f64| Point {
            x: start.x + ends[0].x + (ends[1].x - ends[0].x) * part,
            y: start.y + ends[0].y + (ends[1].y - ends[0].y) * part,
        };
        let value_at = async |part| {
            self.drag_to(along(part)).await?;
            Ok::<_, Error>(self.slider(slider).await?.value.unwrap_or(wanted))
        };
        let mut part = (wanted - min) / (max - min);
        let search = async {
            let (mut low, mut high, mut now) = (0.0, 1.0, value_at(part).await?);
            // The track may run the other way, which only a second point shows.
            let probe = if part < 0.5 { part + 0.25 } else { part - 0.25 };
            let rises = is_same(now, wanted) || (value_at(probe).await? > now) == (probe > part);
            for _ in 0..MAX_DRAG_MOVES {
                if is_same(now, wanted) {
                    break;
                }
                *(if (now < wanted) == rises { &mut low } else { &mut high }) = part;
                part = (low + high) / 2.0;
                now = value_at(part).await?;
            }
            Ok(now)
        };
        let reached = search.await;
        self.drop_at(Aim::at(along(part))).await?;
        self.call(&slider.frame, api::focus(slider.handle)).await?;
        reached
    }
}
