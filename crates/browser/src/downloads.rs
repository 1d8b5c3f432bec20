//! Downloads arrive in a private folder, and are kept only once they are whole.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{TempFolder, tracker::PageTracker};

/// Keeps a download that the `PageTracker` knows of, and tells it the outcome.
pub fn keep_and_report(tracker: &Arc<PageTracker>, id: &str, staged: PathBuf, folder: &Path) {
    let Some(name) = tracker.download_name(id) else { return };
    let (tracker, id, folder) = (tracker.clone(), id.to_owned(), folder.to_owned());
    std::thread::spawn(move || {
        let path = keep(&tracker, &staged, &folder, &name);
        tracker.download_ended(&id, path.is_some(), path.map(|path| path.display().to_string()));
    });
}

/// Moves a file into `folder` under the page's name for it, numbered if that is taken. If it cannot, it says why.
pub fn keep(tracker: &PageTracker, staged: &Path, folder: &Path, name: &str) -> Option<PathBuf> {
    let tell = |cause: &io::Error| {
        tracker.caveat(&format!("a download could not be saved in {}: {}", folder.display(), cause.kind()), None);
    };
    move_into(staged, folder, name).inspect_err(tell).ok()
}

fn move_into(staged: &Path, folder: &Path, name: &str) -> io::Result<PathBuf> {
    let path = write_into(fs::File::open(staged)?, folder, name)?;
    fs::remove_file(staged)?;
    Ok(path)
}

/// Writes a new file in `folder`, numbered if its name is taken.
pub fn write_into(mut content: impl io::Read, folder: &Path, name: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    // On Windows this is the form of the path that may be longer than 260 characters.
    let full = if cfg!(windows) { folder.canonicalize()? } else { folder.to_owned() };
    let scratch = TempFolder::within(&full)?;
    let mut copy = tempfile::NamedTempFile::new_in(scratch.path())?;
    io::copy(&mut content, &mut copy)?;
    let name = sanitize_filename::sanitize(name);
    let name = if name.is_empty() { "download" } else { &name };
    let (stem, extension) = name.split_at(name.find('.').unwrap_or(name.len()));
    let mut number = 1;
    loop {
        let name = if number == 1 { name.to_owned() } else { format!("{stem}-{number}{extension}") };
        match copy.persist_noclobber(full.join(&name)) {
            Ok(_) => return Ok(folder.join(name)),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => {
                (copy, number) = (taken.file, number + 1)
            }
            Err(failed) => return Err(failed.error),
        }
    }
}
