//! A folder with a PNG for every tick, and `frames.json` to list them.

use std::path::Path;

use clickcast_model::{Error, Result, settings::ReelSettings};
use serde::Serialize;

use super::{Encoder, Frame};
use crate::output::{StagedFolder, Whole};

pub struct Frames {
    folder: StagedFolder,
    manifest: Manifest,
    /// How many steps have begun. Unlike a step's index, it never repeats.
    runs: usize,
}

#[derive(Serialize)]
struct Manifest {
    fps: u32,
    count: usize,
    frames: Vec<Listed>,
}

#[derive(Serialize)]
struct Listed {
    path: String,
    step_index: usize,
    sub_index: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    cursor_xy: Option<[i64; 2]>,
}

impl Frames {
    pub fn new(out: &Path, settings: &ReelSettings) -> Result<Self> {
        let manifest = Manifest { fps: settings.fps, count: 0, frames: Vec::new() };
        Ok(Self { folder: StagedFolder::new(out)?, manifest, runs: 0 })
    }
}

impl Encoder for Frames {
    fn add(&mut self, frame: &Frame) -> Result<()> {
        for tick in 0..frame.ticks {
            let before = self.manifest.frames.last();
            let sub_index =
                before.filter(|last| last.step_index == frame.note.step).map_or(0, |last| last.sub_index + 1);
            self.runs += usize::from(sub_index == 0);
            let path = format!("frame-{:04}-{sub_index:03}.png", self.runs - 1);
            match before.filter(|_| tick > 0) {
                Some(same) => self.folder.repeat(&same.path, &path)?,
                None => self.folder.write(&path, &frame.picture.to_png()?)?,
            }
            let cursor_xy = frame.note.cursor.map(|at| [at.x.round() as i64, at.y.round() as i64]);
            self.manifest.frames.push(Listed { path, step_index: frame.note.step, sub_index, cursor_xy });
            self.manifest.count += 1;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<Whole> {
        self.folder.write("frames.json", &serde_json::to_vec_pretty(&self.manifest).map_err(Error::internal)?)?;
        self.folder.finish()
    }
}
