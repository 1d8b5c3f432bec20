//! The pages that a run or a tour visited, and the steps that led between them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Node {
    pub id: String,
    pub kind: String,
    pub url: String,
    pub title: String,
    pub dom_signature: String,
    pub first_seen_step: usize,
    pub last_seen_step: usize,
    pub components: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Edge {
    pub from: String,
    pub to: String,
    pub via_step: usize,
    pub selector: Option<String>,
    pub transition_kind: String,
}
