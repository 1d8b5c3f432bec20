use std::{fs, io::Write, path::Path};

use clickcast_media::output::{StagedFile, StagedFolder, check_writable, write_file};

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|f| f.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn run(folder: &Path, names: &[&str]) -> clickcast_model::Result<u64> {
    let mut staged = StagedFolder::new(folder)?;
    names.iter().try_for_each(|name| staged.write(name, b"ours"))?;
    staged.commit()
}

#[test]
fn a_file_is_replaced_only_on_commit() {
    let root = tempfile::tempdir().unwrap();
    let path = root.path().join("a/b/out.txt");
    write_file(&path, b"old").unwrap();
    StagedFile::new(&path).unwrap().write_all(b"abandoned").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"old");
    write_file(&path, b"new").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
    assert_eq!(names(path.parent().unwrap()), ["out.txt"]);
}

#[test]
fn a_folder_loses_only_our_own_unedited_files() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path();
    run(folder, &["kept.png", "stale.png", "edited.png"]).unwrap();
    fs::write(folder.join("edited.png"), "mine").unwrap();
    fs::write(folder.join("notes.txt"), "mine").unwrap();
    assert_eq!(run(folder, &["kept.png", "new.png"]).unwrap(), 8);
    let expected = [".clickcast-files.json", "edited.png", "kept.png", "new.png", "notes.txt"];
    assert_eq!(names(folder), expected);

    assert!(run(folder, &["other.png", "notes.txt"]).unwrap_err().message.contains("notes.txt is in the way"));
    assert_eq!(names(folder), expected);
    assert_eq!(fs::read(folder.join("notes.txt")).unwrap(), b"mine");
}

#[test]
fn a_commit_that_is_cut_short_leaves_every_file_ours() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path();
    run(folder, &["a.png", "c.png"]).unwrap();
    let mut staged = StagedFolder::new(folder).unwrap();
    ["a.png", "b.png", "c.png"].iter().try_for_each(|name| staged.write(name, b"newer")).unwrap();
    let whole = staged.finish().unwrap();
    fs::create_dir(folder.join("b.png")).unwrap();
    assert!(whole.commit().is_err());
    assert_eq!(["a.png", "c.png"].map(|name| fs::read_to_string(folder.join(name)).unwrap()), ["newer", "ours"]);

    run(folder, &["d.png"]).unwrap();
    assert_eq!(names(folder), [".clickcast-files.json", "b.png", "d.png"]);
}

#[test]
fn no_name_reaches_outside_the_folder() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("out");
    assert!(run(&folder, &["../escaped"]).is_err());
    assert!(!folder.exists());
    fs::write(root.path().join("empty"), "").unwrap();
    write_file(&folder.join(".clickcast-files.json"), br#"{"../empty": [0]}"#).unwrap();
    run(&folder, &["a.png"]).unwrap();
    assert_eq!(names(root.path()), ["empty", "out"]);
}

#[test]
fn an_unusable_path_is_named_before_anything_is_made() {
    let root = tempfile::tempdir().unwrap();
    let file = root.path().join("file");
    fs::write(&file, "").unwrap();
    let refusal = |path: &Path, is_folder| check_writable(path, is_folder).unwrap_err().message;
    assert!(refusal(root.path(), false).contains("it is a folder"));
    assert!(refusal(&file, true).contains("it is a file"));
    assert!(refusal(&file.join("below/out.gif"), false).contains("is a file, not a folder"));
    assert!(refusal(&root.path().join("new/"), false).contains("no file name"));
    check_writable(&root.path().join("new/deep/out.gif"), false).unwrap();
    assert_eq!(names(root.path()), ["file"]);
}
