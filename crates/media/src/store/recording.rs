//! Reading a recording, finished or not.

use std::{
    fs::{self, File},
    io::{self, BufReader, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    sync::Arc,
};

use clickcast_model::{Error, Result, geometry::Size, timeline::Event};
use parking_lot::{Condvar, Mutex};

use super::{
    Meta, Playback, marks,
    record::{self, Entry, HEADER_LEN, Header, Kind},
};
use crate::tiles::Tiles;

/// A reader of a recording. Frames are numbered from 0 in order of time, and each differs from the one before.
#[derive(Clone)]
pub struct Recording(Arc<Shared>);

struct Shared {
    dir: PathBuf,
    meta: Meta,
    index: Mutex<Index>,
    grew: Condvar,
}

#[derive(Default)]
struct Index {
    frames: Vec<Entry>,
    events: Vec<Entry>,
    /// Marks that were added from outside the recording process.
    marks: Vec<Event>,
    jpeg_frames: usize,
    complete: bool,
    /// Keeps a rolling recording from removing what is indexed here.
    _pin: Option<Arc<()>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FrameInfo {
    /// Seconds since the recording began.
    pub time: f64,
    pub size: Size,
    /// Whether it is all one colour.
    pub blank: bool,
}

/// Where the records of a segment stop.
enum Ending {
    Whole,
    Cut(u64),
    Damaged(u64),
}

fn damaged_at(segment: &Path, offset: u64) -> Error {
    Error::invalid(format!("{} is damaged at byte {offset}", segment.display()))
        .hint("Remove that file to read the rest of the recording.")
}

impl Recording {
    /// Opens what is in `dir` now. Of a recording that was cut short, every whole record is there.
    pub fn open(dir: &Path) -> Result<Self> {
        Self::open_pinned(dir, None)
    }

    pub(super) fn open_pinned(dir: &Path, pin: Option<Arc<()>>) -> Result<Self> {
        let recording = Self::empty(dir, record::read_manifest(dir)?);
        *recording.0.index.lock() = Index { marks: marks::read(dir), _pin: pin, ..Index::default() };
        let files = fs::read_dir(dir).map_err(|cause| Error::io("read", dir, cause))?;
        let mut segments: Vec<_> =
            files.filter_map(|file| record::segment_number(file.ok()?.file_name().to_str()?)).collect();
        segments.sort_unstable();
        for &segment in &segments {
            let path = record::segment_path(dir, segment);
            match recording.scan(&path, segment) {
                // A rolling recording has just removed this segment.
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
                Err(cause) => return Err(Error::io("read", &path, cause)),
                Ok(Ending::Whole) => {}
                Ok(Ending::Cut(_)) if Some(&segment) == segments.last() => {}
                // Fail: without the lost records, the page would seem to have stood still.
                Ok(Ending::Cut(offset) | Ending::Damaged(offset)) => return Err(damaged_at(&path, offset)),
            }
        }
        recording.close();
        Ok(recording)
    }

    fn scan(&self, path: &Path, segment: u32) -> io::Result<Ending> {
        let file = File::open(path)?;
        let len = file.metadata()?.len();
        let mut file = BufReader::new(file);
        let mut start = 0;
        while start + HEADER_LEN as u64 <= len {
            let mut bytes = [0; HEADER_LEN];
            file.read_exact(&mut bytes)?;
            let offset = start + HEADER_LEN as u64;
            let header = match Header::parse(&bytes) {
                Some(header) if offset + u64::from(header.body_len) <= len => header,
                // A loss of power can leave zeros in place of the end.
                None if !bytes.ends_with(&[0; 4]) => return Ok(Ending::Damaged(start)),
                _ => break,
            };
            self.add(Entry { header, segment, offset });
            file.seek_relative(header.body_len.into())?;
            start = offset + u64::from(header.body_len);
        }
        Ok(if start == len { Ending::Whole } else { Ending::Cut(start) })
    }

    pub fn meta(&self) -> Meta {
        self.0.meta
    }

    /// Whether every frame is exactly what was on screen.
    pub fn is_lossless(&self) -> bool {
        !self.0.meta.lossy && self.0.index.lock().jpeg_frames == 0
    }

    pub fn is_mostly_jpeg(&self) -> bool {
        let index = self.0.index.lock();
        index.jpeg_frames * 2 > index.frames.len()
    }

    pub fn frame_count(&self) -> usize {
        self.0.index.lock().frames.len()
    }

    pub fn frame(&self, index: usize) -> Result<FrameInfo> {
        let Header { time, size, blank, .. } = self.entry(index)?.header;
        Ok(FrameInfo { time, size, blank })
    }

    /// The frame that was on screen at `time`, if there was one yet.
    pub fn frame_at(&self, time: f64) -> Option<usize> {
        self.0.index.lock().frames.partition_point(|frame| frame.header.time <= time).checked_sub(1)
    }

    /// The tiles in which a frame differs from the one before. No pixels are decoded.
    pub fn changes(&self, index: usize) -> Result<Tiles> {
        let entry = self.entry(index)?;
        Ok(Tiles::from_bytes(entry.header.size, &self.read(entry, Tiles::byte_len(entry.header.size))?))
    }

    pub fn playback(&self) -> Playback {
        Playback::new(self.clone())
    }

    /// The events in the order of writing. While the recording goes on, this waits for the next one.
    pub fn events(&self) -> impl Iterator<Item = Result<Event>> {
        let marks = self.0.index.lock().marks.clone();
        let written = (0..).map_while(|position| {
            let mut index = self.0.index.lock();
            self.0.grew.wait_while(&mut index, |index| position >= index.events.len() && !index.complete);
            let entry = *index.events.get(position)?;
            drop(index);
            Some(self.body(entry).and_then(|json| serde_json::from_slice(&json).map_err(|_| self.damaged(entry))))
        });
        written.chain(marks.into_iter().map(Ok))
    }

    /// The time of its last frame or event.
    pub fn end(&self) -> f64 {
        let index = self.0.index.lock();
        index.frames.last().into_iter().chain(&index.events).map(|entry| entry.header.time).fold(0.0, f64::max)
    }

    /// The recording's length, from its first frame.
    pub fn seconds(&self) -> f64 {
        self.frame(0).map_or(0.0, |first| self.end() - first.time)
    }

    /// Whether a rolling recording has removed its first segment.
    pub fn has_rolled(&self) -> bool {
        !record::segment_path(self.dir(), 0).exists()
    }

    /// Copies the recording to `dir`, which must be new or empty.
    pub fn copy_to(&self, dir: &Path) -> Result<()> {
        super::recorder::make_private_folder(dir)?;
        let index = self.0.index.lock();
        let segments: std::collections::BTreeSet<_> =
            index.frames.iter().chain(&index.events).map(|entry| entry.segment).collect();
        for segment in segments {
            let to = record::segment_path(dir, segment);
            fs::copy(record::segment_path(self.dir(), segment), &to).map_err(|cause| Error::io("write", &to, cause))?;
        }
        record::write_manifest(dir, self.meta())
    }

    pub(super) fn empty(dir: &Path, meta: Meta) -> Self {
        Self(Arc::new(Shared { dir: dir.into(), meta, index: Mutex::default(), grew: Condvar::new() }))
    }

    pub(super) fn dir(&self) -> &Path {
        &self.0.dir
    }

    pub(super) fn add(&self, entry: Entry) {
        let mut index = self.0.index.lock();
        if entry.header.kind == Kind::Event {
            index.events.push(entry);
            self.0.grew.notify_all();
        } else {
            index.jpeg_frames += usize::from(entry.header.kind == Kind::Jpeg);
            index.frames.push(entry);
        }
    }

    pub(super) fn close(&self) {
        self.0.index.lock().complete = true;
        self.0.grew.notify_all();
    }

    pub(super) fn entry(&self, index: usize) -> Result<Entry> {
        let frames = &self.0.index.lock().frames;
        let missing = || Error::invalid(format!("there is no frame {index}: the recording has {}", frames.len()));
        frames.get(index).copied().ok_or_else(missing)
    }

    pub(super) fn body(&self, entry: Entry) -> Result<Vec<u8>> {
        let body = self.read(entry, entry.header.body_len as usize)?;
        if crc32fast::hash(&body) == entry.header.body_checksum { Ok(body) } else { Err(self.damaged(entry)) }
    }

    pub(super) fn damaged(&self, entry: Entry) -> Error {
        damaged_at(&record::segment_path(self.dir(), entry.segment), entry.offset)
    }

    fn read(&self, entry: Entry, len: usize) -> Result<Vec<u8>> {
        let path = record::segment_path(self.dir(), entry.segment);
        let mut bytes = vec![0; len];
        File::open(&path)
            .and_then(|mut file| file.seek(SeekFrom::Start(entry.offset)).and_then(|_| file.read_exact(&mut bytes)))
            .map_err(|cause| Error::io("read", &path, cause))?;
        Ok(bytes)
    }
}

/// Checks that what a killed process left reads to its end, and removes the frames that were still queued.
pub fn tidy(dir: &Path) -> Result<()> {
    let recording = Recording::open(dir)?;
    recording.events().try_for_each(|event| event.map(drop))?;
    let mut playback = recording.playback();
    (0..recording.frame_count()).try_for_each(|index| playback.seek(index).map(drop))?;
    for file in fs::read_dir(dir).into_iter().flatten().flatten() {
        if file.file_name().to_string_lossy().starts_with(super::backlog::WAITING_PREFIX) {
            fs::remove_file(file.path()).map_err(|cause| Error::io("remove", &file.path(), cause))?;
        }
    }
    Ok(())
}
