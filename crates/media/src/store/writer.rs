//! Appending frames and events, already in order, to segment files.

use std::{
    collections::VecDeque,
    fs::{self, File},
    io::{Seek, SeekFrom, Write},
    sync::Weak,
};

use clickcast_model::{Error, Result, geometry::Size, timeline::Event};

use super::{
    Recording, Rolling,
    allowance::DiskBudget,
    record::{self, Entry, HEADER_LEN, Header, Kind},
};
use crate::{Picture, tiles::Tiles};

/// A segment ends at either limit. They bound the cost of a seek, and the loss from a damaged file.
const SEGMENT_BYTES: u64 = 16 << 20;
const SEGMENT_FRAMES: usize = 300;
/// The minimum segments in a rolling buffer's length, so that it holds little more than it should.
const ROLLING_SEGMENTS: f64 = 6.0;

pub struct Writer {
    recording: Recording,
    segment: Segment,
    last: Option<Frame>,
    last_time: f64,
    rolling: Option<Rolling>,
    readers: Weak<()>,
    allowance: DiskBudget,
    /// The number, length and end of each earlier segment of a rolling recording.
    earlier: VecDeque<(u32, u64, f64)>,
    /// Events that a rolling recording repeats in each segment, so that they are never removed.
    standing: Vec<Event>,
}

struct Segment {
    number: u32,
    file: File,
    len: u64,
    frames: usize,
    key_len: u64,
}

struct Frame {
    /// The frame's PNG, if it arrived as one.
    png: Option<Vec<u8>>,
    picture: Picture,
}

impl Segment {
    fn create(recording: &Recording, number: u32) -> Result<Self> {
        let path = record::segment_path(recording.dir(), number);
        let file = File::create_new(&path).map_err(|cause| Error::io("create", &path, cause))?;
        Ok(Self { number, file, len: 0, frames: 0, key_len: 0 })
    }

    /// Whether the segment has reached its size limit. A huge key frame raises it, or every frame would be a key frame.
    fn is_large(&self) -> bool {
        self.len >= SEGMENT_BYTES.max(self.key_len * 4)
    }
}

impl Writer {
    pub fn new(recording: Recording, rolling: Option<Rolling>, readers: Weak<()>) -> Result<Self> {
        let segment = Segment::create(&recording, 0)?;
        Ok(Self {
            segment,
            recording,
            last: None,
            last_time: f64::NEG_INFINITY,
            rolling,
            readers,
            allowance: DiskBudget::new(),
            earlier: VecDeque::new(),
            standing: Vec::new(),
        })
    }

    fn is_due(&self, time: f64) -> bool {
        let began = self.earlier.back().map_or(0.0, |&(.., end)| end);
        self.rolling.is_some_and(|rolling| time - began >= rolling.seconds / ROLLING_SEGMENTS)
    }

    fn is_full(&self, time: f64) -> bool {
        self.is_due(time) || self.segment.is_large() || self.segment.frames >= SEGMENT_FRAMES
    }

    fn next_segment(&mut self, time: f64) -> Result<()> {
        let next = Segment::create(&self.recording, self.segment.number + 1)?;
        let Segment { number, len, .. } = std::mem::replace(&mut self.segment, next);
        let Some(Rolling { seconds, bytes }) = self.rolling else { return Ok(()) };
        self.standing.clone().iter().try_for_each(|event| self.append_event(event))?;
        self.earlier.push_back((number, len, time));
        while let Some(&(number, _, end)) =
            self.earlier.front().filter(|_| self.earlier.len() > 1 && self.readers.strong_count() <= 1)
        {
            if time - end < seconds && self.earlier.iter().map(|&(_, len, _)| len).sum::<u64>() + SEGMENT_BYTES <= bytes
            {
                break;
            }
            let path = record::segment_path(self.recording.dir(), number);
            fs::remove_file(&path).map_err(|cause| Error::io("remove", &path, cause))?;
            self.earlier.pop_front();
        }
        Ok(())
    }

    /// Writes a PNG frame, unless it is unreadable, unchanged or older than the last one.
    pub fn frame(&mut self, time: f64, png: Vec<u8>) -> Result<()> {
        if time < self.last_time {
            return Ok(());
        }
        if self.last.as_ref().is_some_and(|last| last.png.as_ref() == Some(&png)) {
            self.last_time = time;
            return Ok(());
        }
        let Ok(picture) = Picture::from_png(&png) else { return Ok(()) };
        self.last_time = time;
        let changed = self.changed_in(&picture);
        if !changed.is_empty() {
            if self.is_full(time) {
                self.next_segment(time)?;
            }
            // When much has changed, the PNG at hand is smaller than the tiles, and costs nothing to make.
            let packed = (self.segment.frames > 0 && changed.iter().count() * 2 < changed.total())
                .then(|| record::pack_tiles(&picture, &changed))
                .filter(|packed| packed.len() < png.len());
            let (kind, pixels) = packed.as_ref().map_or((Kind::Png, &png), |packed| (Kind::Tiles, packed));
            self.append(kind, time, Some(&picture), &[changed.as_bytes(), pixels].concat())?;
            self.segment.frames += 1;
        }
        self.last = Some(Frame { png: Some(png), picture });
        Ok(())
    }

    fn changed_in(&self, picture: &Picture) -> Tiles {
        self.last.as_ref().map_or_else(|| Tiles::all(picture.size()), |last| Tiles::changed(&last.picture, picture))
    }

    pub fn has_room(&self, time: f64) -> bool {
        self.allowance.has_room(time)
    }

    pub fn picture(&mut self, time: f64, picture: Picture) -> Result<()> {
        let mut changed = self.changed_in(&picture);
        if changed.is_empty() || time < self.last_time {
            return self.unchanged(time);
        }
        self.last_time = time;
        if self.is_full(time) {
            self.next_segment(time)?;
        }
        let (count, opens_segment) = (changed.iter().count(), self.segment.frames == 0);
        let is_nearly_all = count * 10 >= changed.total() * 9;
        let (kind, pixels) = if opens_segment && !(is_nearly_all && self.allowance.is_strained()) {
            (Kind::Png, picture.to_png()?)
        } else {
            if opens_segment {
                changed = Tiles::all(picture.size());
            }
            match self.allowance.exact(time, count, || record::pack_tiles(&picture, &changed)) {
                Some(packed) => (Kind::Tiles, packed),
                None => (Kind::Jpeg, record::pack_jpeg(&picture, &changed, self.allowance.quality(time))?),
            }
        };
        self.allowance.spend(time, pixels.len());
        self.append(kind, time, Some(&picture), &[changed.as_bytes(), &pixels].concat())?;
        self.segment.frames += 1;
        self.last = Some(Frame { png: None, picture });
        Ok(())
    }

    /// Notes that the frame is unchanged. A rolling recording must still start new segments, to drop old ones.
    pub fn unchanged(&mut self, time: f64) -> Result<()> {
        if self.rolling.is_some() && time >= self.last_time && self.is_due(time) && self.has_room(time) {
            self.last_time = time;
            let bytes = self.carry_over(time)?;
            self.allowance.spend(time, bytes);
        }
        Ok(())
    }

    /// Starts a segment with the last frame, which would otherwise be removed with the old one. Returns its bytes.
    fn carry_over(&mut self, time: f64) -> Result<usize> {
        self.next_segment(time)?;
        let Some(Frame { png, picture }) = self.last.take() else { return Ok(0) };
        let png = png.map_or_else(|| picture.to_png(), Ok)?;
        let body = [Tiles::none(picture.size()).as_bytes(), &png].concat();
        self.append(Kind::Png, self.last_time, Some(&picture), &body)?;
        (self.segment.frames, self.last) = (1, Some(Frame { png: Some(png), picture }));
        Ok(body.len())
    }

    pub fn event(&mut self, event: &Event) -> Result<()> {
        // A page can log for ever without drawing.
        if self.rolling.is_some() && self.segment.is_large() {
            self.carry_over(event.time)?;
        }
        if event.kind.is_standing() {
            self.standing.retain(|earlier| !event.kind.replaces(&earlier.kind));
            self.standing.push(event.clone());
        }
        self.append_event(event)
    }

    fn append_event(&mut self, event: &Event) -> Result<()> {
        self.append(Kind::Event, event.time, None, &serde_json::to_vec(event).map_err(Error::internal)?)
    }

    fn append(&mut self, kind: Kind, time: f64, picture: Option<&Picture>, body: &[u8]) -> Result<()> {
        let header = Header {
            kind,
            time,
            blank: picture.is_some_and(Picture::is_blank),
            size: picture.map_or(Size { width: 0, height: 0 }, Picture::size),
            body_len: body.len().try_into().map_err(Error::internal)?,
            body_checksum: crc32fast::hash(body),
        };
        if picture.is_some() && self.segment.frames == 0 {
            self.segment.key_len = body.len() as u64;
        }
        let Segment { number, file, len, .. } = &mut self.segment;
        file.write_all(&header.to_bytes())
            .and_then(|()| file.write_all(body))
            // Truncate a half-written record, or the next write would pass for the rest of it.
            .inspect_err(|_| drop(file.set_len(*len).and_then(|()| file.seek(SeekFrom::Start(*len)))))
            .map_err(|cause| Error::io("write", &record::segment_path(self.recording.dir(), *number), cause))?;
        let offset = *len + HEADER_LEN as u64;
        *len = offset + body.len() as u64;
        if self.rolling.is_none() {
            self.recording.add(Entry { header, segment: *number, offset });
        }
        Ok(())
    }
}

impl Drop for Writer {
    /// However writing ends, readers must stop waiting for more.
    fn drop(&mut self) {
        self.recording.close();
    }
}
