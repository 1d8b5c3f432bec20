//! Temporary files of unfinished outputs. Each is locked by its writer, so a dead process's can be found and removed.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use parking_lot::Mutex;
use tempfile::{Builder, NamedTempFile};

const PREFIX: &str = ".clickcast-partial-";
const RANDOM_LETTERS: usize = 12;
/// A partial folder has the name of the file that is its lock, with this extension.
const FOLDER_EXTENSION: &str = "files";

/// Creates a locked temporary file, and `folder` if need be. The file is removed on drop, or else by the next sweep.
pub fn new_file(folder: &Path, is_private: bool) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    sweep(folder);
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if is_private { 0o600 } else { 0o666 });
    #[cfg(not(unix))]
    let _ = is_private;
    options.read(true).write(true).create_new(true);
    loop {
        let file =
            Builder::new().prefix(PREFIX).rand_bytes(RANDOM_LETTERS).make_in(folder, |path| options.open(path))?;
        // If the file system has no locks, a sweep cannot lock the file either, and leaves it.
        file.as_file().lock().ok();
        // A sweep may have removed the file before it was locked.
        if file.path().try_exists()? {
            return Ok(file);
        }
    }
}

/// A temporary folder, removed on drop or else by the next sweep.
pub struct PartialFolder {
    path: PathBuf,
    _lock: NamedTempFile,
}

impl PartialFolder {
    /// Creates a temporary folder in `folder`. `None` if another writer has one there.
    pub fn only_one_in(folder: &Path) -> io::Result<Option<Self>> {
        // Without this mutex, two threads that began together would each give way to the other.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock();
        let lock = new_file(folder, false)?;
        let partial = Self { path: lock.path().with_extension(FOLDER_EXTENSION), _lock: lock };
        fs::create_dir(&partial.path)?;
        let is_rival = |lock: PathBuf| {
            let files = lock.with_extension(FOLDER_EXTENSION);
            files.file_name() != partial.path.file_name()
                && files.exists()
                && File::open(lock).is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
        };
        let has_rival = partial_files(folder).any(is_rival);
        Ok((!has_rival).then_some(partial))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for PartialFolder {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.path).ok();
    }
}

fn partial_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_random = |end: &str| end.len() == RANDOM_LETTERS && end.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(move |entry| entry.file_name().to_string_lossy().strip_prefix(PREFIX).is_some_and(is_random))
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()))
        .map(|entry| entry.path())
}

/// Removes what killed processes left half-written in `folder`.
pub fn sweep(folder: &Path) {
    for path in partial_files(folder) {
        // A shared lock, so that a sweep is not mistaken for a writer.
        let Some(_lock) = File::open(&path).ok().filter(|file| file.try_lock_shared().is_ok()) else { continue };
        let files = path.with_extension(FOLDER_EXTENSION);
        // The lock file is removed last, in case this process is killed too.
        if fs::remove_dir_all(&files).is_ok() || !files.exists() {
            fs::remove_file(&path).ok();
        }
    }
}
