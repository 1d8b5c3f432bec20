//! The recordings that are kept in the store, by id.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    time::SystemTime,
};

use clickcast_media::{
    footage::Footage,
    output::write_file,
    store::{self, Recording},
};
use clickcast_model::{Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::store::{new_entry, store_folder};

const ABOUT: &str = "about.json";
/// The folder, inside a store entry, that holds the recording.
const RECORDING: &str = "recording";
/// The lock file, held while recording. The OS releases it when the process dies.
const LOCK: &str = "lock";
/// An entry is renamed to this prefix and its id before removal, so that no reader finds it half deleted.
const DELETED_PREFIX: &str = ".deleted-";
pub const LABEL_LIMIT: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RecordingStatus {
    Recording,
    Complete,
    /// Its process died. What reached the disk can be read.
    Interrupted,
    Recovered,
}

#[derive(Serialize, Deserialize)]
struct About {
    label: String,
    status: RecordingStatus,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SavedRecording {
    pub id: String,
    pub label: String,
    pub status: RecordingStatus,
    pub seconds: f64,
    pub bytes: u64,
    /// The folder to give to `analyze`, `render` and the like. The id works too.
    pub path: PathBuf,
    #[serde(skip)]
    pub began: SystemTime,
}

/// Note a moment in a recording.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MarkRequest {
    /// What the moment is.
    pub label: String,
    /// A recording's id or folder. Default: every recording that is running.
    pub source: Option<String>,
    /// Seconds into the recording. Default: now.
    pub at: Option<f64>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Marked {
    pub source: String,
    pub time: f64,
}

fn recordings_folder() -> PathBuf {
    store_folder().join("recordings")
}

/// The lock on a store entry that is being recorded into.
pub struct RecordingLock {
    pub id: String,
    label: String,
    lock: File,
}

impl RecordingLock {
    pub fn begin(label: &str) -> Result<Self> {
        sweep_deleted();
        let make = || {
            let folder = new_entry(&recordings_folder(), "")?;
            let lock = File::create_new(folder.path().join(LOCK))?;
            lock.lock()?;
            std::io::Result::Ok((folder, lock))
        };
        let (folder, lock) = make().map_err(|cause| Error::io("keep a recording in", &recordings_folder(), cause))?;
        let id = folder.path().file_name().unwrap_or_default().to_string_lossy().into_owned();
        let keeping = Self { id, label: label.chars().take(LABEL_LIMIT).collect(), lock };
        // An entry is listed only once it has `about.json`, and by then it is locked.
        write_about(folder.path(), &keeping.label, RecordingStatus::Recording)?;
        drop(folder.keep());
        Ok(keeping)
    }

    pub fn folder(&self) -> PathBuf {
        recordings_folder().join(&self.id).join(RECORDING)
    }

    pub fn complete(self) -> Result<SavedRecording> {
        write_about(&recordings_folder().join(&self.id), &self.label, RecordingStatus::Complete)?;
        // Read the entry before unlocking, since a prune may then remove it at once.
        let kept = get(&self.id).map(|kept| SavedRecording { status: RecordingStatus::Complete, ..kept });
        // Closing the file would not release the lock while a child process that is being spawned shares it.
        self.lock.unlock().ok();
        kept
    }

    /// Removes the entry, for a recording that never began or is not to be kept.
    pub fn abandon(self) {
        let Self { id, lock, .. } = self;
        drop(lock);
        remove(&id).ok();
    }
}

fn write_about(entry: &Path, label: &str, status: RecordingStatus) -> Result<()> {
    let about = About { label: label.into(), status };
    write_file(&entry.join(ABOUT), &serde_json::to_vec_pretty(&about).map_err(Error::internal)?)
}

/// The folder of the entry with this id. An id must be one plain name, so it cannot lead out of the store.
fn entry_of(id: &str) -> Option<PathBuf> {
    let is_name = !id.is_empty() && id.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-');
    let entry = recordings_folder().join(id);
    let is_linked = || entry.is_symlink() || entry.join(RECORDING).is_symlink();
    (is_name && !is_linked() && entry.join(ABOUT).is_file()).then_some(entry)
}

fn is_locked(entry: &Path) -> bool {
    File::open(entry.join(LOCK)).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

pub fn get(id: &str) -> Result<SavedRecording> {
    let missing =
        || Error::invalid(format!("there is no recording {id:?}")).hint("`clickcast recordings` lists the kept ones.");
    let entry = entry_of(id).ok_or_else(missing)?;
    let running = is_locked(&entry);
    let about = fs::read(entry.join(ABOUT)).ok().and_then(|json| serde_json::from_slice(&json).ok());
    let About { label, status } = about.unwrap_or(About { label: String::new(), status: RecordingStatus::Interrupted });
    let path = entry.join(RECORDING);
    let recording = Recording::open(&path).ok();
    let sizes = fs::read_dir(&path).into_iter().flatten().flatten().filter_map(|file| file.metadata().ok());
    let kept = SavedRecording {
        id: id.into(),
        label,
        status: match status {
            _ if running => RecordingStatus::Recording,
            RecordingStatus::Recording => RecordingStatus::Interrupted,
            other => other,
        },
        seconds: recording.map_or(0.0, |recording| (recording.seconds() * 100.0).round() / 100.0),
        bytes: sizes.map(|file| file.len()).sum(),
        began: entry.join(LOCK).metadata().and_then(|lock| lock.modified()).unwrap_or_else(|_| SystemTime::now()),
        path,
    };
    // An entry deleted meanwhile would look like the newest, and displace one that a prune should spare.
    entry_of(id).map(|_| kept).ok_or_else(missing)
}

/// Lists the saved recordings, newest first.
pub fn list() -> Vec<SavedRecording> {
    let entries = fs::read_dir(recordings_folder()).into_iter().flatten().flatten();
    let mut kept: Vec<_> = entries.filter_map(|entry| get(entry.file_name().to_str()?).ok()).collect();
    kept.sort_by(|a, b| (b.began, &b.id).cmp(&(a.began, &a.id)));
    kept
}

/// Holds a locked file for each recording that runs outside the store. The file has that recording's path.
fn outside_folder() -> PathBuf {
    store_folder().join(".running")
}

/// Lists a folder outside the store among the running recordings, until the result is dropped.
pub fn announce(folder: &Path) -> std::io::Result<impl Sized + use<>> {
    let entry = new_entry(&outside_folder(), "")?;
    let lock = File::create_new(entry.path().join(LOCK))?;
    lock.lock()?;
    fs::write(entry.path().join(RECORDING), std::path::absolute(folder)?.to_string_lossy().as_bytes())?;
    Ok((lock, entry))
}

/// The id or the folder of each recording that is running, newest first. It opens none of them.
pub fn running() -> Vec<String> {
    let entries =
        |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| is_locked(&entry.path()));
    let ids = entries(recordings_folder())
        .flat_map(|entry| entry.file_name().into_string())
        .filter(|id| entry_of(id).is_some());
    let mut ids: Vec<_> = ids.collect();
    ids.sort_by(|a, b| b.cmp(a));
    ids.extend(entries(outside_folder()).flat_map(|entry| fs::read_to_string(entry.path().join(RECORDING))));
    ids
}

/// The folder of a kept recording, if `source` is the id of one.
pub fn folder_of(source: &str) -> Option<PathBuf> {
    entry_of(source).map(|entry| entry.join(RECORDING))
}

/// Opens the footage of `source`: a path, or a saved recording's id.
pub fn footage(source: &str) -> Result<Footage> {
    Footage::open(&folder_of(source).filter(|_| !Path::new(source).exists()).unwrap_or(source.into()))
}

fn stopped(id: &str) -> Result<SavedRecording> {
    let kept = get(id)?;
    if kept.status == RecordingStatus::Recording {
        return Err(Error::invalid(format!("{id} is still being recorded")).hint("Stop it first."));
    }
    Ok(kept)
}

pub fn delete(id: &str) -> Result<SavedRecording> {
    let kept = stopped(id)?;
    remove(id)?;
    Ok(kept)
}

/// The path of a running recording's preview clip.
pub fn preview_path(id: &str) -> PathBuf {
    store_folder().join("previews").join(format!("{id}.mp4"))
}

pub fn remove(id: &str) -> Result<()> {
    let (entry, deleted) = (recordings_folder().join(id), recordings_folder().join(format!("{DELETED_PREFIX}{id}")));
    fs::remove_file(preview_path(id)).ok();
    // The rename can fail on a full disk.
    let doomed = if fs::rename(&entry, &deleted).is_ok() { &deleted } else { &entry };
    match fs::remove_dir_all(doomed) {
        // Not found: another process removed it first.
        Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => Err(Error::io("remove", &entry, cause)),
        _ => Ok(()),
    }
}

/// Finishes the removals that a killed process began.
pub fn sweep_deleted() {
    for entry in fs::read_dir(recordings_folder()).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(DELETED_PREFIX) {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}

/// Checks that an interrupted recording reads to its end, and marks it as whole.
pub fn recover(id: &str) -> Result<SavedRecording> {
    let kept = stopped(id)?;
    if kept.status == RecordingStatus::Interrupted {
        store::tidy(&kept.path)?;
        write_about(&recordings_folder().join(id), &kept.label, RecordingStatus::Recovered)?;
    }
    get(id)
}

pub fn check_label(label: &str) -> Result<()> {
    if label.trim().is_empty() || label.chars().count() > LABEL_LIMIT {
        return Err(Error::invalid(format!("a mark needs a label of up to {LABEL_LIMIT} characters")));
    }
    Ok(())
}

pub fn mark(MarkRequest { label, source, at }: &MarkRequest) -> Result<Vec<Marked>> {
    check_label(label)?;
    let running = running();
    let sources = source.clone().map_or(running.clone(), |source| vec![source]);
    if sources.is_empty() {
        return Err(Error::invalid("no recording is running")
            .hint("Start one, or name one with --source, as for a folder given to --save-recording."));
    }
    let label = clickcast_model::redact::Redactor::default().text(label);
    let add = |source: String| {
        let folder = folder_of(&source).unwrap_or(source.clone().into());
        let end = Recording::open(&folder)?.end();
        match at {
            None if !running.contains(&source) && folder_of(&source).is_some() => {
                Err(Error::invalid(format!("{source} has ended")).hint("Give the mark a time."))
            }
            Some(at) if *at < 0.0 || (*at > end && !running.contains(&source)) => {
                Err(Error::invalid(format!("the time must be from 0 to {end:.2} seconds")))
            }
            _ => Ok(Marked { time: store::add_mark(&folder, &label, *at)?, source }),
        }
    };
    sources.into_iter().map(add).collect()
}
