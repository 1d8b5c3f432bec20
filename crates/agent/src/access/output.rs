//! Which files a tool may replace: those that clickcast wrote, and that nobody has changed since.

use std::path::{Path, PathBuf};

use clickcast_files::store::{ledger, record_written};
use clickcast_media::output::{Ownership, Retention, check_writable, write_file};
use clickcast_model::{Error, ErrorCode, Result, check};

use super::Access;

/// A path at which a tool may write a file.
pub struct OutputFile(PathBuf);

impl OutputFile {
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Fails if a file that is not ours is there now.
    pub fn check_free(&self) -> Result<()> {
        check_writable(&self.0, false)?;
        let cause = match ledger().ownership(&self.0) {
            _ if self.0.symlink_metadata().is_err() => return Ok(()),
            Ownership::Ours(_) => return Ok(()),
            Ownership::Changed => "it has been changed since clickcast wrote it",
            Ownership::Unknown => "no clickcast tool wrote it",
        };
        Err(Error::new(ErrorCode::Io, format!("{} exists already, and {cause}", self.0.display()))
            .hint("Choose another path. The file was left as it is."))
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.check_free()?;
        write_file(&self.0, bytes)?;
        self.record();
        Ok(())
    }

    /// To be called once something other than `write` has written the file.
    pub fn record(&self) {
        record_written(&self.0, Retention::Saved);
    }
}

impl Access {
    pub fn output(&self, path: impl AsRef<Path>) -> Result<OutputFile> {
        let file = OutputFile(self.check(path)?);
        file.check_free().map(|()| file)
    }

    /// Both the name that was given and the file behind any link must be a picture's.
    pub fn screenshot_output(&self, path: &str) -> Result<OutputFile> {
        let real = self.check(path)?;
        check::screenshot_path(path.as_ref())?;
        check::screenshot_path(&real).map_err(|error| error.within(&format!("{path} leads to {}", real.display())))?;
        self.output(real)
    }
}
