//! Captures one X11 window. Composite gives it its own pixmap, so windows that overlap it are not captured.

use std::{
    thread,
    time::{Duration, Instant},
};

use clickcast_model::geometry::Size;
use x11rb::{
    connection::Connection,
    protocol::{
        ErrorKind, Event,
        composite::{ConnectionExt as _, Redirect},
        damage::{ConnectionExt as _, ReportLevel},
        xproto::{
            BackingStore, ChangeWindowAttributesAux, ConnectionExt as _, EventMask, GetGeometryReply, Gravity,
            MapState, Pixmap, Window,
        },
    },
};

use super::{
    link::{Trouble, X11Result, XConnection, unless_refused},
    pixels::Reader,
    region::Patch,
    windows,
};
use crate::{COVERED_SHARE, Frame, Sink, Update, WindowEvent, beat::FrameTimer};

/// How often to check for overlapping windows, and to read the pixels even if Damage reports no change.
const STATE_POLL_INTERVAL: Duration = Duration::from_millis(500);
/// The timeout for a program to paint a new pixmap, after which it is recorded as it is.
const PAINT_TIMEOUT: Duration = Duration::from_millis(400);

pub struct DamageMonitor<'a> {
    link: &'a XConnection,
    sink: &'a Sink,
    window: Window,
    pixmap: Pixmap,
    reader: Reader<'a>,
    whole: Patch,
    keeps_pixels_when_resized: bool,
    /// The parts that the program has yet to paint. The server fills a new pixmap from the screen, with other windows.
    unpainted: Vec<Patch>,
    unpainted_since: Instant,
    damaged: bool,
    hidden: bool,
    covered: bool,
    told_size: Size,
    surveyed: Option<Instant>,
}

fn size_of(geometry: &GetGeometryReply) -> Size {
    Size { width: geometry.width.into(), height: geometry.height.into() }
}

impl<'a> DamageMonitor<'a> {
    pub fn begin(link: &'a XConnection, window: Window, sink: &'a Sink) -> X11Result<Self> {
        let x = &link.x;
        let events = ChangeWindowAttributesAux::new().event_mask(EventMask::STRUCTURE_NOTIFY);
        x.change_window_attributes(window, &events)?.check()?;
        let (attributes, geometry) = (x.get_window_attributes(window)?.reply()?, x.get_geometry(window)?.reply()?);
        let mut watch = Self {
            link,
            sink,
            window,
            pixmap: x.generate_id()?,
            reader: Reader::new(link, attributes.visual)?,
            whole: Patch::new(0, 0, geometry.width, geometry.height),
            keeps_pixels_when_resized: attributes.bit_gravity == Gravity::NORTH_WEST,
            unpainted: Vec::new(),
            unpainted_since: Instant::now(),
            damaged: true,
            hidden: false,
            covered: false,
            told_size: size_of(&geometry),
            surveyed: None,
        };
        x.damage_create(x.generate_id()?, window, ReportLevel::RAW_RECTANGLES)?.check()?;
        let unseen = watch.unseen(attributes.backing_store != BackingStore::NOT_USEFUL)?;
        let redirecting = x.composite_redirect_window(window, Redirect::AUTOMATIC)?;
        let redirected = redirecting.sequence_number();
        redirecting.check()?;
        if !unseen.is_empty() {
            // The server first paints the window's background there, which is not the program's content.
            thread::sleep(PAINT_TIMEOUT);
        }
        watch.unpainted = unseen;
        while let Some((event, sequence)) = x.poll_for_event_with_sequence()? {
            // What was painted before the window had its pixmap does not count.
            if sequence >= redirected || !matches!(event, Event::DamageNotify(_)) {
                watch.note(&event);
            }
        }
        link.disable_timeout();
        Ok(watch)
    }

    /// The parts of the window whose pixels the server does not hold.
    fn unseen(&self, has_backing_store: bool) -> X11Result<Vec<Patch>> {
        let x = &self.link.x;
        // A pixmap that another recorder requested is not trusted: it too was filled from the screen.
        if has_backing_store || self.link.has_compositor()? {
            let holder = if has_backing_store { self.window } else { windows::top_of(self.link, self.window)? };
            if unless_refused(x.composite_name_window_pixmap(holder, self.pixmap)?.check())?.is_some() {
                x.free_pixmap(self.pixmap)?;
                return Ok(Vec::new());
            }
        }
        let covers = windows::above(self.link, self.window)?;
        let off_screen = self.whole.without(windows::screen_from(self.link, self.window)?);
        Ok(covers.iter().filter_map(|cover| cover.patch.within(self.whole)).chain(off_screen).collect())
    }

    pub fn capture(mut self, fps: u32) -> X11Result<()> {
        let mut beat = FrameTimer::new(fps);
        while !self.link.is_stopped() {
            match self.look()? {
                Some(frame) => self.damaged |= !self.sink.send(Update::Frame(frame)),
                None => drop(self.sink.send(Update::Unchanged(Instant::now()))),
            }
            beat.wait(self.sink);
        }
        Ok(())
    }

    fn drain_events(&mut self) -> X11Result<()> {
        while let Some(event) = self.link.x.poll_for_event()? {
            self.note(&event);
        }
        Ok(())
    }

    fn note(&mut self, event: &Event) {
        match event {
            Event::DamageNotify(damage) => {
                let painted = Patch::new(damage.area.x, damage.area.y, damage.area.width, damage.area.height);
                self.unpainted = self.unpainted.iter().flat_map(|patch| patch.without(painted)).collect();
                self.damaged = true;
            }
            Event::MapNotify(_) => self.await_paint(vec![self.whole]),
            Event::ConfigureNotify(change) => {
                let before = std::mem::replace(&mut self.whole, Patch::new(0, 0, change.width, change.height));
                if before != self.whole {
                    let kept = self.unpainted.iter().filter_map(|patch| patch.within(self.whole));
                    let fresh = kept.chain(self.whole.without(before)).collect();
                    self.await_paint(if self.keeps_pixels_when_resized { fresh } else { vec![self.whole] });
                }
            }
            _ => {}
        }
    }

    fn await_paint(&mut self, patches: Vec<Patch>) {
        if self.unpainted.is_empty() || self.hidden {
            self.unpainted_since = Instant::now();
        }
        (self.unpainted, self.damaged) = (patches, true);
    }

    /// Polls the window, and returns a frame if it has changed.
    fn look(&mut self) -> X11Result<Option<Frame>> {
        let x = &self.link.x;
        self.drain_events()?;
        let (attributes, geometry) = (x.get_window_attributes(self.window)?, x.get_geometry(self.window)?);
        let (mapped, geometry) = (attributes.reply()?.map_state == MapState::VIEWABLE, geometry.reply()?);
        let hidden = !mapped || windows::is_iconic(self.link, self.window)?;
        if std::mem::replace(&mut self.hidden, hidden) != hidden {
            self.sink.tell(if hidden { WindowEvent::Minimised } else { WindowEvent::Restored });
        }
        if !mapped {
            self.await_paint(vec![self.whole]);
        }
        if hidden {
            return Ok(None);
        }
        if self.surveyed.is_none_or(|surveyed| surveyed.elapsed() >= STATE_POLL_INTERVAL) {
            self.survey(size_of(&geometry))?;
        }
        self.drain_events()?;
        if !self.damaged || (!self.unpainted.is_empty() && self.unpainted_since.elapsed() < PAINT_TIMEOUT) {
            return Ok(None);
        }
        self.read(&geometry)
    }

    fn survey(&mut self, size: Size) -> X11Result<()> {
        let Some(covers) = unless_refused(windows::above(self.link, self.window))? else { return Ok(()) };
        let overlaps = covers.iter().filter(|cover| !cover.is_popup).filter_map(|cover| cover.patch.within(self.whole));
        let covered = overlaps.map(Patch::pixels).sum::<i64>() as f64 >= self.whole.pixels() as f64 * COVERED_SHARE;
        if std::mem::replace(&mut self.covered, covered) != covered {
            self.sink.tell(if covered { WindowEvent::Covered { seen: true } } else { WindowEvent::Uncovered });
        }
        if std::mem::replace(&mut self.told_size, size) != size {
            self.sink.tell(WindowEvent::Resized(size));
        }
        (self.surveyed, self.damaged) = (Some(Instant::now()), true);
        Ok(())
    }

    fn read(&mut self, geometry: &GetGeometryReply) -> X11Result<Option<Frame>> {
        let x = &self.link.x;
        // Resizing or mapping the window gives it another pixmap, so it is named afresh each time.
        x.composite_name_window_pixmap(self.window, self.pixmap)?.ignore_error();
        let frame = self.reader.read(self.pixmap, geometry);
        x.free_pixmap(self.pixmap)?.ignore_error();
        let mut frame = match frame {
            // The window changed meanwhile. The next poll handles that.
            Err(Trouble::Refused(ErrorKind::Match | ErrorKind::Drawable)) => return Ok(None),
            other => other?,
        };
        let (unpainted, read) = (self.unpainted.clone(), Patch::new(0, 0, geometry.width, geometry.height));
        let mut is_stale = self.whole != read;
        self.damaged = false;
        while let Some(event) = x.poll_for_event()? {
            self.note(&event);
            is_stale |= matches!(event, Event::MapNotify(_)) || self.whole != read;
        }
        self.damaged |= is_stale;
        for Patch { left, top, right, bottom } in unpainted.iter().filter_map(|patch| patch.within(read)) {
            for row in frame.rgb.chunks_mut(read.right as usize * 3).take(bottom as usize).skip(top as usize) {
                row[left as usize * 3..right as usize * 3].fill(0);
            }
        }
        Ok((!is_stale).then_some(frame))
    }
}
