//! Reviews on disk. Each is a folder in the store, with its state and its pictures.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use clickcast_files::{
    input::read_text,
    store::{new_entry, store_folder},
};
use clickcast_media::output::write_file;
use clickcast_model::{Error, Result, redact::Redactor};

use super::{Evidence, Review, words};
use crate::evidence::Exhibit;

const STATE: &str = "review.json";
const LOCK: &str = "lock";
/// A picture that takes more than this as a PNG is kept as a JPEG.
const LOSSLESS_BYTES: usize = 200_000;
const SUGGESTED: usize = 5;

fn reviews_folder() -> PathBuf {
    store_folder().join("reviews")
}

/// Whether a name is one path component, which cannot lead out of its folder.
fn is_plain_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter))
}

fn read_state(folder: &Path) -> Result<Review> {
    let path = folder.join(STATE);
    serde_json::from_str(&read_text(&path, 4)?.unwrap_or_default())
        .map_err(|cause| Error::io("read", &path, cause).hint("The review is damaged. Start a new one."))
}

/// The stored reviews, newest first.
pub fn list() -> Vec<Review> {
    let entries = fs::read_dir(reviews_folder()).into_iter().flatten().flatten();
    let mut reviews: Vec<_> = entries.filter_map(|entry| read_state(&entry.path()).ok()).collect();
    reviews.sort_by(|a, b| b.id.cmp(&a.id));
    reviews
}

/// A review's folder. It is locked, so that servers which share a store do not lose each other's findings.
pub struct Folder {
    id: String,
    path: PathBuf,
    _lock: File,
}

impl Folder {
    pub(super) fn create() -> Result<Self> {
        let folder = new_entry(&reviews_folder(), "review-");
        Self::lock(folder.map_err(|cause| Error::io("keep a review in", &reviews_folder(), cause))?.keep())
    }

    pub fn open(id: &str) -> Result<Self> {
        let path = reviews_folder().join(id);
        if !is_plain_name(id) || path.is_symlink() || !path.join(STATE).is_file() {
            let newest: Vec<_> = list().iter().take(SUGGESTED).map(words::listed).collect();
            let hint = match newest.is_empty() {
                true => "start_review begins one.".into(),
                false => format!("The newest are:\n{}", newest.join("\n")),
            };
            return Err(Error::invalid(format!("there is no review {id:?}")).hint(hint));
        }
        Self::lock(path)
    }

    fn lock(path: PathBuf) -> Result<Self> {
        let lock = File::options().create(true).append(true).read(true).open(path.join(LOCK));
        let lock = lock.and_then(|lock| lock.lock().map(|()| lock)).map_err(|cause| Error::io("lock", &path, cause))?;
        Ok(Self { id: path.file_name().unwrap_or_default().to_string_lossy().into_owned(), path, _lock: lock })
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn load(&self) -> Result<Review> {
        read_state(&self.path)
    }

    pub fn save(&self, review: &mut Review, redactor: &Redactor) -> Result<()> {
        review.redact(redactor);
        write_file(&self.path.join(STATE), &serde_json::to_vec_pretty(review).map_err(Error::internal)?)
    }

    pub fn report_folder(&self) -> PathBuf {
        self.path.join("report")
    }

    pub fn delete(self) -> Result<()> {
        fs::remove_dir_all(&self.path).map_err(|cause| Error::io("remove", &self.path, cause))
    }

    /// Saves a picture under a new name, so that the saved state stays valid until it is replaced.
    pub(super) fn keep(&self, stem: &str, Exhibit { caption, picture }: &Exhibit) -> Result<Evidence> {
        let png = picture.to_png()?;
        let (bytes, extension) = if png.len() <= LOSSLESS_BYTES { (png, "png") } else { (picture.to_jpeg(88)?, "jpg") };
        let (mut file, mut number) = (format!("{stem}.{extension}"), 1);
        while self.path.join(&file).exists() {
            number += 1;
            file = format!("{stem}-{number}.{extension}");
        }
        write_file(&self.path.join(&file), &bytes)?;
        Ok(Evidence { file, caption: caption.trim_end_matches(':').into() })
    }

    fn path_of(&self, evidence: &Evidence) -> Option<PathBuf> {
        Some(self.path.join(&evidence.file)).filter(|path| is_plain_name(&evidence.file) && !path.is_symlink())
    }

    /// A picture's bytes. `None` if the file was removed.
    pub(super) fn picture(&self, evidence: &Evidence) -> Option<Vec<u8>> {
        fs::read(self.path_of(evidence)?).ok()
    }

    pub(super) fn discard(&self, evidence: &Evidence) {
        if let Some(path) = self.path_of(evidence) {
            fs::remove_file(path).ok();
        }
    }
}
