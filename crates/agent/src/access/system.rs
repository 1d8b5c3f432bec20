//! The folders that are no project, and so are allowed only by `--allow-path`.

use std::{
    env,
    path::{Path, PathBuf},
};

use super::real;

/// These belong to the system, with all that is in them.
#[rustfmt::skip]
const SYSTEM_TREES: &[&str] = &[
    "/bin", "/boot", "/etc", "/lib", "/lib32", "/lib64", "/proc", "/sbin", "/snap", "/sys", "/run/secrets", "/run/user",
    "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/sbin", "/usr/local/bin", "/usr/local/etc",
    "/usr/local/sbin", "/var/backups", "/var/db", "/var/log", "/var/mail", "/var/root", "/var/spool",
    "/Applications", "/Library", "/System",
];
/// A project may be somewhere below one of these, as `/usr/src/app` is.
#[rustfmt::skip]
const SHARED_FOLDERS: &[&str] = &[
    "/dev", "/dev/shm", "/media", "/mnt", "/opt", "/root", "/run", "/srv", "/tmp", "/usr/local", "/usr/share",
    "/usr/src", "/var/cache", "/var/lib", "/var/tmp", "/Volumes",
];
/// Each folder directly in one of these is someone's home.
const HOME_PARENTS: &[&str] = &["/home", "/Users"];
const WINDOWS_TREES: &[&str] = &["SystemRoot", "ProgramFiles", "ProgramFiles(x86)", "ProgramW6432"];
/// Where macOS and Windows keep every program's data, in the home folder.
const HOME_DATA: &[&str] =
    &["Library", "Library/Application Support", "AppData/Local", "AppData/LocalLow", "AppData/Roaming"];

/// All paths here have their links resolved.
pub struct SystemFolders {
    home: Option<PathBuf>,
    trees: Vec<PathBuf>,
    shared: Vec<PathBuf>,
    home_parents: Vec<PathBuf>,
}

fn resolved(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    paths.into_iter().filter(|path| path.is_absolute()).filter_map(|path| real(&path)).collect()
}

impl SystemFolders {
    pub fn new(home: Option<PathBuf>) -> Self {
        let paths = |names: &'static [&str]| names.iter().map(PathBuf::from);
        let variable = |name: &&str| env::var_os(name).filter(|_| cfg!(windows)).map(PathBuf::from);
        // Some clients start their servers without these variables.
        let windows_defaults = paths(&[r"C:\Windows", r"C:\Program Files", r"C:\Program Files (x86)"]);
        let home = home.and_then(|home| real(&home));
        let data = home.iter().flat_map(|home| HOME_DATA.iter().map(|name| home.join(name)));
        let shared = paths(SHARED_FOLDERS).chain(paths(&[r"C:\ProgramData"])).chain(home.clone()).chain(data);
        Self {
            trees: resolved(
                paths(SYSTEM_TREES).chain(WINDOWS_TREES.iter().filter_map(variable)).chain(windows_defaults),
            ),
            shared: resolved(shared),
            home_parents: resolved(paths(HOME_PARENTS).chain(paths(&[r"C:\Users"]))),
            home,
        }
    }

    /// Whether `folder` is a home or system folder, or holds one.
    pub fn includes(&self, folder: &Path) -> bool {
        let mut known = self.shared.iter().chain(&self.trees).chain(&self.home_parents);
        folder.parent().is_none_or(|parent| self.home_parents.iter().any(|homes| homes == parent))
            || known.any(|known| known.starts_with(folder))
            || self.trees.iter().any(|tree| folder.starts_with(tree) && !self.is_in_home_below(folder, tree))
    }

    /// A service's home may be in a system folder, and its projects are still projects.
    fn is_in_home_below(&self, folder: &Path, tree: &Path) -> bool {
        self.home.as_ref().is_some_and(|home| home != tree && home.starts_with(tree) && folder.starts_with(home))
    }

    /// Whether `folder` is one such as `~/.ssh` or `~/.config`.
    pub fn is_dot_folder_of_home(&self, folder: &Path) -> bool {
        folder.parent() == self.home.as_deref() && folder.file_name().is_some_and(super::is_dot_name)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn projects_are_told_from_home_and_system_folders() {
        let system = SystemFolders::new(Some("/made-up/people/ada".into()));
        let includes = |folder: &str| system.includes(&real(folder.as_ref()).unwrap());
        for folder in ["/", "/made-up", "/made-up/people/ada", "/made-up/people/ada/Library", "/home/made-up"] {
            assert!(includes(folder), "{folder}");
        }
        for folder in ["/etc", "/etc/made-up", "/usr", "/usr/bin", "/var", "/tmp", "/home"] {
            assert!(includes(folder), "{folder}");
        }
        for folder in ["/made-up/people/ada/shop", "/app", "/usr/src/app", "/var/www/shop", "/tmp/a", "/home/a/b"] {
            assert!(!includes(folder), "{folder}");
        }
    }
}
