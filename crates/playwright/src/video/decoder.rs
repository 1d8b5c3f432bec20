//! Decodes a video with the ffmpeg that Playwright installs, where there is no other.
//!
//! That build reads WebM and writes PNG files, but lacks the filters and formats that `media::footage` needs.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::LazyLock,
};

use clickcast_browser::TempFolder;
use clickcast_media::footage::ffmpeg;
use clickcast_model::{Error, Result};

/// Playwright's ffmpeg, if the user names no other and `PATH` has none.
pub static FALLBACK_FFMPEG: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    if ffmpeg::program() != "ffmpeg" || succeeds(Command::new("ffmpeg").arg("-version")) {
        return None;
    }
    let browsers = match env::var_os("PLAYWRIGHT_BROWSERS_PATH").filter(|path| !path.is_empty()) {
        Some(path) if path == "0" => "node_modules/playwright-core/.local-browsers".into(),
        Some(path) => PathBuf::from(path),
        None => dirs::cache_dir()?.join("ms-playwright"),
    };
    let last_ffmpeg_in = |folder: &Path| {
        sorted_files(folder)
            .into_iter()
            .rfind(|path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("ffmpeg-")))
    };
    last_ffmpeg_in(&last_ffmpeg_in(&std::path::absolute(browsers).ok()?)?)
});

fn succeeds(command: &mut Command) -> bool {
    let status = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
    status.is_ok_and(|status| status.success())
}

fn sorted_files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Visits each frame's index and PNG, in order.
pub fn each_png(ffmpeg: &Path, video: &Path, mut visit: impl FnMut(usize, &[u8]) -> Result<()>) -> Result<()> {
    let scratch = TempFolder::new()?;
    let mut input = std::ffi::OsString::from("file:");
    input.push(std::path::absolute(video).map_err(|cause| Error::io("read", video, cause))?);
    let mut command = Command::new(ffmpeg);
    command.current_dir(scratch.path()).args(["-nostdin", "-f", "matroska", "-i"]).arg(input);
    if !succeeds(command.args(["-fps_mode", "passthrough", "-compression_level", "1", "%07d.png"])) {
        return Err(Error::invalid("Playwright's ffmpeg cannot decode the video")
            .hint("Install ffmpeg, or set CLICKCAST_FFMPEG to its path."));
    }
    let frames =
        sorted_files(scratch.path()).into_iter().filter(|path| path.extension().is_some_and(|end| end == "png"));
    for (index, path) in frames.enumerate() {
        visit(index, &fs::read(&path).map_err(|cause| Error::io("read", &path, cause))?)?;
    }
    Ok(())
}
