//! The one reader of sidecars: ours and Python clickcast's, of every version so far.

use std::path::Path;

use clickcast_files::input;
use clickcast_model::{Error, Result, sidecar::Sidecar, step::Status};
use serde::de::DeserializeOwned;

const MAX_MB: u64 = 256;

/// Keys that it does not know, such as version 5's `delta`, are passed over.
pub fn load_sidecar(path: &Path) -> Result<Sidecar> {
    read_json(path, "a sidecar", "Give the JSON file that a run writes beside its reel, such as reel.gif.json.")
}

/// `what` and `hint` word the error for a file that holds something else.
pub(super) fn read_json<T: DeserializeOwned>(path: &Path, what: &str, hint: &str) -> Result<T> {
    let text = match input::read_text(path, MAX_MB) {
        // A reel, or its folder, given in place of the file beside it.
        Err(error) if clickcast_media::output::beside(path, ".json").is_file() => return Err(error.hint(hint)),
        other => other?.ok_or_else(|| input::missing(path))?,
    };
    let refuse = |said: String, cause: &serde_json::Error| {
        let hint = input::json_slip(&text, cause).unwrap_or_else(|| hint.into());
        Error::invalid(format!("{} is not {what}: {said}", path.display())).hint(hint)
    };
    let mut json = serde_json::Deserializer::from_str(&text);
    let value =
        serde_path_to_error::deserialize(&mut json).map_err(|cause| refuse(cause.to_string(), cause.inner()))?;
    json.end().map_err(|cause| refuse(cause.to_string(), &cause))?;
    Ok(value)
}

/// What went wrong in a run, if anything did.
pub(super) fn failure(sidecar: &Sidecar) -> Option<String> {
    match sidecar.steps.iter().position(|step| step.status == Status::Failed) {
        Some(position) => Some(format!("failed at step {position}")),
        None => sidecar.errors.first().map(|error| format!("failed ({error})")),
    }
}
