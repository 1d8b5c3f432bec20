//! What a review asks: a list of ours, a file of the caller's, and the caller's requirements.

use std::path::Path;

use clickcast_files::input::{json_slip, missing, read_text};
use clickcast_model::{Error, Result};
use serde::{Deserialize, Serialize};

use super::check_length;

const BUILT_IN: [(&str, &str); 2] =
    [("ui", include_str!("checklists/ui.json")), ("character", include_str!("checklists/character.json"))];
/// These limits let a whole checklist fit in one reply.
const MAX_ITEMS: usize = 40;
const QUESTION_LIMIT: usize = 240;
const ID_LIMIT: usize = 40;
const TITLE_LIMIT: usize = 80;
const MAX_POINTS: u32 = 100;
const REQUIREMENT_POINTS: u32 = 3;
const SHAPE: &str =
    r#"A checklist is JSON: {"title": "…", "items": [{"id": "cart.total", "points": 2, "asks": "…"}]}."#;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(super) enum Measure {
    Flicker,
    LayoutShift,
    Fluidity,
    Reaction,
}

impl Measure {
    pub const ALL: [Self; 4] = [Self::Flicker, Self::LayoutShift, Self::Fluidity, Self::Reaction];

    pub fn name(self) -> &'static str {
        match self {
            Self::Flicker => "Flicker",
            Self::LayoutShift => "Layout shift",
            Self::Fluidity => "Fluidity",
            Self::Reaction => "Time to react",
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Item {
    pub id: String,
    pub points: u32,
    pub asks: String,
    pub measure: Option<Measure>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checklist {
    pub(super) title: String,
    pub(super) items: Vec<Item>,
}

fn built_in(name: &str) -> Option<&'static str> {
    BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, json)| *json)
}

impl Checklist {
    pub fn named(name: &str) -> Result<Self> {
        let json = built_in(name).ok_or_else(|| {
            Error::invalid(format!("there is no checklist called {name:?}"))
                .hint("Give ui, character, or the path of a .json file.")
        })?;
        serde_json::from_str(json).map_err(Error::internal)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let json = read_text(path, 1)?.ok_or_else(|| missing(path))?;
        let list: Self = serde_json::from_str(&json).map_err(|cause| {
            Error::io("read", path, &cause).hint(json_slip(&json, &cause).unwrap_or_else(|| SHAPE.into()))
        })?;
        list.check().map_err(|error| error.within(&path.display().to_string()))?;
        Ok(list)
    }

    /// The list with the requirements after it. Without a list they stand alone, and without either it is `ui`.
    pub fn compose(list: Option<Self>, requirements: &[String]) -> Result<Self> {
        let mut list = match list {
            Some(list) => list,
            None if requirements.is_empty() => Self::named("ui")?,
            None => Self { title: "Requirements".into(), items: Vec::new() },
        };
        list.items.extend(requirements.iter().zip(1..).map(|(text, number)| Item {
            id: format!("req.{number}"),
            points: REQUIREMENT_POINTS,
            asks: text.trim().into(),
            measure: None,
        }));
        list.check()?;
        Ok(list)
    }

    fn check(&self) -> Result<()> {
        check_length("the title", &self.title, TITLE_LIMIT)?;
        if !(1..=MAX_ITEMS).contains(&self.items.len()) {
            let count = self.items.len();
            return Err(Error::invalid(format!("a review takes 1 to {MAX_ITEMS} items, and this has {count}")));
        }
        for (position, Item { id, points, asks, .. }) in self.items.iter().enumerate() {
            let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
            if !(1..=ID_LIMIT).contains(&id.len()) || !id.chars().all(is_allowed) {
                return Err(Error::invalid(format!("item {} has a bad id", position + 1)).hint(format!(
                    "Use up to {ID_LIMIT} of the letters a to z, digits, dots, dashes and underscores."
                )));
            }
            if self.items[..position].iter().any(|earlier| earlier.id.eq_ignore_ascii_case(id)) {
                return Err(Error::invalid(format!("two items have the id {id}")).hint("Rename one of them."));
            }
            if !(1..=MAX_POINTS).contains(points) {
                return Err(Error::invalid(format!("the points of {id} must be from 1 to {MAX_POINTS}")));
            }
            if asks.trim().is_empty() {
                return Err(
                    Error::invalid(format!("{id} asks nothing")).hint("Say what must be true, or leave it out.")
                );
            }
            check_length(id, asks, QUESTION_LIMIT)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_lists_obey_the_rules_for_callers_lists() {
        let sizes = BUILT_IN.map(|(name, _)| {
            let list = Checklist::compose(Checklist::named(name).ok(), &[]).unwrap();
            (list.items.len(), list.items.iter().map(|item| item.points).sum::<u32>())
        });
        assert_eq!(sizes, [(11, 26), (15, 30)]);
    }
}
