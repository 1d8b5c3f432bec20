//! Prunes the store: old recordings, and the files that tools wrote there when they were given no path.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    time::SystemTime,
};

use clickcast_media::output::{Ownership, Retention, WrittenFolder};
use clickcast_model::{Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    recordings::{self, RecordingStatus, SavedRecording},
    store::{ledger, real, store_folder},
};

/// Remove old recordings, clips, comparisons, orbit sheets and downloads. Without `confirm` it only says which.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct PruneRequest {
    /// Only those older than this many days.
    pub older_than_days: Option<f64>,
    /// Spare this many of the newest of each kind.
    pub keep: Option<usize>,
    /// Really remove them.
    pub confirm: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ArtifactKind {
    Clip,
    Comparison,
    Orbit,
    Download,
}

/// A file or folder in the store that is no recording.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Artifact {
    /// Its path within the store.
    pub id: String,
    pub kind: ArtifactKind,
    pub bytes: u64,
    pub path: PathBuf,
    #[serde(skip)]
    modified: SystemTime,
}

/// What was removed, or would be.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Pruned {
    pub recordings: Vec<SavedRecording>,
    pub artifacts: Vec<Artifact>,
}

/// The timestamp format of a generated name, with 0 for each digit.
const TIME_SHAPE: &str = "0000-00-00T00-00-00.000Z";

impl ArtifactKind {
    const ALL: [Self; 4] = [Self::Clip, Self::Comparison, Self::Orbit, Self::Download];

    pub fn folder(self) -> PathBuf {
        store_folder().join(format!("{self}s"))
    }

    fn name_at(self, time: &str) -> String {
        if self == Self::Clip { format!("clip-{}.mp4", time.replace('.', "-")) } else { time.into() }
    }

    /// A new path in the store, named after the current time.
    pub fn new_path(self) -> PathBuf {
        let now = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        self.folder().join(self.name_at(&now.replace(':', "-")))
    }

    fn is_generated_name(self, name: &str) -> bool {
        let shape = |text: &str| text.replace(|letter: char| letter.is_ascii_digit(), "0");
        shape(name) == shape(&self.name_at(TIME_SHAPE))
    }

    /// The size of the artifact at `path`. `None` if it is not ours, or was saved there on purpose.
    fn prunable_bytes(self, path: &Path, name: &str) -> Option<u64> {
        let found = path.symlink_metadata().ok()?;
        if matches!(self, Self::Comparison | Self::Orbit) {
            let is_generated = found.is_dir() && self.is_generated_name(name);
            return if is_generated { WrittenFolder::open(path).map(|folder| folder.bytes()) } else { None };
        }
        let is_prunable = found.is_file()
            && match ledger().ownership(&real(path)?) {
                Ownership::Ours(retention) => retention == Retention::Prunable,
                Ownership::Changed => false,
                // The ledger may have been lost or moved. A download's name says nothing of who made it.
                Ownership::Unknown => self == Self::Clip && self.is_generated_name(name),
            };
        is_prunable.then_some(found.len())
    }

    /// Lists the prunable artifacts of this kind, newest first.
    fn list(self) -> Vec<Artifact> {
        let artifact = |entry: fs::DirEntry| {
            let (path, name) = (entry.path(), entry.file_name().into_string().ok()?);
            let (bytes, modified) = (self.prunable_bytes(&path, &name)?, entry.metadata().ok()?.modified().ok()?);
            Some(Artifact { id: format!("{self}s/{name}"), kind: self, bytes, path, modified })
        };
        let mut all: Vec<_> =
            fs::read_dir(self.folder()).into_iter().flatten().flatten().filter_map(artifact).collect();
        all.sort_by(|a, b| (b.modified, &b.id).cmp(&(a.modified, &a.id)));
        all
    }
}

impl Artifact {
    fn remove(&self) -> Result<()> {
        let removed = match self.kind {
            ArtifactKind::Clip | ArtifactKind::Download => fs::remove_file(&self.path),
            ArtifactKind::Comparison | ArtifactKind::Orbit => {
                WrittenFolder::open(&self.path).map_or(Ok(()), WrittenFolder::remove)
            }
        };
        match removed {
            // Not found: another process removed it first.
            Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::io("remove", &self.path, cause)),
            _ => Ok(()),
        }
    }
}

pub fn prune(&PruneRequest { older_than_days, keep, confirm }: &PruneRequest) -> Result<Pruned> {
    if (older_than_days.is_none() && keep.is_none()) || older_than_days.is_some_and(|days| days < 0.0) {
        return Err(Error::invalid("say which recordings to prune")
            .hint("Give an age in days, or how many of the newest to keep."));
    }
    let keep = keep.unwrap_or_default();
    let is_old = |time: SystemTime| {
        older_than_days.is_none_or(|days| time.elapsed().unwrap_or_default().as_secs_f64() >= days * 86_400.0)
    };
    let ended = recordings::list().into_iter().filter(|kept| kept.status != RecordingStatus::Recording);
    let surplus = ArtifactKind::ALL.into_iter().flat_map(|kind| kind.list().into_iter().skip(keep));
    let pruned = Pruned {
        recordings: ended.skip(keep).filter(|kept| is_old(kept.began)).collect(),
        artifacts: surplus.filter(|artifact| is_old(artifact.modified)).collect(),
    };
    if confirm {
        recordings::sweep_deleted();
        pruned.recordings.iter().try_for_each(|kept| recordings::remove(&kept.id))?;
        pruned.artifacts.iter().try_for_each(Artifact::remove)?;
        ledger().forget_missing();
    }
    Ok(pruned)
}
