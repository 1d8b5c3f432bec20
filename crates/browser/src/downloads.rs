//! Downloads arrive in a private folder, and are kept only once they are whole.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{Scratch, watch::Watch};

/// Keeps a download that the `Watch` knows of, and tells it the outcome.
pub fn keep_and_report(watch: &Arc<Watch>, id: &str, staged: PathBuf, folder: &Path) {
    let Some(name) = watch.download_name(id) else { return };
    let (watch, id, folder) = (watch.clone(), id.to_owned(), folder.to_owned());
    std::thread::spawn(move || {
        let path = keep(&watch, &staged, &folder, &name);
        watch.download_ended(&id, path.is_some(), path.map(|path| path.display().to_string()));
    });
}

/// Moves a file into `folder` under the page's name for it, numbered if that is taken. If it cannot, it says why.
pub fn keep(watch: &Watch, staged: &Path, folder: &Path, name: &str) -> Option<PathBuf> {
    let tell = |cause: &io::Error| {
        watch.caveat(&format!("a download could not be saved in {}: {}", folder.display(), cause.kind()), None);
    };
    move_into(staged, folder, name).inspect_err(tell).ok()
}

fn move_into(staged: &Path, folder: &Path, name: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let scratch = Scratch::within(folder)?;
    let mut copy = tempfile::NamedTempFile::new_in(scratch.path())?;
    io::copy(&mut fs::File::open(staged)?, &mut copy)?;
    fs::remove_file(staged)?;
    let name = sanitize_filename::sanitize(name);
    let name = if name.is_empty() { "download" } else { &name };
    let (stem, extension) = name.split_at(name.find('.').unwrap_or(name.len()));
    let mut number = 1;
    loop {
        let path = folder.join(if number == 1 { name.to_owned() } else { format!("{stem}-{number}{extension}") });
        match copy.persist_noclobber(&path) {
            Ok(_) => return Ok(path),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => {
                (copy, number) = (taken.file, number + 1)
            }
            Err(failed) => return Err(failed.error),
        }
    }
}
