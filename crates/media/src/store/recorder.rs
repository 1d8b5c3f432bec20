//! Taking frames and events from a source that must never wait.

use std::{
    fs,
    path::Path,
    sync::{Arc, Weak, mpsc},
};

use clickcast_model::{Error, Result, timeline::Event};
use parking_lot::Mutex;

use super::{
    Bounds, Meta, Recording,
    backlog::{Backlog, Item},
    record,
    writer::Writer,
};
use crate::{Picture, picture::checked_len, worker::Worker};

/// Writes one recording. It ends on `finish`, or when the last clone is dropped.
#[derive(Clone)]
pub struct Recorder(Arc<Shared>);

struct Shared {
    recording: Recording,
    until: f64,
    /// A count of readers: each snapshot holds a clone, and no segment is removed while one does.
    readers: Arc<()>,
    /// Weak, because the thread that drains the backlog owns the writer.
    writer: Weak<Mutex<Writer>>,
    inbox: Mutex<Option<mpsc::Sender<Item>>>,
    workers: Mutex<Workers>,
}

struct Workers {
    running: Vec<Worker<()>>,
    outcome: Result<()>,
}

impl Recorder {
    /// Starts an unbounded recording. `dir` must be new or empty.
    pub fn create(dir: &Path, meta: Meta) -> Result<Self> {
        Self::bounded(dir, meta, Bounds::default())
    }

    /// Starts a recording with limits. A rolling one cannot be read with `follow`; use `snapshot`.
    pub fn bounded(dir: &Path, meta: Meta, bounds: Bounds) -> Result<Self> {
        checked_len(meta.canvas())?;
        make_private_folder(dir)?;
        record::write_manifest(dir, meta)?;
        let recording = Recording::empty(dir, meta);
        let readers = Arc::new(());
        let owned = Arc::new(Mutex::new(Writer::new(recording.clone(), bounds.rolling, Arc::downgrade(&readers))?));
        let writer = Arc::downgrade(&owned);
        let backlog = Arc::new(Backlog::new(dir));
        let (inbox, arrivals) = mpsc::channel();

        // Two threads, so that frames move to disk as fast as they come, however slow decoding is.
        let waiting = Arc::clone(&backlog);
        let intake = Worker::spawn("intake", move || {
            let outcome = arrivals.into_iter().try_for_each(|item| waiting.push(item));
            waiting.close();
            outcome
        })?;
        let store = Worker::spawn("store", move || write_all(&Draining(backlog), &owned))?;
        // The store's failure comes first, since it causes one in the intake.
        let workers = Mutex::new(Workers { running: vec![store, intake], outcome: Ok(()) });
        Ok(Self(Arc::new(Shared {
            recording,
            until: bounds.until.unwrap_or(f64::INFINITY),
            readers,
            writer,
            inbox: Mutex::new(Some(inbox)),
            workers,
        })))
    }

    /// Queues a PNG frame without blocking. Frames may come a little out of order, and in any size.
    pub fn push_png(&self, time: f64, png: Vec<u8>) {
        if time.is_finite() && time <= self.0.until {
            self.send(Item::Frame { time, png });
        }
    }

    /// Whether raw frames are within their disk budget. While they are not, the caller holds them back.
    pub fn has_room(&self, time: f64) -> bool {
        self.0.writer.upgrade().is_none_or(|writer| writer.lock().has_room(time))
    }

    /// Writes a raw frame synchronously, or with `None` notes that the last one is unchanged. Times must rise.
    pub fn write_picture(&self, time: f64, picture: Option<Picture>) -> Result<()> {
        let Some(writer) = self.0.writer.upgrade() else { return self.finish() };
        let mut writer = writer.lock();
        match picture {
            _ if time > self.0.until => Ok(()),
            Some(picture) => writer.picture(time, picture),
            None => writer.unchanged(time),
        }
    }

    /// Queues an event without blocking. Events keep the order in which they were pushed.
    pub fn push_event(&self, event: &Event) {
        if event.time <= self.0.until {
            self.send(Item::Event(Box::new(event.clone())));
        }
    }

    fn send(&self, item: Item) {
        if let Some(inbox) = &*self.0.inbox.lock() {
            // This fails only once writing has failed, which `finish` reports.
            let _ = inbox.send(item);
        }
    }

    /// A reader that sees the recording grow.
    pub fn follow(&self) -> Recording {
        self.0.recording.clone()
    }

    /// Waits until everything pushed so far is on disk, and opens that much. It fails if writing has failed, since
    /// stale frames would pass for current ones.
    pub fn snapshot(&self) -> Result<Recording> {
        let (marker, reached) = mpsc::channel();
        self.send(Item::Marker(marker));
        if reached.recv().is_err() {
            self.finish()?;
        }
        Recording::open_pinned(self.0.recording.dir(), Some(self.0.readers.clone()))
    }

    /// Waits until everything pushed is on disk. Later pushes are ignored.
    pub fn finish(&self) -> Result<()> {
        self.0.inbox.lock().take();
        let Workers { running, outcome } = &mut *self.0.workers.lock();
        for worker in running.drain(..) {
            *outcome = outcome.clone().and(worker.join());
        }
        outcome.clone()
    }
}

/// Discards the backlog when dropped, so that nobody is left waiting on it however writing ends.
struct Draining(Arc<Backlog>);

impl Drop for Draining {
    fn drop(&mut self) {
        self.0.discard();
    }
}

fn write_all(Draining(backlog): &Draining, writer: &Mutex<Writer>) -> Result<()> {
    while let Some(item) = backlog.pop()? {
        match item {
            Item::Frame { time, png } => writer.lock().frame(time, png)?,
            Item::Event(event) => writer.lock().event(&event)?,
            Item::Marker(reached) => reached.send(()).unwrap_or_default(),
        }
    }
    Ok(())
}

pub(super) fn make_private_folder(dir: &Path) -> Result<()> {
    let failed = |cause| Error::io("record into", dir, cause);
    fs::create_dir_all(dir).map_err(failed)?;
    if fs::read_dir(dir).map_err(failed)?.next().is_some() {
        return Err(Error::io("record into", dir, "it already holds files").hint("Choose a new or empty folder."));
    }
    #[cfg(unix)]
    fs::set_permissions(dir, std::os::unix::fs::PermissionsExt::from_mode(0o700)).map_err(failed)?;
    Ok(())
}
