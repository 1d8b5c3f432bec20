//! The queue of frames and events to write. It sorts frames by time, and spills to disk to bound memory.

use std::{
    collections::{BTreeMap, VecDeque},
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::mpsc,
    time::{Duration, Instant},
};

use clickcast_model::{
    Error, Result,
    timeline::{Event, EventKind},
};
use parking_lot::{Condvar, Mutex};
use tempfile::TempPath;

/// How long everything waits for earlier frames that are still on their way.
const REORDER_WINDOW: Duration = Duration::from_millis(200);
/// Frames past this many bytes wait on disk.
const MEMORY_BYTES: usize = 16 << 20;

pub const WAITING_PREFIX: &str = "waiting-";

pub enum Item {
    Frame {
        time: f64,
        png: Vec<u8>,
    },
    Event(Box<Event>),
    /// A flush marker, signalled once everything before it has been written.
    Marker(mpsc::Sender<()>),
}

pub struct Backlog {
    dir: PathBuf,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    arrivals: VecDeque<Arrival>,
    /// Queued frames, keyed by their time in nanoseconds and then by order of arrival.
    frames: BTreeMap<(i64, u64), (f64, Png)>,
    frames_seen: u64,
    bytes_in_memory: usize,
    closed: bool,
}

struct Arrival {
    due: Instant,
    /// Frames up to this time are written before this item.
    releases: f64,
    item: Option<Item>,
}

enum Png {
    InMemory(Vec<u8>),
    OnDisk(TempPath),
}

impl Backlog {
    pub fn new(dir: &Path) -> Self {
        Self { dir: dir.into(), state: Mutex::default(), changed: Condvar::new() }
    }

    pub fn push(&self, item: Item) -> Result<()> {
        let due = Instant::now() + REORDER_WINDOW;
        let arrival = match item {
            Item::Frame { time, png } => {
                self.keep(time, png)?;
                Arrival { due, releases: time, item: None }
            }
            // A step's event is written after all of its frames, so that readers can count on them.
            Item::Event(ref event) => match event.kind {
                EventKind::Step { end, .. } => Arrival { due, releases: end, item: Some(item) },
                _ => Arrival { due, releases: f64::NEG_INFINITY, item: Some(item) },
            },
            Item::Marker(_) => Arrival { due, releases: f64::NEG_INFINITY, item: Some(item) },
        };
        let mut state = self.state.lock();
        if state.closed {
            return Err(Error::internal("the recording is no longer being written"));
        }
        state.arrivals.push_back(arrival);
        self.changed.notify_one();
        Ok(())
    }

    fn keep(&self, time: f64, png: Vec<u8>) -> Result<()> {
        let fits = self.state.lock().bytes_in_memory + png.len() <= MEMORY_BYTES;
        let (bytes, png) = if fits { (png.len(), Png::InMemory(png)) } else { (0, Png::OnDisk(self.spill(&png)?)) };
        let mut state = self.state.lock();
        state.bytes_in_memory += bytes;
        state.frames_seen += 1;
        let key = ((time * 1e9) as i64, state.frames_seen);
        state.frames.insert(key, (time, png));
        Ok(())
    }

    fn spill(&self, png: &[u8]) -> Result<TempPath> {
        tempfile::NamedTempFile::with_prefix_in(WAITING_PREFIX, &self.dir)
            .and_then(|mut file| file.write_all(png).map(|()| file.into_temp_path()))
            .map_err(|cause| Error::io("write a frame in", &self.dir, cause))
    }

    /// Ends the input, so that queued items are written without waiting for the reorder window.
    pub fn close(&self) {
        self.state.lock().closed = true;
        self.changed.notify_one();
    }

    /// Drops everything queued, and releases whoever waits for a marker.
    pub fn discard(&self) {
        *self.state.lock() = State { closed: true, ..State::default() };
    }

    /// Waits for the next item to write. `None` once the backlog is closed and empty.
    pub fn pop(&self) -> Result<Option<Item>> {
        let mut state = self.state.lock();
        loop {
            let Some(&Arrival { due, releases, .. }) = state.arrivals.front() else {
                if state.closed {
                    return Ok(None);
                }
                self.changed.wait(&mut state);
                continue;
            };
            if !state.closed && Instant::now() < due {
                self.changed.wait_until(&mut state, due);
            } else if let Some(first) = state.frames.first_entry().filter(|first| first.get().0 <= releases) {
                let (time, png) = first.remove();
                let png = match png {
                    Png::InMemory(png) => {
                        state.bytes_in_memory -= png.len();
                        png
                    }
                    Png::OnDisk(path) => {
                        drop(state);
                        fs::read(&path).map_err(|cause| Error::io("read", &path, cause))?
                    }
                };
                return Ok(Some(Item::Frame { time, png }));
            } else if let Some(item) = state.arrivals.pop_front().and_then(|arrival| arrival.item) {
                return Ok(Some(item));
            }
        }
    }
}
