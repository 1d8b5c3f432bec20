//! Atomic writes of output files and folders: they appear whole or not at all.

mod folder;
mod ledger;
mod partial;
mod rename;

use std::{
    fs,
    io::{self, Seek, Write},
    path::{Path, PathBuf},
};

use clickcast_model::{Error, Result};
use tempfile::NamedTempFile;

pub use self::{
    folder::{LEDGER as FOLDER_LEDGER, StagedFolder, WrittenFolder},
    ledger::{FileLedger, Ownership, Retention},
    partial::sweep,
};

pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    StagedFile::new(path)?.holding(bytes)?.commit().map(drop)
}

/// Appends a suffix to a path: `reel.gif` and `.json` give `reel.gif.json`.
pub fn beside(out: &Path, suffix: &str) -> PathBuf {
    let mut path = out.components().as_path().as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// Fails if `path` could not be written. It leaves nothing behind.
pub fn check_writable(path: &Path, is_folder: bool) -> Result<()> {
    check_kind(path, is_folder)?;
    let folder = if is_folder { path } else { parent(path) };
    let nearest = folder.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
    if !nearest.is_dir() {
        return Err(unwritable(path, format!("{} is a file, not a folder", nearest.display())));
    }
    tempfile::tempfile_in(nearest).map(drop).map_err(|cause| unwritable(path, cause.kind()))
}

fn check_kind(path: &Path, is_folder: bool) -> Result<()> {
    let names_folder = path.file_name().is_none() || path.to_string_lossy().ends_with(std::path::is_separator);
    match fs::metadata(path) {
        Ok(found) if is_folder && !found.is_dir() => Err(unwritable(path, "it is a file, and a folder is needed")),
        Ok(found) if !is_folder && found.is_dir() => Err(unwritable(path, "it is a folder, and a file is needed")),
        Ok(found) if !is_folder && !found.is_file() => Err(unwritable(path, "it is not a regular file")),
        Err(cause) if cause.kind() == io::ErrorKind::InvalidFilename => Err(unwritable(path, cause)),
        Err(_) if !is_folder && names_folder => Err(unwritable(path, "it has no file name")),
        _ => Ok(()),
    }
}

fn unwritable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::io("write", path, cause).hint("Choose another output path.")
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// An output that is all on disk, and only has to be renamed. Dropping it removes it.
///
/// Outputs that belong together are all made whole before any is committed, so that a full disk replaces none.
#[must_use]
pub struct Whole {
    /// In bytes.
    pub size: u64,
    rename: Box<dyn FnOnce() -> Result<()> + Send>,
}

impl Whole {
    fn new(size: u64, rename: impl FnOnce() -> Result<()> + Send + 'static) -> Self {
        Self { size, rename: Box::new(rename) }
    }

    /// Renames the output into place, and returns its size.
    pub fn commit(self) -> Result<u64> {
        (self.rename)().map(|()| self.size)
    }
}

/// A temporary file beside its target, for an atomic write. Dropping it removes it.
pub struct StagedFile {
    target: PathBuf,
    file: NamedTempFile,
}

impl StagedFile {
    /// Stages a file with the mode of the one that it replaces, or else the mode that the umask gives.
    pub fn new(path: &Path) -> Result<Self> {
        let staged = Self::beside(path, false)?;
        if let Ok(old) = fs::metadata(&staged.target) {
            staged.file.as_file().set_permissions(old.permissions()).map_err(|cause| unwritable(path, cause))?;
        }
        Ok(staged)
    }

    /// Stages a file that only its owner can read.
    pub fn private(path: &Path) -> Result<Self> {
        Self::beside(path, true)
    }

    fn beside(path: &Path, is_private: bool) -> Result<Self> {
        check_writable(path, false)?;
        // A symlink is kept, and its target is replaced.
        let target = if path.is_symlink() { path.canonicalize().unwrap_or(path.into()) } else { path.into() };
        let file = partial::new_file(parent(&target), is_private).map_err(|cause| unwritable(path, cause))?;
        Ok(Self { target, file })
    }

    pub fn holding(mut self, bytes: &[u8]) -> Result<Whole> {
        self.write_all(bytes).map_err(|cause| Error::io("write", &self.target, cause))?;
        self.finish()
    }

    pub fn finish(self) -> Result<Whole> {
        let Self { target, file } = self;
        let size = file.as_file().metadata().map_err(|cause| Error::io("write", &target, cause))?.len();
        Ok(Whole::new(size, move || rename::replace(file.path(), &target)))
    }
}

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.as_file_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.as_file_mut().flush()
    }
}

impl Seek for StagedFile {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.file.as_file_mut().seek(to)
    }
}
