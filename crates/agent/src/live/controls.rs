//! The list as data, for programs.

use schemars::JsonSchema;
use serde::Serialize;

use super::AgentSession;

/// One line of the numbered list.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ListedControl {
    /// The number to act on.
    pub number: u32,
    pub role: String,
    pub name: String,
    pub value: Option<String>,
    /// Its row's text, if other controls have the same name.
    pub context: Option<String>,
    /// Such as checked, expanded or disabled.
    pub states: Vec<String>,
}

impl AgentSession {
    pub fn controls(&self) -> Vec<ListedControl> {
        let redact = |text: &String| self.redact(text);
        let listed = |control: &clickcast_browser::Control| ListedControl {
            number: control.number,
            role: control.role.clone(),
            name: redact(&control.name),
            value: control.value.as_ref().map(redact),
            context: control.context.as_ref().map(redact),
            states: control.states.clone(),
        };
        self.controls.iter().map(listed).collect()
    }
}
