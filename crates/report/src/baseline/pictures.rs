//! A baseline's pictures for one platform and engine: lossless WebP files, and an index of what they leave out.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
    sync::Arc,
};

use clickcast_files::input;
use clickcast_media::{
    Picture,
    area::{area_of, box_of},
    compare::{moving::Mask, panels::Panels, pictures::Rules, stills},
    footage::decode_still,
    lossless_webp,
    output::write_file,
};
use clickcast_model::{Error, Result, evidence::PixelBox, patterns};
use serde::{Deserialize, Serialize};

use super::pair_steps;
use crate::{change_report::Pictures, gates::default_rules};

const INDEX: &str = "pictures.json";
const VERSION: u32 = 1;
const MAX_INDEX_MB: u64 = 16;
/// Pixels around what differed between two runs, where it may differ in a third.
const VARYING_MARGIN: usize = 8;
const RECORD_AGAIN: &str =
    "Restore it from version control, fetch it if Git LFS holds it, or record it again with --update.";

patterns! {
    OUR_FILE = r"^step-[0-9]+\.webp$";
}

type Encoded = Arc<Vec<u8>>;

/// A step's picture.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Shot {
    pub title: String,
    /// Steps that look the same share one.
    pub file: String,
    #[serde(skip)]
    pub bytes: Encoded,
    /// What is ignored, or varies.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<PixelBox>,
    /// What keeps moving, and is drawn in one flat colour.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub covered: Vec<PixelBox>,
    /// The patterns whose varying text has a stand-in.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub stand_ins: BTreeSet<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PictureSet {
    version: u32,
    /// Whether the flow ran more than once for them, and so may be run again.
    pub repeatable: bool,
    /// The width of a sample in each font family that the pages ask for.
    pub fonts: BTreeMap<String, u32>,
    pub steps: Vec<Shot>,
}

/// How two pictures of a step compare.
pub struct PixelChange {
    pub regions: Vec<PixelBox>,
    /// What is drawn in the first of them.
    pub elements: Vec<String>,
    pub changed_pct: f64,
    pub left_out_pct: f64,
    panels: Option<(Panels, [Encoded; 2], Vec<PixelBox>)>,
    pub(super) pictures: Option<Pictures>,
}

impl Shot {
    pub fn compare(&self, now: &Self) -> Result<PixelChange> {
        let before = decode_still(&self.bytes).map_err(|error| error.within(&self.file).hint(RECORD_AGAIN))?;
        let after = decode_still(&now.bytes)?;
        let one_sided = [(self, now), (now, self)]
            .into_iter()
            .flat_map(|(own, other)| own.covered.iter().filter(|area| !other.covered.contains(area)));
        let ignore: Vec<_> = self.left_out.iter().chain(&now.left_out).chain(one_sided).copied().collect();
        let unseen = [&ignore[..], &now.covered].concat();
        let left_out_pct = if unseen.is_empty() { 0.0 } else { Mask::of(after.size(), &unseen).percent() };
        let difference = stills::changes(&before, &after, Rules { ignore, ..default_rules() });
        let (regions, changed_pct) = (difference.regions(), difference.changed_percent());
        let panels = (!regions.is_empty())
            .then(|| (Panels { frames: [before, after], difference }, [self.bytes.clone(), now.bytes.clone()], unseen));
        Ok(PixelChange { regions, elements: Vec::new(), changed_pct, left_out_pct, panels, pictures: None })
    }

    /// Leaves out from now on what differed between two runs of the same page.
    pub fn leave_out(&mut self, change: &PixelChange) {
        self.left_out.extend(change.regions.iter().map(|&region| box_of(area_of(region).grown(VARYING_MARGIN))));
    }
}

impl PixelChange {
    /// Frees the decoded frames. With `is_shown`, they are first encoded for the report.
    pub fn finish(&mut self, is_shown: bool) -> Result<()> {
        if let Some((panels, files, unseen)) = self.panels.take().filter(|_| is_shown) {
            self.pictures = Some(Pictures::new(&panels, files.map(Arc::unwrap_or_clone), unseen)?);
        }
        Ok(())
    }
}

impl PictureSet {
    pub fn new(steps: Vec<Shot>) -> Self {
        Self { version: VERSION, repeatable: false, fonts: BTreeMap::new(), steps }
    }

    /// `None` if the folder has no index.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(INDEX);
        let Some(text) = input::read_text(&path, MAX_INDEX_MB)? else { return Ok(None) };
        let mut set: Self = serde_json::from_str(&text).map_err(|cause| {
            let what = if text.contains("\n=======") { "it has a merge conflict".into() } else { cause.to_string() };
            Error::invalid(format!("{}:{}: {what}", path.display(), cause.line())).hint(RECORD_AGAIN)
        })?;
        if set.version != VERSION {
            let cause = format!("its version is {}, and this clickcast reads {VERSION}", set.version);
            return Err(Error::io("read", &path, cause).hint("Upgrade clickcast."));
        }
        for shot in set.steps.iter_mut().filter(|shot| !shot.file.is_empty()) {
            if !OUR_FILE.is_match(&shot.file) {
                return Err(Error::io("read", &path, "it names a file that is no step's picture").hint(RECORD_AGAIN));
            }
            let file = folder.join(&shot.file);
            shot.bytes =
                fs::read(&file).map_err(|cause| Error::io("read", &file, cause.kind()).hint(RECORD_AGAIN))?.into();
            shot.file = file.display().to_string();
        }
        Ok(Some(set))
    }

    /// The picture of each step that has one.
    pub fn of_steps(&self, titles: &[String]) -> Vec<Option<&Shot>> {
        let partners = pair_steps(&self.steps.iter().map(|shot| shot.title.as_str()).collect::<Vec<_>>(), titles);
        partners.into_iter().map(|partner| Some(&self.steps[partner?]).filter(|shot| !shot.bytes.is_empty())).collect()
    }

    /// Writes the set in place of `earlier`, whose pictures stay where they still hold, so that a commit shows only changes.
    /// Gives how many are new, and the greatest percentage of one that is left out.
    pub fn write(mut self, folder: &Path, earlier: Option<&Self>) -> Result<(usize, f64)> {
        let (mut new, mut left_out) = (0, 0.0_f64);
        let titles: Vec<_> = self.steps.iter().map(|shot| shot.title.clone()).collect();
        let kept = earlier.map_or_else(|| vec![None; titles.len()], |earlier| earlier.of_steps(&titles));
        let mut written: Vec<(Picture, String)> = Vec::new();
        for (position, (shot, old)) in
            self.steps.iter_mut().zip(kept).enumerate().filter(|(_, (shot, _))| !shot.bytes.is_empty())
        {
            let holds = |old: &&Shot| {
                let old = Shot { left_out: Vec::new(), ..(*old).clone() };
                (&old.stand_ins, &old.covered) == (&shot.stand_ins, &shot.covered)
                    && old.compare(shot).is_ok_and(|change| change.regions.is_empty())
            };
            let old = old.filter(holds);
            let picture = decode_still(&old.unwrap_or(shot).bytes)?;
            left_out = left_out.max(Mask::of(picture.size(), &[&shot.left_out[..], &shot.covered].concat()).percent());
            if let Some((_, name)) = written.iter().find(|(other, _)| *other == picture) {
                shot.file.clone_from(name);
                continue;
            }
            shot.file = format!("step-{position:02}.webp");
            write_file(
                &folder.join(&shot.file),
                &old.map_or_else(|| lossless_webp(&picture), |old| Ok(old.bytes.to_vec()))?,
            )?;
            new += usize::from(old.is_none());
            written.push((picture, shot.file.clone()));
        }
        let lines: Vec<_> =
            self.steps.iter().map(serde_json::to_string).collect::<Result<_, _>>().map_err(Error::internal)?;
        let fonts = serde_json::to_string(&self.fonts).map_err(Error::internal)?;
        let index = format!(
            "{{\n  \"version\": {VERSION},\n  \"repeatable\": {},\n  \"fonts\": {fonts},\n  \"steps\": [\n    {}\n  ]\n}}\n",
            self.repeatable,
            lines.join(",\n    ")
        );
        write_file(&folder.join(INDEX), index.as_bytes())?;
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if OUR_FILE.is_match(&name) && written.iter().all(|(_, own)| *own != name) {
                fs::remove_file(entry.path()).map_err(|cause| Error::io("remove", &entry.path(), cause))?;
            }
        }
        Ok((new, left_out))
    }
}
