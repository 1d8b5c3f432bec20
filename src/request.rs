//! Reads a request, and says what is wrong with one in its caller's terms.

use clickcast_model::{Error, Result};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;

pub fn parse<T: DeserializeOwned>(request: &str) -> Result<T> {
    let request: Value = serde_json::from_str(request).map_err(Error::internal)?;
    serde_path_to_error::deserialize(request).map_err(|cause| {
        let key = |segment: &Segment| if let Segment::Map { key } = segment { Some(key.clone()) } else { None };
        let field = cause.path().iter().filter_map(key).next_back().unwrap_or("the request".into());
        Error::usage(explain(&field, &cause.inner().to_string()))
    })
}

/// Serde's words repeat the value, which may be a secret.
fn explain(field: &str, cause: &str) -> String {
    match (cause.strip_prefix("missing field "), cause.rsplit_once(", expected ")) {
        (Some(missing), _) => format!("{missing} is missing"),
        _ if cause.starts_with("unknown field") => cause.into(),
        (_, Some((_, expected))) => {
            let expected = match expected {
                "f64" => "a number",
                "i32" | "i64" => "a whole number",
                "u8" | "u16" | "u32" | "usize" => "a whole number that is not negative or too large",
                "a sequence" => "an array",
                other => other,
            };
            format!("`{field}` must be {expected}")
        }
        _ if cause.contains("untagged enum") => format!("`{field}` has the wrong type"),
        // A type of ours that reads itself has its own words.
        _ => format!("{field}: {cause}"),
    }
}
