//! Exports a span of footage as a clip, at its own speed and without overlays.

use std::path::Path;

use clickcast_model::{
    Error, Result,
    evidence::Span,
    settings::{Format, ReelSettings},
};
use tokio_util::sync::CancellationToken;

use crate::{
    Picture,
    encode::{self, Frame, Note},
    footage::Footage,
    picture::scaled,
    render::ReelSummary,
    store::Recording,
    tiles::Tiles,
};

pub const MAX_CLIP_SECONDS: f64 = 600.0;
/// The quality for footage stored mostly as JPEG. A higher one would spend its bytes on grain and JPEG noise.
const BUSY_QUALITY: u8 = 21;

fn format_of(out: &Path) -> Result<Format> {
    match out.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("gif") => Ok(Format::Gif),
        Some("webp") => Ok(Format::Webp),
        Some("mp4") => Ok(Format::Mp4),
        _ => Err(Error::invalid(format!("{} is not the name of a clip", out.display()))
            .hint("End it with .mp4, .gif or .webp.")),
    }
}

/// Checks early that a clip could be written to this path.
pub fn check_clip_path(out: &Path) -> Result<()> {
    format_of(out).and_then(|_| crate::output::check_writable(out, false))
}

/// Writes a GIF, WebP or MP4, as the extension of `out` says.
pub fn clip(
    footage: &Footage,
    span: Span,
    out: &Path,
    fps: u32,
    max_width: u32,
    cancel: &CancellationToken,
) -> Result<ReelSummary> {
    if !(1..=60).contains(&fps) || max_width < 16 {
        return Err(Error::invalid("a clip needs an fps from 1 to 60, and a width of 16 or more"));
    }
    let from = span.from.unwrap_or(0.0).max(footage.start());
    let to = span.to.unwrap_or(f64::INFINITY).min(footage.end()).max(from);
    if to - from > MAX_CLIP_SECONDS {
        return Err(Error::invalid(format!("a clip of {:.0} s is over the limit of {MAX_CLIP_SECONDS} s", to - from))
            .hint("Choose a shorter stretch with from and to."));
    }
    let size = scaled(footage.size(), (f64::from(max_width) / f64::from(footage.size().width)).min(1.0));
    let mut settings = ReelSettings { format: format_of(out)?, fps, ..Default::default() };
    if settings.format == Format::Mp4 && footage.recording().is_some_and(Recording::is_mostly_jpeg) {
        settings.quality = BUSY_QUALITY;
    }
    let mut encoder = encode::open(out, size, &settings)?;

    // A frame is shown at each tick until the next frame's time, and the last for one tick at least.
    let tick = |time: f64| ((time - from) * f64::from(fps) - 1e-3).ceil().max(0.0) as u32;
    let last_frame = footage.frame_at(if to > from { to - 1e-4 } else { to });
    let (mut shown, mut ticks_shown) = (Picture::filled(size, [0; 3])?, 0);
    footage.each_frame(Span { from: Some(from), to: Some(to) }, cancel, |frame, _, picture| {
        let last = frame == last_frame;
        let until = match frame.cmp(&last_frame) {
            std::cmp::Ordering::Less => tick(footage.time_of(frame + 1)),
            std::cmp::Ordering::Equal => tick(to).max(ticks_shown + 1),
            std::cmp::Ordering::Greater => 0,
        };
        if until > ticks_shown {
            let resized = (picture.size() != size).then(|| picture.resize(size)).transpose()?;
            let picture = resized.as_ref().unwrap_or(picture);
            let damage = if ticks_shown == 0 { Tiles::all(size) } else { Tiles::changed(&shown, picture) };
            let note = Note { step: 0, cursor: None, passing: false };
            encoder.add(&Frame { picture, damage: &damage, ticks: until - ticks_shown, note, last })?;
            damage.areas().into_iter().for_each(|area| shown.copy_from(picture, area));
            ticks_shown = until;
        }
        Ok(())
    })?;
    Ok(ReelSummary::new(encoder.finish()?.commit()?, ticks_shown.into(), fps))
}
