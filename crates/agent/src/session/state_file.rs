//! The `--state` file, which is read when a browser starts and kept up to date. Several servers may share one.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use clickcast_browser::{Page, Progress, StorageState};
use clickcast_files::store::real;
use clickcast_media::output::{beside, check_writable};
use clickcast_model::{Error, ErrorCode, Result};
use clickcast_session::session::{read_state, write_state};
use same_file::Handle;
use tokio_util::sync::CancellationToken;

use super::{ACTION_TIMEOUT, inbox::Inbox};

const LOCK_TIMEOUT: Duration = Duration::from_secs(5);
const LOCK_POLL: Duration = Duration::from_millis(10);

pub struct StateFile {
    path: Option<PathBuf>,
    writable: bool,
    /// What our browser held when it last read or wrote the file. Only what differs from this is written.
    synced: Option<StorageState>,
}

fn read_saved(path: &Path) -> Result<Option<StorageState>> {
    let has_content = path.metadata().map_or(path.is_symlink(), |file| file.len() > 0);
    has_content.then(|| read_state(path)).transpose()
}

impl StateFile {
    pub fn new(path: Option<PathBuf>, writable: bool) -> Self {
        Self { path, writable, synced: None }
    }

    pub fn read(&mut self, inbox: &mut Inbox) -> Option<StorageState> {
        self.synced = read_saved(self.path.as_ref()?).unwrap_or_else(|error| {
            self.writable = false;
            inbox.note(format!("{}; it is left as it is, and this sign-in will not be saved", error.message));
            None
        });
        self.synced.clone()
    }

    /// Stops an existing file from being replaced, after a browser failed to use it.
    pub fn protect(&mut self) {
        self.writable &= self.path.as_ref().is_none_or(|path| !path.exists());
    }

    pub async fn save(&mut self, page: &Page) -> Result<()> {
        let (Some(path), true) = (self.path.clone(), self.writable) else { return Ok(()) };
        match page.storage_state(&Progress::new(ACTION_TIMEOUT, &CancellationToken::new())).await {
            Ok(now) => self.merge(&path, now).await.map_err(|error| error.within("the sign-in was not saved")),
            Err(error) if error.code == ErrorCode::Unsupported => {
                self.writable = false;
                Err(error.within("this sign-in will not be saved"))
            }
            // A browser that cannot be asked now is asked again after the next call.
            Err(_) => Ok(()),
        }
    }

    /// Merges what has changed in our browser into whatever the file holds by now.
    async fn merge(&mut self, path: &Path, now: StorageState) -> Result<()> {
        if self.synced.as_ref() == Some(&now) {
            return Ok(());
        }
        check_writable(path, false)?;
        let _lock = Lock::take(path).await.map_err(|cause| Error::io("lock", path, cause))?;
        let saved = read_saved(path)?;
        let merged = match &saved {
            Some(saved) => saved.with_changes(self.synced.as_ref().unwrap_or(&StorageState::default()), &now),
            None => now.clone(),
        };
        if saved.as_ref() != Some(&merged) {
            write_state(path, &merged)?;
        }
        self.synced = Some(now);
        Ok(())
    }
}

/// A locked file beside the state file, which cannot be locked itself because each write replaces it.
struct Lock {
    path: PathBuf,
    handle: Handle,
}

impl Lock {
    async fn take(state: &Path) -> io::Result<Self> {
        let path = beside(&real(state).unwrap_or(state.into()), ".clickcast-lock");
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let began = Instant::now();
        loop {
            match Self::try_take(&path) {
                Ok(Some(handle)) => return Ok(Self { path, handle }),
                // Windows refuses to open a file that is being removed.
                Err(cause) if !cfg!(windows) || began.elapsed() > LOCK_TIMEOUT => return Err(cause),
                _ if began.elapsed() > LOCK_TIMEOUT => return Err(io::Error::other("another server is writing it")),
                _ => tokio::time::sleep(LOCK_POLL).await,
            }
        }
    }

    fn try_take(path: &Path) -> io::Result<Option<Handle>> {
        let file = File::options().create(true).append(true).read(true).open(path)?;
        // Any other error means that the file system has no locks. Merging without one still beats not saving.
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Ok(None);
        }
        // The last holder may have removed the file after we opened it.
        let handle = Handle::from_file(file)?;
        Ok(Handle::from_path(path).is_ok_and(|current| current == handle).then_some(handle))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
        self.handle.as_file().unlock().ok();
    }
}
