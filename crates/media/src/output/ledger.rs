//! A ledger of the single files that clickcast wrote. It is stored apart from them, so a project gains no extra file.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
};

use clickcast_model::{Error, Result};
use serde::{Deserialize, Serialize};

use super::StagedFile;

const VERSION: u32 = 1;

/// Why a file was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Retention {
    /// Someone chose its path.
    Saved,
    /// It was put in the store under a name that nobody chose.
    Prunable,
}

/// What the ledger knows of a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ownership {
    Unknown,
    /// We wrote it, and it has been edited or replaced since.
    Changed,
    Ours(Retention),
}

#[derive(Serialize, Deserialize)]
struct Entry {
    version: u32,
    path: PathBuf,
    size: u64,
    crc32: u32,
    retention: Retention,
}

/// The ledger: a folder with an entry file for each path, so processes that share it need no lock. Paths must have
/// their symlinks resolved.
pub struct FileLedger {
    folder: PathBuf,
}

impl FileLedger {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// The entry file of a path. Paths with one hash displace each other; the displaced one is unknown, which is safe.
    fn entry_path(&self, path: &Path) -> PathBuf {
        self.folder.join(format!("{:08x}.json", crc32fast::hash(path.as_os_str().as_encoded_bytes())))
    }

    /// Notes the file, as it is now, as ours.
    pub fn record(&self, path: &Path, retention: Retention) -> Result<()> {
        let (size, crc32) = checksum(path).map_err(|cause| Error::io("read", path, cause))?;
        let entry = Entry { version: VERSION, path: path.into(), size, crc32, retention };
        let json = serde_json::to_vec(&entry).map_err(Error::internal)?;
        StagedFile::private(&self.entry_path(path))?.holding(&json)?.commit().map(drop)
    }

    pub fn ownership(&self, path: &Path) -> Ownership {
        let Some(entry) = read_entry(&self.entry_path(path)).filter(|entry| entry.path == path) else {
            return Ownership::Unknown;
        };
        let is_same_size = path.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() == entry.size);
        if is_same_size && checksum(path).is_ok_and(|found| found == (entry.size, entry.crc32)) {
            Ownership::Ours(entry.retention)
        } else {
            Ownership::Changed
        }
    }

    /// Drops the entries of files that no longer exist.
    pub fn forget_missing(&self) {
        for file in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if read_entry(&file.path()).is_some_and(|entry| entry.path.try_exists().is_ok_and(|exists| !exists)) {
                fs::remove_file(file.path()).ok();
            }
        }
    }
}

fn read_entry(path: &Path) -> Option<Entry> {
    serde_json::from_slice(&fs::read(path).ok()?).ok().filter(|entry: &Entry| entry.version == VERSION)
}

/// The size and CRC-32 of a file, which may be too large to hold in memory.
fn checksum(path: &Path) -> io::Result<(u64, u32)> {
    let (mut reader, mut hasher, mut size) = (BufReader::new(File::open(path)?), crc32fast::Hasher::new(), 0);
    loop {
        let chunk = reader.fill_buf()?;
        let length = chunk.len();
        if length == 0 {
            return Ok((size, hasher.finalize()));
        }
        hasher.update(chunk);
        reader.consume(length);
        size += length as u64;
    }
}
