//! A reel's path and format, each of which can imply the other.

use std::path::{Path, PathBuf};

use super::{Format, Source};
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq)]
pub struct Output {
    pub path: PathBuf,
    pub format: Format,
    pub warning: Option<String>,
}

/// Decides the output from the path that was asked for, if any, and the `format` setting.
pub fn choose_output(out: Option<(&str, Source)>, (format, format_source): (Format, Source)) -> Result<Output> {
    let named =
        |path: &Path| path.with_extension(if format == Format::Frames { String::new() } else { format.to_string() });
    let Some((out, out_source)) = out else {
        return Ok(Output { path: named(Path::new("reel")), format, warning: None });
    };
    let trimmed = out.trim_end_matches(std::path::is_separator);
    let path = PathBuf::from(trimmed);
    if path.file_name().is_none() {
        return Err(
            Error::invalid("the output path has no name").hint("Name a file or a new folder, such as reel.gif.")
        );
    }
    let extension = path.extension().map(|extension| extension.to_string_lossy().to_lowercase());
    let implied = match extension.as_deref() {
        _ if trimmed.len() < out.len() => Some(Format::Frames),
        Some("gif") => Some(Format::Gif),
        Some("mp4") => Some(Format::Mp4),
        Some("webp") => Some(Format::Webp),
        _ => None,
    };
    let (path, format, warning) = match implied {
        Some(implied) if implied == format => (path, format, None),
        Some(implied) if format_source == Source::Flag && out_source == Source::Flag => (
            path,
            format,
            Some(format!("the output is named as {implied}, but is written as {format}, as --format says")),
        ),
        Some(_) if format_source == Source::Flag => (named(&path), format, None),
        Some(implied) => {
            let warning = format!("`format` says {format}, but the reel is written as {implied}, as `out` says");
            (path, implied, (format_source == out_source).then_some(warning))
        }
        None if extension.is_none() && format_source == Source::Default => (path, Format::Frames, None),
        None if extension.is_none() || format_source == Source::Flag || format == Format::Frames => {
            (path, format, None)
        }
        None => {
            return Err(Error::invalid("the output's extension is not that of a reel")
                .hint("End it with .gif, .mp4 or .webp, or pass --format."));
        }
    };
    Ok(Output { path, format, warning })
}
