//! A folder of pictures, played in the natural order of their names.

use std::{
    fs,
    io::{BufReader, Cursor},
    path::{Path, PathBuf},
    sync::OnceLock,
};

use clickcast_model::{Error, Result, geometry::Size};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage, codecs::webp::WebPDecoder};

use super::{Footage, INPUTS, Index, Source};
use crate::{Picture, picture::checked_len};

const PER_SECOND: f64 = 4.0;
const EXTENSIONS: [&str; 4] = ["png", "jpg", "jpeg", "webp"];

pub struct Stills {
    files: Vec<PathBuf>,
    /// Known for those that have been read.
    sizes: Vec<OnceLock<Size>>,
}

/// Hidden files are left out: macOS writes one beside each picture on some disks. So is the sheet beside a run's steps.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let mut files: Vec<_> = (entries.map_err(|cause| Error::io("read", folder, cause))?.iter())
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(fs::DirEntry::path)
        .filter(|path| EXTENSIONS.iter().any(|extension| has_extension(path, extension)) && path.is_file())
        .collect();
    if files.iter().any(|path| name(path) == "step-0") {
        files.retain(|path| !path.ends_with("sheet.jpg"));
    }
    files.sort_by(|a, b| natord::compare_ignore_case(&name(a), &name(b)).then(a.cmp(b)));
    Ok(files)
}

/// Without leading zeros, so that `010` follows `9`.
fn name(path: &Path) -> String {
    let stem: Vec<_> = path.file_stem().unwrap_or_default().to_string_lossy().chars().collect();
    let parts = stem.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    parts.flat_map(|part| &part[part[..part.len() - 1].iter().take_while(|&&c| c == '0').count()..]).collect()
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Its first frame alone must not pass for the whole of a reel.
fn is_animated(path: &Path) -> bool {
    let decoder = fs::File::open(path).ok().and_then(|file| WebPDecoder::new(BufReader::new(file)).ok());
    decoder.is_some_and(|decoder| decoder.has_animation())
}

impl Footage {
    /// A file that holds one still, as footage of one frame. `None` for any other path.
    pub fn of_still(path: &Path) -> Option<Result<Self>> {
        let is_still = EXTENSIONS.iter().any(|extension| has_extension(path, extension)) && path.is_file();
        (is_still && !is_animated(path)).then(|| {
            let (stills, Index { size, times, end }) = Stills::open(path, vec![path.into()])?;
            let source = Source::Stills(stills);
            Ok(Self { source, size, times, end, events: Vec::new(), recent: Default::default() })
        })
    }
}

impl Stills {
    pub fn open(folder: &Path, files: Vec<PathBuf>) -> Result<(Self, Index)> {
        let count = files.len();
        if let [only] = files.as_slice()
            && is_animated(only)
        {
            return Err(Error::invalid(format!("{} holds only an animated WebP", folder.display())).hint(INPUTS));
        }
        let stills = Self { files, sizes: vec![OnceLock::new(); count] };
        let size = stills.picture(0)?.size();
        let times = (0..count).map(|index| index as f64 / PER_SECOND).collect();
        Ok((stills, Index { size, times, end: count as f64 / PER_SECOND }))
    }

    pub fn is_lossless(&self) -> bool {
        self.files.iter().all(|path| has_extension(path, "png"))
    }

    /// The first of `read` whose size is not that of the first still.
    pub fn resized(&self, read: &[usize]) -> Option<(usize, Size)> {
        let mut sizes = read.iter().filter_map(|&index| Some((index, *self.sizes[index].get()?)));
        sizes.find(|(_, size)| Some(size) != self.sizes[0].get())
    }

    pub fn picture(&self, index: usize) -> Result<Picture> {
        let path = &self.files[index];
        let bytes = fs::read(path).map_err(|cause| Error::io("read", path, cause))?;
        let picture = decode_still(&bytes)
            .map_err(|error| error.within(&path.display().to_string()).hint("Replace that file, or move it away."))?;
        self.sizes[index].get_or_init(|| picture.size());
        Ok(picture)
    }
}

/// A PNG, JPEG or WebP.
pub fn decode_still(bytes: &[u8]) -> Result<Picture> {
    match image::guess_format(bytes) {
        Ok(ImageFormat::Png) => Picture::from_png(bytes),
        _ => on_white(&upright(bytes)?),
    }
}

fn upright(bytes: &[u8]) -> Result<RgbaImage> {
    let unreadable = |cause| Error::invalid(format!("cannot read the picture: {cause}"));
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(Error::internal)?;
    let mut decoder = reader.into_decoder().map_err(unreadable)?;
    let (width, height) = decoder.dimensions();
    checked_len(Size { width, height })?;
    let orientation = decoder.orientation().map_err(unreadable)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
    image.apply_orientation(orientation);
    Ok(image.into_rgba8())
}

fn on_white(image: &RgbaImage) -> Result<Picture> {
    let rgb = crate::picture::to_rgb(image, |[r, g, b, alpha]| crate::picture::on_white([r, g, b], alpha));
    Picture::from_rgb(Size { width: image.width(), height: image.height() }, rgb)
}
