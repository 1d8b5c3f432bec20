//! A copy of an animated reel as WebM, for a page in which it can be paused and scrubbed.
//!
//! Browsers that are built without H.264 still play VP8. A lossy WebP is one VP8 key frame, so libwebp is the encoder,
//! and a seek never has to decode more than one frame.

use std::{fs::File, io::BufReader, path::Path};

use clickcast_model::{Error, Result, evidence::Span, geometry::Size};
use image::{AnimationDecoder, codecs::webp::WebPDecoder};
use tokio_util::sync::CancellationToken;

use super::webp::key_frame;
use crate::{
    Picture,
    footage::{self, Footage},
    output::write_file,
    picture::to_rgb,
};

/// Each frame is stored whole, so a larger video would be slow to make and to upload.
const MAX_SIDE: u32 = 960;
const QUALITY: f32 = 75.0;

// The ids of Matroska's elements.
const EBML: u32 = 0x1A45_DFA3;
const DOC_TYPE: u32 = 0x4282;
const SEGMENT: u32 = 0x1853_8067;
const INFO: u32 = 0x1549_A966;
const TIMESTAMP_SCALE: u32 = 0x2A_D7B1;
const DURATION: u32 = 0x4489;
const MUXING_APP: u32 = 0x4D80;
const WRITING_APP: u32 = 0x5741;
const TRACKS: u32 = 0x1654_AE6B;
const TRACK_ENTRY: u32 = 0xAE;
const TRACK_NUMBER: u32 = 0xD7;
const TRACK_UID: u32 = 0x73C5;
const TRACK_TYPE: u32 = 0x83;
const CODEC_ID: u32 = 0x86;
const VIDEO: u32 = 0xE0;
const PIXEL_WIDTH: u32 = 0xB0;
const PIXEL_HEIGHT: u32 = 0xBA;
const CUES: u32 = 0x1C53_BB6B;
const CUE_POINT: u32 = 0xBB;
const CUE_TIME: u32 = 0xB3;
const CUE_TRACK_POSITIONS: u32 = 0xB7;
const CUE_TRACK: u32 = 0xF7;
const CUE_CLUSTER_POSITION: u32 = 0xF1;
const CLUSTER: u32 = 0x1F43_B675;
const TIMESTAMP: u32 = 0xE7;
const BLOCK_GROUP: u32 = 0xA0;
const BLOCK: u32 = 0xA1;
const BLOCK_DURATION: u32 = 0x9B;
/// Track 1, at its cluster's time, with no flags.
const BLOCK_HEADER: &[u8] = &[0x81, 0, 0, 0];

/// `reel` is a WebP or a GIF.
pub fn copy_as_webm(reel: &Path, out: &Path, cancel: &CancellationToken) -> Result<()> {
    let mut video = Video::default();
    if reel.extension().is_some_and(|extension| extension == "webp") {
        let unreadable = |cause| Error::invalid(format!("cannot read {}: {cause}", reel.display()));
        let file = File::open(reel).map_err(|cause| Error::io("read", reel, cause))?;
        for frame in WebPDecoder::new(BufReader::new(file)).map_err(unreadable)?.into_frames() {
            footage::check(cancel)?;
            let frame = frame.map_err(unreadable)?;
            let (image, duration) = (frame.buffer(), std::time::Duration::from(frame.delay()));
            let size = Size { width: image.width(), height: image.height() };
            video.add(&Picture::from_rgb(size, to_rgb(image, |[r, g, b, _]| [r, g, b]))?, duration.as_secs_f64())?;
        }
    } else {
        let gif = Footage::open(reel)?;
        let add = |index: usize, time: f64, picture: &Picture| video.add(picture, gif.time_of(index + 1) - time);
        gif.each_frame(Span { from: None, to: None }, cancel, add)?;
    }
    let size = video.size.ok_or_else(|| Error::invalid(format!("{} is not animated", reel.display())))?;
    write_file(out, &video.finish(size))
}

#[derive(Default)]
struct Video {
    size: Option<Size>,
    /// Each frame's time, and its cluster. Times are in milliseconds.
    clusters: Vec<(u64, Vec<u8>)>,
    end: u64,
}

impl Video {
    fn add(&mut self, picture: &Picture, seconds: f64) -> Result<()> {
        let picture = picture.fit_within(MAX_SIDE)?;
        let duration = ((seconds * 1e3).round() as u64).max(1);
        let block = element(BLOCK, &[BLOCK_HEADER, &key_frame(&picture, QUALITY)?].concat());
        let group = parent(BLOCK_GROUP, &[block, number(BLOCK_DURATION, duration)]);
        self.clusters.push((self.end, parent(CLUSTER, &[number(TIMESTAMP, self.end), group])));
        (self.size, self.end) = (Some(picture.size()), self.end + duration);
        Ok(())
    }

    fn finish(self, size: Size) -> Vec<u8> {
        let [muxer, writer] = [MUXING_APP, WRITING_APP].map(|id| element(id, b"clickcast"));
        let duration = element(DURATION, &(self.end as f64).to_be_bytes());
        let info = parent(INFO, &[number(TIMESTAMP_SCALE, 1_000_000), duration, muxer, writer]);
        let video = parent(VIDEO, &[number(PIXEL_WIDTH, size.width.into()), number(PIXEL_HEIGHT, size.height.into())]);
        let [track, uid, kind] = [TRACK_NUMBER, TRACK_UID, TRACK_TYPE].map(|id| number(id, 1));
        let tracks = element(TRACKS, &parent(TRACK_ENTRY, &[track, uid, kind, element(CODEC_ID, b"V_VP8"), video]));
        // Numbers have a fixed width, so the cues' length does not depend on the positions in them.
        let cues = self.cues(info.len() + tracks.len() + self.cues(0).len());
        let parts: Vec<_> =
            [info, tracks, cues].into_iter().chain(self.clusters.into_iter().map(|own| own.1)).collect();
        [element(EBML, &element(DOC_TYPE, b"webm")), parent(SEGMENT, &parts)].concat()
    }

    /// The index for seeking. `position` is that of the first cluster in the segment.
    fn cues(&self, mut position: usize) -> Vec<u8> {
        let mut points = Vec::new();
        for (time, cluster) in &self.clusters {
            let place = [number(CUE_TRACK, 1), number(CUE_CLUSTER_POSITION, position as u64)];
            points.push(parent(CUE_POINT, &[number(CUE_TIME, *time), parent(CUE_TRACK_POSITIONS, &place)]));
            position += cluster.len();
        }
        parent(CUES, &points)
    }
}

fn element(id: u32, body: &[u8]) -> Vec<u8> {
    // The leading bit says that the length takes eight bytes.
    let length = (1 << 56) | body.len() as u64;
    [&id.to_be_bytes()[id.leading_zeros() as usize / 8..], &length.to_be_bytes(), body].concat()
}

fn parent(id: u32, children: &[Vec<u8>]) -> Vec<u8> {
    element(id, &children.concat())
}

fn number(id: u32, value: u64) -> Vec<u8> {
    element(id, &value.to_be_bytes())
}
