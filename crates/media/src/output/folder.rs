//! An output folder, which may hold the user's files too.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use clickcast_model::{Error, ErrorCode, Result};

use super::{StagedFile, Whole, check_writable, partial::PartialFolder, unwritable};

/// Lists the files that we wrote into a folder.
pub const LEDGER: &str = ".clickcast-files.json";

/// Each file's checksum. While a file is being replaced it has two.
type Ledger = BTreeMap<String, Vec<u32>>;

/// Files that enter a folder on `commit`, in place of those from an earlier run. A folder has one writer at a time.
///
/// A file is ours to replace or remove only if the folder's ledger lists it and it has not been edited since.
pub struct StagedFolder {
    target: PathBuf,
    staging: PartialFolder,
    written: Ledger,
    earlier: Ledger,
    // Declared after `staging`, so that the folder is empty by the time that this is dropped.
    _made: MadeFolder,
}

/// Removes a folder that we made, if nothing was put in it.
struct MadeFolder(Option<PathBuf>);

impl Drop for MadeFolder {
    fn drop(&mut self) {
        if let Some(folder) = &self.0 {
            let _ = fs::remove_dir(folder);
        }
    }
}

impl StagedFolder {
    pub fn new(path: &Path) -> Result<Self> {
        check_writable(path, true)?;
        // Writing through a symlink would replace a file outside the folder.
        if path.join(LEDGER).symlink_metadata().is_ok_and(|found| !found.is_file()) {
            return Err(unwritable(path, format!("its {LEDGER} is not a regular file")));
        }
        let made = MadeFolder((!path.exists()).then(|| path.into()));
        let staging = PartialFolder::only_one_in(path).map_err(|cause| unwritable(path, cause))?.ok_or_else(|| {
            Error::io("write", path, "another clickcast run is writing there")
                .hint("Wait for it to end, or give each run an output path of its own.")
        })?;
        Ok(Self { target: path.into(), staging, written: Ledger::new(), earlier: read_ledger(path), _made: made })
    }

    /// Stages a file. `name` is a file name, with no folder in it.
    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let staged = self.claim(name)?;
        fs::write(staged, bytes).map_err(|cause| Error::io("write", &self.target.join(name), cause))?;
        self.written.insert(name.into(), vec![crc32fast::hash(bytes)]);
        Ok(())
    }

    /// Stages a written file under a second name. Where the file system has hard links, this takes no space.
    pub(crate) fn repeat(&mut self, original: &str, name: &str) -> Result<()> {
        let (from, to) = (self.staging.path().join(original), self.claim(name)?);
        fs::hard_link(&from, &to)
            .or_else(|_| fs::copy(&from, &to).map(drop))
            .map_err(|cause| Error::io("write", &self.target.join(name), cause))?;
        self.written.insert(name.into(), self.written[original].clone());
        Ok(())
    }

    pub fn finish(self) -> Result<Whole> {
        let mut size = 0;
        let mut both = self.earlier.clone();
        for (name, checksums) in &self.written {
            self.check_free(name)?;
            let staged = fs::metadata(self.staging.path().join(name));
            size += staged.map_err(|cause| Error::io("write", &self.target.join(name), cause))?.len();
            both.entry(name.clone()).or_default().extend(checksums);
        }
        let (during, after) = (self.stage_ledger(&both)?, self.stage_ledger(&self.written)?);
        // If we are killed among the renames, the next run must know both the old files and the new as ours.
        Ok(Whole::new(size, move || {
            during.commit().and_then(|_| self.move_in()).and_then(|()| after.commit().map(drop))
        }))
    }

    /// Moves the files into the folder, and returns their size in bytes.
    pub fn commit(self) -> Result<u64> {
        self.finish()?.commit()
    }

    fn stage_ledger(&self, ledger: &Ledger) -> Result<Whole> {
        StagedFile::new(&self.target.join(LEDGER))?.holding(&serde_json::to_vec(ledger).map_err(Error::internal)?)
    }

    fn move_in(&self) -> Result<()> {
        for name in self.written.keys() {
            super::rename::replace(&self.staging.path().join(name), &self.target.join(name))?;
        }
        for name in self.earlier.keys().filter(|name| !self.written.contains_key(*name) && self.is_ours(name)) {
            let stale = self.target.join(name);
            fs::remove_file(&stale).map_err(|cause| Error::io("remove", &stale, cause))?;
        }
        Ok(())
    }

    fn claim(&self, name: &str) -> Result<PathBuf> {
        if !is_file_name(name) {
            return Err(Error::invalid(format!("{name:?} cannot be the name of an output file")));
        }
        self.check_free(name)?;
        Ok(self.staging.path().join(name))
    }

    fn check_free(&self, name: &str) -> Result<()> {
        let path = self.target.join(name);
        if path.symlink_metadata().is_err() || self.is_ours(name) {
            return Ok(());
        }
        let message = format!("{} is in the way: clickcast did not write it, or it has been edited", path.display());
        Err(Error::new(ErrorCode::Io, message).hint("Move it away, or choose another output path."))
    }

    fn is_ours(&self, name: &str) -> bool {
        self.earlier.get(name).is_some_and(|checksums| is_unchanged(&self.target.join(name), checksums))
    }
}

fn is_unchanged(path: &Path, checksums: &[u32]) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_file())
        && fs::read(path).is_ok_and(|bytes| checksums.contains(&crc32fast::hash(&bytes)))
}

/// The files that a `StagedFolder` left in a folder, and that nobody has edited since.
pub struct WrittenFolder {
    path: PathBuf,
    files: Vec<PathBuf>,
}

impl WrittenFolder {
    /// Reads the folder's ledger. `None` if no listed file is still there unedited.
    pub fn open(path: &Path) -> Option<Self> {
        let listed = read_ledger(path).into_iter().map(|(name, checksums)| (path.join(name), checksums));
        let unchanged = listed.filter(|(file, checksums)| is_unchanged(file, checksums));
        let files: Vec<_> = unchanged.map(|(file, _)| file).collect();
        (!files.is_empty()).then(|| Self { path: path.into(), files })
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().filter_map(|file| file.metadata().ok()).map(|found| found.len()).sum()
    }

    /// Removes those files, and then the folder unless it holds others.
    pub fn remove(self) -> io::Result<()> {
        for file in self.files.iter().chain([&self.path.join(LEDGER)]) {
            match fs::remove_file(file) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
                _ => {}
            }
        }
        fs::remove_dir(&self.path).ok();
        Ok(())
    }
}

/// Reads a folder's ledger. An unreadable one counts as empty, so that no file there is ours.
fn read_ledger(folder: &Path) -> Ledger {
    let bytes = fs::read(folder.join(LEDGER)).unwrap_or_default();
    let mut ledger: Ledger = serde_json::from_slice(&bytes).unwrap_or_default();
    ledger.retain(|name, _| is_file_name(name));
    ledger
}

fn is_file_name(name: &str) -> bool {
    name != LEDGER && Path::new(name).file_name().is_some_and(|last| last == name)
}
