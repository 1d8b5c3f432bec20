//! Reads users' text files, and explains why one cannot be read.

use std::{
    fs::File,
    io::{self, ErrorKind, Read},
    path::Path,
};

use clickcast_model::{Error, Result, spelling};
use encoding_rs::{Encoding, UTF_8};

/// Reads a file of at most `limit_mb`, in UTF-8 or in UTF-16 with a byte-order mark. `None` if it does not exist.
pub fn read_text(path: &Path, limit_mb: u64) -> Result<Option<String>> {
    let limit = limit_mb << 20;
    let read = || -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    let bytes = match read() {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
        other => other.map_err(|cause| Error::io("read", path, cause.kind()))?,
    };
    if bytes.len() as u64 > limit {
        return Err(Error::io("read", path, format!("it is over the limit of {limit_mb} MB")));
    }
    let refuse = |cause: String| Error::io("read", path, cause).hint("Save it as plain text, with the UTF-8 encoding.");
    decode(&bytes).map(Some).map_err(refuse)
}

/// Decodes UTF-8, or UTF-16, which `>` in Windows PowerShell writes. The error says why the bytes are not text.
fn decode(bytes: &[u8]) -> Result<String, String> {
    let encoding = Encoding::for_bom(bytes).map_or(UTF_8, |(encoding, _)| encoding);
    let (text, is_malformed) = encoding.decode_without_bom_handling(bytes);
    let text = text.trim_start_matches('\u{feff}');
    // Only the YAML parser accepts a lone CR as a line break.
    let text = if text.contains('\n') { text.to_owned() } else { text.replace('\r', "\n") };
    if let Some(at) = text.find(|letter| letter == '\0' || is_malformed && letter == char::REPLACEMENT_CHARACTER) {
        return Err(format!("line {} is not {} text", text[..at].matches('\n').count() + 1, encoding.name()));
    }
    if text.starts_with(r"{\rtf") {
        return Err("it is rich text (RTF)".into());
    }
    Ok(text)
}

/// The fix for a syntax error in JSON, if an editor or a paste is its likely cause.
pub fn json_slip(text: &str, cause: &serde_json::Error) -> Option<String> {
    spelling::syntax_hint(text, cause.line()).filter(|_| cause.is_syntax())
}

/// Normalises a path's case and accents, as macOS and Windows do to compare names.
pub fn folded_path(path: &Path) -> String {
    spelling::composed(&path.to_string_lossy()).to_lowercase()
}

pub fn missing(file: &Path) -> Error {
    let hint = match twin_of(file) {
        Some(twin) => format!("{twin:?} is there. It differs in letter case, or in how its accents are encoded."),
        None => "Check the path. It is relative to the working folder.".into(),
    };
    Error::io("read", file, "there is no such file").hint(hint)
}

/// The name of an existing file that differs from `file` only in case or accent encoding, as a Mac would allow.
fn twin_of(file: &Path) -> Option<String> {
    let wanted = folded_path(file.file_name()?.as_ref());
    let names = std::path::absolute(file).ok()?.parent()?.read_dir().ok()?.flatten().map(|entry| entry.file_name());
    names
        .filter(|name| Some(&**name) != file.file_name())
        .find(|name| folded_path(name.as_ref()) == wanted)
        .map(|name| name.to_string_lossy().into_owned())
}
