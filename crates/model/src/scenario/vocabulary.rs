//! The keys that a scenario may use, taken from the types that they fill.

use std::sync::LazyLock;

use serde_json::Value;

use crate::{
    action::Action,
    field::{self, Field, Shape},
    settings, spelling,
    step::Step,
};

pub struct ActionKeys {
    pub name: String,
    pub description: String,
    pub fields: Vec<Field>,
    /// The field that a bare value fills, as in `click: "#save"`.
    pub main: Option<Field>,
}

pub static ACTIONS: LazyLock<Vec<ActionKeys>> = LazyLock::new(|| {
    let action = |variant: &Value| {
        let (name, body) = variant["properties"].as_object()?.iter().next()?;
        let fields = field::fields_of(body);
        let main = body["x-main"].as_str().and_then(|main| field::find(&fields, main)).cloned();
        Some(ActionKeys { name: name.clone(), description: variant["description"].as_str()?.to_owned(), fields, main })
    };
    field::inline_schema::<Action>()["oneOf"].as_array().into_iter().flatten().filter_map(action).collect()
});

/// The keys that any step can take.
pub static COMMON: LazyLock<Vec<Field>> = LazyLock::new(|| {
    field::fields_of(&field::inline_schema::<Step>()).into_iter().filter(|field| field.name != "action").collect()
});

/// The keys of `meta` that hold one value. Which browser to run is the machine's choice, never a scenario's.
pub static META: LazyLock<Vec<Field>> = LazyLock::new(|| {
    let own = [text_field("name", "What the scenario shows."), text_field("out", "Where to write the reel.")];
    let settings = settings::keys().iter().filter(|key| !MACHINE_KEYS.contains(&key.name.as_str())).cloned();
    let ignore = text_field("ignore", "What `diff` leaves out: selectors, or rectangles as x,y,w,h in CSS pixels.");
    own.into_iter().chain([Field { shape: Shape::Texts, ..ignore }]).chain(settings).collect()
});

pub const MACHINE_KEYS: [&str; 3] = ["browser_path", "cdp", "sandbox"];
/// Maps in `meta` that group its keys.
pub const META_GROUPS: [&str; 2] = ["browser", "render"];
/// Keys of `meta` that are accepted and do nothing.
pub const META_IGNORED: [&str; 2] = ["annotate", "extends"];
pub const EXTRA_HEADERS: &str = "extra_headers";

pub fn text_field(name: &str, description: &str) -> Field {
    Field {
        name: name.into(),
        aliases: Vec::new(),
        description: description.into(),
        required: false,
        shape: Shape::Text,
    }
}

pub fn action_named(typed: &str) -> Option<&'static ActionKeys> {
    ACTIONS.iter().find(|action| spelling::same(&action.name, typed))
}

impl ActionKeys {
    /// The action's own fields, then the common keys that those do not hide.
    pub fn keys(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().chain(COMMON.iter().filter(|common| !self.owns(common)))
    }

    pub fn owns(&self, key: &Field) -> bool {
        self.fields.iter().any(|field| field.name == key.name)
    }

    /// Whether the action's name alone makes a step, as in `- back`.
    pub fn stands_alone(&self) -> bool {
        // `expect` needs one of two fields.
        self.name != "expect" && !self.fields.iter().any(|field| field.required)
    }
}
