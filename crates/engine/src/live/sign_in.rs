//! The `--state` file, which a live session reads when it starts and keeps up to date.

use std::path::PathBuf;

use clickcast_browser::{Progress, StorageState};
use clickcast_media::output::StagedFile;
use clickcast_model::{Error, ErrorCode, Result};
use tokio_util::sync::CancellationToken;

use super::{ACTION_TIMEOUT, Live};
use crate::session::read_state;

pub struct StateFile {
    path: Option<PathBuf>,
    writable: bool,
    /// What the file holds, as far as we know.
    written: Vec<u8>,
}

impl StateFile {
    pub fn new(path: Option<PathBuf>, writable: bool) -> Self {
        Self { path, writable, written: Vec::new() }
    }

    pub fn read(&mut self, notes: &mut Vec<String>) -> Option<StorageState> {
        let path =
            self.path.as_ref().filter(|path| path.metadata().map_or(path.is_symlink(), |file| file.len() > 0))?;
        read_state(path)
            .inspect_err(|error| {
                self.writable = false;
                notes.push(format!("{}; it is left as it is, and this sign-in will not be saved", error.message));
            })
            .ok()
    }

    /// A file that could not be used is never replaced.
    pub fn spare(&mut self) {
        self.writable &= self.path.as_ref().is_none_or(|path| !path.exists());
    }
}

impl Live {
    pub async fn keep_sign_in(&mut self) {
        let (Some(path), Some(session)) =
            (self.state_file.path.clone().filter(|_| self.state_file.writable), self.running())
        else {
            return;
        };
        let state = match session.page.storage_state(&Progress::new(ACTION_TIMEOUT, &CancellationToken::new())).await {
            Ok(state) => state,
            Err(error) if error.code == ErrorCode::Unsupported => {
                self.state_file.writable = false;
                return self.note(format!("this sign-in will not be saved: {}", error.message));
            }
            // A browser that cannot be asked now is asked again after the next call.
            Err(_) => return,
        };
        let saved: Result<()> = serde_json::to_vec_pretty(&state).map_err(Error::internal).and_then(|json| {
            if json != self.state_file.written {
                StagedFile::private(&path)?.holding(&json)?.commit()?;
                self.state_file.written = json;
            }
            Ok(())
        });
        if let Err(error) = saved {
            self.note(format!("the sign-in was not saved: {}", error.message));
        }
    }
}
