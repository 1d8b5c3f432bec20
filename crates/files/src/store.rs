//! The store: the folder of what clickcast keeps, and the ledger of files that its tools wrote.

use std::{
    env, fs, io,
    path::{Component, Path, PathBuf},
    time::SystemTime,
};

use clickcast_media::output::{FileLedger, Retention};

/// Where clickcast keeps downloads and recordings.
pub fn store_folder() -> PathBuf {
    let chosen = env::var_os("CLICKCAST_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let folder = chosen.unwrap_or_else(|| dirs::data_local_dir().unwrap_or_else(env::temp_dir).join("clickcast"));
    std::path::absolute(&folder).unwrap_or(folder)
}

/// Creates a folder in `parent`, named by `prefix`, the time and some random letters. It is removed unless it is kept.
pub fn new_entry(parent: &Path, prefix: &str) -> io::Result<tempfile::TempDir> {
    let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    let stamp = now.replace(['-', ':', 'Z'], "").replace('T', "-");
    let mut folders = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(parent)?;
    tempfile::Builder::new().prefix(&format!("{prefix}{stamp}-")).rand_bytes(4).tempdir_in(parent)
}

/// Resolves every symlink in a path, whose last components need not exist yet.
pub fn real(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    // A dangling symlink counts as existing, so that it fails to resolve below.
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    // On Windows the standard library gives `\\?\C:\…`, which a shell does not take.
    let resolved = dunce::canonicalize(existing).ok()?;
    rest.components().try_fold(resolved, |path, part| matches!(part, Component::Normal(_)).then(|| path.join(part)))
}

/// The store's ledger of written files. It is in a dot folder, which no tool may read or write.
pub fn ledger() -> FileLedger {
    FileLedger::new(store_folder().join(".written"))
}

/// Records in the ledger that clickcast wrote this file.
pub fn record_written(path: &Path, retention: Retention) {
    // A ledger failure is harmless: a file without an entry is only never replaced or pruned.
    if let Some(path) = real(path) {
        ledger().record(&path, retention).ok();
    }
}
