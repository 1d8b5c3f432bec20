//! Fetching a pixmap as RGB, through shared memory where the server can.

use std::{fs::File, os::unix::fs::FileExt, time::Instant};

use clickcast_model::{Error, geometry::Size};
use rustix::fs::{MemfdFlags, memfd_create};
use x11rb::{
    connection::Connection,
    protocol::{
        shm::{ConnectionExt as _, Seg},
        xproto::{ConnectionExt as _, GetGeometryReply, ImageFormat, ImageOrder, Pixmap, VisualClass, Visualid},
    },
};

use super::link::{Trouble, X11Result, XConnection, unless_refused};
use crate::Frame;

const MAX_PIXELS: usize = 100_000_000;
/// Shared memory is read in bands that stay in the processor's cache.
const BAND_BYTES: usize = 128 << 10;
const BGRX: [u32; 3] = [0xff_0000, 0xff00, 0xff];

fn ours(cause: impl std::fmt::Display) -> Trouble {
    Trouble::Ours(Error::internal(cause))
}

/// How the server lays out a window's pixels.
struct Layout {
    bytes: usize,
    row_unit: usize,
    masks: [u32; 3],
}

impl Layout {
    fn of(link: &XConnection, visual: Visualid) -> Option<Self> {
        let setup = link.x.setup();
        let (depth, visual) = (setup.roots.iter().flat_map(|screen| &screen.allowed_depths)).find_map(|depth| {
            depth.visuals.iter().find(|known| known.visual_id == visual).map(|visual| (depth.depth, visual))
        })?;
        let format = setup.pixmap_formats.iter().find(|format| format.depth == depth)?;
        let masks = [visual.red_mask, visual.green_mask, visual.blue_mask];
        let is_readable = matches!(visual.class, VisualClass::TRUE_COLOR | VisualClass::DIRECT_COLOR)
            && matches!(format.bits_per_pixel, 16 | 24 | 32)
            && setup.image_byte_order == ImageOrder::LSB_FIRST
            && !masks.contains(&0);
        is_readable.then(|| Self {
            bytes: usize::from(format.bits_per_pixel / 8),
            row_unit: usize::from(format.scanline_pad / 8).max(1),
            masks,
        })
    }

    fn stride(&self, width: usize) -> usize {
        (width * self.bytes).next_multiple_of(self.row_unit)
    }

    /// Converts the server's pixels to RGB. `raw` and `rgb` hold the same whole rows.
    fn convert(&self, raw: &[u8], rgb: &mut [u8], width: usize) -> X11Result<()> {
        let stride = self.stride(width);
        if self.bytes == 4 && self.masks == BGRX {
            let (width, rows) = (width as u32, (raw.len() / stride) as u32);
            return yuv::bgra_to_rgb(raw, stride as u32, rgb, width * 3, width, rows).map_err(ours);
        }
        for (raw, rgb) in raw.chunks(stride).zip(rgb.chunks_mut(width * 3)) {
            for (bytes, pixel) in raw.chunks(self.bytes).zip(rgb.as_chunks_mut().0) {
                let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
                *pixel = self.masks.map(|mask| (u64::from(word & mask) * 255 / u64::from(mask)) as u8);
            }
        }
        Ok(())
    }
}

struct Shared {
    segment: Seg,
    file: File,
    len: usize,
}

impl Shared {
    fn attach(link: &XConnection, len: usize) -> X11Result<Option<Self>> {
        let Ok(file) = memfd_create("clickcast", MemfdFlags::CLOEXEC).map(File::from) else { return Ok(None) };
        file.set_len(len as u64).map_err(ours)?;
        let segment = link.x.generate_id()?;
        let attached = link.x.shm_attach_fd(segment, file.try_clone().map_err(ours)?, false)?.check();
        Ok(unless_refused(attached)?.map(|()| Self { segment, file, len }))
    }
}

pub struct Reader<'a> {
    link: &'a XConnection,
    layout: Layout,
    can_share: bool,
    shared: Option<Shared>,
    band: Vec<u8>,
}

impl<'a> Reader<'a> {
    pub fn new(link: &'a XConnection, visual: Visualid) -> X11Result<Self> {
        let layout = Layout::of(link, visual).ok_or_else(|| {
            let error = Error::invalid("the window's pixels are in a form that cannot be read");
            Trouble::Ours(error.hint("Run the X server at a depth of 24."))
        })?;
        Ok(Self { link, layout, can_share: link.can_share_memory()?, shared: None, band: Vec::new() })
    }

    /// Reads a window's pixmap as a frame, without the border that the pixmap includes.
    pub fn read(&mut self, pixmap: Pixmap, window: &GetGeometryReply) -> X11Result<Frame> {
        let GetGeometryReply { width, height, border_width, .. } = *window;
        let (border, columns, rows) = (border_width as i16, usize::from(width), usize::from(height));
        if columns * rows > MAX_PIXELS {
            return Err(Trouble::Ours(Error::invalid(format!("a window of {width}x{height} is too large to record"))));
        }
        let stride = self.layout.stride(columns);
        self.make_room(stride * rows)?;
        let (x, format) = (&self.link.x, ImageFormat::Z_PIXMAP);
        let size = Size { width: width.into(), height: height.into() };
        let mut rgb = vec![0; columns * rows * 3];
        let Some(Shared { segment, file, .. }) = &self.shared else {
            let image = x.get_image(format, pixmap, border, border, width, height, !0)?.reply()?;
            let at = Instant::now();
            return self.layout.convert(&image.data, &mut rgb, columns).map(|()| Frame { at, size, rgb });
        };
        x.shm_get_image(pixmap, border, border, width, height, !0, format.into(), *segment, 0)?.reply()?;
        let (at, band_rows) = (Instant::now(), BAND_BYTES.div_ceil(stride));
        for (band, rgb) in rgb.chunks_mut(band_rows * columns * 3).enumerate() {
            self.band.resize(rgb.len() / (columns * 3) * stride, 0);
            file.read_exact_at(&mut self.band, (band * band_rows * stride) as u64).map_err(ours)?;
            self.layout.convert(&self.band, rgb, columns)?;
        }
        Ok(Frame { at, size, rgb })
    }

    fn make_room(&mut self, len: usize) -> X11Result<()> {
        if let Some(small) = self.shared.take_if(|shared| shared.len < len) {
            self.link.x.shm_detach(small.segment)?;
        }
        if self.can_share && self.shared.is_none() {
            self.shared = Shared::attach(self.link, len)?;
            self.can_share = self.shared.is_some();
        }
        Ok(())
    }
}
