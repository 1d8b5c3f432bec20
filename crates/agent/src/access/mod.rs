//! Which files an agent may read and write.

mod output;
mod system;

use std::{
    collections::HashSet,
    env,
    ffi::OsStr,
    fs::{self, DirEntry},
    path::{Component, Path, PathBuf},
};

use clickcast_files::store::{real, store_folder};
use clickcast_media::output::FOLDER_LEDGER;
use clickcast_model::{Error, Result};
use parking_lot::Mutex;

use self::system::SystemFolders;

pub use self::output::OutputFile;
/// The folders of the store in which tools find what other tools made.
const STORE_FOLDERS: &[&str] = &["clips", "comparisons", "downloads", "orbits", "previews", "recordings", "reviews"];

/// All paths here have their links resolved.
pub struct Access {
    /// From `--allow-path`. Everything under them is allowed.
    granted: Vec<PathBuf>,
    /// The client's, which can change.
    roots: Mutex<Vec<PathBuf>>,
    /// None if it is no project.
    working: Option<PathBuf>,
    store: Vec<PathBuf>,
    /// The `--state` file, which holds the sign-in for every site.
    state_file: Option<PathBuf>,
    /// The `--secrets` file. Not even `--allow-path` opens it.
    secrets_file: Option<PathBuf>,
    system: SystemFolders,
}

fn is_dot_name(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// Whether `path` is, or goes through, a dot file or dot folder below `folder`.
fn has_dot_part_below(path: &Path, folder: &Path) -> bool {
    let is_hidden = |part: &Path| {
        let (Some(parent), Some(name)) = (part.parent(), part.file_name()) else { return false };
        // Package managers keep a project's packages in a dot folder there, and link to them.
        let holds_packages = parent.ends_with("node_modules") && part != path;
        is_dot_name(name) && !holds_packages && real(parent).is_some_and(|parent| parent.starts_with(folder))
    };
    path.ancestors().any(is_hidden)
}

/// The server and share of a Windows network path.
fn network_share(path: &Path) -> Option<String> {
    use std::path::Prefix::{UNC, VerbatimUNC};
    let Component::Prefix(prefix) = path.components().next()? else { return None };
    let (UNC(server, share) | VerbatimUNC(server, share)) = prefix.kind() else { return None };
    Some(format!("{}/{}", server.display(), share.display()).to_lowercase())
}

/// A dot file that says nothing of its owner, and would only keep its folder from being uploaded.
fn is_clutter(entry: &DirEntry) -> bool {
    let is_known = entry.file_name() == ".DS_Store" || entry.file_name() == FOLDER_LEDGER;
    entry.metadata().is_ok_and(|found| found.is_file() && (is_known || found.len() == 0))
}

impl Access {
    pub fn new(allowed: &[String], state_file: Option<&Path>, secrets_file: Option<&Path>) -> Result<Self> {
        let grant = |given: &String| {
            let path = with_home(given.as_ref());
            dunce::canonicalize(&path).map_err(|cause| Error::io("allow", &path, cause.kind()))
        };
        let granted: Vec<_> = allowed.iter().map(grant).collect::<Result<_>>()?;
        let system = SystemFolders::new(dirs::home_dir());
        // Clients start their servers in the home folder, in `/` or in System32, which nobody means to share.
        let working = env::current_dir().ok().and_then(|folder| real(&folder)).filter(|folder| {
            granted.iter().any(|granted| folder.starts_with(granted))
                || !(system.includes(folder) || system.is_dot_folder_of_home(folder))
        });
        let store = match real(&store_folder()) {
            Some(store) if system.includes(&store) => STORE_FOLDERS.iter().map(|name| store.join(name)).collect(),
            store => store.into_iter().collect(),
        };
        let (state_file, secrets_file) = (state_file.and_then(real), secrets_file.and_then(real));
        Ok(Self { granted, roots: Mutex::default(), working, store, state_file, secrets_file, system })
    }

    /// A client that was started in the home folder lists that as its root, so a root has to be a project too.
    pub fn set_roots(&self, roots: Vec<PathBuf>) {
        let is_usable = |root: &PathBuf| !self.system.includes(root) || self.is_granted(root);
        *self.roots.lock() = roots.iter().filter_map(|root| real(root)).filter(is_usable).collect();
    }

    fn is_granted(&self, real: &Path) -> bool {
        self.granted.iter().any(|granted| real.starts_with(granted))
    }

    /// Every allowed folder. Relative paths start at the first.
    fn folders(&self) -> Vec<PathBuf> {
        let (roots, mut seen) = (self.roots.lock(), HashSet::new());
        let all = roots.iter().chain(&self.working).chain(&self.granted).chain(&self.store);
        let mut folders: Vec<_> = all.filter(|folder| seen.insert(*folder)).cloned().collect();
        folders.sort_by_key(|folder| folder.is_file());
        folders
    }

    /// The absolute path that a client means, with its links as they are.
    fn locate(&self, given: &Path) -> PathBuf {
        let path = self.folders().first().cloned().unwrap_or_default().join(with_home(given));
        std::path::absolute(&path).unwrap_or(path)
    }

    fn refusal(&self, path: &Path, cause: &str, fix: &str) -> Error {
        let folders: Vec<_> = self.folders().iter().map(|folder| folder.display().to_string()).collect();
        let listing = format!("Allowed folders (relative paths start at the first): {}", folders.join(", "));
        Error::invalid(format!("{} {cause}", path.display())).hint(format!("{listing}\n{fix}"))
    }

    /// The real path, if the client may use it.
    pub fn check(&self, given: impl AsRef<Path>) -> Result<PathBuf> {
        let (given, folders) = (given.as_ref(), self.folders());
        let path = self.locate(given);
        // Merely looking at a network path connects to its server.
        let is_reachable = network_share(&path)
            .is_none_or(|share| folders.iter().any(|folder| network_share(folder).as_ref() == Some(&share)));
        let is_inside = |real: &PathBuf| folders.iter().any(|folder| real.starts_with(folder));
        // One answer for both, so that it does not tell what exists out there.
        let Some(real) = is_reachable.then(|| real(&path)).flatten().filter(is_inside) else {
            let cause = "is outside the folders that this server may use, or goes through a broken link";
            let fix = "The user can add one with --allow-path. Home and system folders are allowed in no other way.";
            return Err(self.refusal(given, cause, fix));
        };
        if self.secrets_file.as_ref() == Some(&real) {
            return Err(Error::invalid(format!(
                "{} holds the user's secrets, and no tool may use it",
                given.display()
            )));
        }
        if !self.is_granted(&real) {
            let fix = "The user can allow it by starting the server with --allow-path and its path.";
            let shows = |folder: &PathBuf| {
                real.starts_with(folder) && !has_dot_part_below(&real, folder) && !has_dot_part_below(&path, folder)
            };
            if !folders.iter().any(shows) {
                return Err(self.refusal(given, "is a dot file, or is in a dot folder", fix));
            }
            if self.state_file.as_ref() == Some(&real) {
                return Err(self.refusal(given, "holds the saved sign-in", fix));
            }
        }
        // Opening a pipe would block this call, and all that come after it.
        if real.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            return Err(Error::invalid(format!("{} is neither a file nor a folder", given.display())));
        }
        Ok(real)
    }

    /// Checks a file, or all that a browser would upload of a folder. Gives the absolute path.
    pub fn check_upload(&self, given: &Path) -> Result<PathBuf> {
        let path = self.check_tree(given, is_clutter)?;
        if !path.exists() {
            return Err(self.refusal(given, "does not exist", "Check the path."));
        }
        Ok(path)
    }

    /// Checks a video, a recording or a folder of stills, whose dot files are never read. Gives the absolute path.
    pub fn check_source(&self, given: &Path) -> Result<PathBuf> {
        self.check_tree(given, |entry| is_dot_name(&entry.file_name()))
    }

    /// Checks all that is in a folder, and behind the links there.
    fn check_tree(&self, given: &Path, is_skipped: impl Fn(&DirEntry) -> bool) -> Result<PathBuf> {
        let (mut waiting, mut seen) = (vec![given.to_owned()], HashSet::new());
        while let Some(next) = waiting.pop() {
            let real = self.check(&next)?;
            if real.is_dir() && seen.insert(real.clone()) {
                let is_ordinary_file = |entry: &DirEntry| {
                    entry.file_type().is_ok_and(|kind| kind.is_file())
                        && !is_dot_name(&entry.file_name())
                        && ![&self.state_file, &self.secrets_file].contains(&&Some(entry.path()))
                };
                let entries = fs::read_dir(&real).into_iter().flatten().flatten();
                let unchecked = entries.filter(|entry| !is_ordinary_file(entry) && !is_skipped(entry));
                waiting.extend(unchecked.map(|entry| entry.path()));
            }
        }
        Ok(self.locate(given))
    }
}

/// No shell has expanded the `~` in a tool's argument or a client's settings.
pub fn with_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}
