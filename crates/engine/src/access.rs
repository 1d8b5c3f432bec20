//! Which files an agent may read and write.

use std::{
    collections::HashSet,
    env,
    path::{Component, Path, PathBuf},
};

use clickcast_model::{Error, Result};
use parking_lot::Mutex;

/// Where clickcast keeps downloads and recordings.
pub fn store_folder() -> PathBuf {
    let chosen = env::var_os("CLICKCAST_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let folder = chosen.unwrap_or_else(|| dirs::data_local_dir().unwrap_or_else(env::temp_dir).join("clickcast"));
    std::path::absolute(&folder).unwrap_or(folder)
}

pub struct Access {
    folders: Vec<PathBuf>,
    /// The client's, which can change.
    roots: Mutex<Vec<PathBuf>>,
}

/// The path with every link followed. Its end need not exist yet.
pub fn real(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    // A link that leads nowhere exists, and then fails to resolve, which is as it should be.
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let resolved = existing.canonicalize().ok()?;
    rest.components().try_fold(resolved, |path, part| matches!(part, Component::Normal(_)).then(|| path.join(part)))
}

impl Access {
    pub fn new(allowed: &[String]) -> Result<Self> {
        let mut folders = vec![store_folder()];
        // Some clients start their servers in the root of the disk, which nobody means to share.
        folders.extend(env::current_dir().ok().filter(|folder| folder.parent().is_some()));
        for folder in allowed.iter().map(Path::new) {
            folders.push(folder.canonicalize().map_err(|cause| Error::io("allow", folder, cause.kind()))?);
        }
        Ok(Self { folders, roots: Mutex::default() })
    }

    pub fn set_roots(&self, roots: Vec<PathBuf>) {
        *self.roots.lock() = roots;
    }

    /// The real path, if it is inside a folder that is allowed.
    pub fn check(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        let (path, roots) = (path.as_ref(), self.roots.lock());
        let mut folders = self.folders.iter().chain(roots.iter()).filter_map(|folder| real(folder));
        // One answer for both, so that it does not tell what exists out there.
        let real = real(path).filter(|path| folders.any(|folder| path.starts_with(folder))).ok_or_else(|| {
            let cause = "is outside the folders that this server may use, or goes through a broken link";
            Error::invalid(format!("{} {cause}", path.display())).hint(
                "Use a path in the working folder or one of the client's roots, or start the server with --allow-path.",
            )
        })?;
        // Opening a pipe would block this call, and all that come after it.
        if real.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            return Err(Error::invalid(format!("{} is neither a file nor a folder", path.display())));
        }
        Ok(real)
    }

    /// Checks all that is in a folder, and behind the links there, as a browser would upload it.
    pub fn check_upload(&self, path: &Path) -> Result<PathBuf> {
        let (mut waiting, mut seen) = (vec![path.to_owned()], HashSet::new());
        while let Some(next) = waiting.pop() {
            let real = self.check(&next)?;
            if real.is_dir() && seen.insert(real) {
                let entries = std::fs::read_dir(&next).into_iter().flatten().flatten();
                let may_lead_on = entries.filter(|entry| !entry.file_type().is_ok_and(|kind| kind.is_file()));
                waiting.extend(may_lead_on.map(|entry| entry.path()));
            }
        }
        std::path::absolute(path).map_err(|cause| Error::io("read", path, cause))
    }
}
