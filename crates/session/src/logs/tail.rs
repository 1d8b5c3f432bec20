//! Tails a log file, or the newest one in a folder, through rotation and truncation.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{ErrorKind, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use clickcast_model::{Error, Result};
use encoding_rs::{Decoder, Encoding, UTF_8};
use same_file::Handle;

/// A writer may go on with a file after it has been rotated away, so a few are kept open.
const FILES_KEPT_OPEN: usize = 4;
const MAX_LINE_BYTES: usize = 64 << 10;
/// The length of a position's fingerprint: the bytes before it, which show whether the file was rewritten.
const FINGERPRINT_BYTES: u64 = 256;

pub struct LogSource {
    path: PathBuf,
    is_folder: bool,
    /// Whether to refuse symlinks. The given path had none, and a later one could lead to a forbidden file.
    refuses_symlinks: bool,
    tails: Vec<Tail>,
    /// The read position of each file that is not open.
    closed: HashMap<PathBuf, Position>,
    ends_open_lines: bool,
}

#[derive(Default)]
struct Position {
    offset: u64,
    fingerprint: Vec<u8>,
}

struct Tail {
    path: PathBuf,
    handle: Handle,
    position: Position,
    decoder: Decoder,
    open_line: Vec<u8>,
}

impl Position {
    fn at(mut file: &File, offset: u64) -> Self {
        let (start, mut fingerprint) = (offset.saturating_sub(FINGERPRINT_BYTES), Vec::new());
        file.seek(SeekFrom::Start(start)).and_then(|_| file.take(offset - start).read_to_end(&mut fingerprint)).ok();
        Self { offset, fingerprint }
    }

    fn end_of(path: &Path) -> std::io::Result<Self> {
        let file = File::open(path)?;
        Ok(Self::at(&file, file.metadata()?.len()))
    }
}

fn is_resolved(path: &Path) -> bool {
    dunce::canonicalize(path).is_ok_and(|real| real == path)
}

/// The log files in a folder. Symlinks and dot files are skipped: they could be files that the caller may not read.
fn logs_in(folder: &Path) -> impl Iterator<Item = fs::DirEntry> {
    let is_log = |entry: &fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        !name.starts_with('.')
            && (name.ends_with(".log") || name.ends_with(".txt"))
            && entry.file_type().is_ok_and(|kind| kind.is_file())
    };
    fs::read_dir(folder).into_iter().flatten().flatten().filter(is_log)
}

/// The decoder for a file, chosen by its byte-order mark, since Windows PowerShell writes UTF-16.
fn decoder_for(mut file: &File, offset: u64) -> Decoder {
    if offset == 0 {
        return UTF_8.new_decoder();
    }
    let mut head = [0; 2];
    file.rewind().and_then(|()| file.read_exact(&mut head)).ok();
    Encoding::for_bom(&head).map_or(UTF_8, |(encoding, _)| encoding).new_decoder_without_bom_handling()
}

impl LogSource {
    pub fn open(path: &Path) -> Result<Self> {
        let failed = |cause: std::io::Error| Error::io("follow", path, cause.kind());
        let kind = fs::metadata(path).map_err(|cause| {
            let cause = match cause.kind() {
                ErrorKind::NotFound => "there is no such file".into(),
                other => other.to_string(),
            };
            Error::io("follow", path, cause)
                .hint("Check the path. For a log that does not exist yet, name the folder that it will be in.")
        })?;
        let closed = if kind.is_dir() {
            logs_in(path).filter_map(|log| Some((log.path(), Position::end_of(&log.path()).ok()?))).collect()
        } else if kind.is_file() {
            HashMap::from([(path.to_owned(), Position::end_of(path).map_err(failed)?)])
        } else {
            return Err(
                Error::io("follow", path, "it is neither a file nor a folder").hint("Send the output to a file.")
            );
        };
        let mut followed = Self {
            path: path.into(),
            is_folder: kind.is_dir(),
            refuses_symlinks: is_resolved(path),
            tails: Vec::new(),
            closed,
            ends_open_lines: false,
        };
        followed.open_current();
        Ok(followed)
    }

    fn current(&self) -> Option<PathBuf> {
        if self.refuses_symlinks && !is_resolved(&self.path) {
            return None;
        }
        if !self.is_folder {
            return self.path.is_file().then(|| self.path.clone());
        }
        let dated = logs_in(&self.path).filter_map(|log| Some((log.metadata().ok()?.modified().ok()?, log.path())));
        dated.max().map(|(_, path)| path)
    }

    fn open_current(&mut self) {
        let Some((handle, path)) = self.current().and_then(|path| Some((Handle::from_path(&path).ok()?, path))) else {
            return;
        };
        if self.tails.iter().all(|tail| tail.handle != handle) {
            let position = self.closed.remove(&path).unwrap_or_default();
            let decoder = decoder_for(handle.as_file(), position.offset);
            self.tails.push(Tail { path, handle, position, decoder, open_line: Vec::new() });
        }
    }

    /// From now on, a line that has no line break yet counts as whole.
    pub fn end_open_lines(&mut self) {
        self.ends_open_lines = true;
    }

    /// Reads the new lines, and calls `each` with the file name and the line.
    pub fn read(&mut self, mut each: impl FnMut(&str, &str)) {
        self.open_current();
        for tail in &mut self.tails {
            let name = tail.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            tail.read(self.ends_open_lines, &mut |line| each(&name, &String::from_utf8_lossy(line)));
        }
        if self.tails.len() > FILES_KEPT_OPEN {
            let Tail { path, position, .. } = self.tails.remove(0);
            self.closed.insert(path, position);
        }
    }
}

impl Tail {
    fn read(&mut self, is_last: bool, each: &mut dyn FnMut(&[u8])) {
        let mut file = self.handle.as_file();
        // A truncated file may have grown past the position again since the last read.
        if Position::at(file, self.position.offset).fingerprint != self.position.fingerprint {
            each(&std::mem::take(&mut self.open_line));
            (self.position, self.decoder) = (Position::default(), decoder_for(file, 0));
        }
        let Position { offset, fingerprint } = &mut self.position;
        let unread = file.metadata().map_or(0, |about| about.len().saturating_sub(*offset));
        if unread > 0 && file.seek(SeekFrom::Start(*offset)).is_ok() {
            let (mut rest, mut chunk) = (file.take(unread), vec![0; MAX_LINE_BYTES]);
            while let Ok(length @ 1..) = rest.read(&mut chunk) {
                *offset += length as u64;
                fingerprint.extend(&chunk[length.saturating_sub(FINGERPRINT_BYTES as usize)..length]);
                fingerprint.drain(..fingerprint.len().saturating_sub(FINGERPRINT_BYTES as usize));
                let mut text = String::with_capacity(self.decoder.max_utf8_buffer_length(length).unwrap_or_default());
                let _ = self.decoder.decode_to_string(&chunk[..length], &mut text, false);
                for part in text.as_bytes().split_inclusive(|&byte| byte == b'\n') {
                    // A writer that keeps its own position leaves zeros in a file that was emptied.
                    let room = MAX_LINE_BYTES - self.open_line.len();
                    self.open_line.extend(part.iter().filter(|&&byte| byte != 0).take(room));
                    if part.ends_with(b"\n") {
                        each(&self.open_line);
                        self.open_line.clear();
                    }
                }
            }
        }
        if is_last {
            each(&std::mem::take(&mut self.open_line));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn every_line_is_read_once_however_it_is_encoded_written_rotated_or_truncated() {
        for seed in 0..40 {
            let (mut random, folder) = (fastrand::Rng::with_seed(seed), tempfile::tempdir().unwrap());
            let path = folder.path().join("app.log");
            let encoded = |text: &str| -> Vec<u8> {
                match seed % 3 {
                    0 => text.into(),
                    1 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                    _ => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                }
            };
            fs::write(&path, encoded("\u{feff}from before\n")).unwrap();
            let mut followed = LogSource::open(&path).unwrap();
            let (mut written, mut read) = (Vec::new(), Vec::new());
            let mut look = |followed: &mut LogSource| {
                followed.read(|_, line| read.extend(Some(line.trim().to_owned()).filter(|line| !line.is_empty())));
            };
            for number in 0..60 {
                written.push(format!("line {number} {}!", "é".repeat(random.usize(..200))));
                let mut file = File::options().create(true).append(true).open(&path).unwrap();
                let mark = if file.metadata().unwrap().len() == 0 && seed % 3 > 0 { "\u{feff}" } else { "" };
                let bytes = encoded(&format!("{mark}{}\r\n", written[number]));
                for part in bytes.chunks(random.usize(1..=bytes.len())) {
                    file.write_all(part).unwrap();
                    if random.bool() {
                        look(&mut followed);
                    }
                }
                // No follower can see a file that comes and goes between two reads.
                match random.u8(..8) {
                    0 => {
                        (look(&mut followed), fs::rename(&path, folder.path().join(format!("old.{number}"))).unwrap()).1
                    }
                    1 => (look(&mut followed), file.set_len(0).unwrap()).1,
                    _ => {}
                }
            }
            look(&mut followed);
            assert_eq!(read, written, "seed {seed}");
        }
    }
}
