//! Firefox gives a download no id, and several may come from one URL.

use serde_json::Value;

use crate::connection::text;

#[derive(Default)]
pub struct Downloads {
    begun: u64,
    /// The source and the id of each that is under way, oldest first.
    open: Vec<(String, String)>,
}

fn source(params: &Value) -> &str {
    params["navigation"].as_str().unwrap_or_else(|| text(&params["url"]))
}

impl Downloads {
    pub fn begin(&mut self, params: &Value) -> String {
        self.begun += 1;
        self.open.push((source(params).into(), self.begun.to_string()));
        self.begun.to_string()
    }

    pub fn end(&mut self, params: &Value) -> Option<String> {
        self.open.extract_if(.., |(from, _)| from == source(params)).next().map(|(_, id)| id)
    }
}
