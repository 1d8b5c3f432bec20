//! Video through ffmpeg. Frames are known by their timestamps, so an index always gives the same picture.

use std::{
    io::{self, BufRead, Read},
    path::{Path, PathBuf},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use clickcast_model::{Error, Result, geometry::Size};

use parking_lot::Mutex;

use super::{
    INPUTS, Index, Notes,
    ffmpeg::Ffmpeg,
    hdr::{ToneMap, Transfer},
    spool::Spool,
    yuv::{Matrix, Patch, Yuv},
};
use crate::{
    Picture,
    picture::{MAX_MEGAPIXELS, checked_len},
};

/// Timestamps this close, in microseconds, are those of one frame.
const SLACK: i64 = 50;
/// Decoding this many frames costs about as much as starting again with a seek.
const SEEK_COST: usize = 200;
/// Keeps the filter that names the frames short.
const MAX_RUNS: usize = 40;
const CLOCK: &str = "settb=1/1000000";
const SHOW: &str = "showinfo=checksum=0";
const DISCARDED: u32 = 4;
const YUV: &str = "yuv420p";
const QUEUED_FRAMES: usize = 4;
const HDR: &str = "rgb48le";

pub struct Video {
    path: PathBuf,
    size: Size,
    /// The size of the first frame before its pixels are made square.
    stored_size: Size,
    /// Each frame's timestamp, in microseconds on the file's own clock.
    stamps: Vec<i64>,
    /// Whether the container holds the timestamps, so that they are the same after a seek.
    seekable: bool,
    full_range: bool,
    pacing: &'static str,
    is_damaged: bool,
    /// What turns the frames that are scanned into pictures. None if that would lose colour: ffmpeg then does it.
    matrix: Option<Matrix>,
    tone_map: Option<ToneMap>,
    spool: Mutex<Option<Spool>>,
}

type Visit<'a> = &'a mut dyn FnMut(usize, &mut Vec<u8>) -> Result<()>;

impl Video {
    pub fn open(given: &Path) -> Result<(Self, Index)> {
        let path = std::path::absolute(given).map_err(|cause| Error::io("read", given, cause))?;
        let filter = format!("{CLOCK},{SHOW}");
        // Only a decoded frame tells the size after rotation.
        let mut first = Ffmpeg::start(&["-threads", "1"], &path, &["-vf", &filter, "-frames:v", "1", "-f", "null"])?;
        let Packets { mut stamps, last_duration, pacing, is_damaged } = packets(&path)?;
        let Ok(shown) = first.shown.recv() else {
            first.check_not_killed()?;
            return Err(broken(given, first.complaint()));
        };
        let size = shown.display_size();
        checked_len(size)?;
        let colors = first.colors.recv().ok();
        if colors.is_none() {
            first.check_not_killed()?;
        }
        let full_range = colors.as_ref().is_some_and(|colors| colors.full_range);
        let transfer = colors.as_ref().and_then(|colors| Transfer::named(&colors.transfer));
        let matrix =
            colors.filter(|_| shown.is_yuv420 && transfer.is_none()).and_then(|colors| Matrix::named(&colors.matrix));
        let seekable = stamps.iter().all(|&stamp| stamp > i64::MIN / 2)
            && stamps.iter().any(|stamp| (stamp - shown.micros).abs() <= SLACK);
        if !seekable {
            // The output is unused, but writing it lets the process notice if we are gone.
            let filter = format!("{filter},scale=2:2:flags=neighbor");
            let mut all = Ffmpeg::start(&[], &path, &["-vf", &filter, pacing, "passthrough", "-f", "framecrc"])?;
            io::copy(&mut all.output, &mut io::sink()).map_err(Error::internal)?;
            all.check_not_killed()?;
            stamps = all.shown.iter().map(|frame| frame.micros).collect();
        }
        stamps.retain(|&stamp| stamp >= shown.micros - SLACK);
        stamps.sort_unstable();
        stamps.dedup_by(|later, earlier| *later - *earlier <= 2 * SLACK);
        let times: Vec<_> = stamps.iter().map(|stamp| (stamp - stamps[0]) as f64 / 1e6).collect();
        let end = match times[..] {
            [] => return Err(broken(given, None)),
            [.., before, last] if last_duration <= 0.0 => last + (last - before),
            [.., last] => last + last_duration,
        };
        let (stored_size, tone_map, spool) = (shown.size, None, Mutex::default());
        let mut video =
            Self { path, size, stored_size, stamps, seekable, full_range, pacing, is_damaged, matrix, tone_map, spool };
        if let Some(transfer) = transfer {
            let mut tone_map = None;
            video.read(&[0], HDR, 2 * checked_len(size)?, &mut |_, first| {
                tone_map = Some(ToneMap::new(transfer, first));
                Ok(())
            })?;
            video.tone_map = tone_map;
        }
        Ok((video, Index { size, times, end }))
    }

    /// Visits consecutive frames, and keeps what it can of them for `pictures`.
    pub fn scan(&self, wanted: &[usize], visit: &mut dyn FnMut(usize, &Yuv) -> Result<()>) -> Result<Notes> {
        // One thread takes frames from ffmpeg and passes on only what changed, so that ffmpeg never waits for the scan.
        let (queue, patches) = mpsc::sync_channel(QUEUED_FRAMES);
        let receive = move || {
            let mut spool = self.matrix.and_then(|_| Spool::new(*wanted.first()?).ok());
            let notes = self.read(wanted, YUV, Yuv::len(self.size), &mut |index, bytes| {
                let runs = spool.as_mut().and_then(|spool| spool.push(index, bytes, None));
                queue.send((index, Patch::new(bytes, runs))).map_err(|_| Error::cancelled())
            });
            *self.spool.lock() = spool;
            notes
        };
        let notes = thread::scope(|scope| {
            let (receiver, mut frame) = (scope.spawn(receive), Yuv::new(self.size));
            for (index, patch) in patches {
                frame.apply(patch);
                visit(index, &frame)?;
            }
            receiver.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        Ok(Notes { is_damaged: self.is_damaged, ..notes })
    }

    /// `wanted` is in rising order.
    pub fn pictures(&self, wanted: &[usize], visit: &mut dyn FnMut(usize, &Picture) -> Result<()>) -> Result<()> {
        if let Some(tone_map) = &self.tone_map {
            let mut show =
                |index, hdr: &mut Vec<u8>| visit(index, &Picture::from_rgb(self.size, tone_map.to_rgb(hdr))?);
            return self.read(wanted, HDR, 2 * checked_len(self.size)?, &mut show).map(drop);
        }
        let Some(matrix) = self.matrix else {
            let mut show = |index, rgb: &mut Vec<u8>| visit(index, &Picture::from_rgb(self.size, rgb.clone())?);
            return self.read(wanted, "rgb24", checked_len(self.size)?, &mut show).map(drop);
        };
        let spooled = |index| {
            let mut spool = self.spool.lock();
            let spool = spool.as_mut().filter(|spool| spool.held().contains(&index))?;
            Some(spool.read(index).map_err(Error::internal).and_then(|bytes| matrix.picture(self.size, bytes)))
        };
        let held = self.spool.lock().as_ref().map_or(0..0, Spool::held);
        for part in wanted.chunk_by(|a, b| held.contains(a) == held.contains(b)) {
            let mut rest = part;
            while let Some(picture) = rest.first().and_then(|&index| spooled(index)) {
                visit(rest[0], &picture?)?;
                rest = &rest[1..];
            }
            let mut show = |index, bytes: &mut Vec<u8>| visit(index, &matrix.picture(self.size, bytes)?);
            self.read(rest, YUV, Yuv::len(self.size), &mut show)?;
        }
        Ok(())
    }

    /// Visits every frame of `wanted`, which is in rising order, as `len` bytes in the pixel `format`.
    fn read(&self, wanted: &[usize], format: &str, len: usize, visit: Visit) -> Result<Notes> {
        let mut reading = Reading { video: self, format, len, visit, notes: Notes::default() };
        let runs: Vec<_> = wanted.chunk_by(|a, b| a + 1 == *b).collect();
        for near in runs.chunk_by(|a, b| !self.seekable || b[0] - a[a.len() - 1] < SEEK_COST) {
            for batch in near.chunks(MAX_RUNS) {
                let wanted = batch.concat();
                let done = reading.pass(&wanted, Some(batch))?;
                // A seek overshot, or a frame did not decode. What was on screen then is found from the start.
                if done < wanted.len() {
                    reading.pass(&wanted[done..], None)?;
                }
            }
        }
        Ok(reading.notes)
    }

    fn decoder(&self, format: &str, runs: Option<&[&[usize]]>) -> Result<Ffmpeg> {
        let mut before = Vec::new();
        let mut select = String::new();
        let seek;
        if let Some(runs) = runs {
            let term = |run: &&[usize]| {
                format!("between(pts,{},{})", self.stamps[run[0]] - SLACK, self.stamps[run[run.len() - 1]] + SLACK)
            };
            select = format!("select='{}',", runs.iter().map(term).collect::<Vec<_>>().join("+"));
            if self.seekable && runs[0][0] >= SEEK_COST / 4 {
                seek = format!("{}us", self.stamps[runs[0][0]]);
                before.extend(["-seek_timestamp", "1", "-noaccurate_seek", "-ss", &seek]);
            }
        }
        let Size { width, height } = self.size;
        // Naming a range costs a copy of each frame, even if it is the frame's own.
        let range = if self.full_range && format == YUV { ":out_range=tv" } else { "" };
        let filter = format!("{CLOCK},{select}{SHOW},scale={width}:{height}{range},format={format},setpts=N*1000000");
        let mut output = vec!["-vf", &filter, self.pacing, "passthrough", "-threads", "1"];
        // Y4M is written straight from the decoded frame, where raw video is copied first.
        output.extend(if format == YUV {
            &["-f", "yuv4mpegpipe"][..]
        } else {
            &["-avioflags", "direct", "-f", "rawvideo"]
        });
        Ffmpeg::start(&before, &self.path, &output)
    }
}

struct Reading<'a> {
    video: &'a Video,
    format: &'a str,
    len: usize,
    visit: Visit<'a>,
    notes: Notes,
}

impl Reading<'_> {
    /// Gives how many of `wanted` it visited. With `runs`, only those are decoded, and it may stop short.
    fn pass(&mut self, wanted: &[usize], runs: Option<&[&[usize]]>) -> Result<usize> {
        let video = self.video;
        let mut ffmpeg = video.decoder(self.format, runs)?;
        let mut frame = vec![0; self.len];
        let mut held: Option<usize> = None;
        let mut done = 0;
        while done < wanted.len() {
            // The log names a frame before its pixels come. Were it silent, the full pipe would block us both.
            let next = ffmpeg.shown.recv_timeout(Duration::from_secs(600));
            if matches!(next, Err(RecvTimeoutError::Disconnected)) {
                ffmpeg.check_not_killed()?;
            }
            let next = next.ok();
            let index = next.map_or(usize::MAX, |next| {
                video.stamps.partition_point(|&stamp| stamp <= next.micros + SLACK).saturating_sub(1)
            });
            // The frame before stays on screen in place of those that did not decode.
            while let Some(&missed) = wanted.get(done).filter(|&&missed| missed < index) {
                if runs.is_some() && held.is_none_or(|held| held + 1 != missed) {
                    return Ok(done);
                }
                if held.is_none() {
                    return Err(broken(&video.path, ffmpeg.complaint()));
                }
                (self.visit)(missed, &mut frame)?;
                self.notes.lost += 1;
                (held, done) = (Some(missed), done + 1);
            }
            let Some(next) = next else { break };
            let headers = if self.format == YUV { 1 + usize::from(held.is_none()) } else { 0 };
            if skip_lines(&mut ffmpeg.output, headers).and_then(|()| ffmpeg.output.read_exact(&mut frame)).is_err() {
                ffmpeg.check_not_killed()?;
                return Err(broken(&video.path, ffmpeg.complaint()));
            }
            held = Some(index);
            if wanted.get(done) == Some(&index) {
                if next.size != video.stored_size {
                    self.notes.resized.get_or_insert((index, next.size));
                }
                (self.visit)(index, &mut frame)?;
                done += 1;
            }
        }
        Ok(done)
    }
}

fn skip_lines(output: &mut impl BufRead, count: usize) -> io::Result<()> {
    (0..count).try_for_each(|_| output.skip_until(b'\n').map(drop))
}

/// What is known without decoding.
struct Packets {
    stamps: Vec<i64>,
    /// In seconds.
    last_duration: f64,
    /// This ffmpeg's name for the option that stops it from dropping and repeating frames.
    pacing: &'static str,
    is_damaged: bool,
}

/// `-fps_mode` came with ffmpeg 5.1, whose libavformat is 59.27, and `-vsync` went with ffmpeg 9.
fn pacing_option(libavformat: &str) -> &'static str {
    let version: Vec<u32> = libavformat.split('.').map_while(|part| part.parse().ok()).collect();
    if !version.is_empty() && version[..] < [59, 27][..] { "-vsync" } else { "-fps_mode" }
}

fn packets(path: &Path) -> Result<Packets> {
    let mut libavformat = String::new();
    let mut ffmpeg = Ffmpeg::start(&[], path, &["-c", "copy", "-f", "framecrc"])?;
    let (mut stamps, mut tick, mut last) = (Vec::new(), 0.0, (i64::MIN, 0.0));
    for line in (&mut ffmpeg.output).lines().map_while(Result::ok) {
        if let Some(version) = line.strip_prefix("#software: Lavf") {
            libavformat = version.into();
        } else if let Some((above, below)) = line.strip_prefix("#tb 0: ").and_then(|base| base.split_once('/')) {
            tick = above.parse().unwrap_or(0.0) / below.trim().parse().unwrap_or(1.0);
        } else if let ["0", _, stamp, duration, rest @ ..] = &line.split(',').map(str::trim).collect::<Vec<_>>()[..] {
            let flags = rest.iter().find_map(|field| u32::from_str_radix(field.strip_prefix("F=0x")?, 16).ok());
            if flags.is_none_or(|flags| flags & DISCARDED == 0) {
                let stamp = (stamp.parse().unwrap_or(f64::MIN) * tick * 1e6).round() as i64;
                stamps.push(stamp);
                if stamp >= last.0 {
                    last = (stamp, duration.parse().unwrap_or(0.0) * tick);
                }
            }
        }
    }
    ffmpeg.check_not_killed()?;
    let is_damaged = ffmpeg.complaint().is_some();
    Ok(Packets { stamps, is_damaged, last_duration: last.1, pacing: pacing_option(&libavformat) })
}

fn broken(path: &Path, complaint: Option<String>) -> Error {
    let cause = match complaint {
        Some(text) if text.contains("whitelist") => "it is not in a video container".into(),
        Some(text) if text.contains("max pixel count") => {
            format!("its frames are over the limit of {MAX_MEGAPIXELS} megapixels")
        }
        Some(text) if text.contains("matches no streams") => "it holds no video".into(),
        Some(text) => format!("ffmpeg says \"{}\"", text.rsplit(": ").next().unwrap_or_default().trim()),
        None => "ffmpeg decoded no frame of it".into(),
    };
    Error::invalid(format!("cannot read {} as a video: {cause}", path.display()))
        .hint(format!("Check that the file is whole and plays. {INPUTS}"))
}
