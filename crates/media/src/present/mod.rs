//! Pictures of evidence, made for a reader that cannot watch video.

pub(crate) mod board;
mod clip;
mod closeup;
mod gallery;
pub(crate) mod region;
mod sheet;
mod still;

use std::{num::NonZero, sync::mpsc, thread};

use clickcast_model::{Error, Result, geometry::Size};
pub use clip::{MAX_CLIP_SECONDS, check_clip_path, clip};
pub use closeup::Closeup;
pub use gallery::{gallery, picture_gallery};
pub use region::{share, surround, union};
pub use sheet::{SheetOptions, sheet};
pub use still::{cell_box, gridded, still, zoomed};

use tokio_util::sync::CancellationToken;

use crate::{
    Picture,
    footage::{Footage, check},
};

/// The maximum side of an image. Models shrink larger ones anyway, and some clients refuse them.
pub const MAX_IMAGE_SIDE: u32 = 1568;
/// A model pays one token for each square of this side.
const PATCH: u32 = 28;
/// A margin for times that were rounded to the millisecond, so that they do not select the previous frame.
const ROUNDING: f64 = 0.0006;

/// The tokens that an image of this size costs a model.
pub fn tokens(size: Size) -> usize {
    (size.width.div_ceil(PATCH) * size.height.div_ceil(PATCH)) as usize
}

/// Formats a time in seconds. It is rounded up, so that asking for it gives the frame that began then.
pub fn seconds(time: f64) -> String {
    format!("{:.2}", ((time - ROUNDING / 3.0) * 100.0).ceil().max(0.0).abs() / 100.0)
}

/// The frame on screen at a time that may have been rounded.
pub fn frame_near(footage: &Footage, time: f64) -> usize {
    footage.frame_at(time + ROUNDING)
}

/// Visits these frames in turn, holding only a few in memory.
pub fn each_of(
    footage: &Footage,
    frames: &[usize],
    cancel: &CancellationToken,
    mut visit: impl FnMut(usize, Picture) -> Result<()>,
) -> Result<()> {
    const PIXELS_AT_ONCE: usize = 20_000_000;
    let Size { width, height } = footage.size();
    for batch in frames.chunks((PIXELS_AT_ONCE / (width as usize * height as usize)).max(1)) {
        check(cancel)?;
        batch.iter().zip(footage.pictures(batch)?).try_for_each(|(&frame, picture)| visit(frame, picture))?;
    }
    Ok(())
}

/// What `make` gives for each of these frames, which are in rising order. The work is shared among a few cores.
pub fn map_frames<T: Send>(
    footage: &Footage,
    frames: &[usize],
    cancel: &CancellationToken,
    make: impl Fn(usize, Picture) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    const MAX_THREADS: usize = 4;
    let count = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
    thread::scope(|scope| {
        let start = |_| {
            let (queue, pictures) = mpsc::sync_channel(1);
            let make = &make;
            let work = move || pictures.iter().map(|(frame, picture)| make(frame, picture)).collect::<Vec<_>>();
            (queue, scope.spawn(work))
        };
        let (queues, workers): (Vec<_>, Vec<_>) = (0..count).map(start).unzip();
        let mut turns = (0..count).cycle();
        let read = footage.read(frames, &mut |frame, picture| {
            check(cancel)?;
            queues[turns.next().unwrap_or(0)].send((frame, picture.clone())).map_err(Error::internal)
        });
        drop(queues);
        let made: Vec<_> = workers.into_iter().map(|worker| worker.join().map(Vec::into_iter)).collect();
        let mut made =
            made.into_iter().collect::<Result<Vec<_>, _>>().map_err(|_| Error::internal("a thread panicked"))?;
        read?;
        (0..frames.len()).filter_map(|turn| made[turn % count].next()).collect()
    })
}

fn is_within_limits(size: Size, budget: usize) -> bool {
    size.width.max(size.height) <= MAX_IMAGE_SIDE && tokens(size) <= budget
}

/// The largest scale, up to `most`, at which a layout is within a model's limits and `budget` tokens.
fn largest_scale(most: f64, budget: usize, size_at: impl Fn(f64) -> Size) -> f64 {
    let fits = |scale| is_within_limits(size_at(scale), budget);
    if fits(most) {
        return most;
    }
    let (mut low, mut high) = (0.0, most);
    for _ in 0..24 {
        let middle = f64::midpoint(low, high);
        *(if fits(middle) { &mut low } else { &mut high }) = middle;
    }
    low
}
