//! Temporary folders that do not pile up, even when their process is killed.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    sync::Once,
};

use clickcast_model::{Error, Result};

/// Short, because Chromium puts a socket in here and a socket's path has a small limit.
const PREFIX: &str = "clickcast-";
/// Locked for as long as the folder is in use. The system drops the lock when its process dies.
const LOCK: &str = ".in-use-by-clickcast";

/// A private folder that is removed on drop, or else by the next process to make one.
#[derive(Debug)]
pub struct TempFolder {
    lock: Option<File>,
    folder: PathBuf,
}

impl TempFolder {
    pub fn new() -> Result<Self> {
        static SWEEP: Once = Once::new();
        let parent = std::env::temp_dir();
        SWEEP.call_once(|| sweep(&parent));
        Self::inside(&parent).map_err(|cause| {
            Error::io("make a temporary folder in", &parent, cause)
                .hint("Set TMPDIR to a folder that you can write to.")
        })
    }

    /// A temporary folder from which a file can be renamed into `parent`.
    pub(crate) fn within(parent: &Path) -> std::io::Result<Self> {
        sweep(parent);
        Self::inside(parent)
    }

    fn inside(parent: &Path) -> std::io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir_in(parent)?;
        // Locked before it has its name, so that no sweep finds it free.
        let lock = tempfile::NamedTempFile::new_in(&folder)?;
        lock.as_file().lock()?;
        Ok(Self { lock: Some(lock.persist(folder.path().join(LOCK))?), folder: folder.keep() })
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        // Windows cannot remove the folder of a file that is open.
        self.lock.take();
        remove(&self.folder);
    }
}

/// The lock goes last, so that whatever is left, by a kill or by a program that still writes, is known as ours.
fn remove(folder: &Path) {
    let contents = || fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| entry.file_name() != LOCK);
    for entry in contents() {
        // Another process may be sweeping the same folder.
        fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path())).ok();
    }
    if contents().next().is_none() {
        fs::remove_dir_all(folder).ok();
    }
}

fn sweep(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let ours =
            entry.file_name().to_string_lossy().starts_with(PREFIX) && entry.file_type().is_ok_and(|t| t.is_dir());
        let lock = entry.path().join(LOCK);
        if ours && lock.is_file() && File::open(lock).is_ok_and(|lock| lock.try_lock().is_ok()) {
            remove(&entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sweeps_only_abandoned_folders_of_ours() {
        let parent = tempfile::tempdir().unwrap();
        let in_use = TempFolder::inside(parent.path()).unwrap();
        let (abandoned, users) = (parent.path().join("clickcast-old"), parent.path().join("clickcast-notes"));
        fs::create_dir(&abandoned).unwrap();
        fs::write(abandoned.join(LOCK), "").unwrap();
        fs::create_dir(&users).unwrap();

        sweep(parent.path());

        assert!(in_use.path().exists() && users.exists());
        assert!(!abandoned.exists());
    }
}
