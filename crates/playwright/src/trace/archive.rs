//! Reads files out of a trace's zip, within a size limit.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read},
    path::Path,
};

use clickcast_model::{Error, Result};
use zip::ZipArchive;

/// The limit for a file that is read whole, and for a line. A small zip can hold gigabytes.
const MAX_BYTES: u64 = 128 << 20;

pub struct Archive(ZipArchive<BufReader<File>>);

fn damaged(cause: impl ToString) -> Error {
    Error::invalid(cause.to_string())
}

fn check_size(bytes: &[u8], what: &str, name: &str) -> Result<()> {
    match bytes.len() as u64 {
        ..=MAX_BYTES => Ok(()),
        _ => Err(damaged(format!("{what}{name} is over the limit of {} MB", MAX_BYTES >> 20))),
    }
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        ZipArchive::new(BufReader::new(File::open(path).map_err(damaged)?)).map(Self).map_err(damaged)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.file_names()
    }

    /// None if the zip has no such file.
    pub fn read(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        let Some(index) = self.0.index_for_name(name) else { return Ok(None) };
        let mut bytes = Vec::new();
        self.0.by_index(index).map_err(damaged)?.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(damaged)?;
        check_size(&bytes, "", name).map(|()| Some(bytes))
    }

    pub fn each_line(&mut self, name: &str, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
        let mut file = BufReader::new(self.0.by_name(name).map_err(damaged)?);
        let mut line = Vec::new();
        while (&mut file).take(MAX_BYTES + 1).read_until(b'\n', &mut line).map_err(damaged)? > 0 {
            check_size(&line, "a line of ", name)?;
            visit(&String::from_utf8_lossy(&line))?;
            line.clear();
        }
        Ok(())
    }
}
