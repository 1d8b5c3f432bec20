//! The report's folder, which may hold the user's files too.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use clickcast_browser::TempFolder;
use clickcast_media::output::{sweep, write_file};
use clickcast_model::{Error, ErrorCode, Result, patterns};
use regex::Regex;
use serde_json::Value;

pub const INDEX: &str = "index.html";
pub const DIGEST: &str = "digest.md";
/// An index with this tag is ours.
pub const SIGNATURE: &str = r#"<meta name="generator" content="clickcast reporter">"#;
/// Lists the tests' folders, so that the next run removes those and no others.
const MANIFEST: &str = ".clickcast-report.json";
/// No reporter writes one file for this long.
const UNLOCKED_PARTIAL_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

patterns! {
    TEST_FOLDER = r"^[\p{L}\p{N}][\p{L}\p{N}-]*$";
    OUR_FILE = r"^(digest\.md|sheet(-\d+)?\.\w+|reel(-\d+)?\.(gif|webp|mp4|webm)(\.json)?)$";
    FRAMES_FOLDER = r"^reel(-\d+)?\.(gif|webp|mp4)\.frames$";
    OUR_FRAME = r"^(step-\d+\.png|sheet\.jpg|\.clickcast-files\.json)$";
    /// What a killed reporter of an earlier release left. It took no lock, so only its age tells that it is abandoned.
    UNLOCKED_PARTIAL = r"^\.clickcast-reporter-[0-9a-f]{8}-\d+-[0-9a-f]{12}$";
}

/// Removes the last report from `folder`, and notes that the test folders `names` are about to be written.
pub fn prepare(folder: &Path, names: &[&str]) -> Result<()> {
    let (index, digest, manifest) = (folder.join(INDEX), folder.join(DIGEST), folder.join(MANIFEST));
    let foreign = [
        (fs::read(&index).is_ok_and(|page| !String::from_utf8_lossy(&page).contains(SIGNATURE)), &index),
        (digest.exists() && !manifest.exists(), &digest),
        (manifest.is_symlink(), &manifest),
    ];
    if let Some((_, path)) = foreign.iter().find(|(is_foreign, _)| *is_foreign) {
        return Err(Error::new(ErrorCode::Io, format!("{} is not clickcast's", path.display()))
            .hint("Set the reporter's outputFolder to another folder."));
    }
    // The first scratch folder of a process sweeps away those of killed processes.
    drop(TempFolder::new());
    sweep_unlocked(&std::env::temp_dir());
    sweep_unlocked(folder);
    let listed: Vec<Value> = serde_json::from_slice(&fs::read(&manifest).unwrap_or_default()).unwrap_or_default();
    for name in listed.iter().filter_map(Value::as_str).filter(|name| TEST_FOLDER.is_match(name)) {
        remove_ours(&folder.join(name), &OUR_FILE)?;
    }
    write_file(&manifest, Value::from(names).to_string().as_bytes())
}

fn files_named(folder: &Path, pattern: &Regex) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| pattern.is_match(&entry.file_name().to_string_lossy())).map(|entry| entry.path()).collect()
}

fn sweep_unlocked(folder: &Path) {
    for path in files_named(folder, &UNLOCKED_PARTIAL) {
        let age = path.symlink_metadata().ok().and_then(|found| found.modified().ok()?.elapsed().ok());
        if age.is_some_and(|age| age > UNLOCKED_PARTIAL_TIMEOUT) {
            fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).ok();
        }
    }
}

fn remove_ours(folder: &Path, ours: &Regex) -> Result<()> {
    if !folder.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        return Ok(());
    }
    sweep(folder);
    sweep_unlocked(folder);
    for frames in files_named(folder, &FRAMES_FOLDER) {
        remove_ours(&frames, &OUR_FRAME)?;
    }
    for path in files_named(folder, ours) {
        fs::remove_file(&path).map_err(|cause| Error::io("remove", &path, cause))?;
    }
    // It stays if it holds other files.
    fs::remove_dir(folder).ok();
    Ok(())
}

#[cfg(test)]
mod tests {
    use clickcast_media::output::StagedFile;

    use super::*;

    #[test]
    fn the_next_run_removes_what_a_killed_one_left_and_nothing_of_a_live_ones_or_the_users() {
        let report = tempfile::tempdir().unwrap();
        let at = |name: &str| report.path().join(name);
        prepare(report.path(), &["pays", "gone"]).unwrap();
        let live = [INDEX, "pays/digest.md"].map(|name| StagedFile::new(&at(name)).unwrap());
        let old = ".clickcast-reporter-00000000-1-0123456789ab";
        let removed = [
            ".clickcast-partial-abcdefghijkl",
            "pays/.clickcast-partial-abcdefghijkl",
            "gone/reel.gif.frames/.clickcast-partial-abcdefghijkl",
            "gone/reel.gif.frames/step-0000.png",
            "gone/reel.gif",
            old,
        ];
        let kept = ["index.html.1.part", ".clickcast-reporter-notes", ".clickcast-reporter-11111111-1-0123456789ab"];
        for name in removed.iter().chain(&kept) {
            fs::create_dir_all(at(name).parent().unwrap()).unwrap();
            fs::write(at(name), "half").unwrap();
        }
        fs::File::options().write(true).open(at(old)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();

        prepare(report.path(), &[]).unwrap();

        assert!(!removed.iter().any(|name| at(name).exists()) && !at("gone").exists());
        assert!(kept.iter().all(|name| at(name).exists()));
        for file in live {
            file.holding(b"whole").unwrap().commit().unwrap();
        }
    }
}
