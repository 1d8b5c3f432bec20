//! An answer as it would be if there were nothing to list.

use serde_json::Value;

/// The keys of one call's result in a batch, which is no list of items.
const ENVELOPE_KEYS: [&str; 7] = ["data", "errors", "extensions", "result", "error", "jsonrpc", "id"];

fn is_batch(items: &[Value]) -> bool {
    items.iter().all(|item| {
        let is_envelope =
            item.as_object().is_some_and(|own| own.keys().all(|key| ENVELOPE_KEYS.contains(&key.as_str())));
        is_envelope && (item.get("data").is_some() || item.get("result").is_some())
    })
}

/// Empties the lists, and gives whether there was one.
fn empty(value: &mut Value) -> bool {
    match value {
        // Two numbers are a point or a range.
        Value::Array(items) if items.len() == 2 && items.iter().all(Value::is_number) => false,
        Value::Array(items) => !std::mem::take(items).is_empty(),
        Value::Object(fields) => {
            let has_own_list = fields.values().any(|field| field.get(0).is_some());
            let emptied = fields.values_mut().map(empty).filter(|&emptied| emptied).count() > 0;
            for (name, field) in fields.iter_mut().filter(|(_, field)| has_own_list && field.is_number()) {
                if ["total", "count"].iter().any(|word| name.to_lowercase().contains(word)) {
                    *field = 0.into();
                }
            }
            emptied
        }
        _ => false,
    }
}

/// The answer with every list empty and the totals beside them 0. None if it has no list with items.
pub fn without_items(mut answer: Value) -> Option<Value> {
    let emptied = match &mut answer {
        Value::Array(items) if is_batch(items) => items.iter_mut().map(empty).filter(|&emptied| emptied).count() > 0,
        other => empty(other),
    };
    emptied.then_some(answer)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn lists_are_emptied_and_the_shape_stays() {
        for (answer, expected) in [
            (json!([{ "id": 1 }]), json!([])),
            (
                json!({ "data": { "rows": ["a"], "totalCount": 9, "page": 1 } }),
                json!({ "data": { "rows": [], "totalCount": 0, "page": 1 } }),
            ),
            (json!([{ "result": { "data": [1] } }]), json!([{ "result": { "data": [] } }])),
        ] {
            assert_eq!(without_items(answer), Some(expected));
        }
        assert_eq!(without_items(json!({ "rows": [], "at": [48.8, 2.3], "total": 1 })), None);
    }
}
