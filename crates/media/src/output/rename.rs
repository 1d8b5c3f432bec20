//! Moves a finished output into place, which Windows refuses while another program has the old file open.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use clickcast_model::{Error, Result};

/// A virus scanner or an indexer lets go of a file within these pauses.
const PAUSES_MS: [u64; 5] = [20, 50, 150, 400, 900];
const MAX_NUMBER: u32 = 99;

/// Access denied, and a sharing violation.
fn is_open_elsewhere(cause: &io::Error) -> bool {
    cfg!(windows) && matches!(cause.raw_os_error(), Some(5 | 32))
}

/// `reel.gif` gives `reel-2.gif`, or the next name that is free.
fn free_name(target: &Path) -> Option<PathBuf> {
    let name = target.file_name()?.to_string_lossy();
    let (stem, extension) = name.split_at(name.find('.').filter(|&at| at > 0).unwrap_or(name.len()));
    (2..=MAX_NUMBER)
        .map(|number| target.with_file_name(format!("{stem}-{number}{extension}")))
        .find(|path| !path.exists())
}

/// The standard library's rename takes long paths on Windows, which `tempfile`'s does not.
pub fn replace(staged: &Path, target: &Path) -> Result<()> {
    replace_with(&|to| fs::rename(staged, to), is_open_elsewhere, target)
}

fn replace_with(
    rename: &dyn Fn(&Path) -> io::Result<()>,
    is_in_use: fn(&io::Error) -> bool,
    target: &Path,
) -> Result<()> {
    let mut pauses = PAUSES_MS.into_iter();
    let cause = loop {
        let Err(cause) = rename(target) else { return Ok(()) };
        match pauses.next().filter(|_| is_in_use(&cause)) {
            Some(pause) => std::thread::sleep(Duration::from_millis(pause)),
            None => break cause,
        }
    };
    Err(match free_name(target).filter(|other| is_in_use(&cause) && rename(other).is_ok()) {
        Some(other) => Error::io("replace", target, "another program has it open")
            .hint(format!("The new file is {}. Close that program, and rename it.", other.display())),
        None => Error::io("write", target, cause),
    })
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn an_output_outlives_a_target_that_stays_open() {
        let folder = tempfile::tempdir().unwrap();
        let (staged, target) = (folder.path().join("staged"), folder.path().join("reel.gif"));
        for (refusals, kept_as) in [(2, "reel.gif"), (99, "reel-2.gif")] {
            fs::write(&staged, kept_as).unwrap();
            let left = Cell::new(refusals);
            let rename = |to: &Path| match to == target && left.replace(left.get() - 1) > 0 {
                true => Err(io::ErrorKind::ResourceBusy.into()),
                false => fs::rename(&staged, to),
            };
            assert_eq!(replace_with(&rename, |_| true, &target).is_ok(), kept_as == "reel.gif");
            assert_eq!(fs::read_to_string(folder.path().join(kept_as)).unwrap(), kept_as);
        }
    }
}
